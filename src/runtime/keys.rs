//! Hashing values and telling them apart, with a quick way for each common kind of key.
//!
//! Equal values hash alike whatever their handles, the form of their Numbers and tables, and the
//! order in which their entries came.

use std::hash::{Hash, Hasher};

use super::reader::{Reader, number_at};
use super::table::{INDEX, INT_SET, Table, slot_parts};
use super::text::{known_hash, same_brief_text, same_text, text_hash};
use super::{Cell, Fault, Heap, LayoutId, Layouts, Word, prices};

#[derive(Clone, Copy)]
pub struct Mixer(u64);

impl Mixer {
    pub const NEW: Self = Self(Self::SEED);
    pub const SEED: u64 = 0x243f_6a88_85a3_08d3;
    pub const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

    #[inline(always)]
    pub const fn with(self, word: Word) -> Self {
        let product = (self.0 ^ word as u64) as u128 * Self::GOLDEN as u128;
        Self(product as u64 ^ (product >> 64) as u64)
    }

    #[inline(always)]
    pub fn with_all(self, words: &[Word]) -> Self {
        words.iter().copied().fold(self, Self::with)
    }

    #[inline(always)]
    pub const fn hash(self) -> u32 {
        (self.0.wrapping_mul(Self::GOLDEN) >> 32) as u32
    }
}

impl Hasher for Mixer {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        *self = self.with(word as Word);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// A way to hash and match the values of some layouts. `key` is always exactly one value.
pub(super) trait Key {
    /// The words of a key, or 0 if that depends on the layout.
    const WIDTH: usize;
    const PLAIN: Option<PlainKey> = None;
    /// Whether a walk over one may outlast the run's steps.
    const IS_DEEP: bool = false;

    /// Has the key's texts remember their hashes.
    #[inline(always)]
    fn prepare(_: &mut Heap, _key: &[Word], _: LayoutId) -> Result<(), Fault> {
        Ok(())
    }

    /// Of a key that was prepared.
    fn hash(reader: &Reader, key: &[Word], layout: LayoutId) -> u32;

    /// The same for a key of `WIDTH` words, if it is at hand.
    #[inline(always)]
    fn brief_hash(_heap: &[Word], _key: &[Word]) -> Option<u32> {
        None
    }

    /// Matches a key that has a `brief_hash`, if that is quick.
    #[inline(always)]
    fn brief_same(_heap: &[Word], stored: &[Word], key: &[Word]) -> bool {
        stored == key
    }

    /// Whether `words` starts with the key.
    fn same(reader: &Reader, words: &[Word], key: &[Word], layout: LayoutId) -> bool;
}

/// A key that a table's first slot can be tried for by comparing words alone.
#[derive(Clone, Copy, Debug)]
pub enum PlainKey {
    Ints(usize),
    Text,
}

impl PlainKey {
    pub fn width(self) -> usize {
        if let Self::Ints(width) = self { width } else { 1 }
    }
}

pub(super) struct Ints<const WIDTH: usize>;
pub(super) struct OneText;
pub(super) struct Anything;

/// Evaluates an expression with a type name standing for the `Key` that suits a layout.
macro_rules! with_key {
    ($layouts:expr, $layout:expr, $K:ident => $body:expr) => {
        with_key!(@ ($layouts.only_ints($layout), $layouts.width($layout)), $K => $body;
            (true, 1) => Ints<1>, (true, 2) => Ints<2>, (true, 3) => Ints<3>, (true, _) => Ints<0>,
            _ if $layout == $crate::runtime::Layouts::TEXT => OneText, _ => Anything)
    };
    (@ $subject:expr, $K:ident => $body:expr;
        $($case:pat $(if $guard:expr)? => $kind:ident $(<$width:literal>)?),*) => {
        match $subject {
            $($case $(if $guard)? => {
                type $K = $crate::runtime::keys::$kind $(<$width>)?;
                $body
            })*
        }
    };
}
pub(super) use with_key;

/// The key with a length that the compiler knows, where `K` has one.
#[inline(always)]
pub(super) fn sized<K: Key>(words: &[Word], width: usize) -> &[Word] {
    &words[..if K::WIDTH == 0 { width } else { K::WIDTH }]
}

impl<const WIDTH: usize> Key for Ints<WIDTH> {
    const WIDTH: usize = WIDTH;
    const PLAIN: Option<PlainKey> = if WIDTH > 0 { Some(PlainKey::Ints(WIDTH)) } else { None };

