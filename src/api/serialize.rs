//! A host's value as the JSON that the engine reads.
//!
//! It differs from `serde_json` where that would lose something: a NaN is an error and not `null`,
//! any key will do for a map, and a variant with fields is an object with a `type`.

use std::fmt::{Display, Write};

use serde::ser::{self, Serialize};

use super::error::Mismatch;
use super::exactly::EXACTLY_MARK;
use super::gaps::GAP;
use super::json::JSON_MARK;
use crate::types::{Types, write_quoted};

/// Deeper than any input that can be read, and shallow enough for any stack.
const MAX_DEPTH: usize = 512;

/// From here on a double's shortest digits are not its value, which an `Int` needs.
const FIRST_SPARSE_DOUBLE: f64 = (1_u64 << 53) as f64;

type Done = Result<(), Mismatch>;

/// What the JSON of an input does not say.
#[derive(Default)]
pub(super) struct Written {
    /// It was an `Exactly`.
    pub is_exact: bool,
    /// Why there are gaps: the first two reasons that differ.
    reasons: Vec<String>,
}

impl Written {
    /// Why there are gaps, if it is the same for all.
    pub fn only_reason(&self) -> Option<&str> {
        self.reasons.first().filter(|_| self.reasons.len() == 1).map(String::as_str)
    }
}

/// Replaces `out` with the value's JSON, or with nothing for `()`.
pub(super) fn write(out: &mut String, value: &impl Serialize, types: &Types) -> Done {
    value.serialize(&mut Writer::new(out, types))
}

/// As `write`, but leaves a gap for a member of an object that cannot be written.
pub(super) fn write_input(
    out: &mut String,
    value: &impl Serialize,
    types: &Types,
) -> Result<Written, Mismatch> {
    let mut writer = Writer { allows_gaps: true, ..Writer::new(out, types) };
    value.serialize(&mut writer)?;
    Ok(writer.written)
}

struct Writer<'a> {
    out: &'a mut String,
    types: &'a Types,
    depth: usize,
    /// The next string is the text of a `Json`.
    verbatim: bool,
    allows_gaps: bool,
    written: Written,
}

/// An array or object that is being written.
struct Open<'w, 'a> {
    writer: &'w mut Writer<'a>,
    /// Where its opening bracket is.
    start: usize,
    count: usize,
    is_object: bool,
    /// For a variant whose fields come by position, the script's names for them.
    field_names: Vec<&'a str>,
}

impl<'a> Writer<'a> {
    fn new(out: &'a mut String, types: &'a Types) -> Self {
        out.clear();
        let written = Written::default();
        Self { out, types, depth: 0, verbatim: false, allows_gaps: false, written }
    }

    fn value_or_gap<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
        let (start, depth) = (self.out.len(), self.depth);
        match value.serialize(&mut *self) {
            // Going on after a value that holds itself could take for ever.
            Err(Mismatch(reason)) if self.allows_gaps && self.depth <= MAX_DEPTH => {
                self.out.truncate(start);
                self.depth = depth;
                let reasons = &mut self.written.reasons;
                if reasons.len() < 2 && !reasons.contains(&reason) {
                    reasons.push(reason);
                }
                self.plain(GAP)
            }
            done => done,
        }
    }

    fn plain(&mut self, value: impl Display) -> Done {
        _ = write!(self.out, "{value}");
        Ok(())
    }

    fn float(&mut self, value: f64, shortest: impl std::fmt::Debug) -> Done {
        if !value.is_finite() {
            return Err(Mismatch(format!("{value} is not a number that a script can use")));
        }
        if (FIRST_SPARSE_DOUBLE..=i64::MAX as f64).contains(&value.abs()) {
            return self.plain(value as i128);
        }
        self.plain(format_args!("{shortest:?}"))
    }

    fn open<'w>(&'w mut self, is_object: bool) -> Result<Open<'w, 'a>, Mismatch> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(Mismatch(format!("the value is nested more than {MAX_DEPTH} deep")));
        }
        let start = self.out.len();
        self.out.push(if is_object { '{' } else { '[' });
        Ok(Open { writer: self, start, count: 0, is_object, field_names: Vec::new() })
    }

    fn open_variant<'w>(&'w mut self, variant: &str) -> Result<Open<'w, 'a>, Mismatch> {
        let mut open = self.open(true)?;
        open.member("type", variant)?;
        Ok(open)
    }

    fn open_positional<'w>(
        &'w mut self,
        of: &str,
        variant: &str,
        count: usize,
    ) -> Result<Open<'w, 'a>, Mismatch> {
        let enums = || self.types.enums.iter();
        let found = (enums().filter(|declared| declared.name == of).chain(enums()))
            .flat_map(|declared| &declared.variants)
            .find(|declared| declared.name == variant && declared.fields.len() == count)
            .ok_or_else(|| {
                Mismatch(format!("the script has no variant `{variant}` with {count} field(s)"))
            })?;
        let field_names = found.fields.iter().map(|field| field.name.as_str()).collect();
        Ok(Open { field_names, ..self.open_variant(variant)? })
    }
}

impl Open<'_, '_> {
    fn separate(&mut self) {
        if self.count > 0 {
            self.writer.out.push(',');
        }
        self.count += 1;
    }

