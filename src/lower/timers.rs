//! The names of `after` blocks.
//!
//! A map for each type of key says which block in the timeline's queue has that name now. One that
//! is replaced or cancelled stays in the queue until it is due, or the queue is swept.

use std::rc::Rc;

use super::Lowerer;
use super::names::Binding;
use super::place::{Place, Purpose};
use super::value::Val;
use crate::check::tree::{Arithmetic, Expr, Timer, VarId, VarKind};
use crate::runtime::{Cell, Operation};
use crate::source::Span;
use crate::ssa::{Block, Condition, Op, Trace, Value};
use crate::types::Type;

/// A key's value is the tick at which its block was scheduled, its delay, and its place in line.
/// Their sum may not fit an Int. The place is 0 where there is no block.
const TIMER: [Cell; 3] = [Cell::Int; 3];

/// A map of up to so many keys keeps those that have no block. A tick that starts or ends a timer
/// then changes only numbers, which time skipping can follow.
const MAX_KEPT_KEYS: i64 = 64;

impl<'s> Lowerer<'s> {
    /// Starts a timeline with no names taken.
    pub(super) fn clear_timers(&mut self) {
        let vars = (0..).map(VarId).zip(&self.script.vars);
        for (var, declared) in vars.filter(|(_, it)| it.kind == VarKind::Timers) {
            let (empty, cells) = (self.zeros(&declared.ty), self.cells(&declared.ty));
            let home = self.local(&cells, Some(var));
            self.assign(home, &empty);
            self.scope.bind(var, Binding::Place(Rc::new(Place::new(var, home, declared))));
        }
    }

    /// The start, delay and place of the block with this name. Without one it goes on at `none`.
    fn find_timer(&mut self, table: Value, key: &Val, none: Block, span: Span) -> [Value; 3] {
        let at = self.value_at(table, key, none, span);
        let timer = self.load_cells(&at, &TIMER).values();
        self.out.jump_if_is(timer[2], 0, none);
        [timer[0], timer[1], timer[2]]
    }

    fn time_left(&mut self, table: Value, key: &Val, none: Block, span: Span) -> Val {
        let [start, delay, _] = self.find_timer(table, key, none, span);
        let passed = self.on_ints(Arithmetic::Subtract, self.now(), start, span);
        self.on_ints(Arithmetic::Subtract, delay, passed, span).into()
    }

    pub(super) fn ticks_left(
        &mut self,
        [key, table]: [&'s Expr; 2],
        missing: Option<Block>,
        span: Span,
    ) -> Val {
        let (key, table) = (self.expr(key), self.expr(table));
        let none = self.on_nothing(missing, span, "no `after` block with this name is waiting");
        self.time_left(table.first(), &key, none, span)
    }

    /// Counts and traces the block that loses its name: to one with this delay, or with -1 to none.
    fn note_replacement(&mut self, timer: &Timer, key: &Val, delay: Value, span: Span) {
        let (before, none, table) = (self.flag(-1), self.out.label(), self.read(timer.table));
        if self.is_traced() {
            let left = self.time_left(table.first(), key, none, span);
            self.assign(before, &left);
        } else {
            self.find_timer(table.first(), key, none, span);
        }
        self.timeline.as_ref().map(|it| it.dropped).into_iter().for_each(|it| self.increment(it));
        self.out.place(none);
        let before = self.get(before).first();
        self.trace(span, |shown| Trace::Timer {
            key: shown.typed(key, &timer.key.ty),
            ticks_left: [before, delay].map(|it| shown.word(it)),
        });
    }

    fn timer_place(&mut self, table: VarId, key: &Val, span: Span) -> Place {
        let (Binding::Place(map), Type::Map(_, ty)) =
            (self.scope.of(table), &self.script[table].ty)
        else {
            unreachable!("each timeline starts with its timers")
        };
        Place::clone(map).value_of(key.clone(), span, ty, span)
    }

    /// Gives a name to the block with this delay and place in line, and gives the key's value.
    pub(super) fn start_timer(
        &mut self,
        timer: &'s Timer,
        delay: Value,
        place: Value,
        span: Span,
    ) -> Val {
        let key = self.expr(&timer.key);
        self.note_replacement(timer, &key, delay, span);
        let (value, mut entry) =
            (self.val_of(&[self.now(), delay, place]), self.timer_place(timer.table, &key, span));
        entry.default = Some(self.zeros(&entry.ty));
        let trail = self.locate(&entry, Purpose::Write, None);
        self.store(&trail, &value, span);
        key
    }

    pub(super) fn cancel(&mut self, timer: &'s Timer, span: Span) {
        let (key, none) = (self.expr(&timer.key), self.out.int(-1));
        self.note_replacement(timer, &key, none, span);
        self.end_timer(timer.table, &key, span);
    }

    /// Leaves a name with no block.
    pub(super) fn end_timer(&mut self, table: VarId, key: &Val, span: Span) {
        let (entry, [many, done]) =
            (self.timer_place(table, key, span), [(); 2].map(|()| self.out.label()));
        let map = self.get(entry.home).first();
        let count = self.out.len(map);
        self.out.jump_unless_within(count, (0, MAX_KEPT_KEYS), many);
        let (trail, nothing) =
            (self.locate(&entry, Purpose::Read, Some(done)), self.zeros(&entry.ty));
        self.store(&trail, &nothing, span);
        self.out.jump(done);
        self.out.place(many);
        self.update(entry.home, Op::Apply(Operation::Delete(self.cell_of(map))), key, span);
        self.out.place(done);
    }

    /// Goes on at `dropped` unless the block with this place in line still has its name.
    pub(super) fn jump_if_dropped(
        &mut self,
        table: VarId,
        key: &Val,
        place: Value,
        dropped: Block,
        span: Span,
    ) {
        let table = self.read(table).first();
        let [_, _, holder] = self.find_timer(table, key, dropped, span);
        self.out.branch(Condition::Equal, false, &[holder, place], dropped);
    }
}
