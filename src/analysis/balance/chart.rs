//! Sweeps and tunings as pictures: lines over one axis, bars for rows, and a heat map for two.

use super::{Axis, Question, Sweep, Tuning, likeliest};
use crate::analysis::chart::{
    BOTTOM, CHARACTER, FAINT, GRID, HEIGHT, INK, LABEL, MARGIN, MISHAP, Picture, ROW, RowBar,
    SERIES, Scale, TOP, WIDTH, widest,
};
use crate::analysis::odds::{Summary, has_mean};
use crate::engine::Program;
use crate::number::Number;
use crate::source::{Help, Setting};
use crate::types::Type;

/// With more points than this, dots would hide the line.
const MOST_DOTS: usize = 120;

/// From the least mean of a heat map to the greatest. They darken evenly, so they also read in grey.
const HEAT: [[f64; 3]; 4] =
    [[247., 251., 240.], [161., 214., 190.], [53., 151., 190.], [12., 54., 110.]];

/// One direction of a grid: the rows of a file, or the values of an axis.
pub struct Side {
    pub name: String,
    pub labels: Vec<String>,
}

impl Side {
    pub fn of(axis: &Axis) -> Self {
        Self {
            name: axis.name.clone(),
            labels: (0..axis.count()).map(|at| axis.label(at)).collect(),
        }
    }
}

/// Why a question's answer cannot be one picture, and what to do about it.
pub fn obstacle(question: &Question) -> Option<(&'static str, Help)> {
    match question.axes.len() + usize::from(question.rows.is_some()) {
        3.. => Some((
            "a picture has room for two directions, and this has three",
            "sweep only one param beside the rows".into(),
        )),
        sides
            if (sides == 2 || question.rows.is_some())
                && !has_mean(question.program.result_type()) =>
        {
            Some((
                "this picture needs a mean, and the result has none",
                Help::from("say which number or condition to draw, like ")
                    .setting_to(Setting::Of, "result.score"),
            ))
        }
        _ => None,
    }
}

/// `sides` are the rows, if there are any, and then the axes.
pub fn sweep_svg(title: &str, question: &Question, sides: &[Side], sweep: &Sweep) -> String {
    let program = question.program;
    let summaries: Vec<_> = sweep.points.iter().map(|point| point.summary(program)).collect();
    let subtitle = subtitle(program, sweep);
    let labels = |side: &Side| -> Vec<String> {
        sweep
            .points
            .iter()
            .map(|it| side.labels[it.row.unwrap_or_else(|| it.at[0])].clone())
            .collect()
    };
    let has_means = match question.wants_mean() {
        true => has_mean(program.result_type()),
        false => sweep.odds().all(|odds| odds.mean.is_some()),
    };
    match sides {
        [down, across, ..] => {
            let places =
                sweep.points.iter().map(|it| Vec::from_iter(it.row.iter().chain(&it.at).copied()));
            let cells =
                places.zip(&summaries).map(|(at, summary)| ((at[0], at[1]), summary.as_ref()));
            heat_map(title, &subtitle, [down, across], &Vec::from_iter(cells))
        }
        [rows] if question.rows.is_some() => {
            let bars =
                labels(rows).into_iter().zip(&summaries).map(|(label, it)| bar(label, it.as_ref()));
            Picture::of_rows(title, &subtitle, &Vec::from_iter(bars))
        }
        [side] if has_means => {
            let points = labels(side).into_iter().zip(&summaries);
            let points: Vec<_> = points.map(|(label, summary)| (label, summary.as_ref())).collect();
            means(title, subtitle, &side.name, &points, None)
        }
        [side] => shares(
            title,
            &side.name,
            &labels(side),
            &likeliest(program, &sweep.points, SERIES.len()),
        ),
        [] => String::new(),
    }
}

pub fn tuning_svg(title: &str, program: &Program, axis: &Axis, tuning: &Tuning) -> String {
    let points = tuning.tried.iter().map(|trial| (axis.label(trial.index), Some(&trial.summary)));
    let aim = (tuning.target.mean, tuning.nearest.first().copied());
    means(title, subtitle(program, &tuning.sweep), &axis.name, &Vec::from_iter(points), Some(aim))
}

