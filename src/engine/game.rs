//! How a run of a script with `choose` makes its choices.

use std::sync::{Arc, Mutex};

use super::recall::Piece;
use super::solve::{Line, Solver};
use super::{Choice, Error, Moves, Play, Runner, lock};
use crate::number::Generator;
use crate::types::Value;

/// How often the answer to an `ask` is drawn before its condition refuses the run.
const MOST_TRIES: u64 = 1_000;

pub struct Game {
    pub moves: Moves,
    pub line: Line,
    /// With `Play::Random` or `Any`: what picks the moves, and each move so far as JSON.
    picker: Generator,
    picked: Vec<String>,
    solver: Option<Arc<Mutex<Solver>>>,
    is_solver_shared: bool,
}

impl Game {
    pub fn new(moves: Moves) -> Self {
        let (line, picker) = (Line::default(), Generator::new(0));
        Self { moves, line, picker, picked: Vec::new(), solver: None, is_solver_shared: false }
    }
}

impl Runner {
    /// Has best play come from a solver that others use too, so that a game is solved only once.
    pub fn share_solver(&mut self, solver: Arc<Mutex<Solver>>) {
        (self.game.solver, self.game.is_solver_shared) = (Some(solver), true);
    }

    /// Replaces the moves that each run makes first. The runner must have been made for given
    /// moves, or for any play but the best.
    pub fn set_moves(&mut self, moves: Moves) {
        self.game.moves = moves;
    }

    /// Those of the last run, if its play was by chance.
    pub fn moves_made(&self) -> Moves {
        Moves(self.game.picked[..].into())
    }

    #[inline(never)]
    pub(super) fn open_game(&mut self, seed: Option<u64>) -> Result<(), Error> {
        let inputs = (0..self.compiled.script.inputs.len()).map(|index| self.input_value(index));
        let line = Line::new(inputs.collect::<Result<_, _>>()?, seed);
        // Without `expected` a search sees its run's draws, so the next one has nothing to gain.
        let is_expected = self.compiled.script.goal.as_ref().is_some_and(|goal| goal.expected);
        let game = &mut self.game;
        let is_same = line.inputs == game.line.inputs && (is_expected || !self.compiled.has_draws);
        if let Some(solver) = game.solver.as_ref().filter(|_| !is_same && !game.is_solver_shared) {
            lock(solver).forget();
        }
        // Its stream is not the one that the run draws from.
        (game.line, game.picker) = (line, Generator::for_row(seed.unwrap_or(0), u64::MAX));
        game.picked.clear();
        Ok(())
    }

    /// Answers the choice at which the run has halted, or else gives it to the caller.
    #[cold]
    pub(super) fn choose(&mut self) -> Result<Option<Choice>, Error> {
        let (made, play) = (self.game.line.tape.choices.len(), self.execution.options.play);
        if self.menu().is_some_and(|(menu, _)| menu.asked.is_some()) {
            return self.answer_ask();
        }
        let answer = match (self.game.moves.0.clone().get(made), play) {
            (Some(given), _) => self.answer_for(given, made)?,
            (None, Play::Asked) => return self.choice().map(Some),
            (None, Play::Best) if self.compiled.script.goal.is_none() || self.compiled.has_asks => {
                return Err(self.move_needed(made));
            }
            (None, Play::Best) => self.best_answer()?,
            (None, Play::Random | Play::Any) => {
                let answers = self.choice()?.distinct();
                answers[self.game.picker.up_to(answers.len() as u64 - 1) as usize]
            }
        };
        if play == Play::Any {
            let json = self.choice()?.to_short_json(&self.program, answer);
            self.game.picked.push(json);
        }
        self.game.line.tape.choices.push(answer);
        self.execution.answer(&self.compiled, answer);
        Ok(None)
    }

    /// The same for an `ask` whose values are not listed.
    fn answer_ask(&mut self) -> Result<Option<Choice>, Error> {
        let (choice, options) = (self.choice()?, &self.execution.options);
        let (play, asker) = (options.play, options.asker);
        if choice.tries > 0 {
            self.game.line.tape.choices.pop();
            self.game.picked.pop();
        }
        let made = self.game.line.tape.choices.len();
        let (value, is_final) = match (self.game.moves.0.clone().get(made), asker, &choice.asked) {
            (Some(given), ..) => (self.read_move(&choice.whole(given))?, true),
            (None, Some(asker), Some(shape)) if matches!(play, Play::Random | Play::Any) => {
                let seed = self.game.picker.next_u64();
                let drawn = asker(&self.compiled.script.types, shape, play, seed);
                let drawn = drawn.ok_or_else(|| self.move_needed(made))?;
                (self.read_drawn_move(drawn)?, choice.tries + 1 >= MOST_TRIES)
            }
            _ => return Err(self.move_needed(made)),
        };
        if play == Play::Any {
            self.game.picked.push(choice.short_json(&self.program, &value));
        }
        self.game.line.tape.choices.push(0);
        self.give_answer(value, &choice, is_final);
        Ok(None)
    }

    /// Answers the `ask` at which the run has halted with a move.
    pub(super) fn give_answer(&mut self, given: Value, choice: &Choice, is_final: bool) {
        if let (Value::Record(mut values), Some(shape)) = (given, &choice.asked) {
            let value = Piece::Value(values.swap_remove(0), shape.ty());
            self.execution.exchange.given = Some((value, is_final));
        }
        self.execution.answer(&self.compiled, 0);
    }

    fn best_answer(&mut self) -> Result<u64, Error> {
        let (options, mut steps) = (&self.execution.options, self.execution.machine.steps_left());
        let new = || Arc::new(Mutex::new(Solver::for_runs(&self.program, options)));
        let solver = self.game.solver.get_or_insert_with(new);
        let answer = lock(solver).answer(&mut self.game.line, &mut steps, options.threads.host());
        self.execution.set_steps_left(steps.max(0));
        answer
    }
}
