//! What the library asks of whoever has the threads and the screen.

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
    idle: Mutex<Vec<W>>,
    make: Box<dyn Fn() -> W + Send + Sync + 'a>,
}

impl<'a, W> Pool<'a, W> {
    pub fn new(make: impl Fn() -> W + Send + Sync + 'a) -> Self {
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
