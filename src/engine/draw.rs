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
            Draw::Weighted(weights) => generator.by_weight(weights),
        }
    }
}
