//! One read in progress, and the steps that every format shares: records, collections and texts.
//!
//! `out` is a stack. A value is read into words that are already there and hold zeros; a
//! collection gathers its items above them, and then moves them to the heap.

use std::ops::Range;

use super::notation::Work;
use super::plan::{Collection, Fields, IntPlan, ListPlan, Node, ReaderId, Readers};
use super::refusal::{one_of, quoted};
use super::{Builder, Cause, Data, Decimal, Read, Refusal, resembling};
use crate::number::Number;
use crate::runtime::{Fault, Word};
use crate::types::Bounds;

/// One mistake tends to be made in every item, and a few warnings say all there is to say.
const MAX_WARNINGS: usize = 8;

/// Buffers that one read leaves for the next. A read that starts inside another needs its own.
#[derive(Clone, Debug, Default)]
pub struct Scratch {
    /// Reads add to these, and the caller takes them away.
    pub warnings: Vec<Refusal>,
    /// For each record being read: which fields were given, then which were named at all.
    pub(super) flags: Vec<bool>,
    /// The keys that name no field, in the objects being read.
    pub(super) strays: Vec<Range<usize>>,
    pub(super) given_inputs: Vec<bool>,
    pub(super) buffer: String,
    pub(super) work: Work,
}

pub struct Reading<'a> {
    pub readers: &'a Readers,
    pub builder: &'a mut dyn Builder,
    pub scratch: &'a mut Scratch,
    pub out: &'a mut Vec<Word>,
    /// For the numbers of a cell or argument, and the items of a list in one.
    pub decimal: Decimal,
}

/// A record being read.
#[derive(Clone, Copy)]
pub struct OpenRecord<'a> {
    pub fields: &'a Fields,
    pub at: usize,
    flags: usize,
}

/// A collection being read.
pub struct OpenList<'a> {
    node: &'a Node,
    pub plan: &'a ListPlan,
    pub count: usize,
    start: usize,
    width: usize,
    /// How long `out` may grow.
    most_words: usize,
    map: Word,
}

impl<'a> Reading<'a> {
    /// Makes room on `out` for one value, and lets `read` fill it.
    #[inline]
    pub fn run(
        readers: &'a Readers,
        id: ReaderId,
        data: &Data,
        builder: &'a mut dyn Builder,
        scratch: &'a mut Scratch,
        out: &'a mut Vec<Word>,
        read: impl FnOnce(&mut Self, usize) -> Read,
    ) -> Read {
        builder.heap().charge(data.text().map_or(0, str::len))?;
        scratch.flags.clear();
        scratch.strays.clear();
        let at = out.len();
        out.resize(at + readers[id].width, 0);
        let mut reading = Self { readers, builder, scratch, out, decimal: Decimal::LikelyPoint };
        read(&mut reading, at).inspect_err(|_| reading.out.truncate(at))
    }

    pub fn data(&mut self, id: ReaderId, data: &Data, at: usize) -> Read {
        match *data {
            Data::Json(text) => self.json(id, text, at),
            Data::JsonLines(text) => self.json_lines(id, text, at),
            Data::Notation(text) => self.string(id, text, at),
            Data::Argument(text) => self.argument(id, text, at),
            Data::WithDecimal(text, decimal) => self.argument_with_decimal(id, text, decimal, at),
            Data::Value(value) => self.value(id, value, at),
            Data::Row(row) => self.row(id, row, at),
            Data::Table(table) => self.table(id, table, at),
            Data::File(_, data) => self.data(id, data, at),
        }
    }

    /// Reads in a way that may not suit the data, and leaves no trace if it does not.
    pub fn attempt(
        &mut self,
        id: ReaderId,
        at: usize,
        read: impl FnOnce(&mut Self) -> Read,
    ) -> Read {
        let (height, warnings) = (self.out.len(), self.scratch.warnings.len());
        let (flags, strays) = (self.scratch.flags.len(), self.scratch.strays.len());
        read(self).inspect_err(|_| {
            self.out.truncate(height);
            self.out[at..at + self.readers[id].width].fill(0);
            self.scratch.warnings.truncate(warnings);
            self.scratch.flags.truncate(flags);
            self.scratch.strays.truncate(strays);
        })
    }

    pub fn warn(&mut self, warning: Box<Refusal>) {
        let warnings = &mut self.scratch.warnings;
        if warnings.len() < MAX_WARNINGS
            && warnings.iter().all(|old| old.message != warning.message)
        {
            warnings.push(*warning.because(Cause::Warning));
        }
    }

