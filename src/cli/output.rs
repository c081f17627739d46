//! Standard output and standard error. Unlike `println!`, nothing here panics on a closed pipe.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use houserules::Json;
use serde::Serialize;

use super::failure::Failure;
use crate::text;

static JSON: AtomicBool = AtomicBool::new(false);

static READER_LEFT: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Whether `--json` was given.
pub fn json() -> bool {
    JSON.load(Ordering::Relaxed)
}

pub fn set_json(json: bool) {
    JSON.store(json, Ordering::Relaxed);
}

/// Whether standard output is a pipe that has closed.
pub fn reader_has_left() -> bool {
    READER_LEFT.load(Ordering::Relaxed)
}

/// The same as a flag, to cancel a run that is only made to be printed.
pub fn reader_left_flag() -> Arc<AtomicBool> {
    READER_LEFT.clone()
}

/// Writes to standard output. If nobody reads it the command goes on, so its exit code stays true.
pub fn print(text: &str) {
    print_bytes(text.as_bytes());
}

pub fn print_bytes(text: &[u8]) {
    let mut out = io::stdout().lock();
    attempt(|| out.write_all(text).and_then(|()| out.flush()));
}

pub fn println(text: &str) {
    print(&format!("{text}\n"));
}

pub fn to_json(value: &impl Serialize) -> String {
    Json::of(value).expect("the command's own types can all be written").0
}

pub fn print_json(value: &impl Serialize) {
    println(&to_json(value));
}

pub fn eprint(text: &str) {
    // There is nowhere left to report a failure of standard error.
    let _ = io::stderr().write_all(text.as_bytes());
}

pub fn eprintln(text: &str) {
    eprint(&format!("{text}\n"));
}

/// Any fault but a closed pipe ends the process.
fn attempt(write: impl FnOnce() -> io::Result<()>) {
    match if reader_has_left() { Ok(()) } else { write() } {
        Ok(()) => {}
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            READER_LEFT.store(true, Ordering::Relaxed)
        }
        Err(error) => {
            let message = format!("cannot write the output: {}", text::reason(&error));
            std::process::exit(Failure::usage("cannot-write", message).report() as i32)
        }
    }
}

/// Standard output for what may never end. Whoever fills it should stop when the reader leaves.
pub struct Stream {
    out: BufWriter<io::Stdout>,
    is_terminal: bool,
}

impl Stream {
    pub fn open() -> Self {
        Self { is_terminal: io::stdout().is_terminal(), out: BufWriter::new(io::stdout()) }
    }

    pub fn print(&mut self, text: &str) {
        attempt(|| self.out.write_all(text.as_bytes()));
        if self.is_terminal {
            self.flush();
        }
    }

    pub fn flush(&mut self) {
        attempt(|| self.out.flush());
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.flush();
    }
}

/// Prints a user's text: exactly for a program, and with control characters made visible for a
/// terminal.
pub fn print_text(text: &str) {
    if io::stdout().is_terminal() {
        println(&text::safe_lines(text));
    } else {
        println(text);
    }
}
