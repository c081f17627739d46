//! Drives the machine through a routine, performing the services that it stops for.

use std::sync::atomic::Ordering;

use smallvec::SmallVec;

use super::compiled::Compiled;
use super::endless::Lookout;
use super::recall::Exchange;
use super::report::{Trouble, report};
use super::skipping::Watches;
use super::tier::Tier;
use super::tracing::Recorder;
use super::{Draw, Error, ErrorKind, Options, Tracer};
use crate::data::{Builder, Cause, Data, Scratch};
use crate::ir::{Pc, Reg, Service};
use crate::runtime::{Fault, Heap, Layouts, Word};
use crate::source::Diagnostic;
use crate::ssa::{Class, Trace};
use crate::types::{RecordId, Shape};
use crate::vm::{CACHED_WORDS, Machine, Stop, survey};

/// The steps between two looks at the limits and at a request to cancel: about a millisecond.
const SLICE: i64 = 1 << 20;

/// In a large heap, the first of these many steps in each of the second are surveyed for waiting.
const SURVEYED: i64 = 1 << 14;
const SURVEY_PERIOD: i64 = 1 << 24;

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
    /// This many more draws from 0 to `last`, whose order does not matter.
    Pool {
        count: u64,
        last: u64,
    },
    /// Among this many matches.
    Choice {
        count: u64,
        opposes: bool,
    },
    Checkpoint,
}

/// A machine, and what serves it.
pub struct Execution {
    pub machine: Machine,
    pub options: Options,
    pub recorder: Recorder,
    pub watches: Watches,
    pub lookout: Lookout,
    pub collections: u64,
    pub exchange: Exchange,
    may_skip: bool,
    /// The steps that were left at the last refuelling.
    refuelled_at: i64,
    /// What waiting for memory adds to each `SURVEYED` steps, and the steps until that is found anew.
    toll: i64,
    until_survey: i64,
    tier: Tier,
    /// Above 0 while something that the collector cannot see holds handles.
    nesting: u32,
    /// For reading texts with `as`.
    scratch: Option<Box<(Scratch, Vec<Word>)>>,
}

impl Execution {
    pub fn new(compiled: &Compiled, options: Options) -> Self {
        let mut machine = Machine::new(&compiled.executable);
        machine.heap.max_words = machine.heap.floor
            + usize::try_from(options.limits.memory / 8).unwrap_or(usize::MAX).min(usize::MAX / 16);
        let may_skip = !compiled.flavour.plain && !compiled.executable.ticks().is_empty();
        Self {
            machine,
            tier: Tier::new(options.engine),
            watches: Watches::new(may_skip),
            collections: 0,
            exchange: Exchange::default(),
            may_skip,
            lookout: Lookout::new(),
            refuelled_at: 0,
            toll: 0,
            until_survey: 0,
            options,
            recorder: Recorder::default(),
            nesting: 0,
            scratch: None,
        }
    }

    /// Puts the params below the heap's floor.
    pub fn set_up(&mut self, compiled: &Compiled) -> Result<(), Error> {
        let code = compiled.executable.code();
        self.reset();
        self.run_nested(compiled, code.routines.setup)?;
        let Machine { frame, heap, .. } = &mut self.machine;
        let fixed = (0..frame.len()).filter(|&reg| code.classes[reg] == Class::Fixed);
        heap.share_deep(fixed.map(|reg| (frame[reg], code.cells[reg])));
        heap.freeze();
        Ok(())
    }

    /// Empties the heap and fills the meter.
    #[inline]
    pub fn reset(&mut self) {
        self.machine.calls.clear();
        self.machine.heap.top = self.machine.heap.floor;
        self.refill();
    }

    /// Lets the run go on as if it had only just begun.
    #[inline]
    pub fn refill(&mut self) {
        let machine = &mut self.machine;
        machine.heap.collect_at =
            machine.heap.floor + FIRST_COLLECTION.min(machine.heap.max_words / 4);
        self.watches = Watches::new(self.may_skip);
        (self.lookout, self.toll, self.until_survey) = (Lookout::new(), 0, SURVEY_PERIOD);
        self.set_steps_left(self.step_limit());
    }

