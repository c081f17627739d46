//! Names and places: reading them, and writing them with their clamps and bounds.

use std::rc::Rc;

use houserules::internals::check::tree::{Expr, ExprKind, Range, State, VarId, VarKind};
use houserules::internals::types::{RecordId, Shape, Type, Value};

use super::{Halt, Outcome, Slot, Walker, builtins};

#[derive(Clone)]
pub struct Place {
    pub root: VarId,
    pub keys: Vec<Key>,
}

#[derive(Clone)]
pub enum Key {
    Field(Option<RecordId>, usize),
    Item(Value),
}

impl Place {
    pub fn then(mut self, key: Key) -> Self {
        self.keys.push(key);
        self
    }
}

fn part<'v>(whole: &'v Value, key: &Key) -> Option<&'v Value> {
    match (whole, key) {
        (Value::Record(fields), Key::Field(_, index)) => fields.get(*index),
        (Value::List(items), Key::Item(index)) => Some(&items[builtins::position(whole, index)?]),
        (Value::Map(entries), Key::Item(key)) => Some(&entries[builtins::position(whole, key)?].1),
        _ => None,
    }
}

impl<'a> Walker<'a> {
    pub(super) fn within(&self, value: Value, shape: &Shape) -> Outcome<Value> {
        let breaks = shape.has_bounds() && self.script.types.violation(&value, shape).is_some();
        if breaks { Err(Halt::Failed) } else { Ok(value) }
    }

    pub(super) fn counted(&self, value: Value, ty: &Type) -> Outcome<Value> {
        self.script.types.miscounted(&value, ty).map_or(Ok(value), |_| Err(Halt::Failed))
    }

    pub(super) fn bind(&mut self, var: VarId, value: Value) -> Outcome<()> {
        self.slots[var.0 as usize] = Slot::Value(self.within(value, &self.script[var].shape)?);
        Ok(())
    }

    pub(super) fn define(&mut self, var: VarId, value: &'a Expr) -> Outcome<()> {
        self.value(value).and_then(|value| self.bind(var, value))
    }

    pub(super) fn declare_state(&mut self, state: &'a State) -> Outcome<()> {
        let mut value = self.value(&state.value)?;
        if let Some(clamp) = &state.clamp {
            let ends = self.clamp_ends(clamp)?;
            value = builtins::clamp(value, &ends)?;
            self.clamps.insert(state.var, ends);
        }
        if let Some(default) = &state.default {
            let default = self.value(default)?;
            self.defaults.insert(state.var, default);
        }
        self.bind(state.var, value)
    }

    /// Both ends are inside.
    pub(super) fn clamp_ends(&mut self, range: &'a Range) -> Outcome<[Option<Value>; 2]> {
        Ok(match self.ends(range)? {
            [low, Some(Value::Int(high))] if range.excludes_high => {
                [low, Some(Value::Int(high.checked_sub(1).ok_or(Halt::Failed)?))]
            }
            ends => ends,
        })
    }

    pub(super) fn get(&self, var: VarId) -> Option<Value> {
        match &self.slots[var.0 as usize] {
            Slot::Unset => panic!("`{}` is read before it is set", self.script[var].name),
            Slot::Value(value) => Some(value.clone()),
            Slot::Alias(place) => self.read(place),
            Slot::Item(list, index) => Some(list[*index].clone()),
        }
    }

    pub(super) fn neighbour(&self, var: VarId, side: i64) -> Option<Value> {
        match &self.slots[var.0 as usize] {
            Slot::Item(list, index) => list.get(index.checked_add_signed(side as isize)?).cloned(),
            _ => self.read(&self.beside(var, side)?),
        }
    }

    fn beside(&self, var: VarId, side: i64) -> Option<Place> {
        let Slot::Alias(mut place) = self.slots[var.0 as usize].clone() else { return None };
        let Some(Key::Item(Value::Int(index))) = place.keys.pop() else { return None };
        Some(place.then(Key::Item(Value::Int(index + side))))
    }

    /// What a name that stands for `place` becomes in an `after` block that only reads it.
    pub(super) fn copy_of(&self, place: &Place) -> Slot {
        let mut holder = place.clone();
        match (holder.keys.pop(), self.read(&holder)) {
            (Some(Key::Item(Value::Int(index))), Some(Value::List(items)))
                if (index as usize) < items.len() =>
            {
                Slot::Item(Rc::new(items), index as usize)
            }
            _ => self.read(place).map_or(Slot::Unset, Slot::Value),
        }
    }

