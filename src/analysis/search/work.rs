//! Numbered cases, cut into pieces that a host may run on any threads in any order.
//!
//! The cuts depend only on the cases' numbers, and the pieces are added up in order.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::engine::Options;

/// Enough pieces at a time to keep many cores busy when some cases are slow.
const PIECES: u64 = 64;

/// Pieces start at one case, since a case may take seconds, and grow to this many.
const LARGEST_PIECE: u64 = 2048;

/// A search gives up once runs that reached the step limit have spent about this many steps.
const STEPS_FOR_UNDECIDED: u64 = 4_000_000_000;

#[derive(Clone, Debug)]
pub struct Settings {
    /// For each run. Its `cancel` also ends the search, which then reports what it has.
    pub options: Options,
    pub seed: u64,
    /// How many samples to take where the cases are too many to try all.
    pub runs: u64,
    /// How many cases are few enough to try all. With 0 it always takes samples.
    pub few: u64,
}

impl Default for Settings {
    /// About a second's work for a small script.
    fn default() -> Self {
        Self { options: Options::default(), seed: 0, runs: 100_000, few: 2_000_000 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    EveryInput,
    Sampling,
    /// Exact odds, one draw after another.
    Draws,
    Shrinking,
}

/// Whoever has the threads and the screen.
pub trait Host: Sync {
    /// Calls `piece` once with each number below `count`, the lower ones first where it can.
    fn spread(&self, count: usize, piece: &(dyn Fn(usize) + Sync));

    /// Called often, from any thread.
    fn progress(&self, _stage: Stage, _done: u64, _total: Option<u64>) {}
}

pub struct OneThread;

impl Host for OneThread {
    fn spread(&self, count: usize, piece: &(dyn Fn(usize) + Sync)) {
        (0..count).for_each(piece);
    }
}

/// What some cases came to.
pub trait Tally: Default + Send {
    fn add(&mut self, later: Self);
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Workers that are costly to make, kept between pieces.
pub struct Pool<'a, W> {
    idle: Mutex<Vec<W>>,
    make: Box<dyn Fn() -> W + Sync + 'a>,
}

impl<'a, W> Pool<'a, W> {
    pub fn new(make: impl Fn() -> W + Sync + 'a) -> Self {
        Self { idle: Mutex::default(), make: Box::new(make) }
    }

    pub fn with<T>(&self, work: impl FnOnce(&mut W) -> T) -> T {
        let idle = lock(&self.idle).pop();
        let mut worker = idle.unwrap_or_else(&self.make);
        let done = work(&mut worker);
        lock(&self.idle).push(worker);
        done
    }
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
        (STEPS_FOR_UNDECIDED / self.settings.options.limits.steps.max(1)).max(2)
    }

    pub fn map<T: Send>(&self, count: usize, piece: impl Fn(usize) -> T + Sync) -> Vec<T> {
        if count == 1 {
            return vec![piece(0)];
        }
        let slots: Vec<Mutex<Option<T>>> = (0..count).map(|_| Mutex::default()).collect();
        self.host.spread(count, &|index| {
            let done = piece(index);
            *lock(&slots[index]) = Some(done);
        });
        slots.iter().filter_map(|slot| lock(slot).take()).collect()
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
        let (mut sum, mut start, done) = (T::default(), 0, AtomicU64::new(0));
        while start < total && !self.is_cancelled() {
            let size = (start / PIECES).clamp(1, LARGEST_PIECE);
            let first_settled = AtomicUsize::new(usize::MAX);
            let parts = self.map((total - start).div_ceil(size).min(PIECES) as usize, |index| {
                let is_unwanted = || first_settled.load(Relaxed) < index || self.is_cancelled();
                if is_unwanted() {
                    return T::default();
                }
                let first = start + index as u64 * size;
                let count = size.min(total - first);
                let part = piece(first..first + count, &is_unwanted);
                if settled(&part) {
                    first_settled.fetch_min(index, Relaxed);
                }
                self.host.progress(stage, done.fetch_add(count, Relaxed) + count, Some(total));
                part
            });
            for part in parts {
                sum.add(part);
                if settled(&sum) {
                    return sum;
                }
            }
            start = start.saturating_add(size * PIECES);
        }
        sum
    }
}
