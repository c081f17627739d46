//! Runs one program again and again, on one thread, with the same frame and heap.

use std::sync::Arc;

use super::compiled::Compiled;
use super::execution::{Execution, Halt};
use super::given::Given;
use super::input::Inputs;
use super::report::too_large_to_compile;
use super::search::{Opening, Play, Searcher};
use super::tracing::Inspector;
use super::{Draw, Error, Options, Program, Tracer, budget};
use crate::check::tree::VarId;
use crate::number::Generator;
use crate::ssa::Words;
use crate::types::{Type, Value};
use crate::vm::{Machine, Snapshot, Stop};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    Sample,
    Run,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Pause {
    Draw(Draw),
    /// `sample` has set its inputs.
    Sampled,
    Done(Value),
}

/// A runner as it was at a draw, or with its inputs given and no run begun. Any runner of the same
/// program and options can go on from it.
#[derive(Clone, Debug)]
pub struct Saved {
    machine: Snapshot,
    entry: Option<Entry>,
    given: Given,
    play: Option<Play>,
    steps_left: i64,
}

impl Saved {
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.machine.bytes()
    }
}

pub struct Runner {
    pub(super) program: Program,
    pub(super) compiled: Arc<Compiled>,
    pub(super) execution: Execution,
    pub(super) inputs: Inputs,
    /// Why the script was not compiled, or its params not worked out. Every use of the runner gives this.
    pub(super) broken: Option<Error>,
    /// The routine that is under way.
    entry: Option<Entry>,
    /// For a script with `choose`, as is the next.
    pub(super) play: Option<Play>,
    pub(super) searcher: Option<Box<Searcher>>,
}

