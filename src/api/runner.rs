//! Runs of one script, with a seed and limits.

use std::fmt;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::arguments::index_of;
use super::deserialize::Typed;
use super::error::Mismatch;
use super::explain::record;
use super::settings::Settings;
use super::{Error, Explanation, Game, Input, Problem, Rules, Value, inputs};
use crate::engine::{self, Cores, Engine, Host, Limits, Options, Pool, Shown, Threads, lock};
use crate::number::Generator;
use crate::types::{self, Shape};

/// Each thread of `run_many` takes about this many turns, so that slow inputs even out.
const TURNS_PER_THREAD: usize = 16;

/// Runs one script again and again in the same memory. It is `Send`: give each thread its own.
///
/// ```
/// let rules = houserules::Rules::compile("input sides: 1..\nresult random(1..sides)")?;
/// let mut runner = rules.runner();
/// runner.max_steps(10_000);
/// for seed in 0..100 {
///     let roll: u8 = runner.seed(seed).run(20)?;
///     assert!((1..=20).contains(&roll));
/// }
/// # Ok::<(), houserules::Error>(())
/// ```
pub struct Runner {
    pub(super) rules: Rules,
    pub(super) settings: Settings,
    pub(super) seed: u64,
    /// Made at the first run after the settings change.
    engine: Option<engine::Runner>,
    result_shape: Shape,
    warnings: Vec<Problem>,
}

impl Runner {
    pub(super) fn new(rules: Rules) -> Self {
        let (settings, result_shape) =
            (Settings::default(), Shape::of(rules.program.result_type()));
        Self { rules, settings, seed: 0, engine: None, result_shape, warnings: Vec::new() }
    }

    fn change(&mut self, change: impl FnOnce(&mut Settings)) -> &mut Self {
        change(&mut self.settings);
        self.engine = None;
        self
    }

    /// A runner of its own, with its inputs set.
    pub(super) fn loaded(
        &mut self,
        input: &impl Input,
        change: impl FnOnce(Options) -> Options,
    ) -> Result<engine::Runner, Error> {
        self.warnings.clear();
        let mut engine = self.rules.program.runner(change(self.settings.options()?));
        inputs::give(&mut engine, input, &mut self.warnings).map(|()| engine)
    }

    #[inline]
    fn outcome(&mut self, input: &impl Input) -> Result<types::Value, Error> {
        self.warnings.clear();
        let engine = match &mut self.engine {
            Some(engine) => engine,
            unmade => unmade.insert(self.rules.program.runner(self.settings.options()?)),
        };
        inputs::give(engine, input, &mut self.warnings)?;
        engine.run(self.seed).map_err(Error::from_engine)
    }

    /// Sets the seed, which is 0 at first. Every run starts from it anew, so the same input gives
    /// the same result until it is changed.
    pub fn seed(&mut self, seed: u64) -> &mut Self {
        self.seed = seed;
        self
    }

    /// Sets how much work one run may do.
    pub fn max_steps(&mut self, steps: u64) -> &mut Self {
        self.change(|it| it.options.limits.steps = steps)
    }

    /// Sets how many bytes one run may hold.
    pub fn max_memory(&mut self, bytes: u64) -> &mut Self {
        self.change(|it| it.options.limits.memory = bytes)
    }

    /// Sets both of those, with `None` for the default. It costs nothing if they are so already.
    pub fn limits(&mut self, steps: Option<u64>, memory: Option<u64>) -> &mut Self {
        let usual = Limits::default();
        let limits =
            Limits { steps: steps.unwrap_or(usual.steps), memory: memory.unwrap_or(usual.memory) };
        match limits == self.settings.options.limits {
            true => self,
            false => self.change(|it| it.options.limits = limits),
        }
    }

    /// Lets another thread end runs, as if at a limit, by setting `flag`. Nothing here clears
    /// it: until the caller does, later runs may be ended too.
    pub fn cancel_on(&mut self, flag: Arc<AtomicBool>) -> &mut Self {
        self.change(|it| it.options.cancel = Some(flag))
    }

    /// Holds it to one engine, to compare them. The default picks for itself.
    pub fn engine(&mut self, engine: Engine) -> &mut Self {
        self.change(|it| it.options.engine = engine)
    }

    /// Sets how many threads to use, or with `None` one for each core. At first many runs take all
    /// cores, and one run's search for its best moves stays on the caller's thread.
    pub fn jobs(&mut self, threads: impl Into<Option<usize>>) -> &mut Self {
        let threads = threads.into();
        let cores = Threads(Some(Arc::new(Cores::new(threads))));
        self.change(|it| (it.threads, it.options.threads) = (threads, cores))
    }

    /// Has each run make these moves first: a list of them, or a string of such a list as JSON. A live
    /// game does not.
    pub fn moves(&mut self, moves: impl Serialize) -> &mut Self {
        self.change(|it| it.set_moves(moves))
    }

