//! `play` for a person: reads what is typed, and answers it.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::sync::Arc;

use houserules::internals::data::Outline;
use houserules::internals::engine::live::{Outcome as Moved, Position, Stand, Turn};
use houserules::internals::engine::{Choice, Error};
use houserules::internals::types::{Type, Value};

use super::screen::{self, Menu};
use super::{Session, read_line};
use crate::cli::commands::solve::move_table;
use crate::cli::failure::{Exit, Failure, Outcome};
use crate::cli::terminal::{Palette, safe};
use crate::cli::{json, output};

/// So that a game of any length takes the same memory.
const MOST_UNDONE: usize = 1_000;

const HELP: &str = "\
MOVE      make a move: its number, its value, or JSON
why MOVE  say why a move is not legal
hint      show what each move is worth
undo      take your last move back
look      show the game again
quit      leave";

struct Console<'a> {
    session: Session<'a>,
    /// Where a person has moved, the latest last.
    history: VecDeque<Arc<Position>>,
    /// The last person to have the move, whose view is shown when it is nobody's.
    viewer: Option<Value>,
    palette: Palette,
}

pub fn play(session: Session, turn: Turn) -> Outcome {
    let mut console =
        Console { session, history: VecDeque::new(), viewer: None, palette: Palette::stdout() };
    output::println(&console.palette.dim("type a move, or `help`"));
    console.follow(turn)?;
    while console.session.position.choice().is_some() && !output::reader_has_left() {
        output::print(&console.prompt());
        let Some(line) = read_line()? else {
            output::println("");
            break;
        };
        // A terminal has shown it already.
        if !io::stdin().is_terminal() {
            output::println(&safe(&line));
        }
        match line.split_once(' ').unwrap_or((&line, "")) {
            ("", _) => {}
            ("quit" | "exit", "") => break,
            ("help" | "?", "") => output::println(HELP),
            ("look", "") => console.show(),
            ("undo", "") => console.undo()?,
            ("hint", "") => console.hint(),
            ("why", typed) => console.why(typed.trim()),
            _ => console.make(&line)?,
        }
    }
    Ok(Exit::Done)
}

fn tell(error: Error) {
    Failure::from(error).report();
}

impl Console<'_> {
    fn prompt(&self) -> String {
        let types = &self.session.program().script().types;
        let player = self.session.player().map(|it| types.show(&it.value, &it.ty));
        self.palette.bold(&format!("{}>", safe(&player.unwrap_or_default()))) + " "
    }

    /// Tells what a turn set off, lets the bot move, and shows where that leads.
    fn follow(&mut self, mut turn: Turn) -> Result<(), Failure> {
        loop {
            self.session.save()?;
            output::print(&screen::steps(&self.session, &turn, self.palette)?);
            let session = &mut self.session;
            let (true, Some(choice)) = (session.is_bots_move(), session.position.choice()) else {
                break;
            };
            let (best, types) = (session.best_move()?, &session.program().script().types);
            let player = choice.player.as_ref().map(|it| types.show(&it.value, &it.ty));
            let made = Menu::of(session.program(), choice, session.position.answers()).label(best);
            let news = format!("{} plays {made}", player.unwrap_or_default());
            output::println(&self.palette.bold(&safe(&news)));
            (session.position, turn) = session.table.play_nth(&session.position, best)?;
        }
        self.show();
        Ok(())
    }

    fn show(&mut self) {
        let (session, program) = (&self.session, self.session.program());
        self.viewer = session.player().map(|it| it.value.clone()).or(self.viewer.take());
        match session.view(self.viewer.clone()) {
            Ok(view) => view
                .iter()
                .for_each(|view| output::print(&screen::view(program, view, self.palette))),
            Err(error) => tell(error),
        }
        match &session.position.stand {
            Stand::Paused { choice, answers, .. } => {
                output::print(&Menu::of(program, choice, answers).render(self.palette));
            }
            Stand::Over(result) => {
                let result =
                    json::safe(program.script().types.to_json(result, program.result_type()));
                output::println(&format!("\n{} {result}", self.palette.bold("result")));
            }
        }
    }

    fn attempt(&self, choice: &Choice, typed: &str) -> Moved {
        let Session { table, position, .. } = &self.session;
        if let Some(index) = Menu::of(table.program(), choice, position.answers()).find(typed) {
            return table.play_nth(position, index);
        }
        let wants_text = matches!(&choice.ty, Type::Unnamed(names) if names.len() == 1 && *names[0].1.present() == Type::Text);
        let is_json = match Outline::of(typed) {
            Ok(Outline::Number(_) | Outline::Word(_) | Outline::Array(_)) => !wants_text,
            read => read.is_ok(),
        };
        let quoted = json::string(typed);
        table.play_json(position, if is_json { typed } else { &quoted })
    }

    /// A number that is not on the menu is no move, whatever else it might be read as.
    fn is_off_the_menu(&self, choice: &Choice, typed: &str) -> bool {
        let menu = Menu::of(self.session.program(), choice, self.session.position.answers());
        let is_off =
            menu.is_numbered() && typed.parse::<i64>().is_ok() && menu.find(typed).is_none();
        if is_off {
            output::println(&format!(
                "the moves go from 1 to {}",
                self.session.position.answers().len()
            ));
        }
        is_off
    }

    fn make(&mut self, typed: &str) -> Result<(), Failure> {
        let before = self.session.position.clone();
        let Some(choice) = before.choice().filter(|it| !self.is_off_the_menu(it, typed)) else {
            return Ok(());
        };
        match self.attempt(choice, typed) {
            Ok((position, turn)) => {
                if self.history.len() == MOST_UNDONE {
                    self.history.pop_front();
                }
                self.history.push_back(std::mem::replace(&mut self.session.position, position));
                return self.follow(turn);
            }
            Err(error) if error.first().code == "illegal-move" => {
                output::println(&self.palette.red(&safe(&error.first().message)));
            }
            Err(error) => tell(error),
        }
        Ok(())
    }

    fn why(&self, typed: &str) {
        let Some(choice) = self.session.position.choice() else { return };
        if typed.is_empty() {
            return output::println("say which move, as in `why 4`");
        }
        if self.is_off_the_menu(choice, typed) {
            return;
        }
        // What a legal move leads to is not shown, since that would give its draws away.
        match self.attempt(choice, typed) {
            Err(error) if error.first().code == "illegal-move" => tell(error),
            _ => output::println("that move is legal"),
        }
    }

    fn undo(&mut self) -> Result<(), Failure> {
        let Some(earlier) = self.history.pop_back() else {
            output::println("there is no move to take back");
            return Ok(());
        };
        self.session.position = earlier;
        self.session.save()?;
        self.show();
        Ok(())
    }

    fn hint(&self) {
        let Some(choice) = self.session.position.choice() else { return };
        match self.session.advice() {
            Ok(moves) => {
                let table = move_table(self.session.program(), choice, &moves, self.palette);
                let what = match self.session.args.estimate {
                    Some(_) => "an estimate of the goal after each move, your best first",
                    None => "the goal under best play after each move, your best first",
                };
                let rows = table.split_once('\n').unwrap_or_default().1;
                output::print(&format!("{}\n{rows}", self.palette.dim(what)));
            }
            Err(error) => tell(error),
        }
    }
}
