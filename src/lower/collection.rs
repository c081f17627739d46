//! Making lists, sets and maps, testing them, and adding to and taking from them.

use super::Lowerer;
use super::sequence::underlying;
use super::value::Val;
use crate::check::tree::{Arithmetic, Expr, ExprKind, Query, Range};
use crate::runtime::{Cell, Operation};
use crate::source::Span;
use crate::ssa::{Block, Condition, Interval, Kind, Op, Value};
use crate::types::{self, Type};

/// A longer literal is not worth an instruction for each item.
const MAX_UNROLLED: usize = 8;

/// A longer literal is made in pieces, so that few values are live at once.
const MAX_PIECE: usize = 128;

/// The words that a comprehension has room for from the start.
const FIRST_ROOM: u32 = 8;

/// The right side of `+` or `-` on a collection or text.
pub enum Items {
    /// Those of a short literal, for which no list is made.
    Each(Vec<Val>),
    /// A list, or a text.
    All(Val),
}

impl<'s> Lowerer<'s> {
    pub(super) fn items(&mut self, items: &'s [Expr], whole: &Expr) -> Val {
        let constant = |item: &Expr| match &item.kind {
            ExprKind::Constant(value) => Some(value.clone()),
            _ => None,
        };
        let item_ty = whole.ty.item().unwrap_or(&whole.ty);
        let list = match items.iter().map(constant).collect() {
            Some(values) => {
                self.constant(&types::Value::List(values), &Type::list(item_ty.clone()))
            }
            None => self.list_of(items, whole.span, Self::expr),
        };
        self.list_as(list, item_ty, whole)
    }

