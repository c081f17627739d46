//! A list that stays the same through a loop is sorted once by one side of an equality. Its matches
//! are then found by halving, or, where the other side is `now`, by a cursor that follows the ticks.

use super::Lowerer;
use super::lookup::Probe;
use super::query::Search;
use super::scope::Binding;
use super::source::Opened;
use super::value::{Location, Val};
use crate::check::tree::{Arithmetic, Comparison, Expr, ExprKind, Source};
use crate::ir::builder::Label;
use crate::ir::{Cache, Op, Reg, Relation};
use crate::runtime::{Cell, Operation};

const UNBUILT: i64 = 0;
const USABLE: i64 = 1;
/// A key failed, so the plain reading must meet that failure for itself.
const UNUSABLE: i64 = 2;

pub struct IndexPlan<'s> {
    source: &'s Source,
    list: &'s Expr,
    probe: Probe<'s>,
    /// Of the loop before which the index is forgotten.
    depth: usize,
    pub follows_ticks: bool,
}

struct Index {
    status: Reg,
    list: Reg,
    /// Each key with its item's position, in order.
    entries: Reg,
    key_cells: Vec<Cell>,
}

impl<'s> Lowerer<'s> {
    pub(super) fn plan_index(
        &self,
        source: &'s Source,
        list: &'s Expr,
        probe: Probe<'s>,
        search: &Search,
    ) -> Result<IndexPlan<'s>, &'static str> {
        if self.loops.is_empty() {
            return Err("it runs once, so an index would not repay its making");
        }
        if self.flavour.trace && !crate::plan::cannot_fail(list) {
            return Err("a trace shows how the list is worked out each time");
        }
        let reads = [self.facts.reads(list), self.reads_beside(probe.unknown.value, source)];
        let depths = reads.iter().map(|reads| {
            self.outermost_lasting(reads).filter(|_| !self.is_disturbed(reads, &search.writes))
        });
        let depth = depths.collect::<Option<Vec<_>>>().and_then(|depths| depths.into_iter().max());
        let depth = depth
            .ok_or("the list, or its side of the equality, may change from one pass to the next")?;
        let is_now =
            matches!(probe.knowns[..], [known] if matches!(known.value.kind, ExprKind::Now));
        let ticking = self
            .timeline
            .as_ref()
            .map(|timeline| timeline.depth)
            .filter(|&ticking| is_now && depth <= ticking);
        Ok(IndexPlan {
            source,
            list,
            probe,
            depth: ticking.unwrap_or(depth),
            follows_ticks: ticking.is_some(),
        })
    }

    /// Lowers the head of a loop over the candidates, and gives the list and each one's position.
    pub(super) fn open_index(
        &mut self,
        plan: &IndexPlan<'s>,
        opened: &mut Opened,
        empty: Label,
        start: &dyn Fn(&mut Self),
    ) -> (Reg, Reg) {
        let key_cells = self.cells(&plan.probe.unknown.value.ty);
        let entry = Cell::List(self.layouts.intern([&key_cells[..], &[Cell::Int]].concat()));
        let cells = [Cell::Int, self.cell(&plan.list.ty), entry];
        let [status, list, entries] = cells.map(|cell| self.lasting_register(plan, cell, UNBUILT));
        let index = Index { status, list, entries, key_cells };
        let due = self.lasting_register(plan, Cell::Int, i64::MIN);
        let cursor = self.lasting_register(plan, Cell::Int, 0);
        self.out.code.caches.push(Cache { status, contents: vec![list, entries, due, cursor] });
        if plan.follows_ticks {
            self.out.jump_if(Relation::Less, self.now, due, empty);
        }
        let (built, scan, ready) = (self.out.label(), self.out.label(), self.out.label());
        self.out.jump_if_is(status, USABLE, built);
        self.out.jump_if_is(status, UNUSABLE, scan);
        self.build_index(plan, &index, scan);
        self.out.place(built);
        let (first, end) = match plan.follows_ticks {
            true => self.follow_ticks(plan, &index, cursor, due),
            false => self.halve(plan, &index, scan),
        };
        let is_narrowed = self.out.variable_at(1);
        self.out.jump(ready);
        self.out.place_detour(scan);
        self.out.set(is_narrowed, 0);
        self.out.set(first, 0);
        self.out.emit(Op::Load { dst: end, base: list, offset: 0 });
        self.out.place(ready);
        self.out.jump_if(Relation::AtMost, end, first, empty);
        start(self);
        let last = self.out.offset(end, -1);
        let counter = self.count_from(first, last, opened);
        let (position, placed) = (self.out.variable(counter), self.out.label());
        self.out.jump_if_is(is_narrowed, 0, placed);
        let key_width = index.key_cells.len() as u32;
        self.scatter(
            Location::item(entries, counter, key_width + 1).part(key_width, 1),
            &[Val::word(position)],
        );
        self.out.place(placed);
        (list, position)
    }

