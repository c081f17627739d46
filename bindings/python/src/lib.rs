//! The compiled half of the Python binding. `houserules/_rules.py` is its public face.

mod game;
mod moves;
mod native;
mod study;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

use houserules::{Declaration, Error, ErrorKind, Explanation, Problem, Rules, Runner, Step, Value};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use game::{Game, Shared, Steps, undisturbed};
use moves::KnownMoves;
use native::{Given, Input, Native};

/// A thread costs more than most runs do, so a run has this many steps, some tens of milliseconds,
/// without one. One that needs more starts again where Ctrl-C can end it.
const SHORT_RUN_STEPS: u64 = 30_000_000;

/// How soon a long run or a batch notices Ctrl-C.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// Steps and bytes, where they are not the default.
type Limits = (Option<u64>, Option<u64>);

#[pyclass(frozen, module = "houserules._native")]
struct Compiled {
    rules: Rules,
    /// Runners that no thread is using.
    idle: Mutex<Vec<Runner>>,
    /// The same for all its games, which then share their machines and what has been solved.
    cancel_advice: Arc<AtomicBool>,
    moves: Arc<KnownMoves>,
}

#[pymethods]
impl Compiled {
    /// `read` gives a path's text, or raises why it cannot.
    #[new]
    fn new(path: &str, read: &Bound<'_, PyAny>) -> PyResult<Self> {
        let py = read.py();
        let read = |path: &str| {
            let text = read.call1((path,)).and_then(|text| text.extract::<String>());
            text.map_err(|error| error.value(py).to_string())
        };
        Rules::load(path, read).map(Self::from).map_err(|error| raise(py, &error))
    }

    /// Also gives the params as built-in values, since an iterator cannot be read again.
    fn with_params(
        &self,
        params: &Bound<'_, PyAny>,
        plain: &Bound<'_, PyAny>,
    ) -> PyResult<(Self, Native)> {
        let copied = Native::from_python(params, plain)?;
        let rules = self.rules.with_params(&copied).map_err(|error| raise(params.py(), &error))?;
        Ok((rules.into(), copied))
    }

    fn run(
        &self,
        given: Given<'_>,
        plain: &Bound<'_, PyAny>,
        seed: u64,
        limits: Limits,
    ) -> PyResult<Native> {
        let input = Input::from_python(given, plain)?;
        self.with_runner(plain.py(), limits, |runner| runner.seed(seed).run(&input))
    }

    fn explain<'py>(
        &self,
        given: Given<'py>,
        plain: &Bound<'py, PyAny>,
        seed: u64,
        limits: Limits,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let (py, input) = (plain.py(), Input::from_python(given, plain)?);
        explanation(py, &self.with_runner(py, limits, |runner| runner.seed(seed).explain(&input))?)
    }

    fn start(
        &self,
        given: Given<'_>,
        plain: &Bound<'_, PyAny>,
        seed: u64,
        limits: Limits,
    ) -> PyResult<Game> {
        let input = Input::from_python(given, plain)?;
        self.open(plain, limits, |runner| runner.seed(seed).start(&input))
    }

    fn resume(&self, save: &str, plain: &Bound<'_, PyAny>, limits: Limits) -> PyResult<Game> {
        self.open(plain, limits, |runner| runner.resume(save))
    }

    /// Gives each input's result, or its exception.
    fn run_many<'py>(
        &self,
        inputs: &Bound<'py, PyAny>,
        are_exact: bool,
        plain: &Bound<'py, PyAny>,
        seed: u64,
        limits: Limits,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let py = inputs.py();
        let inputs =
            (inputs.try_iter()?).map(|input| Input::from_python(Some((are_exact, input?)), plain));
        let inputs = inputs.collect::<PyResult<Vec<_>>>()?;
        let cancel = Arc::new(AtomicBool::new(false));
        let mut runner = self.runner(limits);
        runner.seed(seed).cancel_on(cancel.clone());
        let outcomes =
            py.detach(|| interruptibly(&cancel, || runner.run_many::<Native>(&inputs)))?;
        warn(py, runner.warnings())?;
        let convert = |outcome: Result<Native, Error>| match outcome {
            Ok(result) => result.into_pyobject(py),
            Err(error) => exception(py, &error),
        };
        outcomes.into_iter().map(convert).collect()
    }

    fn ask(
        &self,
        question: &study::Question,
        given: Given<'_>,
        plain: &Bound<'_, PyAny>,
        settings: String,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<study::Answer> {
        let input = Input::from_python(given, plain)?;
        question.ask(plain.py(), &self.rules, &input, settings, progress)
    }

    fn inputs(&self) -> Vec<DeclarationFields> {
        self.rules.inputs().into_iter().map(declaration).collect()
    }

    fn params(&self) -> Vec<DeclarationFields> {
        self.rules.params().into_iter().map(declaration).collect()
    }

    fn warnings(&self) -> Vec<ProblemFields> {
        self.rules.warnings().iter().map(problem).collect()
    }

    fn files(&self) -> Vec<(&str, &str)> {
        self.rules.files().collect()
    }
}

impl From<Rules> for Compiled {
    fn from(rules: Rules) -> Self {
        Self { rules, idle: Mutex::default(), cancel_advice: Arc::default(), moves: Arc::default() }
    }
}

impl Compiled {
    fn runner(&self, (steps, memory): Limits) -> Runner {
        let mut runner = self.rules.runner();
        runner.limits(steps, memory);
        runner
    }

