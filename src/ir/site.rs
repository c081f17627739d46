//! What an instruction that can fail knows about its place in the script.

use std::sync::Arc;

use super::{Pc, Reg, Typed, Words};
use crate::check::tree::{RuleId, VarId};
use crate::source::Span;
use crate::types::Shape;

#[derive(Clone, Debug)]
pub struct Site {
    pub span: Span,
    pub failure: Failure,
    pub operands: Vec<Operand>,
    pub context: Arc<Context>,
    /// Where a plan goes on, by the plain reading, if this fails for any reason but a limit.
    pub fallback: Option<Pc>,
}

/// A value that a message shows, and the text that gave it.
#[derive(Clone, Debug)]
pub struct Operand {
    pub span: Span,
    pub value: Typed,
}

#[derive(Clone, Debug)]
pub enum Failure {
    /// The instruction's own fault says what went wrong.
    Fault,
    /// Its operands are the list or text's length, and the index.
    NoIndex,
    /// Its operand is the key.
    NoKey,
    /// A lookup found nothing, for this reason.
    Nothing(&'static str),
    /// An operand has no meaning here, for this reason.
    Argument(&'static str),
    /// Its operand is a text that is not in this shape's notation.
    Unreadable(Shape),
    /// Its operand does not fit the shape declared for `subject`.
    Bounds {
        shape: Shape,
        subject: String,
    },
    /// Its first operand is the script's own message, or empty. The same goes for the next two.
    Refused,
    Invariant,
    Ensure,
    /// An open timeline came to the last Int.
    Endless,
}

/// What is going on around an instruction.
#[derive(Clone, Debug, Default)]
pub struct Context {
    pub rule: Option<RuleId>,
    /// The register of `now`, inside a timeline.
    pub tick: Option<Reg>,
    /// The names of the enclosing stages and rule, outermost first.
    pub items: Vec<Witness>,
    /// At the end of a pass of `repeat`, the register that holds the last rule fired, plus 1.
    pub last_rule: Option<Reg>,
    pub in_sample: bool,
}

#[derive(Clone, Debug)]
pub struct Witness {
    pub var: VarId,
    pub at: Whereabouts,
}

#[derive(Clone, Copy, Debug)]
pub enum Whereabouts {
    Registers(Words),
    Item { list: Reg, index: Reg },
}

impl Context {
    pub fn reads(&self, visit: &mut impl FnMut(Reg)) {
        self.tick.into_iter().chain(self.last_rule).for_each(&mut *visit);
        for witness in &self.items {
            match witness.at {
                Whereabouts::Registers(words) => words.regs().for_each(&mut *visit),
                Whereabouts::Item { list, index } => {
                    [list, index].into_iter().for_each(&mut *visit)
                }
            }
        }
    }
}

impl Site {
    /// The registers that a report from here shows.
    pub fn reads(&self, visit: &mut impl FnMut(Reg)) {
        self.operands.iter().flat_map(|operand| operand.value.words.regs()).for_each(&mut *visit);
        self.context.reads(visit);
    }
}
