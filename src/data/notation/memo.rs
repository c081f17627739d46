//! Remembers where each choice has been tried, once a match has started to go round in circles.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

pub type Key = SmallVec<[i64; 6]>;

#[derive(Clone, Debug, Default)]
pub struct Tried {
    /// A bit for each position and remembered op. It is empty until it is needed.
    bits: Vec<u64>,
    /// For ops after which the reading depends on counts as well.
    keys: FxHashSet<Key>,
}

impl Tried {
    #[inline(always)]
    pub fn is_kept(&self) -> bool {
        !self.bits.is_empty()
    }

    #[inline]
    pub fn forget(&mut self) {
        if self.is_kept() {
            self.bits.clear();
            self.keys.clear();
        }
    }

    /// The memory that it takes with so many bits.
    pub fn words(&self, bits: usize) -> usize {
        bits.div_ceil(64).saturating_add(self.keys.capacity() * size_of::<Key>() / 8)
    }

    pub fn keep(&mut self, bits: usize) {
        self.bits.resize(bits.div_ceil(64), 0);
    }

    /// Notes a bit, and says whether it had been noted before.
    pub fn repeats(&mut self, bit: usize) -> bool {
        let (word, mask) = (&mut self.bits[bit / 64], 1 << (bit % 64));
        std::mem::replace(word, *word | mask) & mask != 0
    }

    pub fn repeats_key(&mut self, key: Key) -> bool {
        !self.keys.insert(key)
    }
}
