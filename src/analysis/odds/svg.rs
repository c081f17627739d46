//! The few shapes that the charts are made of.

use std::fmt::Write;

use unicode_width::UnicodeWidthChar;

use super::histogram::round_step;
use crate::number::Number;

pub const WIDTH: f64 = 760.0;
/// Below the title and its second line.
pub const TOP: f64 = 76.0;
pub const MARGIN: f64 = 24.0;
/// About the width of a character of a label.
pub const CHARACTER: f64 = 7.0;

pub const INK: &str = "#1f2430";
pub const FAINT: &str = "#667085";
pub const GRID: &str = "#e4e7ec";
pub const MISHAP: &str = "#d55e00";
/// From Okabe and Ito's palette, which colour-blind readers can tell apart.
pub const SERIES: [&str; 6] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#000000"];

pub struct Picture(String);

/// Text that stays text, cut to this many columns.
pub fn escape(text: &str, columns: usize) -> String {
    let (mut out, mut used) = (String::new(), 0);
    for character in text.chars() {
        used += character.width().unwrap_or(1);
        match character {
            _ if used > columns => return out + "…",
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '\u{fffe}' | '\u{ffff}' => out.push('\u{fffd}'),
            control if control.is_control() => out.push(' '),
            other => out.push(other),
        }
    }
    out
}

impl Picture {
    pub fn new(height: f64, title: &str, subtitle: &str) -> Self {
        let (title, subtitle) = (escape(title, 75), escape(subtitle, 110));
        Self(format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {height}\" width=\"{WIDTH}\" height=\"{height}\" \
             font-family=\"system-ui, sans-serif\" font-size=\"12\" role=\"img\">\n<title>{title}</title>\n\
             <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n\
             <text x=\"{MARGIN}\" y=\"30\" font-size=\"16\" font-weight=\"600\" fill=\"{INK}\">{title}</text>\n\
             <text x=\"{MARGIN}\" y=\"50\" fill=\"{FAINT}\">{subtitle}</text>\n"
        ))
    }

    /// `anchor` is `start`, `middle` or `end`. The text is centred on `y`.
    pub fn text(
        &mut self,
        (x, y): (f64, f64),
        anchor: &str,
        colour: &str,
        text: &str,
        columns: usize,
    ) {
        let (y, text) = (y + 4.0, escape(text, columns));
        _ = writeln!(
            self.0,
            "<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\" fill=\"{colour}\">{text}</text>"
        );
    }

    pub fn bar(
        &mut self,
        (x, y): (f64, f64),
        (width, height): (f64, f64),
        colour: &str,
        hint: &str,
    ) {
        let hint = escape(hint, 200);
        _ = writeln!(
            self.0,
            "<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" fill=\"{colour}\"><title>{hint}</title></rect>"
        );
    }

    pub fn dot(&mut self, (x, y): (f64, f64), colour: &str) {
        _ = writeln!(self.0, "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"3.5\" fill=\"{colour}\"/>");
    }

    pub fn line(&mut self, points: &[(f64, f64)], colour: &str, width: f64) {
        _ = writeln!(
            self.0,
            "<polyline points=\"{}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"{width}\"/>",
            list(points)
        );
    }

    pub fn band(&mut self, points: &[(f64, f64)], colour: &str) {
        _ = writeln!(
            self.0,
            "<polygon points=\"{}\" fill=\"{colour}\" fill-opacity=\"0.14\"/>",
            list(points)
        );
    }

    /// Draws round marks that cover `low..high` between the top and `bottom`, with lines across.
    /// It gives where they start on the left, and the height of any value.
    pub fn scale(
        &mut self,
        (low, high): (f64, f64),
        bottom: f64,
        right: f64,
        unit: &str,
    ) -> (f64, impl Fn(f64) -> f64 + use<>) {
        let span = if high > low { high - low } else { high.abs().max(1.0) };
        let step = round_step(span.max(high.abs() * 1e-9), 6);
        let first = libm::floor(low / step.to_f64()) as i64;
        let last = (libm::ceil(high / step.to_f64() - 1e-9) as i64).max(first + 1);
        let (low, high) = (first as f64 * step.to_f64(), last as f64 * step.to_f64());
        let height = move |value: f64| bottom - (value - low) / (high - low) * (bottom - TOP);
        let marks: Vec<Number> =
            (first..=last).filter_map(|index| step.times(index.into()).ok()).collect();
        let widest =
            marks.iter().map(|mark| mark.to_string().len() + unit.len()).max().unwrap_or(0);
        let left = MARGIN + widest as f64 * CHARACTER + 8.0;
        for mark in marks {
            let y = height(mark.to_f64());
            self.line(&[(left, y), (right, y)], GRID, 1.0);
            self.text((left - 8.0, y), "end", FAINT, &format!("{mark}{unit}"), widest);
        }
        (left, height)
    }

    pub fn finish(self) -> String {
        self.0 + "</svg>\n"
    }
}

fn list(points: &[(f64, f64)]) -> String {
    points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
}