    #[inline]
    pub fn int(&mut self, plan: &IntPlan, value: i64, at: usize) -> Read {
        if !plan.contains(value) {
            return Err(Refusal::outside(&value.to_string(), plan.bounds));
        }
        self.out[at] = value;
        Ok(())
    }

    pub fn number(&mut self, bounds: &Bounds<Number>, value: Number, at: usize) -> Read {
        if !bounds.contains(value) {
            return Err(Refusal::outside(&value.to_string(), bounds));
        }
        self.out[at..at + 2].copy_from_slice(&value.to_words());
        Ok(())
    }

    pub fn text(&mut self, text: &str, at: usize) -> Read {
        self.out[at] = self.builder.heap().new_text(text)?;
        Ok(())
    }

    /// Marks a `T?` as present, and says where its `T` goes.
    pub fn present(&mut self, at: usize) -> usize {
        self.out[at] = 1;
        at + 1
    }

    #[inline]
    pub fn open_record(&mut self, fields: &'a Fields, at: usize) -> OpenRecord<'a> {
        let flags = self.scratch.flags.len();
        self.scratch.flags.resize(flags + 2 * fields.all.len(), false);
        OpenRecord { fields, at, flags }
    }

    /// Notes that a key names this field, and says whether one did before.
    pub fn name_field(&mut self, record: OpenRecord, index: usize) -> bool {
        let named = &mut self.scratch.flags[record.flags + record.fields.all.len() + index];
        std::mem::replace(named, true)
    }

    /// Lets `read` fill one field.
    #[inline]
    pub fn field(
        &mut self,
        record: OpenRecord,
        index: usize,
        read: impl FnOnce(&mut Self, ReaderId, usize) -> Read,
    ) -> Read {
        let field = &record.fields.all[index];
        self.scratch.flags[record.flags + index] = true;
        read(self, field.node, record.at + field.offset).map_err(|why| why.in_field(&field.name))
    }

    /// Whether a field can do without a value.
    pub fn may_be_missing(&self, record: OpenRecord, index: usize) -> bool {
        let field = &record.fields.all[index];
        field.has_default || self.readers.is_optional(field.node)
    }

    /// Speaks up about a key that names no field, if it nearly names one that was left unset.
    /// It says whether it did.
    pub fn stray_key(&mut self, record: OpenRecord, key: &str, range: Range<usize>) -> Read<bool> {
        let fields = record.fields;
        let unset = fields.all.iter().zip(&self.scratch.flags[record.flags..]);
        let unset = unset.filter(|(field, given)| !field.is_state && !**given);
        let mut unset = unset.map(|(field, _)| field.name.as_str()).peekable();
        let meant = unset.peek().is_some().then(|| resembling(key, unset)).flatten();
        let Some(index) = fields.all.iter().position(|field| Some(&*field.name) == meant) else {
            return Ok(false);
        };
        let meant = &fields.all[index].name;
        let help = format!("did you mean `{meant}`?");
        if !fields.are_inputs && !self.may_be_missing(record, index) {
            return Err(missing_field(fields, meant).at(range).help(help));
        }
        let message = format!("the key {} is ignored, and `{meant}` is not set", quoted(key));
        self.warn(Refusal::new("unknown-key", message).at(range).help(help));
        Ok(true)
    }

    /// Speaks up about a key that names a `state` field.
    #[cold]
    pub fn state_key(&mut self, name: &str, range: Range<usize>) {
        let message =
            format!("the key {} is not read, since it names a `state` field", quoted(name));
        self.warn(Refusal::new("state-key", message).at(range).help(start_state_from_field(name)));
    }

    /// Speaks up about an object with a stray key, if none of its keys named a field.
    pub fn only_stray_keys(&mut self, record: OpenRecord, first_key: Range<usize>) {
        let fields = record.fields;
        let named = &self.scratch.flags[record.flags + fields.all.len()..][..fields.all.len()];
        let mut readable = fields.all.iter().filter(|field| !field.is_state).peekable();
        if named.contains(&true) || readable.peek().is_none() {
            return;
        }
        let message = match fields.are_inputs {
            true => "no key names an input, so the object is ignored".into(),
            false => format!("no key names a field of `{}`, so none is set", fields.owner),
        };
        let help = format!("write {}", one_of(readable.map(|field| quoted(&field.name))));
        self.warn(Refusal::new("unknown-key", message).at(first_key).help(help));
    }

    /// Fills in the fields that were not given.
    #[inline]
    pub fn close_record(&mut self, record: OpenRecord) -> Read {
        let fields = record.fields;
        let given = &self.scratch.flags[record.flags..][..fields.all.len()];
        if fields.has_state || fields.are_inputs || given.contains(&false) {
            self.complete(record)?;
        }
        self.scratch.flags.truncate(record.flags);
        Ok(())
    }

    fn complete(&mut self, OpenRecord { fields, at, flags }: OpenRecord) -> Read {
        let given = &mut self.scratch.flags[flags..][..fields.all.len()];
        let mut needs_script = fields.has_state;
        for (field, given) in fields.all.iter().zip(given.iter_mut()) {
            if *given || field.is_state {
                continue;
            } else if field.has_default {
                needs_script = true;
            } else if self.readers.is_optional(field.node) {
                *given = true;
            } else if !fields.are_inputs {
                return Err(missing_field(fields, &field.name));
            }
        }
        if fields.are_inputs {
            self.scratch.given_inputs.clear();
            self.scratch.given_inputs.extend_from_slice(given);
        }
        let (Some(id), Some(last), true) = (fields.record, fields.all.last(), needs_script) else {
            return Ok(());
        };
        let words = &mut self.out[at..at + last.offset + self.readers[last.node].width];
        self.builder.complete(id, words, given).map_err(|failure| {
            Refusal::new(failure.code, failure.message.clone()).because(Cause::Script(failure))
        })
    }

    #[inline]
    pub fn open_list(&mut self, node: &'a Node, plan: &'a ListPlan) -> OpenList<'a> {
        let heap = self.builder.heap();
        // The items stand on `out` and on the heap at once when the list is closed.
        let most_words = heap.max_words.saturating_sub(heap.top) / 2;
        let (start, width) = (self.out.len(), self.readers[plan.item].width);
        OpenList { node, plan, count: 0, start, width, most_words, map: 0 }
    }

