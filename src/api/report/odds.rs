use serde::{Serialize, Serializer};

use super::{Embeds, embed, is_false};
use crate::analysis::distinct::Distinguisher;
use crate::analysis::odds::{self as found, Ending, Estimate, Method, PERCENTILES, Summary};
use crate::analysis::search::Origin;
use crate::api::kept::Kept;
use crate::api::{Json, Problem, Table};
use crate::engine::Program;
use crate::render::{self, Screen, Style};
use crate::source::Wording;
use crate::types::{Type, Types};

/// How likely each result is.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Odds {
    /// Whether they were worked out, and not sampled.
    pub exact: bool,
    /// The share of runs that exact odds did not follow to their end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unexplored: Option<Chance>,
    /// How many samples were taken.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runs: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why_sampled: Option<String>,
    /// What would make them exact.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    #[serde(flatten)]
    pub mean: Mean,
    /// Each percent with the least result that so many runs do not exceed.
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "by_percent")]
    pub percentiles: Vec<(u32, Json)>,
    /// Where the result is a record.
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "by_name")]
    pub fields: Vec<Field>,
    #[serde(skip_serializing_if = "is_false")]
    pub interrupted: bool,
    /// Results in ascending order, and then whatever else happened.
    pub outcomes: Vec<Outcome>,
    /// What is doubtful in the inputs, or in how the others were drawn.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Problem>,
    /// A histogram.
    #[serde(skip)]
    pub svg: String,
    /// The inputs that were drawn from a type whose values cannot all be equally likely.
    #[serde(skip)]
    pub arbitrary: Vec<String>,
    /// Whether it was not cancelled, and no run reached a limit.
    #[serde(skip)]
    pub is_whole: bool,
    #[serde(skip)]
    figures: Kept<Figures>,
}

pub(crate) struct Figures {
    pub odds: found::Odds,
    pub program: Program,
    pub wording: Wording,
}

/// The odds of one field of a record.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Field {
    /// Like `position.x`.
    #[serde(skip)]
    pub name: String,
    #[serde(flatten)]
    pub mean: Mean,
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "by_percent")]
    pub percentiles: Vec<(u32, Json)>,
    pub outcomes: Vec<Outcome>,
}

/// The mean of the runs that have a number.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Mean {
    #[serde(rename = "mean")]
    pub value: Option<f64>,
    #[serde(rename = "exact_mean", skip_serializing_if = "Option::is_none")]
    pub exact: Option<String>,
    /// The 95% confidence interval, from samples.
    #[serde(rename = "mean_interval", skip_serializing_if = "Option::is_none")]
    pub interval: Option<(f64, f64)>,
    /// How likely the result is to be `none`, which is left out of the mean.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub none: Option<Chance>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// There is either this or an `error`.
    #[serde(serialize_with = "embed")]
    pub result: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Mishap>,
    pub probability: Chance,
    /// The 95% confidence interval, from samples.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<(f64, f64)>,
}

/// How some runs ended without a result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Mishap {
    /// `refused`, `failed` or `undecided`.
    pub kind: &'static str,
    pub code: &'static str,
    /// That of one such run.
    pub message: String,
}

/// A probability. It is written as its fraction if it has one, and else as its number.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Chance {
    pub value: f64,
    pub exact: Option<String>,
}

impl Serialize for Chance {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match &self.exact {
            Some(exact) => out.serialize_str(exact),
            None => out.serialize_f64(self.value),
        }
    }
}

fn by_percent<S: Serializer>(all: &[(u32, Json)], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(all.iter().map(|(percent, value)| (percent.to_string(), value.embedded())))
}

fn by_name<S: Serializer>(all: &[Field], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(all.iter().map(|field| (&field.name, field)))
}

impl Odds {
    /// A summary, and bars drawn in text.
    pub fn render(&self, style: Style) -> String {
        let Figures { odds, program, wording } = &*self.figures;
        Screen::written(style, |out| render::odds::odds(out, program, odds, *wording))
    }

