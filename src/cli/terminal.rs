//! Text for people: colour, widths, and control characters made harmless.

use std::borrow::Cow;
use std::io::{self, IsTerminal};

pub use houserules::internals::analysis::explain::thousands;
pub use houserules::internals::analysis::json::is_unsafe;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The width assumed where the output is no terminal.
const DEFAULT_COLUMNS: usize = 100;

/// Colours text, or leaves it alone where the stream is no terminal or `NO_COLOR` is set.
#[derive(Clone, Copy, Debug)]
pub struct Palette {
    pub colour: bool,
}

impl Palette {
    pub fn stdout() -> Self {
        Self::of(io::stdout().is_terminal())
    }

    pub fn stderr() -> Self {
        Self::of(io::stderr().is_terminal())
    }

    fn of(is_terminal: bool) -> Self {
        let refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
            || std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        Self { colour: is_terminal && !refused }
    }

    fn paint(self, style: &str, text: &str) -> String {
        if self.colour && !text.is_empty() {
            format!("\x1b[{style}m{text}\x1b[0m")
        } else {
            text.to_owned()
        }
    }

    pub fn bold(self, text: &str) -> String {
        self.paint("1", text)
    }

    pub fn dim(self, text: &str) -> String {
        self.paint("2", text)
    }

    pub fn red(self, text: &str) -> String {
        self.paint("31", text)
    }

    pub fn green(self, text: &str) -> String {
        self.paint("32", text)
    }

    pub fn yellow(self, text: &str) -> String {
        self.paint("33", text)
    }

    pub fn cyan(self, text: &str) -> String {
        self.paint("36", text)
    }
}

/// How many columns standard output has.
pub fn columns() -> usize {
    terminal_size::terminal_size_of(io::stdout())
        .map_or(DEFAULT_COLUMNS, |(width, _)| width.0.into())
}

/// How many columns standard error has, if it is a terminal.
pub fn error_columns() -> Option<usize> {
    terminal_size::terminal_size_of(io::stderr()).map(|(width, _)| width.0.into())
}

/// The text on one line, with each control character written as an escape.
pub fn safe(text: &str) -> Cow<'_, str> {
    escape(text, is_unsafe)
}

/// Like `safe`, but line ends and tabs stay.
pub fn safe_lines(text: &str) -> Cow<'_, str> {
    escape(text, |character| is_unsafe(character) && !matches!(character, '\n' | '\t'))
}

fn escape(text: &str, needs_escape: fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(needs_escape) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if needs_escape(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
}

/// How many columns uncoloured text takes.
pub fn width(text: &str) -> usize {
    text.width()
}

/// The text, with spaces after it up to this many columns.
pub fn pad(text: &str, columns: usize) -> String {
    format!("{text}{}", " ".repeat(columns.saturating_sub(width(text))))
}

/// The text, cut with `…` if it is wider than this many columns.
pub fn shorten(text: &str, columns: usize) -> Cow<'_, str> {
    if width(text) <= columns {
        return text.into();
    }
    let mut used = 0;
    let fits = |character: &char| {
        used += character.width().unwrap_or(0);
        used < columns
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

/// Like `1 test` or `2,148 tests`.
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", thousands(number), if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_written_out() {
        assert_eq!(safe("a\x1b[2J\n\u{202e}체"), r"a\u{1b}[2J\n\u{202e}체");
        assert_eq!(safe_lines("a\r\n\tb"), "a\\r\n\tb");
    }

    #[test]
    fn widths_count_columns() {
        assert_eq!(pad("체력", 6), "체력  ");
        assert_eq!(shorten("체력체력", 6), "체력…");
        assert_eq!(count(1_002_003, "row"), "1,002,003 rows");
    }
}
