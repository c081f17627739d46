//! One dimension of an array of answers: how an Int becomes a position along it.

use std::ops::RangeInclusive;

use super::{Lookup, MOST_ENTRIES};
use crate::check::tree::Arithmetic;
use crate::runtime::Word;
use crate::ssa::passes::chains::SPREAD;
use crate::ssa::{Condition, Interval, Kind, Op, Value};

pub struct Axis {
    /// The Ints that have an answer.
    pub bounds: Interval,
    /// The Ints, in order, at which the answer may differ from that of the one before.
    cuts: Vec<Word>,
    /// An Int outside this has the answer of the nearer end.
    near: Interval,
    /// Without one, each Int that is near has a position. With one, each stretch between two cuts
    /// does, which is found from a bucket of so many Ints. A bucket holds one cut at most.
    bucket: Option<u64>,
}

impl Axis {
    /// There is none if the cuts lie too far apart. Time is skipped across a branch but not across a
    /// load, so with ticks they must all be close.
    pub fn new(answered: impl Iterator<Item = Interval> + Clone, has_ticks: bool) -> Option<Self> {
        let bounds = answered.clone().reduce(Interval::union)?;
        let mut cuts = Vec::from_iter(answered.map(|it| it.low).filter(|&it| it > bounds.low));
        cuts.sort_unstable();
        cuts.dedup();
        let mut near = match cuts[..] {
            [] => Interval::point(bounds.low),
            [first, ..] => Interval { low: first - 1, high: cuts[cuts.len() - 1] },
        };
        let stretches = cuts.len() as u64 + 1;
        // From 0, an Int is its own position.
        if (0..SPREAD as Word).contains(&near.low) && !cuts.is_empty() {
            near.low = 0;
        }
        let span = u64::try_from(near.high.checked_sub(near.low)?).ok()?;
        if span < SPREAD * stretches {
            return Some(Self { bounds, cuts, near, bucket: None });
        }
        let bucket = 1 << cuts.windows(2).map(|it| it[1].abs_diff(it[0])).min()?.ilog2();
        let fits = !has_ticks && span / bucket < MOST_ENTRIES as u64 * stretches;
        fits.then_some(Self { bounds, cuts, near, bucket: Some(bucket) })
    }

    pub fn size(&self) -> usize {
        1 + self.position(Word::MAX)
    }

    fn position(&self, int: Word) -> usize {
        match self.bucket {
            None => (int.clamp(self.near.low, self.near.high) - self.near.low) as usize,
            Some(_) => self.cuts.partition_point(|&cut| cut <= int),
        }
    }

    pub fn positions(&self, ends: Interval) -> RangeInclusive<usize> {
        self.position(ends.low)..=self.position(ends.high)
    }

    /// Writes the code that does what `position` does.
    pub fn position_of(&self, subject: Value, lookup: &mut Lookup) -> Option<Value> {
        let Interval { low, high } = self.near;
        let raised = lookup.with(Op::Max, subject, low);
        let clamped = lookup.with(Op::Min, raised, high);
        let offset = lookup.with(Op::Int(Arithmetic::Subtract), clamped, low);
        let Some(width) = self.bucket else { return Some(offset) };
        let bucket = lookup.with(Op::Int(Arithmetic::FloorDivide), offset, width as Word);
        let firsts = (0..=(high - low) / width as Word).map(|it| low + it * width as Word);
        let positions = Vec::from_iter(firsts.map(|first| self.position(first) as Word));
        let last_of = |&position: &Word| self.cuts.get(position as usize).map_or(high, |it| it - 1);
        let last =
            lookup.load(Kind::Int, &Vec::from_iter(positions.iter().map(last_of)), bucket)?;
        let position = lookup.load(Kind::Int, &positions, bucket)?;
        let is_past = lookup.compute(Op::Test(Condition::Less, true), &[last, clamped]);
        Some(lookup.compute(Op::Int(Arithmetic::Add), &[position, is_past]))
    }
}
