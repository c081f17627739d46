//! Which variables may still be read, at the start of each block of instructions.
//!
//! A live register always holds a sound value, so the live handles are the collector's roots.

use super::{Code, Op, Pc, Reg};

#[derive(Clone, Debug)]
pub struct Liveness {
    /// Where each block starts, and then where the last one ends.
    starts: Vec<Pc>,
    /// By instruction.
    block_of: Vec<u32>,
    /// By block, in ascending order.
    live: Vec<Vec<Reg>>,
}

/// A set of registers that is cleared in the time that it took to fill.
struct LiveSet {
    is_live: Vec<bool>,
    touched: Vec<Reg>,
}

impl LiveSet {
    fn new(code: &Code) -> Self {
        Self { is_live: vec![false; code.cells.len()], touched: Vec::new() }
    }

    fn insert(&mut self, code: &Code, reg: Reg) {
        if !self.is_live[reg as usize] && code.is_variable(reg) {
            self.is_live[reg as usize] = true;
            self.touched.push(reg);
        }
    }

    fn take(&mut self) -> Vec<Reg> {
        let is_live = &mut self.is_live;
        let mut live: Vec<Reg> = self
            .touched
            .drain(..)
            .filter(|&reg| std::mem::take(&mut is_live[reg as usize]))
            .collect();
        live.sort();
        live
    }
}

impl Liveness {
    pub fn new(code: &Code) -> Self {
        let mut liveness = Self::blocks(code);
        let blocks = liveness.live.len();
        let mut predecessors = vec![Vec::new(); blocks];
        for pc in 0..code.ops.len() as Pc {
            for next in code.successors(pc).filter(|&next| liveness.starts_block(next)) {
                predecessors[liveness.block_of[next as usize] as usize]
                    .push(liveness.block_of[pc as usize]);
            }
        }
        let mut set = LiveSet::new(code);
        let mut is_stale = vec![true; blocks];
        while is_stale.contains(&true) {
            for block in (0..blocks).rev() {
                if !std::mem::take(&mut is_stale[block]) {
                    continue;
                }
                let pcs = liveness.starts[block]..liveness.starts[block + 1];
                let after = code.onward(pcs.end - 1).flat_map(|next| liveness.at(next));
                after.for_each(|&reg| set.insert(code, reg));
                pcs.rev().for_each(|pc| liveness.step_back(code, pc, &mut set));
                let live = set.take();
                if live != liveness.live[block] {
                    liveness.live[block] = live;
                    predecessors[block].iter().for_each(|&before| is_stale[before as usize] = true);
                }
            }
        }
        liveness
    }

    /// Besides the usual ones, a block starts wherever a run can pause or go on from a pause.
    fn blocks(code: &Code) -> Self {
        let mut leads = vec![false; code.ops.len() + 1];
        code.routines.iter().for_each(|entry| leads[entry as usize] = true);
        for (pc, &op) in code.ops.iter().enumerate() {
            let pauses = op.is_loop() || matches!(op, Op::Call { .. } | Op::Serve { .. });
            leads[pc] |= pauses || pc == 0;
            leads[pc + 1] |= pauses || op.target().is_some() || !code.falls_through(op);
            for target in
                code.targets(op).into_iter().chain(op.callee()).chain(code.fallback(pc as Pc))
            {
                leads[target as usize] = true;
            }
        }
        let (mut starts, mut block_of) = (Vec::new(), Vec::new());
        for (pc, &leads) in leads[..code.ops.len()].iter().enumerate() {
            starts.extend(leads.then_some(pc as Pc));
            block_of.push(starts.len() as u32 - 1);
        }
        let live = vec![Vec::new(); starts.len()];
        starts.push(code.ops.len() as Pc);
        Self { starts, block_of, live }
    }

    pub fn starts_block(&self, pc: Pc) -> bool {
        self.starts[self.block_of[pc as usize] as usize] == pc
    }

    /// The variables live at an instruction that starts a block.
    pub fn at(&self, pc: Pc) -> &[Reg] {
        debug_assert!(self.starts_block(pc));
        &self.live[self.block_of[pc as usize] as usize]
    }

    /// Where the block that holds this instruction ends.
    pub fn block_end(&self, pc: Pc) -> Pc {
        self.starts[self.block_of[pc as usize] as usize + 1]
    }

    pub fn block_ranges(&self) -> impl Iterator<Item = std::ops::Range<Pc>> {
        self.starts.windows(2).map(|ends| ends[0]..ends[1])
    }

    /// Turns what is live after an instruction into what is live before it.
    fn step_back(&self, code: &Code, pc: Pc, set: &mut LiveSet) {
        let op = code.ops[pc as usize];
        code.writes(op, &mut |reg| set.is_live[reg as usize] = false);
        let mut insert = |reg| set.insert(code, reg);
        code.reads(op, &mut insert);
        code.site(pc).into_iter().flat_map(|site| site.values()).copied().for_each(&mut insert);
        // These are entered before the instruction has written anything.
        for entered in code.fallback(pc).into_iter().chain(op.callee()) {
            self.at(entered).iter().copied().for_each(&mut insert);
        }
    }
}
