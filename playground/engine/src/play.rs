//! A live game, with every position that it has been in.

use std::collections::VecDeque;
use std::sync::Arc;

use houserules::internals::analysis::explain::{Detail, Entry, Items, Recorder};
use houserules::internals::analysis::json::{Object, array, string};
use houserules::internals::analysis::solve::{lack, value_json};
use houserules::internals::engine::live::{Position, Stand, Table, Turn};
use houserules::internals::engine::{Error, Program, Shown};
use wasm_bindgen::prelude::*;

use crate::inputs::Fields;
use crate::{options, problems, trace};

/// For one move, and for solving the game. Past that, an estimate is the better answer.
const MAX_STEPS: u64 = 100_000_000;

/// Of a longer turn only the last are told.
const MAX_ROWS: usize = 40;

/// More buttons than anybody would look through.
const MAX_MOVES: usize = 300;

/// Values, moves among them, leave as texts of JSON. An error is one problem.
#[wasm_bindgen]
pub struct Match {
    table: Table,
    /// Never empty.
    line: Vec<(Arc<Position>, Turn)>,
}

impl Match {
    pub fn start(program: &Program, fields: &Fields, seed: u64) -> Result<Self, Error> {
        let table = Table::new(program, &options(MAX_STEPS));
        let first = table.start(seed, |runner| fields.give_all(runner))??;
        Ok(Self { table, line: vec![first] })
    }

    fn position(&self) -> &Arc<Position> {
        &self.line[self.line.len() - 1].0
    }

    fn written(&self, shown: &Shown) -> String {
        string(&self.table.program().script().types.to_json(&shown.value, &shown.ty))
    }
}

#[wasm_bindgen]
impl Match {
    pub fn play(&mut self, json: &str) -> Result<(), String> {
        let next = self.table.play_json(self.position(), json).map_err(problems::thrown)?;
        self.line.push(next);
        Ok(())
    }

    pub fn go_back_to(&mut self, moves: usize) {
        self.line.truncate(moves + 1);
    }

    /// What is asked, and of whom; or the result.
    pub fn pause(&self) -> String {
        let (program, script) = (self.table.program(), self.table.program().script());
        let (choice, answers) = match &self.position().stand {
            Stand::Paused { choice, answers, .. } => (choice, answers),
            Stand::Over(value) => {
                let result = Shown { value: value.clone(), ty: program.result_type().clone() };
                return Object::new().raw("result", self.written(&result)).to_string();
            }
        };
        let moves = answers.iter().take(MAX_MOVES);
        (Object::new().text("rule", &script[choice.rule].name))
            .maybe("player", choice.player.as_ref().map(|it| self.written(it)))
            .maybe("asks", choice.asked.as_ref().map(|it| string(&script.types.shape_name(it))))
            .raw("moves", array(moves.map(|&it| string(&choice.to_short_json(program, it)))))
            .raw("moreMoves", answers.len().saturating_sub(MAX_MOVES))
            .to_string()
    }

    /// As the player sees it who had the move after so many `moves`. There may be none.
    pub fn view(&self, moves: usize) -> Result<Option<String>, String> {
        let viewer = self.line.get(moves).and_then(|(it, _)| it.choice()?.player.clone());
        match self.table.view(self.position(), viewer.map(|it| it.value)) {
            Ok(view) => {
                Ok(view.map(|it| self.table.program().script().types.to_json(&it.value, &it.ty)))
            }
            Err(error) if error.first().code == "missing-player" => Ok(None),
            Err(error) => Err(problems::thrown(error)),
        }
    }

    /// What fired on the way to this pause.
    pub fn steps(&self) -> Result<String, String> {
        let (program, turn) = (self.table.program(), &self.line[self.line.len() - 1].1);
        let (mut kept, mut earlier) = (VecDeque::new(), 0);
        let mut keep = |mut entry| {
            match &mut entry {
                Entry::Between(_) => return,
                Entry::Fired(it) => it.details.retain(|it| !matches!(it, Detail::Row { .. })),
                Entry::Stretch(_) => {}
            }
            kept.push_back(entry);
            earlier += u64::from(kept.len() > MAX_ROWS && kept.pop_front().is_some());
        };
        Recorder::record(program, Items::Brief, &mut keep, |it| self.table.trace(turn, it))
            .map_err(problems::thrown)?;
        let rows = array(kept.iter().map(|entry| trace::row(program, entry)));
        Ok(Object::new().raw("rows", rows).raw("earlier", earlier).to_string())
    }

    /// The moves, the mover's best first. With `playouts`, their values are estimates.
    pub fn advice(&self, playouts: Option<u32>, seed: u64) -> Result<String, String> {
        let (program, position) = (self.table.program(), self.position());
        let playouts = playouts.map(|count| (count.into(), seed));
        let moves = self.table.advice(position, playouts).map_err(problems::thrown)?;
        let told = position.choice().into_iter().flat_map(|choice| {
            moves.iter().take(MAX_MOVES).map(|it| {
                (Object::new().text("json", &choice.to_short_json(program, it.answer)))
                    .maybe("value", value_json(&it.value, program).as_deref().map(string))
                    .maybe("why", lack(it).map(string))
            })
        });
        Ok(array(told))
    }
}
