//! How a run of a script with `choose` makes its choices.

use std::sync::{Arc, Mutex};

use super::solve::{Line, Solver};
use super::{Choice, Error, Moves, Play, Runner, lock};
use crate::number::Generator;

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
        let answer = match (self.game.moves.0.clone().get(made), play) {
            (Some(given), _) => self.answer_for(given, made)?,
            (None, Play::Asked) => return self.choice().map(Some),
            (None, Play::Best) if self.compiled.script.goal.is_none() => {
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

    fn best_answer(&mut self) -> Result<u64, Error> {
        let (options, mut steps) = (&self.execution.options, self.execution.machine.steps_left());
        let new = || Arc::new(Mutex::new(Solver::for_runs(&self.program, options)));
        let solver = self.game.solver.get_or_insert_with(new);
        let answer = lock(solver).answer(&mut self.game.line, &mut steps, options.threads.host());
        self.execution.set_steps_left(steps.max(0));
        answer
    }
}
