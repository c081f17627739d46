//! Standard output and standard error. Unlike `println!`, nothing here panics on a closed pipe.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use super::failure::{Exit, Failure};
use super::{files, terminal};

static JSON: AtomicBool = AtomicBool::new(false);

/// Whether `--json` was given.
pub fn json() -> bool {
    JSON.load(Ordering::Relaxed)
}

pub fn set_json(json: bool) {
    JSON.store(json, Ordering::Relaxed);
}

/// Writes to standard output. If nobody reads it the command goes on, so its exit code stays true.
pub fn print(text: &str) {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => give_up(&error),
        _ => {}
    }
}

pub fn println(text: &str) {
    print(&format!("{text}\n"));
}

pub fn eprint(text: &str) {
    // There is nowhere left to report a failure of standard error.
    let _ = io::stderr().write_all(text.as_bytes());
}

pub fn eprintln(text: &str) {
    eprint(&format!("{text}\n"));
}

/// Ends the process because standard output took no more: quietly, if its reader has left.
pub fn give_up(error: &io::Error) -> ! {
    let exit = if error.kind() == io::ErrorKind::BrokenPipe {
        Exit::Done
    } else {
        let message = format!("cannot write the output: {}", files::reason(error));
        Failure::usage("cannot-write", message).report()
    };
    std::process::exit(exit as i32)
}

/// Standard output for what may never end. The process ends when the reader leaves.
pub struct Stream {
    out: BufWriter<io::Stdout>,
    is_terminal: bool,
}

impl Stream {
    pub fn open() -> Self {
        Self { is_terminal: io::stdout().is_terminal(), out: BufWriter::new(io::stdout()) }
    }

    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    pub fn print(&mut self, text: &str) {
        self.out.write_all(text.as_bytes()).unwrap_or_else(|error| give_up(&error));
        if self.is_terminal {
            self.flush();
        }
    }

    pub fn flush(&mut self) {
        self.out.flush().unwrap_or_else(|error| give_up(&error));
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
        println(&terminal::safe_lines(text));
    } else {
        println(text);
    }
}
