//! One vector of words that holds every text and collection of a run, and the run's meter.
//!
//! A handle is the index of an object's first word. Every object starts with its length and its
//! *room*: how many items it can take where it is, or 0 once it is shared. A list's items follow,
//! and so do a text's UTF-8 bytes. Handle 0 is the empty object of every kind.

use std::sync::Arc;

use super::{Fault, Layouts, Word};

/// The words before a list's first item: its length and its room.
pub const HEADER: usize = 2;

/// The empty object is all zeros, and as long as the longest header.
const EMPTY_OBJECT: usize = 8;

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
}

impl Heap {
    pub fn new(layouts: Arc<Layouts>) -> Self {
        Self {
            words: vec![0; EMPTY_OBJECT],
            top: EMPTY_OBJECT,
            floor: EMPTY_OBJECT,
            fuel: 0,
            reserve: i64::MAX,
            collect_at: usize::MAX,
            max_words: usize::MAX / 16,
            layouts,
        }
    }

    /// Pays for work before it is done. A step is about what one instruction takes.
    #[inline]
    pub fn charge(&mut self, steps: usize) -> Result<(), Fault> {
        self.fuel = self.fuel.saturating_sub(i64::try_from(steps).unwrap_or(i64::MAX));
        if self.fuel < 0 && self.reserve.saturating_add(self.fuel) < 0 {
            return Err(Fault::OutOfSteps);
        }
        Ok(())
    }

    /// The index of `count` new words, which hold anything.
    #[inline]
    pub fn allocate(&mut self, count: usize) -> Result<usize, Fault> {
        let start = self.top;
        let end = start.saturating_add(count);
        if end > self.words.len().min(self.collect_at) {
            self.make_room(end)?;
        }
        self.top = end;
        Ok(start)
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
            let size = (end + end / 4).max(256).min(self.max_words);
            self.words.try_reserve(size - self.words.len()).map_err(|_| Fault::OutOfMemory)?;
            self.words.resize(size, 0);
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
        self.words[handle as usize + 1] == 0
    }
}
