//! For a walk of every draw: lists that are kept sorted, pools of dice, and decks that are shuffled
//! only as far as they are read. `plan/orders.rs` says where each is allowed.

use super::Lowerer;
use super::names::Binding;
use super::value::{Home, Location, Val};
use crate::check::tree::{Arithmetic, Over, Query, VarId};
use crate::check::tree::{Builtin, Clause, Comparison, Effect, EffectKind, Expr, ExprKind};
use crate::plan::Top;
use crate::runtime::{Cell, Layouts, Operation};
use crate::source::Span;
use crate::ssa::{Condition, Kind, Op, Value};
use crate::types::Type;

/// What a list that was never shuffled counts as drawn.
const ALL_DRAWN: i64 = i64::MAX;

/// A list whose first items have been drawn. The others are sorted.
#[derive(Clone, Copy)]
struct Deck<'t> {
    list: Home,
    drawn: Home,
    item: &'t Type,
    /// Whether the drawn items are kept sorted too.
    is_hand: bool,
}

impl<'s> Lowerer<'s> {
    pub(super) fn sort(&mut self, list: Home, item: &Type, span: Span) {
        let sorted = Op::Apply(Operation::Sorted(self.layout(item)));
        self.update(list, sorted, &Val::default(), span);
    }

    fn home_of(&self, var: VarId) -> Home {
        match self.scope.of(var) {
            Binding::Variable(home) => *home,
            Binding::Place(place) => place.home,
            _ => unreachable!("a deck or a state is a variable"),
        }
    }

    /// Draws all of `[random(faces) for _ in rolls]` at once, if that is its form.
    pub(super) fn pool(&mut self, query: &'s Query, item: &'s Expr, whole: &Expr) -> Option<Val> {
        let ([Clause::Source(source)], ExprKind::Builtin(Builtin::Random, arguments)) =
            (&query.clauses[..], &item.kind)
        else {
            return None;
        };
        let (Over::Range(rolls), faces, span) = (&source.over, &arguments[0], item.span) else {
            return None;
        };
        let summary = self.scope.summaries.expr(faces);
        let varies = summary.draws() || summary.reads.contains(&source.item);
        if varies
            || rolls.high.is_none()
            || !query.order.is_empty()
            || matches!(faces.ty, Type::Map(..))
        {
            return None;
        }
        let (empty, done) = (self.zeros(&whole.ty), self.out.label());
        let list = self.variable(&empty);
        let (first, last) = self.range_ends(rolls, done);
        let gaps = self.on_ints(Arithmetic::Subtract, last, first, rolls.span);
        let (low, high, items) = self.faces(faces, span);
        let none = self.zeros(&Type::list(Type::Int));
        let ranks = self.variable(&none);
        let (header, drawn) = (self.out.here(), self.out.label());
        let (so_far, kind) = (self.get(ranks).first(), Kind::Handle(Cell::List(Layouts::INT)));
        let more = self.perform_one(Op::DrawPool, &[so_far, gaps, low, high], kind, span);
        self.assign(ranks, &more.into());
        let len = self.out.len(more);
        self.out.jump_if_less(gaps, len, drawn);
        self.loop_back(header, span);
        self.out.place(drawn);
        match items {
            None => self.assign(list, &more.into()),
            Some(items) => self.each_rank(more, span, &mut |this, at| {
                let rank = this.load(&Location::item(more, at, 1), &Type::Int).first();
                let at = this.item_at(items, rank, span);
                let face = this.load(&at, &item.ty);
                this.update(list, Op::Push, &face, span);
            }),
        }
        self.out.place(done);
        Some(self.get(list))
    }

    /// A shuffle of which no more is drawn than what `reader` reads at once.
    pub(super) fn unshuffled(
        &mut self,
        items: &Val,
        call: &Expr,
        reader: Option<(&'s Expr, Top<'s>)>,
    ) -> Val {
        let (list, item) = (self.variable(items), call.ty.item().unwrap_or(&call.ty));
        self.sort(list, item, call.span);
        if let Some((expr, top)) = reader {
            let (drawn, is_hand) = (self.flag(0), self.orders.is_unordered(expr));
            self.deal(Deck { list, drawn, item, is_hand }, top, call.span);
        }
        self.get(list)
    }

