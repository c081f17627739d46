//! A live game.

use std::ffi::c_char;

use houserules::{Game, Json, Problem};

use crate::boundary::{Failure, free, guarded, owned, owned_text, required, text};
use crate::json::{self, Given};

/// A live game, paused at a `choose` or `ask`, or over.
#[derive(Clone)]
pub struct HouserulesGame {
    game: Game,
    /// Of its input.
    warnings: Vec<Problem>,
}

impl HouserulesGame {
    pub fn new(game: Game, warnings: Vec<Problem>) -> Self {
        Self { game, warnings }
    }
}

unsafe fn tell(
    game: *const HouserulesGame,
    error: *mut *mut c_char,
    answer: impl FnOnce(&HouserulesGame) -> Result<String, Failure>,
) -> *mut c_char {
    owned_text(unsafe { guarded(error, || answer(required(game.as_ref(), "game")?)) })
}

/// The name of the rule that waits for a move, or null once the game is over.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn houserules_game_rule(
    game: *const HouserulesGame,
    error: *mut *mut c_char,
) -> *mut c_char {
    let answer = |it: &HouserulesGame| Ok(json::or_null(it.game.rule().map(json::string)));
    unsafe { tell(game, error, answer) }
}

/// Whose move it is, or null if the rule has no `by`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn houserules_game_player(
    game: *const HouserulesGame,
    error: *mut *mut c_char,
) -> *mut c_char {
    let answer =
        |it: &HouserulesGame| Ok(json::or_null(it.game.player()?.map(|Json(player)| player)));
    unsafe { tell(game, error, answer) }
}

/// The legal moves of a `choose`, like [{"cell":0},{"cell":4}]. An `ask` lists none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn houserules_game_moves(
    game: *const HouserulesGame,
    error: *mut *mut c_char,
) -> *mut c_char {
    let answer =
        |it: &HouserulesGame| Ok(json::array(it.game.moves()?.into_iter().map(|Json(it)| it)));
    unsafe { tell(game, error, answer) }
}

/// The type that an `ask` waits for, as a script writes it, like "0..". Otherwise null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn houserules_game_asks(
    game: *const HouserulesGame,
    error: *mut *mut c_char,
) -> *mut c_char {
    let answer =
        |it: &HouserulesGame| Ok(json::or_null(it.game.asks().as_deref().map(json::string)));
    unsafe { tell(game, error, answer) }
}

/// What the script's `view` shows to a player, or with NULL to the one whose move it is. Without a `view` it
/// is every `state` in scope, by name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn houserules_game_view(
    game: *const HouserulesGame,
    player: *const c_char,
    error: *mut *mut c_char,
) -> *mut c_char {
    let answer = |it: &HouserulesGame| {
        let Json(view) = it.game.view(unsafe { Given::read(player, "player") }?)?;
        Ok(view)
    };
    unsafe { tell(game, error, answer) }
}

/// Makes a move, and runs to the next pause. Where a move has one name, its bare value will do. If it is not
/// legal, the error names the clause that is false.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn houserules_game_play(
    game: *mut HouserulesGame,
    choice: *const c_char,
    error: *mut *mut c_char,
) -> bool {
    let play = || {
        let (it, choice) = unsafe { (required(game.as_mut(), "game")?, text(choice, "choice")?) };
        Ok(it.game.play(Json(choice.into()))?)
    };
    unsafe { guarded(error, play) }.is_some()
}

/// Makes the move that has this index, from 0, among the legal ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn houserules_game_play_nth(
    game: *mut HouserulesGame,
    index: usize,
    error: *mut *mut c_char,
) -> bool {
    let play = || Ok(required(unsafe { game.as_mut() }, "game")?.game.play_nth(index)?);
    unsafe { guarded(error, play) }.is_some()
}

/// What fired since the last move, or since the start: {"steps", "truncated"}, as in `houserules_explain`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn houserules_game_steps(
    game: *const HouserulesGame,
    error: *mut *mut c_char,
) -> *mut c_char {
    let answer = |it: &HouserulesGame| {
        let steps = it.game.steps();
        Ok(json::object(json::steps(&steps, steps.truncated())))
    };
    unsafe { tell(game, error, answer) }
}

/// True for NULL too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn houserules_game_over(game: *const HouserulesGame) -> bool {
    unsafe { game.as_ref() }.is_none_or(|it| it.game.is_over())
}

/// The script's result, or null until the game is over.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn houserules_game_result(
    game: *const HouserulesGame,
    error: *mut *mut c_char,
) -> *mut c_char {
    let answer =
        |it: &HouserulesGame| Ok(json::or_null(it.game.result()?.map(|Json(result)| result)));
    unsafe { tell(game, error, answer) }
}

/// The game, for `houserules_resume` in any host and any later release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn houserules_game_save(
    game: *const HouserulesGame,
    error: *mut *mut c_char,
) -> *mut c_char {
    let answer = |it: &HouserulesGame| Ok(it.game.save()?);
    unsafe { tell(game, error, answer) }
}

/// Each legal move as {"move", "value"}, the mover's best first. One that the script refuses, or that rests on
/// endless play, has no value. The script must have a goal and no `ask`. Only the first call is slow.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn houserules_game_advice(
    game: *const HouserulesGame,
    error: *mut *mut c_char,
) -> *mut c_char {
    let answer = |it: &HouserulesGame| {
        Ok(json::array(it.game.advice()?.iter().map(|advice| {
            let value = advice.value.as_ref().and_then(json::value);
            json::object([("move", json::value(&advice.choice)), ("value", value)])
        })))
    };
    unsafe { tell(game, error, answer) }
}

/// What was doubtful in the input that it started from, such as a misspelt key, as an array.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn houserules_game_warnings(
    game: *const HouserulesGame,
    error: *mut *mut c_char,
) -> *mut c_char {
    let answer = |it: &HouserulesGame| Ok(json::problems(&it.warnings));
    unsafe { tell(game, error, answer) }
}

/// A game that goes its own way from here. It is cheap, so it serves for undo or for a search. NULL gives NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn houserules_game_copy(game: *const HouserulesGame) -> *mut HouserulesGame {
    owned(unsafe { game.as_ref() }.cloned())
}

/// NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn houserules_free_game(game: *mut HouserulesGame) {
    unsafe { free(game) }
}
