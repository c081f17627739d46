//! The type of a field, in which a list's length may be an earlier field.

use std::sync::Arc;

use crate::check::checker::{Checker, with_stack};
use crate::check::expressions::fit::Role;
use crate::check::index::Symbol;
use crate::check::tree::VarKind;
use crate::source::Diagnostic;
use crate::syntax::ast::{self, ArithmeticOp, ExprKind, Name, TypeKind};
use crate::types::{Bounds, Count, Counts, Shape, Type, Value};

/// A field's place: its record or variant, and its position there.
type Place = (Symbol, usize);

/// `times` a field, and `plus` more. A constant has no field.
#[derive(Clone, Copy)]
struct Term {
    field: Option<usize>,
    times: i32,
    plus: i32,
}

/// Why a length is no count.
enum Flaw {
    Reported,
    NotLinear,
}

impl<'a> Checker<'a> {
    pub fn field_shape(&mut self, ty: &'a ast::Type, owner: Symbol, at: usize) -> (Shape, Counts) {
        let mut counts = Counts::new();
        let shape = self.measured(ty, |this| this.counted_shape(ty, (owner, at), &mut counts));
        let kept = counts.iter().rposition(Option::is_some).filter(|_| shape != Shape::Unknown);
        counts.truncate(kept.map_or(0, |last| last + 1));
        (shape, counts)
    }

    fn counted_shape(&mut self, ty: &'a ast::Type, place: Place, counts: &mut Counts) -> Shape {
        let TypeKind::List { item, length } = &ty.kind else { return self.unmeasured_shape(ty) };
        let (count, bounds) = match length {
            Some(length) if self.reads_field(length, place) => (self.count(length, place), None),
            Some(length) => (None, self.length_bounds(length)),
            None => (None, None),
        };
        counts.push(count);
        let item = with_stack(|| self.counted_shape(item, place, counts));
        Shape::List(Arc::new(item), bounds.unwrap_or(Bounds::ANY))
    }

    /// The earlier field that a name means. In a variant, a param comes first.
    fn earlier_field(&self, name: &Name, (owner, at): Place) -> Option<usize> {
        if let (Symbol::Variant(..), Some(Symbol::Var(var))) =
            (owner, self.global(&name.text).and_then(|it| it.symbol))
            && self.script[var].kind == VarKind::Param
        {
            return None;
        }
        self.declared_fields(owner)[..at].iter().position(|field| field.name == name.text)
    }

    fn reads_field(&self, length: &ast::Expr, place: Place) -> bool {
        with_stack(|| match &length.kind {
            ExprKind::Name(name) => self.earlier_field(name, place).is_some(),
            ExprKind::Brackets(inner) => self.reads_field(inner, place),
            ExprKind::Arithmetic { first, rest } => {
                self.reads_field(first, place)
                    || rest.iter().any(|link| self.reads_field(&link.operand, place))
            }
            _ => false,
        })
    }

    fn count(&mut self, length: &'a ast::Expr, place: Place) -> Option<Count> {
        match self.term(length, place) {
            Ok(Term { field: Some(field), times: times @ 1.., plus }) => {
                return Some(Count { field, times, plus });
            }
            Err(Flaw::Reported) => {}
            _ => self.report(
                Diagnostic::error("bad-count", "this length does not simply grow with one field")
                    .label(length.span, "")
                    .help(
                        "write it like `n`, `n - 1` or `2 * n`, and a grid like `[[Int; m]; n]`; \
                         or leave the length out, and `require` it",
                    ),
            ),
        }
        None
    }

    fn term(&mut self, expr: &'a ast::Expr, place: Place) -> Result<Term, Flaw> {
        with_stack(|| match &expr.kind {
            _ if !self.reads_field(expr, place) => {
                let constant = self.expect(expr, &Type::Int, Role::Part("a list's length"));
                let Some(Value::Int(plus)) = self.bound(&constant) else {
                    return Err(Flaw::Reported);
                };
                Ok(Term { field: None, times: 0, plus: plus.try_into().or(Err(Flaw::NotLinear))? })
            }
            ExprKind::Name(name) => self.counting_field(name, place).ok_or(Flaw::Reported),
            ExprKind::Brackets(inner) => self.term(inner, place),
            ExprKind::Arithmetic { first, rest } => {
                let first = self.term(first, place)?;
                rest.iter().try_fold(first, |left, link| {
                    left.with(link.op, self.term(&link.operand, place)?).ok_or(Flaw::NotLinear)
                })
            }
            _ => Err(Flaw::NotLinear),
        })
    }

    fn counting_field(&mut self, name: &Name, place: Place) -> Option<Term> {
        let index = self.earlier_field(name, place)?;
        let symbol = match place.0 {
            Symbol::Variant(id, ordinal) => Symbol::VariantField(id, ordinal, index),
            Symbol::Record(id) => Symbol::Field(id, index),
            _ => return None,
        };
        self.mention(name.span, symbol);
        if !self.demand(symbol, name.span) {
            return None;
        }
        let field = &self.declared_fields(place.0)[index];
        let (what, help) = match field.shape {
            _ if field.is_state => ("a `state` field".into(), "count with a plain field"),
            Shape::Int(_) => return Some(Term { field: Some(index), times: 1, plus: 0 }),
            Shape::Unknown => return None,
            _ => (self.a(&field.shape.ty()), "declare it as an `Int`, or with bounds like `0..`"),
        };
        let message = format!("`{}` is {what}, which cannot be a list's length", name.text);
        let error = Diagnostic::error("bad-count", message).label(name.span, "");
        self.report(error.label(field.span, "declared here").help(help));
        None
    }
}

impl Term {
    fn with(self, op: ArithmeticOp, other: Term) -> Option<Term> {
        let field = self.field.or(other.field);
        match (op, self.field, other.field) {
            (_, Some(_), Some(_)) => None,
            (ArithmeticOp::Add, ..) => Some(Term {
                field,
                times: self.times.checked_add(other.times)?,
                plus: self.plus.checked_add(other.plus)?,
            }),
            (ArithmeticOp::Subtract, ..) => {
                let (times, plus) = (other.times.checked_neg()?, other.plus.checked_neg()?);
                self.with(ArithmeticOp::Add, Term { times, plus, ..other })
            }
            (ArithmeticOp::Multiply, None, Some(_)) => other.with(op, self),
            (ArithmeticOp::Multiply, ..) => Some(Term {
                field,
                times: self.times.checked_mul(other.plus)?,
                plus: self.plus.checked_mul(other.plus)?,
            }),
            _ => None,
        }
    }
}
