//! How a set or map lies in the heap, and how it is read. Both are *tables* of entries: a key and
//! then, in a map, its value.
//!
//! A table has one of three forms, told apart by its header.
//! - **Flat**: up to `CHUNK` sorted entries follow the header, and the room counts entries.
//! - **Chunked**: the header names a directory, which is a list of lists of sorted entries. No
//!   chunk is empty, and the table is the only owner of all of them.
//! - **Bits**: a set of one-Int members that are close together. A row of bits follows the header.

use std::cmp::Ordering;
use std::ops::Deref;

use super::{HEADER, Word, bits};

/// Header word: the member that bit 0 stands for, a multiple of 64.
pub const BITS_BASE: usize = 2;
/// Header word: how many bits generated code may test, set and clear by itself, changing only the
/// length with them. It is 0 in the other forms, and for a row that keeps a summary.
pub const BITS_COUNT: usize = 3;
/// Header word: the length of the row in words, or 0 in the other forms.
pub(super) const ROW_WORDS: usize = 4;
/// Header word: the handle of the directory, or 0 in the other forms.
pub(super) const DIRECTORY: usize = 5;
pub(super) const TABLE_HEADER: usize = 6;
/// Where the row starts: member `base + n` is bit `n % 64` of its word `n / 64`.
pub const BITS_START: usize = TABLE_HEADER;

/// The entries of a full chunk: few enough to shift quickly, and enough to keep the directory short.
pub(super) const CHUNK: usize = 128;

#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    words: &'a [Word],
    at: usize,
    width: usize,
}

/// Where a key is, or would go, in a flat or chunked table.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub chunk: usize,
    pub index: usize,
    /// The entry's first word in the heap.
    pub address: usize,
    pub found: bool,
}

impl Slot {
    #[inline]
    pub fn offset(self) -> usize {
        self.chunk * CHUNK + self.index
    }
}

pub(super) enum Entry<'a> {
    Bit(Word),
    Stored(&'a [Word]),
}

impl Deref for Entry<'_> {
    type Target = [Word];

    #[inline]
    fn deref(&self) -> &[Word] {
        match self {
            Entry::Bit(member) => std::slice::from_ref(member),
            Entry::Stored(words) => words,
        }
    }
}

impl<'a> Table<'a> {
    #[inline]
    pub fn new(words: &'a [Word], handle: Word, width: usize) -> Self {
        Self { words, at: handle as usize, width }
    }

    #[inline]
    pub fn row_words(self) -> usize {
        self.words[self.at + ROW_WORDS] as usize
    }

    #[inline]
    fn row(self) -> &'a [Word] {
        &self.words[self.at + BITS_START..]
    }

    /// The bit that stands for a member, if the row reaches that far.
    #[inline]
    pub fn bit_of(self, member: Word) -> Option<usize> {
        let bit = member.wrapping_sub(self.words[self.at + BITS_BASE]) as u64;
        (bit / 64 < self.row_words() as u64).then_some(bit as usize)
    }

    #[inline]
    pub fn has_bit(self, bit: usize) -> bool {
        bits::test(self.row(), bit)
    }

    /// The handles of the chunks. A flat table has none.
    #[inline]
    pub fn directory(self) -> &'a [Word] {
        let directory = self.words[self.at + DIRECTORY] as usize;
        &self.words[directory + HEADER..][..self.words[directory] as usize]
    }

    /// Where a chunk's entries start, and how many they are. A flat table is its own chunk 0.
    #[inline]
    pub fn run(self, chunk: usize) -> (usize, usize) {
        match self.directory().get(chunk) {
            Some(&list) => (list as usize + HEADER, self.words[list as usize] as usize),
            None => (self.at + TABLE_HEADER, self.words[self.at] as usize),
        }
    }

    /// The address of the entry that a slot's offset names, if the table has one there.
    #[inline]
    pub fn address_at(self, offset: usize) -> Option<usize> {
        let (start, count, index) = match self.words[self.at + DIRECTORY] {
            0 => (self.at + TABLE_HEADER, self.words[self.at], offset),
            _ => {
                let list = *self.directory().get(offset / CHUNK)? as usize;
                (list + HEADER, self.words[list], offset % CHUNK)
            }
        };
        (index < count as usize).then_some(start + index * self.width)
    }

    /// `order` compares the entry at an address with the key.
    #[inline]
    pub fn locate(self, order: impl Fn(usize) -> Ordering) -> Slot {
        let later_chunks = self.directory().get(1..).unwrap_or_default();
        let chunk = later_chunks.partition_point(|&list| order(list as usize + HEADER).is_le());
        let (start, count) = self.run(chunk);
        let slot = |index, found| Slot { chunk, index, address: start + index * self.width, found };
        if count == 0 {
            return slot(0, false);
        }
        let (mut low, mut size) = (0, count);
        while size > 1 {
            let middle = low + size / 2;
            low = std::hint::select_unpredictable(
                order(start + middle * self.width).is_le(),
                middle,
                low,
            );
            size -= size / 2;
        }
        let last = order(start + low * self.width);
        slot(low + usize::from(last.is_lt()), last.is_eq())
    }

    /// The position after this one, or 0. A position is one more than a bit's number, or than
    /// `chunk * CHUNK + index`.
    #[inline]
    pub fn advance(self, position: usize) -> usize {
        if self.row_words() > 0 {
            return bits::next(self.row(), self.row_words(), position).map_or(0, |bit| bit + 1);
        }
        let (chunk, chunks) = (position / CHUNK, self.directory().len());
        if chunk < chunks.max(1) && position % CHUNK < self.run(chunk).1 {
            position + 1
        } else if chunk + 1 < chunks {
            (chunk + 1) * CHUNK + 1
        } else {
            0
        }
    }

    pub fn last_position(self) -> usize {
        if self.row_words() > 0 {
            return bits::last(self.row(), self.row_words()).map_or(0, |bit| bit + 1);
        }
        let chunk = self.directory().len().saturating_sub(1);
        chunk * CHUNK + self.run(chunk).1
    }

    #[inline]
    pub fn entry(self, position: usize) -> Entry<'a> {
        let index = position - 1;
        if self.row_words() > 0 {
            return Entry::Bit(self.words[self.at + BITS_BASE] + index as Word);
        }
        Entry::Stored(
            &self.words[self.run(index / CHUNK).0 + index % CHUNK * self.width..][..self.width],
        )
    }

    pub fn entries(self) -> impl Iterator<Item = Entry<'a>> {
        let mut position = 0;
        (0..self.words[self.at]).map(move |_| {
            position = self.advance(position);
            self.entry(position)
        })
    }
}
