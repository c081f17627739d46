//! A list as a binary heap, with the item whose keys come first at index 0.

use super::hashed::write_words;
use super::sort::SortKey;
use super::{Cell, Fault, HEADER, Heap, LayoutId, Word, prices};

/// Items of up to this many words, whose keys are all Ints, have code of their own.
pub(super) const MAX_NARROW: usize = 6;

/// How a queue's items are compared and moved. `words` is the heap, if the keys have handles.
trait Items {
    fn width(&self) -> usize;
    fn precedes(&self, words: &[Word], a: &[Word], b: &[Word]) -> bool;
}

/// For each word, what to flip and then to keep so that items compare as plain Ints.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct IntKeys([(Word, Word); MAX_NARROW]);

impl IntKeys {
    pub fn new(keys: &[SortKey], width: usize) -> Option<Self> {
        let word =
            |at: usize| keys.get(at).map_or((0, 0), |&(_, descends)| (-Word::from(descends), -1));
        (width <= MAX_NARROW && keys.iter().all(|&(cell, _)| cell == Cell::Int))
            .then(|| Self(std::array::from_fn(word)))
    }
}

struct Narrow<'a, const WIDTH: usize>(&'a IntKeys);

impl<const WIDTH: usize> Items for Narrow<'_, WIDTH> {
    #[inline(always)]
    fn width(&self) -> usize {
        WIDTH
    }

    #[inline(always)]
    fn precedes(&self, _: &[Word], a: &[Word], b: &[Word]) -> bool {
        let key = |item: &[Word], at: usize| (item[at] ^ self.0.0[at].0) & self.0.0[at].1;
        // As one wide number, two words are compared without a branch.
        let wide =
            |item| i128::from(key(item, 0)) << 64 | i128::from((key(item, 1) ^ Word::MIN) as u64);
        match WIDTH {
            1 => key(a, 0) < key(b, 0),
            2 => wide(a) < wide(b),
            _ if wide(a) != wide(b) => wide(a) < wide(b),
            _ => (2..WIDTH).map(|at| key(a, at)).lt((2..WIDTH).map(|at| key(b, at))),
        }
    }
}

struct Wide<'a> {
    keys: &'a [SortKey],
    width: usize,
    layouts: &'a super::Layouts,
    allowance: std::cell::Cell<i64>,
}

impl Items for Wide<'_> {
    #[inline(always)]
    fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    fn precedes(&self, words: &[Word], a: &[Word], b: &[Word]) -> bool {
        let reader = super::reader::Reader::new(words, self.layouts, self.allowance.get());
        let order = reader.compare_keys(a, b, self.keys);
        self.allowance.set(reader.steps_left());
        order.is_lt()
    }
}

impl Heap {
    #[inline(always)]
    pub(super) fn push_narrow<const WIDTH: usize>(
        &mut self,
        list: Word,
        item: LayoutId,
        keys: &IntKeys,
        words: &[Word; WIDTH],
    ) -> Result<Word, Fault> {
        let (hole, list) = (self.len(list), self.push(list, item, words)?);
        let items = &mut self.words[list as usize + HEADER..];
        let hole = rise(items, 0, hole, &Narrow::<WIDTH>(keys), Some(words), hole);
        items[hole * WIDTH..][..WIDTH].copy_from_slice(words);
        self.charge(prices::queue_push(self.len(list), hole))?;
        Ok(list)
    }

    #[inline(always)]
    pub(super) fn pop_narrow<const WIDTH: usize>(
        &mut self,
        list: Word,
        item: LayoutId,
        keys: &IntKeys,
    ) -> Result<Word, Fault> {
        let (list, last) = self.shorten_queue(list, item, WIDTH)?;
        take_first(&mut self.words[list as usize + HEADER..], 0, last, &Narrow::<WIDTH>(keys));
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
        let (start, width) = (list as usize + HEADER, words.len());
        let hole = self
            .sift(keys, width, |heap, items| rise(heap, start, last, items, Some(words), last))?;
        write_words(&mut self.words[start + hole * width..], words);
        self.charge(prices::queue_push(last + 1, hole) + width)?;
        Ok(list)
    }

    pub(super) fn queue_pop(
        &mut self,
        list: Word,
        item: LayoutId,
        keys: &[SortKey],
    ) -> Result<Word, Fault> {
        let width = self.layouts.width(item);
        let (list, last) = self.shorten_queue(list, item, width)?;
        self.sift(keys, width, |heap, items| {
            take_first(heap, list as usize + HEADER, last, items)
        })?;
        Ok(list)
    }

    /// The list, unshared, and the index of the item that is now past its end.
    #[inline(always)]
    fn shorten_queue(
        &mut self,
        list: Word,
        item: LayoutId,
        width: usize,
    ) -> Result<(Word, usize), Fault> {
        self.charge(prices::queue_pop(self.len(list), width))?;
        let list = self.unshare(list, Cell::List(item))?;
        self.words[list as usize] -= 1;
        Ok((list, self.len(list)))
    }

    /// Moves items about in the heap, and pays for comparing them.
    #[inline(always)]
    fn sift<T>(
        &mut self,
        keys: &[SortKey],
        width: usize,
        work: impl FnOnce(&mut [Word], &Wide) -> T,
    ) -> Result<T, Fault> {
        let allowance = self.steps_left();
        let items = Wide { keys, width, layouts: &self.layouts, allowance: allowance.into() };
        let answer = work(&mut self.words, &items);
        self.settle(allowance, items.allowance.get()).map(|()| answer)
    }
}

#[inline(always)]
fn move_item(words: &mut [Word], from: usize, to: usize, width: usize) {
    match width {
        ..=MAX_NARROW => (0..width).for_each(|word| words[to + word] = words[from + word]),
        _ => words.copy_within(from..from + width, to),
    }
}

/// Moves a hole up to where an item belongs, and gives its index. Without `item`, that is the one
/// at index `last`.
#[inline(always)]
fn rise(
    words: &mut [Word],
    start: usize,
    mut hole: usize,
    items: &impl Items,
    item: Option<&[Word]>,
    last: usize,
) -> usize {
    let width = items.width();
    let at = |index: usize| start + index * width;
    while hole > 0 {
        let (parent, item) = ((hole - 1) / 2, item.unwrap_or(&words[at(last)..][..width]));
        if !items.precedes(words, item, &words[at(parent)..][..width]) {
            break;
        }
        move_item(words, at(parent), at(hole), width);
        hole = parent;
    }
    hole
}

/// Fills the first item's place from the others, up to index `last`. The hole goes all the way down
/// first, since the last item seldom belongs higher and each test for that is hard to predict.
#[inline(always)]
fn take_first(words: &mut [Word], start: usize, last: usize, items: &impl Items) {
    let (width, mut hole) = (items.width(), 0);
    let at = |index: usize| start + index * width;
    while 2 * hole + 1 < last {
        let left = 2 * hole + 1;
        let (first, second) = words[at(left)..][..2 * width].split_at(width);
        let child = left + usize::from((left + 1 < last) & items.precedes(words, second, first));
        move_item(words, at(child), at(hole), width);
        hole = child;
    }
    let hole = rise(words, start, hole, items, None, last);
    move_item(words, at(last), at(hole), width);
}
