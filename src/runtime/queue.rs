//! A list as a binary heap, ordered by its items' leading Ints, for the query plans. A queue of
//! pairs may be a `grid` instead.

use super::grid::{FEWEST_PAIRS, is_grid, pairs_of_grid, put_in_grid, take_from_grid};
use super::{Cell, Fault, HEADER, Heap, LayoutId, Word};

impl Heap {
    pub fn queue_push(
        &mut self,
        list: Word,
        item: LayoutId,
        key_width: usize,
        words: &[Word],
    ) -> Result<Word, Fault> {
        let hole = self.len(list);
        if let (2, &[a, b]) = (key_width, words)
            && (is_grid(self.items(list, 2)) || (hole >= FEWEST_PAIRS && hole == self.room(list)))
        {
            return self.push_pair(list, item, [a, b]);
        }
        let list = self.push(list, item, words)?;
        let items = &mut self.words[list as usize + HEADER..];
        match (key_width, words) {
            (2, &[a, b]) => put_in_queue(items, hole, &[a, b], 2),
            _ => put_in_queue(items, hole, words, key_width),
        }
        Ok(list)
    }

    /// Adds to a grid, or to a heap that is full. Only then may the queue change its form, so that
    /// such changes are amortised.
    fn push_pair(&mut self, list: Word, item: LayoutId, pair: [Word; 2]) -> Result<Word, Fault> {
        let (list, len) = (self.unshare(list, Cell::List(item))?, self.len(list));
        let items = &mut self.words[list as usize + HEADER..][..2 * len];
        let mut pairs: Vec<[Word; 2]> = match is_grid(items) {
            true if put_in_grid(items, pair) => return Ok(list),
            true => pairs_of_grid(items),
            false => items.as_chunks().0.to_vec(),
        };
        self.charge(len)?;
        pairs.push(pair);
        if let Some(grid) = self.grid_of(&pairs)? {
            return Ok(grid);
        }
        let (len, room) = (pairs.len(), self.generous(pairs.len(), 2 * pairs.len(), 2));
        let list = self.blank_list(len, room, 2)?;
        let items = &mut self.words[list + HEADER..][..2 * len];
        items.copy_from_slice(pairs.as_flattened());
        put_in_queue(items, len - 1, &pair, 2);
        Ok(list as Word)
    }

    pub fn queue_pop(
        &mut self,
        list: Word,
        item: LayoutId,
        key_width: usize,
    ) -> Result<Word, Fault> {
        let (len, width) = (self.len(list), self.layouts.width(item));
        self.charge(4 * len.ilog2() as usize)?;
        let list = self.unshare(list, Cell::List(item))?;
        let object = &mut self.words[list as usize..][..HEADER + len * width];
        match (key_width, width) {
            (2, 2) => take_first(object, 2, 2),
            _ => take_first(object, key_width, width),
        }
        Ok(list)
    }
}

/// Takes a whole list, header and all, that is not shared.
#[inline(always)]
pub(super) fn take_first(list: &mut [Word], key_width: usize, width: usize) {
    let (header, items) = list.split_at_mut(HEADER);
    if (key_width, width) != (2, 2) || !is_grid(items) {
        header[0] -= 1;
        take_from_queue(items, key_width, width);
    } else if !take_from_grid(items) {
        header[0] = 0;
    }
}

// These three are inlined so that the common widths are constants, and their copies plain moves.
#[inline(always)]
fn precedes(a: &[Word], b: &[Word], key_width: usize) -> bool {
    // As one wide number, two words are compared without a branch.
    let wide = |key: &[Word]| i128::from(key[0]) << 64 | i128::from((key[1] ^ Word::MIN) as u64);
    match key_width {
        1 => a[0] < b[0],
        2 => wide(a) < wide(b),
        _ => a[..key_width] < b[..key_width],
    }
}

/// Puts an item in the hole, or further up.
#[inline(always)]
pub(super) fn put_in_queue(items: &mut [Word], mut hole: usize, item: &[Word], key_width: usize) {
    let width = item.len();
    while hole > 0 {
        let parent = (hole - 1) / 2;
        if !precedes(item, &items[parent * width..][..width], key_width) {
            break;
        }
        items.copy_within(parent * width..parent * width + width, hole * width);
        hole = parent;
    }
    items[hole * width..][..width].copy_from_slice(item);
}

/// Takes out the first item, which leaves the last place free. The hole goes all the way down
/// first, since the last item seldom belongs higher and each test for that is hard to predict.
#[inline(always)]
fn take_from_queue(items: &mut [Word], key_width: usize, width: usize) {
    let (mut hole, last) = (0, items.len() / width - 1);
    while 2 * hole + 2 < last {
        let left = 2 * hole + 1;
        let (first, second) = items[left * width..][..2 * width].split_at(width);
        let child = left + usize::from(precedes(second, first, key_width));
        items.copy_within(child * width..child * width + width, hole * width);
        hole = child;
    }
    if 2 * hole + 1 < last {
        items.copy_within((2 * hole + 1) * width..(2 * hole + 2) * width, hole * width);
        hole = 2 * hole + 1;
    }
    if last > 0 {
        let (rest, item) = items.split_at_mut(last * width);
        put_in_queue(rest, hole, &item[..width], key_width);
    }
}
