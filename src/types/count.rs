//! A list's length that an earlier field gives: `apples: [P; k]`, `roads: [Road; n - 1]`.

use super::{Field, Shape, Type, Types, Value};

/// `times` the field with this index, and `plus` more. `times` is positive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Count {
    pub field: usize,
    pub times: i32,
    pub plus: i32,
}

/// For a list, its rows, their rows and so on, as far as the last that has a count.
pub type Counts = Vec<Option<Count>>;

impl Count {
    /// The length where the field has this value. No list is long enough to tell that it saturates.
    pub fn length(self, value: i64) -> i64 {
        value.saturating_mul(self.times.into()).saturating_add(self.plus.into())
    }

    /// As a script writes it, given the field's name.
    pub fn written(self, name: &str) -> String {
        let product =
            if self.times == 1 { name.into() } else { format!("{} * {name}", self.times) };
        match self.plus {
            0 => product,
            ..0 => format!("{product} - {}", self.plus.unsigned_abs()),
            _ => format!("{product} + {}", self.plus),
        }
    }
}

/// Says that a list has `found` items, where `count` asks for `wanted`.
pub fn miscount(found: impl ToString, count: &str, wanted: impl ToString) -> String {
    let found = found.to_string();
    let items = if found == "1" { "item" } else { "items" };
    format!("the list has {found} {items}, but `{count}` is {}", wanted.to_string())
}

impl Types {
    /// The first list among the fields of a record or variant that does not agree with its count.
    pub fn miscounted(&self, value: &Value, ty: &Type) -> Option<String> {
        let (fields, values) = match (value, ty) {
            (Value::Record(values), Type::Record(id)) => (&self[*id].fields, values),
            (Value::Variant(at, values), Type::Enum(id)) => {
                (&self[*id].variants[*at].fields, values)
            }
            _ => return None,
        };
        fields.iter().zip(values).find_map(|(field, value)| {
            let mut lists = vec![value];
            for count in &field.counts {
                let mut rows = Vec::new();
                for list in lists {
                    let Value::List(items) = list else { continue };
                    if let Some(count) = count
                        && let Some(Value::Int(given)) = values.get(count.field)
                        && count.length(*given) != items.len() as i64
                    {
                        let name = count.written(&fields[count.field].name);
                        let why = miscount(items.len(), &name, count.length(*given));
                        return Some(format!("`{}`: {why}", field.name));
                    }
                    rows.extend(items);
                }
                lists = rows;
            }
            None
        })
    }

    /// The type of one of `fields` as a script writes it, counts included.
    pub fn field_type_name(&self, field: &Field, fields: &[Field]) -> String {
        self.counted_name(&field.shape, &field.counts, fields)
    }

    fn counted_name(&self, shape: &Shape, counts: &[Option<Count>], fields: &[Field]) -> String {
        let (Shape::List(item, length), [count, inner @ ..]) = (shape, counts) else {
            return self.shape_name(shape);
        };
        let item = self.counted_name(item, inner, fields);
        match count {
            Some(count) => format!("[{item}; {}]", count.written(&fields[count.field].name)),
            None => super::definitions::list_name(&item, length),
        }
    }
}
