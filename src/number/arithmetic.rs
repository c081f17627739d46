//! Arithmetic on Numbers: exact while the result fits, and in doubles after that.
//!
//! The functions of doubles come from `libm`, not the platform, so every machine agrees.

use super::{Number, NumberFault};

type Outcome = Result<Number, NumberFault>;

impl Number {
    /// Both numerators over their common denominator, which comes last.
    #[inline]
    fn aligned(self, other: Number) -> Option<(i128, i128, i128)> {
        let ((a, b), (c, d)) = (self.as_fraction()?, other.as_fraction()?);
        let [a, b, c, d] = [a, b, c, d].map(i128::from);
        Some(if b == d { (a, c, b) } else { (a * d, c * b, b * d) })
    }

    #[inline]
    fn whole_with(self, other: Number, operation: fn(i64, i64) -> Option<i64>) -> Option<Number> {
        if self.denominator != 1 || other.denominator != 1 {
            return None;
        }
        operation(self.numerator, other.numerator).map(Number::from)
    }

    #[inline]
    pub fn plus(self, other: Number) -> Outcome {
        if let Some(sum) = self.whole_with(other, i64::checked_add) {
            return Ok(sum);
        }
        match self.aligned(other) {
            Some((left, right, bottom)) => Number::ratio(left + right, bottom),
            None => Number::from_f64(self.to_f64() + other.to_f64()),
        }
    }

    #[inline]
    pub fn minus(self, other: Number) -> Outcome {
        if let Some(difference) = self.whole_with(other, i64::checked_sub) {
            return Ok(difference);
        }
        match self.aligned(other) {
            Some((left, right, bottom)) => Number::ratio(left - right, bottom),
            None => Number::from_f64(self.to_f64() - other.to_f64()),
        }
    }

    #[inline]
    pub fn times(self, other: Number) -> Outcome {
        if let Some(product) = self.whole_with(other, i64::checked_mul) {
            return Ok(product);
        }
        match (self.as_fraction(), other.as_fraction()) {
            (Some((a, b)), Some((c, d))) => {
                Number::ratio(i128::from(a) * i128::from(c), i128::from(b) * i128::from(d))
            }
            _ => Number::from_f64(self.to_f64() * other.to_f64()),
        }
    }

    #[inline]
    pub fn divide(self, divisor: Number) -> Outcome {
        match self.aligned(divisor.not_zero()?) {
            Some((left, right, _)) => Number::ratio(left, right),
            None => Number::from_f64(self.to_f64() / divisor.to_f64()),
        }
    }

    pub fn floor_divide(self, divisor: Number) -> Result<i64, NumberFault> {
        match self.aligned(divisor.not_zero()?) {
            Some((left, right, _)) => {
                let quotient = (left * right.signum()).div_euclid(right.abs());
                i64::try_from(quotient).map_err(|_| NumberFault::Overflow)
            }
            None => self.divide(divisor).map_err(|_| NumberFault::Overflow)?.floor(),
        }
    }

    /// Takes the divisor's sign.
    pub fn remainder(self, divisor: Number) -> Outcome {
        if let Some((left, right, bottom)) = self.aligned(divisor.not_zero()?) {
            let rest = left % right;
            return Number::ratio(
                if rest != 0 && (rest < 0) != (right < 0) { rest + right } else { rest },
                bottom,
            );
        }
        let right = divisor.to_f64();
        let rest = libm::fmod(self.to_f64(), right);
        Number::from_f64(if rest != 0.0 && (rest < 0.0) != (right < 0.0) {
            rest + right
        } else {
            rest
        })
    }

    pub fn power(self, exponent: Number) -> Outcome {
        if exponent.sign() < 0 {
            self.not_zero()?;
        }
        let Some((whole, 1)) = exponent.as_fraction() else {
            return Number::from_f64(libm::pow(self.to_f64(), exponent.to_f64()));
        };
        if let Some((top, bottom)) = self.as_fraction()
            && let Some(top) = wide_power(top, whole.unsigned_abs())
            && let Some(bottom) = wide_power(bottom, whole.unsigned_abs())
        {
            let (negative, top, bottom) = (top < 0, top.unsigned_abs(), bottom.unsigned_abs());
            let (top, bottom) = if whole < 0 { (bottom, top) } else { (top, bottom) };
            return Number::of_lowest_terms(negative, top, bottom);
        }
        // A large exponent loses its last bit as a double, and that bit decides the sign.
        let size = libm::pow(self.to_f64().abs(), whole as f64);
        Number::from_f64(if self.sign() < 0 && whole % 2 != 0 { -size } else { size })
    }

    #[inline]
    pub fn negate(self) -> Number {
        match self.numerator.checked_neg() {
            Some(numerator) if self.denominator != 0 => Number { numerator, ..self },
            _ => Number::from_finite(-self.to_f64()),
        }
    }

    #[inline]
    pub fn abs(self) -> Number {
        if self.sign() < 0 { self.negate() } else { self }
    }

    pub fn sqrt(self) -> Outcome {
        Number::from_f64(libm::sqrt(self.to_f64()))
    }

    pub fn ln(self) -> Outcome {
        Number::from_f64(libm::log(self.to_f64()))
    }

    pub fn exp(self) -> Outcome {
        Number::from_f64(libm::exp(self.to_f64()))
    }

    #[inline]
    fn not_zero(self) -> Outcome {
        if self.numerator == 0 { Err(NumberFault::DivisionByZero) } else { Ok(self) }
    }
}

fn wide_power(base: i64, exponent: u64) -> Option<i128> {
    i128::from(base).checked_pow(super::int::small_exponent(exponent))
}
