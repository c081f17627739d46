//! The search for the choices that lead to the best goal.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::compiled::Compiled;
use super::execution::Halt;
use super::{Error, ErrorKind, Options, Runner};
use crate::data::Data;
use crate::number::Generator;
use crate::runtime::{Fault, Word};
use crate::types::Value;
use crate::vm::{Machine, Snapshot};

/// The best that can be had from some point on.
#[derive(Clone)]
struct Line {
    goal: Value,
    choices: Option<Rc<Choice>>,
}

struct Choice {
    answer: u64,
    then: Option<Rc<Choice>>,
}

impl Drop for Choice {
    /// A line may be too long to drop by recursion.
    fn drop(&mut self) {
        let mut next = self.then.take();
        while let Some(mut choice) = next.and_then(Rc::into_inner) {
            next = choice.then.take();
        }
    }
}

/// A choice whose branches are being tried.
struct Fork {
    snapshot: Snapshot,
    key: Vec<Word>,
    count: u64,
    tried: u64,
    best: Option<Line>,
}

pub fn state_key(compiled: &Compiled, machine: &Machine, key: &mut Vec<Word>) {
    key.extend(machine.calls.iter().chain([&machine.pc]).map(|&pc| Word::from(pc)));
    for reg in machine.live(&compiled.executable) {
        machine.heap.write_key(
            machine.frame[reg as usize],
            compiled.executable.code().cells[reg as usize],
            key,
        );
    }
}

impl Runner {
    /// The answer to each choice on the winning line. The inputs are left as they were.
    pub(super) fn best_line(&mut self, seed: u64) -> Result<VecDeque<u64>, Error> {
        let options = &self.execution.options;
        if !(self.compiled.flavour.trace || options.checks) {
            return self.search(seed);
        }
        let quiet = Options { checks: false, trace: false, why: None, ..options.clone() };
        let mut searcher =
            self.searcher.take().unwrap_or_else(|| Box::new(self.program.runner(quiet)));
        searcher.clear();
        for index in 0..self.inputs.given.len() {
            searcher.set_input(index, &Data::Value(&self.input_value(index)?))?;
        }
        self.searcher.insert(searcher).search(seed)
    }

    fn search(&mut self, seed: u64) -> Result<VecDeque<u64>, Error> {
        let compiled = self.compiled.clone();
        let start = self.execution.machine.snapshot_of(compiled.cleared.iter().copied());
        self.execution.machine.pc = compiled.executable.code().main;
        let best = self.explore(&compiled, seed)?;
        self.execution.machine.restore(&start);
        Ok(std::iter::successors(best.choices.as_ref(), |choice| choice.then.as_ref())
            .map(|choice| choice.answer)
            .collect())
    }

    fn explore(&mut self, compiled: &Compiled, seed: u64) -> Result<Line, Error> {
        let maximize = compiled.script.goal.as_ref().is_some_and(|goal| goal.maximize);
        let mut known: FxHashMap<Vec<Word>, Option<Line>> = FxHashMap::default();
        let (mut forks, mut refusal, mut bytes) = (Vec::<Fork>::new(), None, 0);
        loop {
            self.execution.generator = Some(Generator::new(seed));
            let mut outcome = match self.execution.drive(compiled, None) {
                Ok(Halt::Choice(count)) => {
                    let mut key = Vec::new();
                    state_key(compiled, &self.execution.machine, &mut key);
                    self.pay_for_search(compiled, 200 + 4 * key.len(), bytes)?;
                    match known.get(&key) {
                        Some(line) => line.clone(),
                        None => {
                            let snapshot = self.execution.machine.snapshot(&compiled.executable);
                            bytes += snapshot.bytes() + 8 * key.len() + 128;
                            forks.push(Fork { snapshot, key, count, tried: 0, best: None });
                            self.execution.answer(compiled, 0);
                            continue;
                        }
                    }
                }
                Ok(_) => {
                    let goal = compiled.executable.code().goal.as_ref();
                    let goal = goal.map(|goal| self.export(goal.words, &goal.ty)).transpose()?;
                    Some(Line { goal: goal.unwrap_or(Value::None), choices: None })
                }
                Err(error) if error.kind == ErrorKind::Refused => {
                    refusal.get_or_insert(error);
                    None
                }
                Err(error) => return Err(error),
            };
            loop {
                let Some(fork) = forks.last_mut() else {
                    return outcome.ok_or_else(|| refusal.expect("a run with no line was refused"));
                };
                let is_better = |line: &Line| {
                    fork.best.as_ref().is_none_or(|best| {
                        if maximize { line.goal > best.goal } else { line.goal < best.goal }
                    })
                };
                if let Some(line) = outcome.filter(is_better) {
                    fork.best = Some(Line {
                        choices: Some(Rc::new(Choice { answer: fork.tried, then: line.choices })),
                        ..line
                    });
                }
                fork.tried += 1;
                if fork.tried < fork.count {
                    self.pay_for_search(compiled, 50 + fork.snapshot.bytes() / 16, bytes)?;
                    self.execution.machine.restore(&fork.snapshot);
                    self.execution.answer(compiled, fork.tried);
                    break;
                }
                outcome = fork.best.take();
                bytes -= fork.snapshot.bytes();
                known.insert(std::mem::take(&mut fork.key), outcome.clone());
                forks.pop();
            }
        }
    }

    fn pay_for_search(
        &mut self,
        compiled: &Compiled,
        steps: usize,
        bytes: usize,
    ) -> Result<(), Error> {
        let fits = if bytes as u64 > self.execution.options.limits.memory {
            Err(Fault::OutOfMemory)
        } else {
            Ok(())
        };
        fits.and(self.execution.machine.heap.charge(steps))
            .map_err(|fault| self.execution.error_outside(compiled, fault))
    }
}
