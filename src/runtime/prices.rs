//! The steps of the operations whose time depends on more than the size of what they make.

use crate::number::Number;
use crate::number::unreduced::Words;
use crate::types::Value;

/// What calling any operation costs, beside its own work.
pub const CALL: usize = 4;

/// Of finding a short key in a table that is in the cache.
pub const LOOKUP: usize = 8;

/// What an operation on Numbers costs at its usual sizes.
pub const NUMBER: usize = 30;

/// Of an exact logarithm or root that may need more than a word.
pub const LONG_ARITHMETIC: usize = 300;

/// A table or queue of up to 2 to this power entries stays in the cache.
const CACHED_DEPTH: usize = 13;
pub const MAX_CACHED: usize = (1 << CACHED_DEPTH) - 1;
const CACHE_MISS: usize = 24;

/// Rounding to more places than 128 bits hold works digit by digit.
const QUICK_PLACES: i64 = 19;
const LONG_ROUNDING: usize = 5_000;

#[inline(always)]
fn depth(len: usize) -> usize {
    (len | 1).ilog2() as usize + 1
}

/// Of the cache misses in a binary search among this many.
#[inline(always)]
fn misses(len: usize) -> usize {
    CACHE_MISS * depth(len).saturating_sub(CACHED_DEPTH)
}

#[inline(always)]
pub fn is_cached(len: usize) -> bool {
    len <= MAX_CACHED
}

/// Of reaching one entry of a hashed table with this many, beside comparing its key.
#[inline(always)]
pub fn table_access(len: usize) -> usize {
    if is_cached(len) { LOOKUP } else { LOOKUP + misses(len) / 2 }
}

/// Of finding a key's place in a table's order and adding it, beside comparing texts and the like.
pub fn order_search(len: usize) -> usize {
    20 + 8 * depth(len) + 3 * misses(len)
}

/// Of finding a rank in a table's order, or taking an entry out of it.
pub fn order_change(len: usize) -> usize {
    10 + 4 * depth(len) + misses(len)
}

/// Of an item's rise from the end of a queue through so many levels.
#[inline(always)]
pub fn queue_push(levels: usize) -> usize {
    14 + 4 * levels
}

#[inline(always)]
pub fn queue_pop(len: usize, width: usize) -> usize {
    16 + (6 + width) * depth(len) + misses(len)
}

pub fn sorting(len: usize) -> usize {
    len.saturating_mul(3 * depth(len))
}

/// Of writing a value out, beside the bytes that it takes.
pub fn showing(value: &Value) -> usize {
    match value {
        // A fine fraction may be a long decimal, which is worked out digit by digit.
        Value::Number(number) => match number.as_fraction() {
            Some((_, bottom)) if bottom >= 1 << QUICK_PLACES => 150 + 30 * bottom.ilog2() as usize,
            _ => 150,
        },
        Value::List(items) | Value::Set(items) => 20 + items.iter().map(showing).sum::<usize>(),
        Value::Record(fields) | Value::Variant(_, fields) => {
            40 + fields.iter().map(|field| 60 + showing(field)).sum::<usize>()
        }
        Value::Map(entries) => {
            40 + entries
                .iter()
                .map(|(key, value)| 60 + showing(key) + showing(value))
                .sum::<usize>()
        }
        _ => 40,
    }
}

/// A double that is very large or small has hundreds of digits, and all are worked out.
#[inline]
pub fn rounding(number: Words, places: i64) -> usize {
    match (number[1] == 0).then(|| Number::from_words(number)).and_then(Number::as_binary) {
        Some((_, exponent)) if !(-126..=10).contains(&exponent) => {
            LONG_ROUNDING + 100 * exponent.unsigned_abs() as usize
        }
        _ if (0..=QUICK_PLACES).contains(&places) => 0,
        _ => LONG_ROUNDING + 8 * places.unsigned_abs().min(LONG_ROUNDING as u64) as usize,
    }
}
