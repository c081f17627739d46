//! How a run ended, as odds tell endings apart.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use crate::engine::{Error, ErrorKind};
use crate::number::Number;
use crate::types::Value;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Ending {
    Result(Value),
    Mishap(Box<Mishap>),
}

/// An error or a refusal. Those from one place in the script are one outcome, whatever values their
/// messages name, and the first message stands for all.
#[derive(Clone, Debug)]
pub struct Mishap {
    pub kind: ErrorKind,
    pub code: &'static str,
    pub message: String,
    place: Option<(u32, u32)>,
}

impl Ending {
    pub(super) fn of(outcome: Result<Value, Error>) -> Self {
        outcome.map_or_else(|error| Ending::Mishap(Box::new(Mishap::of(&error))), Ending::Result)
    }

    /// For runs that are known to go on until the step limit, and so are not run that far.
    pub(super) fn endless() -> Self {
        let message = "the run keeps coming back to the same states, and so does not end".into();
        Ending::Mishap(Box::new(Mishap {
            kind: ErrorKind::Limit,
            code: "step-limit",
            message,
            place: None,
        }))
    }

    pub(super) fn is_undecided(&self) -> bool {
        matches!(self, Ending::Mishap(mishap) if mishap.kind == ErrorKind::Limit)
    }

    pub fn number(&self) -> Option<Number> {
        match self {
            Ending::Result(Value::Int(whole)) => Some((*whole).into()),
            Ending::Result(Value::Number(number)) => Some(*number),
            _ => None,
        }
    }
}

impl Mishap {
    fn of(error: &Error) -> Self {
        let first = error.first();
        Self {
            kind: error.kind,
            code: first.code,
            message: first.message.clone(),
            place: error.place().map(|span| (span.file.0, span.start)),
        }
    }

    pub fn word(&self) -> &'static str {
        match self.kind {
            ErrorKind::Refused => "refused",
            ErrorKind::Limit => "undecided",
            _ => "failed",
        }
    }

    fn identity(&self) -> impl Ord + Hash {
        (self.word(), self.place, self.code)
    }
}

impl PartialEq for Mishap {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Mishap {}

impl Ord for Mishap {
    fn cmp(&self, other: &Self) -> Ordering {
        self.identity().cmp(&other.identity())
    }
}

impl PartialOrd for Mishap {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Mishap {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}
