//! Grids, which are lists of lists or of texts, and the pairs that are positions in them.

use super::Lowerer;
use super::value::{Location, Val};
use crate::check::tree::{Arithmetic, Expr};
use crate::runtime::{Cell, Operation};
use crate::source::Span;
use crate::ssa::{Block, Condition, Failure, Kind, Op, Value};
use crate::types::Type;

impl<'s> Lowerer<'s> {
    /// `grid[position]`, as a lookup.
    pub(super) fn cell_at(
        &mut self,
        grid: Value,
        row_ty: &Type,
        position: &Val,
        missing: Option<Block>,
        span: Span,
    ) -> Location {
        let (rows, column) = (self.out.len(grid), position.part(1, 1));
        self.check_coordinate(rows, position.first(), true, missing, span);
        let row = self.load(&Location::item(grid, position.first(), 1), row_ty);
        let columns = self.row_length(&row, row_ty, span);
        self.check_coordinate(columns, column.first(), false, missing, span);
        match row_ty.item() {
            Some(cell) => Location::item(row.first(), column.first(), self.width(cell)),
            None => Location::Values(self.apply(
                Operation::TextSlice,
                &[&row, &column, &column],
                row_ty,
                span,
            )),
        }
    }

    pub(super) fn check_coordinate(
        &mut self,
        len: Value,
        index: Value,
        is_row: bool,
        missing: Option<Block>,
        span: Span,
    ) {
        let outside = missing.unwrap_or_else(|| {
            let shown = [len, index].map(|int| (span, int.into(), Type::Int));
            self.failure(span, Failure::NoCell { is_row }, &shown)
        });
        self.out.branch(Condition::Index, false, &[index, len], outside);
    }

    fn row_length(&mut self, row: &Val, ty: &Type, span: Span) -> Value {
        match ty {
            Type::Text => self.apply(Operation::TextLen, &[row], &Type::Int, span).first(),
            _ => self.out.len(row.first()),
        }
    }

    pub(super) fn cells_of_grid(&mut self, grid: &'s Expr, span: Span) -> Val {
        let (rows, row_ty) = (self.expr(grid).first(), grid.ty.item().unwrap_or(&grid.ty));
        let none = self.zeros(&Type::list(Type::position()));
        let cells = self.variable(&none);
        self.each_rank(rows, span, &mut |this, row| {
            let items = this.load(&Location::item(rows, row, 1), row_ty);
            let (columns, done) = (this.row_length(&items, row_ty, span), this.out.label());
            this.out.jump_if_is(columns, 0, done);
            let (first, last) = (this.out.int(0), this.out.offset(columns, -1));
            this.count_through(first, last, span, &mut |this, column| {
                this.update(cells, Op::Push, &Val::joined(&[row.into(), column.into()]), span)
            });
            this.out.place(done);
        });
        self.get(cells)
    }

    pub(super) fn neighbours(
        &mut self,
        position: &'s Expr,
        count: Option<&'s Expr>,
        span: Span,
    ) -> Val {
        let centre = self.expr(position);
        let Some(count) = count else { return self.round_about(&centre, position, false, span) };
        let (wanted, eight, done) = (self.expr(count), self.out.label(), self.out.label());
        let other = self.failure(
            count.span,
            Failure::Argument("a position has 4 or 8 neighbours"),
            &[wanted.of(count)],
        );
        self.out.jump_if_is(wanted.first(), 8, eight);
        self.out.jump_unless_is(wanted.first(), 4, other);
        let beside = self.round_about(&centre, position, false, span);
        let list = self.variable(&beside);
        self.out.jump(done);
        self.out.place(eight);
        let all = self.round_about(&centre, position, true, span);
        self.assign(list, &all);
        self.out.place(done);
        self.get(list)
    }

    fn round_about(&mut self, centre: &Val, of: &Expr, with_diagonals: bool, span: Span) -> Val {
        let (one, shown) = (self.int(1), [centre.of(of)]);
        let [rows, columns] = [0, 1].map(|axis| {
            let middle = centre.part(axis, 1);
            let [before, after] = [Arithmetic::Subtract, Arithmetic::Add].map(|operator| {
                self.arithmetic(operator, middle.clone(), one.clone(), span, &shown).first()
            });
            [before, middle.first(), after]
        });
        // Of the nine cells in reading order, the odd ones share a side with the fifth.
        let wanted = (0..9).filter(|at| at % 2 == 1 || (with_diagonals && *at != 4));
        let parts: Vec<Value> = wanted.flat_map(|at| [rows[at / 3], columns[at % 3]]).collect();
        let item = self.layout(&Type::position());
        self.perform_one(Op::List(item), &parts, Kind::Handle(Cell::List(item)), span).into()
    }
}
