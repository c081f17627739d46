//! What a traced run tells.

use crate::check::tree::{ActionId, RowId, RuleId, VarId};
use crate::source::Span;
use crate::ssa::{Control, Miss};
use crate::types::{Type, Value};

pub trait Tracer {
    fn event(&mut self, event: Event);

    /// Once this is false, no more events are made. The counts stay exact.
    fn wants_detail(&self) -> bool {
        true
    }

    /// If not, the collections and texts among a bound record's `state` fields are told as empty.
    fn wants_state_of_items(&self) -> bool {
        true
    }

    /// Whether ticks in which rules fire may be jumped over. Idle ones always may.
    fn allows_skipping(&self) -> bool {
        true
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Shown {
    pub value: Value,
    pub ty: Type,
}

/// The names of the enclosing stages and of the rule's own query, outermost first.
pub type Bindings = Vec<(VarId, Shown)>;

/// What set an `on` rule off.
#[derive(Clone, Debug, PartialEq)]
pub struct Origin {
    pub event: Shown,
    /// The rule that emitted it, and how many firings ago.
    pub rule: RuleId,
    pub firings_ago: usize,
    /// 1 if that was not an `on` rule itself, and else 1 more than its own.
    pub depth: usize,
}

/// An `after` block's name, with the ticks at which the old block and the new one are due.
#[derive(Clone, Debug, PartialEq)]
pub struct TimerChange {
    pub key: Shown,
    pub from: Option<i64>,
    pub to: Option<i64>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// A rule's effects begin, or with `delayed` those of one of its `after` blocks.
    Fired {
        rule: RuleId,
        tick: Option<i64>,
        bindings: Bindings,
        delayed: bool,
        origin: Option<Origin>,
    },
    /// There is no `from` for a new key, and no `to` for a removed one.
    Changed {
        root: VarId,
        place: String,
        from: Option<Shown>,
        to: Option<Shown>,
        unclamped: Option<Shown>,
        action: Option<ActionId>,
    },
    /// What came to a collection too long to show whole.
    Added {
        root: VarId,
        place: String,
        items: Shown,
        action: Option<ActionId>,
    },
    Removed {
        root: VarId,
        place: String,
        items: Shown,
        action: Option<ActionId>,
    },
    Emitted(Shown),
    Timer(TimerChange),
    Ended,
    /// An input as it was read, or a state's first value.
    Declared {
        var: VarId,
        value: Shown,
    },
    Row {
        row: RowId,
        subjects: Vec<Shown>,
    },
    Drew {
        span: Span,
        value: Shown,
    },
    Control(Control),
    /// Ticks that were jumped over, with each state that changed, before and after.
    Skipped {
        first: i64,
        last: i64,
        firings: Vec<(RuleId, u64)>,
        changes: Vec<(VarId, Shown, Shown)>,
    },
    /// The run has come to the chain of the rule that was asked about.
    Tried {
        tick: Option<i64>,
        bindings: Bindings,
    },
    Missed {
        reason: Miss,
        span: Span,
        values: Vec<(Span, Shown)>,
        bindings: Bindings,
    },
}
