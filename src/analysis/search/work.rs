//! Numbered cases, cut into pieces that a host may run on any threads in any order.
//!
//! The cuts depend only on the cases' numbers, and the pieces are added up in order.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use super::domain::Domains;
use super::tape::{Style, Tape};
use crate::check::tree::{Mode, Script};
use crate::engine::{Host, Options, Play, Program, Stage, lock};
use crate::number::Generator;
use crate::types::{Shape, Types, Value};

/// Enough pieces at a time to keep many cores busy when some cases are slow.
const PIECES: u64 = 64;

/// Pieces start at one case, since a case may take seconds, and grow to this many.
const LARGEST_PIECE: u64 = 2048;

/// What a later part of a search may still spend on undecided runs, so that it has something to say.
const LEAST_PATIENCE: u64 = 1_000_000_000;

/// About a tenth of a second.
const GUESSING_STEPS: u64 = 100_000_000;

/// One run among thousands gets about half a second, so that a few endless ones cost little.
const STEPS_PER_RUN: u64 = 500_000_000;

/// What a caller has asked for in place of the usual.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    pub runs: Option<u64>,
    pub is_sampled: bool,
    pub steps: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Settings {
    /// For each run. Its `cancel` also ends the search, which then reports what it has.
    pub options: Options,
    pub seed: u64,
    /// How many samples to take where the cases are too many to try all.
    pub runs: u64,
    /// How many cases are few enough to try all. With 0 it always takes samples.
    pub few: u64,
    /// The search gives up once runs that reached a limit may have spent this many steps.
    pub patience: u64,
}

impl Default for Settings {
    /// About a second's work for a small script.
    fn default() -> Self {
        let patience = 4_000_000_000;
        Self { options: Options::default(), seed: 0, runs: 100_000, few: 2_000_000, patience }
    }
}

fn draw_answer(types: &Types, shape: &Shape, play: Play, seed: u64) -> Option<Value> {
    let style = if play == Play::Any { Style::Varied } else { Style::Fair };
    Domains::new(types)
        .of(shape, false)
        .draw(&mut Tape::new(&[], Some((Generator::new(seed), style))))
}

impl Settings {
    pub fn new(mut options: Options, seed: u64, effort: Effort, programs: &[&Program]) -> Self {
        // A run with `choose` is a whole search, and keeps the usual limit.
        let is_search = programs.iter().any(|it| it.script().goal.is_some());
        let usual_steps = if is_search { options.limits.steps } else { STEPS_PER_RUN };
        options.limits.steps = effort.steps.unwrap_or(usual_steps);
        let usual = Self::default();
        let runs = effort.runs.unwrap_or(usual.runs);
        let few = if effort.is_sampled { 0 } else { usual.few.max(runs) };
        Self { options, seed, runs, few, ..usual }
    }

    /// These, with the answers to each `ask` drawn like inputs. A script that has no `choose` beside
    /// them has no best play, and takes `by_chance` for it.
    pub fn drawing_asks(&self, script: &Script, by_chance: Play) -> Self {
        let mut settings = self.clone();
        settings.options.asker = Some(draw_answer);
        if self.options.play == Play::Best
            && script.has_asks()
            && script.first_rule(Mode::Choose).is_none()
        {
            settings.options.play = by_chance;
        }
        settings
    }

    /// For the rest of a search in which this many runs have reached a limit.
    pub fn after(&self, undecided: u64) -> Self {
        let left =
            self.patience.saturating_sub(undecided.saturating_mul(self.options.limits.steps));
        Self { patience: left.max(LEAST_PATIENCE.min(self.patience)), ..self.clone() }
    }
}

/// For a run that only informs a guess, and so is not worth a whole step limit.
pub fn for_a_guess(options: &Options) -> Options {
    let mut options = options.clone();
    options.limits.steps = options.limits.steps.min(GUESSING_STEPS);
    options
}

/// What some cases came to.
pub trait Tally: Default + Send {
    fn add(&mut self, later: Self);
}

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub settings: &'a Settings,
    pub host: &'a dyn Host,
}

impl Job<'_> {
    pub fn is_cancelled(&self) -> bool {
        self.settings.options.cancel.as_ref().is_some_and(|flag| flag.load(Relaxed))
    }

    /// How many runs may reach a limit before the search gives up.
    pub fn most_undecided(&self) -> u64 {
        (self.settings.patience / self.settings.options.limits.steps.max(1)).max(1)
    }

    /// Adds up the cases `0..total`, or as many as it takes for the sum to be `settled`. A piece
    /// should end early when its own tally is settled, or its second argument says to.
    pub fn tally<T: Tally>(
        &self,
        stage: Stage,
        total: u64,
        settled: impl Fn(&T) -> bool + Sync,
        piece: impl Fn(Range<u64>, &dyn Fn() -> bool) -> T + Sync,
    ) -> T {
        let (sum, mut start, done) = (Mutex::new(Sum::<T>::default()), 0, AtomicU64::new(0));
        let first_settled = AtomicUsize::new(usize::MAX);
        while start < total && !self.is_cancelled() && first_settled.load(Relaxed) == usize::MAX {
            let size = (start / PIECES).clamp(1, LARGEST_PIECE);
            let run_piece = |index: usize| {
                let is_unwanted = || first_settled.load(Relaxed) < index || self.is_cancelled();
                let mut part = T::default();
                if !is_unwanted() {
                    let first = start + index as u64 * size;
                    let count = size.min(total - first);
                    part = piece(first..first + count, &is_unwanted);
                    self.host.progress(stage, done.fetch_add(count, Relaxed) + count, Some(total));
                }
                if settled(&part) {
                    first_settled.fetch_min(index, Relaxed);
                }
                // Each piece may hold one slow case, so the sum cannot wait for them all.
                let sum = &mut *lock(&sum);
                sum.waiting.insert(index, part);
                while sum.next <= first_settled.load(Relaxed)
                    && let Some(part) = sum.waiting.remove(&sum.next)
                {
                    sum.so_far.add(part);
                    if settled(&sum.so_far) {
                        first_settled.fetch_min(sum.next, Relaxed);
                    }
                    sum.next += 1;
                }
            };
            match (total - start).div_ceil(size).min(PIECES) as usize {
                1 => run_piece(0),
                count => self.host.spread(count, &run_piece),
            }
            lock(&sum).next = 0;
            start = start.saturating_add(size * PIECES);
        }
        std::mem::take(&mut lock(&sum).so_far)
    }
}

/// The pieces before `next`, added up, and those that ended ahead of their turn.
#[derive(Default)]
struct Sum<T> {
    so_far: T,
    next: usize,
    waiting: BTreeMap<usize, T>,
}
