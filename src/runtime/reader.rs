//! Walks over values that change nothing: comparing, checking bounds, writing keys.
//!
//! Values may share parts, so a walk can be exponentially longer than the heap. Each has an
//! allowance; once that is spent it winds up at once with any answer, and `Heap::read` fails.
//! One that meets entries in ascending order must follow `Heap::order_within`.

use std::cmp::Ordering;

use super::keys::Key;
use super::sort::SortKey;
use super::table::Table;
use super::text::{order_texts, text_words};
use super::{Cell, Fault, HEADER, Heap, LayoutId, Layouts, Word, prices};
use crate::number::Number;
use crate::types::Shape;

pub(super) struct Reader<'a> {
    pub words: &'a [Word],
    pub layouts: &'a Layouts,
    allowance: std::cell::Cell<i64>,
}

impl Heap {
    #[inline(always)]
    pub(super) fn unmetered(&self) -> Reader<'_> {
        Reader::new(&self.words, &self.layouts, i64::MAX)
    }

    /// Runs a walk, and pays for it.
    #[inline(always)]
    pub(super) fn read<T>(&mut self, walk: impl FnOnce(&Reader) -> T) -> Result<T, Fault> {
        let reader = Reader::new(&self.words, &self.layouts, self.steps_left());
        let answer = walk(&reader);
        self.settle(self.steps_left(), reader.steps_left()).map(|()| answer)
    }

    /// The same for a walk over keys of one kind, which may be too short to need an allowance.
    /// Then the next charge or loop sees whether there were steps enough.
    #[inline(always)]
    pub(super) fn read_as<K: Key, T>(
        &mut self,
        walk: impl FnOnce(&Reader) -> T,
    ) -> Result<T, Fault> {
        if K::IS_DEEP {
            return self.read(walk);
        }
        let reader = self.unmetered();
        let answer = walk(&reader);
        self.fuel -= i64::MAX - reader.steps_left();
        Ok(answer)
    }

    /// Pays for what a walk has used of its allowance.
    #[inline(always)]
    pub(super) fn settle(&mut self, allowance: i64, left: i64) -> Result<(), Fault> {
        self.charge(usize::try_from(allowance.abs_diff(left)).unwrap_or(usize::MAX))
    }

    /// Adds words that are equal for two values exactly when no script can tell them apart. It
    /// takes no steps. It gives up, and says false, where the key would pass the memory limit.
    pub fn write_key(&mut self, words: &[Word], cells: &[Cell], out: &mut Vec<Word>) -> bool {
        let most = i64::try_from(self.max_words).unwrap_or(i64::MAX);
        let meter = (self.fuel, self.reserve);
        (self.fuel, self.reserve) = (0, most.saturating_mul(ORDERING_STEPS));
        let ordered =
            words.iter().zip(cells).try_for_each(|(&word, &cell)| self.order_within(word, cell));
        (self.fuel, self.reserve) = meter;
        ordered.is_ok()
            && Reader::new(&self.words, &self.layouts, most).write_key(words, cells, out)
    }
}

/// What ordering may take for each word that the memory limit allows. A table that fits needs less.
const ORDERING_STEPS: i64 = 32;

#[inline]
pub(super) fn number_at(words: &[Word], at: usize) -> Number {
    Number::from_words([words[at], words[at + 1]])
}

impl<'a> Reader<'a> {
    #[inline(always)]
    pub fn new(words: &'a [Word], layouts: &'a Layouts, allowance: i64) -> Self {
        Self { words, layouts, allowance: allowance.into() }
    }

    #[inline(always)]
    pub fn steps_left(&self) -> i64 {
        self.allowance.get()
    }

    /// Whether the walk may go on.
    #[inline(always)]
    pub fn spend(&self, steps: usize) -> bool {
        self.allowance.set(self.allowance.get() - steps as i64);
        self.allowance.get() >= 0
    }

