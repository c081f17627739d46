//! Chains of fields and lookups. Where a chain is caught, `missing` is where it goes on.

use super::Lowerer;
use super::names::Binding;
use super::place::Purpose;
use super::value::{Location, Val};
use crate::check::tree::{Expr, ExprKind, Range};
use crate::runtime::{Cell, Operation};
use crate::source::Span;
use crate::ssa::{Block, Condition, Failure, Kind, Op, Value};
use crate::types::{Shape, Type};

impl<'s> Lowerer<'s> {
    pub(super) fn look_up(&mut self, expr: &'s Expr, missing: Option<Block>) -> Val {
        match self.access(expr, missing) {
            Location::Values(value) => value,
            location => self.load_declared(&location, &self.declared(expr)),
        }
    }

    /// The `T` of a `T?`, or else a jump to `absent`.
    pub(super) fn present(&mut self, optional: &'s Expr, absent: Block) -> Val {
        let (value, ty) = match &optional.kind {
            ExprKind::Catch(chain) => (self.look_up(chain, Some(absent)), &chain.ty),
            _ => (self.expr(optional), &optional.ty),
        };
        self.unwrap(value, ty, absent)
    }

    fn unwrap(&mut self, value: Val, ty: &Type, absent: Block) -> Val {
        if !ty.is_optional() {
            return value;
        }
        self.out.jump_if_is(value.first(), 0, absent);
        value.payload()
    }

    /// Where to go when a lookup finds nothing, for this reason.
    pub(super) fn on_nothing(
        &mut self,
        missing: Option<Block>,
        span: Span,
        reason: &'static str,
    ) -> Block {
        missing.unwrap_or_else(|| self.failure(span, Failure::Nothing(reason), &[]))
    }

    pub(super) fn access(&mut self, expr: &'s Expr, missing: Option<Block>) -> Location {
        if self.is_place(expr) {
            let place = self.resolve_chain(expr, missing, missing);
            return self.locate(&place, Purpose::Read, missing).at;
        }
        self.reveal(expr);
        let span = expr.span;
        Location::Values(match &expr.kind {
            ExprKind::Var(var) => return self.locate_name(*var),
            ExprKind::Field(record, index) => {
                let (offset, width, _) = self.fields(&record.ty)[*index];
                return self.access(record, missing).part(offset, width);
            }
            ExprKind::Index(collection, key) => return self.index(collection, key, missing, span),
            ExprKind::Neighbour(var, by) => {
                let Binding::Item { list, index, .. } = *self.scope.of(*var) else {
                    unreachable!("only a list's item has neighbours")
                };
                let index = self.out.offset(index, *by as i32);
                self.check_neighbour(list, index, *by, missing, span);
                return Location::item(list, index, self.width(&expr.ty));
            }
            ExprKind::Present(inner) => {
                let value = self.look_up(inner, missing);
                let absent = self.on_nothing(missing, inner.span, "this is `none`");
                self.unwrap(value, &inner.ty, absent)
            }
            ExprKind::Slice(whole, range) => self.slice(whole, range, missing, span),
            ExprKind::Read(text, shape) => self.read_text(text, shape, missing, span),
            ExprKind::Builtin(..) if missing.is_none() && self.is_worth_outlining(expr) => {
                self.outline(expr)
            }
            ExprKind::Builtin(builtin, arguments) => {
                self.builtin(*builtin, arguments, expr, missing)
            }
            _ => self.expr(expr),
        })
    }

