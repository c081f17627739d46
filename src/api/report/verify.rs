use serde::Serialize;

use super::{embed, is_false};
use crate::analysis::search::Luck;
use crate::analysis::verify as found;
use crate::api::{Json, Problem, problem};
use crate::check::tree::RuleId;
use crate::engine::{Options, Program};
use crate::source::Wording;

/// Whether any input or draw breaks an `invariant` or `ensure`, or makes a run fail.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verification {
    pub verdict: Verdict,
    /// The runs that were not refused.
    pub cases: u64,
    pub refused: u64,
    /// By name: the smallest that fails, or else the first that reached a limit.
    #[serde(serialize_with = "embed")]
    pub input: Option<Json>,
    /// Where that case depends on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// Each counted from 0, where they are too rare to find a seed for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draws: Option<Vec<u64>>,
    /// Where every move was tried.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "embed")]
    pub moves: Option<Json>,
    /// How many were tried, where play can go round or the cases are too many to count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub states: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Problem>,
    /// Whether it counted through the cases, and took no samples.
    pub exhaustive: bool,
    /// The runs that reached a limit.
    pub undecided: u64,
    pub never_fired: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    #[serde(skip_serializing_if = "is_false")]
    pub interrupted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// Every input and every draw was tried.
    Proved,
    /// Nothing failed in the samples.
    Held,
    Failed,
    /// Nothing failed, but a run reached a limit, no input was accepted, or it was cancelled.
    Undecided,
}

/// `options` are those with which its example is run again.
pub fn of_verification(
    found: &found::Verification,
    program: &Program,
    options: &Options,
    wording: Wording,
) -> Verification {
    let (example, error) = found.example.as_ref().map(|(example, error)| (example, error)).unzip();
    let name = |&rule: &RuleId| program.script()[rule].name.clone();
    Verification {
        verdict: match found.verdict {
            found::Verdict::Proved => Verdict::Proved,
            found::Verdict::Held => Verdict::Held,
            found::Verdict::Failed => Verdict::Failed,
            found::Verdict::Undecided => Verdict::Undecided,
        },
        cases: found.cases,
        refused: found.refused,
        input: example.map(|it| Json(it.to_json(program))),
        seed: example.and_then(|it| it.telling_seed(program, options)),
        draws: example.and_then(|it| match &it.luck {
            Luck::Draws(answers) => Some(answers.clone()),
            _ => None,
        }),
        moves: example.filter(|_| found.tries_moves).map(|it| Json(it.moves.to_json())),
        states: found.states,
        error: error.map(|error| problem(error.first(), &error.sources, wording)),
        exhaustive: found.is_exhaustive,
        undecided: found.undecided,
        never_fired: found.never_fired.iter().map(name).collect(),
        help: found.advice(program).map(Into::into),
        interrupted: found.is_cancelled,
    }
}
