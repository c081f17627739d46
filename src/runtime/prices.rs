//! The steps of the operations whose time depends on more than the size of what they make.

use crate::number::Number;

/// A table of up to 2 to this power entries stays in the cache.
const CACHED_DEPTH: usize = 15;
const CACHE_MISS: usize = 80;

/// Rounding to more places than 128 bits hold works digit by digit.
const QUICK_PLACES: i64 = 19;
const LONG_ROUNDING: usize = 5_000;

/// Of finding a key among this many, beside comparing texts and collections.
#[inline]
pub fn search(len: usize) -> usize {
    let depth = (len + 1).ilog2() as usize;
    4 * depth + CACHE_MISS * depth.saturating_sub(CACHED_DEPTH)
}

/// A double that is very large or small has hundreds of digits, and all are worked out.
#[inline]
pub fn rounding(number: Number, places: i64) -> usize {
    match number.as_binary() {
        Some((_, exponent)) if !(-126..=10).contains(&exponent) => {
            LONG_ROUNDING + 100 * exponent.unsigned_abs() as usize
        }
        _ if (0..=QUICK_PLACES).contains(&places) => 0,
        _ => LONG_ROUNDING,
    }
}
