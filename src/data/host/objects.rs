//! A host's named members, as a record's fields, a map's entries, a variant, inputs or params.

use serde::ser::{self, Serialize};

use super::{Form, Goal, Slot, Took};
use crate::data::inputs::may_be_lone_object;
use crate::data::json::VARIANT_KEY;
use crate::data::plan::{Collection, EnumPlan, FieldPlan, Fields, Kind, Node, ReaderId};
use crate::data::reading::{OpenList, Reading};
use crate::data::record::{Key, OpenRecord, given_twice, untagged};
use crate::data::string::{composed, variant_named};
use crate::data::{Cause, Read, Refusal};
use crate::types::Field;

pub struct Object<'a> {
    target: Target<'a>,
    lone: Option<Lone<'a>>,
}

#[repr(u8)]
enum Target<'a> {
    /// `strays` is where its own start. A variant has so many tags still to come.
    Record {
        record: OpenRecord<'a>,
        strays: usize,
        tags: Option<u8>,
    },
    Map {
        map: OpenList<'a>,
        key: ReaderId,
        value: ReaderId,
        at: usize,
    },
    /// An enum before its tag.
    Enum {
        node: &'a Node,
        plan: &'a EnumPlan,
        slot: Slot,
        is_late: bool,
    },
    /// An enum whose tag came after one of its other keys.
    Tagged(Slot),
    Params(OpenRecord<'a>),
}

/// A `Form::LoneObject`. Its keys are all noted, even once it has failed as the input's value.
struct Lone<'a> {
    input: &'a FieldPlan,
    failure: Option<Box<Refusal>>,
}

impl<'a> Object<'a> {
    #[inline(always)]
    pub(super) fn open(reading: &mut Reading<'a>, goal: Goal) -> Read<Self> {
        match goal {
            Goal::Value(slot) if let Kind::Record(fields, _) = &reading.readers[slot.id].kind => {
                Ok(Self { target: Target::record(reading, fields, slot.at, None), lone: None })
            }
            _ => Self::open_other(reading, goal),
        }
    }

    fn open_other(reading: &mut Reading<'a>, goal: Goal) -> Read<Self> {
        let (readers, mut lone) = (reading.readers, None);
        let target = match goal {
            Goal::Params(all) => {
                Target::Params(reading.open_record(readers.inputs(all.id), all.at))
            }
            Goal::Variant(slot) if let Kind::Enum(plan) = &readers[slot.id].kind => {
                Target::variant(reading, plan, slot.at, 1)
            }
            Goal::Inputs(all) if !reading.scratch.host.unread.is_exact => {
                let slot = match &readers.inputs(all.id).all[..] {
                    [input] if may_be_lone_object(&readers.present(input.node).kind) => {
                        lone = Some(Lone { input, failure: None });
                        reading.scratch.host.keys = Default::default();
                        reading.first_input(all, Form::LoneObject(input.node))?
                    }
                    _ => {
                        reading.scratch.host.form = Form::All;
                        all
                    }
                };
                Target::open(reading, slot)?
            }
            _ => reading.slot(goal).and_then(|slot| Target::open(reading, slot))?,
        };
        Ok(Self { target, lone })
    }

