//! Values as text: the JSON of a result or an input, a notation, and what a hole shows.

mod lines;
mod notation;

use std::fmt::Write;

use super::{Field, Format, Notation, Padding, Room, Type, Types, Value};
use crate::number::Number;

/// An input is written without its `state` fields.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Input,
    Result,
}

impl Types {
    /// A result, on one line.
    pub fn to_json(&self, value: &Value, ty: &Type) -> String {
        let mut out = String::new();
        self.write_json(&mut out, value, ty);
        out
    }

    pub fn write_json(&self, out: &mut String, value: &Value, ty: &Type) {
        Writer::new(self, Side::Result).json(out, value, ty);
    }

    /// An input as it was before the run: without `state` fields, so records are in their notation.
    pub fn input_json(&self, value: &Value, ty: &Type) -> String {
        let mut out = String::new();
        Writer::new(self, Side::Input).json(&mut out, value, ty);
        out
    }

    /// As JSON in which a record is an array of its fields, where it would be an object.
    pub fn to_arrays(&self, value: &Value, ty: &Type, side: Side) -> String {
        let mut out = String::new();
        Writer { records_as_arrays: true, ..Writer::new(self, side) }.json(&mut out, value, ty);
        out
    }

    /// As a judge lays it out: words parted by spaces, and a line for each row.
    pub fn to_lines(&self, value: &Value, ty: &Type, side: Side) -> String {
        let mut out = String::new();
        Writer { by_lines: true, ..Writer::new(self, side) }.lines(&mut out, value, ty);
        out
    }

    /// A value as `{x}` shows it: as a result writes it, unquoted.
    pub fn show(&self, value: &Value, ty: &Type) -> String {
        self.show_with(value, ty, Format::default())
    }

    pub fn show_with(&self, value: &Value, ty: &Type, format: Format) -> String {
        let mut out = String::new();
        self.write_hole(&mut out, value, ty, format);
        out
    }

    pub fn write_hole(&self, out: &mut String, value: &Value, ty: &Type, format: Format) {
        let start = out.len();
        match (value, format.places) {
            (Value::Int(whole), Some(places)) => {
                out.push_str(&Number::from(*whole).to_fixed(places))
            }
            (Value::Number(number), Some(places)) => out.push_str(&number.to_fixed(places)),
            _ => Writer::new(self, Side::Result).bare(out, value, ty),
        }
        if let Some((padding, width)) = format.padding {
            pad(out, start, padding, width, matches!(value, Value::Int(_) | Value::Number(_)));
        }
    }
}

/// Widens what `out` holds from `start` on to `width` code points.
fn pad(out: &mut String, start: usize, padding: Padding, width: usize, is_number: bool) {
    let missing = width.saturating_sub(out[start..].chars().count());
    let (at, filler) = match padding {
        Padding::Zeros => (start + usize::from(is_number && out[start..].starts_with('-')), "0"),
        Padding::SpacesBefore => (start, " "),
        Padding::SpacesAfter => (out.len(), " "),
    };
    out.insert_str(at, &filler.repeat(missing));
}

/// Adds a JSON string.
pub fn write_quoted(out: &mut String, text: &str) {
    out.push('"');
    for character in text.chars() {
        match character {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            control if control.is_control() => _ = write!(out, "\\u{:04x}", u32::from(control)),
            other => out.push(other),
        }
    }
    out.push('"');
}

struct Writer<'a> {
    types: &'a Types,
    as_input: bool,
    records_as_arrays: bool,
    /// A field that has a line of a notation to itself may take several.
    by_lines: bool,
}

