//! The built-ins that give a list of lists. Each works out its whole size first, so that one that
//! is too large fails at once, and makes all its lists in one allocation.

use super::sort::gather_into;
use super::{Fault, HEADER, Heap, LayoutId, Word};

/// Writes the inner lists one after another, and their handles into the outer list.
struct Groups<'a> {
    items: &'a [Word],
    width: usize,
    handles: std::slice::IterMut<'a, Word>,
    free: &'a mut [Word],
    next_handle: usize,
}

impl<'a> Groups<'a> {
    /// The words for the items of one more list.
    #[inline]
    fn open(&mut self, len: usize) -> &'a mut [Word] {
        let (list, free) = std::mem::take(&mut self.free).split_at_mut(HEADER + len * self.width);
        self.free = free;
        if let Some(handle) = self.handles.next() {
            *handle = self.next_handle as Word;
        }
        self.next_handle += list.len();
        list[..HEADER].fill(len as Word);
        &mut list[HEADER..]
    }

    #[inline]
    fn add_stretch(&mut self, start: usize, len: usize) {
        let items = &self.items[start * self.width..];
        // Most groups are too short to repay a call to `memcpy`.
        match (self.open(len), items) {
            ([a, b], [first, second, ..]) => (*a, *b) = (*first, *second),
            (words, _) => words.copy_from_slice(&items[..words.len()]),
        }
    }

    fn add_picks(&mut self, indexes: &[usize]) {
        gather_into(self.open(indexes.len()), self.items, self.width, indexes);
    }

    fn add_combinations(&mut self, len: usize, size: usize, picks: &mut Vec<usize>) {
        picks.clear();
        picks.extend(0..size);
        loop {
            self.add_picks(picks);
            let Some(moved) = (0..size).rfind(|&at| picks[at] < len - size + at) else { return };
            let from = picks[moved] + 1;
            picks[moved..].iter_mut().zip(from..).for_each(|(pick, index)| *pick = index);
        }
    }
}

impl Heap {
    /// Makes `count` lists with `total` items in all. `fill` also gets a vector to work in.
    fn grouped(
        &mut self,
        list: Word,
        item: LayoutId,
        count: usize,
        total: usize,
        fill: impl FnOnce(&mut Groups, &mut Vec<usize>),
    ) -> Result<Word, Fault> {
        if count == 0 {
            return Ok(0);
        }
        let (len, width) = (self.len(list), self.layouts.width(item));
        let size = count.saturating_mul(1 + HEADER).saturating_add(total.saturating_mul(width));
        let outer = self.claim(size.saturating_add(HEADER))?;
        self.charge(size / 2)?;
        self.share_items(list as usize + HEADER, len, item);
        let (older, newer) = self.words.split_at_mut(outer);
        newer[..HEADER].fill(count as Word);
        let (handles, free) = newer[HEADER..].split_at_mut(count);
        let items = &older[list as usize + HEADER..][..len * width];
        let next_handle = outer + HEADER + count;
        fill(
            &mut Groups { items, width, handles: handles.iter_mut(), free, next_handle },
            &mut self.scratch.order,
        );
        Ok(outer as Word)
    }

    pub(super) fn chunks(&mut self, list: Word, item: LayoutId, size: i64) -> Result<Word, Fault> {
        let (len, size) = (self.len(list), at_least(1, size, "a chunk's size must be at least 1")?);
        self.grouped(list, item, len.div_ceil(size), len, |groups, _| {
            (0..len)
                .step_by(size)
                .for_each(|start| groups.add_stretch(start, size.min(len - start)));
        })
    }

    pub(super) fn windows(&mut self, list: Word, item: LayoutId, size: i64) -> Result<Word, Fault> {
        let size = at_least(1, size, "a window's size must be at least 1")?;
        let count = (self.len(list) + 1).saturating_sub(size);
        self.grouped(list, item, count, count.saturating_mul(size), |groups, _| {
            (0..count).for_each(|start| groups.add_stretch(start, size));
        })
    }

    pub(super) fn runs(&mut self, list: Word, item: LayoutId) -> Result<Word, Fault> {
        let (len, width) = (self.len(list), self.layouts.width(item));
        let mut ends = self.scratch.take_spare();
        self.read(|reader| {
            let items = reader.items(list, width);
            let differs =
                |at: usize| !reader.equal(&items[(at - 1) * width..], &items[at * width..], item);
            ends.extend((1..=len).filter(|&end| end == len || differs(end)));
        })?;
        let runs = self.grouped(list, item, ends.len(), len, |groups, _| {
            let mut start = 0;
            for &end in &ends {
                groups.add_stretch(start, end - start);
                start = end;
            }
        });
        self.scratch.spare = ends;
        runs
    }

    pub(super) fn combinations(
        &mut self,
        list: Word,
        item: LayoutId,
        size: i64,
    ) -> Result<Word, Fault> {
        let (len, size) =
            (self.len(list), at_least(0, size, "a combination's size cannot be negative")?);
        let count = binomial(len, size);
        self.grouped(list, item, count, count.saturating_mul(size), |groups, picks| {
            groups.add_combinations(len, size, picks)
        })
    }

    pub(super) fn subsets(&mut self, list: Word, item: LayoutId) -> Result<Word, Fault> {
        let len = self.len(list);
        let count = 2usize.saturating_pow(u32::try_from(len).unwrap_or(u32::MAX));
        self.grouped(list, item, count, (count / 2).saturating_mul(len), |groups, picks| {
            (0..=len).for_each(|size| groups.add_combinations(len, size, picks));
        })
    }

    pub(super) fn permutations(&mut self, list: Word, item: LayoutId) -> Result<Word, Fault> {
        let len = self.len(list);
        let count = (1..=len).try_fold(1, usize::checked_mul).unwrap_or(usize::MAX);
        self.grouped(list, item, count, count.saturating_mul(len), |groups, picks| {
            picks.clear();
            picks.extend(0..len);
            loop {
                groups.add_picks(picks);
                let Some(rise) = picks.windows(2).rposition(|pair| pair[0] < pair[1]) else {
                    return;
                };
                picks[rise + 1..].reverse();
                let larger =
                    rise + 1 + picks[rise + 1..].partition_point(|&pick| pick < picks[rise]);
                picks.swap(rise, larger);
            }
        })
    }
}

fn at_least(least: i64, size: i64, complaint: &'static str) -> Result<usize, Fault> {
    if size < least {
        Err(Fault::Argument(complaint))
    } else {
        Ok(usize::try_from(size).unwrap_or(usize::MAX))
    }
}

/// Saturates.
fn binomial(len: usize, size: usize) -> usize {
    let Some(others) = len.checked_sub(size) else { return 0 };
    let step = |count: usize, taken: usize| {
        usize::try_from(count as u128 * (len - taken) as u128 / (taken as u128 + 1)).ok()
    };
    (0..size.min(others)).try_fold(1, step).unwrap_or(usize::MAX)
}
