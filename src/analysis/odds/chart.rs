//! Odds as a picture: a histogram, or a plot of how they move with a param.

use std::collections::{BTreeMap, BTreeSet};

use unicode_width::UnicodeWidthStr;

use super::histogram::{Bar, labels, percent, short};
use super::svg::{CHARACTER, FAINT, INK, MARGIN, MISHAP, Picture, SERIES, TOP, WIDTH};
use super::{Ending, Odds};
use crate::engine::Program;
use crate::number::Number;

const HEIGHT: f64 = 420.0;
const BOTTOM: f64 = HEIGHT - 56.0;
const ROW: f64 = 24.0;

/// The columns that a result's label may take.
const LABEL: usize = 32;

/// The odds with one value of the param that is swept.
pub struct Point {
    /// As the user wrote it.
    pub value: String,
    pub program: Program,
    pub odds: Odds,
}

pub fn svg(title: &str, program: &Program, odds: &Odds) -> String {
    let (bars, mut subtitle) = (odds.bars(program), odds.method_words());
    if let (Some(spread), Some([low, median, high])) =
        (odds.spread(), odds.quantiles([0.05, 0.5, 0.95]))
    {
        let [low, median, high] = [low, median, high].map(short);
        subtitle += &format!(
            " · mean {} · median {median} · 5th to 95th percentile {low} to {high}",
            spread.mean_words()
        );
        return columns(Picture::new(HEIGHT, title, &subtitle), &bars);
    }
    rows(Picture::new(TOP + ROW * bars.len() as f64 + MARGIN, title, &subtitle), &bars)
}

fn colour(bar: &Bar) -> &'static str {
    if bar.message.is_some() { MISHAP } else { SERIES[0] }
}

fn hint(bar: &Bar) -> String {
    let message = bar.message.as_ref().map(|message| format!(" ({message})")).unwrap_or_default();
    format!("{}: {}{message}", bar.label, percent(bar.probability.value))
}

fn tallest(bars: &[Bar]) -> f64 {
    bars.iter()
        .map(|bar| bar.probability.interval.map_or(bar.probability.value, |(_, high)| high))
        .fold(0.0, f64::max)
}

fn columns(mut picture: Picture, bars: &[Bar]) -> String {
    let (left, height) = picture.scale((0.0, 100.0 * tallest(bars)), BOTTOM, WIDTH - MARGIN, "%");
    // What is no result stands apart, with space for its name.
    let mishaps = bars.iter().filter(|bar| bar.message.is_some()).count();
    let mishap_slot = (10.0 * CHARACTER).min(WIDTH / 2.0 / mishaps.max(1) as f64);
    let slot =
        (WIDTH - MARGIN - left - mishap_slot * mishaps as f64) / (bars.len() - mishaps) as f64;
    let marks = bars[..bars.len() - mishaps]
        .iter()
        .map(|bar| bar.start.as_ref().unwrap_or(&bar.label).width());
    let needed = (marks.max().unwrap_or(0) as f64 + 1.5) * CHARACTER / slot;
    let every = [1, 2, 5, 10].into_iter().find(|&every| every as f64 >= needed).unwrap_or(20);
    // Counting from the bar that starts at zero, or a round number, keeps the marks round.
    let roundness = |bar: &Bar| {
        bar.start.as_deref().map_or(0, |start| {
            if start == "0" { 99 } else { start.len() - start.trim_end_matches('0').len() }
        })
    };
    let roundest = bars
        .iter()
        .enumerate()
        .rev()
        .max_by_key(|(_, bar)| roundness(bar))
        .map_or(0, |(index, _)| index);
    let mut x = left;
    for (index, bar) in bars.iter().enumerate() {
        let own_slot = if bar.message.is_some() { mishap_slot } else { slot };
        let (middle, width, top) = (
            x + own_slot / 2.0,
            (own_slot.min(slot) * 0.88).min(90.0),
            height(100.0 * bar.probability.value),
        );
        picture.bar((middle - width / 2.0, top), (width, BOTTOM - top), colour(bar), &hint(bar));
        if let Some((low, high)) = bar.probability.interval {
            picture.line(
                &[(middle, height(100.0 * low)), (middle, height(100.0 * high))],
                INK,
                1.2,
            );
        }
        match &bar.start {
            _ if bar.message.is_some() => {
                picture.text((middle, BOTTOM + 14.0), "middle", MISHAP, &bar.label, LABEL)
            }
            _ if index % every != roundest % every => {}
            Some(start) if start.is_empty() => {}
            Some(start) if bar.label != *start => {
                picture.line(&[(x, BOTTOM), (x, BOTTOM + 4.0)], FAINT, 1.0);
                picture.text((x, BOTTOM + 14.0), "middle", INK, start, LABEL);
            }
            _ => picture.text((middle, BOTTOM + 14.0), "middle", INK, &bar.label, LABEL),
        }
        x += own_slot;
    }
    picture.line(&[(left, BOTTOM), (WIDTH - MARGIN, BOTTOM)], FAINT, 1.0);
    picture.text(((left + WIDTH - MARGIN) / 2.0, BOTTOM + 36.0), "middle", FAINT, "result", LABEL);
    picture.finish()
}

