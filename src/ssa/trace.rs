//! The events that a traced program tells. Their words are among the instruction's arguments.

use super::{Operand, Typed};
use crate::check::tree::{RowId, RuleId, VarId};
use crate::source::Span;

/// `Fired`, `Tried` and `Missed` also show the context of their site.
#[derive(Clone, Debug)]
pub enum Trace {
    Fired {
        delayed: bool,
    },
    Ended,
    Declared(VarId, Typed),
    /// The value that the next `Changed` replaces. Without one, the place is new.
    Before(Typed),
    /// The value that the next `Changed` would have had without its clamp.
    Unclamped(Typed),
    Changed {
        place: PlaceName,
        to: Option<Typed>,
    },
    Added {
        place: PlaceName,
        items: Typed,
    },
    Removed {
        place: PlaceName,
        items: Typed,
    },
    Row(RowId, Vec<Typed>),
    Drew(Span, Typed),
    Control(Control<u32>),
    Tried,
    /// A value that the next `Missed` shows.
    Evidence(Operand),
    Missed {
        reason: Miss,
        span: Span,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control<Tick = i64> {
    Skip,
    Stop,
    Finish,
    Scheduled { due: Tick },
}

/// Why a rule did not fire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Miss {
    EarlierRule(RuleId),
    Timing,
    Condition,
    NoItems,
}

#[derive(Clone, Debug)]
pub struct PlaceName {
    pub root: VarId,
    pub parts: Vec<PlacePart>,
}

#[derive(Clone, Debug)]
pub enum PlacePart {
    Field(String),
    Key(Typed),
}
