//! Runs `test` lines and rows of cases, with `invariant` and `ensure` on, and keeps what a
//! snapshot and a coverage report need.

mod cases;
mod compare;
mod coverage;
mod mean;
mod snapshot;
mod trace;

pub use cases::{Case, CaseRunner};
pub use compare::{Mismatch, mismatch, same_json};
pub use coverage::{Coverage, Item, ItemKind};
pub use snapshot::{Snapshot, SnapshotError};
pub use trace::{Difference, Trace, first_difference};

use crate::check::tree::{Expectation, Test};
use crate::data::Data;
use crate::engine::{Error, ErrorKind, Event, Moves, Options, Program, Runner, Tracer};
use crate::number::{Number, int};
use crate::source::{Diagnostic, Sources, Span};
use crate::types::Value;

#[derive(Clone, Default)]
pub struct Settings {
    /// The engine, limits and cancelling. Checks and tracing are turned on here.
    pub options: Options,
    /// For a test that names none.
    pub seed: u64,
    /// Whether to record the `Trace`.
    pub snapshot: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Failed,
    /// A limit was reached, which is neither a result nor an error that a test can expect.
    Undecided,
}

/// Why a test did not pass.
#[derive(Clone, Debug)]
pub struct Problem {
    /// The first one's message says it in a line.
    pub diagnostics: Vec<Diagnostic>,
    pub sources: Sources,
}

#[derive(Clone, Debug)]
pub struct TestRun {
    pub verdict: Verdict,
    pub problem: Option<Problem>,
    /// As JSON.
    pub result: Option<String>,
    /// By rule; empty if the run never started.
    pub firings: Vec<u64>,
    /// By row; empty if the run never started.
    pub rows_used: Vec<bool>,
    pub trace: Option<Trace>,
}

/// What a test or case expects.
#[derive(Clone, Copy, Debug)]
enum Expected<'a> {
    Result {
        json: &'a str,
        within: Option<Number>,
    },
    Error {
        containing: Option<&'a str>,
    },
    /// One run is checked and traced, and then the mean is worked out.
    AnyResult,
}

impl Settings {
    fn runner(&self, program: &Program) -> Runner {
        program.runner(Options { checks: true, trace: true, why: None, ..self.options.clone() })
    }
}

/// Runs one of the program's own `test` lines.
pub fn run_test(program: &Program, test: &Test, settings: &Settings) -> TestRun {
    let (expected, span) = match &test.expect {
        Expectation::Result { json, within } => {
            (Expected::Result { json: test.json(*json), within: *within }, *json)
        }
        Expectation::Mean { json, .. } => (Expected::AnyResult, *json),
        Expectation::Error { containing } => {
            (Expected::Error { containing: containing.as_deref() }, test.span)
        }
    };
    let mut seed = settings.seed;
    let (script, mut params, mut files) = (program.script(), Vec::new(), Vec::new());
    for (name, value) in &test.settings {
        let json = test.json(*value).trim();
        let mut declared = script.params.iter().map(|param| &script[param.var]);
        if let (Some(path), Some(param)) = (test.file(*value), declared.find(|it| it.name == *name))
        {
            match program.open_at(path, *value, param) {
                Ok(file) => files.push((name.as_str(), file)),
                Err(error) => return TestRun::unstarted().stopped_by(&error),
            }
        } else if name != "seed" {
            params.push((name.clone(), Data::Json(json)));
        } else if let Some(given) = parse_seed(json) {
            seed = given;
        } else {
            let wrong = Diagnostic::error("bad-seed", "a seed is a whole number of at least 0");
            return TestRun::unstarted().failed(wrong.label(*value, "this is not"), program);
        }
    }
    let files: Vec<_> = files.iter().map(|(name, file)| (*name, file)).collect();
    let varied = program.with_params(&params).and_then(|program| program.with_documents(&files));
    let program = match &varied {
        Ok(varied) => varied,
        Err(error) => {
            let trace = settings.snapshot.then(|| Trace::of_error(error));
            let run = TestRun { trace, ..TestRun::unstarted() };
            // A param outside its bounds is something that a test may expect, if it says which.
            return match expected {
                Expected::Error { containing: Some(words) } if mentions(error, words) => run,
                _ => run.stopped_by(error),
            };
        }
    };
    let mut settings = Settings { seed, ..settings.clone() };
    if let Some(moves) = test.moves {
        match Moves::parse(test.json(moves)) {
            Ok(moves) => settings.options.moves = moves,
            Err(why) => {
                return TestRun::unstarted()
                    .failed(Diagnostic::error("bad-moves", why).label(moves, ""), program);
            }
        }
    }
    let mut runner = settings.runner(program);
    let given = set_inputs(&mut runner, test);
    let mean = match test.expect {
        Expectation::Mean { value, within, .. } if given.is_ok() => {
            let inputs =
                (0..program.script().inputs.len()).map(|index| runner.input_value(index).ok());
            Some((mean::Mean { value, within, span }, inputs.collect::<Vec<_>>()))
        }
        _ => None,
    };
    let (run, outcome) = execute(program, &mut runner, given, seed, settings.snapshot);
    drop(runner);
    match (run.judged(&outcome, expected, Some(span), program), mean) {
        (run, Some((mean, inputs))) if outcome.is_ok() => {
            run.judged_by_mean(&mean, &inputs, program, &settings)
        }
        (run, _) => run,
    }
}

