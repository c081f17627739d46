//! What went wrong, as plain data that outlives the script.

use std::fmt;

use serde::{Serialize, Serializer};

use super::Step;
use crate::engine;
use crate::source::{Diagnostic, Help, Sources, Wording};

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The call: a missing input, an unknown param, an unreadable file, a result of another type.
    Usage,
    /// The script does not compile.
    Script,
    /// The input does not fit its type, or the script refused it.
    Refused,
    /// The run failed, as by overflow or a missing item.
    Failed,
    /// The run reached a limit or was cancelled, so it is undecided.
    Limit,
}

/// A stretch of a script, or of an input's text. Lines and columns count from 1, in code points.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    /// Just past the last character.
    pub end_column: usize,
}

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// Stable across releases, like `unknown-name`.
    pub code: &'static str,
    pub message: String,
    pub place: Option<Place>,
    /// Circumstances, such as the rule and tick of a failed run.
    pub notes: Vec<String>,
    /// What to write instead.
    pub help: Option<String>,
    is_error: bool,
    label: Option<String>,
    advice: Option<Help>,
}

/// Why a script did not compile, or a run gave no result.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    /// Never empty.
    problems: Vec<Problem>,
    path: Option<String>,
    steps: Box<[Step]>,
    truncated: bool,
}

impl Error {
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The code of the first problem.
    pub fn code(&self) -> &'static str {
        self.problems[0].code
    }

    /// The message of the first problem.
    pub fn message(&self) -> &str {
        &self.problems[0].message
    }

    /// The place of the first problem.
    pub fn place(&self) -> Option<&Place> {
        self.problems[0].place.as_ref()
    }

    /// The part of the input that was refused, like `attacks[2].damage`.
    pub fn path(&self) -> Option<&str> {
        self.path.as_deref()
    }

    /// Every error: one for a run, and perhaps several for a script.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// From `explain`, the steps before the run ended. Any other error has none.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Whether there were too many [`steps`](Self::steps) to keep, so that the last are missing.
    pub fn truncated(&self) -> bool {
        self.truncated
    }

    /// For a host that has its own names for settings. Where advice names one, such as `max_steps`,
    /// `name` gives what to call it.
    pub fn naming(self, name: fn(&str) -> String) -> Self {
        self.worded(Wording::Names(name))
    }

    pub(super) fn worded(mut self, wording: Wording) -> Self {
        for problem in &mut self.problems {
            problem.help = problem.advice.as_ref().map(|advice| advice.worded(wording));
        }
        self
    }

    pub(super) fn with_steps(self, steps: Vec<Step>, truncated: bool) -> Self {
        Self { steps: steps.into(), truncated, ..self }
    }

    pub(super) fn new(kind: ErrorKind, code: &'static str, message: String) -> Self {
        let problem = Problem::of(&Diagnostic::error(code, message), &Sources::default());
        Self { kind, problems: vec![problem], path: None, steps: Box::default(), truncated: false }
    }

    pub(super) fn from_engine(error: engine::Error) -> Self {
        let kind = match error.kind {
            engine::ErrorKind::Usage => ErrorKind::Usage,
            engine::ErrorKind::Script => ErrorKind::Script,
            engine::ErrorKind::Refused => ErrorKind::Refused,
            engine::ErrorKind::Failed | engine::ErrorKind::Broken => ErrorKind::Failed,
            engine::ErrorKind::Limit => ErrorKind::Limit,
        };
        let later = error.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).skip(1);
        let errors = std::iter::once(error.first()).chain(later);
        let problems = errors.map(|diagnostic| Problem::of(diagnostic, &error.sources)).collect();
        Self { kind, problems, path: error.path.clone(), steps: Box::default(), truncated: false }
    }
}

impl Problem {
    pub(super) fn of(diagnostic: &Diagnostic, sources: &Sources) -> Self {
        problem(diagnostic, sources, Wording::RUST)
    }
}

pub fn problem(diagnostic: &Diagnostic, sources: &Sources, wording: Wording) -> Problem {
    let place = diagnostic.span().and_then(|span| {
        let (_, file) = sources.files().find(|(id, _)| *id == span.file)?;
        let [start, end] = [span.start, span.end].map(|at| file.position(at as usize));
        Some(Place {
            file: file.name.clone(),
            line: start.line + 1,
            column: start.column + 1,
            end_line: end.line + 1,
            end_column: end.column + 1,
        })
    });
    let label = diagnostic.labels.first().map(|label| &label.text).filter(|text| !text.is_empty());
    Problem {
        code: diagnostic.code,
        message: diagnostic.message.clone(),
        place,
        notes: diagnostic.notes.clone(),
        help: diagnostic.help.as_ref().map(|help| help.worded(wording)),
        is_error: diagnostic.is_error(),
        label: label.cloned(),
        advice: diagnostic.help.clone(),
    }
}

/// As the command writes it with `--json`.
impl Serialize for Problem {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Flat<'a> {
            file: Option<&'a str>,
            line: Option<usize>,
            column: Option<usize>,
            severity: &'a str,
            code: &'a str,
            message: &'a str,
            #[serde(skip_serializing_if = "Option::is_none")]
            label: Option<&'a str>,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            notes: &'a [String],
            #[serde(skip_serializing_if = "Option::is_none")]
            help: Option<&'a str>,
        }
        let place = self.place.as_ref();
        let flat = Flat {
            file: place.map(|place| &*place.file),
            line: place.map(|place| place.line),
            column: place.map(|place| place.column),
            severity: if self.is_error { "error" } else { "warning" },
            code: self.code,
            message: &self.message,
            label: self.label.as_deref(),
            notes: &self.notes,
            help: self.help.as_deref(),
        };
        flat.serialize(out)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(out, "{place}: ")?;
        }
        out.write_str(&self.message)?;
        self.notes.iter().try_for_each(|note| write!(out, "\n  {note}"))?;
        self.help.iter().try_for_each(|help| write!(out, "\n  help: {help}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.problems[0])?;
        self.problems[1..].iter().try_for_each(|problem| write!(out, "\n{problem}"))
    }
}

/// Reads like `Display`, since this is what `unwrap` and a `main` that returns an error print.
impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:?} [{}] {self}", self.kind, self.code())
    }
}

impl std::error::Error for Error {}

/// Why a script's value does not fit the host's type.
#[derive(Debug)]
pub(super) struct Mismatch(pub String);

impl Mismatch {
    pub fn in_result(self) -> Error {
        let message = format!("the result does not fit the type asked for: {}", self.0);
        Error::new(ErrorKind::Usage, "result-type", message)
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Mismatch {}

impl serde::de::Error for Mismatch {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(message.to_string())
    }
}
