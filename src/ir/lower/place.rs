//! Places: a root and the keys that lead into it, worked out once and followed at each use.

use std::rc::Rc;

use super::Lowerer;
use super::access::no_neighbour;
use super::scope::Binding;
use super::value::{Location, Val};
use crate::check::tree::{Expr, ExprKind, VarId};
use crate::ir::builder::Label;
use crate::ir::{Failure, Op, PlaceName, PlacePart, Reg};
use crate::runtime::{Cell, Operation};
use crate::source::Span;
use crate::types::{RecordId, Shape, Type};

#[derive(Clone)]
pub struct Place {
    pub root: VarId,
    pub home: Val,
    pub root_ty: Type,
    /// What a missing key of the root reads as.
    pub default: Option<Val>,
    pub steps: Vec<Step>,
    pub ty: Type,
    /// Every declaration whose bounds a value here must keep.
    pub shapes: Vec<Shape>,
    pub clamp: Option<Clamp>,
}

#[derive(Clone)]
pub struct Step {
    pub way: Way,
    /// Of what it leads to.
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone)]
pub enum Way {
    Field {
        name: String,
        offset: u32,
    },
    Item {
        index: Reg,
        doubt: Doubt,
    },
    /// With the bounds that a new key must keep.
    Key {
        key: Val,
        span: Span,
        shapes: Vec<Shape>,
    },
    /// Past the tag of a `T?` that was found present.
    Present,
}

/// Why an index may be outside its list.
#[derive(Clone, Copy)]
pub enum Doubt {
    None,
    /// With the spans of the list and of the index.
    Written([Span; 2]),
    Neighbour(i64),
}

#[derive(Clone, Copy)]
pub enum Clamp {
    Ends([Option<Val>; 2]),
    /// That of a record's field, which is worked out from the record.
    OfField(RecordId, usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Read,
    /// Unshares every collection on the way, and adds a key that has a default.
    Write,
}

impl Place {
    pub fn new(root: VarId, home: Val, ty: &Type, shape: &Shape) -> Self {
        let (root_ty, ty, shapes) = (ty.clone(), ty.clone(), vec![shape.clone()]);
        Self { root, home, root_ty, default: None, steps: Vec::new(), ty, shapes, clamp: None }
    }

    fn then(
        mut self,
        way: Way,
        ty: &Type,
        span: Span,
        inner: impl Fn(&Shape) -> Option<Shape>,
    ) -> Self {
        self.shapes = self.shapes.iter().filter_map(inner).collect();
        self.steps.push(Step { way, ty: ty.clone(), span });
        Self { ty: ty.clone(), clamp: None, ..self }
    }

    pub fn item(self, index: Reg, doubt: Doubt, ty: &Type, span: Span) -> Self {
        self.then(Way::Item { index, doubt }, ty, span, |shape| match shape {
            Shape::List(item, _) => Some(Shape::clone(item)),
            _ => None,
        })
    }

    pub fn value_of(self, key: Val, key_span: Span, ty: &Type, span: Span) -> Self {
        let sides = |shape: &Shape| match shape {
            Shape::Map(key, value) => Some((Shape::clone(key), Shape::clone(value))),
            _ => None,
        };
        let shapes = self.shapes.iter().filter_map(sides).map(|(key, _)| key).collect();
        self.then(Way::Key { key, span: key_span, shapes }, ty, span, |shape| Some(sides(shape)?.1))
    }

    /// What holds this place. Only its way and type are kept.
    pub fn parent(&self) -> Self {
        let steps = self.steps[..self.steps.len().saturating_sub(1)].to_vec();
        let ty = steps.last().map_or(&self.root_ty, |step| &step.ty).clone();
        Self { steps, ty, shapes: Vec::new(), clamp: None, ..self.clone() }
    }

    /// Replaces each of the values that lead to it.
    pub fn map_keys(&mut self, change: &mut dyn FnMut(Val) -> Val) {
        for step in &mut self.steps {
            match &mut step.way {
                Way::Item { index, .. } => {
                    *index = change(Val { stable: false, ..Val::word(*index) }).reg
                }
                Way::Key { key, .. } => *key = change(*key),
                Way::Field { .. } | Way::Present => {}
            }
        }
    }

