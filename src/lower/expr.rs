//! Expressions, by kind. The larger kinds have files of their own.

use super::condition::question;
use super::value::{Shown, Val};
use super::{Lowerer, with_stack};
use crate::check::tree::{Expr, ExprKind, TextPart};
use crate::runtime::{Cell, Operation};
use crate::source::Span;
use crate::ssa::{Failure, Op};
use crate::types::{Format, Type, Value};

impl<'s> Lowerer<'s> {
    pub(super) fn expr(&mut self, expr: &'s Expr) -> Val {
        with_stack(|| self.expr_by_kind(expr))
    }

    fn expr_by_kind(&mut self, expr: &'s Expr) -> Val {
        let ty = &expr.ty;
        match &expr.kind {
            ExprKind::Constant(value) => self.constant(value, ty),
            ExprKind::Run(called) => self.run_called(&self.script[*called]),
            ExprKind::Now => self.now().into(),
            ExprKind::Text(parts) => self.text(parts, expr),
            ExprKind::Items(items) => self.items(items, expr),
            ExprKind::Entries(entries) => self.entries(entries, expr),
            ExprKind::Record(fields) => self.record(fields, expr),
            ExprKind::Variant(ordinal, fields) => self.variant(*ordinal, fields, expr),
            ExprKind::Comprehension(..) | ExprKind::MapComprehension(..) => {
                if self.is_worth_outlining(expr) {
                    self.outline(expr)
                } else {
                    self.loop_value(expr)
                }
            }
            ExprKind::Range(range) => self.range_list(range, expr),
            ExprKind::ToNumber(int) => {
                let int = self.expr(int);
                self.widen(int)
            }
            ExprKind::ToOptional(inner) => {
                let value = self.expr(inner);
                self.some(&value)
            }
            ExprKind::Negate(inner) => {
                let value = self.expr(inner);
                self.negate(&value, inner, expr.span)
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
            ExprKind::Block(effects, value) => self.block(effects, value),
            ExprKind::With(record, fields) => self.with(record, fields),
            ExprKind::Unpack { value, pattern, .. } => self.unpack(value, pattern),
            ExprKind::End { .. } => unreachable!("an end is only the index of a place"),
            ExprKind::Reject(message) => {
                self.fail_saying(Failure::Refused, Some(message), Vec::new(), expr.span);
                self.zeros(ty)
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
        mut shown: Vec<Shown>,
        span: Span,
    ) {
        let said = match message {
            Some(message) => self.unobserved(|this| this.expr(message)),
            None => self.zeros(&Type::Text),
        };
        shown.insert(0, said.shown(span, &Type::Text));
        let failure = self.failure(span, failure, &shown);
        self.out.jump(failure);
    }

    fn some(&mut self, value: &Val) -> Val {
        Val::joined([&self.int(1), value])
    }

    fn conditional(&mut self, branches: &'s [(Expr, Expr)], otherwise: &'s Expr, ty: &Type) -> Val {
        let (merged, done) = (self.local_for(ty), self.out.label());
        for (condition, value) in branches {
            let next = self.out.label();
            let value = self.scoped(|this| {
                this.jump_unless(condition, next);
                this.expr(value)
            });
            self.assign(merged, &value);
            self.out.jump(done);
            self.out.place(next);
        }
        let value = self.expr(otherwise);
        self.assign(merged, &value);
        self.out.place(done);
        self.get(merged)
    }

    fn first_present(&mut self, options: &'s [Expr], ty: &Type) -> Val {
        let (merged, done) = (self.local_for(ty), self.out.label());
        let Some((last, earlier)) = options.split_last() else { return self.zeros(ty) };
        for option in earlier {
            let next = self.out.label();
            let mut value = self.present(option, next);
            if *option.ty.present() == Type::Int && *ty.present() == Type::Number {
                value = self.widen(value);
            }
            if ty.is_optional() {
                value = self.some(&value);
            }
            self.assign(merged, &value);
            self.out.jump(done);
            self.out.place(next);
        }
        let value = self.expr(last);
        self.assign(merged, &value);
        self.out.place(done);
        self.get(merged)
    }

    fn catch(&mut self, chain: &'s Expr, ty: &Type) -> Val {
        let (none, missing) = (self.zeros(ty), self.out.label());
        let merged = self.variable(&none);
        let found = self.look_up(chain, Some(missing));
        let found = if chain.ty.is_optional() { found } else { self.some(&found) };
        self.assign(merged, &found);
        self.out.place(missing);
        self.get(merged)
    }

    fn text(&mut self, parts: &'s [TextPart], whole: &Expr) -> Val {
        let mut text = self.zeros(&Type::Text);
        for (at, part) in parts.iter().enumerate() {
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
            text = match part {
                TextPart::Literal(_) if at == 0 => value,
                _ => self.changed(Op::Apply(operation), text.first(), &value, whole.span).into(),
            };
        }
        text
    }

    /// A condition as 0 or 1.
    fn truth(&mut self, condition: &'s Expr) -> Val {
        match &condition.kind {
            ExprKind::Compare(comparison, left, right) if self.cells(&left.ty) == [Cell::Int] => {
                let (left, right) = (self.expr(left), self.expr(right));
                let (condition, answer, args) = question(*comparison, left.first(), right.first());
                self.out.test(condition, answer, &args).into()
            }
            ExprKind::In(member, collection) => self.contains(member, collection, condition.span),
            _ => {
                let (truth, done) = (self.flag(0), self.out.label());
                self.scoped(|this| this.jump_unless(condition, done));
                self.set(truth, 1);
                self.out.place(done);
                self.get(truth)
            }
        }
    }
}
