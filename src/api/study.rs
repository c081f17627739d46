//! The questions that take many runs, and the settings that they share.

use std::fmt::{self, Display};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::report::{self, Comparison, Odds, Solution, Status, Tests, Tuning, Verification};
use super::{Error, ErrorKind, Json, Problem, Rules, inputs, problem};
use crate::analysis::balance::{self, Axis, MOST_POINTS, Target, Values};
use crate::analysis::diff::{Other, Tolerance, diff};
use crate::analysis::explain::Words;
use crate::analysis::odds::{self, odds};
use crate::analysis::search::{Effort, Settings};
use crate::analysis::solve::{Game, WITHIN};
use crate::analysis::testing::{self, Coverage, run_test};
use crate::analysis::verify::verify;
use crate::data::{Data, Document};
use crate::engine::{self, Cores, Host, Moves, Options, Play, Program, Stage, Threads};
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
    program: Program,
    options: Options,
    effort: Effort,
    seed: u64,
    threads: Option<usize>,
    /// As JSON, or why they cannot be written as that.
    moves: Option<Result<String, String>>,
    every_move: bool,
    measure: Option<String>,
    within: Option<f64>,
    playouts: Option<u64>,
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
    pub(super) fn new(program: Program) -> Self {
        Self {
            program,
            options: Options::default(),
            effort: Effort::default(),
            seed: 0,
            threads: None,
            moves: None,
            every_move: false,
            measure: None,
            within: None,
            playouts: None,
            listener: None,
            wording: Wording::RUST,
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
        (self.effort.steps, self.options.limits.steps) = (Some(steps), steps);
        self
    }

    /// Sets how many bytes one run, or the states of one search, may hold.
    pub fn max_memory(&mut self, bytes: u64) -> &mut Self {
        self.options.limits.memory = bytes;
        self
    }

    /// Sets how many threads to use, which at first is one for each core.
    pub fn jobs(&mut self, threads: usize) -> &mut Self {
        self.threads = Some(threads);
        self
    }

    /// Makes these moves first: a list of them, or a string of such a list as JSON.
    pub fn moves(&mut self, moves: impl Serialize) -> &mut Self {
        let json = serde_json::to_string(&moves).map_err(|why| why.to_string());
        self.moves = Some(json.map(|json| serde_json::from_str(&json).unwrap_or(json)));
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
    pub fn within(&mut self, distance: f64) -> &mut Self {
        self.within = Some(distance);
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

    /// Lets another thread end the work by setting `flag`. A report then has what was found so far
    /// and is `interrupted`, but a game that is half solved is an error.
    pub fn cancel_on(&mut self, flag: Arc<AtomicBool>) -> &mut Self {
        self.options.cancel = Some(flag);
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

    /// Has advice call the settings by a host's own names: see [`Error::naming`].
    pub fn naming(&mut self, name: fn(&str) -> String) -> &mut Self {
        self.wording = Wording::Names(name);
        self
    }

    /// Runs the script's `test` lines. Snapshots are files, and are left to the command.
    pub fn test(&self) -> Tests {
        let (script, sources) = (self.program.script(), self.program.sources());
        let threads = Threads(Some(Arc::new(self.workers())));
        let options = Options { threads, ..self.options.clone() };
        let settings = testing::Settings { options, seed: self.seed, snapshot: false };
        let mut coverage = Coverage::default();
        coverage.add_script(script, sources);
        let tests = Vec::from_iter(script.tests.iter().map(|test| {
            let run = run_test(&self.program, test, &settings);
            coverage.add_run(script, sources, &run);
            let line = Words::new(&self.program).line(test.span);
            let place = (sources.file(test.span.file).name.clone(), line, Some(&*test.name));
            report::test::of_test(place, Some(&run), self.wording)
        }));
        let count = |status| tests.iter().filter(|test| test.status == status).count();
        Tests {
            passed: count(Status::Passed),
            failed: count(Status::Failed),
            undecided: count(Status::Undecided),
            coverage: report::test::of_coverage(&coverage),
            tests,
        }
    }

    /// Looks for an input or draw that breaks an `invariant` or `ensure`, or makes a run fail.
    pub fn verify(&self) -> Result<Verification, Error> {
        let settings = self.settings(&[&self.program], Play::Any)?;
        let found = verify(&self.program, &settings, &self.workers()).map_err(self.failure())?;
        let options = found.options_to_repeat(&settings);
        Ok(report::verify::of_verification(&found, &self.program, &options, self.wording))
    }

    /// Finds the inputs, drawn as this script says, on which another one has another result.
    pub fn diff(&self, other: &Rules) -> Result<Comparison, Error> {
        let settings = self.settings(&[&self.program, &other.program], Play::Best)?;
        let tolerance = Tolerance { within: self.distance()?, enough: None };
        let other = Other::Script(&other.program);
        let found = diff(&self.program, other, tolerance, &settings, &self.workers());
        Ok(report::diff::of_comparison(&found.map_err(self.failure())?))
    }

    /// How likely each result is, over chance and over the inputs that are not given. `input` is as
    /// for [`Runner::run`](crate::Runner::run), but may leave any out.
    pub fn odds(&self, input: impl Serialize) -> Result<Odds, Error> {
        let program = self.measured()?;
        let settings = self.settings(&[&program], Play::Random)?;
        let (given, mut warnings) = self.read(input, false)?;
        let found = odds(&program, &given, &settings, &self.workers()).map_err(self.failure())?;
        warnings.extend(self.doubts(&found, &program));
        let svg = odds::chart::svg(&self.title(), &program, &found);
        let report = report::odds::of_odds(&found, &program, self.measure.is_some(), self.wording);
        Ok(Odds { warnings, svg, ..report })
    }

    /// The goal's value under best play, and that of each move at the first open choice.
    pub fn solve(&self, input: impl Serialize) -> Result<Solution, Error> {
        let (program, workers) = (&self.program, self.workers());
        let settings = self.settings(&[program], Play::Best)?;
        let within = self.distance()?.map_or(WITHIN, Number::to_f64);
        let (given, warnings) = self.read(input, true)?;
        let game = Game::new(program, given.into_iter().flatten().collect(), &settings.options);
        let found = game.and_then(|mut game| match self.playouts {
            Some(playouts) => game.estimate(playouts, self.seed, &workers),
            None => game.solve(within, &workers),
        });
        let found = found.map_err(self.failure())?;
        Ok(Solution { warnings, ..report::solve::of_solution(&found, program) })
    }

    /// Tries each of these values of a param or input, and finds the one whose mean is nearest the
    /// target. A value is written as on the command line. `input` is as for [`odds`](Self::odds).
    pub fn tune(
        &self,
        input: impl Serialize,
        name: &str,
        values: impl IntoIterator<Item = impl Display>,
        target: f64,
    ) -> Result<Tuning, Error> {
        let program = self.measured()?;
        let settings = self.settings(&[&program], Play::Random)?;
        Axis::type_of(&program, name).map_err(self.failure())?;
        let words = values.into_iter().take(MOST_POINTS + 1).map(|value| value.to_string());
        let values = Vec::from_iter(words.map(|word| (word.clone(), Document::word(word))));
        if !(1..=MOST_POINTS).contains(&values.len()) {
            return Err(bad_option(format!("give from 1 to {MOST_POINTS} values to try")));
        }
        let axis = Axis { name: name.into(), values: Values::Listed(values) };
        let mean = decimal(target).ok_or_else(|| bad_option("the target is no number".into()))?;
        let (given, mut warnings) = self.read(input, false)?;
        let set = |runner: &mut engine::Runner| {
            for (index, value) in given.iter().enumerate() {
                value.iter().try_for_each(|value| runner.set_input(index, &Data::Value(value)))?;
            }
            Ok(given.iter().map(Option::is_some).collect())
        };
        let target = Target { mean, within: self.distance()? };
        let found = balance::tune(&program, &set, &axis, target, &settings, &self.workers());
        let found = found.map_err(self.failure())?;
        warnings.extend(found.sweep.odds().take(1).flat_map(|odds| self.doubts(odds, &program)));
        let title = format!("{}, tuning {name}", self.title());
        let svg = balance::chart::tuning_svg(&title, &program, &axis, &found);
        Ok(Tuning { warnings, svg, ..report::tune::of_tuning(&found, &axis) })
    }

    fn workers(&self) -> Workers {
        Workers { cores: Cores::new(self.threads), listener: self.listener.clone() }
    }

    fn failure(&self) -> impl Fn(engine::Error) -> Error {
        |error| Error::from_engine(error).worded(self.wording)
    }

    /// `free_play` is what `every_move` means for the question.
    fn settings(&self, programs: &[&Program], free_play: Play) -> Result<Settings, Error> {
        if [self.effort.runs, self.playouts].contains(&Some(0)) || self.threads == Some(0) {
            return Err(bad_option("`runs`, `estimate` and `jobs` must be at least 1".into()));
        }
        let moves = self.moves.clone().map(|json| Moves::parse(&json?)).transpose();
        let moves = moves.map_err(|why| Error::new(ErrorKind::Usage, "bad-moves", why))?;
        let play = if self.every_move { free_play } else { Play::Best };
        let options = Options { moves: moves.unwrap_or_default(), play, ..self.options.clone() };
        Ok(Settings::new(options, self.seed, self.effort, programs))
    }

    fn distance(&self) -> Result<Option<Number>, Error> {
        let read = |within| decimal(within).filter(|it| it.sign() >= 0);
        let wrong = || bad_option("`within` must be a number of at least 0".into());
        self.within.map(|within| read(within).ok_or_else(wrong)).transpose()
    }

    fn measured(&self) -> Result<Program, Error> {
        let measured = self.measure.as_ref().map(|expression| self.program.measuring(expression));
        measured.unwrap_or_else(|| Ok(self.program.clone())).map_err(self.failure())
    }

    /// By input, its value if it is given or `needs_all`; and what was doubtful.
    fn read(
        &self,
        input: impl Serialize,
        needs_all: bool,
    ) -> Result<(Vec<Option<Value>>, Vec<Problem>), Error> {
        let (mut runner, mut warnings) = (self.program.runner(self.options.clone()), Vec::new());
        inputs::give(&mut runner, &input, &mut warnings).map_err(|it| it.worded(self.wording))?;
        let values = (0..self.program.script().inputs.len()).map(|index| {
            (needs_all || runner.is_given(index)).then(|| runner.input_value(index)).transpose()
        });
        Ok((values.collect::<Result<_, _>>().map_err(self.failure())?, warnings))
    }

    fn doubts(&self, odds: &odds::Odds, program: &Program) -> Vec<Problem> {
        let doubts = odds.doubts(program).into_iter();
        doubts.map(|doubt| problem(&doubt, program.sources(), self.wording)).collect()
    }

    fn title(&self) -> String {
        let path = self.program.sources().files().next().map_or("", |(_, file)| &file.name);
        path.rsplit(['/', '\\']).next().unwrap_or(path).into()
    }
}

/// The number that was written, like 0.6, and not the double that is nearest to it.
fn decimal(number: f64) -> Option<Number> {
    Number::parse(&format!("{number:e}"))
}

fn bad_option(message: String) -> Error {
    Error::new(ErrorKind::Usage, "bad-option", message)
}

impl fmt::Debug for Study {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Study").field("seed", &self.seed).finish_non_exhaustive()
    }
}

/// Each is the call of a [`Study`] with the usual settings.
impl Rules {
    pub fn study(&self) -> Study {
        Study::new(self.program.clone())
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

    pub fn odds(&self, input: impl Serialize) -> Result<Odds, Error> {
        self.study().odds(input)
    }

    pub fn solve(&self, input: impl Serialize) -> Result<Solution, Error> {
        self.study().solve(input)
    }

    pub fn tune(
        &self,
        input: impl Serialize,
        name: &str,
        values: impl IntoIterator<Item = impl Display>,
        target: f64,
    ) -> Result<Tuning, Error> {
        self.study().tune(input, name, values, target)
    }
}
