//! Reads a Rust host's value as serde walks it, by the rules of the JSON that it would be.
//!
//! A variant with fields is an object with a `type`, and a map whose keys are not strings is an
//! array of pairs. What the script ignores is not walked, so it may be anything, even NaN.
//!
//! A value is walked once, unless only a later key says how it is to be read: a variant's `type`
//! that is not its first key, or the name of a lone input. The first walk then just finds the keys.
//!
//! The way to a list's item or a record's next field is inlined into the host's `serialize`, where
//! the goal and the key are constants. All else stays out of line.

mod arrays;
mod maps;
mod objects;
mod sink;
mod structs;

use std::fmt;

use serde::{Serialize, ser};

use super::inputs::Keys;
use super::plan::{FieldPlan, Fields, Kind, Node, ReaderId, Readers};
use super::reading::{Reading, Scratch};
use super::record::OpenRecord;
use super::{Builder, Cause, Read, Refusal};
use crate::runtime::Word;
use sink::{Sink, Wish};

/// The names by which two of the API's wrappers are told from any other.
pub const JSON_MARK: &str = "$houserules::Json";
pub const EXACTLY_MARK: &str = "$houserules::Exactly";

/// What a read of a host's whole value leaves to its caller.
#[derive(Clone, Debug, Default)]
pub struct Unread {
    /// The value was JSON text, and none of it has been read.
    pub json: Option<String>,
    /// It was wrapped in `Exactly`.
    pub is_exact: bool,
    /// The first key that names no param.
    pub unknown_param: Option<String>,
}

/// What a walk finds out, beyond the words that it reads.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    unread: Unread,
    form: Form,
    /// Those of a `Form::LoneObject`.
    keys: Keys,
    /// The enum whose `Took::Tag` was the latest.
    tagged: Option<Slot>,
    /// What `Goal::Text` found.
    text: String,
    /// The text of `Scratch::strays`.
    strays: String,
}

/// How the whole value gives the inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Form {
    #[default]
    Nothing,
    /// By name or in order.
    All,
    First,
    /// An object that is the only input, unless its keys say that it gives that input by name.
    LoneObject(ReaderId),
}

/// Where a value goes.
#[derive(Clone, Copy, Debug)]
struct Slot {
    id: ReaderId,
    at: usize,
    /// Whether `None` leaves it to its default.
    may_be_missing: bool,
}

impl Slot {
    #[inline(always)]
    fn required(id: ReaderId, at: usize) -> Self {
        Self { id, at, may_be_missing: false }
    }
}

/// What is wanted of a value.
#[derive(Clone, Copy)]
enum Goal {
    Value(Slot),
    /// The fields of a variant whose tag has been written.
    Variant(Slot),
    Inputs(Slot),
    Params(Slot),
    /// A key or a tag.
    Text,
}

/// As wide as an error, so that a result is returned in two registers.
#[repr(usize)]
pub enum Took {
    Value,
    Nothing,
    /// Only a variant's tag, which came too late for its fields to be read.
    Tag,
}

impl Readers {
    /// Reads all the inputs, as `read_inputs` does, from any of the forms that the API takes.
    pub fn read_host_inputs(
        &self,
        id: ReaderId,
        value: &impl Serialize,
        builder: &mut dyn Builder,
        scratch: &mut Scratch,
        out: &mut Vec<Word>,
    ) -> Result<Unread, Box<Refusal>> {
        self.read_host(id, builder, scratch, out, |reading, at| reading.host_inputs(id, value, at))
    }

    /// The same for params, which come by name alone. `None` is a value like any other, and the
    /// last of two values for one name wins.
    pub fn read_host_params(
        &self,
        id: ReaderId,
        value: &impl Serialize,
        builder: &mut dyn Builder,
        scratch: &mut Scratch,
        out: &mut Vec<Word>,
    ) -> Result<Unread, Box<Refusal>> {
        self.read_host(id, builder, scratch, out, |reading, at| {
            reading.host(Goal::Params(Slot::required(id, at)), value).map(drop)
        })
    }

    #[inline]
    fn read_host(
        &self,
        id: ReaderId,
        builder: &mut dyn Builder,
        scratch: &mut Scratch,
        out: &mut Vec<Word>,
        read: impl FnOnce(&mut Reading, usize) -> Read,
    ) -> Read<Unread> {
        scratch.given_inputs.clear();
        (scratch.host.form, scratch.host.unread) = Default::default();
        scratch.host.strays.clear();
        Reading::run(self, id, 0, builder, scratch, out, read).map_err(|why| match why.cause {
            Cause::Host => why.without_path(),
            _ => why,
        })?;
        Ok(std::mem::take(&mut scratch.host.unread))
    }
}

