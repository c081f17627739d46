//! The effects that change a place: `=`, `+=` and its kin, and `remove`.

use super::Lowerer;
use super::collection::Items;
use super::place::{Clamp, Doubt, Place, Purpose, Way};
use super::value::{Location, Val};
use crate::check::tree::{Arithmetic, Expr, ExprKind};
use crate::ir::builder::Label;
use crate::ir::{Failure, Reg, Relation, Trace};
use crate::runtime::Operation;
use crate::source::Span;
use crate::types::{Bounds, Shape, Type};

/// The trace shows a collection up to this long whole, and of a longer one what came or went.
const MAX_SHOWN_WHOLE: i64 = 64;

impl<'s> Lowerer<'s> {
    /// Lowers `change` for the place that `target` names, unless a `?.` in it finds nothing.
    fn changing(&mut self, target: &'s Expr, change: impl FnOnce(&mut Self, &Place)) {
        let done = self.out.label();
        let input = |root| self.script.inputs.iter().position(|input| input.var == root);
        if self.context.in_sample
            && let Some(index) = crate::plan::root_of(target).and_then(input)
        {
            self.out.jump_unless_is(self.out.code.input_pins[index], 0, done);
        }
        // A trace names the place after the change, which may be a change to one of its keys.
        let place = match self.is_traced() {
            true => self.resolve_to_keep(target, Some(done)),
            false => self.resolve(target, Some(done)),
        };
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
        let is_number = matches!(target.ty, Type::Int | Type::Number);
        self.changing(target, |this, place| match (operator, &value.kind) {
            (Some(operator), _) if !is_number => this.write_items(place, operator, value, span),
            // `xs = xs + [x]` need not copy `xs` either.
            (None, ExprKind::Chain(first, links))
                if !is_number && links.len() == 1 && is_same_name(target, first) =>
            {
                this.write_items(place, links[0].operator, &links[0].operand, span);
            }
            _ => this.write_value(place, target, operator, value, span),
        });
    }

    fn write_value(
        &mut self,
        place: &Place,
        target: &Expr,
        operator: Option<Arithmetic>,
        expr: &'s Expr,
        span: Span,
    ) {
        let mut value = self.expr(expr);
        let Some(operator) = operator else {
            value = self.own(value);
            let ends = self.ends_for(place);
            value = self.admit(place, value, ends, span);
            self.replace(place, value, span);
            return self.report_change(place, value, span);
        };
        let ends = self.ends_for(place);
        let at = self.locate(place, Purpose::Write, None);
        let old = self.load(at, &place.ty);
        self.trace(span, |_| Trace::Before(old.typed(&place.ty)));
        value = self.arithmetic(operator, old, value, span, vec![old.of(target), value.of(expr)]);
        if place.ty == Type::Number {
            value = self.widen(value);
        }
        value = self.admit(place, value, ends, span);
        self.store(at, value);
        self.report_change(place, value, span);
    }

    fn report_change(&mut self, place: &Place, value: Val, span: Span) {
        self.trace(span, |_| Trace::Changed {
            place: place.name(),
            to: Some(value.typed(&place.ty)),
        });
    }