    #[inline(always)]
    pub(super) fn member<T>(&mut self, reading: &mut Reading<'a>, key: &str, value: &T) -> Read
    where
        T: Serialize + ?Sized,
    {
        if let Self { target: Target::Record { record, .. }, lone: None } = self
            && let Some(index) = record.expects(key)
        {
            return reading.host_field(record, index, value);
        }
        self.other_member(reading, key, value)
    }

    #[inline(never)]
    fn other_member<T>(&mut self, reading: &mut Reading<'a>, key: &str, value: &T) -> Read
    where
        T: Serialize + ?Sized,
    {
        let Some(Lone { input, failure }) = &mut self.lone else {
            return self.target.member(reading, key, value);
        };
        let keys = &mut reading.scratch.host.keys;
        keys.note(key, &input.name, &reading.readers.present(input.node).kind);
        if failure.is_none() {
            *failure = match keys.has_name {
                true => Some(Refusal::unreadable("the object may give its input by name")),
                false => self.target.member(reading, key, value).err(),
            };
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn close(mut self, reading: &mut Reading<'a>) -> Read<Took> {
        if let Self { target: Target::Record { record, strays, .. }, lone: None } = &mut self
            && reading.scratch.strays.len() == *strays
        {
            return reading.close_record(record).map(|()| Took::Value);
        }
        self.close_other(reading)
    }

    fn close_other(self, reading: &mut Reading<'a>) -> Read<Took> {
        if let Some(Lone { failure: Some(failure), .. }) = self.lone {
            return Err(failure);
        }
        match self.target {
            Target::Record { mut record, strays, .. } => {
                reading.host_strays(&mut record, strays)?;
                reading.close_record(&mut record)?;
            }
            Target::Params(mut record) => reading.close_record(&mut record)?,
            Target::Map { map, at, .. } => reading.close_list(map, at)?,
            Target::Enum { node, .. } => return Err(untagged(node)),
            Target::Tagged(slot) => {
                reading.scratch.host.tagged = Some(slot);
                return Ok(Took::Tag);
            }
        }
        Ok(Took::Value)
    }
}

impl<'a> Target<'a> {
    fn open(reading: &mut Reading<'a>, slot: Slot) -> Read<Self> {
        let (node, slot) = reading.enter(slot);
        Ok(match &node.kind {
            Kind::Record(fields, _) => Self::record(reading, fields, slot.at, None),
            Kind::Enum(plan) => Self::Enum { node, plan, slot, is_late: false },
            Kind::List(plan) if let Collection::Map { key, value, .. } = plan.makes => {
                Self::Map { map: reading.open_list(node, plan), key, value, at: slot.at }
            }
            _ => return Err(Refusal::wrong_type(node, "an object")),
        })
    }

    fn variant(reading: &mut Reading<'a>, plan: &'a EnumPlan, at: usize, tags: u8) -> Self {
        Self::record(reading, &plan.variants[reading.out[at] as usize].fields, at, Some(tags))
    }

    #[inline(always)]
    fn record(reading: &mut Reading<'a>, fields: &'a Fields, at: usize, tags: Option<u8>) -> Self {
        let strays = reading.scratch.strays.len();
        Self::Record { record: reading.open_record(fields, at), strays, tags }
    }

    fn member<T>(&mut self, reading: &mut Reading<'a>, key: &str, value: &T) -> Read
    where
        T: Serialize + ?Sized,
    {
        match self {
            Self::Record { tags: Some(tags), .. } if key == VARIANT_KEY => {
                *tags = tags.checked_sub(1).ok_or_else(|| given_twice(VARIANT_KEY))?;
            }
            Self::Record { record, .. } => match reading.key(record, key, 0..0)? {
                Key::Field(index) => reading.host_field(record, index, value)?,
                Key::State => {}
                Key::Stray => reading.host_stray(key),
            },
            Self::Map { map, key: key_id, value: value_id, .. } => {
                let entry = reading.next_item(map)?;
                let slot = Slot::required(*value_id, entry + reading.readers[*key_id].width);
                (reading.string(*key_id, key, entry))
                    .and_then(|()| reading.host(Goal::Value(slot), value).map_err(under_key))
                    .and_then(|_| reading.keep_item(map))
                    .map_err(|why| why.in_entry(key))?;
            }
            Self::Enum { is_late, .. } if key != VARIANT_KEY => *is_late = true,
            &mut Self::Enum { node, plan, slot, is_late } => {
                reading.host(Goal::Text, value).map_err(|_| untagged(node))?;
                let ordinal = variant_named(node, plan, &reading.scratch.host.text);
                reading.out[slot.at] = ordinal.map_err(|why| why.in_field(VARIANT_KEY))? as i64;
                *self = match is_late {
                    true => Self::Tagged(slot),
                    false => Self::variant(reading, plan, slot.at, 0),
                };
            }
            Self::Tagged(_) => {}
            Self::Params(record) => {
                let mut params = record.fields.all.iter().enumerate();
                let Some((index, param)) = params.find(|(_, it)| it.name == composed(key)) else {
                    reading.scratch.host.unread.unknown_param.get_or_insert_with(|| key.into());
                    return Ok(());
                };
                let slot = Slot::required(param.node, record.at + param.offset);
                reading.out[slot.at..][..reading.readers[slot.id].width].fill(0);
                reading.host(Goal::Value(slot), value).map_err(|why| why.in_field(key))?;
                reading.mark(record, index, true);
            }
        }
        Ok(())
    }
}

impl<'a> Reading<'a> {
    #[inline(always)]
    fn host_field<T>(&mut self, record: &mut OpenRecord<'a>, index: usize, value: &T) -> Read
    where
        T: Serialize + ?Sized,
    {
        let field = &record.fields.all[index];
        let read = self.host(Goal::Value(self.field_slot(field, record.at)), value);
        let is_given = read.map_err(|why| under_key(why).in_field(&field.name))?;
        self.mark(record, index, is_given);
        Ok(())
    }

    fn host_stray(&mut self, key: &str) {
        let text = &mut self.scratch.host.strays;
        text.truncate(self.scratch.strays.last().map_or(0, |latest| latest.end));
        self.scratch.strays.push(text.len()..text.len() + key.len());
        text.push_str(key);
    }

    fn host_strays(&mut self, record: &mut OpenRecord, first: usize) -> Read {
        let text = std::mem::take(&mut self.scratch.host.strays);
        let judged = self.judge_strays(record, first, |range| text[range].into());
        self.scratch.host.strays = text;
        judged
    }
}

/// A value that cannot cross is blamed on the nearest key that holds it.
#[cold]
fn under_key(why: Box<Refusal>) -> Box<Refusal> {
    if why.cause == Cause::Host { why.without_path().because(Cause::Data) } else { why }
}

pub struct Members<'r, 'a> {
    reading: &'r mut Reading<'a>,
    object: Object<'a>,
}

impl<'r, 'a> Members<'r, 'a> {
    #[inline(always)]
    pub(super) fn open(reading: &'r mut Reading<'a>, goal: Goal) -> Read<Self> {
        Ok(Self { object: Object::open(reading, goal)?, reading })
    }
}

macro_rules! structs {
    ($($kind:ident),*) => {$(
        impl ser::$kind for Members<'_, '_> {
            type Ok = Took;
            type Error = Box<Refusal>;

            #[inline(always)]
            fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &str, value: &T) -> Read {
                self.object.member(self.reading, key, value)
            }

            #[inline(always)]
            fn end(self) -> Read<Took> {
                self.object.close(self.reading)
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
        let key = self.fields.next().map_or("", |field| &field.name);
        self.members.object.member(self.members.reading, key, value)
    }

    fn end(self) -> Read<Took> {
        self.members.object.close(self.members.reading)
    }
}
