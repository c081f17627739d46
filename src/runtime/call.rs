//! How an operation is called: as a plain function of words, which machine code calls directly.
//!
//! The arguments' words are laid end to end. The first four are the parameters, and word `n` from
//! the fifth on is in `heap.transfer[n]`. The result's first word is returned, and word `n` from the
//! second on is left in `heap.transfer[n]`. After `OutOfMemory`, a call may be tried again once the
//! collector has run.

use super::keys::{Key, PlainKey, with_key};
use super::queue::MAX_NARROW;
use super::sort::SortKey;
use super::table::{INT_SET, Schema};
use super::{Cell, Fault, Heap, Layouts, Operation, Word, functions};
use crate::types::Shape;

/// What a call gives when it has set `heap.fault`. Without a fault it is a plain value.
pub const FAILED: Word = Word::MIN;

pub(super) type Function = extern "C" fn(&mut Heap, &Call, Word, Word, Word, Word) -> Word;

#[derive(Clone, Debug)]
pub struct Call {
    pub operation: Operation,
    /// It must be given this call, and a heap with the layouts that this was made from.
    pub function: extern "C" fn(&mut Heap, &Call, Word, Word, Word, Word) -> Word,
    /// Of the table that it works on. An operation on items has them as the keys.
    pub(super) schema: Schema,
    pub(super) keys: Vec<SortKey>,
    /// Set if it looks up a key, and machine code may try the first slot itself.
    pub plain_key: Option<PlainKey>,
}

impl Call {
    pub fn new(operation: Operation, layouts: &Layouts) -> Self {
        use Operation::*;
        let cell = match operation {
            Flatten(cell) | Keys(cell) | Values(cell) | Has(cell) | Insert(cell) | Delete(cell)
            | InsertAll(cell) | DeleteAll(cell) | Find(cell) | Entry(cell) | Put(cell)
            | MapOf(cell) | EntryAt(cell) | AllSmall(cell) => cell,
            Counts(item) | TakeAway(item) => Cell::Map(item, Layouts::INT),
            Compare(item)
            | Equal(item)
            | Fits(_, item)
            | NewList(item)
            | Append(item)
            | RemoveItems(item)
            | Slice(item)
            | IndexOf(item)
            | Count(item)
            | Sorted(item)
            | Reversed(item)
            | Distinct(item)
            | SortBy(item, _)
            | Chunks(item)
            | Windows(item)
            | Combinations(item)
            | Runs(item)
            | Subsets(item)
            | Permutations(item)
            | QueuePush(item, _)
            | QueuePop(item, _)
            | SetOf(item)
            | Weights(item) => Cell::List(item),
            _ => Cell::Int,
        };
        let mut schema = Schema::new(cell, layouts);
        let words = |&(key, descends): &(_, bool)| {
            layouts.cells(key).iter().map(move |&cell| (cell, descends))
        };
        let mut keys = Vec::new();
        match &operation {
            SortBy(_, by) | QueuePush(_, by) | QueuePop(_, by) => {
                keys.extend(by.iter().flat_map(words))
            }
            Sorted(item) => keys.extend(words(&(*item, false))),
            Join(item) => schema.width = layouts.shape_width(&Shape::of(item)),
            _ => {}
        }
        let is_narrow =
            schema.width <= MAX_NARROW && keys.iter().all(|&it| it == (Cell::Int, false));
        let function = functions::choose(&operation, &schema, is_narrow, layouts);
        let plain_key = match operation {
            Has(_) | Find(_) | Entry(_) | Insert(_) | Put(_) if cell != INT_SET => {
                with_key!(layouts, schema.key, K => K::PLAIN)
            }
            _ => None,
        };
        Self { operation, function, schema, keys, plain_key }
    }
}

impl Heap {
    /// Makes a call from Rust. On a fault, `results` is unchanged.
    #[inline]
    pub fn call(
        &mut self,
        call: &Call,
        arguments: &[Word],
        results: &mut [Word],
    ) -> Result<(), Fault> {
        if let Some(later) = arguments.get(4..) {
            self.fit_transfer(arguments.len());
            self.transfer[4..arguments.len()].copy_from_slice(later);
        }
        let [a, b, c, d] = std::array::from_fn(|at| arguments.get(at).copied().unwrap_or(0));
        self.transfer[0] = (call.function)(self, call, a, b, c, d);
        self.fault.take().map_or(Ok(()), Err)?;
        super::hashed::write_words(results, &self.transfer[..results.len()]);
        Ok(())
    }

    /// What a call returns.
    #[inline(always)]
    pub(super) fn answer(&mut self, outcome: Result<Word, Fault>) -> Word {
        self.refresh_base();
        outcome.unwrap_or_else(|fault| {
            std::hint::cold_path();
            self.fault = Some(fault);
            FAILED
        })
    }

    /// Leaves a result's second word for the caller, and gives its first.
    #[inline(always)]
    pub(super) fn pair(&mut self, [first, second]: [Word; 2]) -> Word {
        self.transfer[1] = second;
        first
    }

    /// Lends out all the arguments' words, and whatever follows them.
    #[inline(always)]
    pub(super) fn with_arguments<T>(
        &mut self,
        first: [Word; 4],
        work: impl FnOnce(&mut Self, &[Word]) -> T,
    ) -> T {
        let mut words = std::mem::take(&mut self.transfer);
        words[..4].copy_from_slice(&first);
        let answer = work(self, &words);
        // What was left in its place is empty, and owns nothing.
        std::mem::forget(std::mem::replace(&mut self.transfer, words));
        answer
    }
}