fn subtitle(program: &Program, sweep: &Sweep) -> String {
    let what = match (program.measure(), *program.result_type().present() == Type::Bool) {
        (Some(measure), true) => format!("how often {measure}"),
        (Some(measure), false) => format!("the mean of {measure}"),
        (None, true) => "how often the result is true".into(),
        (None, false) => "the mean result".into(),
    };
    format!("{what} · {}", sweep.caveats(program).join(" · "))
}

fn mean_of(summary: Option<&Summary>) -> Option<f64> {
    Some(summary?.mean.as_ref()?.value)
}

/// The mean with its interval, for a hint.
fn in_full(summary: Option<&Summary>) -> String {
    let Some((summary, mean)) = summary.and_then(|it| Some((it, it.mean.as_ref()?))) else {
        return "no mean".into();
    };
    let interval = mean.interval.map(|(low, high)| format!(" ({low:.4} to {high:.4})"));
    summary.short_words() + &interval.unwrap_or_default()
}

fn bar(label: String, summary: Option<&Summary>) -> RowBar {
    let mean = summary.and_then(|it| it.mean.as_ref());
    RowBar {
        hint: format!("{label}: {}", in_full(summary)),
        label,
        value: mean.map_or(0.0, |mean| mean.value),
        interval: mean.and_then(|mean| mean.interval),
        figure: summary.filter(|_| mean.is_some()).map_or("no mean".into(), Summary::short_words),
        colour: SERIES[0],
    }
}

/// The mean over one axis. An `aim` is a target, and the point that is nearest to it.
fn means(
    title: &str,
    mut subtitle: String,
    name: &str,
    points: &[(String, Option<&Summary>)],
    aim: Option<(Number, Option<usize>)>,
) -> String {
    let is_share = points.iter().any(|(_, summary)| summary.is_some_and(|it| it.is_share));
    let (factor, unit) = if is_share { (100.0, "%") } else { (1.0, "") };
    let has_spread = !is_share && aim.is_none();
    // By point: the ends of each band round its mean, the widest first.
    let bands = points.iter().map(|(_, summary)| {
        let (summary, mean) = summary.and_then(|it| Some((it, it.mean.as_ref()?)))?;
        let spread = summary.numbers.quantiles([0.05, 0.95, 0.25, 0.75]).filter(|_| has_spread);
        Some(match spread.map(|ends| ends.map(Number::to_f64)) {
            Some([a, b, c, d]) => vec![(a, b), (c, d)],
            None => vec![mean.interval.unwrap_or((mean.value, mean.value))],
        })
    });
    let bands: Vec<Vec<(f64, f64)>> = bands.map(Option::unwrap_or_default).collect();
    if has_spread {
        subtitle += " · shaded: the middle 50% and 90%";
    } else if bands.iter().flatten().any(|(low, high)| low < high) {
        subtitle += " · shaded: 95% confidence";
    }
    let mut picture = Picture::new((WIDTH, HEIGHT), title, &subtitle);
    let (target, right) = (aim.map(|(target, _)| target.to_f64()), WIDTH - MARGIN);
    let ends = bands.iter().flatten().flat_map(|ends| <[f64; 2]>::from(*ends));
    let values = points.iter().filter_map(|(_, it)| mean_of(*it)).chain(ends).chain(target);
    let scale = Scale::of(values.map(|value| factor * value));
    let (left, up) = picture.scale_up(scale, (MARGIN, right), (BOTTOM, TOP), unit);
    let height = |value: f64| up.place(factor * value);
    let labels: Vec<String> = points.iter().map(|(label, _)| label.clone()).collect();
    let places = along(&mut picture, name, &labels, (left, right));
    if let Some(target) = target {
        picture.line(&[(left, height(target)), (right, height(target))], MISHAP, 1.2);
        picture.text((right, height(target) - 10.0), "end", MISHAP, "target", LABEL);
    }
    // A point with no mean breaks the line.
    for stretch in places.split(|(_, at)| bands[*at].is_empty()) {
        for band in 0..2 {
            let edges = stretch.iter().filter_map(|&(x, at)| Some((x, *bands[at].get(band)?)));
            let edges: Vec<_> =
                edges.map(|(x, (low, high))| (x, height(low), height(high))).collect();
            if edges.iter().any(|(_, low, high)| low != high) {
                picture.band(&edges, SERIES[0]);
            }
        }
        let line = stretch.iter().filter_map(|&(x, at)| Some((x, height(mean_of(points[at].1)?))));
        picture.line(&Vec::from_iter(line), SERIES[0], 2.0);
    }
    for &(x, at) in &places {
        let ((label, Some(summary)), Some(mean)) = (&points[at], mean_of(points[at].1)) else {
            continue;
        };
        let (y, words) = (height(mean), summary.short_words());
        let hint = format!("{name} = {label}: {}", in_full(Some(summary)));
        if aim.is_some_and(|(_, best)| best == Some(at)) {
            picture.dot((x, y), 5.5, MISHAP, &hint);
            // The words go above the line, on the side to which it falls.
            let mean_at = |at: Option<usize>| mean_of(points.get(at?)?.1);
            let (before, after) = (mean_at(at.checked_sub(1)), mean_at(Some(at + 1)));
            let words = format!("{name} = {label}: {words}");
            let falls = after.unwrap_or(mean) <= before.unwrap_or(mean);
            let room = widest([&words]) + 10.0;
            let is_after = if falls { x + room < right } else { x - room < left };
            let (dx, anchor) = if is_after { (8.0, "start") } else { (-8.0, "end") };
            picture.text(
                (x + dx, y.min(target.map_or(y, height).max(y - 24.0)) - 12.0),
                anchor,
                INK,
                &words,
                60,
            );
        } else if places.len() <= MOST_DOTS {
            picture.dot((x, y), if aim.is_some() { 2.5 } else { 3.5 }, SERIES[0], &hint);
            let room = words.len().max(8) as f64 * CHARACTER;
            if aim.is_none()
                && places.iter().filter(|(other, _)| (other - x).abs() < room).count() == 1
            {
                picture.text((x, y - 14.0), "middle", INK, &words, LABEL);
            }
        }
    }
    picture.finish()
}