    fn lasting_register(&mut self, plan: &IndexPlan<'_>, cell: Cell, first_value: i64) -> Reg {
        let reg = self.out.register(cell);
        self.out.set_in(self.loops[plan.depth].before, reg, first_value);
        reg
    }

    fn build_index(&mut self, plan: &IndexPlan<'s>, index: &Index, unusable: Label) {
        let (source, span) = (plan.source, plan.source.span);
        let list = self.unobserved(|this| this.expr(plan.list));
        self.out.copy(index.list, list.reg);
        self.out.set(index.status, UNUSABLE);
        let Cell::List(entry) = self.out.code.cells[index.entries as usize] else { return };
        let len = Val::word(self.out.len(index.list));
        let site = self.site(span, crate::ir::Failure::Fault, Vec::new());
        self.apply_into(Val::word(index.entries), Operation::NewList(entry), &[len], site);
        let item_ty = &self.script[source.item].ty;
        self.speculate(unusable, |this| {
            this.each_index(index.list, span, &mut |this, position| {
                let at = Location::item(index.list, position, this.width(item_ty));
                let value = this.load(at, item_ty);
                this.names
                    .bind(source.item, Binding::Item { value, list: index.list, index: position });
                source
                    .key
                    .into_iter()
                    .for_each(|key| this.names.bind(key, Binding::Value(Val::word(position))));
                let key = this.expr(plan.probe.unknown.value);
                if plan.probe.has_sum() {
                    this.small(key.reg);
                }
                this.push(index.entries, &[key, Val::word(position)], span);
            });
        });
        let key = self.layouts.intern(index.key_cells.clone());
        self.update(index.entries, Operation::SortBy(entry, vec![(key, false)]), &[], span);
        self.out.set(index.status, USABLE);
    }

    fn key_at(&mut self, index: &Index, position: Reg) -> Val {
        self.load_words(
            Location::item(index.entries, position, index.key_cells.len() as u32 + 1),
            &index.key_cells,
        )
    }

    /// Moves `position` on until it comes to `len`, or to a key that compares so with `value`.
    fn advance_until(
        &mut self,
        index: &Index,
        position: Reg,
        len: Reg,
        stops: Comparison,
        value: Val,
        span: crate::source::Span,
    ) {
        let (to, done) = (self.out.here(), self.out.label());
        self.out.jump_if(Relation::AtMost, len, position, done);
        let key = self.key_at(index, position);
        self.jump_on(stops, key, value, done, span);
        self.out.increment(position);
        self.emit_metered(Op::Loop { to, cost: 0 }, span);
        self.out.place(done);
    }

    /// The entries of this tick, from the first to one past the last. It notes when the next is due.
    fn follow_ticks(
        &mut self,
        plan: &IndexPlan<'s>,
        index: &Index,
        cursor: Reg,
        due: Reg,
    ) -> (Reg, Reg) {
        let (now, span) = (Val::word(self.now), plan.source.span);
        let len = self.out.len(index.entries);
        self.advance_until(index, cursor, len, Comparison::GreaterOrEqual, now, span);
        let (first, end) = (self.out.variable(cursor), self.out.variable(cursor));
        self.advance_until(index, end, len, Comparison::Greater, now, span);
        let is_delayed = self.firing.as_ref().is_some_and(|firing| firing.is_delayed);
        if self.loops.len() == plan.depth + 1 && !is_delayed {
            // This runs at most once a tick, so these entries will not be wanted again.
            self.out.copy(cursor, end);
        }
        let done = self.out.label();
        self.out.set(due, i64::MAX);
        self.out.jump_if(Relation::AtMost, len, cursor, done);
        let key = self.key_at(index, cursor);
        self.out.copy(due, key.reg);
        self.out.place(done);
        (first, end)
    }

    /// The entries whose key solves the equality, from the first to one past the last.
    fn halve(&mut self, plan: &IndexPlan<'s>, index: &Index, scan: Label) -> (Reg, Reg) {
        let span = plan.source.span;
        let wanted = self.speculate(scan, |this| this.solve(&plan.probe));
        let (low, len, two) =
            (self.out.variable_at(0), self.out.len(index.entries), self.out.int(2));
        let high = self.out.variable(len);
        let (to, upper, again, done) =
            (self.out.here(), self.out.label(), self.out.label(), self.out.label());
        self.out.jump_if(Relation::AtMost, high, low, done);
        let sum = self.int_arithmetic(Arithmetic::Add, low, high, span, Vec::new());
        let middle = self.int_arithmetic(Arithmetic::FloorDivide, sum, two, span, Vec::new());
        let key = self.key_at(index, middle);
        self.jump_on(Comparison::Less, key, wanted, upper, span);
        self.out.copy(high, middle);
        self.out.jump(again);
        self.out.place(upper);
        self.out.emit(Op::Offset { dst: low, src: middle, by: 1 });
        self.out.place(again);
        self.emit_metered(Op::Loop { to, cost: 0 }, span);
        self.out.place(done);
        self.advance_until(index, high, len, Comparison::NotEqual, wanted, span);
        (low, high)
    }
}
