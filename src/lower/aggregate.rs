//! Functions that fold a collection. A comprehension or range is folded without being made.

use super::Lowerer;
use super::builtin::EMPTY;
use super::value::Val;
use crate::check::tree::{Arithmetic, Comparison, Expr, ExprKind};
use crate::source::Span;
use crate::ssa::Block;
use crate::types::Type;

/// A longer literal is not worth a copy of the loop's body for each item.
const MAX_UNROLLED: usize = 4;

impl<'s> Lowerer<'s> {
    pub(super) fn each_item(&mut self, collection: &'s Expr, body: &mut dyn FnMut(&mut Self, Val)) {
        let span = collection.span;
        match (&collection.kind, &collection.ty) {
            (ExprKind::Comprehension(query, item), Type::List(_)) => {
                self.each_match(query, &mut |this| {
                    let item = this.expr(item);
                    body(this, item);
                })
            }
            (ExprKind::Items(items), Type::List(_)) if items.len() <= MAX_UNROLLED => {
                let items: Vec<Val> = items.iter().map(|item| self.expr(item)).collect();
                items.into_iter().for_each(|item| body(self, item));
            }
            (ExprKind::Range(range), _) => {
                let done = self.out.label();
                let (first, last) = self.range_ends(range, done);
                self.count_through(first, last, span, &mut |this, counter| {
                    body(this, counter.into())
                });
                self.out.place(done);
            }
            (_, ty) => {
                let items = self.sequence(collection);
                self.each_rank(items.collection, span, &mut |this, rank| {
                    let at = this.item_at(items, rank, span);
                    let item = this.load(&at, ty.item().unwrap_or(ty));
                    body(this, item);
                });
            }
        }
    }

    pub(super) fn total(&mut self, operator: Arithmetic, collection: &'s Expr, call: &Expr) -> Val {
        let start = self.int(i64::from(operator == Arithmetic::Multiply));
        let start = if call.ty == Type::Number { self.widen(start) } else { start };
        let total = self.variable(&start);
        self.each_item(collection, &mut |this, item| {
            // With no text of their own, both are shown as plain values.
            let (nowhere, so_far) = (Span { end: call.span.start, ..call.span }, this.get(total));
            let shown = [so_far.shown(nowhere, &call.ty), item.shown(nowhere, &call.ty)];
            let next = this.arithmetic(operator, so_far, item, call.span, &shown);
            this.assign(total, &next);
        });
        self.get(total)
    }

    /// Jumps at the first item that is `decider`.
    pub(super) fn jump_if_any_is(&mut self, decider: bool, collection: &'s Expr, to: Block) {
        match (&collection.kind, &collection.ty) {
            (ExprKind::Comprehension(query, item), Type::List(_)) => {
                self.each_match(query, &mut |this| this.jump_when(item, decider, to));
            }
            _ => self.each_item(collection, &mut |this, item| {
                this.out.jump_if_is(item.first(), decider.into(), to)
            }),
        }
    }

    /// `any` is decided by a `true`, and `all` by a `false`.
    pub(super) fn quantify(&mut self, decider: bool, collection: &'s Expr) -> Val {
        let (truth, decided) = (self.flag(decider.into()), self.out.label());
        self.jump_if_any_is(decider, collection, decided);
        self.set(truth, (!decider).into());
        self.out.place(decided);
        self.get(truth)
    }

    pub(super) fn extreme_item(
        &mut self,
        wins: Comparison,
        collection: &'s Expr,
        call: &Expr,
        missing: Option<Block>,
    ) -> Val {
        let mut worst = self.zeros(&call.ty);
        let is_int = self.is_one_int(&worst);
        if is_int {
            worst = self.int(if wins == Comparison::Less { i64::MAX } else { i64::MIN });
        }
        let (best, found) = (self.variable(&worst), self.flag(0));
        self.each_item(collection, &mut |this, item| {
            if !is_int {
                let compare = this.out.label();
                this.jump_if_holds(found, 1, compare);
                this.assign(best, &item);
                this.out.place(compare);
            }
            let so_far = this.get(best);
            let better = this.extreme(wins, &so_far, &item, call.span);
            this.assign(best, &better);
            this.set(found, 1);
        });
        let empty = self.on_nothing(missing, call.span, EMPTY);
        self.jump_if_holds(found, 0, empty);
        self.get(best)
    }
}
