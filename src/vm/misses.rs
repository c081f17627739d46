//! Finds the loads that wait for main memory, so that steps keep in step with time in a large heap.
//!
//! It goes by addresses and not by a clock, so every machine counts the same steps.

use rustc_hash::{FxHashMap, FxHashSet};

use super::interpret::{Observer, run};
use super::{Executable, Machine, Stop};
use crate::ir::{Code, Pc, Reg};

/// A cache is taken to hold this many words.
pub const CACHED_WORDS: usize = 1 << 21;
const LINE_WORDS: usize = 8;

/// In steps. Loads overlap, unless each needs the one before to find its address.
const CHAINED_MISS: i64 = 100;

/// What one instruction has loaded.
struct Loads {
    lowest: usize,
    highest: usize,
    last: usize,
    stride: usize,
    /// Those from a new line, which no steady stride leads to.
    surprises: i64,
}

#[derive(Default)]
struct Survey {
    loads: FxHashMap<Pc, Loads>,
    lines: FxHashSet<usize>,
}

impl Observer for Survey {
    fn loaded(&mut self, pc: Pc, at: usize) {
        let first = Loads { lowest: at, highest: at, last: at, stride: 0, surprises: 0 };
        let loads = self.loads.entry(pc).or_insert(first);
        let stride = at.wrapping_sub(std::mem::replace(&mut loads.last, at));
        let is_steady = std::mem::replace(&mut loads.stride, stride) == stride;
        loads.surprises += i64::from(self.lines.insert(at / LINE_WORDS) && !is_steady);
        (loads.lowest, loads.highest) = (loads.lowest.min(at), loads.highest.max(at));
    }
}

/// As `interpret`, and it also gives what the waiting was worth, in steps.
pub fn survey(executable: &Executable, machine: &mut Machine) -> (Stop, i64) {
    let mut survey = Survey::default();
    let stop = run(executable, machine, &mut survey);
    let scattered =
        survey.loads.iter().filter(|(_, loads)| loads.highest - loads.lowest > CACHED_WORDS);
    let flows = std::cell::LazyCell::new(|| flows(executable.code()));
    let chained = scattered.filter(|(pc, _)| is_chained(executable.code(), &flows, **pc));
    (stop, CHAINED_MISS * chained.map(|(_, loads)| loads.surprises).sum::<i64>())
}

/// By register, the instructions that read it.
fn flows(code: &Code) -> Vec<Vec<Pc>> {
    let mut readers = vec![Vec::new(); code.cells.len()];
    (0..)
        .zip(&code.ops)
        .for_each(|(pc, &op)| code.reads(op, &mut |reg: Reg| readers[reg as usize].push(pc)));
    readers
}

/// Whether what this instruction loads can lead to its own next address.
fn is_chained(code: &Code, readers: &[Vec<Pc>], load: Pc) -> bool {
    let (mut reached, mut waiting) = (FxHashSet::default(), vec![load]);
    while let Some(pc) = waiting.pop() {
        code.writes(code.ops[pc as usize], &mut |reg| {
            waiting.extend(readers[reg as usize].iter().filter(|&&reader| reached.insert(reader)));
        });
    }
    reached.contains(&load)
}
