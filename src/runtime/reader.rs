//! Walks over values that change nothing: comparing, checking bounds, writing keys.
//!
//! Values may share parts, so a walk can be exponentially longer than the heap. Each has an
//! allowance; once that is spent it winds up at once with any answer, and `Heap::read` fails.

use std::cmp::Ordering;

use super::table::Table;
use super::text::{order_texts, text_bytes};
use super::{Cell, Fault, HEADER, Heap, LayoutId, Layouts, Word};
use crate::number::Number;
use crate::types::Shape;

pub(super) struct Reader<'a> {
    pub words: &'a [Word],
    pub layouts: &'a Layouts,
    allowance: std::cell::Cell<i64>,
}

impl Heap {
    #[inline]
    fn reader(&self, allowance: i64) -> Reader<'_> {
        Reader { words: &self.words, layouts: &self.layouts, allowance: allowance.into() }
    }

    #[inline]
    pub(super) fn unmetered(&self) -> Reader<'_> {
        self.reader(i64::MAX)
    }

    /// Runs a walk, and pays for it.
    #[inline]
    pub(super) fn read<T>(&mut self, walk: impl FnOnce(&Reader) -> T) -> Result<T, Fault> {
        let allowance = self.fuel.saturating_add(self.reserve);
        let reader = self.reader(allowance);
        let answer = walk(&reader);
        let left = reader.allowance.get();
        self.charge(usize::try_from(allowance - left).unwrap_or(usize::MAX))?;
        if left < 0 { Err(Fault::OutOfSteps) } else { Ok(answer) }
    }

    /// Adds words that are equal for two values exactly when no script can tell them apart. It
    /// gives up, and says false, where the key would pass the memory limit.
    pub fn write_key(&self, word: Word, cell: Cell, out: &mut Vec<Word>) -> bool {
        let reader = self.reader(i64::try_from(self.max_words).unwrap_or(i64::MAX));
        reader.write_key(word, cell, out);
        reader.spend(0)
    }
}

#[inline]
pub(super) fn number_at(words: &[Word], at: usize) -> Number {
    Number::from_words([words[at], words[at + 1]])
}

impl<'a> Reader<'a> {
    /// Whether the walk may go on.
    #[inline]
    pub fn spend(&self, steps: usize) -> bool {
        let left = self.allowance.get();
        if left >= 0 {
            self.allowance.set(left - steps as i64);
        }
        self.allowance.get() >= 0
    }

