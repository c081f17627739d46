//! How a command ends: its exit code, and what went wrong if it could not do its job.

use houserules::{Error, ErrorKind, Problem, Wording};

use super::report;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Done = 0,
    /// A failed test, a counterexample, a difference, an unformatted file or a bad row.
    Finding = 1,
    /// Wrong usage, a missing input, or a file that cannot be read.
    Usage = 2,
    Script = 3,
    Refused = 4,
    Failed = 5,
    Limit = 6,
}

pub type Outcome = Result<Exit, Failure>;

#[derive(Clone, Debug)]
pub struct Failure {
    pub exit: Exit,
    pub problems: Vec<Problem>,
    /// The part of the input at fault, like `attacks[2].damage`.
    pub path: Option<String>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let exit = match error.kind() {
            ErrorKind::Usage => Exit::Usage,
            ErrorKind::Script => Exit::Script,
            ErrorKind::Refused => Exit::Refused,
            ErrorKind::Limit => Exit::Limit,
            _ => Exit::Failed,
        };
        let error = error.worded(Wording::Flags);
        Self { exit, problems: error.with_warnings().into(), path: error.path().map(Into::into) }
    }
}

impl Failure {
    /// A failure that points at no text.
    pub fn plain(exit: Exit, code: &'static str, message: impl Into<String>) -> Self {
        Self { exit, problems: vec![Problem::error(code, message)], path: None }
    }

    pub fn usage(code: &'static str, message: impl Into<String>) -> Self {
        Self::plain(Exit::Usage, code, message)
    }

    pub fn help(mut self, text: impl Into<String>) -> Self {
        if let Some(error) = self.first_error() {
            error.help = Some(text.into());
        }
        self
    }

    pub fn note(mut self, text: impl Into<String>) -> Self {
        if let Some(error) = self.first_error() {
            error.notes.push(text.into());
        }
        self
    }

    /// What the first error says.
    pub fn message(&self) -> &str {
        self.problems.iter().find(|it| it.is_error()).map_or("", |it| &it.message)
    }

    fn first_error(&mut self) -> Option<&mut Problem> {
        self.problems.iter_mut().find(|problem| problem.is_error())
    }

    /// Tells the user, on standard error.
    pub fn report(self) -> Exit {
        report::emit(&self.problems, self.path.as_deref());
        self.exit
    }
}