/// A line for each result, over one axis.
fn shares(title: &str, name: &str, labels: &[String], series: &[(String, Vec<f64>)]) -> String {
    const LEGEND: usize = 18;
    let mut picture = Picture::new((WIDTH, HEIGHT), title, "the probability of each result");
    let right = WIDTH - MARGIN - (LEGEND + 4) as f64 * CHARACTER;
    let all = series.iter().flat_map(|(_, shares)| shares).map(|share| 100.0 * share);
    let (left, up) =
        picture.scale_up(Scale::of(all.chain([0.0])), (MARGIN, right), (BOTTOM, TOP), "%");
    let places = along(&mut picture, name, labels, (left, right));
    for (row, ((label, shares), colour)) in series.iter().zip(SERIES).enumerate() {
        let line: Vec<_> =
            places.iter().map(|&(x, at)| (x, up.place(100.0 * shares[at]))).collect();
        picture.line(&line, colour, 2.0);
        for point in line.iter().filter(|_| line.len() <= MOST_DOTS) {
            picture.dot(*point, 3.5, colour, label);
        }
        picture.dot((right + 18.0, TOP + ROW * row as f64), 3.5, colour, label);
        picture.text((right + 28.0, TOP + ROW * row as f64), "start", INK, label, LEGEND);
    }
    picture.finish()
}

/// Draws the values along the bottom, to scale if they are numbers. It gives each one's place and
/// index, from left to right.
fn along(
    picture: &mut Picture,
    name: &str,
    labels: &[String],
    (left, right): (f64, f64),
) -> Vec<(f64, usize)> {
    const INSET: f64 = 32.0;
    const MOST_NAMED: usize = 12;
    let numbers: Option<Vec<f64>> =
        labels.iter().map(|it| Number::parse(it).map(Number::to_f64)).collect();
    let has_round_marks = numbers.is_some() && labels.len() > MOST_NAMED;
    let numbers = numbers.unwrap_or_else(|| (0..labels.len()).map(|index| index as f64).collect());
    let from = if labels.len() == 1 { (left + right) / 2.0 } else { left + INSET };
    let axis = Scale::of(numbers.iter().copied()).between(from, right - INSET);
    let mut places: Vec<(f64, usize)> = numbers.iter().map(|it| axis.place(*it)).zip(0..).collect();
    places.sort_by(|a, b| a.0.total_cmp(&b.0));
    let named = || places.iter().map(|&(x, at)| (x, labels[at].clone())).collect();
    picture.scale_along(
        name,
        &if has_round_marks { axis.marks() } else { named() },
        (left, right),
        BOTTOM,
    );
    places
}

