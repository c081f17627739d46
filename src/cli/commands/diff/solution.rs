//! Puts cases to another program, and says what went wrong if it does not answer.
//!
//! A program that answers each line as it comes is kept running. One that holds its answers back
//! until its input ends is started afresh for each batch, and one that takes a single case for each.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use houserules::judge::{Form, Solution, Trouble};

use super::family::Family;
use super::pipes::{Answers, Heard, LONGEST_ANSWER};
use super::process::{FAREWELL, Process};
use super::subject::{Subject, trouble, with_output};
use crate::text;

/// A program that says nothing for this long may be waiting for its input to end.
const PROMPT: Duration = Duration::from_secs(1);

/// A family costs a start, so programs share one in turn. It is ended after this many, so that what
/// they leave running does not pile up.
const STARTS_PER_FAMILY: u32 = 50;

type Reply = Result<String, Trouble>;
type Replies = Vec<Reply>;

pub struct Examiner<'a> {
    subject: &'a Subject,
    timeout: Duration,
    cancel: Arc<AtomicBool>,
    /// Whether it answers before its input ends.
    is_prompt: OnceLock<bool>,
    idle: Mutex<Vec<Process>>,
    /// Families whose last program has exited, each with how many it has had.
    vacant: Mutex<Vec<(Family, u32)>>,
}

fn quoted(line: &str) -> String {
    if line.is_empty() {
        "an empty line".into()
    } else {
        format!("`{}`", text::shorten(&text::safe(line), 60))
    }
}

impl<'a> Examiner<'a> {
    pub fn new(subject: &'a Subject, timeout: Duration, cancel: Arc<AtomicBool>) -> Self {
        let (is_prompt, idle, vacant) = Default::default();
        Self { subject, timeout, cancel, is_prompt, idle, vacant }
    }

    fn start_in(&self, family: Option<Family>, kind: Answers) -> Result<Process, Trouble> {
        (family.map_or_else(Family::new, Ok))
            .and_then(|family| Process::start(self.subject.commands(), family, kind))
            .map_err(|why| self.subject.cannot_start(Some(text::reason(&why))))
    }

    fn start(&self) -> Result<Process, Trouble> {
        self.start_in(None, Answers::EachLine)
    }

    /// Whether it answers one line, and then a second, while its input is open.
    fn probe(&self, line: &String) -> bool {
        let Ok(mut process) = self.start() else { return false };
        (0..2).all(|_| {
            process.send(std::slice::from_ref(line));
            matches!(process.listen(PROMPT.min(self.timeout), &self.cancel), Heard::Answer(_))
        })
    }

    /// The next line of JSON. There is none after Ctrl-C.
    fn hear(&self, process: &mut Process) -> Option<Reply> {
        match process.listen(self.timeout, &self.cancel) {
            Heard::Answer(line) if serde_json::from_str::<serde::de::IgnoredAny>(&line).is_ok() => {
                Some(Ok(line))
            }
            heard => self.complain(process, heard).map(Err),
        }
    }

    /// What is wrong with a program from which this was heard. It is ended.
    fn complain(&self, process: &mut Process, heard: Heard) -> Option<Trouble> {
        let is_final = matches!(heard, Heard::TooMuch | Heard::Silence);
        let mut found = match heard {
            Heard::Cancelled => return None,
            Heard::Answer(line) => trouble(
                "not-json",
                format!("the program printed {}, which is not JSON", quoted(&line)),
                Some(
                    "print one line of JSON for each line read, and anything else to standard error",
                ),
            ),
            Heard::TooMuch => {
                let mebibytes = LONGEST_ANSWER >> 20;
                let message = format!("the program printed {mebibytes} MiB, and was ended");
                trouble("extra-output", message, None)
            }
            Heard::Silence => {
                let message =
                    format!("the program gave no answer within {:?}, and was ended", self.timeout);
                trouble("stalled", message, Some("if it is only slow, raise `--timeout`"))
            }
            Heard::End => {
                let status = process.status(FAREWELL, &self.cancel);
                return Some(self.subject.ended(status, process.last_words()));
            }
        };
        found.is_final = is_final;
        Some(with_output(found, process.last_words()))
    }

    /// Starts it for this one case.
    fn ask_alone(&self, case: &str) -> Option<Reply> {
        let (family, starts) = self.vacant.lock().ok().and_then(|mut all| all.pop()).unzip();
        let mut process = match self.start_in(family, Answers::WholeOutput) {
            Ok(process) => process,
            Err(trouble) => return Some(Err(trouble)),
        };
        let (reply, starts) = (self.hear_out(&mut process, case), starts.unwrap_or(0) + 1);
        if let Some(family) = process.into_family().filter(|_| starts < STARTS_PER_FAMILY)
            && let Ok(mut vacant) = self.vacant.lock()
        {
            vacant.push((family, starts));
        }
        reply
    }

    /// All that it prints, if it then exits without an error.
    fn hear_out(&self, process: &mut Process, case: &str) -> Option<Reply> {
        let start = Instant::now();
        process.send_last(&[case.to_owned()]);
        let output = match process.listen(self.timeout, &self.cancel) {
            Heard::Answer(output) => output,
            Heard::End => String::new(),
            heard => return self.complain(process, heard).map(Err),
        };
        let heard = match process.status(self.timeout.saturating_sub(start.elapsed()), &self.cancel)
        {
            Some(status) if status.success() => return Some(Ok(output)),
            Some(_) => Heard::End,
            None if self.cancel.load(Relaxed) => Heard::Cancelled,
            None => Heard::Silence,
        };
        self.complain(process, heard).map(Err)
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
        process.send_last(lines);
        let mut replies = self.converse(&mut process, lines.len());
        if let Some(last @ Ok(_)) = replies.last_mut()
            && let Heard::Answer(extra) = process.listen(PROMPT, &self.cancel)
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
            replies.extend(self.answer_afresh(line));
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

impl Solution for Examiner<'_> {
    fn form(&self) -> Form {
        self.subject.form()
    }

    fn answer(&self, cases: &[String]) -> Replies {
        let Some(first) = cases.first() else { return Vec::new() };
        match self.subject {
            Subject::Stdin(_) => self.ask_one_by_one(cases),
            Subject::Function(..) => self.ask_running(cases),
            Subject::Lines(_) => match self.is_prompt.get_or_init(|| self.probe(first)) {
                _ if self.cancel.load(Relaxed) => Vec::new(),
                true => self.ask_running(cases),
                false => self.ask_in_halves(cases),
            },
        }
    }

    fn answer_afresh(&self, case: &str) -> Option<Reply> {
        match self.subject {
            Subject::Stdin(_) => self.ask_alone(case),
            _ => self.ask_afresh(&[case.to_owned()]).pop(),
        }
    }

    fn is_restarted(&self) -> bool {
        self.is_prompt.get() == Some(&false)
    }
}
