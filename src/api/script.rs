//! Calls on a script's text, which need not compile.

use std::sync::Arc;

use super::report::Coverage;
use super::{Declaration, Error, Problem, Rules, outline};
use crate::analysis::testing;
use crate::check::{self, Loader};
use crate::engine::{self, Program, read_files};
use crate::source::Sources;
use crate::syntax::{self, words};

/// What [`check`] finds.
#[derive(Debug)]
#[non_exhaustive]
pub struct Checked {
    /// Errors and warnings, in the order of their places.
    pub problems: Vec<Problem>,
    /// A file that has no `result` is an error here, though it is none among the `problems`.
    pub rules: Result<Rules, Error>,
    /// As far as they could be made out. So are the `params`.
    pub inputs: Vec<Declaration>,
    pub params: Vec<Declaration>,
    pub has_tests: bool,
    /// Its rules and table rows, none of them reached.
    pub coverage: Coverage,
}

/// Compiles a script, and tells what it can of one that has errors or is only there to be used.
pub fn check(name: &str, source: &str, loader: Arc<dyn Loader + Send + Sync>) -> Checked {
    let checked =
        read_files(check::check(name, source, &*loader, &[]), &*loader, Default::default());
    let (sources, mut coverage) = (&checked.sources, testing::Coverage::default());
    checked.script.iter().for_each(|script| coverage.add_script(script, sources));
    Checked {
        problems: Problem::all(&checked.diagnostics, sources),
        inputs: checked.tree().map(|it| outline::inputs(it, sources)).unwrap_or_default(),
        params: checked.tree().map(|it| outline::params(it, sources)).unwrap_or_default(),
        has_tests: checked.tree().is_some_and(|it| !it.tests.is_empty()),
        coverage: Coverage::of(coverage),
        rules: Program::of_checked(checked, loader).map(Rules::new).map_err(Error::from_engine),
    }
}

/// The script in the one style. It fails only for syntax errors, whose file is called `name`.
pub fn format(name: &str, source: &str) -> Result<String, Error> {
    syntax::format(source).map_err(|errors| {
        let mut sources = Sources::default();
        sources.add(name, source);
        Error::from_engine(engine::Error::new(engine::ErrorKind::Script, errors, sources))
    })
}

/// A text in the form in which names are compared, if a script could declare it as one.
pub fn as_name(text: &str) -> Option<String> {
    words::is_name(text).then(|| words::normalize(text))
}