    fn item<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
        self.separate();
        value.serialize(&mut *self.writer)
    }

    fn member<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Done {
        self.item(name)?;
        self.writer.out.push(':');
        self.writer.value_or_gap(value)
    }

    fn positional<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
        let name = self.field_names.get(self.count - 1).copied().unwrap_or_default();
        self.member(name, value)
    }

    fn close(self) -> Done {
        self.writer.depth -= 1;
        self.writer.out.push(if self.is_object { '}' } else { ']' });
        Ok(())
    }
}

macro_rules! plain {
    ($($method:ident: $ty:ty),*) => {$(
        fn $method(self, value: $ty) -> Done {
            self.plain(value)
        }
    )*};
}

impl<'w, 'a> ser::Serializer for &'w mut Writer<'a> {
    type Ok = ();
    type Error = Mismatch;
    type SerializeSeq = Open<'w, 'a>;
    type SerializeTuple = Open<'w, 'a>;
    type SerializeTupleStruct = Open<'w, 'a>;
    type SerializeTupleVariant = Open<'w, 'a>;
    type SerializeMap = Open<'w, 'a>;
    type SerializeStruct = Open<'w, 'a>;
    type SerializeStructVariant = Open<'w, 'a>;

    plain! {
        serialize_bool: bool, serialize_i8: i8, serialize_i16: i16, serialize_i32: i32,
        serialize_i64: i64, serialize_i128: i128, serialize_u8: u8, serialize_u16: u16,
        serialize_u32: u32, serialize_u64: u64, serialize_u128: u128
    }

    fn serialize_f32(self, value: f32) -> Done {
        self.float(value.into(), value)
    }

    fn serialize_f64(self, value: f64) -> Done {
        self.float(value, value)
    }

    fn serialize_char(self, value: char) -> Done {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, value: &str) -> Done {
        if !std::mem::take(&mut self.verbatim) {
            write_quoted(self.out, value);
        } else if is_one_value(value) || (self.depth == 0 && !value.trim_ascii().is_empty()) {
            self.out.push_str(value.trim_ascii());
        } else {
            return Err(Mismatch("a `Json` must hold exactly one value".into()));
        }
        Ok(())
    }

    fn serialize_bytes(self, value: &[u8]) -> Done {
        self.collect_seq(value)
    }

    fn serialize_none(self) -> Done {
        self.plain("null")
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Done {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Done {
        if self.depth == 0 { Ok(()) } else { self.serialize_none() }
    }

    fn serialize_unit_struct(self, _: &'static str) -> Done {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Done {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        value: &T,
    ) -> Done {
        self.verbatim = name == JSON_MARK;
        self.written.is_exact |= self.depth == 0 && name == EXACTLY_MARK;
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        of: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Done {
        let mut open = self.open_positional(of, variant, 1)?;
        open.positional(value)?;
        open.close()
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Open<'w, 'a>, Mismatch> {
        self.open(false)
    }

    fn serialize_tuple(self, _: usize) -> Result<Open<'w, 'a>, Mismatch> {
        self.open(false)
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Open<'w, 'a>, Mismatch> {
        self.open(false)
    }

    fn serialize_tuple_variant(
        self,
        of: &'static str,
        _: u32,
        variant: &'static str,
        count: usize,
    ) -> Result<Open<'w, 'a>, Mismatch> {
        self.open_positional(of, variant, count)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Open<'w, 'a>, Mismatch> {
        self.open(true)
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Open<'w, 'a>, Mismatch> {
        self.open(true)
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Open<'w, 'a>, Mismatch> {
        self.open_variant(variant)
    }
}

/// Whether the text, put among other values, could not spill into its neighbours.
fn is_one_value(json: &str) -> bool {
    super::json::parts(&format!("[{json}]")).is_some_and(|parts| parts.len() == 1)
}

macro_rules! compound {
    ($($kind:ident::$method:ident($($name:ident)?) => $write:ident),*) => {$(
        impl ser::$kind for Open<'_, '_> {
            type Ok = ();
            type Error = Mismatch;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Done {
                self.$write($($name,)? value)
            }

            fn end(self) -> Done {
                self.close()
            }
        }
    )*};
}

compound! {
    SerializeSeq::serialize_element() => item,
    SerializeTuple::serialize_element() => item,
    SerializeTupleStruct::serialize_field() => item,
    SerializeTupleVariant::serialize_field() => positional,
    SerializeStruct::serialize_field(name) => member,
    SerializeStructVariant::serialize_field(name) => member
}

/// A map is an object if its first key is a string, and otherwise an array of pairs.
impl ser::SerializeMap for Open<'_, '_> {
    type Ok = ();
    type Error = Mismatch;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Done {
        self.separate();
        let key_start = self.writer.out.len();
        key.serialize(&mut *self.writer)?;
        let out = &mut *self.writer.out;
        if self.is_object && !out[key_start..].starts_with('"') {
            if self.count > 1 {
                return Err(Mismatch("a map's keys must all be of one type".into()));
            }
            self.is_object = false;
            out.replace_range(self.start..=self.start, "[");
        }
        if !self.is_object {
            out.insert(key_start, '[');
        }
        out.push(if self.is_object { ':' } else { ',' });
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
        if self.is_object {
            return self.writer.value_or_gap(value);
        }
        value.serialize(&mut *self.writer)?;
        self.writer.out.push(']');
        Ok(())
    }

    fn end(self) -> Done {
        self.close()
    }
}
