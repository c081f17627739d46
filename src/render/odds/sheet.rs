//! Odds as a table for a spreadsheet. Every figure is a decimal, since it would take `1/6` for a date.

use crate::analysis::balance::{Point, Survey, likeliest};
use crate::analysis::json::double;
use crate::analysis::odds::{Ending, Estimate, Method, Odds, Summary, has_mean};
use crate::data::sheet::write::Spread;
use crate::engine::Program;
use crate::types::Value;

use super::swept::{Column, field_columns};
use crate::render::columns::apart_from_answers;

/// Results that have no mean get a column each, up to this many.
const MOST_OUTCOMES: usize = 200;

type Rows<'a> = &'a mut dyn FnMut(Vec<String>);

/// A row for each outcome.
pub fn outcomes(program: &Program, odds: &Odds, row: Rows) {
    let types = &program.script().types;
    let spread = Spread::new(types, program.result_type(), "result");
    let mut own = vec!["probability".to_owned()];
    if matches!(odds.method, Method::Sampled { .. }) {
        own.extend(["low".into(), "high".into()]);
    }
    let unexplored =
        if let Method::Exact { unexplored } = &odds.method { unexplored.as_ref() } else { None };
    let has_errors = unexplored.is_some() || odds.results().count() < odds.outcomes.len();
    own.extend(has_errors.then(|| "error".into()));
    let renamed = |name: String| if own.contains(&name) { format!("result.{name}") } else { name };
    row(spread.names().map(renamed).chain(own.clone()).collect());
    let mut line = |value: &Value, probability: &Estimate, error: String| {
        let interval = probability.interval.into_iter().flat_map(<[f64; 2]>::from);
        let figures = [probability.value].into_iter().chain(interval).map(double);
        row(spread.cells(types, value).chain(figures).chain(has_errors.then_some(error)).collect());
    };
    for outcome in &odds.outcomes {
        match &outcome.ending {
            Ending::Result(value) => line(value, &outcome.probability, String::new()),
            Ending::Mishap(it) => {
                line(&Value::None, &outcome.probability, format!("{}: {}", it.word(), it.message))
            }
        }
    }
    unexplored.into_iter().for_each(|rest| line(&Value::None, rest, "unexplored".into()));
}

/// A row for each point.
pub fn points(answer: &Survey, row: Rows) {
    let (program, points) = (&answer.program, &answer.sweep.points);
    let mut figures = mean_columns(program, points);
    figures.extend(field_columns(program, points, |name, summaries| {
        let mut columns = with_intervals(summaries);
        columns.iter_mut().for_each(|column| column.0.insert_str(0, &format!("{name}.")));
        columns
    }));
    if figures.is_empty() {
        let shares = likeliest(program, points, MOST_OUTCOMES).into_iter();
        figures.extend(shares.map(|(name, shares)| {
            let cell =
                |(point, share): (&Point, f64)| point.odds.iter().map(|_| double(share)).collect();
            (name, points.iter().zip(shares).map(cell).collect())
        }));
    }
    figures.extend(method_columns(points));
    let mut header = answer.rows.as_ref().map(|rows| rows.header.clone()).unwrap_or_default();
    let own: Vec<String> = figures.iter().map(|(name, _)| name.clone()).collect();
    let axes: Vec<String> = answer.axes.iter().map(|axis| axis.name.clone()).collect();
    header = apart_from_answers(&header, &axes);
    row([apart_from_answers(&[header, axes].concat(), &own), own].concat());
    for (index, point) in points.iter().enumerate() {
        let mut cells = answer
            .rows
            .as_ref()
            .zip(point.row)
            .map(|(rows, at)| rows.all[at].cells.clone())
            .unwrap_or_default();
        cells.extend(answer.axes.iter().zip(&point.at).map(|(axis, at)| axis.label(*at)));
        cells.extend(figures.iter().map(|(_, column)| column[index].clone()));
        row(cells);
    }
}

/// Nothing, unless the result has a mean.
pub fn mean_columns(program: &Program, points: &[Point]) -> Vec<Column> {
    if !has_mean(program.result_type()) {
        return Vec::new();
    }
    let summaries: Vec<_> = points.iter().map(|point| point.summary(program)).collect();
    let mut columns = with_intervals(&summaries);
    if summaries.iter().flatten().any(|summary| !summary.is_share) {
        for (name, share) in [("p5", 0.05), ("median", 0.5), ("p95", 0.95)] {
            let cell = |it: &Option<Summary>| {
                Some(it.as_ref()?.numbers.quantiles([share])?[0].to_string())
            };
            columns.push((
                name.into(),
                summaries.iter().map(|it| cell(it).unwrap_or_default()).collect(),
            ));
        }
    }
    columns
}

fn with_intervals(summaries: &[Option<Summary>]) -> Vec<Column> {
    let column = |name: &str, figure: fn(&Summary) -> Option<f64>| -> Column {
        let cells =
            summaries.iter().map(|it| it.as_ref().and_then(figure).map(double).unwrap_or_default());
        (name.into(), cells.collect())
    };
    let mut columns = vec![
        column("mean_low", |it| Some(it.mean.as_ref()?.interval?.0)),
        column("mean_high", |it| Some(it.mean.as_ref()?.interval?.1)),
        column("none", |it| Some(it.none.as_ref()?.value)),
    ];
    columns.retain(is_filled);
    columns.insert(0, column("mean", |it| Some(it.mean.as_ref()?.value)));
    columns
}

/// How each point's odds were reached, and what they leave out.
pub fn method_columns(points: &[Point]) -> Vec<Column> {
    let column = |name: &str, cell: fn(&Odds) -> Option<String>| -> Column {
        let cells =
            points.iter().map(|it| it.odds.as_ref().ok().and_then(cell).unwrap_or_default());
        (name.into(), cells.collect())
    };
    let errors =
        points.iter().map(|it| it.odds.as_ref().err().map(|it| it.first().message.clone()));
    let mut columns = vec![
        column("no_result", |it| {
            Some(it.share_without_result()).filter(|it| *it > 0.0).map(double)
        }),
        column("exact", |it| Some(matches!(it.method, Method::Exact { .. }).to_string())),
        column("unexplored", |it| match &it.method {
            Method::Exact { unexplored } => unexplored.as_ref().map(|rest| double(rest.value)),
            Method::Sampled { .. } => None,
        }),
        column("runs", |it| {
            if let Method::Sampled { runs } = it.method { Some(runs.to_string()) } else { None }
        }),
        ("error".into(), errors.map(Option::unwrap_or_default).collect()),
    ];
    columns.retain(is_filled);
    columns
}

fn is_filled((_, cells): &Column) -> bool {
    cells.iter().any(|cell| !cell.is_empty())
}
