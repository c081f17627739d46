//! A lowered program: its instructions, its registers and where its routines start.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Aim, Op, Pc, Reg, Service, Site, Slice};
use crate::check::tree::{RuleId, VarId};
use crate::plan::PlanNote;
use crate::runtime::{Call, Cell, Layouts, Operation, Word};
use crate::types::{Type, Value};

/// What a script is lowered for. Code that nobody asked for is not in the program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flavour {
    /// No query plans.
    pub plain: bool,
    /// With each `invariant` and `ensure`.
    pub checks: bool,
    pub trace: bool,
    /// The rule whose misses the trace reports.
    pub why: Option<RuleId>,
    /// With one, the run is cut down to what that depends on.
    pub aim: Option<Aim>,
}

/// Registers side by side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Words {
    pub start: Reg,
    pub width: u32,
}

impl Words {
    pub fn one(start: Reg) -> Self {
        Self { start, width: 1 }
    }

    pub fn regs(self) -> Range<Reg> {
        self.start..self.start + self.width
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.width) as usize
    }
}

#[derive(Clone, Debug)]
pub struct Typed {
    pub words: Words,
    pub ty: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Variable,
    /// Holds its first value for good.
    Constant,
    /// Written once, before any run: a literal or a param.
    Fixed,
    /// A variable that the engine may read at any time, so it is always live and in the frame.
    Pinned,
}

#[derive(Clone, Debug)]
pub struct Application {
    pub operation: Operation,
    pub arguments: SmallVec<[Reg; 3]>,
    pub widths: SmallVec<[u32; 3]>,
    pub dst: Words,
    pub call: Call,
}

/// A text or collection that is put in the heap before any run.
#[derive(Clone, Debug)]
pub struct Literal {
    pub home: Typed,
    pub value: Value,
}

/// A function too large to write out at each call.
#[derive(Clone, Debug)]
pub struct Subroutine {
    pub results: Words,
    pub cost: u32,
}

/// The routine that fills in a record's defaults and `state` fields for the data reader.
#[derive(Clone, Debug)]
pub struct Completion {
    pub entry: Pc,
    pub record: Words,
    /// For each field, whether the data had it.
    pub given: Words,
}

/// What a plan keeps between passes. While its status may be read, the rest of the state says all
/// that it does.
#[derive(Clone, Debug)]
pub struct Cache {
    pub status: Reg,
    pub contents: Vec<Reg>,
}

#[derive(Clone, Debug, Default)]
pub struct Code {
    pub ops: Vec<Op>,
    /// By instruction, an index into `sites`.
    pub site_of: Vec<Option<u32>>,
    pub sites: Vec<Site>,
    pub applications: Vec<Application>,
    pub services: Vec<Service>,
    pub subroutines: Vec<Subroutine>,
    /// Where the ways begin that a run takes only if a short cut has failed.
    pub detours: Vec<Pc>,

    /// By register, as are the next two.
    pub cells: Vec<Cell>,
    pub classes: Vec<Class>,
    pub first_values: Vec<Word>,
    pub literals: Vec<Literal>,
    pub layouts: Arc<Layouts>,

    /// Works out the params.
    pub setup: Pc,
    pub main: Pc,
    pub sample: Option<Pc>,
    /// By record.
    pub completions: Vec<Option<Completion>>,
    /// By input, as are the next two.
    pub inputs: Vec<Words>,
    pub input_defaults: Vec<Option<Pc>>,
    /// While one of these holds 1, `sample` leaves its input alone.
    pub input_pins: Vec<Reg>,
    pub result: Words,
    pub goal: Option<Typed>,

    /// In a traced program, each top-level state, and a register that is 1 once it exists.
    pub states: Vec<(VarId, Words, Reg)>,
    /// In a traced program, how often each rule has fired.
    pub firings: Words,
    /// In a traced program, 1 for each row that has won.
    pub rows_used: Words,
    pub plans: Vec<PlanNote>,
    pub caches: Vec<Cache>,
    pub slice: Option<Slice>,
}

impl Code {
    pub fn site(&self, pc: Pc) -> Option<&Site> {
        self.site_of[pc as usize].map(|site| &self.sites[site as usize])
    }

    pub fn fallback(&self, pc: Pc) -> Option<Pc> {
        self.site(pc)?.fallback
    }

    pub fn constant(&self, reg: Reg) -> Option<Word> {
        (self.classes[reg as usize] == Class::Constant).then(|| self.first_values[reg as usize])
    }

