//! Where keys were last found in their tables. A hint is checked before it is used, so nothing has
//! to forget one when a table changes or moves.

use super::Word;

const SLOT_BITS: u32 = 11;

#[derive(Clone, Debug)]
pub(super) struct Hints(Box<[u16; 1 << SLOT_BITS]>);

impl Default for Hints {
    fn default() -> Self {
        Self(Box::new([0; 1 << SLOT_BITS]))
    }
}

impl Hints {
    #[inline]
    pub fn slot(&mut self, table: Word, hash: u64) -> &mut u16 {
        let mixed = (hash ^ (table as u64).rotate_left(20)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        &mut self.0[(mixed >> (64 - SLOT_BITS)) as usize]
    }
}
