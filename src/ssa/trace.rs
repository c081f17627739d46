//! The events that a traced program tells. Their words are among the instruction's arguments.

use super::{KeptId, Operand, Typed};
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
    /// An event that nothing can hear joins no queue.
    Emitted {
        event: Typed,
        is_queued: bool,
    },
    /// The first event in the queue is taken out, for its handlers.
    Offered,
    /// So many events are in the queue, though they may be from before the trace began.
    Waiting(u32),
    /// All the words are one part of a save.
    Kept(KeptId),
    /// The ticks left to the block with this name, before and after, are -1 where there is none.
    Timer {
        key: Typed,
        ticks_left: [u32; 2],
    },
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
    /// The event does not fit.
    Pattern,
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
