use serde::Serialize;

use super::Odds;
use super::odds::Figures;
use crate::analysis::balance::{self as found, Survey};
use crate::analysis::json::{self, Raw, is_false};
use crate::api::kept::Kept;
use crate::api::{Error, Json, Problem, Table};
use crate::render::odds::{self, sheet, swept};
use crate::render::{Screen, Style};
use crate::source::Wording;

/// The odds for each row of a file, and for each value of one or two params or inputs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sweep {
    /// How many sets of odds were asked for, and how many it has. They differ if it was cancelled.
    pub planned: usize,
    pub done: usize,
    /// Whether some row could not be read.
    pub has_bad_rows: bool,
    /// Whether it was not cancelled, and no run reached a limit.
    pub is_whole: bool,
    /// What is doubtful in the inputs, or in how the others were drawn.
    pub warnings: Vec<Problem>,
    /// Empty unless a [`chart`](crate::Study::chart) was asked for.
    pub svg: String,
    survey: Kept<Survey>,
    wording: Wording,
}

/// One set of odds in a [`Sweep`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Point {
    /// That of its row.
    pub line: Option<u64>,
    /// One for each axis.
    pub values: Vec<Json>,
    /// Only a row that cannot be read has an error.
    pub odds: Result<Odds, Error>,
}

/// The points of one row, or all if there are no rows.
#[derive(Default, Serialize)]
struct Line<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    param: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    params: Option<[&'a str; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sweep: Option<Vec<Item>>,
    #[serde(flatten)]
    only: Option<Item>,
    #[serde(skip_serializing_if = "is_false")]
    interrupted: bool,
}

#[derive(Serialize)]
struct Item {
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Raw>,
    #[serde(skip_serializing_if = "Option::is_none")]
    values: Option<Vec<Raw>>,
    #[serde(flatten)]
    odds: Option<Odds>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<BadRow>,
}

#[derive(Serialize)]
struct BadRow {
    code: &'static str,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<String>,
}

impl Sweep {
    pub(crate) fn of(mut survey: Survey, warnings: Vec<Problem>, wording: Wording) -> Self {
        let sweep = &survey.sweep;
        Self {
            planned: sweep.planned,
            done: sweep.points.len(),
            has_bad_rows: sweep.points.iter().any(|point| point.odds.is_err()),
            is_whole: sweep.is_whole(),
            warnings,
            svg: std::mem::take(&mut survey.svg),
            survey: Kept::new(survey),
            wording,
        }
    }

    /// By row, then by the first axis, and then by the second.
    pub fn points(&self) -> impl Iterator<Item = Point> {
        self.survey.sweep.points.iter().map(|point| self.point(point))
    }

    fn point(&self, point: &found::Point) -> Point {
        let Survey { program, axes, rows, wants_mean, .. } = &*self.survey;
        let (program, wording) = (program.clone(), self.wording);
        Point {
            line: rows.as_ref().zip(point.row).map(|(rows, row)| rows.all[row].line),
            values: axes.iter().zip(&point.at).map(|(axis, at)| Json(axis.json(*at))).collect(),
            odds: match &point.odds {
                Ok(odds) => {
                    Ok(Odds::of(Figures { odds: odds.clone(), program, wording }, *wants_mean))
                }
                Err(error) => Err(Error::from_engine(error.clone()).worded(wording)),
            },
        }
    }

    /// As `houserules odds` prints it: a line for each point, or a grid.
    pub fn render(&self, style: Style) -> String {
        Screen::written(style, |out| match self.survey.only() {
            Some(only) => odds::odds(out, &self.survey.program, only, self.wording),
            None => swept::survey(out, &self.survey, self.wording),
        })
    }

    /// A row for each point.
    pub fn table(&self) -> Table {
        Table::filled(|row| sheet::points(&self.survey, row))
    }

    /// As the command prints it with `--json`: one object, or one for each row.
    pub fn json_lines(&self) -> impl Iterator<Item = Json> {
        let (points, has_rows) = (&self.survey.sweep.points[..], self.survey.rows.is_some());
        let by_row = points.chunk_by(|a, b| a.row == b.row);
        let lines = by_row.chain((points.is_empty() && !has_rows).then_some(points));
        lines.map(move |points| {
            let interrupted = !has_rows && self.done < self.planned;
            Json(json::of(&Line { interrupted, ..self.line(points) }))
        })
    }

    fn line(&self, points: &[found::Point]) -> Line<'_> {
        let points = Vec::from_iter(points.iter().map(|point| self.point(point)));
        let line = Line { line: points.first().and_then(|point| point.line), ..Line::default() };
        let mut items = points.into_iter().map(Item::of);
        match &self.survey.axes[..] {
            [] => Line { only: items.next(), ..line },
            [axis] => Line { param: Some(&axis.name), sweep: Some(items.collect()), ..line },
            [a, b, ..] => {
                Line { params: Some([&a.name, &b.name]), sweep: Some(items.collect()), ..line }
            }
        }
    }
}

impl Item {
    fn of(Point { values, odds, .. }: Point) -> Self {
        let mut values = Vec::from_iter(values.into_iter().map(|Json(value)| Raw(value)));
        let error = odds.as_ref().err().map(|error| {
            let Problem { code, message, help, .. } = error.problems()[0].clone();
            BadRow { code, message, help }
        });
        let value = (values.len() == 1).then(|| values.remove(0));
        Self { value, values: Some(values).filter(|all| !all.is_empty()), odds: odds.ok(), error }
    }
}
