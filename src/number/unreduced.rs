//! Numbers as a run keeps them: two words, whose fraction is put in lowest terms only when it must be.
//!
//! That changes no value. A result that does not fit as it is gets reduced, and becomes a double only
//! if it still does not.

use std::cmp::Ordering;

use super::{Number, NumberFault, Rounding};

/// As `Number::to_words` gives them, but for a common factor.
pub type Words = [i64; 2];

/// Both numerators, and last a denominator that serves for both.
#[inline]
fn aligned([a, b]: Words, [c, d]: Words) -> Option<[i64; 3]> {
    match b.min(d) {
        0 => None,
        _ if b == d => Some([a, c, b]),
        2.. if b > d && b % d == 0 => Some([a, c.checked_mul(b / d)?, b]),
        2.. if d > b && d % b == 0 => Some([a.checked_mul(d / b)?, c, d]),
        _ => Some([a.checked_mul(d)?, c.checked_mul(b)?, b.checked_mul(d)?]),
    }
}

/// This and the next three give nothing for a double, or where reducing is needed.
#[inline]
pub fn plus(a: Words, b: Words) -> Option<Words> {
    let [a, b, denominator] = aligned(a, b)?;
    Some([a.checked_add(b)?, denominator])
}

#[inline]
pub fn minus(a: Words, b: Words) -> Option<Words> {
    let [a, b, denominator] = aligned(a, b)?;
    Some([a.checked_sub(b)?, denominator])
}

#[inline]
pub fn times([a, b]: Words, [c, d]: Words) -> Option<Words> {
    Some([a.checked_mul(c)?, b.checked_mul(d).filter(|&denominator| denominator > 0)?])
}

#[inline]
pub fn divide(a: Words, [c, d]: Words) -> Option<Words> {
    times(a, [d, c]).filter(|_| d > 0)
}

/// Neither order nor rounding depends on a common factor.
#[inline]
fn as_it_is([numerator, denominator]: Words) -> Number {
    Number { numerator, denominator }
}

#[inline]
pub fn compare(a: Words, b: Words) -> Ordering {
    as_it_is(a).cmp(&as_it_is(b))
}

#[inline]
pub fn to_whole(number: Words, rounding: Rounding) -> Result<i64, NumberFault> {
    as_it_is(number).to_whole(rounding)
}

#[inline]
pub fn floor_divide(a: Words, b: Words) -> Result<i64, NumberFault> {
    as_it_is(a).floor_divide(as_it_is(b))
}

/// As `Number::round_to`. Sums of such amounts are quickest while all keep the power of ten.
#[inline]
pub fn round_to(number: Words, places: i64, rounding: Rounding) -> Result<Words, NumberFault> {
    let scaled = as_it_is(number).scaled(places, rounding);
    match scaled.map(|(top, scale)| (top.try_into(), scale.try_into())) {
        Some((Ok(top), Ok(scale))) => Ok([top, scale]),
        _ => Number::from_words(number).round_to(places, rounding).map(Number::to_words),
    }
}

#[inline]
pub fn to_f64(number: Words) -> f64 {
    as_it_is(number).to_f64()
}
