//! Tries every line of choices, depth first and in match order, and each state only once.

use std::sync::Arc;

use super::goal::Goal;
use super::table::{StateId, Table};
use crate::engine::compiled::Compiled;
use crate::engine::execution::Halt;
use crate::engine::report::{CANCELLED, MEMORY_LIMIT, STEP_LIMIT, limit_reached};
use crate::engine::standing::{
    Margin, Standing, Totals, distinguishing_names, gauged_range, standing,
};
use crate::engine::standing::{waypoint, write_key};
use crate::engine::{Draw, Error, ErrorKind, Runner};
use crate::ir::Pc;
use crate::number::Generator;
use crate::runtime::{Fault, Word};
use crate::source::Diagnostic;
use crate::vm::Snapshot;

/// The steps that it takes to look up a state, beside those for each word of its key.
const LOOKUP_STEPS: usize = 150;
const KEY_WORD_STEPS: usize = 3;

/// A snapshot stays while its branches are tried, so it may hold only this many words of garbage.
const MAX_GARBAGE: usize = 128;

/// A total that would overflow within this many rounds of a cycle is followed until it does.
const FOLLOWED_ROUNDS: f64 = 1e5;

pub enum Finding {
    Best(Vec<u64>),
    /// The line whose error is the run's, and that error as a slice tells it.
    Fails(Vec<u64>, Error),
    /// Merged runs might differ by an overflow or by rounding.
    Unsure,
}

/// A choice whose branches are being tried.
struct Fork {
    state: StateId,
    pc: Pc,
    /// Kept until the last branch starts.
    snapshot: Option<(Snapshot, Option<Generator>)>,
    count: u64,
    answer: u64,
    standing: Standing,
    best: Option<Goal>,
    margin: Margin,
}

/// The best that a branch comes to. It has no goal if it is refused.
struct Outcome {
    goal: Option<Goal>,
    state: Option<StateId>,
    margin: Margin,
}

/// Why the walk ends early.
type Exit = Result<Finding, Error>;

pub struct Walk<'r> {
    runner: &'r mut Runner,
    compiled: Arc<Compiled>,
    totals: Totals,
    table: Table,
    forks: Vec<Fork>,
    snapshot_bytes: usize,
    key: Vec<Word>,
    /// Of every number worked out from a total, on any line that was run.
    range: Margin,
    /// The widest of any merge.
    margin: Margin,
    first_refusal: Option<Finding>,
}

impl<'r> Walk<'r> {
    /// The runner must have halted at the first choice.
    pub fn new(runner: &'r mut Runner, totals: Totals) -> Self {
        Self {
            compiled: runner.compiled.clone(),
            runner,
            totals,
            table: Table::default(),
            forks: Vec::new(),
            snapshot_bytes: 0,
            key: Vec::new(),
            range: Margin::default(),
            margin: Margin::default(),
            first_refusal: None,
        }
    }

    /// `count` is that of the first choice's matches.
    pub fn run(mut self, count: u64) -> Exit {
        let (executable, machine) = (&self.compiled.executable, &mut self.runner.execution.machine);
        // What exists before the first choice goes below the floor, where no snapshot copies it.
        let floor = machine.heap.floor;
        machine.collect(executable);
        let value = |reg| (machine.frame[reg as usize], executable.code().cells[reg as usize]);
        let values: Vec<_> = machine.live(executable).map(value).collect();
        machine.heap.share_deep(values);
        machine.heap.freeze();
        let finding = self.explore(count).or_else(|exit| *exit);
        self.runner.execution.machine.heap.floor = floor;
        finding
    }

    fn explore(&mut self, count: u64) -> Result<Finding, Box<Exit>> {
        let mut halt = Ok(Halt::Choice(count));
        loop {
            let mut outcome = self.arrive(halt)?;
            while let Some(known) = outcome {
                if self.forks.is_empty() {
                    let best = known.goal.map(|_| Finding::Best(self.table.best_line()));
                    let finding = best.or(self.first_refusal.take());
                    return Ok(finding.expect("a run with no line was refused"));
                }
                outcome = self.weigh(known)?;
            }
            self.runner.execution.answer(&self.compiled, self.forks[self.forks.len() - 1].answer);
            halt = self.advance();
        }
    }

    /// Runs to the next choice or the end, or to a draw that matters and has nobody to answer it.
    fn advance(&mut self) -> Result<Halt, Error> {
        let (code, execution) = (self.compiled.executable.code(), &mut self.runner.execution);
        loop {
            let halt = execution.drive(&self.compiled, None)?;
            let Halt::Draw(draw) = &halt else { return Ok(halt) };
            let Some(idle) = waypoint(code, &execution.machine).filter(|it| !it.is_decisive) else {
                return Ok(halt);
            };
            // The first answer stands for the others only if none of them would overflow.
            if idle.answer_gain > 0.0 && self.totals == Totals::InKey {
                return Ok(halt);
            }
            let span = match draw {
                Draw::UpTo(last) => *last as f64,
                Draw::Weighted(weights) => weights.len() as f64,
            };
            self.margin = self.margin.plus(Margin::of(idle.answer_gain * span));
            execution.answer(&self.compiled, 0);
        }
    }

