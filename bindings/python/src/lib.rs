//! The compiled half of the Python binding. `houserules/_rules.py` is its public face.

mod native;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

use houserules::{Declaration, Error, Explanation, Problem, Rules, Runner, Value};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use native::Native;

/// How soon a long batch notices Ctrl-C.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// Steps and bytes, where they are not the default.
type Limits = (Option<u64>, Option<u64>);

#[pyclass(frozen, module = "houserules._native")]
struct Compiled {
    rules: Rules,
    /// Runners that no thread is using.
    idle: Mutex<Vec<(Limits, Runner)>>,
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

    fn with_params(&self, py: Python<'_>, params: &Bound<'_, PyAny>) -> PyResult<Self> {
        let params = Native::from_python(params)?;
        self.rules.with_params(params).map(Self::from).map_err(|error| raise(py, &error))
    }

    fn run(
        &self,
        py: Python<'_>,
        input: &Bound<'_, PyAny>,
        seed: u64,
        limits: Limits,
    ) -> PyResult<Native> {
        let input = Native::from_python(input)?;
        self.with_runner(py, limits, |runner| runner.seed(seed).run(&input))
    }

    fn explain<'py>(
        &self,
        py: Python<'py>,
        input: &Bound<'_, PyAny>,
        seed: u64,
        limits: Limits,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let input = Native::from_python(input)?;
        explanation(py, &self.with_runner(py, limits, |runner| runner.seed(seed).explain(&input))?)
    }

    /// Gives each input's result, or its exception.
    fn run_many<'py>(
        &self,
        inputs: &Bound<'py, PyAny>,
        seed: u64,
        limits: Limits,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let py = inputs.py();
        let inputs = inputs.try_iter()?.map(|input| Native::from_python(&input?));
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
        Self { rules, idle: Mutex::default() }
    }
}

impl Compiled {
    fn runner(&self, (steps, memory): Limits) -> Runner {
        let mut runner = self.rules.runner();
        if let Some(steps) = steps {
            runner.max_steps(steps);
        }
        if let Some(memory) = memory {
            runner.max_memory(memory);
        }
        runner
    }

    /// Does the work without the GIL, in a runner that an earlier call left if there is one.
    fn with_runner<T: Send>(
        &self,
        py: Python<'_>,
        limits: Limits,
        work: impl FnOnce(&mut Runner) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = idle().pop().filter(|(kept_for, _)| *kept_for == limits);
        let mut runner = kept.map_or_else(|| self.runner(limits), |(_, runner)| runner);
        let outcome = py.detach(|| work(&mut runner));
        warn(py, runner.warnings())?;
        idle().push((limits, runner));
        outcome.map_err(|error| raise(py, &error))
    }
}

/// Does the work on another thread, and sets `cancel` if a signal handler raises meanwhile.
fn interruptibly<T: Send>(cancel: &AtomicBool, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    std::thread::scope(|scope| {
        let (alive, ended) = mpsc::channel::<()>();
        let worker = std::thread::Builder::new().spawn_scoped(scope, move || {
            let _alive = alive;
            work()
        })?;
        while ended.recv_timeout(SIGNAL_INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout) {
            Python::attach(|py| py.check_signals())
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

fn explanation<'py>(py: Python<'py>, explanation: &Explanation) -> PyResult<Bound<'py, PyTuple>> {
    let native = |value: Option<&Value>| value.and_then(|value| value.read::<Native>().ok());
    let steps = explanation.steps.iter().map(|step| {
        let changes = (step.changes.iter()).map(|change| {
            (&change.place, native(change.from.as_ref()), native(change.to.as_ref()))
        });
        (&step.rule, step.tick, step.until, changes.collect::<Vec<_>>())
    });
    let result = native(Some(&explanation.result));
    (result, steps.collect::<Vec<_>>(), explanation.truncated, explanation.to_string())
        .into_pyobject(py)
}

fn exception<'py>(py: Python<'py>, error: &Error) -> PyResult<Bound<'py, PyAny>> {
    let problems: Vec<_> = error.problems().iter().map(problem).collect();
    let fields = (format!("{:?}", error.kind()), error.to_string(), problems, error.path());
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
    module.add_class::<Compiled>()
}
