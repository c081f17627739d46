//! Buffers that operations reuse, so that the common ones never call the allocator.
//!
//! An operation takes a buffer out, and puts it back when it is done. One that fails loses only the
//! buffer's capacity.

use std::mem::take;

use super::Word;

#[derive(Debug, Default)]
pub(super) struct Scratch {
    pub order: Vec<usize>,
    pub spare: Vec<usize>,
    pub words: Vec<Word>,
    pub pairs: Vec<i128>,
    pub text: String,
}

/// The contents mean nothing between operations.
impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Scratch {
    pub fn take_order(&mut self) -> Vec<usize> {
        self.order.clear();
        take(&mut self.order)
    }

    pub fn take_spare(&mut self) -> Vec<usize> {
        self.spare.clear();
        take(&mut self.spare)
    }

    pub fn take_words(&mut self) -> Vec<Word> {
        self.words.clear();
        take(&mut self.words)
    }
}
