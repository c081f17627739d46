//! A script's value as a host's.
//!
//! A host type that takes anything gets the forms of a JSON result. One that asks for a struct or
//! an enum gets the fields or the variant, even where a result would be written in a notation.

use std::borrow::Cow;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};

use super::error::Mismatch;
use crate::data::JSON_MARK;
use crate::types::{Shape, Types, Value, Variant};

#[derive(Clone, Copy)]
pub(super) struct Typed<'a> {
    value: &'a Value,
    /// Those of a record or variant. A record that is made of them has no `value` of its own.
    fields: &'a [Value],
    shape: &'a Shape,
    types: &'a Types,
}

static RECORD: Value = Value::Record(Vec::new());

impl<'a> Typed<'a> {
    #[inline]
    pub fn new(value: &'a Value, shape: &'a Shape, types: &'a Types) -> Self {
        let fields =
            if let Value::Record(all) | Value::Variant(_, all) = value { all } else { &[][..] };
        let shape = if let Shape::Optional(inner) = shape { inner } else { shape };
        Self { value, fields, shape, types }
    }

    #[inline]
    pub fn record(fields: &'a [Value], shape: &'a Shape, types: &'a Types) -> Self {
        Self { value: &RECORD, fields, shape, types }
    }

    fn whole(&self) -> Cow<'a, Value> {
        match std::ptr::eq(self.value, &RECORD) {
            true => Cow::Owned(Value::Record(self.fields.to_vec())),
            false => Cow::Borrowed(self.value),
        }
    }

    #[inline]
    fn variant(&self) -> Option<&'a Variant> {
        match (self.value, self.shape) {
            (Value::Variant(ordinal, _), Shape::Enum(id)) => self.types[*id].variants.get(*ordinal),
            _ => None,
        }
    }

    /// The fields of a record or variant.
    #[inline(always)]
    fn fields(self) -> Option<impl ExactSizeIterator<Item = (&'a str, Typed<'a>)>> {
        let (declared, unnamed) = match self.shape {
            _ if matches!(self.value, Value::None) => return None,
            Shape::Record(id) => (&self.types[*id].fields[..], &[][..]),
            Shape::Unnamed(fields) => (&[][..], &fields[..]),
            _ => (&self.variant()?.fields[..], &[][..]),
        };
        Some(self.fields.iter().enumerate().map(move |(index, value)| {
            let (name, shape) = match declared.get(index) {
                Some(field) => (&field.name, &field.shape),
                None => (&unnamed[index].0, &unnamed[index].1),
            };
            (name.as_str(), Typed::new(value, shape, self.types))
        }))
    }

    fn is_written_as_text(&self) -> bool {
        match (self.shape, self.variant()) {
            (Shape::Record(id), _) => {
                !self.types[*id].notations.is_empty() && !self.types[*id].has_state()
            }
            (_, Some(variant)) => !variant.spellings.is_empty() || variant.fields.is_empty(),
            _ => false,
        }
    }

    fn shown(&self) -> String {
        self.types.show(&self.whole(), &self.shape.ty())
    }

    #[inline]
    fn entries(&self) -> Option<impl Iterator<Item = (Typed<'a>, Typed<'a>)>> {
        let (Value::Map(entries), Shape::Map(keys, values)) = (self.value, self.shape) else {
            return None;
        };
        Some(entries.iter().map(|(key, value)| {
            (Typed::new(key, keys, self.types), Typed::new(value, values, self.types))
        }))
    }

    #[inline(never)]
    fn visit<'de, V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.value {
            Value::None => visitor.visit_unit(),
            Value::Bool(truth) => visitor.visit_bool(*truth),
            Value::Int(whole) => visitor.visit_i64(*whole),
            Value::Number(number) => match number.as_int() {
                Some(whole) => visitor.visit_i64(whole),
                None => visitor.visit_f64(number.to_f64()),
            },
            Value::Text(text) => visitor.visit_str(text),
            Value::Date(date) => visitor.visit_string(date.to_string()),
            Value::List(items) | Value::Set(items) => {
                let shape = match self.shape {
                    Shape::List(item, _) | Shape::Set(item) => item,
                    _ => &Shape::Unknown,
                };
                visit_items(visitor, items.iter().map(|item| Typed::new(item, shape, self.types)))
            }
            Value::Map(_) if self.has_plain_keys() => self.deserialize_map(visitor),
            Value::Map(_) => {
                let entries = self.entries().into_iter().flatten();
                visit_items(visitor, entries.map(|(key, value)| vec![key, value]))
            }
            _ if self.is_written_as_text() => visitor.visit_string(self.shown()),
            Value::Record(_) if self.shape.is_tuple() => {
                self.deserialize_tuple(self.fields.len(), visitor)
            }
            Value::Record(_) | Value::Variant(..) => self.deserialize_map(visitor),
        }
    }

    /// Whether a JSON result has this map as an object.
    fn has_plain_keys(&self) -> bool {
        let Shape::Map(key, _) = self.shape else { return false };
        match **key {
            Shape::Text | Shape::Int(_) | Shape::Date => true,
            Shape::Enum(id) => self.types[id].is_plain(),
            Shape::Number(_) => self.types.to_json(self.value, &self.shape.ty()).starts_with('{'),
            _ => false,
        }
    }
}

