//! A value as a save holds it: by the names of its fields and variants, with its `state` fields and
//! every bit of its Numbers. No notation is used, since one may lose a field or be edited.

use std::collections::BTreeMap;

use super::document::{Json, Members};
use crate::check::tree::with_stack;
use crate::number::Number;
use crate::types::{Field, Type, Types, Value};

pub struct ValueWriter<'a> {
    pub types: &'a Types,
    /// The type of each field of the records and variants that have been written, like `Unit.hp`.
    pub fields: BTreeMap<String, String>,
}

/// A short decimal, or else a text: `"1/3"`, or for a double `"~1.4142135623730951"`.
fn number(number: Number) -> Json {
    let decimal = number.to_string();
    match number.as_fraction() {
        None => Json::text(&format!("~{:?}", number.to_f64())),
        fraction if Number::parse(&decimal).and_then(Number::as_fraction) == fraction => {
            Json::Line(decimal)
        }
        Some((numerator, denominator)) => Json::text(&format!("{numerator}/{denominator}")),
    }
}

impl ValueWriter<'_> {
    pub fn line(&mut self, value: &Value, ty: &Type) -> Json {
        with_stack(|| self.value(value, ty).on_one_line())
    }

    fn value(&mut self, value: &Value, ty: &Type) -> Json {
        let types = self.types;
        match (value, ty.present()) {
            (Value::Bool(truth), _) => Json::plain(truth),
            (Value::Int(whole), _) => Json::plain(whole),
            (Value::Number(it), _) => number(*it),
            (Value::Date(date), _) => Json::text(&date.to_string()),
            (Value::Text(text), _) => Json::text(text),
            (Value::List(items) | Value::Set(items), Type::List(item) | Type::Set(item)) => {
                Json::Array(items.iter().map(|it| self.line(it, item)).collect())
            }
            (Value::Map(entries), Type::Map(key, value)) => self.map(entries, key, value),
            (Value::Record(values), Type::Unnamed(fields)) => {
                let parts = fields
                    .iter()
                    .zip(values)
                    .map(|((name, ty), it)| (name.clone(), self.line(it, ty)));
                match ty.present().is_tuple() {
                    true => Json::Array(parts.map(|(_, item)| item).collect()),
                    false => Json::Object(parts.collect()),
                }
            }
            (Value::Record(values), Type::Record(id)) => {
                self.fields(Members::default(), &types[*id].name, &types[*id].fields, values)
            }
            (Value::Variant(ordinal, values), Type::Enum(id)) => {
                let (variant, mut members) = (&types[*id].variants[*ordinal], Members::default());
                if variant.fields.is_empty() {
                    return Json::text(&variant.name);
                }
                members.add("type", Json::text(&variant.name));
                let owner = format!("{}.{}", types[*id].name, variant.name);
                self.fields(members, &owner, &variant.fields, values)
            }
            _ => Json::plain("null"),
        }
    }

    fn fields(
        &mut self,
        mut members: Members,
        owner: &str,
        fields: &[Field],
        values: &[Value],
    ) -> Json {
        for (field, value) in fields.iter().zip(values) {
            let (ty, types) = (field.shape.ty(), self.types);
            self.fields
                .entry(format!("{owner}.{}", field.name))
                .or_insert_with(|| types.type_name(&ty));
            members.add(&field.name, self.line(value, &ty));
        }
        Json::Object(members)
    }

    fn map(&mut self, entries: &[(Value, Value)], key_type: &Type, value_type: &Type) -> Json {
        let name = |key: &Value| match (key, key_type) {
            (Value::Text(text), Type::Text) => Some(text.clone()),
            (Value::Variant(ordinal, fields), Type::Enum(id)) if fields.is_empty() => {
                Some(self.types[*id].variants[*ordinal].name.clone())
            }
            _ => None,
        };
        match entries.iter().map(|(key, _)| name(key)).collect::<Option<Vec<_>>>() {
            Some(names) => {
                let values = entries.iter().map(|(_, value)| self.line(value, value_type));
                Json::Object(names.into_iter().zip(values).collect())
            }
            None => {
                let pair = |(key, value): &(Value, Value)| {
                    Json::Array(vec![self.line(key, key_type), self.line(value, value_type)])
                };
                Json::Array(entries.iter().map(pair).collect())
            }
        }
    }
}
