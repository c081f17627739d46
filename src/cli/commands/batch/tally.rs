//! Prints the answers in the order of their rows, shows progress, and sums up at the end.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, IsTerminal};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use houserules::internals::source::{Diagnostic, Sources};

use crate::cli::failure::Exit;
use crate::cli::json::Object;
use crate::cli::terminal::{count, thousands};
use crate::cli::{output, report};

/// How far ahead of a slow row each thread may get. It bounds the answers that wait in memory.
const PARTS_AHEAD_PER_JOB: u64 = 4;

/// Each warning is shown once, and a file with ever new ones must not fill the memory or the screen.
pub const MAX_WARNINGS: usize = 20;

const PROGRESS_EVERY: Duration = Duration::from_millis(200);

const ERASE_LINE: &str = "\r\x1b[K";

/// The answers to some rows.
#[derive(Default)]
pub struct Part {
    pub text: Vec<u8>,
    pub counts: Counts,
    /// Each with its line.
    pub warnings: Vec<(u64, Diagnostic)>,
    /// How far into the file the rows end.
    pub offset: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub rows: u64,
    pub bad: u64,
    pub first_bad_line: Option<u64>,
}

impl Counts {
    fn exit(self) -> Exit {
        if self.bad == 0 { Exit::Done } else { Exit::Finding }
    }
}

pub struct Tally {
    name: String,
    size: Option<u64>,
    parts_ahead: u64,
    /// Answers that scroll by on the same screen are progress enough.
    shows_progress: bool,
    state: Mutex<State>,
    moved_on: Condvar,
}

struct State {
    turn: u64,
    waiting: BTreeMap<u64, Part>,
    counts: Counts,
    warned: HashSet<String>,
    last_progress: Instant,
}

impl Tally {
    pub fn new(name: String, size: Option<u64>, jobs: usize) -> Self {
        let is_watched = io::stderr().is_terminal() && !io::stdout().is_terminal();
        Self {
            name,
            size,
            parts_ahead: PARTS_AHEAD_PER_JOB * jobs as u64,
            shows_progress: is_watched && !output::json(),
            state: Mutex::new(State {
                turn: 0,
                waiting: BTreeMap::new(),
                counts: Counts::default(),
                warned: HashSet::new(),
                last_progress: Instant::now(),
            }),
            moved_on: Condvar::new(),
        }
    }

    /// Takes all the answers to a chunk, or the last of them.
    pub fn hand_in(&self, turn: u64, part: Part) {
        let mut guard = self.wait_until(|next| turn < next + self.parts_ahead);
        let state = &mut *guard;
        state.waiting.insert(turn, part);
        while let Some(part) = state.waiting.remove(&state.turn) {
            self.publish(state, part);
            state.turn += 1;
        }
        self.moved_on.notify_all();
    }

    /// Takes the first answers to a chunk, which have grown too large to keep.
    pub fn hand_in_early(&self, turn: u64, part: Part) {
        self.publish(&mut self.wait_until(|next| turn == next), part);
    }

    fn wait_until(&self, is_ready: impl Fn(u64) -> bool) -> std::sync::MutexGuard<'_, State> {
        let state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let state = self.moved_on.wait_while(state, |state| !is_ready(state.turn));
        state.unwrap_or_else(PoisonError::into_inner)
    }

    fn publish(&self, state: &mut State, part: Part) {
        for (line, mut warning) in part.warnings {
            if state.warned.len() < MAX_WARNINGS && state.warned.insert(warning.message.clone()) {
                self.erase_progress();
                warning.message = format!("{}, line {line}: {}", self.name, warning.message);
                warning.labels.clear();
                report::emit(&[warning], &Sources::default());
            }
        }
        output::print_bytes(&part.text);
        let counts = &mut state.counts;
        counts.rows += part.counts.rows;
        counts.bad += part.counts.bad;
        counts.first_bad_line = counts.first_bad_line.or(part.counts.first_bad_line);
        if output::reader_has_left() {
            // The other threads may be waiting for rows that never come.
            self.erase_progress();
            std::process::exit(counts.exit() as i32);
        }
        if self.shows_progress && state.last_progress.elapsed() > PROGRESS_EVERY {
            state.last_progress = Instant::now();
            let share = self.size.map(|size| (part.offset as u64 * 100 / size).min(100));
            let share = share.map(|percent| format!("{percent}%: ")).unwrap_or_default();
            let (rows, bad) = (count(counts.rows, "row"), thousands(counts.bad));
            output::eprint(&format!("{ERASE_LINE}{share}{rows}, {bad} bad"));
        }
    }

    fn erase_progress(&self) {
        if self.shows_progress {
            output::eprint(ERASE_LINE);
        }
    }

    /// Prints the summary.
    pub fn finish(self) -> Exit {
        self.erase_progress();
        let counts @ Counts { rows, bad, first_bad_line } = self.wait_until(|_| true).counts;
        let all = count(rows, "row");
        output::eprintln(&match first_bad_line {
            _ if output::json() => {
                let counts = Object::new().raw("rows", rows).raw("bad", bad);
                Object::new().raw("summary", counts).to_string()
            }
            None => format!("{all}, none bad"),
            Some(line) if bad == 1 => format!("{all}, 1 bad, on line {line}"),
            Some(line) => format!("{all}, {} bad, the first on line {line}", thousands(bad)),
        });
        counts.exit()
    }
}
