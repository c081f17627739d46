//! Prints problems on standard error: drawn for people, or with `--json` as one object a line.

use std::collections::BTreeMap;

use houserules::{Problem, Wording};
use serde::Serialize;

use super::{output, terminal};

pub fn warn(warnings: &[Problem]) {
    emit(&Vec::from_iter(warnings.iter().map(|it| it.clone().worded(Wording::Flags))), None);
}

/// Each by itself, for those that were found one at a time.
pub fn warn_of_each(warnings: &[Problem]) {
    warnings.chunks(1).for_each(warn);
}

/// `path` is the part of an input that they are about.
pub fn emit(problems: &[Problem], path: Option<&str>) {
    #[derive(Serialize)]
    struct Placed<'a> {
        #[serde(flatten)]
        problem: &'a Problem,
        #[serde(skip_serializing_if = "Option::is_none")]
        path: Option<&'a str>,
    }
    for (index, problem) in problems.iter().enumerate() {
        if output::json() {
            let severity = if problem.is_error() { "error" } else { "warning" };
            output::eprintln(&output::to_json(&BTreeMap::from([(
                severity,
                Placed { problem, path },
            )])));
        } else {
            let gap = if index > 0 { "\n" } else { "" };
            output::eprint(&format!("{gap}{}", problem.render(terminal::error_style())));
        }
    }
}
