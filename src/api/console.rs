//! A live game in words, for a person who reads and types.

use serde::Serialize;

use super::traces::Row;
use super::{Advice, Error, ErrorKind, Game, Json, Rules, Steps, Value};
use crate::analysis::explain::{Items, JsonSteps, Recorder};
use crate::analysis::json;
use crate::data::Outline;
use crate::engine::{Options, Shown};
use crate::render::game::{self, Menu};
use crate::render::{self, Style};
use crate::source::Diagnostic;
use crate::types::Type;

impl Rules {
    /// Reads the name of a player whose moves are to be taken from [`Game::advice`]. It fails unless
    /// the script has players and can give that.
    pub fn bot(&self, player: &str) -> Result<Value, Error> {
        let (table, script) =
            (self.tables.with(&self.program, &Options::default()), self.program.script());
        let Some((read, ty)) =
            table.player_named(player).zip(script.player.clone()).filter(|_| script.has_opponent())
        else {
            let none = Diagnostic::error(
                "wrong-usage",
                "this script has no players, since no rule has `by`",
            );
            return Err(Error::of_usage(
                none.help("`hint` gives the best move, and `houserules run` plays the whole game"),
            ));
        };
        table.check_solvable().map_err(Error::from_engine)?;
        let value = read.map_err(|mut error| {
            error.kind = crate::engine::ErrorKind::Usage;
            Error::from_engine(error)
        })?;
        Ok(Value::new(Shown { value, ty }, &self.program))
    }
}

impl Game {
    fn menu(&self) -> Option<Menu<'_>> {
        Some(Menu::of(self.table.program(), self.position.choice()?, self.position.answers()))
    }

    /// How many [`moves`](Self::moves) there are.
    pub fn move_count(&self) -> usize {
        self.position.answers().len()
    }

    /// The move with this index, as its bare value where that will do.
    pub fn short_move(&self, index: usize) -> Option<Json> {
        let answer = *self.position.answers().get(index)?;
        Some(Json(self.position.choice()?.to_short_json(self.table.program(), answer)))
    }

    /// The move with this index, in words.
    pub fn label(&self, index: usize) -> Option<String> {
        self.menu().filter(|_| index < self.move_count()).map(|menu| menu.label(index))
    }

    /// The question and its numbered moves, unless the game is over.
    pub fn render_moves(&self, style: Style) -> String {
        self.menu().map(|menu| menu.render(style)).unwrap_or_default()
    }

    /// The [`view`](Self::view): a text as it is, and a record with a line for each field.
    pub fn render_view(&self, player: impl Serialize, style: Style) -> Result<String, Error> {
        let shown = self.shown_to(player)?;
        Ok(shown
            .map(|it| game::view(self.table.program(), &it, style.palette()))
            .unwrap_or_default())
    }

    /// Makes a move that was typed: its number in [`render_moves`](Self::render_moves), its values, or JSON.
    pub fn play_typed(&mut self, typed: &str) -> Result<Steps, Error> {
        let (Some(menu), Some(choice)) = (self.menu(), self.position.choice()) else {
            return self.play(());
        };
        if let Some(index) = menu.find(typed) {
            return self.play_nth(index);
        }
        // A number that is not on the menu is no move, whatever else it might be read as.
        if menu.is_numbered() && typed.parse::<i64>().is_ok() {
            let message = format!("the moves go from 1 to {}", self.move_count());
            return Err(Error::new(ErrorKind::Refused, "unlisted-move", message));
        }
        let wants_text = matches!(&choice.ty, Type::Unnamed(names) if names.len() == 1 && *names[0].1.present() == Type::Text);
        let is_json = match Outline::of(typed) {
            Ok(Outline::Number(_) | Outline::Word(_) | Outline::Array(_)) => !wants_text,
            read => read.is_ok(),
        };
        self.play(Json(if is_json { typed.into() } else { json::string(typed) }))
    }
}

impl Advice {
    /// A table of the advice for one position.
    pub fn render(all: &[Advice], style: Style) -> String {
        let Some((_, position, program)) = all.first().map(|first| &*first.found) else {
            return String::new();
        };
        let own = all.iter().filter(|it| std::sync::Arc::ptr_eq(&it.found.1, position));
        let moves = Vec::from_iter(own.map(|it| it.found.0.clone()));
        let table = position
            .choice()
            .map(|it| render::solve::move_table(program, it, &moves, style.palette()));
        table.unwrap_or_default()
    }
}

impl Steps {
    /// A line for each firing, unless each player has a view of their own, whose secrets these would tell.
    pub fn render(&self, style: Style) -> Result<String, Error> {
        game::steps(&self.table, &self.turn, style).map_err(Error::from_engine)
    }

    /// The last few dozen firings in words, and how many came before those.
    pub fn rows(&self) -> Result<(Vec<Row>, u64), Error> {
        let (rows, earlier) = game::rows(&self.table, &self.turn).map_err(Error::from_engine)?;
        Ok((rows.into_iter().map(|row| Row::of(row, self.table.program())).collect(), earlier))
    }

    /// Those of some turns of one game, as one array in the form of `explain --json`.
    pub fn json(turns: &[Steps]) -> Result<Json, Error> {
        let (mut writer, mut steps) = (None, Vec::new());
        for Steps { table, turn, .. } in turns {
            let program = turns[0].table.program();
            if !std::ptr::eq(table.program().script(), program.script()) {
                return Err(Error::usage(
                    "wrong-usage",
                    "these turns are of different rules".into(),
                ));
            }
            let writer = writer.get_or_insert_with(|| JsonSteps::new(program));
            let mut add = |entry| steps.extend(writer.step(&entry).map(|step| json::of(&step)));
            Recorder::record(program, Items::Whole, &mut add, |tracer| table.trace(turn, tracer))
                .map_err(Error::from_engine)?;
        }
        Ok(Json(json::array(steps)))
    }
}
