//! Tells when two paused runs go on alike: by a key, and by the running totals that it leaves out.

use std::collections::BTreeSet;

use smallvec::SmallVec;

use super::compiled::Compiled;
use crate::ir::{Code, MAX_DENOMINATOR, Op, Pc, Reg, Waypoint, common_multiple};
use crate::number::Number;
use crate::runtime::{Cell, Word};
use crate::vm::Machine;

/// Half of what an Int holds, which leaves room for the rounding of the doubles that bound it.
const SAFE_MAGNITUDE: f64 = (1u64 << 62) as f64;

/// How running totals are told apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Totals {
    /// They are left out of the key, and kept track of by a `Standing` and a `Margin`.
    Aside,
    InKey,
}

/// Exact amounts, by word of the goal or result. Those past the end are zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Amounts(SmallVec<[Number; 1]>);

impl Amounts {
    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, Number)> {
        self.0.iter().copied().enumerate().filter(|(_, amount)| amount.sign() != 0)
    }

    fn add(&mut self, word: usize, amount: Number) -> Option<()> {
        if self.0.len() <= word {
            self.0.resize(word + 1, Number::ZERO);
        }
        self.0[word] = exact_sum(self.0[word], amount)?;
        let len = self.0.iter().rposition(|amount| amount.sign() != 0).map_or(0, |last| last + 1);
        self.0.truncate(len);
        Some(())
    }

    /// There is none where it would not be exact.
    pub fn plus(&self, other: &Self) -> Option<Self> {
        let mut sum = self.clone();
        other.iter().try_for_each(|(word, amount)| sum.add(word, amount))?;
        Some(sum)
    }

    pub fn negated(&self) -> Self {
        Self(self.0.iter().map(|amount| amount.negate()).collect())
    }
}

pub fn exact_sum(a: Number, b: Number) -> Option<Number> {
    a.plus(b).ok().filter(|sum| sum.as_fraction().is_some())
}

/// The running totals of a paused run.
#[derive(Clone, Debug, Default)]
pub struct Standing {
    /// What they add to the goal or result.
    pub earned: Amounts,
    /// How far they take any later number from what it would be if they were all zero.
    pub margin: Margin,
}

/// How far the numbers of the runs that were merged into one may be from its own.
#[derive(Clone, Copy, Debug)]
pub struct Margin {
    distance: f64,
    /// Each difference is a whole number of parts of this size, but for the slice's own scaling.
    denominator: u64,
}

impl Default for Margin {
    fn default() -> Self {
        Self { distance: 0.0, denominator: 1 }
    }
}

impl Margin {
    pub fn of(distance: f64) -> Self {
        Self { distance, denominator: 1 }
    }

    pub fn plus(self, other: Self) -> Self {
        Self { distance: self.distance + other.distance, ..self.or(other) }
    }

    pub fn or(self, other: Self) -> Self {
        let denominator = match other.denominator {
            same if same == self.denominator => same,
            other => common_multiple(self.denominator, other),
        };
        Self { distance: self.distance.max(other.distance), denominator }
    }

    pub fn times(self, count: f64) -> Self {
        Self { distance: self.distance * count, ..self }
    }

    pub fn is_zero(self) -> bool {
        self.distance == 0.0
    }

    /// Whether numbers within this margin of those in `range` neither overflow nor stop being exact.
    pub(super) fn is_safe_around(self, range: Margin, code: &Code) -> bool {
        let Self { distance, denominator } = self.plus(range);
        let grain = code.slice.as_ref().map_or(1, |slice| slice.grain);
        self.is_zero() || distance.max(1.0) * (denominator as f64) * (grain as f64) < SAFE_MAGNITUDE
    }
}

/// How far from zero the numbers are that this run has worked out from running totals.
pub fn gauged_range(code: &Code, machine: &Machine) -> Margin {
    let Some(gauges) = code.slice.as_ref().map(|slice| slice.gauges) else {
        return Margin::default();
    };
    let read = |reg: Reg| machine.frame[reg as usize];
    let distance = read(gauges.least).unsigned_abs().max(read(gauges.greatest).unsigned_abs());
    match read(gauges.denominator) {
        denominator @ 1..MAX_DENOMINATOR => {
            Margin { distance: distance as f64, denominator: denominator as u64 }
        }
        _ => Margin { distance: f64::INFINITY, denominator: 1 },
    }
}

