//! Carries out an `Operation` on the registers of a frame.

use super::int_set::INT_SET;
use super::prices;
use super::reader::number_at;
use super::table::Table;
use super::weights::chance_weights;
use super::{Cell, Fault, Heap, LayoutId, Operation, Word};
use crate::number::{Number, int};

/// What calling any operation costs, beside its own work.
const CALL_STEPS: usize = 4;

/// What an operation on Numbers costs at its usual sizes.
const NUMBER_STEPS: usize = 30;

struct Arguments<'a> {
    frame: &'a [Word],
    registers: &'a [u32],
}

impl<'a> Arguments<'a> {
    #[inline]
    fn word(&self, index: usize) -> Word {
        self.frame[self.registers[index] as usize]
    }

    #[inline]
    fn number(&self, index: usize) -> Number {
        number_at(self.frame, self.registers[index] as usize)
    }

    /// The frame from an argument's first word on.
    #[inline]
    fn from(&self, index: usize) -> &'a [Word] {
        &self.frame[self.registers[index] as usize..]
    }

    #[inline]
    fn value(&self, index: usize, heap: &Heap, layout: LayoutId) -> &'a [Word] {
        &self.from(index)[..heap.layouts.width(layout)]
    }

    #[inline]
    fn key(&self, heap: &Heap, cell: Cell) -> &'a [Word] {
        self.value(1, heap, cell.entry_layouts().0)
    }
}

