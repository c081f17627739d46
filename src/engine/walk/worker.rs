//! Runs a script from one pause to the next, once for each answer.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use rustc_hash::FxBuildHasher;

use super::graph::{Full, Load, StateId};
use super::layout::Layout;
use super::memo::{Memo, Recording, Way};
use super::packer::{Packed, Packer, SAMPLING, Store};
use super::piece::{Fork, Found, Meter, Piece};
use super::totals::{Amounts, Margin, gains, gauged_range};
use super::{Plan, Totals};
use crate::engine::compiled::Compiled;
use crate::engine::draw::Multisets;
use crate::engine::execution::Halt;
use crate::engine::{Draw, Engine, Entry, Error, ErrorKind, Play, Program, Runner};
use crate::ir::{Op, Pc};
use crate::runtime::{Fault, Word};
use crate::vm::Snapshot;

/// What it takes to go back to a fork and to look up the next state, beside the run itself.
const EDGE_STEPS: u64 = 60;

/// A fork whose answers would copy more words than this in all shares its heap instead.
const MOST_COPIED: u64 = 1 << 14;

/// The answers that take a run from one point to another.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tape {
    pub draws: Vec<u64>,
    pub choices: Vec<u64>,
}

impl Tape {
    pub fn extend(&mut self, later: &Tape) {
        self.draws.extend(&later.draws);
        self.choices.extend(&later.choices);
    }

    pub fn end(&self) -> Place {
        Place { draws: self.draws.len(), choices: self.choices.len() }
    }

    pub fn truncate(&mut self, place: Place) {
        self.draws.truncate(place.draws);
        self.choices.truncate(place.choices);
    }
}

/// How far along a tape something is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub draws: usize,
    pub choices: usize,
}

pub struct Worker {
    pub runner: Runner,
    pub packer: Packer,
    pub packed: Packed,
    pub phase: Word,
    pub compiled: Arc<Compiled>,
    plan: Arc<Plan>,
    /// Only while the piece wants tapes.
    tape: Tape,
    /// That of the draws that were passed over since the last state.
    idle: Margin,
    /// Whether the run itself has begun, and so has set its gauges.
    is_gauged: bool,
    /// There is none for the plain engine, nor where firings are counted.
    memo: Option<Memo>,
    /// The pause of the fork that is being recorded.
    recording: Option<(Pc, Recording)>,
    key: Vec<u8>,
}

/// The piece that is being filled, and what it may spend.
pub struct Output<'a> {
    pub piece: &'a mut Piece,
    pub meter: &'a Meter<'a>,
}

/// The point that each answer starts from.
struct Start {
    snapshot: Snapshot,
    generator: Option<crate::number::Generator>,
    phase: Word,
    place: Place,
    idle: Margin,
}

type Merge = Option<fn(u128, u128) -> u128>;

impl Worker {
    pub fn new(program: &Program, plan: Arc<Plan>, store: Arc<Mutex<Store>>) -> Self {
        let runner = program.runner(plan.options.clone());
        let (compiled, floor) = (runner.compiled.clone(), runner.execution.machine.heap.floor);
        let packer = Packer::new(compiled.clone(), plan.totals, !plan.counts_paths, store, floor);
        let (packed, phase, tape, idle, is_gauged, recording, key) = Default::default();
        let counts_firings = compiled.executable.code().interface.firings.width > 0;
        let memo = (plan.options.engine != Engine::Plain && !counts_firings).then(Memo::default);
        Self {
            runner,
            packer,
            packed,
            phase,
            compiled,
            plan,
            tape,
            idle,
            is_gauged,
            memo,
            recording,
            key,
        }
    }

    /// Call it whenever the store of large values may have been emptied.
    pub fn refresh(&mut self) {
        if self.packer.refresh() {
            self.memo.iter_mut().for_each(|memo| *memo = Memo::default());
        }
    }

    pub fn error(&mut self, fault: Fault) -> Error {
        self.runner.execution.error_outside(&self.compiled, fault)
    }

