//! One vector of words that holds every text and collection of a run, and the run's meter.
//!
//! A handle is the index of an object's first word. Every object starts with its length and its
//! *room*: how many items it can take where it is, or 0 once it is shared. A list's items follow;
//! `text` and `table` describe the other kinds. Handle 0 is the empty object of every kind,
//! and a text for each ASCII character follows it.

use std::sync::Arc;

use super::scratch::Scratch;
use super::{Cell, Fault, LayoutId, Layouts, Word};

/// The words before a list's first item: its length and its room.
pub const HEADER: usize = 2;

/// The empty object is all zeros, and as long as the longest header.
pub(super) const EMPTY_OBJECT: usize = 8;

#[derive(Clone, Debug)]
pub struct Heap {
    /// Everything from `top` on is free, and holds anything.
    pub words: Vec<Word>,
    pub top: usize,
    /// What lies below this outlives the run: it is shared, and never moves.
    pub floor: usize,
    /// The steps left before the interpreter must look up from its work.
    pub fuel: i64,
    /// The steps that the run may take once `fuel` is spent.
    pub reserve: i64,
    /// Passing this spends all `fuel`, so that the collector gets its turn.
    pub collect_at: usize,
    pub max_words: usize,
    pub layouts: Arc<Layouts>,
    /// The words of a `Call`'s arguments and result that are not passed in registers.
    pub transfer: Box<[Word]>,
    /// Why a `Call` gave `FAILED`. The caller takes it.
    pub fault: Option<Fault>,
    /// The exposed address of `words`' buffer, as of the last `Call` or `refresh_base`.
    pub base: usize,
    pub(super) scratch: Scratch,
}

/// Spare words are zeroed, and so take memory. The vector itself still grows by doubling.
const MOST_SPARE_WORDS: usize = 1 << 18;

impl Heap {
    pub fn new(layouts: Arc<Layouts>) -> Self {
        let words = [&[0; EMPTY_OBJECT], super::text::ASCII.as_flattened()].concat();
        let mut heap = Self {
            top: words.len(),
            floor: words.len(),
            words,
            fuel: 0,
            reserve: i64::MAX,
            collect_at: usize::MAX,
            max_words: usize::MAX / 16,
            // No call has more than a handle and two values, or four words.
            transfer: vec![0; 2 + 2 * layouts.widest()].into(),
            layouts,
            fault: None,
            base: 0,
            scratch: Scratch::default(),
        };
        heap.refresh_base();
        heap
    }

    #[inline(always)]
    pub fn refresh_base(&mut self) {
        self.base = self.words.as_mut_ptr().expose_provenance();
    }

    /// Makes `transfer` at least this long, which may move it.
    pub fn fit_transfer(&mut self, words: usize) {
        if self.transfer.len() < words {
            self.transfer = vec![0; words].into();
        }
    }

    #[inline(always)]
    pub(super) fn steps_left(&self) -> i64 {
        self.fuel.saturating_add(self.reserve)
    }

    /// Pays for work before it is done. A step is about what one instruction takes.
    #[inline(always)]
    pub fn charge(&mut self, steps: usize) -> Result<(), Fault> {
        match self.fuel.checked_sub_unsigned(steps as u64) {
            Some(left @ 0..) => self.fuel = left,
            left => {
                std::hint::cold_path();
                self.fuel = left.unwrap_or(i64::MIN);
                if self.steps_left() < 0 {
                    return Err(Fault::OutOfSteps);
                }
            }
        }
        Ok(())
    }

    /// The index of `count` new words, which hold anything.
    #[inline(always)]
    pub fn allocate(&mut self, count: usize) -> Result<usize, Fault> {
        let start = self.top;
        let end = start.saturating_add(count);
        if end > self.words.len().min(self.collect_at) {
            self.make_room(end)?;
        }
        self.top = end;
        Ok(start)
    }

    /// Allocates `count` words, and pays for writing them.
    #[inline(always)]
    pub(super) fn claim(&mut self, count: usize) -> Result<usize, Fault> {
        self.afford(count)?;
        self.charge(4 + count / 2)?;
        self.allocate(count)
    }

    /// Fails unless this many more words are within the limit, in the heap or beside it.
    #[inline]
    pub(super) fn afford(&self, count: usize) -> Result<(), Fault> {
        if self.top.saturating_add(count) > self.max_words {
            Err(Fault::OutOfMemory)
        } else {
            Ok(())
        }
    }

    /// The room to grow to: what is `wanted`, or less where that would come close to the limit.
    #[inline]
    pub(super) fn generous(&self, needed: usize, wanted: usize, width: usize) -> usize {
        if self.afford(wanted.saturating_mul(2 * width)).is_ok() {
            return wanted.max(needed);
        }
        let spare = (self.max_words.saturating_sub(self.top) / width).saturating_sub(needed);
        wanted.clamp(needed, needed + spare / 2)
    }

    #[cold]
    fn make_room(&mut self, end: usize) -> Result<(), Fault> {
        if end > self.max_words {
            return Err(Fault::OutOfMemory);
        }
        if end > self.collect_at {
            self.reserve = self.reserve.saturating_add(std::mem::take(&mut self.fuel));
        }
        if end > self.words.len() {
            let size = (end + (end / 4).min(MOST_SPARE_WORDS)).max(256).min(self.max_words);
            self.words.try_reserve(size - self.words.len()).map_err(|_| Fault::OutOfMemory)?;
            self.words.resize(size, 0);
            self.refresh_base();
        }
        Ok(())
    }

    /// The items of a list, set or map, or the bytes of a text.
    #[inline]
    pub fn len(&self, handle: Word) -> usize {
        self.words[handle as usize] as usize
    }

    /// Marks an object as having more than one home.
    #[inline]
    pub fn share(&mut self, handle: Word) {
        self.words[handle as usize + 1] = 0;
    }

    #[inline]
    pub fn is_shared(&self, handle: Word) -> bool {
        self.room(handle) == 0
    }

    #[inline]
    pub(super) fn room(&self, handle: Word) -> usize {
        self.words[handle as usize + 1] as usize
    }

    /// Marks the handles in `count` items of the heap as shared.
    #[inline]
    pub(super) fn share_items(&mut self, start: usize, count: usize, item: LayoutId) {
        if self.layouts.has_handles(item) {
            self.share_spaced(start, count, self.layouts.width(item), item);
        }
    }

    /// The same for the entries of a set or map.
    #[inline]
    pub(super) fn share_entries(&mut self, start: usize, count: usize, cell: Cell) {
        let ((key, value), width) = (cell.entry_layouts(), self.layouts.entry_width(cell));
        if self.layouts.has_handles(key) {
            self.share_spaced(start, count, width, key);
        }
        if let Some(value) = value.filter(|&value| self.layouts.has_handles(value)) {
            self.share_spaced(start + self.layouts.width(key), count, width, value);
        }
    }

    fn share_spaced(&mut self, start: usize, count: usize, stride: usize, layout: LayoutId) {
        for (offset, _) in
            self.layouts.cells(layout).iter().enumerate().filter(|(_, cell)| cell.is_handle())
        {
            for index in 0..count {
                let handle = self.words[start + offset + index * stride] as usize;
                self.words[handle + 1] = 0;
            }
        }
    }
}
