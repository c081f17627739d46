//! Shortens and lowers a tape for as long as the input that it makes still shows the same thing.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::inputs::{Drawer, Inputs};
use super::tape::{CountedItem, Style, Tape};
use super::{Job, Stage};
use crate::engine::Runner;
use crate::number::Generator;

/// Shrinking takes about as many runs as the search might have, within these bounds.
const RUNS: std::ops::RangeInclusive<u64> = 3_000..=30_000;

/// Most edits make a tape that was tried before and need no run, but they too must end.
const MOST_ANSWERS_REPLAYED: u64 = 20_000_000;

/// How far apart two answers may be for an edit to treat them as related.
const NEAR: usize = 8;

/// How many answers at the start are lowered with the rest drawn afresh, and how often each.
const REDRAWN_PLACES: usize = 2;
const REDRAWS: u64 = 1_500;

/// A run that reaches a limit counts as this many.
pub const SLOW_RUN: u64 = 2_000;

/// What one more run showed.
pub enum Attempt {
    Shows,
    DoesNot,
    /// It does not either, and took as long as this many runs.
    Slow(u64),
}

pub fn is_simpler(tape: &[u64], other: &[u64]) -> bool {
    (tape.len(), tape) < (other.len(), other)
}

/// The simplest inputs found, or `None` if none is simpler than the tape's own.
pub fn shrink(
    job: Job,
    drawer: &Drawer,
    runner: &mut Runner,
    tape: Vec<u64>,
    test: &mut dyn FnMut(&Inputs) -> Attempt,
) -> Option<Inputs> {
    let most_runs = job.settings.runs.clamp(*RUNS.start(), *RUNS.end());
    let mut shrinker = Shrinker {
        job,
        drawer,
        runner,
        test,
        best: tape,
        inputs: None,
        tried: FxHashSet::default(),
        runs: 0,
        most_runs,
        replayed: 0,
    };
    loop {
        let before = shrinker.best.clone();
        shrinker.drop_counted_items();
        shrinker.delete_stretches();
        shrinker.lower_each();
        if shrinker.best == before {
            shrinker.shorten_lists();
            shrinker.trade_between_pairs();
        }
        if shrinker.best == before {
            shrinker.redraw();
        }
        if shrinker.best == before {
            return shrinker.inputs;
        }
    }
}

struct Shrinker<'a> {
    job: Job<'a>,
    drawer: &'a Drawer<'a>,
    runner: &'a mut Runner,
    test: &'a mut dyn FnMut(&Inputs) -> Attempt,
    best: Vec<u64>,
    inputs: Option<Inputs>,
    /// Hashes of tapes.
    tried: FxHashSet<u64>,
    runs: u64,
    most_runs: u64,
    replayed: u64,
}

