//! A list as a binary heap, ordered by its items' leading Ints, for the query plans.

use super::{Cell, Fault, HEADER, Heap, LayoutId, Word};

impl Heap {
    #[inline]
    pub fn queue_push(
        &mut self,
        list: Word,
        item: LayoutId,
        key_width: usize,
        words: &[Word],
    ) -> Result<Word, Fault> {
        let hole = self.len(list);
        let list = self.push(list, item, words)?;
        let items = &mut self.words[list as usize + HEADER..];
        match (key_width, words.len()) {
            (1, 1) => rise(items, hole, words, 1, 1),
            (2, 2) => rise(items, hole, words, 2, 2),
            (3, 3) => rise(items, hole, words, 3, 3),
            (_, width) => rise(items, hole, words, key_width, width),
        }
        Ok(list)
    }

    #[inline]
    pub fn queue_pop(
        &mut self,
        list: Word,
        item: LayoutId,
        key_width: usize,
    ) -> Result<Word, Fault> {
        let (len, width) = (self.len(list), self.layouts.width(item));
        self.charge(4 * len.ilog2() as usize)?;
        let list = self.unshare(list, Cell::List(item))?;
        self.words[list as usize] -= 1;
        let (items, last) =
            self.words[list as usize + HEADER..][..len * width].split_at_mut((len - 1) * width);
        match (key_width, width) {
            _ if items.is_empty() => {}
            (1, 1) => sink(items, last, 1, 1),
            (2, 2) => sink(items, last, 2, 2),
            (3, 3) => sink(items, last, 3, 3),
            _ => sink(items, last, key_width, width),
        }
        Ok(list)
    }
}

// These two are inlined so that the common widths are constants, and their copies plain moves.
#[inline(always)]
fn rise(items: &mut [Word], mut hole: usize, item: &[Word], key_width: usize, width: usize) {
    while hole > 0 {
        let parent = (hole - 1) / 2;
        if items[parent * width..][..key_width] <= item[..key_width] {
            break;
        }
        items.copy_within(parent * width..parent * width + width, hole * width);
        hole = parent;
    }
    items[hole * width..][..width].copy_from_slice(&item[..width]);
}

#[inline(always)]
fn sink(items: &mut [Word], item: &[Word], key_width: usize, width: usize) {
    let mut hole = 0;
    while (2 * hole + 1) * width < items.len() {
        let key = |index: usize| &items[index * width..][..key_width];
        let left = 2 * hole + 1;
        let child =
            left + usize::from((left + 1) * width < items.len() && key(left + 1) < key(left));
        if item[..key_width] <= *key(child) {
            break;
        }
        items.copy_within(child * width..child * width + width, hole * width);
        hole = child;
    }
    items[hole * width..][..width].copy_from_slice(&item[..width]);
}
