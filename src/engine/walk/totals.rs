//! Running totals: numbers that are only added to and scaled on their way to the goal or result.
//!
//! A walk sets them to zero at each state, and notes on each edge what they have gained. That is
//! sound while no real run, whose totals are further from zero, could overflow or stop being exact.

use smallvec::SmallVec;

use crate::ir::{Code, MAX_DENOMINATOR, Reg, Total, common_multiple};
use crate::number::Number;
use crate::runtime::Cell;
use crate::vm::Machine;

/// Half of what an Int holds, which leaves room for the rounding of the doubles that bound it.
const SAFE_MAGNITUDE: f64 = (1u64 << 62) as f64;

/// How running totals are told apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Totals {
    Aside,
    /// Only those that do not move the aim are set aside.
    IdleAside,
    InState,
}

/// Exact amounts, by word of the goal or result. Those past the end are zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Amounts(SmallVec<[Number; 1]>);

impl Amounts {
    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, Number)> {
        self.0.iter().copied().enumerate().filter(|(_, amount)| amount.sign() != 0)
    }

    fn add(&mut self, word: usize, amount: Number) -> Option<()> {
        if self.0.len() <= word {
            self.0.resize(word + 1, Number::ZERO);
        }
        self.0[word] = exact_sum(self.0[word], amount)?;
        let len = self.0.iter().rposition(|amount| amount.sign() != 0).map_or(0, |last| last + 1);
        self.0.truncate(len);
        Some(())
    }

    /// There is none where it would not be exact.
    pub fn plus(&self, other: &Self) -> Option<Self> {
        let mut sum = self.clone();
        other.iter().try_for_each(|(word, amount)| sum.add(word, amount))?;
        Some(sum)
    }

    /// That of the first word.
    pub fn first(&self) -> Number {
        self.0.first().copied().unwrap_or(Number::ZERO)
    }

    /// Which way it moves, taking its words in the order in which values compare.
    pub fn sign(&self) -> i64 {
        self.iter().next().map_or(0, |(_, amount)| amount.sign())
    }
}

pub fn exact_sum(a: Number, b: Number) -> Option<Number> {
    a.plus(b).ok().filter(|sum| sum.as_fraction().is_some())
}

/// How far the numbers of a real run may be from those of a walk.
#[derive(Clone, Copy, Debug)]
pub struct Margin {
    distance: f64,
    /// Each difference is a whole number of parts of this size, but for the slice's own scaling.
    denominator: u64,
}

impl Default for Margin {
    fn default() -> Self {
        Self { distance: 0.0, denominator: 1 }
    }
}

impl Margin {
    pub fn of(distance: f64) -> Self {
        Self { distance, denominator: 1 }
    }

    pub fn plus(self, other: Self) -> Self {
        Self { distance: self.distance + other.distance, ..self.or(other) }
    }

    pub fn or(self, other: Self) -> Self {
        let denominator = match other.denominator {
            same if same == self.denominator => same,
            other => common_multiple(self.denominator, other),
        };
        Self { distance: self.distance.max(other.distance), denominator }
    }

    pub fn is_zero(self) -> bool {
        self.distance == 0.0
    }

    /// Whether numbers within this margin of those in `range` neither overflow nor stop being exact.
    pub fn is_safe_around(self, range: Margin, code: &Code) -> bool {
        let Self { distance, denominator } = self.plus(range);
        let grain = code.slice.as_ref().map_or(1, |slice| slice.grain);
        self.is_zero() || distance.max(1.0) * (denominator as f64) * (grain as f64) < SAFE_MAGNITUDE
    }
}

/// How far from zero the numbers are that this run has worked out from running totals.
pub fn gauged_range(code: &Code, machine: &Machine) -> Margin {
    let Some(gauges) = code.slice.as_ref().map(|slice| slice.gauges) else {
        return Margin::default();
    };
    let read = |reg: Reg| machine.frame[reg as usize];
    let distance = read(gauges.least).unsigned_abs().max(read(gauges.greatest).unsigned_abs());
    match read(gauges.denominator) {
        denominator @ 1..MAX_DENOMINATOR => {
            Margin { distance: distance as f64, denominator: denominator as u64 }
        }
        _ => Margin { distance: f64::INFINITY, denominator: 1 },
    }
}

/// What these totals have gained since they were zero, and how far that takes any later number.
/// There is none if one is not exact, since the order of its additions then matters.
pub fn gains(totals: &[Total], code: &Code, machine: &Machine) -> Option<(Amounts, Margin)> {
    let (mut amounts, mut margin) = (Amounts::default(), Margin::default());
    for total in totals {
        let words = &machine.frame[total.reg as usize..];
        let value = match code.cells[total.reg as usize] {
            Cell::Numerator => Number::from_words([words[0], words[1]]),
            _ if words[0] == 0 => continue,
            _ => words[0].into(),
        };
        let (distance, denominator) = (total.gain * value.to_f64().abs(), value.as_fraction()?.1);
        margin = margin.plus(Margin { distance, denominator: denominator as u64 });
        for &(word, slope) in &total.slopes {
            amounts.add(word as usize, value.times(slope).ok()?)?;
        }
    }
    Some((amounts, margin))
}

/// What a walk has seen of its totals.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reach {
    /// Of every number that was worked out from one.
    pub range: Margin,
    /// The greatest margin of any edge, and the sum of the greatest from each state.
    pub widest: Margin,
    pub sum: Margin,
}

impl Reach {
    pub fn add(&mut self, other: Self) {
        self.range = self.range.or(other.range);
        self.widest = self.widest.or(other.widest);
        self.sum = self.sum.plus(other.sum);
    }

    /// Whether it is safe on a path of this many edges that goes round each cycle so often.
    pub fn is_safe(&self, length: f64, rounds: f64, code: &Code) -> bool {
        let distance = self.sum.distance.min(self.widest.distance * length) * rounds;
        Margin { distance, ..self.sum }.is_safe_around(self.range, code)
    }
}
