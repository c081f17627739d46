//! What the library asks of whoever has the threads and the screen.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    EveryInput,
    Sampling,
    /// A walk of every draw and choice, counted in states.
    States,
    Playouts,
    Shrinking,
    /// The odds for each of several values or rows.
    Points,
}

impl Stage {
    pub fn words(self) -> &'static str {
        match self {
            Stage::EveryInput => "trying every input",
            Stage::Sampling => "sampling",
            Stage::States => "states met",
            Stage::Playouts => "playing out",
            Stage::Shrinking => "shrinking",
            Stage::Points => "odds worked out",
        }
    }
}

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

/// Starts threads for each spread, and never has more at work than it was given.
pub struct Cores {
    count: usize,
    /// Beside the thread that asks.
    spare: AtomicUsize,
}

impl Cores {
    /// As much as a main thread has, for values that nest deeply.
    const STACK: usize = 8 << 20;

    /// Without a number, one thread for each core.
    pub fn new(threads: Option<usize>) -> Self {
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        let count = threads.unwrap_or_else(cores).max(1);
        Self { count, spare: (count - 1).into() }
    }

    pub fn count(&self) -> usize {
        self.count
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
        let help = || {
            take_pieces();
            self.spare.fetch_add(1, Relaxed);
        };
        std::thread::scope(|scope| {
            let take_thread = || self.spare.fetch_update(Relaxed, Relaxed, |it| it.checked_sub(1));
            for _ in (1..count).take_while(|_| take_thread().is_ok()) {
                // A thread that cannot be started leaves its share to the others.
                _ = std::thread::Builder::new().stack_size(Self::STACK).spawn_scoped(scope, help);
            }
            take_pieces();
        });
    }
}

/// The host on which a run searches for its best moves.
#[derive(Clone, Default)]
pub struct Threads(pub Option<Arc<dyn Host + Send>>);

impl Threads {
    pub fn host(&self) -> &dyn Host {
        self.0.as_deref().map_or(&OneThread, |host| host)
    }
}

impl std::fmt::Debug for Threads {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(if self.0.is_some() { "a host's threads" } else { "one thread" })
    }
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Workers that are costly to make, kept between pieces.
pub struct Pool<'a, W> {
    /// It is used under its lock, which is all that one thread needs. A panic leaves it poisoned.
    first: Mutex<Option<W>>,
    idle: Mutex<Vec<W>>,
    make: Box<dyn Fn() -> W + Send + Sync + 'a>,
}

impl<'a, W> Pool<'a, W> {
    pub fn new(make: impl Fn() -> W + Send + Sync + 'a) -> Self {
        Self { first: Mutex::default(), idle: Mutex::default(), make: Box::new(make) }
    }

    #[inline]
    pub fn with<T>(&self, work: impl FnOnce(&mut W) -> T) -> T {
        match self.first.try_lock() {
            Ok(mut first) => work(first.get_or_insert_with(&self.make)),
            Err(_) => self.with_another(work),
        }
    }

    #[inline(never)]
    fn with_another<T>(&self, work: impl FnOnce(&mut W) -> T) -> T {
        let idle = lock(&self.idle).pop();
        let mut worker = idle.unwrap_or_else(&self.make);
        let done = work(&mut worker);
        lock(&self.idle).push(worker);
        done
    }
}
