//! Reads JSON by the type that is wanted of it, in one pass over the text.

mod outline;
mod scan;

use std::ops::Range;

pub use outline::Outline;
pub use scan::{GAP, GAP_REASON, MAX_DEPTH};
use scan::{Quoted, Scanner};

use super::plan::{Collection, EnumPlan, Fields, Kind, ListPlan, Node, ReaderId};
use super::reading::Reading;
use super::record::{Key, OpenRecord, given_twice, untagged};
use super::string::{composed, variant_named};
use super::value::too_many_values;
use super::{Read, Refusal};

/// The key that says which variant an object is.
pub const VARIANT_KEY: &str = "type";

/// Whether a text is one JSON value.
pub fn check_json(text: &str) -> Result<(), Box<Refusal>> {
    let mut json = Scanner::new(text);
    json.skip_value()?;
    json.finish()
}

/// Whether more follows a text's first value.
pub fn spills_over(text: &str) -> bool {
    let mut json = Scanner::with_gaps(text, true);
    json.skip_value().is_ok() && !json.is_done()
}

fn is_one_array(text: &str) -> bool {
    Scanner::new(text).peek() == b'[' && check_json(text).is_ok()
}

/// Moves from the start of an object to the value of the first key that is `wanted`.
fn find_key(json: &mut Scanner, wanted: impl Fn(&str) -> bool) -> Read<Option<Range<usize>>> {
    let mut more = json.open(b'}');
    while more {
        let key = json.key()?;
        if wanted(&composed(&json.unescaped(&key))) {
            return Ok(Some(key.range));
        }
        json.skip_value()?;
        more = json.next(b'}')?;
    }
    Ok(None)
}

impl<'a> Reading<'a> {
    /// Where the first key that is `wanted` stands, in the object that a text starts.
    pub fn key_where(&self, text: &str, wanted: impl Fn(&str) -> bool) -> Option<Range<usize>> {
        let mut json = Scanner::with_gaps(text, self.allows_gaps);
        (json.peek() == b'{').then(|| find_key(&mut json, wanted).ok()?)?
    }

    pub fn json(&mut self, id: ReaderId, text: &str, at: usize) -> Read {
        let mut json = Scanner::with_gaps(text, self.allows_gaps);
        let is_inputs = matches!(&self.readers[id].kind, Kind::Record(all, _) if all.are_inputs);
        if is_inputs && json.peek() != b'{' {
            return Err(json.mismatch(&self.readers[id]));
        }
        self.json_value(id, &mut json, at)?;
        json.finish()
    }

    pub fn json_lines(&mut self, id: ReaderId, text: &str, at: usize) -> Read {
        let node = self.readers.present(id);
        let Kind::List(plan) = &node.kind else { return self.json(id, text, at) };
        let at = if self.readers.is_optional(id) { self.present(at) } else { at };
        let mut json = Scanner::new(text);
        let mut list = self.open_list(node, plan);
        while !json.is_done() {
            let read =
                self.item(&mut list, |reading, id, at| reading.json_value(id, &mut json, at));
            read.map_err(|why| {
                match why.help.is_none() && why.code == "wrong-type" && is_one_array(text) {
                    true => {
                        why.help("this file is one JSON array, not an item a line: name it .json")
                    }
                    false => why,
                }
            })?;
            json.finish_line()?;
        }
        self.close_list(list, at)
    }

    #[inline(always)]
    fn json_value(&mut self, id: ReaderId, json: &mut Scanner, at: usize) -> Read {
        let first = json.peek();
        if let Kind::Int(plan) = &self.readers[id].kind
            && let Some(value) = json.small_int(plan)
        {
            self.out[at] = value;
            return Ok(());
        }
        let start = json.at;
        self.json_other(id, first, json, at).map_err(|why| why.at(start..json.at.max(start)))
    }

    fn json_other(&mut self, id: ReaderId, first: u8, json: &mut Scanner, at: usize) -> Read {
        let node = &self.readers[id];
        match (&node.kind, first) {
            (Kind::List(plan), b'[') => self.json_list(node, plan, json, at),
            (Kind::Record(fields, _), b'[') => self.json_array(fields, json, at),
            (Kind::Record(fields, _), b'{') if !fields.is_tuple => {
                self.json_object(fields, json, at, None)
            }
            (_, b'"') => {
                let string = json.string()?;
                self.json_string(id, json, &string, at)
            }
            (Kind::Optional(_), b'n') => json.word("null"),
            (Kind::Optional(inner), _) => {
                let at = self.present(at);
                self.json_other(*inner, first, json, at)
            }
            (Kind::Int(_) | Kind::Number(_), b'-' | b'0'..=b'9') => {
                let digits = json.number()?;
                self.numeral(node, digits, at)
            }
            (Kind::Bool, b't' | b'f') => {
                json.word(if first == b't' { "true" } else { "false" })?;
                self.bool(first == b't', at)
            }
            // A card may be spelt "7", and whatever wrote the JSON may have dropped the quotes.
            (Kind::Enum(_), b'-' | b'0'..=b'9') => {
                let start = json.at;
                let digits = json.number()?;
                self.string(id, digits, at).map_err(|why| why.shifted(start))
            }
            (Kind::Enum(plan), b'{') => self.json_variant(node, plan, json, at),
            (Kind::List(plan), b'{') => self.json_map(node, plan, json, at),
            _ => Err(json.mismatch(node)),
        }
    }

