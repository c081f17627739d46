//! Plain tools for text, which know nothing of scripts. The library and the command each compile
//! this module, so that none of it has to be public.

pub mod json;
mod palette;
mod suggest;

use std::borrow::Cow;
use std::io;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub use palette::Palette;
pub use suggest::closest;

/// Whether a terminal would act on the character: move the cursor, or reorder the line.
pub fn is_unsafe(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// Like `970,299`.
pub fn thousands(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", thousands(number / 1000), number % 1000),
    }
}

/// Why an operation on a file failed, without the system's error number.
pub fn reason(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".into(),
        io::ErrorKind::IsADirectory => "it is a folder".into(),
        _ => error.to_string().split(" (os error").next().unwrap_or_default().to_lowercase(),
    }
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
