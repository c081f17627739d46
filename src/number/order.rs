//! Numbers compare and hash by their exact values, whichever form they have.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use super::Number;

impl Ord for Number {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (self.as_fraction(), other.as_fraction()) {
            (Some((a, b)), Some((c, d))) if b == d => a.cmp(&c),
            (Some((a, b)), Some((c, d))) => {
                (i128::from(a) * i128::from(d)).cmp(&(i128::from(c) * i128::from(b)))
            }
            _ => compare_with_a_double(*self, *other),
        }
    }
}

fn compare_with_a_double(left: Number, right: Number) -> Ordering {
    // Rounding keeps order, so only a fraction that rounds to the double needs a closer look.
    left.to_f64().total_cmp(&right.to_f64()).then_with(|| {
        match (left.as_fraction(), right.as_binary(), left.as_binary(), right.as_fraction()) {
            (Some(fraction), Some(double), ..) => compare_neighbours(fraction, double),
            (.., Some(double), Some(fraction)) => compare_neighbours(fraction, double).reverse(),
            _ => Ordering::Equal,
        }
    })
}

/// The two are nearly equal, so the shifted side is no larger than the other, which fits.
fn compare_neighbours((top, bottom): (i64, i64), (mantissa, exponent): (i64, i32)) -> Ordering {
    let (left, right) = (i128::from(top), i128::from(mantissa) * i128::from(bottom));
    if exponent >= 0 { left.cmp(&(right << exponent)) } else { (left << -exponent).cmp(&right) }
}

impl PartialOrd for Number {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        if (self.denominator == 0) == (other.denominator == 0) {
            return self.to_words() == other.to_words();
        }
        compare_with_a_double(*self, *other).is_eq()
    }
}

impl Eq for Number {}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.as_int() {
            Some(whole) => whole.hash(state),
            None => self.to_f64().to_bits().hash(state),
        }
    }
}
