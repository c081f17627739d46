//! Forks that are alike but for the fields that they leave alone.
//!
//! A roll of the dice neither reads nor writes the score sheet. So its fork is run for one sheet and
//! recorded, and for every other sheet its targets are put together from that record.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::layout::{Layout, Slot};
use super::packer::Template;
use super::piece::Fork;
use super::totals::{Amounts, Margin};
use crate::ir::{Code, Pc, Reg, Service};
use crate::runtime::Cell;

/// A pause is studied once it has been met this often, unless more code than this follows it.
const LEAST_MET: u64 = 4;
const MOST_STUDIED: usize = 1 << 12;

/// A pause is given up once it has missed this often, beside twice for each hit.
const SPARE_MISSES: u64 = 1 << 11;

/// What one worker's records may take.
const MOST_BYTES: usize = 32 << 20;

/// One edge of a recorded fork.
pub struct Way {
    pub target: Template,
    pub is_end: bool,
    pub weight: u128,
    pub amounts: Amounts,
}

pub struct Record {
    pub fork: Fork,
    pub ways: Vec<Way>,
    pub widest: Margin,
    pub range: Margin,
    /// What running it cost, which each use pays again so that no limit depends on the memo.
    pub steps: u64,
    pub edges: u64,
}

/// A fork that is being run.
#[derive(Default)]
pub struct Recording {
    pub key: Vec<u8>,
    /// Where it has run from, each time as far as the next pause.
    pub starts: SmallVec<[Pc; 4]>,
    /// The running totals that its targets have read.
    pub totals: SmallVec<[Reg; 4]>,
    /// For the state that was last packed.
    pub target: Template,
    pub ways: Vec<Way>,
    pub range: Margin,
    pub steps: u64,
    pub edges: u64,
}

#[derive(Default)]
pub struct Pause {
    met: u64,
    hits: u64,
    is_given_up: bool,
    starts: FxHashSet<Pc>,
    /// All that any fork from here has been able to read or write.
    touched: FxHashSet<Reg>,
    /// The touched fields of its state, by which its records are found.
    pub key: Vec<Slot>,
    records: FxHashMap<Vec<u8>, Record>,
}

#[derive(Default)]
pub struct Memo {
    pauses: FxHashMap<Pc, Pause>,
    bytes: usize,
}

impl Memo {
    /// There is none where a record is not worth looking for.
    #[inline]
    pub fn meet(&mut self, pc: Pc) -> Option<&mut Pause> {
        let pause = self.pauses.entry(pc).or_default();
        pause.met += 1;
        if !pause.is_given_up && pause.met > SPARE_MISSES + 3 * pause.hits {
            pause.give_up();
        }
        (pause.met > LEAST_MET && !pause.is_given_up).then_some(pause)
    }

    pub fn is_touched(&self, pc: Pc) -> impl Fn(Reg) -> bool {
        let touched = &self.pauses[&pc].touched;
        |reg| touched.contains(&reg)
    }

    /// Keeps a fork from the pause of this layout, unless it has touched more than was known.
    pub fn keep(&mut self, layout: &Layout, code: &Code, run: Recording, end: (Fork, Margin)) {
        let pause = self.pauses.entry(layout.pc).or_default();
        let (was_new, before) = (pause.starts.is_empty(), pause.touched.len());
        run.totals.iter().for_each(|&reg| touch(&mut pause.touched, code, reg));
        for start in run.starts.into_iter().chain([layout.pc]) {
            if pause.starts.insert(start) && flood(&mut pause.touched, code, start).is_none() {
                return pause.give_up();
            }
        }
        if was_new || pause.touched.len() > before {
            let is_touched = |slot: &Slot| slot.reg().is_some_and(|it| pause.touched.contains(&it));
            pause.key = layout.slots.iter().copied().filter(is_touched).collect();
            pause.records.clear();
            if pause.key.len() == layout.slots.iter().filter_map(|slot| slot.reg()).count() {
                pause.give_up();
            }
        } else if self.bytes < MOST_BYTES {
            let Recording { key, ways, range, steps, edges, .. } = run;
            self.bytes += size_of::<Record>() + key.len();
            self.bytes +=
                ways.iter().map(|it| size_of::<Way>() + it.target.bytes_apart()).sum::<usize>();
            let (fork, widest) = end;
            pause.records.insert(key, Record { fork, ways, widest, range, steps, edges });
        }
    }
}

impl Pause {
    #[inline]
    pub fn recall(&mut self, key: &[u8]) -> Option<&Record> {
        self.records.get(key).inspect(|_| self.hits += 1)
    }

    fn give_up(&mut self) {
        *self = Self { is_given_up: true, ..Self::default() };
    }
}

/// The two words of a Number are packed as one.
fn touch(touched: &mut FxHashSet<Reg>, code: &Code, reg: Reg) {
    touched.insert(reg);
    match code.cells[reg as usize] {
        Cell::Numerator => _ = touched.insert(reg + 1),
        Cell::Denominator => _ = touched.insert(reg.saturating_sub(1)),
        _ => {}
    }
}

/// Touches all that the code may, from `start` to the next pauses. It fails where that is unclear.
fn flood(touched: &mut FxHashSet<Reg>, code: &Code, start: Pc) -> Option<()> {
    let (mut seen, mut waiting) = (FxHashSet::default(), vec![start]);
    while let Some(pc) = waiting.pop() {
        if !seen.insert(pc) {
            continue;
        }
        let (op, service) = (code.ops[pc as usize], code.service(pc));
        // Reading a text may run other routines.
        if seen.len() > MOST_STUDIED || matches!(service, Some(Service::Read { .. })) {
            return None;
        }
        code.reads(op, &mut |reg| touch(touched, code, reg));
        code.writes(op, &mut |reg| touch(touched, code, reg));
        if !service.is_some_and(Service::is_pause) {
            waiting.extend(code.successors(pc));
        }
    }
    Some(())
}
