//! The questions that take many runs, and the settings that they share.

mod balance;
mod searches;
mod testing;

use std::fmt::{self, Display};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::report::{Comparison, Odds, Solution, Tests, Tuning, Verification};
use super::settings::Settings;
use super::{Error, Input, Json, Problem, Rules, Source, inputs};
use crate::analysis::search::{self, Effort};
use crate::engine::{self, Cores, Engine, Host, Options, Play, Program, Stage};
use crate::number::Number;
use crate::source::Wording;
use crate::types::Value;

/// Tests, proves, compares, solves and tunes one script, on all cores. An answer is the same on any
/// number of threads. [`Rules`] has each of these calls too, with the usual settings.
///
/// ```
/// let rules = houserules::Rules::compile("input sides: 1..\nresult random(1..sides)")?;
/// assert_eq!(rules.odds(6)?.mean.exact.as_deref(), Some("7/2"));
/// let rolls = rules.study().sampled(true).runs(1_000).of("result == sides").odds(20)?;
/// assert_eq!((rolls.exact, rolls.runs), (false, Some(1_000)));
/// # Ok::<(), houserules::Error>(())
/// ```
#[derive(Clone)]
pub struct Study {
    rules: Rules,
    settings: Settings,
    effort: Effort,
    seed: u64,
    most_cases: Option<u64>,
    every_move: bool,
    measure: Option<String>,
    within: Option<String>,
    playouts: Option<u64>,
    has_policy: bool,
    has_chart: bool,
    listener: Option<Listener>,
    wording: Wording,
}

type Listener = Arc<dyn Fn(Progress) + Send + Sync>;

/// How far a [`Study`] has come in one stage of its work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// In words, like `sampling`.
    pub stage: &'static str,
    pub done: u64,
    pub total: Option<u64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Named {
    seed: Option<u64>,
    runs: Option<u64>,
    sampled: Option<bool>,
    max_steps: Option<u64>,
    max_memory: Option<u64>,
    jobs: Option<usize>,
    moves: Option<Box<RawValue>>,
    every_move: Option<bool>,
    of: Option<String>,
    within: Option<f64>,
    estimate: Option<u64>,
}

struct Workers {
    cores: Cores,
    listener: Option<Listener>,
}

impl Host for Workers {
    fn spread(&self, count: usize, piece: &(dyn Fn(usize) + Sync)) {
        self.cores.spread(count, piece);
    }

    fn progress(&self, stage: Stage, done: u64, total: Option<u64>) {
        self.listener.iter().for_each(|hear| hear(Progress { stage: stage.words(), done, total }));
    }
}

impl Study {
    fn new(rules: Rules) -> Self {
        let (settings, effort, seed, most_cases, every_move, measure) = Default::default();
        let (within, playouts, has_policy, has_chart, listener, wording) = Default::default();
        Self {
            rules,
            settings,
            effort,
            seed,
            most_cases,
            every_move,
            measure,
            within,
            playouts,
            has_policy,
            has_chart,
            listener,
            wording,
        }
    }

    /// Sets where samples start, which is 0 at first.
    pub fn seed(&mut self, seed: u64) -> &mut Self {
        self.seed = seed;
        self
    }

    /// Sets how many samples are taken where the cases are too many to try all: 100,000 at first.
    pub fn runs(&mut self, runs: u64) -> &mut Self {
        self.effort.runs = Some(runs);
        self
    }

    /// Takes samples even where every case could be tried.
    pub fn sampled(&mut self, sampled: bool) -> &mut Self {
        self.effort.is_sampled = sampled;
        self
    }

    /// Sets how much work one run may do.
    pub fn max_steps(&mut self, steps: u64) -> &mut Self {
        (self.effort.steps, self.settings.options.limits.steps) = (Some(steps), steps);
        self
    }

