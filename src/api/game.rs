//! A game that the host plays one move at a time.

use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, Mutex, OnceLock};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::deserialize::Typed;
use super::error::Mismatch;
use super::explain::record;
use super::kept::Kept;
use super::{Error, Step, Value};
use crate::analysis::solve::lack;
use crate::engine::live::{Outcome, Position, Stand, Table, Turn};
use crate::engine::solve::{MoveValue, Valuation};
use crate::engine::{Options, Program, Shown, lock};
use crate::number::Number;
use crate::types::{self, Shape, Type};

/// A script keeps its machines and what it has solved for this many different limits.
const KEPT_TABLES: usize = 4;

/// A live game, paused at a `choose` or `ask`, or over. It is `Send + Sync`. A clone is cheap and goes
/// its own way, so one serves for undo or for a search. A call that fails leaves the game as it was.
///
/// ```
/// let rules = houserules::Rules::load("rules/tictactoe.rules", |path| std::fs::read_to_string(path))?;
/// let mut game = rules.start(())?;
/// assert_eq!((game.rule(), game.player::<String>()?), (Some("mark"), Some("X".into())));
/// let steps = game.play(4)?;
/// assert_eq!(steps[0].changes[0].place, "board[4]");
/// assert!(game.play(4).is_err());
///
/// let mut later = rules.resume(&game.save()?)?;
/// while !later.is_over() {
///     later.play(&later.advice()?[0].choice)?;
/// }
/// assert_eq!(later.result::<i64>()?, Some(0));
/// # Ok::<(), houserules::Error>(())
/// ```
#[derive(Clone)]
pub struct Game {
    pub(super) table: Arc<Table>,
    pub(super) position: Arc<Position>,
    turn: Turn,
}

/// What fired between two pauses, as a slice of [`Step`]s. They are worked out when they are first
/// read, so a caller that ignores them does not pay for them.
#[derive(Clone)]
pub struct Steps {
    pub(super) table: Arc<Table>,
    pub(super) turn: Turn,
    known: OnceLock<(Vec<Step>, bool)>,
}

/// A legal move, and what it is worth.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Advice {
    /// It can be given to [`Game::play`].
    pub choice: Value,
    /// The goal under best play from there on, with a `Bool` as 0 or 1. A move has none if the script
    /// refuses it, or if its value rests on play that never ends.
    pub value: Option<Value>,
    /// Among the [`moves`](Game::moves).
    pub index: usize,
    /// Why it has no value: `refused`, `endless`, `undecided` or `untried`.
    pub why: Option<&'static str>,
    pub(super) found: Kept<(MoveValue, Arc<Position>, Program)>,
}

/// What the games of one script share.
#[derive(Clone, Default)]
pub(super) struct Tables(Arc<Mutex<Vec<Arc<Table>>>>);

impl Tables {
    pub fn with(&self, program: &Program, options: &Options) -> Arc<Table> {
        let key = |it: &Options| {
            (it.limits, it.engine, it.cancel.as_ref().map(Arc::as_ptr), it.threads.0.is_some())
        };
        let mut tables = lock(&self.0);
        if let Some(known) = tables.iter().find(|table| key(table.options()) == key(options)) {
            return known.clone();
        }
        tables.truncate(KEPT_TABLES - 1);
        tables.insert(0, Arc::new(Table::new(program, options)));
        tables[0].clone()
    }
}

impl Game {
    pub(super) fn new(table: Arc<Table>, outcome: Outcome) -> Result<Self, Error> {
        let (position, turn) = outcome.map_err(Error::from_engine)?;
        Ok(Self { table, position, turn })
    }

    fn read<T: DeserializeOwned>(&self, value: &types::Value, shape: &Shape) -> Result<T, Error> {
        let types = &self.table.program().script().types;
        T::deserialize(Typed::new(value, shape, types)).map_err(Mismatch::in_result)
    }

    /// The rule that waits for a move, unless the game is over.
    #[inline]
    pub fn rule(&self) -> Option<&str> {
        Some(&self.table.program().script()[self.position.rule()?].name)
    }

    /// Whose move it is, if the rule has a `by`.
    pub fn player<T: DeserializeOwned>(&self) -> Result<Option<T>, Error> {
        let player = self.position.choice().and_then(|choice| choice.player.as_ref());
        player.map(|it| self.read(&it.value, &Shape::of(&it.ty))).transpose()
    }

    /// The legal moves of a `choose`, each as a struct or map of its names. An `ask` lists none.
    pub fn moves<T: DeserializeOwned>(&self) -> Result<Vec<T>, Error> {
        let Stand::Paused { choice, answers } = self.position.stand() else {
            return Ok(Vec::new());
        };
        let (mut moves, types) =
            (Vec::with_capacity(answers.len()), &self.table.program().script().types);
        for &answer in &answers[..] {
            let names = Typed::record(choice.values(answer), &choice.shape, types);
            moves.push(T::deserialize(names).map_err(Mismatch::in_result)?);
        }
        Ok(moves)
    }

    /// A few numbers for each of the [`moves`](Self::moves), if those hold nothing but whole numbers,
    /// `Bool`s, dates and variants, and the player is one such. They cost nothing to get. Within one
    /// rule of one compiled script, equal keys are equal moves.
    #[inline]
    pub fn move_keys(&self) -> Option<impl ExactSizeIterator<Item = &[i64]>> {
        self.position.keys()
    }

