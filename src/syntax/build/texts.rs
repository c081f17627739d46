//! Text literals, notations, and the JSON of a test.

use super::{Builder, Built, error};
use crate::source::Span;
use crate::syntax::ast::{
    ExprKind, Format, Json, Notation, NotationPart, Padding, PlainText, TextPart,
};
use crate::syntax::tokens::{closed_text_length, line_length, skip_breaks};
use crate::syntax::tree::{Node, Rule};

/// A hole's width and places are allocated at once, and no table's column is wider.
const MAX_HOLE_WIDTH: u32 = 1000;

impl Builder<'_> {
    pub(super) fn text_parts(&mut self, node: Node) -> Built<Vec<TextPart>> {
        node.children()
            .map(|part| match part.rule() {
                Rule::hole => self.hole(part),
                _ => self.unescape(part.range(), false).map(TextPart::Literal),
            })
            .collect()
    }

    fn hole(&mut self, node: Node) -> Built<TextPart> {
        let (source, span) = (self.source(node), self.span(node));
        if line_length(source) < source.len() {
            return Err(error("bad-hole", "a text must end on the line where it starts", span)
                .help("name the value with `let` first; or, for the brace itself, write `\\{`")
                .into());
        }
        let parts = &mut node.children();
        let value = self.expr(parts.expect())?;
        let format = self.optional(parts, Rule::hole_format, Self::format)?;
        Ok(TextPart::Hole { value, format, span })
    }

    fn format(&mut self, node: Node) -> Built<Format> {
        let (source, span) = (self.source(node).trim_matches([' ', '\t']), self.span(node));
        if let Some(separator) = separator(self.source(node)) {
            return Ok(Format { separator: Some(separator), padding: None, places: None, span });
        }
        let unknown = || {
            error("bad-format", format!("`{}` is no format", source.escape_debug()), span).help(
                "write `{x:02}` to pad with zeros, `{x:<9}` or `{x:>9}` to pad with spaces, \
                 `{x:.2}` to round, or `{xs:;}` to part a list's items",
            )
        };
        let count = |digits: &str| -> Built<u32> {
            if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
                return Err(unknown().into());
            }
            digits.parse().ok().filter(|count| *count <= MAX_HOLE_WIDTH).ok_or_else(|| {
                let help = format!("a width or a number of places is at most {MAX_HOLE_WIDTH}");
                error("bad-format", "this format is too wide", span).help(help).into()
            })
        };
        let (padding, places) = match source.split_once('.') {
            Some((padding, places)) => (padding, Some(count(places)?)),
            None => (source, None),
        };
        let padding = match padding.split_at_checked(1) {
            None if padding.is_empty() && places.is_some() => None,
            Some(("0", width)) => Some((Padding::Zeros, count(width)?)),
            Some(("<", width)) => Some((Padding::AlignLeft, count(width)?)),
            Some((">", width)) => Some((Padding::AlignRight, count(width)?)),
            _ => return Err(unknown().into()),
        };
        Ok(Format { separator: None, padding, places, span })
    }

    pub(super) fn notation(&mut self, node: Node) -> Built<Notation> {
        let part = |part| match part {
            TextPart::Literal(text) => Ok(NotationPart::Literal(text)),
            TextPart::Hole { value, format, span } => match value.kind {
                ExprKind::Name(field) => Ok(NotationPart::Hole { field, format, span }),
                _ => Err(error(
                    "bad-hole",
                    "a notation's hole holds only a field's name",
                    value.span,
                )
                .help("a notation is read as well as written, so it cannot work anything out")
                .into()),
            },
        };
        let parts = self.text_parts(node)?.into_iter().map(part).collect::<Built<_>>()?;
        Ok(Notation { parts, span: self.span(node) })
    }

    pub(super) fn plain_text(&mut self, node: Node) -> Built<PlainText> {
        let text = self.unescape(node.start() + 1..node.end() - 1, true)?;
        Ok(PlainText { text, span: self.span(node) })
    }

    pub(super) fn pattern_text(&self, node: Node) -> Built<Vec<TextPart>> {
        let text = self.unescape(node.start() + 1..node.end() - 1, false)?;
        Ok(if text.is_empty() { Vec::new() } else { vec![TextPart::Literal(text)] })
    }

    fn unescape(&self, range: std::ops::Range<usize>, bare_braces: bool) -> Built<String> {
        let mut text = String::with_capacity(range.len());
        let mut characters = self.text[range.clone()].char_indices();
        while let Some((offset, character)) = characters.next() {
            let at = range.start + offset;
            text.push(match character {
                '\\' => match characters.next().map_or(' ', |(_, escaped)| escaped) {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    escaped @ ('"' | '\\' | '{' | '}') => escaped,
                    other => {
                        return Err(unknown_escape(self.span_of(at..at + 1 + other.len_utf8())));
                    }
                },
                '{' | '}' if !bare_braces => {
                    let span = self.span_of(at..at + 1);
                    return Err(error("bad-pattern", "a text in a pattern has no holes", span)
                        .help(format!("write `\\{character}` for the brace, or compare in a guard"))
                        .into());
                }
                _ => character,
            });
        }
        Ok(text)
    }

    pub(super) fn json(&self, node: Node) -> Json {
        let source = self.source(node);
        let mut text = String::with_capacity(source.len());
        while let Some(found) = source[text.len()..].find(['"', '#', ',']) {
            text.push_str(&source[text.len()..text.len() + found]);
            let rest = &source[text.len()..];
            let (length, keep) = match rest.as_bytes()[0] {
                b'"' => (closed_text_length(rest, false).unwrap_or(rest.len()), true),
                b'#' => (line_length(rest), false),
                _ => (1, !rest[skip_breaks(rest, 1)..].starts_with([']', '}'])),
            };
            if keep {
                text.push_str(&rest[..length]);
            } else {
                text.extend(std::iter::repeat_n(' ', length));
            }
        }
        text.push_str(&source[text.len()..]);
        Json { text, span: self.span(node), file: None }
    }
}

/// What parts a list's items, if that is what this format is: punctuation, a space or line ends.
fn separator(format: &str) -> Option<String> {
    let is_mark = |it: char| !(it.is_alphanumeric() || it.is_whitespace() || "\\{".contains(it));
    match format.trim_matches(' ') {
        "\\n" => Some("\n".into()),
        "\\n\\n" => Some("\n\n".into()),
        "" => (!format.is_empty()).then(|| " ".into()),
        mark => mark.chars().all(is_mark).then(|| format.into()),
    }
}

fn unknown_escape(span: Span) -> Box<crate::source::Diagnostic> {
    error("bad-escape", "this is no escape", span)
        .help(
            "the escapes are `\\n \\r \\t \\\" \\\\ \\{ \\}`; write any other character as itself",
        )
        .into()
}
