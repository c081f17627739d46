//! The built-in functions. Those that loop or draw have files of their own.

use super::Lowerer;
use super::value::{Location, Val};
use crate::check::tree::{Arithmetic, Builtin, Comparison, Expr, ExprKind};
use crate::ir::builder::Label;
use crate::ir::{Failure, Op, Reg, Relation};
use crate::runtime::{Layouts, Operation, Rounding};
use crate::source::Span;
use crate::types::Type;

pub const EMPTY: &str = "there are no items";

impl<'s> Lowerer<'s> {
    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        arguments: &'s [Expr],
        call: &'s Expr,
        missing: Option<Label>,
    ) -> Val {
        let (subject, span) = (&arguments[0], call.span);
        let wins = if builtin == Builtin::Min { Comparison::Less } else { Comparison::Greater };
        match (builtin, arguments) {
            (Builtin::Abs, _) if subject.ty == Type::Int => {
                let value = self.expr(subject);
                let negated = self.negate(value, subject, span);
                self.extreme(Comparison::Greater, value, negated, span)
            }
            (Builtin::Sign, _) => self.sign(subject),
            (Builtin::Min | Builtin::Max, [_]) if matches!(subject.ty, Type::Set(_)) => {
                self.end_item(subject, builtin == Builtin::Max, missing, span)
            }
            (Builtin::Min | Builtin::Max, [_]) => self.extreme_item(wins, subject, call, missing),
            (Builtin::Min | Builtin::Max, [_, others @ ..]) => {
                let first = self.expr(subject);
                others.iter().fold(first, |best, other| {
                    let other = self.expr(other);
                    self.extreme(wins, best, other, span)
                })
            }
            (Builtin::Clamp, [_, Expr { kind: ExprKind::Range(range), .. }]) => {
                let value = self.expr(subject);
                let ends = self.clamp_ends(range, &subject.ty);
                self.clamp(value, ends, span)
            }
            (Builtin::Len, _) if subject.ty != Type::Text => self.length(subject, span),
            (Builtin::Sum, _) => self.total(Arithmetic::Add, subject, call),
            (Builtin::Product, _) => self.total(Arithmetic::Multiply, subject, call),
            (Builtin::Any | Builtin::All, _) => self.quantify(builtin == Builtin::Any, subject),
            (Builtin::First | Builtin::Last, [_]) => {
                self.end_item(subject, builtin == Builtin::Last, missing, span)
            }
            (Builtin::First | Builtin::Last, [_, count]) => {
                self.end_items(subject, builtin == Builtin::Last, count, call)
            }
            (Builtin::List | Builtin::Keys, _) => self.list(subject),
            (Builtin::Set, _) if matches!(subject.ty, Type::Set(_)) => self.expr(subject),
            (Builtin::Ordinal, _) => self.expr(subject).part(0, 1),
            (Builtin::Random | Builtin::Chance | Builtin::Shuffle, _) => {
                self.draw(builtin, subject, call)
            }
            (Builtin::IndexOf, _) => {
                let index = self.by_runtime(builtin, arguments, call);
                let absent = self.on_nothing(missing, span, "no item is equal to this");
                self.out.jump_if_is(index.reg, -1, absent);
                index
            }
            _ => self.by_runtime(builtin, arguments, call),
        }
    }

    fn by_runtime(&mut self, builtin: Builtin, arguments: &'s [Expr], call: &Expr) -> Val {
        let subject = &arguments[0];
        let first =
            if builtin == Builtin::Values { self.expr(subject) } else { self.list(subject) };
        let values: Vec<Val> = [first]
            .into_iter()
            .chain(arguments[1..].iter().map(|other| self.expr(other)))
            .collect();
        let is_scalar =
            |(argument, _): &(&Expr, &Val)| matches!(argument.ty, Type::Int | Type::Number);
        let shown = arguments
            .iter()
            .zip(&values)
            .filter(is_scalar)
            .map(|(argument, value)| value.of(argument));
        let operation = self.operation(builtin, &subject.ty, arguments.len());
        self.apply_showing(operation, &values, &call.ty, call.span, shown.collect())
    }

    fn operation(&mut self, builtin: Builtin, subject: &Type, arguments: usize) -> Operation {
        let item_ty = subject.item().unwrap_or(subject);
        let item = self.layout(item_ty);
        let round =
            |way| if arguments == 1 { Operation::Round(way) } else { Operation::RoundTo(way) };
        match builtin {
            Builtin::Abs => Operation::NumberAbs,
            Builtin::Floor => round(Rounding::Floor),
            Builtin::Ceil => round(Rounding::Ceil),
            Builtin::Round => round(Rounding::Nearest),
            Builtin::Sqrt => Operation::Sqrt,
            Builtin::Ln => Operation::Ln,
            Builtin::Exp => Operation::Exp,
            Builtin::Gcd => Operation::Gcd,
            Builtin::Len => Operation::TextLen,
            Builtin::Count => Operation::Count(item),
            Builtin::Counts => Operation::Counts(item),
            Builtin::IndexOf => Operation::IndexOf(item),
            Builtin::Sorted => Operation::Sorted(item),
            Builtin::Reversed => Operation::Reversed(item),
            Builtin::Distinct => Operation::Distinct(item),
            Builtin::Flatten => Operation::Flatten(self.cell(item_ty)),
            Builtin::Set => Operation::SetOf(item),
            Builtin::Values => Operation::Values(self.cell(subject)),
            Builtin::Chunks => Operation::Chunks(item),
            Builtin::Windows => Operation::Windows(item),
            Builtin::Runs => Operation::Runs(item),
            Builtin::Combinations => Operation::Combinations(item),
            Builtin::Subsets => Operation::Subsets(item),
            Builtin::Permutations => Operation::Permutations(item),
            Builtin::Chars => Operation::Chars,
            Builtin::Split => Operation::Split,
            Builtin::Join => Operation::Join(item_ty.clone()),
            Builtin::Upper => Operation::Upper,
            Builtin::Lower => Operation::Lower,
            Builtin::Trim => Operation::Trim,
            Builtin::Replace => Operation::Replace,
            Builtin::StartsWith => Operation::StartsWith,
            Builtin::EndsWith => Operation::EndsWith,
            _ => unreachable!("{builtin:?} is lowered to instructions"),
        }
    }

    fn sign(&mut self, subject: &'s Expr) -> Val {
        let (value, zero) = (self.expr(subject), self.int(0));
        if subject.ty == Type::Number {
            let zero = self.widen(zero);
            return Val::word(self.out.compute(|dst| Op::CompareNumbers {
                dst,
                a: value.reg,
                b: zero.reg,
            }));
        }
        let ends = [Some(self.int(-1)), Some(self.int(1))];
        self.clamp(value, ends, subject.span)
    }

    fn length(&mut self, subject: &'s Expr, span: Span) -> Val {
        match (&subject.kind, &subject.ty) {
            (ExprKind::Range(range), _) => {
                let (len, done, one) = (self.out.variable_at(0), self.out.label(), self.out.int(1));
                let (first, last) = self.range_ends(range, done);
                let gaps = self.int_arithmetic(
                    Arithmetic::Subtract,
                    last.reg,
                    first.reg,
                    span,
                    Vec::new(),
                );
                let count = self.int_arithmetic(Arithmetic::Add, gaps, one, span, Vec::new());
                self.out.copy(len, count);
                self.out.place(done);
                Val::word(len)
            }
            (ExprKind::Comprehension(..), Type::List(_)) => {
                let len = self.out.variable_at(0);
                self.each_item(subject, &mut |this, _| this.out.increment(len));
                Val::word(len)
            }
            _ => {
                let collection = self.expr(subject);
                Val::word(self.out.len(collection.reg))
            }
        }
    }

    fn end_item(
        &mut self,
        subject: &'s Expr,
        last: bool,
        missing: Option<Label>,
        span: Span,
    ) -> Val {
        let empty = self.on_nothing(missing, span, EMPTY);
        match (&subject.kind, &subject.ty) {
            (ExprKind::Range(range), _) => {
                let ends = self.range_ends(range, empty);
                if last { ends.1 } else { ends.0 }
            }
            (ExprKind::Comprehension(query, item), Type::List(_)) if !last => {
                self.reading(|this| {
                    this.first_match(query, &super::query::Search::reading(), empty);
                    this.expr(item)
                })
            }
            _ => {
                let collection = self.expr(subject);
                self.end_of(collection, &subject.ty, last, empty, span)
            }
        }
    }

    /// The first or last item of a list or set.
    pub(super) fn end_of(
        &mut self,
        collection: Val,
        ty: &Type,
        last: bool,
        empty: Label,
        span: Span,
    ) -> Val {
        let (len, item) = (self.out.len(collection.reg), ty.item().unwrap_or(ty));
        self.out.jump_if_is(len, 0, empty);
        if let Type::List(_) = ty {
            let index = if last { self.out.offset(len, -1) } else { self.out.int(0) };
            let at = Location::item(collection.reg, index, self.width(item));
            return self.load(at, item);
        }
        let rank = Val::word(if last { self.out.offset(len, -1) } else { self.out.int(0) });
        let entry_at = super::source::entry_at(self.cell(ty));
        self.apply(entry_at, &[collection, rank], item, span).lent()
    }

    /// The value of `count`, which may not be negative.
    pub(super) fn item_count(&mut self, count: &'s Expr) -> Reg {
        let (value, zero) = (self.expr(count), self.out.int(0));
        let negative = self.failure(
            count.span,
            Failure::Argument("a number of items cannot be negative"),
            vec![value.of(count)],
        );
        self.out.jump_if(Relation::Less, value.reg, zero, negative);
        value.reg
    }

    fn end_items(&mut self, subject: &'s Expr, last: bool, count: &'s Expr, call: &Expr) -> Val {
        let list = self.list(subject);
        let count = self.item_count(count);
        self.end_slice(list, &call.ty, last, count, call.span)
    }

    /// Up to `count` items from one end of a list.
    pub(super) fn end_slice(
        &mut self,
        list: Val,
        ty: &Type,
        last: bool,
        count: Reg,
        span: Span,
    ) -> Val {
        let ends = if last {
            let len = self.out.len(list.reg);
            [self.int_arithmetic(Arithmetic::Subtract, len, count, span, Vec::new()), len]
        } else {
            [self.out.int(0), self.out.offset(count, -1)]
        };
        let slice = Operation::Slice(ty.item().map_or(Layouts::INT, |item| self.layout(item)));
        self.apply(slice, &[list, Val::word(ends[0]), Val::word(ends[1])], ty, span)
    }
}
