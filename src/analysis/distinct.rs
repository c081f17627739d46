//! Writes values so that different ones look different. A notation may leave a field out or run
//! two together, and a decimal may round a fraction.

use rustc_hash::FxHashMap;

use crate::types::{Type, Types, Value};

/// Writes values of one type.
pub struct Distinguisher<'a> {
    /// Without notations.
    plain: Types,
    ty: &'a Type,
}

impl<'a> Distinguisher<'a> {
    pub fn new(types: &Types, ty: &'a Type) -> Self {
        Self { plain: without_notations(types), ty }
    }

    /// As JSON, with every field.
    pub fn in_full(&self, value: &Value) -> String {
        self.plain.to_json(value, self.ty)
    }

    /// Each value as `usual` writes it or, where two would then look alike, as JSON that says more.
    pub fn write(&self, values: &[&Value], usual: impl Fn(&Value) -> String) -> Vec<String> {
        let mut texts: Vec<String> = values.iter().map(|value| usual(value)).collect();
        let exactly = |value: &Value| self.in_full(&with_fractions(value));
        let fuller: [&dyn Fn(&Value) -> String; 2] = [&|value| self.in_full(value), &exactly];
        for form in fuller {
            for index in look_alikes(&texts) {
                texts[index] = form(values[index]);
            }
        }
        texts
    }
}

/// The index of each text that is there more than once.
pub fn look_alikes(texts: &[String]) -> Vec<usize> {
    let mut times = FxHashMap::<&str, usize>::default();
    texts.iter().for_each(|text| *times.entry(text).or_default() += 1);
    (0..texts.len()).filter(|&index| times[&*texts[index]] > 1).collect()
}

pub fn without_notations(types: &Types) -> Types {
    let mut plain = types.clone();
    plain.records.iter_mut().for_each(|record| record.notations.clear());
    let variants = plain.enums.iter_mut().flat_map(|it| &mut it.variants);
    variants
        .filter(|variant| !variant.fields.is_empty())
        .for_each(|variant| variant.spellings.clear());
    plain
}

/// With a text like `1/3` for each number whose decimal has no end.
fn with_fractions(value: &Value) -> Value {
    let each = |values: &[Value]| values.iter().map(with_fractions).collect();
    match value {
        Value::Number(number) => match (number.as_fraction(), number.decimal_places()) {
            (Some((top, bottom)), None) => Value::Text(format!("{top}/{bottom}")),
            _ => value.clone(),
        },
        Value::List(items) => Value::List(each(items)),
        Value::Set(members) => Value::Set(each(members)),
        Value::Record(fields) => Value::Record(each(fields)),
        Value::Variant(ordinal, fields) => Value::Variant(*ordinal, each(fields)),
        Value::Map(entries) => Value::Map(
            entries.iter().map(|(key, it)| (with_fractions(key), with_fractions(it))).collect(),
        ),
        _ => value.clone(),
    }
}
