//! The type of a value. Bounds are no part of it: see `Shape`.

use std::sync::Arc;

use super::{EnumId, RecordId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Int,
    Number,
    Bool,
    Text,
    List(Arc<Type>),
    Set(Arc<Type>),
    Map(Arc<Type>, Arc<Type>),
    /// Never holds another `Optional`.
    Optional(Arc<Type>),
    Record(RecordId),
    Unnamed(Arc<[(String, Type)]>),
    Enum(EnumId),
    /// Stands in after an error, and fits everywhere. A checked script has none.
    Unknown,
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
