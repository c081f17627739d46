//! A script's records and enums, with the notations in which they are read and written.

use std::ops::Index;

use super::{Bounds, Counts, Notation, Shape, Type};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RecordId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EnumId(pub u32);

#[derive(Clone, Debug, Default)]
pub struct Types {
    pub records: Vec<Record>,
    pub enums: Vec<Enum>,
}

#[derive(Clone, Debug)]
pub struct Record {
    pub name: String,
    pub span: Span,
    pub doc: Option<String>,
    /// In declared order, `state` fields included.
    pub fields: Vec<Field>,
    /// The first that fits is read, and the first is written.
    pub notations: Vec<Notation>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub span: Span,
    pub doc: Option<String>,
    pub shape: Shape,
    /// The lengths that earlier fields give it, which `shape` leaves open.
    pub counts: Counts,
    pub is_state: bool,
    /// A plain field with a default. The expression is in the typed tree.
    pub has_default: bool,
    /// For the default of a `T?`, where that is known before the run.
    pub default_is_none: Option<bool>,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub name: String,
    pub span: Span,
    pub doc: Option<String>,
    pub variants: Vec<Variant>,
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub name: String,
    pub span: Span,
    pub doc: Option<String>,
    /// None is a `state` field or has a default.
    pub fields: Vec<Field>,
    pub spellings: Vec<Notation>,
}

impl Record {
    pub fn has_state(&self) -> bool {
        self.fields.iter().any(|field| field.is_state)
    }
}

impl Enum {
    /// Whether no variant has fields.
    pub fn is_plain(&self) -> bool {
        self.variants.iter().all(|variant| variant.fields.is_empty())
    }
}

impl Index<RecordId> for Types {
    type Output = Record;

    fn index(&self, id: RecordId) -> &Record {
        &self.records[id.0 as usize]
    }
}

impl Index<EnumId> for Types {
    type Output = Enum;

    fn index(&self, id: EnumId) -> &Enum {
        &self.enums[id.0 as usize]
    }
}

impl Types {
    /// The names and types of a record's fields, named or unnamed. Other types have none.
    pub fn fields_of(&self, ty: &Type) -> Vec<(String, Type)> {
        match ty {
            Type::Record(id) => self[*id]
                .fields
                .iter()
                .map(|field| (field.name.clone(), field.shape.ty()))
                .collect(),
            Type::Unnamed(fields) => fields.to_vec(),
            _ => Vec::new(),
        }
    }

    /// The types of a value's items, keys and fields, those of every variant included.
    pub fn parts_of(&self, ty: &Type) -> Vec<Type> {
        match ty {
            Type::List(inner) | Type::Set(inner) | Type::Optional(inner) => {
                vec![Type::clone(inner)]
            }
            Type::Map(key, value) => vec![Type::clone(key), Type::clone(value)],
            Type::Enum(id) => (self[*id].variants.iter().flat_map(|variant| &variant.fields))
                .map(|field| field.shape.ty())
                .collect(),
            _ => self.fields_of(ty).into_iter().map(|(_, field)| field).collect(),
        }
    }

    /// At any depth.
    pub fn holds_number(&self, ty: &Type) -> bool {
        *ty == Type::Number || self.parts_of(ty).iter().any(|part| self.holds_number(part))
    }

    /// Whether it holds a record with a `state` field, at any depth.
    pub fn holds_state(&self, ty: &Type) -> bool {
        let is_plain = |ty: &Type| matches!(ty, Type::Int | Type::Number | Type::Bool | Type::Text);
        if is_plain(ty)
            || matches!(ty, Type::Unnamed(fields) if fields.iter().all(|it| is_plain(&it.1)))
        {
            return false;
        }
        let (mut waiting, mut seen) = (vec![ty.clone()], rustc_hash::FxHashSet::default());
        while let Some(ty) = waiting.pop() {
            match &ty {
                _ if !seen.insert(ty.clone()) => {}
                Type::Record(id) if self[*id].has_state() => return true,
                _ => waiting.extend(self.parts_of(&ty)),
            }
        }
        false
    }

    /// A type as a script writes it.
    pub fn type_name(&self, ty: &Type) -> String {
        self.shape_name(&Shape::of(ty))
    }

    /// A declared type as a script writes it.
    pub fn shape_name(&self, shape: &Shape) -> String {
        let name = |shape: &Shape| self.shape_name(shape);
        match shape {
            Shape::Int(bounds) if bounds.is_any() => "Int".into(),
            Shape::Int(bounds) => bounds.to_string(),
            Shape::Number(bounds) if bounds.is_any() => "Number".into(),
            Shape::Number(bounds) => bounds.to_string(),
            Shape::Bool => "Bool".into(),
            Shape::Text => "Text".into(),
            Shape::Date => "Date".into(),
            Shape::List(item, length) => list_name(&name(item), length),
            Shape::Set(member) => format!("Set<{}>", name(member)),
            Shape::Map(key, value) => format!("Map<{}, {}>", name(key), name(value)),
            Shape::Optional(inner) => format!("{}?", name(inner)),
            Shape::Record(id) => self[*id].name.clone(),
            Shape::Unnamed(items) if shape.is_tuple() => {
                let items: Vec<String> = items.iter().map(|(_, item)| name(item)).collect();
                format!("({})", items.join(", "))
            }
            Shape::Unnamed(fields) => {
                let fields =
                    fields.iter().map(|(field, shape)| format!("{field}: {}", name(shape)));
                format!("({})", fields.collect::<Vec<_>>().join(", "))
            }
            Shape::Enum(id) => self[*id].name.clone(),
            Shape::Unknown => "_".into(),
        }
    }
}

pub(super) fn list_name(item: &str, length: &Bounds<i64>) -> String {
    match length.ends() {
        _ if length.is_any() => format!("[{item}]"),
        (low, high) if low == high => format!("[{item}; {low}]"),
        _ => format!("[{item}; {length}]"),
    }
}
