//! Exact fractions of any length, for probabilities and means.
//!
//! Their denominators are products of the sizes of dice and decks. Keeping those as powers of primes
//! lets a sum find its common denominator without a division.

use std::cmp::Ordering;
use std::sync::Arc;

use num_bigint::{BigInt, BigUint, Sign};
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};
use smallvec::SmallVec;

use super::Number;

/// It need not be in lowest terms.
#[derive(Clone, Debug, Default)]
pub struct BigFraction {
    numerator: BigInt,
    denominator: Factored,
}

/// A whole number of at least 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Factored {
    /// Each prime below 256 that divides it, ascending, and how often.
    powers: SmallVec<[(u8, u32); 4]>,
    /// What is left, unless that is 1.
    rough: Option<Arc<BigUint>>,
}

/// Euclid's way, which takes only a few steps where the two have most of their factors in common.
fn gcd(mut a: BigUint, mut b: BigUint) -> BigUint {
    while !b.is_zero() {
        (a, b) = (b.clone(), a % b);
    }
    a
}

fn log2(value: &BigUint) -> f64 {
    let dropped = value.bits().saturating_sub(64);
    libm::log2((value >> dropped).to_f64().unwrap_or(0.0)) + dropped as f64
}

fn multiply_by_power(value: &mut BigInt, prime: u8, exponent: u32) {
    match u64::from(prime).checked_pow(exponent) {
        Some(1) => {}
        Some(power) => *value *= power,
        None if prime == 2 => *value <<= exponent,
        None => *value *= BigInt::from(prime).pow(exponent),
    }
}

/// Divides by a prime as often as it goes, up to `most` times, and says how often that was.
fn divide_out(value: &mut BigUint, prime: u8, most: u32) -> u32 {
    let (mut count, widest) = (0, u64::MAX.ilog(prime.into()));
    for step in [1, widest, 1] {
        let (power, before) = (u64::from(prime).pow(step), count);
        // One division settles the usual case, in which the prime is no factor.
        let rounds = if count == 0 { 1 } else { u32::MAX };
        while most - count >= step
            && (count - before) / step < rounds
            && (&*value % power).is_zero()
        {
            *value /= power;
            count += step;
        }
        if count == 0 {
            break;
        }
    }
    count
}

impl Factored {
    pub fn new(value: impl Into<BigUint>) -> Self {
        let (mut rest, mut powers): (BigUint, _) = (value.into(), SmallVec::new());
        let is_prime =
            |&odd: &u8| [2, 3, 5, 7, 11, 13].iter().all(|&it| odd == it || odd % it != 0);
        for prime in (2..=u8::MAX).filter(is_prime) {
            if rest.is_one() {
                break;
            }
            powers.extend(
                Some((prime, divide_out(&mut rest, prime, u32::MAX))).filter(|it| it.1 > 0),
            );
        }
        Self { powers, rough: (!rest.is_one()).then(|| Arc::new(rest)) }
    }

    fn exponent(&self, prime: u8) -> u32 {
        self.powers.iter().find(|(own, _)| *own == prime).map_or(0, |(_, exponent)| *exponent)
    }

    fn raise(&mut self, prime: u8, by: u32) {
        match self.powers.binary_search_by_key(&prime, |(own, _)| *own) {
            Ok(at) => self.powers[at].1 += by,
            Err(at) => self.powers.insert(at, (prime, by)),
        }
    }

    fn multiply(&mut self, other: &Self) {
        other.powers.iter().for_each(|&(prime, by)| self.raise(prime, by));
        self.rough = match (self.rough.take(), &other.rough) {
            (Some(own), Some(other)) => Some(Arc::new(&*own * &**other)),
            (own, other) => own.or_else(|| other.clone()),
        };
    }

    fn rough(&self) -> BigUint {
        self.rough.as_deref().cloned().unwrap_or_else(BigUint::one)
    }

    fn log2(&self) -> f64 {
        let powers =
            self.powers.iter().map(|&(prime, count)| libm::log2(prime.into()) * f64::from(count));
        powers.sum::<f64>() + self.rough.as_deref().map_or(0.0, log2)
    }

    fn value(&self) -> BigInt {
        let mut value = self.rough().into();
        self.powers.iter().for_each(|&(prime, count)| multiply_by_power(&mut value, prime, count));
        value
    }
}

impl From<u128> for BigFraction {
    fn from(whole: u128) -> Self {
        Self { numerator: whole.into(), denominator: Factored::default() }
    }
}

impl From<&BigRational> for BigFraction {
    fn from(ratio: &BigRational) -> Self {
        let denominator = Factored::new(ratio.denom().magnitude().clone());
        Self { numerator: ratio.numer().clone(), denominator }
    }
}