    #[inline]
    pub fn items(&self, list: Word, width: usize) -> &'a [Word] {
        let at = list as usize;
        &self.words[at + HEADER..][..self.words[at] as usize * width]
    }

    #[inline]
    pub fn table(&self, handle: Word, cell: Cell) -> Table<'a> {
        Table::new(self.words, handle, self.layouts.entry_width(cell))
    }

    /// Compares the values that the two slices start with.
    #[inline]
    pub fn compare(&self, left: &[Word], right: &[Word], layout: LayoutId) -> Ordering {
        if layout == Layouts::INT {
            return left[0].cmp(&right[0]);
        }
        self.compare_cells(left, right, self.layouts.cells(layout))
    }

    #[inline]
    pub fn equal(&self, left: &[Word], right: &[Word], layout: LayoutId) -> bool {
        if layout == Layouts::INT {
            return left[0] == right[0];
        }
        match *self.layouts.cells(layout) {
            [cell]
                if cell.is_handle()
                    && self.words[left[0] as usize] != self.words[right[0] as usize] =>
            {
                false
            }
            [Cell::List(Layouts::INT)] => {
                let (left, right) = (self.items(left[0], 1), self.items(right[0], 1));
                self.spend(left.len() / 4) && left == right
            }
            ref cells => self.compare_cells(left, right, cells).is_eq(),
        }
    }

    fn compare_cells(&self, left: &[Word], right: &[Word], cells: &[Cell]) -> Ordering {
        self.spend(2 * cells.len());
        for (at, &cell) in cells.iter().enumerate() {
            let order = match cell {
                Cell::Int => left[at].cmp(&right[at]),
                Cell::Numerator => number_at(left, at).cmp(&number_at(right, at)),
                Cell::Denominator => continue,
                _ if left[at] == right[at] || !self.spend(4) => continue,
                _ => self.compare_objects(left[at], right[at], cell),
            };
            if order.is_ne() {
                return order;
            }
        }
        Ordering::Equal
    }

    fn compare_objects(&self, left: Word, right: Word, cell: Cell) -> Ordering {
        let difference = match cell {
            Cell::List(item) if self.layouts.only_ints(item) => {
                let width = self.layouts.width(item);
                let (left, right) = (self.items(left, width), self.items(right, width));
                let same = left.iter().zip(right).take_while(|(a, b)| a == b).count();
                self.spend(same);
                return left.get(same).cmp(&right.get(same));
            }
            Cell::List(item) => {
                let width = self.layouts.width(item);
                let pairs = self
                    .items(left, width)
                    .chunks_exact(width)
                    .zip(self.items(right, width).chunks_exact(width));
                pairs.map(|(a, b)| self.compare(a, b, item)).find(|order| order.is_ne())
            }
            Cell::Set(_) | Cell::Map(..) => self.first_difference(left, right, cell),
            _ => {
                self.spend(self.words[left as usize].min(self.words[right as usize]) as usize / 16);
                return order_texts(self.words, left, right);
            }
        };
        difference.unwrap_or_else(|| self.words[left as usize].cmp(&self.words[right as usize]))
    }

    fn first_difference(&self, left: Word, right: Word, cell: Cell) -> Option<Ordering> {
        let (key, value) = cell.entry_layouts();
        let key_width = self.layouts.width(key);
        let pairs = self.table(left, cell).entries().zip(self.table(right, cell).entries());
        let mut orders = pairs.map(|(a, b)| {
            self.spend(6);
            let by_value = || {
                value.map_or(Ordering::Equal, |value| {
                    self.compare(&a[key_width..], &b[key_width..], value)
                })
            };
            self.compare(&a, &b, key).then_with(by_value)
        });
        orders.find(|order| order.is_ne())
    }

    /// Whether the value that `words` starts with is within the bounds of `shape`.
    pub fn fits(&self, words: &[Word], shape: &Shape) -> bool {
        if !self.spend(4) {
            return false;
        }
        let width = |shape| self.layouts.shape_width(shape);
        match shape {
            Shape::Int(bounds) => bounds.contains(words[0]),
            Shape::Number(bounds) => bounds.contains(number_at(words, 0)),
            Shape::Optional(inner) => words[0] == 0 || self.fits(&words[1..], inner),
            Shape::List(item, length) => {
                let width = width(item);
                let mut items = self.items(words[0], width).chunks_exact(width);
                length.contains(items.len() as i64)
                    && (!item.has_bounds() || items.all(|words| self.fits(words, item)))
            }
            Shape::Set(member) if shape.has_bounds() => {
                Table::new(self.words, words[0], width(member))
                    .entries()
                    .all(|entry| self.fits(&entry, member))
            }
            Shape::Map(key, value) if shape.has_bounds() => {
                let key_width = width(key);
                let mut entries =
                    Table::new(self.words, words[0], key_width + width(value)).entries();
                entries.all(|entry| self.fits(&entry, key) && self.fits(&entry[key_width..], value))
            }
            Shape::Unnamed(fields) => {
                let mut end = 0;
                fields.iter().all(|(_, field)| {
                    let start = end;
                    end += width(field);
                    self.fits(&words[start..], field)
                })
            }
            _ => true,
        }
    }

    fn write_key(&self, word: Word, cell: Cell, out: &mut Vec<Word>) {
        if !cell.is_handle() {
            return out.push(word);
        }
        let len = self.words[word as usize] as usize;
        out.push(len as Word);
        match cell {
            Cell::Text if self.spend(len / 8) => {
                out.extend(text_bytes(self.words, word).chunks(8).map(|bytes| {
                    bytes.iter().fold(0, |packed, &byte| packed << 8 | Word::from(byte))
                }));
            }
            Cell::List(item) if self.spend(len * self.layouts.width(item)) => {
                self.write_keys(self.items(word, self.layouts.width(item)), item, out);
            }
            Cell::Set(_) | Cell::Map(..) if self.spend(len * self.layouts.entry_width(cell)) => {
                let (key, value) = cell.entry_layouts();
                for entry in self.table(word, cell).entries() {
                    let (key_words, value_words) = entry.split_at(self.layouts.width(key));
                    self.write_keys(key_words, key, out);
                    self.write_keys(value_words, value.unwrap_or(key), out);
                }
            }
            _ => {}
        }
    }

    fn write_keys(&self, words: &[Word], layout: LayoutId, out: &mut Vec<Word>) {
        if !self.layouts.has_handles(layout) {
            return out.extend_from_slice(words);
        }
        for (&word, &cell) in words.iter().zip(self.layouts.cells(layout).iter().cycle()) {
            self.write_key(word, cell, out);
        }
    }
}
