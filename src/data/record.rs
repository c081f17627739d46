//! The steps of reading a record that every format shares: which fields were given, keys that name
//! none, and defaults.

use std::borrow::Cow;
use std::ops::Range;

use super::plan::{Fields, Node, ReaderId};
use super::reading::Reading;
use super::refusal::{one_of, quoted};
use super::string::composed;
use super::{Cause, Read, Refusal, loosely, resembling};

/// A record being read.
pub struct OpenRecord<'a> {
    pub fields: &'a Fields,
    pub at: usize,
    /// The field after the latest.
    next: usize,
    /// Where its `Scratch::flags` start. Fields tend to be given in declared order, and while just
    /// those before `next` have been, it needs none.
    flags: Option<usize>,
    /// The fields that a key has named only loosely.
    loose: Vec<usize>,
}

/// What an object's key names.
pub enum Key {
    Field(usize),
    State,
    Stray,
}

impl<'a> OpenRecord<'a> {
    #[inline]
    pub fn new(fields: &'a Fields, at: usize) -> Self {
        Self::given_until(fields, at, 0)
    }

    /// One whose fields before `next` have all been given.
    #[inline]
    pub fn given_until(fields: &'a Fields, at: usize, next: usize) -> Self {
        Self { fields, at, next, flags: None, loose: Vec::new() }
    }

    /// The next field, if the key names it and so far all came in order.
    #[inline(always)]
    fn expects(&self, key: &str) -> Option<usize> {
        let field = self.fields.all.get(self.next)?;
        (self.flags.is_none() && field.name == key && !field.is_state).then_some(self.next)
    }

    /// The field that the next item of an array is for.
    #[inline]
    pub fn next_plain(&self) -> Option<usize> {
        (self.next..self.fields.all.len()).find(|&index| !self.fields.all[index].is_state)
    }
}

