//! The runs that have made the same number of draws, with those in one state merged.

use std::hash::BuildHasher;
use std::sync::Arc;

use num_bigint::BigUint;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Ending;
use super::crowd::Crowd;
use crate::analysis::search::Tally;
use crate::engine::{Draw, Margin, Saved};

/// What a state takes beside its key and its snapshot.
const STATE_WORDS: usize = 32;

/// The runs that wait at a draw.
pub struct State {
    pub saved: Saved,
    pub draw: Draw,
    /// There is none inside `sample`, or where the key is too large; such states are not merged.
    pub key: Option<Arc<[i64]>>,
    pub is_sampling: bool,
    pub crowd: Crowd,
}

#[derive(Default)]
pub struct Layer {
    pub states: Vec<State>,
    pub by_key: FxHashMap<Arc<[i64]>, usize>,
    pub words: usize,
    pub endings: FxHashMap<Ending, BigUint>,
    pub undecided: u64,
    /// `sample` itself went wrong, which taking samples will report.
    pub has_trouble: bool,
    /// Runs that were merged might differ by an overflow or by rounding.
    pub is_unsure: bool,
    pub totals: usize,
    /// What it took to get here from the layer before.
    pub steps: u64,
}

impl Tally for Layer {
    fn add(&mut self, later: Self) {
        for state in later.states {
            let Some(&index) = state.key.as_ref().and_then(|key| self.by_key.get(key)) else {
                self.insert(state);
                continue;
            };
            self.change(index, |crowd| crowd.absorb(state.crowd));
        }
        for (ending, weight) in later.endings {
            *self.endings.entry(ending).or_default() += weight;
        }
        self.undecided += later.undecided;
        self.steps = self.steps.saturating_add(later.steps);
        self.has_trouble |= later.has_trouble;
        self.is_unsure |= later.is_unsure;
    }
}

impl Layer {
    pub fn change<T>(&mut self, index: usize, change: impl FnOnce(&mut Crowd) -> T) -> T {
        let crowd = &mut self.states[index].crowd;
        let (before, outcome) = (crowd.variety(), change(crowd));
        self.totals += crowd.variety() - before;
        outcome
    }

    pub fn end(&mut self, ending: Ending, weight: BigUint) {
        self.undecided += u64::from(ending.is_undecided());
        *self.endings.entry(ending).or_default() += weight;
    }

    pub fn insert(&mut self, state: State) {
        self.words +=
            STATE_WORDS + state.saved.bytes() / 8 + state.key.as_ref().map_or(0, |key| key.len());
        if let Some(key) = &state.key {
            self.by_key.insert(key.clone(), self.states.len());
        }
        self.totals += state.crowd.variety();
        self.states.push(state);
    }

    pub fn reach(&self) -> Margin {
        self.states.iter().fold(Margin::default(), |reach, state| reach.or(state.crowd.reach()))
    }

    /// The same for two layers that hold the same states, in any order.
    pub fn fingerprint(&self) -> Option<u64> {
        self.states.iter().try_fold(0u64, |sum, state| {
            Some(sum.wrapping_add(FxBuildHasher.hash_one(state.key.as_ref()?).wrapping_pow(3)))
        })
    }
}
