//! Functions that fold a collection. A comprehension or range is folded without being made.

use super::Lowerer;
use super::builtin::EMPTY;
use super::value::{Location, Val};
use crate::check::tree::{Arithmetic, Comparison, Expr, ExprKind};
use crate::ir::builder::Label;
use crate::ir::{Op, Reg};
use crate::source::Span;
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
                self.count_through(first.reg, last.reg, span, &mut |this, counter| {
                    body(this, Val::word(counter))
                });
                self.out.place(done);
            }
            (_, ty) => {
                let (list, item_ty) = (self.list(collection), ty.item().unwrap_or(ty));
                let width = self.width(item_ty);
                self.each_index(list.reg, span, &mut |this, index| {
                    let item = this.load(Location::item(list.reg, index, width), item_ty);
                    body(this, item);
                });
            }
        }
    }

    /// Loops from `first` to `last`, which is not below it.
    pub(super) fn count_through(
        &mut self,
        first: Reg,
        last: Reg,
        span: Span,
        body: &mut dyn FnMut(&mut Self, Reg),
    ) {
        let counter = self.out.variable(first);
        let to = self.out.here();
        body(self, counter);
        self.emit_metered(Op::Next { counter, last, to, cost: 0 }, span);
    }

    pub(super) fn each_index(
        &mut self,
        list: Reg,
        span: Span,
        body: &mut dyn FnMut(&mut Self, Reg),
    ) {
        let (len, done) = (self.out.len(list), self.out.label());
        self.out.jump_if_is(len, 0, done);
        let (first, last) = (self.out.int(0), self.out.offset(len, -1));
        self.count_through(first, last, span, body);
        self.out.place(done);
    }

    pub(super) fn total(&mut self, operator: Arithmetic, collection: &'s Expr, call: &Expr) -> Val {
        let start = self.int(i64::from(operator == Arithmetic::Multiply));
        let start = if call.ty == Type::Number { self.widen(start) } else { start };
        let total = self.duplicate(start);
        self.each_item(collection, &mut |this, item| {
            // With no text of their own, both are shown as plain values.
            let nowhere = Span { end: call.span.start, ..call.span };
            let shown = vec![total.operand(nowhere, &call.ty), item.operand(nowhere, &call.ty)];
            let next = this.arithmetic(operator, total, item, call.span, shown);
            this.copy(total, next);
        });
        total
    }

    /// `any` is decided by a `true`, and `all` by a `false`.
    pub(super) fn quantify(&mut self, decider: bool, collection: &'s Expr) -> Val {
        let (truth, decided) = (self.out.variable_at(decider.into()), self.out.label());
        match (&collection.kind, &collection.ty) {
            (ExprKind::Comprehension(query, item), Type::List(_)) => {
                self.each_match(query, &mut |this| this.jump_when(item, decider, decided));
            }
            _ => self.each_item(collection, &mut |this, item| {
                this.out.jump_if_is(item.reg, decider.into(), decided)
            }),
        }
        self.out.set(truth, (!decider).into());
        self.out.place(decided);
        Val::word(truth)
    }

    pub(super) fn extreme_item(
        &mut self,
        wins: Comparison,
        collection: &'s Expr,
        call: &Expr,
        missing: Option<Label>,
    ) -> Val {
        let (best, found) = (self.new_value(&call.ty).lent(), self.out.variable_at(0));
        let is_int = self.is_one_int(best);
        match is_int {
            true => {
                self.out.set(best.reg, if wins == Comparison::Less { i64::MAX } else { i64::MIN })
            }
            false => self.clear(best),
        }
        self.each_item(collection, &mut |this, item| {
            if !is_int {
                let compare = this.out.label();
                this.out.jump_unless_is(found, 0, compare);
                this.copy(best, item);
                this.out.place(compare);
            }
            let better = this.extreme(wins, best, item, call.span);
            this.copy(best, better);
            this.out.set(found, 1);
        });
        let empty = self.on_nothing(missing, call.span, EMPTY);
        self.out.jump_if_is(found, 0, empty);
        best
    }
}
