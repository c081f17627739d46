//! The one description of the built-in functions, for the checker, the editor and the manual.

use std::ops::RangeInclusive;

use super::tree::Builtin;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Numbers,
    Collections,
    Neighbours,
    Grids,
    Grouping,
    Text,
    Dates,
    Enums,
    Timers,
    Chance,
}

impl Group {
    pub fn title(self) -> &'static str {
        match self {
            Group::Numbers => "Numbers",
            Group::Collections => "Collections",
            Group::Neighbours => "Neighbours",
            Group::Grids => "Grids",
            Group::Grouping => "Grouping",
            Group::Text => "Text",
            Group::Dates => "Dates",
            Group::Enums => "Enums",
            Group::Timers => "Timers",
            Group::Chance => "Chance",
        }
    }
}

/// What a call becomes in the typed tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Function(Builtin),
    /// The item this far from a bound name's.
    Neighbour(i64),
}

#[derive(Debug, PartialEq, Eq)]
pub struct BuiltinInfo {
    pub name: &'static str,
    pub meaning: Meaning,
    pub group: Group,
    /// How many arguments it takes.
    pub arity: RangeInclusive<usize>,
    /// Where `[T]` is an argument, a set or a range of Ints may stand too.
    pub signatures: &'static [&'static str],
    pub doc: &'static str,
}

pub fn builtin_named(name: &str) -> Option<&'static BuiltinInfo> {
    BUILTINS.iter().find(|info| info.name == name)
}

macro_rules! builtins {
    ($($group:ident { $($name:literal $meaning:expr, $arity:expr, [$($signature:literal),+] $doc:literal)* })*) => {
        &[$($(BuiltinInfo {
            name: $name,
            meaning: $meaning,
            group: Group::$group,
            arity: $arity,
            signatures: &[$(concat!($name, $signature)),+],
            doc: $doc,
        },)*)*]
    };
}

use Builtin as B;
use Meaning::{Function as F, Neighbour};

