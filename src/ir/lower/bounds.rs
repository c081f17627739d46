//! Checks of declared bounds, and clamps.

use super::Lowerer;
use super::value::Val;
use crate::check::tree::{Comparison, Expr, Range, VarId};
use crate::ir::builder::Label;
use crate::ir::{Failure, Op};
use crate::runtime::Operation;
use crate::source::Span;
use crate::types::{Shape, Type, Value};

impl<'s> Lowerer<'s> {
    /// Fails unless the value fits what was declared for `subject`.
    pub(super) fn check_bounds(&mut self, value: Val, shape: &Shape, subject: &str, span: Span) {
        if shape.has_bounds() {
            let failure = Failure::Bounds { shape: shape.clone(), subject: subject.into() };
            let outside = self.failure(span, failure, vec![value.operand(span, &shape.ty())]);
            self.jump_unless_fits(value, shape, outside, span);
        }
    }

    /// The value of `expr`, checked against the bounds declared for `var`.
    pub(super) fn declared_value(&mut self, var: VarId, expr: &'s Expr) -> Val {
        let value = self.expr(expr);
        self.check_declared(var, value, expr.span);
        value
    }

    pub(super) fn check_declared(&mut self, var: VarId, value: Val, span: Span) {
        let declared = &self.script[var];
        self.check_bounds(value, &declared.shape, &format!("`{}`", declared.name), span);
    }

    fn jump_unless_fits(&mut self, value: Val, shape: &Shape, outside: Label, span: Span) {
        match shape {
            Shape::Int(bounds) => self.out.jump_unless_within(value.reg, bounds.ends(), outside),
            Shape::Number(bounds) => {
                let ends = [bounds.low, bounds.high]
                    .map(|end| Some(self.constant(&Value::Number(end?), &Type::Number)));
                self.jump_unless_between(value, ends, bounds.excludes_high, outside, span);
            }
            Shape::Optional(inner) => {
                let done = self.out.label();
                self.out.jump_if_is(value.reg, 0, done);
                self.jump_unless_fits(value.payload(), inner, outside, span);
                self.out.place(done);
            }
            Shape::List(item, length) if !item.has_bounds() => {
                let len = self.out.len(value.reg);
                self.out.jump_unless_within(len, length.ends(), outside);
            }
            _ => {
                let fits = Operation::Fits(shape.clone(), self.layout(&shape.ty()));
                let fits = self.apply(fits, &[value], &Type::Bool, span);
                self.out.jump_if_is(fits.reg, 0, outside);
            }
        }
    }

    /// A clamp's ends, both included.
    pub(super) fn clamp_ends(&mut self, range: &'s Range, ty: &Type) -> [Option<Val>; 2] {
        let low = range.low.as_deref().map(|low| self.expr(low));
        let high = range.high.as_deref().map(|high| self.expr(high));
        let ends = [range.low.as_deref().zip(low), range.high.as_deref().zip(high)];
        let shown = ends.into_iter().flatten().map(|(expr, value)| value.of(expr)).collect();
        let empty = self.failure(
            range.span,
            Failure::Argument("there is no value to clamp to in an empty range"),
            shown,
        );
        let high = match high {
            Some(high) if range.excludes_high && *ty == Type::Int => {
                self.out.jump_if_is(high.reg, i64::MIN, empty);
                Some(Val::word(self.out.offset(high.reg, -1)))
            }
            high => high,
        };
        if let Some((low, high)) = low.zip(high) {
            self.jump_on(Comparison::Greater, low, high, empty, range.span);
        }
        [low, high]
    }

    pub(super) fn clamp(
        &mut self,
        mut value: Val,
        [low, high]: [Option<Val>; 2],
        span: Span,
    ) -> Val {
        if let Some(low) = low {
            value = self.extreme(Comparison::Greater, value, low, span);
        }
        if let Some(high) = high {
            value = self.extreme(Comparison::Less, value, high, span);
        }
        value
    }

    /// The lesser or the greater of two values: the first, if they are equal.
    pub(super) fn extreme(&mut self, wins: Comparison, first: Val, second: Val, span: Span) -> Val {
        if self.is_one_int(first) {
            let (a, b) = (first.reg, second.reg);
            let op = |dst| {
                if wins == Comparison::Less { Op::Min { dst, a, b } } else { Op::Max { dst, a, b } }
            };
            return Val::word(self.out.compute(op));
        }
        let (winner, done) = (self.duplicate(second), self.out.label());
        self.jump_on(wins, second, first, done, span);
        self.copy(winner, first);
        self.out.place(done);
        winner.lent()
    }
}
