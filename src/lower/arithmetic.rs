//! The operators `+ - * / // % ^`, on numbers, dates, texts and collections.

use super::Lowerer;
use super::value::{Shown, Val};
use crate::check::tree::{Arithmetic, Expr, Link};
use crate::runtime::{Cell, Operation};
use crate::source::Span;
use crate::ssa::{Failure, Fraction, Kind, Op, Value};
use crate::types::{Date, Type};

impl<'s> Lowerer<'s> {
    pub(super) fn chain(&mut self, first: &'s Expr, links: &'s [Link]) -> Val {
        let mut value = self.expr(first);
        let (mut ty, mut span) = (&first.ty, first.span);
        for Link { operator, operand, ty: outcome } in links {
            let whole = span.to(operand.span);
            value = if ty.has_arithmetic() {
                let right = self.expr(operand);
                let shown = [value.shown(span, ty), right.of(operand)];
                self.on_numbers(*operator, [value, right], outcome, whole, &shown)
            } else {
                let items = self.operand_items(*operator, ty, operand);
                self.add_or_take(value.first(), *operator, &items, whole).into()
            };
            (ty, span) = (outcome, whole);
        }
        value
    }

    /// Two numbers or dates, or two tuples of numbers item by item.
    pub(super) fn on_numbers(
        &mut self,
        operator: Arithmetic,
        [left, right]: [Val; 2],
        outcome: &Type,
        span: Span,
        shown: &[Shown],
    ) -> Val {
        let item = |(a, b)| {
            let (a, b) = (self.val_of(&[a]), self.val_of(&[b]));
            self.arithmetic(operator, a, b, span, shown)
        };
        let items: Vec<Val> = left.values().into_iter().zip(right.values()).map(item).collect();
        if *outcome == Type::Date {
            let outside = self.failure(span, Failure::Argument(Date::OUT_OF_RANGE), shown);
            self.out.jump_unless_within(items[0].first(), Date::WORDS, outside);
        }
        Val::joined(&items)
    }

    /// An Int or a Number, as a Number.
    pub(super) fn widen(&mut self, value: Val) -> Val {
        match value.width() {
            1 => Val::number(self.out.compute(Op::Widen, &[value.first()], Kind::Number)),
            _ => value,
        }
    }

    /// Each side is an Int or a Number.
    pub(super) fn arithmetic(
        &mut self,
        operator: Arithmetic,
        left: Val,
        right: Val,
        span: Span,
        shown: &[Shown],
    ) -> Val {
        if left.width() == 1 && right.width() == 1 && operator != Arithmetic::Divide {
            return self.perform(
                Op::Int(operator),
                &[left.first(), right.first()],
                &[Cell::Int],
                span,
                shown,
            );
        }
        let (op, kind) = match operator {
            Arithmetic::Add => (Op::Number(Fraction::Add), Kind::Number),
            Arithmetic::Subtract => (Op::Number(Fraction::Subtract), Kind::Number),
            Arithmetic::Multiply => (Op::Number(Fraction::Multiply), Kind::Number),
            Arithmetic::Divide => (Op::Number(Fraction::Divide), Kind::Number),
            Arithmetic::FloorDivide => (Op::Apply(Operation::NumberFloorDivide), Kind::Int),
            Arithmetic::Remainder => (Op::Apply(Operation::NumberRemainder), Kind::Number),
            Arithmetic::Power => (Op::Apply(Operation::NumberPower), Kind::Number),
        };
        let sides = [self.widen(left).first(), self.widen(right).first()];
        self.perform(op, &sides, &kind.cells(), span, shown)
    }

    /// Arithmetic that is not the script's own, and so has no operands to show.
    pub(super) fn on_ints(
        &mut self,
        operator: Arithmetic,
        a: Value,
        b: Value,
        span: Span,
    ) -> Value {
        self.perform_one(Op::Int(operator), &[a, b], Kind::Int, span)
    }

    pub(super) fn negate(&mut self, value: &Val, of: &Expr, span: Span) -> Val {
        if of.ty == Type::Number {
            return self.apply(Operation::NumberNegate, &[value], &Type::Number, span);
        }
        let zero = self.int(0);
        self.arithmetic(Arithmetic::Subtract, zero, value.clone(), span, &[value.of(of)])
    }
}
