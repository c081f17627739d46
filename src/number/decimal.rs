//! Reading and writing Numbers as decimals.

use std::fmt;

use super::Number;

/// A fraction that fits has a denominator of at most 2^62, so its decimal ends within 62 places.
const MAX_EXACT_PLACES: i64 = 62;

/// An Int has at most 19 digits.
const MAX_WHOLE_DIGITS: i64 = 19;

/// Doubles outside this range are written with an exponent, as JavaScript writes them.
const WRITTEN_PLAINLY: std::ops::Range<f64> = 1e-6..1e21;

impl Number {
    /// Reads JSON or literal syntax: exactly where the value fits, and else as the nearest double.
    /// There is no Number for other text, or for a value beyond the largest double.
    pub fn parse(text: &str) -> Option<Number> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
        let exponent_size = exponent.strip_prefix(['-', '+']).unwrap_or(exponent);
        if ![whole, fraction, exponent_size].into_iter().all(is_digits) {
            return None;
        }
        let size = digits(exponent_size)
            .fold(0i64, |size, digit| (size * 10 + i64::from(digit)).min(i64::MAX / 16));
        let scale =
            if exponent.starts_with('-') { -size } else { size } - digits(fraction).count() as i64;
        exact(text.starts_with('-'), digits(whole).chain(digits(fraction)), scale)
            .or_else(|| Number::from_f64(text.replace('_', "").parse().ok()?).ok())
    }

    /// How many places the decimal of a fraction has, if it ends.
    pub fn decimal_places(self) -> Option<usize> {
        let (_, bottom) = self.as_fraction()?;
        let twos = bottom.trailing_zeros();
        let fives = (bottom >> twos).ilog(5);
        (5i64.pow(fives) == bottom >> twos).then_some(twos.max(fives) as usize)
    }
}

fn is_digits(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_')
}

fn digits(text: &str) -> impl Iterator<Item = u8> + Clone {
    text.bytes().filter(|&byte| byte != b'_').map(|byte| byte - b'0')
}

/// `digits * 10^scale`, if it fits a fraction.
fn exact(negative: bool, digits: impl Iterator<Item = u8> + Clone, scale: i64) -> Option<Number> {
    let sign = if negative { -1 } else { 1 };
    let (top, bottom) =
        short_fraction(digits.clone(), scale).or_else(|| long_fraction(digits, scale))?;
    Number::ratio(sign * top, bottom).ok().filter(|number| number.as_fraction().is_some())
}

fn whole_number(mut digits: impl Iterator<Item = u8>) -> Option<i128> {
    digits.try_fold(0i128, |number, digit| number.checked_mul(10)?.checked_add(digit.into()))
}

fn short_fraction(digits: impl Iterator<Item = u8>, scale: i64) -> Option<(i128, i128)> {
    let power = 10i128.checked_pow(u32::try_from(scale.abs()).ok()?)?;
    let number = whole_number(digits)?;
    Some(if scale < 0 { (number, power) } else { (number.checked_mul(power)?, 1) })
}

/// Cancels factors of the power of ten until the digits are few enough, if they ever are.
fn long_fraction(digits: impl Iterator<Item = u8>, mut scale: i64) -> Option<(i128, i128)> {
    let mut digits: Vec<u8> = digits.skip_while(|&digit| digit == 0).collect();
    while digits.pop_if(|digit| *digit == 0).is_some() {
        scale += 1;
    }
    let Some(&last) = digits.last() else { return Some((0, 1)) };
    if scale < -MAX_EXACT_PLACES || digits.len() as i64 + scale > MAX_WHOLE_DIGITS {
        return None;
    }
    if scale >= 0 {
        return short_fraction(digits.into_iter(), scale);
    }
    let (factor, other) = if last == 5 { (5, 2i128) } else { (2, 5) };
    let (places, mut cancelled) = (-scale as u32, 0);
    while cancelled < places && digits.last().is_some_and(|last| last % factor == 0) {
        let mut rest = 0;
        for digit in &mut digits {
            (*digit, rest) = ((rest * 10 + *digit) / factor, (rest * 10 + *digit) % factor);
        }
        cancelled += 1;
    }
    let bottom = other
        .checked_pow(places)?
        .checked_mul(i128::from(factor).checked_pow(places - cancelled)?)?;
    Some((whole_number(digits.into_iter())?, bottom))
}

/// A fraction in full where its decimal ends; any other as the shortest form of the nearest double.
impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.decimal_places() {
            Some(0) => fmt::Display::fmt(&self.numerator, out),
            Some(places) => out.write_str(&self.to_fixed(places)),
            None => match self.to_f64() {
                double if double == 0.0 || WRITTEN_PLAINLY.contains(&double.abs()) => {
                    write!(out, "{double}")
                }
                double => write!(out, "{double:e}"),
            },
        }
    }
}
