//! Guesses how a half-typed declaration ends, so that the checker can say what fits at the cursor.

use std::ops::Range;

use houserules::editor::tokens::{Token, TokenKind, scan};
use houserules::editor::words::{DECLARATIONS, continues_name};

/// Stands for the word being typed. No script declares it.
const PLACEHOLDER: &str = "word_at_the_cursor_";

/// What an unfinished line may still lack, the likeliest first.
const ENDINGS: [&str; 6] = ["", " = 0", " {}", " => 0", " then 0 else 0", " else 0"];

/// The surroundings of the word at the cursor.
pub struct Spot<'t> {
    text: &'t str,
    pub word: Range<usize>,
    pub previous: Option<Token<'t>>,
    pub starts_line: bool,
    /// What closes each bracket that is open here, outermost first.
    pub closers: Vec<&'static str>,
    /// Where the next top-level declaration starts.
    next_declaration: usize,
}

fn is_declaration(token: &Token<'_>) -> bool {
    token.starts_line() && token.indent == 0 && DECLARATIONS.contains(&token.text)
}

fn track(closers: &mut Vec<&'static str>, token: &Token<'_>) {
    if is_declaration(token) && closers.last() != Some(&"}") {
        closers.clear();
    }
    closers.extend(token.closer());
    if token.is_closer() {
        closers.pop();
    }
}

/// Where the hole that is open at the end of this part of a text starts.
fn open_hole(text: &str) -> Option<usize> {
    let (mut holes, mut characters) = (Vec::new(), text.char_indices());
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => drop(characters.next()),
            '{' => holes.push(at + 1),
            '}' => drop(holes.pop()),
            _ => {}
        }
    }
    holes.pop()
}

impl<'t> Spot<'t> {
    /// None in a comment, a number, or a text outside its holes.
    pub fn at(text: &'t str, cursor: usize) -> Option<Self> {
        let start = text[..cursor].trim_end_matches(continues_name).len();
        let end = text.len() - text[cursor..].trim_start_matches(continues_name).len();
        if text[start..cursor].starts_with(|first: char| first.is_ascii_digit()) {
            return None;
        }
        let tokens = scan(text);
        let (before, after) = tokens.split_at(tokens.partition_point(|token| token.start < start));
        let mut closers = Vec::new();
        before.iter().for_each(|token| track(&mut closers, token));
        let mut previous = before.last().copied();
        match previous.map(|token| (token.kind, token)) {
            Some((TokenKind::Comment, token)) if start <= token.end() => return None,
            Some((kind @ (TokenKind::Text | TokenKind::OpenText), token))
                if start < token.end() + usize::from(kind == TokenKind::OpenText) =>
            {
                let inside =
                    scan(&text[token.start + open_hole(&text[token.start..start])?..start]);
                closers.extend(["\"", "}"]);
                inside.iter().for_each(|token| track(&mut closers, token));
                previous = inside.last().copied();
            }
            _ => {}
        }
        let line = text[..start].rsplit(['\n', '\r']).next().unwrap_or_default();
        let next = after.iter().find(|token| token.start > end && is_declaration(token));
        Some(Self {
            text,
            word: start..end,
            previous,
            starts_line: line.trim_start_matches('\u{feff}').trim().is_empty(),
            closers,
            next_declaration: next.map_or(text.len(), |token| token.start),
        })
    }

    pub fn follows_dot(&self) -> bool {
        self.previous.is_some_and(|token| matches!(token.text, "." | "?."))
    }

    /// Versions of the script with an unknown name at `word.start`, of which one may parse.
    pub fn repairs(&self) -> impl Iterator<Item = String> {
        let (before, after) = (&self.text[..self.word.start], &self.text[self.word.end..]);
        let (line, below) = after.split_at(after.find(['\n', '\r']).unwrap_or(after.len()));
        let mut still_open = self.closers.clone();
        scan(line).iter().for_each(|token| track(&mut still_open, token));
        let line_closers = split_at_brace(&still_open).0;
        let as_it_is = ["", line_closers.as_str()]
            .map(|closers| [before, PLACEHOLDER, line, closers, below].concat());
        let as_it_is = as_it_is.into_iter().take(if line_closers.is_empty() { 1 } else { 2 });

        // Or the rest of the declaration is dropped, and everything that is open is closed.
        let (inner, outer) = split_at_brace(&self.closers);
        let rest = &self.text[self.next_declaration..];
        let inside_brackets = ENDINGS[4..]
            .iter()
            .filter(|_| !inner.is_empty())
            .map(|ending| format!("{ending}{inner}"));
        let tails: Vec<String> = ENDINGS
            .iter()
            .map(|ending| format!("{inner}{ending}"))
            .chain(inside_brackets)
            .collect();
        as_it_is.chain(
            tails
                .into_iter()
                .map(move |tail| [before, PLACEHOLDER, &tail, &outer, "\n", rest].concat()),
        )
    }

    /// The script with an unknown name on a line of its own at the top, and that name's offset.
    pub fn at_top_level(&self) -> (String, usize) {
        let start = "let _ = ";
        ([start, PLACEHOLDER, "\n", self.text.trim_start_matches('\u{feff}')].concat(), start.len())
    }
}

/// The closers up to the innermost block, and those from there on, each innermost first.
fn split_at_brace(closers: &[&str]) -> (String, String) {
    let is_block = |at: usize| closers[at] == "}" && (at == 0 || closers[at - 1] != "\"");
    let (outer, inner) =
        closers.split_at((0..closers.len()).rfind(|&at| is_block(at)).map_or(0, |at| at + 1));
    (inner.iter().rev().copied().collect(), outer.iter().rev().copied().collect())
}
