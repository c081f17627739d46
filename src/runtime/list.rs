//! Making, growing and shrinking lists.

use super::hashed::write_words;
use super::table::Schema;
use super::{Cell, Fault, HEADER, Heap, LayoutId, Word};

/// The room that a list first grows to, so that short ones move only once.
pub const FIRST_ROOM: usize = 4;

/// Up to this many words are too few to repay a call to `memmove`.
const FEW_WORDS: usize = 8;

impl Heap {
    /// A list whose items the caller has yet to write.
    #[inline(always)]
    pub(super) fn blank_list(
        &mut self,
        len: usize,
        room: usize,
        width: usize,
    ) -> Result<usize, Fault> {
        let list = self.claim(room.saturating_mul(width).saturating_add(HEADER))?;
        self.words[list..list + HEADER].copy_from_slice(&[len as Word, room as Word]);
        Ok(list)
    }

    #[inline]
    pub fn new_list(&mut self, item: LayoutId, room: usize) -> Result<Word, Fault> {
        Ok(self.blank_list(0, room, self.layouts.width(item))? as Word)
    }

    /// A list of these items, whose handles are moved in.
    #[inline]
    pub fn list_of(&mut self, item: LayoutId, words: &[Word]) -> Result<Word, Fault> {
        self.list_of_width(self.layouts.width(item), words)
    }

    #[inline]
    pub(super) fn list_of_width(&mut self, width: usize, words: &[Word]) -> Result<Word, Fault> {
        let len = if width == 1 { words.len() } else { words.len() / width };
        let list = self.blank_list(len, len, width)?;
        self.words[list + HEADER..][..words.len()].copy_from_slice(words);
        Ok(list as Word)
    }

    #[inline]
    pub fn items(&self, list: Word, width: usize) -> &[Word] {
        &self.words[list as usize + HEADER..][..self.len(list) * width]
    }

    #[inline(always)]
    pub fn push(&mut self, list: Word, item: LayoutId, words: &[Word]) -> Result<Word, Fault> {
        let (len, list) = (self.len(list), self.extend(list, item)?);
        write_words(&mut self.words[list as usize + HEADER + len * words.len()..], words);
        Ok(list)
    }

    /// The list with one more item, which the caller has yet to write.
    #[inline(always)]
    pub fn extend(&mut self, list: Word, item: LayoutId) -> Result<Word, Fault> {
        let list = self.with_room(list, item, self.len(list) + 1)?;
        self.words[list as usize] += 1;
        Ok(list)
    }

    /// The list, unshared and with room for `needed` items. An empty one may stay shared.
    #[inline(always)]
    fn with_room(&mut self, list: Word, item: LayoutId, needed: usize) -> Result<Word, Fault> {
        if needed <= self.room(list) { Ok(list) } else { self.grow(list, item, needed) }
    }

    fn grow(&mut self, list: Word, item: LayoutId, needed: usize) -> Result<Word, Fault> {
        let (old, width) = (self.room(list), self.layouts.width(item));
        let room = self.generous(needed, (2 * self.len(list)).max(FIRST_ROOM), width);
        if old > 0 && list as usize + HEADER + old * width == self.top {
            self.claim((room - old) * width)?;
            self.words[list as usize + 1] = room as Word;
            return Ok(list);
        }
        self.move_list(list, item, room)
    }

    /// The items in a new list with this room.
    #[inline]
    pub(super) fn move_list(
        &mut self,
        list: Word,
        item: LayoutId,
        room: usize,
    ) -> Result<Word, Fault> {
        let (len, width, start) =
            (self.len(list), self.layouts.width(item), list as usize + HEADER);
        let copy = self.blank_list(len, room, width)?;
        copy_words(&mut self.words, start, copy + HEADER, len * width);
        if self.is_shared(list) {
            self.share_items(start, len, item);
        }
        Ok(copy as Word)
    }

    /// Copies `count` items from one place in the heap to another, where they get a second home.
    #[inline]
    fn copy_items(&mut self, from: usize, count: usize, item: LayoutId, to: usize) {
        copy_words(&mut self.words, from, to, count * self.layouts.width(item));
        self.share_items(from, count, item);
    }

    #[inline]
    pub(super) fn append(
        &mut self,
        list: Word,
        other: Word,
        item: LayoutId,
    ) -> Result<Word, Fault> {
        let (len, added, width) = (self.len(list), self.len(other), self.layouts.width(item));
        self.charge(added * width / 2)?;
        let list = self.with_room(list, item, len + added)?;
        self.copy_items(other as usize + HEADER, added, item, list as usize + HEADER + len * width);
        self.words[list as usize] += added as Word;
        Ok(list)
    }

