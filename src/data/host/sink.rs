//! The serializer: it reads plain values itself, and opens the readers of arrays and objects.

use std::fmt::{Debug, Display};

use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::arrays::{Array, Items};
use super::maps::Entries;
use super::structs::{Members, Positional};
use super::{EXACTLY_MARK, Goal, JSON_MARK, Slot, Took, unreadable};
use crate::data::json::{GAP, GAP_REASON, VARIANT_KEY, spills_over};
use crate::data::plan::Kind;
use crate::data::reading::Reading;
use crate::data::{Outline, Read, Refusal};
use crate::number::Number;

/// From here on a double's shortest digits are not its value, which an `Int` needs.
const FIRST_SPARSE_DOUBLE: f64 = (1_u64 << 53) as f64;

/// No two decimals of 15 digits are the same double, so one that gives a double is its shortest.
const FIFTEEN_DIGITS: f64 = 1e15;
const MILLION: i32 = 1_000_000;

/// It is two words, so that a host's `serialize` gets it in registers.
pub struct Sink<'r, 'a> {
    reading: &'r mut Reading<'a>,
    wish: &'r Wish,
}

pub(super) struct Wish {
    pub goal: Goal,
    /// The next string is the text of a `Json`.
    pub is_json: bool,
}

impl<'r, 'a> Sink<'r, 'a> {
    #[inline(always)]
    pub(super) fn new(reading: &'r mut Reading<'a>, wish: &'r Wish) -> Self {
        Self { reading, wish }
    }

    #[inline(always)]
    fn whole<T: TryInto<i64> + Display + Copy>(self, value: T) -> Read<Took> {
        if let Goal::Value(slot) = self.wish.goal
            && let Kind::Int(plan) = &self.reading.readers[slot.id].kind
            && let Ok(value) = value.try_into()
            && plan.contains(value)
        {
            self.reading.out[slot.at] = value;
            return Ok(Took::Value);
        }
        self.reading.other_whole(&self.wish.goal, value).map(|()| Took::Value)
    }

    /// A float means its shortest decimal.
    fn float(self, value: f64, shortest: &dyn Debug) -> Read<Took> {
        if !value.is_finite() {
            return Err(unreadable(format!("{value} is not a number that a script can use")));
        }
        if (FIRST_SPARSE_DOUBLE..=i64::MAX as f64).contains(&value.abs()) {
            return self.whole(value as i128);
        }
        let slot = self.reading.slot(self.wish.goal)?;
        self.reading.as_token(slot, &format_args!("{shortest:?}"))?;
        Ok(Took::Value)
    }

    #[inline(never)]
    fn other_string(self, text: &str) -> Read<Took> {
        if self.wish.is_json {
            return self.json(text);
        }
        if let Goal::Text = self.wish.goal {
            text.clone_into(&mut self.reading.scratch.host.text);
            return Ok(Took::Value);
        }
        let Slot { id, at, .. } = self.reading.slot(self.wish.goal)?;
        self.reading.string(id, text, at).map_err(|why| why.in_text(text))?;
        Ok(Took::Value)
    }

    fn json(self, text: &str) -> Read<Took> {
        let (text, findings) = (text.trim_ascii(), &mut self.reading.scratch.host);
        let not_one_value = || unreadable("a `Json` must hold exactly one value");
        match self.wish.goal {
            _ if text.is_empty() => return Err(not_one_value()),
            Goal::Inputs(_) | Goal::Params(_) => {
                findings.unread.json = Some(text.into());
                return Ok(Took::Nothing);
            }
            Goal::Text if let Ok(Outline::Text(text)) = Outline::of(text) => {
                return Sink::new(self.reading, &Wish { is_json: false, ..*self.wish })
                    .serialize_str(&text);
            }
            _ if text == "null" => return self.serialize_none(),
            _ if text == GAP => return Err(unreadable(GAP_REASON)),
            _ => {}
        }
        let Slot { id, at, .. } = self.reading.slot(self.wish.goal)?;
        self.reading.allows_gaps = true;
        self.reading.json(id, text, at).map_err(|why| match spills_over(text) {
            true => not_one_value(),
            false => why.in_text(text),
        })?;
        Ok(Took::Value)
    }
}

impl Reading<'_> {
    #[cold]
    #[inline(never)]
    fn other_whole<T: TryInto<i64> + Display + Copy>(&mut self, goal: &Goal, value: T) -> Read {
        let slot = self.slot(*goal)?;
        let (node, Slot { at, .. }) = self.enter(slot);
        match (&node.kind, value.try_into()) {
            (Kind::Int(plan), Ok(value)) => self.int(plan, value, at),
            (Kind::Number(bounds), Ok(value)) => self.number(bounds, value.into(), at),
            _ => self.as_token(slot, &value),
        }
    }

    /// Reads a number or a word as JSON would have it. That reader words the mismatches.
    #[inline(never)]
    fn as_token(&mut self, slot: Slot, token: &dyn Display) -> Read {
        self.json(slot.id, &token.to_string(), slot.at)
    }
}

/// The decimal of a double, if that has at most six places. It saves printing the digits.
fn short_decimal(value: f64) -> Option<Number> {
    let millionths = (value * f64::from(MILLION)).round();
    let is_short = millionths.abs() < FIFTEEN_DIGITS && millionths / f64::from(MILLION) == value;
    is_short.then(|| Number::over_power_of_ten(millionths as i64, MILLION.into()))
}

macro_rules! whole_numbers {
    ($($method:ident: $ty:ty),*) => {$(
        #[inline(always)]
        fn $method(self, value: $ty) -> Read<Took> {
            self.whole(value)
        }
    )*};
}