    fn index(
        &mut self,
        collection: &'s Expr,
        key: &'s Expr,
        missing: Option<Block>,
        span: Span,
    ) -> Location {
        let (holder, at) = (self.look_up(collection, missing), self.expr(key));
        let spans = [collection.span, key.span];
        match &collection.ty {
            Type::List(row) if key.ty.is_tuple() => {
                self.cell_at(holder.first(), row, &at, missing, span)
            }
            Type::List(item) => {
                let len = self.out.len(holder.first());
                self.check_index(len, at.first(), spans, missing, span);
                Location::item(holder.first(), at.first(), self.width(item))
            }
            Type::Map(..) => {
                let absent =
                    missing.unwrap_or_else(|| self.failure(span, Failure::NoKey, &[at.of(key)]));
                self.value_at(holder.first(), &at, absent, span)
            }
            _ => {
                let len = self.apply(Operation::TextLen, &[&holder], &Type::Int, span);
                self.check_index(len.first(), at.first(), spans, missing, span);
                Location::Values(self.apply(
                    Operation::TextSlice,
                    &[&holder, &at, &at],
                    &Type::Text,
                    span,
                ))
            }
        }
    }

    /// `spans` are those of the list or text, and of the index.
    pub(super) fn check_index(
        &mut self,
        len: Value,
        index: Value,
        spans: [Span; 2],
        missing: Option<Block>,
        span: Span,
    ) {
        let outside = missing.unwrap_or_else(|| {
            let shown = [(len, spans[0]), (index, spans[1])]
                .map(|(int, span)| (span, int.into(), Type::Int));
            self.failure(span, Failure::NoIndex, &shown)
        });
        self.out.branch(Condition::Index, false, &[index, len], outside);
    }

    pub(super) fn check_neighbour(
        &mut self,
        list: Value,
        index: Value,
        by: i64,
        missing: Option<Block>,
        span: Span,
    ) {
        let reason = if by < 0 {
            "the first item has no previous one"
        } else {
            "the last item has no next one"
        };
        let (len, outside) = (self.out.len(list), self.on_nothing(missing, span, reason));
        self.out.branch(Condition::Index, false, &[index, len], outside);
    }

    /// A key's position in a map, or 0.
    pub(super) fn find(&mut self, map: Value, key: &Val, span: Span) -> Value {
        self.apply(Operation::Find(self.cell_of(map)), &[&map.into(), key], &Type::Int, span)
            .first()
    }

    /// Where a key's value is, or else a jump to `absent`.
    pub(super) fn value_at(
        &mut self,
        map: Value,
        key: &Val,
        absent: Block,
        span: Span,
    ) -> Location {
        let position = self.find(map, key, span);
        self.out.jump_if_is(position, 0, absent);
        Location::entry(map, position).part(key.width(), 0)
    }

    fn slice(
        &mut self,
        whole: &'s Expr,
        range: &'s Range,
        missing: Option<Block>,
        span: Span,
    ) -> Val {
        let holder = self.look_up(whole, missing);
        let first = match &range.low {
            Some(low) => self.expr(low),
            None => self.int(0),
        };
        let last = match &range.high {
            Some(high) if range.excludes_high => {
                let ends = [self.expr(high).first(), self.out.int(0)];
                let end = self.out.compute(Op::Max, &ends, Kind::Int);
                self.out.offset(end, -1).into()
            }
            Some(high) => self.expr(high),
            None => self.int(i64::MAX),
        };
        let operation = match &whole.ty {
            Type::List(item) => Operation::Slice(self.layout(item)),
            _ => Operation::TextSlice,
        };
        self.apply(operation, &[&holder, &first, &last], &whole.ty, span)
    }

    fn read_text(
        &mut self,
        text: &'s Expr,
        shape: &Shape,
        missing: Option<Block>,
        span: Span,
    ) -> Val {
        let source = self.look_up(text, missing);
        let cells = [vec![Cell::Int], self.cells(&shape.ty())].concat();
        let outcome = self.perform(Op::Read(shape.clone()), &[source.first()], &cells, span, &[]);
        let unreadable = missing.unwrap_or_else(|| {
            self.failure(span, Failure::Unreadable(shape.clone()), &[source.of(text)])
        });
        self.out.jump_if_is(outcome.first(), 0, unreadable);
        outcome.payload()
    }
}
