//! The one renderer of charts: shapes, axes and text that stays text, as SVG.

mod scale;

use std::fmt::Write;

pub use scale::{Axis, Scale, round_step};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::text::is_unsafe;

/// The size of a picture that stands alone.
pub const WIDTH: f64 = 760.0;
pub const HEIGHT: f64 = 420.0;
/// Below the title and its second line.
pub const TOP: f64 = 76.0;
pub const BOTTOM: f64 = HEIGHT - 56.0;
pub const MARGIN: f64 = 24.0;
/// About the width of a character of a label.
pub const CHARACTER: f64 = 7.0;
/// The height of a bar's or a legend's row.
pub const ROW: f64 = 24.0;
/// The columns that a label may take.
pub const LABEL: usize = 32;

pub const INK: &str = "#1f2430";
pub const FAINT: &str = "#667085";
pub const GRID: &str = "#e4e7ec";
pub const MISHAP: &str = "#d55e00";
/// From Okabe and Ito's palette, which colour-blind readers can tell apart.
pub const SERIES: [&str; 6] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#000000"];

pub struct Picture {
    svg: String,
    /// The colours of the axes.
    faint: &'static str,
    grid: &'static str,
}

/// A bar that lies on its side, beside its name.
pub struct RowBar {
    pub label: String,
    pub value: f64,
    pub interval: Option<(f64, f64)>,
    /// The value in words.
    pub figure: String,
    pub colour: &'static str,
    pub hint: String,
}

/// Text that stays text, in an element or in a quoted attribute.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\t' => escaped.push(character),
            _ if is_unsafe(character) || matches!(character, '\u{fffe}' | '\u{ffff}') => {
                escaped.extend(character.escape_default())
            }
            _ => escaped.push(character),
        }
    }
    escaped
}

/// On one line, cut to this many columns, and escaped.
fn fitted(text: &str, columns: usize) -> String {
    let (mut kept, mut used) = (String::new(), 0);
    for character in text.chars() {
        used += character.width().unwrap_or(1);
        if used > columns {
            kept.push('…');
            break;
        }
        kept.push(if character.is_control() { ' ' } else { character });
    }
    escape(&kept)
}

/// How wide the widest of these labels is drawn.
pub fn widest(labels: impl IntoIterator<Item: AsRef<str>>) -> f64 {
    let widths = labels.into_iter().map(|label| label.as_ref().width().min(LABEL + 1));
    widths.max().unwrap_or(0) as f64 * CHARACTER
}

