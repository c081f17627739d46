//! Puts lines of inputs to the program of `--against`, and says what went wrong if it does not answer.
//!
//! A program that answers each line as it comes is kept running. One that holds its answers back
//! until its input ends is started afresh for each batch.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use houserules::internals::analysis::diff::{Solution, Trouble};

use super::process::{Heard, Process};
use crate::cli::shell::SHELL;
use crate::cli::{files, terminal};

pub const CANNOT_START: &str = "cannot-start";

/// A program that says nothing for this long may be waiting for its input to end.
const PROMPT: Duration = Duration::from_secs(1);

type Replies = Vec<Result<String, Trouble>>;

pub struct Command {
    line: String,
    timeout: Duration,
    cancel: Arc<AtomicBool>,
    /// Whether it answers before its input ends.
    is_prompt: OnceLock<bool>,
    idle: Mutex<Vec<Process>>,
}

fn trouble(code: &'static str, message: String, help: Option<&str>) -> Trouble {
    Trouble { code, message, output: String::new(), help: help.map(str::to_owned), is_slow: false }
}

fn quoted(line: &str) -> String {
    if line.is_empty() {
        "an empty line".into()
    } else {
        format!("`{}`", terminal::shorten(&terminal::safe(line), 60))
    }
}

impl Command {
    pub fn new(line: &str, timeout: Duration, cancel: Arc<AtomicBool>) -> Self {
        Self {
            line: line.into(),
            timeout,
            cancel,
            is_prompt: OnceLock::new(),
            idle: Mutex::default(),
        }
    }

    fn start(&self) -> Result<Process, Trouble> {
        Process::start(&self.line).map_err(|why| {
            trouble(
                CANNOT_START,
                format!("the command cannot be started: {}", files::reason(&why)),
                None,
            )
        })
    }

    /// Whether it answers one line, and then a second, while its input is open.
    fn probe(&self, line: &String) -> bool {
        let Ok(process) = self.start() else { return false };
        (0..2).all(|_| {
            process.send(std::slice::from_ref(line));
            matches!(process.listen(PROMPT.min(self.timeout), &self.cancel), Heard::Line(_))
        })
    }

    /// The next answer. There is none after Ctrl-C.
    fn hear(&self, process: &mut Process) -> Option<Result<String, Trouble>> {
        let found = match process.listen(self.timeout, &self.cancel) {
            Heard::Cancelled => return None,
            Heard::Line(line) if serde_json::from_str::<serde::de::IgnoredAny>(&line).is_ok() => {
                return Some(Ok(line));
            }
            Heard::Line(line) => trouble(
                "not-json",
                format!("the program printed {}, which is not JSON", quoted(&line)),
                Some(
                    "print one line of JSON for each line read, and anything else to standard error",
                ),
            ),
            Heard::Silence => {
                let message =
                    format!("the program gave no answer within {:?}, and was ended", self.timeout);
                Trouble {
                    is_slow: true,
                    ..trouble("stalled", message, Some("if it is only slow, raise `--timeout`"))
                }
            }
            Heard::End => match process.status().map(|status| (status.code(), status)) {
                Some((Some(code), _))
                    if SHELL.could_not_run(&self.line, code, &process.errors()) =>
                {
                    trouble(CANNOT_START, "the command cannot be started".into(), None)
                }
                Some((Some(0), _)) | None => trouble(
                    "no-answer",
                    "the program ended without an answer".into(),
                    Some("read lines until the input ends, and print a line of JSON for each"),
                ),
                Some((Some(code), _)) => {
                    trouble("crashed", format!("the program crashed, with exit code {code}"), None)
                }
                Some((None, status)) => {
                    trouble("crashed", format!("the program crashed ({status})"), None)
                }
            },
        };
        Some(Err(Trouble { output: process.errors(), ..found }))
    }

    /// The answers up to the first trouble.
    fn converse(&self, process: &mut Process, count: usize) -> Replies {
        let mut replies = Replies::new();
        while replies.len() < count && replies.last().is_none_or(Result::is_ok) {
            let Some(reply) = self.hear(process) else { break };
            replies.push(reply);
        }
        replies
    }

    /// Asks a fresh process, whose input then ends, so that a line too many is sure to be seen.
    fn ask_afresh(&self, lines: &[String]) -> Replies {
        let mut process = match self.start() {
            Ok(process) => process,
            Err(trouble) => return vec![Err(trouble)],
        };
        process.send(lines);
        process.close_input();
        let mut replies = self.converse(&mut process, lines.len());
        if let Some(last @ Ok(_)) = replies.last_mut()
            && let Heard::Line(extra) = process.listen(PROMPT, &self.cancel)
            && !extra.is_empty()
        {
            let message = format!("the program printed a line too many: {}", quoted(&extra));
            *last = Err(trouble(
                "extra-output",
                message,
                Some("print only the answer, and anything else to standard error"),
            ));
        }
        replies
    }

    fn ask_running(&self, lines: &[String]) -> Replies {
        let idle = self.idle.lock().ok().and_then(|mut idle| idle.pop());
        let mut process = match idle.map_or_else(|| self.start(), Ok) {
            Ok(process) => process,
            Err(trouble) => return vec![Err(trouble)],
        };
        process.send(lines);
        let replies = self.converse(&mut process, lines.len());
        if replies.len() == lines.len() && replies.iter().all(Result::is_ok) {
            if !matches!(process.listen(Duration::ZERO, &self.cancel), Heard::Silence) {
                // Its answers may be out of step with the lines.
                return self.ask_one_by_one(lines);
            }
            if let Ok(mut idle) = self.idle.lock() {
                idle.push(process);
            }
        }
        replies
    }

    fn ask_one_by_one(&self, lines: &[String]) -> Replies {
        let mut replies = Replies::new();
        for line in lines {
            if replies.last().is_some_and(Result::is_err) || self.cancel.load(Relaxed) {
                break;
            }
            replies.extend(self.ask_afresh(std::slice::from_ref(line)));
        }
        replies
    }

    /// A program that held its answers back may have lost them, so a trouble is traced to its line
    /// by halving.
    fn ask_in_halves(&self, lines: &[String]) -> Replies {
        let replies = self.ask_afresh(lines);
        if lines.len() == 1 || replies.iter().all(Result::is_ok) {
            return replies;
        }
        let (first, second) = lines.split_at(lines.len() / 2);
        let mut replies = self.ask_in_halves(first);
        if replies.len() == first.len() && replies.iter().all(Result::is_ok) {
            replies.extend(self.ask_in_halves(second));
        }
        replies
    }
}

impl Solution for Command {
    fn answer(&self, lines: &[String]) -> Replies {
        let Some(first) = lines.first() else { return Vec::new() };
        match self.is_prompt.get_or_init(|| self.probe(first)) {
            _ if self.cancel.load(Relaxed) => Vec::new(),
            true => self.ask_running(lines),
            false => self.ask_in_halves(lines),
        }
    }

    fn answer_afresh(&self, line: &str) -> Option<Result<String, Trouble>> {
        self.ask_afresh(&[line.to_owned()]).pop()
    }

    fn is_restarted(&self) -> bool {
        self.is_prompt.get() == Some(&false)
    }
}
