//! Passes the answers on in the order of their rows, and counts them.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::{Answered, Counts};
use crate::api::Problem;
use crate::engine::lock;
use crate::source::{Diagnostic, Sources};

/// How far ahead of a slow row each thread may get. It bounds the answers that wait in memory.
const PARTS_AHEAD_PER_JOB: u64 = 4;

/// Each warning is told once, and a file with ever new ones must not fill the memory or the screen.
pub const MAX_WARNINGS: usize = 20;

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

type Listener<'a> = &'a mut (dyn FnMut(Answered) + Send);

pub struct Tally<'a> {
    name: &'a str,
    size: Option<u64>,
    parts_ahead: u64,
    state: Mutex<State<'a>>,
    moved_on: Condvar,
}

struct State<'a> {
    hear: Listener<'a>,
    turn: u64,
    waiting: BTreeMap<u64, Part>,
    counts: Counts,
    warned: HashSet<String>,
    /// A thread has panicked, so its answers will never come.
    is_abandoned: bool,
}

impl<'a> Tally<'a> {
    pub fn new(name: &'a str, size: Option<u64>, jobs: usize, hear: Listener<'a>) -> Self {
        let (turn, waiting, counts, warned, is_abandoned) = Default::default();
        let state = Mutex::new(State { hear, turn, waiting, counts, warned, is_abandoned });
        let parts_ahead = PARTS_AHEAD_PER_JOB * jobs as u64;
        Self { name, size, parts_ahead, state, moved_on: Condvar::new() }
    }

    /// Takes all the answers to a chunk, or the last of them.
    pub fn hand_in(&self, turn: u64, part: Part) {
        let mut state = self.wait_until(|next| turn < next + self.parts_ahead);
        state.waiting.insert(turn, part);
        while let next = state.turn
            && let Some(part) = state.waiting.remove(&next)
        {
            self.publish(&mut state, part);
            state.turn += 1;
        }
        self.moved_on.notify_all();
    }

    /// Takes the first answers to a chunk, which have grown too large to keep.
    pub fn hand_in_early(&self, turn: u64, part: Part) {
        self.publish(&mut self.wait_until(|next| turn == next), part);
    }

    pub fn abandon(&self) {
        lock(&self.state).is_abandoned = true;
        self.moved_on.notify_all();
    }

    pub fn counts(&self) -> Counts {
        lock(&self.state).counts
    }

    fn wait_until(&self, is_ready: impl Fn(u64) -> bool) -> MutexGuard<'_, State<'a>> {
        let waits = |state: &mut State| !is_ready(state.turn) && !state.is_abandoned;
        let state = self.moved_on.wait_while(lock(&self.state), waits);
        let state = state.unwrap_or_else(PoisonError::into_inner);
        assert!(!state.is_abandoned, "another thread of the batch has panicked");
        state
    }

    fn publish(&self, state: &mut State, part: Part) {
        let mut warnings = Vec::new();
        for (line, mut warning) in part.warnings {
            if state.warned.len() < MAX_WARNINGS && state.warned.insert(warning.message.clone()) {
                warning.message = format!("{}, line {line}: {}", self.name, warning.message);
                warnings.push(Problem::of(&warning, &Sources::default()));
            }
        }
        let counts = &mut state.counts;
        counts.rows += part.counts.rows;
        counts.bad += part.counts.bad;
        counts.first_bad_line = counts.first_bad_line.or(part.counts.first_bad_line);
        let percent = self.size.map(|size| (part.offset as u64 * 100 / size.max(1)).min(100));
        (state.hear)(Answered { text: &part.text, warnings, counts: *counts, percent });
    }
}