#[inline(always)]
fn visit_items<'de, V: Visitor<'de>>(
    visitor: V,
    items: impl Iterator<Item = impl IntoDeserializer<'de, Mismatch>>,
) -> Result<V::Value, Mismatch> {
    let mut items = SeqDeserializer::new(items);
    let value = visitor.visit_seq(&mut items)?;
    items.end().map(|()| value)
}

impl<'de> Deserializer<'de> for Typed<'_> {
    type Error = Mismatch;

    #[inline(always)]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.value {
            Value::Int(whole) => visitor.visit_i64(*whole),
            _ => self.visit(visitor),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        if let Some(entries) = self.entries() {
            return MapDeserializer::new(entries).deserialize_any(visitor);
        }
        let Some(fields) = self.fields() else { return self.deserialize_any(visitor) };
        let name = self.variant().map(|variant| Value::Text(variant.name.clone()));
        let tag = name.as_ref().map(|name| ("type", Typed::new(name, &Shape::Text, self.types)));
        MapDeserializer::new(tag.into_iter().chain(fields.map(|field| field as (&str, Typed))))
            .deserialize_any(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        self.deserialize_map(visitor)
    }

    #[inline(always)]
    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        _: usize,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        match self.fields() {
            Some(fields) => visit_items(visitor, fields.map(|(_, value)| value)),
            None => self.visit(visitor),
        }
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        count: usize,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        self.deserialize_tuple(count, visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        if *self.value == Value::None { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    /// Any value but `none` can be had as the text that a hole shows.
    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.value {
            Value::None | Value::Text(_) => self.deserialize_any(visitor),
            _ => visitor.visit_string(self.shown()),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        self.deserialize_str(visitor)
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.variant() {
            Some(variant) => visitor.visit_str(&variant.name),
            None => self.deserialize_str(visitor),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        if name == JSON_MARK {
            let json = self.types.to_json(&self.whole(), &self.shape.ty());
            return visitor.visit_newtype_struct(json.into_deserializer());
        }
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        match self.value {
            Value::Variant(..) | Value::Text(_) => visitor.visit_enum(self),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char bytes byte_buf unit unit_struct seq
    }
}

impl IntoDeserializer<'_, Mismatch> for Typed<'_> {
    type Deserializer = Self;

    #[inline]
    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> de::EnumAccess<'de> for Typed<'_> {
    type Error = Mismatch;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Mismatch> {
        Ok((seed.deserialize(self)?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Typed<'_> {
    type Error = Mismatch;

    fn unit_variant(self) -> Result<(), Mismatch> {
        match self.value {
            Value::Variant(_, fields) if !fields.is_empty() => {
                Err(Mismatch(format!("`{}` has fields", self.shown())))
            }
            _ => Ok(()),
        }
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Mismatch> {
        match self.fields().filter(|fields| fields.len() == 1).and_then(|mut all| all.next()) {
            Some((_, only)) => seed.deserialize(only),
            _ => Err(Mismatch(format!("`{}` does not have exactly one field", self.shown()))),
        }
    }

    fn tuple_variant<V: Visitor<'de>>(
        self,
        count: usize,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        self.deserialize_tuple(count, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        MapDeserializer::new(self.fields().into_iter().flatten()).deserialize_any(visitor)
    }
}
