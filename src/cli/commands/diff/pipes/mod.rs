//! The three pipes of another program. Nothing here waits on one without a deadline.

#[cfg(unix)]
mod polled;
#[cfg(not(unix))]
mod threads;

use std::io;
use std::process::Child;
use std::time::{Duration, Instant};

#[cfg(unix)]
use polled::Ends;
#[cfg(not(unix))]
use threads::Ends;

/// A longer answer is cut, so that a program that prints without end cannot fill the memory.
pub const LONGEST_ANSWER: usize = 16 << 20;

/// How much of the end of its standard error is kept: enough for a traceback.
const KEPT_ERROR_BYTES: usize = 2_000;

/// How much is read at once.
const CHUNK_BYTES: usize = 16 << 10;

/// What counts as one answer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answers {
    EachLine,
    WholeOutput,
}

pub enum Heard {
    Answer(String),
    TooMuch,
    /// Its output is closed.
    End,
    Silence,
    Cancelled,
}

/// What has come from one pipe.
#[derive(Default)]
struct Received {
    bytes: Vec<u8>,
    is_closed: bool,
}

impl Received {
    /// No bytes are the end.
    fn add(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        self.is_closed |= bytes.is_empty();
    }
}

pub struct Pipes {
    ends: Ends,
    kind: Answers,
    /// Its standard output and its standard error.
    received: [Received; 2],
    /// How much of the output is known to hold no line end.
    searched: usize,
}

impl Pipes {
    pub fn of(child: &mut Child, kind: Answers) -> io::Result<Self> {
        let (Some(input), Some(output), Some(errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let ends = Ends::new(input, output, errors)?;
        Ok(Self { ends, kind, received: Default::default(), searched: 0 })
    }

    /// A program that has stopped reading is found out when it does not answer.
    pub fn send(&mut self, text: String, is_last: bool) {
        self.ends.send(text, is_last);
    }

    /// Waits at most this long for something to move, and says whether it did.
    pub fn exchange(&mut self, patience: Duration) -> bool {
        let has_moved = self.ends.exchange(patience, &mut self.received);
        let errors = &mut self.received[1].bytes;
        errors.drain(..errors.len().saturating_sub(KEPT_ERROR_BYTES));
        has_moved
    }

    /// Waits at most this long for a program that is expected to exit.
    pub fn await_exit(&mut self, child: &Child, patience: Duration) {
        if self.received.iter().all(|pipe| pipe.is_closed) {
            self.ends.await_exit(child, patience);
        } else {
            self.exchange(patience.min(Duration::from_millis(1)));
        }
    }

    pub fn is_output_closed(&self) -> bool {
        self.received[0].is_closed
    }

    /// The next answer or the end, if that has come.
    pub fn take_answer(&mut self) -> Option<Heard> {
        let Received { bytes, is_closed } = &mut self.received[0];
        let line = match self.kind {
            Answers::EachLine => memchr::memchr(b'\n', &bytes[self.searched..]),
            Answers::WholeOutput => None,
        };
        let length = match line {
            Some(end) => self.searched + end + 1,
            None if bytes.len() >= LONGEST_ANSWER && self.kind == Answers::WholeOutput => {
                return Some(Heard::TooMuch);
            }
            None if bytes.is_empty() && *is_closed => return Some(Heard::End),
            None if bytes.len() >= LONGEST_ANSWER || *is_closed => bytes.len(),
            None => {
                self.searched = bytes.len();
                return None;
            }
        };
        let text = String::from_utf8_lossy(&bytes[..length]);
        let answer = text.trim_start_matches('\u{feff}').trim().to_owned();
        bytes.drain(..length);
        self.searched = 0;
        Some(Heard::Answer(answer))
    }

    /// The end of the standard error of a program that has been ended.
    pub fn last_words(&mut self, patience: Duration) -> String {
        let start = Instant::now();
        while !self.received[1].is_closed && start.elapsed() < patience {
            self.received[0].bytes.clear();
            self.searched = 0;
            self.exchange(patience.saturating_sub(start.elapsed()));
        }
        String::from_utf8_lossy(&self.received[1].bytes).trim_end().to_owned()
    }
}
