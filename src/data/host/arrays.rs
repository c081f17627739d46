//! A host's sequence, as a collection's items, a record's fields or the inputs in order.

use serde::ser::{self, Serialize};

use super::{Form, Goal, Slot, Took};
use crate::data::plan::Kind;
use crate::data::reading::{OpenList, Reading};
use crate::data::record::OpenRecord;
use crate::data::value::too_many_values;
use crate::data::{Read, Refusal};

#[repr(u8)]
pub enum Array<'a> {
    List(OpenList<'a>, usize),
    Record(OpenRecord<'a>),
    /// With how many have come, and how many warnings there were before the latest.
    Inputs(OpenRecord<'a>, usize, usize),
}

impl<'a> Array<'a> {
    #[inline]
    pub(super) fn open(reading: &mut Reading<'a>, goal: Goal, count: Option<usize>) -> Read<Self> {
        if let Goal::Inputs(all) = goal
            && let inputs = reading.readers.inputs(all.id)
            && inputs.all.len() != 1
            && !reading.scratch.host.unread.is_exact
        {
            if let Some(count) = count.filter(|&count| count > inputs.all.len()) {
                return Err(Refusal::extra_inputs(inputs.all.len(), count));
            }
            reading.scratch.host.form = Form::All;
            return Ok(Self::Inputs(OpenRecord::new(inputs, all.at), 0, 0));
        }
        let slot = reading.slot(goal)?;
        let (node, Slot { at, .. }) = reading.enter(slot);
        match &node.kind {
            Kind::List(plan) => Ok(Self::List(reading.open_list(node, plan), at)),
            Kind::Record(fields, _) => Ok(Self::Record(OpenRecord::new(fields, at))),
            _ => Err(Refusal::wrong_type(node, "an array")),
        }
    }

    /// Where the next item goes. An input too many goes nowhere, and is only counted.
    #[inline(always)]
    pub(super) fn next(&mut self, reading: &mut Reading<'a>) -> Read<Option<Slot>> {
        Ok(match self {
            Self::List(list, _) => Some(Slot::required(list.plan.item, reading.next_item(list)?)),
            Self::Record(record) => {
                let index = record.next_plain().ok_or_else(|| too_many_values(record.fields))?;
                Some(reading.field_slot(&record.fields.all[index], record.at))
            }
            Self::Inputs(record, count, warnings) => {
                (*count, *warnings) = (*count + 1, reading.scratch.warnings.len());
                record.fields.all.get(*count - 1).map(|input| reading.field_slot(input, record.at))
            }
        })
    }

    /// Takes the outcome of reading that item.
    #[inline(always)]
    pub(super) fn keep(&mut self, reading: &mut Reading<'a>, read: Read<bool>) -> Read {
        match self {
            Self::List(list, _) => {
                read.and_then(|_| reading.keep_item(list)).map_err(|why| why.in_item(list.count))
            }
            Self::Record(record) => reading.keep_field(record, read),
            Self::Inputs(record, count, warnings) => {
                reading.name_warnings(*warnings, &record.fields.all[*count - 1]);
                reading.keep_field(record, read)
            }
        }
    }

    #[inline(always)]
    pub(super) fn item<T>(&mut self, reading: &mut Reading<'a>, value: &T) -> Read
    where
        T: Serialize + ?Sized,
    {
        let Some(slot) = self.next(reading)? else { return Ok(()) };
        let read = reading.host(Goal::Value(slot), value);
        self.keep(reading, read)
    }

    /// Reads all the items, and closes it. A list has a loop of its own, to keep that short.
    #[inline]
    pub(super) fn fill(
        mut self,
        reading: &mut Reading<'a>,
        mut items: impl Iterator<Item: Serialize>,
    ) -> Read {
        let Self::List(mut list, at) = self else {
            items.try_for_each(|item| self.item(reading, &item))?;
            return self.close(reading);
        };
        for item in items {
            let slot = Slot::required(list.plan.item, reading.next_item(&list)?);
            let read = reading.host(Goal::Value(slot), &item);
            read.and_then(|_| reading.keep_item(&mut list))
                .map_err(|why| why.in_item(list.count))?;
        }
        reading.close_list(list, at)
    }

    #[inline]
    pub(super) fn close(self, reading: &mut Reading<'a>) -> Read {
        match self {
            Self::List(list, at) => reading.close_list(list, at),
            Self::Inputs(record, count, _) if count > record.fields.all.len() => {
                Err(Refusal::extra_inputs(record.fields.all.len(), count))
            }
            Self::Record(mut record) | Self::Inputs(mut record, ..) => {
                reading.close_record(&mut record)
            }
        }
    }
}

impl Reading<'_> {
    fn keep_field(&mut self, record: &mut OpenRecord, read: Read<bool>) -> Read {
        let index = record.next_plain().unwrap_or_default();
        let is_given = read.map_err(|why| why.in_field(&record.fields.all[index].name))?;
        self.mark(record, index, is_given);
        Ok(())
    }
}

pub struct Items<'r, 'a> {
    reading: &'r mut Reading<'a>,
    array: Array<'a>,
}

impl<'r, 'a> Items<'r, 'a> {
    #[inline]
    pub(super) fn open(
        reading: &'r mut Reading<'a>,
        goal: Goal,
        count: Option<usize>,
    ) -> Read<Self> {
        Ok(Self { array: Array::open(reading, goal, count)?, reading })
    }
}

macro_rules! sequences {
    ($($kind:ident::$method:ident),*) => {$(
        impl ser::$kind for Items<'_, '_> {
            type Ok = Took;
            type Error = Box<Refusal>;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Read {
                self.array.item(self.reading, value)
            }

            #[inline]
            fn end(self) -> Read<Took> {
                self.array.close(self.reading).map(|()| Took::Value)
            }
        }
    )*};
}

sequences! {
    SerializeSeq::serialize_element,
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field
}
