//! Expressions, by kind. The larger kinds have files of their own.

use super::value::Val;
use super::{Lowerer, with_stack};
use crate::check::tree::{Expr, ExprKind, TextPart};
use crate::ir::{Failure, Op, Operand};
use crate::runtime::{Cell, Operation};
use crate::source::Span;
use crate::types::{Format, Type, Value};

impl<'s> Lowerer<'s> {
    pub(super) fn expr(&mut self, expr: &'s Expr) -> Val {
        with_stack(|| self.expr_by_kind(expr))
    }

    fn expr_by_kind(&mut self, expr: &'s Expr) -> Val {
        let ty = &expr.ty;
        match &expr.kind {
            ExprKind::Constant(value) => self.constant(value, ty),
            ExprKind::Now => Val::word(self.now),
            ExprKind::Text(parts) => self.text(parts, expr),
            ExprKind::Items(items) => self.items(items, expr),
            ExprKind::Entries(entries) => self.entries(entries, expr),
            ExprKind::Record(fields) => self.record(fields, expr),
            ExprKind::Variant(ordinal, fields) => self.variant(*ordinal, fields, expr),
            ExprKind::Comprehension(query, item) => self.comprehension(query, item, expr),
            ExprKind::MapComprehension(query, key, value) => {
                self.map_comprehension(query, key, value, expr)
            }
            ExprKind::Range(range) => self.range_list(range, expr),
            ExprKind::ToNumber(int) => {
                let int = self.expr(int);
                self.widen(int)
            }
            ExprKind::ToOptional(inner) => {
                let value = self.expr(inner);
                self.some(value)
            }
            ExprKind::Negate(inner) => {
                let value = self.expr(inner);
                self.negate(value, inner, expr.span)
            }
            ExprKind::Chain(first, links) => self.chain(first, links),
            ExprKind::Not(_)
            | ExprKind::And(_)
            | ExprKind::Or(_)
            | ExprKind::Compare(..)
            | ExprKind::In(..)
            | ExprKind::InRange(..)
            | ExprKind::Is(..) => self.truth(expr),
            ExprKind::Fallback(options) => self.first_present(options, ty),
            ExprKind::If(branches, otherwise) => self.conditional(branches, otherwise, ty),
            ExprKind::Match(table) => self.match_value(table, ty),
            ExprKind::Block(lets, value) => self.reading(|this| {
                for (var, value) in lets {
                    let bound = this.declared_value(*var, value);
                    this.bind_copy(*var, bound);
                }
                this.expr(value)
            }),
            ExprKind::Reject(message) => {
                self.fail_saying(Failure::Refused, Some(message), Vec::new(), expr.span);
                self.new_value(ty)
            }
            ExprKind::Catch(chain) => self.catch(chain, ty),
            ExprKind::Call(function, arguments) => self.call(*function, arguments, expr.span),
            ExprKind::Var(_)
            | ExprKind::Field(..)
            | ExprKind::Index(..)
            | ExprKind::Slice(..)
            | ExprKind::Neighbour(..)
            | ExprKind::Read(..)
            | ExprKind::Present(_)
            | ExprKind::Builtin(..) => self.look_up(expr, None),
            ExprKind::Invalid => unreachable!("a script with errors is not lowered"),
        }
    }

    /// Fails here, with the script's own message if it has one.
    pub(super) fn fail_saying(
        &mut self,
        failure: Failure,
        message: Option<&'s Expr>,
        mut shown: Vec<Operand>,
        span: Span,
    ) {
        let said = match message {
            Some(message) => self.unobserved(|this| this.expr(message)),
            None => self.constant(&Value::Text(String::new()), &Type::Text),
        };
        shown.insert(0, said.operand(span, &Type::Text));
        let failure = self.failure(span, failure, shown);
        self.out.jump(failure);
    }

