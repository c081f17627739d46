//! Draws a diagnostic with its source lines.

mod excerpt;

use std::fmt::{self, Write};

use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, SourceCode};

use super::Style;
use crate::source::{Diagnostic, Sources};
use crate::text;
use excerpt::Excerpt;

/// A line of a message may quote a value of any size; past this it is cut.
const MAX_MESSAGE_COLUMNS: usize = 1000;

/// The diagnostic as people read it, ending in a newline.
pub fn render(diagnostic: &Diagnostic, sources: &Sources, style: Style) -> String {
    let (palette, severity) =
        (style.palette(), if diagnostic.is_error() { "error" } else { "warning" });
    let heading = format!("{severity}[{}]", diagnostic.code);
    let heading =
        if diagnostic.is_error() { palette.red(&heading) } else { palette.yellow(&heading) };
    let mut text = format!("{heading}: {}\n", palette.bold(&paragraph(&diagnostic.message, 2)));
    text += &snippet(diagnostic, sources, style);
    let notes = diagnostic.notes.iter().map(|note| ("note:", note.as_str()));
    for (kind, words) in notes.chain(diagnostic.help.as_deref().map(|help| ("help:", help))) {
        let _ = writeln!(text, "  {} {}", palette.cyan(kind), paragraph(words, 8));
    }
    text
}

/// Safe text whose later lines are indented.
fn paragraph(text: &str, indent: usize) -> String {
    let line = |line| text::shorten(&text::safe(line), MAX_MESSAGE_COLUMNS).into_owned();
    text.split('\n').map(line).collect::<Vec<_>>().join(&format!("\n{:indent$}", ""))
}

fn snippet(diagnostic: &Diagnostic, sources: &Sources, style: Style) -> String {
    let theme =
        if style.colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    let handler = GraphicalReportHandler::new_themed(theme).with_context_lines(1);
    let mut text = String::new();
    for excerpt in Excerpt::around(&diagnostic.labels, sources, style) {
        let mut drawn = String::new();
        if handler.render_report(&mut drawn, &Snippet(excerpt)).is_ok() {
            // The first line is miette's heading, for a message that we leave empty.
            text += drawn.split_once('\n').unwrap_or_default().1;
        }
    }
    text
}

/// What miette draws: labelled source lines, and nothing else.
#[derive(Debug)]
struct Snippet(Excerpt);

impl fmt::Display for Snippet {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}

impl std::error::Error for Snippet {}

impl miette::Diagnostic for Snippet {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&self.0)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.0.labels.iter().cloned()))
    }
}

#[cfg(test)]
mod tests;