impl Reading<'_> {
    /// Which fields were given, and which were named at all. No record inside it may be open.
    fn flags(&mut self, record: &mut OpenRecord) -> (&mut [bool], &mut [bool]) {
        let (all, count) = (&mut self.scratch.flags, record.fields.all.len());
        let start = *record.flags.get_or_insert_with(|| {
            let start = all.len();
            for _ in 0..2 {
                all.extend((0..count).map(|index| index < record.next));
            }
            start
        });
        all[start..][..2 * count].split_at_mut(count)
    }

    /// Notes that the data came to a field, and whether it had a value for it.
    #[inline(always)]
    pub fn mark(&mut self, record: &mut OpenRecord, index: usize, is_given: bool) {
        if !(record.flags.is_none() && index == record.next && is_given) {
            self.mark_flags(record, index, is_given);
        }
        record.next = index + 1;
    }

    #[inline(never)]
    fn mark_flags(&mut self, record: &mut OpenRecord, index: usize, is_given: bool) {
        let (given, named) = self.flags(record);
        (given[index], named[index]) = (is_given, true);
    }

    /// Lets `read` fill one field.
    #[inline]
    pub fn field(
        &mut self,
        record: &mut OpenRecord,
        index: usize,
        read: impl FnOnce(&mut Self, ReaderId, usize) -> Read,
    ) -> Read {
        let field = &record.fields.all[index];
        self.mark(record, index, true);
        read(self, field.node, record.at + field.offset).map_err(|why| why.in_field(&field.name))
    }

    pub fn key(&mut self, record: &mut OpenRecord, key: &str, range: Range<usize>) -> Read<Key> {
        if let Some(index) = record.expects(key) {
            return Ok(Key::Field(index));
        }
        let (all, key) = (&record.fields.all, composed(key));
        match all.iter().position(|field| field.name == key) {
            None => Ok(Key::Stray),
            Some(index) if all[index].is_state => {
                self.state_key(&key, range);
                Ok(Key::State)
            }
            // A host's keys come only once, so a loose one was read before this could be known.
            Some(index) if let Some(at) = record.loose.iter().position(|it| *it == index) => {
                record.loose.swap_remove(at);
                let field = &all[index];
                self.out[record.at + field.offset..][..self.readers[field.node].width].fill(0);
                Ok(Key::Field(index))
            }
            Some(index) if self.flags(record).1[index] => Err(given_twice(&key).at(range)),
            Some(index) => Ok(Key::Field(index)),
        }
    }

    /// The field that a key like `maxHp` stands for, if just one could be meant and no key has
    /// named it exactly so far.
    pub fn loose_field(&mut self, record: &mut OpenRecord, key: &str) -> Option<usize> {
        let fields = record.fields;
        if record.flags.is_none() && record.next == fields.all.len() {
            return None;
        }
        let key = loosely(key);
        let mut alike = (0..fields.all.len()).filter(|at| fields.all[*at].loose_name == key);
        let (Some(index), None) = (alike.next(), alike.next()) else { return None };
        let is_free = !self.flags(record).1[index] || record.loose.contains(&index);
        (is_free && !fields.all[index].is_state).then_some(index)
    }

    /// Readies a field for the value of a key that names it loosely. A second such key is refused.
    pub fn take_loosely(&mut self, record: &mut OpenRecord, index: usize) -> Read {
        if record.loose.contains(&index) {
            let message = format!("two keys could both be `{}`", record.fields.all[index].name);
            return Err(Refusal::new("duplicate-key", message).help("name one exactly like it"));
        }
        record.loose.push(index);
        Ok(())
    }

    /// Speaks up about a key that names a `state` field.
    #[cold]
    fn state_key(&mut self, name: &str, range: Range<usize>) {
        let message =
            format!("the key {} is not read, since it names a `state` field", quoted(name));
        self.warn(Refusal::new("state-key", message).at(range).help(start_state_from_field(name)));
    }

    /// Speaks up about a record's `Scratch::strays`, which start at `first`, and takes them away.
    pub fn judge_strays<'k>(
        &mut self,
        record: &mut OpenRecord,
        first: usize,
        key_at: impl Fn(Range<usize>) -> Cow<'k, str>,
    ) -> Read {
        let mut has_near_miss = false;
        for stray in first..self.scratch.strays.len() {
            let range = self.scratch.strays[stray].clone();
            has_near_miss |= self.stray_key(record, &key_at(range.clone()), range)?;
        }
        if !has_near_miss && let Some(first_key) = self.scratch.strays.get(first) {
            self.only_stray_keys(record, first_key.clone());
        }
        self.scratch.strays.truncate(first);
        Ok(())
    }

    /// Speaks up about a key that names no field, if it nearly names one that was left unset.
    /// It says whether it did.
    fn stray_key(&mut self, record: &mut OpenRecord, key: &str, range: Range<usize>) -> Read<bool> {
        let fields = record.fields;
        let unset = fields.all.iter().zip(&*self.flags(record).0);
        let unset = unset.filter(|(field, given)| !field.is_state && !**given);
        let mut unset = unset.map(|(field, _)| field.name.as_str()).peekable();
        let meant = unset.peek().is_some().then(|| resembling(key, unset)).flatten();
        let Some(field) = fields.all.iter().find(|field| Some(&*field.name) == meant) else {
            return Ok(false);
        };
        let meant = &field.name;
        let help = format!("did you mean `{meant}`?");
        if !fields.are_inputs && !field.may_be_missing {
            return Err(missing_field(fields, meant).at(range).help(help));
        }
        let message = format!("the key {} is ignored, and `{meant}` is not set", quoted(key));
        self.warn(Refusal::new("unknown-key", message).at(range).help(help));
        Ok(true)
    }

    /// Speaks up about an object with a stray key, if none of its keys named a field.
    fn only_stray_keys(&mut self, record: &mut OpenRecord, first_key: Range<usize>) {
        let fields = record.fields;
        let mut readable = fields.all.iter().filter(|field| !field.is_state).peekable();
        if self.flags(record).1.contains(&true) || readable.peek().is_none() {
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
    #[inline(always)]
    pub fn close_record(&mut self, record: &mut OpenRecord) -> Read {
        let fields = record.fields;
        let is_whole = record.flags.is_none() && record.next == fields.all.len();
        if is_whole && !fields.has_state && !fields.has_counts && !fields.are_inputs {
            return Ok(());
        }
        self.complete(record)
    }

    fn complete(&mut self, record: &mut OpenRecord) -> Read {
        let OpenRecord { fields, at, next, flags, .. } = *record;
        let flags = flags.unwrap_or_else(|| {
            self.scratch.flags.extend((0..fields.all.len()).map(|index| index < next));
            self.scratch.flags.len() - fields.all.len()
        });
        let given = &mut self.scratch.flags[flags..][..fields.all.len()];
        for (field, given) in fields.all.iter().zip(given.iter_mut()) {
            if *given || field.is_state || field.has_default {
                continue;
            } else if field.may_be_missing {
                *given = true;
            } else if !fields.are_inputs {
                return Err(missing_field(fields, &field.name));
            }
        }
        if fields.are_inputs {
            given.clone_into(&mut self.scratch.given_inputs);
        }
        let mut all = std::mem::take(&mut self.scratch.flags);
        let done = self.work_out(fields, at, &all[flags..][..fields.all.len()]);
        all.truncate(flags);
        self.scratch.flags = all;
        done
    }

    /// Has the script fill in the fields that are not `given`, and checks the counts.
    #[inline]
    pub(super) fn work_out(&mut self, fields: &Fields, at: usize, given: &[bool]) -> Read {
        if fields.has_counts {
            self.check_counts(fields, at, |index| given[index])?;
        }
        let (Some(id), Some(last)) = (fields.record, fields.all.last()) else { return Ok(()) };
        if fields.has_state || given.contains(&false) {
            let words = &mut self.out[at..at + last.offset + self.readers[last.node].width];
            self.builder.complete(id, words, given).map_err(|failure| {
                Refusal::new(failure.code, failure.message.clone()).because(Cause::Script(failure))
            })?;
            if fields.has_counts {
                self.check_counts(fields, at, |_| true)?;
            }
        }
        Ok(())
    }
}

/// The advice for data that tries to set a `state` field.
pub fn start_state_from_field(name: &str) -> String {
    format!("leave it out, or give the value in a plain field and write `state {name} = FIELD`")
}

#[cold]
fn missing_field(fields: &Fields, name: &str) -> Box<Refusal> {
    if fields.is_tuple {
        let message =
            format!("`{}` needs {} items, but this has {name}", fields.owner, fields.all.len());
        return Refusal::new("wrong-length", message);
    }
    Refusal::new("missing-field", format!("`{}` needs a value for `{name}`", fields.owner))
}

#[cold]
pub fn given_twice(key: &str) -> Box<Refusal> {
    Refusal::new("duplicate-key", format!("the key {} is given twice", quoted(key)))
}

/// For an object that is to be a variant, and does not say which.
#[cold]
pub fn untagged(node: &Node) -> Box<Refusal> {
    let message = format!("`{}` needs a `type` key with a variant's name", node.name);
    Refusal::new("missing-field", message)
}
