//! Reads all of a script's inputs at once. The reader is the one from `Readers::add_inputs`.
//!
//! The words of every input are added to `out` in declared order, zeros for one that is missing.
//! `Scratch::given_inputs` then says which were given; a missing `T?` with no default was.

use std::ops::Range;

use super::json::VARIANT_KEY;
use super::notation::DOUBT;
use super::plan::{Collection, Fields, Kind, ReaderId, Readers};
use super::reading::{Reading, Scratch};
use super::record::OpenRecord;
use super::refusal::quoted;
use super::string::{composed, trimmed};
use super::{Builder, Cause, Data, Read, Refusal};
use crate::runtime::Word;

impl Scratch {
    /// By input, after a read of all of them.
    pub fn given_inputs(&self) -> &[bool] {
        &self.given_inputs
    }
}

impl Readers {
    /// Reads an object keyed by input name.
    pub fn read_inputs(
        &self,
        id: ReaderId,
        data: &Data,
        builder: &mut dyn Builder,
        scratch: &mut Scratch,
        out: &mut Vec<Word>,
    ) -> Result<(), Box<Refusal>> {
        self.read(id, data, builder, scratch, out)
    }

    /// Reads an object keyed by input name or, for a script with one input, that value.
    pub fn read_case(
        &self,
        id: ReaderId,
        data: &Data,
        builder: &mut dyn Builder,
        scratch: &mut Scratch,
        out: &mut Vec<Word>,
    ) -> Result<(), Box<Refusal>> {
        Reading::run(self, id, data.size(), builder, scratch, out, |reading, at| {
            reading.case(id, data, at).inspect(|()| reading.name_lone_doubts(id))
        })
    }
}

impl<'a> Reading<'a> {
    /// A doubt about a notation has no place to point at, so it names the input if there is one only.
    pub fn name_lone_doubts(&mut self, id: ReaderId) {
        if let [input] = &self.readers.inputs(id).all[..] {
            let doubts = self.scratch.warnings.iter_mut().filter(|warning| warning.code == DOUBT);
            doubts.for_each(|doubt| doubt.prefix_path(&input.name));
        }
    }

    fn case(&mut self, id: ReaderId, data: &Data, at: usize) -> Read {
        let inputs = match &self.readers[id].kind {
            Kind::Record(inputs, _) if inputs.all.len() == 1 => inputs,
            _ => return self.data(id, data, at),
        };
        let input = &inputs.all[0];
        let kind = &self.readers.present(input.node).kind;
        let is_name = |key: &str| key == input.name;
        let read = |reading: &mut Self, id, at| reading.data(id, data, at);
        let object = match *data {
            Data::File(_, data) => return self.case(id, data, at),
            Data::JsonWithGaps(text) => {
                self.allows_gaps = true;
                return self.case(id, &Data::Json(text), at);
            }
            Data::Row(_) => return self.data(id, data, at),
            Data::Json(text) if trimmed(text).1 == "null" && input.has_default => {
                let mut record = OpenRecord::new(inputs, at);
                return self.close_record(&mut record);
            }
            Data::Json(text) if trimmed(text).1.starts_with('{') => text,
            Data::Argument(text) | Data::WithDecimal(text, _)
                if !matches!(kind, Kind::Text) && self.key_where(text, is_name).is_some() =>
            {
                text
            }
            _ => return self.only_input(inputs, at, &read),
        };
        if !may_be_lone_object(kind) {
            return self.data(id, data, at);
        }
        let has_name = self.key_where(object, is_name).is_some();
        let has_tag = matches!(kind, Kind::Enum(_))
            && self.key_where(object, |key| key == VARIANT_KEY).is_some();
        let rival =
            has_name.then(|| self.key_where(object, |key| is_rival(key, &input.name, kind)));
        let rival = rival.flatten().map(|range| (object[range.clone()].into(), range));
        self.lone_object(id, &Keys { has_name, has_tag, rival }, at, &read)
    }