    /// The type that an `ask` waits for, as a script writes it, like `0..`.
    pub fn asks(&self) -> Option<String> {
        let asked = self.position.choice()?.asked.as_ref()?;
        Some(self.table.program().script().types.shape_name(asked))
    }

    /// What the script's `view` shows to a player, or with `()` to the one whose move it is. Without a
    /// `view` it is every `state` in scope, by name.
    pub fn view<T: DeserializeOwned>(&self, player: impl Serialize) -> Result<T, Error> {
        match self.shown_to(player)? {
            Some(shown) => self.read(&shown.value, &Shape::of(&shown.ty)),
            None => self.read(&types::Value::None, &Shape::Unknown),
        }
    }

    pub(super) fn shown_to(&self, player: impl Serialize) -> Result<Option<Shown>, Error> {
        let player = self.table.read_player(&player).map_err(Error::from_engine)?;
        self.table.view(&self.position, player).map_err(Error::from_engine)
    }

    /// Makes a move, and runs to the next pause. The move is a struct or map of its names, or where
    /// there is one name its bare value. If it is not legal, the error names the clause that is false.
    pub fn play(&mut self, choice: impl Serialize) -> Result<Steps, Error> {
        self.advance(self.table.play_host(&self.position, &choice))
    }

    /// Makes the move that has this index among the [`moves`](Self::moves).
    #[inline]
    pub fn play_nth(&mut self, index: usize) -> Result<Steps, Error> {
        self.advance(self.table.play_nth(&self.position, index))
    }

    #[inline]
    fn advance(&mut self, outcome: Outcome) -> Result<Steps, Error> {
        (self.position, self.turn) = outcome.map_err(Error::from_engine)?;
        Ok(self.steps())
    }

    /// What fired on the way to this pause: since the last move, or since the start.
    #[inline]
    pub fn steps(&self) -> Steps {
        Steps { table: self.table.clone(), turn: self.turn.clone(), known: OnceLock::new() }
    }

    #[inline]
    pub fn is_over(&self) -> bool {
        self.position.rule().is_none()
    }

    /// The script's result, once the game is over.
    pub fn result<T: DeserializeOwned>(&self) -> Result<Option<T>, Error> {
        let Stand::Over(result) = self.position.stand() else { return Ok(None) };
        self.read(result, &Shape::of(self.table.program().result_type())).map(Some)
    }

    /// The game as JSON text, for [`Rules::resume`](crate::Rules::resume) in any host and any later
    /// release. It fails only if that would pass the memory limit.
    pub fn save(&self) -> Result<String, Error> {
        self.table.save(&self.position).map_err(Error::from_engine)
    }

    /// Each legal move with its value, the mover's best first. The script must have a goal and no
    /// `ask`. What has been solved is kept with the [`Rules`](crate::Rules), so only the first call is slow.
    pub fn advice(&self) -> Result<Vec<Advice>, Error> {
        self.valued(None)
    }

    /// Like [`advice`](Self::advice), for a game too large to solve: estimates from so many playouts.
    pub fn estimate(&self, playouts: u64, seed: u64) -> Result<Vec<Advice>, Error> {
        self.valued(Some((playouts.max(1), seed)))
    }

    fn valued(&self, playouts: Option<(u64, u64)>) -> Result<Vec<Advice>, Error> {
        let moves = self.table.advice(&self.position, playouts).map_err(Error::from_engine)?;
        let (program, Some(choice)) = (self.table.program(), self.position.choice()) else {
            return Ok(Vec::new());
        };
        let value = |value, ty: &Type| Value::new(Shown { value, ty: ty.clone() }, program);
        let advice = moves.into_iter().map(|it| Advice {
            choice: value(choice.made(it.answer), &choice.ty),
            index: self.position.answers().binary_search(&it.answer).unwrap_or(0),
            why: lack(&it),
            found: Kept::new((it.clone(), self.position.clone(), program.clone())),
            value: match (it.value, &program.script().goal) {
                (Valuation::Mean { value: mean, exact, .. }, _) => {
                    let parts = exact.and_then(|it| {
                        i128::try_from(it.numer()).ok().zip(i128::try_from(it.denom()).ok())
                    });
                    let number = parts
                        .map_or(Number::from_f64(mean), |(top, bottom)| Number::ratio(top, bottom));
                    number.ok().map(|number| value(types::Value::Number(number), &Type::Number))
                }
                (Valuation::Goal(best), Some(goal)) => Some(value(best, &goal.value.ty)),
                _ => None,
            },
        });
        Ok(advice.collect())
    }
}

impl Steps {
    fn known(&self) -> &(Vec<Step>, bool) {
        self.known.get_or_init(|| {
            let (outcome, steps, truncated) =
                record(self.table.program(), |tracer| self.table.trace(&self.turn, tracer));
            (steps, truncated || outcome.is_err())
        })
    }

    /// Whether there were too many to keep, so that the last are missing.
    pub fn truncated(&self) -> bool {
        self.known().1
    }
}

impl Deref for Steps {
    type Target = [Step];

    fn deref(&self) -> &[Step] {
        &self.known().0
    }
}

impl fmt::Debug for Steps {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(self.iter()).finish()
    }
}

impl fmt::Debug for Game {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Game").field("rule", &self.rule()).finish_non_exhaustive()
    }
}
