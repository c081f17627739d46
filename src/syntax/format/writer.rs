//! Copies a script's tokens to the layout in order, with the comments between them.
//!
//! Commas and semicolons are skipped like white space, and written anew where the style has them.

use super::layout::Op;
use crate::syntax::tokens::{after_bom, line_length, word_length};
use crate::syntax::tree::Node;

struct Comment<'s> {
    text: &'s str,
    lines_before: usize,
}

pub struct Writer<'s> {
    pub(super) source: &'s str,
    pub(super) ops: Vec<Op<'s>>,
    /// Where the next token starts.
    at: usize,
    /// Those before the next token, not yet written.
    comments: Vec<Comment<'s>>,
    /// Line ends between the next token and the token or comment before it.
    lines_before: usize,
}

impl<'s> Writer<'s> {
    pub fn new(source: &'s str) -> Self {
        let at = after_bom(source);
        let mut writer =
            Self { source, ops: Vec::new(), at, comments: Vec::new(), lines_before: 1 };
        writer.skip_to_token();
        writer
    }

    pub fn finish(self) -> Vec<Op<'s>> {
        self.ops
    }

    /// The script from the next token on.
    pub fn rest(&self) -> &'s str {
        &self.source[self.at..]
    }

    pub fn has_comments(&self) -> bool {
        !self.comments.is_empty()
    }

    /// Whether the author ended a line before the next token.
    pub fn starts_line(&self) -> bool {
        self.lines_before > 0
    }

    pub fn spans_lines(&self, node: Node) -> bool {
        line_length(&self.source[node.range()]) < node.range().len()
    }

    fn skip_to_token(&mut self) {
        loop {
            let rest = self.rest();
            self.at += match rest.as_bytes().first() {
                Some(b' ' | b'\t' | b',' | b';') => 1,
                Some(b'\n' | b'\r') => {
                    self.lines_before += 1;
                    if rest.starts_with("\r\n") { 2 } else { 1 }
                }
                Some(b'#') => {
                    let text = &rest[..line_length(rest)];
                    let lines_before = std::mem::take(&mut self.lines_before);
                    self.comments.push(Comment { text: text.trim_end(), lines_before });
                    text.len()
                }
                _ => return,
            };
        }
    }

    /// Writes the waiting comments, without the blank lines between them.
    pub fn comments(&mut self) {
        let op = |Comment { text, lines_before }| Op::Comment { text, own_line: lines_before > 0 };
        self.ops.extend(self.comments.drain(..).map(op));
    }

    /// Writes the comments that end a body or the file, which is `empty` if it has no item.
    pub fn last_comments(&mut self, mut empty: bool) -> bool {
        for Comment { text, lines_before } in self.comments.drain(..) {
            if lines_before > 1 && !empty {
                self.ops.push(Op::BlankLine);
            }
            self.ops.push(Op::Comment { text, own_line: lines_before > 0 });
            empty &= lines_before == 0;
        }
        empty
    }

    /// Starts a declaration, statement, field or row, and says whether a blank line is above it.
    pub fn item_line(&mut self, first: bool, line: Op<'s>) -> bool {
        let start = self.ops.len();
        if !self.last_comments(first) && self.lines_before > 1 {
            self.ops.push(Op::BlankLine);
        }
        self.ops.push(line);
        self.ops[start..].iter().any(|op| matches!(op, Op::BlankLine))
    }

    /// Copies the next token, which is `length` bytes long.
    pub fn take(&mut self, length: usize) {
        self.comments();
        self.ops.push(Op::Text(&self.rest()[..length]));
        self.at += length;
        self.lines_before = 0;
        self.skip_to_token();
    }

    pub fn leaf(&mut self, node: Node) {
        self.take(node.end() - self.at);
    }

    pub fn word(&mut self) {
        self.take(word_length(self.rest()));
    }

    /// Copies the next token, which the grammar says is `symbol`.
    pub fn symbol(&mut self, symbol: &str) {
        debug_assert!(self.rest().starts_with(symbol), "expected {symbol}");
        self.take(symbol.len());
    }

    /// A word, and a space after it.
    pub fn keyword(&mut self) {
        self.word();
        self.space();
    }

    /// A symbol with a space on each side.
    pub fn spaced(&mut self, symbol: &str) {
        self.space();
        self.symbol(symbol);
        self.space();
    }

    /// A separator. It comes before any waiting comment.
    pub fn separator(&mut self, separator: &'static str) {
        self.ops.push(Op::Text(separator));
    }

    pub fn space(&mut self) {
        self.ops.push(Op::Space);
    }

    pub fn line(&mut self, flat: &'static str) {
        self.comments();
        self.ops.push(Op::Line(flat));
    }

    pub fn group(&mut self, inside: impl FnOnce(&mut Self)) {
        self.group_broken_if(false, inside);
    }

    pub fn group_broken_if(&mut self, broken: bool, inside: impl FnOnce(&mut Self)) {
        self.comments();
        self.ops.push(Op::Begin { broken });
        inside(self);
        self.ops.push(Op::End);
    }

    pub fn indented(&mut self, inside: impl FnOnce(&mut Self)) {
        self.ops.push(Op::Indent);
        inside(self);
        self.ops.push(Op::Dedent);
    }

    /// A space, or a line break if what follows does not fit on this line.
    pub fn wrapped(&mut self, inside: impl FnOnce(&mut Self)) {
        self.group(|this| {
            this.line(" ");
            inside(this);
        });
    }
}