    /// Sets how many bytes one run, or the states of one search, may hold.
    pub fn max_memory(&mut self, bytes: u64) -> &mut Self {
        self.settings.options.limits.memory = bytes;
        self
    }

    /// Sets how many threads to use, which at first is one for each core.
    pub fn jobs(&mut self, threads: usize) -> &mut Self {
        self.settings.threads = Some(threads);
        self
    }

    /// Makes these moves first: a list of them, or a string of such a list as JSON.
    pub fn moves(&mut self, moves: impl Serialize) -> &mut Self {
        self.settings.set_moves(moves);
        self
    }

    /// In place of best play, `verify` tries every move, and for `odds` and `tune` each is as likely.
    pub fn every_move(&mut self, every_move: bool) -> &mut Self {
        self.every_move = every_move;
        self
    }

    /// Has `odds` and `tune` measure an expression over `result`, the inputs and the params.
    pub fn of(&mut self, expression: &str) -> &mut Self {
        self.measure = Some(expression.into());
        self
    }

    /// Sets how near counts as the same for `diff`, as near the target for `tune`, and as near enough
    /// to the true value for `solve`.
    pub fn within(&mut self, distance: impl Display) -> &mut Self {
        self.within = Some(distance.to_string());
        self
    }

    /// Has `solve` estimate a game that is too large, from this many playouts.
    pub fn estimate(&mut self, playouts: u64) -> &mut Self {
        self.playouts = Some(playouts);
        self
    }

    /// Sets any of the above by name, from an object like `{"runs": 1000, "of": "result > 0"}`.
    pub fn set(&mut self, settings: &Json) -> Result<&mut Self, Error> {
        let named: Named = serde_json::from_str(&settings.0)
            .map_err(|why| bad_option(format!("the settings cannot be read: {why}")))?;
        named.seed.map(|it| self.seed(it));
        named.runs.map(|it| self.runs(it));
        named.sampled.map(|it| self.sampled(it));
        named.max_steps.map(|it| self.max_steps(it));
        named.max_memory.map(|it| self.max_memory(it));
        named.jobs.map(|it| self.jobs(it));
        named.moves.map(|it| self.moves(it));
        named.every_move.map(|it| self.every_move(it));
        named.of.map(|it| self.of(&it));
        named.within.map(|it| self.within(it));
        named.estimate.map(|it| self.estimate(it));
        Ok(self)
    }

    /// Takes samples where there are more cases than this. At first that is two million, or `runs`.
    pub fn most_cases(&mut self, cases: u64) -> &mut Self {
        self.most_cases = Some(cases);
        self
    }

    /// Has `solve` also list the best move of each state that best play reaches.
    pub fn policy(&mut self, policy: bool) -> &mut Self {
        self.has_policy = policy;
        self
    }

    /// Has `sweep` draw its answer too, or fail at once if that cannot be one picture.
    pub fn chart(&mut self, chart: bool) -> &mut Self {
        self.has_chart = chart;
        self
    }

    /// As [`Runner::engine`](crate::Runner::engine).
    pub fn engine(&mut self, engine: Engine) -> &mut Self {
        self.settings.options.engine = engine;
        self
    }

    /// Lets another thread end the work by setting `flag`. A report then has what was found so far
    /// and is `interrupted`, but a game that is half solved is an error.
    pub fn cancel_on(&mut self, flag: Arc<AtomicBool>) -> &mut Self {
        self.settings.options.cancel = Some(flag);
        self
    }

    /// `listener` is called often, from any of the threads.
    pub fn on_progress(
        &mut self,
        listener: impl Fn(Progress) + Send + Sync + 'static,
    ) -> &mut Self {
        self.listener = Some(Arc::new(listener));
        self
    }

    /// Sets how the advice in reports and errors speaks of settings.
    pub fn worded_for(&mut self, wording: Wording) -> &mut Self {
        self.wording = wording;
        self
    }

    fn program(&self) -> &Program {
        &self.rules.program
    }

