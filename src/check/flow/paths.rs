//! Paths as far as they can be known before a run, and whether two may meet.

use crate::check::tree::VarId;
use crate::types::{RecordId, Value};

/// A `state` or `input` and the way into it, with bound names and parameters written out.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Path {
    pub root: VarId,
    pub steps: Vec<PathStep>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct PathStep {
    pub into: Part,
    /// How many `after` blocks stood round the place where this step was worked out.
    pub delays: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Part {
    /// With its record, if that has a name.
    Field(Option<RecordId>, usize),
    /// A list's item or a map's value, with its index or key if that is a literal.
    Item(Option<Value>),
    /// The item that a query's name stands for.
    Bound,
    /// What a `T?` holds.
    Present,
}

impl Part {
    fn may_be(&self, other: &Part) -> bool {
        match (self, other) {
            (Part::Field(_, left), Part::Field(_, right)) => left == right,
            (Part::Item(Some(left)), Part::Item(Some(right))) => left == right,
            _ => true,
        }
    }
}

impl Path {
    pub fn then(mut self, into: Part, delays: u32) -> Self {
        self.steps.push(PathStep { into, delays });
        self
    }

    /// `Less` if this may hold `other`, `Equal` if it may be it, and `Greater` if it may be inside
    /// it. None if the two never meet.
    pub fn meets(&self, other: &Path) -> Option<std::cmp::Ordering> {
        let mut pairs = self.steps.iter().zip(&other.steps);
        (self.root == other.root && pairs.all(|(left, right)| left.into.may_be(&right.into)))
            .then(|| self.steps.len().cmp(&other.steps.len()))
    }
}
