//! A list as a binary heap, with the item whose keys come first at index 0.

use super::reader::Reader;
use super::sort::SortKey;
use super::{Cell, Fault, HEADER, Heap, LayoutId, Layouts, Word, prices};

/// Items of up to this many words, whose keys are all ascending Ints, have code of their own.
pub(super) const MAX_NARROW: usize = 6;

/// A queue's items, by index.
trait Items {
    fn precedes(&self, a: usize, b: usize) -> bool;
    fn copy(&mut self, from: usize, to: usize);
    fn swap(&mut self, a: usize, b: usize);
}

/// The words after the keys break ties, which may fall either way.
impl<const WIDTH: usize> Items for [[Word; WIDTH]] {
    #[inline(always)]
    fn precedes(&self, a: usize, b: usize) -> bool {
        // As one wide number, two words are compared without a branch.
        let (a, b) = (&self[a], &self[b]);
        let wide = |item: &[Word]| {
            let second = item.get(1).map_or(0, |&word| (word ^ Word::MIN) as u64);
            i128::from(item[0]) << 64 | i128::from(second)
        };
        if WIDTH > 2 && wide(a) == wide(b) {
            std::hint::cold_path();
            return (2..WIDTH).find(|&at| a[at] != b[at]).is_some_and(|at| a[at] < b[at]);
        }
        wide(a) < wide(b)
    }

    #[inline(always)]
    fn copy(&mut self, from: usize, to: usize) {
        self[to] = self[from];
    }

    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "it counts the words of two items")]
    fn swap(&mut self, a: usize, b: usize) {
        // Word by word, so that the item that is rising can stay in registers.
        for at in 0..WIDTH {
            (self[a][at], self[b][at]) = (self[b][at], self[a][at]);
        }
    }
}

/// Items with keys of any type, which may lead anywhere in the heap.
struct Wide<'a> {
    words: &'a mut [Word],
    start: usize,
    width: usize,
    keys: &'a [SortKey],
    layouts: &'a Layouts,
    allowance: std::cell::Cell<i64>,
}

impl Wide<'_> {
    fn at(&self, index: usize) -> usize {
        self.start + index * self.width
    }
}

impl Items for Wide<'_> {
    #[inline(always)]
    fn precedes(&self, a: usize, b: usize) -> bool {
        let reader = Reader::new(self.words, self.layouts, self.allowance.get());
        let [a, b] = [a, b].map(|index| &self.words[self.at(index)..]);
        let order = reader.compare_keys(a, b, self.keys);
        self.allowance.set(reader.steps_left());
        order.is_lt()
    }

    fn copy(&mut self, from: usize, to: usize) {
        super::list::copy_words(self.words, self.at(from), self.at(to), self.width);
    }

    fn swap(&mut self, a: usize, b: usize) {
        let (a, b) = (self.at(a), self.at(b));
        (0..self.width).for_each(|word| self.words.swap(a + word, b + word));
    }
}

impl Heap {
    #[inline(always)]
    fn narrow_items<const WIDTH: usize>(&mut self, list: Word) -> &mut [[Word; WIDTH]] {
        self.words[list as usize + HEADER..].as_chunks_mut().0
    }

    #[inline(always)]
    pub(super) fn push_narrow<const WIDTH: usize>(
        &mut self,
        list: Word,
        item: LayoutId,
        words: [Word; WIDTH],
    ) -> Result<Word, Fault> {
        let (last, list) = (self.len(list), self.extend(list, item)?);
        let items = self.narrow_items(list);
        items[last] = words;
        let levels = rise(items, last);
        self.charge(prices::queue_push(levels)).map(|()| list)
    }

    #[inline(always)]
    pub(super) fn pop_narrow<const WIDTH: usize>(
        &mut self,
        list: Word,
        item: LayoutId,
    ) -> Result<Word, Fault> {
        let (list, last) = self.shorten_queue(list, item, WIDTH)?;
        take_first(&mut self.narrow_items::<WIDTH>(list)[..=last], last);
        Ok(list)
    }

    pub(super) fn queue_push(
        &mut self,
        list: Word,
        item: LayoutId,
        keys: &[SortKey],
        words: &[Word],
    ) -> Result<Word, Fault> {
        keys.iter().zip(words).try_for_each(|(&(cell, _), &word)| self.order_within(word, cell))?;
        let (last, list) = (self.len(list), self.push(list, item, words)?);
        let levels = self.sift(list, keys, words.len(), |items| rise(items, last))?;
        self.charge(prices::queue_push(levels) + words.len()).map(|()| list)
    }

    pub(super) fn queue_pop(
        &mut self,
        list: Word,
        item: LayoutId,
        keys: &[SortKey],
    ) -> Result<Word, Fault> {
        let width = self.layouts.width(item);
        let (list, last) = self.shorten_queue(list, item, width)?;
        self.sift(list, keys, width, |items| take_first(items, last)).map(|()| list)
    }

    /// The list, unshared, and the index of the item that is now past its end.
    #[inline(always)]
    fn shorten_queue(
        &mut self,
        list: Word,
        item: LayoutId,
        width: usize,
    ) -> Result<(Word, usize), Fault> {
        let len = self.len(list);
        self.charge(prices::queue_pop(len, width))?;
        let list = if self.is_shared(list) { self.unshare(list, Cell::List(item))? } else { list };
        self.words[list as usize] = len as Word - 1;
        Ok((list, len - 1))
    }

    /// Moves a queue's items about, and pays for comparing them.
    #[inline(always)]
    fn sift<T>(
        &mut self,
        list: Word,
        keys: &[SortKey],
        width: usize,
        work: impl FnOnce(&mut Wide) -> T,
    ) -> Result<T, Fault> {
        let (before, start) = (self.steps_left(), list as usize + HEADER);
        let (words, layouts) = (&mut self.words[..], &*self.layouts);
        let mut items = Wide { words, start, width, keys, layouts, allowance: before.into() };
        let answer = work(&mut items);
        let after = items.allowance.get();
        self.settle(before, after).map(|()| answer)
    }
}

/// Moves an item up to where it belongs, and counts the levels.
#[inline(always)]
fn rise(items: &mut (impl Items + ?Sized), mut index: usize) -> usize {
    let mut levels = 0;
    while index > 0 && items.precedes(index, (index - 1) / 2) {
        items.swap(index, (index - 1) / 2);
        (index, levels) = ((index - 1) / 2, levels + 1);
    }
    levels
}

/// Fills the first item's place from the others, up to index `last`. The hole goes all the way down
/// first, since the last item seldom belongs higher and each test for that is hard to predict.
#[inline(always)]
fn take_first(items: &mut (impl Items + ?Sized), last: usize) {
    let mut hole = 0;
    while 2 * hole + 2 < last {
        let child = 2 * hole + 1 + usize::from(items.precedes(2 * hole + 2, 2 * hole + 1));
        items.copy(child, hole);
        hole = child;
    }
    if 2 * hole + 1 < last {
        items.copy(2 * hole + 1, hole);
        hole = 2 * hole + 1;
    }
    items.copy(last, hole);
    rise(items, hole);
}
