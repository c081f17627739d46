//! Spreads the pieces of a search over the processor's cores.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use houserules::internals::engine::{Host, OneThread};
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

/// As much as the main thread has, for values that nest deeply.
const STACK: usize = 8 << 20;

pub struct Cores(ThreadPool);

impl Cores {
    /// Without `jobs`, one thread for each core.
    pub fn new(jobs: Option<u16>) -> Result<Self, ThreadPoolBuildError> {
        ThreadPoolBuilder::new()
            .num_threads(jobs.map_or(0, usize::from))
            .stack_size(STACK)
            .build()
            .map(Self)
    }
}

impl Host for Cores {
    fn spread(&self, count: usize, piece: &(dyn Fn(usize) + Sync)) {
        let next = AtomicUsize::new(0);
        let take_pieces = || {
            std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
                .take_while(|&index| index < count)
                .for_each(piece)
        };
        // This thread works too, so a few quick pieces need not wait for another to wake.
        self.0.in_place_scope(|scope| {
            for _ in 1..self.0.current_num_threads().min(count) {
                scope.spawn(|_| take_pieces());
            }
            take_pieces();
        });
    }
}

/// Starts its threads only for a run whose search is large enough to want them.
#[derive(Default)]
pub struct LazyCores(OnceLock<Option<Cores>>);

impl Host for LazyCores {
    fn spread(&self, count: usize, piece: &(dyn Fn(usize) + Sync)) {
        match self.0.get_or_init(|| Cores::new(None).ok()) {
            Some(cores) => cores.spread(count, piece),
            None => OneThread.spread(count, piece),
        }
    }
}
