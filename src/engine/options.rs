//! How a program is to be run.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::{Asker, Moves, Play, Threads};
use crate::check::tree::RuleId;
use crate::ssa::{Aim, Flavour};

/// How a script is run. All give the same results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// Starts in the interpreter, and compiles once the work done would have paid for it.
    #[default]
    Auto,
    /// The interpreter with no query plans and no time skipping: the reference for the others.
    Plain,
    /// The interpreter.
    Vm,
    /// Compiles at once, where the build and the machine allow it.
    Jit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// A step is about what the interpreter does in a nanosecond.
    pub steps: u64,
    /// In bytes.
    pub memory: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { steps: 5_000_000_000, memory: 1 << 30 }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub engine: Engine,
    pub limits: Limits,
    /// Whether each `invariant` and `ensure` is checked.
    pub checks: bool,
    pub trace: bool,
    /// Has the trace say why this rule did not fire. It needs the plain reading.
    pub why: Option<RuleId>,
    /// Runs only what this depends on, so that more states are equal. An error then names no item
    /// or tick. It cannot go with a trace.
    pub aim: Option<Aim>,
    /// As `Flavour` describes it.
    pub is_walked: bool,
    pub moves: Moves,
    pub play: Play,
    /// Draws the answers to an `ask` under play by chance, where its values are too many to list.
    pub asker: Option<Asker>,
    /// As `Flavour` describes this and the next.
    pub resumes: bool,
    pub live: bool,
    pub threads: Threads,
    /// For tests of the compiler, as `Flavour` describes this and the next.
    pub keeps_calls: bool,
    pub checks_memory: bool,
    /// Once this is set, a run soon ends undecided.
    pub cancel: Option<Arc<AtomicBool>>,
}

impl Options {
    pub(super) fn flavour(&self) -> Flavour {
        let is_asked = self.why.is_some();
        Flavour {
            plain: self.engine == Engine::Plain || is_asked,
            keeps_calls: self.keeps_calls,
            checks_memory: self.checks_memory,
            checks: self.checks,
            trace: self.trace || is_asked || self.live,
            why: self.why,
            is_walked: self.is_walked,
            lists_moves: !self.moves.0.is_empty() || self.play != Play::Best,
            shows_scene: self.play == Play::Asked,
            resumes: self.resumes || self.live,
            live: self.live,
            aim: self.aim.filter(|_| !(self.trace || is_asked)),
        }
    }
}
