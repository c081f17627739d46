//! Logarithms and roots, rounded down exactly.

use num_bigint::BigUint;

use super::Number;

const TOO_LARGE: &str = "the answer does not fit an Int";

/// No Number reaches 2 to this power.
const MOST_BITS: i64 = 1024;

/// A double's estimate of a logarithm is within this share of it, with much to spare.
const ESTIMATE_ERROR: f64 = 1e-12;

impl Number {
    /// The greatest `k` for which `base ^ k <= self`. An error is a sentence for the script's author.
    pub fn floor_log(self, base: Number) -> Result<i64, &'static str> {
        if self.sign() <= 0 {
            return Err("`floor_log` needs a number above 0");
        }
        if base <= Number::ONE {
            return Err("`floor_log` needs a base above 1");
        }
        if let (Ok(whole @ 1..), Some(base)) = (self.floor(), base.as_int()) {
            return Ok(whole.ilog(base).into());
        }
        let estimate = self.close_ln() / base.close_ln();
        let doubt = estimate.abs() * ESTIMATE_ERROR;
        let (mut low, mut high) =
            ((estimate - doubt).floor() as i128, (estimate + doubt).floor() as i128);
        while low < high {
            let middle = high - (high - low) / 2;
            if power_is_at_most(base, middle, self) { low = middle } else { high = middle - 1 }
        }
        low.try_into().map_err(|_| TOO_LARGE)
    }

    /// The greatest `r` for which `r ^ degree <= self`.
    pub fn floor_root(self, degree: i64) -> Result<i64, &'static str> {
        if self.sign() < 0 {
            return Err("`floor_root` needs a number of at least 0");
        }
        if degree < 1 {
            return Err("`floor_root` needs a degree of at least 1");
        }
        if let (Ok(whole), 2) = (self.floor(), degree) {
            return Ok(whole.isqrt());
        }
        let (top, bottom) = self.terms();
        (top / bottom).nth_root(degree.min(MOST_BITS) as u32).try_into().map_err(|_| TOO_LARGE)
    }

    /// The logarithm of a positive Number, which keeps its digits even near 1.
    fn close_ln(self) -> f64 {
        match self.minus(Number::ONE).map(Number::to_f64) {
            Ok(above_one) if above_one.abs() < 0.5 => libm::log1p(above_one),
            _ => libm::log(self.to_f64()),
        }
    }

    /// The numerator and denominator of a Number that is not negative.
    fn terms(self) -> (BigUint, BigUint) {
        let big = |whole: i64| BigUint::from(whole.unsigned_abs());
        match self.as_binary() {
            Some((mantissa, exponent)) => {
                (big(mantissa) << exponent.max(0), big(1) << (-exponent).max(0))
            }
            None => (big(self.numerator), big(self.denominator)),
        }
    }
}

/// The power may have more digits than memory holds, so it is bounded from both sides with twice
/// as many bits each time, until the bounds agree on the answer.
fn power_is_at_most(base: Number, exponent: i128, limit: Number) -> bool {
    let ((mut top, mut bottom), (limit_top, limit_bottom)) = (base.terms(), limit.terms());
    if exponent < 0 {
        std::mem::swap(&mut top, &mut bottom);
    }
    let (exponent, mut bits) = (exponent.unsigned_abs(), 128);
    loop {
        let holds = |leans_up: bool| {
            let left = Rounded::power(&top, exponent, &limit_bottom, bits, leans_up);
            left.is_at_most(&Rounded::power(&bottom, exponent, &limit_top, bits, !leans_up))
        };
        match (holds(true), holds(false)) {
            (true, _) => return true,
            (_, false) => return false,
            _ => bits *= 2,
        }
    }
}

/// `mantissa * 2 ^ shift`, which is positive.
struct Rounded {
    mantissa: BigUint,
    shift: u128,
}

impl Rounded {
    /// `base ^ exponent * factor`, rounded up or down to about so many bits at each step.
    fn power(base: &BigUint, exponent: u128, factor: &BigUint, bits: u64, up: bool) -> Self {
        let (mut mantissa, mut shift) = (BigUint::from(1u8), 0);
        for bit in (0..u128::BITS - exponent.leading_zeros()).rev() {
            mantissa = &mantissa * &mantissa;
            if exponent >> bit & 1 == 1 {
                mantissa *= base;
            }
            let cut = mantissa.bits().saturating_sub(bits);
            let is_inexact = mantissa.trailing_zeros().is_some_and(|zeros| zeros < cut);
            mantissa = (mantissa >> cut) + u8::from(up && is_inexact);
            shift = 2 * shift + u128::from(cut);
        }
        Self { mantissa: mantissa * factor, shift }
    }

    fn is_at_most(&self, other: &Self) -> bool {
        let [length, other_length] =
            [self, other].map(|it| it.shift + u128::from(it.mantissa.bits()));
        if length != other_length {
            return length < other_length;
        }
        let common = self.shift.min(other.shift);
        &self.mantissa << (self.shift - common) <= &other.mantissa << (other.shift - common)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ratio(top: i64, bottom: i64) -> Number {
        Number::ratio(top.into(), bottom.into()).unwrap()
    }

    #[test]
    fn a_logarithm_changes_exactly_at_each_power() {
        for (top, bottom) in [(2i64, 1i64), (10, 1), (3, 2), (11, 10), (7, 3)] {
            for k in (1..).take_while(|&k| top.checked_pow(k).is_some()) {
                let (base, high, low, k) =
                    (ratio(top, bottom), top.pow(k), bottom.pow(k), i64::from(k));
                assert_eq!(ratio(high, low).floor_log(base), Ok(k));
                assert_eq!(ratio(high - 1, low).floor_log(base), Ok(k - 1));
                assert_eq!(ratio(low, high).floor_log(base), Ok(-k));
                assert_eq!(ratio(low, high + 1).floor_log(base), Ok(-k - 1));
            }
        }
    }

    #[test]
    fn a_logarithm_takes_doubles_and_bases_near_one() {
        let double = |it| Number::from_f64(it).unwrap();
        assert_eq!(double(2f64.powi(1000)).floor_log(2.into()), Ok(1000));
        assert_eq!(double(2f64.powi(1000).next_down()).floor_log(2.into()), Ok(999));
        assert_eq!(Number::ONE.floor_log(ratio(3, 2)), Ok(0));
        // ln 2 / ln(1 + e) is ln 2 / e + ln 2 / 2, less a trifle: 693147180559945309.417 + 0.347.
        let base = ratio(10i64.pow(18) + 1, 10i64.pow(18));
        assert_eq!(Number::from(2).floor_log(base), Ok(693_147_180_559_945_309));
        assert_eq!(double(1e300).floor_log(base), Err(TOO_LARGE));
    }

    #[test]
    fn a_root_changes_exactly_at_each_power() {
        for degree in 1..=62u32 {
            for root in [2i64, 3, 10, 1000, 2_097_151, 3_037_000_499] {
                let Some(power) = root.checked_pow(degree) else { continue };
                assert_eq!(Number::from(power).floor_root(degree.into()), Ok(root));
                assert_eq!(Number::from(power - 1).floor_root(degree.into()), Ok(root - 1));
            }
        }
        assert_eq!(ratio(1, 2).floor_root(3), Ok(0));
        assert_eq!(Number::from(i64::MAX).floor_root(i64::MAX), Ok(1));
    }
}
