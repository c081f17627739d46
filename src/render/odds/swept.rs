//! The odds of several points as people read them: a line for each, or a grid.

use crate::analysis::balance::chart::Side;
use crate::analysis::balance::{Point, Survey, likeliest};
use crate::analysis::odds::histogram::{percent, short};
use crate::analysis::odds::{Summary, fields_of, has_mean};
use crate::engine::Program;

use super::{bar, fitted, margin, means, origins};
use crate::render::Screen;
use crate::render::columns::Align;
use crate::source::Wording;
use crate::text;

/// A sweep has a column for each outcome, and more than these would not fit a screen.
const SWEPT_OUTCOMES: usize = 10;

/// From the least mean of a grid to the greatest.
const SHADES: [char; 5] = ['·', '░', '▒', '▓', '█'];

/// Its name, and a cell for each point.
pub type Column = (String, Vec<String>);

pub fn survey(out: &mut Screen, answer: &Survey, wording: Wording) {
    let (program, points) = (&answer.program, &answer.sweep.points);
    let summaries: Vec<_> = points.iter().map(|point| point.summary(program)).collect();
    let drawn = answer.sweep.odds().next().filter(|_| answer.rows.is_some());
    let drawn = drawn.map(|odds| origins(program, odds)).unwrap_or_default();
    match &answer.sides[..] {
        [down, across] if has_mean(program.result_type()) => {
            let caveats = [answer.sweep.caveats(program), drawn].concat().join("; ");
            let headline =
                format!("the mean by {} (down) and {} (across); {caveats}", down.name, across.name);
            out.line(&text::safe(&headline));
            grid(out, [down, across], points, &summaries);
        }
        _ => {
            if !drawn.is_empty() {
                out.line(&drawn.join("; "));
            }
            lines(out, answer, &summaries);
        }
    }
    for of_row in points.chunk_by(|a, b| a.row == b.row) {
        let error = of_row.iter().find_map(|point| point.odds.as_ref().err());
        if let (Some(error), Some((rows, row))) = (error, answer.rows.as_ref().zip(of_row[0].row)) {
            let help = error
                .first()
                .help
                .as_ref()
                .map(|help| format!("; {}", help.worded(wording)))
                .unwrap_or_default();
            let words = format!("line {}: {}{help}", rows.all[row].line, error.first().message);
            out.line(&text::safe(&words));
        }
    }
}

fn mean_of(summary: &Option<Summary>) -> Option<f64> {
    Some(summary.as_ref()?.mean.as_ref()?.value)
}

fn grid(
    out: &mut Screen,
    [down, across]: [&Side; 2],
    points: &[Point],
    summaries: &[Option<Summary>],
) {
    let all = || summaries.iter().filter_map(mean_of);
    let (least, greatest) = (all().fold(f64::MAX, f64::min), all().fold(f64::MIN, f64::max));
    let blank = |label| [vec![label], vec![String::new(); across.labels.len()]].concat();
    let mut rows: Vec<Vec<String>> = fitted(down.labels.iter()).into_iter().map(blank).collect();
    for (point, summary) in points.iter().zip(summaries) {
        let at: Vec<usize> = point.row.iter().chain(&point.at).copied().collect();
        rows[at[0]][at[1] + 1] =
            summary.as_ref().zip(mean_of(summary)).map_or("-".into(), |(it, mean)| {
                let share = (mean - least) / (greatest - least).max(f64::MIN_POSITIVE);
                let shade = SHADES[((share * SHADES.len() as f64) as usize).min(SHADES.len() - 1)];
                let half = |half| {
                    if it.is_share { format!(" ± {}", percent(half)) } else { margin(half) }
                };
                format!("{}{} {shade}", it.short_words(), it.margin().map(half).unwrap_or_default())
            });
    }
    rows.retain(|row| row[1..].iter().any(|cell| !cell.is_empty()));
    // Each name stands over its figures, and not over their shades.
    let names: Vec<String> =
        fitted(across.labels.iter()).iter().map(|it| format!("{it}  ")).collect();
    let mut header = vec![(down.name.as_str(), Align::Left)];
    header.extend(names.iter().map(|name| (name.as_str(), Align::Right)));
    out.table(&header, &rows);
}

/// The columns that `columns` makes for each field of a record that has a mean.
pub fn field_columns(
    program: &Program,
    points: &[Point],
    columns: impl Fn(&str, &[Option<Summary>]) -> Vec<Column>,
) -> Vec<Column> {
    let (types, ty) = (&program.script().types, program.result_type());
    let fields =
        |point: &Point| point.odds.as_ref().map(|it| it.fields(types, ty)).unwrap_or_default();
    let by_point: Vec<_> = points.iter().map(fields).collect();
    let named =
        fields_of(types, ty).into_iter().enumerate().filter(|(_, field)| has_mean(&field.ty));
    let summaries = |at: usize| {
        by_point.iter().map(move |all| all.get(at).and_then(|it| it.odds.summary(&it.ty)))
    };
    named.flat_map(|(at, field)| columns(&field.name, &Vec::from_iter(summaries(at)))).collect()
}

