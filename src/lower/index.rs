//! A list that stays the same through a loop is sorted once by one side of an equality. Its matches
//! are then found by halving, or, where the other side is `now`, by a cursor that follows the ticks.

use super::Lowerer;
use super::builder::Counted;
use super::names::Binding;
use super::value::{Home, Location, Val};
use crate::check::tree::{Arithmetic, Comparison};
use crate::plan::{IndexPlan, Probe, SAFE_MAGNITUDE, Term, Usage};
use crate::runtime::{Cell, Operation};
use crate::source::Span;
use crate::ssa::{Block, Cache, Class, Op, Value};
use crate::types::Type;

/// Until it has one of these, a status is 0, and the index is still to be made.
const USABLE: i64 = 1;
/// A key failed, so the plain reading must meet that failure for itself.
const UNUSABLE: i64 = 2;

/// Each key with its item's position, in order.
struct Entries {
    list: Value,
    key_cells: Vec<Cell>,
    span: Span,
}

impl<'s> Lowerer<'s> {
    /// A variable of a plan's. A slice has them in the frame, to leave them out of its states.
    pub(super) fn plan_variable(&mut self, cell: Cell) -> Home {
        if self.flavour.aim.is_some() {
            self.slots(&[cell], Class::Variable)
        } else {
            self.local(&[cell], None)
        }
    }

    pub(super) fn note_cache(&mut self, status: Home, contents: &[Home]) {
        let contents = contents.iter().map(|home| home.words.start).collect();
        let cache = self.flavour.aim.map(|_| Cache { status: status.words.start, contents });
        self.module.interface.caches.extend(cache);
    }

    /// One that starts at zero before the loop at this depth.
    pub(super) fn lasting(&mut self, depth: usize, cell: Cell) -> Home {
        let home = self.plan_variable(cell);
        self.clear_in(self.preheaders[depth], home, &[cell]);
        home
    }

    /// Lowers the head of a loop over the candidates, and gives the list and each one's position.
    pub(super) fn open_index(
        &mut self,
        plan: &IndexPlan<'s>,
        usage: &Usage,
        empty: Block,
    ) -> (Counted, Value, Value) {
        let (key_cells, span) = (self.cells(&plan.probe.unknown.value.ty), plan.source.span);
        let entry = self.module.layouts_mut().intern([&key_cells[..], &[Cell::Int]].concat());
        let cells = [Cell::Int, self.cell(&plan.list.ty), Cell::List(entry), Cell::Int, Cell::Int];
        let [status, list, sorted, cursor, due] = cells.map(|cell| self.lasting(plan.depth, cell));
        self.note_cache(status, &[list, sorted, cursor, due]);
        if plan.follows_ticks {
            let current = self.out.enter(self.preheaders[plan.depth]);
            self.set(due, i64::MIN);
            self.out.enter(current);
            let due = self.get(due).first();
            self.out.jump_if_less(self.now(), due, empty);
        }
        let [built, scan, ready, placed] = [(); 4].map(|()| self.out.label());
        self.jump_if_holds(status, USABLE, built);
        self.jump_if_holds(status, UNUSABLE, scan);
        self.set(status, UNUSABLE);
        self.build_index(plan, list, sorted, scan);
        self.set(status, USABLE);
        self.out.place(built);
        let entries = Entries { list: self.get(sorted).first(), key_cells, span };
        let (first, end) = match plan.follows_ticks {
            true => self.follow_ticks(plan, &entries, cursor, due),
            false => self.halve(&plan.probe, &entries, scan),
        };
        let is_narrowed = self.flag(1);
        self.out.jump(ready);
        self.out.place(scan);
        let all = self.get(list).first();
        let len = self.out.len(all);
        [is_narrowed, first].into_iter().for_each(|home| self.set(home, 0));
        self.assign(end, &len.into());
        self.out.place(ready);
        let [first, end, list, sorted] =
            [first, end, list, sorted].map(|home| self.get(home).first());
        self.out.jump_unless_less(first, end, empty);
        let last = self.out.offset(end, -1);
        let counted = self.count_from(Some(first), last, usage);
        let (position, width) =
            (self.variable(&counted.counter.into()), entries.key_cells.len() as u32);
        self.jump_if_holds(is_narrowed, 0, placed);
        let listed = self
            .load(&Location::item(sorted, counted.counter, width + 1).part(width, 1), &Type::Int);
        self.assign(position, &listed);
        self.out.place(placed);
        (counted, list, self.get(position).first())
    }

    fn build_index(&mut self, plan: &IndexPlan<'s>, home: Home, sorted: Home, unusable: Block) {
        let (source, span) = (plan.source, plan.source.span);
        let value = self.unobserved(|this| this.expr(plan.list));
        self.assign(home, &value);
        let (list, none) = (self.get(home).first(), self.get(sorted).first());
        let cell @ Cell::List(entry) = self.cell_of(none) else { return };
        let len = self.out.len(list);
        let entries =
            self.perform(Op::Apply(Operation::NewList(entry)), &[len], &[cell], span, &[]);
        let entries = self.variable(&entries);
        self.speculate(unusable, |this| {
            this.each_rank(list, span, &mut |this, index| {
                this.scope.bind(source.item, Binding::Item { list, index, copy: None });
                source.key.into_iter().for_each(|key| this.bind(key, index.into()));
                let key = this.expr(plan.probe.unknown.value);
                if plan.probe.has_sum() {
                    this.small(key.first());
                }
                this.update(entries, Op::Push, &Val::joined([&key, &index.into()]), span);
            });
        });
        let order = vec![(self.layout(&plan.probe.unknown.value.ty), false)];
        self.update(entries, Op::Apply(Operation::SortBy(entry, order)), &Val::default(), span);
        let entries = self.get(entries);
        self.assign(sorted, &entries);
    }

