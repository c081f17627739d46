//! Sets of one-Int members, which are rows of bits for as long as the members are close together.

use super::table::{BITS_BASE, BITS_COUNT, BITS_START, ROW_WORDS, TABLE_HEADER, Table};
use super::{Cell, Fault, HEADER, Heap, Layouts, Word, bits, prices};

pub(super) const INT_SET: Cell = Cell::Set(Layouts::INT);

/// A row this short is cheap to copy and to scan, however few its members.
const SMALL_ROW: usize = 16;

/// Whether a row of bits would take no more words than the members themselves.
pub(super) fn is_dense(least: Word, greatest: Word, len: usize) -> bool {
    (greatest >> 6) - (least >> 6) < (SMALL_ROW + len) as Word
}

pub(super) fn ends(members: &[Word]) -> (Word, Word) {
    members.iter().fold((Word::MAX, Word::MIN), |(least, greatest), &member| {
        (least.min(member), greatest.max(member))
    })
}

impl Heap {
    #[inline]
    fn int_table(&self, set: Word) -> Table<'_> {
        Table::new(&self.words, set, 1)
    }

    /// The index of a member's word and its bit there, if the row can be used by itself.
    #[inline(always)]
    fn plain_bit(&self, set: Word, member: i64) -> Option<(usize, u64)> {
        let header = &self.words[set as usize..][..BITS_START];
        let bit = member.wrapping_sub(header[BITS_BASE]) as u64;
        (bit < header[BITS_COUNT] as u64)
            .then(|| (set as usize + BITS_START + bit as usize / 64, bit % 64))
    }

    #[inline(always)]
    pub fn has_int(&self, set: Word, member: i64) -> bool {
        match self.plain_bit(set, member) {
            Some((index, bit)) => self.words[index] >> bit & 1 != 0,
            None => self.has_elsewhere(set, member),
        }
    }

    /// As `has_int`, but a search is paid for. The next loop sees whether there was enough.
    #[inline(always)]
    pub fn test_int(&mut self, set: Word, member: i64) -> bool {
        if self.plain_bit(set, member).is_none() && self.int_table(set).row_words() == 0 {
            self.fuel -= prices::search(self.len(set)) as i64;
        }
        self.has_int(set, member)
    }

    #[inline(never)]
    fn has_elsewhere(&self, set: Word, member: i64) -> bool {
        let table = self.int_table(set);
        if table.row_words() > 0 {
            return table.bit_of(member).is_some_and(|bit| table.has_bit(bit));
        }
        table.locate(|at| self.words[at].cmp(&member)).found
    }

    /// Adds a member to a set that is not shared, if that takes only a bit.
    #[inline(always)]
    pub(super) fn set_bit(&mut self, set: Word, member: i64) -> bool {
        let Some((index, bit)) = self.plain_bit(set, member) else { return false };
        let word = self.words[index];
        self.words[index] = word | 1 << bit;
        self.words[set as usize] += !word >> bit & 1;
        true
    }

    #[inline]
    pub fn insert_int(&mut self, set: Word, member: i64) -> Result<Word, Fault> {
        let table = self.int_table(set);
        match table.bit_of(member) {
            Some(bit) if table.has_bit(bit) => Ok(set),
            Some(bit) if !self.is_shared(set) => Ok(self.flip(set, bit, 1)),
            _ => self.insert_elsewhere(set, member),
        }
    }

    fn insert_elsewhere(&mut self, set: Word, member: i64) -> Result<Word, Fault> {
        let table = self.int_table(set);
        if table.row_words() == 0 && self.len(set) > 0 {
            return self.insert_entry(set, INT_SET, &[member], &[]);
        }
        let set = if table.bit_of(member).is_some() {
            self.copy_row(set)?
        } else {
            self.rebuild(set, Some(member))?
        };
        self.insert_int(set, member)
    }

    #[inline]
    pub fn delete_int(&mut self, set: Word, member: i64) -> Result<Word, Fault> {
        let table = self.int_table(set);
        match table.bit_of(member) {
            Some(bit) if table.has_bit(bit) && !self.is_shared(set) => Ok(self.flip(set, bit, -1)),
            _ => self.delete_elsewhere(set, member),
        }
    }

    fn delete_elsewhere(&mut self, set: Word, member: i64) -> Result<Word, Fault> {
        if self.int_table(set).row_words() == 0 {
            return self.delete_entry(set, INT_SET, &[member]);
        }
        if !self.has_int(set, member) {
            return Ok(set);
        }
        let copy = self.copy_row(set)?;
        self.delete_int(copy, member)
    }

    #[inline]
    fn flip(&mut self, set: Word, bit: usize, change: Word) -> Word {
        let object = &mut self.words[set as usize..];
        object[0] += change;
        let count = object[ROW_WORDS] as usize;
        bits::flip(&mut object[BITS_START..], count, bit);
        set
    }

    /// An unshared copy of a set in the form of bits. A row that has nearly emptied is not kept.
    pub(super) fn copy_row(&mut self, set: Word) -> Result<Word, Fault> {
        let count = self.int_table(set).row_words();
        if count > 4 * (SMALL_ROW + self.len(set)) {
            return self.rebuild(set, None);
        }
        let size = TABLE_HEADER + bits::footprint(count);
        let copy = self.claim(size)?;
        self.words.copy_within(set as usize..set as usize + size, copy);
        self.words[copy + 1] = 1;
        Ok(copy as Word)
    }

    /// The same set and one more member, in whichever form suits them, with space to grow.
    pub(super) fn rebuild(&mut self, set: Word, extra: Option<Word>) -> Result<Word, Fault> {
        self.charge(4 * self.len(set))?;
        self.afford(self.len(set))?;
        let mut members = self.scratch.take_words();
        members.extend(self.int_table(set).entries().map(|entry| entry[0]));
        if let Some(extra) = extra
            && let Err(index) = members.binary_search(&extra)
        {
            members.insert(index, extra);
        }
        let rebuilt = self.int_set(&members, true);
        self.scratch.words = members;
        rebuilt
    }

    /// The set of these members, which ascend.
    pub(super) fn int_set(&mut self, members: &[Word], is_growing: bool) -> Result<Word, Fault> {
        let (Some(&least), Some(&greatest)) = (members.first(), members.last()) else {
            return self.sorted_table(members, 1);
        };
        if !is_dense(least, greatest, members.len()) {
            return self.sorted_table(members, 1);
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

    /// The set of a list's Ints, if they are close enough to need no sorting.
    pub(super) fn dense_set_of(&mut self, list: Word) -> Result<Option<Word>, Fault> {
        let len = self.len(list);
        self.charge(2 * len)?;
        let (least, greatest) = ends(self.items(list, 1));
        if len == 0 || !is_dense(least, greatest, len) {
            return Ok(None);
        }
        let set = self.empty_row(least >> 6, greatest >> 6)?;
        let (older, object) = self.words.split_at_mut(set);
        fill_row(object, &older[list as usize + HEADER..][..len]);
        Ok(Some(set as Word))
    }

    /// A set with a bit for each Int from `64 * first` up to `64 * last + 63`.
    fn empty_row(&mut self, first: Word, last: Word) -> Result<usize, Fault> {
        let count = (last - first + 1) as usize;
        let size = TABLE_HEADER + bits::footprint(count);
        let set = self.claim(size)?;
        let object = &mut self.words[set..set + size];
        object.fill(0);
        object[1] = 1;
        object[BITS_BASE] = first << 6;
        object[BITS_COUNT] = if count > bits::SCANNED_WORDS { 0 } else { 64 * count as Word };
        object[ROW_WORDS] = count as Word;
        Ok(set)
    }
}

fn fill_row(object: &mut [Word], members: &[Word]) {
    let (header, row) = object.split_at_mut(BITS_START);
    let (base, count) = (header[BITS_BASE], header[ROW_WORDS] as usize);
    for &member in members {
        let bit = (member - base) as usize;
        row[bit / 64] |= 1 << (bit % 64);
    }
    header[0] = row[..count].iter().map(|word| Word::from(word.count_ones())).sum();
    bits::summarise(row, count);
}
