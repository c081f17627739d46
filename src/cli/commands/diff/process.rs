//! One running copy of another program. Nothing here waits on it without a deadline, and dropping
//! it ends the program and whatever that started.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel, sync_channel};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use super::background;
use super::family::Family;

/// A longer answer is cut, so that a program that prints without end cannot fill the memory.
pub const LONGEST_ANSWER: u64 = 16 << 20;

/// What an empty pipe takes without waiting, on any system.
const PIPE_BYTES: usize = 4096;

/// How many answers may wait to be read.
const WAITING_ANSWERS: usize = 16;

/// How much of the end of its standard error is kept: enough for a traceback.
const KEPT_ERROR_BYTES: usize = 2_000;

/// How often a wait looks for Ctrl-C.
const GLANCE: Duration = Duration::from_millis(20);

/// How long a program that has closed its output gets to exit and finish its last words.
pub const FAREWELL: Duration = Duration::from_secs(1);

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

enum Input {
    /// Nothing has been written yet.
    Empty(ChildStdin),
    /// A thread writes, since the program may not read.
    Queue(Sender<String>),
    Closed,
}

pub struct Process {
    child: Child,
    /// There is none once it has been ended or handed on.
    family: Option<Family>,
    kind: Answers,
    input: Input,
    answers: Receiver<Heard>,
    /// Shared with its reader, until that has read all.
    errors: Arc<Mutex<Vec<u8>>>,
}

impl Process {
    /// Runs the first of these commands that can be started.
    pub fn start(commands: Vec<Command>, family: Family, kind: Answers) -> io::Result<Self> {
        let mut started = Err(io::ErrorKind::NotFound.into());
        for mut command in commands {
            // On a pipe Python holds its output back, and on Windows it does not use UTF-8.
            command.envs([("PYTHONUNBUFFERED", "1"), ("PYTHONIOENCODING", "utf-8")]);
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
            started = started.or_else(|_| family.spawn(&mut command));
        }
        let mut child = started?;
        let (Some(stdin), Some(stdout), Some(mut stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let (sender, answers) = sync_channel(WAITING_ANSWERS);
        background::spawn(move || {
            let mut stdout = BufReader::new(stdout);
            std::iter::from_fn(|| read_answer(&mut stdout, kind)).try_for_each(|it| sender.send(it))
        });
        let errors = Arc::new(Mutex::new(Vec::new()));
        let kept = errors.clone();
        background::spawn(move || {
            let mut buffer = [0; 4096];
            while let (Ok(length @ 1..), Ok(mut kept)) = (stderr.read(&mut buffer), kept.lock()) {
                kept.extend_from_slice(&buffer[..length]);
                let surplus = kept.len().saturating_sub(KEPT_ERROR_BYTES);
                kept.drain(..surplus);
            }
        });
        let (family, input) = (Some(family), Input::Empty(stdin));
        Ok(Self { child, family, kind, input, answers, errors })
    }

    /// A program that has stopped reading is found out when it does not answer.
    pub fn send(&mut self, lines: &[String]) {
        let queue = match std::mem::replace(&mut self.input, Input::Closed) {
            Input::Empty(mut stdin) => {
                let (queue, texts) = channel::<String>();
                background::spawn(move || {
                    texts.iter().try_for_each(|it| stdin.write_all(it.as_bytes()))
                });
                queue
            }
            Input::Queue(queue) => queue,
            Input::Closed => return,
        };
        _ = queue.send(lines.join("\n") + "\n");
        self.input = Input::Queue(queue);
    }

    /// Sends these lines, and ends its input.
    pub fn send_last(&mut self, lines: &[String]) {
        let bytes: usize = lines.iter().map(|line| line.len() + 1).sum();
        match &mut self.input {
            Input::Empty(stdin) if bytes <= PIPE_BYTES => {
                _ = stdin.write_all((lines.join("\n") + "\n").as_bytes());
            }
            _ => self.send(lines),
        }
        self.input = Input::Closed;
    }

    pub fn listen(&mut self, patience: Duration, cancel: &AtomicBool) -> Heard {
        let start = Instant::now();
        loop {
            match self.answers.recv_timeout(patience.saturating_sub(start.elapsed()).min(GLANCE)) {
                Ok(heard) => return heard,
                Err(_) if cancel.load(Relaxed) => return Heard::Cancelled,
                Err(RecvTimeoutError::Disconnected) => return Heard::End,
                Err(RecvTimeoutError::Timeout) if start.elapsed() >= patience => {
                    return Heard::Silence;
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            // What a program leaves running would hold its output open.
            if self.kind == Answers::WholeOutput && self.exit_status().is_some() {
                self.end();
            }
        }
    }

    fn exit_status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    /// How a program that has closed its output ended, if it does so in time.
    pub fn status(&mut self, patience: Duration, cancel: &AtomicBool) -> Option<ExitStatus> {
        wait_until(patience, || self.exit_status().is_some() || cancel.load(Relaxed));
        self.exit_status()
    }

    /// Ends it, and gives the end of its standard error.
    pub fn last_words(&mut self) -> String {
        self.end();
        wait_until(FAREWELL, || Arc::strong_count(&self.errors) == 1);
        self.errors
            .lock()
            .map(|kept| String::from_utf8_lossy(&kept).trim_end().to_owned())
            .unwrap_or_default()
    }

    /// The family of a program that has exited, for the next one to be started in.
    pub fn into_family(mut self) -> Option<Family> {
        self.exit_status().and_then(|_| self.family.take())
    }

    fn end(&mut self) {
        if let Some(family) = self.family.take() {
            family.end(&mut self.child);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
        _ = self.child.wait();
    }
}

fn read_answer(output: &mut impl BufRead, kind: Answers) -> Option<Heard> {
    let (mut output, mut bytes) = (output.take(LONGEST_ANSWER), Vec::new());
    let read = match kind {
        Answers::EachLine => output.read_until(b'\n', &mut bytes),
        Answers::WholeOutput => output.read_to_end(&mut bytes),
    };
    read.ok().filter(|&length| length > 0)?;
    let text = String::from_utf8_lossy(&bytes);
    Some(match output.limit() {
        0 if kind == Answers::WholeOutput => Heard::TooMuch,
        _ => Heard::Answer(text.trim_start_matches('\u{feff}').trim().to_owned()),
    })
}

/// What is waited for is nearly always microseconds away, which is less than the shortest sleep.
fn wait_until(patience: Duration, mut is_so: impl FnMut() -> bool) {
    let (start, pause) = (Instant::now(), Duration::from_millis(1));
    while !is_so() && start.elapsed() < patience {
        if start.elapsed() < pause { thread::yield_now() } else { thread::sleep(pause) }
    }
}
