//! One draw of chance: its answers, and how the seeded generator picks one.

use crate::number::Generator;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Draw {
    /// Each answer from 0 to this is equally likely.
    UpTo(u64),
    /// The answer is an index, as likely as its weight.
    Weighted(Vec<u64>),
}

impl Draw {
    pub fn answer(&self, generator: &mut Generator) -> u64 {
        match self {
            Draw::UpTo(last) => generator.up_to(*last),
            Draw::Weighted(weights) => generator.by_weight(weights),
        }
    }

    /// The greatest answer, even if it cannot happen.
    pub fn last(&self) -> u64 {
        match self {
            Draw::UpTo(last) => *last,
            Draw::Weighted(weights) => (weights.len() as u64).saturating_sub(1),
        }
    }

    pub fn outcomes(&self) -> u64 {
        self.last().saturating_add(1)
    }

    /// The answers that can happen, each with its weight.
    pub fn answers(&self) -> impl Iterator<Item = (u64, u64)> {
        let weights = if let Draw::Weighted(weights) = self { &weights[..] } else { &[] };
        let weighed =
            move |answer: u64| (answer, weights.get(answer as usize).copied().unwrap_or(1));
        (0..=self.last()).map(weighed).filter(|&(_, weight)| weight > 0)
    }
}

/// Every way that some equal dice can fall, leaving their order aside.
pub struct Multisets {
    /// In ascending order.
    answers: Vec<u64>,
    last: u64,
    /// Pascal's triangle, row after row.
    binomials: Vec<u128>,
    has_begun: bool,
}

impl Multisets {
    /// It takes fewer dice than `count` where their weights would not fit.
    pub fn new(count: u64, last: u64) -> Self {
        let most = u128::MAX.ilog((u128::from(last) + 1).max(2));
        let (count, mut binomials) = (count.min(most.into()) as usize, vec![1]);
        for row in 1..=count {
            let above = binomials.len() - row;
            binomials.push(1);
            (1..row)
                .for_each(|at| binomials.push(binomials[above + at - 1] + binomials[above + at]));
            binomials.push(1);
        }
        Self { answers: vec![0; count], last, binomials, has_begun: false }
    }

    /// How many there are, or `u64::MAX`.
    pub fn outcomes(&self) -> u64 {
        let grow = |count: f64, dice: usize| count * (self.last as f64 + dice as f64) / dice as f64;
        (1..=self.answers.len()).fold(1.0, grow).round() as u64
    }

    /// The sum of their weights.
    pub fn total(&self) -> u128 {
        (u128::from(self.last) + 1).pow(self.answers.len() as u32)
    }

    /// The next one, with the number of orders in which it can fall.
    pub fn next(&mut self) -> Option<(&[u64], u128)> {
        if std::mem::replace(&mut self.has_begun, true) {
            let at = self.answers.iter().rposition(|&answer| answer < self.last)?;
            let raised = self.answers[at] + 1;
            self.answers[at..].fill(raised);
        }
        let (mut weight, mut dice) = (1, 0);
        for equal in self.answers.chunk_by(|a, b| a == b) {
            dice += equal.len();
            weight *= self.binomials[dice * (dice + 1) / 2 + equal.len()];
        }
        Some((&self.answers, weight))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_weights_of_all_multisets_make_up_every_roll() {
        for (count, last, outcomes) in [(5, 5, 252), (1, 19, 20), (200, 1, 128), (3, 0, 1)] {
            let (mut rolls, mut seen, mut sum) = (Multisets::new(count, last), 0, 0);
            while let Some((_, weight)) = rolls.next() {
                (seen, sum) = (seen + 1, sum + weight);
            }
            assert_eq!((seen, rolls.outcomes(), sum), (outcomes, outcomes, rolls.total()));
        }
    }
}