impl Heap {
    /// `args` holds the first register of each argument. On a fault the frame is unchanged, and
    /// after `OutOfMemory` the operation may be tried again once the collector has run.
    pub fn apply(
        &mut self,
        operation: &Operation,
        args: &[u32],
        dst: u32,
        frame: &mut [Word],
    ) -> Result<(), Fault> {
        use Operation as Op;
        self.charge(CALL_STEPS)?;
        let (args, dst) = (Arguments { frame, registers: args }, dst as usize);
        let first = args.word(0);
        frame[dst] = match *operation {
            Op::NumberRemainder
            | Op::NumberPower
            | Op::NumberNegate
            | Op::NumberAbs
            | Op::Sqrt
            | Op::Ln
            | Op::Exp
            | Op::RoundTo(_)
            | Op::ChanceWeights => {
                let words = self.apply_for_two_words(operation, &args)?;
                frame[dst..dst + 2].copy_from_slice(&words);
                return Ok(());
            }
            Op::NumberFloorDivide => args.number(0).floor_divide(args.number(1))?,
            Op::Round(rounding) => args.number(0).to_whole(rounding)?,
            Op::Gcd => {
                self.charge(NUMBER_STEPS)?;
                int::gcd(first, args.word(1))?
            }
            Op::Weights(item) => self.weights(first, item)?,

            Op::Compare(layout) => {
                self.read(|reader| reader.compare(args.from(0), args.from(1), layout))? as Word
            }
            Op::Equal(layout) => {
                self.read(|reader| reader.equal(args.from(0), args.from(1), layout))?.into()
            }
            Op::Fits(ref shape, _) => self.read(|reader| reader.fits(args.from(0), shape))?.into(),

            Op::Unshare(cell) => self.unshare(first, cell)?,
            Op::NewList(item) => {
                self.new_list(item, usize::try_from(first.max(0)).unwrap_or(usize::MAX))?
            }
            Op::Push(item) => self.push(first, item, args.value(1, self, item))?,
            Op::Append(item) => self.append(first, args.word(1), item)?,
            Op::TakeAway(item) => self.take_away(first, args.word(1), item)?,
            Op::RemoveItems(item) => {
                self.remove_items(first, item, args.word(1) as usize, args.word(2) as usize)?
            }
            Op::Slice(item) => self.slice(first, item, args.word(1), args.word(2))?,
            Op::RangeList => self.range_list(first, args.word(1))?,
            Op::IndexOf(item) => self
                .read(|reader| reader.index_of(first, item, args.from(1)))?
                .map_or(-1, |at| at as Word),
            Op::Count(item) => self.read(|reader| reader.count(first, item, args.from(1)))? as Word,
            Op::Counts(item) => self.tally(first, item, true)?,
            Op::Sorted(item) => self.sorted(first, item)?,
            Op::Reversed(item) => self.reversed(first, item)?,
            Op::Distinct(item) => self.distinct(first, item)?,
            Op::SortBy(item, ref keys) => self.put_in_order(first, item, keys)?,
            Op::Flatten(inner) => self.flatten(first, inner)?,
            Op::Chunks(item) => self.chunks(first, item, args.word(1))?,
            Op::Windows(item) => self.windows(first, item, args.word(1))?,
            Op::Combinations(item) => self.combinations(first, item, args.word(1))?,
            Op::Runs(item) => self.runs(first, item)?,
            Op::Subsets(item) => self.subsets(first, item)?,
            Op::Permutations(item) => self.permutations(first, item)?,
            Op::QueuePush(item, key_width) => {
                self.queue_push(first, item, key_width, args.value(1, self, item))?
            }
            Op::QueuePop(item, key_width) => self.queue_pop(first, item, key_width)?,

            Op::SetOf(member) => self.set_of(first, member)?,
            Op::Keys(cell) => self.column(first, cell, false)?,
            Op::Values(cell) => self.column(first, cell, true)?,
            Op::Has(INT_SET) => self.test_int(first, args.word(1)).into(),
            Op::Has(cell) => (self.find(first, cell, args.from(1))? != 0).into(),
            Op::Insert(cell) => self.put(first, cell, args.key(self, cell), &[])?,
            Op::Delete(cell) => self.delete(first, cell, args.key(self, cell))?,
            Op::InsertAll(cell) => self.change_all(first, cell, args.word(1), true)?,
            Op::DeleteAll(cell) => self.change_all(first, cell, args.word(1), false)?,
            Op::Find(cell) => self.find(first, cell, args.from(1))? as Word,
            Op::Put(cell) => {
                let key = args.key(self, cell);
                self.put(
                    first,
                    cell,
                    key,
                    &args.from(2)[..self.layouts.entry_width(cell) - key.len()],
                )?
            }
            // A position does not depend on the width of an entry.
            Op::Advance(_) => {
                Table::new(&self.words, first, 1).advance(args.word(1) as usize) as Word
            }
            Op::LastPosition(_) => Table::new(&self.words, first, 1).last_position() as Word,
            Op::EntryAt(cell) => {
                let entry = self.unmetered().table(first, cell).entry(args.word(1) as usize);
                frame[dst..].iter_mut().zip(&*entry).for_each(|(register, &word)| *register = word);
                return Ok(());
            }

            Op::TextAppend => self.text_append(first, args.word(1))?,
            Op::TextShow(ref ty, format) => self.text_show(first, args.from(1), ty, format)?,
            Op::TextLen => self.code_points(first) as Word,
            Op::TextSlice => self.text_slice(first, args.word(1), args.word(2))?,
            Op::TextContains => self.text_contains(first, args.word(1))?.into(),
            Op::StartsWith => self.text_has_end(first, args.word(1), true)?.into(),
            Op::EndsWith => self.text_has_end(first, args.word(1), false)?.into(),
            Op::Chars => self.chars(first)?,
            Op::Split => self.split(first, args.word(1))?,
            Op::Join(ref item) => self.join(first, args.word(1), item)?,
            Op::Upper => self.change_case(first, true)?,
            Op::Lower => self.change_case(first, false)?,
            Op::Trim => self.trim(first)?,
            Op::Replace => self.replace(first, args.word(1), args.word(2))?,
        };
        Ok(())
    }

    fn apply_for_two_words(
        &mut self,
        operation: &Operation,
        args: &Arguments,
    ) -> Result<[Word; 2], Fault> {
        self.charge(NUMBER_STEPS)?;
        let number = args.number(0);
        let answer = match *operation {
            Operation::NumberRemainder => number.remainder(args.number(1))?,
            Operation::NumberPower => number.power(args.number(1))?,
            Operation::NumberNegate => number.negate(),
            Operation::NumberAbs => number.abs(),
            Operation::Sqrt if number.sign() < 0 => {
                return Err(Fault::Argument("a negative number has no square root"));
            }
            Operation::Sqrt => number.sqrt()?,
            Operation::Ln if number.sign() <= 0 => {
                return Err(Fault::Argument("`ln` needs a number above 0"));
            }
            Operation::Ln => number.ln()?,
            Operation::Exp => number.exp()?,
            Operation::RoundTo(rounding) => {
                self.charge(prices::rounding(number, args.word(1)))?;
                number.round_to(args.word(1), rounding)?
            }
            _ => return chance_weights(number),
        };
        Ok(answer.to_words())
    }
}