    /// Makes the machine ready to run from the start.
    pub fn begin(&mut self, load: Load, index: u64) -> Result<(), Error> {
        self.packer.release(&mut self.runner.execution.machine.heap);
        self.runner.execution.machine.generator = None;
        (self.phase, self.idle, self.is_gauged) = (0, Margin::default(), false);
        self.recording = None;
        self.runner.clear();
        let entry = load(&mut self.runner, index)?;
        self.phase = if entry == Entry::Sample { SAMPLING } else { 0 };
        self.runner.enter(entry).map(|()| self.is_gauged = entry == Entry::Run)
    }

    pub fn unpack(&mut self, bytes: &[u8]) -> Result<Arc<Layout>, Fault> {
        let execution = &mut self.runner.execution;
        execution.machine.meter(i64::MAX, i64::MAX);
        let unpacked = self.packer.unpack(bytes, &mut execution.machine);
        let (layout, phase) =
            unpacked.inspect_err(|_| self.packer.abandon(&mut execution.machine.heap))?;
        execution.reset();
        execution.machine.calls.clone_from(&layout.calls);
        (self.phase, self.idle, self.is_gauged) = (phase, Margin::default(), phase != SAMPLING);
        Ok(layout)
    }

    pub fn service(&self) -> u32 {
        match self.compiled.executable.code().ops[self.runner.execution.machine.pc as usize] {
            Op::Serve { service } => service,
            _ => unreachable!("a run halts only to be served"),
        }
    }

    /// Leaves the state in `packed`.
    pub fn pack(&mut self) -> Result<Arc<Layout>, Fault> {
        let service = self.service();
        self.packer.pack(&mut self.runner.execution.machine, service, self.phase, &mut self.packed)
    }

    /// One fork, with an edge for each of these runs.
    pub fn enter(&mut self, load: Load, indexes: Range<u64>, out: &mut Output) -> Result<(), Full> {
        for index in indexes.clone() {
            self.tape.truncate(Place::default());
            let halt = self.begin(load, index).and_then(|()| self.advance(out.piece));
            self.arrive(halt, 1, self.merging(|a, b| a + b), out)?;
        }
        out.piece.close(Fork::Chance((indexes.end - indexes.start).into()));
        Ok(())
    }

    /// The fork at a state. If it is a choice, `only` may be the one answer to try.
    pub fn expand(
        &mut self,
        bytes: &[u8],
        only: Option<Result<u64, Error>>,
        out: &mut Output,
    ) -> Result<(), Full> {
        let layout = self.unpack(bytes).map_err(|_| Full::Memory)?;
        self.tape.truncate(Place::default());
        self.recording = None;
        if only.is_none() && out.piece.tapes.is_none() && self.recall(&layout, out)? {
            return Ok(());
        }
        let first_edge = out.piece.edges.len();
        let fork = match self.runner.execution.halt(&self.compiled) {
            Halt::Checkpoint => self.leave_checkpoint(only, out)?,
            Halt::Choice { count, opposes } => self.choose(count, opposes, only, out)?,
            Halt::Draw(draw) => self.draw(&draw, out)?,
            Halt::Pool { count, last } => self.pool(count, last, out)?,
            Halt::End => unreachable!("an end has no fork"),
        };
        if let Some(((_, mut run), memo)) = self.recording.take().zip(self.memo.as_mut()) {
            let edges = &out.piece.edges[first_edge..];
            run.ways.iter_mut().zip(edges).for_each(|(way, edge)| way.weight = edge.weight);
            memo.keep(&layout, self.compiled.executable.code(), run, (fork, out.piece.widest));
        }
        out.piece.close(fork);
        Ok(())
    }

    /// Makes the fork of the state that has been unpacked from a record, or else may start one.
    #[inline]
    fn recall(&mut self, layout: &Layout, out: &mut Output) -> Result<bool, Full> {
        let Self { packer, packed, memo, key, .. } = self;
        let (machine, Output { piece, meter }) = (&mut self.runner.execution.machine, out);
        // Such a run goes on past a pause or an end, and so may touch anything.
        let is_unclear = machine.generator.is_some() || self.phase == SAMPLING;
        let Some(pause) = memo.as_mut().filter(|_| !is_unclear).and_then(|it| it.meet(layout.pc))
        else {
            return Ok(false);
        };
        packer.pack_part(machine, self.phase, &pause.key, key).map_err(|_| Full::Memory)?;
        let Some(record) = pause.recall(key).filter(|_| machine.calls.is_empty()) else {
            self.recording =
                Some((layout.pc, Recording { key: key.clone(), ..Default::default() }));
            return Ok(false);
        };
        for Way { target, is_end, weight, amounts } in &record.ways {
            packer.fill(target, machine, packed).map_err(|_| Full::Memory)?;
            let to = piece.intern(packed, if *is_end { Found::End } else { Found::Pause });
            piece.link(to, *weight, (amounts.clone(), record.widest), None, &self.tape);
        }
        piece.reach.range = piece.reach.range.or(record.range);
        piece.close(record.fork);
        piece.spend(record.steps, record.edges, meter).map(|()| true)
    }

