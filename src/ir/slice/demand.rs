//! How much of a register the rest of a run depends on.

use std::collections::BTreeMap;

use super::common_multiple;
use crate::ir::Reg;
use crate::number::Number;

/// By word of the aim, in ascending order, and none of them zero.
pub type Slopes = Vec<(u32, Number)>;

/// A total that is scaled more finely than this, or by more, would soon be inexact or overflow.
const MAX_GRAIN: u64 = 1 << 20;
const MAX_GAIN: f64 = 1e12;

#[derive(Clone, Debug, PartialEq)]
pub enum Demand {
    /// It is only added and scaled.
    Sum(Sum),
    Length,
    Whole,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sum {
    pub slopes: Slopes,
    pub gain: f64,
    pub grain: u64,
}

impl Demand {
    /// That of a number which matters only if it overflows.
    pub fn in_range() -> Self {
        Demand::Sum(Sum { slopes: Vec::new(), gain: 1.0, grain: 1 })
    }

    pub fn word_of_aim(word: u32) -> Self {
        Demand::Sum(Sum { slopes: vec![(word, Number::ONE)], gain: 1.0, grain: 1 })
    }

    pub fn is_decisive(&self) -> bool {
        !matches!(self, Demand::Sum(sum) if sum.slopes.is_empty())
    }

    pub fn grain(&self) -> u64 {
        if let Demand::Sum(sum) = self { sum.grain } else { 1 }
    }

    fn of(sum: Option<Sum>) -> Self {
        sum.filter(|sum| sum.grain <= MAX_GRAIN && sum.gain <= MAX_GAIN)
            .map_or(Demand::Whole, Demand::Sum)
    }

    /// The demand on `x`, if this is the one on `x * factor`.
    pub fn scaled(&self, factor: Number) -> Self {
        let (Demand::Sum(sum), Some((_, denominator))) = (self, factor.as_fraction()) else {
            return Demand::Whole;
        };
        let scale = |&(word, slope): &(u32, Number)| Some((word, exact(slope.times(factor).ok())?));
        let slopes = sum.slopes.iter().map(scale).collect::<Option<Slopes>>();
        Self::of(slopes.filter(|_| factor.sign() != 0).map(|slopes| Sum {
            slopes,
            gain: sum.gain * factor.to_f64().abs().max(1.0),
            grain: sum.grain.saturating_mul(denominator as u64),
        }))
    }

    /// Two uses, both of which happen. `is_last` says that nothing is made of the second's outcome.
    fn and(&self, other: &Self, is_last: bool) -> Self {
        match (self, other) {
            (Demand::Sum(a), Demand::Sum(b)) => {
                Self::of(added(&a.slopes, &b.slopes).map(|slopes| {
                    let gain = if is_last { a.gain.max(b.gain) } else { a.gain + b.gain };
                    Sum { slopes, gain, grain: common_multiple(a.grain, b.grain) }
                }))
            }
            (Demand::Length, Demand::Length) => Demand::Length,
            _ => Demand::Whole,
        }
    }

    fn slopes(&self) -> &[(u32, Number)] {
        if let Demand::Sum(sum) = self { &sum.slopes } else { &[] }
    }
}

fn exact(number: Option<Number>) -> Option<Number> {
    number.filter(|number| number.as_fraction().is_some())
}

fn added(a: &Slopes, b: &Slopes) -> Option<Slopes> {
    let mut sums: BTreeMap<u32, Number> = a.iter().copied().collect();
    for &(word, slope) in b {
        let sum = sums.entry(word).or_insert(Number::ZERO);
        *sum = exact(sum.plus(slope).ok())?;
    }
    Some(sums.into_iter().filter(|(_, slope)| slope.sign() != 0).collect())
}

/// The demands at one point. A register that is not here does not matter.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Demands {
    by_reg: BTreeMap<Reg, Demand>,
    /// Whether a way from here to the end is known. Until one is, no slope is.
    pub reaches_end: bool,
}

impl Demands {
    pub fn get(&self, reg: Reg) -> Option<&Demand> {
        self.by_reg.get(&reg)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Reg, &Demand)> {
        self.by_reg.iter().map(|(&reg, demand)| (reg, demand))
    }

    pub fn take(&mut self, reg: Reg) -> Option<Demand> {
        self.by_reg.remove(&reg)
    }

    /// Adds a use. `is_last` says that nothing is made of its outcome.
    pub fn add(&mut self, reg: Reg, demand: Demand, is_last: bool) {
        let joint = self.get(reg).map(|known| known.and(&demand, is_last));
        self.by_reg.insert(reg, joint.unwrap_or(demand));
    }

    /// Allows for another way on. A number that counts for more on one of them is no running total.
    pub fn join(&mut self, other: &Demands) {
        if self.reaches_end && other.reaches_end {
            let differs = |reg: &Reg| {
                let [a, b] = [&*self, other].map(|it| it.get(*reg).map_or(&[][..], Demand::slopes));
                a != b
            };
            let regs = self.by_reg.keys().chain(other.by_reg.keys()).copied();
            let uneven: Vec<Reg> = regs.filter(differs).collect();
            self.by_reg.extend(uneven.into_iter().map(|reg| (reg, Demand::Whole)));
        }
        for (reg, demand) in other.iter() {
            // Slopes that both ways agree on count once.
            let is_counted = self.reaches_end && !demand.slopes().is_empty();
            let demand = match demand {
                Demand::Sum(sum) if is_counted => Demand::Sum(Sum { slopes: Vec::new(), ..*sum }),
                _ => demand.clone(),
            };
            self.add(reg, demand, true);
        }
        self.reaches_end |= other.reaches_end;
    }

    /// The totals that have a greater gain than they had in `earlier`.
    pub fn grown_since(&self, earlier: &Demands) -> Vec<Reg> {
        let has_grown = |&(reg, demand): &(Reg, &Demand)| matches!((demand, earlier.get(reg)), (Demand::Sum(a), Some(Demand::Sum(b))) if a.gain > b.gain);
        self.iter().filter(has_grown).map(|(reg, _)| reg).collect()
    }
}
