//! The machine's words as a probe sees them: affine values laid over the frame and the heap.

use rustc_hash::FxHashMap;

use super::affine::{Affine, Counts, Ratio};
use crate::ir::Reg;
use crate::number::Number;
use crate::runtime::{Cell, Word};
use crate::vm::Machine;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Spot {
    Register(Reg),
    Heap(usize),
}

impl Spot {
    fn beside(self, by: i32) -> Spot {
        match self {
            Spot::Register(reg) => Spot::Register(reg.wrapping_add_signed(by)),
            Spot::Heap(at) => Spot::Heap(at.wrapping_add_signed(by as isize)),
        }
    }

    fn word(self, machine: &Machine) -> Option<Word> {
        match self {
            Spot::Register(reg) => machine.frame.get(reg as usize).copied(),
            Spot::Heap(at) => machine.heap.words[..machine.heap.top].get(at).copied(),
        }
    }

    fn word_mut(self, machine: &mut Machine) -> &mut Word {
        match self {
            Spot::Register(reg) => &mut machine.frame[reg as usize],
            Spot::Heap(at) => &mut machine.heap.words[at],
        }
    }
}

/// What one repeat of a block adds to an Int, or, with a denominator, to a Number.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    spot: Spot,
    amount: i128,
    denominator: Option<i128>,
}

pub type Delta = Vec<Change>;

/// The words that a probe has written. The machine has the rest.
#[derive(Clone, Default)]
pub struct World {
    written: FxHashMap<Spot, (Affine, Cell)>,
    pub touches_heap: bool,
}

impl World {
    pub fn size(&self) -> usize {
        self.written.len()
    }

    pub fn get(&self, machine: &Machine, spot: Spot) -> Option<Affine> {
        self.written
            .get(&spot)
            .map(|(value, _)| *value)
            .or_else(|| spot.word(machine).map(Affine::from))
    }

    pub fn set(&mut self, spot: Spot, value: Affine, cell: Cell) {
        self.touches_heap |= matches!(spot, Spot::Heap(_));
        self.written.insert(spot, (value, cell));
    }

    pub fn forget(&mut self, spot: Spot) {
        self.written.remove(&spot);
    }

    /// Nothing for a double.
    pub fn ratio(&self, machine: &Machine, spot: Spot) -> Option<Ratio> {
        let denominator = self
            .get(machine, spot.beside(1))?
            .as_constant()
            .filter(|&denominator| denominator > 0)?;
        Some(Ratio { numerator: self.get(machine, spot)?, denominator: denominator.into() })
    }

    /// A fraction that fits over this denominator fits in lowest terms too, and so stays exact.
    pub fn set_ratio(&mut self, counts: &mut Counts, spot: Spot, ratio: Ratio) -> Option<()> {
        self.set(spot, counts.word(ratio.numerator)?, Cell::Numerator);
        self.set(spot.beside(1), i64::try_from(ratio.denominator).ok()?.into(), Cell::Denominator);
        Some(())
    }

    /// Forgets the registers that the next tick will not read.
    pub fn keep_only(&mut self, is_carried: impl Fn(Reg) -> bool) {
        self.written.retain(|spot, _| !matches!(*spot, Spot::Register(reg) if !is_carried(reg)));
    }

    /// Adds a delta `times` over.
    pub fn advance(
        &mut self,
        machine: &Machine,
        counts: &mut Counts,
        delta: &Delta,
        times: &Affine,
    ) -> Option<()> {
        for &Change { spot, amount, denominator } in delta {
            let numerator = times.scaled(amount)?;
            match denominator {
                None => self.set(
                    spot,
                    counts.word(self.get(machine, spot)?.plus(&numerator)?)?,
                    Cell::Int,
                ),
                Some(denominator) => {
                    let sum = self
                        .ratio(machine, spot)?
                        .combined(1, &Ratio { numerator, denominator })?;
                    self.set_ratio(counts, spot, sum)?;
                }
            }
        }
        Some(())
    }

    /// What must be added to `earlier` to give this, if that is the same for every count.
    pub fn since(&self, earlier: &World, machine: &Machine) -> Option<Delta> {
        let start = |(&spot, &(_, cell)): (&Spot, &(Affine, Cell))| match cell {
            Cell::Denominator => (spot.beside(-1), Cell::Numerator),
            _ => (spot, cell),
        };
        let mut spots: Vec<(Spot, Cell)> =
            self.written.iter().chain(&earlier.written).map(start).collect();
        spots.sort_unstable_by_key(|(spot, _)| *spot);
        spots.dedup();
        let mut delta = Delta::new();
        for (spot, cell) in spots {
            let is_same = |spot| self.get(machine, spot) == earlier.get(machine, spot);
            let (amount, denominator) = match cell {
                Cell::Numerator if is_same(spot) && is_same(spot.beside(1)) => continue,
                Cell::Numerator => {
                    let change =
                        self.ratio(machine, spot)?.combined(-1, &earlier.ratio(machine, spot)?)?;
                    (change.numerator, Some(change.denominator))
                }
                _ if is_same(spot) => continue,
                Cell::Int => (self.get(machine, spot)?.minus(&earlier.get(machine, spot)?)?, None),
                _ => return None,
            };
            let amount = amount.as_constant()?.into();
            delta.extend((amount != 0).then_some(Change { spot, amount, denominator }));
        }
        Some(delta)
    }
}

/// Adds a delta `times` over to the machine itself. A probe has shown that every sum fits.
pub fn commit(delta: &Delta, times: i64, machine: &mut Machine) {
    const PROVED: &str = "the probe reached this value";
    for &Change { spot, amount, denominator } in delta {
        let added = amount * i128::from(times);
        let Some(denominator) = denominator else {
            let word = spot.word_mut(machine);
            *word = (i128::from(*word) + added).try_into().expect(PROVED);
            continue;
        };
        let change = Ratio { numerator: Affine::constant(added), denominator };
        let sum = World::default()
            .ratio(machine, spot)
            .and_then(|ratio| ratio.combined(1, &change))
            .expect(PROVED);
        let words = Number::ratio(sum.numerator.base, sum.denominator).expect(PROVED).to_words();
        (*spot.word_mut(machine), *spot.beside(1).word_mut(machine)) = (words[0], words[1]);
    }
}
