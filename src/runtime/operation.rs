//! The operations that are too large to be instructions.
//!
//! Each is run as a `Call`. `(a, b) -> c` below lists its arguments and its result. A `LayoutId` is that of an item, unless it is named.
//!
//! An argument marked `mut` is the only handle to its object unless that is shared: the operation
//! writes it in place if it can, and gives back the handle to use from then on. That is never
//! shared, unless it is an empty list or text. Every other argument is only read, and is neither
//! marked shared nor handed back, but an operation that copies handles out of one marks those. An
//! argument marked `own` is moved in as it is.
//!
//! A *position* is the offset in words from a table's handle to an entry's key, which its value
//! follows. It is never 0, and is good until a key is added or deleted.

use super::{Cell, LayoutId};
use crate::number::Rounding;
use crate::types::{DatePart, Format, Shape, Type};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// `(Number, Number) -> Int`
    NumberFloorDivide,
    /// `(Number, Number) -> Number`
    NumberRemainder,
    NumberPower,
    /// `(Number) -> Number`
    NumberNegate,
    NumberAbs,
    Sqrt,
    Ln,
    Exp,
    /// `(Number) -> Int`
    Round(Rounding),
    /// `(Number, places) -> Number`
    RoundTo(Rounding),
    /// `(Int, Int) -> Int`
    Gcd,
    /// `(year, month, day) -> Date`
    Date,
    /// `(Date) -> Int`
    DatePart(DatePart),

    /// `(Number, base: Number) -> Int`
    FloorLog,
    /// `(Number, degree) -> Int`
    FloorRoot,
    /// `(a, b) -> -1 | 0 | 1`, for two values of this layout.
    Compare(LayoutId),
    /// `(a, b) -> Bool`
    Equal(LayoutId),
    /// `(value) -> Bool`: whether it is within the bounds of this shape, which has this layout.
    Fits(Shape, LayoutId),

    /// `(room) -> list`: an empty one.
    NewList(LayoutId),
    /// `(mut list, list) -> list`. The two may be one.
    Append(LayoutId),
    /// `(mut list, list) -> list`: without the first of each.
    TakeAway(LayoutId),
    /// `(mut list, start, count) -> list`: without these items, which are there. Removing at either
    /// end takes amortised constant time for each.
    RemoveItems(LayoutId),
    /// `(list, first, last) -> list`: both ends included, and cut to the list.
    Slice(LayoutId),
    /// `(first, last) -> [Int]`
    RangeList,
    /// `(list, item) -> Int`, or -1.
    IndexOf(LayoutId),
    /// `(list, item) -> Int`
    Count(LayoutId),
    /// `(list) -> map`
    Counts(LayoutId),
    /// `(list) -> list`
    Sorted(LayoutId),
    Reversed(LayoutId),
    Distinct(LayoutId),
    /// `(mut list) -> list`: stably, by the keys that each item starts with. A key is its layout
    /// and whether it descends.
    SortBy(LayoutId, Vec<(LayoutId, bool)>),
    /// `(list of lists or of sets) -> list`. The cell is the inner collection's.
    Flatten(Cell),
    /// `(list, n) -> list of lists`
    Chunks(LayoutId),
    Windows(LayoutId),
    Combinations(LayoutId),
    /// `(list) -> list of lists`
    Runs(LayoutId),
    Subsets(LayoutId),
    Permutations(LayoutId),

    /// `(mut list, own item) -> list`: a binary heap with its first item at index 0, by keys as
    /// `SortBy` takes them.
    QueuePush(LayoutId, Vec<(LayoutId, bool)>),
    /// `(mut list) -> list`: without its first item, which is there.
    QueuePop(LayoutId, Vec<(LayoutId, bool)>),

    /// `(list) -> set`
    SetOf(LayoutId),
    /// `(set or map) -> list` of its members or keys. Here and below, the cell is the set's or map's.
    Keys(Cell),
    /// `(map) -> list`
    Values(Cell),
    /// `(set or map, key) -> Bool`
    Has(Cell),
    /// `(mut set, own member) -> set`
    Insert(Cell),
    /// `(mut set or map, key) -> the same`, whether or not the key is there.
    Delete(Cell),
    /// `(mut set, list) -> set`
    InsertAll(Cell),
    /// `(mut set or map, list) -> the same`
    DeleteAll(Cell),
    /// `(map, key) -> position`, or 0.
    Find(Cell),
    /// `(mut map, own key, own value) -> (map, position)`: finds the key, or adds it with this value.
    Entry(Cell),
    /// `(mut map, own key, own value) -> map`: adds the key or replaces its value.
    Put(Cell),
    /// `(list of keys with their values) -> map`: the last of equal keys wins.
    MapOf(Cell),
    /// `(set or map, rank) -> position`, for all but a set of Ints. The rank is in range.
    EntryAt(Cell),
    /// `(set of Ints, rank) -> member`. The rank is in range.
    IntAt,
    /// `(set or map with Int keys) -> Bool`: true only if every key is within `1 << 58` of zero.
    AllSmall(Cell),

    /// `(mut text, text) -> text`, in time amortised to the second. The two may be one.
    TextAppend,
    /// `(mut text, value) -> text`: with the value added as a hole shows it.
    TextShow(Type, Format),
    /// `(text) -> Int`, in code points.
    TextLen,
    /// `(text, first, last) -> text`: in code points, both ends included, and cut to the text.
    TextSlice,
    /// `(text, part) -> Bool`
    TextContains,
    StartsWith,
    EndsWith,
    /// `(text) -> [Text]`
    Chars,
    /// `(text, separator) -> [Text]`
    Split,
    /// `(text) -> [Text]`
    Lines,
    /// `(text) -> [Text]`
    Blocks,
    /// `(list, separator) -> text`, for items of this type.
    Join(Type),
    /// `(text) -> text`
    Upper,
    Lower,
    Trim,
    /// `(text, from, to) -> text`
    Replace,

    /// `(Number) -> (yes, no)`: two whole weights for `chance`, with no common factor.
    ChanceWeights,
    /// `(list of Ints or of Numbers) -> [Int]`: whole weights in the same proportions, with no
    /// common factor, whose sum is a positive Int.
    Weights(LayoutId),
}

impl Operation {
    /// Whether its last result is a position.
    pub fn gives_position(&self) -> bool {
        matches!(self, Operation::Find(_) | Operation::Entry(_) | Operation::EntryAt(_))
    }

    /// Whether its first argument is marked `mut`.
    pub fn changes_its_first(&self) -> bool {
        use Operation::*;
        matches!(
            self,
            Append(_)
                | TakeAway(_)
                | RemoveItems(_)
                | SortBy(..)
                | QueuePush(..)
                | QueuePop(..)
                | Insert(_)
                | Delete(_)
                | InsertAll(_)
                | DeleteAll(_)
                | Entry(_)
                | Put(_)
                | TextAppend
                | TextShow(..)
        )
    }
}
