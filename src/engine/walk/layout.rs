//! Which registers make up the state at one pause.

use rustc_hash::FxHashSet;

use super::Totals;
use crate::engine::compiled::Compiled;
use crate::ir::{Code, Op, Pc, Reg, Service, Total};
use crate::runtime::Cell;
use crate::ssa::Aim;

/// One field of a packed state.
#[derive(Clone, Copy)]
pub enum Slot {
    Length(Reg),
    Word(Reg),
    Number(Reg),
    /// With whether it stays the same throughout the walk.
    Object(Reg, bool),
    /// What follows does not tell states apart.
    EndOfIdentity,
}

impl Slot {
    pub fn reg(self) -> Option<Reg> {
        match self {
            Slot::Length(reg) | Slot::Word(reg) | Slot::Number(reg) | Slot::Object(reg, _) => {
                Some(reg)
            }
            Slot::EndOfIdentity => None,
        }
    }
}

#[derive(Default)]
pub struct Fields {
    /// Ints, and halves of Numbers that matter by themselves.
    pub words: Vec<Reg>,
    pub numbers: Vec<Reg>,
    /// Each with whether it stays the same throughout the walk.
    pub objects: Vec<(Reg, bool)>,
}

impl Fields {
    fn new(mut regs: Vec<Reg>, code: &Code) -> Self {
        regs.sort_unstable();
        regs.dedup();
        let (mut fields, mut regs) = (Self::default(), regs.into_iter().peekable());
        while let Some(reg) = regs.next() {
            match code.cells[reg as usize] {
                Cell::Numerator if regs.next_if_eq(&(reg + 1)).is_some() => {
                    fields.numbers.push(reg)
                }
                cell if cell.is_handle() => {
                    let is_steady =
                        code.slice.as_ref().is_some_and(|it| !it.varying.contains(&reg));
                    fields.objects.push((reg, is_steady))
                }
                _ => fields.words.push(reg),
            }
        }
        fields
    }

    pub fn regs(&self) -> impl Iterator<Item = Reg> {
        let numbers = self.numbers.iter().flat_map(|&reg| [reg, reg + 1]);
        self.words.iter().copied().chain(numbers).chain(self.objects.iter().map(|it| it.0))
    }

    fn slots(&self) -> impl Iterator<Item = Slot> {
        let words = self.words.iter().copied().map(Slot::Word);
        let objects = self.objects.iter().map(|&(reg, is_steady)| Slot::Object(reg, is_steady));
        words.chain(self.numbers.iter().copied().map(Slot::Number)).chain(objects)
    }
}

#[derive(Default)]
pub struct Layout {
    pub pc: Pc,
    pub calls: Vec<Pc>,
    pub is_end: bool,
    /// These tell states apart, as do the lengths of the next.
    pub own: Fields,
    pub measured: Vec<Reg>,
    /// What a run needs to go on, though the rest says all that it does: a plan's index, say.
    pub luggage: Fields,
    pub totals: Vec<Total>,
    /// What each run from here starts with in its totals, gauges and counts.
    pub resets: Vec<(Reg, i64)>,
    /// All its fields, in the order in which they are packed.
    pub slots: Vec<Slot>,
}

impl Layout {
    /// For a pause, or for the end of the run.
    pub fn new(
        compiled: &Compiled,
        pc: Pc,
        calls: &[Pc],
        totals: Totals,
        has_outcome: bool,
    ) -> Self {
        let layout = Self::of_fields(compiled, pc, calls, totals, has_outcome);
        let own = layout.measured.iter().copied().map(Slot::Length).chain(layout.own.slots());
        let slots = own.chain([Slot::EndOfIdentity]).chain(layout.luggage.slots()).collect();
        Self { slots, ..layout }
    }

    fn of_fields(
        compiled: &Compiled,
        pc: Pc,
        calls: &[Pc],
        totals: Totals,
        has_outcome: bool,
    ) -> Self {
        let (executable, code) = (&compiled.executable, compiled.executable.code());
        let mut layout = Self { pc, calls: calls.to_vec(), ..Self::default() };
        let Op::Serve { service } = code.ops[pc as usize] else { unreachable!("this is no pause") };
        if let Service::End(_) = code.services[service as usize] {
            let outcome = outcome(compiled).filter(|_| has_outcome);
            layout.own = Fields::new(outcome.into_iter().flat_map(|it| it.regs()).collect(), code);
            return Self { is_end: true, ..layout };
        }
        layout.resets.extend(code.interface.firings.regs().map(|reg| (reg, 0)));
        if let Some(gauges) = code.slice.as_ref().map(|slice| slice.gauges) {
            layout.resets.extend([
                (gauges.least, 0),
                (gauges.greatest, 0),
                (gauges.denominator, 1),
            ]);
        }
        let mut placed: FxHashSet<Reg> = layout.resets.iter().map(|(reg, _)| *reg).collect();
        let callers = calls.iter().flat_map(|&call| executable.live_across(call));
        let live = executable.liveness().at(pc).iter().chain(executable.pinned()).copied();
        let live: Vec<Reg> = callers.chain(live).filter(|reg| !placed.contains(reg)).collect();
        assert!(
            !live.iter().any(|reg| compiled.positions.contains(reg)),
            "a position in a table is kept across a pause"
        );
        let Some(waypoint) = code.slice.as_ref().and_then(|it| it.waypoints.get(&service)) else {
            layout.own = Fields::new(live, code);
            return layout;
        };
        let mut own = waypoint.values.clone();
        let width = outcome(compiled).map_or(0, |words| words.width);
        for total in &waypoint.totals {
            let is_number = code.cells[total.reg as usize] == Cell::Numerator;
            let words =
                [(total.reg, 0), (total.reg + 1, 1)].into_iter().take(1 + usize::from(is_number));
            placed.extend(words.clone().map(|(reg, _)| reg));
            if totals == Totals::InState
                || (totals == Totals::IdleAside && !total.slopes.is_empty())
            {
                own.extend(words.map(|(reg, _)| reg));
                continue;
            }
            layout.resets.extend(words);
            let slopes = total.slopes.iter().copied().filter(|(word, _)| *word < width).collect();
            layout.totals.push(Total { slopes, ..*total });
        }
        let is_list = |reg: &Reg| matches!(code.cells[*reg as usize], Cell::List(_));
        placed.extend(own.iter().copied().chain(waypoint.lengths.iter().copied().filter(is_list)));
        layout.luggage =
            Fields::new(live.into_iter().filter(|it| !placed.contains(it)).collect(), code);
        (layout.own, layout.measured) = (Fields::new(own, code), waypoint.lengths.clone());
        layout
    }
}

/// Where a walk finds what it is after, once a run has ended.
pub fn outcome(compiled: &Compiled) -> Option<crate::ssa::Words> {
    let interface = &compiled.executable.code().interface;
    match compiled.flavour.aim {
        Some(Aim::Goal) => interface.goal.as_ref().map(|goal| goal.words),
        _ => Some(interface.result),
    }
}
