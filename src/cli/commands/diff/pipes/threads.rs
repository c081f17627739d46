//! A thread for each pipe, where a pipe cannot be waited on with a deadline.
//!
//! They are kept for later work, since starting three costs half as much as starting a program.

use std::io::{self, Read, Write};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout};
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::{CHUNK_BYTES, Received};

/// How many chunks may wait to be taken.
const WAITING_CHUNKS: usize = 16;

/// Bytes, and which pipe they came from.
type Chunk = (usize, Vec<u8>);

pub struct Ends {
    input: Option<Sender<String>>,
    chunks: Receiver<Chunk>,
}

impl Ends {
    pub fn new(
        mut input: ChildStdin,
        output: ChildStdout,
        errors: ChildStderr,
    ) -> io::Result<Self> {
        let ((queue, texts), (sender, chunks)) =
            (channel::<String>(), sync_channel(WAITING_CHUNKS));
        spawn(move || texts.iter().try_for_each(|text| input.write_all(text.as_bytes())));
        pass_on(0, output, sender.clone());
        pass_on(1, errors, sender);
        Ok(Self { input: Some(queue), chunks })
    }

    pub fn send(&mut self, text: String, is_last: bool) {
        _ = self.input.as_ref().map(|queue| queue.send(text));
        self.input.take_if(|_| is_last);
    }

    pub fn exchange(&mut self, patience: Duration, received: &mut [Received; 2]) -> bool {
        self.chunks.recv_timeout(patience).map(|(pipe, bytes)| received[pipe].add(&bytes)).is_ok()
    }

    /// It is nearly always microseconds away, which is less than the shortest sleep.
    pub fn await_exit(&self, _child: &Child, _patience: Duration) {
        std::thread::yield_now();
    }
}

fn pass_on(index: usize, mut pipe: impl Read + Send + 'static, chunks: SyncSender<Chunk>) {
    spawn(move || {
        let mut chunk = [0; CHUNK_BYTES];
        loop {
            let length = pipe.read(&mut chunk).unwrap_or(0);
            if chunks.send((index, chunk[..length].into())).is_err() || length == 0 {
                return;
            }
        }
    });
}

type Work = Box<dyn FnOnce() + Send>;

fn idle() -> MutexGuard<'static, Vec<Sender<Work>>> {
    static IDLE: Mutex<Vec<Sender<Work>>> = Mutex::new(Vec::new());
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn spawn<T>(work: impl FnOnce() -> T + Send + 'static) {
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
