//! The built-in functions, as the typed tree names them.

use crate::types::DatePart;

/// An argument that is a collection is a list, a set or a `Range` of Ints.
/// Only `Len`, `Keys`, `Values` and `Random` take a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    /// An Int or a Number, and the same back.
    Abs,
    /// An Int or a Number.
    Sign,
    /// One collection, which makes it a lookup, or several values of one type.
    Min,
    Max,
    /// A value and a `Range` whose ends have its type.
    Clamp,
    /// A Number, and perhaps the places.
    Floor,
    Ceil,
    Round,
    /// A Number.
    Sqrt,
    Ln,
    Exp,
    /// Two Ints.
    Gcd,

    /// Two Numbers.
    FloorLog,
    /// A Number and an Int.
    FloorRoot,
    /// A list of lists, or of texts.
    Cells,
    /// A pair of Ints, and perhaps how many.
    Neighbours,
    /// A collection, map or text.
    Len,
    Sum,
    Product,
    Any,
    All,
    /// A collection, which makes it a lookup; or a collection and a count, giving a list.
    First,
    Last,
    Count,
    Counts,
    /// A lookup.
    IndexOf,
    /// These give lists.
    Sorted,
    Reversed,
    Distinct,
    /// A collection of lists or sets.
    Flatten,
    List,
    Set,
    Keys,
    Values,

    Chunks,
    Windows,
    Runs,
    Combinations,
    Subsets,
    Permutations,

    Chars,
    Split,
    Lines,
    Blocks,
    /// A collection of any type, each shown as a hole shows it, and a text.
    Join,
    Upper,
    Lower,
    Trim,
    Replace,
    StartsWith,
    EndsWith,

    Ordinal,

    /// Three Ints.
    Date,
    /// Written as a field, like `day.year`.
    DatePart(DatePart),

    /// A lookup: a key, the `VarKind::Timers` for its type, and `now`.
    TicksLeft,

    /// A collection, or a map to Ints or Numbers.
    Random,
    /// A Number.
    Chance,
    Shuffle,
}

impl Builtin {
    pub fn draws(self) -> bool {
        matches!(self, Self::Random | Self::Chance | Self::Shuffle)
    }
}
