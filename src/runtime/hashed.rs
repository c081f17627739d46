//! Searching and writing a hashed table.
//!
//! Whatever may run out of memory comes before the first change, so that fault leaves it whole.

use super::keys::Key;
use super::table::{CAPACITY, INDEX, MAGNITUDES, PATIENCE, SLOTS, TABLE_HEADER};
use super::table::{Probe, Schema, Table, home, next_slot, slot_of, slot_parts};
use super::{Fault, Heap, Word, order, prices};

/// The entries that a table first has space for, so that a small one never moves.
#[inline]
pub(super) fn first_capacity(schema: &Schema) -> usize {
    if schema.width <= 4 { 8 } else { 4 }
}

/// A table with no more space than this is not worth shrinking.
pub(super) const SMALL_CAPACITY: usize = 64;

pub const GLANCED_SLOTS: usize = 6;

/// An index is at most half full, or two thirds where it is large enough for memory to matter.
fn slot_count(capacity: usize) -> usize {
    capacity + capacity.min(capacity / 2 + (1 << 16))
}

/// The position of a key, or 0, if the table is in the cache and the key is found or missed at once.
/// That is the usual case, and it needs no stack and no meter.
#[inline(always)]
pub(super) fn glance<K: Key>(heap: &[Word], table: Word, key: &[Word]) -> Option<usize> {
    let object = heap.get(table as usize..)?;
    let header =
        object.first_chunk::<TABLE_HEADER>().filter(|it| prices::is_cached(it[0] as usize))?;
    let (hash, slots) = (K::brief_hash(heap, key)?, header[SLOTS] as usize);
    let home = home(hash, slots);
    let index = header[INDEX] as usize;
    for at in index + home..index + slots.min(home + GLANCED_SLOTS) {
        let (its_hash, position) = slot_parts(*object.get(at)?);
        if its_hash == hash {
            let stored = object.get(position..position + key.len())?;
            return (position == 0 || K::brief_same(heap, stored, key)).then_some(position);
        } else if position == 0 {
            return Some(0);
        }
    }
    None
}

impl Heap {
    /// Looks for a key in the index.
    #[inline(always)]
    pub(super) fn seek<K: Key>(
        &mut self,
        table: Word,
        schema: &Schema,
        key: &[Word],
    ) -> Result<Probe, Fault> {
        K::prepare(self, key, schema.key)?;
        self.read_as::<K, _>(
            #[inline(always)]
            |reader| {
                let view = Table::new(reader.words, table);
                let is_key = |position| K::same(reader, &view.object[position..], key, schema.key);
                let probe = view.probe(K::hash(reader, key, schema.key), is_key);
                reader.spend(prices::table_access(view.len()) + 2 * probe.passed);
                probe
            },
        )
    }

    #[inline]
    pub(super) fn empty_table(&mut self, capacity: usize, width: usize) -> Result<Word, Fault> {
        let capacity = capacity.max(1);
        // Positions, and the order's own offsets, have 32 bits.
        if capacity.saturating_mul(width + 4) > i32::MAX as usize {
            return Err(Fault::OutOfMemory);
        }
        let (index, slots) = (TABLE_HEADER + capacity * width, slot_count(capacity));
        let table = self.claim(index + slots + order::footprint(capacity))?;
        let object = &mut self.words[table..table + index + slots];
        let header = [0, capacity, index, 0, capacity, slots, 0, 0];
        object[..TABLE_HEADER].copy_from_slice(&header.map(|word| word as Word));
        object[index..].fill(0);
        Ok(table as Word)
    }

    /// An unshared table with this capacity, in which every entry has the same position.
    fn resized(&mut self, table: Word, schema: &Schema, capacity: usize) -> Result<Word, Fault> {
        let (len, copy) = (self.len(table), self.empty_table(capacity, schema.width)?);
        if len == 0 {
            return Ok(copy);
        }
        let (older, object) = self.words.split_at_mut(copy as usize);
        let old = Table::new(older, table);
        object[TABLE_HEADER..][..len * schema.width].copy_from_slice(old.stored(schema.width));
        (object[0], object[MAGNITUDES]) = (len as Word, old.object[MAGNITUDES]);
        let (start, slots, mut steps) = (object[INDEX] as usize, object[SLOTS] as usize, 0);
        let index = &mut object[start..start + slots];
        for &slot in &old.object[old.get(INDEX)..old.order_offset()] {
            let mut at = home(slot_parts(slot).0, slots);
            while (slot != 0) & (index[at] != 0) {
                (at, steps) = (next_slot(at, slots), steps + 1);
            }
            index[at] |= slot;
            steps += 3;
        }
        self.charge(steps)?;
        if self.is_shared(table) {
            self.share_entries(table as usize + TABLE_HEADER, len, schema.cell);
        }
        Ok(copy)
    }

    /// The table, or a copy if it is shared, in which every key has the same slot and position.
    #[inline(always)]
    pub(super) fn own_table(&mut self, table: Word, schema: &Schema) -> Result<Word, Fault> {
        if self.is_shared(table) { self.copy_table(table, schema) } else { Ok(table) }
    }

