//! Places: a root and the keys that lead into it, worked out once and followed at each use.

use std::rc::Rc;

use super::Lowerer;
use super::builtin::EMPTY;
use super::names::Binding;
use super::site::Exhibits;
use super::value::{Home, Location, Val};
use crate::check::tree::{Expr, ExprKind, Var, VarId};
use crate::source::Span;
use crate::ssa::{Block, PlaceName, PlacePart, Value};
use crate::types::{RecordId, Shape, Type};

#[derive(Clone)]
pub struct Place {
    pub root: VarId,
    pub home: Home,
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
    /// With no name, it is what follows the tag of a `T?` that was found present.
    Field {
        name: Option<String>,
        offset: u32,
    },
    Item {
        index: Value,
        doubt: Doubt,
    },
    /// With the bounds that a new key must keep.
    Key {
        key: Val,
        span: Span,
        shapes: Vec<Shape>,
    },
}

/// Why an index may be outside its list.
#[derive(Clone, Copy)]
pub enum Doubt {
    None,
    /// With the spans of the list and of the index.
    Written([Span; 2]),
    Neighbour(i64),
    /// It is one of a pair.
    Cell {
        is_row: bool,
    },
}

#[derive(Clone)]
pub enum Clamp {
    Ends([Option<Val>; 2]),
    /// That of a record's field, which is worked out from the record.
    OfField(RecordId, usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Read,
    /// Adds a key that has a default.
    Write,
}

impl Place {
    pub fn new(root: VarId, home: Home, declared: &Var) -> Self {
        let (root_ty, ty, shapes) =
            (declared.ty.clone(), declared.ty.clone(), vec![declared.shape.clone()]);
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

    pub fn item(self, index: Value, doubt: Doubt, ty: &Type, span: Span) -> Self {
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

    /// The values that lead to it.
    pub fn keys_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.steps.iter_mut().flat_map(|step| match &mut step.way {
            Way::Item { index, .. } => vec![index],
            Way::Key { key, .. } => key.values_mut().collect(),
            Way::Field { .. } => Vec::new(),
        })
    }

    pub fn name(&self, shown: &mut Exhibits) -> PlaceName {
        let holders = [&self.root_ty].into_iter().chain(self.steps.iter().map(|step| &step.ty));
        let parts = self.steps.iter().zip(holders).filter_map(|(step, holder)| match &step.way {
            Way::Field { name, .. } => name.clone().map(PlacePart::Field),
            Way::Item { index, .. } => {
                Some(PlacePart::Key(shown.typed(&(*index).into(), &Type::Int)))
            }
            Way::Key { key, .. } => Some(PlacePart::Key(shown.typed(key, holder.item()?))),
        });
        PlaceName { root: self.root, parts: parts.collect() }
    }
}

impl<'s> Lowerer<'s> {
    pub(super) fn is_place(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Var(var) | ExprKind::Neighbour(var, _) => {
                matches!(self.scope.get(*var), Some(Binding::Place(_)))
            }
            ExprKind::Index(inner, _) => !expr.is_character() && self.is_place(inner),
            ExprKind::Field(inner, _) | ExprKind::Present(inner) => self.is_place(inner),
            _ => false,
        }
    }

    /// Works out a place's keys. If what stands left of a `?.` is missing, it goes on at `absent`.
    pub(super) fn resolve(&mut self, expr: &'s Expr, absent: Option<Block>) -> Place {
        self.resolve_chain(expr, absent, None)
    }

    /// As `resolve`, but any lookup that finds nothing goes on at `missing`.
    pub(super) fn resolve_chain(
        &mut self,
        expr: &'s Expr,
        absent: Option<Block>,
        missing: Option<Block>,
    ) -> Place {
        self.reveal(expr);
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
            ExprKind::Index(list, key) if let ExprKind::End { last } = key.kind => {
                let holder = self.resolve_chain(list, absent, missing);
                let at = self.locate(&holder, Purpose::Read, missing).at;
                let (items, empty) =
                    (self.load(&at, &list.ty).first(), self.on_nothing(missing, span, EMPTY));
                let last_index = self.last_rank(items, empty);
                let index = if last { last_index } else { self.out.int(0) };
                holder.item(index, Doubt::Written([list.span, span]), ty, span)
            }
            ExprKind::Index(collection, key) => {
                let holder = self.resolve_chain(collection, absent, missing);
                if !crate::plan::cannot_fail(key) && !holder.steps.is_empty() {
                    // Left to right: what is missing on the left is met before the key is worked out.
                    self.locate(&holder, Purpose::Read, missing);
                }
                let at = self.expr(key);
                match &collection.ty {
                    Type::List(row) if key.ty.is_tuple() => {
                        let row = holder.item(at.first(), Doubt::Cell { is_row: true }, row, span);
                        row.item(at.part(1, 1).first(), Doubt::Cell { is_row: false }, ty, span)
                    }
                    Type::List(_) => holder.item(
                        at.first(),
                        Doubt::Written([collection.span, key.span]),
                        ty,
                        span,
                    ),
                    _ => holder.value_of(at, key.span, ty, span),
                }
            }
            ExprKind::Present(inner) => {
                let mut place = self.resolve_chain(inner, absent, absent);
                let location: Location = self.locate(&place, Purpose::Read, absent).at;
                for step in &mut place.steps {
                    if let Way::Item { doubt: doubt @ Doubt::Neighbour(_), .. } = &mut step.way {
                        *doubt = Doubt::None;
                    }
                }
                if !inner.ty.is_optional() {
                    return place;
                }
                let tag = self.load(&location.part(0, 1), &Type::Bool).first();
                let absent = self.on_nothing(absent, inner.span, "this is `none`");
                self.out.jump_if_is(tag, 0, absent);
                place.then(Way::Field { name: None, offset: 1 }, ty, span, |shape| match shape {
                    Shape::Optional(inner) => Some(Shape::clone(inner)),
                    _ => None,
                })
            }
            _ => unreachable!("the checker allows only places here"),
        }
    }

    fn place_of(&self, var: VarId) -> Place {
        let Binding::Place(place) = self.scope.of(var) else {
            unreachable!("the checker allows only places here")
        };
        Rc::unwrap_or_clone(place.clone())
    }

    fn field_place(&mut self, holder: Place, index: usize, expr: &Expr) -> Place {
        let types = &self.script.types;
        let name = Some(types.fields_of(&holder.ty).swap_remove(index).0);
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
}
