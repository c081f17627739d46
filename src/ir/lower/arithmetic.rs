//! The operators `+ - * / // % ^`, on numbers, texts and collections.

use super::Lowerer;
use super::value::Val;
use crate::check::tree::{Arithmetic, Expr, Link};
use crate::ir::{Failure, Fraction, Op, Operand, Reg};
use crate::number::int;
use crate::runtime::{Cell, Operation};
use crate::source::Span;
use crate::types::Type;

const NUMBER: [Cell; 2] = [Cell::Numerator, Cell::Denominator];

impl<'s> Lowerer<'s> {
    pub(super) fn chain(&mut self, first: &'s Expr, links: &'s [Link]) -> Val {
        let mut value = self.expr(first);
        let (mut ty, mut span) = (&first.ty, first.span);
        for Link { operator, operand, ty: outcome } in links {
            let whole = span.to(operand.span);
            value = if matches!(ty, Type::Int | Type::Number) {
                let right = self.expr(operand);
                self.arithmetic(
                    *operator,
                    value,
                    right,
                    whole,
                    vec![value.operand(span, ty), right.of(operand)],
                )
            } else {
                let items = self.operand_items(*operator, ty, operand);
                let owned = self.own(value);
                let owned = self.duplicate(owned);
                self.add_or_take(owned.reg, ty, *operator, &items, whole);
                owned
            };
            (ty, span) = (outcome, whole);
        }
        value
    }

    /// An Int or a Number, as a Number.
    pub(super) fn widen(&mut self, value: Val) -> Val {
        if value.width == 2 {
            return value;
        }
        if let Some(int) = self.out.code.constant(value.reg) {
            return Val::borrowed(self.out.constants(&NUMBER, &[int, 1]));
        }
        let number = self.new_words(&NUMBER);
        self.out.copy(number.reg, value.reg);
        self.out.set(number.reg + 1, 1);
        number
    }

    /// Each side is an Int or a Number.
    pub(super) fn arithmetic(
        &mut self,
        operator: Arithmetic,
        left: Val,
        right: Val,
        span: Span,
        shown: Vec<Operand>,
    ) -> Val {
        if left.width == 1 && right.width == 1 && operator != Arithmetic::Divide {
            return Val::word(self.int_arithmetic(operator, left.reg, right.reg, span, shown));
        }
        let sides = [self.widen(left), self.widen(right)];
        let operator = match operator {
            Arithmetic::Add => Fraction::Add,
            Arithmetic::Subtract => Fraction::Subtract,
            Arithmetic::Multiply => Fraction::Multiply,
            Arithmetic::Divide => Fraction::Divide,
            Arithmetic::FloorDivide => {
                return self.apply_showing(
                    Operation::NumberFloorDivide,
                    &sides,
                    &Type::Int,
                    span,
                    shown,
                );
            }
            Arithmetic::Remainder => {
                return self.apply_showing(
                    Operation::NumberRemainder,
                    &sides,
                    &Type::Number,
                    span,
                    shown,
                );
            }
            Arithmetic::Power => {
                return self.apply_showing(
                    Operation::NumberPower,
                    &sides,
                    &Type::Number,
                    span,
                    shown,
                );
            }
        };
        let outcome = self.new_words(&NUMBER);
        let op = Op::Number { operator, dst: outcome.reg, a: sides[0].reg, b: sides[1].reg };
        self.out.emit_at(op, self.site(span, Failure::Fault, shown));
        outcome
    }

    pub(super) fn int_arithmetic(
        &mut self,
        operator: Arithmetic,
        a: Reg,
        b: Reg,
        span: Span,
        shown: Vec<Operand>,
    ) -> Reg {
        let known = self.out.code.constant(a).zip(self.out.code.constant(b));
        if let Some(value) = known.and_then(|(a, b)| fold(operator, a, b)) {
            return self.out.int(value);
        }
        let dst = self.out.register(Cell::Int);
        let op = match operator {
            Arithmetic::Add => Op::Add { dst, a, b },
            Arithmetic::Subtract => Op::Subtract { dst, a, b },
            Arithmetic::Multiply => Op::Multiply { dst, a, b },
            Arithmetic::FloorDivide | Arithmetic::Divide => Op::FloorDivide { dst, a, b },
            Arithmetic::Remainder => Op::Remainder { dst, a, b },
            Arithmetic::Power => Op::Power { dst, a, b },
        };
        self.out.emit_at(op, self.site(span, Failure::Fault, shown));
        dst
    }

    pub(super) fn negate(&mut self, value: Val, of: &Expr, span: Span) -> Val {
        if of.ty == Type::Number {
            return self.apply_showing(
                Operation::NumberNegate,
                &[value],
                &Type::Number,
                span,
                vec![value.of(of)],
            );
        }
        let zero = self.out.int(0);
        Val::word(self.int_arithmetic(
            Arithmetic::Subtract,
            zero,
            value.reg,
            span,
            vec![value.of(of)],
        ))
    }
}

fn fold(operator: Arithmetic, a: i64, b: i64) -> Option<i64> {
    match operator {
        Arithmetic::Add => a.checked_add(b),
        Arithmetic::Subtract => a.checked_sub(b),
        Arithmetic::Multiply => a.checked_mul(b),
        Arithmetic::FloorDivide | Arithmetic::Divide => int::floor_divide(a, b).ok(),
        Arithmetic::Remainder => int::remainder(a, b).ok(),
        Arithmetic::Power => int::power(a, b).ok(),
    }
}