    #[inline]
    fn spend(&mut self, steps: u64, out: &mut Output) -> Result<(), Full> {
        let steps = steps.saturating_add(EDGE_STEPS);
        if let Some((_, run)) = &mut self.recording {
            (run.steps, run.edges) = (run.steps.saturating_add(steps), run.edges + 1);
        }
        out.piece.spend(steps, 1, out.meter)
    }

    fn merging(&self, merge: fn(u128, u128) -> u128) -> Merge {
        (!self.plan.counts_paths).then_some(merge)
    }

    /// A choice that has no match is no state, so a long run of those takes no memory.
    fn leave_checkpoint(
        &mut self,
        only: Option<Result<u64, Error>>,
        out: &mut Output,
    ) -> Result<Fork, Full> {
        let mut passed = None;
        let halt = loop {
            self.runner.execution.answer(&self.compiled, 0);
            match self.advance(out.piece) {
                Ok(Halt::Checkpoint) => passed = Some((self.measure()?, self.tape.end())),
                halt => break halt,
            }
        };
        match (halt, passed) {
            (Ok(Halt::Choice { count, opposes }), None) => {
                return self.choose(count, opposes, only, out);
            }
            (Ok(Halt::Choice { .. }), Some((gains, place))) => {
                self.tape.truncate(place);
                let to = out.piece.intern(&self.packed, Found::Pause);
                self.link(to, 1, gains, None, out)?
            }
            (halt, _) => self.arrive(halt, 1, None, out)?,
        }
        Ok(Fork::Chance(1))
    }

    fn choose(
        &mut self,
        count: u64,
        opposes: bool,
        only: Option<Result<u64, Error>>,
        out: &mut Output,
    ) -> Result<Fork, Full> {
        let (play, made) = (self.plan.options.play, self.phase as usize);
        let given = self.plan.moves().0.clone();
        let only = given.get(made).map(|given| self.runner.answer_for(given, made)).or(only);
        self.phase += Word::from(made < given.len());
        let answers = match (only, play) {
            (Some(answer), _) => answer.map(|answer| (Some(vec![answer]), true)),
            (None, Play::Best) => Ok((None, false)),
            (None, _) => self
                .runner
                .choice()
                .map(|it| (Some(it.distinct().into_owned()), play == Play::Random)),
        };
        let (answers, is_chance) = match answers {
            Ok(answers) => answers,
            Err(error) => return self.arrive(Err(error), 1, None, out).map(|()| Fork::Chance(1)),
        };
        let count = answers.as_ref().map_or(count, |answers| answers.len() as u64);
        let (start, merge) = (
            self.start(count, out)?,
            self.merging(if is_chance { |a, b| a + b } else { u128::min }),
        );
        for answer in (0..count).map(|at| answers.as_ref().map_or(at, |it| it[at as usize])) {
            self.restore(&start);
            self.tape.choices.extend(out.piece.tapes.is_some().then_some(answer));
            self.runner.execution.answer(&self.compiled, answer);
            let halt = self.advance(out.piece);
            self.arrive(halt, if is_chance { 1 } else { answer.into() }, merge, out)?;
        }
        Ok(if is_chance { Fork::Chance(count.into()) } else { Fork::Choice { opposes } })
    }

    fn draw(&mut self, draw: &Draw, out: &mut Output) -> Result<Fork, Full> {
        let (start, merge, mut total) =
            (self.start(draw.outcomes(), out)?, self.merging(|a, b| a + b), 0);
        for (answer, weight) in draw.answers() {
            self.restore(&start);
            self.tape.draws.extend(out.piece.tapes.is_some().then_some(answer));
            self.runner.execution.answer(&self.compiled, answer);
            let halt = self.advance(out.piece);
            self.arrive(halt, weight.into(), merge, out)?;
            total += u128::from(weight);
        }
        Ok(Fork::Chance(total))
    }

