//! Where a value stands along an axis, and the round values that mark it.

use crate::number::Number;

/// An axis has about this many steps.
const STEPS: usize = 6;

/// The values that an axis covers.
#[derive(Clone, Copy)]
pub struct Scale {
    pub low: f64,
    pub high: f64,
    /// No mark then has a fraction.
    is_whole: bool,
}

/// A scale, laid between two places in a picture.
#[derive(Clone, Copy)]
pub struct Axis {
    scale: Scale,
    from: f64,
    to: f64,
}

/// 1, 2 or 5 times a power of ten: the least such step that cuts `span` into at most `parts`.
pub fn round_step(span: f64, parts: usize) -> Number {
    let least = (span / parts as f64).clamp(1e-300, 1e308);
    let power = libm::floor(libm::log10(least)) as i32;
    let mut steps =
        [1, 2, 5, 10].into_iter().filter_map(|digit| Number::parse(&format!("{digit}e{power}")));
    steps.find(|step| step.to_f64() >= least).unwrap_or(Number::ONE)
}

impl Scale {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let (mut low, mut high, mut is_whole) = (f64::MAX, f64::MIN, true);
        for value in values {
            (low, high, is_whole) =
                (low.min(value), high.max(value), is_whole && value.fract() == 0.0);
        }
        let low = if low > high { 0.0 } else { low };
        let high = if high > low { high } else { (low + low.abs().max(1.0)).min(f64::MAX) };
        Self { low, high, is_whole }
    }

    /// A line that comes near 0 would seem to reach it if the axis stopped short.
    pub fn with_zero_if_near(self) -> Self {
        if self.low > 0.0 && self.low <= self.high / 2.0 { Self { low: 0.0, ..self } } else { self }
    }

    pub fn between(self, from: f64, to: f64) -> Axis {
        Axis { scale: self, from, to }
    }

    fn stride(self) -> f64 {
        // Halved, so that the span of two very large numbers stays finite.
        let half = (self.high / 2.0 - self.low / 2.0).max(self.high.abs() * 1e-9);
        let stride = round_step(half, STEPS / 2).to_f64();
        if self.is_whole { stride.max(1.0) } else { stride }
    }

    /// Widened to round ends, where those are finite, and with its marks.
    pub fn rounded(self) -> (Self, Vec<(f64, String)>) {
        let stride = self.stride();
        let low = libm::floor(self.low / stride + 1e-9) * stride;
        let high = (libm::ceil(self.high / stride - 1e-9) * stride).max(low + stride);
        let scale =
            if low.is_finite() && high.is_finite() { Self { low, high, ..self } } else { self };
        (scale, scale.marks_by(stride))
    }

    pub fn marks(self) -> Vec<(f64, String)> {
        self.marks_by(self.stride())
    }

    fn marks_by(self, stride: f64) -> Vec<(f64, String)> {
        let first = libm::ceil(self.low / stride - 1e-9);
        let values = (0..2 * STEPS).map(|index| (first + index as f64) * stride);
        let inside = values.take_while(|value| *value <= self.high + stride / 1e6);
        inside.map(|value| (value, label(value, stride))).collect()
    }
}

impl Axis {
    pub fn place(self, value: f64) -> f64 {
        let Scale { low, high, .. } = self.scale;
        let share = (value / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0).max(f64::MIN_POSITIVE);
        self.from + share * (self.to - self.from)
    }

    /// Each at its place.
    pub fn marks(self) -> Vec<(f64, String)> {
        self.scale.marks().into_iter().map(|(value, label)| (self.place(value), label)).collect()
    }
}

/// Like `40`, `0.25`, `1.5k` or `2e15`, with as many places as tell neighbours apart.
fn label(value: f64, stride: f64) -> String {
    let places = |stride: f64| (-libm::floor(libm::log10(stride))).clamp(0.0, 12.0) as usize;
    let units = [(1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")];
    match units.into_iter().find(|(unit, _)| stride >= unit / 2.0) {
        _ if value == 0.0 => "0".into(),
        _ if !(1e-6..1e15).contains(&stride) => format!("{value:.1e}"),
        Some((unit, letter)) => format!("{:.*}{letter}", places(stride / unit), value / unit),
        None => format!("{value:.*}", places(stride)),
    }
}
