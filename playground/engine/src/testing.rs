//! The script's own `test` lines, and the rules that none of them reaches.

use houserules::Rules;
use houserules::report::Status;
use serde::Serialize;

use crate::problems::{Main, Range};
use crate::search::study;

#[derive(Serialize)]
pub struct Tests {
    tests: Vec<Test>,
    unreached: Vec<String>,
}

#[derive(Serialize)]
struct Test {
    name: Option<String>,
    verdict: Status,
    /// As a text of JSON.
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    range: Option<Range>,
}

pub fn run_all(rules: &Rules, main: &Main) -> Tests {
    let found = study(rules).test();
    let tests = found.tests.into_iter().map(|test| Test {
        name: test.name,
        verdict: test.status,
        result: test.result.map(|json| json.0),
        message: test.message,
        range: test.place.and_then(|place| main.range(&place)),
    });
    let unreached = found.coverage.unreached.into_iter().filter_map(|item| item.rule);
    Tests { tests: tests.collect(), unreached: unreached.collect() }
}
