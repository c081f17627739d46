use serde::Serialize;

use super::embed;
use crate::analysis::testing::{self as found, ItemKind, TestRun, Verdict};
use crate::api::kept::Kept;
use crate::api::{Json, Place, Problem};
use crate::source::Wording;

/// What came of a script's own `test` lines.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tests {
    pub passed: usize,
    pub failed: usize,
    pub undecided: usize,
    pub tests: Vec<TestOutcome>,
    pub coverage: Coverage,
    /// The tests that the snapshot holds nothing for, and the traces in it of tests that are gone.
    #[serde(skip)]
    pub unrecorded: usize,
    #[serde(skip)]
    pub stale: usize,
    /// The snapshot's new text, if it was to be updated and has changed.
    #[serde(skip)]
    pub snapshot: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct TestOutcome {
    pub file: String,
    pub line: usize,
    pub name: Option<String>,
    pub status: Status,
    /// Why it did not pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "embed")]
    pub result: Option<Json>,
    /// The first that did not do what the snapshot says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// Of a `test` line.
    #[serde(skip)]
    pub place: Option<Place>,
    /// The `message` in full. There are none if only the trace has changed.
    #[serde(skip)]
    pub problems: Vec<Problem>,
    #[serde(skip)]
    pub change: Option<TraceChange>,
}

/// A trace that is not what its snapshot holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TraceChange {
    /// A sentence about the first difference.
    pub message: String,
    pub old: String,
    pub new: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    Passed,
    Failed,
    /// It reached a limit.
    Undecided,
}

/// The rules and table rows that the tests reach.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    pub rules: Reached,
    pub rows: Reached,
    pub unreached: Vec<Unreached>,
    #[serde(skip)]
    found: Kept<found::Coverage>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Reached {
    pub reached: usize,
    pub total: usize,
}

/// A rule that never fires, or a row of a table that is never used.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Unreached {
    pub file: String,
    pub line: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pattern: Option<String>,
}

impl Tests {
    pub(crate) fn of(tests: Vec<TestOutcome>, coverage: found::Coverage) -> Self {
        let [passed, failed, undecided] = [Status::Passed, Status::Failed, Status::Undecided]
            .map(|status| tests.iter().filter(|test| test.status == status).count());
        let (coverage, snapshot) = (Coverage::of(coverage), None);
        Self { passed, failed, undecided, tests, coverage, unrecorded: 0, stale: 0, snapshot }
    }
}

impl TestOutcome {
    /// One that has not been run, and so has failed.
    pub(crate) fn at(file: &str, line: usize) -> Self {
        let (name, message, help, result, rule, place, problems, change) = Default::default();
        let (file, status) = (file.into(), Status::Failed);
        Self { file, line, name, status, message, help, result, rule, place, problems, change }
    }

    pub(crate) fn after(self, run: &TestRun, wording: Wording) -> Self {
        let problems = run.problem.iter().flat_map(|it| Problem::all(&it.diagnostics, &it.sources));
        Self {
            status: match run.verdict {
                Verdict::Passed => Status::Passed,
                Verdict::Failed => Status::Failed,
                Verdict::Undecided => Status::Undecided,
            },
            message: run.message().map(Into::into),
            help: run.error().and_then(|it| Some(it.help.as_ref()?.worded(wording))),
            result: run.result.clone().map(Json),
            problems: problems.map(|it| it.worded(wording)).collect(),
            ..self
        }
    }
}

impl Coverage {
    /// Over several scripts. What they share is reached if the tests of any reach it.
    pub fn of_all<'a>(parts: impl IntoIterator<Item = &'a Coverage>) -> Self {
        let mut all = found::Coverage::default();
        parts.into_iter().for_each(|part| all.add(&part.found));
        Self::of(all)
    }

    pub(crate) fn of(coverage: found::Coverage) -> Self {
        let coverage = Kept::new(coverage);
        let count = |kind| {
            let items = || coverage.items().filter(move |item| item.kind == kind);
            Reached { reached: items().filter(|item| item.reached).count(), total: items().count() }
        };
        let unreached = coverage.items().filter(|item| !item.reached).map(|item| Unreached {
            file: item.file.clone(),
            line: item.line,
            rule: (item.kind == ItemKind::Rule).then(|| item.name.clone()),
            table: (item.kind == ItemKind::Row).then(|| item.name.clone()),
            pattern: item.pattern.clone(),
        });
        Coverage {
            rules: count(ItemKind::Rule),
            rows: count(ItemKind::Row),
            unreached: unreached.collect(),
            found: coverage.clone(),
        }
    }
}
