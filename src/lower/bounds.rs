//! Declared bounds: checking them, knowing that they hold, and clamps.

use super::Lowerer;
use super::value::Val;
use crate::check::tree::{Comparison, Expr, ExprKind, Range, VarId, VarKind};
use crate::runtime::Operation;
use crate::source::Span;
use crate::ssa::{Block, Failure, Interval, Kind, Op};
use crate::types::{self, Bounds, Shape, Type};

/// Whether whatever fits `known` also fits `wanted`.
fn implies(known: &Shape, wanted: &Shape) -> bool {
    let covers = |known: &Bounds<i64>, wanted: &Bounds<i64>| {
        let ((low, high), (least, greatest)) = (known.ends(), wanted.ends());
        least <= low && high <= greatest
    };
    match (known, wanted) {
        _ if !wanted.has_bounds() => true,
        (Shape::Int(known), Shape::Int(wanted)) => covers(known, wanted),
        (Shape::List(a, known), Shape::List(b, wanted)) => covers(known, wanted) && implies(a, b),
        (Shape::Set(a), Shape::Set(b)) | (Shape::Optional(a), Shape::Optional(b)) => implies(a, b),
        (Shape::Map(a, b), Shape::Map(c, d)) => implies(a, c) && implies(b, d),
        _ => known == wanted,
    }
}

impl<'s> Lowerer<'s> {
    /// The bounds that an expression's value has already been checked against.
    pub(super) fn declared(&self, expr: &Expr) -> Shape {
        let found = match &expr.kind {
            ExprKind::Var(var) => match self.script[*var].kind {
                // The place may be written under another name, and `sample` starts with no inputs.
                VarKind::Parameter { written: true } => None,
                VarKind::Input if self.circumstances.in_sample || self.captured.is_some() => None,
                _ => Some(self.script[*var].shape.clone()),
            },
            ExprKind::Field(record, index) => match self.declared(record) {
                Shape::Record(id) => Some(self.script.types[id].fields[*index].shape.clone()),
                Shape::Unnamed(fields) => Some(fields[*index].1.clone()),
                _ => None,
            },
            ExprKind::Index(collection, index) => {
                self.declared(collection).indexed_by(&index.ty).cloned()
            }
            ExprKind::Call(id, _) => Some(self.script[*id].returns.clone()),
            _ => None,
        };
        found.filter(|shape| shape.ty() == expr.ty).unwrap_or_else(|| Shape::of(&expr.ty))
    }

    /// Tells the passes that a value fits a shape. Its parts must have just been made.
    pub(super) fn trust(&mut self, value: &Val, shape: &Shape) {
        self.trust_part(value, shape, false);
    }

    fn trust_part(&mut self, value: &Val, shape: &Shape, may_be_absent: bool) {
        let types = &self.script.types;
        let (low, high) = match shape {
            Shape::Int(bounds) | Shape::List(_, bounds) => bounds.ends(),
            Shape::Bool => (0, 1),
            Shape::Enum(id) => (0, types[*id].variants.len() as i64 - 1),
            Shape::Optional(inner) => {
                self.trust_part(&value.payload(), inner, true);
                (0, 1)
            }
            Shape::Record(id) => {
                for (field, (offset, width, _)) in
                    types[*id].fields.iter().zip(self.fields(&shape.ty()))
                {
                    self.trust_part(&value.part(offset, width), &field.shape, may_be_absent);
                }
                return;
            }
            _ => return,
        };
        // The words of what is absent are zeros.
        let (low, high) = if may_be_absent { (low.min(0), high.max(0)) } else { (low, high) };
        self.out.function[value.first()].declared =
            Interval::new(low, high).unwrap_or(Interval::ANY);
    }

    /// Fails unless the value fits what was declared for `subject`.
    pub(super) fn check_bounds(&mut self, value: &Val, shape: &Shape, subject: &str, span: Span) {
        if shape.has_bounds() {
            let failure = Failure::Bounds { shape: shape.clone(), subject: subject.into() };
            let outside = self.failure(span, failure, &[value.shown(span, &shape.ty())]);
            self.jump_unless_fits(value, shape, outside, span);
        }
    }