    /// Notes that a name, which may be a deck, has just been declared with this value.
    pub(super) fn open_deck(&mut self, var: VarId, value: &Expr) {
        if self.orders.is_deck(var) {
            let drawn = self.flag(self.drawn_of(value));
            self.drawn.insert(var, drawn);
        }
    }

    fn drawn_of(&self, list: &Expr) -> i64 {
        if self.orders.unshuffled(list).is_some() { 0 } else { ALL_DRAWN }
    }

    /// Draws what an expression is about to read, if that is the top of a deck.
    pub(super) fn reveal(&mut self, expr: &'s Expr) {
        Top::of(expr).into_iter().for_each(|top| self.reveal_top(top, expr.span));
    }

    fn reveal_top(&mut self, top: Top<'s>, span: Span) {
        if let ExprKind::Var(var) = top.list.kind
            && let Some(&drawn) = self.drawn.get(&var)
        {
            let (list, is_hand) = (self.home_of(var), self.orders.is_hand(var));
            let item = top.list.ty.item().unwrap_or(&top.list.ty);
            self.deal(Deck { list, drawn, item, is_hand }, top, span);
        }
    }

    /// Keeps count for a deck from which the first items are about to be removed.
    pub(super) fn discard(&mut self, list: &'s Expr, count: Option<&'s Expr>, span: Span) {
        let ExprKind::Var(var) = list.kind else { return };
        let Some(&drawn) = self.drawn.get(&var) else { return };
        self.reveal_top(Top { list, end: count, is_index: false }, span);
        let removed = match count {
            Some(count) => self.item_count(count),
            None => self.out.int(1),
        };
        let before = self.get(drawn).first();
        let left = self.on_ints(Arithmetic::Subtract, before, removed, span);
        self.assign(drawn, &left.into());
    }

    /// Follows a write to a whole name, which may be a deck or a list that is kept sorted.
    pub(super) fn note_written(&mut self, effect: &Effect) {
        let EffectKind::Write { place, value, .. } = &effect.kind else { return };
        let ExprKind::Var(var) = place.kind else { return };
        if let Some(&drawn) = self.drawn.get(&var) {
            self.set(drawn, self.drawn_of(value));
        } else if self.orders.sorts_after(effect) {
            self.sort(self.home_of(var), place.ty.item().unwrap_or(&place.ty), effect.span);
        }
    }

    fn deal(&mut self, deck: Deck, top: Top<'s>, span: Span) {
        let end = match top.end {
            Some(end) => self.expr(end).first(),
            None => self.out.int(1),
        };
        let (header, done) = (self.out.here(), self.out.label());
        let (next, list) = (self.get(deck.drawn).first(), self.get(deck.list).first());
        let last = self.last_rank(list, done);
        self.out.jump_if_less(last, next, done);
        match top.is_index {
            true => self.out.jump_if_less(end, next, done),
            false => self.out.jump_unless_less(next, end, done),
        }
        let drawn = self.draw_between(next, last, span);
        // Swapping with each item before it moves those up by one, so they stay sorted.
        self.count_through(next, drawn, span, &mut |this, at| {
            this.swap(deck.list, deck.item, [at, drawn], span)
        });
        if deck.is_hand {
            self.sort_in(deck, next, span);
        }
        let after = self.out.offset(next, 1);
        self.assign(deck.drawn, &after.into());
        self.loop_back(header, span);
        self.out.place(done);
    }

    /// Moves an item to its place among the sorted ones before it.
    fn sort_in(&mut self, deck: Deck, new: Value, span: Span) {
        let (first, stride) = (self.out.int(0), self.width(deck.item));
        self.count_through(first, new, span, &mut |this, at| {
            let (list, next) = (this.get(deck.list).first(), this.out.label());
            this.out.branch(Condition::Equal, true, &[at, new], next);
            let [old, moving] =
                [at, new].map(|at| this.load(&Location::item(list, at, stride), deck.item));
            this.jump_on(Comparison::LessOrEqual, &old, &moving, next, span);
            this.swap(deck.list, deck.item, [at, new], span);
            this.out.place(next);
        });
    }
}