/// How a value that is written as a string is spelt.
enum Spelling<'a> {
    Text(&'a str),
    Notation(&'a Notation, &'a [Field], &'a [Value]),
}

impl<'a> Writer<'a> {
    fn new(types: &'a Types, side: Side) -> Self {
        Self { types, as_input: side == Side::Input, records_as_arrays: false, by_lines: false }
    }

    fn spelling(&self, value: &'a Value, ty: &Type) -> Option<Spelling<'a>> {
        let (notation, fields, values) = match (value, ty.present()) {
            (Value::Text(text), _) => return Some(Spelling::Text(text)),
            (Value::Record(values), Type::Record(id)) => {
                let record = &self.types[*id];
                (
                    record.notations.first().filter(|_| self.as_input || !record.has_state())?,
                    &record.fields,
                    values,
                )
            }
            (Value::Variant(ordinal, values), Type::Enum(id)) => {
                let variant = &self.types[*id].variants[*ordinal];
                match variant.spellings.first() {
                    Some(notation) => (notation, &variant.fields, values),
                    None => {
                        return variant.fields.is_empty().then_some(Spelling::Text(&variant.name));
                    }
                }
            }
            _ => return None,
        };
        // An input is read again, so it may not lose a field that its notation leaves out. A
        // judge's text is not.
        let is_written = |field: usize| notation.holes().any(|index| index == field);
        let loses_a_field = || {
            fields.iter().enumerate().any(|(index, field)| !field.is_state && !is_written(index))
        };
        (!(self.as_input && !self.by_lines && loses_a_field()))
            .then_some(Spelling::Notation(notation, fields, values))
    }

    fn bare(&self, out: &mut String, value: &'a Value, ty: &Type) {
        match self.spelling(value, ty) {
            Some(Spelling::Text(text)) => out.push_str(text),
            Some(Spelling::Notation(notation, fields, values)) => {
                self.notation(out, notation, fields, values, Room::Page)
            }
            None if let Value::Date(date) = value => _ = write!(out, "{date}"),
            None => self.json(out, value, ty),
        }
    }

    fn json(&self, out: &mut String, value: &'a Value, ty: &Type) {
        match self.spelling(value, ty) {
            Some(Spelling::Text(text)) => return write_quoted(out, text),
            Some(Spelling::Notation(..)) => return self.quoted(out, value, ty),
            None => {}
        }
        match (value, ty.present()) {
            (Value::Bool(truth), _) => _ = write!(out, "{truth}"),
            (Value::Int(whole), _) => _ = write!(out, "{whole}"),
            (Value::Date(date), _) => _ = write!(out, "\"{date}\""),
            (Value::Number(number), _) => _ = write!(out, "{number}"),
            (Value::List(items) | Value::Set(items), ty) => {
                let item_type = ty.item().unwrap_or(&Type::Unknown);
                enclose(out, ['[', ']'], items, |out, item| self.json(out, item, item_type));
            }
            (Value::Map(entries), Type::Map(key, value)) => self.map(out, entries, key, value),
            (Value::Record(_), ty) if self.records_as_arrays || ty.is_tuple() => {
                let fields = self.parts(value, ty);
                enclose(out, ['[', ']'], fields, |out, (field, ty)| self.json(out, field, &ty));
            }
            (Value::Record(values), Type::Unnamed(fields)) => {
                enclose(out, ['{', '}'], fields.iter().zip(values), |out, ((name, ty), value)| {
                    self.member(out, name, value, ty);
                });
            }
            (Value::Record(values), Type::Record(id)) => {
                let fields = self.types[*id].fields.iter().zip(values);
                let written = fields.filter(|(field, _)| !(self.as_input && field.is_state));
                enclose(out, ['{', '}'], written, |out, (field, value)| {
                    self.member(out, &field.name, value, &field.shape.ty());
                });
            }
            (Value::Variant(ordinal, values), Type::Enum(id)) => {
                let variant = &self.types[*id].variants[*ordinal];
                out.push_str("{\"type\":");
                write_quoted(out, &variant.name);
                for (field, value) in variant.fields.iter().zip(values) {
                    out.push(',');
                    self.member(out, &field.name, value, &field.shape.ty());
                }
                out.push('}');
            }
            _ => out.push_str("null"),
        }
    }

    fn quoted(&self, out: &mut String, value: &'a Value, ty: &Type) {
        let mut text = String::new();
        self.bare(&mut text, value, ty);
        write_quoted(out, &text);
    }

    fn member(&self, out: &mut String, name: &str, value: &'a Value, ty: &Type) {
        write_quoted(out, name);
        out.push(':');
        self.json(out, value, ty);
    }

    fn map(
        &self,
        out: &mut String,
        entries: &'a [(Value, Value)],
        key_type: &Type,
        value_type: &Type,
    ) {
        let is_object = match key_type {
            Type::Text | Type::Int | Type::Date | Type::Unknown => true,
            // Two fractions may have one nearest double, and an object would keep only one.
            Type::Number => entries.windows(2).all(|pair| {
                self.types.show(&pair[0].0, key_type) != self.types.show(&pair[1].0, key_type)
            }),
            Type::Enum(id) => self.types[*id].is_plain(),
            _ => false,
        };
        if is_object {
            return enclose(out, ['{', '}'], entries, |out, (key, value)| {
                self.quoted(out, key, key_type);
                out.push(':');
                self.json(out, value, value_type);
            });
        }
        enclose(out, ['[', ']'], entries, |out, (key, value)| {
            enclose(out, ['[', ']'], [(key, key_type), (value, value_type)], |out, (part, ty)| {
                self.json(out, part, ty)
            });
        });
    }
}

fn enclose<T>(
    out: &mut String,
    [open, close]: [char; 2],
    parts: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut String, T),
) {
    out.push(open);
    for (index, part) in parts.into_iter().enumerate() {
        if index > 0 {
            out.push(',');
        }
        write(out, part);
    }
    out.push(close);
}