    fn pool(&mut self, count: u64, last: u64, out: &mut Output) -> Result<Fork, Full> {
        let mut rolls = Multisets::new(count, last);
        let (start, merge) = (self.start(rolls.outcomes(), out)?, self.merging(|a, b| a + b));
        while let Some((answers, weight)) = rolls.next() {
            self.restore(&start);
            self.tape.draws.extend(if out.piece.tapes.is_some() { answers } else { &[] });
            let answered = self.runner.execution.answer_pool(&self.compiled, answers);
            let halt = answered.and_then(|()| self.advance(out.piece));
            self.arrive(halt, weight, merge, out)?;
        }
        Ok(Fork::Chance(rolls.total()))
    }

    fn start(&mut self, answers: u64, out: &mut Output) -> Result<Start, Full> {
        let (executable, steps) = (&self.compiled.executable, self.runner.steps_taken());
        let machine = &mut self.runner.execution.machine;
        let allowed = out.meter.allowance;
        if answers > allowed.edges.min(allowed.steps / EDGE_STEPS) {
            let span = executable.code().site(machine.pc).map(|site| site.span);
            return Err(Full::Wide(span.unwrap_or_default(), answers));
        }
        if answers.saturating_mul((machine.heap.top - machine.heap.floor) as u64) > MOST_COPIED {
            let value = |reg| (machine.frame[reg as usize], executable.code().cells[reg as usize]);
            let values: Vec<_> = machine.live(executable).map(value).collect();
            machine.heap.share_deep(values);
            machine.heap.freeze();
        }
        let (snapshot, generator) =
            (machine.snapshot_of(machine.live(executable)), machine.generator.clone());
        self.spend(steps, out)?;
        Ok(Start {
            snapshot,
            generator,
            phase: self.phase,
            place: self.tape.end(),
            idle: self.idle,
        })
    }

    #[inline]
    fn restore(&mut self, start: &Start) {
        let execution = &mut self.runner.execution;
        execution.reset();
        execution.machine.restore(&start.snapshot);
        execution.machine.generator.clone_from(&start.generator);
        (self.phase, self.idle, self.is_gauged) =
            (start.phase, start.idle, start.phase != SAMPLING);
        self.tape.truncate(start.place);
    }

    /// Runs to the next pause that matters.
    #[inline]
    fn advance(&mut self, piece: &Piece) -> Result<Halt, Error> {
        loop {
            let machine = &self.runner.execution.machine;
            match &mut self.recording {
                Some(_) if !machine.calls.is_empty() => self.recording = None,
                Some((_, run)) if !run.starts.contains(&machine.pc) => run.starts.push(machine.pc),
                _ => {}
            }
            let halt = self.runner.execution.drive(&self.compiled, None)?;
            let (last, count) = match &halt {
                Halt::End if self.phase == SAMPLING => {
                    self.phase = 0;
                    self.runner.run_sampled(&self.plan.sampled)?;
                    self.is_gauged = true;
                    continue;
                }
                Halt::End => {
                    self.runner.check_moves_made(self.plan.moves(), self.phase as usize)?;
                    return Ok(halt);
                }
                Halt::Draw(draw) => (draw.last(), 1),
                Halt::Pool { count, last } => (*last, *count),
                _ => return Ok(halt),
            };
            let slice = self.compiled.executable.code().slice.as_ref();
            let waypoint = slice.and_then(|slice| slice.waypoints.get(&self.service()));
            // The first answer stands for the others only if none of them would overflow.
            let Some(idle) = waypoint.filter(|it| {
                !it.is_decisive && (it.answer_gain == 0.0 || self.plan.totals != Totals::InState)
            }) else {
                return Ok(halt);
            };
            self.idle = self.idle.plus(Margin::of(idle.answer_gain * last as f64));
            let execution = &mut self.runner.execution;
            let answers = match &halt {
                Halt::Draw(draw) => {
                    let answer = draw.answers().next().map_or(0, |(answer, _)| answer);
                    execution.answer(&self.compiled, answer);
                    std::iter::repeat_n(answer, 1)
                }
                _ => {
                    let count = count.min(1 << 10) as usize;
                    execution.answer_pool(&self.compiled, &vec![0; count])?;
                    std::iter::repeat_n(0, count)
                }
            };
            self.tape.draws.extend(answers.filter(|_| piece.tapes.is_some()));
        }
    }