    /// Reads an object that is the only input, or gives it by name. `read` reads all of it.
    pub fn lone_object(
        &mut self,
        id: ReaderId,
        keys: &Keys,
        at: usize,
        read: Reread<'_, 'a>,
    ) -> Read {
        let inputs = self.readers.inputs(id);
        let name = &inputs.all[0].name;
        let kind = &self.readers.present(inputs.all[0].node).kind;
        if matches!(kind, Kind::Enum(_)) && !keys.has_tag {
            return read(self, id, at);
        }
        if !keys.has_name || (is_map(kind) && keys.rival.is_some()) {
            return self.only_input(inputs, at, read);
        }
        // The key may name the input, or be the value's own. The likelier reading goes first.
        let has_namesake = is_field(kind, name);
        let read = |reading: &mut Self, as_value: bool| {
            if as_value {
                return reading.only_input(inputs, at, read);
            }
            read(reading, id, at)?;
            if let Some((key, range)) = &keys.rival {
                let message = format!(
                    "the key {} is ignored, since `{name}` is the whole input",
                    quoted(key)
                );
                reading.warn(Refusal::new("unknown-key", message).at(range.clone()));
            }
            Ok(())
        };
        match self.attempt(id, at, |reading| read(reading, has_namesake)) {
            Err(why) if why.cause == Cause::Data && (has_namesake || !is_record(kind)) => {
                read(self, !has_namesake).map_err(|_| why)
            }
            first => first,
        }
    }

    fn only_input(&mut self, inputs: &'a Fields, at: usize, read: Reread<'_, 'a>) -> Read {
        let mut record = OpenRecord::new(inputs, at);
        self.field(&mut record, 0, read)?;
        self.close_record(&mut record)
    }
}

/// Reads the same data afresh, by the plan and into the place that it is given.
type Reread<'f, 'a> = &'f dyn Fn(&mut Reading<'a>, ReaderId, usize) -> Read;

/// What the keys of an object say about how it gives a script's only input.
#[derive(Clone, Debug, Default)]
pub struct Keys {
    /// One is the input's name.
    pub has_name: bool,
    has_tag: bool,
    /// The first that is the value's own, which reading the object by input name would drop.
    rival: Option<(String, Range<usize>)>,
}

impl Keys {
    pub fn note(&mut self, key: &str, input: &str, kind: &Kind) {
        let name = composed(key);
        self.has_name |= name == input;
        self.has_tag |= name == VARIANT_KEY;
        if self.rival.is_none() && is_rival(&name, input, kind) {
            self.rival = Some((key.into(), 0..0));
        }
    }

    /// Whether the object is plainly the input's value.
    pub fn are_the_values_own(&self, kind: &Kind) -> bool {
        !self.has_name && (self.has_tag || !matches!(kind, Kind::Enum(_)))
    }
}

/// Whether an object can be a value of this kind.
pub fn may_be_lone_object(kind: &Kind) -> bool {
    is_map(kind) || is_record(kind) || matches!(kind, Kind::Enum(_))
}

fn is_map(kind: &Kind) -> bool {
    matches!(kind, Kind::List(plan) if matches!(plan.makes, Collection::Map { .. }))
}

fn is_rival(key: &str, input: &str, kind: &Kind) -> bool {
    key != input && (is_map(kind) || is_field(kind, key))
}

/// Whether the object of a record or variant may have this key.
fn is_field(kind: &Kind, key: &str) -> bool {
    let has = |fields: &Fields| fields.all.iter().any(|field| field.name == key);
    match kind {
        Kind::Record(fields, _) => has(fields),
        Kind::Enum(plan) => key == VARIANT_KEY || plan.variants.iter().any(|one| has(&one.fields)),
        _ => false,
    }
}

/// A record ignores keys that it does not know, so reading one as a second try could hide an error.
fn is_record(kind: &Kind) -> bool {
    matches!(kind, Kind::Record(fields, _) if !fields.is_tuple)
}
