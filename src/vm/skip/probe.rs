//! Proves for how many repeats a block of ticks goes the same way and adds the same amounts.

use super::affine::{Affine, Counts, DEPTH};
use super::history::Block;
use super::symbolic::Symbolic;
use super::world::{Delta, World};
use crate::ir::Pc;
use crate::ssa::Class;
use crate::vm::{Executable, Machine};

/// What one instruction of a probe costs, in steps.
const INSTRUCTION_COST: i64 = 30;

/// A probe gives up after this many instructions, as it must if a tick never ends.
const MAX_INSTRUCTIONS: i64 = 4_000_000;

/// Fewer repeats than this are as quickly run.
const MIN_REPEATS: i128 = 2;

pub enum Refusal {
    /// Something changes its way too soon.
    TooShort,
    /// The block does something other than add steady amounts.
    Irregular,
}

/// What one repeat of `body` adds and how many are sure, and then what finding that out cost.
/// The machine is at the end of a tick, and is left as it was.
pub fn probe(
    executable: &Executable,
    machine: &mut Machine,
    tick: Pc,
    body: &[Block],
    may_fire: bool,
    scratch: &mut Vec<i64>,
) -> (Result<(Delta, i64), Refusal>, i64) {
    scratch.resize(machine.frame.len(), 0);
    let (old_top, counts) =
        (machine.heap.top, Counts { repeats: i64::MAX.into(), last: [0; DEPTH] });
    let (code, world) = (executable.code(), World::default());
    let symbolic = Symbolic {
        code,
        machine,
        world,
        counts,
        scratch,
        old_top,
        may_fire,
        allowance: MAX_INSTRUCTIONS,
    };
    let mut probe = Probe { symbolic, executable, tick };
    let found = probe.repeats(body);
    let Symbolic { machine, allowance, .. } = probe.symbolic;
    machine.heap.top = old_top;
    (found, (MAX_INSTRUCTIONS - allowance) * INSTRUCTION_COST)
}

struct Probe<'a> {
    symbolic: Symbolic<'a>,
    executable: &'a Executable,
    tick: Pc,
}

impl Probe<'_> {
    /// Runs the block once to see what it adds, and again to see for how long it adds that.
    fn repeats(&mut self, body: &[Block]) -> Result<(Delta, i64), Refusal> {
        self.blocks(body, 1).ok_or(Refusal::Irregular)?;
        let once = std::mem::take(&mut self.symbolic.world);
        let delta =
            once.since(&World::default(), self.symbolic.machine).ok_or(Refusal::Irregular)?;
        let is_steady = self.adds(body, &delta, 0).is_some();
        match self.symbolic.counts.repeats {
            ..MIN_REPEATS => Err(Refusal::TooShort),
            repeats if is_steady => Ok((delta, repeats as i64)),
            _ => Err(Refusal::Irregular),
        }
    }

    /// Shows that `body` adds `delta` at every value of the count at this depth.
    fn adds(&mut self, body: &[Block], delta: &Delta, depth: usize) -> Option<()> {
        let mut count = Affine::default();
        *count.slopes.get_mut(depth)? = 1;
        let Symbolic { machine, world, counts, .. } = &mut self.symbolic;
        let mut expected = world.clone();
        world.advance(machine, counts, delta, &count)?;
        expected.advance(machine, counts, delta, &count.shifted(1)?)?;
        self.blocks(body, depth + 1)?;
        let Symbolic { machine, world, allowance, .. } = &mut self.symbolic;
        *allowance -= 2 * world.size() as i64;
        world.since(&expected, machine)?.is_empty().then_some(())
    }

    fn blocks(&mut self, blocks: &[Block], depth: usize) -> Option<()> {
        for block in blocks {
            let Block::Repeat(repeat) = block else {
                self.tick()?;
                continue;
            };
            let before = self.symbolic.world.clone();
            *self.symbolic.counts.last.get_mut(depth)? = (repeat.times - 1).into();
            self.adds(&repeat.body, &repeat.delta, depth)?;
            let Symbolic { machine, world, counts, .. } = &mut self.symbolic;
            *world = before;
            world.advance(machine, counts, &repeat.delta, &repeat.times.into())?;
        }
        Some(())
    }

    fn tick(&mut self) -> Option<()> {
        self.symbolic.run_tick(self.tick)?;
        let (live, classes) =
            (self.executable.liveness().at(self.tick), &self.executable.code().classes);
        self.symbolic.world.keep_only(|reg| {
            classes[reg as usize] == Class::Pinned || live.binary_search(&reg).is_ok()
        });
        Some(())
    }
}
