//! Says which bound of a declaration a value breaks.

use super::{Shape, Types, Value};
use crate::number::Number;

impl Types {
    /// The first broken bound, like "11 is outside 0..10". Records and variants were checked when
    /// they were built.
    pub fn violation(&self, value: &Value, shape: &Shape) -> Option<String> {
        match (value, shape) {
            (_, Shape::Optional(inner)) => self.violation(value, inner),
            (Value::Int(whole), Shape::Int(bounds)) if !bounds.contains(*whole) => {
                Some(format!("{whole} is outside {bounds}"))
            }
            (Value::Int(whole), Shape::Number(_)) => {
                self.violation(&Value::Number(Number::from(*whole)), shape)
            }
            (Value::Number(number), Shape::Number(bounds)) if !bounds.contains(*number) => {
                Some(format!("{number} is outside {bounds}"))
            }
            (Value::List(items), Shape::List(_, length))
                if !length.contains(items.len() as i64) =>
            {
                let found = if items.len() == 1 {
                    "1 item".into()
                } else {
                    format!("{} items", items.len())
                };
                Some(match length.ends() {
                    (low, high) if low == high => {
                        format!("the list has {found}, but needs exactly {low}")
                    }
                    _ => format!("the list has {found}, which is outside {length}"),
                })
            }
            (Value::List(items), Shape::List(item, _)) | (Value::Set(items), Shape::Set(item)) => {
                items.iter().find_map(|value| self.violation(value, item))
            }
            (Value::Map(entries), Shape::Map(keys, values)) => {
                entries.iter().find_map(|(key, value)| {
                    self.violation(key, keys).or_else(|| self.violation(value, values))
                })
            }
            (Value::Record(values), Shape::Unnamed(fields)) => values
                .iter()
                .zip(fields.iter())
                .find_map(|(value, (_, shape))| self.violation(value, shape)),
            _ => None,
        }
    }
}
