//! Conditions as jumps, and comparisons of any two values of one type.

use super::value::Val;
use super::{Lowerer, with_stack};
use crate::check::tree::{Builtin, Comparison, Expr, ExprKind};
use crate::runtime::{Cell, Operation};
use crate::source::Span;
use crate::ssa::{Block, Condition, Kind, Op, Value};
use crate::types::Type;

/// Wider values are compared by the runtime.
const MAX_INLINE_WORDS: u32 = 4;

/// The condition, answer and operands that say the same of two Ints.
pub fn question(comparison: Comparison, a: Value, b: Value) -> (Condition, bool, [Value; 2]) {
    match comparison {
        Comparison::Equal => (Condition::Equal, true, [a, b]),
        Comparison::NotEqual => (Condition::Equal, false, [a, b]),
        Comparison::Less => (Condition::Less, true, [a, b]),
        Comparison::LessOrEqual => (Condition::Less, false, [b, a]),
        Comparison::Greater => (Condition::Less, true, [b, a]),
        Comparison::GreaterOrEqual => (Condition::Less, false, [a, b]),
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
    pub(super) fn jump_unless(&mut self, condition: &'s Expr, to: Block) {
        self.jump_when(condition, false, to);
    }

    pub(super) fn jump_when(&mut self, condition: &'s Expr, truth: bool, to: Block) {
        let span = condition.span;
        with_stack(|| match &condition.kind {
            ExprKind::Not(inner) => self.scoped(|this| this.jump_when(inner, !truth, to)),
            ExprKind::Or(operands) if truth => {
                self.scoped(|this| {
                    operands.iter().for_each(|operand| this.jump_when(operand, true, to))
                });
            }
            ExprKind::Or(_) => self.jump_otherwise(condition, true, to),
            ExprKind::And(_) | ExprKind::InRange(..) | ExprKind::Is(..) if truth => {
                self.jump_otherwise(condition, false, to)
            }
            ExprKind::And(operands) => {
                operands.iter().for_each(|operand| self.jump_unless(operand, to))
            }
            ExprKind::Builtin(builtin @ (Builtin::Any | Builtin::All), arguments)
                if !self.is_worth_outlining(condition) =>
            {
                match (*builtin == Builtin::Any) == truth {
                    true => self.jump_if_any_is(truth, &arguments[0], to),
                    false => self.jump_otherwise(condition, !truth, to),
                }
            }
            ExprKind::InRange(value, range) => {
                let value = self.expr(value);
                let ends = [&range.low, &range.high].map(|end| Some(self.expr(end.as_deref()?)));
                self.jump_unless_between(&value, ends, range.excludes_high, to, span);
            }
            ExprKind::Is(subject, pattern) => self.jump_unless_is(subject, pattern, to),
            ExprKind::Compare(comparison, left, right) => {
                let (left, right) = (self.expr(left), self.expr(right));
                self.jump_on(
                    if truth { *comparison } else { opposite(*comparison) },
                    &left,
                    &right,
                    to,
                    span,
                );
            }
            _ => {
                let value = self.expr(condition).first();
                if truth {
                    self.out.jump_unless_is(value, 0, to)
                } else {
                    self.out.jump_if_is(value, 0, to)
                }
            }
        });
    }

    /// Jumps when the condition is not `truth`, by way of the jump for when it is.
    fn jump_otherwise(&mut self, condition: &'s Expr, truth: bool, to: Block) {
        let past = self.out.label();
        self.scoped(|this| this.jump_when(condition, truth, past));
        self.out.jump(to);
        self.out.place(past);
    }

    pub(super) fn jump_unless_between(
        &mut self,
        value: &Val,
        ends: [Option<Val>; 2],
        excludes_high: bool,
        to: Block,
        span: Span,
    ) {
        let known = |end: &Option<Val>, open| {
            end.as_ref().map_or(Some(open), |end| self.out.function.word(end.first()))
        };
        if self.is_one_int(value)
            && let (Some(low), Some(high)) = (known(&ends[0], i64::MIN), known(&ends[1], i64::MAX))
            && let Some(high) = high.checked_sub((excludes_high && ends[1].is_some()).into())
        {
            return self.out.jump_unless_within(value.first(), (low, high), to);
        }
        let above = if excludes_high { Comparison::GreaterOrEqual } else { Comparison::Greater };
        for (end, outside) in ends.into_iter().zip([Comparison::Less, above]) {
            if let Some(end) = end {
                self.jump_on(outside, value, &end, to, span);
            }
        }
    }

    pub(super) fn is_one_int(&self, value: &Val) -> bool {
        value.width() == 1 && self.out.function.kind(value.first()) == Kind::Int
    }

    pub(super) fn jump_on(
        &mut self,
        comparison: Comparison,
        left: &Val,
        right: &Val,
        to: Block,
        span: Span,
    ) {
        let cells = self.cells_of(left);
        let is_equality = matches!(comparison, Comparison::Equal | Comparison::NotEqual);
        let is_inline =
            left.width() <= MAX_INLINE_WORDS && cells.iter().all(|cell| *cell == Cell::Int);
        let (a, b) = match cells[..] {
            [Cell::Int] => (left.first(), right.first()),
            [Cell::Numerator, Cell::Denominator] => (
                self.out.compute(Op::CompareNumbers, &[left.first(), right.first()], Kind::Int),
                self.out.int(0),
            ),
            _ if is_equality && is_inline => {
                return self.jump_on_words(comparison, left, right, to);
            }
            _ => {
                let layout = self.layout_of(left);
                let operation =
                    if is_equality { Operation::Equal(layout) } else { Operation::Compare(layout) };
                (
                    self.apply(operation, &[left, right], &Type::Int, span).first(),
                    self.out.int(is_equality.into()),
                )
            }
        };
        let (condition, answer, args) = question(comparison, a, b);
        self.out.branch(condition, answer, &args, to);
    }

    fn jump_on_words(&mut self, comparison: Comparison, left: &Val, right: &Val, to: Block) {
        let differs = if comparison == Comparison::Equal { self.out.label() } else { to };
        for (a, b) in left.values().into_iter().zip(right.values()) {
            self.out.branch(Condition::Equal, false, &[a, b], differs);
        }
        if comparison == Comparison::Equal {
            self.out.jump(to);
            self.out.place(differs);
        }
    }
}