fn rows(mut picture: Picture, bars: &[Bar]) -> String {
    let widest = bars.iter().map(|bar| bar.label.width().min(LABEL + 1)).max().unwrap_or(0);
    let left = MARGIN + widest as f64 * CHARACTER + 10.0;
    let length = |share: f64| share / tallest(bars) * (WIDTH - MARGIN - left - 9.0 * CHARACTER);
    for (bar, y) in bars.iter().zip((0..).map(|row| TOP + ROW * (f64::from(row) + 0.5))) {
        picture.text((left - 10.0, y), "end", INK, &bar.label, LABEL);
        picture.bar(
            (left, y - 9.0),
            (length(bar.probability.value), 18.0),
            colour(bar),
            &hint(bar),
        );
        let (low, high) =
            bar.probability.interval.unwrap_or((bar.probability.value, bar.probability.value));
        if low < high {
            picture.line(&[(left + length(low), y), (left + length(high), y)], INK, 1.2);
        }
        picture.text(
            (left + length(high) + 6.0, y),
            "start",
            FAINT,
            &percent(bar.probability.value),
            LABEL,
        );
    }
    picture.finish()
}

/// For results that are not numbers: each outcome with its probability at every point. Where there
/// are more than `most`, the rarest results share a line.
pub fn likeliest(points: &[Point], most: usize) -> Vec<(String, Vec<f64>)> {
    let Some(first) = points.first() else { return Vec::new() };
    let results = points.iter().flat_map(|point| point.odds.results().map(|(value, _)| value));
    let results = Vec::from_iter(results.collect::<BTreeSet<_>>());
    let labels: BTreeMap<_, _> =
        results.iter().copied().zip(labels(&first.program, &results)).collect();
    let mut series = BTreeMap::<(bool, String), Vec<f64>>::new();
    for (index, Point { odds, .. }) in points.iter().enumerate() {
        for outcome in &odds.outcomes {
            let label = match &outcome.ending {
                Ending::Result(value) => (false, labels[value].clone()),
                Ending::Mishap(mishap) => (true, format!("({})", mishap.word())),
            };
            series.entry(label).or_insert_with(|| vec![0.0; points.len()])[index] +=
                outcome.probability.value;
        }
    }
    let mishaps = series.split_off(&(true, String::new()));
    let mut series: Vec<_> = series.into_iter().map(|((_, label), it)| (label, it)).collect();
    series.sort_by(|a, b| b.1.iter().sum::<f64>().total_cmp(&a.1.iter().sum()));
    if series.len() + mishaps.len() > most {
        let others = series.split_off(most.saturating_sub(mishaps.len() + 1));
        let share = |point: usize| others.iter().map(|(_, shares)| shares[point]).sum();
        series.push((format!("{} others", others.len()), (0..points.len()).map(share).collect()));
    }
    series.extend(mishaps.into_iter().map(|((_, label), it)| (label, it)));
    series
}