    fn copy_table(&mut self, table: Word, schema: &Schema) -> Result<Word, Fault> {
        let (view, at) = (Table::new(&self.words, table), table as usize);
        let (len, capacity, size) = (view.len(), view.get(CAPACITY), view.size());
        if len == 0 {
            return self.empty_table(first_capacity(schema), schema.width);
        }
        let used = if view.get(PATIENCE) > 0 { size } else { view.order_offset() };
        let copy = self.claim(size)?;
        self.words.copy_within(at..at + used, copy);
        self.words[copy + 1] = capacity as Word;
        self.share_entries(at + TABLE_HEADER, len, schema.cell);
        Ok(copy as Word)
    }

    /// An unshared table with space for one more entry, and the free slot for this hash.
    #[inline(never)]
    fn make_space(
        &mut self,
        table: Word,
        schema: &Schema,
        hash: u32,
    ) -> Result<(Word, usize), Fault> {
        let len = self.len(table);
        let table = if len < Table::new(&self.words, table).get(CAPACITY) {
            self.copy_table(table, schema)?
        } else {
            let capacity =
                self.generous(len + 1, (2 * len).max(first_capacity(schema)), schema.width + 4);
            self.resized(table, schema, capacity)?
        };
        Ok((table, Table::new(&self.words, table).probe(hash, |_| false).slot))
    }

    /// Moves in an entry whose key the probe did not find. It gives the table and the position.
    #[inline(always)]
    pub(super) fn add_entry(
        &mut self,
        mut table: Word,
        schema: &Schema,
        Probe { hash, mut slot, .. }: Probe,
        key: &[Word],
        value: &[Word],
    ) -> Result<(Word, usize), Fault> {
        let len = self.len(table);
        self.charge(10 + schema.width)?;
        if len >= self.room(table) {
            (table, slot) = self.make_space(table, schema, hash)?;
        }
        if self.words[table as usize + PATIENCE] > 0 {
            self.add_to_order(table, schema, key)?;
        }
        let (object, position) =
            (&mut self.words[table as usize..], TABLE_HEADER + len * schema.width);
        object[MAGNITUDES] |= key[0].wrapping_abs();
        object[0] += 1;
        object[object[INDEX] as usize + slot] = slot_of(hash, position);
        write_words(&mut object[position..], key);
        write_words(&mut object[position + key.len()..], value);
        Ok((table, position))
    }

    /// Takes out a key if it is there. The last entry fills the gap.
    #[inline(always)]
    pub(super) fn remove_entry<K: Key>(
        &mut self,
        mut table: Word,
        schema: &Schema,
        key: &[Word],
    ) -> Result<Word, Fault> {
        let (len, width) = (self.len(table), schema.width);
        if Table::new(&self.words, table).get(CAPACITY) > SMALL_CAPACITY.max(8 * len) {
            table = self.resized(table, schema, 2 * len)?;
        }
        let Probe { slot, position, .. } = self.seek::<K>(table, schema, key)?;
        let table = self.own_table(table, schema)?;
        if position == 0 {
            return Ok(table);
        }
        let last = TABLE_HEADER + (len - 1) * width;
        let moved = self.read_as::<K, _>(|reader| {
            let view = Table::new(reader.words, table);
            let hash = K::hash(reader, &view.object[last..][..key.len()], schema.key);
            view.probe(hash, |position| position == last)
        })?;
        if self.words[table as usize + PATIENCE] > 0 {
            self.take_from_order(table, (position - TABLE_HEADER) / width)?;
        }
        let object = &mut self.words[table as usize..];
        object[0] -= 1;
        (0..width).for_each(|word| object[position + word] = object[last + word]);
        let (start, slots) = (object[INDEX] as usize, object[SLOTS] as usize);
        let index = &mut object[start..start + slots];
        index[moved.slot] = slot_of(moved.hash, position);
        let passed = moved.passed + vacate(index, slot);
        self.charge(prices::table_access(len) + 10 + width + 3 * passed)?;
        Ok(table)
    }
}

/// Frees a slot, and moves back those that a search would no longer reach. It counts the slots seen.
fn vacate(index: &mut [Word], mut gap: usize) -> usize {
    let (slots, mut seen) = (index.len(), 0);
    let distance = |from: usize, to: usize| if from <= to { to - from } else { to + slots - from };
    let mut at = next_slot(gap, slots);
    while index[at] != 0 {
        if distance(home(slot_parts(index[at]).0, slots), at) >= distance(gap, at) {
            (index[gap], gap) = (index[at], at);
        }
        (at, seen) = (next_slot(at, slots), seen + 1);
    }
    index[gap] = 0;
    seen
}

/// Most values are too short to repay a call to `memcpy`.
#[inline(always)]
pub(super) fn write_words(to: &mut [Word], words: &[Word]) {
    match *words {
        [] => {}
        [a] => to[0] = a,
        [a, b] => to[..2].copy_from_slice(&[a, b]),
        [a, b, c] => to[..3].copy_from_slice(&[a, b, c]),
        _ => to[..words.len()].copy_from_slice(words),
    }
}
