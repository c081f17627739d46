//! Reads a `Value` that the host or an earlier run made, as strictly as any other data.

use super::plan::{Collection, Fields, Kind, ReaderId};
use super::reading::Reading;
use super::record::OpenRecord;
use super::{Read, Refusal};
use crate::types::Value;

impl<'a> Reading<'a> {
    pub fn value(&mut self, id: ReaderId, value: &Value, at: usize) -> Read {
        let node = &self.readers[id];
        match (&node.kind, value) {
            (Kind::Optional(_), Value::None) => Ok(()),
            (Kind::Optional(inner), _) => {
                let at = self.present(at);
                self.value(*inner, value, at)
            }
            (_, Value::Text(text)) => self.string(id, text, at),
            (Kind::Bool, Value::Bool(value)) => self.bool(*value, at),
            (Kind::Date, Value::Date(date)) => self.date(*date, at),
            (Kind::Int(plan), Value::Int(value)) => self.int(plan, *value, at),
            (Kind::Int(plan), Value::Number(value)) => match value.as_int() {
                Some(value) => self.int(plan, value, at),
                None => Err(Refusal::wrong_type(node, &value.to_string())),
            },
            (Kind::Number(bounds), Value::Int(value)) => self.number(bounds, (*value).into(), at),
            (Kind::Number(bounds), Value::Number(value)) => self.number(bounds, *value, at),
            (Kind::List(plan), Value::List(items) | Value::Set(items)) => {
                let mut list = self.open_list(node, plan);
                for item in items {
                    self.item(&mut list, |reading, id, at| reading.value(id, item, at))?;
                }
                self.close_list(list, at)
            }
            (Kind::List(plan), Value::Map(entries)) => {
                let Collection::Map { key: key_id, value: value_id, .. } = plan.makes else {
                    return Err(Refusal::wrong_type(node, "a map"));
                };
                let mut map = self.open_list(node, plan);
                for (key, value) in entries {
                    self.item(&mut map, |reading, _, at| {
                        reading.value(key_id, key, at)?;
                        reading.value(value_id, value, at + reading.readers[key_id].width)
                    })?;
                }
                self.close_list(map, at)
            }
            (Kind::Record(fields, _), Value::Record(values) | Value::List(values)) => {
                self.field_values(fields, values, at)
            }
            (Kind::Enum(plan), Value::Variant(ordinal, values))
                if *ordinal < plan.variants.len() =>
            {
                self.out[at] = *ordinal as i64;
                self.field_values(&plan.variants[*ordinal].fields, values, at)
            }
            _ => Err(Refusal::wrong_type(node, kind_of(value))),
        }
    }

    /// `values` holds every field, or else the first few that are not `state`.
    fn field_values(&mut self, fields: &'a Fields, values: &[Value], at: usize) -> Read {
        let mut record = OpenRecord::new(fields, at);
        let holds_state = values.len() == fields.all.len();
        let mut indexes = (0..fields.all.len()).filter(|i| holds_state || !fields.all[*i].is_state);
        for value in values {
            let Some(index) = indexes.next() else { return Err(too_many_values(fields)) };
            let field = &fields.all[index];
            // Where `none` is a value of the field, it was meant, and no default replaces it.
            let is_missing = *value == Value::None && !self.readers.is_optional(field.node);
            if !(field.is_state || is_missing) {
                self.field(&mut record, index, |reading, id, at| reading.value(id, value, at))?;
            }
        }
        self.close_record(&mut record)
    }
}

#[cold]
pub fn too_many_values(fields: &Fields) -> Box<Refusal> {
    if fields.is_tuple {
        let message =
            format!("`{}` needs {} items, but this has more", fields.owner, fields.all.len());
        return Refusal::new("wrong-length", message);
    }
    let names = fields.all.iter().filter(|field| !field.is_state);
    let names: Vec<&str> = names.map(|field| field.name.as_str()).collect();
    Refusal::new("wrong-length", format!("too many values for `{}`", fields.owner))
        .help(format!("write [{}]", names.join(", ")))
}

fn kind_of(value: &Value) -> &'static str {
    match value {
        Value::None => "`none`",
        Value::Bool(_) => "a Bool",
        Value::Int(_) | Value::Number(_) => "a number",
        Value::Text(_) => "a text",
        Value::Date(_) => "a date",
        Value::List(_) => "a list",
        Value::Set(_) => "a set",
        Value::Map(_) => "a map",
        Value::Record(_) => "a record",
        Value::Variant(..) => "a variant",
    }
}
