//! Cuts a program into the regions that become one machine function each.

use std::ops::Range;

use crate::ir::{Code, Op, Pc};
use crate::vm::Executable;

/// Cranelift's time grows faster than a function does, so a larger one is cut in pieces.
const MAX_SIZE: usize = 8_000;

/// What any machine function costs to make, as a size.
const LEAST_SIZE: usize = 100;

/// Calls nest no deeper than this on the machine's own stack.
const MAX_HEIGHT: u32 = 16;

/// A function, or a stretch of one.
pub struct Region {
    pub pcs: Range<Pc>,
    /// Where it can be entered, in order.
    pub entries: Vec<Pc>,
    /// Counting each instruction, and each register saved where the code can be left.
    pub size: usize,
    /// How deep the calls nest that its function makes.
    height: u32,
}

pub struct Regions(pub Vec<Region>);

/// Whether a run can leave the machine code here, and come back.
fn may_leave(op: Op) -> bool {
    op.is_loop() || matches!(op, Op::Call { .. } | Op::Serve { .. })
}

impl Regions {
    pub fn new(executable: &Executable) -> Self {
        let (code, liveness) = (executable.code(), executable.liveness());
        let mut is_start = vec![false; code.ops.len()];
        let starts = code.routines.iter().chain(code.ops.iter().filter_map(|op| op.callee()));
        starts.for_each(|pc| is_start[pc as usize] = true);
        let (mut regions, mut first) = (Self(Vec::new()), 0);
        for pcs in liveness.block_ranges() {
            let (op, starts) = (code.ops[pcs.start as usize], is_start[pcs.start as usize]);
            if starts {
                first = regions.0.len();
            }
            if starts || regions.0.last().is_none_or(|last| last.size > MAX_SIZE) {
                // The setup runs once, and is not worth compiling.
                let entries = Vec::from_iter(
                    (starts && pcs.start != code.routines.setup).then_some(pcs.start),
                );
                regions.0.push(Region { pcs: pcs.clone(), entries, size: LEAST_SIZE, height: 0 });
            }
            if let Some(callee) = op.callee() {
                let height = 1 + regions.0[regions.index_of(callee)].height;
                regions.0[first].height = regions.0[first].height.max(height);
            }
            let saved = if may_leave(op) { 2 * liveness.at(pcs.start).len() } else { 0 };
            let Some(last) = regions.0.last_mut() else { continue };
            (last.pcs.end, last.size) = (pcs.end, last.size + pcs.len() + saved);
        }
        regions.find_entries(code);
        regions
    }

    fn find_entries(&mut self, code: &Code) {
        for at in 0..self.0.len() {
            let pcs = self.0[at].pcs.clone();
            for pc in pcs.clone() {
                let op = code.ops[pc as usize];
                let resumes = may_leave(op) && !op.is_loop();
                let onward = code.onward(pc).chain(code.fallback(pc));
                let entered = onward.filter(|next| resumes || !pcs.contains(next));
                let polls = op.is_loop() || op.callee().is_some();
                for entry in entered
                    .chain(polls.then_some(pc))
                    .filter(|&it| code.ops[it as usize] != Op::Fail)
                {
                    let region = self.index_of(entry);
                    self.0[region].entries.push(entry);
                }
            }
        }
        for region in &mut self.0 {
            region.entries.sort_unstable();
            region.entries.dedup();
        }
    }

    pub fn index_of(&self, pc: Pc) -> usize {
        self.0.partition_point(|region| region.pcs.end <= pc)
    }

    /// The region of a function's entry, if machine code may call that directly.
    pub fn callable(&self, entry: Pc) -> Option<usize> {
        Some(self.index_of(entry)).filter(|&region| self.0[region].height < MAX_HEIGHT)
    }
}