    /// There is at least one item.
    fn list_of<T>(
        &mut self,
        items: &'s [T],
        span: Span,
        lower: impl Fn(&mut Self, &'s T) -> Val,
    ) -> Val {
        let mut list = None;
        for piece in items.chunks(MAX_PIECE) {
            let values: Vec<Val> = piece.iter().map(|item| lower(self, item)).collect();
            let (item, parts) = (self.layout_of(&values[0]), Val::joined(&values).values());
            let piece =
                self.perform_one(Op::List(item), &parts, Kind::Handle(Cell::List(item)), span);
            let append = Op::Apply(Operation::Append(item));
            list = Some(list.map_or(piece, |list| self.changed(append, list, &piece.into(), span)));
        }
        list.map(Val::from).unwrap_or_default()
    }

    /// A list as it is, or as a set if that is the type of `whole`.
    fn list_as(&mut self, list: Val, item: &Type, whole: &Expr) -> Val {
        if matches!(whole.ty, Type::List(_)) {
            return list;
        }
        let set_of = Operation::SetOf(self.layout(item));
        self.apply(set_of, &[&list], &whole.ty, whole.span)
    }

    pub(super) fn comprehension(&mut self, query: &'s Query, item: &'s Expr, whole: &Expr) -> Val {
        let is_drawn = self.orders.is_unordered(whole) && self.scope.summaries.expr(item).draws();
        if is_drawn && let Some(pool) = self.pool(query, item, whole) {
            return pool;
        }
        let (new_list, room) =
            (Operation::NewList(self.layout(&item.ty)), FIRST_ROOM.div_ceil(self.width(&item.ty)));
        let room = self.int(room.into());
        let empty = self.apply(new_list, &[&room], &Type::list(item.ty.clone()), whole.span);
        let list = self.variable(&empty);
        self.each_match(query, &mut |this| {
            let value = this.expr(item);
            this.update(list, Op::Push, &value, item.span);
            if is_drawn {
                this.sort(list, &item.ty, item.span);
            }
        });
        let list = self.get(list);
        self.list_as(list, &item.ty, whole)
    }

    pub(super) fn entries(&mut self, entries: &'s [(Expr, Expr)], whole: &Expr) -> Val {
        if entries.is_empty() {
            return self.zeros(&whole.ty);
        }
        let list = self.list_of(entries, whole.span, |this, (key, value)| {
            Val::joined(&[this.expr(key), this.expr(value)])
        });
        let map_of = Operation::MapOf(self.cell(&whole.ty));
        self.apply(map_of, &[&list], &whole.ty, whole.span)
    }

    pub(super) fn map_comprehension(
        &mut self,
        query: &'s Query,
        key: &'s Expr,
        value: &'s Expr,
        whole: &Expr,
    ) -> Val {
        let (empty, put) = (self.zeros(&whole.ty), Op::Apply(Operation::Put(self.cell(&whole.ty))));
        let map = self.variable(&empty);
        self.each_match(query, &mut |this| {
            let entry = Val::joined(&[this.expr(key), this.expr(value)]);
            this.update(map, put.clone(), &entry, key.span.to(value.span));
        });
        self.get(map)
    }

    /// The first and last Int of a range, or else a jump to `empty`.
    pub(super) fn range_ends(&mut self, range: &'s Range, empty: Block) -> (Value, Value) {
        let first = match &range.low {
            Some(low) => self.expr(low).first(),
            None => self.out.int(i64::MIN),
        };
        let Some(high) = &range.high else { return (first, self.out.int(i64::MAX)) };
        let high = self.expr(high).first();
        if range.excludes_high {
            self.out.jump_unless_less(first, high, empty);
            return (first, self.out.offset(high, -1));
        }
        self.out.jump_if_less(high, first, empty);
        (first, high)
    }

    pub(super) fn range_list(&mut self, range: &'s Range, whole: &Expr) -> Val {
        let (empty, done) = (self.zeros(&whole.ty), self.out.label());
        let list = self.variable(&empty);
        let (first, last) = self.range_ends(range, done);
        let filled =
            self.apply(Operation::RangeList, &[&first.into(), &last.into()], &whole.ty, whole.span);
        self.assign(list, &filled);
        self.out.place(done);
        self.get(list)
    }

    pub(super) fn contains(&mut self, member: &'s Expr, collection: &'s Expr, span: Span) -> Val {
        let collection = underlying(collection);
        let (member, holder) = (self.expr(member), self.expr(collection));
        match &collection.ty {
            Type::Text => {
                self.apply(Operation::TextContains, &[&holder, &member], &Type::Bool, span)
            }
            Type::List(item) => {
                let index_of = Operation::IndexOf(self.layout(item));
                let index = self.apply(index_of, &[&holder, &member], &Type::Int, span).first();
                self.out.test(Condition::Within(Interval::point(-1)), false, &[index]).into()
            }
            _ => self.has(holder.first(), &member, span).into(),
        }
    }

    /// Whether a set or map has this member or key.
    pub(super) fn has(&mut self, table: Value, key: &Val, span: Span) -> Value {
        let cell @ Cell::Set(_) = self.cell_of(table) else {
            // The value is likely to be wanted next, and one search then serves both.
            let position = self.find(table, key, span);
            return self.out.test(Condition::Within(Interval::point(0)), false, &[position]);
        };
        let has =
            self.apply(Operation::Has(cell), &[&table.into(), key], &Type::Bool, span).first();
        self.out.function[has].declared = Interval::TRUTH;
        has
    }

    /// Works out the right side of `+` or `-` on a value of type `ty`.
    pub(super) fn operand_items(
        &mut self,
        operator: Arithmetic,
        ty: &Type,
        operand: &'s Expr,
    ) -> Items {
        let takes_from_list = operator == Arithmetic::Subtract && matches!(ty, Type::List(_));
        if let ExprKind::Items(items) = &operand.kind
            && matches!(operand.ty, Type::List(_))
            && items.len() <= MAX_UNROLLED
            && !takes_from_list
            && !self.flavour.trace
        {
            return Items::Each(items.iter().map(|item| self.expr(item)).collect());
        }
        Items::All(self.list(operand))
    }

    /// A collection or text with these items added or taken out.
    pub(super) fn add_or_take(
        &mut self,
        collection: Value,
        operator: Arithmetic,
        items: &Items,
        span: Span,
    ) -> Value {
        let (cell, adds) = (self.cell_of(collection), operator == Arithmetic::Add);
        match items {
            Items::Each(items) => items.iter().fold(collection, |collection, item| {
                let op = match cell {
                    Cell::List(_) => Op::Push,
                    _ if adds => Op::Apply(Operation::Insert(cell)),
                    _ => Op::Apply(Operation::Delete(cell)),
                };
                self.changed(op, collection, item, span)
            }),
            Items::All(items) => {
                let operation = match cell {
                    Cell::Text => Operation::TextAppend,
                    Cell::List(item) if adds => Operation::Append(item),
                    Cell::List(item) => Operation::TakeAway(item),
                    _ if adds => Operation::InsertAll(cell),
                    _ => Operation::DeleteAll(cell),
                };
                self.changed(Op::Apply(operation), collection, items, span)
            }
        }
    }
}