    #[inline(always)]
    fn hash(reader: &Reader, key: &[Word], _: LayoutId) -> u32 {
        reader.spend(2 * (key.len() - 1));
        Mixer::NEW.with_all(key).hash()
    }

    #[inline(always)]
    fn brief_hash(_: &[Word], key: &[Word]) -> Option<u32> {
        (WIDTH > 0).then(|| Mixer::NEW.with_all(key).hash())
    }

    #[inline(always)]
    fn same(_: &Reader, words: &[Word], key: &[Word], _: LayoutId) -> bool {
        words[..key.len()].iter().zip(key).all(|(a, b)| a == b)
    }
}

impl Key for OneText {
    const WIDTH: usize = 1;
    const PLAIN: Option<PlainKey> = Some(PlainKey::Text);

    #[inline(always)]
    fn prepare(heap: &mut Heap, key: &[Word], _: LayoutId) -> Result<(), Fault> {
        heap.remember_hash(key[0])
    }

    #[inline(always)]
    fn hash(reader: &Reader, key: &[Word], _: LayoutId) -> u32 {
        known_hash(reader.words, key[0])
    }

    #[inline(always)]
    fn brief_hash(heap: &[Word], key: &[Word]) -> Option<u32> {
        Some(known_hash(heap, key[0])).filter(|&hash| hash != 0)
    }

    #[inline(always)]
    fn brief_same(heap: &[Word], stored: &[Word], key: &[Word]) -> bool {
        stored[0] == key[0] || same_brief_text(heap, stored[0], key[0]) == Some(true)
    }

    #[inline(always)]
    fn same(reader: &Reader, words: &[Word], key: &[Word], _: LayoutId) -> bool {
        words[0] == key[0] || same_text(reader, words[0], key[0])
    }
}

impl Key for Anything {
    const WIDTH: usize = 0;
    const IS_DEEP: bool = true;

    #[inline]
    fn prepare(heap: &mut Heap, key: &[Word], layout: LayoutId) -> Result<(), Fault> {
        let is_new = |(&cell, &word): (&Cell, &Word)| {
            cell == Cell::Text && known_hash(&heap.words, word) == 0
        };
        let Some(first) = heap.layouts.cells(layout).iter().zip(key).position(is_new) else {
            return Ok(());
        };
        (first..key.len()).try_for_each(|at| match heap.layouts.cells(layout)[at] {
            Cell::Text => heap.remember_hash(key[at]),
            _ => Ok(()),
        })
    }

    #[inline]
    fn hash(reader: &Reader, key: &[Word], layout: LayoutId) -> u32 {
        reader.mix(Mixer::NEW, key, layout).hash()
    }

    #[inline]
    fn same(reader: &Reader, words: &[Word], key: &[Word], layout: LayoutId) -> bool {
        reader.equal(words, key, layout)
    }
}

impl Reader<'_> {
    #[inline(always)]
    fn mix(&self, mut mixer: Mixer, words: &[Word], layout: LayoutId) -> Mixer {
        self.spend(6 + 4 * words.len());
        for (at, (&cell, &word)) in self.layouts.cells(layout).iter().zip(words).enumerate() {
            match cell {
                Cell::Int => mixer = mixer.with(word),
                Cell::Numerator if self.spend(prices::NUMBER / 2) => {
                    number_at(words, at).hash(&mut mixer)
                }
                Cell::Text => mixer = mixer.with(text_hash(self, word).into()),
                Cell::List(item) => mixer = self.mix_items(mixer, word, item),
                Cell::Set(_) | Cell::Map(..) => mixer = mixer.with(self.sum_of_entries(word, cell)),
                _ => {}
            }
        }
        mixer
    }

