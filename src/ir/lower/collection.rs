//! Making lists, sets and maps, testing them, and adding to and taking from them.

use super::Lowerer;
use super::value::Val;
use crate::check::tree::{Arithmetic, Expr, ExprKind, Query, Range};
use crate::ir::builder::Label;
use crate::ir::{Op, Reg, Relation};
use crate::runtime::{Cell, Layouts, Operation};
use crate::source::Span;
use crate::types::{Type, Value};

/// A longer literal is not worth an instruction for each item.
const MAX_UNROLLED: usize = 8;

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
        if let Some(mut values) = items.iter().map(constant).collect::<Option<Vec<Value>>>() {
            if matches!(whole.ty, Type::List(_)) {
                return self.constant(&Value::List(values), &whole.ty);
            }
            values.sort();
            values.dedup();
            return self.constant(&Value::Set(values), &whole.ty);
        }
        let (item_ty, room) = (&items[0].ty, self.int(items.len() as i64));
        let new_list = Operation::NewList(self.layout(item_ty));
        let list = self.apply(new_list, &[room], &Type::list(item_ty.clone()), whole.span);
        for item in items {
            self.push_value(list.reg, item);
        }
        self.list_as(list, item_ty, whole)
    }

    fn push_value(&mut self, list: Reg, item: &'s Expr) {
        let value = self.expr(item);
        let value = self.own(value);
        self.push(list, &[value], item.span);
    }

    /// A list as it is, or as a set if that is the type of `whole`.
    pub(super) fn list_as(&mut self, list: Val, item: &Type, whole: &Expr) -> Val {
        if matches!(whole.ty, Type::List(_)) {
            return list;
        }
        let set_of = Operation::SetOf(self.layout(item));
        self.apply(set_of, &[list], &whole.ty, whole.span)
    }

    pub(super) fn comprehension(&mut self, query: &'s Query, item: &'s Expr, whole: &Expr) -> Val {
        let cell = Cell::List(self.layout(&item.ty));
        let list = self.new_empty(cell);
        self.each_match(query, &mut |this| this.push_value(list.reg, item));
        self.list_as(list, &item.ty, whole)
    }

    pub(super) fn entries(&mut self, entries: &'s [(Expr, Expr)], whole: &Expr) -> Val {
        let cell = self.cell(&whole.ty);
        let map = self.new_empty(cell);
        for (key, value) in entries {
            self.put_entry(map.reg, cell, key, value);
        }
        map
    }

    pub(super) fn map_comprehension(
        &mut self,
        query: &'s Query,
        key: &'s Expr,
        value: &'s Expr,
        whole: &Expr,
    ) -> Val {
        let cell = self.cell(&whole.ty);
        let map = self.new_empty(cell);
        self.each_match(query, &mut |this| this.put_entry(map.reg, cell, key, value));
        map
    }

    fn put_entry(&mut self, map: Reg, cell: Cell, key: &'s Expr, value: &'s Expr) {
        let entry = [self.expr(key), self.expr(value)].map(|part| self.own(part));
        self.update(map, Operation::Put(cell), &entry, key.span.to(value.span));
    }

    /// The first and last Int of a range, or else a jump to `empty`.
    pub(super) fn range_ends(&mut self, range: &'s Range, empty: Label) -> (Val, Val) {
        let first = match &range.low {
            Some(low) => self.expr(low),
            None => self.int(i64::MIN),
        };
        let Some(high) = &range.high else { return (first, self.int(i64::MAX)) };
        let high = self.expr(high);
        if range.excludes_high {
            self.out.jump_if(Relation::AtMost, high.reg, first.reg, empty);
            return (first, Val::word(self.out.offset(high.reg, -1)));
        }
        self.out.jump_if(Relation::Less, high.reg, first.reg, empty);
        (first, high)
    }

    pub(super) fn range_list(&mut self, range: &'s Range, whole: &Expr) -> Val {
        let (list, done) = (self.new_empty(Cell::List(Layouts::INT)), self.out.label());
        let (first, last) = self.range_ends(range, done);
        let filled = self.apply(Operation::RangeList, &[first, last], &whole.ty, whole.span);
        self.copy(list, filled);
        self.out.place(done);
        list
    }

    /// A list's items, a set's members or a map's keys, as a list.
    pub(super) fn list(&mut self, collection: &'s Expr) -> Val {
        let value = self.expr(collection);
        self.as_list(value, &collection.ty, collection.span)
    }

    pub(super) fn as_list(&mut self, value: Val, ty: &Type, span: Span) -> Val {
        let (Type::Set(key) | Type::Map(key, _)) = ty else { return value };
        let keys = Operation::Keys(self.cell(ty));
        self.apply(keys, &[value], &Type::List(key.clone()), span)
    }

    pub(super) fn contains(&mut self, member: &'s Expr, collection: &'s Expr, span: Span) -> Val {
        let (member, holder) = (self.expr(member), self.expr(collection));
        match &collection.ty {
            Type::Text => self.apply(Operation::TextContains, &[holder, member], &Type::Bool, span),
            Type::List(item) => {
                let index_of = Operation::IndexOf(self.layout(item));
                let (a, b) = (
                    self.out.int(0),
                    self.apply(index_of, &[holder, member], &Type::Int, span).reg,
                );
                Val::word(self.out.compute(|dst| Op::Test {
                    relation: Relation::AtMost,
                    dst,
                    a,
                    b,
                }))
            }
            _ => Val::word(self.has(holder.reg, member, span)),
        }
    }

    /// Whether a set or map has this member or key.
    pub(super) fn has(&mut self, set: Reg, member: Val, span: Span) -> Reg {
        match self.out.code.cells[set as usize] {
            Cell::Set(Layouts::INT) => {
                self.out.compute(|dst| Op::HasInt { dst, set, member: member.reg })
            }
            cell => {
                self.apply(Operation::Has(cell), &[Val::word(set), member], &Type::Bool, span).reg
            }
        }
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
        let list = self.list(operand);
        // It may be the very list that its items are taken from.
        Items::All(if takes_from_list { self.own(list) } else { list })
    }

    /// Changes the collection or text in `handle`, in place where it is not shared.
    pub(super) fn add_or_take(
        &mut self,
        handle: Reg,
        ty: &Type,
        operator: Arithmetic,
        items: &Items,
        span: Span,
    ) {
        let (cell, adds) = (self.cell(ty), operator == Arithmetic::Add);
        match items {
            Items::Each(items) => {
                items.iter().for_each(|&item| self.add_or_take_one(handle, adds, item, span))
            }
            Items::All(items) => {
                let operation = match cell {
                    Cell::Text => Operation::TextAppend,
                    Cell::List(item) if adds => Operation::Append(item),
                    Cell::List(item) => Operation::TakeAway(item),
                    _ if adds => Operation::InsertAll(cell),
                    _ => Operation::DeleteAll(cell),
                };
                self.update(handle, operation, &[*items], span);
            }
        }
    }

    /// Adds to a list or set, or takes from a set or map.
    pub(super) fn add_or_take_one(&mut self, handle: Reg, adds: bool, item: Val, span: Span) {
        let item = if adds { self.own(item) } else { item };
        let (set, member) = (handle, item.reg);
        match self.out.code.cells[handle as usize] {
            Cell::List(_) => self.push(handle, &[item], span),
            Cell::Set(Layouts::INT) if adds => {
                self.emit_metered(Op::InsertInt { set, member }, span)
            }
            Cell::Set(Layouts::INT) => self.emit_metered(Op::DeleteInt { set, member }, span),
            cell if adds => self.update(handle, Operation::Insert(cell), &[item], span),
            cell => self.update(handle, Operation::Delete(cell), &[item], span),
        }
    }
}
