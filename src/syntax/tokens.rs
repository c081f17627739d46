//! A scanner that accepts any text, for error messages, recovery, the formatter and editors.

use std::ops::Range;

use super::words::{DECLARATIONS, continues_name, starts_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A name or a keyword.
    Word,
    /// Digits and whatever touches them, so `2x` is one.
    Number,
    /// With its quotes, and all its holes.
    Text,
    /// A text that its line ended.
    OpenText,
    Comment,
    /// An operator, a bracket, or a stray character.
    Symbol,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'s> {
    pub kind: TokenKind,
    pub text: &'s str,
    pub start: usize,
    /// How many lines end between the token before and this one. The first token counts one more.
    pub lines_before: usize,
    /// How many blanks start the token's line.
    pub indent: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.end()
    }

    pub fn starts_line(&self) -> bool {
        self.lines_before > 0
    }

    /// For an opening bracket, the one that closes it.
    pub fn closer(&self) -> Option<&'static str> {
        match self.text {
            "(" => Some(")"),
            "[" => Some("]"),
            "{" => Some("}"),
            _ => None,
        }
    }

    pub fn is_closer(&self) -> bool {
        matches!(self.text, ")" | "]" | "}")
    }
}

/// Longest first.
const LONG_SYMBOLS: &[&str] = &[
    "..<", "//=", "..", "//", "==", "!=", "<=", ">=", "=>", "->", "+=", "-=", "*=", "/=", "%=",
    "??", "?.",
];

/// The tokens of `text`, comments included.
pub fn scan(text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut at = after_bom(text);
    let (mut lines_before, mut line_start, mut indent) = (1, at, 0);
    // The texts of a test are JSON, and have no holes.
    let (mut in_test, mut holes) = (false, true);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let (kind, length) = match first {
            ' ' | '\t' => {
                at += 1;
                continue;
            }
            '\n' | '\r' => {
                at += if rest.starts_with("\r\n") { 2 } else { 1 };
                (lines_before, line_start, holes) = (lines_before + 1, at, true);
                continue;
            }
            '#' => (TokenKind::Comment, line_length(rest)),
            '"' => {
                in_test |= tokens.last().is_some_and(|before: &Token| before.text == "test");
                holes &= !in_test;
                text_token(rest, &mut holes)
            }
            '0'..='9' => (TokenKind::Number, number_length(rest)),
            _ if starts_name(first) => (TokenKind::Word, word_length(rest)),
            _ => {
                let long = LONG_SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol));
                (TokenKind::Symbol, long.map_or(first.len_utf8(), |symbol| symbol.len()))
            }
        };
        if lines_before > 0 {
            indent = at - line_start;
        }
        if first == ';' || (lines_before > 0 && DECLARATIONS.contains(&&rest[..length])) {
            (in_test, holes) = (false, true);
        }
        tokens.push(Token { kind, text: &rest[..length], start: at, lines_before, indent });
        at += length;
        lines_before = 0;
    }
    tokens
}

pub(super) fn after_bom(text: &str) -> usize {
    text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len()
}

pub(super) fn line_length(text: &str) -> usize {
    text.bytes().position(|byte| byte == b'\n' || byte == b'\r').unwrap_or(text.len())
}

pub(super) fn word_length(text: &str) -> usize {
    let ends = |character: char| !(character.is_ascii_alphanumeric() || continues_name(character));
    text.find(ends).unwrap_or(text.len())
}

fn number_length(text: &str) -> usize {
    let digit_at = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let mut length = word_length(text);
    if text[length..].starts_with('.') && digit_at(length + 1) {
        length += 1 + word_length(&text[length + 1..]);
    }
    let signed = text[..length].ends_with(['e', 'E']) && text[length..].starts_with(['+', '-']);
    if signed && digit_at(length + 1) {
        length += 1 + word_length(&text[length + 1..]);
    }
    length
}

/// Clears `holes` if they do not close, since trying again at each later quote would be quadratic.
fn text_token(text: &str, holes: &mut bool) -> (TokenKind, usize) {
    let with_holes = if *holes { closed_text_length(text, true) } else { None };
    *holes = with_holes.is_some();
    match with_holes.or_else(|| closed_text_length(text, false)) {
        Some(length) => (TokenKind::Text, length),
        None => (TokenKind::OpenText, line_length(text)),
    }
}

/// The length of the text that starts `text`. Without `holes`, its first bare quote ends it.
pub(super) fn closed_text_length(text: &str, holes: bool) -> Option<usize> {
    let mut open = Vec::new();
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        let in_text = open.last() == Some(&b'"');
        match byte {
            b'\n' | b'\r' => return None,

            b'\\' if in_text => {
                bytes.next().filter(|(_, escaped)| !matches!(escaped, b'\n' | b'\r'))?;
            }
            b'"' if in_text && open.len() == 1 => return Some(at + 1),
            b'"' if in_text => drop(open.pop()),
            b'}' if !in_text => drop(open.pop()),
            b'"' => open.push(byte),
            b'{' if holes => open.push(byte),
            _ => {}
        }
    }
    None
}

/// The first offset from `at` on that is not a blank, a line end, a comment or a `;`.
pub(super) fn skip_breaks(text: &str, mut at: usize) -> usize {
    loop {
        match text.as_bytes().get(at) {
            Some(b' ' | b'\t' | b'\n' | b'\r' | b';') => at += 1,
            Some(b'#') => at += line_length(&text[at..]),
            _ => return at,
        }
    }
}