    /// Closes the gap from whichever side is shorter. From the front that moves the header.
    pub(super) fn remove_items(
        &mut self,
        list: Word,
        item: LayoutId,
        start: usize,
        count: usize,
    ) -> Result<Word, Fault> {
        let (len, width) = (self.len(list), self.layouts.width(item));
        let after = len - start - count;
        self.charge(start.min(after) * width / 8)?;
        let mut at = self.unshare(list, Cell::List(item))? as usize;
        let gap = at + HEADER + start * width..at + HEADER + (start + count) * width;
        if after <= start {
            self.words.copy_within(gap.end..gap.end + after * width, gap.start);
        } else {
            self.words.copy_within(at..gap.start, at + gap.len());
            at += gap.len();
            self.words[at + 1] -= count as Word;
        }
        self.words[at] -= count as Word;
        Ok(at as Word)
    }

    pub(super) fn slice(
        &mut self,
        list: Word,
        item: LayoutId,
        first: i64,
        last: i64,
    ) -> Result<Word, Fault> {
        let Some((start, count)) = cut(first, last, self.len(list)) else { return Ok(0) };
        let width = self.layouts.width(item);
        let slice = self.blank_list(count, count, width)?;
        self.copy_items(list as usize + HEADER + start * width, count, item, slice + HEADER);
        Ok(slice as Word)
    }

    pub(super) fn range_list(&mut self, first: i64, last: i64) -> Result<Word, Fault> {
        if last < first {
            return Ok(0);
        }
        let len = usize::try_from(last.abs_diff(first)).unwrap_or(usize::MAX).saturating_add(1);
        let list = self.blank_list(len, len, 1)?;
        for (index, word) in self.words[list + HEADER..][..len].iter_mut().enumerate() {
            *word = first + index as Word;
        }
        Ok(list as Word)
    }

    pub(super) fn reversed(&mut self, list: Word, item: LayoutId) -> Result<Word, Fault> {
        let (len, width, start) =
            (self.len(list), self.layouts.width(item), list as usize + HEADER);
        self.charge(4 + len)?;
        self.share_items(start, len, item);
        let copy = self.blank_list(len, len, width)?;
        let (older, target) = self.words.split_at_mut(copy + HEADER);
        let items = &older[start..][..len * width];
        if width == 1 {
            target.iter_mut().zip(items.iter().rev()).for_each(|(word, &item)| *word = item);
        } else {
            (0..len).for_each(|to| {
                write_words(&mut target[to * width..], &items[(len - 1 - to) * width..][..width])
            });
        }
        Ok(copy as Word)
    }

    pub(super) fn flatten(&mut self, outer: Word, inner: Cell) -> Result<Word, Fault> {
        self.charge(6 * self.len(outer))?;
        let (item, _) = inner.entry_layouts();
        let width = self.layouts.width(item);
        let len = self
            .items(outer, 1)
            .iter()
            .fold(0usize, |len, &part| len.saturating_add(self.len(part)));
        let list = self.blank_list(len, len, width)?;
        let mut end = list + HEADER;
        for index in 0..self.len(outer) {
            let part = self.items(outer, 1)[index];
            let (start, size) = (part as usize + HEADER, self.len(part) * width);
            match inner {
                Cell::List(_) => copy_words(&mut self.words, start, end, size),
                _ => self.copy_column(part, &Schema::new(inner, &self.layouts), 0..width, end)?,
            }
            end += size;
        }
        self.share_items(list + HEADER, len, item);
        Ok(list as Word)
    }
}

/// The two stretches are the same, or do not overlap.
#[inline(always)]
pub(super) fn copy_words(words: &mut [Word], from: usize, to: usize, count: usize) {
    match count {
        ..=FEW_WORDS => (0..count).for_each(|word| words[to + word] = words[from + word]),
        _ => words.copy_within(from..from + count, to),
    }
}

/// The start and length of `first..last` cut to `0..<len`, unless nothing is left.
pub(super) fn cut(first: i64, last: i64, len: usize) -> Option<(usize, usize)> {
    let (first, last) = (first.max(0), last.min(len as i64 - 1));
    (first <= last).then(|| (first as usize, (last - first) as usize + 1))
}
