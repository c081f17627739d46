//! The effects that change a place: `=`, `+=` and its kin, and `remove`.

use super::Lowerer;
use super::collection::Items;
use super::place::{Clamp, Doubt, Place, Purpose, Way};
use super::value::{Home, Location, Val};
use crate::check::tree::{Arithmetic, Expr, ExprKind, Link, is_same_path, root_of};
use crate::runtime::Operation;
use crate::source::Span;
use crate::ssa::{Block, Failure, Op, Trace, Value, Words};
use crate::types::{Bounds, Shape, Type};

/// The trace shows a collection up to this long whole, and of a longer one what came or went.
const MAX_SHOWN_WHOLE: i64 = 64;

impl<'s> Lowerer<'s> {
    /// Lowers `change` for the place that `target` names, unless a `?.` in it finds nothing.
    fn changing(&mut self, target: &'s Expr, change: impl FnOnce(&mut Self, &Place)) {
        let done = self.out.label();
        let input = |root| self.script.inputs.iter().position(|input| input.var == root);
        if self.circumstances.in_sample
            && let Some(index) = root_of(target).and_then(input)
        {
            self.jump_if_holds(
                Home::in_frame(Words::one(self.module.interface.input_pins[index])),
                1,
                done,
            );
        }
        let place = self.resolve(target, Some(done));
        change(self, &place);
        self.out.place(done);
    }

    pub(super) fn write(
        &mut self,
        target: &'s Expr,
        operator: Option<Arithmetic>,
        value: &'s Expr,
        span: Span,
    ) {
        let is_number = target.ty.has_arithmetic();
        self.changing(target, |this, place| match (operator, &value.kind) {
            (Some(operator), _) if !is_number => {
                let items = this.operand_items(operator, &place.ty, value);
                this.write_items(place, operator, &items, span)
            }
            (None, ExprKind::Chain(first, links))
                if !is_number && this.extend(place, target, first, links, span) => {}
            _ => this.write_value(place, target, operator, value, span),
        });
    }

    /// Lowers `P = P + xs` and `P = (P ?? []) + xs` as `+=` would be, since `P` need not be copied.
    /// It says whether the write was one of those.
    fn extend(
        &mut self,
        place: &Place,
        target: &Expr,
        first: &'s Expr,
        links: &'s [Link],
        span: Span,
    ) -> bool {
        let [Link { operator, operand, .. }] = links else { return false };
        // A trace and a broken bound would each be told in other words.
        let is_unseen = !self.flavour.trace
            && !place.shapes.iter().any(Shape::has_bounds)
            && place.default.is_none();
        let fallback = match (&first.kind, place.steps.last()) {
            _ if is_same_path(target, first)
                && (is_unseen || matches!(target.kind, ExprKind::Var(_))) =>
            {
                // A missing item is reported where it is read.
                self.access(first, None);
                None
            }
            (ExprKind::Fallback(options), Some(step))
                if is_unseen && matches!(step.way, Way::Key { .. }) =>
            {
                match &options[..] {
                    [
                        Expr { kind: ExprKind::Catch(read), .. },
                        empty @ Expr { kind: ExprKind::Constant(_), .. },
                    ] if is_same_path(target, read) => Some((step, self.expr(empty))),
                    _ => return false,
                }
            }
            _ => return false,
        };
        let items = self.operand_items(*operator, &place.ty, operand);
        if let Some((step, empty)) = fallback {
            let map = self.locate(&place.parent(), Purpose::Write, None);
            self.ensure_key(&map, step, &empty);
        }
        self.write_items(place, *operator, &items, span);
        true
    }

    fn write_value(
        &mut self,
        place: &Place,
        target: &Expr,
        operator: Option<Arithmetic>,
        expr: &'s Expr,
        span: Span,
    ) {
        let (mut value, ends) = (self.expr(expr), self.ends_for(place));
        let Some(operator) = operator else {
            value = self.admit(place, value, ends, span);
            self.replace(place, &value, span);
            return self.report_change(place, &value, span);
        };
        let trail = self.locate(place, Purpose::Write, None);
        let old = self.load_declared(&trail.at, &self.declared(target));
        self.trace_write(span, |shown| Trace::Before(shown.typed(&old, &place.ty)));
        let shown = [old.of(target), value.of(expr)];
        value = self.on_numbers(operator, [old, value], &place.ty, span, &shown);
        if place.ty == Type::Number {
            value = self.widen(value);
        }
        value = self.admit(place, value, ends, span);
        self.store(&trail, &value, span);
        self.report_change(place, &value, span);
    }

    fn report_change(&mut self, place: &Place, value: &Val, span: Span) {
        self.trace_write(span, |shown| Trace::Changed {
            place: place.name(shown),
            to: Some(shown.typed(value, &place.ty)),
        });
    }

    fn report_before(&mut self, at: &Location, ty: &Type, span: Span) {
        if self.traces_writes() {
            let old = self.load(at, ty);
            self.trace_write(span, |shown| Trace::Before(shown.typed(&old, ty)));
        }
    }

