//! Values of the form `v + d₀·k₀ + d₁·k₁ + …`, and the bound on `k₀` that keeps them in line.
//!
//! `k₀` counts the repeats of the block being probed. The others count those of the jumps inside it,
//! whose lengths are known.

/// How deeply jumps nest: seconds in minutes, hours, days, weeks and years.
pub const DEPTH: usize = 7;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Affine {
    pub base: i128,
    pub slopes: [i128; DEPTH],
}

impl From<i64> for Affine {
    fn from(value: i64) -> Self {
        Self::constant(value.into())
    }
}

impl Affine {
    pub fn constant(base: i128) -> Self {
        Self { base, slopes: [0; DEPTH] }
    }

    pub fn as_constant(&self) -> Option<i64> {
        (self.slopes == [0; DEPTH]).then(|| self.base.try_into().ok())?
    }

    fn zip(&self, other: &Affine, combine: impl Fn(i128, i128) -> Option<i128>) -> Option<Affine> {
        let mut combined = Affine::constant(combine(self.base, other.base)?);
        for (depth, slope) in combined.slopes.iter_mut().enumerate() {
            *slope = combine(self.slopes[depth], other.slopes[depth])?;
        }
        Some(combined)
    }

    pub fn plus(&self, other: &Affine) -> Option<Affine> {
        self.zip(other, i128::checked_add)
    }

    pub fn minus(&self, other: &Affine) -> Option<Affine> {
        self.zip(other, i128::checked_sub)
    }

    pub fn shifted(&self, by: i128) -> Option<Affine> {
        Some(Affine { base: self.base.checked_add(by)?, ..*self })
    }

    pub fn scaled(&self, factor: i128) -> Option<Affine> {
        self.zip(self, |part, _| if part == 0 { Some(0) } else { part.checked_mul(factor) })
    }

    /// One side must be constant.
    pub fn times(&self, other: &Affine) -> Option<Affine> {
        match other.as_constant() {
            Some(factor) => self.scaled(factor.into()),
            None => other.scaled(self.as_constant()?.into()),
        }
    }
}

pub fn gcd(a: i128, b: i128) -> i128 {
    let (mut a, mut b) = (a.unsigned_abs(), b.unsigned_abs());
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a.try_into().unwrap_or(1)
}

/// An exact Number whose numerator varies.
#[derive(Clone, Copy)]
pub struct Ratio {
    pub numerator: Affine,
    /// Positive.
    pub denominator: i128,
}

impl Ratio {
    pub fn reduced(numerator: Affine, denominator: i128) -> Option<Ratio> {
        let common = numerator
            .slopes
            .iter()
            .fold(gcd(numerator.base, denominator), |common, &slope| gcd(common, slope));
        let common = common.checked_mul(denominator.signum()).filter(|&common| common != 0)?;
        Some(Ratio {
            numerator: numerator.zip(&numerator, |part, _| part.checked_div(common))?,
            denominator: denominator / common,
        })
    }

    /// This plus `sign` times the other.
    pub fn combined(&self, sign: i128, other: &Ratio) -> Option<Ratio> {
        let common = gcd(self.denominator, other.denominator);
        let (own, others) = (other.denominator / common, self.denominator / common);
        let numerator =
            self.numerator.scaled(own)?.plus(&other.numerator.scaled(sign * others)?)?;
        Ratio::reduced(numerator, self.denominator.checked_mul(own)?)
    }
}

/// The values that the counts take.
pub struct Counts {
    /// `k₀` is below this. Each requirement may lower it.
    pub repeats: i128,
    /// The greatest value of each inner count. The first entry is unused.
    pub last: [i128; DEPTH],
}

impl Counts {
    /// The least value over the inner counts, with `k₀` at 0.
    fn least(&self, value: &Affine) -> Option<i128> {
        let mut falling =
            value.slopes.iter().zip(self.last).skip(1).filter(|(slope, _)| **slope < 0);
        falling.try_fold(value.base, |least, (slope, last)| {
            least.checked_add(slope.checked_mul(last)?)
        })
    }

    /// For how many repeats the value stays at 0 or above.
    fn lasts(&self, value: &Affine) -> i128 {
        match (self.least(value), value.slopes[0]) {
            (Some(0..), 0..) => i128::MAX,
            (Some(least @ 0..), slope) => (least.unsigned_abs() / slope.unsigned_abs())
                .saturating_add(1)
                .try_into()
                .unwrap_or(i128::MAX),
            _ => 0,
        }
    }

    pub fn require_nonnegative(&mut self, value: &Affine) -> Option<()> {
        self.repeats = self.repeats.min(self.lasts(value));
        (self.repeats > 0).then_some(())
    }

    pub fn require_within(&mut self, value: &Affine, low: i128, high: i128) -> Option<()> {
        self.require_nonnegative(&value.shifted(low.checked_neg()?)?)?;
        self.require_nonnegative(&Affine::constant(high).minus(value)?)
    }

    /// The value, which must always fit an Int.
    pub fn word(&mut self, value: Affine) -> Option<Affine> {
        if value.as_constant().is_none() {
            self.require_within(&value, i64::MIN.into(), i64::MAX.into())?;
        }
        Some(value)
    }

    /// Whether `a <= b`, which must always be the same.
    pub fn at_most(&mut self, a: &Affine, b: &Affine) -> Option<bool> {
        let holds = a.base <= b.base;
        if a.slopes != b.slopes {
            self.require_nonnegative(&if holds {
                b.minus(a)?
            } else {
                a.minus(b)?.shifted(-1)?
            })?;
        }
        Some(holds)
    }

    /// The sign of `a - b`, which must always be the same.
    pub fn order(&mut self, a: &Affine, b: &Affine) -> Option<i64> {
        match a.base.cmp(&b.base) {
            std::cmp::Ordering::Less => self.at_most(b, a).map(|_| -1),
            std::cmp::Ordering::Greater => self.at_most(a, b).map(|_| 1),
            std::cmp::Ordering::Equal => self.at_most(a, b).and(self.at_most(b, a)).map(|_| 0),
        }
    }

    /// The lesser and the greater, which must always be the same two.
    pub fn sorted(&mut self, a: Affine, b: Affine) -> Option<(Affine, Affine)> {
        let (up, down) = (b.minus(&a)?, a.minus(&b)?);
        let (pair, gap) =
            if self.lasts(&up) >= self.lasts(&down) { ((a, b), up) } else { ((b, a), down) };
        self.require_nonnegative(&gap).map(|()| pair)
    }

    /// The quotient, rounded down, and the remainder. A count that does not move the value by a
    /// multiple of the divisor must leave the quotient alone.
    pub fn divide(&mut self, value: &Affine, divisor: i128) -> Option<(Affine, Affine)> {
        if divisor < 0 {
            let (quotient, remainder) = self.divide(&value.scaled(-1)?, -divisor)?;
            return Some((quotient, remainder.scaled(-1)?));
        }
        let mut quotient = Affine::constant(value.base.checked_div_euclid(divisor)?);
        for (whole, &slope) in
            quotient.slopes.iter_mut().zip(&value.slopes).filter(|(_, slope)| **slope != 0)
        {
            *whole = if slope % divisor == 0 { slope / divisor } else { 0 };
        }
        let remainder = value.minus(&quotient.scaled(divisor)?)?;
        self.require_within(&remainder, 0, divisor - 1)?;
        Some((quotient, remainder))
    }
}
