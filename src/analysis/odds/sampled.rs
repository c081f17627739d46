//! Odds from samples, with 95% confidence intervals.

use rustc_hash::FxHashMap;

use super::{Ending, Estimate, Method, Odds, Outcome};
use crate::analysis::search::{Drawer, Job, Pool, Settings, Stage, Style, Tally, Tape, run};
use crate::engine::{Error, ErrorKind, Runner};
use crate::number::Generator;

/// 95% of a normal distribution lies within this many standard deviations.
pub(super) const Z: f64 = 1.959_963_984_540_054;

/// Up to here a double holds every whole number.
const WHOLE_DOUBLES: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

#[derive(Default)]
struct Counts {
    endings: FxHashMap<Ending, u64>,
    undecided: u64,
    /// `sample` itself went wrong.
    trouble: Option<Error>,
}

impl Tally for Counts {
    fn add(&mut self, later: Self) {
        for (ending, times) in later.endings {
            *self.endings.entry(ending).or_default() += times;
        }
        self.undecided += later.undecided;
        self.trouble = self.trouble.take().or(later.trouble);
    }
}

pub(super) fn sampled(job: Job, drawer: &Drawer, runners: &Pool<Runner>) -> Result<Odds, Error> {
    let Settings { seed, runs, .. } = *job.settings;
    let settled =
        |counts: &Counts| counts.trouble.is_some() || counts.undecided >= job.most_undecided();
    let counts = job.tally(Stage::Sampling, runs, settled, |range, is_unwanted| {
        let mut counts = Counts::default();
        runners.with(|runner| {
            for case in range {
                let drawn = drawer.draw(runner, &mut Tape::for_case(seed, case, Style::Fair));
                let outcome = match drawn {
                    _ if is_unwanted() => return,
                    Err(error) if error.kind != ErrorKind::Refused => {
                        return counts.trouble = Some(error);
                    }
                    drawn => drawn
                        .and_then(|inputs| run(runner, &inputs, Generator::row_seed(seed, case))),
                };
                if is_unwanted() {
                    return;
                }
                let ending = Ending::of(outcome);
                counts.undecided += u64::from(ending.is_undecided());
                *counts.endings.entry(ending).or_default() += 1;
                if settled(&counts) {
                    return;
                }
            }
        });
        counts
    });
    if let Some(error) = counts.trouble {
        return Err(error);
    }
    let mut endings: Vec<_> = counts.endings.into_iter().collect();
    endings.sort_unstable();
    let runs = endings.iter().map(|(_, times)| times).sum();
    Ok(Odds { runs_undecided: counts.undecided, ..of_counts(endings, runs) })
}

/// `endings` are in order, each with how many of the runs had it.
pub(super) fn of_counts(endings: Vec<(Ending, u64)>, runs: u64) -> Odds {
    let results: u64 = endings
        .iter()
        .filter(|(ending, _)| ending.number().is_some())
        .map(|(_, times)| times)
        .sum();
    let sum: f64 = endings
        .iter()
        .filter_map(|(ending, times)| Some(ending.number()?.to_f64() * *times as f64))
        .sum();
    let outcomes = endings.into_iter().map(|(ending, times)| Outcome {
        ending,
        probability: share(times as f64 / runs as f64, runs),
    });
    let mut odds = Odds::new(Method::Sampled { runs }, outcomes.collect());
    if let Some(mean) = odds.mean.as_mut().filter(|_| sum.abs() < WHOLE_DOUBLES) {
        // Summing whole counts rounds less than summing shares.
        mean.value = sum / results as f64;
    }
    if let (Some(margin), Some(mean)) = (odds.mean_margin(), &mut odds.mean) {
        // An interval narrower than the gap between two doubles would claim a single value.
        let gap = mean.value.abs().next_up() - mean.value.abs();
        let margin = if margin > 0.0 { margin.max(gap) } else { margin };
        mean.interval = Some((mean.value - margin, mean.value + margin));
    }
    odds
}

/// A share of some runs with Wilson's interval, which stays honest for rare outcomes.
pub(super) fn share(value: f64, runs: u64) -> Estimate {
    let (runs, spread) = (runs as f64, Z * Z / runs as f64);
    let middle = (value + spread / 2.0) / (1.0 + spread);
    let margin = Z * libm::sqrt((value * (1.0 - value)).max(0.0) / runs + spread / (4.0 * runs))
        / (1.0 + spread);
    Estimate {
        value,
        exact: None,
        interval: Some(((middle - margin).max(0.0), (middle + margin).min(1.0))),
    }
}
