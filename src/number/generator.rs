//! The seeded generator: Blackman and Vigna's xoshiro256**, its state filled by SplitMix64.
//!
//! Seeded results are kept for good, so nothing here may change what it gives.

/// SplitMix64's step: 2^64 divided by the golden ratio.
const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

/// Machine code works on its four words directly.
#[derive(Clone, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Generator {
    state: [u64; 4],
}

impl Generator {
    #[inline]
    pub fn new(seed: u64) -> Self {
        Self { state: [1, 2, 3, 4].map(|nth| split_mix(seed, nth)) }
    }

    pub fn to_words(&self) -> [u64; 4] {
        self.state
    }

    pub fn from_words(state: [u64; 4]) -> Self {
        Self { state }
    }

    /// The stream of one row or sample among many.
    #[inline]
    pub fn for_row(seed: u64, row: u64) -> Self {
        Self::new(Self::row_seed(seed, row))
    }

    /// The seed that repeats `for_row` by itself. It has 53 bits, so JSON carries it unchanged.
    #[inline]
    pub fn row_seed(seed: u64, row: u64) -> u64 {
        split_mix(split_mix(seed, 0), row.wrapping_add(1)) >> 11
    }

    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        let [a, b, c, d] = self.state;
        let (c_mixed, d_mixed) = (c ^ a, d ^ b);
        self.state = [a ^ d_mixed, b ^ c_mixed, c_mixed ^ (b << 17), d_mixed.rotate_left(45)];
        b.wrapping_mul(5).rotate_left(7).wrapping_mul(9)
    }

    /// One of `0..=last`, each equally likely, by Lemire's method. For 0 it takes nothing from the
    /// stream.
    #[inline]
    pub fn up_to(&mut self, last: u64) -> u64 {
        let count = match last {
            0 => return 0,
            u64::MAX => return self.next_u64(),
            _ => last + 1,
        };
        loop {
            let product = u128::from(self.next_u64()) * u128::from(count);
            let low = product as u64;
            if low >= count || low >= count.wrapping_neg() % count {
                return (product >> 64) as u64;
            }
        }
    }

    /// An index, as likely as its weight: draws a share of the whole, and finds whose it is. The
    /// weights have a positive sum.
    #[inline]
    pub fn by_weight(&mut self, weights: &[u64]) -> u64 {
        let mut share = self.up_to(weights.iter().sum::<u64>().saturating_sub(1));
        let holds_share = |&weight: &u64| {
            let holds = share < weight;
            share = share.wrapping_sub(weight);
            holds
        };
        weights.iter().position(holds_share).unwrap_or(0) as u64
    }
}

/// The `nth` output of SplitMix64, counting from 1.
#[inline]
fn split_mix(seed: u64, nth: u64) -> u64 {
    let state = seed.wrapping_add(nth.wrapping_mul(GOLDEN_GAMMA));
    let mixed = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ (mixed >> 31)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_the_published_generators() {
        assert_eq!(split_mix(0, 1), 0xe220_a839_7b1d_cdaf);
        let mut generator = Generator { state: [1, 2, 3, 4] };
        let outputs = [(); 4].map(|()| generator.next_u64());
        assert_eq!(outputs, [11520, 0, 1_509_978_240, 1_215_971_899_390_074_240]);
    }

    #[test]
    fn draws_are_even_and_a_certain_one_is_free() {
        let mut generator = Generator::new(1);
        assert_eq!(generator.up_to(0), 0);
        assert_eq!(generator, Generator::new(1));
        let third = u64::MAX / 4;
        let low = (0..9000).filter(|_| generator.up_to(3 * third) < third).count();
        assert!((2800..3200).contains(&low), "{low}");
    }
}
