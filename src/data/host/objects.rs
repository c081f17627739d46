//! A host's named members, as a record's fields, a map's entries, a variant, inputs or params.

use serde::Serialize;

use super::{Form, Goal, Slot, Took};
use crate::data::inputs::may_be_lone_object;
use crate::data::json::VARIANT_KEY;
use crate::data::plan::{Collection, EnumPlan, FieldPlan, Kind, Node, ReaderId};
use crate::data::reading::{OpenList, Reading};
use crate::data::record::{Key, OpenRecord, given_twice, untagged};
use crate::data::string::{composed, variant_named};
use crate::data::{Cause, Read, Refusal};

pub struct Object<'a> {
    target: Target<'a>,
    lone: Option<Lone<'a>>,
}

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
    pub fn of_record(reading: &Reading, record: OpenRecord<'a>) -> Self {
        Self { target: Target::record(reading, record, None), lone: None }
    }

    pub(super) fn open(reading: &mut Reading<'a>, goal: Goal) -> Read<Self> {
        let (readers, mut lone) = (reading.readers, None);
        let target = match goal {
            Goal::Params(all) => Target::Params(OpenRecord::new(readers.inputs(all.id), all.at)),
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

    #[inline(never)]
    pub fn member<T>(&mut self, reading: &mut Reading<'a>, key: &str, value: &T) -> Read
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

    pub fn close(self, reading: &mut Reading<'a>) -> Read<Took> {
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
            Kind::Record(fields, _) if !fields.is_tuple => {
                Self::record(reading, OpenRecord::new(fields, slot.at), None)
            }
            Kind::Enum(plan) => Self::Enum { node, plan, slot, is_late: false },
            Kind::List(plan) if let Collection::Map { key, value, .. } = plan.makes => {
                Self::Map { map: reading.open_list(node, plan), key, value, at: slot.at }
            }
            _ => return Err(Refusal::wrong_type(node, "an object")),
        })
    }

    fn variant(reading: &mut Reading<'a>, plan: &'a EnumPlan, at: usize, tags: u8) -> Self {
        let fields = &plan.variants[reading.out[at] as usize].fields;
        Self::record(reading, OpenRecord::new(fields, at), Some(tags))
    }

    fn record(reading: &Reading, record: OpenRecord<'a>, tags: Option<u8>) -> Self {
        Self::Record { record, strays: reading.scratch.strays.len(), tags }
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
                Key::Field(index) => {
                    let is_given =
                        reading.host_field(&record.fields.all[index], record.at, value)?;
                    reading.mark(record, index, is_given);
                }
                Key::State => {}
                Key::Stray if let Some(index) = reading.loose_field(record, key) => {
                    reading.take_loosely(record, index)?;
                    let is_given =
                        reading.host_field(&record.fields.all[index], record.at, value)?;
                    reading.mark(record, index, is_given);
                }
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

impl Reading<'_> {
    /// Says whether the field was given.
    #[inline(always)]
    pub(super) fn host_field<T>(&mut self, field: &FieldPlan, at: usize, value: &T) -> Read<bool>
    where
        T: Serialize + ?Sized,
    {
        let read = self.host(Goal::Value(self.field_slot(field, at)), value);
        read.map_err(|why| under_key(why).in_field(&field.name))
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
