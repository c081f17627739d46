//! What the code asks of the engine: draws, choices, reading text, and telling the trace.

use super::Reg;
use crate::ssa::{KeptId, Trace, Words};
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
        weights: [Reg; 2],
    },
    /// Adds draws from `low` to `high` to a sorted list, up to the index `last` at most.
    DrawPool {
        dst: Reg,
        list: Reg,
        last: Reg,
        low: Reg,
        high: Reg,
    },
    /// Chooses an index below `count`, which is at least 1. With a menu, `shown` has the list of
    /// matches and then what that shows.
    Choose {
        dst: Reg,
        count: Reg,
        opposes: Reg,
        menu: Option<u32>,
        shown: Vec<Reg>,
    },
    Checkpoint,
    /// Reads a text as a `T?`. The shape is `T`'s.
    Read {
        results: Vec<Reg>,
        text: Reg,
        shape: Shape,
    },
    /// Gives 1 and a value from the engine, or else zeros.
    Recall {
        results: Vec<Reg>,
        id: KeptId,
    },
    /// The event's words are among `shown`.
    Trace {
        event: Trace,
        shown: Vec<Reg>,
    },
}

impl Service {
    /// Whether it is a draw that the tiers make themselves, given a generator.
    pub fn is_draw(&self) -> bool {
        matches!(
            self,
            Service::Draw { .. } | Service::DrawEither { .. } | Service::DrawWeighted { .. }
        )
    }

    /// Whether it only tells a tracer something, so that a run with none may pass over it.
    pub fn is_for_tracer(&self) -> bool {
        matches!(self, Service::Trace { event, .. } if !matches!(event, Trace::Kept(_)))
    }

    /// Whether a walk of every draw and choice stops here.
    pub fn is_pause(&self) -> bool {
        !matches!(
            self,
            Service::End(_) | Service::Read { .. } | Service::Recall { .. } | Service::Trace { .. }
        )
    }

    pub fn reads(&self, visit: &mut impl FnMut(Reg)) {
        match self {
            Service::End(outputs) => outputs.iter().flat_map(|words| words.regs()).for_each(visit),
            Service::Draw { low, high, .. } => [*low, *high].into_iter().for_each(visit),
            Service::DrawEither { weights, .. } => weights.iter().copied().for_each(visit),
            Service::DrawWeighted { weights: reg, .. } | Service::Read { text: reg, .. } => {
                visit(*reg)
            }
            Service::DrawPool { list, last, low, high, .. } => {
                [*list, *last, *low, *high].into_iter().for_each(visit)
            }
            Service::Choose { count, opposes, shown, .. } => {
                [count, opposes].into_iter().chain(shown).copied().for_each(visit)
            }
            Service::Checkpoint | Service::Recall { .. } => {}
            Service::Trace { shown, .. } => shown.iter().copied().for_each(visit),
        }
    }

    pub fn writes(&self) -> &[Reg] {
        match self {
            Service::Draw { dst, .. }
            | Service::DrawWeighted { dst, .. }
            | Service::DrawEither { dst, .. }
            | Service::DrawPool { dst, .. }
            | Service::Choose { dst, .. } => std::slice::from_ref(dst),
            Service::Read { results, .. } | Service::Recall { results, .. } => results,
            Service::End(_) | Service::Checkpoint | Service::Trace { .. } => &[],
        }
    }
}
