//! Drives the machine through a routine, performing the services that it stops for.

use std::sync::atomic::Ordering;

use super::compiled::Compiled;
use super::draw::by_weight;
use super::report::{Trouble, report};
use super::skipping::Watches;
use super::tier::Tier;
use super::tracing::Recorder;
use super::{Draw, Error, ErrorKind, Options, Tracer};
use crate::data::{Builder, Cause, Data, Scratch};
use crate::ir::{Class, Pc, Service, Words};
use crate::number::Generator;
use crate::runtime::{Fault, Heap, Word};
use crate::source::Diagnostic;
use crate::types::{RecordId, Shape};
use crate::vm::{Machine, Stop};

/// The steps between two looks at the limits and at a request to cancel: about a millisecond.
const SLICE: i64 = 1 << 20;

/// The words that a run may allocate before its first collection.
const FIRST_COLLECTION: usize = 1 << 16;

/// What `as` costs however short the text. Most of it goes on saying why one cannot be read.
const READING_STEPS: usize = 250;
/// What it costs for each byte, at its slowest: in a list, or in a long word that names nothing.
const READING_STEPS_PER_BYTE: usize = 40;

/// Where a routine stopped.
pub enum Halt {
    End,
    Draw(Draw),
    /// Among this many matches.
    Choice(u64),
}

/// A machine, and what serves it.
pub struct Execution {
    pub machine: Machine,
    pub options: Options,
    /// Without one, each draw halts the run.
    pub generator: Option<Generator>,
    pub recorder: Recorder,
    pub watches: Watches,
    pub collections: u64,
    may_skip: bool,
    /// The fuel that the last refuelling gave.
    slice: i64,
    tier: Tier,
    /// Above 0 while something that the collector cannot see holds handles.
    nesting: u32,
    /// For reading texts with `as`.
    scratch: Option<Box<(Scratch, Vec<Word>)>>,
}

impl Execution {
    pub fn new(compiled: &Compiled, options: Options) -> Self {
        let mut machine = Machine::new(&compiled.executable);
        machine.heap.max_words =
            usize::try_from(options.limits.memory / 8).unwrap_or(usize::MAX).min(usize::MAX / 16);
        let may_skip = !compiled.flavour.plain && !compiled.executable.ticks().is_empty();
        Self {
            machine,
            tier: Tier::new(options.engine, &compiled.executable),
            watches: Watches::new(may_skip),
            collections: 0,
            may_skip,
            slice: 0,
            options,
            generator: None,
            recorder: Recorder::default(),
            nesting: 0,
            scratch: None,
        }
    }

    /// Puts the literals and params below the heap's floor.
    pub fn set_up(&mut self, compiled: &Compiled) -> Result<(), Error> {
        let (code, mut words) = (compiled.executable.code(), Vec::new());
        self.reset();
        for literal in &code.literals {
            words.clear();
            let imported = self.machine.heap.import(
                &literal.value,
                &literal.home.ty,
                &compiled.script.types,
                &mut words,
            );
            imported.map_err(|fault| self.error_outside(compiled, fault))?;
            self.machine.frame[literal.home.words.range()].copy_from_slice(&words);
        }
        self.run_nested(compiled, code.setup)?;
        let Machine { frame, heap, .. } = &mut self.machine;
        let fixed = (0..frame.len()).filter(|&reg| code.classes[reg] == Class::Fixed);
        heap.share_deep(fixed.map(|reg| (frame[reg], code.cells[reg])));
        heap.freeze();
        Ok(())
    }

    /// Empties the heap and fills the meter.
    #[inline]
    pub fn reset(&mut self) {
        let machine = &mut self.machine;
        machine.calls.clear();
        machine.heap.top = machine.heap.floor;
        machine.heap.collect_at =
            machine.heap.floor + FIRST_COLLECTION.min(machine.heap.max_words / 4);
        self.watches = Watches::new(self.may_skip);
        self.set_steps_left(i64::try_from(self.options.limits.steps).unwrap_or(i64::MAX));
    }

    #[inline]
    pub fn set_steps_left(&mut self, steps: i64) {
        self.slice = if self.watches.wait > 0 { SLICE.min(self.watches.wait) } else { SLICE };
        self.machine.meter(steps, self.slice);
    }

    pub fn error_outside(&mut self, compiled: &Compiled, fault: Fault) -> Error {
        super::report::limit_error(compiled, &self.options.limits, fault)
    }

    fn error(&mut self, compiled: &Compiled, trouble: Trouble) -> Error {
        report(compiled, &mut self.machine, &self.options.limits, trouble)
    }

    /// Runs a routine that neither draws nor chooses, and comes back to where the machine was.
    pub fn run_nested(&mut self, compiled: &Compiled, entry: Pc) -> Result<(), Error> {
        let calls = std::mem::take(&mut self.machine.calls);
        let pc = std::mem::replace(&mut self.machine.pc, entry);
        let ended = self.start(compiled).map_or(Ok(()), |stop| self.finish_nested(compiled, stop));
        (self.machine.pc, self.machine.calls) = (pc, calls);
        ended
    }