    fn json_string(&mut self, id: ReaderId, json: &Scanner, string: &Quoted, at: usize) -> Read {
        let range = string.range.clone();
        if !string.has_escapes {
            return self
                .string(id, &json.text[range.clone()], at)
                .map_err(|why| why.shifted(range.start));
        }
        let mut text = std::mem::take(&mut self.scratch.buffer);
        text.clear();
        text.extend(json.characters(string).map(|(_, character)| character));
        let read = self.string(id, &text, at);
        self.scratch.buffer = text;
        read.map_err(|mut why| {
            let place = |offset| json.offset_in(string, offset);
            why.range = why.range.take().map(|range| place(range.start)..place(range.end));
            why
        })
    }

    fn json_list(
        &mut self,
        node: &'a Node,
        plan: &'a ListPlan,
        json: &mut Scanner,
        at: usize,
    ) -> Read {
        let mut list = self.open_list(node, plan);
        let mut more = json.open(b']');
        while more {
            let start = json.at;
            self.item(&mut list, |reading, id, at| reading.json_value(id, json, at))
                .map_err(|why| why.at(start..json.at))?;
            more = json.next(b']')?;
        }
        self.close_list(list, at)
    }

    fn json_map(
        &mut self,
        node: &'a Node,
        plan: &'a ListPlan,
        json: &mut Scanner,
        at: usize,
    ) -> Read {
        let Collection::Map { key: key_id, value: value_id, .. } = plan.makes else {
            return Err(json.mismatch(node));
        };
        let mut map = self.open_list(node, plan);
        let mut more = json.open(b'}');
        while more {
            let key = json.key()?;
            let entry = self.next_item(&map)?;
            self.json_string(key_id, json, &key, entry)
                .and_then(|()| self.json_value(value_id, json, entry + self.readers[key_id].width))
                .and_then(|()| self.keep_item(&mut map))
                .map_err(|why| why.at(key.range.clone()).in_entry(&json.unescaped(&key)))?;
            more = json.next(b'}')?;
        }
        self.close_list(map, at)
    }

    #[inline(always)]
    fn json_field(&mut self, record: &mut OpenRecord, index: usize, json: &mut Scanner) -> Read {
        if json.peek() == b'n' && record.fields.all[index].may_be_missing {
            self.mark(record, index, false);
            return json.word("null");
        }
        self.field(record, index, |reading, id, at| reading.json_value(id, json, at))
    }

    fn json_array(&mut self, fields: &'a Fields, json: &mut Scanner, at: usize) -> Read {
        let mut record = OpenRecord::new(fields, at);
        let mut more = json.open(b']');
        for (index, field) in fields.all.iter().enumerate() {
            if more && !field.is_state {
                self.json_field(&mut record, index, json)?;
                more = json.next(b']')?;
            }
        }
        if more {
            let extra = json.skip_value()?;
            return Err(too_many_values(fields).at(extra));
        }
        self.close_record(&mut record)
    }

    /// `tag` is where the value of a variant's `type` key starts.
    fn json_object(
        &mut self,
        fields: &'a Fields,
        json: &mut Scanner,
        at: usize,
        tag: Option<usize>,
    ) -> Read {
        let mut record = OpenRecord::new(fields, at);
        let first_stray = self.scratch.strays.len();
        let mut more = json.open(b'}');
        while more {
            let key = json.key()?;
            json.peek();
            match self.key(&mut record, &json.unescaped(&key), key.range.clone())? {
                Key::Field(index) => self.json_field(&mut record, index, json)?,
                Key::State => _ = json.skip_value()?,
                Key::Stray if tag == Some(json.at) => _ = json.skip_value()?,
                Key::Stray if tag.is_some() && json.unescaped(&key) == VARIANT_KEY => {
                    return Err(given_twice(VARIANT_KEY).at(key.range));
                }
                Key::Stray => {
                    json.skip_value()?;
                    self.scratch.strays.push(key.range);
                }
            }
            more = json.next(b'}')?;
        }
        self.json_loose_keys(&mut record, first_stray, json)?;
        self.judge_strays(&mut record, first_stray, |range| {
            json.unescaped(&Quoted { has_escapes: json.text[range.clone()].contains('\\'), range })
        })?;
        self.close_record(&mut record)
    }

    /// Goes back to the strays, from `first` on, that name a field loosely, and reads their values.
    #[inline]
    fn json_loose_keys(&mut self, record: &mut OpenRecord, first: usize, json: &Scanner) -> Read {
        let mut stray = first;
        while let Some(range) = self.scratch.strays.get(stray).cloned() {
            let mut member = json.clone();
            member.at = range.start - '"'.len_utf8();
            let key = member.key()?;
            let Some(index) = self.loose_field(record, &member.unescaped(&key)) else {
                stray += 1;
                continue;
            };
            self.take_loosely(record, index).map_err(|why| why.at(range))?;
            self.json_field(record, index, &mut member)?;
            self.scratch.strays.remove(stray);
        }
        Ok(())
    }

    fn json_variant(
        &mut self,
        node: &Node,
        plan: &'a EnumPlan,
        json: &mut Scanner,
        at: usize,
    ) -> Read {
        let mut ahead = json.clone();
        if find_key(&mut ahead, |key| key == VARIANT_KEY)?.is_none() || ahead.peek() != b'"' {
            json.skip_value()?;
            return Err(untagged(node));
        }
        let tag = ahead.at;
        let name = ahead.string()?;
        let ordinal = variant_named(node, plan, &ahead.unescaped(&name))
            .map_err(|why| why.at(name.range).in_field(VARIANT_KEY))?;
        self.out[at] = ordinal as i64;
        self.json_object(&plan.variants[ordinal].fields, json, at, Some(tag))
    }
}