    /// Gives a branch's outcome if that is known, and else opens a fork.
    fn arrive(&mut self, halt: Result<Halt, Error>) -> Result<Option<Outcome>, Box<Exit>> {
        let machine = &self.runner.execution.machine;
        self.range = self.range.or(gauged_range(self.compiled.executable.code(), machine));
        self.allow(self.margin)?;
        let goal = match halt {
            Ok(Halt::Choice(count)) => return self.meet_choice(count),
            Ok(Halt::Draw(_)) => return Err(self.late_draw()),
            Ok(Halt::End) => Some(Goal::of(self.runner).map_err(|error| self.undecided(error))?),
            Err(error) if error.kind == ErrorKind::Limit => return Err(self.undecided(error)),
            Err(error) if error.kind != ErrorKind::Refused => {
                return Err(Box::new(Ok(Finding::Fails(self.line(), error))));
            }
            Err(error) => {
                if self.first_refusal.is_none() {
                    self.first_refusal = Some(Finding::Fails(self.line(), error));
                }
                None
            }
        };
        Ok(Some(Outcome { goal, state: None, margin: Margin::default() }))
    }

    fn meet_choice(&mut self, count: u64) -> Result<Option<Outcome>, Box<Exit>> {
        let execution = &mut self.runner.execution;
        let standing = standing(self.compiled.executable.code(), &execution.machine, self.totals);
        let standing = standing.ok_or_else(unsure)?;
        self.key.clear();
        if let Some(mut generator) = execution.machine.generator.clone() {
            self.key.extend([(); 4].map(|()| generator.next_u64() as Word));
        }
        if !write_key(&self.compiled, &mut execution.machine, self.totals, &mut self.key) {
            return Err(self.limit(Fault::OutOfMemory));
        }
        self.pay(LOOKUP_STEPS + KEY_WORD_STEPS * self.key.len())?;
        let id = match self.table.find_or_open(&self.key) {
            Ok(id) => id,
            Err(new) => return self.open_fork(new, count, standing).map(|()| None),
        };
        let state = &self.table.states[id as usize];
        if state.is_open {
            self.allow(standing.margin.times(FOLLOWED_ROUNDS))?;
            return Err(self.endless());
        }
        let margin = state.margin.plus(standing.margin);
        let goal = state.rest.clone().map(|rest| rest.plus(&standing.earned).ok_or_else(unsure));
        self.margin = self.margin.or(margin);
        self.allow(self.margin)?;
        Ok(Some(Outcome { goal: goal.transpose()?, state: Some(id), margin }))
    }

    fn open_fork(
        &mut self,
        state: StateId,
        count: u64,
        standing: Standing,
    ) -> Result<(), Box<Exit>> {
        let (executable, execution) = (&self.compiled.executable, &mut self.runner.execution);
        let (generator, machine) = (execution.machine.generator.clone(), &mut execution.machine);
        if count > 1 && machine.heap.top - machine.heap.floor > MAX_GARBAGE {
            machine.collect(executable);
        }
        let snapshot = (count > 1).then(|| machine.snapshot_of(machine.live(executable)));
        self.snapshot_bytes += snapshot.as_ref().map_or(0, Snapshot::bytes);
        self.forks.push(Fork {
            state,
            pc: machine.pc,
            snapshot: snapshot.map(|snapshot| (snapshot, generator)),
            count,
            answer: 0,
            standing,
            best: None,
            margin: Margin::default(),
        });
        let tables = self.table.bytes().saturating_add(size_of_val(&self.forks[..]));
        let bytes = tables.saturating_add(self.snapshot_bytes + 8 * machine.heap.top);
        if bytes as u64 > execution.options.limits.memory {
            return Err(self.limit(Fault::OutOfMemory));
        }
        self.pay(LOOKUP_STEPS)
    }