impl Shrinker<'_> {
    fn is_spent(&self) -> bool {
        self.runs >= self.most_runs
            || self.replayed >= MOST_ANSWERS_REPLAYED
            || self.job.is_cancelled()
    }

    /// Whether the edited tape became the best.
    fn attempt(&mut self, edit: impl FnOnce(&mut Vec<u64>)) -> bool {
        if self.is_spent() {
            return false;
        }
        let mut answers = self.best.clone();
        edit(&mut answers);
        self.consider(Tape::new(&answers, None))
    }

    fn consider(&mut self, mut tape: Tape) -> bool {
        let drawn = self.drawer.draw(self.runner, &mut tape);
        self.replayed += tape.answers.len().max(self.best.len()) as u64 + 10;
        let Ok(inputs) = drawn else { return false };
        if !is_simpler(&tape.answers, &self.best)
            || !self.tried.insert(FxBuildHasher.hash_one(&tape.answers))
        {
            return false;
        }
        self.runs = self.runs.saturating_add(1);
        self.job.host.progress(Stage::Shrinking, self.runs, None);
        match (self.test)(&inputs) {
            Attempt::Shows => (self.best, self.inputs) = (tape.answers, Some(inputs)),
            Attempt::DoesNot => return false,
            Attempt::Slow(runs) => {
                self.runs = self.runs.saturating_add(runs);
                return false;
            }
        }
        true
    }

    /// Those of the best tape.
    fn counted_items(&mut self) -> Vec<CountedItem> {
        let mut tape = Tape::new(&self.best, None);
        self.replayed += self.best.len() as u64;
        self.drawer.draw(self.runner, &mut tape).map_or(Vec::new(), |_| tape.counted)
    }

    /// Lowers a count, and takes as many items out of each list that it counts: rows of a grid, say,
    /// or columns.
    fn drop_counted_items(&mut self) {
        let (mut items, mut from) = (self.counted_items(), 0);
        while let Some(place) = items.iter().map(|it| it.place).filter(|it| *it >= from).min() {
            from = place + 1;
            self.by_halves(self.best[place], |this, size| {
                let own: Vec<_> = items.iter().filter(|item| item.place == place).collect();
                let ranks = own.iter().map(|item| item.rank + 1).max().unwrap_or(0);
                let mut starts = (0..=ranks.saturating_sub(size)).rev().step_by(size as usize);
                let is_shorter = this.has(place, size)
                    && starts.any(|start| {
                        this.attempt(|tape| {
                            tape[place] -= size;
                            let mut is_kept = vec![true; tape.len()];
                            let dropped =
                                own.iter().filter(|it| (start..start + size).contains(&it.rank));
                            dropped.for_each(|item| is_kept[item.answers.clone()].fill(false));
                            let mut is_kept = is_kept.into_iter();
                            tape.retain(|_| is_kept.next() == Some(true));
                        })
                    });
                if is_shorter {
                    items = this.counted_items();
                }
                is_shorter
            });
        }
    }

    /// Takes out a stretch, or makes it zeros; long stretches first.
    fn delete_stretches(&mut self) {
        let mut size = self.best.len().next_power_of_two();
        while size > 0 {
            let mut start = 0;
            while start < self.best.len() && !self.is_spent() {
                let stretch = start..(start + size).min(self.best.len());
                if !self.attempt(|tape| drop(tape.drain(stretch.clone()))) {
                    self.attempt(|tape| tape[stretch].fill(0));
                    start += size;
                }
            }
            size /= 2;
        }
    }

    /// Tries ever smaller steps for as long as `step` takes them.
    fn by_halves(&mut self, most: u64, mut step: impl FnMut(&mut Self, u64) -> bool) {
        let mut size = most;
        while size > 0 && !self.is_spent() {
            if !step(self, size) {
                size = if size == 3 { 2 } else { size / 2 };
            }
        }
    }

    fn has(&self, place: usize, least: u64) -> bool {
        self.best.get(place).is_some_and(|&answer| answer >= least)
    }

    fn lower_each(&mut self) {
        for place in 0..self.best.len() {
            // A condition on remainders defeats halving, but often holds for some small value.
            let Some(&answer) = self.best.get(place) else { return };
            if (0..answer.min(NEAR as u64)).any(|small| self.attempt(|tape| tape[place] = small)) {
                continue;
            }
            self.by_halves(answer, |this, step| {
                this.has(place, step) && this.attempt(|tape| tape[place] -= step)
            });
            for step in 3..=2 * NEAR as u64 {
                if self.has(place, step) && self.attempt(|tape| tape[place] -= step) {
                    break;
                }
            }
        }
    }

    /// Takes an answer to be a length: lowers it, and takes out as many items of some width.
    fn shorten_lists(&mut self) {
        for place in 0..self.best.len() {
            for width in 1..=NEAR / 2 {
                let Some(&length) =
                    self.best.get(place).filter(|&&length| length <= self.best.len() as u64)
                else {
                    break;
                };
                self.by_halves(length, |this, items| {
                    let size = items as usize * width;
                    let starts = (place + 1..=this.best.len().saturating_sub(size))
                        .step_by(size)
                        .take(length as usize / items as usize + 2);
                    this.has(place, items)
                        && starts.into_iter().any(|start| {
                            this.attempt(|tape| {
                                tape[place] -= items;
                                tape.drain(start..start + size);
                            })
                        })
                });
            }
        }
    }

    /// For answers that must keep their difference, their sum or only their values.
    fn trade_between_pairs(&mut self) {
        for first in 0..self.best.len() {
            for second in first + 1..=first + NEAR {
                if !self.has(first, 1) || second >= self.best.len() {
                    break;
                }
                self.by_halves(self.best[first].min(self.best[second]), |this, step| {
                    this.has(first, step)
                        && this.has(second, step)
                        && this.attempt(|tape| {
                            (tape[first], tape[second]) = (tape[first] - step, tape[second] - step)
                        })
                });
                self.by_halves(self.best.get(first).copied().unwrap_or(0), |this, step| {
                    this.has(first, step)
                        && this.has(second, 0)
                        && this.attempt(|tape| {
                            (tape[first], tape[second]) =
                                (tape[first] - step, tape[second].saturating_add(step))
                        })
                });
                if self.has(second, 0) {
                    self.attempt(|tape| tape.swap(first, second));
                }
            }
        }
    }

    /// An early answer is often a size, and a smaller case may need all the rest to change.
    fn redraw(&mut self) {
        for place in 0..REDRAWN_PLACES {
            for round in 0..REDRAWS {
                if !self.has(place, 1) || self.is_spent() {
                    break;
                }
                let mut generator = Generator::for_row(self.runs, round);
                let mut start = self.best[..=place].to_vec();
                start[place] = if round % 2 == 0 {
                    start[place] - 1
                } else {
                    generator.up_to(start[place] - 1)
                };
                let style = [Style::Fair, Style::Fair, Style::Varied, Style::Small(NEAR as u64)]
                    [round as usize / 2 % 4];
                if self.consider(Tape::new(&start, Some((generator, style)))) {
                    return;
                }
            }
        }
    }
}