impl Picture {
    /// A file of its own.
    pub fn new((width, height): (f64, f64), title: &str, subtitle: &str) -> Self {
        let (title, subtitle) = (fitted(title, 75), fitted(subtitle, 115));
        let svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" width=\"{width}\" height=\"{height}\" \
             font-family=\"system-ui, sans-serif\" font-size=\"12\" role=\"img\">\n<title>{title}</title>\n\
             <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n\
             <text x=\"{MARGIN}\" y=\"30\" font-size=\"16\" font-weight=\"600\" fill=\"{INK}\">{title}</text>\n\
             <text x=\"{MARGIN}\" y=\"50\" fill=\"{FAINT}\">{subtitle}</text>\n"
        );
        Self { svg, faint: FAINT, grid: GRID }
    }

    /// Part of a page, whose style has the colours.
    pub fn in_page((width, height): (f64, f64), description: &str) -> Self {
        let description = escape(description);
        let svg = format!(
            "<svg viewBox=\"0 0 {width} {height}\" font-size=\"12\" role=\"img\" aria-label=\"{description}\">\n"
        );
        Self { svg, faint: "var(--faint)", grid: "var(--rule)" }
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
        let (y, text) = (y + 4.0, fitted(text, columns));
        _ = writeln!(
            self.svg,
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
        let hint = fitted(hint, 200);
        _ = writeln!(
            self.svg,
            "<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" fill=\"{colour}\"><title>{hint}</title></rect>"
        );
    }

    pub fn dot(&mut self, (x, y): (f64, f64), radius: f64, colour: &str, hint: &str) {
        let hint = fitted(hint, 200);
        _ = writeln!(
            self.svg,
            "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius}\" fill=\"{colour}\"><title>{hint}</title></circle>"
        );
    }

    pub fn line(&mut self, points: &[(f64, f64)], colour: &str, width: f64) {
        _ = writeln!(
            self.svg,
            "<polyline points=\"{}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"{width}\" stroke-linejoin=\"round\"/>",
            list(points)
        );
    }

    /// Shades what lies between two lines. Each point is a place, and a height on each.
    pub fn band(&mut self, points: &[(f64, f64, f64)], colour: &str) {
        let (there, back) =
            (points.iter().map(|it| (it.0, it.1)), points.iter().map(|it| (it.0, it.2)));
        let outline = list(&Vec::from_iter(there.chain(back.rev())));
        _ = writeln!(
            self.svg,
            "<polygon points=\"{outline}\" fill=\"{colour}\" fill-opacity=\"0.14\"/>"
        );
    }

    /// Draws round marks that cover the scale, from `left` on, with lines across to `right`. It gives
    /// where those start, and the height of any value.
    pub fn scale_up(
        &mut self,
        scale: Scale,
        (left, right): (f64, f64),
        (bottom, top): (f64, f64),
        unit: &str,
    ) -> (f64, Axis) {
        let (scale, marks) = scale.rounded();
        let marks: Vec<_> = marks.into_iter().map(|(value, label)| (value, label + unit)).collect();
        // Charts that stand together line up, unless one has long marks.
        let left = left + widest(marks.iter().map(|(_, label)| label)).max(4.0 * CHARACTER) + 8.0;
        let axis = scale.between(bottom, top);
        for (value, label) in marks {
            self.line(&[(left, axis.place(value)), (right, axis.place(value))], self.grid, 1.0);
            self.text((left - 8.0, axis.place(value)), "end", self.faint, &label, LABEL);
        }
        (left, axis)
    }

    /// Draws a baseline with its name, and as many of its marks as have room. They go from left to right.
    pub fn scale_along(
        &mut self,
        name: &str,
        marks: &[(f64, String)],
        (left, right): (f64, f64),
        bottom: f64,
    ) {
        let mut free_from = f64::MIN;
        for (x, label) in marks {
            let half = (widest([label]) + CHARACTER) / 2.0;
            if x - half >= free_from {
                self.line(&[(*x, bottom), (*x, bottom + 4.0)], self.faint, 1.0);
                self.text((*x, bottom + 14.0), "middle", self.faint, label, LABEL);
                free_from = x + half;
            }
        }
        self.line(&[(left, bottom), (right, bottom)], self.faint, 1.0);
        self.text(((left + right) / 2.0, bottom + 32.0), "middle", self.faint, name, LABEL);
    }

    /// A whole picture of bars, one under another. They start at zero.
    pub fn of_rows(title: &str, subtitle: &str, bars: &[RowBar]) -> String {
        let mut picture =
            Self::new((WIDTH, TOP + ROW * bars.len() as f64 + MARGIN), title, subtitle);
        let ends = |bar: &RowBar| bar.interval.unwrap_or((bar.value, bar.value));
        let left = MARGIN + widest(bars.iter().map(|bar| &bar.label)) + 10.0;
        let right = WIDTH - MARGIN - widest(bars.iter().map(|bar| &bar.figure)) - 6.0;
        let values = bars.iter().flat_map(|bar| <[f64; 2]>::from(ends(bar)));
        let axis = Scale::of(values.chain([0.0])).between(left, right);
        for (bar, y) in bars.iter().zip((0..).map(|row| TOP + ROW * (f64::from(row) + 0.5))) {
            picture.text((left - 10.0, y), "end", INK, &bar.label, LABEL);
            let (zero, end, (low, high)) = (axis.place(0.0), axis.place(bar.value), ends(bar));
            picture.bar(
                (zero.min(end), y - 9.0),
                ((end - zero).abs(), 18.0),
                bar.colour,
                &bar.hint,
            );
            if low < high {
                picture.line(&[(axis.place(low), y), (axis.place(high), y)], INK, 1.2);
            }
            picture.text((axis.place(high).max(zero) + 6.0, y), "start", FAINT, &bar.figure, LABEL);
        }
        picture.finish()
    }

    pub fn finish(self) -> String {
        self.svg + "</svg>\n"
    }
}

fn list(points: &[(f64, f64)]) -> String {
    points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
}