/// Where a slice has one. Elsewhere every live register counts.
pub fn waypoint<'c>(code: &'c Code, machine: &Machine) -> Option<&'c Waypoint> {
    waypoint_at(code, machine.pc)
}

fn waypoint_at(code: &Code, pause: Pc) -> Option<&Waypoint> {
    let Op::Serve { service } = code.ops[pause as usize] else { return None };
    code.slice.as_ref()?.waypoints.get(&service)
}

/// The script's names for what is in the key at this draw or choice of a slice.
pub fn distinguishing_names(compiled: &Compiled, pause: Pc) -> Vec<&str> {
    let code = compiled.executable.code();
    let regs =
        waypoint_at(code, pause).into_iter().flat_map(|it| it.values.iter().chain(&it.lengths));
    let vars = regs.filter_map(|&reg| code.names[reg as usize]);
    BTreeSet::from_iter(vars.map(|var| compiled.script[var].name.as_str())).into_iter().collect()
}

fn total_at(code: &Code, machine: &Machine, reg: Reg) -> Number {
    let words = &machine.frame[reg as usize..];
    match code.cells[reg as usize] {
        Cell::Numerator => Number::from_words([words[0], words[1]]),
        _ => words[0].into(),
    }
}

/// There is none if a total is not exact, since the order of its additions then matters.
pub fn standing(code: &Code, machine: &Machine, totals: Totals) -> Option<Standing> {
    let mut standing = Standing::default();
    let waypoint = waypoint(code, machine).filter(|_| totals == Totals::Aside);
    for total in waypoint.iter().flat_map(|waypoint| &waypoint.totals) {
        let value = total_at(code, machine, total.reg);
        let (distance, denominator) = (total.gain * value.to_f64().abs(), value.as_fraction()?.1);
        standing.margin =
            standing.margin.plus(Margin { distance, denominator: denominator as u64 });
        for &(word, slope) in &total.slopes {
            standing.earned.add(word as usize, value.times(slope).ok()?)?;
        }
    }
    Some(standing)
}

/// Adds words that are equal for two paused runs only if they go on alike. It says false, and the
/// words mean nothing, where they would pass the memory limit.
pub fn write_key(
    compiled: &Compiled,
    machine: &mut Machine,
    totals: Totals,
    key: &mut Vec<Word>,
) -> bool {
    let code = compiled.executable.code();
    key.extend(machine.calls.iter().chain([&machine.pc]).map(|&pc| Word::from(pc)));
    let Some(waypoint) = waypoint(code, machine) else {
        let live: SmallVec<[Reg; 32]> = machine.live(&compiled.executable).collect();
        return write_values(compiled, machine, &live, key);
    };
    let lengths = waypoint.lengths.iter().map(|&reg| machine.heap.len(machine.frame[reg as usize]));
    key.extend(lengths.map(|len| len as Word));
    for total in waypoint.totals.iter().filter(|_| totals == Totals::InKey) {
        key.extend(total_at(code, machine, total.reg).to_words());
    }
    write_values(compiled, machine, &waypoint.values, key)
}

pub fn write_values(
    compiled: &Compiled,
    machine: &mut Machine,
    regs: &[Reg],
    key: &mut Vec<Word>,
) -> bool {
    let (code, Machine { frame, heap, .. }) = (compiled.executable.code(), machine);
    regs.iter().enumerate().all(|(index, &reg)| {
        let (at, is_here) = (reg as usize, |index: usize, reg| regs.get(index) == Some(&reg));
        match code.cells[at] {
            Cell::Numerator if is_here(index + 1, reg + 1) => {
                heap.write_key(&frame[at..at + 2], &code.cells[at..at + 2], key)
            }
            Cell::Denominator if is_here(index.wrapping_sub(1), reg - 1) => true,
            // Half of a Number may matter by itself.
            cell => heap.write_key(
                &frame[at..=at],
                &[if cell.is_handle() { cell } else { Cell::Int }],
                key,
            ),
        }
    })
}