    fn ends_for(&mut self, place: &Place) -> Option<[Option<Val>; 2]> {
        match place.clamp.clone()? {
            Clamp::Ends(ends) => Some(ends),
            Clamp::OfField(id, index) => {
                let at = self.locate(&place.parent(), Purpose::Read, None).at;
                let record = self.load(&at, &Type::Record(id));
                let range = self.script.field_values[id.0 as usize][index].clamp.as_ref()?;
                Some(self.field_clamp_ends(id, &record, range, &place.ty))
            }
        }
    }

    /// Clamps a value for a place, and then checks its bounds.
    fn admit(
        &mut self,
        place: &Place,
        mut value: Val,
        ends: Option<[Option<Val>; 2]>,
        span: Span,
    ) -> Val {
        if let Some(ends) = ends {
            self.trace_write(span, |shown| Trace::Unclamped(shown.typed(&value, &place.ty)));
            value = self.clamp(value, &ends, span);
        }
        for shape in place.shapes.iter().filter(|shape| shape.has_bounds()) {
            self.check_bounds(&value, shape, &self.subject(place), span);
        }
        value
    }

    fn subject(&self, place: &Place) -> String {
        let names = place.steps.iter().rev().filter_map(|step| match &step.way {
            Way::Field { name, .. } => name.as_ref().map(Some),
            _ => Some(None),
        });
        match names.enumerate().find_map(|(depth, name)| Some((depth, name?))) {
            Some((0, name)) => format!("`{name}`"),
            Some((_, name)) => format!("an item of `{name}`"),
            None if place.steps.is_empty() => format!("`{}`", self.script[place.root].name),
            None => format!("an item of `{}`", self.script[place.root].name),
        }
    }

    /// `=`, which may add a key to a map.
    fn replace(&mut self, place: &Place, value: &Val, span: Span) {
        let Some(step) = place.steps.last().filter(|step| matches!(step.way, Way::Key { .. }))
        else {
            let trail = self.locate(place, Purpose::Write, None);
            self.report_before(&trail.at, &place.ty, span);
            self.store(&trail, value, span);
            return self.note_replaced(place);
        };
        let holder = place.parent();
        let (trail, cell) = (self.locate(&holder, Purpose::Write, None), self.cell(&holder.ty));
        if self.traces_writes() {
            let is_new = self.out.label();
            let old = self.locate(place, Purpose::Read, Some(is_new)).at;
            self.report_before(&old, &place.ty, span);
            self.out.place(is_new);
        }
        let entry = Val::joined([self.bounded_key(step), value]);
        self.rewrite(&trail, cell, span, |this, map| {
            this.changed(Op::Apply(Operation::Put(cell)), map, &entry, step.span)
        });
    }

    /// `+=` or `-=` on a collection or text.
    fn write_items(&mut self, place: &Place, operator: Arithmetic, items: &Items, span: Span) {
        let adds = operator == Arithmetic::Add;
        for shape in place.shapes.iter().filter(|shape| adds && shape.has_bounds()) {
            let (Shape::List(item, _) | Shape::Set(item)) = shape else { continue };
            let subject = format!("an item of {}", self.subject(place));
            match items {
                Items::Each(items) => {
                    items.iter().for_each(|one| self.check_bounds(one, item, &subject, span))
                }
                Items::All(list) => {
                    self.check_bounds(list, &Shape::List(item.clone(), Bounds::ANY), &subject, span)
                }
            }
        }
        let listed = |_: &mut Self, _| {
            if let Items::All(list) = items { list.clone() } else { Val::default() }
        };
        self.resize(place, adds, span, listed, |this, collection| {
            this.add_or_take(collection, operator, items, span)
        });
        if adds {
            self.note_added(place, items, span);
        }
    }

    /// Has `change` make the new collection at a place. `items` lists what comes or goes.
    fn resize(
        &mut self,
        place: &Place,
        adds: bool,
        span: Span,
        items: impl FnOnce(&mut Self, Value) -> Val,
        change: impl FnOnce(&mut Self, Value) -> Value,
    ) {
        let (trail, cell) = (self.locate(place, Purpose::Write, None), self.cell(&place.ty));
        let is_long =
            self.traces_writes().then(|| self.report_resize(place, &trail.at, adds, span, items));
        self.rewrite(&trail, cell, span, change);
        let length = |shape: &Shape| match shape {
            Shape::List(item, length) if !length.is_any() => {
                Some(Shape::List(Shape::of(&item.ty()).into(), *length))
            }
            _ => None,
        };
        let lengths: Vec<Shape> = place.shapes.iter().filter_map(length).collect();
        if lengths.is_empty() && is_long.is_none() {
            return;
        }
        let at = self.locate(place, Purpose::Read, None).at;
        let (changed, done) = (self.load(&at, &place.ty), self.out.label());
        lengths
            .iter()
            .for_each(|length| self.check_bounds(&changed, length, &self.subject(place), span));
        if let Some(is_long) = is_long {
            self.jump_if_holds(is_long, 1, done);
            self.report_change(place, &changed, span);
        }
        self.out.place(done);
    }