impl<'r, 'a> Serializer for Sink<'r, 'a> {
    type Ok = Took;
    type Error = Box<Refusal>;
    type SerializeSeq = Items<'r, 'a>;
    type SerializeTuple = Items<'r, 'a>;
    type SerializeTupleStruct = Items<'r, 'a>;
    type SerializeTupleVariant = Positional<'r, 'a>;
    type SerializeMap = Entries<'r, 'a>;
    type SerializeStruct = Members<'r, 'a>;
    type SerializeStructVariant = Members<'r, 'a>;

    whole_numbers! {
        serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64,
        serialize_i128: i128, serialize_u8: u8, serialize_u16: u16, serialize_u32: u32,
        serialize_u64: u64, serialize_u128: u128
    }

    #[inline]
    fn serialize_bool(self, value: bool) -> Read<Took> {
        let slot = self.reading.slot(self.wish.goal)?;
        match self.reading.enter(slot) {
            (node, Slot { at, .. }) if matches!(node.kind, Kind::Bool) => {
                self.reading.bool(value, at)?;
            }
            _ => self.reading.as_token(slot, &value)?,
        }
        Ok(Took::Value)
    }

    fn serialize_f32(self, value: f32) -> Read<Took> {
        self.float(value.into(), &value)
    }

    fn serialize_f64(self, value: f64) -> Read<Took> {
        if let Goal::Value(slot) = self.wish.goal
            && let (node, Slot { at, .. }) = self.reading.enter(slot)
            && let Kind::Number(bounds) = &node.kind
            && let Some(number) = short_decimal(value)
        {
            return self.reading.number(bounds, number, at).map(|()| Took::Value);
        }
        self.float(value, &value)
    }

    fn serialize_char(self, value: char) -> Read<Took> {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    #[inline(always)]
    fn serialize_str(self, text: &str) -> Read<Took> {
        match *self.wish {
            Wish { goal: Goal::Value(slot), is_json: false }
                if matches!(self.reading.readers[slot.id].kind, Kind::Text) =>
            {
                self.reading.text(text, slot.at).map(|()| Took::Value)
            }
            _ => self.other_string(text),
        }
    }

    fn serialize_bytes(self, value: &[u8]) -> Read<Took> {
        self.collect_seq(value)
    }

    fn serialize_none(self) -> Read<Took> {
        let slot = self.reading.slot(self.wish.goal)?;
        if slot.may_be_missing {
            return Ok(Took::Nothing);
        }
        if !self.reading.readers.is_optional(slot.id) {
            self.reading.as_token(slot, &"null")?;
        }
        Ok(Took::Value)
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Read<Took> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Read<Took> {
        if let Goal::Inputs(_) = self.wish.goal { Ok(Took::Nothing) } else { self.serialize_none() }
    }

    fn serialize_unit_struct(self, _: &'static str) -> Read<Took> {
        self.serialize_unit()
    }

    #[inline]
    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Read<Took> {
        self.serialize_str(variant)
    }

    #[inline]
    fn serialize_newtype_struct<T>(self, name: &'static str, value: &T) -> Read<Took>
    where
        T: Serialize + ?Sized,
    {
        if name == EXACTLY_MARK && matches!(self.wish.goal, Goal::Inputs(_)) {
            self.reading.scratch.host.unread.is_exact = true;
        }
        value.serialize(Sink::new(self.reading, &Wish { is_json: name == JSON_MARK, ..*self.wish }))
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        of: &'static str,
        index: u32,
        variant: &'static str,
        value: &T,
    ) -> Read<Took> {
        use serde::ser::SerializeTupleVariant;
        let mut fields = self.serialize_tuple_variant(of, index, variant, 1)?;
        fields.serialize_field(value)?;
        fields.end()
    }

    #[inline]
    fn serialize_seq(self, count: Option<usize>) -> Read<Items<'r, 'a>> {
        Items::open(self.reading, self.wish.goal, count)
    }

    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Read<Took> {
        let items = items.into_iter();
        let (least, most) = items.size_hint();
        let array = Array::open(self.reading, self.wish.goal, most.filter(|&most| most == least))?;
        array.fill(self.reading, items).map(|()| Took::Value)
    }

    #[inline]
    fn serialize_tuple(self, count: usize) -> Read<Items<'r, 'a>> {
        self.serialize_seq(Some(count))
    }

    #[inline]
    fn serialize_tuple_struct(self, _: &'static str, count: usize) -> Read<Items<'r, 'a>> {
        self.serialize_seq(Some(count))
    }

    fn serialize_tuple_variant(
        self,
        of: &'static str,
        index: u32,
        variant: &'static str,
        count: usize,
    ) -> Read<Positional<'r, 'a>> {
        let enums = || self.reading.readers.types().enums.iter();
        let declared = (enums().filter(|declared| declared.name == of).chain(enums()))
            .flat_map(|declared| &declared.variants)
            .find(|declared| declared.name == variant && declared.fields.len() == count)
            .ok_or_else(|| {
                unreadable(format!("the script has no variant `{variant}` with {count} field(s)"))
            })?;
        let members = self.serialize_struct_variant(of, index, variant, count)?;
        Ok(Positional { members, fields: declared.fields.iter() })
    }

    fn serialize_map(self, count: Option<usize>) -> Read<Entries<'r, 'a>> {
        Ok(Entries::new(self.reading, self.wish.goal, count))
    }

    #[inline(always)]
    fn serialize_struct(self, _: &'static str, _: usize) -> Read<Members<'r, 'a>> {
        Members::open(self.reading, &self.wish.goal)
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Read<Members<'r, 'a>> {
        let mut members = Members::open(self.reading, &self.wish.goal)?;
        members.serialize_field(VARIANT_KEY, variant)?;
        Ok(members)
    }
}
