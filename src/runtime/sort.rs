//! Stable sorting, with short cuts for Ints.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::hashed::write_words;
use super::int_set::ends;
use super::text::opening;
use super::{Cell, Fault, HEADER, Heap, LayoutId, Word, prices};
use crate::number::unreduced;

/// Below this length, comparing is quicker than counting.
const COUNTED_FROM: usize = 24;

const NETWORK_UP_TO: usize = 16;

/// One of the leading words that items are sorted by, and whether it descends.
pub(super) type SortKey = (Cell, bool);

pub(super) fn ascending_keys(cells: &[Cell]) -> SmallVec<[SortKey; 4]> {
    cells.iter().map(|&cell| (cell, false)).collect()
}

/// An Int that is less for one value than for another only if that value is less.
#[inline]
fn abbreviation(heap: &[Word], words: &[Word], cell: Cell) -> Word {
    match cell {
        Cell::Int => words[0],
        Cell::Numerator => {
            let bits = unreduced::to_f64([words[0], words[1]]).to_bits() as Word;
            if bits < 0 { Word::MIN - bits } else { bits }
        }
        Cell::Text => opening(heap, words[0]) as Word ^ Word::MIN,
        _ => 0,
    }
}

impl Heap {
    pub(super) fn sorted(
        &mut self,
        list: Word,
        item: LayoutId,
        keys: &[SortKey],
    ) -> Result<Word, Fault> {
        self.share_items(list as usize + HEADER, self.len(list), item);
        self.sort_by(list, item, keys)
    }

    pub(super) fn sorted_ints(&mut self, list: Word) -> Result<Word, Fault> {
        let len = self.len(list);
        let (least, greatest) =
            if len < COUNTED_FROM { (0, Word::MAX) } else { ends(self.items(list, 1)) };
        let counts = greatest.abs_diff(least) < 2 * len as u64;
        self.charge(if counts { 4 * len } else { 8 + prices::sorting(len) })?;
        let sorted = self.blank_list(len, len, 1)?;
        let (older, target) = self.words.split_at_mut(sorted + HEADER);
        let (items, target) = (&older[list as usize + HEADER..][..len], &mut target[..len]);
        if counts {
            counting_sort(items, least, greatest, &mut self.scratch.spare, target);
        } else {
            target.copy_from_slice(items);
            sort_plainly(target);
        }
        Ok(sorted as Word)
    }

    /// As `sort_by`, but events and the like mostly come in order, and then stay where they are.
    pub(super) fn put_in_order(
        &mut self,
        list: Word,
        item: LayoutId,
        keys: &[SortKey],
    ) -> Result<Word, Fault> {
        let width = self.layouts.width(item);
        self.charge(self.len(list))?;
        if keys == [(Cell::Int, false)] && self.items(list, width).iter().step_by(width).is_sorted()
        {
            return self.unshare(list, Cell::List(item));
        }
        self.sort_by(list, item, keys)
    }

    /// The items are moved out, unless the list is shared.
    #[inline]
    fn sort_by(&mut self, list: Word, item: LayoutId, keys: &[SortKey]) -> Result<Word, Fault> {
        let (start, len, width) =
            (list as usize + HEADER, self.len(list), self.layouts.width(item));
        self.afford(3 * len)?;
        let order = self.sorted_order(start, len, width, keys)?;
        if self.is_shared(list) {
            self.share_items(start, len, item);
        }
        let sorted = self.blank_list(len, len, width)?;
        let (older, target) = self.words.split_at_mut(sorted + HEADER);
        gather_into(target, &older[start..], width, &order);
        self.scratch.order = order;
        Ok(sorted as Word)
    }

