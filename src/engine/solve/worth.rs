//! What a state is worth: bounds on the goal under best play.

use std::cmp::Ordering;
use std::sync::Arc;

use crate::engine::walk::{Amounts, Full, Graph, StateId, exact_sum};
use crate::number::Number;
use crate::runtime::{Cell, Word};
use crate::types::Value;

/// A mean whose bounds are further apart than this share of it has not been settled.
const LOOSEST: f64 = 1e-6;

/// All the finite worths of one game are of one variant.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub enum Worth {
    Least,
    /// A goal of one word.
    Int(i64),
    Mean(f64),
    /// By word, which is the order in which values compare. A Number's second word is zero.
    Flat(Arc<Vec<Number>>),
    /// It holds a text or a collection, so no total is added to it.
    Deep(Arc<Value>),
    Greatest,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bounds {
    pub low: Worth,
    pub high: Worth,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Refused,
    /// No play from here is sure to end.
    Endless,
    /// The bounds differ by rounding, or where the value rests on endless play.
    Within(Bounds),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Max,
    Min,
}

impl Side {
    pub fn other(self) -> Self {
        if self == Side::Max { Side::Min } else { Side::Max }
    }

    pub fn sign(self) -> i64 {
        if self == Side::Max { 1 } else { -1 }
    }

    /// `Greater` if the first is better for this side.
    #[inline]
    pub fn compare(self, a: &Worth, b: &Worth) -> Ordering {
        let order = a.partial_cmp(b).unwrap_or(Ordering::Equal);
        if self == Side::Max { order } else { order.reverse() }
    }

    #[inline]
    pub fn prefers(self, a: &Worth, b: &Worth) -> bool {
        self.compare(a, b).is_gt()
    }

    pub fn worst(self) -> Worth {
        if self == Side::Max { Worth::Least } else { Worth::Greatest }
    }
}

impl Worth {
    #[inline]
    pub fn to_f64(&self) -> f64 {
        match self {
            Worth::Mean(mean) => *mean,
            Worth::Least => f64::NEG_INFINITY,
            _ => f64::INFINITY,
        }
    }

    #[inline]
    pub fn of_f64(mean: f64) -> Self {
        match mean {
            f64::NEG_INFINITY => Worth::Least,
            f64::INFINITY => Worth::Greatest,
            _ => Worth::Mean(mean),
        }
    }

    /// One that is no mean.
    #[inline]
    pub fn plus(&self, amounts: &Amounts) -> Result<Self, Full> {
        let sum = match self {
            _ if amounts.is_zero() => Some(self.clone()),
            Worth::Int(goal) => {
                amounts.first().as_int().and_then(|it| goal.checked_add(it)).map(Worth::Int)
            }
            Worth::Flat(numbers) => {
                let mut numbers = Vec::clone(numbers);
                for (word, amount) in amounts.iter() {
                    numbers[word] = exact_sum(numbers[word], amount).ok_or(Full::Unsure)?;
                }
                Some(Worth::Flat(Arc::new(numbers)))
            }
            _ => Some(self.clone()),
        };
        sum.ok_or(Full::Unsure)
    }

    /// The goal, from one that is finite and no mean.
    pub fn to_value(&self, graph: &Graph) -> Result<Value, Full> {
        let word = |(at, cell): (usize, &Cell), numbers: &[Number]| match cell {
            Cell::Denominator => numbers[at - 1].to_words()[1],
            _ => numbers[at].to_words()[0],
        };
        match self {
            Worth::Int(goal) => graph.outcome_of(&[*goal]),
            Worth::Flat(numbers) => {
                let cells = graph.outcome_type().1.iter().enumerate();
                graph.outcome_of(&cells.map(|cell| word(cell, numbers)).collect::<Vec<_>>())
            }
            Worth::Deep(value) => Ok(Value::clone(value)),
            _ => unreachable!("this is no goal's value"),
        }
    }
}

/// A goal that has a mean, from its words.
pub fn number_of(words: &[Word]) -> Number {
    if let &[numerator, denominator] = words {
        Number::from_words([numerator, denominator])
    } else {
        words[0].into()
    }
}

/// The doubles at or just below and above a number.
#[inline]
pub fn enclose(number: Number) -> [f64; 2] {
    let nearest = number.to_f64();
    let fits =
        |(top, bottom): (i64, i64)| top.unsigned_abs() <= 1 << 53 && bottom.count_ones() == 1;
    if number.as_fraction().is_none_or(fits) {
        [nearest; 2]
    } else {
        [nearest.next_down(), nearest.next_up()]
    }
}

/// A sum that is never above the true one. Knuth's two-sum tells which way it was rounded.
#[inline]
pub fn add_down(a: f64, b: f64) -> f64 {
    let sum = a + b;
    if !sum.is_finite() {
        return if a == f64::INFINITY && b.is_finite() { sum } else { f64::NEG_INFINITY };
    }
    let part = sum - a;
    // This is `next_down` without a branch, which would be guessed wrong half the time.
    let was_rounded_up = i64::from((a - (sum - part)) + (b - part) < 0.0);
    let bits = sum.to_bits().cast_signed();
    f64::from_bits((bits - was_rounded_up * (bits >> 63 | 1)).cast_unsigned())
}

