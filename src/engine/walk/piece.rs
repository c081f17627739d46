//! What one thread finds beyond some states. It numbers states by itself, so it needs no lock, and
//! pieces are joined to the graph in order, so the graph is the same on any number of threads.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use rustc_hash::FxHashMap;

use super::graph::{Allowance, Edge, Full, StateId};
use super::keys::Keys;
use super::packer::Packed;
use super::totals::{Amounts, Margin, Reach};
use super::worker::Tape;
use crate::engine::Error;

/// A piece tells the others what it has spent after this many edges, or steps.
const REPORTED_EDGES: u64 = 1 << 10;
const REPORTED_STEPS: u64 = 1 << 20;

pub enum Found {
    Pause,
    End,
    /// With whether it happened inside `sample`.
    Mishap(Error, bool),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fork {
    /// With the sum of its weights. A state with one way on is this too.
    Chance(u128),
    Choice {
        opposes: bool,
    },
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Spent {
    pub steps: u64,
    pub edges: u64,
    pub bytes: u64,
    /// The runs that reached a limit.
    pub undecided: u64,
}

impl Spent {
    fn to_array(self) -> [u64; 4] {
        [self.steps, self.edges, self.bytes, self.undecided]
    }
}

/// What all the pieces at work have spent.
pub struct Meter<'a> {
    sums: [AtomicU64; 4],
    pub allowance: &'a Allowance,
    cancel: Option<&'a AtomicBool>,
}

impl<'a> Meter<'a> {
    pub fn new(spent: Spent, allowance: &'a Allowance, cancel: Option<&'a AtomicBool>) -> Self {
        Self { sums: spent.to_array().map(AtomicU64::new), allowance, cancel }
    }

    pub fn spent(&self) -> Spent {
        let [steps, edges, bytes, undecided] = self.sums.each_ref().map(|sum| sum.load(Relaxed));
        Spent { steps, edges, bytes, undecided }
    }

    pub fn add(&self, spent: Spent) -> Result<(), Full> {
        self.sums
            .iter()
            .zip(spent.to_array())
            .for_each(|(sum, more)| _ = sum.fetch_add(more, Relaxed));
        let (spent, allowed) = (self.spent(), self.allowance);
        match () {
            _ if self.cancel.is_some_and(|cancel| cancel.load(Relaxed)) => Err(Full::Cancelled),
            _ if spent.undecided > allowed.undecided => Err(Full::Undecided(None)),
            _ if spent.steps > allowed.steps => Err(Full::Steps),
            _ if spent.edges > allowed.edges => Err(Full::Edges),
            _ if spent.bytes > allowed.memory => Err(Full::Memory),
            _ => Ok(()),
        }
    }
}

pub struct Target {
    pub identity: usize,
    pub hash: u32,
    pub found: Found,
    /// The last edge that leads to it.
    edge: usize,
}

#[derive(Default)]
pub struct Piece {
    pub keys: Keys,
    /// By key.
    pub targets: Vec<Target>,
    /// An edge's reward is an index into these, plus 1.
    pub rewards: Vec<Amounts>,
    reward_numbers: FxHashMap<Amounts, u32>,
    /// Each with the end of its edges.
    pub forks: Vec<(Fork, usize)>,
    pub edges: Vec<Edge>,
    /// By edge, if they are wanted.
    pub tapes: Option<Vec<Tape>>,
    pub reach: Reach,
    /// By rule, where firings are counted.
    pub fired: Vec<bool>,
    pub full: Option<Full>,
    /// Of the fork at hand.
    pub widest: Margin,
    unreported: Spent,
}

impl Piece {
    pub fn clear(&mut self) {
        self.keys.clear();
        self.targets.clear();
        self.rewards.clear();
        self.reward_numbers.clear();
        self.forks.clear();
        self.edges.clear();
        self.fired.fill(false);
        (self.reach, self.widest, self.unreported) = Default::default();
        (self.tapes, self.full) = (None, None);
    }

    #[inline]
    pub fn intern(&mut self, packed: &Packed, found: Found) -> StateId {
        let hash = packed.hash();
        let (number, is_new) = self.keys.intern(&packed.bytes, packed.identity, hash);
        if is_new {
            self.targets.push(Target { identity: packed.identity, hash, found, edge: usize::MAX });
            self.unreported.bytes += (packed.bytes.len() + 64) as u64;
        }
        number
    }

    /// Adds an edge to the fork at hand, and says whether it is a new one. `merge` gives the weight
    /// of one that stands for two alike.
    #[inline]
    pub fn link(
        &mut self,
        to: StateId,
        weight: u128,
        (amounts, margin): (Amounts, Margin),
        merge: Option<fn(u128, u128) -> u128>,
        tape: &Tape,
    ) -> bool {
        self.widest = self.widest.or(margin);
        let reward = if amounts.is_zero() { 0 } else { self.reward_number(amounts) };
        let (first, last) =
            (self.forks.last().map_or(0, |it| it.1), &mut self.targets[to as usize].edge);
        if let Some(merge) = merge
            && let Some(same) =
                self.edges.get_mut(*last).filter(|it| *last >= first && it.reward == reward)
        {
            same.weight = merge(same.weight, weight);
            return false;
        }
        *last = self.edges.len();
        self.edges.push(Edge { to, reward, weight });
        self.unreported.bytes += size_of::<Edge>() as u64;
        self.tapes.iter_mut().for_each(|tapes| tapes.push(tape.clone()));
        true
    }

    fn reward_number(&mut self, amounts: Amounts) -> u32 {
        *self.reward_numbers.entry(amounts).or_insert_with_key(|amounts| {
            self.rewards.push(amounts.clone());
            self.rewards.len() as u32
        })
    }

    pub fn close(&mut self, fork: Fork) {
        let widest = std::mem::take(&mut self.widest);
        self.reach.add(Reach { widest, sum: widest, ..Reach::default() });
        self.forks.push((fork, self.edges.len()));
    }

    #[inline]
    pub fn spend(&mut self, steps: u64, edges: u64, meter: &Meter) -> Result<(), Full> {
        let spent = &mut self.unreported;
        (spent.steps, spent.edges) = (spent.steps.saturating_add(steps), spent.edges + edges);
        let is_due = spent.edges >= REPORTED_EDGES || spent.steps >= REPORTED_STEPS;
        if is_due { self.report(meter) } else { Ok(()) }
    }

    /// For a run that has reached a limit.
    pub fn spend_undecided(&mut self, meter: &Meter) -> Result<(), Full> {
        self.unreported.undecided += 1;
        self.report(meter)
    }

    pub fn report(&mut self, meter: &Meter) -> Result<(), Full> {
        meter.add(std::mem::take(&mut self.unreported))
    }
}
