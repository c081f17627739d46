//! A value as a judge lays it out: words parted by spaces, and a line for each row.

use std::fmt::Write;

use super::Writer;
use crate::types::{Field, Type, Value};

impl<'a> Writer<'a> {
    pub(super) fn lines(&self, out: &mut String, value: &'a Value, ty: &Type) {
        let is_word =
            matches!(value, Value::Bool(_) | Value::Int(_) | Value::Number(_) | Value::Date(_));
        if is_word || self.spelling(value, ty).is_some() {
            return self.bare(out, value, ty);
        }
        if let (Value::Variant(ordinal, _), Type::Enum(id)) = (value, ty.present()) {
            _ = write!(out, "{} ", self.types[*id].variants[*ordinal].name);
        }
        let is_list = |ty: &Type| ty.present().item().is_some();
        let parts = self.parts(value, ty.present());
        for (at, (part, part_type)) in parts.iter().enumerate() {
            out.push_str(match value {
                _ if at == 0 => "",
                Value::Map(_) => ["\n", " "][at % 2],
                Value::List(_) | Value::Set(_) => match part_type.present() {
                    item if item.item().is_some_and(is_list) => "\n\n",
                    Type::Text => "\n",
                    item if self.types.parts_of(item).is_empty() => " ",
                    _ => "\n",
                },
                _ if is_list(part_type) || is_list(&parts[at - 1].1) => "\n",
                _ => " ",
            });
            match part_type.present().item() {
                // A row of texts is still one line.
                Some(Type::Text) if matches!((value, part), (Value::List(_), Value::List(_))) => {
                    let words = self.parts(part, part_type.present()).into_iter();
                    let words = words.map(|(word, ty)| self.types.show(word, &ty));
                    out.push_str(&words.collect::<Vec<_>>().join(" "));
                }
                _ => self.lines(out, part, part_type),
            }
        }
    }

    /// A value's items, its fields, or its keys and values in turn.
    pub(super) fn parts(&self, value: &'a Value, ty: &Type) -> Vec<(&'a Value, Type)> {
        let written = |fields: &[Field], values: &'a [Value]| {
            let all = fields.iter().zip(values);
            let written = all.filter(|(field, _)| !(self.as_input && field.is_state));
            written.map(|(field, value)| (value, field.shape.ty())).collect()
        };
        let in_turn = self.types.parts_of(ty).into_iter().cycle();
        match (value, ty) {
            (Value::Record(values), Type::Record(id)) => written(&self.types[*id].fields, values),
            (Value::Variant(ordinal, values), Type::Enum(id)) => {
                written(&self.types[*id].variants[*ordinal].fields, values)
            }
            (Value::List(values) | Value::Set(values) | Value::Record(values), _) => {
                values.iter().zip(in_turn).collect()
            }
            (Value::Map(entries), _) => {
                entries.iter().flat_map(|(key, value)| [key, value]).zip(in_turn).collect()
            }
            _ => Vec::new(),
        }
    }
}
