//! Turns the parse tree into the syntax tree, and refuses what the grammar lets through only so
//! that the error can be a good one.

mod decls;
mod effects;
mod games;
mod operands;
mod operators;
mod patterns;
mod texts;
mod types;
mod variants;

pub use operators::Level;

use std::ops::Range;

use super::ast::{Doc, Name};
use super::errors::too_deep;
use super::tree::{Children, Node, Rule};
use super::words::normalize;
use super::{MAX_NESTING, tokens};
use crate::source::{Diagnostic, FileId, Span};

type Built<T> = Result<T, Box<Diagnostic>>;

pub struct Builder<'s> {
    file: FileId,
    text: &'s str,
    pub errors: Vec<Diagnostic>,
    /// How many operators enclose what is being built. The grammar counts brackets.
    depth: usize,
    /// The greatest depth within the operand just built, which each later `.x` or `as` deepens.
    peak: usize,
    /// Whether the effects being built are a `fn`'s, which may declare a `state`.
    in_function: bool,
    /// Whether they are in a `while`, which nothing leaves but its condition.
    in_while: bool,
}

impl<'s> Builder<'s> {
    pub fn new(file: FileId, text: &'s str) -> Self {
        Self {
            file,
            text,
            errors: Vec::new(),
            depth: 0,
            peak: 0,
            in_function: false,
            in_while: false,
        }
    }

    pub fn span_of(&self, range: Range<usize>) -> Span {
        Span::new(self.file, range.start, range.end)
    }

    fn span(&self, node: Node) -> Span {
        self.span_of(node.range())
    }

    fn source(&self, node: Node) -> &'s str {
        &self.text[node.range()]
    }

    /// The keyword that `node` starts with.
    fn keyword(&self, node: Node) -> &'s str {
        let source = self.source(node);
        &source[..tokens::word_length(source)]
    }

    fn name(&self, node: Node) -> Name {
        Name { text: normalize(self.source(node)), span: self.span(node) }
    }

    /// The comment lines right above `start`, if it is first on its line.
    fn doc(&self, start: usize) -> Doc {
        let mut above =
            self.text[tokens::after_bom(self.text)..start].trim_end_matches([' ', '\t']);
        above = above.strip_suffix("override").unwrap_or(above).trim_end_matches([' ', '\t']);
        let mut lines = Vec::new();
        while let Some(rest) = above.strip_suffix("\r\n").or(above.strip_suffix(['\n', '\r'])) {
            let line_start = rest.bytes().rposition(|byte| byte == b'\n' || byte == b'\r');
            let (before, line) = rest.split_at(line_start.map_or(0, |at| at + 1));
            let Some(comment) = line.trim_start().strip_prefix('#') else { break };
            lines.push(comment.strip_prefix(' ').unwrap_or(comment).trim_end());
            above = before;
        }
        lines.reverse();
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    /// Builds the next child if it is a `rule`.
    fn optional<T>(
        &mut self,
        parts: &mut Children,
        rule: Rule,
        build: impl FnOnce(&mut Self, Node) -> Built<T>,
    ) -> Built<Option<T>> {
        parts.next_if(rule).map(|node| build(self, node)).transpose()
    }

    /// Builds the next children for as long as they are `rule`s.
    fn many<T>(
        &mut self,
        parts: &mut Children,
        rule: Rule,
        mut build: impl FnMut(&mut Self, Node) -> Built<T>,
    ) -> Built<Vec<T>> {
        let mut built =
            Vec::with_capacity(parts.clone().take_while(|node| node.rule() == rule).count());
        while let Some(node) = parts.next_if(rule) {
            built.push(build(self, node)?);
        }
        Ok(built)
    }

    /// Builds the operand of the operator `node`.
    fn under<T>(&mut self, node: Node, build: impl FnOnce(&mut Self) -> Built<T>) -> Built<T> {
        if self.depth == MAX_NESTING {
            return Err(too_deep(self.span(node)).into());
        }
        self.depth += 1;
        self.peak = self.peak.max(self.depth);
        let built = build(self);
        self.depth -= 1;
        built
    }

    /// Notes that the operator `node` encloses the operand just built.
    fn enclose(&mut self, node: Node) -> Built<()> {
        self.peak += 1;
        if self.peak > MAX_NESTING { Err(too_deep(self.span(node)).into()) } else { Ok(()) }
    }
}

/// An error with its place, for a `help` to be added.
fn error(code: &'static str, message: impl Into<String>, span: Span) -> Diagnostic {
    Diagnostic::error(code, message).label(span, "")
}
