//! Checked `Int` arithmetic, the exact `Number`, and the seeded generator.

mod arithmetic;
mod big;
mod decimal;
mod generator;
pub mod int;
mod order;
mod powers;
mod rounding;
#[cfg(test)]
mod tests;
pub mod unreduced;

pub use big::{BigFraction, Factored};
pub use generator::Generator;
pub use rounding::Rounding;

/// A fraction in lowest terms with a positive denominator, or, where the denominator is 0, the
/// bits of a finite double that is not negative zero.
#[derive(Clone, Copy, Debug)]
pub struct Number {
    numerator: i64,
    denominator: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberFault {
    Overflow,
    DivisionByZero,
    NegativeExponent,
    /// An infinity or NaN.
    NotFinite,
}

/// A double holds every whole number up to this one.
const EXACT_IN_A_DOUBLE: u128 = 1 << f64::MANTISSA_DIGITS;

impl From<i64> for Number {
    #[inline]
    fn from(whole: i64) -> Self {
        Self { numerator: whole, denominator: 1 }
    }
}

impl Number {
    pub const ZERO: Self = Self { numerator: 0, denominator: 1 };
    pub const ONE: Self = Self { numerator: 1, denominator: 1 };

    /// The fraction if its lowest terms fit, and otherwise the nearest double.
    pub fn ratio(numerator: i128, denominator: i128) -> Result<Self, NumberFault> {
        if denominator == 0 {
            return Err(NumberFault::DivisionByZero);
        }
        let negative = (numerator < 0) != (denominator < 0);
        let (top, bottom) = lowest_terms(numerator.unsigned_abs(), denominator.unsigned_abs());
        Self::of_lowest_terms(negative, top, bottom)
    }

    /// As `ratio`, for terms that have no common factor.
    #[inline]
    fn of_lowest_terms(negative: bool, top: u128, bottom: u128) -> Result<Self, NumberFault> {
        let signed =
            if negative { 0i128.checked_sub_unsigned(top) } else { i128::try_from(top).ok() };
        match (signed.and_then(|top| i64::try_from(top).ok()), i64::try_from(bottom)) {
            (Some(numerator), Ok(denominator)) => Ok(Self { numerator, denominator }),
            _ => Self::from_f64(nearest_double(negative, top, bottom)),
        }
    }

    #[inline]
    pub fn from_f64(double: f64) -> Result<Self, NumberFault> {
        if !double.is_finite() {
            return Err(NumberFault::NotFinite);
        }
        Ok(Self::from_finite(double))
    }

    #[inline]
    fn from_finite(double: f64) -> Self {
        // Adding zero turns negative zero into zero.
        Self { numerator: (double + 0.0).to_bits() as i64, denominator: 0 }
    }

    /// The nearest double, ties to even.
    #[inline]
    pub fn to_f64(self) -> f64 {
        match self.denominator {
            0 => f64::from_bits(self.numerator as u64),
            1 => self.numerator as f64,
            bottom => nearest_double(
                self.numerator < 0,
                self.numerator.unsigned_abs().into(),
                bottom as u128,
            ),
        }
    }

    /// The lowest terms, unless this is a double.
    #[inline]
    pub fn as_fraction(self) -> Option<(i64, i64)> {
        (self.denominator != 0).then_some((self.numerator, self.denominator))
    }

    /// The Int with the same value, if there is one. A double may have one too.
    #[inline]
    pub fn as_int(self) -> Option<i64> {
        match self.denominator {
            1 => Some(self.numerator),
            0 => self.floor().ok().filter(|&whole| whole as f64 == self.to_f64()),
            _ => None,
        }
    }

    #[inline]
    pub fn to_words(self) -> [i64; 2] {
        [self.numerator, self.denominator]
    }

    /// The words may be of a fraction that is not in lowest terms.
    #[inline]
    pub fn from_words([numerator, denominator]: [i64; 2]) -> Self {
        if denominator <= 1 {
            return Self { numerator, denominator };
        }
        let common = int::gcd_u64(numerator.unsigned_abs(), denominator as u64) as i64;
        match common {
            1 => Self { numerator, denominator },
            _ => Self { numerator: numerator / common, denominator: denominator / common },
        }
    }

    /// -1, 0 or 1.
    #[inline]
    pub fn sign(self) -> i64 {
        // A double's sign is its highest bit too.
        self.numerator.signum()
    }

    /// For a double, `(m, e)` such that it is exactly `m * 2^e`, with `m` odd or 0.
    pub fn as_binary(self) -> Option<(i64, i32)> {
        if self.denominator != 0 {
            return None;
        }
        let (stored, field) =
            (self.numerator & ((1 << 52) - 1), (self.numerator >> 52) as i32 & 0x7ff);
        let (mantissa, exponent) =
            if field == 0 { (stored, -1074) } else { (stored | 1 << 52, field - 1075) };
        if mantissa == 0 {
            return Some((0, 0));
        }
        let zeros = mantissa.trailing_zeros();
        Some((self.sign() * (mantissa >> zeros), exponent + zeros as i32))
    }
}

#[inline]
fn lowest_terms(top: u128, bottom: u128) -> (u128, u128) {
    if let (Ok(top), Ok(bottom)) = (u64::try_from(top), u64::try_from(bottom)) {
        return match int::gcd_u64(top, bottom) {
            1 => (top.into(), bottom.into()),
            common => ((top / common).into(), (bottom / common).into()),
        };
    }
    let common = int::gcd_u128(top, bottom);
    (top / common, bottom / common)
}

/// `top / bottom`, correctly rounded. Neither is above 2^127.
fn nearest_double(negative: bool, top: u128, bottom: u128) -> f64 {
    let size = if top <= EXACT_IN_A_DOUBLE && bottom <= EXACT_IN_A_DOUBLE {
        top as i64 as f64 / bottom as i64 as f64
    } else {
        // Divide until there are two bits to spare; the lowest then records whether any is left.
        let (mut quotient, mut rest, mut exponent) = (top / bottom, top % bottom, 0);
        while quotient < EXACT_IN_A_DOUBLE << 2 && rest != 0 {
            let shift = rest.leading_zeros().min(quotient.leading_zeros()).min(64);
            quotient = (quotient << shift) + (rest << shift) / bottom;
            rest = (rest << shift) % bottom;
            exponent -= shift as i32;
        }
        libm::scalbn((quotient | u128::from(rest != 0)) as f64, exponent)
    };
    if negative { -size } else { size }
}
