//! Every value of a small type.

use super::{Field, Shape, Types, Value};

/// A type of more parts is not listed. That includes one that holds itself, which is an error.
const MAX_PARTS: usize = 100;

impl Types {
    /// In ascending order, unless they are more than `most`. Only Ints and Bools are listed, and the
    /// optionals, enums and records that are made of them.
    pub fn values_of(&self, shape: &Shape, most: usize) -> Option<Vec<Value>> {
        self.listed(shape, most, &mut { MAX_PARTS })
    }

    fn listed(&self, shape: &Shape, most: usize, parts: &mut usize) -> Option<Vec<Value>> {
        *parts = parts.checked_sub(1)?;
        let all: Vec<Value> = match shape {
            Shape::Bool => vec![Value::Bool(false), Value::Bool(true)],
            Shape::Int(bounds) => {
                let (low, high) = bounds.ends();
                (low..=high).take(most + 1).map(Value::Int).collect()
            }
            Shape::Optional(inner) => {
                [vec![Value::None], self.listed(inner, most, parts)?].concat()
            }
            Shape::Unnamed(fields) => {
                let shapes = fields.iter().map(|(_, shape)| shape);
                self.combinations(shapes, most, parts)?.into_iter().map(Value::Record).collect()
            }
            Shape::Record(id) => {
                let all =
                    self.field_values(&self.records.get(id.0 as usize)?.fields, most, parts)?;
                all.into_iter().map(Value::Record).collect()
            }
            Shape::Enum(id) => {
                let mut all = Vec::new();
                for (ordinal, variant) in self.enums.get(id.0 as usize)?.variants.iter().enumerate()
                {
                    let fields =
                        self.field_values(&variant.fields, most.checked_sub(all.len())?, parts)?;
                    all.extend(fields.into_iter().map(|fields| Value::Variant(ordinal, fields)));
                }
                all
            }
            _ => return None,
        };
        (all.len() <= most).then_some(all)
    }

    fn field_values(
        &self,
        fields: &[Field],
        most: usize,
        parts: &mut usize,
    ) -> Option<Vec<Vec<Value>>> {
        let is_plain = fields.iter().all(|field| !field.is_state);
        self.combinations(fields.iter().map(|field| &field.shape), most, parts).filter(|_| is_plain)
    }

    fn combinations<'a>(
        &self,
        shapes: impl Iterator<Item = &'a Shape>,
        most: usize,
        parts: &mut usize,
    ) -> Option<Vec<Vec<Value>>> {
        let mut all = vec![Vec::new()];
        for shape in shapes {
            let values = self.listed(shape, most / all.len().max(1), parts)?;
            let longer = |first: &Vec<Value>| {
                Vec::from_iter(
                    values.iter().map(|last| [&first[..], std::slice::from_ref(last)].concat()),
                )
            };
            all = all.iter().flat_map(longer).collect();
        }
        Some(all)
    }
}
