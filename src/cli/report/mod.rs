//! Shows diagnostics: drawn with their source lines for people, or as JSON for programs.

mod excerpt;

use std::fmt::{self, Write};

use houserules::internals::report::problem;
use houserules::internals::source::{Diagnostic, Severity, Sources, Wording};
use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, SourceCode};

use super::json::{self, Object};
use super::output;
use super::terminal::{self, Palette};
use excerpt::Excerpt;

/// A line of a message may quote a value of any size; past this it is cut.
const MAX_MESSAGE_COLUMNS: usize = 1000;

/// Prints diagnostics on standard error: with `--json`, one object a line.
pub fn emit(diagnostics: &[Diagnostic], sources: &Sources) {
    emit_at(diagnostics, sources, None);
}

/// Like `emit`, for diagnostics about the part of an input at `path`.
pub fn emit_at(diagnostics: &[Diagnostic], sources: &Sources, path: Option<&str>) {
    for (index, diagnostic) in diagnostics.iter().enumerate() {
        if output::json() {
            let fields = to_json(diagnostic, sources).maybe("path", path.map(json::string));
            output::eprintln(&Object::new().raw(severity(diagnostic), fields).to_string());
        } else {
            let gap = if index > 0 { "\n" } else { "" };
            output::eprint(&format!("{gap}{}", render(diagnostic, sources, Palette::stderr())));
        }
    }
}

fn severity(diagnostic: &Diagnostic) -> &'static str {
    match diagnostic.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    }
}

/// Lines and columns count from 1, and columns are in characters.
pub fn to_json(diagnostic: &Diagnostic, sources: &Sources) -> Object {
    Object::of(&problem(diagnostic, sources, Wording::Flags))
}

/// The diagnostic as people read it, ending in a newline.
pub fn render(diagnostic: &Diagnostic, sources: &Sources, palette: Palette) -> String {
    let heading = format!("{}[{}]", severity(diagnostic), diagnostic.code);
    let heading =
        if diagnostic.is_error() { palette.red(&heading) } else { palette.yellow(&heading) };
    let mut text = format!("{heading}: {}\n", palette.bold(&paragraph(&diagnostic.message, 2)));
    text += &snippet(diagnostic, sources, palette);
    let notes = diagnostic.notes.iter().map(|note| ("note:", note.as_str()));
    for (kind, words) in notes.chain(diagnostic.help.as_deref().map(|help| ("help:", help))) {
        let _ = writeln!(text, "  {} {}", palette.cyan(kind), paragraph(words, 8));
    }
    text
}

/// Safe text whose later lines are indented.
fn paragraph(text: &str, indent: usize) -> String {
    let line = |line| terminal::shorten(&terminal::safe(line), MAX_MESSAGE_COLUMNS).into_owned();
    text.split('\n').map(line).collect::<Vec<_>>().join(&format!("\n{:indent$}", ""))
}

fn snippet(diagnostic: &Diagnostic, sources: &Sources, palette: Palette) -> String {
    let theme =
        if palette.colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    let handler = GraphicalReportHandler::new_themed(theme).with_context_lines(1);
    let mut text = String::new();
    for excerpt in Excerpt::around(&diagnostic.labels, sources) {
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
