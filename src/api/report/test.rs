use serde::Serialize;

use super::embed;
use crate::analysis::testing::{self as found, ItemKind, TestRun, Verdict};
use crate::api::Json;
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

/// Without a run, it is a case that could not be read.
pub fn of_test(
    (file, line, name): (String, usize, Option<&str>),
    run: Option<&TestRun>,
    wording: Wording,
) -> TestOutcome {
    let help = run.and_then(|run| run.error()?.help.as_ref());
    TestOutcome {
        file,
        line,
        name: name.map(Into::into),
        status: match run.map(|run| run.verdict) {
            Some(Verdict::Passed) => Status::Passed,
            Some(Verdict::Undecided) => Status::Undecided,
            _ => Status::Failed,
        },
        message: run.and_then(TestRun::message).map(Into::into),
        help: help.map(|help| help.worded(wording)),
        result: run.and_then(|run| run.result.clone()).map(Json),
    }
}

pub fn of_coverage(coverage: &found::Coverage) -> Coverage {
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
    }
}