    #[inline]
    pub fn items(&self, list: Word, width: usize) -> &'a [Word] {
        let at = list as usize;
        &self.words[at + HEADER..][..self.words[at] as usize * width]
    }

    /// A table that is about to be walked, which takes longer for a long row.
    #[inline]
    pub fn table(&self, handle: Word) -> Table<'a> {
        let table = Table::new(self.words, handle);
        self.spend(table.row().len());
        table
    }

    /// Compares the values that the two slices start with.
    #[inline]
    pub fn compare(&self, left: &[Word], right: &[Word], layout: LayoutId) -> Ordering {
        self.compare_by(left, right, self.layouts.cells(layout).iter().map(|&cell| (cell, false)))
    }

    #[inline(always)]
    pub fn compare_keys(&self, left: &[Word], right: &[Word], keys: &[SortKey]) -> Ordering {
        self.compare_by(left, right, keys.iter().copied())
    }

    #[inline(always)]
    fn compare_by(
        &self,
        left: &[Word],
        right: &[Word],
        keys: impl Iterator<Item = SortKey>,
    ) -> Ordering {
        for (at, (cell, descends)) in keys.enumerate() {
            self.spend(2);
            let order = match cell {
                Cell::Int => left[at].cmp(&right[at]),
                Cell::Numerator => self.compare_numbers(&left[at..], &right[at..]),
                Cell::Denominator => continue,
                _ if left[at] == right[at] || !self.spend(6) => continue,
                _ => self.compare_objects(left[at], right[at], cell),
            };
            if order.is_ne() {
                return if descends { order.reverse() } else { order };
            }
        }
        Ordering::Equal
    }

    #[inline(always)]
    pub fn compare_numbers(&self, left: &[Word], right: &[Word]) -> Ordering {
        self.spend(if left[1] == 0 || right[1] == 0 { prices::NUMBER / 2 } else { 2 });
        crate::number::unreduced::compare([left[0], left[1]], [right[0], right[1]])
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
                pairs
                    .take_while(|_| self.spend(1))
                    .map(|(a, b)| self.compare(a, b, item))
                    .find(|order| order.is_ne())
            }
            Cell::Set(_) | Cell::Map(..) => self.first_difference(left, right, cell),
            _ => return order_texts(self, left, right),
        };
        difference.unwrap_or_else(|| self.words[left as usize].cmp(&self.words[right as usize]))
    }

    fn first_difference(&self, left: Word, right: Word, cell: Cell) -> Option<Ordering> {
        let (key, value) = cell.entry_layouts();
        let key_width = self.layouts.width(key);
        let width = self.layouts.entry_width(cell);
        let pairs = self.table(left).ascending(width).zip(self.table(right).ascending(width));
        let mut orders = pairs.take_while(|_| self.spend(10)).map(|(a, b)| {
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
                self.table(words[0]).entries(width(member)).all(|entry| self.fits(&entry, member))
            }
            Shape::Map(key, value) if shape.has_bounds() => {
                let key_width = width(key);
                let mut entries = self.table(words[0]).entries(key_width + width(value));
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

    /// Takes any number of values with these cells, and says whether the allowance lasted.
    fn write_key(&self, words: &[Word], cells: &[Cell], out: &mut Vec<Word>) -> bool {
        if self.spend(words.len()) && cells.iter().all(|&cell| cell == Cell::Int) {
            out.extend_from_slice(words);
            return true;
        }
        self.spend(0)
            && cells.iter().cycle().zip(0..words.len()).all(|(&cell, at)| {
                match cell {
                    Cell::Int => out.push(words[at]),
                    Cell::Numerator => {
                        let number = number_at(words, at);
                        out.extend(
                            number.as_fraction().map_or(number.to_words(), <[Word; 2]>::from),
                        );
                    }
                    Cell::Denominator => {}
                    _ => return self.write_object_key(words[at], cell, out),
                }
                true
            })
    }

    fn write_object_key(&self, handle: Word, cell: Cell, out: &mut Vec<Word>) -> bool {
        out.push(self.words[handle as usize]);
        let ((key, value), width) = (cell.entry_layouts(), self.layouts.entry_width(cell));
        let cells = |layout| self.layouts.cells(layout);
        match cell {
            Cell::Text => self.write_key(text_words(self.words, handle), &[Cell::Int], out),
            Cell::List(item) => self.write_key(self.items(handle, width), cells(item), out),
            _ => self.table(handle).ascending(width).all(|entry| {
                let (key_words, value_words) = entry.split_at(cells(key).len());
                self.write_key(key_words, cells(key), out)
                    && value.is_none_or(|value| self.write_key(value_words, cells(value), out))
            }),
        }
    }
}