    /// Lets `read` fill one more item.
    #[inline]
    pub fn item(
        &mut self,
        list: &mut OpenList,
        read: impl FnOnce(&mut Self, ReaderId, usize) -> Read,
    ) -> Read {
        let at = self.next_item(list)?;
        read(self, list.plan.item, at).map_err(|why| why.in_item(list.count))?;
        self.keep_item(list).map_err(|why| why.in_item(list.count))
    }

    /// Where the next item goes.
    #[inline]
    pub fn next_item(&mut self, list: &OpenList) -> Read<usize> {
        let at = self.out.len();
        if at > list.most_words {
            return Err(Fault::OutOfMemory.into());
        }
        self.out.extend(std::iter::repeat_n(0, list.width));
        Ok(at)
    }

    #[inline]
    pub fn keep_item(&mut self, list: &mut OpenList) -> Read {
        if let Collection::Map { cell, key, .. } = list.plan.makes {
            let (key, value) = self.out[list.start..].split_at(self.readers[key].width);
            let heap = self.builder.heap();
            list.map = heap.put(list.map, cell, key, value)?;
            if heap.len(list.map) == list.count {
                return Err(Refusal::new("duplicate-key", "this key is given twice"));
            }
            self.out.truncate(list.start);
        }
        list.count += 1;
        Ok(())
    }

    pub fn close_list(&mut self, list: OpenList, at: usize) -> Read {
        if !list.plan.length.contains(list.count as i64) {
            let items = if list.count == 1 { "item does" } else { "items do" };
            let message = format!("{} {items} not fit `{}`", list.count, list.node.name);
            return Err(Refusal::new("wrong-length", message));
        }
        let (heap, items) = (self.builder.heap(), &self.out[list.start..]);
        self.out[at] = match list.plan.makes {
            Collection::List(item) => heap.list_of(item, items)?,
            Collection::Set(member) => {
                let members = heap.list_of(member, items)?;
                heap.set_of(members, member)?
            }
            Collection::Map { .. } => list.map,
        };
        self.out.truncate(list.start);
        Ok(())
    }
}

/// The advice for data that tries to set a `state` field.
pub fn start_state_from_field(name: &str) -> String {
    format!("leave it out, or give the value in a plain field and write `state {name} = FIELD`")
}

#[cold]
fn missing_field(fields: &Fields, name: &str) -> Box<Refusal> {
    Refusal::new("missing-field", format!("`{}` needs a value for `{name}`", fields.owner))
}
