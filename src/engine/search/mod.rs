//! The search for the choices that lead to the best goal.
//!
//! It runs a slice of the script on a runner of its own, and hands back only the answers. The run
//! that asked then follows them in full, so a trace and the checks see the winning line alone.

mod goal;
mod table;
mod walk;

use std::sync::Arc;

use super::execution::Halt;
use super::standing::Totals;
use super::{Error, Options, Program, Runner};
use crate::data::Data;
use crate::number::Generator;
use crate::ssa::Aim;
use crate::types::Value;
use walk::{Finding, Walk};

/// All that brings a run to its first choice.
#[derive(Clone, Debug)]
pub struct Opening {
    pub inputs: Arc<[Value]>,
    /// Without one, the caller has answered each draw so far, as listed.
    pub seed: Option<u64>,
    pub draws: Vec<u64>,
}

/// How far a run of a script with `choose` has come.
#[derive(Clone, Debug)]
pub enum Play {
    Opening(Opening),
    Following { line: Arc<[u64]>, taken: usize },
}

pub struct Searcher {
    explorer: Runner,
    /// Runs the whole script down a line that fails, to say why.
    reporter: Option<Runner>,
}

impl Searcher {
    pub fn new(program: &Program, options: &Options) -> Self {
        let aim = Some(Aim::Goal);
        let quiet = Options { checks: false, trace: false, why: None, aim, ..options.clone() };
        Self { explorer: program.runner(quiet), reporter: None }
    }

    /// The answer to each choice on the winning line. It takes what it uses from `steps`.
    pub fn best_line(&mut self, opening: &Opening, steps: &mut i64) -> Result<Vec<u64>, Error> {
        let mut finding = self.explore(opening, Totals::Aside, steps)?;
        if let Finding::Unsure = finding {
            finding = self.explore(opening, Totals::InKey, steps)?;
        }
        match finding {
            Finding::Best(line) => Ok(line),
            Finding::Fails(line, error) => Err(self.report(opening, &line).err().unwrap_or(error)),
            Finding::Unsure => unreachable!("totals that are in the key need no margin"),
        }
    }

    fn explore(
        &mut self,
        opening: &Opening,
        totals: Totals,
        steps: &mut i64,
    ) -> Result<Finding, Error> {
        self.explorer.clear();
        self.explorer.execution.set_steps_left(*steps);
        let count = open(&mut self.explorer, opening)?;
        let finding = Walk::new(&mut self.explorer, totals).run(count);
        *steps = self.explorer.execution.machine.steps_left();
        finding
    }

    fn report(&mut self, opening: &Opening, line: &[u64]) -> Result<(), Error> {
        let Runner { program, execution, .. } = &self.explorer;
        let whole = || program.runner(Options { aim: None, ..execution.options.clone() });
        let runner = self.reporter.get_or_insert_with(whole);
        runner.clear();
        open(runner, opening)?;
        for &answer in line {
            runner.execution.answer(&runner.compiled, answer);
            while let Halt::Draw(_) = runner.execution.drive(&runner.compiled, None)? {
                runner.execution.answer(&runner.compiled, 0);
            }
        }
        Ok(())
    }
}

/// Runs to the first choice, and gives the number of its matches.
fn open(runner: &mut Runner, opening: &Opening) -> Result<u64, Error> {
    for (index, input) in opening.inputs.iter().enumerate() {
        runner.set_input(index, &Data::Value(input))?;
    }
    let (compiled, execution) = (&runner.compiled, &mut runner.execution);
    execution.machine.pc = compiled.executable.code().routines.main;
    execution.machine.generator = opening.seed.filter(|_| compiled.has_draws).map(Generator::new);
    let mut draws = opening.draws.iter().copied();
    loop {
        match execution.drive(compiled, None)? {
            Halt::Draw(_) => execution.answer(compiled, draws.next().unwrap_or(0)),
            Halt::Choice(count) => return Ok(count),
            Halt::End => unreachable!("a slice pauses where the whole does"),
        }
    }
}

impl Runner {
    /// Answers the choice at which the run has halted. The first one starts the search.
    #[cold]
    pub(super) fn choose(&mut self) -> Result<(), Error> {
        if let Some(Play::Opening(opening)) = &self.play {
            let new = || Box::new(Searcher::new(&self.program, &self.execution.options));
            let mut steps = self.execution.machine.steps_left();
            let line = self.searcher.get_or_insert_with(new).best_line(opening, &mut steps);
            self.execution.set_steps_left(steps.max(0));
            self.play = Some(Play::Following { line: line?.into(), taken: 0 });
        }
        if let Some(Play::Following { line, taken }) = &mut self.play {
            self.execution.answer(&self.compiled, line[*taken]);
            *taken += 1;
        }
        Ok(())
    }
}
