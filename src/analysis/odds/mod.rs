//! The distribution of a script's result, over chance and over the inputs that are not given.

pub mod chart;
mod doubts;
mod ending;
mod exact;
mod flow;
pub mod histogram;
mod loops;
mod obstacle;
mod sampled;
mod spread;
mod summary;
mod ties;

pub use doubts::names;
pub use ending::{Ending, Mishap};
pub use obstacle::Obstacle;
pub use spread::Spread;
pub use summary::{Field, Summary, fields_of, has_mean};
pub use ties::Tie;

use std::sync::{Arc, Mutex};

use super::search::{Drawer, Host, Job, Origin, Pool, Settings};
use crate::engine::{Error, ErrorKind, Options, Play, Program};
use crate::number::Number;
use crate::types::Value;

/// The percentiles that are reported.
pub const PERCENTILES: [u32; 7] = [1, 5, 25, 50, 75, 95, 99];

/// Sums of doubles may fall this far short of a percentile that they reach exactly.
const ROUNDING: f64 = 1e-12;

#[derive(Clone, Debug)]
pub struct Odds {
    pub method: Method,
    pub is_cancelled: bool,
    /// Results in ascending order, and then whatever else happened.
    pub outcomes: Vec<Outcome>,
    /// Of the runs that have a result, if all their results are numbers.
    pub mean: Option<Estimate>,
    /// By input.
    pub origins: Vec<Origin>,
    /// Where there is one, these are not the odds among the samples that have the given inputs.
    pub ties: Vec<Tie>,
    /// How many of the runs that were made reached a limit.
    pub runs_undecided: u64,
    /// Why they are not exact, if they are sampled.
    pub obstacle: Option<Obstacle>,
}

#[derive(Clone, Debug)]
pub enum Method {
    /// With the share of runs that were not followed to their end, if there are any.
    Exact {
        unexplored: Option<Estimate>,
    },
    Sampled {
        runs: u64,
    },
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub ending: Ending,
    pub probability: Estimate,
}

#[derive(Clone, Debug, Default)]
pub struct Estimate {
    pub value: f64,
    /// In lowest terms, like `7/432`.
    pub exact: Option<String>,
    /// The 95% confidence interval of a sampled value.
    pub interval: Option<(f64, f64)>,
}

/// `given` is by input. An error is the fault of `sample`; a run's own errors are outcomes.
pub fn odds(
    program: &Program,
    given: &[Option<Value>],
    settings: &Settings,
    host: &dyn Host,
) -> Result<Odds, Error> {
    let settings = &settings.drawing_asks(program.script(), Play::Random);
    let (job, drawer) = (Job { settings, host }, Drawer::around(program, given));
    program.check_playable(&settings.options)?;
    let exact::Attempt { odds, undecided, solver } = exact::exact(job, program, &drawer);
    let mut odds = odds.or_else(|obstacle| {
        // One game is solved once, for all the threads that sample it.
        let is_one_game = drawer.count(1) == Some(1) && !drawer.runs_sample;
        let is_expected = program.script().goal.as_ref().is_some_and(|goal| goal.expected);
        let solver =
            solver.filter(|_| is_one_game && is_expected).map(|it| Arc::new(Mutex::new(it)));
        let runners = Pool::new(|| {
            let mut runner = program.runner(Options { checks: false, ..settings.options.clone() });
            solver.iter().for_each(|solver| runner.share_solver(solver.clone()));
            runner
        });
        let rest = Job { settings: &settings.after(undecided), host };
        sampled::sampled(rest, &drawer, &runners)
            .map(|odds| Odds { obstacle: Some(obstacle), ..odds })
    })?;
    odds.runs_undecided += undecided;
    odds.ties = ties::ties(program.script(), &drawer.origins);
    (odds.origins, odds.is_cancelled) = (drawer.origins, job.is_cancelled());
    Ok(odds)
}

impl Odds {
    fn new(method: Method, outcomes: Vec<Outcome>) -> Self {
        let mut odds = Self {
            method,
            outcomes,
            mean: None,
            origins: Vec::new(),
            ties: Vec::new(),
            is_cancelled: false,
            runs_undecided: 0,
            obstacle: None,
        };
        odds.mean = odds.spread().map(|it| Estimate { value: it.mean(), ..Estimate::default() });
        odds
    }

    /// The outcomes that are results.
    pub fn results(&self) -> impl Iterator<Item = (&Value, &Outcome)> {
        self.outcomes.iter().filter_map(|outcome| match &outcome.ending {
            Ending::Result(value) => Some((value, outcome)),
            Ending::Mishap(_) => None,
        })
    }

    /// How likely a run is to have a result.
    pub fn share_with_result(&self) -> f64 {
        self.results().map(|(_, it)| it.probability.value).sum()
    }

    /// How likely a run is to fail, be refused or stay undecided.
    pub fn share_without_result(&self) -> f64 {
        let mishaps = self.outcomes.iter().filter(|it| matches!(it.ending, Ending::Mishap(_)));
        mishaps.fold(0.0, |sum, it| sum + it.probability.value)
    }

    /// Each result with its share among the runs that have one, if all are numbers.
    pub fn numbers(&self) -> Option<Vec<(Number, f64)>> {
        let total = self.share_with_result();
        let numbers =
            self.results().map(|(_, it)| Some((it.ending.number()?, it.probability.value / total)));
        numbers.collect::<Option<Vec<_>>>().filter(|_| total > 0.0)
    }

    /// For each of `shares`, the least result that at least that share of results do not exceed.
    pub fn quantiles<const N: usize>(&self, shares: [f64; N]) -> Option<[Number; N]> {
        let numbers = self.numbers()?;
        Some(shares.map(|wanted| {
            let mut reached = ROUNDING;
            let found = numbers.iter().find(|(_, share)| {
                reached += share;
                reached >= wanted
            });
            found.unwrap_or(&numbers[numbers.len() - 1]).0
        }))
    }

    pub fn percentiles(&self) -> Option<[Number; PERCENTILES.len()]> {
        self.quantiles(PERCENTILES.map(|percent| f64::from(percent) / 100.0))
    }

    pub fn has_undecided(&self) -> bool {
        self.outcomes.iter().any(
            |it| matches!(&it.ending, Ending::Mishap(mishap) if mishap.kind == ErrorKind::Limit),
        )
    }
}
