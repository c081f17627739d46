//! Packed states, side by side, each kept once.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

#[derive(Default)]
pub struct Keys {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    /// Each hash with its number.
    index: HashTable<(u32, u32)>,
}

fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_0000_0001)
}

impl Keys {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn get(&self, number: u32) -> &[u8] {
        part(&self.bytes, &self.ends, number)
    }

    /// Its number, and whether it is new. Only the first `identity` bytes tell it from others, and
    /// those are never the start of another's.
    #[inline]
    pub fn intern(&mut self, key: &[u8], identity: usize, hash: u32) -> (u32, bool) {
        let Self { bytes, ends, index } = self;
        let is_same = |&(other, number): &(u32, u32)| {
            other == hash && part(bytes, ends, number).starts_with(&key[..identity])
        };
        match index.entry(spread(hash), is_same, |&(hash, _)| spread(hash)) {
            Entry::Occupied(known) => (known.get().1, false),
            Entry::Vacant(room) => {
                room.insert((hash, ends.len() as u32));
                (self.add_unlike(key), true)
            }
        }
    }

    /// Adds one that no other will be found equal to.
    pub fn add_unlike(&mut self, key: &[u8]) -> u32 {
        self.bytes.extend_from_slice(key);
        self.ends.push(self.bytes.len());
        self.ends.len() as u32 - 1
    }

    pub fn clear(&mut self) {
        // Emptying an index takes as long as it is large, whatever it holds.
        if self.index.capacity() > 64 + 16 * self.index.len() {
            self.index = HashTable::new();
        }
        self.bytes.clear();
        self.ends.clear();
        self.index.clear();
    }

    /// The index is between half full and full.
    pub fn bytes(&self) -> usize {
        self.bytes.len() + self.len() * (size_of::<usize>() + 14)
    }
}

#[inline(always)]
fn part<'a>(bytes: &'a [u8], ends: &[usize], number: u32) -> &'a [u8] {
    let start = number.checked_sub(1).map_or(0, |before| ends[before as usize]);
    &bytes[start..ends[number as usize]]
}
