//! One run's way through a game: what it was given, what it drew and what it chose.

use std::sync::Arc;

use super::Solver;
use crate::data::Data;
use crate::engine::execution::Halt;
use crate::engine::walk::{Answers, Origin, Place, StateId, Tape};
use crate::engine::{Draw, Entry, Error, Runner};
use crate::number::Generator;
use crate::types::Value;

#[derive(Clone, Debug, Default)]
pub struct Line {
    pub inputs: Arc<[Value]>,
    seed: Option<u64>,
    /// With a seed, its draws are those that the solver has made in the run's wake.
    pub tape: Tape,
    generator: Option<Generator>,
    /// Whether its solver has `expected`, and so answers the draws itself.
    hides_draws: bool,
    /// The solver's era, the last state that it followed to, and where on the tape that is.
    reached: Option<(u64, StateId, Place)>,
}

/// All that brings a run to some state.
#[derive(Clone)]
pub struct Opening {
    pub inputs: Arc<[Value]>,
    /// With one, the run makes its own draws.
    pub seed: Option<u64>,
    pub tape: Tape,
    /// With one, the run starts there, and takes no inputs.
    pub save: Option<Arc<str>>,
}

impl Opening {
    pub fn of_inputs(inputs: Arc<[Value]>) -> Self {
        Self { inputs, seed: None, tape: Tape::default(), save: None }
    }

    pub fn of_save(save: Arc<str>) -> Self {
        Self { save: Some(save), ..Self::of_inputs(Arc::default()) }
    }

    pub fn load(&self, runner: &mut Runner) -> Result<Entry, Error> {
        if let Some(save) = &self.save {
            crate::engine::save::load(runner, save)?;
        }
        load(runner, &self.inputs, self.seed)
    }

    /// Runs the whole script along its tape, to the end or to a choice that the tape does not have.
    /// `on_choice` is called at each that it does, and says whether to go on. A draw that it lacks
    /// cannot matter.
    pub fn replay(
        &self,
        runner: &mut Runner,
        on_choice: &mut dyn FnMut(&mut Runner, usize) -> bool,
    ) -> Result<Halt, Error> {
        runner.clear();
        self.load(runner).and_then(|entry| runner.enter(entry))?;
        let (mut draws, mut choices) =
            (self.tape.draws.iter(), self.tape.choices.iter().enumerate());
        loop {
            let answer = match runner.execution.drive(&runner.compiled, None)? {
                Halt::Draw(_) => draws.next().copied().unwrap_or(0),
                Halt::Choice { .. }
                    if let Some((number, &answer)) = choices.next()
                        && on_choice(runner, number) =>
                {
                    answer
                }
                halt => return Ok(halt),
            };
            runner.execution.answer(&runner.compiled, answer);
        }
    }
}

fn load(runner: &mut Runner, inputs: &[Value], seed: Option<u64>) -> Result<Entry, Error> {
    for (index, input) in inputs.iter().enumerate() {
        runner.set_input(index, &Data::Value(input))?;
    }
    runner.execution.machine.generator = seed.filter(|_| runner.has_draws()).map(Generator::new);
    Ok(Entry::Run)
}

struct Follower<'a> {
    tape: &'a mut Tape,
    generator: &'a mut Option<Generator>,
    at: Place,
    marked: Place,
}

impl Answers for Follower<'_> {
    fn draw(&mut self, draw: &Draw) -> u64 {
        if self.at.draws == self.tape.draws.len() {
            self.tape.draws.push(self.generator.as_mut().map_or(0, |it| draw.answer(it)));
        }
        self.at.draws += 1;
        self.tape.draws[self.at.draws - 1]
    }

    fn choice(&mut self, _: u64) -> Option<u64> {
        self.tape.choices.get(self.at.choices).copied().inspect(|_| self.at.choices += 1)
    }

    fn mark(&mut self) {
        self.marked = self.at;
    }
}

impl Line {
    /// Without a seed, the run adds each of its draws to the tape.
    pub fn new(inputs: Arc<[Value]>, seed: Option<u64>) -> Self {
        Self { inputs, seed, generator: seed.map(Generator::new), ..Self::default() }
    }

    pub(super) fn is_known_to(&self, solver: &Solver) -> bool {
        self.reached.is_some_and(|(era, ..)| era == solver.era)
    }

    /// Follows the run in the solver's slice, to the choice at which it has halted.
    pub(super) fn catch_up(&mut self, solver: &mut Solver) -> Result<StateId, Error> {
        self.hides_draws = solver.terms.is_expected;
        let (inputs, seed) = (&self.inputs, self.seed.filter(|_| !self.hides_draws));
        let start = |runner: &mut Runner, _| load(runner, inputs, seed);
        let (origin, at) = match self.reached.filter(|_| self.is_known_to(solver)) {
            Some((_, state, place)) => (Origin::State(state), place),
            None => (Origin::Inputs(&start), Place::default()),
        };
        let mut follower =
            Follower { tape: &mut self.tape, generator: &mut self.generator, at, marked: at };
        let state = solver.graph.follow(origin, &mut follower)?;
        self.reached = Some((solver.era, state, follower.marked));
        Ok(state)
    }

    /// To the state that it has reached.
    pub(super) fn opening(&self) -> Opening {
        let mut tape = self.tape.clone();
        self.reached.into_iter().for_each(|(.., place)| tape.truncate(place));
        let seed = self.seed.filter(|_| !self.hides_draws);
        Opening { seed, tape, ..Opening::of_inputs(self.inputs.clone()) }
    }
}