    fn open(
        &self,
        plain: &Bound<'_, PyAny>,
        limits: Limits,
        open: impl Fn(&mut Runner) -> Result<houserules::Game, Error> + Sync,
    ) -> PyResult<Game> {
        let (py, mut runner) = (plain.py(), self.runner(limits));
        runner.cancel_on(self.cancel_advice.clone());
        let outcome = py.detach(|| undisturbed(|| open(&mut runner)));
        warn(py, runner.warnings())?;
        let shared = Shared {
            cancel: self.cancel_advice.clone(),
            plain: plain.clone().unbind(),
            moves: self.moves.clone(),
        };
        Ok(Game::new(outcome.map_err(|error| raise(py, &error))?, shared))
    }

    /// Does the work without the GIL, in a runner that an earlier call left if there is one.
    fn with_runner<T: Send>(
        &self,
        py: Python<'_>,
        limits: Limits,
        work: impl Fn(&mut Runner) -> Result<T, Error> + Sync,
    ) -> PyResult<T> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let short = (Some(limits.0.unwrap_or(u64::MAX).min(SHORT_RUN_STEPS)), limits.1);
        let mut runner = idle().pop().unwrap_or_else(|| self.rules.runner());
        runner.limits(short.0, short.1);
        let mut outcome = py.detach(|| work(&mut runner));
        let mut warnings = runner.warnings().to_vec();
        idle().push(runner);
        let is_long =
            |error: &Error| error.kind() == ErrorKind::Limit && error.code() != "memory-limit";
        if short != limits && outcome.as_ref().is_err_and(is_long) {
            let (cancel, mut runner) = (Arc::new(AtomicBool::new(false)), self.runner(limits));
            runner.cancel_on(cancel.clone());
            outcome = py.detach(|| interruptibly(&cancel, || work(&mut runner)))?;
            warnings = runner.warnings().to_vec();
        }
        warn(py, &warnings)?;
        outcome.map_err(|error| raise(py, &error))
    }
}

/// Does the work on another thread, and sets `cancel` if a signal handler raises meanwhile.
fn interruptibly<T: Send>(cancel: &AtomicBool, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    watched(cancel, |_| Ok(()), work)
}

/// As `interruptibly`. `look` is called now and then on this thread, and may raise too.
fn watched<T: Send>(
    cancel: &AtomicBool,
    look: impl Fn(Python<'_>) -> PyResult<()>,
    work: impl FnOnce() -> T + Send,
) -> PyResult<T> {
    std::thread::scope(|scope| {
        let (alive, ended) = mpsc::channel::<()>();
        let worker = std::thread::Builder::new().spawn_scoped(scope, move || {
            let _alive = alive;
            work()
        })?;
        while ended.recv_timeout(SIGNAL_INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout) {
            Python::attach(|py| py.check_signals().and_then(|()| look(py)))
                .inspect_err(|_| cancel.store(true, Ordering::Relaxed))?;
        }
        Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

type DeclarationFields = (String, String, bool, Option<String>);
type PlaceFields = (String, usize, usize, usize, usize);
type ProblemFields = (&'static str, String, Option<PlaceFields>, Vec<String>, Option<String>);

fn declaration(declared: Declaration) -> DeclarationFields {
    (declared.name, declared.type_name, declared.required, declared.doc)
}

fn problem(problem: &Problem) -> ProblemFields {
    let Problem { code, message, place, notes, help, .. } = problem.clone();
    let place = place.map(|at| (at.file, at.line, at.column, at.end_line, at.end_column));
    (code, message, place, notes, help)
}

type ChangeFields<'a> = (&'a str, Option<Native>, Option<Native>, bool, Option<&'a str>);
type CauseFields = (Option<Native>, usize);
type StepFields<'a> =
    (Vec<String>, Option<i64>, Option<i64>, Vec<ChangeFields<'a>>, Option<CauseFields>);

fn value(value: Option<&Value>) -> Option<Native> {
    value.and_then(|value| value.read().ok())
}

fn step(step: &Step) -> StepFields<'_> {
    let changes = step.changes.iter().map(|change| {
        (
            &*change.place,
            value(change.before.as_ref()),
            value(change.after.as_ref()),
            change.partial,
            change.action.as_deref(),
        )
    });
    let cause = step.cause.as_ref().map(|cause| (value(Some(&cause.event)), cause.step));
    (step.rules.clone(), step.tick, step.until, changes.collect(), cause)
}

fn explanation<'py>(py: Python<'py>, explanation: &Explanation) -> PyResult<Bound<'py, PyTuple>> {
    let steps: Vec<_> = explanation.steps.iter().map(step).collect();
    (value(Some(&explanation.result)), steps, explanation.truncated, explanation.to_string())
        .into_pyobject(py)
}

fn exception<'py>(py: Python<'py>, error: &Error) -> PyResult<Bound<'py, PyAny>> {
    let problems: Vec<_> = error.problems().iter().map(problem).collect();
    let steps: Vec<_> = error.steps().iter().map(step).collect();
    let kind = error.kind().name();
    let fields = (kind, error.to_string(), problems, error.path(), steps, error.truncated());
    py.import("houserules._errors")?.call_method1("from_engine", fields)
}

fn raise(py: Python<'_>, error: &Error) -> PyErr {
    exception(py, error).map_or_else(|failure| failure, PyErr::from_value)
}

fn warn(py: Python<'_>, warnings: &[Problem]) -> PyResult<()> {
    for warning in warnings {
        py.import("houserules._errors")?.call_method1("warn", (warning.to_string(),))?;
    }
    Ok(())
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Game>()?;
    module.add_class::<Steps>()?;
    module.add_class::<study::Question>()?;
    module.add_class::<Compiled>()
}