/// Makes a runner ready to run on a test's inputs.
pub(super) fn set_inputs(runner: &mut Runner, test: &Test) -> Result<(), Error> {
    runner.clear();
    test.inputs.iter().enumerate().try_for_each(|(at, span)| set_input(runner, at, test, *span))
}

fn set_input(runner: &mut Runner, index: usize, test: &Test, span: Span) -> Result<(), Error> {
    let Some(path) = test.file(span) else {
        return runner.set_input(index, &Data::Json(test.json(span)));
    };
    let (program, script) = (runner.program(), runner.program().script());
    let file = program.open_at(path, span, &script[script.inputs[index].var])?;
    file.with_data(|data| runner.set_input(index, data)).map_err(|mut error| {
        error.diagnostics.iter_mut().for_each(Diagnostic::drop_flags);
        error
    })
}

fn parse_seed(json: &str) -> Option<u64> {
    json.parse().ok().or_else(|| u64::try_from(int::parse(json)?).ok())
}

/// Counts firings and rows, and looks at nothing.
struct Unwatched;

impl Tracer for Unwatched {
    fn event(&mut self, _: Event) {}

    fn wants_detail(&self) -> bool {
        false
    }
}

/// Runs, unless the inputs were refused. The verdict is still to be found.
fn execute(
    program: &Program,
    runner: &mut Runner,
    given: Result<(), Error>,
    seed: u64,
    snapshot: bool,
) -> (TestRun, Result<Value, Error>) {
    let (trace, outcome) = match given {
        Err(error) => (snapshot.then(|| Trace::of_error(&error)), Err(error)),
        Ok(()) if snapshot => {
            let (trace, outcome) = Trace::record(program, runner, seed);
            (Some(trace), outcome)
        }
        Ok(()) => (None, runner.run_traced(seed, &mut Unwatched)),
    };
    let json = |value| program.script().types.to_json(value, program.result_type());
    let run = TestRun {
        result: outcome.as_ref().ok().map(json),
        firings: runner.firings(),
        rows_used: runner.rows_used(),
        trace,
        ..TestRun::unstarted()
    };
    (run, outcome)
}

fn first_message(error: &Error) -> &str {
    error.diagnostics.iter().find(|it| it.is_error()).map_or("", |it| &it.message)
}

fn mentions(error: &Error, words: &str) -> bool {
    error.kind != ErrorKind::Limit
        && error.diagnostics.iter().any(|it| it.is_error() && it.message.contains(words))
}

impl TestRun {
    fn unstarted() -> Self {
        let (firings, rows_used) = (Vec::new(), Vec::new());
        Self {
            verdict: Verdict::Passed,
            problem: None,
            result: None,
            firings,
            rows_used,
            trace: None,
        }
    }

    /// One line that says why the test did not pass.
    pub fn message(&self) -> Option<&str> {
        self.error().map(|it| it.message.as_str())
    }

    pub fn error(&self) -> Option<&Diagnostic> {
        self.problem.iter().flat_map(|problem| &problem.diagnostics).find(|it| it.is_error())
    }

    fn failed(self, why: Diagnostic, program: &Program) -> Self {
        let problem = Problem { diagnostics: vec![why], sources: program.sources().clone() };
        Self { verdict: Verdict::Failed, problem: Some(problem), ..self }
    }

    fn stopped_by(self, error: &Error) -> Self {
        let verdict =
            if error.kind == ErrorKind::Limit { Verdict::Undecided } else { Verdict::Failed };
        let problem =
            Problem { diagnostics: error.diagnostics.clone(), sources: error.sources.clone() };
        Self { verdict, problem: Some(problem), ..self }
    }

    fn judged(
        self,
        outcome: &Result<Value, Error>,
        expected: Expected,
        span: Option<Span>,
        program: &Program,
    ) -> Self {
        let result = self.result.as_deref().unwrap_or_default();
        // A broken `invariant` or `ensure` is never expected: `run` would not report it.
        let is_expectable =
            |error: &Error| matches!(error.kind, ErrorKind::Refused | ErrorKind::Failed);
        let why = match (outcome, expected) {
            (Ok(_), Expected::Result { json, within }) => match mismatch(json, result, within) {
                None => return self,
                Some(found) => found.to_diagnostic(result, within),
            },
            (Ok(_), Expected::AnyResult) => return self,
            (Ok(_), Expected::Error { .. }) => {
                let message =
                    format!("expected an error, but the result is {}", compare::excerpt(result));
                Diagnostic::error("test-failed", message)
            }
            (Err(error), Expected::Error { containing }) if is_expectable(error) => {
                let Some(words) = containing.filter(|words| !mentions(error, words)) else {
                    return self;
                };
                let said = first_message(error);
                let message =
                    format!("expected an error with \"{words}\" in it, but it says: {said}");
                Diagnostic::error("test-failed", message)
            }
            (Err(error), _) if error.first().code == "step-limit" => {
                let (mut error, script) = (error.clone(), program.script());
                error.diagnostics[0].notes.push(match script.invariants.is_empty() {
                    true => "a test counts each firing, so it takes more steps than `run` does".into(),
                    false => "a test checks each `invariant` after every firing, so it may take far more steps than `run` does".into(),
                });
                return self.stopped_by(&error);
            }
            (Err(error), _) => return self.stopped_by(error),
        };
        self.failed(span.into_iter().fold(why, |why, span| why.label(span, "")), program)
    }
}