    pub fn name(&self) -> PlaceName {
        let holders = [&self.root_ty].into_iter().chain(self.steps.iter().map(|step| &step.ty));
        let parts = self.steps.iter().zip(holders).filter_map(|(step, holder)| match &step.way {
            Way::Field { name, .. } => Some(PlacePart::Field(name.clone())),
            Way::Item { index, .. } => Some(PlacePart::Key(Val::word(*index).typed(&Type::Int))),
            Way::Key { key, .. } => Some(PlacePart::Key(key.typed(holder.item()?))),
            Way::Present => None,
        });
        PlaceName { root: self.root, parts: parts.collect() }
    }
}

impl<'s> Lowerer<'s> {
    pub(super) fn is_place(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Var(var) | ExprKind::Neighbour(var, _) => {
                matches!(self.names.get(*var), Some(Binding::Place(_)))
            }
            ExprKind::Index(inner, _) => inner.ty != Type::Text && self.is_place(inner),
            ExprKind::Field(inner, _) | ExprKind::Present(inner) => self.is_place(inner),
            _ => false,
        }
    }

    /// Works out a place's keys. If what stands left of a `?.` is missing, it goes on at `absent`.
    pub(super) fn resolve(&mut self, expr: &'s Expr, absent: Option<Label>) -> Place {
        self.resolve_chain(expr, absent, None)
    }

    /// As `resolve`, but any lookup that finds nothing goes on at `missing`.
    pub(super) fn resolve_chain(
        &mut self,
        expr: &'s Expr,
        absent: Option<Label>,
        missing: Option<Label>,
    ) -> Place {
        let (ty, span) = (&expr.ty, expr.span);
        match &expr.kind {
            ExprKind::Var(var) => self.place_of(*var),
            ExprKind::Neighbour(var, by) => {
                let mut place = self.place_of(*var);
                if let Some(Step { way: Way::Item { index, doubt }, span: at, .. }) =
                    place.steps.last_mut()
                {
                    (*index, *doubt, *at) =
                        (self.out.offset(*index, *by as i32), Doubt::Neighbour(*by), span);
                }
                place
            }
            ExprKind::Field(record, index) => {
                let holder = self.resolve_chain(record, absent, missing);
                self.field_place(holder, *index, expr)
            }
            ExprKind::Index(collection, key) => {
                let holder = self.resolve_chain(collection, absent, missing);
                if !crate::plan::cannot_fail(key) && !holder.steps.is_empty() {
                    // Left to right: what is missing on the left is met before the key is worked out.
                    self.locate(&holder, Purpose::Read, missing);
                }
                let at = self.expr(key);
                match collection.ty {
                    Type::List(_) => {
                        holder.item(at.reg, Doubt::Written([collection.span, key.span]), ty, span)
                    }
                    _ => holder.value_of(at.lent(), key.span, ty, span),
                }
            }
            ExprKind::Present(inner) => {
                let mut place = self.resolve_chain(inner, absent, absent);
                let location = self.locate(&place, Purpose::Read, absent);
                for step in &mut place.steps {
                    if let Way::Item { doubt: doubt @ Doubt::Neighbour(_), .. } = &mut step.way {
                        *doubt = Doubt::None;
                    }
                }
                if !inner.ty.is_optional() {
                    return place;
                }
                let tag = self.load_words(location, &[Cell::Int]);
                let absent = self.on_nothing(absent, inner.span, "this is `none`");
                self.out.jump_if_is(tag.reg, 0, absent);
                place.then(Way::Present, ty, span, |shape| match shape {
                    Shape::Optional(inner) => Some(Shape::clone(inner)),
                    _ => None,
                })
            }
            _ => unreachable!("the checker allows only places here"),
        }
    }

    /// A place that stays the same one whatever effects follow.
    pub(super) fn resolve_to_keep(&mut self, expr: &'s Expr, absent: Option<Label>) -> Place {
        let mut place = self.resolve(expr, absent);
        place.map_keys(&mut |key| self.hold(key));
        place
    }

    fn place_of(&self, var: VarId) -> Place {
        let Binding::Place(place) = self.names.of(var) else {
            unreachable!("the checker allows only places here")
        };
        Rc::unwrap_or_clone(place)
    }

    fn field_place(&mut self, holder: Place, index: usize, expr: &Expr) -> Place {
        let types = &self.script.types;
        let name = types.fields_of(&holder.ty).swap_remove(index).0;
        let way = Way::Field { name, offset: self.fields(&holder.ty)[index].0 };
        let Type::Record(id) = holder.ty else {
            return holder.then(way, &expr.ty, expr.span, |shape| match shape {
                Shape::Unnamed(fields) => Some(fields[index].1.clone()),
                _ => None,
            });
        };
        let clamp = self.script.field_values[id.0 as usize][index].clamp.as_ref();
        Place {
            shapes: vec![types[id].fields[index].shape.clone()],
            clamp: clamp.map(|_| Clamp::OfField(id, index)),
            ..holder.then(way, &expr.ty, expr.span, |_| None)
        }
    }

