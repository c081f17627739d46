//! Runs that differ only in their running totals. One of them is run, and stands for all.

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use crate::engine::{Amounts, Margin, Standing};

pub struct Crowd {
    /// That of the one that is run.
    leader: Standing,
    /// How far the others' numbers may be from the leader's.
    pub margin: Margin,
    /// By what a run's totals add to its result.
    weights: FxHashMap<Amounts, BigUint>,
}

impl Crowd {
    pub fn of_one() -> Self {
        let mut crowd = Self::led_by(Standing::default(), Margin::default());
        crowd.weights.insert(Amounts::default(), 1u8.into());
        crowd
    }

    /// One with no weight yet.
    pub fn led_by(leader: Standing, margin: Margin) -> Self {
        Self { leader, margin, weights: FxHashMap::default() }
    }

    /// How far the totals of any of its runs are from zero.
    pub fn reach(&self) -> Margin {
        self.margin.plus(self.leader.margin)
    }

    /// How many different totals it holds.
    pub fn variety(&self) -> usize {
        self.weights.len()
    }

    pub fn weight(&self) -> BigUint {
        self.weights.values().sum()
    }

    /// Each weight, with how much more those runs have earned than the leader, if that is exact.
    pub fn leads(&self) -> impl Iterator<Item = (Option<Amounts>, &BigUint)> {
        let behind = self.leader.earned.negated();
        self.weights.iter().map(move |(earned, weight)| (earned.plus(&behind), weight))
    }

    /// Adds the runs of `earlier`, whose leader has come to `standing`, each weighing `times` as
    /// much. It gives none where a total stops being exact.
    pub fn follow(&mut self, earlier: &Crowd, standing: &Standing, times: &BigUint) -> Option<()> {
        let gained = standing.earned.plus(&earlier.leader.earned.negated())?;
        for (earned, weight) in &earlier.weights {
            *self.weights.entry(earned.plus(&gained)?).or_default() += weight * times;
        }
        Some(())
    }

    /// Allows for runs that are within `margin` of one that stands so.
    pub fn widen(&mut self, standing: &Standing, margin: Margin) {
        self.margin = self.margin.or(margin.plus(standing.margin).plus(self.leader.margin));
    }

    /// Adds a crowd that is in the same state.
    pub fn absorb(&mut self, other: Crowd) {
        self.widen(&other.leader, other.margin);
        for (earned, weight) in other.weights {
            *self.weights.entry(earned).or_default() += weight;
        }
    }
}