impl<'a> Reading<'a> {
    /// Says whether the value was given.
    #[inline(always)]
    fn host<T: Serialize + ?Sized>(&mut self, goal: Goal, value: &T) -> Read<bool> {
        match value.serialize(Sink::new(self, &Wish { goal, is_json: false }))? {
            Took::Value => Ok(true),
            Took::Nothing => Ok(false),
            Took::Tag => self.host_variant(value),
        }
    }

    #[inline(never)]
    fn host_variant<T: Serialize + ?Sized>(&mut self, value: &T) -> Read<bool> {
        let tagged = self.scratch.host.tagged.take();
        tagged.map_or(Ok(false), |slot| self.host(Goal::Variant(slot), value))
    }

    #[inline]
    fn host_inputs(&mut self, id: ReaderId, value: &impl Serialize, at: usize) -> Read {
        let read = self.attempt(id, at, |it| it.host(Goal::Inputs(Slot::required(id, at)), value));
        let inputs = self.readers.inputs(id);
        match self.scratch.host.form {
            Form::Nothing | Form::All => return read.map(|_| self.name_lone_doubts(id)),
            Form::First => self.name_warnings(0, &inputs.all[0]),
            Form::LoneObject(input) => {
                let keys = std::mem::take(&mut self.scratch.host.keys);
                if !keys.are_the_values_own(&self.readers.present(input).kind) {
                    let read = self.lone_object(id, &keys, at, &|reading, id, at| {
                        reading.host(Goal::Value(Slot::required(id, at)), value).map(drop)
                    });
                    return read.map(|()| self.name_lone_doubts(id));
                }
                self.name_lone_doubts(id);
            }
        }
        let is_given = read.map_err(|why| why.in_field(&inputs.all[0].name))?;
        let mut record = OpenRecord::new(inputs, at);
        self.mark(&mut record, 0, is_given);
        self.close_record(&mut record)
    }

    /// Where a value goes that is neither an object nor an array of all the inputs.
    #[inline(always)]
    fn slot(&mut self, goal: Goal) -> Read<Slot> {
        match goal {
            Goal::Value(slot) | Goal::Variant(slot) => Ok(slot),
            Goal::Inputs(slot) => self.first_input(slot, Form::First),
            Goal::Params(_) => Err(Refusal::params_by_name()),
            Goal::Text => Err(unreadable("a map's keys must all be of one type")),
        }
    }

    fn first_input(&mut self, all: Slot, form: Form) -> Read<Slot> {
        let inputs = self.readers.inputs(all.id);
        let first = inputs.all.first().ok_or_else(|| Refusal::extra_inputs(0, 1))?;
        self.scratch.host.form = form;
        Ok(self.field_slot(first, all.at))
    }

    #[inline(always)]
    fn field_slot(&self, field: &FieldPlan, record_at: usize) -> Slot {
        Slot { id: field.node, at: record_at + field.offset, may_be_missing: field.may_be_missing }
    }

    /// The plan and the place of a value that is there.
    #[inline(always)]
    fn enter(&mut self, slot: Slot) -> (&'a Node, Slot) {
        let node = &self.readers[slot.id];
        match node.kind {
            Kind::Optional(inner) => {
                (&self.readers[inner], Slot::required(inner, self.present(slot.at)))
            }
            _ => (node, slot),
        }
    }

    /// Says which input the warnings from `first` on are about.
    fn name_warnings(&mut self, first: usize, input: &FieldPlan) {
        for warning in &mut self.scratch.warnings[first..] {
            warning.prefix_path(&format!(".{}", input.name));
        }
    }
}

impl Readers {
    #[inline]
    pub(super) fn inputs(&self, id: ReaderId) -> &Fields {
        match &self[id].kind {
            Kind::Record(inputs, _) => inputs,
            _ => unreachable!("`add_inputs` makes a record"),
        }
    }
}

#[cold]
fn unreadable(reason: impl Into<String>) -> Box<Refusal> {
    Refusal::unreadable(reason).because(Cause::Host)
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Refusal {}

impl ser::Error for Box<Refusal> {
    fn custom<T: fmt::Display>(reason: T) -> Self {
        unreadable(reason.to_string())
    }
}
