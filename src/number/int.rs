//! The Int operations that Rust's own checked arithmetic does not define as the language does.

use super::{Number, NumberFault};

/// Rounds down.
#[inline]
pub fn floor_divide(dividend: i64, divisor: i64) -> Result<i64, NumberFault> {
    if divisor == 0 {
        return Err(NumberFault::DivisionByZero);
    }
    let quotient = dividend.checked_div(divisor).ok_or(NumberFault::Overflow)?;
    let rest = dividend.wrapping_rem(divisor);
    Ok(quotient - i64::from(rest != 0 && (rest ^ divisor) < 0))
}

/// Takes the divisor's sign.
#[inline]
pub fn remainder(dividend: i64, divisor: i64) -> Result<i64, NumberFault> {
    if divisor == 0 {
        return Err(NumberFault::DivisionByZero);
    }
    let rest = dividend.wrapping_rem(divisor);
    Ok(if rest != 0 && (rest ^ divisor) < 0 { rest + divisor } else { rest })
}

#[inline]
pub fn power(base: i64, exponent: i64) -> Result<i64, NumberFault> {
    let exponent = u64::try_from(exponent).map_err(|_| NumberFault::NegativeExponent)?;
    base.checked_pow(small_exponent(exponent)).ok_or(NumberFault::Overflow)
}

/// An exponent with the same effect: past 128 only 0, 1 and -1 have powers that fit, and for them
/// only evenness matters.
pub(super) fn small_exponent(exponent: u64) -> u32 {
    exponent.min(128 + exponent % 2) as u32
}

/// Never negative.
pub fn gcd(a: i64, b: i64) -> Result<i64, NumberFault> {
    i64::try_from(gcd_u64(a.unsigned_abs(), b.unsigned_abs())).map_err(|_| NumberFault::Overflow)
}

#[inline]
pub fn gcd_u64(a: u64, b: u64) -> u64 {
    let (mut small, large) = (a.min(b), a.max(b));
    if small <= 1 {
        return if small == 0 { large } else { 1 };
    }
    // One division evens out the sizes, where the binary method would take a step for each bit.
    let mut other = large % small;
    if other == 0 {
        return small;
    }
    let twos = (small | other).trailing_zeros();
    small >>= small.trailing_zeros();
    while other != 0 {
        other >>= other.trailing_zeros();
        (small, other) = (small.min(other), small.abs_diff(other));
    }
    small << twos
}

pub fn gcd_u128(mut a: u128, mut b: u128) -> u128 {
    while b != 0 {
        if let (Ok(a), Ok(b)) = (u64::try_from(a), u64::try_from(b)) {
            return gcd_u64(a, b).into();
        }
        (a, b) = (b, a % b);
    }
    a
}

/// The Int that a number in JSON or literal syntax is exactly: `1e12`, `2.0`, `1_000`.
pub fn parse(text: &str) -> Option<i64> {
    text.parse().ok().or_else(|| match Number::parse(text)?.as_fraction()? {
        (whole, 1) => Some(whole),
        _ => None,
    })
}
