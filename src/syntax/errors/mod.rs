//! Says what is wrong with a declaration that did not parse, in the script's own words.
//!
//! The grammar tells only how far it got and what it missed there. The tokens round that place
//! tell the rest: the first explanation that fits them is the one reported.

mod brackets;
mod constructs;
mod expected;
mod habits;
mod lexical;
mod statements;

pub use statements::meant_declaration;

use std::ops::Range;

use super::MAX_NESTING;
use super::tokens::{Token, TokenKind};
use super::tree::{Failure, Rule};
use crate::source::{Diagnostic, FileId, Span};

/// Where the broken declaration stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    File,
    Stage,
}

/// `tokens` are those of the declaration, without comments.
pub fn explain(
    file: FileId,
    text: &str,
    tokens: &[Token],
    failure: &Failure,
    place: Place,
) -> Diagnostic {
    let at = tokens.partition_point(|token| token.end() <= failure.at);
    let scene = Scene { file, text, tokens, at, failure, place };
    // At the limit, one reading may fail for its depth and another get further.
    if scene.missed(Rule::no_room) || scene.open_brackets().len() + 1 >= MAX_NESTING {
        return too_deep(scene.here());
    }
    lexical::explain(&scene)
        .or_else(|| constructs::explain(&scene))
        .or_else(|| habits::explain(&scene))
        .or_else(|| brackets::explain(&scene))
        .or_else(|| statements::explain(&scene))
        .unwrap_or_else(|| expected::explain(&scene))
}

pub fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error("too-deep", format!("this nests more than {MAX_NESTING} deep"))
        .label(span, "")
        .help("give an inner part a name, with `let`, `fn` or `action`")
}

/// For a `fn` that ends with an `if` and its blocks.
pub fn braced_value(keyword: Span) -> Diagnostic {
    Diagnostic::error(
        "foreign-syntax",
        "a `fn` ends with its value, and an `if` with braces gives none",
    )
    .label(keyword, "")
    .help("write `if c then a else b`, or add the value on a line after this `if`")
}

/// The tokens round a failure.
struct Scene<'a> {
    file: FileId,
    text: &'a str,
    tokens: &'a [Token<'a>],
    /// The token that the grammar could not take; past the last if the declaration ended early.
    at: usize,
    failure: &'a Failure,
    place: Place,
}

impl<'a> Scene<'a> {
    fn missed(&self, rule: Rule) -> bool {
        self.failure.tried.contains(&rule)
    }

    fn wants_value(&self) -> bool {
        self.missed(Rule::no_value) || self.missed(Rule::expr)
    }

    /// The token `step`s from the failure.
    fn token(&self, step: isize) -> Option<Token<'a>> {
        self.tokens.get(self.at.checked_add_signed(step)?).copied()
    }

    /// Its text, which is empty where there is none.
    fn word(&self, step: isize) -> &'a str {
        self.token(step).map_or("", |token| token.text)
    }

    fn is(&self, step: isize, kind: TokenKind) -> bool {
        self.token(step).is_some_and(|token| token.kind == kind)
    }

    /// Whether the token at `step` touches the next.
    fn touches(&self, step: isize) -> bool {
        self.token(step).zip(self.token(step + 1)).is_some_and(|(a, b)| a.end() == b.start)
    }

    fn span_of(&self, range: Range<usize>) -> Span {
        Span::new(self.file, range.start, range.end)
    }

    /// The span of the tokens from `first` to `last`.
    fn span(&self, first: isize, last: isize) -> Span {
        match (self.token(first), self.token(last)) {
            (Some(first), Some(last)) => self.span_of(first.start..last.end()),
            _ => self
                .span_of(self.tokens.last().map_or(self.failure.at..self.failure.at, Token::range)),
        }
    }

    fn here(&self) -> Span {
        self.span(0, 0)
    }

    /// Whether the failure lies between two lines.
    fn at_line_end(&self) -> bool {
        self.at > 0 && self.token(0).is_none_or(|token| token.starts_line())
    }

    /// The indexes of the brackets that are open at the failure, outermost first.
    fn open_brackets(&self) -> Vec<usize> {
        let mut open = Vec::new();
        for (index, token) in self.tokens[..self.at].iter().enumerate() {
            if token.closer().is_some() {
                open.push(index);
            } else if token.is_closer() {
                open.pop();
            }
        }
        open
    }

    fn innermost_bracket(&self) -> &'a str {
        self.open_brackets().last().map_or("", |&index| self.tokens[index].text)
    }

    /// The tokens of the failure's line, up to the failure.
    fn line_so_far(&self) -> &'a [Token<'a>] {
        let before = &self.tokens[..self.at];
        &before[before.iter().rposition(Token::starts_line).unwrap_or(0)..]
    }

    /// The keyword of the declaration.
    fn declaration(&self) -> &'a str {
        self.tokens.iter().map(|token| token.text).find(|word| *word != "override").unwrap_or("")
    }

    fn error(&self, code: &'static str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(code, message).label(self.here(), "")
    }
}

/// A token as a message quotes it.
fn quote(token: Token) -> String {
    const MAX_QUOTED_CHARACTERS: usize = 30;
    match token.kind {
        TokenKind::Text | TokenKind::OpenText => "a text".to_owned(),
        _ if token.text.chars().count() > MAX_QUOTED_CHARACTERS => "a long word".to_owned(),
        _ => format!("`{}`", token.text),
    }
}
