//! What the code asks of the engine: draws, choices, reading text, and telling the trace.

use std::sync::Arc;

use super::{Context, Operand, Reg, Typed, Words};
use crate::check::tree::{RowId, RuleId, VarId};
use crate::source::Span;
use crate::types::Shape;

#[derive(Clone, Debug)]
pub enum Service {
    /// Ends a routine, whose caller reads these registers.
    End(Vec<Words>),
    /// Draws an Int from `low` to `high`, which is not below it.
    Draw {
        dst: Reg,
        low: Reg,
        high: Reg,
    },
    /// Draws an index into a list of whole weights.
    DrawWeighted {
        dst: Reg,
        weights: Reg,
    },
    /// Draws 0 or 1, by two whole weights.
    DrawEither {
        dst: Reg,
        weights: Words,
    },
    /// Chooses an index below `count`, which is at least 1.
    Choose {
        dst: Reg,
        count: Reg,
    },
    /// Reads a text as a `T?`. The shape is `T`'s.
    Read {
        dst: Words,
        text: Reg,
        shape: Shape,
    },
    Trace(Trace),
}

#[derive(Clone, Debug)]
pub enum Trace {
    Fired {
        context: Arc<Context>,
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
    Control(Control<Reg>),
    Tried(Arc<Context>),
    /// A value that the next `Missed` shows.
    Evidence(Operand),
    Missed {
        reason: Miss,
        span: Span,
        context: Arc<Context>,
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

impl Service {
    pub fn reads(&self, visit: &mut impl FnMut(Reg)) {
        match self {
            Service::End(outputs) => outputs.iter().flat_map(|words| words.regs()).for_each(visit),
            Service::Draw { low, high, .. } => [*low, *high].into_iter().for_each(visit),
            Service::DrawEither { weights, .. } => weights.regs().for_each(visit),
            Service::DrawWeighted { weights: reg, .. }
            | Service::Choose { count: reg, .. }
            | Service::Read { text: reg, .. } => visit(*reg),
            Service::Trace(trace) => trace.reads(visit),
        }
    }

    pub fn writes(&self) -> Option<Words> {
        match self {
            Service::Draw { dst, .. }
            | Service::DrawWeighted { dst, .. }
            | Service::DrawEither { dst, .. }
            | Service::Choose { dst, .. } => Some(Words::one(*dst)),
            Service::Read { dst, .. } => Some(*dst),
            Service::End(_) | Service::Trace(_) => None,
        }
    }
}

impl Trace {
    fn reads(&self, visit: &mut impl FnMut(Reg)) {
        let mut values: Vec<&Typed> = Vec::new();
        match self {
            Trace::Fired { context, .. }
            | Trace::Tried(context)
            | Trace::Missed { context, .. } => {
                context.reads(visit);
            }
            Trace::Declared(_, value)
            | Trace::Before(value)
            | Trace::Unclamped(value)
            | Trace::Drew(_, value)
            | Trace::Evidence(Operand { value, .. }) => values.push(value),
            Trace::Changed { place, to } => values.extend(place.keys().chain(to)),
            Trace::Added { place, items } | Trace::Removed { place, items } => {
                values.extend(place.keys().chain([items]));
            }
            Trace::Row(_, subjects) => values.extend(subjects),
            Trace::Control(Control::Scheduled { due }) => visit(*due),
            Trace::Control(_) | Trace::Ended => {}
        }
        values.into_iter().flat_map(|value| value.words.regs()).for_each(visit);
    }
}

impl PlaceName {
    fn keys(&self) -> impl Iterator<Item = &Typed> {
        self.parts.iter().filter_map(|part| match part {
            PlacePart::Key(key) => Some(key),
            PlacePart::Field(_) => None,
        })
    }
}
