//! Chains of fields and lookups. Where a chain is caught, `missing` is where it goes on.

use super::Lowerer;
use super::place::Purpose;
use super::scope::Binding;
use super::value::{Location, Val};
use crate::check::tree::{Expr, ExprKind, Range, VarId};
use crate::ir::builder::Label;
use crate::ir::{Failure, Op, Reg, Service};
use crate::runtime::Operation;
use crate::source::Span;
use crate::types::{Shape, Type};

impl<'s> Lowerer<'s> {
    pub(super) fn look_up(&mut self, expr: &'s Expr, missing: Option<Label>) -> Val {
        let location = self.access(expr, missing);
        self.load(location, &expr.ty)
    }

    /// The `T` of a `T?`, or else a jump to `absent`.
    pub(super) fn present(&mut self, optional: &'s Expr, absent: Label) -> Val {
        let (value, ty) = match &optional.kind {
            ExprKind::Catch(chain) => (self.look_up(chain, Some(absent)), &chain.ty),
            _ => (self.expr(optional), &optional.ty),
        };
        self.unwrap(value, ty, absent)
    }

    fn unwrap(&mut self, value: Val, ty: &Type, absent: Label) -> Val {
        if !ty.is_optional() {
            return value;
        }
        self.out.jump_if_is(value.reg, 0, absent);
        value.payload()
    }

    /// Where to go when a lookup finds nothing, for this reason.
    pub(super) fn on_nothing(
        &mut self,
        missing: Option<Label>,
        span: Span,
        reason: &'static str,
    ) -> Label {
        missing.unwrap_or_else(|| self.failure(span, Failure::Nothing(reason), Vec::new()))
    }

    fn access(&mut self, expr: &'s Expr, missing: Option<Label>) -> Location {
        if self.is_place(expr) {
            let place = self.resolve_chain(expr, missing, missing);
            return self.locate(&place, Purpose::Read, missing);
        }
        let span = expr.span;
        let value = match &expr.kind {
            ExprKind::Var(var) => self.read(*var),
            ExprKind::Field(record, index) => {
                let (offset, width, _) = self.fields(&record.ty)[*index];
                return self.access(record, missing).part(offset, width);
            }
            ExprKind::Index(collection, key) => return self.index(collection, key, missing, span),
            ExprKind::Neighbour(var, by) => {
                let Binding::Item { list, index, value } = self.names.of(*var) else {
                    unreachable!("only a list's item has neighbours")
                };
                let (index, len) = (self.out.offset(index, *by as i32), self.out.len(list));
                let to = self.on_nothing(missing, span, no_neighbour(*by));
                self.out.emit(Op::JumpIfOutside { index, len, to });
                return Location::item(list, index, value.width);
            }
            ExprKind::Present(inner) => {
                let value = self.look_up(inner, missing);
                let absent = self.on_nothing(missing, inner.span, "this is `none`");
                self.unwrap(value, &inner.ty, absent)
            }
            ExprKind::Slice(whole, range) => self.slice(whole, range, missing, span),
            ExprKind::Read(text, shape) => self.read_text(text, shape, missing, span),
            ExprKind::Builtin(builtin, arguments) => {
                self.builtin(*builtin, arguments, expr, missing)
            }
            _ => self.expr(expr),
        };
        Location::Registers(value)
    }

    pub(super) fn read(&mut self, var: VarId) -> Val {
        match self.names.of(var) {
            Binding::Value(value) | Binding::Item { value, .. } => value.lent(),
            Binding::Place(place) => {
                let location = self.locate(&place, Purpose::Read, None);
                self.load(location, &place.ty)
            }
        }
    }

    fn index(
        &mut self,
        collection: &'s Expr,
        key: &'s Expr,
        missing: Option<Label>,
        span: Span,
    ) -> Location {
        let handle = self.look_up(collection, missing);
        let at = self.expr(key);
        match &collection.ty {
            Type::List(item) => {
                self.check_index(handle.reg, at.reg, [collection.span, key.span], missing, span);
                Location::item(handle.reg, at.reg, self.width(item))
            }
            Type::Map(..) => {
                let absent =
                    missing.unwrap_or_else(|| self.failure(span, Failure::NoKey, vec![at.of(key)]));
                let base = self.find(handle.reg, at, span);
                self.out.jump_if_is(base, 0, absent);
                Location::Heap { base, item: None, offset: 0 }
            }
            _ => {
                let len = self.apply(Operation::TextLen, &[handle], &Type::Int, span);
                self.check_within(len.reg, at.reg, [collection.span, key.span], missing, span);
                Location::Registers(self.apply(
                    Operation::TextSlice,
                    &[handle, at, at],
                    &Type::Text,
                    span,
                ))
            }
        }
    }

    /// `spans` are those of the list and of the index.
    pub(super) fn check_index(
        &mut self,
        list: Reg,
        index: Reg,
        spans: [Span; 2],
        missing: Option<Label>,
        span: Span,
    ) {
        let len = self.out.len(list);
        self.check_within(len, index, spans, missing, span);
    }

    fn check_within(
        &mut self,
        len: Reg,
        index: Reg,
        spans: [Span; 2],
        missing: Option<Label>,
        span: Span,
    ) {
        let to = missing.unwrap_or_else(|| {
            let shown = |reg, span| Val::word(reg).operand(span, &Type::Int);
            self.failure(span, Failure::NoIndex, vec![shown(len, spans[0]), shown(index, spans[1])])
        });
        self.out.emit(Op::JumpIfOutside { index, len, to });
    }

    /// Where a key's value is in the heap, or 0.
    pub(super) fn find(&mut self, map: Reg, key: Val, span: Span) -> Reg {
        let cell = self.out.code.cells[map as usize];
        self.apply(Operation::Find(cell), &[Val::word(map), key], &Type::Int, span).reg
    }

    fn slice(
        &mut self,
        whole: &'s Expr,
        range: &'s Range,
        missing: Option<Label>,
        span: Span,
    ) -> Val {
        let handle = self.look_up(whole, missing);
        let first = match &range.low {
            Some(low) => self.expr(low),
            None => self.int(0),
        };
        let last = match &range.high {
            Some(high) if range.excludes_high => {
                let (a, b) = (self.expr(high).reg, self.out.int(0));
                let end = self.out.compute(|dst| Op::Max { dst, a, b });
                Val::word(self.out.offset(end, -1))
            }
            Some(high) => self.expr(high),
            None => self.int(i64::MAX),
        };
        let operation = match &whole.ty {
            Type::List(item) => Operation::Slice(self.layout(item)),
            _ => Operation::TextSlice,
        };
        self.apply(operation, &[handle, first, last], &whole.ty, span)
    }

    fn read_text(
        &mut self,
        text: &'s Expr,
        shape: &Shape,
        missing: Option<Label>,
        span: Span,
    ) -> Val {
        let source = self.look_up(text, missing);
        let cells = [vec![crate::runtime::Cell::Int], self.cells(&shape.ty())].concat();
        let outcome = self.new_words(&cells);
        self.serve(
            Service::Read { dst: outcome.words(), text: source.reg, shape: shape.clone() },
            span,
        );
        let unreadable = missing.unwrap_or_else(|| {
            self.failure(span, Failure::Unreadable(shape.clone()), vec![source.of(text)])
        });
        self.out.jump_if_is(outcome.reg, 0, unreadable);
        outcome.payload()
    }
}

pub fn no_neighbour(by: i64) -> &'static str {
    if by < 0 { "the first item has no previous one" } else { "the last item has no next one" }
}