    /// The value of `expr`, checked likewise.
    pub(super) fn bounded(
        &mut self,
        expr: &'s Expr,
        shape: &Shape,
        subject: impl FnOnce() -> String,
    ) -> Val {
        let value = self.expr(expr);
        if shape.has_bounds() && !implies(&self.declared(expr), shape) {
            self.check_bounds(&value, shape, &subject(), expr.span);
        }
        value
    }

    pub(super) fn declared_value(&mut self, var: VarId, expr: &'s Expr) -> Val {
        let declared = &self.script[var];
        self.bounded(expr, &declared.shape, || format!("`{}`", declared.name))
    }

    /// `known` is what the value is already sure to fit.
    pub(super) fn check_declared(&mut self, var: VarId, value: &Val, known: &Shape, span: Span) {
        let declared = &self.script[var];
        if !implies(known, &declared.shape) {
            self.check_bounds(value, &declared.shape, &format!("`{}`", declared.name), span);
        }
    }

    fn jump_unless_fits(&mut self, value: &Val, shape: &Shape, outside: Block, span: Span) {
        match shape {
            Shape::Int(bounds) => {
                self.out.jump_unless_within(value.first(), bounds.ends(), outside)
            }
            Shape::Number(bounds) => {
                let ends = [bounds.low, bounds.high]
                    .map(|end| Some(self.constant(&types::Value::Number(end?), &Type::Number)));
                self.jump_unless_between(value, ends, bounds.excludes_high, outside, span);
            }
            Shape::Optional(inner) => {
                let done = self.out.label();
                self.out.jump_if_is(value.first(), 0, done);
                self.jump_unless_fits(&value.payload(), inner, outside, span);
                self.out.place(done);
            }
            Shape::List(item, length) if !item.has_bounds() => {
                let len = self.out.len(value.first());
                self.out.jump_unless_within(len, length.ends(), outside);
            }
            Shape::Unnamed(fields) => {
                for ((_, field), (offset, width, _)) in fields.iter().zip(self.fields(&shape.ty()))
                {
                    if field.has_bounds() {
                        self.jump_unless_fits(&value.part(offset, width), field, outside, span);
                    }
                }
            }
            _ => {
                let fits = Operation::Fits(shape.clone(), self.layout(&shape.ty()));
                let fits = self.apply(fits, &[value], &Type::Bool, span);
                self.out.jump_if_is(fits.first(), 0, outside);
            }
        }
    }

    /// A clamp's ends, both included.
    pub(super) fn clamp_ends(&mut self, range: &'s Range, ty: &Type) -> [Option<Val>; 2] {
        let [low, high] = [&range.low, &range.high].map(|end| Some(self.expr(end.as_deref()?)));
        let ends =
            [range.low.as_deref().zip(low.as_ref()), range.high.as_deref().zip(high.as_ref())];
        let shown: Vec<_> =
            ends.into_iter().flatten().map(|(expr, value)| value.of(expr)).collect();
        let reason = Failure::Argument("there is no value to clamp to in an empty range");
        let empty = self.failure(range.span, reason, &shown);
        let high = match high {
            Some(high) if range.excludes_high && *ty == Type::Int => {
                self.out.jump_if_is(high.first(), i64::MIN, empty);
                Some(self.out.offset(high.first(), -1).into())
            }
            high => high,
        };
        if let (Some(low), Some(high)) = (&low, &high) {
            self.jump_on(Comparison::Greater, low, high, empty, range.span);
        }
        [low, high]
    }

    pub(super) fn clamp(&mut self, value: Val, ends: &[Option<Val>; 2], span: Span) -> Val {
        let ends = ends.iter().zip([Comparison::Greater, Comparison::Less]);
        ends.fold(value, |value, (end, wins)| match end {
            Some(end) => self.extreme(wins, &value, end, span),
            None => value,
        })
    }

    /// The lesser or the greater of two values: the first, if they are equal.
    pub(super) fn extreme(
        &mut self,
        wins: Comparison,
        first: &Val,
        second: &Val,
        span: Span,
    ) -> Val {
        if self.is_one_int(first) {
            let op = if wins == Comparison::Less { Op::Min } else { Op::Max };
            return self.out.compute(op, &[first.first(), second.first()], Kind::Int).into();
        }
        let (winner, done) = (self.variable(second), self.out.label());
        self.jump_on(wins, second, first, done, span);
        self.assign(winner, first);
        self.out.place(done);
        self.get(winner)
    }
}
