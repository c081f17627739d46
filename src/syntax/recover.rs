//! Finds where a declaration that did not parse ends, and what it meant to declare.

use rustc_hash::FxHashSet;

use super::ast::{Broken, Name};
use super::errors::meant_declaration;
use super::tokens::{Token, TokenKind, scan};
use super::words::{CLAUSES, DECLARATIONS, RESERVED, is_name, normalize};
use crate::source::Span;

/// The declarations whose keyword is followed by the name that they declare.
const NAMING: &[&str] =
    &["action", "enum", "fn", "input", "let", "param", "record", "rule", "state", "table", "type"];

/// How many of `tokens` belong to the broken declaration that starts them: at least one.
pub fn extent(tokens: &[Token]) -> usize {
    let mut at = 0;
    while at < tokens.len() {
        if at > 0 && starts_statement(tokens, at) {
            return at;
        }
        if tokens[at].closer().is_some() {
            match closing_index(&tokens[at..]) {
                Some(length) => at += length,
                None => return next_declaration(tokens, at + 1),
            }
        }
        at += 1;
    }
    at
}

/// Where the bracket that starts `tokens` closes, if all brackets up to there pair off.
pub fn closing_index(tokens: &[Token]) -> Option<usize> {
    let mut wanted = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        if let Some(closer) = token.closer() {
            wanted.push(closer);
        } else if token.is_closer() && wanted.pop()? != token.text {
            return None;
        }
        if wanted.is_empty() {
            return Some(at);
        }
    }
    None
}

/// With brackets that do not pair off, indentation is the only guide.
fn next_declaration(tokens: &[Token], from: usize) -> usize {
    let ends = |&at: &usize| {
        tokens[at].starts_line()
            && tokens[at].indent <= tokens[0].indent
            && looks_like_declaration(&tokens[at..])
    };
    (from..tokens.len()).find(ends).unwrap_or(tokens.len())
}

fn starts_statement(tokens: &[Token], at: usize) -> bool {
    let (before, token) = (tokens[at - 1], tokens[at]);
    if before.text == ";" {
        return looks_like_declaration(&tokens[at..]);
    }
    if !token.starts_line() || token.indent > tokens[0].indent || token.kind != TokenKind::Word {
        return false;
    }
    let in_header = matches!(tokens[0].text, "rule" | "each" | "override") && before.text != "}";
    if in_header && matches!(token.text, "let" | "each") {
        return false;
    }
    let could_end = before.is_closer() || !(before.kind == TokenKind::Symbol || is_keyword(before));
    looks_like_declaration(&tokens[at..]) || (could_end && !is_keyword(token))
}

fn is_keyword(token: Token) -> bool {
    RESERVED.contains(&token.text) || CLAUSES.contains(&token.text)
}

/// A declaration's keyword, where it is not being used as a name.
pub fn looks_like_declaration(tokens: &[Token]) -> bool {
    let [keyword, next, ..] = tokens else { return false };
    DECLARATIONS.contains(&keyword.text)
        && (next.kind != TokenKind::Symbol || next.closer().is_some() || next.text == "-")
}

pub fn broken(span: Span, text: &str) -> Broken {
    let mut tokens = scan(&text[span.range()]);
    tokens.retain(|token| token.kind != TokenKind::Comment);
    if tokens.len() > 1 && meant_declaration(tokens[0].text) == Some("override") {
        tokens.remove(0);
    }
    let keyword = tokens.first().and_then(|first| meant_declaration(first.text));
    let name_at = if tokens.get(1).is_some_and(|token| token.text == "mut") { 2 } else { 1 };
    let name = tokens
        .get(name_at)
        .filter(|token| is_name(token.text) && keyword.is_some_and(|word| NAMING.contains(&word)))
        .map(|token| {
            let base = span.range().start;
            let span = Span::new(span.file, base + token.start, base + token.end());
            Name { text: normalize(token.text), span }
        });
    let mut seen = FxHashSet::default();
    let words = tokens
        .iter()
        .filter(|token| is_name(token.text) && seen.insert(token.text))
        .map(|token| normalize(token.text))
        .collect();
    Broken { keyword, name, words }
}
