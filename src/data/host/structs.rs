//! A host's struct. While its fields are a record's, in declared order, it needs no `Object`.

use serde::ser::{self, Serialize};

use super::objects::Object;
use super::{Goal, Took};
use crate::data::plan::{FieldPlan, Fields, Kind};
use crate::data::reading::Reading;
use crate::data::record::OpenRecord;
use crate::data::{Read, Refusal};
use crate::types::Field;

/// It is small, and no call borrows it, so that it stays in registers.
pub struct Members<'r, 'a> {
    reading: &'r mut Reading<'a>,
    at: usize,
    /// The fields that are still to come in order.
    expected: &'a [FieldPlan],
    /// Exactly one of these two is there.
    fields: Option<&'a Fields>,
    object: Option<Box<Object<'a>>>,
}

impl<'r, 'a> Members<'r, 'a> {
    #[inline(always)]
    pub(super) fn open(reading: &'r mut Reading<'a>, goal: &Goal) -> Read<Self> {
        if let Goal::Value(slot) = *goal
            && let Kind::Record(fields, _) = &reading.readers[slot.id].kind
            && !fields.is_tuple
        {
            let (at, expected) = (slot.at, &fields.all[..]);
            return Ok(Self { reading, at, expected, fields: Some(fields), object: None });
        }
        let object = Some(open_object(reading, goal)?);
        Ok(Self { reading, at: 0, expected: &[], fields: None, object })
    }

    #[inline(always)]
    fn member<T: Serialize + ?Sized>(&mut self, key: &str, value: &T) -> Read {
        if let [field, later @ ..] = self.expected
            && field.name == key
            && !field.is_state
        {
            match self.reading.host_field(field, self.at, value)? {
                true => self.expected = later,
                false => self.leave_order(true),
            }
            return Ok(());
        }
        self.leave_order(false);
        match &mut self.object {
            None => Ok(()),
            Some(object) => object.member(self.reading, key, value),
        }
    }

    #[inline(always)]
    fn take_record(&mut self) -> Option<OpenRecord<'a>> {
        let (fields, left) = (self.fields.take()?, std::mem::take(&mut self.expected).len());
        Some(OpenRecord::given_until(fields, self.at, fields.all.len() - left))
    }

    /// Goes on as an `Object`, perhaps past a field that was left to its default.
    #[inline(always)]
    fn leave_order(&mut self, skips_field: bool) {
        if let Some(record) = self.take_record() {
            self.object = Some(object_of(self.reading, record, skips_field));
        }
    }

    #[inline(always)]
    fn close(mut self) -> Read<Took> {
        if let Some(mut record) = self.take_record() {
            self.reading.close_record(&mut record)?;
        }
        match self.object {
            None => Ok(Took::Value),
            Some(object) => close_object(self.reading, object),
        }
    }
}

#[inline(never)]
fn open_object<'a>(reading: &mut Reading<'a>, goal: &Goal) -> Read<Box<Object<'a>>> {
    Object::open(reading, *goal).map(Box::new)
}

#[inline(never)]
#[expect(clippy::boxed_local, reason = "unboxing it is kept out of the host's code")]
fn close_object<'a>(reading: &mut Reading<'a>, object: Box<Object<'a>>) -> Read<Took> {
    object.close(reading)
}

#[inline(never)]
fn object_of<'a>(
    reading: &mut Reading<'a>,
    mut record: OpenRecord<'a>,
    skips_field: bool,
) -> Box<Object<'a>> {
    if let Some(index) = record.next_plain().filter(|_| skips_field) {
        reading.mark(&mut record, index, false);
    }
    Box::new(Object::of_record(reading, record))
}

macro_rules! structs {
    ($($kind:ident),*) => {$(
        impl ser::$kind for Members<'_, '_> {
            type Ok = Took;
            type Error = Box<Refusal>;

            #[inline(always)]
            fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &str, value: &T) -> Read {
                self.member(key, value)
            }

            #[inline(always)]
            fn end(self) -> Read<Took> {
                self.close()
            }
        }
    )*};
}

structs!(SerializeStruct, SerializeStructVariant);

/// A variant whose fields come by position, with the script's names for them.
pub struct Positional<'r, 'a> {
    pub(super) members: Members<'r, 'a>,
    pub(super) fields: std::slice::Iter<'a, Field>,
}

impl ser::SerializeTupleVariant for Positional<'_, '_> {
    type Ok = Took;
    type Error = Box<Refusal>;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, value: &T) -> Read {
        self.members.member(self.fields.next().map_or("", |field| &field.name), value)
    }

    fn end(self) -> Read<Took> {
        self.members.close()
    }
}
