//! The operations that are too large to be instructions.
//!
//! Each reads arguments from registers and writes one value to registers, after it has read them
//! all. `(a, b) -> c` below lists both. A `LayoutId` is that of an item, unless it is named.
//!
//! An argument marked `mut` is the only handle to its object unless that is shared: the operation
//! writes it in place if it can, and gives back the handle to use from then on. Every other
//! argument is only read, and an operation that copies handles out of one marks them shared, as it
//! does an argument that it hands back whole. An argument marked `own` is moved in as it is.

use super::{Cell, LayoutId};
use crate::number::Rounding;
use crate::types::{Format, Shape, Type};

#[derive(Clone, Debug, PartialEq)]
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

    /// `(a, b) -> -1 | 0 | 1`, for two values of this layout.
    Compare(LayoutId),
    /// `(a, b) -> Bool`
    Equal(LayoutId),
    /// `(value) -> Bool`: whether it is within the bounds of this shape, which has this layout.
    Fits(Shape, LayoutId),

    /// `(mut handle) -> handle`: a list, set or map of this kind that is not shared.
    Unshare(Cell),
    /// `(room) -> list`: an empty one.
    NewList(LayoutId),
    /// `(mut list, own item) -> list`, in amortised constant time.
    Push(LayoutId),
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

    /// `(mut list, own item) -> list`: a binary heap with its least item first, ordered by this
    /// many leading words, all Ints.
    QueuePush(LayoutId, usize),
    /// `(mut list) -> list`: without its least item, which is there.
    QueuePop(LayoutId, usize),

    /// `(list) -> set`
    SetOf(LayoutId),
    /// `(set or map) -> list` of its members or keys. Here and below, the cell is the set's or map's.
    Keys(Cell),
    /// `(map) -> list`
    Values(Cell),
    /// `(set or map, key) -> Bool`
    Has(Cell),
    /// `(mut set, member) -> set`
    Insert(Cell),
    /// `(mut set or map, key) -> the same`, whether or not the key is there.
    Delete(Cell),
    /// `(mut set, list) -> set`
    InsertAll(Cell),
    /// `(mut set or map, list) -> the same`
    DeleteAll(Cell),
    /// `(map, key) -> Int`: the index in the heap of the key's value, or 0. It is good until the
    /// map is written or the collector runs, and may be written if the map is not shared.
    Find(Cell),
    /// `(mut map, key, own value) -> map`: adds the key or replaces its value.
    Put(Cell),
    /// `(set or map, cursor) -> cursor`: the position after this one, or 0 at the end. The position
    /// before the first is 0. The collector leaves positions as they are.
    Advance(Cell),
    /// `(set or map) -> cursor`: the last position, or 0 if it is empty.
    LastPosition(Cell),
    /// `(set or map, cursor) -> key, and then a map's value`. It marks nothing as shared.
    EntryAt(Cell),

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
    /// Whether its first argument is marked `mut`.
    pub fn changes_its_first(&self) -> bool {
        use Operation::*;
        matches!(
            self,
            Unshare(_)
                | Push(_)
                | Append(_)
                | TakeAway(_)
                | RemoveItems(_)
                | SortBy(..)
                | QueuePush(..)
                | QueuePop(..)
                | Insert(_)
                | Delete(_)
                | InsertAll(_)
                | DeleteAll(_)
                | Put(_)
                | TextAppend
                | TextShow(..)
        )
    }
}
