//! Stable sorting, with short cuts for Ints.

use std::cmp::Ordering;

use super::int_set::ends;
use super::{Fault, HEADER, Heap, LayoutId, Layouts, Word};

/// Below this length, comparing is quicker than counting.
const COUNTED_FROM: usize = 24;

fn sorting_steps(len: usize) -> usize {
    len.saturating_mul(2 * (len + 1).ilog2() as usize)
}

impl Heap {
    pub(super) fn sorted(&mut self, list: Word, item: LayoutId) -> Result<Word, Fault> {
        if item == Layouts::INT {
            return self.sorted_ints(list);
        }
        self.share_items(list as usize + HEADER, self.len(list), item);
        self.sort_by(list, item, &[(item, false)])
    }

    fn sorted_ints(&mut self, list: Word) -> Result<Word, Fault> {
        let len = self.len(list);
        let (least, greatest) = ends(self.items(list, 1));
        let counts = len >= COUNTED_FROM && greatest.abs_diff(least) < 2 * len as u64;
        self.charge(if counts { 4 * len } else { sorting_steps(len) })?;
        let sorted = self.blank_list(len, len, 1)?;
        let (older, target) = self.words.split_at_mut(sorted + HEADER);
        let (items, target) = (&older[list as usize + HEADER..][..len], &mut target[..len]);
        if counts {
            counting_sort(items, least, greatest, &mut self.scratch.spare, target);
        } else {
            target.copy_from_slice(items);
            target.sort_unstable();
        }
        Ok(sorted as Word)
    }

    /// As `sort_by`, but events and the like mostly come in order, and then stay where they are.
    pub(super) fn put_in_order(
        &mut self,
        list: Word,
        item: LayoutId,
        keys: &[(LayoutId, bool)],
    ) -> Result<Word, Fault> {
        let width = self.layouts.width(item);
        self.charge(self.len(list))?;
        if keys == [(Layouts::INT, false)]
            && self.items(list, width).iter().step_by(width).is_sorted()
        {
            return Ok(list);
        }
        self.sort_by(list, item, keys)
    }

    /// The items are moved out, unless the list is shared.
    fn sort_by(
        &mut self,
        list: Word,
        item: LayoutId,
        keys: &[(LayoutId, bool)],
    ) -> Result<Word, Fault> {
        let order = self.sorted_order(list, item, keys)?;
        if self.is_shared(list) {
            self.share_items(list as usize + HEADER, order.len(), item);
        }
        let sorted = self.gather(list, item, &order);
        self.scratch.order = order;
        sorted
    }

    /// A new list of the items at these indexes. It marks nothing as shared.
    pub(super) fn gather(
        &mut self,
        list: Word,
        item: LayoutId,
        indexes: &[usize],
    ) -> Result<Word, Fault> {
        let width = self.layouts.width(item);
        let gathered = self.blank_list(indexes.len(), indexes.len(), width)?;
        let (older, target) = self.words.split_at_mut(gathered + HEADER);
        gather_into(target, &older[list as usize + HEADER..], width, indexes);
        Ok(gathered as Word)
    }

    /// The items' indexes in stable order of the keys that they start with. The vector is the
    /// scratch's `order`, and goes back there.
    pub(super) fn sorted_order(
        &mut self,
        list: Word,
        item: LayoutId,
        keys: &[(LayoutId, bool)],
    ) -> Result<Vec<usize>, Fault> {
        let (len, width) = (self.len(list), self.layouts.width(item));
        self.charge(sorting_steps(len))?;
        self.afford(3 * len)?;
        let (mut order, mut spare) = (self.scratch.take_order(), self.scratch.take_spare());
        let mut pairs = std::mem::take(&mut self.scratch.pairs);
        self.read(|reader| {
            let items = reader.items(list, width);
            let compare = |a: usize, b: usize| {
                let mut offset = 0;
                for &(key, descends) in keys {
                    let order = reader.compare(
                        &items[a * width + offset..],
                        &items[b * width + offset..],
                        key,
                    );
                    if order.is_ne() {
                        return if descends { order.reverse() } else { order };
                    }
                    offset += reader.layouts.width(key);
                }
                Ordering::Equal
            };
            if keys.is_empty() || !keys.iter().all(|&(key, _)| reader.layouts.only_ints(key)) {
                order.extend(0..len);
                return merge_sort(&mut order, &mut spare, compare);
            }
            // Sorting the first word beside the index keeps most comparisons in the cache.
            let flip = if keys[0].1 { -1 } else { 0 };
            pairs.clear();
            pairs.extend(items.iter().step_by(width).map(|&first| first ^ flip).zip(0..));
            if let [(Layouts::INT, _)] = keys {
                pairs.sort_unstable();
            } else {
                pairs.sort_unstable_by(|a, b| {
                    a.0.cmp(&b.0).then_with(|| compare(a.1, b.1)).then(a.1.cmp(&b.1))
                });
            }
            order.extend(pairs.iter().map(|&(_, index)| index));
        })?;
        (self.scratch.spare, self.scratch.pairs) = (spare, pairs);
        Ok(order)
    }
}

#[inline]
pub(super) fn gather_into(target: &mut [Word], items: &[Word], width: usize, indexes: &[usize]) {
    if width == 1 {
        return target.iter_mut().zip(indexes).for_each(|(word, &index)| *word = items[index]);
    }
    for (words, &index) in target.chunks_exact_mut(width).zip(indexes) {
        words.copy_from_slice(&items[index * width..][..width]);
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
    order: &mut Vec<usize>,
    spare: &mut Vec<usize>,
    compare: impl Fn(usize, usize) -> Ordering,
) {
    let mut run = 1;
    while run < order.len() {
        spare.clear();
        for pair in order.chunks(2 * run) {
            let (mut left, mut right) = pair.split_at(run.min(pair.len()));
            while let ([a, later_left @ ..], [b, later_right @ ..]) = (left, right) {
                if compare(*a, *b).is_le() {
                    spare.push(*a);
                    left = later_left;
                } else {
                    spare.push(*b);
                    right = later_right;
                }
            }
            spare.extend(left.iter().chain(right));
        }
        std::mem::swap(order, spare);
        run *= 2;
    }
}
