//! Conditions as jumps, and comparisons of any two values of one type.

use super::value::Val;
use super::{Lowerer, with_stack};
use crate::check::tree::{Comparison, Expr, ExprKind};
use crate::ir::builder::Label;
use crate::ir::{Op, Reg, Relation};
use crate::runtime::{Cell, Operation};
use crate::source::Span;
use crate::types::Type;

/// Wider values are compared by the runtime.
const MAX_INLINE_WORDS: u32 = 4;

pub fn relation(comparison: Comparison, a: Reg, b: Reg) -> (Relation, Reg, Reg) {
    match comparison {
        Comparison::Equal => (Relation::Equal, a, b),
        Comparison::NotEqual => (Relation::Unequal, a, b),
        Comparison::Less => (Relation::Less, a, b),
        Comparison::LessOrEqual => (Relation::AtMost, a, b),
        Comparison::Greater => (Relation::Less, b, a),
        Comparison::GreaterOrEqual => (Relation::AtMost, b, a),
    }
}

fn opposite(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Equal => Comparison::NotEqual,
        Comparison::NotEqual => Comparison::Equal,
        Comparison::Less => Comparison::GreaterOrEqual,
        Comparison::LessOrEqual => Comparison::Greater,
        Comparison::Greater => Comparison::LessOrEqual,
        Comparison::GreaterOrEqual => Comparison::Less,
    }
}

impl<'s> Lowerer<'s> {
    /// Goes on where the condition holds, with the names that it binds.
    pub(super) fn jump_unless(&mut self, condition: &'s Expr, to: Label) {
        self.jump_when(condition, false, to);
    }

    pub(super) fn jump_when(&mut self, condition: &'s Expr, truth: bool, to: Label) {
        let span = condition.span;
        with_stack(|| match &condition.kind {
            ExprKind::Not(inner) => self.reading(|this| this.jump_when(inner, !truth, to)),
            ExprKind::Or(operands) if truth => {
                self.reading(|this| {
                    operands.iter().for_each(|operand| this.jump_when(operand, true, to))
                });
            }
            ExprKind::Or(_) => self.jump_otherwise(condition, true, to),
            ExprKind::And(_) | ExprKind::InRange(..) | ExprKind::Is(..) if truth => {
                self.jump_otherwise(condition, false, to);
            }
            ExprKind::And(operands) => {
                operands.iter().for_each(|operand| self.jump_unless(operand, to))
            }
            ExprKind::InRange(value, range) => {
                let value = self.expr(value);
                let ends = [&range.low, &range.high].map(|end| Some(self.expr(end.as_deref()?)));
                self.jump_unless_between(value, ends, range.excludes_high, to, span);
            }
            ExprKind::Is(subject, pattern) => self.jump_unless_is(subject, pattern, to),
            ExprKind::Compare(comparison, left, right) => {
                let (left, right) = (self.expr(left), self.expr(right));
                self.jump_on(
                    if truth { *comparison } else { opposite(*comparison) },
                    left,
                    right,
                    to,
                    span,
                );
            }
            _ => {
                let value = self.expr(condition);
                self.out.jump_unless_is(value.reg, i64::from(!truth), to);
            }
        });
    }

    /// Jumps when the condition is not `truth`, by way of the jump for when it is.
    fn jump_otherwise(&mut self, condition: &'s Expr, truth: bool, to: Label) {
        let past = self.out.label();
        self.reading(|this| this.jump_when(condition, truth, past));
        self.out.jump(to);
        self.out.place(past);
    }

    pub(super) fn jump_unless_between(
        &mut self,
        value: Val,
        ends: [Option<Val>; 2],
        excludes_high: bool,
        to: Label,
        span: Span,
    ) {
        let above = if excludes_high { Comparison::GreaterOrEqual } else { Comparison::Greater };
        for (end, outside) in ends.into_iter().zip([Comparison::Less, above]) {
            if let Some(end) = end {
                self.jump_on(outside, value, end, to, span);
            }
        }
    }

    pub(super) fn is_one_int(&self, value: Val) -> bool {
        value.width == 1 && self.out.code.cells[value.reg as usize] == Cell::Int
    }

    pub(super) fn jump_on(
        &mut self,
        comparison: Comparison,
        left: Val,
        right: Val,
        to: Label,
        span: Span,
    ) {
        let cells = self.cells_of(left);
        let is_equality = matches!(comparison, Comparison::Equal | Comparison::NotEqual);
        let is_inline =
            left.width <= MAX_INLINE_WORDS && cells.iter().all(|cell| *cell == Cell::Int);
        let (a, b) = match cells[..] {
            [Cell::Int] => (left.reg, right.reg),
            [Cell::Numerator, Cell::Denominator] => (
                self.out.compute(|dst| Op::CompareNumbers { dst, a: left.reg, b: right.reg }),
                self.out.int(0),
            ),
            _ if is_equality && is_inline => {
                return self.jump_on_words(comparison, left, right, to);
            }
            _ => {
                let layout = self.layouts.intern(cells);
                let operation =
                    if is_equality { Operation::Equal(layout) } else { Operation::Compare(layout) };
                (
                    self.apply(operation, &[left, right], &Type::Int, span).reg,
                    self.out.int(is_equality.into()),
                )
            }
        };
        let (relation, a, b) = relation(comparison, a, b);
        self.out.jump_if(relation, a, b, to);
    }

    fn jump_on_words(&mut self, comparison: Comparison, left: Val, right: Val, to: Label) {
        let differs = if comparison == Comparison::Equal { self.out.label() } else { to };
        for (a, b) in left.words().regs().zip(right.words().regs()) {
            self.out.jump_if(Relation::Unequal, a, b, differs);
        }
        if comparison == Comparison::Equal {
            self.out.jump(to);
            self.out.place(differs);
        }
    }
}