/// A mean that is never above the true one, of values with their probabilities. It sums their
/// distances from the first, so equal values have just that mean.
#[inline(always)]
pub fn mean_down(mut outcomes: impl Iterator<Item = (f64, f64)>) -> f64 {
    let Some((first, _)) = outcomes.next() else { return f64::NEG_INFINITY };
    let (mut sum, mut spread, mut count, mut least, mut greatest) = (0.0, 0.0, 4.0, first, first);
    for (value, probability) in outcomes {
        let term = probability * (value - first);
        (sum, spread, count) = (sum + term, spread + term.abs(), count + 1.0);
        least = if value < least { value } else { least };
        greatest = if value > greatest { value } else { greatest };
    }
    // It is twice what the sum can be out by, which covers the rounding of taking it away.
    let error = count * (f64::EPSILON * spread + f64::MIN_POSITIVE);
    if !error.is_finite() {
        return if greatest == f64::INFINITY && least > f64::NEG_INFINITY {
            greatest
        } else {
            least
        };
    }
    add_down(first, sum - error).max(least)
}

impl Bounds {
    pub fn exactly(worth: Worth) -> Self {
        Self { low: worth.clone(), high: worth }
    }

    pub fn of_end(graph: &Graph, end: StateId, is_mean: bool) -> Result<Self, Full> {
        let cells = graph.outcome_type().1;
        if cells.iter().any(|cell| cell.is_handle()) {
            return Ok(Self::exactly(Worth::Deep(Arc::new(
                graph.outcome(end, &Amounts::default())?,
            ))));
        }
        let words = graph.outcome_words(end)?;
        let number = |(at, cell): (usize, &Cell)| match cell {
            Cell::Numerator => number_of(&words[at..at + 2]),
            Cell::Denominator => Number::ZERO,
            _ => words[at].into(),
        };
        Ok(match words[..] {
            _ if is_mean => {
                let [low, high] = enclose(number_of(&words)).map(Worth::of_f64);
                Self { low, high }
            }
            [goal] => Self::exactly(Worth::Int(goal)),
            _ => {
                Self::exactly(Worth::Flat(Arc::new(cells.iter().enumerate().map(number).collect())))
            }
        })
    }

    /// What this side can be sure of.
    #[inline]
    pub fn sure_for(&self, side: Side) -> &Worth {
        if side == Side::Max { &self.low } else { &self.high }
    }

    pub fn from_sides(side: Side, sure: Worth, hoped: Worth) -> Self {
        if side == Side::Max {
            Self { low: sure, high: hoped }
        } else {
            Self { low: hoped, high: sure }
        }
    }

    #[inline]
    pub fn plus(&self, amounts: &Amounts) -> Result<Self, Full> {
        if amounts.is_zero() {
            return Ok(self.clone());
        }
        let is_mean = |worth: &Worth| matches!(worth, Worth::Mean(_));
        if !is_mean(&self.low) && !is_mean(&self.high) {
            return Ok(Self { low: self.low.plus(amounts)?, high: self.high.plus(amounts)? });
        }
        let [low, high] = enclose(amounts.first());
        let (low, high) = (add_down(self.low.to_f64(), low), -add_down(-self.high.to_f64(), -high));
        Ok(Self { low: Worth::of_f64(low), high: Worth::of_f64(high) })
    }

    /// Takes in another move of this side's.
    #[inline]
    pub fn offer(&mut self, other: Self, side: Side) {
        if side.prefers(&other.low, &self.low) {
            self.low = other.low;
        }
        if side.prefers(&other.high, &self.high) {
            self.high = other.high;
        }
    }

    /// Whether they leave no doubt but that of rounding.
    pub fn is_tight(&self) -> bool {
        match (&self.low, &self.high) {
            (Worth::Mean(low), Worth::Mean(high)) => high - low <= LOOSEST * low.abs().max(1.0),
            (Worth::Least | Worth::Greatest, _) => false,
            (low, high) => low == high,
        }
    }
}

#[cfg(test)]
mod tests {
    use num_rational::BigRational;

    use super::*;
    use crate::number::Generator;

    #[test]
    fn a_mean_rounded_down_is_never_above_the_true_one_and_hardly_below() {
        let (mut generator, exactly) =
            (Generator::new(1), |it| BigRational::from_float(it).unwrap());
        for _ in 0..300 {
            let weights: Vec<u64> =
                (0..=generator.up_to(9)).map(|_| 1 + generator.up_to(99)).collect();
            let total: u64 = weights.iter().sum();
            let values: Vec<f64> =
                weights.iter().map(|_| generator.up_to(2000) as f64 / 7.0 - 99.0).collect();
            let pairs = || values.iter().copied().zip(weights.iter().copied());
            let mean =
                mean_down(pairs().map(|(value, weight)| (value, weight as f64 / total as f64)));
            let sum: BigRational =
                pairs().map(|(value, weight)| exactly(value) * exactly(weight as f64)).sum();
            let truth = sum / exactly(total as f64);
            assert!(exactly(mean) <= truth && truth < exactly(mean + 1e-11));
        }
    }
}
