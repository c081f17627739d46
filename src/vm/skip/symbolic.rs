//! Runs one tick's instructions on affine values. It gives nothing where it cannot be sure.

use super::affine::{Affine, Counts, Ratio};
use super::world::{Spot, World};
use crate::ir::{Application, Code, Op, Pc, Reg, Service};
use crate::runtime::{Call, Cell, Operation, Rounding, Word};
use crate::ssa::{Fraction, Relation, Trace};
use crate::vm::interpret::address;
use crate::vm::{Machine, perform};

pub struct Symbolic<'a> {
    pub code: &'a Code,
    pub machine: &'a mut Machine,
    pub world: World,
    pub counts: Counts,
    /// A frame in which the runtime can work on constants.
    pub scratch: &'a mut [Word],
    /// What the probe allocates lies from here on. It may write only that.
    pub old_top: usize,
    pub may_fire: bool,
    /// The instructions that it may still run.
    pub allowance: i64,
}

impl Symbolic<'_> {
    /// Goes from the end of one tick to the end of the next.
    pub fn run_tick(&mut self, tick: Pc) -> Option<()> {
        let head = self.step(tick)?;
        let (mut pc, mut calls) = (head, Vec::new());
        while pc != tick {
            self.allowance -= 1;
            if self.allowance < 0 || (calls.is_empty() && !(head..tick).contains(&pc)) {
                return None;
            }
            pc = match self.code.ops[pc as usize] {
                Op::Call { to, .. } => {
                    calls.push(pc + 1);
                    to
                }
                Op::Return { .. } => calls.pop()?,
                _ => self.step(pc)?,
            };
        }
        Some(())
    }

    pub(super) fn get(&self, reg: Reg) -> Option<Affine> {
        match self.code.constant(reg) {
            Some(value) => Some(value.into()),
            None => self.world.get(self.machine, Spot::Register(reg)),
        }
    }

    pub(super) fn constant(&self, reg: Reg) -> Option<Word> {
        self.get(reg)?.as_constant()
    }

    pub(super) fn set(&mut self, reg: Reg, value: Affine) {
        self.world.set(Spot::Register(reg), value, self.code.cells[reg as usize]);
    }

    fn holds(&mut self, relation: Relation, a: Reg, b: Reg) -> Option<bool> {
        let (a, b) = (self.get(a)?, self.get(b)?);
        match relation {
            Relation::AtMost => self.counts.at_most(&a, &b),
            Relation::Less => self.counts.at_most(&b, &a).map(|holds| !holds),
            Relation::Equal | Relation::Unequal => {
                Some(relation.holds(self.counts.order(&a, &b)?, 0))
            }
        }
    }

    /// Runs one instruction, and gives the next.
    fn step(&mut self, pc: Pc) -> Option<Pc> {
        let op = self.code.ops[pc as usize];
        let jump_if = |condition, to| Some(if condition { to } else { pc + 1 });
        if let Some((relation, a, b, to)) = op.as_jump_if() {
            return jump_if(self.holds(relation, a, b)?, to);
        }
        match op {
            Op::Jump { to } | Op::Loop { to, .. } => return Some(to),
            Op::JumpTable { index, table } => {
                let index = self.constant(index)?;
                return self.code.tables[table as usize].get(index as usize).copied();
            }
            Op::JumpIfOutside { index, len, to } => {
                let is_inside = self.counts.at_most(&Affine::default(), &self.get(index)?)?
                    && self.holds(Relation::Less, index, len)?;
                return jump_if(!is_inside, to);
            }
            Op::Next { counter, last, to, .. } | Op::Tick { counter, last, to, .. } => {
                if self.holds(Relation::Less, counter, last)? {
                    self.set(counter, self.get(counter)?.shifted(1)?);
                    return Some(to);
                }
                return matches!(op, Op::Next { .. }).then_some(pc + 1);
            }
            Op::Serve { service } => match &self.code.services[service as usize] {
                Service::Trace { event: Trace::Fired { .. }, .. } if !self.may_fire => return None,
                Service::Trace { .. } => {}
                _ => return None,
            },
            Op::Fail => return None,
            Op::SetLen { base, len } => self.store(self.constant(base)? as usize, len)?,
            Op::StoreItem { src, base, index, stride, offset } => {
                self.store(
                    address(self.constant(base)?, self.constant(index)?, stride, offset),
                    src,
                )?;
            }
            Op::Share { handle } => self.machine.heap.share(self.constant(handle)?),
            Op::Unshare { handle } if !self.machine.heap.is_shared(self.constant(handle)?) => {}
            _ if let Some(done) = self.on_queue(op) => done?,
            _ => match op.dst().and_then(|dst| Some((dst, self.word(op)?))) {
                Some((dst, value)) => {
                    let value = self.counts.word(value)?;
                    self.set(dst, value);
                }
                None => self.on_constants(op).or_else(|| self.on_ratios(op))?,
            },
        }
        Some(pc + 1)
    }

    /// The value of an instruction that gives one word, where that is affine.
    fn word(&mut self, op: Op) -> Option<Affine> {
        match op {
            Op::Move { src, .. } => self.get(src),
            Op::Offset { src, by, .. } => self.get(src)?.shifted(by.into()),
            Op::Add { a, b, .. } => self.get(a)?.plus(&self.get(b)?),
            Op::Subtract { a, b, .. } => self.get(a)?.minus(&self.get(b)?),
            Op::Multiply { a, b, .. } => self.get(a)?.times(&self.get(b)?),
            Op::FloorDivide { a, b, .. } => {
                Some(self.counts.divide(&self.get(a)?, self.constant(b)?.into())?.0)
            }
            Op::Remainder { a, b, .. } => {
                Some(self.counts.divide(&self.get(a)?, self.constant(b)?.into())?.1)
            }
            Op::Min { a, b, .. } => Some(self.counts.sorted(self.get(a)?, self.get(b)?)?.0),
            Op::Max { a, b, .. } => Some(self.counts.sorted(self.get(a)?, self.get(b)?)?.1),
            Op::Test { relation, a, b, .. } => Some(i64::from(self.holds(relation, a, b)?).into()),
            Op::Len { base, .. } => self.load(self.constant(base)? as usize),
            Op::LoadItem { base, index, stride, offset, .. } => {
                self.load(address(self.constant(base)?, self.constant(index)?, stride, offset))
            }
            _ => None,
        }
    }

    pub(super) fn load(&self, at: usize) -> Option<Affine> {
        self.world.get(self.machine, Spot::Heap(at))
    }

    fn store(&mut self, at: usize, src: Reg) -> Option<()> {
        self.store_value(at, self.get(src)?, self.code.cells[src as usize])
    }

    pub(super) fn store_value(&mut self, at: usize, value: Affine, cell: Cell) -> Option<()> {
        if at >= self.old_top {
            *self.machine.heap.words.get_mut(at)? = value.as_constant()?;
        } else if self.load(at)? != value {
            self.world.set(Spot::Heap(at), value, cell);
        }
        Some(())
    }

    /// Has the runtime perform an instruction whose operands are all constant, if it would neither
    /// change what was there before the probe nor read a word that the probe has laid over.
    fn on_constants(&mut self, op: Op) -> Option<()> {
        let mut operands = Vec::new();
        self.code.reads(op, &mut |reg| operands.push(reg));
        for &reg in &operands {
            self.scratch[reg as usize] = self.constant(reg)?;
        }
        let operation = self.code.application(op).map(|application| &application.call.operation);
        let changes = match op {
            Op::Apply { .. } => operation.is_some_and(Operation::changes_its_first),
            Op::Power { .. } | Op::Number { .. } | Op::CompareNumbers { .. } | Op::Round { .. } => {
                false
            }
            Op::Reduce { .. } | Op::HasInt { .. } | Op::NewList { .. } => false,
            Op::Unshare { .. }
            | Op::Extend { .. }
            | Op::InsertInt { .. }
            | Op::DeleteInt { .. } => true,
            _ => return None,
        };
        let (heap, word) = (&self.machine.heap, |reg: Reg| self.scratch[reg as usize]);
        if changes
            && !heap.is_shared(word(operands[0]))
            && (word(operands[0]) as usize) < self.old_top
        {
            // Adding what is there, or taking away what is not, changes nothing.
            return match op {
                Op::InsertInt { set, member } => {
                    heap.has_int(word(set), word(member)).then_some(())
                }
                Op::DeleteInt { set, member } => {
                    (!heap.has_int(word(set), word(member))).then_some(())
                }
                _ => self.find_entry(self.code.application(op)?),
            };
        }
        let may_be_overlaid = |&reg: &Reg| match self.code.cells[reg as usize] {
            Cell::List(item) if !heap.layouts.has_handles(item) => {
                (heap.floor..self.old_top).contains(&(word(reg) as usize))
            }
            Cell::List(_) => word(reg) as usize >= heap.floor,
            Cell::Map(..) => {
                !operation.is_some_and(reads_only_keys) && word(reg) as usize >= heap.floor
            }
            _ => false,
        };
        if self.world.touches_heap && operands.iter().any(may_be_overlaid) {
            return None;
        }
        let (code, heap) = (self.code, &mut self.machine.heap);
        perform(code, &op, self.scratch, heap).ok()?;
        code.writes(op, &mut |reg| self.set(reg, self.scratch[reg as usize].into()));
        Some(())
    }

    /// Performs an `Entry` on a map that is not shared, if its key is there.
    fn find_entry(&mut self, Application { call, arguments, results }: &Application) -> Option<()> {
        let Operation::Entry(map) = call.operation else { return None };
        let (heap, mut position) = (&mut self.machine.heap, [0]);
        let words: Vec<Word> = arguments.iter().map(|&reg| self.scratch[reg as usize]).collect();
        heap.call(&Call::new(Operation::Find(map), &self.code.layouts), &words, &mut position)
            .ok()?;
        self.set(results[0], words[0].into());
        self.set(results[1], position[0].into());
        (position != [0]).then_some(())
    }

    fn ratio(&self, reg: Reg) -> Option<Ratio> {
        self.world.ratio(self.machine, Spot::Register(reg))
    }

    /// The instructions on Numbers that keep a numerator affine.
    fn on_ratios(&mut self, op: Op) -> Option<()> {
        match op {
            Op::Number { operator, dst, a, b } => {
                let outcome = calculate(operator, &self.ratio(a)?, &self.ratio(b)?)?;
                self.world.set_ratio(&mut self.counts, Spot::Register(dst), outcome)
            }
            Op::CompareNumbers { dst, a, b } => {
                let difference = self.ratio(a)?.combined(-1, &self.ratio(b)?)?;
                let order = self.counts.order(&difference.numerator, &Affine::default())?;
                self.set(dst, order.into());
                Some(())
            }
            Op::Reduce { .. } => Some(()),
            Op::Round { rounding, dst, number } => self.round(dst, self.ratio(number)?, rounding),
            Op::Apply { application } => {
                self.apply_to_ratio(&self.code.applications[application as usize])
            }
            _ => None,
        }
    }

    fn apply_to_ratio(
        &mut self,
        Application { call, arguments, results }: &Application,
    ) -> Option<()> {
        match call.operation {
            Operation::NumberFloorDivide => {
                let (a, b) = (self.ratio(arguments[0])?, self.ratio(arguments[2])?);
                self.round(results[0], calculate(Fraction::Divide, &a, &b)?, Rounding::Floor)
            }
            Operation::NumberNegate => {
                let value = self.ratio(arguments[0])?;
                let negated = Ratio { numerator: value.numerator.scaled(-1)?, ..value };
                self.world.set_ratio(&mut self.counts, Spot::Register(results[0]), negated)
            }
            _ => None,
        }
    }

    fn round(
        &mut self,
        dst: Reg,
        Ratio { numerator, denominator }: Ratio,
        rounding: Rounding,
    ) -> Option<()> {
        let added = match rounding {
            Rounding::Floor => 0,
            Rounding::Ceil => denominator - 1,
            Rounding::Nearest if self.counts.at_most(&Affine::default(), &numerator)? => {
                denominator / 2
            }
            Rounding::Nearest => (denominator - 1) / 2,
        };
        let (whole, _) = self.counts.divide(&numerator.shifted(added)?, denominator)?;
        let whole = self.counts.word(whole)?;
        self.set(dst, whole);
        Some(())
    }
}

fn calculate(operator: Fraction, a: &Ratio, b: &Ratio) -> Option<Ratio> {
    match operator {
        Fraction::Add => a.combined(1, b),
        Fraction::Subtract => a.combined(-1, b),
        Fraction::Multiply => Ratio::reduced(
            a.numerator.times(&b.numerator)?,
            a.denominator.checked_mul(b.denominator)?,
        ),
        Fraction::Divide => {
            let divisor = a.denominator.checked_mul(b.numerator.as_constant()?.into())?;
            Ratio::reduced(a.numerator.scaled(b.denominator)?, divisor)
        }
    }
}

fn reads_only_keys(operation: &Operation) -> bool {
    matches!(
        operation,
        Operation::Keys(_) | Operation::Has(_) | Operation::Find(_) | Operation::EntryAt(_)
    )
}
