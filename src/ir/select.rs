//! Chooses the register instructions for each SSA instruction.

use super::emit::{Emitter, Label};
use super::{Application, Op, Reg, Service, Site};
use crate::check::tree::Arithmetic;
use crate::runtime::{Call, Cell, HEADER, LayoutId, Layouts, Operation, Word};
use crate::ssa::{self, Class, Condition, Field, Inst, Interval, Relation};

const INT_SET: Cell = Cell::Set(Layouts::INT);

/// A list with room for more items than this is left to the runtime, which charges for its size.
const MAX_INLINE_ROOM: Word = 64;

impl Emitter<'_> {
    pub(super) fn instruction(&mut self, inst: Inst, fallback: Option<Label>) {
        let (args, results, site) =
            (self.words(&inst.args), self.words(&inst.results), self.site(inst.site));
        let [dst, a, b] =
            [results.first(), args.first(), args.get(1)].map(|it| it.copied().unwrap_or_default());
        let op = match inst.op {
            ssa::Op::Copy => return self.copy(results, args),
            ssa::Op::Get(slot) | ssa::Op::Take(slot) => return self.copy(results, slot..),
            ssa::Op::Set(slot) => return self.copy(slot.., args),
            ssa::Op::Use(_) | ssa::Op::Define(_) => unreachable!("`promote` leaves no locals"),
            ssa::Op::Offset(by) => Op::Offset { dst, src: a, by },
            ssa::Op::Int(Arithmetic::Add) => Op::Add { dst, a, b },
            ssa::Op::Int(Arithmetic::Subtract) => Op::Subtract { dst, a, b },
            ssa::Op::Int(Arithmetic::Multiply) => Op::Multiply { dst, a, b },
            ssa::Op::Int(Arithmetic::FloorDivide | Arithmetic::Divide) => {
                Op::FloorDivide { dst, a, b }
            }
            ssa::Op::Int(Arithmetic::Remainder) => Op::Remainder { dst, a, b },
            ssa::Op::Int(Arithmetic::Power) => Op::Power { dst, a, b },
            ssa::Op::Min => Op::Min { dst, a, b },
            ssa::Op::Max => Op::Max { dst, a, b },
            ssa::Op::Test(condition, answer) => return self.test(condition, answer, &args, dst),
            ssa::Op::Check(condition, answer) => {
                let (passed, failed) =
                    (self.label(), fallback.unwrap_or_else(|| self.failure(site)));
                let (yes, no) = if answer { (passed, failed) } else { (failed, passed) };
                self.branch(condition, &args, yes, no);
                return self.place(passed);
            }
            ssa::Op::Widen if self.is_alone(inst.results[0]) => {
                // Its denominator is then a constant, which arithmetic can leave out.
                self.code.classes[dst as usize + 1] = Class::Constant;
                self.code.first_values[dst as usize + 1] = 1;
                Op::Move { dst, src: a }
            }
            ssa::Op::Widen => {
                let one = self.int(1);
                return self.copy(results, [a, one]);
            }
            ssa::Op::Number(operator) => Op::Number { operator, dst, a, b: args[2] },
            ssa::Op::CompareNumbers => Op::CompareNumbers { dst, a, b: args[2] },
            ssa::Op::Apply(Operation::Round(rounding)) => Op::Round { rounding, dst, number: a },

            ssa::Op::List(item) => return self.list(dst, item, &args, site),
            ssa::Op::Len => Op::Len { dst, base: a },
            ssa::Op::Load(field) => return self.load(&results, a, b, field),
            ssa::Op::Open(field) => {
                self.copy([dst], [a]);
                return self.load(&results[1..], dst, b, field);
            }
            ssa::Op::Store(field) => {
                self.copy([dst], [a]);
                return self.store(&args[2..], dst, b, field);
            }
            ssa::Op::Push => {
                let index = self.temporary();
                self.copy([dst], [a]);
                self.add_at(Op::Extend { list: dst, index }, site, None);
                let field = Field { stride: args.len() as u32 - 1, offset: HEADER as u32 };
                return self.store(&args[1..], dst, index, field);
            }
            ssa::Op::Truncate => self.in_place(dst, a, Op::SetLen { base: dst, len: b }),
            ssa::Op::Share => Op::Share { handle: a },
            ssa::Op::Unshare => self.in_place(dst, a, Op::Unshare { handle: dst }),
            ssa::Op::Apply(Operation::Has(INT_SET)) => Op::HasInt { dst, set: a, member: b },
            ssa::Op::Apply(Operation::Insert(INT_SET)) => {
                self.in_place(dst, a, Op::InsertInt { set: dst, member: b })
            }
            ssa::Op::Apply(Operation::Delete(INT_SET)) => {
                self.in_place(dst, a, Op::DeleteInt { set: dst, member: b })
            }
            ssa::Op::Apply(Operation::NewList(item))
                if let Some(room @ 0..=MAX_INLINE_ROOM) = self.code.constant(a) =>
            {
                Op::NewList {
                    dst,
                    len: 0,
                    room: room as u32,
                    width: self.code.layouts.width(item) as u32,
                }
            }
            ssa::Op::Apply(operation) => {
                let call = Call::new(operation, &self.code.layouts);
                self.code.apply(Application { call, arguments: args, results })
            }
            ssa::Op::Call(callee) => {
                let (to, subroutine) = self.entries[&callee];
                let callee = self.code.subroutines[subroutine as usize].clone();
                self.copy(callee.params, args);
                self.add_at(Op::Call { subroutine, to }, site, None);
                return self.copy(results, callee.results.regs());
            }

            ssa::Op::Draw => self.serve(Service::Draw { dst, low: a, high: b }),
            ssa::Op::DrawEither => self.serve(Service::DrawEither { dst, weights: [a, b] }),
            ssa::Op::DrawWeighted => self.serve(Service::DrawWeighted { dst, weights: a }),
            ssa::Op::DrawPool => {
                self.serve(Service::DrawPool { dst, list: a, last: b, low: args[2], high: args[3] })
            }
            ssa::Op::Choose(menu) => {
                let shown = args[2..].to_vec();
                self.serve(Service::Choose { dst, count: a, opposes: b, menu, shown })
            }
            ssa::Op::Checkpoint => self.serve(Service::Checkpoint),
            ssa::Op::Read(shape) => self.serve(Service::Read { results, text: a, shape }),
            ssa::Op::Recall(id) => self.serve(Service::Recall { results, id }),
            ssa::Op::Trace(event) => {
                let event = self.module.traces[event as usize].clone();
                self.serve(Service::Trace { event, shown: args })
            }
        };
        self.add_at(op, site, fallback);
    }

    /// An instruction that changes `dst`, once that has taken over from `src`.
    fn in_place(&mut self, dst: Reg, src: Reg, op: Op) -> Op {
        self.copy([dst], [src]);
        op
    }

    fn load(&mut self, dsts: &[Reg], base: Reg, index: Reg, Field { stride, offset }: Field) {
        (offset..)
            .zip(dsts)
            .for_each(|(offset, &dst)| self.add(Op::LoadItem { dst, base, index, stride, offset }));
    }

    fn store(&mut self, srcs: &[Reg], base: Reg, index: Reg, Field { stride, offset }: Field) {
        (offset..).zip(srcs).for_each(|(offset, &src)| {
            self.add(Op::StoreItem { src, base, index, stride, offset })
        });
    }

    fn list(&mut self, dst: Reg, item: LayoutId, words: &[Reg], site: Option<Site>) {
        let width = self.code.layouts.width(item) as u32;
        let len = words.len() as u32 / width;
        self.add_at(Op::NewList { dst, len, room: len.max(1), width }, site, None);
        for (index, words) in (0..).zip(words.chunks(width as usize)) {
            let index = self.int(index);
            self.store(words, dst, index, Field { stride: width, offset: HEADER as u32 });
        }
    }

    /// The comparisons that all hold just when the condition does.
    fn comparisons(&mut self, condition: Condition, args: &[Reg]) -> Vec<(Relation, Reg, Reg)> {
        let a = args[0];
        match condition {
            Condition::Less => vec![(Relation::Less, a, args[1])],
            Condition::Equal => vec![(Relation::Equal, a, args[1])],
            Condition::Index => {
                vec![(Relation::AtMost, self.int(0), a), (Relation::Less, a, args[1])]
            }
            Condition::Within(Interval { low, high }) if low == high => {
                vec![(Relation::Equal, a, self.int(low))]
            }
            Condition::Within(Interval { low: Word::MIN, high }) => {
                vec![(Relation::AtMost, a, self.int(high))]
            }
            Condition::Within(Interval { low, high: Word::MAX }) => {
                vec![(Relation::AtMost, self.int(low), a)]
            }
            Condition::Within(Interval { low, high }) => {
                vec![(Relation::AtMost, self.int(low), a), (Relation::AtMost, a, self.int(high))]
            }
        }
    }

    pub(super) fn branch(&mut self, condition: Condition, args: &[Reg], yes: Label, no: Label) {
        match condition {
            Condition::Index => {
                self.add(Op::JumpIfOutside { index: args[0], len: args[1], to: no })
            }
            Condition::Within(Interval { low: 0, high: high @ 1.. }) if high < Word::MAX => {
                let len = self.int(high + 1);
                self.add(Op::JumpIfOutside { index: args[0], len, to: no });
            }
            _ => {
                for (relation, a, b) in self.comparisons(condition, args) {
                    let (relation, a, b) = relation.negated(a, b);
                    self.add(Op::jump_if(relation, a, b, no));
                }
            }
        }
        self.add(Op::Jump { to: yes });
    }

    fn test(&mut self, condition: Condition, answer: bool, args: &[Reg], dst: Reg) {
        let (comparisons, mut answers) = (self.comparisons(condition, args), Vec::new());
        for &(relation, a, b) in &comparisons {
            let (relation, a, b) = if answer { (relation, a, b) } else { relation.negated(a, b) };
            let dst = if comparisons.len() == 1 { dst } else { self.temporary() };
            self.add(Op::Test { relation, dst, a, b });
            answers.push(dst);
        }
        if let [a, b] = answers[..] {
            self.add(if answer { Op::Min { dst, a, b } } else { Op::Max { dst, a, b } });
        }
    }
}