impl BigFraction {
    /// There is none for a double.
    pub fn of(number: Number) -> Option<Self> {
        let (numerator, denominator) = number.as_fraction()?;
        Some(Self { numerator: numerator.into(), denominator: Factored::new(denominator as u64) })
    }

    pub fn is_zero(&self) -> bool {
        self.numerator.is_zero()
    }

    /// About those of its longer part.
    pub fn bits(&self) -> u64 {
        self.numerator.bits().max(self.denominator.log2() as u64)
    }

    /// About the steps that adding it takes.
    pub fn cost(&self) -> u64 {
        let rough = self.denominator.rough.as_ref().map_or(0, |it| 4 + it.bits() / 64);
        60 + self.numerator.bits() / 32 + 8 * rough * rough
    }

    pub fn over(mut self, divisor: &Factored) -> Self {
        self.denominator.multiply(divisor);
        self
    }

    pub fn times(&self, other: &Self) -> Self {
        let numerator = &self.numerator * &other.numerator;
        Self { numerator, denominator: self.denominator.clone() }.over(&other.denominator)
    }

    pub fn add(&mut self, other: &Self) {
        self.add_times(other, 1);
    }

    pub fn add_times(&mut self, other: &Self, times: u128) {
        if self.is_zero() {
            self.denominator.clone_from(&other.denominator);
        }
        let is_alike = self.denominator == other.denominator;
        if is_alike && times == 1 {
            return self.numerator += &other.numerator;
        }
        let mut added = &other.numerator * times;
        if !is_alike {
            self.align(&other.denominator, &mut added);
        }
        self.numerator += added;
    }

    /// Brings itself, and a numerator over `denominator`, to their least common denominator.
    fn align(&mut self, denominator: &Factored, numerator: &mut BigInt) {
        for &(prime, exponent) in &denominator.powers {
            if let Some(lacking @ 1..) = exponent.checked_sub(self.denominator.exponent(prime)) {
                multiply_by_power(&mut self.numerator, prime, lacking);
                self.denominator.raise(prime, lacking);
            }
        }
        for &(prime, exponent) in &self.denominator.powers {
            multiply_by_power(numerator, prime, exponent - denominator.exponent(prime));
        }
        if self.denominator.rough != denominator.rough {
            let (own, other) = (self.denominator.rough(), denominator.rough());
            let common = gcd(own.clone(), other.clone());
            let lacking = other / &common;
            *numerator *= BigInt::from(&own / common);
            self.denominator.rough = Some(Arc::new(own * &lacking));
            self.numerator *= BigInt::from(lacking);
        }
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        let mut difference = Self { numerator: -&other.numerator, ..other.clone() };
        difference.add(self);
        difference.numerator.sign().cmp(&Sign::NoSign)
    }

    /// 1 less this.
    pub fn complement(&self) -> Self {
        Self { numerator: self.denominator.value() - &self.numerator, ..self.clone() }
    }

    /// Its size, to a few digits.
    pub fn roughly(&self) -> f64 {
        libm::exp2(log2(self.numerator.magnitude()) - self.denominator.log2())
    }

    pub fn reduced(&self) -> BigRational {
        if self.is_zero() {
            return BigRational::zero();
        }
        let (mut top, mut bottom) = (self.numerator.magnitude().clone(), self.denominator.clone());
        for (prime, exponent) in &mut bottom.powers {
            *exponent -= divide_out(&mut top, *prime, *exponent);
        }
        if let Some(rough) = bottom.rough.take() {
            let common = gcd(top.clone(), BigUint::clone(&rough));
            (top, bottom.rough) = (top / &common, Some(Arc::new(&*rough / common)));
        }
        BigRational::new_raw(BigInt::from(top) * self.numerator.signum(), bottom.value())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::number::Generator;

    #[test]
    fn sums_and_quotients_agree_with_plain_rationals() {
        let mut generator = Generator::new(1);
        let divisors = [1, 2, 6, 36, 52, 51, 1 << 62, 1009, 1009 * 1013, 6u64.pow(24), 251];
        let (mut ours, mut plain) = (vec![BigFraction::from(1)], vec![BigRational::one()]);
        for _ in 0..300 {
            let [a, b] = [(); 2].map(|()| generator.up_to(ours.len() as u64 - 1) as usize);
            let (divisor, times) = (divisors[generator.up_to(10) as usize], generator.up_to(12));
            let mut sum = ours[a].clone().over(&Factored::new(divisor));
            sum.add_times(&ours[b], times.into());
            plain.push(&plain[a] / BigInt::from(divisor) + &plain[b] * BigInt::from(times));
            assert_eq!(sum.reduced().to_string(), plain[ours.len()].to_string());
            assert_eq!(sum.compare(&ours[a]), plain[ours.len()].cmp(&plain[a]));
            ours.push(sum);
        }
    }
}
