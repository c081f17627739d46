//! Odds as a histogram.

use unicode_width::UnicodeWidthStr;

use super::Odds;
use super::histogram::{Bar, percent, short};
use crate::analysis::chart::{
    BOTTOM, CHARACTER, FAINT, HEIGHT, INK, LABEL, MARGIN, MISHAP, Picture, RowBar, SERIES, Scale,
    TOP, WIDTH,
};
use crate::engine::Program;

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
        let name = program.measure().unwrap_or("result");
        return columns(Picture::new((WIDTH, HEIGHT), title, &subtitle), name, &bars);
    }
    let row = |bar: &Bar| RowBar {
        label: bar.label.clone(),
        value: bar.probability.value,
        interval: bar.probability.interval,
        figure: percent(bar.probability.value),
        colour: colour(bar),
        hint: hint(bar),
    };
    Picture::of_rows(title, &subtitle, &Vec::from_iter(bars.iter().map(row)))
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

fn columns(mut picture: Picture, name: &str, bars: &[Bar]) -> String {
    let scale = Scale::of([0.0, 100.0 * tallest(bars)]);
    let (left, up) = picture.scale_up(scale, (MARGIN, WIDTH - MARGIN), (BOTTOM, TOP), "%");
    let height = |percent| up.place(percent);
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
    picture.scale_along(name, &[], (left, WIDTH - MARGIN), BOTTOM);
    picture.finish()
}
