//! Threads for work that may block for good, such as reading another program's output.
//!
//! They are kept for later work, since starting three costs half as much as starting a program.

use std::sync::mpsc::{Sender, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};

type Work = Box<dyn FnOnce() + Send>;

fn idle() -> MutexGuard<'static, Vec<Sender<Work>>> {
    static IDLE: Mutex<Vec<Sender<Work>>> = Mutex::new(Vec::new());
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn spawn<T>(work: impl FnOnce() -> T + Send + 'static) {
    let thread = idle().pop().unwrap_or_else(start);
    _ = thread.send(Box::new(move || drop(work())));
}

fn start() -> Sender<Work> {
    let (sender, queue) = channel::<Work>();
    let own = sender.clone();
    std::thread::spawn(move || {
        for work in queue {
            work();
            idle().push(own.clone());
        }
    });
    sender
}
