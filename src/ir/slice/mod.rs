//! Cuts a run down to what one value depends on, for those who walk all its choices or draws.
//!
//! The slice pauses and fails just where the whole does, and gives the same value. A log or a
//! counter that nobody reads is simply not in it. For each pause it says which registers tell two
//! runs apart, and which are running totals: numbers that are only added to and scaled, so that
//! two runs that differ in nothing else go the same way, unless one of them overflows.

mod demand;
mod effect;
mod graph;
mod relevance;
mod rewrite;
mod tallies;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Code, Liveness, Op, Pc, Reg, Service};
use crate::runtime::Cell;
use crate::ssa::Aim;
use demand::{Demand, Demands, Slopes};
use relevance::Relevance;

#[derive(Clone, Debug)]
pub struct Slice {
    /// By service, for each draw and choice outside a subroutine.
    pub waypoints: FxHashMap<u32, Waypoint>,
    /// What may be written once the walk has begun: after a choice for the goal, else after any pause.
    pub varying: FxHashSet<Reg>,
    pub gauges: Gauges,
    /// No total is scaled by a fraction whose denominator does not divide this.
    pub grain: u64,
}

/// What matters at one draw or choice.
#[derive(Clone, Debug, Default)]
pub struct Waypoint {
    pub values: Vec<Reg>,
    /// The collections of which only the length is read.
    pub lengths: Vec<Reg>,
    pub totals: Vec<Total>,
    /// Whether the answer can change the aim, or the way that the run goes.
    pub is_decisive: bool,
    /// If not, the most that 1 more in the answer moves a number that could overflow.
    pub answer_gain: f64,
}

#[derive(Clone, Debug)]
pub struct Total {
    /// An Int, or the first word of a Number.
    pub reg: Reg,
    /// What 1 more here adds to each word that it moves: of the goal, or of the result and then the
    /// goal.
    pub slopes: Slopes,
    /// The most that 1 more here moves any number that is worked out later.
    pub gain: f64,
}

/// Pinned registers that sum up every number that has been worked out from a total.
#[derive(Clone, Copy, Debug)]
pub struct Gauges {
    /// Of an Int or a numerator, as is the next.
    pub least: Reg,
    pub greatest: Reg,
    /// The least common denominator. It is 0 after a double, and stops at `MAX_DENOMINATOR`.
    pub denominator: Reg,
}

/// Two denominators of this size multiply without overflow.
pub const MAX_DENOMINATOR: i64 = 1 << 31;

pub fn slice(code: &mut Code, liveness: &Liveness, aim: Aim) -> Liveness {
    let relevance = Relevance::new(code, liveness, aim);
    let (mut waypoints, mut grain) = (FxHashMap::default(), 1);
    for (pc, before, after) in relevance.pauses() {
        let Op::Serve { service } = code.ops[pc as usize] else { continue };
        let mut waypoint = waypoint(code, before);
        let answer = code.services[service as usize].writes().first().and_then(|&it| after.get(it));
        waypoint.is_decisive = answer.is_some_and(Demand::is_decisive);
        if let Some(Demand::Sum(sum)) = answer {
            waypoint.answer_gain = sum.gain;
        }
        waypoints.insert(service, waypoint);
        grain = before.iter().fold(grain, |grain, (_, it)| common_multiple(grain, it.grain()));
    }
    let varying = relevance.written_after_pauses();
    let (fates, outputs) = relevance.into_fates();
    let gauges = rewrite::rewrite(code, &fates, outputs, aim);
    code.slice = Some(Slice { waypoints, varying, gauges, grain });
    super::tidy::tidy(code)
}

fn waypoint(code: &Code, demands: &Demands) -> Waypoint {
    let built = code.interface.caches.iter().filter(|cache| demands.get(cache.status).is_some());
    let cached: FxHashSet<Reg> =
        built.flat_map(|cache| cache.contents.iter().copied().chain([cache.status])).collect();
    let is_total = |reg: Reg| matches!(demands.get(reg), Some(Demand::Sum(_)));
    let is_whole_number = |reg: Reg| {
        code.cells[reg as usize..].starts_with(&[Cell::Numerator, Cell::Denominator])
            && is_total(reg)
            && is_total(reg + 1)
    };
    let values = code.interface.spilled.iter().flat_map(|words| words.regs()).collect();
    let mut waypoint = Waypoint { values, ..Waypoint::default() };
    for (reg, demand) in demands.iter() {
        let cell = code.cells[reg as usize];
        match demand {
            _ if cached.contains(&reg) => {}
            Demand::Length => waypoint.lengths.push(reg),
            Demand::Sum(_) if cell == Cell::Denominator && is_whole_number(reg - 1) => {}
            Demand::Sum(sum) if cell == Cell::Int || is_whole_number(reg) => {
                waypoint.totals.push(Total { reg, slopes: sum.slopes.clone(), gain: sum.gain })
            }
            _ => waypoint.values.push(reg),
        }
    }
    waypoint
}

/// The least common multiple, or `u64::MAX` if that is less.
pub fn common_multiple(a: u64, b: u64) -> u64 {
    let (mut divisor, mut rest) = (a, b);
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    (a / divisor.max(1)).saturating_mul(b)
}

fn is_pause(code: &Code, pc: Pc) -> bool {
    code.service(pc).is_some_and(Service::is_pause)
}
