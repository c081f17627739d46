use serde::Serialize;

use super::odds::mean;
use super::{Mean, embed, is_false};
use crate::analysis::balance::{self as found, Axis};
use crate::api::kept::Kept;
use crate::api::{Json, Problem, Table};
use crate::engine::Program;
use crate::render::{self, Screen, Style};

/// The value of a param or input whose mean is nearest a target.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Tuning {
    /// The first of the nearest. It has no value if no run has a result.
    #[serde(flatten)]
    pub best: Trial,
    /// Whether its mean is near the target: within a twentieth of it, unless `within` is set.
    pub near: bool,
    /// Whether every value was tried.
    pub exhaustive: bool,
    /// The other values that are as near.
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "embed")]
    pub ties: Vec<Json>,
    #[serde(skip_serializing_if = "is_false")]
    pub interrupted: bool,
    pub tried: Vec<Trial>,
    /// What is doubtful in the inputs, or in how the others were drawn.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Problem>,
    /// A plot of the means.
    #[serde(skip)]
    pub svg: String,
    /// Unless it is `near`: why not, in words.
    #[serde(skip)]
    pub shortfall: Option<String>,
    /// Whether it was not cancelled, and no run reached a limit.
    #[serde(skip)]
    pub is_whole: bool,
    #[serde(skip)]
    found: Kept<(found::Tuning, Axis, Program)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Trial {
    #[serde(serialize_with = "embed")]
    pub value: Option<Json>,
    #[serde(flatten)]
    pub mean: Mean,
    /// Whether its odds were worked out, and not sampled.
    pub exact: bool,
    /// The share of runs that have no result, if there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub no_result: Option<f64>,
}

impl Tuning {
    /// The nearest value, among its neighbours.
    pub fn render(&self, style: Style) -> String {
        let (tuning, axis, program) = &*self.found;
        Screen::written(style, |out| render::tune::words(out, program, axis, tuning))
    }

    /// A row for each value that was tried.
    pub fn table(&self) -> Table {
        let (tuning, axis, program) = &*self.found;
        Table::filled(|row| render::tune::rows(program, axis, tuning, row))
    }

    pub(crate) fn of(
        tuning: found::Tuning,
        axis: Axis,
        program: Program,
        title: &str,
        warnings: Vec<Problem>,
    ) -> Self {
        let value = |trial: &found::Trial| Json(axis.json(trial.index));
        let trial = |trial: &found::Trial| Trial {
            value: Some(value(trial)),
            mean: mean(Some(&trial.summary)),
            exact: trial.is_exact,
            no_result: Some(trial.lost).filter(|&lost| lost > 0.0),
        };
        Tuning {
            best: tuning.best().map(trial).unwrap_or_default(),
            near: tuning.is_near,
            exhaustive: tuning.is_exhaustive,
            ties: tuning.nearest.iter().skip(1).map(|&at| value(&tuning.tried[at])).collect(),
            interrupted: tuning.sweep.is_cancelled(),
            tried: tuning.tried.iter().map(trial).collect(),
            warnings,
            svg: found::chart::tuning_svg(title, &program, &axis, &tuning),
            shortfall: (!tuning.is_near).then(|| render::tune::shortfall(&axis, &tuning)),
            is_whole: tuning.sweep.is_whole(),
            found: Kept::new((tuning, axis, program)),
        }
    }
}