    /// Packs the state, and gives what its totals have gained.
    #[inline]
    fn measure(&mut self) -> Result<(Amounts, Margin), Full> {
        let layout = self.pack().map_err(|_| Full::Memory)?;
        if self.recording.is_some() {
            self.record_target(&layout).map_err(|_| Full::Memory)?;
        }
        let (code, machine) = (self.compiled.executable.code(), &self.runner.execution.machine);
        gains(&layout.totals, code, machine).ok_or(Full::Unsure)
    }

    #[cold]
    fn record_target(&mut self, layout: &Layout) -> Result<(), Fault> {
        let place = (self.service(), self.phase);
        self.recording.take_if(|_| !layout.calls.is_empty());
        if let Some(((pause, run), memo)) = self.recording.as_mut().zip(self.memo.as_ref()) {
            let machine = &mut self.runner.execution.machine;
            run.target = self.packer.template(machine, place, memo.is_touched(*pause))?;
            for total in &layout.totals {
                if !run.totals.contains(&total.reg) {
                    run.totals.push(total.reg);
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn arrive(
        &mut self,
        halt: Result<Halt, Error>,
        weight: u128,
        merge: Merge,
        out: &mut Output,
    ) -> Result<(), Full> {
        let (to, gains) = match halt {
            Ok(halt) => {
                let found = if let Halt::End = halt { Found::End } else { Found::Pause };
                let gains = self.measure()?;
                (out.piece.intern(&self.packed, found), gains)
            }
            Err(error) if error.kind == ErrorKind::Limit => {
                out.piece.spend_undecided(out.meter).map_err(|full| full.blaming(&error))?;
                (self.mishap(error, out.piece), Default::default())
            }
            Err(error) => (self.mishap(error, out.piece), Default::default()),
        };
        self.link(to, weight, gains, merge, out)
    }

    #[inline]
    fn link(
        &mut self,
        to: StateId,
        weight: u128,
        (amounts, margin): (Amounts, Margin),
        merge: Merge,
        out: &mut Output,
    ) -> Result<(), Full> {
        let (code, machine) = (self.compiled.executable.code(), &self.runner.execution.machine);
        let (piece, gained) = (&mut *out.piece, self.recording.as_ref().map(|_| amounts.clone()));
        let is_new = piece.link(to, weight, (amounts, margin.plus(self.idle)), merge, &self.tape);
        let range = if self.is_gauged { gauged_range(code, machine) } else { Margin::default() };
        piece.reach.range = piece.reach.range.or(range);
        if let Found::Mishap(..) = piece.targets[to as usize].found {
            self.recording = None;
        } else if code.interface.firings.width > 0 {
            piece.fired.resize(code.interface.firings.width as usize, false);
            let counts = &machine.frame[code.interface.firings.range()];
            piece.fired.iter_mut().zip(counts).for_each(|(fired, &count)| *fired |= count > 0);
        }
        if let Some(((_, run), amounts)) = self.recording.as_mut().zip(gained) {
            let (target, found) =
                (std::mem::take(&mut run.target), &piece.targets[to as usize].found);
            let is_end = matches!(found, Found::End);
            run.ways.extend(is_new.then_some(Way { target, is_end, weight, amounts }));
            run.range = run.range.or(range);
        }
        self.spend(self.runner.steps_taken(), out)
    }

    /// Errors from one place are one state, whatever values their messages name.
    #[cold]
    fn mishap(&self, error: Error, piece: &mut Piece) -> StateId {
        let is_sampling = self.phase == SAMPLING;
        let identity = FxBuildHasher.hash_one(error.first().code);
        let (file, start) =
            error.place().map_or((-1, 0), |span| (span.file.0.into(), span.start.into()));
        let words = [error.kind as Word, identity as Word, file, start, is_sampling.into()];
        piece.intern(&Packed::of_words(words), Found::Mishap(error, is_sampling))
    }
}
