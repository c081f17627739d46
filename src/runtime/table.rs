//! How a set or map lies in the heap, and how it is read. Both are *tables* of entries: a key and
//! then, in a map, its value. A table is one object, in one of two forms.
//!
//! - **Hashed**: the header, the entries side by side in no order, an open-addressed index, and
//!   space for an `Order`. An entry's *position* is its offset from the header's first word.
//! - **Bits**: a set of one-Int members that are close together. A row of `bits` follows the header.
//!
//! The empty object reads as both.

use std::ops::Deref;

use super::order::Order;
use super::{Cell, LayoutId, Layouts, Word, bits};

/// Header word of a row: the member that bit 0 stands for, a multiple of 64.
pub const BITS_BASE: usize = 2;
/// Header word: how many bits generated code may test, set and clear by itself, changing only the
/// length with them. It is 0 in a hashed table, and while a row that may be written keeps counts
/// for its ranks. So any call that is given the set may change it.
pub const BITS_COUNT: usize = 3;
/// Header word of a hashed table: the offset of its index.
pub const INDEX: usize = BITS_BASE;
/// Header word: the entries that there is space for, or the words of a row.
pub(super) const CAPACITY: usize = 4;
/// Header word: the slots of the index, or 0 in a row.
pub const SLOTS: usize = 5;
/// Header word: for how many more operations the order is kept up if nobody asks for a rank. At 0
/// there is no order.
pub(super) const PATIENCE: usize = 6;
/// Header word of a hashed table: the magnitudes of its keys' first words, past ones too, or'ed.
pub(super) const MAGNITUDES: usize = 7;
pub(super) const TABLE_HEADER: usize = 8;
/// Where the row starts: member `base + n` is bit `n % 64` of its word `n / 64`.
pub const BITS_START: usize = TABLE_HEADER;

pub(super) const INT_SET: Cell = Cell::Set(Layouts::INT);

/// What the operations need to know of a table's type.
#[derive(Clone, Copy, Debug)]
pub(super) struct Schema {
    pub cell: Cell,
    pub key: LayoutId,
    pub key_width: usize,
    /// Of a whole entry.
    pub width: usize,
}

impl Schema {
    #[inline]
    pub fn new(cell: Cell, layouts: &Layouts) -> Self {
        let (key, _) = cell.entry_layouts();
        Self { cell, key, key_width: layouts.width(key), width: layouts.entry_width(cell) }
    }
}

/// A slot of the index is 0, or a key's hash above its position.
#[inline(always)]
pub(super) fn slot_of(hash: u32, position: usize) -> Word {
    (u64::from(hash) << 32 | position as u64) as Word
}

#[inline(always)]
pub(super) fn slot_parts(slot: Word) -> (u32, usize) {
    ((slot >> 32) as u32, slot as u32 as usize)
}

/// The slot at which the search for a hash starts.
#[inline(always)]
pub(super) fn home(hash: u32, slots: usize) -> usize {
    ((u64::from(hash) * slots as u64) >> 32) as usize
}

#[inline(always)]
pub(super) fn next_slot(slot: usize, slots: usize) -> usize {
    if slot + 1 == slots { 0 } else { slot + 1 }
}

/// Where a search of the index ended.
#[derive(Clone, Copy)]
pub(super) struct Probe {
    pub hash: u32,
    pub slot: usize,
    /// 0 if the key is not there, and the slot is free.
    pub position: usize,
    /// The slots that it went past.
    pub passed: usize,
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

#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    /// The heap from the header on.
    pub object: &'a [Word],
    header: &'a [Word; TABLE_HEADER],
}

impl<'a> Table<'a> {
    #[inline(always)]
    pub fn new(words: &'a [Word], handle: Word) -> Self {
        let object = &words[handle as usize..];
        Self { object, header: object.first_chunk().expect("a table has a header") }
    }

    #[inline(always)]
    pub fn get(self, header_word: usize) -> usize {
        self.header[header_word] as usize
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.get(0)
    }

    #[inline(always)]
    pub fn is_row(self) -> bool {
        self.get(SLOTS) == 0
    }

    /// It is empty in a hashed table.
    #[inline]
    pub fn row(self) -> &'a [Word] {
        &self.object[BITS_START..][..if self.is_row() { self.get(CAPACITY) } else { 0 }]
    }

    /// The entries of a hashed table, in no order. A row has none.
    #[inline]
    pub fn stored(self, width: usize) -> &'a [Word] {
        &self.object[TABLE_HEADER..][..if self.is_row() { 0 } else { self.len() * width }]
    }

    #[inline]
    pub fn order_offset(self) -> usize {
        self.get(INDEX) + self.get(SLOTS)
    }

    #[inline]
    pub fn order(self) -> Order<&'a [u32]> {
        Order(bytemuck::cast_slice(&self.object[self.order_offset()..]))
    }

    /// The words of the whole object.
    #[inline]
    pub fn size(self) -> usize {
        match self.is_row() {
            true => BITS_START + bits::footprint(self.get(CAPACITY)),
            false => self.order_offset() + super::order::footprint(self.get(CAPACITY)),
        }
    }

    /// `is_key` is asked about the position of each entry with this hash.
    #[inline(always)]
    pub fn probe(self, hash: u32, is_key: impl Fn(usize) -> bool) -> Probe {
        let (index, slots) = (self.get(INDEX), self.get(SLOTS));
        let (mut slot, mut passed) = (home(hash, slots), 0);
        loop {
            let (its_hash, position) = slot_parts(self.object[index + slot]);
            if position == 0 || (its_hash == hash && is_key(position)) {
                return Probe { hash, slot, position, passed };
            }
            (slot, passed) = (next_slot(slot, slots), passed + 1);
        }
    }

    fn row_members(self) -> impl Iterator<Item = Entry<'a>> {
        bits::members(self.row(), self.header[BITS_BASE]).map(Entry::Bit)
    }

    /// In no order.
    pub fn entries(self, width: usize) -> impl Iterator<Item = Entry<'a>> {
        self.row_members().chain(self.stored(width).chunks_exact(width).map(Entry::Stored))
    }

    /// A hashed table must have been put in order.
    pub fn ascending(self, width: usize) -> impl Iterator<Item = Entry<'a>> {
        let stored = self.stored(width);
        let numbers = (!stored.is_empty()).then(|| {
            assert!(self.get(PATIENCE) > 0, "the table has no order");
            self.order().leaves().flatten().copied()
        });
        let entry = move |number: u32| Entry::Stored(&stored[number as usize * width..][..width]);
        self.row_members().chain(numbers.into_iter().flatten().map(entry))
    }
}
