//! Sets of one-Int members, which are rows of bits for as long as the members are close together.
//!
//! Generated code changes a row by itself, which would spoil its counts. So a row hides its bits
//! from that code when a rank is asked for, and shows them again once its patience has run out.

use super::hashed::glance;
use super::keys::{Ints, Key};
use super::reader::Reader;
use super::table::{BITS_BASE, BITS_COUNT, BITS_START, CAPACITY, MAGNITUDES, PATIENCE};
use super::table::{INT_SET, Schema, Table};
use super::{Fault, HEADER, Heap, Layouts, Word, bits, prices};

const SCHEMA: Schema = Schema { cell: INT_SET, key: Layouts::INT, key_width: 1, width: 1 };

/// A row this short is cheap to copy and to scan, however few its members.
const SMALL_ROW: usize = 16;

/// What `AllSmall` holds keys to.
const SMALL_MAGNITUDE: u64 = 1 << 58;

/// Whether a row of bits would take no more words than the members themselves.
fn is_dense((least, greatest): (Word, Word), len: usize) -> bool {
    len > 0 && (greatest >> 6) - (least >> 6) < (SMALL_ROW + len) as Word
}

pub(super) fn ends(members: &[Word]) -> (Word, Word) {
    members.iter().fold((Word::MAX, Word::MIN), |(least, greatest), &member| {
        (least.min(member), greatest.max(member))
    })
}

/// The bit that stands for a member, if this is a row that reaches so far.
#[inline(always)]
fn bit_of(set: Table, member: Word) -> Option<usize> {
    let bit = member.wrapping_sub(set.object[BITS_BASE]) as u64;
    (set.is_row() && bit / 64 < set.get(CAPACITY) as u64).then_some(bit as usize)
}

impl Reader<'_> {
    #[inline(always)]
    pub(super) fn has_int(&self, set: Table, member: Word) -> bool {
        if set.is_row() {
            let is_set = |bit: usize| set.object[BITS_START + bit / 64] >> (bit % 64) & 1 != 0;
            return bit_of(set, member).is_some_and(is_set);
        }
        let hash = Ints::<1>::hash(self, &[member], Layouts::INT);
        let probe = set.probe(hash, |position| set.object[position] == member);
        self.spend(prices::table_access(set.len()) + 2 * probe.passed);
        probe.position != 0
    }
}

impl Heap {
    #[inline(always)]
    pub fn has_int(&self, set: Word, member: i64) -> bool {
        self.unmetered().has_int(Table::new(&self.words, set), member)
    }

    /// As `has_int`, but a search is paid for. The next loop sees whether there was enough.
    #[inline(always)]
    pub fn test_int(&mut self, set: Word, member: i64) -> bool {
        if !Table::new(&self.words, set).is_row()
            && let Some(position) = glance::<Ints<1>>(&self.words, set, &[member])
        {
            self.fuel -= prices::LOOKUP as i64;
            return position != 0;
        }
        let (reader, view) = (self.unmetered(), Table::new(&self.words, set));
        let is_there = reader.has_int(view, member);
        let is_hidden = view.is_row() && view.get(BITS_COUNT) == 0 && view.get(PATIENCE) > 0;
        self.fuel -= i64::MAX - reader.steps_left();
        if is_hidden {
            self.tire_of_counts(set);
        }
        is_there
    }

    #[inline]
    fn tire_of_counts(&mut self, set: Word) {
        let object = &mut self.words[set as usize..][..BITS_START];
        object[PATIENCE] -= 1;
        if object[PATIENCE] == 0 {
            object[BITS_COUNT] = 64 * object[CAPACITY];
        }
    }

