//! `random`, `chance` and `shuffle`, as draws from the run's one tape.

use super::Lowerer;
use super::value::{Location, Val};
use crate::check::tree::{Builtin, Expr, ExprKind};
use crate::ir::{Failure, Op, Reg, Relation, Service, Trace};
use crate::runtime::{Cell, Operation};
use crate::source::Span;
use crate::types::Type;

impl<'s> Lowerer<'s> {
    pub(super) fn draw(&mut self, builtin: Builtin, subject: &'s Expr, call: &Expr) -> Val {
        let drawn = match (builtin, &subject.ty) {
            (Builtin::Chance, _) => self.chance(subject, call.span),
            (Builtin::Shuffle, _) => self.shuffle(subject, call),
            (_, Type::Map(_, weight)) => self.weighted_key(subject, weight, call),
            _ => self.random_item(subject, call),
        };
        self.trace(call.span, |_| Trace::Drew(call.span, drawn.typed(&call.ty)));
        drawn
    }

    fn draw_between(&mut self, low: Reg, high: Reg, span: Span) -> Reg {
        let dst = self.out.register(Cell::Int);
        self.serve(Service::Draw { dst, low, high }, span);
        dst
    }

    fn chance(&mut self, probability: &'s Expr, span: Span) -> Val {
        let (value, weights) = (self.expr(probability), self.new_words(&[Cell::Int; 2]));
        let site = self.site(span, Failure::Fault, vec![value.of(probability)]);
        self.apply_into(weights, Operation::ChanceWeights, &[value], site);
        let (a, b) = (self.out.register(Cell::Int), self.out.int(0));
        self.serve(Service::DrawEither { dst: a, weights: weights.words() }, span);
        Val::word(self.out.compute(|dst| Op::Test { relation: Relation::Equal, dst, a, b }))
    }

    fn random_item(&mut self, subject: &'s Expr, call: &Expr) -> Val {
        let empty =
            self.failure(call.span, Failure::Nothing("there is nothing to draw from"), Vec::new());
        if let ExprKind::Range(range) = &subject.kind {
            let (first, last) = self.range_ends(range, empty);
            return Val::word(self.draw_between(first.reg, last.reg, call.span));
        }
        let list = self.expr(subject).reg;
        let len = self.out.len(list);
        self.out.jump_if_is(len, 0, empty);
        let (first, last) = (self.out.int(0), self.out.offset(len, -1));
        let rank = self.draw_between(first, last, call.span);
        if let Type::Set(_) = subject.ty {
            let entry_at = super::source::entry_at(self.cell(&subject.ty));
            return self.apply(entry_at, &[list, rank].map(Val::word), &call.ty, call.span).lent();
        }
        let at = Location::item(list, rank, self.width(&call.ty));
        self.load(at, &call.ty)
    }

    fn weighted_key(&mut self, subject: &'s Expr, weight: &Type, call: &Expr) -> Val {
        let (map, span) = (self.expr(subject), call.span);
        let (values, weights) =
            (Operation::Values(self.cell(&subject.ty)), Operation::Weights(self.layout(weight)));
        let values = self.apply(values, &[map], &Type::list(weight.clone()), span);
        let weights = self
            .apply_showing(weights, &[values], &Type::list(Type::Int), span, vec![map.of(subject)])
            .reg;
        let dst = self.out.register(Cell::Int);
        self.serve(Service::DrawWeighted { dst, weights }, span);
        let at =
            Location::item(self.as_list(map, &subject.ty, span).reg, dst, self.width(&call.ty));
        self.load(at, &call.ty)
    }

    /// Each item in turn changes places with itself or a later one.
    fn shuffle(&mut self, subject: &'s Expr, call: &Expr) -> Val {
        let list = self.list(subject);
        let list = self.own(list);
        let (list, item_ty) = (self.duplicate(list), call.ty.item().unwrap_or(&call.ty));
        self.emit_metered(Op::Unshare { handle: list.reg }, call.span);
        let (len, width) = (self.out.len(list.reg), self.width(item_ty));
        let (last, done) = (self.out.offset(len, -1), self.out.label());
        self.each_index(list.reg, call.span, &mut |this, index| {
            this.out.jump_if(Relation::Equal, index, last, done);
            let places = [index, this.draw_between(index, last, call.span)]
                .map(|at| Location::item(list.reg, at, width));
            let items = places.map(|at| this.load(at, item_ty));
            this.store(places[0], items[1]);
            this.store(places[1], items[0]);
        });
        self.out.place(done);
        list
    }
}
