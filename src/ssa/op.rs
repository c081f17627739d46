//! What instructions do, and how blocks end. `(a, b) -> c` lists arguments and results.

use super::{FuncId, Interval, KeptId};
use crate::check::tree::Arithmetic;
use crate::number::{Number, NumberFault, unreduced};
use crate::runtime::{LayoutId, Operation};
use crate::types::Shape;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Equal,
    Unequal,
    Less,
    AtMost,
}

impl Relation {
    #[inline]
    pub fn holds(self, a: i64, b: i64) -> bool {
        match self {
            Relation::Equal => a == b,
            Relation::Unequal => a != b,
            Relation::Less => a < b,
            Relation::AtMost => a <= b,
        }
    }

    /// The relation and operands that hold exactly when these do not.
    pub fn negated<T>(self, a: T, b: T) -> (Relation, T, T) {
        match self {
            Relation::Equal => (Relation::Unequal, a, b),
            Relation::Unequal => (Relation::Equal, a, b),
            Relation::Less => (Relation::AtMost, b, a),
            Relation::AtMost => (Relation::Less, b, a),
        }
    }
}

/// Arithmetic on two Numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fraction {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Fraction {
    #[inline]
    pub fn apply(
        self,
        a: unreduced::Words,
        b: unreduced::Words,
    ) -> Result<unreduced::Words, NumberFault> {
        let quickly = match self {
            Fraction::Add => unreduced::plus(a, b),
            Fraction::Subtract => unreduced::minus(a, b),
            Fraction::Multiply => unreduced::times(a, b),
            Fraction::Divide => unreduced::divide(a, b),
        };
        quickly.map_or_else(
            || self.reducing(Number::from_words(a), Number::from_words(b)).map(Number::to_words),
            Ok,
        )
    }

    #[inline(never)]
    pub fn reducing(self, a: Number, b: Number) -> Result<Number, NumberFault> {
        match self {
            Fraction::Add => a.plus(b),
            Fraction::Subtract => a.minus(b),
            Fraction::Multiply => a.times(b),
            Fraction::Divide => a.divide(b),
        }
    }
}

/// A question about Ints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    /// `(a, b)`: whether `a < b`.
    Less,
    /// `(a, b)`
    Equal,
    /// `(index, len)`: whether `index` is in `0..<len`.
    Index,
    /// `(a)`
    Within(Interval),
}

/// The word at `collection + index * stride + offset`. In a set or map the index is a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub stride: u32,
    pub offset: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Copy,
    /// Adds a constant, and may wrap round.
    Offset(i32),
    /// Without a site, it is known not to fail.
    Int(Arithmetic),
    Min,
    Max,
    /// 1 if the condition's answer is this one, and else 0.
    Test(Condition, bool),
    /// Fails as its site says, unless the condition's answer is this one.
    Check(Condition, bool),
    /// `(Int) -> Number`
    Widen,
    Number(Fraction),
    /// `(Number, Number) -> -1 | 0 | 1`
    CompareNumbers,

    /// `(the parts of each item) -> list`
    List(LayoutId),
    Len,
    /// `(collection, index) -> part`. The index is in range, here and in the next two.
    Load(Field),
    /// `(collection, index) -> (collection, part)`: takes out a text or collection to change it. It
    /// is stored back before the next loop or pause.
    Open(Field),
    /// `(collection, index, parts…) -> collection`
    Store(Field),
    /// `(list, the parts of an item) -> list`
    Push,
    /// `(list, len) -> list`, which is no longer than it was.
    Truncate,
    /// One of the runtime's operations.
    Apply(Operation),
    Call(FuncId),

    /// Reads a local variable. `promote` turns this and the next into SSA values.
    Use(u32),
    Define(u32),
    /// Reads a slot of the frame.
    Get(u32),
    /// Reads a slot that is set again before it is next read.
    Take(u32),
    Set(u32),

    /// `(low, high) -> Int`, where `high` is not below `low`.
    Draw,
    /// `(weight of 0, weight of 1) -> 0 | 1`
    DrawEither,
    /// `(list of whole weights) -> index`
    DrawWeighted,
    /// `(sorted list, last index, low, high) -> sorted list`: with some more draws from `low` to
    /// `high`, but none beyond that index.
    DrawPool,
    /// `(count, whether the chooser opposes the goal) -> index`, where the count is at least 1. With
    /// the number of a `Menu`, the list of matches follows, and then what the menu shows.
    Choose(Option<u32>),
    /// A pause just before a choice's matches are listed, where its state is smaller.
    Checkpoint,
    /// `(text) -> the parts of a T?`. The shape is `T`'s.
    Read(Shape),
    /// `() -> (whether there is one, the parts of a value from the engine)`
    Recall(KeptId),
    /// Tells the module's event of this number, which shows the arguments.
    Trace(u32),

    /// Marks a text or collection as having a second home. Only `last_use` makes this and the next.
    Share,
    /// `(collection) -> collection`: a copy, if it is shared.
    Unshare,
}

/// How a block ends. Only a `Jump`, `Loop` or `Next` passes values, and only to its first target.
/// Every cycle passes one of the last two, where a run pays its steps and may be interrupted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Flow {
    #[default]
    Unreachable,
    Jump,
    /// To the first target if the condition's answer is this one, and else to the second.
    Branch(Condition, bool),
    /// `(index)`, which is that of a target.
    Table,
    /// To the first target if the block's last instruction fails, and else to the second.
    Catch,
    Loop,
    /// `(counter, last)`: loops if the counter is below `last`, and else goes to the second target.
    /// The counter is the loop's first parameter, and what is passed for it is 1 more.
    Next {
        is_tick: bool,
    },
    Return,
    /// Ends a routine, whose caller reads these slots.
    End(Vec<super::Words>),
    /// Fails as its site says.
    Fail,
}