    pub fn finish_nested(&mut self, compiled: &Compiled, stop: Stop) -> Result<(), Error> {
        self.nesting += 1;
        let halt = self.drive_from(compiled, Some(stop), None);
        self.nesting -= 1;
        halt.map(drop)
    }

    /// Runs from where the machine is to its first stop, and gives that unless it is the end. A
    /// short run has no other, so this is kept small enough to inline.
    #[inline(always)]
    pub fn start(&mut self, compiled: &Compiled) -> Option<Stop> {
        let services = &compiled.executable.code().services;
        match self.tier.run(&compiled.tiers, &compiled.executable, &mut self.machine) {
            Stop::Serve(service) if matches!(services[service as usize], Service::End(_)) => None,
            stop => Some(stop),
        }
    }

    /// Runs from where the machine is.
    pub fn drive(
        &mut self,
        compiled: &Compiled,
        tracer: Option<&mut (dyn Tracer + '_)>,
    ) -> Result<Halt, Error> {
        self.drive_from(compiled, None, tracer)
    }

    /// As `drive`, but the machine may be at a stop that has not been attended to.
    pub fn drive_from(
        &mut self,
        compiled: &Compiled,
        mut waiting: Option<Stop>,
        mut tracer: Option<&mut (dyn Tracer + '_)>,
    ) -> Result<Halt, Error> {
        loop {
            let Some(stop) = waiting.take().or_else(|| self.start(compiled)) else {
                return Ok(Halt::End);
            };
            if let Some(halt) = self.attend(compiled, stop, tracer.as_deref_mut())? {
                return Ok(halt);
            }
        }
    }

    /// Does what the machine stopped for.
    #[inline]
    pub(super) fn attend(
        &mut self,
        compiled: &Compiled,
        stop: Stop,
        tracer: Option<&mut (dyn Tracer + '_)>,
    ) -> Result<Option<Halt>, Error> {
        match stop {
            Stop::Serve(service) => {
                self.serve(compiled, &compiled.executable.code().services[service as usize], tracer)
            }
            Stop::Poll | Stop::Tick => {
                self.refuel(compiled)?;
                let is_due = self.watches.wait <= 0 && self.nesting == 0;
                if is_due { self.watch(compiled, tracer) } else { Ok(None) }
            }
            Stop::Fail => Err(self.error(compiled, Trouble::Failure)),
            Stop::Fault(fault) => Err(self.error(compiled, Trouble::Fault(fault))),
        }
    }

    pub fn is_cancelled(&self) -> bool {
        self.options.cancel.as_ref().is_some_and(|cancel| cancel.load(Ordering::Relaxed))
    }

    pub(super) fn refuel(&mut self, compiled: &Compiled) -> Result<(), Error> {
        if self.is_cancelled() {
            return Err(self.error(compiled, Trouble::Cancelled));
        }
        if self.machine.heap.top > self.machine.heap.collect_at {
            self.make_room(compiled);
        }
        let steps = self.machine.steps_left();
        if steps <= 0 {
            return Err(self.error(compiled, Trouble::Fault(Fault::OutOfSteps)));
        }
        self.watches.wait -= self.slice;
        self.set_steps_left(steps);
        Ok(())
    }

    fn make_room(&mut self, compiled: &Compiled) {
        if self.nesting == 0 {
            self.machine.collect(&compiled.executable);
            self.collections += 1;
        } else {
            self.machine.heap.collect_at = self.machine.heap.top.saturating_mul(2);
        }
    }

    #[inline]
    fn serve(
        &mut self,
        compiled: &Compiled,
        service: &Service,
        tracer: Option<&mut (dyn Tracer + '_)>,
    ) -> Result<Option<Halt>, Error> {
        let Machine { frame, heap, .. } = &self.machine;
        let weights = match service {
            Service::End(_) => return Ok(Some(Halt::End)),
            Service::Choose { count, .. } => {
                return Ok(Some(Halt::Choice(frame[*count as usize] as u64)));
            }
            Service::Draw { low, high, .. } => {
                let last = frame[*high as usize].abs_diff(frame[*low as usize]);
                let Some(generator) = &mut self.generator else {
                    return Ok(Some(Halt::Draw(Draw::UpTo(last))));
                };
                let answer = generator.up_to(last);
                self.answer(compiled, answer);
                return Ok(None);
            }
            Service::DrawEither { weights, .. } => &frame[weights.range()],
            Service::DrawWeighted { weights, .. } => heap.items(frame[*weights as usize], 1),
            Service::Read { dst, text, shape } => {
                self.read_text(compiled, *dst, frame[*text as usize], shape)?;
                self.machine.pc += 1;
                return Ok(None);
            }
            Service::Trace(trace) => {
                let recorded = self.recorder.record(compiled, &mut self.machine, trace, tracer);
                recorded.map_err(|fault| self.error(compiled, Trouble::Fault(fault)))?;
                self.machine.pc += 1;
                return Ok(None);
            }
        };
        let weights: &[u64] = bytemuck::cast_slice(weights);
        let Some(generator) = &mut self.generator else {
            return Ok(Some(Halt::Draw(Draw::Weighted(weights.to_vec()))));
        };
        let answer = by_weight(weights, generator);
        self.answer(compiled, answer);
        Ok(None)
    }

    /// Answers the draw or choice at which the machine has halted.
    pub fn answer(&mut self, compiled: &Compiled, answer: u64) {
        let (code, Machine { frame, heap, pc, .. }) =
            (compiled.executable.code(), &mut self.machine);
        let crate::ir::Op::Serve { service } = code.ops[*pc as usize] else { return };
        // No answer, however wrong, may become an index outside a list.
        let (dst, first, last) = match code.services[service as usize] {
            Service::Draw { dst, low, high } => (dst, frame[low as usize], frame[high as usize]),
            Service::DrawEither { dst, .. } => (dst, 0, 1),
            Service::DrawWeighted { dst, weights } => {
                (dst, 0, heap.len(frame[weights as usize]) as Word - 1)
            }
            Service::Choose { dst, count } => (dst, 0, frame[count as usize] - 1),
            _ => return,
        };
        frame[dst as usize] = first.saturating_add_unsigned(answer).min(last);
        *pc += 1;
    }

    fn read_text(
        &mut self,
        compiled: &Compiled,
        dst: Words,
        text: Word,
        shape: &Shape,
    ) -> Result<(), Error> {
        let heap = &mut self.machine.heap;
        let paid = heap.charge(READING_STEPS + READING_STEPS_PER_BYTE * heap.len(text));
        paid.map_err(|fault| self.error(compiled, Trouble::Fault(fault)))?;
        let text = self.machine.heap.text(text).to_owned();
        let mut scratch = self.scratch.take().unwrap_or_default();
        scratch.1.clear();
        let mut completer = Completer::new(self, compiled);
        let read = compiled.readers.read(
            compiled.text_readers[shape],
            &Data::Notation(&text),
            &mut completer,
            &mut scratch.0,
            &mut scratch.1,
        );
        let failure = completer.failure;
        let outcome = &mut self.machine.frame[dst.range()];
        outcome.fill(0);
        if read.is_ok() {
            outcome[0] = 1;
            outcome[1..].copy_from_slice(&scratch.1);
        }
        self.scratch = Some(scratch);
        match (read.map_err(|refusal| refusal.cause), failure) {
            (Err(Cause::Limit(fault)), _) => Err(self.error(compiled, Trouble::Fault(fault))),
            (Err(Cause::Script(_)), Some(failure)) => Err(failure),
            _ => Ok(()),
        }
    }
}

/// Runs a record's defaults and first values for the data reader.
pub struct Completer<'a> {
    execution: &'a mut Execution,
    compiled: &'a Compiled,
    /// The last error, of which the reader is told only the diagnostic.
    pub failure: Option<Error>,
}

impl<'a> Completer<'a> {
    pub fn new(execution: &'a mut Execution, compiled: &'a Compiled) -> Self {
        Self { execution, compiled, failure: None }
    }

    /// What kind of error a refusal with this cause is.
    pub fn kind(&self, cause: &Cause) -> ErrorKind {
        match (cause, &self.failure) {
            (Cause::Limit(_), _) => ErrorKind::Limit,
            (Cause::Call, _) => ErrorKind::Usage,
            // A record that cannot be made within its bounds is data that cannot be read.
            (Cause::Script(_), Some(failure))
                if failure.first().code != super::report::OUT_OF_BOUNDS =>
            {
                failure.kind
            }
            _ => ErrorKind::Refused,
        }
    }
}

impl Builder for Completer<'_> {
    fn heap(&mut self) -> &mut Heap {
        &mut self.execution.machine.heap
    }

    fn complete(
        &mut self,
        record: RecordId,
        words: &mut [Word],
        given: &[bool],
    ) -> Result<(), Box<Diagnostic>> {
        let Some(completion) = &self.compiled.executable.code().completions[record.0 as usize]
        else {
            return Ok(());
        };
        let frame = &mut self.execution.machine.frame;
        frame[completion.record.range()].copy_from_slice(words);
        frame[completion.given.range()]
            .iter_mut()
            .zip(given)
            .for_each(|(flag, &given)| *flag = given.into());
        if let Err(failure) = self.execution.run_nested(self.compiled, completion.entry) {
            return Err(Box::new(self.failure.insert(failure).first().clone()));
        }
        words.copy_from_slice(&self.execution.machine.frame[completion.record.range()]);
        Ok(())
    }
}