    fn mix_items(&self, mixer: Mixer, list: Word, item: LayoutId) -> Mixer {
        let items = self.items(list, self.layouts.width(item));
        let mixer = mixer.with(items.len() as Word);
        if !self.spend(6 + 2 * items.len()) {
            mixer
        } else if self.layouts.only_ints(item) {
            mixer.with_all(items)
        } else {
            items
                .chunks_exact(self.layouts.width(item))
                .fold(mixer, |mixer, words| self.mix(mixer, words, item))
        }
    }

    #[inline(never)]
    fn sum_of_entries(&self, table: Word, cell: Cell) -> Word {
        let (key, value) = cell.entry_layouts();
        let entries = self.table(table).entries(self.layouts.entry_width(cell));
        let hashes = entries.take_while(|_| self.spend(4)).map(|entry| {
            let (key_words, value_words) = entry.split_at(self.layouts.width(key));
            let mixer = self.mix(Mixer::NEW, key_words, key);
            value.map_or(mixer, |value| self.mix(mixer, value_words, value)).hash()
        });
        hashes.map(Word::from).sum()
    }

    /// Whether the values that the two slices start with are equal.
    #[inline]
    pub(super) fn equal(&self, left: &[Word], right: &[Word], layout: LayoutId) -> bool {
        if layout == Layouts::INT {
            return left[0] == right[0];
        }
        let cells = self.layouts.cells(layout);
        self.spend(4 + 2 * cells.len());
        cells.iter().enumerate().all(|(at, &cell)| match cell {
            Cell::Int => left[at] == right[at],
            Cell::Numerator => self.compare_numbers(&left[at..], &right[at..]).is_eq(),
            Cell::Denominator => true,
            _ => left[at] == right[at] || self.equal_objects(left[at], right[at], cell),
        })
    }

    fn equal_objects(&self, left: Word, right: Word, cell: Cell) -> bool {
        if !self.spend(4) || self.words[left as usize] != self.words[right as usize] {
            return false;
        }
        match cell {
            Cell::Text => same_text(self, left, right),
            Cell::List(item) => {
                let width = self.layouts.width(item);
                let (left, right) = (self.items(left, width), self.items(right, width));
                if self.layouts.only_ints(item) {
                    return self.spend(left.len() / 3) && left == right;
                }
                left.chunks_exact(width)
                    .zip(right.chunks_exact(width))
                    .all(|(a, b)| self.equal(a, b, item))
            }
            _ => self.is_within(self.table(left), self.table(right), cell),
        }
    }

    /// Whether each entry of one table is in another.
    fn is_within(&self, left: Table, right: Table, cell: Cell) -> bool {
        let access = prices::table_access(left.len());
        if cell == INT_SET {
            return left
                .entries(1)
                .all(|member| self.spend(access) && self.has_int(right, member[0]));
        }
        let ((key, value), slots) = (cell.entry_layouts(), left.get(INDEX)..left.order_offset());
        let (key_width, is_allowed) = (self.layouts.width(key), self.spend(2 * slots.len()));
        is_allowed
            && left.object[slots].iter().filter(|&&slot| slot != 0).all(|&slot| {
                let (hash, position) = slot_parts(slot);
                let entry = &left.object[position..];
                let found =
                    right.probe(hash, |other| self.equal(entry, &right.object[other..], key));
                let values = (&entry[key_width..], &right.object[found.position..]);
                self.spend(access + 2 * found.passed)
                    && found.position != 0
                    && value.is_none_or(|value| self.equal(values.0, &values.1[key_width..], value))
            })
    }
}