    fn workers(&self) -> Workers {
        Workers { cores: Cores::new(self.settings.threads), listener: self.listener.clone() }
    }

    fn failure(&self) -> impl Fn(engine::Error) -> Error {
        |error| Error::from_engine(error).worded(self.wording)
    }

    /// `work` gathers warnings, which an error then takes along.
    fn heeding<T>(
        &self,
        work: impl FnOnce(&mut Vec<Problem>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut warnings = Vec::new();
        work(&mut warnings).map_err(|error| error.after(warnings).worded(self.wording))
    }

    fn worded(&self, warnings: &[Problem]) -> Vec<Problem> {
        warnings.iter().map(|it| it.clone().worded(self.wording)).collect()
    }

    /// `free_play` is what `every_move` means for the question.
    fn search(&self, programs: &[&Program], free_play: Play) -> Result<search::Settings, Error> {
        if [self.effort.runs, self.playouts].contains(&Some(0)) || self.settings.threads == Some(0)
        {
            return Err(bad_option("`runs`, `estimate` and `jobs` must be at least 1".into()));
        }
        let play = if self.every_move { free_play } else { Play::Best };
        let options = Options { play, ..self.settings.options()? };
        let usual = search::Settings::new(options, self.seed, self.effort, programs);
        Ok(search::Settings { few: usual.few.min(self.most_cases.unwrap_or(u64::MAX)), ..usual })
    }

    fn distance(&self) -> Result<Option<Number>, Error> {
        let read = |within: &String| number(within).filter(|it| it.sign() >= 0);
        let wrong = || bad_option("`within` must be a number of at least 0".into());
        self.within.as_ref().map(|within| read(within).ok_or_else(wrong)).transpose()
    }

    /// By input, its value if it is given or `needs_all`.
    fn read(
        &self,
        input: &impl Input,
        needs_all: bool,
        warnings: &mut Vec<Problem>,
    ) -> Result<Vec<Option<Value>>, Error> {
        let mut runner = self.program().runner(self.settings.options.clone());
        if needs_all {
            inputs::give(&mut runner, input, warnings)
        } else {
            inputs::give_some(&mut runner, input, warnings)
        }?;
        let values = (0..self.program().script().inputs.len()).map(|index| {
            (needs_all || runner.is_given(index)).then(|| runner.input_value(index)).transpose()
        });
        values.collect::<Result<_, _>>().map_err(self.failure())
    }
}

/// Like `12.5`, `60%` or `2/3`.
fn number(word: &str) -> Option<Number> {
    let (top, bottom) = match word.strip_suffix('%') {
        Some(percent) => (percent, "100"),
        None => word.split_once('/').unwrap_or((word, "1")),
    };
    Number::parse(top.trim())?.divide(Number::parse(bottom.trim())?).ok()
}

fn bad_option(message: String) -> Error {
    Error::usage("bad-option", message)
}

impl fmt::Debug for Study {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Study").field("seed", &self.seed).finish_non_exhaustive()
    }
}

/// Each is the call of a [`Study`] with the usual settings.
impl Rules {
    pub fn study(&self) -> Study {
        Study::new(self.clone())
    }

    pub fn test(&self) -> Tests {
        self.study().test()
    }

    pub fn verify(&self) -> Result<Verification, Error> {
        self.study().verify()
    }

    pub fn diff(&self, other: &Rules) -> Result<Comparison, Error> {
        self.study().diff(other)
    }

    pub fn odds(&self, input: impl Input) -> Result<Odds, Error> {
        self.study().odds(input)
    }

    pub fn solve(&self, input: impl Input) -> Result<Solution, Error> {
        self.study().solve(input)
    }

    pub fn tune(
        &self,
        input: impl Input,
        name: &str,
        values: impl IntoIterator<Item = impl Into<Source>>,
        target: impl Display,
    ) -> Result<Tuning, Error> {
        self.study().tune(input, name, values, target)
    }
}
