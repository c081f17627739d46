//! Reads all of a script's inputs at once. The reader is the one from `Readers::add_inputs`.
//!
//! The words of every input are added to `out` in declared order, zeros for one that is missing.
//! `Scratch::given_inputs` then says which were given; a missing `T?` with no default was.

use super::json::{has_key, key_where, lone_string};
use super::plan::{Collection, Fields, Kind, ReaderId, Readers};
use super::reading::{Reading, Scratch};
use super::refusal::quoted;
use super::string::trimmed;
use super::{Builder, Cause, Columns, Data, Decimal, Read, Refusal};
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

    /// The string that is the whole of a case, if its one input is to be read from that as a notation.
    #[inline]
    pub fn lone_notation<'d>(&self, id: ReaderId, data: &Data<'d>) -> Option<&'d str> {
        let Kind::Record(Fields { all, .. }, _) = &self[id].kind else { return None };
        let [input] = &all[..] else { return None };
        let argument = match (&self[input.node].kind, *data) {
            (Kind::Optional(_), _) => return None,
            (_, Data::Json(text)) => return lone_string(text, &input.name),
            (_, Data::Argument(text)) => text,
            // Cells have ways of their own to write these.
            (Kind::Int(_) | Kind::Number(_) | Kind::Bool, _) => return None,
            // A notation by itself would lose the table's decimal mark.
            (kind, Data::Row(row)) if self.needs_decimal(kind, row.sheet.decimal) => return None,
            (_, Data::Row(row)) => match &row.sheet.columns {
                Columns::Fields(inputs) if let [Columns::One(column)] = inputs[..] => {
                    row.cell(column)
                }
                _ => return None,
            },
            _ => return None,
        };
        argument.starts_with(char::is_alphanumeric).then_some(argument)
    }

    fn needs_decimal(&self, kind: &Kind, decimal: Decimal) -> bool {
        match decimal {
            Decimal::LikelyPoint => false,
            Decimal::Unknown => matches!(kind, Kind::List(plan) if self.holds_numbers(plan)),
            Decimal::Point | Decimal::Comma => true,
        }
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
        Reading::run(self, id, data, builder, scratch, out, |reading, at| {
            reading.case(id, data, at)
        })
    }
}

impl<'a> Reading<'a> {
    fn case(&mut self, id: ReaderId, data: &Data, at: usize) -> Read {
        let inputs = match &self.readers[id].kind {
            Kind::Record(inputs, _) if inputs.all.len() == 1 => inputs,
            _ => return self.data(id, data, at),
        };
        let input = &inputs.all[0];
        let kind = &self.readers.present(input.node).kind;
        let object = match *data {
            Data::File(_, data) => return self.case(id, data, at),
            Data::Row(_) => return self.data(id, data, at),
            Data::Json(text) if trimmed(text).1 == "null" && input.has_default => {
                let record = self.open_record(inputs, at);
                return self.close_record(record);
            }
            Data::Json(text) if trimmed(text).1.starts_with('{') => text,
            Data::Argument(text) | Data::WithDecimal(text, _)
                if !matches!(kind, Kind::Text) && has_key(text, &input.name) =>
            {
                text
            }
            _ => return self.only_input(inputs, data, at),
        };
        let is_map =
            matches!(kind, Kind::List(plan) if matches!(plan.makes, Collection::Map { .. }));
        let is_variant = matches!(kind, Kind::Enum(_)) && has_key(object, "type");
        if !(is_map || is_variant || is_record(kind)) {
            return self.data(id, data, at);
        }
        if !has_key(object, &input.name) {
            return self.only_input(inputs, data, at);
        }
        // A key of the value's own, which reading the object by input name would drop.
        let rival = key_where(object, |key| key != input.name && (is_map || is_field(kind, key)));
        if is_map && rival.is_some() {
            return self.only_input(inputs, data, at);
        }
        // The key may name the input, or be the value's own. The likelier reading goes first.
        let has_namesake = is_field(kind, &input.name);
        let read = |reading: &mut Self, as_value: bool| {
            if as_value {
                return reading.only_input(inputs, data, at);
            }
            reading.data(id, data, at)?;
            if let Some(key) = rival.clone() {
                let (ignored, name) = (quoted(&object[key.clone()]), &input.name);
                let message =
                    format!("the key {ignored} is ignored, since `{name}` is the whole input");
                reading.warn(Refusal::new("unknown-key", message).at(key));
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

    fn only_input(&mut self, inputs: &'a Fields, data: &Data, at: usize) -> Read {
        let record = self.open_record(inputs, at);
        self.field(record, 0, |reading, id, at| reading.data(id, data, at))?;
        self.close_record(record)
    }
}

/// Whether the object of a record or variant may have this key.
fn is_field(kind: &Kind, key: &str) -> bool {
    let has = |fields: &Fields| fields.all.iter().any(|field| field.name == key);
    match kind {
        Kind::Record(fields, _) => has(fields),
        Kind::Enum(plan) => key == "type" || plan.variants.iter().any(|one| has(&one.fields)),
        _ => false,
    }
}

/// A record ignores keys that it does not know, so reading one as a second try could hide an error.
fn is_record(kind: &Kind) -> bool {
    matches!(kind, Kind::Record(..))
}