    /// Reports a short collection's old value, or a long one's change. It gives 1 for a long one.
    fn report_resize(
        &mut self,
        place: &Place,
        at: &Location,
        adds: bool,
        span: Span,
        items: impl FnOnce(&mut Self, Value) -> Val,
    ) -> Home {
        let (is_long, short, done) = (self.flag(0), self.out.label(), self.out.label());
        let old = self.load(at, &place.ty);
        let len = self.out.len(old.first());
        self.out.jump_unless_within(len, (MAX_SHOWN_WHOLE + 1, i64::MAX), short);
        self.set(is_long, 1);
        let (ty, items) = (
            place.ty.item().map_or(Type::Text, |item| Type::list(item.clone())),
            items(self, old.first()),
        );
        self.trace_write(span, |shown| {
            let (place, items) = (place.name(shown), shown.typed(&items, &ty));
            if adds { Trace::Added { place, items } } else { Trace::Removed { place, items } }
        });
        self.out.jump(done);
        self.out.place(short);
        self.trace_write(span, |shown| Trace::Before(shown.typed(&old, &place.ty)));
        self.out.place(done);
        is_long
    }

    pub(super) fn remove(&mut self, target: &'s Expr, key: &'s Expr, span: Span) {
        self.changing(target, |this, place| {
            let at = this.expr(key);
            let Type::Map(_, value_ty) = &place.ty else {
                let (doubt, item_ty) =
                    (Doubt::Written([target.span, key.span]), place.ty.item().unwrap_or(&place.ty));
                this.locate(
                    &place.clone().item(at.first(), doubt, item_ty, span),
                    Purpose::Read,
                    None,
                );
                let one = this.out.int(1);
                return this.remove_items(place, at.first(), one, false, span);
            };
            let entry = place.clone().value_of(at.clone(), key.span, value_ty, span);
            let (trail, cell) = (this.locate(place, Purpose::Write, None), this.cell(&place.ty));
            let map = this.load(&trail.at, &place.ty).first();
            let found = this.locate_key(map, &place.ty, &entry.steps[place.steps.len()], None);
            this.report_before(&found, value_ty, span);
            this.trace_write(span, |shown| Trace::Changed { place: entry.name(shown), to: None });
            this.rewrite(&trail, cell, span, |this, map| {
                this.changed(Op::Apply(Operation::Delete(cell)), map, &at, span)
            });
        });
    }

    fn remove_items(
        &mut self,
        place: &Place,
        start: Value,
        count: Value,
        are_last: bool,
        span: Span,
    ) {
        let item = self.layout(place.ty.item().unwrap_or(&place.ty));
        let leaving = |this: &mut Self, list: Value| {
            let end = this.on_ints(Arithmetic::Add, start, count, span);
            let last = this.out.offset(end, -1);
            this.apply(
                Operation::Slice(item),
                &[&list.into(), &start.into(), &last.into()],
                &place.ty,
                span,
            )
        };
        self.resize(place, false, span, leaving, |this, list| match are_last {
            true => this.changed(Op::Truncate, list, &start.into(), span),
            false => this.changed(
                Op::Apply(Operation::RemoveItems(item)),
                list,
                &Val::joined(&[start.into(), count.into()]),
                span,
            ),
        });
    }

    pub(super) fn remove_end(
        &mut self,
        target: &'s Expr,
        last: bool,
        count: Option<&'s Expr>,
        span: Span,
    ) {
        self.changing(target, |this, place| {
            let wanted = count.map(|count| this.item_count(count));
            let at = this.locate(place, Purpose::Read, None).at;
            let collection = this.load(&at, &place.ty);
            let (len, taken) =
                (this.out.len(collection.first()), wanted.unwrap_or_else(|| this.out.int(1)));
            let shown = Vec::from_iter(count.map(|count| Val::from(taken).of(count)));
            let too_few =
                this.failure(span, Failure::Nothing("there are too few items to remove"), &shown);
            this.out.jump_if_less(len, taken, too_few);
            if let Type::Set(_) = place.ty {
                return this.remove_members(place, collection, last, wanted, too_few, span);
            }
            let start = if last {
                this.on_ints(Arithmetic::Subtract, len, taken, span)
            } else {
                this.out.int(0)
            };
            this.remove_items(place, start, taken, last, span);
        });
    }

    fn remove_members(
        &mut self,
        place: &Place,
        set: Val,
        last: bool,
        count: Option<Value>,
        empty: Block,
        span: Span,
    ) {
        let member_ty = place.ty.item().unwrap_or(&place.ty);
        let list_ty = Type::list(member_ty.clone());
        let leaving = match count {
            Some(count) => {
                let members = self.as_list(set, &place.ty, span);
                Items::All(self.end_slice(&members, &list_ty, last, count, span))
            }
            None => match self.end_of(set.first().into(), member_ty, last, empty, span) {
                member if self.flavour.trace => {
                    let none = self.zeros(&list_ty).first();
                    Items::All(self.changed(Op::Push, none, &member, span).into())
                }
                member => Items::Each(vec![member]),
            },
        };
        self.write_items(place, Arithmetic::Subtract, &leaving, span);
    }
}
