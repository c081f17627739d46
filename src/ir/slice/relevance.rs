//! Works back from the aim, and from all that can pause or fail, to what they depend on.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::demand::{Demand, Demands};
use super::effect::{Linear, can_fail, linear, rounded, stored};
use super::graph::{Graph, fallback};
use super::is_pause;
use super::tallies::safe_additions;
use crate::ir::{Code, Liveness, Op, Pc, Reg, Service};
use crate::runtime::{Cell, Operation, Word};
use crate::ssa::{Aim, Words};

/// A gain that has grown this often at one block grows with each pass of a loop.
const MAX_GROWTHS: u32 = 6;

/// What becomes of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It belongs to another routine.
    Untouched,
    Kept,
    /// Kept, and what it writes is noted in the gauges.
    Gauged(Words),
    /// It stores a handle that is never read, but the collector must find a sound one.
    Blanked,
    Dropped,
    /// A branch whose ways do nothing that matters before they meet here.
    Bypassed(Pc),
}

pub struct Relevance<'c> {
    code: &'c Code,
    liveness: &'c Liveness,
    aim: Aim,
    graph: Graph,
    blocks: Vec<Range<Pc>>,
    /// By block, as are the next two.
    entries: Vec<Demands>,
    growths: Vec<u32>,
    is_stale: Vec<bool>,
    /// By instruction, as are the next two.
    is_safe_addition: Vec<bool>,
    matters: Vec<bool>,
    fates: Vec<Fate>,
}

impl<'c> Relevance<'c> {
    pub fn new(code: &'c Code, liveness: &'c Liveness, aim: Aim) -> Self {
        let graph = Graph::new(code);
        let blocks: Vec<_> =
            liveness.block_ranges().filter(|it| graph.is_reached[it.start as usize]).collect();
        let mut relevance = Self {
            code,
            liveness,
            aim,
            entries: vec![Demands::default(); blocks.len()],
            growths: vec![0; blocks.len()],
            is_stale: vec![true; blocks.len()],
            is_safe_addition: safe_additions(code, &graph),
            matters: vec![false; code.ops.len()],
            fates: vec![Fate::Untouched; code.ops.len()],
            graph,
            blocks,
        };
        while relevance.is_stale.contains(&true) {
            (0..relevance.blocks.len()).rev().for_each(|block| relevance.refresh(block));
        }
        relevance
    }

    /// Each draw and choice, with the demands before and after it.
    pub fn pauses(&self) -> impl Iterator<Item = (Pc, &Demands, &Demands)> {
        let pauses = self.graph.reached().filter(|&pc| is_pause(self.code, pc));
        pauses.map(|pc| (pc, self.at(pc), self.at(pc + 1)))
    }

    pub fn written_after_pauses(&self) -> FxHashSet<Reg> {
        let begins = |&pc: &Pc| match self.aim {
            Aim::Goal => matches!(self.code.service(pc), Some(Service::Choose { .. })),
            Aim::Result => is_pause(self.code, pc),
        };
        let follows = self.graph.following(self.graph.reached().filter(begins).collect(), |_| true);
        let mut written = FxHashSet::default();
        for pc in self.graph.reached().filter(|&pc| follows[pc as usize]) {
            let op = self.code.ops[pc as usize];
            self.code.writes(op, &mut |reg| _ = written.insert(reg));
            written.extend(stored(op).map(|(_, base)| base));
        }
        written
    }

    /// By instruction, and then what the run ends with.
    pub fn into_fates(self) -> (Vec<Fate>, Vec<Words>) {
        let outputs = self.outputs().into_iter().map(|(words, _)| words).collect();
        (self.fates, outputs)
    }

    /// Each with whether totals may be added to it afterwards.
    fn outputs(&self) -> Vec<(Words, bool)> {
        let goal = self.code.interface.goal.as_ref().map(|goal| goal.words);
        let is_flat =
            |words: Words| !self.code.cells[words.range()].iter().any(|it| it.is_handle());
        // With all that the goal's slice keeps, the result's can ask that for the best move.
        let result = (self.aim == Aim::Result).then_some((self.code.interface.result, true));
        result.into_iter().chain(goal.map(|goal| (goal, is_flat(goal)))).collect()
    }