    pub fn is_variable(&self, reg: Reg) -> bool {
        self.classes[reg as usize] == Class::Variable
    }

    /// Where each routine starts.
    pub fn routines(&self) -> impl Iterator<Item = Pc> {
        let completions = self.completions.iter().flatten().map(|routine| routine.entry);
        let defaults = self.input_defaults.iter().flatten().copied();
        [self.setup, self.main].into_iter().chain(self.sample).chain(defaults).chain(completions)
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

    pub(super) fn routines_mut(&mut self) -> impl Iterator<Item = &mut Pc> {
        let completions = self.completions.iter_mut().flatten().map(|routine| &mut routine.entry);
        [&mut self.setup, &mut self.main]
            .into_iter()
            .chain(&mut self.sample)
            .chain(self.input_defaults.iter_mut().flatten())
            .chain(completions)
    }

    /// Whether the instruction after this one can follow it.
    pub fn falls_through(&self, op: Op) -> bool {
        match op {
            Op::Jump { .. } | Op::Loop { .. } | Op::Return { .. } | Op::Fail => false,
            Op::Serve { service } => !matches!(self.services[service as usize], Service::End(_)),
            _ => true,
        }
    }

    /// Every instruction that can follow this one.
    pub fn successors(&self, pc: Pc) -> impl Iterator<Item = Pc> + use<> {
        let op = self.ops[pc as usize];
        self.falls_through(op)
            .then_some(pc + 1)
            .into_iter()
            .chain(op.target())
            .chain(self.fallback(pc))
    }

    /// The registers that an instruction works on. Its site may show more.
    pub fn reads(&self, op: Op, visit: &mut impl FnMut(Reg)) {
        let regs: &[Reg] = match op {
            Op::Move { src: a, .. }
            | Op::Offset { src: a, .. }
            | Op::Load { base: a, .. }
            | Op::Share { handle: a }
            | Op::Unshare { handle: a }
            | Op::Extend { list: a, .. }
            | Op::AllSmall { set: a, .. } => &[a],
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
            | Op::Store { src: a, base: b, .. }
            | Op::LoadItem { base: a, index: b, .. }
            | Op::HasInt { set: a, member: b, .. }
            | Op::InsertInt { set: a, member: b }
            | Op::DeleteInt { set: a, member: b } => &[a, b],
            Op::StoreItem { src, base, index, .. } => &[src, base, index],
            Op::Number { a, b, .. } | Op::CompareNumbers { a, b, .. } => &[a, a + 1, b, b + 1],
            Op::Jump { .. } | Op::Loop { .. } | Op::Call { .. } | Op::Fail => &[],
            Op::Return { subroutine } => {
                return self.subroutines[subroutine as usize].results.regs().for_each(visit);
            }
            Op::Apply { application } => {
                let Application { arguments, widths, .. } =
                    &self.applications[application as usize];
                return arguments
                    .iter()
                    .zip(widths)
                    .flat_map(|(&reg, &width)| reg..reg + width)
                    .for_each(visit);
            }
            Op::Serve { service } => return self.services[service as usize].reads(visit),
        };
        regs.iter().copied().for_each(visit);
    }

    pub fn writes(&self, op: Op, visit: &mut impl FnMut(Reg)) {
        let words = match op {
            Op::Number { dst, .. } => Some(Words { start: dst, width: 2 }),
            Op::Next { counter: reg, .. }
            | Op::Tick { counter: reg, .. }
            | Op::Unshare { handle: reg }
            | Op::InsertInt { set: reg, .. }
            | Op::DeleteInt { set: reg, .. } => Some(Words::one(reg)),
            Op::Extend { list: first, index: second } => {
                visit(first);
                Some(Words::one(second))
            }
            Op::Call { subroutine, .. } => Some(self.subroutines[subroutine as usize].results),
            Op::Apply { application } => Some(self.applications[application as usize].dst),
            Op::Serve { service } => self.services[service as usize].writes(),
            _ => op.dst().map(Words::one),
        };
        words.unwrap_or_default().regs().for_each(visit);
    }

    /// Roughly how many steps an instruction takes, besides what it charges for itself.
    pub fn weight(&self, op: Op) -> u32 {
        match op {
            Op::FloorDivide { .. } | Op::Remainder { .. } | Op::Power { .. } => 3,
            Op::InsertInt { .. } | Op::DeleteInt { .. } | Op::CompareNumbers { .. } => 4,
            Op::Apply { .. } => 12,
            Op::Number { .. } => 24,
            Op::Serve { .. } => 24,
            _ => 1,
        }
    }
}