    /// Sets or clears a member's bit, if this is a row that has one and may be written.
    #[inline(always)]
    fn write_bit(&mut self, set: Word, member: i64, is_member: bool) -> bool {
        let view = Table::new(&self.words, set);
        let Some(bit) = bit_of(view, member).filter(|_| view.get(1) != 0) else { return false };
        let (words, has_counts) = (view.get(CAPACITY), view.get(PATIENCE) > 0);
        let object = &mut self.words[set as usize..];
        let change = Word::from(is_member) - (object[BITS_START + bit / 64] >> (bit % 64) & 1);
        object[BITS_START + bit / 64] ^= (change & 1) << (bit % 64);
        object[0] += change;
        if has_counts {
            bits::recount(words, &mut object[BITS_START + words..], bit, change);
            self.fuel -= Word::from(words.ilog2());
            self.tire_of_counts(set);
        }
        true
    }

    /// The set that it gives is not shared.
    #[inline]
    pub fn insert_int(&mut self, set: Word, member: i64) -> Result<Word, Fault> {
        if self.write_bit(set, member, true) { Ok(set) } else { self.insert_elsewhere(set, member) }
    }

    fn insert_elsewhere(&mut self, set: Word, member: i64) -> Result<Word, Fault> {
        let view = Table::new(&self.words, set);
        let (is_full, is_inside) =
            (view.len() == view.get(CAPACITY), bit_of(view, member).is_some());
        if view.is_row() {
            let set = if is_inside { self.copy_row(set) } else { self.rebuild(set, Some(member)) }?;
            return self.insert_int(set, member);
        }
        let probe = self.seek::<Ints<1>>(set, &SCHEMA, &[member])?;
        if probe.position != 0 {
            return self.own_table(set, &SCHEMA);
        }
        // Asked only when the table is full, so that changes of form are amortised.
        if is_full {
            let (least, greatest) = ends(Table::new(&self.words, set).stored(1));
            if is_dense((least.min(member), greatest.max(member)), self.len(set)) {
                return self.rebuild(set, Some(member));
            }
        }
        Ok(self.add_entry(set, &SCHEMA, probe, &[member], &[])?.0)
    }

    /// The set that it gives is not shared.
    #[inline]
    pub fn delete_int(&mut self, set: Word, member: i64) -> Result<Word, Fault> {
        if self.write_bit(set, member, false) {
            Ok(set)
        } else {
            self.delete_elsewhere(set, member)
        }
    }

    fn delete_elsewhere(&mut self, set: Word, member: i64) -> Result<Word, Fault> {
        if !Table::new(&self.words, set).is_row() {
            self.remove_entry::<Ints<1>>(set, &SCHEMA, &[member])
        } else if self.is_shared(set) {
            let copy = self.copy_row(set)?;
            self.delete_int(copy, member)
        } else {
            Ok(set)
        }
    }

    /// The member with this rank, which is in range.
    #[inline]
    pub fn int_at(&mut self, set: Word, rank: usize) -> Result<Word, Fault> {
        let view = Table::new(&self.words, set);
        if !view.is_row() {
            let position = self.entry_at(set, &SCHEMA, rank)?;
            return Ok(self.words[set as usize + position]);
        }
        let (words, base) = (view.get(CAPACITY), view.object[BITS_BASE]);
        if words <= bits::BLOCK {
            let bit = bits::scan(view.row(), rank);
            return self.charge(8 + 2 * words).map(|()| base + bit as Word);
        }
        let has_counts = view.get(PATIENCE) > 0;
        self.charge(2 * words.ilog2() as usize + if has_counts { 0 } else { 2 * words })?;
        let (header, rest) = self.words[set as usize..].split_at_mut(BITS_START);
        let (row, counts) = rest.split_at_mut(words);
        if !has_counts {
            bits::count(row, counts);
        }
        header[PATIENCE] = (8 + words) as Word;
        // Nothing writes a shared row, so that need not hide.
        header[BITS_COUNT] = if header[1] == 0 { 64 * words as Word } else { 0 };
        Ok(base + bits::select(row, counts, rank) as Word)
    }

    /// True only if every key of a table with Int keys is small.
    pub fn all_small(&self, table: Word) -> bool {
        let view = Table::new(&self.words, table);
        let magnitude = match view.is_row() {
            true => view.object[BITS_BASE].unsigned_abs() + 64 * view.get(CAPACITY) as u64,
            false => view.object[MAGNITUDES] as u64,
        };
        magnitude < SMALL_MAGNITUDE || view.len() == 0
    }

