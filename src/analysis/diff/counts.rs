//! What some compared cases came to.

use super::pairing::{Judgement, LeftOut};
use super::parts::Moved;
use super::{Answer, Endings, Part, Shift};
use crate::analysis::search::{Inputs, Source, Tally, is_simpler};
use crate::engine::{Error, ErrorKind};
use crate::number::Number;

pub(super) struct Found {
    pub inputs: Inputs,
    pub source: Source,
    pub left: Answer,
    pub right: Answer,
}

impl Found {
    pub fn is_trouble(&self) -> bool {
        matches!(self.right, Answer::Trouble(_))
    }
}

#[derive(Default)]
pub(super) struct Counts {
    pub cases: u64,
    pub different: u64,
    pub refused: u64,
    pub undecided: u64,
    pub failed: u64,
    /// A case weighs as much as its draws are likely.
    pub weight: f64,
    pub different_weight: f64,
    /// Of the cases in which a side has no result.
    resultless_weight: f64,
    pub endings: Endings,
    shifts: Shifts,
    /// In the order in which they were first seen to differ.
    parts: Vec<(String, Moves)>,
    /// The simplest difference, or a solution's trouble if it had one.
    pub simplest: Option<Found>,
    /// The comparison itself cannot go on.
    pub error: Option<Error>,
    /// Counting through the draws was given up.
    pub too_many: bool,
    pub draws: u64,
}

#[derive(Clone, Copy, Default)]
struct Shifts {
    sum: f64,
    weight: f64,
    rises: u64,
    falls: u64,
    greatest: Option<Number>,
}

impl Shifts {
    fn of(shift: Number, weight: f64) -> Self {
        let (rises, falls) = ((shift.sign() > 0).into(), (shift.sign() < 0).into());
        Self { sum: shift.to_f64() * weight, weight, rises, falls, greatest: Some(shift) }
    }

    fn summed_up(self, all: &Counts) -> Option<Shift> {
        let Shifts { sum, weight, rises, falls, greatest } = self;
        Some(Shift {
            mean: sum / weight,
            mean_overall: sum / all.weight,
            mean_of_results: sum / (all.weight - all.resultless_weight),
            greatest: greatest?,
            rises,
            falls,
        })
    }

    fn add(&mut self, later: Shifts) {
        (self.sum, self.weight) = (self.sum + later.sum, self.weight + later.weight);
        (self.rises, self.falls) = (self.rises + later.rises, self.falls + later.falls);
        if later.greatest.map(Number::abs) > self.greatest.map(Number::abs) {
            self.greatest = later.greatest;
        }
    }
}

/// How one part of the result differed.
#[derive(Clone, Copy, Default)]
struct Moves {
    changes: u64,
    is_bool: bool,
    shifts: Shifts,
}

impl Tally for Counts {
    fn add(&mut self, later: Self) {
        self.cases += later.cases;
        self.different += later.different;
        self.refused += later.refused;
        self.undecided += later.undecided;
        self.failed += later.failed;
        self.weight += later.weight;
        self.different_weight += later.different_weight;
        self.resultless_weight += later.resultless_weight;
        self.endings.now_refused += later.endings.now_refused;
        self.endings.now_failed += later.endings.now_failed;
        self.endings.now_accepted += later.endings.now_accepted;
        self.shifts.add(later.shifts);
        later.parts.into_iter().for_each(|(name, moves)| self.add_part(&name, moves));
        self.error = self.error.take().or(later.error);
        self.too_many |= later.too_many;
        self.draws += later.draws;
        if let Some(found) = later.simplest {
            self.offer(found);
        }
    }
}

impl Counts {
    /// `case` is asked for only if the two differ.
    pub fn note(
        &mut self,
        judgement: Judgement,
        weight: f64,
        case: impl FnOnce() -> (Inputs, Source),
    ) {
        match judgement {
            Judgement::LeftOut(LeftOut::Refused) => return self.refused += 1,
            Judgement::LeftOut(LeftOut::Undecided) => return self.undecided += 1,
            Judgement::LeftOut(LeftOut::NoStandard) => return self.failed += 1,
            Judgement::LeftOut(LeftOut::Known) => return,
            Judgement::Agree => {}
            Judgement::BothFail => self.resultless_weight += weight,
            Judgement::Differ(left, right, parts) => {
                self.different += 1;
                self.different_weight += weight;
                if let Some(count) = self.endings.of(&left, &right) {
                    *count += 1;
                    self.resultless_weight += weight;
                }
                if let Some(shift) = shift(&left, &right) {
                    self.shifts.add(Shifts::of(shift, weight));
                }
                for Moved { name, shift, is_bool } in parts {
                    let shifts = shift.map(|shift| Shifts::of(shift, weight)).unwrap_or_default();
                    self.add_part(&name, Moves { changes: 1, is_bool, shifts });
                }
                let (inputs, source) = case();
                self.offer(Found { inputs, source, left, right });
            }
        }
        self.cases += 1;
        self.weight += weight;
    }

    fn add_part(&mut self, name: &str, later: Moves) {
        match self.parts.iter_mut().find(|(known, _)| known == name) {
            Some((_, moves)) => {
                (moves.changes, moves.is_bool) =
                    (moves.changes + later.changes, moves.is_bool | later.is_bool);
                moves.shifts.add(later.shifts);
            }
            None => self.parts.push((name.into(), later)),
        }
    }

    pub fn parts(&self) -> Vec<Part> {
        let part = |(name, moves): &(String, Moves)| Part {
            name: name.clone(),
            changes: moves.changes,
            is_bool: moves.is_bool,
            shift: moves.shifts.summed_up(self),
        };
        self.parts.iter().map(part).collect()
    }

    fn offer(&mut self, found: Found) {
        let is_better =
            self.simplest.as_ref().is_none_or(|best| match (&found.source, &best.source) {
                _ if found.is_trouble() || best.is_trouble() => !best.is_trouble(),
                (Source::Sampled { tape, .. }, Source::Sampled { tape: best, .. }) => {
                    is_simpler(tape, best)
                }
                _ => false,
            });
        if is_better {
            self.simplest = Some(found);
        }
    }

    pub fn tried(&self) -> u64 {
        self.cases + self.refused + self.undecided + self.failed
    }

    pub fn shift(&self) -> Option<Shift> {
        self.shifts.summed_up(self)
    }
}

impl Endings {
    /// The count that a differing case belongs to, unless both sides have a result.
    fn of(&mut self, left: &Answer, right: &Answer) -> Option<&mut u64> {
        match (left, right) {
            (Answer::Result(_), Answer::Result(_)) => None,
            (_, Answer::Result(_)) => Some(&mut self.now_accepted),
            _ if right.is(ErrorKind::Refused) => Some(&mut self.now_refused),
            _ => Some(&mut self.now_failed),
        }
    }
}

fn shift(left: &Answer, right: &Answer) -> Option<Number> {
    let (Answer::Result(left), Answer::Result(right)) = (left, right) else { return None };
    Number::parse(right)?.minus(Number::parse(left)?).ok()
}