    /// Takes a branch's outcome to the innermost fork. It gives that fork's own outcome if this was
    /// its last branch, and else readies the machine for the next.
    fn weigh(&mut self, outcome: Outcome) -> Result<Option<Outcome>, Box<Exit>> {
        let maximize = self.compiled.script.goal.as_ref().is_some_and(|goal| goal.maximize);
        let Some(fork) = self.forks.last_mut() else { return Ok(Some(outcome)) };
        fork.margin = fork.margin.or(outcome.margin);
        let is_better = |goal: &Goal| {
            fork.best.as_ref().is_none_or(|best| if maximize { goal > best } else { goal < best })
        };
        if let Some(goal) = outcome.goal.filter(is_better) {
            let state = &mut self.table.states[fork.state as usize];
            (fork.best, state.answer, state.next) = (Some(goal), fork.answer, outcome.state);
        }
        fork.answer += 1;
        if let Some((snapshot, generator)) = &fork.snapshot {
            let (execution, bytes) = (&mut self.runner.execution, snapshot.bytes());
            execution.machine.restore(snapshot);
            execution.machine.generator.clone_from(generator);
            if fork.answer + 1 == fork.count {
                (fork.snapshot, self.snapshot_bytes) = (None, self.snapshot_bytes - bytes);
            }
            return self.pay(30 + bytes / 32).map(|()| None);
        }
        let (state, goal, margin) = (fork.state, fork.best.take(), fork.margin);
        let Standing { earned, margin: own } = std::mem::take(&mut fork.standing);
        let rest = goal.clone().map(|goal| goal.plus(&earned.negated()).ok_or_else(unsure));
        self.table.close(state, rest.transpose()?, margin.plus(own));
        self.forks.pop();
        Ok(Some(Outcome { goal, state: Some(state), margin }))
    }

    fn line(&self) -> Vec<u64> {
        self.forks.iter().map(|fork| fork.answer).collect()
    }

    fn allow(&self, margin: Margin) -> Result<(), Box<Exit>> {
        let is_safe = margin.is_safe_around(self.range, self.compiled.executable.code());
        if is_safe { Ok(()) } else { Err(unsure()) }
    }

    fn pay(&mut self, steps: usize) -> Result<(), Box<Exit>> {
        if self.runner.execution.is_cancelled() {
            return Err(
                self.stop(self.choice(), Diagnostic::error(CANCELLED, "the run was cancelled"))
            );
        }
        self.runner.execution.machine.heap.charge(steps).map_err(|fault| self.limit(fault))
    }

    /// The choice whose branch is being tried.
    fn choice(&self) -> Pc {
        self.forks.last().map_or(self.runner.execution.machine.pc, |fork| fork.pc)
    }

    fn rule_at(&self, choice: Pc) -> &str {
        let rule = self.compiled.executable.code().site(choice).and_then(|site| site.context.rule);
        rule.map_or("", |rule| &self.compiled.script[rule].name)
    }

    fn stop(&self, pc: Pc, mut diagnostic: Diagnostic) -> Box<Exit> {
        if let Some(site) = self.compiled.executable.code().site(pc) {
            diagnostic = diagnostic.label(site.span, "the search had come to here");
        }
        Box::new(Err(Error::new(ErrorKind::Limit, vec![diagnostic], self.compiled.sources.clone())))
    }

    fn limit(&self, fault: Fault) -> Box<Exit> {
        let (choice, limits) = (self.choice(), &self.runner.execution.options.limits);
        let culprit = format!("the search for the best choice in rule `{}`", self.rule_at(choice));
        let (_, mut diagnostic) = limit_reached(limits, fault, &culprit);
        diagnostic.notes.push(format!(
            "it had met {} different states, and was {} choices deep",
            self.table.states.len(),
            self.forks.len()
        ));
        let names = distinguishing_names(&self.compiled, choice);
        if !names.is_empty() {
            diagnostic.notes.push(format!("states are told apart by `{}`", names.join("`, `")));
        }
        self.stop(choice, diagnostic)
    }

    /// All branches share the limits, so the one that reaches them is not to blame.
    fn undecided(&self, error: Error) -> Box<Exit> {
        match error.first().code {
            STEP_LIMIT => self.limit(Fault::OutOfSteps),
            MEMORY_LIMIT => self.limit(Fault::OutOfMemory),
            _ => Box::new(Err(error)),
        }
    }

    fn endless(&self) -> Box<Exit> {
        let choice = self.runner.execution.machine.pc;
        let message =
            format!("the choices of rule `{}` can go round for ever", self.rule_at(choice));
        let help = "every line of choices must end: limit the moves, or rule out going back; \
                    no `--max-steps` would be enough";
        self.stop(choice, Diagnostic::error("endless-choice", message).help(help))
    }

    fn late_draw(&self) -> Box<Exit> {
        let rule = self.rule_at(self.choice());
        let message =
            format!("the best choice in rule `{rule}` depends on a draw that comes after it");
        let help = "draw before the first `choose`, so that each draw can be tried in turn";
        let diagnostic = Diagnostic::error("draw-after-choice", message).help(help);
        self.stop(self.runner.execution.machine.pc, diagnostic)
    }
}

fn unsure() -> Box<Exit> {
    Box::new(Ok(Finding::Unsure))
}
