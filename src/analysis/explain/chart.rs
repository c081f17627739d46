//! Draws each series as a small SVG chart. All share one axis: ticks if they can, else steps.

use super::series::{Point, Series};
use crate::analysis::chart::{Picture, Scale, escape};

const WIDTH: f64 = 480.0;
const HEIGHT: f64 = 200.0;
const RIGHT: f64 = WIDTH - 20.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = HEIGHT - 38.0;
const COLOUR: &str = "var(--accent)";

/// With more points than this, dots would hide the line.
const MAX_DOTS: usize = 120;

/// A `<figure>` for each series.
pub fn figures(all: &[Series]) -> String {
    let by_tick = all.iter().all(|series| {
        series.points.iter().all(|point| point.tick.is_some())
            && series.points.is_sorted_by_key(|point| point.tick)
    });
    let along = |point: &Point| match point.tick {
        Some(tick) if by_tick => tick as f64,
        _ => point.step as f64,
    };
    let time = Scale::of(all.iter().flat_map(|series| &series.points).map(along));
    let unit = if by_tick { "tick" } else { "step" };
    all.iter().map(|series| figure(series, time, &along, unit)).collect()
}

fn figure(series: &Series, time: Scale, along: &dyn Fn(&Point) -> f64, unit: &str) -> String {
    let Some(first) = series.points.first() else {
        return String::new();
    };
    let (name, from) = (&series.name, short(first.value));
    let to = series.latest().map_or("none".into(), short);
    let mut picture = Picture::in_page((WIDTH, HEIGHT), &format!("{name}, from {from} to {to}"));
    let values = Scale::of(series.points.iter().map(|point| point.value)).with_zero_if_near();
    let (left, up) = picture.scale_up(values, (8.0, RIGHT), (BOTTOM, TOP), "");
    let time = time.between(left, RIGHT);
    picture.scale_along(unit, &time.marks(), (left, RIGHT), BOTTOM);
    let place = |point: &Point| (time.place(along(point)), up.place(point.value));
    for piece in series.points.split_inclusive(|point| point.is_end) {
        let mut line = vec![place(&piece[0])];
        for (before, point) in piece.iter().zip(&piece[1..]) {
            line.extend((!point.gradual).then_some((place(point).0, place(before).1)));
            line.push(place(point));
        }
        line.extend(piece.last().filter(|it| !it.is_end).map(|last| (RIGHT, place(last).1)));
        picture.line(&line, COLOUR, 1.8);
    }
    for point in series.points.iter().filter(|it| series.points.len() <= MAX_DOTS && !it.is_end) {
        picture.dot(
            place(point),
            2.5,
            COLOUR,
            &format!("{unit} {}: {}", along(point), short(point.value)),
        );
    }
    format!(
        "<figure><figcaption><b>{}</b> <span>{from} → {to}</span></figcaption>{}</figure>\n",
        escape(name),
        picture.finish()
    )
}

fn short(value: f64) -> String {
    match value.abs() {
        1e18.. => format!("{value:.3e}"),
        1.0.. if value.fract() != 0.0 => format!("{value:.2}"),
        size if size > 0.0 && size < 1.0 => (value as f32).to_string(),
        _ => value.to_string(),
    }
}
