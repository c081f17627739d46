//! `play` for a person: reads what is typed, and answers it.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};

use houserules::{Advice, Error, Game, Json};

use super::{Session, read_line, unless_nobodys};
use crate::cli::failure::{Exit, Failure, Outcome};
use crate::cli::output;
use crate::cli::terminal::style;
use crate::text::{Palette, json, safe};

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
    history: VecDeque<Game>,
    /// The last person to have the move, whose view is shown when it is nobody's.
    viewer: Option<Json>,
    palette: Palette,
}

pub fn play(session: Session) -> Outcome {
    let mut console =
        Console { session, history: VecDeque::new(), viewer: None, palette: Palette::stdout() };
    output::println(&console.palette.dim("type a move, or `help`"));
    console.follow()?;
    while !console.session.game.is_over() && !output::reader_has_left() {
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
    fn player(&self) -> String {
        self.session.game.player().ok().flatten().unwrap_or_default()
    }

    fn prompt(&self) -> String {
        self.palette.bold(&format!("{}>", safe(&self.player()))) + " "
    }

    /// Tells what a turn set off, lets the bot move, and shows where that leads.
    fn follow(&mut self) -> Result<(), Failure> {
        loop {
            self.session.save()?;
            output::print(&self.session.game.steps().render(style())?);
            let Some(best) = self.session.bots_move()? else { break };
            let made = self.session.game.label(best).unwrap_or_default();
            output::println(&self.palette.bold(&safe(&format!("{} plays {made}", self.player()))));
            self.session.game.play_nth(best)?;
        }
        self.show();
        Ok(())
    }

    fn show(&mut self) {
        self.viewer = self.session.player().or(self.viewer.take());
        let (game, viewer) =
            (&self.session.game, self.viewer.clone().unwrap_or(Json("null".into())));
        match unless_nobodys(game.render_view(viewer, style())) {
            Ok(view) => output::print(&view.unwrap_or_default()),
            Err(error) => tell(error),
        }
        output::print(&game.render_moves(style()));
        if let Ok(Some(Json(result))) = game.result() {
            output::println(&format!("\n{} {}", self.palette.bold("result"), json::safe(result)));
        }
    }

    fn make(&mut self, typed: &str) -> Result<(), Failure> {
        let before = self.session.game.clone();
        match self.session.game.play_typed(typed) {
            Ok(_) => {
                if self.history.len() == MOST_UNDONE {
                    self.history.pop_front();
                }
                self.history.push_back(before);
                return self.follow();
            }
            Err(error) if error.code() == "unlisted-move" => output::println(error.message()),
            Err(error) if error.code() == "illegal-move" => {
                output::println(&self.palette.red(&safe(error.message())));
            }
            Err(error) => tell(error),
        }
        Ok(())
    }

    fn why(&self, typed: &str) {
        if typed.is_empty() {
            return output::println("say which move, as in `why 4`");
        }
        // What a legal move leads to is not shown, since that would give its draws away.
        match self.session.game.clone().play_typed(typed) {
            Err(error) if error.code() == "unlisted-move" => output::println(error.message()),
            Err(error) if error.code() == "illegal-move" => tell(error),
            _ => output::println("that move is legal"),
        }
    }

    fn undo(&mut self) -> Result<(), Failure> {
        let Some(earlier) = self.history.pop_back() else {
            output::println("there is no move to take back");
            return Ok(());
        };
        self.session.game = earlier;
        self.session.save()?;
        self.show();
        Ok(())
    }

    fn hint(&self) {
        let what = match self.session.args.estimate {
            Some(_) => "an estimate of the goal after each move, your best first",
            None => "the goal under best play after each move, your best first",
        };
        match self.session.advice() {
            Ok(all) => output::print(&format!(
                "{}\n{}",
                self.palette.dim(what),
                Advice::render(&all, style())
            )),
            Err(error) => tell(error),
        }
    }
}