impl Runner {
    pub(super) fn new(program: Program, options: Options) -> Self {
        let overrun = budget::overrun(program.script(), &options.limits);
        let compiled = match overrun {
            None => program.compiled(options.flavour()),
            Some(_) => {
                let script = Arc::new(budget::hollow(program.script()));
                Arc::new(Compiled::new(script, program.sources().clone(), options.flavour()))
            }
        };
        let mut execution = Execution::new(&compiled, options);
        let broken = match overrun {
            None => execution.set_up(&compiled).err(),
            Some(fault) => Some(too_large_to_compile(&compiled, &execution.options.limits, fault)),
        };
        let inputs = Inputs::new(compiled.script.inputs.len());
        let mut runner = Self {
            program,
            compiled,
            execution,
            inputs,
            broken,
            entry: None,
            play: None,
            searcher: None,
        };
        runner.clear();
        runner
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Whether the seed can make a difference.
    pub fn has_draws(&self) -> bool {
        self.compiled.has_draws
    }

    /// Forgets the inputs and the last run.
    #[inline]
    pub fn clear(&mut self) {
        self.execution.reset();
        self.compiled
            .cleared
            .iter()
            .for_each(|&reg| self.execution.machine.frame[reg as usize] = 0);
        self.inputs.clear();
        self.entry = None;
        if self.compiled.flavour.trace {
            self.execution.recorder.clear();
        }
    }

    #[inline]
    pub fn run(&mut self, seed: u64) -> Result<Value, Error> {
        self.run_to_end(seed, None)?;
        self.result()
    }

    pub fn run_traced(&mut self, seed: u64, tracer: &mut dyn Tracer) -> Result<Value, Error> {
        self.run_to_end(seed, Some(tracer))?;
        self.result()
    }

    /// Adds the result to `out`, as JSON.
    pub fn run_json(&mut self, seed: u64, out: &mut String) -> Result<(), Error> {
        let result = self.run(seed)?;
        self.compiled.script.types.write_json(out, &result, self.program.result_type());
        Ok(())
    }

    #[inline]
    fn run_to_end(
        &mut self,
        seed: u64,
        tracer: Option<&mut (dyn Tracer + '_)>,
    ) -> Result<(), Error> {
        self.begin_run(Some(seed))?;
        self.execution.machine.generator = self.compiled.has_draws.then(|| Generator::new(seed));
        match self.execution.start(&self.compiled) {
            None => Ok(()),
            Some(stop) => self.go_on(Some(stop), tracer).map(drop),
        }
    }

    #[inline]
    fn begin_run(&mut self, seed: Option<u64>) -> Result<(), Error> {
        self.fill_defaults()?;
        if self.compiled.has_choices {
            self.open_play(seed)?;
        }
        self.execution.machine.pc = self.compiled.executable.code().routines.main;
        self.entry = Some(Entry::Run);
        // The run may change them, so the next one must be given its own.
        self.inputs.given.forget();
        Ok(())
    }

    #[inline(never)]
    fn open_play(&mut self, seed: Option<u64>) -> Result<(), Error> {
        let inputs = (0..self.compiled.script.inputs.len()).map(|index| self.input_value(index));
        let inputs = inputs.collect::<Result<_, _>>()?;
        self.play = Some(Play::Opening(Opening { inputs, seed, draws: Vec::new() }));
        Ok(())
    }

    /// Runs until the end, or until a draw that has no generator to answer it.
    fn go_on(
        &mut self,
        mut stop: Option<Stop>,
        mut tracer: Option<&mut (dyn Tracer + '_)>,
    ) -> Result<Option<Draw>, Error> {
        loop {
            match self.execution.drive_from(&self.compiled, stop.take(), tracer.as_deref_mut())? {
                Halt::End => return Ok(None),
                Halt::Draw(draw) => return Ok(Some(draw)),
                Halt::Choice(_) => self.choose()?,
            }
        }
    }

    #[inline]
    fn result(&mut self) -> Result<Value, Error> {
        let words = self.compiled.executable.code().interface.result;
        match self.program.result_type() {
            Type::Int => Ok(Value::Int(self.execution.machine.frame[words.start as usize])),
            ty => self.export(words, &ty.clone()),
        }
    }

    pub(super) fn export(&mut self, words: Words, ty: &Type) -> Result<Value, Error> {
        let Machine { frame, heap, .. } = &mut self.execution.machine;
        let value = heap.export(&frame[words.range()], ty, &self.compiled.script.types);
        value.map_err(|fault| self.execution.error_outside(&self.compiled, fault))
    }

    /// Starts a routine whose draws the caller answers, one at a time.
    pub fn start(&mut self, entry: Entry) -> Result<Pause, Error> {
        match (entry, self.compiled.executable.code().routines.sample) {
            (Entry::Run, _) => self.begin_run(None)?,
            (Entry::Sample, None) => return Ok(Pause::Sampled),
            (Entry::Sample, Some(sample)) => {
                self.ready()?;
                self.execution.machine.pc = sample;
                self.entry = Some(Entry::Sample);
            }
        }
        self.pause()
    }

    pub fn resume(&mut self, answer: u64) -> Result<Pause, Error> {
        if let (Some(Entry::Run), Some(Play::Opening(opening))) = (self.entry, &mut self.play) {
            opening.draws.push(answer);
        }
        self.execution.answer(&self.compiled, answer);
        self.pause()
    }

    fn pause(&mut self) -> Result<Pause, Error> {
        self.execution.machine.generator = None;
        if let Some(draw) = self.go_on(None, None)? {
            return Ok(Pause::Draw(draw));
        }
        if self.entry.take() == Some(Entry::Sample) {
            self.note_sampled();
            return Ok(Pause::Sampled);
        }
        self.result().map(Pause::Done)
    }

    pub fn save(&mut self) -> Saved {
        let (entry, machine) = (self.entry, &mut self.execution.machine);
        let snapshot = match entry {
            Some(_) => machine.snapshot(&self.compiled.executable),
            None => machine.snapshot_of(self.compiled.cleared.iter().copied()),
        };
        Saved {
            machine: snapshot,
            entry,
            given: self.inputs.given.clone(),
            play: self.play.clone().filter(|_| entry == Some(Entry::Run)),
            steps_left: machine.steps_left(),
        }
    }

    /// # Panics
    /// If it was saved from another program, or with other options.
    #[inline]
    pub fn restore(&mut self, saved: &Saved) {
        self.execution.reset();
        self.execution.machine.restore(&saved.machine);
        self.execution.set_steps_left(saved.steps_left);
        self.entry = saved.entry;
        self.inputs.given.clone_from(&saved.given);
        if self.compiled.has_choices {
            self.play.clone_from(&saved.play);
        }
    }

    /// The steps that have been taken since the runner was cleared.
    pub fn steps_taken(&self) -> u64 {
        (self.execution.step_limit() as u64)
            .saturating_add_signed(-self.execution.machine.steps_left())
    }

    /// After a traced run, each top-level state that it came to, and each input with a `state` field.
    pub fn final_state(&mut self) -> Vec<(VarId, Value)> {
        let steps = self.execution.machine.steps_left();
        self.execution.set_steps_left(i64::MAX);
        let state = states(&mut Inspector {
            compiled: &self.compiled,
            machine: &mut self.execution.machine,
        });
        self.execution.set_steps_left(steps);
        state.into_iter().map(|(var, shown)| (var, shown.value)).collect()
    }

    /// By rule, after a traced run.
    pub fn firings(&self) -> Vec<u64> {
        let counts = &self.execution.machine.frame
            [self.compiled.executable.code().interface.firings.range()];
        counts.iter().map(|&count| count as u64).collect()
    }

    /// By row, after a traced run.
    pub fn rows_used(&self) -> Vec<bool> {
        let flags = &self.execution.machine.frame
            [self.compiled.executable.code().interface.rows_used.range()];
        flags.iter().map(|&flag| flag != 0).collect()
    }
}

pub(super) fn states(run: &mut Inspector<'_>) -> Vec<(VarId, super::Shown)> {
    let compiled = run.compiled;
    let state = |&(var, words, exists): &(VarId, Words, u32)| {
        let regs: Vec<_> = words.regs().collect();
        let exists = run.machine.frame[exists as usize] != 0;
        Some((var, exists.then(|| run.export(&run.words(&regs), &compiled.script[var].ty))?.ok()?))
    };
    compiled.executable.code().interface.states.iter().filter_map(state).collect()
}