    pub(super) fn locate(
        &mut self,
        place: &Place,
        purpose: Purpose,
        missing: Option<Label>,
    ) -> Location {
        let mut at = Location::Registers(place.home);
        let mut holder = &place.root_ty;
        for (depth, step) in place.steps.iter().enumerate() {
            let width = self.width(&step.ty);
            at = match &step.way {
                Way::Field { offset, .. } => at.part(*offset, width),
                Way::Present => at.part(1, width),
                Way::Item { index, doubt } => {
                    let list = self.open(at, holder, purpose, step.span);
                    self.check_item(list, *index, *doubt, missing, step.span);
                    Location::item(list, *index, width)
                }
                Way::Key { .. } => match place.default.filter(|_| depth == 0) {
                    Some(default) => self.locate_or_default(place, default, purpose),
                    None => {
                        let map = self.open(at, holder, purpose, step.span);
                        self.locate_key(map, holder, step, missing)
                    }
                },
            };
            holder = &step.ty;
        }
        at
    }

    /// The handle of the collection at a location.
    pub(super) fn open(&mut self, at: Location, ty: &Type, purpose: Purpose, span: Span) -> Reg {
        let handle = self.load(at, ty);
        if purpose == Purpose::Write {
            self.emit_metered(Op::Unshare { handle: handle.reg }, span);
            self.store(at, handle);
        }
        handle.reg
    }

    fn check_item(
        &mut self,
        list: Reg,
        index: Reg,
        doubt: Doubt,
        missing: Option<Label>,
        span: Span,
    ) {
        match doubt {
            Doubt::None => {}
            Doubt::Written(spans) => self.check_index(list, index, spans, missing, span),
            Doubt::Neighbour(by) => {
                let (len, to) =
                    (self.out.len(list), self.on_nothing(missing, span, no_neighbour(by)));
                self.out.emit(Op::JumpIfOutside { index, len, to });
            }
        }
    }

    pub(super) fn locate_key(
        &mut self,
        map: Reg,
        ty: &Type,
        step: &Step,
        missing: Option<Label>,
    ) -> Location {
        let (Way::Key { key, span, .. }, Some(key_ty)) = (&step.way, ty.item()) else {
            unreachable!("a map is entered by a key")
        };
        let absent = missing.unwrap_or_else(|| {
            self.failure(step.span, Failure::NoKey, vec![key.operand(*span, key_ty)])
        });
        let base = self.find(map, *key, step.span);
        self.out.jump_if_is(base, 0, absent);
        Location::Heap { base, item: None, offset: 0 }
    }

    /// The value at a place's first key, where its root has a default.
    fn locate_or_default(&mut self, place: &Place, default: Val, purpose: Purpose) -> Location {
        let step = &place.steps[0];
        let map = self.open(Location::Registers(place.home), &place.root_ty, purpose, step.span);
        let (absent, done) = (self.out.label(), self.out.label());
        let found = self.locate_key(map, &place.root_ty, step, Some(absent));
        if purpose == Purpose::Read {
            let (merged, value) = (self.new_value(&step.ty), self.load(found, &step.ty));
            self.copy(merged, value);
            self.out.jump(done);
            self.out.place(absent);
            self.copy(merged, default);
            self.out.place(done);
            return Location::Registers(merged.lent());
        }
        self.out.jump(done);
        self.out.place(absent);
        if let (Some(key), Location::Heap { base, .. }) =
            (self.add_key(map, &place.root_ty, step, default), found)
        {
            let added = self.find(map, key, step.span);
            self.out.copy(base, added);
        }
        self.out.place(done);
        found
    }

    /// Adds a step's key to a map, and gives the key.
    pub(super) fn add_key(&mut self, map: Reg, ty: &Type, step: &Step, value: Val) -> Option<Val> {
        let Way::Key { key, span, shapes } = &step.way else { return None };
        for shape in shapes {
            self.check_bounds(*key, shape, "this key", *span);
        }
        let (cell, key, value) = (self.cell(ty), self.own(*key), self.own(value));
        self.update(map, Operation::Put(cell), &[key, value], step.span);
        Some(key)
    }
}
