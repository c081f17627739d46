//! The type of a value. Bounds are no part of it: see `Shape`.

use std::sync::Arc;

use super::{EnumId, RecordId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Int,
    Number,
    Bool,
    Text,
    Date,
    List(Arc<Type>),
    Set(Arc<Type>),
    Map(Arc<Type>, Arc<Type>),
    /// Never holds another `Optional`.
    Optional(Arc<Type>),
    Record(RecordId),
    /// An unnamed record. A tuple is one whose fields are called `0`, `1` and so on.
    Unnamed(Arc<[(String, Type)]>),
    Enum(EnumId),
    /// Stands in after an error, and fits everywhere. A checked script has none.
    Unknown,
}

/// Gives each item the name of its position, which no field of a script's can have.
pub(super) fn numbered<T>(items: impl IntoIterator<Item = T>) -> Arc<[(String, T)]> {
    items.into_iter().enumerate().map(|(at, item)| (at.to_string(), item)).collect()
}

pub(super) fn is_numbered<T>(fields: &[(String, T)]) -> bool {
    fields.first().is_some_and(|(name, _)| name == "0")
}

impl Type {
    pub fn list(item: Type) -> Type {
        Type::List(Arc::new(item))
    }

    pub fn set(member: Type) -> Type {
        Type::Set(Arc::new(member))
    }

    pub fn map(key: Type, value: Type) -> Type {
        Type::Map(Arc::new(key), Arc::new(value))
    }

    pub fn optional(inner: Type) -> Type {
        if inner.is_optional() { inner } else { Type::Optional(Arc::new(inner)) }
    }

    pub fn tuple(items: impl IntoIterator<Item = Type>) -> Type {
        Type::Unnamed(numbered(items))
    }

    pub fn is_tuple(&self) -> bool {
        matches!(self, Type::Unnamed(fields) if is_numbered(fields))
    }

    /// Whether its `+` and `-` work on numbers, and not on items.
    pub fn has_arithmetic(&self) -> bool {
        matches!(self, Type::Int | Type::Number | Type::Date) || self.is_tuple()
    }

    /// A tuple's items.
    pub fn tuple_items(&self) -> Option<Vec<&Type>> {
        let Type::Unnamed(fields) = self else { return None };
        is_numbered(fields).then(|| fields.iter().map(|(_, item)| item).collect())
    }

    /// `(Int, Int)`: a row and a column.
    pub fn position() -> Type {
        Type::tuple([Type::Int, Type::Int])
    }

    /// What a grid holds. A grid is a list of lists, or of texts.
    pub fn cell(&self) -> Option<&Type> {
        match self {
            Type::List(row) if let Type::List(cell) = &**row => Some(cell),
            Type::List(row) if **row == Type::Text => Some(row),
            _ => None,
        }
    }

    pub fn is_optional(&self) -> bool {
        matches!(self, Type::Optional(_))
    }

    /// `T` for a `T?`, and any other type as it is.
    pub fn present(&self) -> &Type {
        match self {
            Type::Optional(inner) => inner,
            other => other,
        }
    }

    /// A list's item, a set's member or a map's key.
    pub fn item(&self) -> Option<&Type> {
        match self {
            Type::List(item) | Type::Set(item) | Type::Map(item, _) => Some(item),
            _ => None,
        }
    }
}
