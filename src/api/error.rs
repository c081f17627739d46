//! What went wrong, as plain data that outlives the script.

use std::fmt;

use super::{Place, Problem, Step};
use crate::data::sheet;
use crate::engine;
use crate::source::{Diagnostic, Sources, Wording};
use crate::text::reason;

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

impl ErrorKind {
    /// As JSON has it, like `refused`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Usage => "usage",
            Self::Script => "script",
            Self::Refused => "refused",
            Self::Failed => "failed",
            Self::Limit => "limit",
        }
    }
}

/// Why a script did not compile, or a run gave no result.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    /// Never empty.
    problems: Box<[Problem]>,
    /// With the warnings, if there are any.
    all: Box<[Problem]>,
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

    /// The [`problems`](Self::problems) together with the warnings that came with them, in order.
    pub fn with_warnings(&self) -> &[Problem] {
        if self.all.is_empty() { &self.problems } else { &self.all }
    }

    /// Words the advice anew, for a host that has its own names for settings or has none.
    pub fn worded(mut self, wording: Wording) -> Self {
        for problem in self.problems.iter_mut().chain(&mut self.all) {
            *problem = problem.clone().worded(wording);
        }
        self
    }

    pub(super) fn after(self, warnings: Vec<Problem>) -> Self {
        match warnings.is_empty() {
            true => self,
            false => Self { all: [&warnings, self.with_warnings()].concat().into(), ..self },
        }
    }

    pub(super) fn with_steps(self, steps: Vec<Step>, truncated: bool) -> Self {
        Self { steps: steps.into(), truncated, ..self }
    }

    pub(super) fn new(kind: ErrorKind, code: &'static str, message: String) -> Self {
        Self::of(kind, &Diagnostic::error(code, message))
    }

    pub(super) fn usage(code: &'static str, message: String) -> Self {
        Self::new(ErrorKind::Usage, code, message)
    }

    pub(super) fn of_usage(diagnostic: Diagnostic) -> Self {
        Self::of(ErrorKind::Usage, &diagnostic)
    }

    /// For one that points at no text.
    fn of(kind: ErrorKind, diagnostic: &Diagnostic) -> Self {
        let (all, path, steps, truncated) = Default::default();
        let problems = [Problem::of(diagnostic, &Sources::default())].into();
        Self { kind, problems, all, path, steps, truncated }
    }

    pub(super) fn of_table(file: &str, problem: sheet::Problem) -> Self {
        match problem {
            sheet::Problem::Usage(error) => Self::of(ErrorKind::Usage, &error),
            sheet::Problem::Refused(error) => Self::of(ErrorKind::Refused, &error),
            sheet::Problem::Io(why) => {
                Self::usage("cannot-read", format!("cannot read {file}: {}", reason(&why)))
            }
        }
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
        let has_warnings = !error.diagnostics.iter().all(Diagnostic::is_error);
        let all = Problem::all(if has_warnings { &error.diagnostics } else { &[] }, &error.sources)
            .into();
        Self {
            kind,
            problems,
            all,
            path: error.path.clone(),
            steps: Box::default(),
            truncated: false,
        }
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
