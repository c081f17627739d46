//! One draw of chance, and how the seeded generator answers it.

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
            Draw::Weighted(weights) => by_weight(weights, generator),
        }
    }
}

/// Draws a share of the whole, and finds whose it is. The weights have a positive sum.
pub(super) fn by_weight(weights: &[u64], generator: &mut Generator) -> u64 {
    let mut share = generator.up_to(weights.iter().sum::<u64>().saturating_sub(1));
    let holds_share = |&weight: &u64| {
        let holds = share < weight;
        share = share.wrapping_sub(weight);
        holds
    };
    weights.iter().position(holds_share).unwrap_or(0) as u64
}
