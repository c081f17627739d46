//! A program in register code: its instructions, its registers and where its routines start.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Op, Pc, Reg, Service, Slice};
use crate::check::tree::VarId;
use crate::plan::PlanNote;
use crate::runtime::{Call, Cell, Heap, Layouts, Word};
use crate::ssa::{self, Class, Interface, Module, Routines, Words};

pub type Site = ssa::Site<Reg>;

/// A use of one of the runtime's operations. Both lists have every word.
#[derive(Clone, Debug)]
pub struct Application {
    pub call: Call,
    pub arguments: Vec<Reg>,
    pub results: Vec<Reg>,
}

/// A function. Its caller sets its parameters, and copies its results.
#[derive(Clone, Debug)]
pub struct Subroutine {
    pub params: Vec<Reg>,
    pub results: Words,
    pub cost: u32,
}

#[derive(Clone, Debug)]
pub struct Code {
    /// Each function lies in one piece, after those that it calls.
    pub ops: Vec<Op>,
    /// By instruction, an index into `sites`.
    pub site_of: Vec<Option<u32>>,
    /// Each with where the run goes on if the instruction fails, in a plan that works ahead.
    pub sites: Vec<(Site, Option<Pc>)>,
    pub tables: Vec<Vec<Pc>>,
    pub applications: Vec<Application>,
    pub services: Vec<Service>,
    pub subroutines: Vec<Subroutine>,

    /// By register, as are the next three. The module's slots come first.
    pub cells: Vec<Cell>,
    pub classes: Vec<Class>,
    pub first_values: Vec<Word>,
    /// The script's name for what it holds, or holds a part of.
    pub names: Vec<Option<VarId>>,
    /// The words that every run's heap starts with.
    pub constants: Vec<Word>,
    pub layouts: Arc<Layouts>,

    pub routines: Routines<Pc>,
    pub interface: Interface,
    pub plans: Vec<PlanNote>,
    pub slice: Option<Slice>,
}

impl Code {
    /// With no instructions yet.
    pub(super) fn new(module: &Module) -> Self {
        let (slots, Heap { words, top, layouts, .. }) = (&module.slots, &module.constants);
        let mut plans = module.notes.clone();
        plans.sort_by_key(|note| (note.span, note.plan));
        plans.dedup_by_key(|note| (note.span, note.plan));
        Self {
            ops: Vec::new(),
            site_of: Vec::new(),
            sites: Vec::new(),
            tables: Vec::new(),
            applications: Vec::new(),
            services: Vec::new(),
            subroutines: Vec::new(),
            cells: slots.iter().map(|slot| slot.cell).collect(),
            classes: slots.iter().map(|slot| slot.class).collect(),
            first_values: vec![0; slots.len()],
            names: vec![None; slots.len()],
            constants: words[..*top].to_vec(),
            layouts: layouts.clone(),
            routines: Routines::default(),
            interface: module.interface.clone(),
            plans,
            slice: None,
        }
    }

    /// The first of some new registers.
    pub(super) fn registers(&mut self, cells: &[Cell], class: Class) -> Reg {
        self.cells.extend(cells);
        self.classes.resize(self.cells.len(), class);
        self.first_values.resize(self.cells.len(), 0);
        self.names.resize(self.cells.len(), None);
        (self.cells.len() - cells.len()) as Reg
    }

    pub(super) fn apply(&mut self, application: Application) -> Op {
        self.applications.push(application);
        Op::Apply { application: self.applications.len() as u32 - 1 }
    }

    /// Sends everything that leads to `pc` to `positions[pc]` instead.
    pub(super) fn retarget(&mut self, positions: &[Pc]) {
        let follow = |pc: &mut Pc| *pc = positions[*pc as usize];
        for op in &mut self.ops {
            match *op {
                Op::JumpTable { table, .. } => {
                    self.tables[table as usize].iter_mut().for_each(follow)
                }
                _ => op.target_mut().into_iter().for_each(follow),
            }
        }
        for &site in self.site_of.iter().flatten() {
            self.sites[site as usize].1.iter_mut().for_each(follow);
        }
        self.routines = self.routines.map(|pc| positions[pc as usize]);
    }

    pub fn site(&self, pc: Pc) -> Option<&Site> {
        self.site_of[pc as usize].map(|site| &self.sites[site as usize].0)
    }

    pub fn fallback(&self, pc: Pc) -> Option<Pc> {
        self.sites[self.site_of[pc as usize]? as usize].1
    }

    pub fn application(&self, op: Op) -> Option<&Application> {
        let Op::Apply { application } = op else { return None };
        Some(&self.applications[application as usize])
    }

    #[inline]
    pub fn service(&self, pc: Pc) -> Option<&Service> {
        let Op::Serve { service } = self.ops[pc as usize] else { return None };
        Some(&self.services[service as usize])
    }

    pub fn constant(&self, reg: Reg) -> Option<Word> {
        (self.classes[reg as usize] == Class::Constant).then(|| self.first_values[reg as usize])
    }

    pub fn is_variable(&self, reg: Reg) -> bool {
        self.classes[reg as usize] == Class::Variable
    }

    /// By instruction, whether it can be reached from one of these.
    pub fn reached_from(&self, mut waiting: Vec<Pc>) -> Vec<bool> {
        let mut is_reached = vec![false; self.ops.len()];
        while let Some(pc) = waiting.pop() {
            if !std::mem::replace(&mut is_reached[pc as usize], true) {
                waiting.extend(self.successors(pc));
            }
        }
        is_reached
    }

