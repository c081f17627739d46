//! A list's items, a set's members, or a map's keys or values, read by rank where they lie.

use super::Lowerer;
use super::value::{Location, Val};
use crate::check::tree::{Builtin, Expr, ExprKind};
use crate::runtime::{Cell, Layouts, Operation};
use crate::source::Span;
use crate::ssa::{Block, Value};
use crate::types::Type;

#[derive(Clone, Copy)]
pub struct Sequence {
    pub collection: Value,
    /// Where the item starts in an entry of a set or map.
    offset: u32,
}

impl From<Value> for Sequence {
    fn from(collection: Value) -> Self {
        Self { collection, offset: 0 }
    }
}

/// The collection whose items or keys these are, looking through `keys` and `list`.
pub fn underlying(mut items: &Expr) -> &Expr {
    while let ExprKind::Builtin(Builtin::Keys | Builtin::List, arguments) = &items.kind {
        items = &arguments[0];
    }
    items
}

impl<'s> Lowerer<'s> {
    pub(super) fn sequence(&mut self, items: &'s Expr) -> Sequence {
        match &underlying(items).kind {
            ExprKind::Builtin(Builtin::Values, arguments) => Sequence {
                collection: self.expr(&arguments[0]).first(),
                offset: arguments[0].ty.item().map_or(0, |key| self.width(key)),
            },
            _ => self.expr(underlying(items)).first().into(),
        }
    }

    /// The rank is in range.
    pub(super) fn item_at(&mut self, items: Sequence, rank: Value, span: Span) -> Location {
        let (collection, args) = (items.collection, [&items.collection.into(), &rank.into()]);
        match self.cell_of(collection) {
            Cell::List(item) => {
                Location::item(collection, rank, self.module.layouts().width(item) as u32)
            }
            Cell::Set(Layouts::INT) => {
                Location::Values(self.apply(Operation::IntAt, &args, &Type::Int, span))
            }
            cell => {
                let position = self.apply(Operation::EntryAt(cell), &args, &Type::Int, span);
                Location::entry(collection, position.first()).part(items.offset, 0)
            }
        }
    }

    /// The last rank, or else a jump to `empty`.
    pub(super) fn last_rank(&mut self, collection: Value, empty: Block) -> Value {
        let len = self.out.len(collection);
        self.out.jump_if_is(len, 0, empty);
        self.out.offset(len, -1)
    }

    pub(super) fn end_of(
        &mut self,
        items: Sequence,
        ty: &Type,
        last: bool,
        empty: Block,
        span: Span,
    ) -> Val {
        let last_rank = self.last_rank(items.collection, empty);
        let rank = if last { last_rank } else { self.out.int(0) };
        let at = self.item_at(items, rank, span);
        self.load(&at, ty)
    }

    /// Loops from `first` to `last`, which is not below it.
    pub(super) fn count_through(
        &mut self,
        first: Value,
        last: Value,
        span: Span,
        body: &mut dyn FnMut(&mut Self, Value),
    ) {
        let counted = self.out.count(first, last);
        body(self, counted.counter);
        let site = self.metered(span);
        self.out.next(counted, false, site);
    }

    pub(super) fn each_rank(
        &mut self,
        collection: Value,
        span: Span,
        body: &mut dyn FnMut(&mut Self, Value),
    ) {
        let done = self.out.label();
        let (first, last) = (self.out.int(0), self.last_rank(collection, done));
        self.count_through(first, last, span, body);
        self.out.place(done);
    }

    /// A list's items, a set's members or a map's keys, as a list.
    pub(super) fn list(&mut self, collection: &'s Expr) -> Val {
        let value = self.expr(collection);
        self.as_list(value, &collection.ty, collection.span)
    }

    pub(super) fn as_list(&mut self, value: Val, ty: &Type, span: Span) -> Val {
        let (Type::Set(key) | Type::Map(key, _)) = ty else { return value };
        let keys = Operation::Keys(self.cell(ty));
        self.apply(keys, &[&value], &Type::List(key.clone()), span)
    }
}
