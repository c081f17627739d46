//! A type as it is declared: with bounds on its numbers and lengths.

use std::fmt;
use std::sync::Arc;

use super::ty::{is_numbered, numbered};
use super::{EnumId, RecordId, Type};
use crate::number::Number;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bounds<T> {
    pub low: Option<T>,
    pub high: Option<T>,
    /// Written `..<`: `high` itself is outside.
    pub excludes_high: bool,
    /// Written with literals alone, so no param moves it.
    pub literal: bool,
}

impl<T: Ord + Copy> Bounds<T> {
    pub const ANY: Self = Self { low: None, high: None, excludes_high: false, literal: true };

    pub fn is_any(&self) -> bool {
        self.low.is_none() && self.high.is_none()
    }

    pub fn contains(&self, value: T) -> bool {
        self.low.is_none_or(|low| low <= value)
            && self.high.is_none_or(|high| value < high || (value == high && !self.excludes_high))
    }
}

impl Bounds<i64> {
    /// The least and greatest Int inside. The least is the greater when there is none.
    pub fn ends(&self) -> (i64, i64) {
        let low = self.low.unwrap_or(i64::MIN);
        match self.high {
            Some(high) if self.excludes_high => {
                high.checked_sub(1).map_or((1, 0), |high| (low, high))
            }
            high => (low, high.unwrap_or(i64::MAX)),
        }
    }
}

impl<T: fmt::Display> fmt::Display for Bounds<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let end = |end: &Option<T>| end.as_ref().map(T::to_string).unwrap_or_default();
        let dots = if self.excludes_high { "..<" } else { ".." };
        write!(out, "{}{dots}{}", end(&self.low), end(&self.high))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Int(Bounds<i64>),
    Number(Bounds<Number>),
    Bool,
    Text,
    Date,
    /// The item, and the bounds on the length.
    List(Arc<Shape>, Bounds<i64>),
    Set(Arc<Shape>),
    Map(Arc<Shape>, Arc<Shape>),
    Optional(Arc<Shape>),
    Record(RecordId),
    Unnamed(Arc<[(String, Shape)]>),
    Enum(EnumId),
    Unknown,
}

impl Shape {
    /// The shape with no bounds.
    pub fn of(ty: &Type) -> Shape {
        let of = |ty: &Type| Arc::new(Shape::of(ty));
        match ty {
            Type::Int => Shape::Int(Bounds::ANY),
            Type::Number => Shape::Number(Bounds::ANY),
            Type::Bool => Shape::Bool,
            Type::Text => Shape::Text,
            Type::Date => Shape::Date,
            Type::List(item) => Shape::List(of(item), Bounds::ANY),
            Type::Set(member) => Shape::Set(of(member)),
            Type::Map(key, value) => Shape::Map(of(key), of(value)),
            Type::Optional(inner) => Shape::Optional(of(inner)),
            Type::Record(id) => Shape::Record(*id),
            Type::Unnamed(fields) => Shape::Unnamed(
                fields.iter().map(|(name, ty)| (name.clone(), Shape::of(ty))).collect(),
            ),
            Type::Enum(id) => Shape::Enum(*id),
            Type::Unknown => Shape::Unknown,
        }
    }

    pub fn tuple(items: impl IntoIterator<Item = Shape>) -> Shape {
        Shape::Unnamed(numbered(items))
    }

    pub fn is_tuple(&self) -> bool {
        matches!(self, Shape::Unnamed(fields) if is_numbered(fields))
    }

    /// That of what an index of this type finds: a list's item, a grid's cell or a map's value.
    pub fn indexed_by(&self, index: &Type) -> Option<&Shape> {
        match self {
            Shape::List(row, _) if index.is_tuple() => row.indexed_by(&Type::Int),
            Shape::List(item, _) | Shape::Map(_, item) => Some(item),
            _ => None,
        }
    }

    pub fn ty(&self) -> Type {
        match self {
            Shape::Int(_) => Type::Int,
            Shape::Number(_) => Type::Number,
            Shape::Bool => Type::Bool,
            Shape::Text => Type::Text,
            Shape::Date => Type::Date,
            Shape::List(item, _) => Type::list(item.ty()),
            Shape::Set(member) => Type::set(member.ty()),
            Shape::Map(key, value) => Type::map(key.ty(), value.ty()),
            Shape::Optional(inner) => Type::optional(inner.ty()),
            Shape::Record(id) => Type::Record(*id),
            Shape::Unnamed(fields) => Type::Unnamed(
                fields.iter().map(|(name, shape)| (name.clone(), shape.ty())).collect(),
            ),
            Shape::Enum(id) => Type::Enum(*id),
            Shape::Unknown => Type::Unknown,
        }
    }

    /// Whether a value of the right type may still not fit. Records and variants were checked
    /// when they were built.
    pub fn has_bounds(&self) -> bool {
        match self {
            Shape::Int(bounds) => !bounds.is_any(),
            Shape::Number(bounds) => !bounds.is_any(),
            Shape::List(item, length) => !length.is_any() || item.has_bounds(),
            Shape::Set(inner) | Shape::Optional(inner) => inner.has_bounds(),
            Shape::Map(key, value) => key.has_bounds() || value.has_bounds(),
            Shape::Unnamed(fields) => fields.iter().any(|(_, shape)| shape.has_bounds()),
            _ => false,
        }
    }
}