    /// Whether the instruction after this one can follow it.
    pub fn falls_through(&self, op: Op) -> bool {
        match op {
            Op::Jump { .. }
            | Op::JumpTable { .. }
            | Op::Loop { .. }
            | Op::Return { .. }
            | Op::Fail => false,
            Op::Serve { service } => !matches!(self.services[service as usize], Service::End(_)),
            _ => true,
        }
    }

    /// Where it can jump to, within its function.
    pub fn targets(&self, op: Op) -> SmallVec<[Pc; 2]> {
        match op {
            Op::JumpTable { table, .. } => self.tables[table as usize][..].into(),
            Op::Call { .. } => SmallVec::new(),
            _ => op.target().into_iter().collect(),
        }
    }

    /// Where its function goes on if it does not fail.
    pub fn onward(&self, pc: Pc) -> impl Iterator<Item = Pc> + use<> {
        let op = self.ops[pc as usize];
        self.falls_through(op).then_some(pc + 1).into_iter().chain(self.targets(op))
    }

    /// Every instruction that can follow this one.
    pub fn successors(&self, pc: Pc) -> impl Iterator<Item = Pc> + use<> {
        self.onward(pc).chain(self.fallback(pc)).chain(self.ops[pc as usize].callee())
    }

    /// The registers that an instruction works on. Its site may show more.
    pub fn reads(&self, op: Op, visit: &mut impl FnMut(Reg)) {
        let regs: &[Reg] = match op {
            Op::Move { src: a, .. }
            | Op::Offset { src: a, .. }
            | Op::JumpTable { index: a, .. }
            | Op::Len { base: a, .. }
            | Op::Share { handle: a }
            | Op::Unshare { handle: a }
            | Op::Extend { list: a, .. } => &[a],
            Op::Add { a, b, .. }
            | Op::Subtract { a, b, .. }
            | Op::Multiply { a, b, .. }
            | Op::FloorDivide { a, b, .. }
            | Op::Remainder { a, b, .. }
            | Op::Power { a, b, .. }
            | Op::Min { a, b, .. }
            | Op::Max { a, b, .. }
            | Op::Test { a, b, .. }
            | Op::JumpIfEqual { a, b, .. }
            | Op::JumpIfUnequal { a, b, .. }
            | Op::JumpIfLess { a, b, .. }
            | Op::JumpIfAtMost { a, b, .. }
            | Op::JumpIfOutside { index: a, len: b, .. }
            | Op::Next { counter: a, last: b, .. }
            | Op::Tick { counter: a, last: b, .. }
            | Op::SetLen { base: a, len: b }
            | Op::LoadItem { base: a, index: b, .. }
            | Op::HasInt { set: a, member: b, .. }
            | Op::InsertInt { set: a, member: b }
            | Op::DeleteInt { set: a, member: b } => &[a, b],
            Op::StoreItem { src, base, index, .. } => &[src, base, index],
            Op::Reduce { number } | Op::Round { number, .. } => &[number, number + 1],
            Op::Number { a, b, .. } | Op::CompareNumbers { a, b, .. } => &[a, a + 1, b, b + 1],
            Op::Jump { .. } | Op::Loop { .. } | Op::Call { .. } | Op::Fail | Op::NewList { .. } => {
                &[]
            }
            Op::Return { subroutine } => {
                return self.subroutines[subroutine as usize].results.regs().for_each(visit);
            }
            Op::Apply { application } => &self.applications[application as usize].arguments,
            Op::Serve { service } => return self.services[service as usize].reads(visit),
        };
        regs.iter().copied().for_each(visit);
    }

    pub fn writes(&self, op: Op, visit: &mut impl FnMut(Reg)) {
        let regs: &[Reg] = match op {
            Op::Number { dst, .. } | Op::Reduce { number: dst } => &[dst, dst + 1],
            Op::Next { counter: reg, .. }
            | Op::Tick { counter: reg, .. }
            | Op::Unshare { handle: reg }
            | Op::InsertInt { set: reg, .. }
            | Op::DeleteInt { set: reg, .. } => &[reg],
            Op::Extend { list, index } => &[list, index],
            Op::Call { subroutine, .. } => {
                return self.subroutines[subroutine as usize].results.regs().for_each(visit);
            }
            Op::Apply { application } => &self.applications[application as usize].results,
            Op::Serve { service } => self.services[service as usize].writes(),
            _ => return op.dst().into_iter().for_each(visit),
        };
        regs.iter().copied().for_each(visit);
    }

    /// Roughly how many steps an instruction takes, besides what it charges for itself.
    pub fn weight(&self, op: Op) -> u32 {
        match op {
            Op::FloorDivide { .. } | Op::Remainder { .. } | Op::Power { .. } => 3,
            Op::InsertInt { .. } | Op::DeleteInt { .. } | Op::CompareNumbers { .. } => 4,
            Op::NewList { .. } | Op::JumpTable { .. } | Op::Round { .. } => 4,
            Op::Apply { .. } | Op::Number { .. } => 12,
            Op::Serve { service } if self.services[service as usize].is_draw() => 12,
            Op::Reduce { .. } | Op::Serve { .. } => 24,
            _ => 1,
        }
    }
}