    #[inline]
    pub fn step_limit(&self) -> i64 {
        i64::try_from(self.options.limits.steps).unwrap_or(i64::MAX)
    }

    #[inline]
    pub fn set_steps_left(&mut self, steps: i64) {
        let slice = if self.watches.wait > 0 { SLICE.min(self.watches.wait) } else { SLICE };
        self.refuelled_at = steps;
        self.machine.meter(steps, if self.lookout.is_looking() { 1 } else { slice });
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
                if self.until_survey <= 0 && !self.lookout.is_looking() {
                    let stop = self.find_toll(compiled);
                    return stop.map_or(Ok(None), |stop| self.attend(compiled, stop, tracer));
                }
                let is_due = self.watches.wait <= 0 && self.nesting == 0;
                if is_due { self.watch(compiled, tracer) } else { Ok(None) }
            }
            Stop::Fail => Err(self.error(compiled, Trouble::Failure)),
            Stop::Fault => Err(self.error(compiled, Trouble::Fault(self.machine.fault))),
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
        let spent = self.refuelled_at - self.machine.steps_left();
        if self.nesting == 0
            && self.is_stuck(compiled, self.step_limit() - self.machine.steps_left())
        {
            return Err(self.error(compiled, Trouble::Stuck));
        }
        let steps = self.machine.steps_left() - spent.clamp(0, SLICE) * self.toll / SURVEYED;
        if steps <= 0 {
            return Err(self.error(compiled, Trouble::Fault(Fault::OutOfSteps)));
        }
        self.watches.wait = self.watches.wait.saturating_sub(spent);
        self.until_survey -= spent;
        self.set_steps_left(steps);
        Ok(())
    }

    /// In a large heap it runs on for a little, and gives the stop that it came to.
    fn find_toll(&mut self, compiled: &Compiled) -> Option<Stop> {
        (self.toll, self.until_survey) = (0, SURVEY_PERIOD);
        (self.machine.heap.top > CACHED_WORDS).then(|| {
            self.machine.meter(self.machine.steps_left(), SURVEYED);
            let stop;
            (stop, self.toll) = survey(&compiled.executable, &mut self.machine);
            stop
        })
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
        Ok(Some(match *service {
            Service::DrawPool { .. } if self.machine.generator.is_some() => {
                let Halt::Pool { count, last } = self.halt(compiled) else { return Ok(None) };
                let generator = self.machine.generator.iter_mut();
                let drawn =
                    generator.flat_map(|it| (0..count.min(1 << 16)).map(move |_| it.up_to(last)));
                let drawn = Vec::from_iter(drawn);
                return self.answer_pool(compiled, &drawn).map(|()| None);
            }
            Service::Read { ref results, text, ref shape } => {
                let (pc, read) = (
                    self.machine.pc,
                    self.read_text(compiled, results, self.machine.frame[text as usize], shape),
                );
                self.machine.pc = match (read, compiled.executable.code().fallback(pc)) {
                    (Err(error), Some(fallback)) if error.kind != ErrorKind::Limit => fallback,
                    (read, _) => read.map(|()| pc + 1)?,
                };
                return Ok(None);
            }
            Service::Recall { ref results, id } => {
                let recalled = self.exchange.recall(id, results, compiled, &mut self.machine);
                recalled.map_err(|fault| self.error(compiled, Trouble::Fault(fault)))?;
                self.machine.pc += 1;
                return Ok(None);
            }
            Service::Trace { event: Trace::Kept(id), ref shown } => {
                let words = shown.iter().map(|&reg| self.machine.frame[reg as usize]);
                self.exchange.told.insert(id, words.collect());
                self.machine.pc += 1;
                return Ok(None);
            }
            Service::Trace { ref event, ref shown } => {
                let recorded =
                    self.recorder.record(compiled, &mut self.machine, event, shown, tracer);
                recorded.map_err(|fault| self.error(compiled, Trouble::Fault(fault)))?;
                self.machine.pc += 1;
                return Ok(None);
            }
            _ => self.halt(compiled),
        }))
    }

    /// What the machine, which has stopped at a pause or an end, is waiting for.
    #[inline]
    pub fn halt(&self, compiled: &Compiled) -> Halt {
        let Machine { frame, heap, pc, .. } = &self.machine;
        let get = |reg: &Reg| frame[*reg as usize];
        match compiled.executable.code().service(*pc) {
            Some(Service::Checkpoint) => Halt::Checkpoint,
            Some(Service::Choose { count, opposes, .. }) => {
                Halt::Choice { count: get(count) as u64, opposes: get(opposes) != 0 }
            }
            Some(Service::Draw { low, high, .. }) => {
                Halt::Draw(Draw::UpTo(get(high).abs_diff(get(low))))
            }
            Some(Service::DrawEither { weights, .. }) => {
                Halt::Draw(Draw::Weighted(weights.iter().map(|reg| get(reg) as u64).collect()))
            }
            Some(Service::DrawWeighted { weights, .. }) => Halt::Draw(Draw::Weighted(
                bytemuck::cast_slice(heap.items(get(weights), 1)).to_vec(),
            )),
            Some(Service::DrawPool { list, last, low, high, .. }) => Halt::Pool {
                count: get(last) as u64 + 1 - heap.len(get(list)) as u64,
                last: get(high).abs_diff(get(low)),
            },
            _ => Halt::End,
        }
    }

    /// Gives the pool at which the machine has halted some of its draws.
    pub fn answer_pool(&mut self, compiled: &Compiled, answers: &[u64]) -> Result<(), Error> {
        self.lookout.forget();
        let Machine { frame, heap, pc, .. } = &mut self.machine;
        let Some(&Service::DrawPool { dst, list, low, high, .. }) =
            compiled.executable.code().service(*pc)
        else {
            return Ok(());
        };
        let [list, low, high] = [list, low, high].map(|reg| frame[reg as usize]);
        let mut faces = SmallVec::<[Word; 8]>::from_slice(heap.items(list, 1));
        let is_sorted = faces.is_empty() && answers.is_sorted();
        answers.iter().for_each(|&it| faces.push(low.saturating_add_unsigned(it).min(high)));
        if !is_sorted {
            faces.sort_unstable();
        }
        match heap.list_of(Layouts::INT, &faces) {
            Ok(list) => (frame[dst as usize], *pc) = (list, *pc + 1),
            Err(fault) => return Err(self.error(compiled, Trouble::Fault(fault))),
        }
        Ok(())
    }

    /// Answers the draw or choice at which the machine has halted.
    pub fn answer(&mut self, compiled: &Compiled, answer: u64) {
        self.lookout.forget();
        let (code, Machine { frame, heap, pc, .. }) =
            (compiled.executable.code(), &mut self.machine);
        let Some(service) = code.service(*pc) else { return };
        // No answer, however wrong, may become an index outside a list.
        let (dst, first, last) = match *service {
            Service::Draw { dst, low, high } => (dst, frame[low as usize], frame[high as usize]),
            Service::DrawEither { dst, .. } => (dst, 0, 1),
            Service::DrawWeighted { dst, weights } => {
                (dst, 0, heap.len(frame[weights as usize]) as Word - 1)
            }
            Service::Choose { dst, count, .. } => (dst, 0, frame[count as usize] - 1),
            Service::Checkpoint => return *pc += 1,
            _ => return,
        };
        frame[dst as usize] = first.saturating_add_unsigned(answer).min(last);
        *pc += 1;
    }

    fn read_text(
        &mut self,
        compiled: &Compiled,
        results: &[Reg],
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
        let found =
            [1].iter().chain(&scratch.1).filter(|_| read.is_ok()).chain(std::iter::repeat(&0));
        results.iter().zip(found).for_each(|(&reg, &word)| self.machine.frame[reg as usize] = word);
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
        let Some(completion) =
            &self.compiled.executable.code().routines.completions[record.0 as usize]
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
