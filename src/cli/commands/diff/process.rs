//! One running copy of another program. Nothing here waits on it without a deadline, and dropping
//! it ends the program and whatever that started.

use std::io;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::family::Family;
use super::pipes::{Answers, Heard, Pipes};

/// How often a wait looks for Ctrl-C.
const GLANCE: Duration = Duration::from_millis(20);

/// How long a program that has closed its output gets to exit and finish its last words.
pub const FAREWELL: Duration = Duration::from_secs(1);

pub struct Process {
    child: Child,
    /// There is none once it has been ended or handed on.
    family: Option<Family>,
    kind: Answers,
    pipes: Pipes,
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
        let pipes = Pipes::of(&mut child, kind)?;
        Ok(Self { child, family: Some(family), kind, pipes })
    }

    pub fn send(&mut self, lines: &[String]) {
        self.pipes.send(lines.join("\n") + "\n", false);
    }

    /// Sends these lines, and ends its input.
    pub fn send_last(&mut self, lines: &[String]) {
        self.pipes.send(lines.join("\n") + "\n", true);
    }

    pub fn listen(&mut self, patience: Duration, cancel: &AtomicBool) -> Heard {
        let (start, mut is_late, mut has_exited) = (Instant::now(), false, false);
        loop {
            match self.pipes.take_answer() {
                Some(heard) => return heard,
                None if cancel.load(Relaxed) => return Heard::Cancelled,
                None if is_late => return Heard::Silence,
                None => {}
            }
            let has_moved =
                self.pipes.exchange(patience.saturating_sub(start.elapsed()).min(GLANCE));
            is_late = start.elapsed() >= patience;
            // What a program leaves running would hold its output open.
            if self.kind == Answers::WholeOutput && start.elapsed() >= GLANCE {
                let had_exited = std::mem::replace(&mut has_exited, self.exit_status().is_some());
                if has_exited && (had_exited || !has_moved) && !self.pipes.is_output_closed() {
                    self.end();
                }
            }
        }
    }

    fn exit_status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    /// How a program that has closed its output ended, if it does so in time.
    pub fn status(&mut self, patience: Duration, cancel: &AtomicBool) -> Option<ExitStatus> {
        let start = Instant::now();
        while self.exit_status().is_none() && start.elapsed() < patience && !cancel.load(Relaxed) {
            self.pipes.await_exit(&self.child, GLANCE);
        }
        self.exit_status()
    }

    /// Ends it, and gives the end of its standard error.
    pub fn last_words(&mut self) -> String {
        self.end();
        self.pipes.last_words(FAREWELL)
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