/// In the manual's order.
pub static BUILTINS: &[BuiltinInfo] = builtins! {
    Numbers {
        "abs" F(B::Abs), 1..=1, ["(x: Int) -> Int", "(x: Number) -> Number"]
            "The distance of `x` from 0."
        "sign" F(B::Sign), 1..=1, ["(x: Number) -> Int"]
            "-1, 0 or 1, as `x` is negative, zero or positive."
        "min" F(B::Min), 1..=usize::MAX, ["(a: T, b: T, ...) -> T", "(xs: [T]) -> T"]
            "The least of several values, or of one collection. An empty collection has none."
        "max" F(B::Max), 1..=usize::MAX, ["(a: T, b: T, ...) -> T", "(xs: [T]) -> T"]
            "The greatest of several values, or of one collection. An empty collection has none."
        "clamp" F(B::Clamp), 2..=2, ["(x: Int, low..high) -> Int", "(x: Number, low..high) -> Number"]
            "The value in the range that is nearest to `x`. The range may be open at one end."
        "floor" F(B::Floor), 1..=2, ["(x: Number) -> Int", "(x: Number, places: Int) -> Number"]
            "Rounds down, to a whole number or to so many decimal places."
        "ceil" F(B::Ceil), 1..=2, ["(x: Number) -> Int", "(x: Number, places: Int) -> Number"]
            "Rounds up, to a whole number or to so many decimal places."
        "round" F(B::Round), 1..=2, ["(x: Number) -> Int", "(x: Number, places: Int) -> Number"]
            "Rounds to the nearest, and takes halves away from zero."
        "sqrt" F(B::Sqrt), 1..=1, ["(x: Number) -> Number"]
            "The square root, as a double. A negative `x` is an error."
        "ln" F(B::Ln), 1..=1, ["(x: Number) -> Number"]
            "The natural logarithm, as a double. `x` must be positive."
        "exp" F(B::Exp), 1..=1, ["(x: Number) -> Number"]
            "The number e to the power `x`, as a double."
        "gcd" F(B::Gcd), 2..=2, ["(a: Int, b: Int) -> Int"]
            "The greatest common divisor, which is never negative."
        "floor_log" F(B::FloorLog), 2..=2, ["(x: Number, base: Number) -> Int"]
            "The greatest `k` for which `base ^ k <= x`, exactly. `x` must be above 0, and `base` above 1."
        "floor_root" F(B::FloorRoot), 2..=2, ["(x: Number, n: Int) -> Int"]
            "The greatest `r` for which `r ^ n <= x`, exactly. `x` must be at least 0, and `n` at least 1."
    }
    Collections {
        "len" F(B::Len), 1..=1, ["(xs: [T]) -> Int", "(m: Map<K, V>) -> Int", "(t: Text) -> Int"]
            "How many items, keys or code points there are."
        "sum" F(B::Sum), 1..=1, ["(xs: [Int]) -> Int", "(xs: [Number]) -> Number"]
            "The items added up from the left; 0 if there are none."
        "product" F(B::Product), 1..=1, ["(xs: [Int]) -> Int", "(xs: [Number]) -> Number"]
            "The items multiplied from the left; 1 if there are none."
        "any" F(B::Any), 1..=1, ["(xs: [Bool]) -> Bool"]
            "Whether some item is true. It stops at the first that is."
        "all" F(B::All), 1..=1, ["(xs: [Bool]) -> Bool"]
            "Whether every item is true. It stops at the first that is not."
        "first" F(B::First), 1..=2, ["(xs: [T]) -> T", "(xs: [T], n: Int) -> [T]"]
            "The first item, which an empty collection lacks; or a list of up to `n` from the start."
        "last" F(B::Last), 1..=2, ["(xs: [T]) -> T", "(xs: [T], n: Int) -> [T]"]
            "The last item, which an empty collection lacks; or a list of up to `n` from the end."
        "count" F(B::Count), 2..=2, ["(xs: [T], x: T) -> Int"]
            "How many items equal `x`."
        "counts" F(B::Counts), 1..=1, ["(xs: [T]) -> Map<T, Int>"]
            "Maps each item to how often it occurs."
        "index_of" F(B::IndexOf), 2..=2, ["(xs: [T], x: T) -> Int"]
            "The index of the first item that equals `x`. It finds nothing if there is none."
        "sorted" F(B::Sorted), 1..=1, ["(xs: [T]) -> [T]"]
            "The items in ascending order."
        "reversed" F(B::Reversed), 1..=1, ["(xs: [T]) -> [T]"]
            "The items from last to first."
        "distinct" F(B::Distinct), 1..=1, ["(xs: [T]) -> [T]"]
            "The first of each group of equal items, in their order."
        "flatten" F(B::Flatten), 1..=1, ["(xs: [[T]]) -> [T]"]
            "The items of the inner collections, one after another. It goes one level down."
        "list" F(B::List), 1..=1, ["(xs: [T]) -> [T]"]
            "A set's members, or a range's numbers, as a list."
        "set" F(B::Set), 1..=1, ["(xs: [T]) -> Set<T>"]
            "The items as a set."
        "keys" F(B::Keys), 1..=1, ["(m: Map<K, V>) -> [K]"]
            "A map's keys, in ascending order."
        "values" F(B::Values), 1..=1, ["(m: Map<K, V>) -> [V]"]
            "A map's values, in the order of their keys."
    }
    Neighbours {
        "previous" Neighbour(-1), 1..=1, ["(x: T) -> T"]
            "The item before `x`, a name that a query binds from a list. The first has none."
        "next" Neighbour(1), 1..=1, ["(x: T) -> T"]
            "The item after `x`, a name that a query binds from a list. The last has none."
    }
    Grids {
        "cells" F(B::Cells), 1..=1, ["(grid: [[T]]) -> [(Int, Int)]", "(grid: [Text]) -> [(Int, Int)]"]
            "The `(row, column)` of each cell, in reading order."
        "neighbours" F(B::Neighbours), 1..=2,
            ["(p: (Int, Int)) -> [(Int, Int)]", "(p: (Int, Int), 8) -> [(Int, Int)]"]
            "The four positions beside `p`, or the eight round it, in reading order. They may lie outside a grid."
    }
    Grouping {
        "chunks" F(B::Chunks), 2..=2, ["(xs: [T], n: Int) -> [[T]]"]
            "Cuts the items into groups of `n`. The last may be short."
        "windows" F(B::Windows), 2..=2, ["(xs: [T], n: Int) -> [[T]]"]
            "Every stretch of `n` neighbours."
        "runs" F(B::Runs), 1..=1, ["(xs: [T]) -> [[T]]"]
            "Groups equal neighbours."
        "combinations" F(B::Combinations), 2..=2, ["(xs: [T], k: Int) -> [[T]]"]
            "Every way to take `k` items, by position."
        "subsets" F(B::Subsets), 1..=1, ["(xs: [T]) -> [[T]]"]
            "Every way to take some of the items, by size and then by position."
        "permutations" F(B::Permutations), 1..=1, ["(xs: [T]) -> [[T]]"]
            "Every order of the items, by position."
    }
    Text {
        "chars" F(B::Chars), 1..=1, ["(t: Text) -> [Text]"]
            "Each code point as a text of its own."
        "split" F(B::Split), 2..=2, ["(t: Text, separator: Text) -> [Text]"]
            "The parts between the separators."
        "lines" F(B::Lines), 1..=1, ["(t: Text) -> [Text]"]
            "The lines, without their line ends of any platform and the spaces before those."
        "blocks" F(B::Blocks), 1..=1, ["(t: Text) -> [Text]"]
            "The runs of lines between empty lines, each joined with `\\n`."
        "join" F(B::Join), 2..=2, ["(xs: [T], separator: Text) -> Text"]
            "The items, each shown as a hole shows it, with the separator between them."
        "upper" F(B::Upper), 1..=1, ["(t: Text) -> Text"]
            "The text in capital letters."
        "lower" F(B::Lower), 1..=1, ["(t: Text) -> Text"]
            "The text in small letters."
        "trim" F(B::Trim), 1..=1, ["(t: Text) -> Text"]
            "The text without white space at either end."
        "replace" F(B::Replace), 3..=3, ["(t: Text, from: Text, to: Text) -> Text"]
            "The text with every `from` changed to `to`."
        "starts_with" F(B::StartsWith), 2..=2, ["(t: Text, prefix: Text) -> Bool"]
            "Whether the text begins with the prefix."
        "ends_with" F(B::EndsWith), 2..=2, ["(t: Text, suffix: Text) -> Bool"]
            "Whether the text ends with the suffix."
    }
    Dates {
        "date" F(B::Date), 3..=3, ["(year: Int, month: Int, day: Int) -> Date"]
            "That day of the calendar. One that it lacks, such as 30 February, is an error."
    }
    Enums {
        "ordinal" F(B::Ordinal), 1..=1, ["(variant: E) -> Int"]
            "A variant's position in its enum, from 0."
    }
    Timers {
        "ticks_left" F(B::TicksLeft), 1..=1, ["(key: K) -> Int"]
            "How long until the `after` block with this name runs. A lookup."
    }
    Chance {
        "random" F(B::Random), 1..=1, ["(xs: [T]) -> T", "(weights: Map<K, Number>) -> K"]
            "Draws an item, each as likely as the next; or a map's key, by its weight."
        "chance" F(B::Chance), 1..=1, ["(p: Number) -> Bool"]
            "True with probability `p`."
        "shuffle" F(B::Shuffle), 1..=1, ["(xs: [T]) -> [T]"]
            "The items in a drawn order, each order as likely as the next."
    }
};
