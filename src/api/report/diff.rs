use serde::Serialize;

use super::{embed, is_false};
use crate::analysis::diff::{self as found, Shift};
use crate::api::Json;

/// On which inputs two versions disagree, how often, and by how much.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    pub verdict: Agreement,
    pub cases: u64,
    pub different: u64,
    /// By name: the smallest on which they differ.
    #[serde(serialize_with = "embed")]
    pub input: Option<Json>,
    /// What each side makes of it: a result, or `{"error": {code, message}}`.
    #[serde(serialize_with = "embed")]
    pub left: Option<Json>,
    #[serde(serialize_with = "embed")]
    pub right: Option<Json>,
    /// Unless it is 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// The first that does something else on that input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// Whether every case was tried.
    pub exhaustive: bool,
    /// These three count cases that were left out.
    pub refused: u64,
    pub undecided: u64,
    pub failed: u64,
    /// How far the second result is above the first, where both are numbers and differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_shift: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "embed")]
    pub greatest_shift: Option<Json>,
    /// Where the result is a `Bool` or a record.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Part>,
    #[serde(skip_serializing_if = "is_false")]
    pub interrupted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Agreement {
    /// Every input and every draw was tried.
    Same,
    #[serde(rename = "none found")]
    NoneFound,
    Different,
}

/// How a `Bool` result, or one field of a record, differed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Part {
    /// Like `position.x`, or `result` for the whole.
    pub part: String,
    pub different: u64,
    /// The cases in which the second is higher. `true` is higher than `false`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub higher: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lower: Option<u64>,
    /// Where they differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_shift: Option<f64>,
    /// Over all cases.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overall_shift: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "embed")]
    pub greatest_shift: Option<Json>,
}

fn figure(shift: Option<Shift>, of: fn(Shift) -> f64) -> Option<f64> {
    shift.map(of).filter(|it| it.is_finite())
}

fn greatest(shift: Option<Shift>) -> Option<Json> {
    shift.map(|it| Json(it.greatest.to_string()))
}

pub fn of_comparison(found: &found::Comparison) -> Comparison {
    let smallest = found.smallest.as_ref();
    let part = |it: &found::Part| Part {
        part: it.name.clone(),
        different: it.changes,
        higher: it.shift.map(|it| it.rises),
        lower: it.shift.map(|it| it.falls),
        mean_shift: figure(it.shift, |it| it.mean),
        overall_shift: figure(it.shift, |it| it.mean_overall),
        greatest_shift: greatest(it.shift),
    };
    Comparison {
        verdict: match found.verdict {
            found::Verdict::Same => Agreement::Same,
            found::Verdict::NoneFound => Agreement::NoneFound,
            found::Verdict::Different => Agreement::Different,
        },
        cases: found.cases,
        different: found.different,
        input: smallest.map(|it| Json(it.example.to_json(&it.program))),
        left: smallest.map(|it| Json(it.left.to_json())),
        right: smallest.map(|it| Json(it.right.to_json())),
        seed: smallest.and_then(|it| it.example.seed()).filter(|&seed| seed != 0),
        rule: smallest.and_then(|it| it.parting.as_ref()?.rule.clone()),
        exhaustive: found.is_exhaustive,
        refused: found.refused,
        undecided: found.undecided,
        failed: found.failed,
        mean_shift: figure(found.shift, |it| it.mean),
        greatest_shift: greatest(found.shift),
        parts: found.parts.iter().map(part).collect(),
        interrupted: found.is_cancelled,
    }
}
