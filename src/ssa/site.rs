//! What an instruction that can fail knows about its place in the script.

use std::ops::Range;
use std::sync::Arc;

use crate::check::tree::{ActionId, RuleId, VarId};
use crate::runtime::Cell;
use crate::source::Span;
use crate::types::{Shape, Type};

/// Words side by side: in the frame, or among those that a site or an event shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Words {
    pub start: u32,
    pub width: u32,
}

impl Words {
    pub fn one(start: u32) -> Self {
        Self { start, width: 1 }
    }

    pub fn regs(self) -> Range<u32> {
        self.start..self.start + self.width
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.width) as usize
    }
}

#[derive(Clone, Debug)]
pub struct Typed {
    pub words: Words,
    pub ty: Type,
}

/// `V` is an SSA value, or in register code a register.
#[derive(Clone, Debug)]
pub struct Site<V> {
    pub span: Span,
    pub failure: Failure,
    /// Their words are among `shown`.
    pub operands: Vec<Operand>,
    pub shown: Vec<V>,
    /// Its words are among `witnessed`.
    pub context: Arc<Context>,
    pub witnessed: Vec<V>,
}

impl<V> Site<V> {
    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.shown.iter().chain(&self.witnessed)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.shown.iter_mut().chain(&mut self.witnessed)
    }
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
    /// A pair leads outside a grid. Its operands are the number of rows or columns, and the index.
    NoCell {
        is_row: bool,
    },
    /// Its operand does not fit the pattern of a source.
    Misfit,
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
    /// Its operands are the length of a list in `subject`, and the value of its `count`.
    Miscount {
        subject: String,
        count: String,
    },
    /// Its first operand is the script's own message, or empty. The same goes for the next two.
    Refused,
    Invariant,
    Ensure,
    /// The value given to an `ask` does not meet this condition.
    Illegal,
    /// The engine refuses what it was given, with this code and message.
    Unfit(&'static str, String),
    /// An open timeline came to the last Int.
    Endless,
}

/// What is going on around an instruction. A function has none of its own, but its caller's.
#[derive(Clone, Debug, Default)]
pub struct Context {
    pub rule: Option<RuleId>,
    /// The innermost.
    pub action: Option<ActionId>,
    /// The word of `now`, inside a timeline.
    pub tick: Option<u32>,
    /// The names of the enclosing stages and rule, outermost first.
    pub items: Vec<Witness>,
    /// Whether this is the end of a pass of `repeat`.
    pub ends_pass: bool,
    /// There, the word that holds the last rule fired, plus 1.
    pub last_rule: Option<u32>,
    pub in_sample: bool,
}

/// Where a name's value is. An item is looked up only if it is to be shown.
#[derive(Clone, Debug)]
pub struct Witness {
    pub var: VarId,
    /// The value, or the collection at which `path` starts.
    pub root: Words,
    pub path: Vec<Descent>,
}

/// From a collection to a part of one of its items or values.
#[derive(Clone, Debug)]
pub struct Descent {
    pub key: Key,
    pub offset: u32,
}

#[derive(Clone, Debug)]
pub enum Key {
    Index { word: u32, stride: u32 },
    Mapped { key: Words, map: Cell, default: Option<Words> },
}
