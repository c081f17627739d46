//! A live game, with every position that it has been in.

use houserules::{Error, Game, Inputs, Json, Rules};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::problems::Main;
use crate::runner;
use crate::trace::{self, Row};

/// For one move, and for solving the game. Past that, an estimate is the better answer.
const MAX_STEPS: u64 = 100_000_000;

/// More buttons than anybody would look through.
const MAX_MOVES: usize = 300;

/// Values, moves among them, leave as texts of JSON. An error is one problem.
#[wasm_bindgen]
pub struct Match {
    main: Main,
    /// Never empty.
    line: Vec<Game>,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Pause<'a> {
    Asked {
        rule: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        player: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        asks: Option<String>,
        moves: Vec<String>,
        more_moves: usize,
    },
    Over {
        result: Option<String>,
    },
}

#[derive(Serialize)]
struct Turn {
    rows: Vec<Row>,
    earlier: u64,
}

#[derive(Serialize)]
struct Worth {
    json: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<&'static str>,
}

fn text(Json(json): Json) -> String {
    json
}

impl Match {
    pub fn start(rules: &Rules, inputs: &Inputs, seed: u64, main: Main) -> Result<Self, Error> {
        Ok(Self { main, line: vec![runner(rules, MAX_STEPS).seed(seed).start(inputs)?] })
    }

    fn game(&self) -> &Game {
        &self.line[self.line.len() - 1]
    }

    fn standing(&self) -> Result<Pause<'_>, Error> {
        let game = self.game();
        let Some(rule) = game.rule() else {
            return Ok(Pause::Over { result: game.result()?.map(text) });
        };
        Ok(Pause::Asked {
            rule,
            player: game.player()?.map(text),
            asks: game.asks(),
            moves: (0..MAX_MOVES).map_while(|index| game.short_move(index)).map(text).collect(),
            more_moves: game.move_count().saturating_sub(MAX_MOVES),
        })
    }
}

#[wasm_bindgen]
impl Match {
    pub fn play(&mut self, json: String) -> Result<(), String> {
        let mut next = self.game().clone();
        next.play(Json(json)).map_err(|error| self.main.thrown(&error))?;
        self.line.push(next);
        Ok(())
    }

    pub fn go_back_to(&mut self, moves: usize) {
        self.line.truncate(moves + 1);
    }

    /// What is asked, and of whom; or the result.
    pub fn pause(&self) -> Result<String, String> {
        self.main.reply(self.standing())
    }

    /// As the player sees it who had the move after so many `moves`. There may be none.
    pub fn view(&self, moves: usize) -> Result<Option<String>, String> {
        let viewer = self.line.get(moves).and_then(|game| game.player().ok()?);
        match self.game().view::<Option<Json>>(viewer.unwrap_or(Json("null".into()))) {
            Ok(view) => Ok(view.map(text)),
            Err(error) if error.code() == "missing-player" => Ok(None),
            Err(error) => Err(self.main.thrown(&error)),
        }
    }

    /// What fired on the way to this pause.
    pub fn steps(&self) -> Result<String, String> {
        self.main.reply(self.game().steps().rows().map(|(rows, earlier)| Turn {
            rows: rows.into_iter().map(|row| trace::row(row, &self.main)).collect(),
            earlier,
        }))
    }

    /// The moves, the mover's best first. With `playouts`, their values are estimates.
    pub fn advice(&self, playouts: Option<u32>, seed: u64) -> Result<String, String> {
        let game = self.game();
        let found =
            playouts.map_or_else(|| game.advice(), |count| game.estimate(count.into(), seed));
        self.main.reply(found.map(|all| {
            Vec::from_iter(all.into_iter().take(MAX_MOVES).map(|it| Worth {
                json: game.short_move(it.index).map(text),
                value: it.value.map(|value| value.to_string()),
                why: it.why,
            }))
        }))
    }
}
