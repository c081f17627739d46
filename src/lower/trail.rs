//! Follows a place from its root, and makes the root's new value when the place is written.

use super::Lowerer;
use super::place::{Doubt, Place, Purpose, Step, Way};
use super::value::{Home, Location, Val};
use crate::runtime::{Cell, Operation};
use crate::source::Span;
use crate::ssa::{Block, Failure, Field, Inst, Interval, Op, Value};
use crate::types::Type;

/// One collection on the way to a place, and where in it the way goes on.
#[derive(Clone, Copy)]
struct Level {
    cell: Cell,
    index: Value,
    field: Field,
}

/// A place whose every index and key has been checked.
pub struct Trail {
    /// Where its value is, until something is written.
    pub at: Location,
    /// Holds the first collection, or else the value itself.
    home: Home,
    levels: Vec<Level>,
}

impl Lowerer<'_> {
    pub(super) fn locate(
        &mut self,
        place: &Place,
        purpose: Purpose,
        missing: Option<Block>,
    ) -> Trail {
        let mut trail =
            Trail { at: Location::Home(place.home), home: place.home, levels: Vec::new() };
        let mut holder = &place.root_ty;
        for (depth, step) in place.steps.iter().enumerate() {
            let width = self.width(&step.ty);
            trail.at = match (&step.way, place.default.as_ref().filter(|_| depth == 0)) {
                (Way::Field { offset, .. }, _) => trail.at.part(*offset, width),
                (Way::Item { index, doubt }, _) => {
                    let list = self.load(&trail.at, holder).first();
                    self.check_item(list, *index, *doubt, missing, step.span);
                    Location::item(list, *index, width)
                }
                (_, Some(default)) if purpose == Purpose::Write => {
                    self.ensure_key(&trail, step, default)
                }
                (_, Some(default)) => self.read_or_default(place.home, holder, step, default),
                (_, None) => {
                    let map = self.load(&trail.at, holder).first();
                    self.locate_key(map, holder, step, missing)
                }
            };
            match trail.at {
                Location::Home(home) => trail.home = home,
                Location::Heap { collection, index, field } => {
                    let is_same_level = matches!(step.way, Way::Field { .. });
                    trail.levels.pop_if(|_| is_same_level);
                    trail.levels.push(Level { cell: self.cell_of(collection), index, field });
                }
                Location::Values(_) => {}
            }
            holder = &step.ty;
        }
        trail
    }

    fn check_item(
        &mut self,
        list: Value,
        index: Value,
        doubt: Doubt,
        missing: Option<Block>,
        span: Span,
    ) {
        match doubt {
            Doubt::None => {}
            Doubt::Written(spans) => {
                let len = self.out.len(list);
                self.check_index(len, index, spans, missing, span);
            }
            Doubt::Cell { is_row } => {
                let len = self.out.len(list);
                self.check_coordinate(len, index, is_row, missing, span);
            }
            Doubt::Neighbour(by) => self.check_neighbour(list, index, by, missing, span),
        }
        // The index may have come from a save.
        if self.flavour.resumes && matches!(doubt, Doubt::None | Doubt::Neighbour(_)) {
            self.check_item(list, index, Doubt::Written([span; 2]), missing, span);
        }
    }

    pub(super) fn locate_key(
        &mut self,
        map: Value,
        ty: &Type,
        step: &Step,
        missing: Option<Block>,
    ) -> Location {
        let (Way::Key { key, span, .. }, Some(key_ty)) = (&step.way, ty.item()) else {
            unreachable!("a map is entered by a key")
        };
        let absent = missing.unwrap_or_else(|| {
            self.failure(step.span, Failure::NoKey, &[key.shown(*span, key_ty)])
        });
        self.value_at(map, key, absent, step.span)
    }

    fn read_or_default(&mut self, home: Home, ty: &Type, step: &Step, default: &Val) -> Location {
        let (merged, done, map) =
            (self.variable(default), self.out.label(), self.get(home).first());
        let found = self.locate_key(map, ty, step, Some(done));
        let value = self.load(&found, &step.ty);
        self.assign(merged, &value);
        self.out.place(done);
        Location::Values(self.get(merged))
    }

    /// A step's key. One that is in its map already keeps the bounds, so any key may be checked.
    pub(super) fn bounded_key<'p>(&mut self, step: &'p Step) -> &'p Val {
        let Way::Key { key, span, shapes } = &step.way else {
            unreachable!("a map is entered by a key")
        };
        shapes.iter().for_each(|shape| self.check_bounds(key, shape, "this key", *span));
        key
    }

    /// Adds a step's key, with this value, to the map at a trail unless it is there.
    pub(super) fn ensure_key(&mut self, map: &Trail, step: &Step, value: &Val) -> Location {
        let (key, mut found) = (self.bounded_key(step), None);
        let cell = Cell::Map(self.layout_of(key), self.layout_of(value));
        self.rewrite(map, cell, step.span, |this, map| {
            let args = Val::joined([&map.into(), key, value]).values();
            let entry = this
                .perform(
                    Op::Apply(Operation::Entry(cell)),
                    &args,
                    &[cell, Cell::Int],
                    step.span,
                    &[],
                )
                .values();
            this.out.function[entry[1]].declared = Interval { low: 1, ..Interval::LENGTH };
            found = Some(Location::entry(entry[0], entry[1]).part(key.width(), 0));
            entry[0]
        });
        found.expect("a rewrite makes its change")
    }

    pub(super) fn store(&mut self, trail: &Trail, value: &Val, span: Span) {
        let Some((last, outer)) = trail.levels.split_last() else {
            return self.assign(trail.home, value);
        };
        let parts = Val::joined([&last.index.into(), value]);
        self.rewrite_through(trail.home, outer, last.cell, span, |this, collection| {
            this.changed(Op::Store(last.field), collection, &parts, span)
        });
    }

    /// Replaces the text or collection at a trail with what `change` makes of it, without a loop.
    pub(super) fn rewrite(
        &mut self,
        trail: &Trail,
        cell: Cell,
        span: Span,
        change: impl FnOnce(&mut Self, Value) -> Value,
    ) {
        self.rewrite_through(trail.home, &trail.levels, cell, span, change);
    }

    fn rewrite_through(
        &mut self,
        home: Home,
        levels: &[Level],
        cell: Cell,
        span: Span,
        change: impl FnOnce(&mut Self, Value) -> Value,
    ) {
        self.circumstances.is_rewriting = true;
        let (mut inner, mut opened) = (self.take(home).first(), Vec::new());
        for (level, cell) in
            levels.iter().zip(levels.iter().skip(1).map(|it| it.cell).chain([cell]))
        {
            let parts = self
                .perform(
                    Op::Open(level.field),
                    &[inner, level.index],
                    &[level.cell, cell],
                    span,
                    &[],
                )
                .values();
            opened.push(parts[0]);
            inner = parts[1];
        }
        inner = change(self, inner);
        for (level, outer) in levels.iter().zip(opened).rev() {
            let closed = self.out.function.new_value(self.out.function.kind(outer));
            self.out.add(Inst::new(
                Op::Store(level.field),
                &[outer, level.index, inner],
                &[closed],
            ));
            inner = closed;
        }
        self.assign(home, &inner.into());
        self.circumstances.is_rewriting = false;
    }
}