    fn ends_for(&mut self, place: &Place) -> Option<[Option<Val>; 2]> {
        match place.clamp? {
            Clamp::Ends(ends) => Some(ends),
            Clamp::OfField(id, index) => {
                let at = self.locate(&place.parent(), Purpose::Read, None);
                let record = self.load(at, &Type::Record(id));
                let range = self.script.field_values[id.0 as usize][index].clamp.as_ref()?;
                Some(self.field_clamp_ends(id, record, range, &place.ty))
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
            self.trace(span, |_| Trace::Unclamped(value.typed(&place.ty)));
            value = self.clamp(value, ends, span);
        }
        for shape in &place.shapes {
            self.check_bounds(value, shape, &self.subject(place), span);
        }
        value
    }

    fn subject(&self, place: &Place) -> String {
        let named = |(depth, way): (usize, &Way)| match way {
            Way::Field { name, .. } => Some((depth, name.clone())),
            _ => None,
        };
        let ways =
            place.steps.iter().map(|step| &step.way).filter(|way| !matches!(way, Way::Present));
        match ways.rev().enumerate().find_map(named) {
            Some((0, name)) => format!("`{name}`"),
            Some((_, name)) => format!("an item of `{name}`"),
            None if place.steps.is_empty() => format!("`{}`", self.script[place.root].name),
            None => format!("an item of `{}`", self.script[place.root].name),
        }
    }

    /// `=`, which may add a key to a map.
    fn replace(&mut self, place: &Place, value: Val, span: Span) {
        let Some(step) = place.steps.last().filter(|step| matches!(step.way, Way::Key { .. }))
        else {
            let at = self.locate(place, Purpose::Write, None);
            self.report_before(at, &place.ty, span);
            self.store(at, value);
            return self.note_replaced(place);
        };
        let (holder, absent, done) = (place.parent(), self.out.label(), self.out.label());
        let home = self.locate(&holder, Purpose::Write, None);
        let map = self.open(home, &holder.ty, Purpose::Write, span);
        let at = self.locate_key(map, &holder.ty, step, Some(absent));
        self.report_before(at, &place.ty, span);
        self.store(at, value);
        self.out.jump(done);
        self.out.place(absent);
        if let Some(default) = place.default.filter(|_| holder.steps.is_empty()) {
            self.report_before(Location::Registers(default), &place.ty, span);
        }
        self.add_key(map, &holder.ty, step, value);
        self.store(home, Val::word(map));
        self.out.place(done);
    }

    fn report_before(&mut self, at: Location, ty: &Type, span: Span) {
        if self.is_traced() {
            let old = self.load(at, ty);
            self.trace(span, |_| Trace::Before(old.typed(ty)));
        }
    }

    /// `+=` or `-=` on a collection or text.
    fn write_items(&mut self, place: &Place, operator: Arithmetic, operand: &'s Expr, span: Span) {
        let adds = operator == Arithmetic::Add;
        let items = self.operand_items(operator, &place.ty, operand);
        for shape in place.shapes.iter().filter(|_| adds) {
            let (Shape::List(item, _) | Shape::Set(item)) = shape else { continue };
            let subject = format!("an item of {}", self.subject(place));
            match &items {
                Items::Each(items) => {
                    items.iter().for_each(|&one| self.check_bounds(one, item, &subject, span))
                }
                Items::All(list) => self.check_bounds(
                    *list,
                    &Shape::List(item.clone(), Bounds::ANY),
                    &subject,
                    span,
                ),
            }
        }
        let listed = |this: &mut Self, _| match &items {
            Items::All(list) => *list,
            Items::Each(_) => this.int(0),
        };
        self.resize(place, adds, span, &listed, &|this, handle| match adds
            && !this.joins_on(place).is_empty()
        {
            true => this.add_to_joined(place, handle, &items, span),
            false => this.add_or_take(handle, &place.ty, operator, &items, span),
        });
    }

    /// Runs `change` on the handle of the collection at a place. `items` lists what comes or goes.
    fn resize(
        &mut self,
        place: &Place,
        adds: bool,
        span: Span,
        items: &dyn Fn(&mut Self, Reg) -> Val,
        change: &dyn Fn(&mut Self, Reg),
    ) {
        let at = self.locate(place, Purpose::Write, None);
        let handle = self.load(at, &place.ty);
        let is_long =
            self.is_traced().then(|| self.report_resize(place, handle, adds, span, items));
        change(self, handle.reg);
        self.store(at, handle);
        for shape in &place.shapes {
            if let Shape::List(item, length) = shape {
                let length = Shape::List(Shape::of(&item.ty()).into(), *length);
                self.check_bounds(handle, &length, &self.subject(place), span);
            }
        }
        if let Some(is_long) = is_long {
            let done = self.out.label();
            self.out.jump_unless_is(is_long, 0, done);
            self.report_change(place, handle, span);
            self.out.place(done);
        }
    }

    /// Reports a short collection's old value, or a long one's change. It gives 1 for a long one.
    fn report_resize(
        &mut self,
        place: &Place,
        handle: Val,
        adds: bool,
        span: Span,
        items: &dyn Fn(&mut Self, Reg) -> Val,
    ) -> Reg {
        let (is_long, short, done) = (self.out.variable_at(0), self.out.label(), self.out.label());
        let (len, most) = (self.out.len(handle.reg), self.out.int(MAX_SHOWN_WHOLE));
        self.out.jump_if(Relation::AtMost, len, most, short);
        self.out.set(is_long, 1);
        let ty = place.ty.item().map_or(Type::Text, |item| Type::list(item.clone()));
        let (place_name, items) = (place.name(), items(self, handle.reg).typed(&ty));
        self.trace(span, |_| match adds {
            true => Trace::Added { place: place_name, items },
            false => Trace::Removed { place: place_name, items },
        });
        self.out.jump(done);
        self.out.place(short);
        self.trace(span, |_| Trace::Before(handle.typed(&place.ty)));
        self.out.place(done);
        is_long
    }

    pub(super) fn remove(&mut self, target: &'s Expr, key: &'s Expr, span: Span) {
        self.changing(target, |this, place| {
            let at = this.expr(key);
            let Type::Map(_, value_ty) = &place.ty else {
                let item_ty = place.ty.item().unwrap_or(&place.ty);
                let item = place.clone().item(
                    at.reg,
                    Doubt::Written([target.span, key.span]),
                    item_ty,
                    span,
                );
                this.locate(&item, Purpose::Read, None);
                let one = this.out.int(1);
                return this.remove_items(place, at.reg, one, span);
            };
            let entry = place.clone().value_of(at, key.span, value_ty, span);
            let home = this.locate(place, Purpose::Write, None);
            let map = this.load(home, &place.ty);
            let found = this.locate_key(map.reg, &place.ty, &entry.steps[place.steps.len()], None);
            this.report_before(found, value_ty, span);
            this.trace(span, |_| Trace::Changed { place: entry.name(), to: None });
            this.add_or_take_one(map.reg, false, at, span);
            this.store(home, map);
        });
    }

    fn remove_items(&mut self, place: &Place, start: Reg, count: Reg, span: Span) {
        let item = self.layout(place.ty.item().unwrap_or(&place.ty));
        let leaving = |this: &mut Self, list| {
            let end = this.int_arithmetic(Arithmetic::Add, start, count, span, Vec::new());
            let arguments = [list, start, this.out.offset(end, -1)].map(Val::word);
            this.apply(Operation::Slice(item), &arguments, &place.ty, span)
        };
        self.resize(place, false, span, &leaving, &|this, list| {
            this.update(list, Operation::RemoveItems(item), &[start, count].map(Val::word), span);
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
            let at = this.locate(place, Purpose::Read, None);
            let collection = this.load(at, &place.ty);
            let (len, taken) =
                (this.out.len(collection.reg), wanted.unwrap_or_else(|| this.out.int(1)));
            let shown = count.map(|count| Val::word(taken).of(count)).into_iter().collect();
            let too_few =
                this.failure(span, Failure::Nothing("there are too few items to remove"), shown);
            this.out.jump_if(Relation::Less, len, taken, too_few);
            if let Type::Set(_) = place.ty {
                return this.remove_members(place, collection, last, wanted, too_few, span);
            }
            let start = match last {
                true => this.int_arithmetic(Arithmetic::Subtract, len, taken, span, Vec::new()),
                false => this.out.int(0),
            };
            this.remove_items(place, start, taken, span);
        });
    }

    fn remove_members(
        &mut self,
        place: &Place,
        set: Val,
        last: bool,
        count: Option<Reg>,
        empty: Label,
        span: Span,
    ) {
        let member_ty = place.ty.item().unwrap_or(&place.ty);
        let list_ty = Type::list(member_ty.clone());
        let leaving = match count {
            Some(count) => {
                let members = self.as_list(set, &place.ty, span);
                self.end_slice(members, &list_ty, last, count, span)
            }
            None => {
                let (member, cell) =
                    (self.end_of(set, &place.ty, last, empty, span), self.cell(&list_ty));
                let list = self.new_empty(cell);
                self.push(list.reg, &[member], span);
                list
            }
        };
        self.resize(place, false, span, &|_, _| leaving, &|this, set| {
            this.add_or_take(set, &place.ty, Arithmetic::Subtract, &Items::All(leaving), span);
        });
    }
}

fn is_same_name(a: &Expr, b: &Expr) -> bool {
    matches!((&a.kind, &b.kind), (ExprKind::Var(a), ExprKind::Var(b)) if a == b)
}
