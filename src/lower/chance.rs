//! `random`, `chance` and `shuffle`, as draws from the run's one tape.

use super::Lowerer;
use super::sequence::Sequence;
use super::value::{Home, Location, Val};
use crate::check::tree::{Builtin, Expr, ExprKind};
use crate::runtime::{Cell, HEADER, Operation};
use crate::source::Span;
use crate::ssa::{Condition, Failure, Field, Interval, Kind, Op, Trace, Value};
use crate::types::Type;

impl<'s> Lowerer<'s> {
    pub(super) fn draw(&mut self, builtin: Builtin, subject: &'s Expr, call: &Expr) -> Val {
        let drawn = match (builtin, &subject.ty) {
            (Builtin::Chance, _) => self.chance(subject, call.span),
            (Builtin::Shuffle, _) => self.shuffle(subject, call),
            (_, Type::Map(_, weight)) => self.weighted_key(subject, weight, call),
            _ => self.random_item(subject, call),
        };
        self.trace(call.span, |shown| Trace::Drew(call.span, shown.typed(&drawn, &call.ty)));
        drawn
    }

    pub(super) fn draw_between(&mut self, low: Value, high: Value, span: Span) -> Value {
        self.perform_one(Op::Draw, &[low, high], Kind::Int, span)
    }

    fn chance(&mut self, probability: &'s Expr, span: Span) -> Val {
        let (value, weigh) = (self.expr(probability), Op::Apply(Operation::ChanceWeights));
        let weights =
            self.perform(weigh, &[value.first()], &[Cell::Int; 2], span, &[value.of(probability)]);
        let drawn = self.perform_one(Op::DrawEither, &weights.values(), Kind::Int, span);
        self.out.test(Condition::Within(Interval::point(0)), true, &[drawn]).into()
    }

    /// The ends of what `random` draws from, and the items of which those are ranks, if any.
    pub(super) fn faces(
        &mut self,
        subject: &'s Expr,
        span: Span,
    ) -> (Value, Value, Option<Sequence>) {
        let empty = self.failure(span, Failure::Nothing("there is nothing to draw from"), &[]);
        if let ExprKind::Range(range) = &subject.kind {
            let (first, last) = self.range_ends(range, empty);
            return (first, last, None);
        }
        let items = self.sequence(subject);
        (self.out.int(0), self.last_rank(items.collection, empty), Some(items))
    }

    fn random_item(&mut self, subject: &'s Expr, call: &Expr) -> Val {
        let (first, last, items) = self.faces(subject, call.span);
        let drawn = self.draw_between(first, last, call.span);
        let Some(items) = items else { return drawn.into() };
        let at = self.item_at(items, drawn, call.span);
        self.load(&at, &call.ty)
    }

    fn weighted_key(&mut self, subject: &'s Expr, weight: &Type, call: &Expr) -> Val {
        let (map, span) = (self.expr(subject), call.span);
        let (values, weigh) =
            (Operation::Values(self.cell(&subject.ty)), Operation::Weights(self.layout(weight)));
        let values = self.apply(values, &[&map], &Type::list(weight.clone()), span);
        let weights =
            self.apply_showing(weigh, &[&values], &Type::list(Type::Int), span, &[map.of(subject)]);
        let rank = self.perform_one(Op::DrawWeighted, &[weights.first()], Kind::Int, span);
        let keys = self.as_list(map, &subject.ty, span).first();
        let at = self.item_at(keys.into(), rank, span);
        self.load(&at, &call.ty)
    }

    /// Each item in turn changes places with itself or a later one.
    fn shuffle(&mut self, subject: &'s Expr, call: &Expr) -> Val {
        let (items, item_ty, span) =
            (self.list(subject), call.ty.item().unwrap_or(&call.ty), call.span);
        if let Some(reader) = self.orders.unshuffled(call) {
            return self.unshuffled(&items, call, reader);
        }
        let (list, done) = (self.variable(&items), self.out.label());
        let (first, last) = (self.out.int(0), self.last_rank(items.first(), done));
        self.count_through(first, last, span, &mut |this, index| {
            this.out.branch(Condition::Equal, true, &[index, last], done);
            let other = this.draw_between(index, last, span);
            this.swap(list, item_ty, [index, other], span);
        });
        self.out.place(done);
        self.get(list)
    }

    pub(super) fn swap(&mut self, list: Home, item: &Type, indexes: [Value; 2], span: Span) {
        let (before, stride) = (self.get(list).first(), self.width(item));
        let items = indexes.map(|at| self.load(&Location::item(before, at, stride), item));
        for (at, item) in indexes.into_iter().zip(items.iter().rev()) {
            let store = Op::Store(Field { stride, offset: HEADER as u32 });
            self.update(list, store, &Val::joined([&at.into(), item]), span);
        }
    }
}
