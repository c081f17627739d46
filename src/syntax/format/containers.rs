//! What stands between braces or brackets: bodies, aligned rows, lists and JSON.

use super::layout::{Op, flat_width};
use super::writer::Writer;
use crate::syntax::tokens::closed_text_length;
use crate::syntax::tree::{Children, Node, Rule};

/// Aligning to a row whose patterns are wider would push every other row's value too far right.
const MAX_ALIGNED_WIDTH: usize = 60;

/// One pattern of a row. The last includes the guard.
struct Cell {
    /// Where its `Op::Pad` is.
    pad: usize,
    width: usize,
}

fn head_width(cells: &[Cell]) -> usize {
    cells.iter().map(|cell| cell.width + 1).sum()
}

/// How the items of a list are laid out when it is broken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ListStyle {
    /// One on each line, and a comma after the last.
    Items,
    /// As many on each line as fit, and a comma after the last.
    Filled,
    /// One thing, with no comma.
    Single,
}

impl Writer<'_> {
    /// `{ … }`, which stays on one line if it was written so and fits.
    fn braces(&mut self, broken: bool, inside: impl FnOnce(&mut Self) -> usize) {
        self.group_broken_if(broken, |this| {
            this.symbol("{");
            let mut count = 0;
            this.indented(|this| {
                count = inside(this);
                let has_comments = this.has_comments();
                this.last_comments(count == 0);
                count += usize::from(has_comments);
            });
            if count > 0 {
                this.line(" ");
            }
            this.symbol("}");
        });
    }

    /// Whether the braces that come next and end `node` were written on several lines.
    fn braces_span_lines(&self, node: Node) -> bool {
        let start = self.source.len() - self.rest().len();
        self.source[start..node.end()].contains(['\n', '\r'])
    }

    /// The braces that end `node`, with `items` in them.
    pub fn body(&mut self, node: Node, items: Children, separator: &'static str, broken: bool) {
        self.braces(broken || self.braces_span_lines(node), |this| {
            let mut count = 0;
            for item in items {
                this.item_line(count == 0, Op::Line(if count == 0 { " " } else { separator }));
                this.node(item);
                count += 1;
            }
            count
        });
    }

    /// The braces that end `node`, with `rows` aligned in runs between blank lines.
    pub fn rows(&mut self, node: Node, rows: Children) {
        self.braces(self.braces_span_lines(node), |this| {
            let mut run = Vec::new();
            let mut count = 0;
            for row in rows {
                if this.item_line(count == 0, Op::Line(if count == 0 { " " } else { "; " })) {
                    this.align(&std::mem::take(&mut run));
                }
                let cells = this.row_head(row);
                let body = row.children().last().expect("a row has a body");
                let body_start = this.ops.len();
                this.space();
                this.symbol("=>");
                if body.rule() == Rule::expr {
                    this.value_after_symbol(body);
                } else {
                    this.space();
                    this.node(body);
                }
                // Arrows with whole blocks between them gain nothing by lining up.
                if body.rule() == Rule::expr || flat_width(&this.ops[body_start..]).is_some() {
                    run.extend(cells);
                } else {
                    this.align(&std::mem::take(&mut run));
                }
                count += 1;
            }
            this.align(&run);
            count
        });
    }

    /// Writes a row's patterns and guard, and measures them if they can be aligned.
    fn row_head(&mut self, row: Node) -> Option<Vec<Cell>> {
        let parts = &mut row.children();
        let mut cells = Vec::new();
        while let Some(pattern) = parts.next_if(Rule::pattern) {
            let start = self.ops.len();
            self.node(pattern);
            if let Some(guard) = parts.next_if(Rule::guard) {
                self.space();
                self.node(guard);
            }
            let is_last = !parts.at(Rule::pattern);
            if !is_last {
                self.separator(",");
            }
            let width = flat_width(&self.ops[start..]).filter(|_| !self.has_comments());
            cells.push(width.map(|width| Cell { pad: self.ops.len(), width }));
            self.ops.push(Op::Pad(0));
            if !is_last {
                self.space();
            }
        }
        let cells: Vec<Cell> = cells.into_iter().collect::<Option<_>>()?;
        Some(cells).filter(|cells| head_width(cells) <= MAX_ALIGNED_WIDTH)
    }

    fn align(&mut self, rows: &[Vec<Cell>]) {
        let mut widths: Vec<usize> = Vec::new();
        for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
            widths.resize(widths.len().max(column + 1), 0);
            widths[column] = widths[column].max(cell.width);
        }
        if widths.iter().sum::<usize>() <= MAX_ALIGNED_WIDTH {
            for (cell, width) in rows.iter().flat_map(|row| row.iter().zip(&widths)) {
                self.ops[cell.pad] = Op::Pad(width - cell.width);
            }
            return;
        }
        // Too wide for columns: only the arrows line up.
        let widest = rows.iter().map(|row| head_width(row)).max().unwrap_or(0);
        for row in rows {
            if let Some(last) = row.last() {
                self.ops[last.pad] = Op::Pad(widest - head_width(row));
            }
        }
    }

    /// A bracketed list, which stays broken if its author broke the line after the bracket.
    /// `item` writes one and says whether another follows.
    pub fn list(
        &mut self,
        style: ListStyle,
        trailing_comma: bool,
        mut item: impl FnMut(&mut Self) -> bool,
    ) {
        self.comments();
        let begin = self.ops.len();
        self.group(|this| {
            this.take(1);
            if this.rest().starts_with([')', ']', '}']) {
                if this.has_comments() {
                    this.indented(Self::comments);
                    this.line("");
                }
                return this.take(1);
            }
            this.ops[begin] = Op::Begin { broken: this.starts_line() };
            this.indented(|this| {
                this.line("");
                let mut more = item(this);
                while more {
                    this.separator(",");
                    if style == ListStyle::Filled {
                        this.wrapped(|this| more = item(this));
                    } else {
                        this.line(" ");
                        more = item(this);
                    }
                }
                if trailing_comma {
                    this.ops.push(Op::TrailingComma);
                }
                this.comments();
            });
            this.line("");
            this.take(1);
        });
    }

    /// The children of `node` in its brackets.
    pub fn list_of(&mut self, node: Node) {
        let mut items = node.children();
        self.list(ListStyle::Items, true, |this| {
            this.node(items.expect());
            items.peek().is_some()
        });
    }

    /// `items` parted by commas, with no line break.
    pub fn inline_list<'t>(&mut self, items: impl Iterator<Item = Node<'t>>) {
        let mut after_label = true;
        for item in items {
            if !after_label {
                self.separator(",");
                self.space();
            }
            after_label = item.rule() == Rule::label;
            self.node(item);
        }
    }

    pub fn json(&mut self) {
        let rest = self.rest();
        match rest.as_bytes()[0] {
            b'"' => self.take(closed_text_length(rest, false).expect("the grammar closed it")),
            b'[' | b'{' => {
                let is_flat_array = rest.starts_with('[') && holds_only_scalars(&rest[1..]);
                let style = if is_flat_array { ListStyle::Filled } else { ListStyle::Items };
                self.list(style, false, |this| {
                    this.json();
                    if rest.starts_with('{') {
                        this.symbol(":");
                        this.space();
                        this.json();
                    }
                    !this.rest().starts_with([']', '}'])
                });
            }
            _ => {
                let ends = |c: char| !(c.is_ascii_alphanumeric() || matches!(c, '.' | '+' | '-'));
                self.take(rest.find(ends).unwrap_or(rest.len()));
            }
        }
    }
}

/// Whether a JSON array, given from after its `[`, ends before any other starts.
fn holds_only_scalars(mut rest: &str) -> bool {
    while let Some(at) = rest.find(['"', '#', '[', ']', '{']) {
        rest = &rest[at..];
        rest = match rest.as_bytes()[0] {
            b'"' => &rest[closed_text_length(rest, false).unwrap_or(rest.len())..],
            b'#' => &rest[crate::syntax::tokens::line_length(rest)..],
            bracket => return bracket == b']',
        };
    }
    false
}
