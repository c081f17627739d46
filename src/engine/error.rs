//! Why there is no result.

use std::fmt;
use std::ops::{Deref, DerefMut};

use crate::source::{Diagnostic, Sources, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ErrorKind {
    /// An input is missing, or a param is wrongly set.
    Usage,
    Script,
    Refused,
    Failed,
    /// An `invariant` or `ensure` does not hold.
    Broken,
    /// The run is undecided.
    Limit,
}

/// Boxed, so that a `Result` is no larger for it.
#[derive(Clone, Debug)]
pub struct Error(Box<ErrorDetails>);

#[derive(Clone, Debug)]
pub struct ErrorDetails {
    pub kind: ErrorKind,
    /// Never empty. Only a script's errors come more than one at a time, with its warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// What the spans point into: the script's files, and perhaps an input's text.
    pub sources: Sources,
    /// Where in the input, like `attacks[2].damage`.
    pub path: Option<String>,
}

impl Error {
    pub fn new(kind: ErrorKind, diagnostics: Vec<Diagnostic>, sources: Sources) -> Self {
        Self(Box::new(ErrorDetails { kind, diagnostics, sources, path: None }))
    }

    /// The first diagnostic that is an error.
    pub fn first(&self) -> &Diagnostic {
        self.diagnostics
            .iter()
            .find(|diagnostic| diagnostic.is_error())
            .unwrap_or(&self.diagnostics[0])
    }

    /// Whether the run was shown never to end, so that no higher limit would help.
    pub fn is_endless(&self) -> bool {
        self.kind == ErrorKind::Limit && self.first().code.starts_with("endless-")
    }

    /// Where in the script it arose. Where a run stood when it reached a limit is chance, and a
    /// refused input is not the script, so those have no place.
    pub fn place(&self) -> Option<Span> {
        self.first().span().filter(|_| self.kind != ErrorKind::Limit && self.path.is_none())
    }

    pub fn into_details(self) -> ErrorDetails {
        *self.0
    }
}

impl Deref for Error {
    type Target = ErrorDetails;

    fn deref(&self) -> &ErrorDetails {
        &self.0
    }
}

impl DerefMut for Error {
    fn deref_mut(&mut self) -> &mut ErrorDetails {
        &mut self.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.first().message)
    }
}

impl std::error::Error for Error {}
