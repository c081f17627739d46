//! Runs of one script, with a seed and limits.

use std::fmt;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::deserialize::Typed;
use super::error::Mismatch;
use super::explain::Recorder;
use super::game::Tables;
use super::{Error, Explanation, Game, Problem, Rules, inputs};
use crate::engine::{self, Cores, Host, Options, Pool, Program, lock};
use crate::number::Generator;
use crate::types::Shape;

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
    program: Program,
    tables: Tables,
    options: Options,
    seed: u64,
    /// Made at the first run after the options change.
    engine: Option<engine::Runner>,
    result_shape: Shape,
    warnings: Vec<Problem>,
}

impl Runner {
    pub(super) fn new(Rules { program, tables }: Rules) -> Self {
        let (options, result_shape) = (Options::default(), Shape::of(program.result_type()));
        Self { program, tables, options, seed: 0, engine: None, result_shape, warnings: Vec::new() }
    }

    /// Sets the seed, which is 0 at first. Every run starts from it anew, so the same input gives
    /// the same result until it is changed.
    pub fn seed(&mut self, seed: u64) -> &mut Self {
        self.seed = seed;
        self
    }

    /// Sets how much work one run may do.
    pub fn max_steps(&mut self, steps: u64) -> &mut Self {
        self.options.limits.steps = steps;
        self.engine = None;
        self
    }

    /// Sets how many bytes one run may hold.
    pub fn max_memory(&mut self, bytes: u64) -> &mut Self {
        self.options.limits.memory = bytes;
        self.engine = None;
        self
    }

    /// Lets another thread end runs, as if at a limit, by setting `flag`. Nothing here clears
    /// it: until the caller does, later runs may be ended too.
    pub fn cancel_on(&mut self, flag: Arc<AtomicBool>) -> &mut Self {
        self.options.cancel = Some(flag);
        self.engine = None;
        self
    }

    /// Runs the script.
    ///
    /// For a script with one input, `input` is that value. For any other it is a tuple of the inputs
    /// in order, or a struct or map of them by name. `()` gives none. A string stands for anything
    /// that has a notation.
    ///
    /// A lone input may come by name too. Wrap it in [`Exactly`](crate::Exactly) to rule that out.
    pub fn run<T: DeserializeOwned>(&mut self, input: impl Serialize) -> Result<T, Error> {
        let types = &self.program.script().types;
        self.warnings.clear();
        let engine = self.engine.get_or_insert_with(|| self.program.runner(self.options.clone()));
        inputs::give(engine, &input, &mut self.warnings)?;
        let result = engine.run(self.seed).map_err(Error::from_engine)?;
        T::deserialize(Typed::new(&result, &self.result_shape, types)).map_err(Mismatch::in_result)
    }

    /// Runs the script as [`run`](Self::run) does, and tells which rules fired and what they changed.
    /// If the run fails, the steps until then are in [`Error::steps`].
    pub fn explain(&mut self, input: impl Serialize) -> Result<Explanation, Error> {
        self.warnings.clear();
        let mut engine = self.program.runner(Options { trace: true, ..self.options.clone() });
        inputs::give(&mut engine, &input, &mut self.warnings)?;
        let mut recorder = Recorder::new(&self.program);
        let outcome = engine.run_traced(self.seed, &mut recorder);
        recorder.finish(outcome.map_err(Error::from_engine))
    }

    /// Starts a live game on an input, given as to [`run`](Self::run), and runs it to its first
    /// `choose` or `ask`. The game keeps this runner's limits, which apply to each move by itself.
    pub fn start(&mut self, input: impl Serialize) -> Result<Game, Error> {
        self.warnings.clear();
        let table = self.tables.with(&self.program, &self.options);
        let outcome =
            table.start(self.seed, |runner| inputs::give(runner, &input, &mut self.warnings))?;
        Game::new(table, outcome)
    }

    /// Goes on from what [`Game::save`] gave, which has its own inputs and generator. The script may
    /// have been edited since; whatever no longer fits is refused by name.
    pub fn resume(&mut self, save: &str) -> Result<Game, Error> {
        let table = self.tables.with(&self.program, &self.options);
        let outcome = table.resume(save);
        Game::new(table, outcome)
    }

    /// Runs the script on each input, on all cores, and gives the outcomes in order. The draws of
    /// each run depend only on the seed and its position, as in `houserules batch`.
    pub fn run_many<T>(&mut self, inputs: &[impl Serialize + Sync]) -> Vec<Result<T, Error>>
    where
        T: DeserializeOwned + Send,
    {
        let cores = Cores::new(None);
        let turn = inputs.len().div_ceil(cores.count() * TURNS_PER_THREAD).max(1);
        let rules = Rules { program: self.program.clone(), tables: self.tables.clone() };
        let (options, seed) = (&self.options, self.seed);
        let runners = Pool::new(|| Runner { options: options.clone(), ..rules.runner() });
        let turns = Vec::from_iter(inputs.chunks(turn).map(|_| Mutex::new((Vec::new(), Vec::new()))));
        cores.spread(turns.len(), &|number| {
            runners.with(|runner| {
                let (outcomes, warnings) = &mut *lock(&turns[number]);
                for (index, input) in inputs.iter().enumerate().skip(number * turn).take(turn) {
                    outcomes.push(runner.seed(Generator::row_seed(seed, index as u64 + 1)).run(input));
                    if warnings.is_empty() {
                        warnings.append(&mut runner.warnings);
                    }
                }
            })
        });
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

/// Holds a runner to one tier, which a host has no need to do, but the benchmark has.
pub fn use_engine(runner: &mut Runner, engine: engine::Engine) -> &mut Runner {
    runner.options.engine = engine;
    runner.engine = None;
    runner
}

impl fmt::Debug for Runner {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Runner").field("seed", &self.seed).finish_non_exhaustive()
    }
}
