//! What an explanation is made of.

use crate::check::tree::{ActionId, RowId, RuleId, VarId};
use crate::engine::{Control, Origin, Shown, TimerChange};
use crate::source::Span;

#[derive(Clone, Debug)]
pub enum Entry {
    /// What happened outside any rule's body: first values, and the draws and table rows of
    /// conditions, `let`s and the result.
    Between(Vec<Detail>),
    Fired(Firing),
    Stretch(Stretch),
}

#[derive(Clone, Debug)]
pub struct Firing {
    pub rule: RuleId,
    pub tick: Option<i64>,
    /// The names of the enclosing stages and of the rule's query, outermost first.
    pub bindings: Vec<(VarId, Shown)>,
    /// It is one of the rule's `after` blocks.
    pub delayed: bool,
    pub origin: Option<Origin>,
    pub details: Vec<Detail>,
}

#[derive(Clone, Debug)]
pub enum Detail {
    /// An input as it was read, or a state's first value.
    Declared {
        var: VarId,
        value: Shown,
    },
    Changed(Change),
    /// Items that came into a collection too large to show whole.
    Added {
        place: String,
        items: Shown,
        action: Option<ActionId>,
    },
    Removed {
        place: String,
        items: Shown,
        action: Option<ActionId>,
    },
    Emitted(Shown),
    Timer(TimerChange),
    Row {
        row: RowId,
        subjects: Vec<Shown>,
    },
    Drew {
        span: Span,
        value: Shown,
    },
    Control(Control),
    /// The run ended here, with no result.
    Failed,
    /// How many more details there were.
    Omitted(u64),
}

#[derive(Clone, Debug)]
pub struct Change {
    pub place: String,
    /// None for a new key.
    pub from: Option<Shown>,
    /// None for what was removed.
    pub to: Option<Shown>,
    /// What would have been written, if a clamp bit.
    pub unclamped: Option<Shown>,
    /// The innermost action in which it was made.
    pub action: Option<ActionId>,
}

/// Many ticks as one entry.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub first: i64,
    pub last: i64,
    /// The engine worked out the end without running each tick. Otherwise the ticks were folded.
    pub skipped: bool,
    /// None if it stands by itself.
    pub repeats: Option<Repeats>,
    pub firings: Vec<(RuleId, u64)>,
    pub changes: Vec<NetChange>,
}

/// The ticks, just before a stretch, that it is so many repeats of.
#[derive(Clone, Copy, Debug)]
pub struct Repeats {
    pub first: i64,
    pub last: i64,
    pub times: u64,
}

/// A place before and after a stretch.
#[derive(Clone, Debug)]
pub struct NetChange {
    pub place: String,
    pub from: Option<Shown>,
    pub to: Option<Shown>,
    pub clamped: bool,
}

impl Detail {
    /// The action that made this change.
    pub fn action(&self) -> Option<ActionId> {
        match self {
            Detail::Changed(Change { action, .. })
            | Detail::Added { action, .. }
            | Detail::Removed { action, .. } => *action,
            _ => None,
        }
    }
}

impl Entry {
    pub fn details(&self) -> &[Detail] {
        match self {
            Entry::Between(details) | Entry::Fired(Firing { details, .. }) => details,
            Entry::Stretch(_) => &[],
        }
    }
}