type Cell<'a> = ((usize, usize), Option<&'a Summary>);

fn heat_map(title: &str, subtitle: &str, [down, across]: [&Side; 2], cells: &[Cell]) -> String {
    const LEGEND_STEPS: usize = 40;
    let (rows, columns) = (down.labels.len() as f64, across.labels.len() as f64);
    let words = |summary: Option<&Summary>| summary.map(Summary::short_words).unwrap_or_default();
    let (top, left) = (TOP + 14.0, MARGIN + widest(down.labels.iter().chain([&down.name])) + 10.0);
    let width = ((WIDTH - MARGIN - left) / columns).min(120.0);
    // The names of a file's rows must all be read; an axis's numbers need not.
    let least_height =
        if down.labels.iter().all(|it| Number::parse(it).is_some()) { 2.0 } else { 18.0 };
    let height = (480.0 / rows).clamp(least_height, 44.0);
    let (right, bottom) = (left + width * columns, top + height * rows);
    let mut picture = Picture::new((WIDTH, bottom + 88.0), title, subtitle);
    let with_mean = || cells.iter().filter_map(|(_, summary)| Some((mean_of(*summary)?, *summary)));
    let scale = Scale::of(with_mean().map(|(mean, _)| mean)).between(0.0, 1.0);
    let has_room = height >= 16.0 && widest(cells.iter().map(|(_, it)| words(*it))) + 4.0 <= width;
    let gap = if width.min(height) >= 12.0 { 1.0 } else { 0.0 };
    for &((row, column), summary) in cells {
        let (x, y) = (left + width * column as f64, top + height * row as f64);
        let share = mean_of(summary).map(|mean| scale.place(mean));
        let (a, b) = (&down.labels[row], &across.labels[column]);
        let hint = format!("{} = {a}, {} = {b}: {}", down.name, across.name, in_full(summary));
        picture.bar((x, y), (width - gap, height - gap), &share.map_or(GRID.into(), heat), &hint);
        if has_room {
            let ink = if share > Some(0.68) { "#fff" } else { INK };
            let words = if share.is_some() { words(summary) } else { "–".into() };
            picture.text((x + width / 2.0, y + height / 2.0), "middle", ink, &words, LABEL);
        }
    }
    picture.text((left - 10.0, top - 12.0), "end", FAINT, &down.name, LABEL);
    for (row, label) in down.labels.iter().enumerate().step_by(libm::ceil(16.0 / height) as usize) {
        picture.text((left - 10.0, top + height * (row as f64 + 0.5)), "end", INK, label, LABEL);
    }
    let marks = across
        .labels
        .iter()
        .enumerate()
        .map(|(at, it)| (left + width * (at as f64 + 0.5), it.clone()));
    picture.scale_along(&across.name, &Vec::from_iter(marks), (left, right), bottom);
    let by_mean = |a: &(f64, _), b: &(f64, _)| a.0.total_cmp(&b.0);
    if let Some((least, greatest)) = with_mean().min_by(by_mean).zip(with_mean().max_by(by_mean)) {
        let (middle, y) = (((left + right) / 2.0).max(220.0), bottom + 62.0);
        for step in 0..LEGEND_STEPS {
            let colour = heat(step as f64 / (LEGEND_STEPS - 1) as f64);
            picture.line(
                &[step, step + 1].map(|it| (middle - 100.0 + 5.0 * it as f64, y)),
                &colour,
                10.0,
            );
        }
        picture.text((middle - 108.0, y), "end", FAINT, &words(least.1), LABEL);
        picture.text((middle + 108.0, y), "start", FAINT, &words(greatest.1), LABEL);
    }
    picture.finish()
}

/// The colour at this share of the way from the least to the greatest.
fn heat(share: f64) -> String {
    let along = share.clamp(0.0, 1.0) * (HEAT.len() - 1) as f64;
    let below = (along as usize).min(HEAT.len() - 2);
    let channel = |at: usize| {
        let (from, to) = (HEAT[below][at], HEAT[below + 1][at]);
        libm::round(from + (to - from) * (along - below as f64)) as u8
    };
    format!("#{:02x}{:02x}{:02x}", channel(0), channel(1), channel(2))
}