pub fn sweep_svg(title: &str, param: &str, points: &[Point]) -> String {
    let spreads = points.iter().map(|it| {
        Some((
            it.odds.mean.as_ref()?.value,
            it.odds.quantiles([0.05, 0.25, 0.75, 0.95])?.map(Number::to_f64),
        ))
    });
    let Some(spreads) = spreads.collect::<Option<Vec<_>>>() else {
        return sweep_of_shares(title, param, points);
    };
    let mut subtitle = "the mean result · shaded: the middle 50% and 90% of results".to_owned();
    let most_lost = points.iter().map(|it| it.odds.share_without_result()).fold(0.0, f64::max);
    if most_lost > 0.0 {
        subtitle += &format!(" · up to {} of runs have none", percent(most_lost));
    }
    let mut picture = Picture::new(HEIGHT, title, &subtitle);
    let values = spreads.iter().flat_map(|(mean, [low, .., high])| [*mean, *low, *high]);
    let range =
        values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    let (left, height) = picture.scale(range, BOTTOM, WIDTH - MARGIN, "");
    let places = param_axis(&mut picture, param, points, left, WIDTH - MARGIN);
    for (low, high) in [(0, 3), (1, 2)] {
        let edge = |which: usize| {
            places.iter().map(|&(x, at)| (x, height(spreads[at].1[which]))).collect::<Vec<_>>()
        };
        picture.band(
            &edge(low).into_iter().chain(edge(high).into_iter().rev()).collect::<Vec<_>>(),
            SERIES[0],
        );
    }
    let means: Vec<_> = places.iter().map(|&(x, at)| (x, height(spreads[at].0))).collect();
    picture.line(&means, SERIES[0], 2.0);
    for (&(x, y), &(_, at)) in means.iter().zip(&places) {
        picture.dot((x, y), SERIES[0]);
        let mean = points[at].odds.spread().map(|it| it.mean_words()).unwrap_or_default();
        if is_clear(&places, x, mean.len().max(8) as f64 * CHARACTER) {
            picture.text((x, y - 14.0), "middle", INK, &mean, LABEL);
        }
    }
    picture.finish()
}

fn sweep_of_shares(title: &str, param: &str, points: &[Point]) -> String {
    const LEGEND: usize = 18;
    let (mut picture, series) = (
        Picture::new(HEIGHT, title, "the probability of each result"),
        likeliest(points, SERIES.len()),
    );
    let right = WIDTH - MARGIN - (LEGEND + 4) as f64 * CHARACTER;
    let tallest =
        series.iter().flat_map(|(_, shares)| shares).fold(0.0, |tallest, share| share.max(tallest));
    let (left, height) = picture.scale((0.0, 100.0 * tallest), BOTTOM, right, "%");
    let places = param_axis(&mut picture, param, points, left, right);
    for (row, ((label, shares), colour)) in series.iter().zip(SERIES).enumerate() {
        let line: Vec<_> = places.iter().map(|&(x, at)| (x, height(100.0 * shares[at]))).collect();
        picture.line(&line, colour, 2.0);
        line.iter().for_each(|&point| picture.dot(point, colour));
        picture.dot((right + 18.0, TOP + ROW * row as f64), colour);
        picture.text((right + 28.0, TOP + ROW * row as f64), "start", INK, label, LEGEND);
    }
    picture.finish()
}

/// Whether no other point is nearer to `x` than this.
fn is_clear(places: &[(f64, usize)], x: f64, distance: f64) -> bool {
    places.iter().filter(|(other, _)| (other - x).abs() < distance).count() == 1
}

/// Draws the param's values, to scale if they are numbers. It gives each one's place and index,
/// from left to right.
fn param_axis(
    picture: &mut Picture,
    param: &str,
    points: &[Point],
    left: f64,
    right: f64,
) -> Vec<(f64, usize)> {
    const INSET: f64 = 32.0;
    let numbers: Option<Vec<f64>> =
        points.iter().map(|it| Number::parse(&it.value).map(Number::to_f64)).collect();
    let numbers = numbers.unwrap_or_else(|| (0..points.len()).map(|index| index as f64).collect());
    let (low, high) =
        numbers.iter().fold((f64::MAX, f64::MIN), |(low, high), &it| (low.min(it), high.max(it)));
    let along = |number: f64| if high > low { (number - low) / (high - low) } else { 0.5 };
    let mut places: Vec<(f64, usize)> = numbers
        .iter()
        .map(|&it| left + INSET + along(it) * (right - left - 2.0 * INSET))
        .zip(0..)
        .collect();
    places.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut free_from = f64::MIN;
    for &(x, at) in &places {
        let value = &points[at].value;
        let half = (value.width().min(LABEL) as f64 + 1.0) * CHARACTER / 2.0;
        picture.line(&[(x, BOTTOM), (x, BOTTOM + 4.0)], FAINT, 1.0);
        if x - half >= free_from {
            picture.text((x, BOTTOM + 14.0), "middle", INK, value, LABEL);
            free_from = x + half;
        }
    }
    picture.line(&[(left, BOTTOM), (right, BOTTOM)], FAINT, 1.0);
    picture.text(((left + right) / 2.0, BOTTOM + 36.0), "middle", FAINT, param, LABEL);
    places
}
