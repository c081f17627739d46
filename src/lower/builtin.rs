//! The built-in functions. Those that loop or draw have files of their own.

use super::Lowerer;
use super::sequence::underlying;
use super::value::Val;
use crate::check::tree::{Arithmetic, Builtin, Comparison, Expr, ExprKind};
use crate::runtime::{Layouts, Operation, Rounding};
use crate::source::Span;
use crate::ssa::{Block, Failure, Kind, Op, Value};
use crate::types::Type;

pub const EMPTY: &str = "there are no items";

impl<'s> Lowerer<'s> {
    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        arguments: &'s [Expr],
        call: &'s Expr,
        missing: Option<Block>,
    ) -> Val {
        let (subject, span) = (&arguments[0], call.span);
        let wins = if builtin == Builtin::Min { Comparison::Less } else { Comparison::Greater };
        let is_in_order = || matches!(underlying(subject).ty, Type::Set(_) | Type::Map(..));
        match (builtin, arguments) {
            (Builtin::Abs, _) if subject.ty == Type::Int => {
                let value = self.expr(subject);
                let negated = self.negate(&value, subject, span);
                self.extreme(Comparison::Greater, &value, &negated, span)
            }
            (Builtin::Cells, _) => self.cells_of_grid(subject, span),
            (Builtin::Neighbours, _) => self.neighbours(subject, arguments.get(1), span),
            (Builtin::DatePart(part), _) => {
                let date = self.look_up(subject, missing);
                self.apply(Operation::DatePart(part), &[&date], &Type::Int, span)
            }
            (Builtin::Sign, _) => self.sign(subject),
            (Builtin::Min | Builtin::Max, [_]) if is_in_order() => {
                self.end_item(subject, builtin == Builtin::Max, call, missing)
            }
            (Builtin::Min | Builtin::Max, [_]) => self.extreme_item(wins, subject, call, missing),
            (Builtin::Min | Builtin::Max, [_, others @ ..]) => {
                let first = self.expr(subject);
                others.iter().fold(first, |best, other| {
                    let other = self.expr(other);
                    self.extreme(wins, &best, &other, span)
                })
            }
            (Builtin::Clamp, [_, Expr { kind: ExprKind::Range(range), .. }]) => {
                let value = self.expr(subject);
                let ends = self.clamp_ends(range, &subject.ty);
                self.clamp(value, &ends, span)
            }
            (Builtin::Len, _) if subject.ty != Type::Text => self.length(subject, span),
            (Builtin::Sum, _) => self.total(Arithmetic::Add, subject, call),
            (Builtin::Product, _) => self.total(Arithmetic::Multiply, subject, call),
            (Builtin::Any | Builtin::All, _) => self.quantify(builtin == Builtin::Any, subject),
            (Builtin::First | Builtin::Last, [_]) => {
                self.end_item(subject, builtin == Builtin::Last, call, missing)
            }
            (Builtin::First | Builtin::Last, [_, count]) => {
                let (list, count) = (self.list(subject), self.item_count(count));
                self.end_slice(&list, &call.ty, builtin == Builtin::Last, count, span)
            }
            (Builtin::List | Builtin::Keys, _) => self.list(subject),
            (Builtin::Set, _) if matches!(subject.ty, Type::Set(_)) => self.expr(subject),
            (Builtin::Ordinal, _) => self.expr(subject).part(0, 1),
            (Builtin::Random | Builtin::Chance | Builtin::Shuffle, _) => {
                self.draw(builtin, subject, call)
            }
            (Builtin::TicksLeft, [key, table, _]) => self.ticks_left([key, table], missing, span),
            (Builtin::IndexOf, _) => {
                let index = self.by_runtime(builtin, arguments, call);
                let absent = self.on_nothing(missing, span, "no item is equal to this");
                self.out.jump_if_is(index.first(), -1, absent);
                index
            }
            _ => self.by_runtime(builtin, arguments, call),
        }
    }

    fn by_runtime(&mut self, builtin: Builtin, arguments: &'s [Expr], call: &Expr) -> Val {
        let subject = &arguments[0];
        let first =
            if builtin == Builtin::Values { self.expr(subject) } else { self.list(subject) };
        let others = arguments[1..].iter().map(|other| self.expr(other));
        let values: Vec<Val> = [first].into_iter().chain(others).collect();
        let scalars = arguments
            .iter()
            .zip(&values)
            .filter(|(it, _)| matches!(it.ty, Type::Int | Type::Number));
        let shown: Vec<_> = scalars.map(|(argument, value)| value.of(argument)).collect();
        let operation = self.operation(builtin, &subject.ty, arguments.len());
        self.apply_showing(operation, &[&Val::joined(&values)], &call.ty, call.span, &shown)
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
            Builtin::Date => Operation::Date,
            Builtin::FloorLog => Operation::FloorLog,
            Builtin::FloorRoot => Operation::FloorRoot,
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
            Builtin::Lines => Operation::Lines,
            Builtin::Blocks => Operation::Blocks,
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
            let sides = [value.first(), self.widen(zero).first()];
            return self.out.compute(Op::CompareNumbers, &sides, Kind::Int).into();
        }
        let ends = [Some(self.int(-1)), Some(self.int(1))];
        self.clamp(value, &ends, subject.span)
    }

    fn length(&mut self, subject: &'s Expr, span: Span) -> Val {
        match (&subject.kind, &subject.ty) {
            (ExprKind::Range(range), _) => {
                let (len, done, one) = (self.flag(0), self.out.label(), self.out.int(1));
                let (first, last) = self.range_ends(range, done);
                let gaps = self.on_ints(Arithmetic::Subtract, last, first, span);
                let count = self.on_ints(Arithmetic::Add, gaps, one, span);
                self.assign(len, &count.into());
                self.out.place(done);
                self.get(len)
            }
            (ExprKind::Comprehension(..), Type::List(_)) => {
                let len = self.flag(0);
                self.each_item(subject, &mut |this, _| this.increment(len));
                self.get(len)
            }
            _ => {
                let items = self.sequence(subject);
                self.out.len(items.collection).into()
            }
        }
    }

    fn end_item(
        &mut self,
        subject: &'s Expr,
        last: bool,
        call: &Expr,
        missing: Option<Block>,
    ) -> Val {
        let empty = self.on_nothing(missing, call.span, EMPTY);
        match (&subject.kind, &subject.ty) {
            (ExprKind::Range(range), _) => {
                let ends = self.range_ends(range, empty);
                if last { ends.1 } else { ends.0 }.into()
            }
            (ExprKind::Comprehension(query, item), Type::List(_)) if !last => self.scoped(|this| {
                this.first_match(query, &super::query::Search::reading(), empty);
                this.expr(item)
            }),
            _ => {
                let items = self.sequence(subject);
                self.end_of(items, &call.ty, last, empty, call.span)
            }
        }
    }

    /// The value of `count`, which may not be negative.
    pub(super) fn item_count(&mut self, count: &'s Expr) -> Value {
        let (value, reason) =
            (self.expr(count), Failure::Argument("a number of items cannot be negative"));
        let negative = self.failure(count.span, reason, &[value.of(count)]);
        self.out.jump_unless_within(value.first(), (0, i64::MAX), negative);
        value.first()
    }

    /// Up to `count` items from one end of a list.
    pub(super) fn end_slice(
        &mut self,
        list: &Val,
        ty: &Type,
        last: bool,
        count: Value,
        span: Span,
    ) -> Val {
        let [first, last] = if last {
            let len = self.out.len(list.first());
            [self.on_ints(Arithmetic::Subtract, len, count, span), len]
        } else {
            [self.out.int(0), self.out.offset(count, -1)]
        };
        let slice = Operation::Slice(ty.item().map_or(Layouts::INT, |item| self.layout(item)));
        self.apply(slice, &[list, &first.into(), &last.into()], ty, span)
    }
}