    fn block_of(&self, pc: Pc) -> usize {
        self.blocks.partition_point(|block| block.end <= pc)
    }

    fn at(&self, pc: Pc) -> &Demands {
        &self.entries[self.block_of(pc)]
    }

    fn refresh(&mut self, block: usize) {
        if !std::mem::take(&mut self.is_stale[block]) {
            return;
        }
        let (pcs, mut demands) = (self.blocks[block].clone(), Demands::default());
        self.code.onward(pcs.end - 1).for_each(|next| demands.join(self.at(next)));
        for pc in pcs.clone().rev() {
            let fate = self.step_back(pc, &mut demands);
            self.fates[pc as usize] = fate;
            let is_jump = matches!(self.code.ops[pc as usize], Op::Jump { .. });
            if !is_jump && !matches!(fate, Fate::Dropped | Fate::Bypassed(_)) {
                self.note_matters(pc);
            }
            fallback(self.code, pc).into_iter().for_each(|to| demands.join(self.at(to)));
        }
        demands.join(&self.entries[block]);
        let grown = demands.grown_since(&self.entries[block]);
        self.growths[block] += u32::from(!grown.is_empty());
        if self.growths[block] > MAX_GROWTHS {
            grown.into_iter().for_each(|reg| demands.add(reg, Demand::Whole, false));
        }
        if demands != self.entries[block] {
            self.entries[block] = demands;
            for before in self.graph.predecessors[pcs.start as usize].clone() {
                self.note_stale(before);
            }
        }
    }

    fn note_stale(&mut self, pc: Pc) {
        let block = self.block_of(pc);
        self.is_stale[block] = true;
    }

    fn note_matters(&mut self, pc: Pc) {
        self.matters[pc as usize] = true;
        for branch in std::mem::take(&mut self.graph.deciders[pc as usize]) {
            if !std::mem::replace(&mut self.matters[branch as usize], true) {
                self.note_stale(branch);
            }
        }
    }

    fn demand(&self, demands: &mut Demands, reg: Reg, demand: Demand) {
        if self.code.is_variable(reg) {
            demands.add(reg, demand, false);
        }
    }

    /// Turns the demands after an instruction into those before it.
    fn step_back(&self, pc: Pc, demands: &mut Demands) -> Fate {
        let (code, op) = (self.code, self.code.ops[pc as usize]);
        let mut is_wanted = false;
        code.writes(op, &mut |reg| {
            is_wanted |= demands.get(reg).is_some() || !code.is_variable(reg)
        });
        let is_planned = fallback(code, pc).is_some();
        let fails = can_fail(code, pc) && !self.is_safe_addition[pc as usize];
        let is_needed = is_wanted || fails || is_planned;
        if let Some(linear) = linear(code, op).filter(|_| is_needed && !is_planned) {
            return self.sum(&linear, demands);
        }
        if let Some(number) = rounded(code, op).filter(|_| !is_wanted && !is_planned) {
            let words = [number, number + 1].into_iter().filter(|&reg| code.is_variable(reg));
            words.for_each(|reg| demands.add(reg, Demand::in_range(), true));
            return Fate::Kept;
        }
        if let Some(fate) = self.copying(op, demands).or_else(|| self.storing(op, demands)) {
            return fate;
        }
        let is_kept = match op {
            Op::Jump { .. } | Op::Fail | Op::Serve { .. } | Op::Call { .. } => true,
            // These may never end.
            Op::Loop { .. } | Op::Tick { .. } => true,
            Op::Next { last, .. } if code.constant(last) == Some(Word::MAX) => true,
            _ => is_needed || self.matters[pc as usize],
        };
        let is_branch = self.graph.successors[pc as usize].len() > 1;
        if is_kept || (is_branch && self.graph.may_doom(pc)) {
            self.keep(pc, demands);
            return Fate::Kept;
        }
        self.graph.meeting[pc as usize].filter(|_| is_branch).map_or(Fate::Dropped, Fate::Bypassed)
    }