/// The mean, and the share that is `none` if any is.
pub fn mean_columns(name: &str, summaries: &[Option<Summary>]) -> Vec<Column> {
    let mut columns = vec![(name.into(), means(summaries))];
    if summaries.iter().flatten().any(|summary| summary.none.is_some()) {
        let none = |it: &Summary| percent(it.none.as_ref().map_or(0.0, |none| none.value));
        columns.push((
            "none".into(),
            summaries.iter().map(|it| it.iter().map(none).collect()).collect(),
        ));
    }
    columns
}

/// The share of runs with no result if there are any, and how the odds were reached.
pub fn method_columns(points: &[Point], has_lost: bool) -> Vec<Column> {
    let mut columns = Vec::new();
    if has_lost
        && points.iter().flat_map(|it| &it.odds).any(|odds| odds.share_without_result() > 0.0)
    {
        let lost = |point: &Point| {
            point.odds.iter().map(|it| percent(it.share_without_result())).collect()
        };
        columns.push(("no result".into(), points.iter().map(lost).collect()));
    }
    let method = |point: &Point| match &point.odds {
        Ok(odds) => odds.method_words() + if odds.is_cancelled { ", interrupted" } else { "" },
        Err(_) => "bad row".into(),
    };
    columns.push(("odds".into(), points.iter().map(method).collect()));
    columns
}

fn lines(out: &mut Screen, answer: &Survey, summaries: &[Option<Summary>]) {
    let (program, points) = (&answer.program, &answer.sweep.points);
    let mut columns: Vec<Column> = Vec::new();
    if let Some(rows) = &answer.rows {
        let cells = |at: usize| {
            fitted(points.iter().flat_map(|it| it.row).map(|row| &rows.all[row].cells[at]))
        };
        columns.extend(rows.telling.iter().map(|at| (rows.header[*at].clone(), cells(*at))));
    }
    let names = columns.len();
    for (index, axis) in answer.axes.iter().enumerate() {
        columns
            .push((axis.name.clone(), points.iter().map(|it| axis.label(it.at[index])).collect()));
    }
    let has_means = match answer.wants_mean {
        true => has_mean(program.result_type()),
        false => answer.sweep.odds().all(|odds| odds.mean.is_some()),
    };
    let mut figures = field_columns(program, points, mean_columns);
    if has_means {
        figures = mean_columns("mean", summaries);
        for (name, share) in [("5%", 0.05), ("median", 0.5), ("95%", 0.95)] {
            let cell = |it: &Summary| it.numbers.quantiles([share]).map(|[value]| short(value));
            let cells = summaries.iter().map(|it| it.iter().filter_map(cell).collect());
            let has_spread = summaries.iter().flatten().any(|it| !it.is_share);
            figures.extend(has_spread.then(|| (name.into(), cells.collect())));
        }
    }
    // A record's outcomes follow its means, if they are few.
    let are_few = || likeliest(program, points, SWEPT_OUTCOMES + 1).len() <= SWEPT_OUTCOMES;
    let has_outcomes = figures.is_empty() || (!has_means && !answer.wants_mean && are_few());
    let methods = method_columns(points, !has_outcomes);
    if has_outcomes {
        let series = likeliest(program, points, SWEPT_OUTCOMES);
        let labels = fitted(series.iter().map(|(label, _)| label));
        let cell =
            |(point, share): (&Point, &f64)| point.odds.iter().map(|_| percent(*share)).collect();
        let cells = series.iter().map(|(_, shares)| points.iter().zip(shares).map(cell).collect());
        figures.extend(labels.into_iter().zip(cells));
    }
    columns.extend(figures.into_iter().chain(methods));
    // Bars start at zero, so they are drawn only where no mean is below it.
    let longest = summaries.iter().filter_map(mean_of).fold(0.0, f64::max);
    if has_means && longest > 0.0 && summaries.iter().filter_map(mean_of).all(|mean| mean >= 0.0) {
        let bars = summaries.iter().map(|it| bar(mean_of(it).unwrap_or(0.0) / longest / 2.0));
        columns.push((String::new(), bars.collect()));
    }
    table(out, &columns, names);
}

/// The first `names` columns hold text, as does one with no name. The others hold figures.
pub fn table(out: &mut Screen, columns: &[Column], names: usize) {
    let align = |at: usize, name: &str| {
        if at < names || name.is_empty() { Align::Left } else { Align::Right }
    };
    let header: Vec<_> = columns
        .iter()
        .enumerate()
        .map(|(at, (name, _))| (name.as_str(), align(at, name)))
        .collect();
    let count = columns.first().map_or(0, |(_, cells)| cells.len());
    let rows = (0..count).map(|row| columns.iter().map(|(_, cells)| cells[row].clone()).collect());
    out.table(&header, &Vec::from_iter(rows));
}
