//! One read in progress, and the steps that every format shares: numbers, texts and collections.
//!
//! `out` is a stack. A value is read into words that are already there and hold zeros; a
//! collection gathers its items above them, and then moves them to the heap.

use std::ops::Range;

use super::host::Findings;
use super::notation::Work;
use super::plan::{Collection, IntPlan, ListPlan, Node, ReaderId, Readers};
use super::{Builder, Cause, Data, Decimal, Read, Refusal};
use crate::number::Number;
use crate::runtime::{Cell, Fault, Interner, Word};
use crate::types::Bounds;

/// One mistake tends to be made in every item, and a few warnings say all there is to say.
const MAX_WARNINGS: usize = 8;

const FEW_WORDS: usize = 8;

/// Buffers that one read leaves for the next. A read that starts inside another needs its own.
#[derive(Clone, Debug, Default)]
pub struct Scratch {
    /// Reads add to these, and the caller takes them away.
    pub warnings: Vec<Refusal>,
    /// For records being read: which fields were given, then which were named at all.
    pub(super) flags: Vec<bool>,
    /// The keys that name no field, in the objects being read.
    pub(super) strays: Vec<Range<usize>>,
    pub(super) given_inputs: Vec<bool>,
    pub(super) buffer: String,
    pub(super) work: Work,
    /// Where the items of the open lists of a notation are in `out`.
    pub(super) items: Vec<usize>,
    pub(super) host: Findings,
    texts: Interner,
}

pub struct Reading<'a> {
    pub readers: &'a Readers,
    pub builder: &'a mut dyn Builder,
    pub scratch: &'a mut Scratch,
    pub out: &'a mut Vec<Word>,
    /// For the numbers of a cell or argument, and the items of a list in one.
    pub decimal: Decimal,
    /// As in `Data::JsonWithGaps`.
    pub allows_gaps: bool,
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
    /// Makes room on `out` for one value, and lets `read` fill it from so many bytes.
    #[inline]
    pub fn run(
        readers: &'a Readers,
        id: ReaderId,
        bytes: usize,
        builder: &'a mut dyn Builder,
        scratch: &'a mut Scratch,
        out: &'a mut Vec<Word>,
        read: impl FnOnce(&mut Self, usize) -> Read,
    ) -> Read {
        builder.heap().charge(bytes)?;
        scratch.flags.clear();
        scratch.strays.clear();
        scratch.texts.clear();
        let at = out.len();
        out.resize(at + readers[id].width, 0);
        let mut reading = Self {
            readers,
            builder,
            scratch,
            out,
            decimal: Decimal::LikelyPoint,
            allows_gaps: false,
        };
        read(&mut reading, at).inspect_err(|_| reading.out.truncate(at))
    }

    pub fn data(&mut self, id: ReaderId, data: &Data, at: usize) -> Read {
        match *data {
            Data::Json(text) => self.json(id, text, at),
            Data::JsonWithGaps(text) => {
                self.allows_gaps = true;
                self.json(id, text, at)
            }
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
    #[inline]
    pub fn attempt<T>(
        &mut self,
        id: ReaderId,
        at: usize,
        read: impl FnOnce(&mut Self) -> Read<T>,
    ) -> Read<T> {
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

    #[inline(always)]
    pub fn int(&mut self, plan: &IntPlan, value: i64, at: usize) -> Read {
        if !plan.contains(value) {
            return Err(Refusal::outside(value, plan.bounds));
        }
        self.out[at] = value;
        Ok(())
    }

    pub fn number(&mut self, bounds: &Bounds<Number>, value: Number, at: usize) -> Read {
        if !bounds.contains(value) {
            return Err(Refusal::outside(value, bounds));
        }
        self.out[at..at + 2].copy_from_slice(&value.to_words());
        Ok(())
    }

    #[inline]
    pub fn text(&mut self, text: &str, at: usize) -> Read {
        self.out[at] = self.builder.heap().intern(text, &mut self.scratch.texts)?;
        Ok(())
    }

    /// Marks a `T?` as present, and says where its `T` goes.
    #[inline]
    pub fn present(&mut self, at: usize) -> usize {
        self.out[at] = 1;
        at + 1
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
    #[inline(always)]
    pub fn next_item(&mut self, list: &OpenList) -> Read<usize> {
        let at = self.out.len();
        if at > list.most_words {
            return Err(Fault::OutOfMemory.into());
        }
        // For a few words, a call of `memset` would cost more than reading them.
        match list.width {
            ..=FEW_WORDS => {
                self.out.extend_from_slice(&[0; FEW_WORDS]);
                self.out.truncate(at + list.width);
            }
            width => self.out.resize(at + width, 0),
        }
        Ok(at)
    }

    #[inline(always)]
    pub fn keep_item(&mut self, list: &mut OpenList) -> Read {
        if let Collection::Map { cell, key, .. } = list.plan.makes {
            self.keep_entry(list, cell, key)?;
        }
        list.count += 1;
        Ok(())
    }

    fn keep_entry(&mut self, map: &mut OpenList, cell: Cell, key: ReaderId) -> Read {
        let (key, value) = self.out[map.start..].split_at(self.readers[key].width);
        let heap = self.builder.heap();
        map.map = heap.put(map.map, cell, key, value)?;
        if heap.len(map.map) == map.count {
            return Err(Refusal::new("duplicate-key", "this key is given twice"));
        }
        self.out.truncate(map.start);
        Ok(())
    }

    pub fn close_list(&mut self, list: OpenList, at: usize) -> Read {
        self.out[at] = match list.plan.makes {
            Collection::Map { .. } => list.map,
            _ => self.collection(list.node, list.plan, list.count, list.start..self.out.len())?,
        };
        self.out.truncate(list.start);
        Ok(())
    }

    /// The list or set of so many items, which are these words of `out`.
    #[inline]
    pub fn collection(
        &mut self,
        node: &Node,
        plan: &ListPlan,
        count: usize,
        words: Range<usize>,
    ) -> Read<Word> {
        if !plan.length.contains(count as i64) {
            let items = if count == 1 { "item does" } else { "items do" };
            let message = format!("{count} {items} not fit `{}`", node.name);
            return Err(Refusal::new("wrong-length", message));
        }
        let (heap, items) = (self.builder.heap(), &self.out[words]);
        Ok(match plan.makes {
            Collection::List(item) => heap.list_of(item, items)?,
            Collection::Set(member) => {
                let members = heap.list_of(member, items)?;
                heap.set_of(members, member)?
            }
            Collection::Map { .. } => 0,
        })
    }
}
