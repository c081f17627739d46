//! Time skipping: when a block of ticks repeats its branches, jump over as many repeats as provably
//! go the same way.
//!
//! The history only *suggests* a block. `probe` then runs it on values of the form `v + d·k`, where
//! each comparison, clamp and overflow check bounds `k`, so a wrong suggestion costs only time. A
//! jump enters the history as one step, and so can be part of a larger block.

mod affine;
mod history;
mod probe;
mod queues;
mod symbolic;
mod world;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Executable, Machine};
use crate::ir::{Op, Pc};
use history::{Block, History};
use probe::Refusal;
use world::Delta;

/// What watching one tick costs, in steps, besides the tick itself.
const WATCHING_COST: i64 = 120;

/// However much a jump has saved, it buys no more looking than this for the next.
const MAX_CREDIT: i64 = 50_000_000;

/// Watches the ticks of one timeline, for as long as that seems to pay.
pub struct Skipper {
    tick: Pc,
    history: History,
    /// The steps that may still be spent without finding a jump.
    credit: i64,
    /// For each kind of block that was refused: how often running, and when to try it again.
    refused: FxHashMap<u64, (u32, usize)>,
    scratch: Vec<i64>,
    /// The steps that its jumps have saved, and those that it has spent.
    saved: i64,
    spent: i64,
}

/// A jump that has been proved, and not yet made.
pub struct Jump {
    delta: Rc<Delta>,
    times: i64,
}

impl Jump {
    pub fn make(&self, machine: &mut Machine) {
        world::commit(&self.delta, self.times, machine);
    }
}

/// The `Tick` of the timeline that holds this instruction.
pub fn timeline_around(executable: &Executable, pc: Pc) -> Option<Pc> {
    let holds = |&tick: &Pc| {
        executable.code().ops[tick as usize]
            .target()
            .is_some_and(|head| (head..=tick).contains(&pc))
    };
    executable.ticks().iter().copied().find(holds)
}

impl Skipper {
    pub fn new(tick: Pc, credit: i64) -> Self {
        Self {
            tick,
            history: History::default(),
            credit,
            refused: FxHashMap::default(),
            scratch: Vec::new(),
            saved: 0,
            spent: 0,
        }
    }

    pub fn has_credit(&self) -> bool {
        self.credit > 0
    }

    pub fn has_paid(&self) -> bool {
        self.saved > self.spent
    }

    /// The collector has moved what the history knew the addresses of.
    pub fn forget(&mut self) {
        self.history = History::default();
        self.refused.clear();
    }

    /// Notes a tick that was run, by the path that it took and the steps that it cost.
    pub fn note_tick(&mut self, machine: &mut Machine, path: u64, steps: i64) {
        if self.history.is_full() {
            self.forget();
        }
        self.history.push(Block::Tick, path);
        self.credit -= steps;
        self.spend(machine, WATCHING_COST);
    }

    fn spend(&mut self, machine: &mut Machine, steps: i64) {
        self.credit -= steps;
        self.spent += steps;
        machine.heap.fuel -= steps;
    }

    /// Looks for a jump from the end of this tick. The caller must make any that is found.
    pub fn find_jump(
        &mut self,
        executable: &Executable,
        machine: &mut Machine,
        may_fire: bool,
    ) -> Option<Jump> {
        for period in self.history.take_periods() {
            let (body, hash) = self.history.last(period);
            // Every rotation of a longer block would be refused for the same reason.
            let kind = if period == 1 { hash } else { period as u64 };
            let (refusals, retry_at) = self.refused.get(&kind).copied().unwrap_or_default();
            if self.history.len() < retry_at {
                continue;
            }
            let (found, cost) =
                probe::probe(executable, machine, self.tick, body, may_fire, &mut self.scratch);
            match found {
                Ok((delta, times)) => {
                    let Op::Tick { cost: tick_cost, .. } =
                        executable.code().ops[self.tick as usize]
                    else {
                        return None;
                    };
                    let (delta, body) = (Rc::new(delta), body.to_vec());
                    let repeat = Block::repeat(body, times, delta.clone());
                    let saved = repeat.ticks().saturating_mul(tick_cost.into());
                    self.saved = self.saved.saturating_add(saved);
                    self.credit = self.credit.saturating_add(saved).min(MAX_CREDIT);
                    self.history.push(repeat, history::mix(hash, times as u64));
                    self.refused.remove(&kind);
                    self.spend(machine, cost);
                    return Some(Jump { delta, times });
                }
                // The next gap between events may well be longer.
                Err(Refusal::TooShort) if period == 1 => {}
                Err(_) => {
                    let wait = period << refusals.saturating_sub(1).min(10);
                    self.refused.insert(kind, (refusals + 1, self.history.len() + wait));
                }
            }
            self.spend(machine, cost);
        }
        None
    }
}
