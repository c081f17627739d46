//! One running copy of another program. Nothing here waits on it without a deadline, and dropping
//! it ends the program and whatever that started.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel, sync_channel};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::family::Family;
use crate::cli::shell;

/// A longer line is cut, so that a program that prints without end cannot fill the memory.
const LONGEST_LINE: u64 = 16 << 20;

/// How many lines may wait to be read.
const WAITING_LINES: usize = 16;

/// How much of the end of its standard error is kept: enough for a traceback.
const KEPT_ERROR_BYTES: usize = 2_000;

/// How often a wait looks for Ctrl-C.
const GLANCE: Duration = Duration::from_millis(20);

/// How long a program that has closed its output gets to exit and finish its last words.
const FAREWELL: Duration = Duration::from_secs(1);

pub enum Heard {
    Line(String),
    /// Its output is closed.
    End,
    Silence,
    Cancelled,
}

pub struct Process {
    child: Child,
    family: Family,
    input: Option<Sender<String>>,
    lines: Receiver<String>,
    errors: Arc<Mutex<Vec<u8>>>,
    error_reader: JoinHandle<()>,
}

impl Process {
    pub fn start(line: &str) -> io::Result<Self> {
        let mut command = shell::command(line);
        // Python holds its output back when that goes to a pipe, unless it is told not to.
        command
            .env("PYTHONUNBUFFERED", "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let family = Family::new()?;
        let mut child = family.spawn(&mut command)?;
        let (Some(mut stdin), Some(stdout), Some(mut stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let (input, texts) = channel::<String>();
        thread::spawn(move || texts.iter().try_for_each(|text| stdin.write_all(text.as_bytes())));
        let (sender, lines) = sync_channel(WAITING_LINES);
        thread::spawn(move || {
            let (mut stdout, mut line) = (BufReader::new(stdout), Vec::new());
            while let Ok(1..) = stdout.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line) {
                if sender
                    .send(
                        String::from_utf8_lossy(&line)
                            .trim_start_matches('\u{feff}')
                            .trim()
                            .to_owned(),
                    )
                    .is_err()
                {
                    break;
                }
                line.clear();
            }
        });
        let errors = Arc::new(Mutex::new(Vec::new()));
        let kept = errors.clone();
        let error_reader = thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let (Ok(length @ 1..), Ok(mut kept)) = (stderr.read(&mut buffer), kept.lock()) {
                kept.extend_from_slice(&buffer[..length]);
                let surplus = kept.len().saturating_sub(KEPT_ERROR_BYTES);
                kept.drain(..surplus);
            }
        });
        Ok(Self { child, family, input: Some(input), lines, errors, error_reader })
    }

    pub fn send(&self, lines: &[String]) {
        if let Some(input) = &self.input {
            // A program that has stopped reading is found out when it does not answer.
            _ = input.send(lines.join("\n") + "\n");
        }
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    pub fn listen(&self, patience: Duration, cancel: &AtomicBool) -> Heard {
        let start = Instant::now();
        loop {
            match self.lines.recv_timeout(patience.saturating_sub(start.elapsed()).min(GLANCE)) {
                Ok(line) => return Heard::Line(line),
                Err(_) if cancel.load(Relaxed) => return Heard::Cancelled,
                Err(RecvTimeoutError::Disconnected) => return Heard::End,
                Err(RecvTimeoutError::Timeout) if start.elapsed() >= patience => {
                    return Heard::Silence;
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    /// How a program that has closed its output ended, if it has.
    pub fn status(&mut self) -> Option<ExitStatus> {
        let start = Instant::now();
        loop {
            let status = self.child.try_wait().ok().flatten();
            if (status.is_some() && self.error_reader.is_finished()) || start.elapsed() > FAREWELL {
                return status;
            }
            thread::sleep(Duration::from_millis(1));
        }
    }

    pub fn errors(&self) -> String {
        self.errors
            .lock()
            .map(|kept| String::from_utf8_lossy(&kept).trim_end().to_owned())
            .unwrap_or_default()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.family.end(&mut self.child);
        _ = self.child.wait();
    }
}
