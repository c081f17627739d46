//! Draws each series as a small SVG chart. All share one axis: ticks if they can, else steps.

use std::fmt::Write;

use super::html::escape;
use super::plot::{Point, Series};

const WIDTH: f64 = 480.0;
const HEIGHT: f64 = 200.0;
const LEFT: f64 = 52.0;
const RIGHT: f64 = WIDTH - 20.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = HEIGHT - 38.0;

/// With more points than this, dots would hide the line.
const MAX_DOTS: usize = 120;

/// About this many labels stand along an axis.
const LABELS: f64 = 5.0;

#[derive(Clone, Copy)]
struct Scale {
    low: f64,
    high: f64,
}

impl Scale {
    fn of(values: impl Iterator<Item = f64>) -> Self {
        let wider = |(low, high): (f64, f64), value: f64| (low.min(value), high.max(value));
        let (low, high) = values.fold((f64::MAX, f64::MIN), wider);
        Self { low, high: if high > low { high } else { low + low.abs().max(1.0) } }
    }

    fn place(self, value: f64, from: f64, to: f64) -> f64 {
        // Halved, so that the span of two very large numbers stays finite.
        from + (value / 2.0 - self.low / 2.0) / (self.high / 2.0 - self.low / 2.0) * (to - from)
    }

    /// 1, 2 or 5 times a power of ten.
    fn stride(self, whole: bool) -> f64 {
        let rough = self.high / LABELS - self.low / LABELS;
        let power = libm::pow(10.0, libm::log10(rough).floor());
        let strides = [1.0, 2.0, 5.0, 10.0].map(|times| times * power);
        let stride = strides.into_iter().find(|stride| *stride >= rough).unwrap_or(rough);
        if whole { stride.max(1.0) } else { stride }
    }

    /// Widened to round ends, where those are finite.
    fn rounded(self, stride: f64) -> Self {
        let (low, high) =
            ((self.low / stride).floor() * stride, (self.high / stride).ceil() * stride);
        if low.is_finite() && high.is_finite() { Self { low, high } } else { self }
    }

    fn labels(self, stride: f64) -> impl Iterator<Item = (f64, String)> {
        let first = (self.low / stride - 1e-9).ceil();
        let values = (0..12).map(move |index| (first + f64::from(index)) * stride);
        let inside = values.take_while(move |value| *value <= self.high + stride / 1e6);
        inside.map(move |value| (value, label(value, stride)))
    }
}

/// Like `40`, `0.25`, `1.5k` or `2e15`, with as many places as tell neighbours apart.
fn label(value: f64, stride: f64) -> String {
    let places = |stride: f64| (-libm::log10(stride).floor()).clamp(0.0, 12.0) as usize;
    let units = [(1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")];
    match units.into_iter().find(|(unit, _)| stride >= unit / 2.0) {
        _ if value == 0.0 => "0".into(),
        _ if !(1e-6..1e15).contains(&stride) => format!("{value:.1e}"),
        Some((unit, letter)) => format!("{:.*}{letter}", places(stride / unit), value / unit),
        None => format!("{value:.*}", places(stride)),
    }
}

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
    let (Some(first), Some(last)) = (series.points.first(), series.points.last()) else {
        return String::new();
    };
    let mut values = Scale::of(series.points.iter().map(|point| point.value));
    // A line that comes near 0 would seem to reach it if the axis stopped short.
    if values.low > 0.0 && values.low <= values.high / 2.0 {
        values.low = 0.0;
    }
    let stride = values.stride(series.points.iter().all(|point| point.value.fract() == 0.0));
    let values = values.rounded(stride);
    let x = |at: f64| time.place(at, LEFT, RIGHT);
    let y = |value: f64| values.place(value, BOTTOM, TOP);

    let (name, from, to) = (escape(&series.name), short(first.value), short(last.value));
    let mut svg = format!(
        "<figure><figcaption><b>{name}</b> <span>{from} → {to}</span></figcaption>\
         <svg viewBox=\"0 0 {WIDTH} {HEIGHT}\" role=\"img\" aria-label=\"{name}, from {from} to {to}\">"
    );
    for (value, label) in values.labels(stride) {
        let (y, end) = (y(value), LEFT - 6.0);
        let _ = write!(svg, r#"<path class="grid" d="M{LEFT} {y:.1}H{RIGHT}"/>"#);
        let _ = write!(svg, r#"<text class="y" x="{end}" y="{y:.1}">{label}</text>"#);
    }
    for (at, label) in time.labels(time.stride(true)) {
        let _ = write!(svg, r#"<text x="{:.1}" y="{}">{label}</text>"#, x(at), BOTTOM + 18.0);
    }
    let _ = write!(svg, r#"<text x="{}" y="{}">{unit}</text>"#, (LEFT + RIGHT) / 2.0, HEIGHT - 4.0);
    let _ = write!(svg, r#"<path class="line" d="M{:.1} {:.1}"#, x(along(first)), y(first.value));
    for point in &series.points[1..] {
        let (x, y) = (x(along(point)), y(point.value));
        let _ = if point.gradual {
            write!(svg, "L{x:.1} {y:.1}")
        } else {
            write!(svg, "H{x:.1}V{y:.1}")
        };
    }
    let _ = write!(svg, r#"H{RIGHT}"/>"#);
    for point in series.points.iter().filter(|_| series.points.len() <= MAX_DOTS) {
        let (at, value) = (along(point), point.value);
        let _ = write!(
            svg,
            r#"<circle cx="{:.1}" cy="{:.1}" r="2.5"><title>{unit} {at}: {}</title></circle>"#,
            x(at),
            y(value),
            short(value)
        );
    }
    svg + "</svg></figure>\n"
}

fn short(value: f64) -> String {
    match value.abs() {
        1e18.. => format!("{value:.3e}"),
        1.0.. if value.fract() != 0.0 => format!("{value:.2}"),
        size if size > 0.0 && size < 1.0 => (value as f32).to_string(),
        _ => value.to_string(),
    }
}
