//! Runs one program again and again, on one thread, with the same frame and heap.

use std::sync::Arc;

use super::compiled::Compiled;
use super::execution::{Execution, Halt};
use super::game::Game;
use super::input::Inputs;
use super::report::too_large_to_compile;
use super::tracing::Inspector;
use super::{Choice, Draw, Error, Options, Program, Tracer};
use crate::check::tree::VarId;
use crate::data::Data;
use crate::number::Generator;
use crate::ssa::Words;
use crate::types::{Type, Value};
use crate::vm::{Machine, Stop};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    Sample,
    Run,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Pause {
    Draw(Draw),
    /// Only with `Play::Asked`.
    Choice(Box<Choice>),
    /// `sample` has set its inputs.
    Sampled,
    Done(Value),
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
    pub(super) game: Game,
}

impl Runner {
    pub(super) fn new(program: Program, options: Options) -> Self {
        let (compiled, overrun) = program.compiled_for(&options);
        let game = Game::new(options.moves.clone());
        let mut execution = Execution::new(&compiled, options);
        let broken = match overrun {
            None => execution.set_up(&compiled).err(),
            Some(fault) => Some(too_large_to_compile(&compiled, &execution.options.limits, fault)),
        };
        let inputs = Inputs::new(compiled.script.inputs.len());
        let mut runner = Self { program, compiled, execution, inputs, broken, entry: None, game };
        runner.clear();
        runner
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    pub fn options(&self) -> &Options {
        &self.execution.options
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
        if self.compiled.flavour.resumes {
            self.execution.exchange.saved = None;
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
        if let Some(stop) = self.execution.start(&self.compiled)
            && let Some(Pause::Choice(_)) = self.go_on(Some(stop), tracer)?
        {
            return Err(self.move_needed(self.game.line.tape.choices.len()));
        }
        self.check_game_over()
    }

    #[inline]
    fn check_game_over(&self) -> Result<(), Error> {
        match self.game.moves.0.is_empty() {
            true => Ok(()),
            false => self.check_moves_made(&self.game.moves, self.game.line.tape.choices.len()),
        }
    }

    #[inline]
    fn begin_run(&mut self, seed: Option<u64>) -> Result<(), Error> {
        self.fill_defaults()?;
        if self.compiled.has_choices {
            self.open_game(seed)?;
        }
        self.enter(Entry::Run)
    }

    /// Puts the machine at the start of a routine, which the script must have.
    #[inline]
    pub(super) fn enter(&mut self, entry: Entry) -> Result<(), Error> {
        let pc = match (entry, self.compiled.executable.code().routines.sample) {
            (Entry::Sample, Some(sample)) => self.ready().map(|()| sample)?,
            _ => {
                self.fill_defaults()?;
                // The run may change them, so the next one must be given its own.
                self.inputs.given.forget();
                self.compiled.executable.code().routines.main
            }
        };
        (self.execution.machine.pc, self.entry) = (pc, Some(entry));
        Ok(())
    }

    /// Starts the run on what `sample` has left. `is_set` says, by input, which have a value.
    pub(super) fn run_sampled(&mut self, is_set: &[bool]) -> Result<(), Error> {
        self.inputs.given.forget();
        (0..is_set.len())
            .filter(|&index| is_set[index])
            .for_each(|index| self.inputs.given.add(index));
        let values: Vec<_> =
            (0..is_set.len()).map(|index| self.input_value(index)).collect::<Result<_, _>>()?;
        self.clear();
        values
            .iter()
            .enumerate()
            .try_for_each(|(index, value)| self.set_input(index, &Data::Value(value)))?;
        self.enter(Entry::Run)
    }

    /// Runs until the end, or until a draw or choice that only the caller can answer.
    fn go_on(
        &mut self,
        mut stop: Option<Stop>,
        mut tracer: Option<&mut (dyn Tracer + '_)>,
    ) -> Result<Option<Pause>, Error> {
        loop {
            match self.execution.drive_from(&self.compiled, stop.take(), tracer.as_deref_mut())? {
                Halt::End => return Ok(None),
                Halt::Draw(draw) => return Ok(Some(Pause::Draw(draw))),
                Halt::Choice { .. } => {
                    if let Some(choice) = self.choose()? {
                        return Ok(Some(Pause::Choice(Box::new(choice))));
                    }
                }
                Halt::Pool { .. } | Halt::Checkpoint => unreachable!("only a walk has these"),
            }
        }
    }

    #[inline]
    pub(super) fn result(&mut self) -> Result<Value, Error> {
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
            (Entry::Sample, Some(_)) => self.enter(entry)?,
        }
        self.pause()
    }

    pub fn resume(&mut self, answer: u64) -> Result<Pause, Error> {
        if self.entry == Some(Entry::Run) && self.compiled.has_choices {
            let (tape, halt) = (&mut self.game.line.tape, self.execution.halt(&self.compiled));
            if let Halt::Draw(_) = halt {
                tape.draws.push(answer)
            } else {
                tape.choices.push(answer)
            }
        }
        self.execution.answer(&self.compiled, answer);
        self.pause()
    }

    fn pause(&mut self) -> Result<Pause, Error> {
        self.execution.machine.generator = None;
        if let Some(pause) = self.go_on(None, None)? {
            return Ok(pause);
        }
        if self.entry.take() == Some(Entry::Sample) {
            self.note_sampled();
            return Ok(Pause::Sampled);
        }
        self.check_game_over()?;
        self.result().map(Pause::Done)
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