    /// For an instruction that needs all that it reads.
    fn keep(&self, pc: Pc, demands: &mut Demands) {
        let (code, op) = (self.code, self.code.ops[pc as usize]);
        if let Some(Service::End(_)) = code.service(pc) {
            return self.end(demands);
        }
        code.writes(op, &mut |reg| _ = demands.take(reg));
        let mut whole = |reg| self.demand(demands, reg, Demand::Whole);
        code.reads(op, &mut whole);
        match (op, code.site(pc)) {
            (Op::Call { to, .. }, _) => self.liveness.at(to).iter().copied().for_each(whole),
            (Op::Fail, Some(site)) if self.aim == Aim::Result => {
                site.shown.iter().copied().for_each(whole)
            }
            _ => {}
        }
    }

    fn end(&self, demands: &mut Demands) {
        demands.reaches_end = true;
        let mut numbers = 0..;
        for (words, is_summed) in self.outputs() {
            for (reg, word) in words.regs().zip(&mut numbers) {
                let demand = match self.code.cells[reg as usize] {
                    Cell::Int | Cell::Numerator if is_summed => Demand::word_of_aim(word),
                    Cell::Denominator if is_summed => Demand::word_of_aim(word - 1),
                    _ => Demand::Whole,
                };
                self.demand(demands, reg, demand);
            }
        }
    }

    /// Both words of a Number bear the demand on its value.
    fn sum(&self, Linear { dst, terms }: &Linear, demands: &mut Demands) -> Fate {
        let wanted: Vec<_> = dst.regs().map(|reg| demands.take(reg)).collect();
        let is_even = wanted.iter().all(|word| *word == wanted[0]);
        let wanted = if is_even { wanted[0].clone() } else { Some(Demand::Whole) };
        let (is_last, wanted) = (wanted.is_none(), wanted.unwrap_or_else(Demand::in_range));
        for &(start, factor) in terms {
            let regs = Words { start, ..*dst }.regs().filter(|&reg| self.code.is_variable(reg));
            regs.for_each(|reg| demands.add(reg, wanted.scaled(factor), is_last));
        }
        if wanted == Demand::Whole { Fate::Kept } else { Fate::Gauged(*dst) }
    }

    /// The instructions that may need less than the whole of what they read.
    fn copying(&self, op: Op, demands: &mut Demands) -> Option<Fate> {
        let cell = |reg: Reg| self.code.cells[reg as usize];
        let (wanted, sources) = match op {
            Op::Move { dst, .. } if !self.code.is_variable(dst) => return None,
            Op::Move { dst, src } if cell(src) == cell(dst) || cell(src) == Cell::Int => {
                (demands.take(dst), vec![src])
            }
            Op::Share { handle } | Op::Unshare { handle } => (demands.take(handle), vec![handle]),
            Op::Len { dst, base } => (demands.take(dst).map(|_| Demand::Length), vec![base]),
            Op::Extend { list, index } => {
                let length = demands.take(index).map(|_| Demand::Length);
                (demands.take(list).or(length), vec![list])
            }
            Op::Apply { application } => {
                let application = &self.code.applications[application as usize];
                let Operation::Append(_) = application.call.operation else { return None };
                (demands.take(application.results[0]), application.arguments.to_vec())
            }
            _ => return None,
        };
        let Some(wanted) = wanted else { return Some(Fate::Dropped) };
        sources.into_iter().for_each(|source| self.demand(demands, source, wanted.clone()));
        Some(Fate::Kept)
    }

    fn storing(&self, op: Op, demands: &mut Demands) -> Option<Fate> {
        let (src, base) = stored(op)?;
        let is_measured = demands.get(base).is_some();
        if demands.get(base) == Some(&Demand::Whole)
            || (is_measured && matches!(op, Op::SetLen { .. }))
        {
            self.code.reads(op, &mut |reg| self.demand(demands, reg, Demand::Whole));
            return Some(Fate::Kept);
        }
        match op {
            Op::StoreItem { index, .. }
                if is_measured && self.code.cells[src as usize].is_handle() =>
            {
                self.demand(demands, index, Demand::Whole);
                Some(Fate::Blanked)
            }
            _ => Some(Fate::Dropped),
        }
    }
}