    /// An unshared copy of a row. One that has nearly emptied is not kept.
    pub(super) fn copy_row(&mut self, set: Word) -> Result<Word, Fault> {
        let view = Table::new(&self.words, set);
        let (words, size) = (view.get(CAPACITY), view.size());
        if words > 4 * (SMALL_ROW + view.len()) {
            return self.rebuild(set, None);
        }
        let copy = self.claim(size)?;
        self.words.copy_within(set as usize..set as usize + BITS_START + words, copy);
        let header = &mut self.words[copy..copy + BITS_START];
        (header[1], header[BITS_COUNT], header[PATIENCE]) = (1, 64 * words as Word, 0);
        Ok(copy as Word)
    }

    /// The same set and one more member, in whichever form suits them, with space to grow.
    fn rebuild(&mut self, set: Word, extra: Option<Word>) -> Result<Word, Fault> {
        self.charge(10 + 4 * self.len(set) + Table::new(&self.words, set).row().len())?;
        self.afford(self.len(set))?;
        let mut members = self.scratch.take_words();
        members.extend(Table::new(&self.words, set).entries(1).map(|entry| entry[0]).chain(extra));
        let rebuilt = self.int_set(&members, true);
        self.scratch.words = members;
        rebuilt
    }

    /// An unshared set of these members.
    pub(super) fn int_set(&mut self, members: &[Word], is_growing: bool) -> Result<Word, Fault> {
        let (least, greatest) = ends(members);
        if !is_dense((least, greatest), members.len()) {
            return self.table_of(&SCHEMA, members, members.len() << u32::from(is_growing));
        }
        // Growing by half at both ends keeps growth in any order amortised.
        let slack = if is_growing { ((greatest >> 6) - (least >> 6) + 1) / 2 } else { 0 };
        let lowest = if least >= 0 { 0 } else { Word::MIN >> 6 };
        let set = self.empty_row(
            ((least >> 6) - slack).max(lowest),
            ((greatest >> 6) + slack).min(Word::MAX >> 6),
        )?;
        fill_row(&mut self.words[set..], members);
        Ok(set as Word)
    }

    /// The set of a list's Ints, if they are close enough for a row.
    #[inline]
    pub(super) fn dense_set_of(&mut self, list: Word) -> Result<Option<Word>, Fault> {
        let len = self.len(list);
        self.charge(16 + 2 * len)?;
        let (least, greatest) = ends(self.items(list, 1));
        if !is_dense((least, greatest), len) {
            return Ok(None);
        }
        let set = self.empty_row(least >> 6, greatest >> 6)?;
        let (older, object) = self.words.split_at_mut(set);
        fill_row(object, &older[list as usize + HEADER..][..len]);
        Ok(Some(set as Word))
    }

    /// A set with a bit for each Int from `64 * first` up to `64 * last + 63`.
    #[inline]
    fn empty_row(&mut self, first: Word, last: Word) -> Result<usize, Fault> {
        let words = last - first + 1;
        let set = self.claim(BITS_START + bits::footprint(words as usize))?;
        let (header, row) = self.words[set..].split_at_mut(BITS_START);
        header.copy_from_slice(&[0, 1, first << 6, 64 * words, words, 0, 0, 0]);
        match &mut row[..words as usize] {
            [only] => *only = 0,
            row => row.fill(0),
        }
        Ok(set)
    }
}

#[inline]
fn fill_row(object: &mut [Word], members: &[Word]) {
    let (header, row) = object.split_at_mut(BITS_START);
    let (base, words) = (header[BITS_BASE], header[CAPACITY] as usize);
    for &member in members {
        let bit = (member - base) as usize;
        row[bit / 64] |= 1 << (bit % 64);
    }
    header[0] = bits::ones(&row[..words]);
}
