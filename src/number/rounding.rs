//! Rounding a Number's exact value, to a whole number or to decimal places.

use super::{Number, NumberFault};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    Floor,
    Ceil,
    /// Halves away from zero.
    Nearest,
}

/// The decimal of every double ends within this many places, on either side of the point.
const DOUBLE_PLACES: usize = 1075;

const POWERS_OF_TEN: [i128; 39] = {
    let (mut powers, mut at) = ([1; 39], 1);
    while at < powers.len() {
        powers[at] = 10 * powers[at - 1];
        at += 1;
    }
    powers
};

impl Number {
    /// Only twos and fives can cancel against a power of ten, so this needs no division by a variable.
    #[inline]
    pub fn over_power_of_ten(numerator: i64, scale: i64) -> Number {
        let twos = (numerator | scale).trailing_zeros();
        let (mut numerator, mut denominator) = (numerator >> twos, scale >> twos);
        while numerator % 5 == 0 && denominator % 5 == 0 {
            (numerator, denominator) = (numerator / 5, denominator / 5);
        }
        Number { numerator, denominator }
    }

    #[inline]
    pub fn floor(self) -> Result<i64, NumberFault> {
        self.to_whole(Rounding::Floor)
    }

    #[inline]
    pub fn ceil(self) -> Result<i64, NumberFault> {
        self.to_whole(Rounding::Ceil)
    }

    #[inline]
    pub fn round(self) -> Result<i64, NumberFault> {
        self.to_whole(Rounding::Nearest)
    }

    #[inline]
    pub fn to_whole(self, rounding: Rounding) -> Result<i64, NumberFault> {
        let whole = match self.as_fraction() {
            Some((whole, 1)) => return Ok(whole),
            Some((top, bottom)) => rounded_quotient(top.into(), bottom.into(), rounding),
            None => match rounding {
                Rounding::Floor => libm::floor(self.to_f64()) as i128,
                Rounding::Ceil => libm::ceil(self.to_f64()) as i128,
                Rounding::Nearest => libm::round(self.to_f64()) as i128,
            },
        };
        i64::try_from(whole).map_err(|_| NumberFault::Overflow)
    }

    /// A multiple of `10^-places`, exact again where it fits. Negative places give tens, hundreds
    /// and so on.
    pub fn round_to(self, places: i64, rounding: Rounding) -> Result<Number, NumberFault> {
        if let Some((scaled, scale)) = self.scaled(places, rounding) {
            return Number::ratio(scaled, scale);
        }
        let places = places.clamp(-(DOUBLE_PLACES as i64), DOUBLE_PLACES as i64);
        let sign = if self.sign() < 0 { "-" } else { "" };
        Number::parse(&format!("{sign}{}e{}", self.scaled_digits(places, rounding), -places))
            .ok_or(NumberFault::NotFinite)
    }

    /// Exactly this many places, halves away from zero. Zero has no sign.
    pub fn to_fixed(self, places: usize) -> String {
        let digits = match self.scaled(places as i64, Rounding::Nearest) {
            Some((scaled, _)) => scaled.unsigned_abs().to_string(),
            None => self.scaled_digits(places as i64, Rounding::Nearest),
        };
        let digits = digits.trim_start_matches('0');
        let mut text = String::from(if self.sign() < 0 && !digits.is_empty() { "-" } else { "" });
        text.extend(std::iter::repeat_n('0', (places + 1).saturating_sub(digits.len())));
        text.push_str(digits);
        if places > 0 {
            text.insert(text.len() - places, '.');
        }
        text
    }

    /// This times `10^places`, rounded, and that power of ten, where 128 bits are enough.
    #[inline]
    pub(super) fn scaled(self, places: i64, rounding: Rounding) -> Option<(i128, i128)> {
        let scale = *POWERS_OF_TEN.get(usize::try_from(places).ok()?)?;
        let (top, bottom) = match self.as_binary() {
            Some((mantissa, exponent @ -126..=0)) => (mantissa.into(), 1 << -exponent),
            Some((mantissa, exponent @ 1..=64)) => (i128::from(mantissa) << exponent, 1),
            _ => self.as_fraction().map(|(top, bottom)| (top.into(), i128::from(bottom)))?,
        };
        let product = match (i64::try_from(scale), i64::try_from(top)) {
            (Ok(scale), Ok(top)) => i128::from(scale) * i128::from(top),
            _ => scale.checked_mul(top)?,
        };
        Some((rounded_quotient(product, bottom, rounding), scale))
    }

    /// The digits of this times `10^places`, rounded, without a sign.
    fn scaled_digits(self, places: i64, rounding: Rounding) -> String {
        let (mut digits, point, goes_on) = self.expansion(places.max(0) as usize + 1);
        let kept = usize::try_from(point as i64 + places);
        let dropped = digits.split_off(kept.unwrap_or(0));
        let inexact = goes_on || dropped.iter().any(|&digit| digit != b'0');
        let away_from_zero = match rounding {
            Rounding::Floor => inexact && self.sign() < 0,
            Rounding::Ceil => inexact && self.sign() > 0,
            Rounding::Nearest => kept.is_ok() && dropped[0] >= b'5',
        };
        digits.insert(0, b'0');
        if away_from_zero {
            for digit in digits.iter_mut().rev() {
                *digit = if *digit == b'9' { b'0' } else { *digit + 1 };
                if *digit != b'0' {
                    break;
                }
            }
        }
        digits.into_iter().map(char::from).collect()
    }

    /// The digits to at least this many places, how many stand before the point, and whether more
    /// follow that are not zero.
    fn expansion(self, places: usize) -> (Vec<u8>, usize, bool) {
        let Some((top, bottom)) = self.as_fraction() else {
            let mut digits = format!("{:.DOUBLE_PLACES$}", self.to_f64().abs()).into_bytes();
            let point = digits.len() - DOUBLE_PLACES - 1;
            digits.remove(point);
            digits.resize(digits.len().max(point + places), b'0');
            return (digits, point, false);
        };
        let (top, bottom) = (u128::from(top.unsigned_abs()), bottom as u128);
        let mut digits = (top / bottom).to_string().into_bytes();
        let (point, mut rest) = (digits.len(), top % bottom);
        for _ in 0..places {
            digits.push(b'0' + (rest * 10 / bottom) as u8);
            rest = rest * 10 % bottom;
        }
        (digits, point, rest != 0)
    }
}

/// `bottom` is positive.
#[inline(always)]
fn rounded_quotient(top: i128, bottom: i128, rounding: Rounding) -> i128 {
    let (floor, rest) = match (i64::try_from(top), i64::try_from(bottom)) {
        _ if bottom & (bottom - 1) == 0 => (top >> bottom.trailing_zeros(), top & (bottom - 1)),
        (Ok(top), Ok(bottom)) => (top.div_euclid(bottom).into(), top.rem_euclid(bottom).into()),
        _ => (top.div_euclid(bottom), top.rem_euclid(bottom)),
    };
    let up = match rounding {
        Rounding::Floor => false,
        Rounding::Ceil => rest != 0,
        Rounding::Nearest => rest > bottom - rest || (rest == bottom - rest && top > 0),
    };
    floor + i128::from(up)
}