    pub(super) fn some(&mut self, value: Val) -> Val {
        let parts = [self.int(1), value];
        let known: Option<Vec<i64>> = parts
            .iter()
            .flat_map(|part| part.words().regs())
            .map(|reg| self.out.code.constant(reg))
            .collect();
        match known {
            Some(words) => Val::borrowed(self.out.constants(&self.joined_cells(&parts), &words)),
            None => Val { fresh: value.fresh, ..self.gather(&parts) },
        }
    }

    /// Copies one branch's value to where the branches meet.
    pub(super) fn merge(&mut self, merged: &mut Val, value: Val) {
        self.copy(*merged, value);
        merged.fresh &= value.fresh || self.is_constant(value);
    }

    fn conditional(&mut self, branches: &'s [(Expr, Expr)], otherwise: &'s Expr, ty: &Type) -> Val {
        let (mut merged, done) = (self.new_value(ty), self.out.label());
        for (condition, value) in branches {
            let next = self.out.label();
            let value = self.reading(|this| {
                this.jump_unless(condition, next);
                this.expr(value)
            });
            self.merge(&mut merged, value);
            self.out.jump(done);
            self.out.place(next);
        }
        let value = self.expr(otherwise);
        self.merge(&mut merged, value);
        self.out.place(done);
        merged
    }

    fn first_present(&mut self, options: &'s [Expr], ty: &Type) -> Val {
        let (mut merged, done) = (self.new_value(ty), self.out.label());
        let Some((last, earlier)) = options.split_last() else { return merged };
        for option in earlier {
            let next = self.out.label();
            let mut value = self.present(option, next);
            if *option.ty.present() == Type::Int && *ty.present() == Type::Number {
                value = self.widen(value);
            }
            if ty.is_optional() {
                value = self.some(value);
            }
            self.merge(&mut merged, value);
            self.out.jump(done);
            self.out.place(next);
        }
        let value = self.expr(last);
        self.merge(&mut merged, value);
        self.out.place(done);
        merged
    }

    fn catch(&mut self, chain: &'s Expr, ty: &Type) -> Val {
        let (mut merged, missing, done) = (self.new_value(ty), self.out.label(), self.out.label());
        let found = self.look_up(chain, Some(missing));
        let found = if chain.ty.is_optional() { found } else { self.some(found) };
        self.merge(&mut merged, found);
        self.out.jump(done);
        self.out.place(missing);
        self.clear(merged);
        self.out.place(done);
        merged
    }

    fn text(&mut self, parts: &'s [TextPart], whole: &Expr) -> Val {
        let text = self.new_empty(Cell::Text);
        for part in parts {
            let (operation, value) = match part {
                TextPart::Literal(literal) => (
                    Operation::TextAppend,
                    self.constant(&Value::Text(literal.clone()), &Type::Text),
                ),
                TextPart::Hole(value, format)
                    if value.ty == Type::Text && *format == Format::default() =>
                {
                    (Operation::TextAppend, self.expr(value))
                }
                TextPart::Hole(value, format) => {
                    (Operation::TextShow(value.ty.clone(), *format), self.expr(value))
                }
            };
            self.update(text.reg, operation, &[value], whole.span);
        }
        text
    }

    /// A condition as 0 or 1.
    fn truth(&mut self, condition: &'s Expr) -> Val {
        match &condition.kind {
            ExprKind::Compare(comparison, left, right) if self.cells(&left.ty) == [Cell::Int] => {
                let (left, right) = (self.expr(left), self.expr(right));
                let (relation, a, b) = super::condition::relation(*comparison, left.reg, right.reg);
                Val::word(self.out.compute(|dst| Op::Test { relation, dst, a, b }))
            }
            ExprKind::In(member, collection) => self.contains(member, collection, condition.span),
            _ => {
                let (truth, done) = (self.out.variable_at(0), self.out.label());
                self.reading(|this| this.jump_unless(condition, done));
                self.out.set(truth, 1);
                self.out.place(done);
                Val::word(truth)
            }
        }
    }
}