    pub(super) fn is_path(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Var(var) | ExprKind::Neighbour(var, _) => {
                matches!(
                    self.script[*var].kind,
                    VarKind::State | VarKind::OwnState | VarKind::Input
                ) || matches!(self.slots[var.0 as usize], Slot::Alias(_))
            }
            ExprKind::Field(inner, _) | ExprKind::Index(inner, _) => self.is_path(inner),
            _ => false,
        }
    }

    /// None if what stands left of a `?.` is missing.
    pub(super) fn place(&mut self, expr: &'a Expr) -> Outcome<Option<Place>> {
        Ok(match &expr.kind {
            ExprKind::Var(var) => Some(match &self.slots[var.0 as usize] {
                Slot::Alias(place) => place.clone(),
                _ => Place { root: *var, keys: Vec::new() },
            }),
            ExprKind::Neighbour(var, side) => self.beside(*var, *side),
            ExprKind::Field(record, index) => {
                let id = if let Type::Record(id) = record.ty { Some(id) } else { None };
                self.place(record)?.map(|place| place.then(Key::Field(id, *index)))
            }
            ExprKind::Index(collection, key) => match self.place(collection)? {
                Some(place) if let ExprKind::End { last } = key.kind => {
                    let len = self.read(&place).map_or(0, |list| builtins::items(list).len());
                    Some(place.then(Key::Item(Value::Int(if last { len as i64 - 1 } else { 0 }))))
                }
                Some(place) => Some(match (self.value(key)?, &collection.ty) {
                    (Value::Record(pair), Type::List(_)) => {
                        pair.into_iter().map(Key::Item).fold(place, Place::then)
                    }
                    (key, _) => place.then(Key::Item(key)),
                }),
                None => None,
            },
            ExprKind::Present(inner) => self
                .place(inner)?
                .filter(|place| self.read(place).is_some_and(|it| it != Value::None)),
            other => panic!("{other:?} is no place"),
        })
    }

    pub(super) fn read(&self, place: &Place) -> Option<Value> {
        let Slot::Value(root) = &self.slots[place.root.0 as usize] else { return None };
        let Some((first, rest)) = place.keys.split_first() else { return Some(root.clone()) };
        let start = part(root, first).or(self.defaults.get(&place.root))?;
        rest.iter().try_fold(start, part).cloned()
    }

    pub(super) fn write(&mut self, place: &Place, mut value: Value) -> Outcome<()> {
        let mut holder = place.clone();
        let Some(key) = holder.keys.pop() else {
            if let Some(ends) = self.clamps.get(&place.root) {
                value = builtins::clamp(value, ends)?;
            }
            self.burn(builtins::weight(&value))?;
            return self.bind(place.root, value);
        };
        let mut whole = self.read(&holder).ok_or(Halt::Failed)?;
        let at = if let Key::Item(key) = &key { builtins::position(&whole, key) } else { None };
        match (&mut whole, key) {
            (Value::Record(fields), Key::Field(Some(record), index)) => {
                fields[index] = self.settle_field(record, fields, index, value)?;
            }
            (Value::Record(fields), Key::Field(None, index)) => fields[index] = value,
            (Value::List(items), _) => items[at.ok_or(Halt::Failed)?] = value,
            (Value::Map(entries), Key::Item(key)) => {
                whole = builtins::map_of(std::mem::take(entries).into_iter().chain([(key, value)]));
            }
            _ => return Err(Halt::Failed),
        }
        self.write(&holder, whole)
    }

    /// Lets a record's defaults and clamps read these fields.
    pub(super) fn name_fields(&mut self, record: RecordId, fields: &[Value]) {
        for (field, value) in self.script.field_values[record.0 as usize].iter().zip(fields) {
            self.slots[field.var.0 as usize] = Slot::Value(value.clone());
        }
    }

    /// Clamps a field's new value, and checks its bounds.
    pub(super) fn settle_field(
        &mut self,
        record: RecordId,
        fields: &[Value],
        index: usize,
        mut value: Value,
    ) -> Outcome<Value> {
        if let Some(clamp) = &self.script.field_values[record.0 as usize][index].clamp {
            self.name_fields(record, fields);
            value = builtins::clamp(value, &self.clamp_ends(clamp)?)?;
        }
        self.within(value, &self.script.types[record].fields[index].shape)
    }
}