    /// The indexes of `len` items of the heap, in stable order of the keys that they start with.
    /// The vector is the scratch's `order`, and goes back there.
    pub(super) fn sorted_order(
        &mut self,
        start: usize,
        len: usize,
        width: usize,
        keys: &[SortKey],
    ) -> Result<Vec<usize>, Fault> {
        self.charge(30 + prices::sorting(len) + 6 * len)?;
        for (offset, &(cell, _)) in keys.iter().enumerate() {
            self.order_column(start + offset, len, width, cell)?;
        }
        let (mut order, mut spare) = (self.scratch.take_order(), self.scratch.take_spare());
        let mut pairs = std::mem::take(&mut self.scratch.pairs);
        self.read(|reader| {
            let item = |index: usize| &reader.words[start + index * width..];
            let Some(&(first, descends)) = keys.first() else { return order.extend(0..len) };
            // Sorting one word beside the index keeps most comparisons in the cache.
            let brief =
                |index| abbreviation(reader.words, item(index), first) ^ -Word::from(descends);
            pairs.clear();
            pairs.extend((0..len).map(|index| i128::from(brief(index)) << 64 | index as i128));
            sort_plainly(&mut pairs);
            order.extend(pairs.iter().map(|&pair| pair as usize));
            if keys == [(Cell::Int, descends)] {
                return;
            }
            let mut rest = &mut order[..];
            for ties in pairs.chunk_by(|a, b| a >> 64 == b >> 64) {
                let (ties, later) = rest.split_at_mut(ties.len());
                rest = later;
                if ties.len() == 1 {
                    continue;
                }
                merge_sort(ties, &mut spare, &|a, b| {
                    reader.spend(6);
                    reader.compare_keys(item(a), item(b), keys)
                });
            }
        })?;
        (self.scratch.spare, self.scratch.pairs) = (spare, pairs);
        Ok(order)
    }
}

/// A few items go through a fixed network of swaps, which has no branch to mispredict.
#[inline]
fn sort_plainly<T: Ord + Copy>(items: &mut [T]) {
    if items.len() > NETWORK_UP_TO {
        return items.sort_unstable();
    }
    for sorted in 1..items.len() {
        let (earlier, later) = items.split_at_mut(sorted);
        later[0] = earlier.iter_mut().fold(later[0], |carried, item| {
            let (less, more) = std::hint::select_unpredictable(
                carried < *item,
                (carried, *item),
                (*item, carried),
            );
            *item = less;
            more
        });
    }
}

#[inline]
pub(super) fn gather_into(target: &mut [Word], items: &[Word], width: usize, indexes: &[usize]) {
    if width == 1 {
        return target.iter_mut().zip(indexes).for_each(|(word, &index)| *word = items[index]);
    }
    for (to, &from) in indexes.iter().enumerate() {
        write_words(&mut target[to * width..], &items[from * width..][..width]);
    }
}

fn counting_sort(
    items: &[Word],
    least: Word,
    greatest: Word,
    counts: &mut Vec<usize>,
    target: &mut [Word],
) {
    counts.clear();
    counts.resize((greatest - least) as usize + 1, 0);
    for &item in items {
        counts[(item - least) as usize] += 1;
    }
    // Ranks, indexes and shuffles hold each number of a range once.
    if counts.len() == items.len() && !counts.contains(&0) {
        return target.iter_mut().zip(0..).for_each(|(word, offset)| *word = least + offset);
    }
    let mut end = 0;
    for (offset, &count) in counts.iter().enumerate() {
        // The greatest item is yet to come, so there is a word here; writing it whatever the
        // count saves a branch that cannot be predicted.
        target[end] = least + offset as Word;
        if count > 1 {
            target[end..end + count].fill(least + offset as Word);
        }
        end += count;
    }
}

/// The standard sorts may panic when comparisons disagree, as they do once a walk's allowance ends.
fn merge_sort(
    order: &mut [usize],
    spare: &mut Vec<usize>,
    compare: &impl Fn(usize, usize) -> Ordering,
) {
    if order.len() <= 6 {
        for mut at in 1..order.len() {
            while at > 0 && compare(order[at - 1], order[at]).is_gt() {
                order.swap(at - 1, at);
                at -= 1;
            }
        }
        return;
    }
    let middle = order.len() / 2;
    merge_sort(&mut order[..middle], spare, compare);
    merge_sort(&mut order[middle..], spare, compare);
    if compare(order[middle - 1], order[middle]).is_le() {
        return;
    }
    spare.clear();
    spare.extend_from_slice(&order[..middle]);
    let (mut left, mut right) = (0, middle);
    while left < middle {
        let takes_right = right < order.len() && compare(spare[left], order[right]).is_gt();
        order[left + right - middle] = if takes_right { order[right] } else { spare[left] };
        (left, right) = (left + usize::from(!takes_right), right + usize::from(takes_right));
    }
}
