//! The ticks and jumps so far, and which stretches at their end have just come twice running.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::world::Delta;

/// No block is longer than half of this.
const MAX_STEPS: usize = 1 << 17;

const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Clone)]
pub enum Block {
    Tick,
    Repeat(Rc<Repeat>),
}

pub struct Repeat {
    pub body: Vec<Block>,
    pub times: i64,
    /// What each time adds.
    pub delta: Rc<Delta>,
    ticks: i64,
}

impl Block {
    pub fn repeat(body: Vec<Block>, times: i64, delta: Rc<Delta>) -> Block {
        let ticks = body
            .iter()
            .fold(0, |ticks: i64, block| ticks.saturating_add(block.ticks()))
            .saturating_mul(times);
        Block::Repeat(Rc::new(Repeat { body, times, delta, ticks }))
    }

    pub fn ticks(&self) -> i64 {
        match self {
            Block::Tick => 1,
            Block::Repeat(repeat) => repeat.ticks,
        }
    }
}

pub fn mix(a: u64, b: u64) -> u64 {
    let mixed = (a ^ b.rotate_left(29) ^ 1).wrapping_mul(MULTIPLIER);
    mixed ^ (mixed >> 32)
}

#[derive(Default)]
pub struct History {
    blocks: Vec<Block>,
    /// For each prefix but the empty one, its polynomial hash, and `MULTIPLIER` to its length.
    prefixes: Vec<(u64, u64)>,
    /// Where each stretch of 1, 2, 4, … steps last ended.
    last_seen: FxHashMap<u64, usize>,
    periods: SmallVec<[usize; 4]>,
}

impl History {
    pub fn len(&self) -> usize {
        self.blocks.len()
    }

    pub fn is_full(&self) -> bool {
        self.len() >= MAX_STEPS
    }

    fn prefix(&self, len: usize) -> (u64, u64) {
        len.checked_sub(1).map_or((0, 1), |last| self.prefixes[last])
    }

    fn hash(&self, end: usize, len: usize) -> u64 {
        self.prefix(end).0.wrapping_sub(self.prefix(end - len).0.wrapping_mul(self.prefix(len).1))
    }

    /// Two steps with one `signature` are taken to be alike.
    pub fn push(&mut self, block: Block, signature: u64) {
        let (hash, power) = self.prefix(self.len());
        self.prefixes.push((
            hash.wrapping_mul(MULTIPLIER).wrapping_add(mix(signature, 0)),
            power.wrapping_mul(MULTIPLIER),
        ));
        self.blocks.push(block);
        self.periods.clear();
        let end = self.len();
        for len in (0..=end.ilog2()).map(|bits| 1 << bits) {
            let Some(earlier) = self.last_seen.insert(self.hash(end, len), end) else { continue };
            let period = end - earlier;
            let is_new = period > 0 && self.periods.last() != Some(&period);
            if is_new && period <= earlier && self.hash(end, period) == self.hash(earlier, period) {
                self.periods.push(period);
            }
        }
    }

    /// The lengths of the stretches that the last step made a repeat of, shortest first.
    pub fn take_periods(&mut self) -> SmallVec<[usize; 4]> {
        std::mem::take(&mut self.periods)
    }

    pub fn last(&self, len: usize) -> (&[Block], u64) {
        (&self.blocks[self.len() - len..], self.hash(self.len(), len))
    }
}