    /// A row for each outcome.
    pub fn table(&self) -> Table {
        Table::filled(|row| {
            render::odds::sheet::outcomes(&self.figures.program, &self.figures.odds, row)
        })
    }

    pub(crate) fn with(self, svg: String, warnings: Vec<Problem>) -> Self {
        Self { svg, warnings, ..self }
    }

    /// A `Bool` or a `T?` has a mean only if that is wanted.
    pub(crate) fn of(figures: Figures, wants_mean: bool) -> Self {
        let Figures { odds, program, wording } = &figures;
        let open = program
            .script()
            .inputs
            .iter()
            .zip(&odds.origins)
            .filter(|it| *it.1 == Origin::OpenType);
        let (types, ty) = (&program.script().types, program.result_type());
        let (unexplored, runs) = match &odds.method {
            Method::Exact { unexplored } => (unexplored.as_ref().map(chance), None),
            Method::Sampled { runs } => (None, Some(*runs)),
        };
        let obstacle = odds.obstacle.as_ref().filter(|_| runs.is_some());
        let (why_sampled, help) = obstacle.and_then(|it| it.words(program)).unzip();
        let field = |found::Field { name, ty, odds }| {
            let summary = odds.summary(&ty);
            let (mean, percentiles) = (mean(summary.as_ref()), percentiles(summary.as_ref()));
            Field { name, mean, percentiles, outcomes: outcomes(&odds, types, &ty) }
        };
        let summary = odds.summary(ty).filter(|_| wants_mean || odds.mean.is_some());
        Odds {
            exact: runs.is_none(),
            unexplored,
            runs,
            why_sampled,
            help: help.map(|help| help.worded(*wording)),
            mean: mean(summary.as_ref()),
            percentiles: percentiles(summary.as_ref()),
            fields: odds.fields(types, ty).into_iter().map(field).collect(),
            interrupted: odds.is_cancelled,
            outcomes: outcomes(odds, types, ty),
            warnings: Vec::new(),
            svg: String::new(),
            arbitrary: open.map(|(input, _)| program.script()[input.var].name.clone()).collect(),
            is_whole: !odds.is_cancelled && !odds.has_undecided(),
            figures: Kept::new(figures),
        }
    }
}

fn chance(estimate: &Estimate) -> Chance {
    Chance { value: estimate.value, exact: estimate.exact.clone() }
}

pub(super) fn mean(summary: Option<&Summary>) -> Mean {
    let mean = summary.and_then(|summary| summary.mean.as_ref());
    Mean {
        value: mean.map(|mean| mean.value),
        exact: mean.and_then(|mean| mean.exact.clone()),
        interval: mean.and_then(|mean| mean.interval),
        none: summary.and_then(|summary| summary.none.as_ref()).map(chance),
    }
}

fn percentiles(summary: Option<&Summary>) -> Vec<(u32, Json)> {
    let values = summary.filter(|it| !it.is_share).and_then(|it| it.numbers.percentiles());
    let values = values.into_iter().flatten().map(|value| Json(value.to_string()));
    PERCENTILES.into_iter().zip(values).collect()
}

fn outcomes(odds: &found::Odds, types: &Types, ty: &Type) -> Vec<Outcome> {
    let values: Vec<_> = odds.results().map(|(value, _)| value).collect();
    let written = Distinguisher::new(types, ty).write(&values, |it| types.to_json(it, ty));
    let mut results = written.into_iter().map(Json);
    let outcome = |found::Outcome { ending, probability }: &found::Outcome| {
        let (result, error) = match ending {
            Ending::Result(_) => (results.next(), None),
            Ending::Mishap(it) => {
                (None, Some(Mishap { kind: it.word(), code: it.code, message: it.message.clone() }))
            }
        };
        Outcome { result, error, probability: chance(probability), interval: probability.interval }
    };
    odds.outcomes.iter().map(outcome).collect()
}