    fn key_at(&mut self, entries: &Entries, position: Value) -> Val {
        let at = Location::item(entries.list, position, entries.key_cells.len() as u32 + 1);
        self.load_cells(&at, &entries.key_cells)
    }

    /// Moves `position` on until it comes to the end, or to a key that compares so with `value`.
    fn advance_until(&mut self, entries: &Entries, position: Home, stops: Comparison, value: &Val) {
        let (len, again, done) = (self.out.len(entries.list), self.out.here(), self.out.label());
        let at = self.get(position).first();
        self.out.jump_unless_less(at, len, done);
        let key = self.key_at(entries, at);
        self.jump_on(stops, &key, value, done, entries.span);
        self.increment(position);
        self.loop_back(again, entries.span);
        self.out.place(done);
    }

    /// The entries of this tick, from the first to one past the last. It notes when the next is due.
    fn follow_ticks(
        &mut self,
        plan: &IndexPlan<'s>,
        entries: &Entries,
        cursor: Home,
        due: Home,
    ) -> (Home, Home) {
        let now = self.now().into();
        self.advance_until(entries, cursor, Comparison::GreaterOrEqual, &now);
        let mut next = self.get(cursor);
        let (first, end) = (self.variable(&next), self.variable(&next));
        self.advance_until(entries, end, Comparison::Greater, &now);
        let is_delayed = self.firing.as_ref().is_some_and(|firing| firing.is_delayed);
        if self.scope.loops.len() == plan.depth + 1 && !is_delayed {
            // This runs at most once a tick, so these entries will not be wanted again.
            next = self.get(end);
            self.assign(cursor, &next);
        }
        let (len, done) = (self.out.len(entries.list), self.out.label());
        self.set(due, i64::MAX);
        self.out.jump_unless_less(next.first(), len, done);
        let key = self.key_at(entries, next.first());
        self.assign(due, &key);
        self.out.place(done);
        (first, end)
    }

    /// The entries whose key solves the equality, from the first to one past the last.
    fn halve(&mut self, probe: &Probe<'s>, entries: &Entries, scan: Block) -> (Home, Home) {
        let (wanted, span) = (self.speculate(scan, |this| this.solve(probe)), entries.span);
        let (len, two) = (self.out.len(entries.list), self.out.int(2));
        let (low, high) = (self.flag(0), self.variable(&len.into()));
        let (head, [upper, again, done]) = (self.out.here(), [(); 3].map(|()| self.out.label()));
        let ends = [low, high].map(|end| self.get(end).first());
        self.out.jump_unless_less(ends[0], ends[1], done);
        let sum = self.on_ints(Arithmetic::Add, ends[0], ends[1], span);
        let middle = self.on_ints(Arithmetic::FloorDivide, sum, two, span);
        let key = self.key_at(entries, middle);
        self.jump_on(Comparison::Less, &key, &wanted, upper, span);
        self.assign(high, &middle.into());
        self.out.jump(again);
        self.out.place(upper);
        let above = self.out.offset(middle, 1);
        self.assign(low, &above.into());
        self.out.place(again);
        self.loop_back(head, span);
        self.out.place(done);
        self.advance_until(entries, high, Comparison::NotEqual, &wanted);
        (low, high)
    }

    /// A term, which while speculating must be too small to overflow any sum.
    pub(super) fn small(&mut self, value: Value) -> Value {
        if let Some(fallback) = self.fallback {
            self.out.jump_unless_within(value, (-SAFE_MAGNITUDE, SAFE_MAGNITUDE), fallback);
        }
        value
    }

    pub(super) fn small_terms(&mut self, terms: &[Term<'s>]) -> Vec<(Value, bool)> {
        let value = |term: &Term<'s>| {
            let value = self.expr(term.value).first();
            (self.small(value), term.negative)
        };
        terms.iter().map(value).collect()
    }

    /// What a term with this sign must be for it and the `knowns` to add up to zero.
    pub(super) fn balance(
        &mut self,
        negative: bool,
        knowns: &[(Value, bool)],
        span: Span,
    ) -> Value {
        let (mut ordered, zero) = (knowns.to_vec(), self.out.int(0));
        ordered.sort_by_key(|&(_, sign)| sign == negative);
        ordered.into_iter().fold(zero, |total, (value, sign)| {
            self.on_ints(
                if sign == negative { Arithmetic::Subtract } else { Arithmetic::Add },
                total,
                value,
                span,
            )
        })
    }

    /// What the unknown must be.
    pub(super) fn solve(&mut self, probe: &Probe<'s>) -> Val {
        if !probe.has_sum() {
            return self.expr(probe.knowns[0].value);
        }
        let knowns = self.small_terms(&probe.knowns);
        self.balance(probe.unknown.negative, &knowns, probe.unknown.value.span).into()
    }
}
