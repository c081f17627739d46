use serde::Serialize;

use super::{embed, is_false};
use crate::analysis::solve::{Report, lack, value_json};
use crate::api::kept::Kept;
use crate::api::{Error, Json, Problem, Table};
use crate::engine::Program;
use crate::engine::solve::Valuation;
use crate::render::{self, Screen, Style};

/// The value of a game under best play.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Solution {
    /// A number, with a `Bool` as 0 or 1. A goal that has no mean gives its own value.
    #[serde(serialize_with = "embed")]
    pub value: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exact: Option<String>,
    /// A proved bound on how far `value` is from the true value. An estimate has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<f64>,
    #[serde(skip_serializing_if = "is_false")]
    pub estimate: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub playouts: Option<u64>,
    pub states: u64,
    /// That of the first open choice, unless a draw comes before it. So are the next two.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "embed")]
    pub player: Option<Json>,
    /// The chooser's best first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moves: Option<Vec<MoveValue>>,
    /// What is doubtful in the inputs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Problem>,
    /// If it was [asked for](crate::Study::policy): a row for each choice that best play can come to.
    #[serde(skip)]
    pub policy: Option<Result<Table, Error>>,
    /// With the playouts that were asked for.
    #[serde(skip)]
    found: Kept<(Report, Program, Option<u64>)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MoveValue {
    #[serde(rename = "move", serialize_with = "embed")]
    pub choice: Json,
    #[serde(serialize_with = "embed")]
    pub value: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exact: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub playouts: Option<u64>,
    /// Why it has no value: `refused`, `endless`, `undecided` or `untried`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<&'static str>,
}

fn exact(value: &Valuation) -> Option<String> {
    let Valuation::Mean { exact, .. } = value else { return None };
    exact.as_ref().map(ToString::to_string)
}

impl Solution {
    pub fn render(&self, style: Style) -> String {
        let (report, program, asked) = &*self.found;
        Screen::written(style, |out| render::solve::solution(out, program, report, *asked))
    }

    pub(crate) fn with(self, policy: Option<Result<Table, Error>>, warnings: Vec<Problem>) -> Self {
        Self { policy, warnings, ..self }
    }

    pub(crate) fn of(report: Report, program: &Program, asked: Option<u64>) -> Self {
        let Report { solution, playouts } = &report;
        let (script, choice) = (program.script(), solution.moves.as_ref().map(|it| &it.0));
        let moves = solution.moves.as_ref().map(|(choice, moves)| {
            Vec::from_iter(moves.iter().map(|it| MoveValue {
                choice: Json(choice.to_json(program, it.answer)),
                value: value_json(&it.value, program).map(Json),
                exact: exact(&it.value),
                playouts: it.playouts,
                why: lack(it),
            }))
        });
        let player = choice.and_then(|choice| choice.player.as_ref());
        Solution {
            value: value_json(&solution.value, program).map(Json),
            exact: exact(&solution.value),
            error: match solution.value {
                _ if playouts.is_some() => None,
                Valuation::Mean { error, .. } => Some(error).filter(|it| it.is_finite()),
                _ => Some(0.0),
            },
            estimate: playouts.is_some(),
            playouts: *playouts,
            states: solution.states as u64,
            rule: choice.map(|choice| script[choice.rule].name.clone()),
            player: player.map(|it| Json(script.types.to_json(&it.value, &it.ty))),
            moves,
            warnings: Vec::new(),
            policy: None,
            found: Kept::new((report, program.clone(), asked)),
        }
    }
}