    /// Runs the script.
    ///
    /// For a script with one input, `input` is that value. For any other it is a tuple of the inputs
    /// in order, or a struct or map of them by name. `()` gives none. A string stands for anything
    /// that has a notation.
    ///
    /// A lone input may come by name too. Wrap it in [`Exactly`](crate::Exactly) to rule that out.
    pub fn run<T: DeserializeOwned>(&mut self, input: impl Input) -> Result<T, Error> {
        let result = self.outcome(&input)?;
        let types = &self.rules.program.script().types;
        T::deserialize(Typed::new(&result, &self.result_shape, types)).map_err(Mismatch::in_result)
    }

    /// Like [`run`](Self::run), for a result that is to be shown or put in a table.
    pub fn value(&mut self, input: impl Input) -> Result<Value, Error> {
        self.outcome(&input).map(|result| Value::result(result, &self.rules.program))
    }

    /// What one input is read as, or else its default. The others may be left out.
    pub fn value_of(&mut self, input: impl Input, name: &str) -> Result<Value, Error> {
        self.warnings.clear();
        let (program, script) = (&self.rules.program, self.rules.program.script());
        let (index, mut engine) =
            (index_of(program, name)?, program.runner(self.settings.options()?));
        inputs::give_some(&mut engine, &input, &mut self.warnings)?;
        let value = engine.input_value(index).map_err(Error::from_engine)?;
        Ok(Value::new(Shown { value, ty: script[script.inputs[index].var].ty.clone() }, program))
    }

    /// Runs the script as [`run`](Self::run) does, and tells which rules fired and what they changed.
    /// If the run fails, the steps until then are in [`Error::steps`].
    pub fn explain(&mut self, input: impl Input) -> Result<Explanation, Error> {
        let mut engine = self.loaded(&input, |options| Options { trace: true, ..options })?;
        let program = &self.rules.program;
        match record(program, |tracer| engine.run_traced(self.seed, tracer)) {
            (Ok(result), steps, truncated) => {
                Ok(Explanation { result: Value::result(result, program), steps, truncated })
            }
            (Err(error), steps, truncated) => {
                Err(Error::from_engine(error).with_steps(steps, truncated))
            }
        }
    }

    /// Starts a live game on an input, given as to [`run`](Self::run), and runs it to its first
    /// `choose` or `ask`. The game keeps this runner's limits, which apply to each move by itself.
    pub fn start(&mut self, input: impl Input) -> Result<Game, Error> {
        self.warnings.clear();
        let table = self.rules.tables.with(&self.rules.program, &self.settings.options);
        let outcome =
            table.start(self.seed, |runner| inputs::give(runner, &input, &mut self.warnings))?;
        Game::new(table, outcome)
    }

    /// Goes on from what [`Game::save`] gave, which has its own inputs and generator. The script may
    /// have been edited since; whatever no longer fits is refused by name.
    pub fn resume(&mut self, save: &str) -> Result<Game, Error> {
        let table = self.rules.tables.with(&self.rules.program, &self.settings.options);
        let outcome = table.resume(save);
        Game::new(table, outcome)
    }

    /// Runs the script on each input, on all cores, and gives the outcomes in order. The draws of
    /// each run depend only on the seed and its position, as in `houserules batch`.
    pub fn run_many<T>(&mut self, inputs: &[impl Serialize + Sync]) -> Vec<Result<T, Error>>
    where
        T: DeserializeOwned + Send,
    {
        let cores = Cores::new(self.settings.threads);
        let turn = inputs.len().div_ceil(cores.count() * TURNS_PER_THREAD).max(1);
        let (rules, settings, seed) = (&self.rules, &self.settings, self.seed);
        let runners = Pool::new(move || Runner { settings: settings.clone(), ..rules.runner() });
        let turns =
            Vec::from_iter(inputs.chunks(turn).map(|_| Mutex::new((Vec::new(), Vec::new()))));
        cores.spread(turns.len(), &|number| {
            runners.with(|runner| {
                let (outcomes, warnings) = &mut *lock(&turns[number]);
                for (index, input) in inputs.iter().enumerate().skip(number * turn).take(turn) {
                    outcomes
                        .push(runner.seed(Generator::row_seed(seed, index as u64 + 1)).run(input));
                    if warnings.is_empty() {
                        warnings.append(&mut runner.warnings);
                    }
                }
            })
        });
        drop(runners);
        let (outcomes, warnings): (Vec<_>, Vec<_>) =
            turns.iter().map(|turn| std::mem::take(&mut *lock(turn))).unzip();
        self.warnings = warnings.into_iter().find(|it| !it.is_empty()).unwrap_or_default();
        outcomes.into_iter().flatten().collect()
    }

    /// What was doubtful in the last input, such as a key that looks misspelt. After
    /// [`run_many`](Self::run_many), those of the first input that had any.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }
}

impl fmt::Debug for Runner {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Runner").field("seed", &self.seed).finish_non_exhaustive()
    }
}
