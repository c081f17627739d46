//! Chooses line breaks: a group stays on one line if it fits, and else all its own lines break.

use unicode_width::UnicodeWidthStr;

/// In columns of a terminal, where a Korean letter takes two.
const LINE_WIDTH: usize = 100;
const INDENT_WIDTH: usize = 2;

#[derive(Clone, Copy)]
pub enum Op<'s> {
    Text(&'s str),
    /// Nothing at the start or end of a line.
    Space,
    /// A line break, or this text if the group fits on one line.
    Line(&'static str),
    /// A line break, which breaks every group round it.
    HardLine,
    BlankLine,
    /// A `,` if the group is broken.
    TrailingComma,
    /// This many spaces if the group is broken.
    Pad(usize),
    /// It ends its line, and so breaks every group round it.
    Comment {
        text: &'s str,
        own_line: bool,
    },
    Begin {
        broken: bool,
    },
    End,
    Indent,
    Dedent,
}

/// The width of `ops` on one line, if they may stand on one.
pub fn flat_width(ops: &[Op]) -> Option<usize> {
    ops.iter()
        .map(|op| match *op {
            Op::Text(text) | Op::Line(text) => Some(text.width()),
            Op::Space => Some(1),
            Op::HardLine | Op::BlankLine | Op::Comment { .. } | Op::Begin { broken: true } => None,
            _ => Some(0),
        })
        .sum()
}

pub fn print(mut ops: Vec<Op>, line_end: &str) -> String {
    break_outer_groups(&mut ops);
    let mut page = Page { text: String::new(), line_end, column: 0, owed: Owed::Nothing };
    let mut groups = Vec::new();
    let mut indent = 0;
    // Whether the comments being printed interrupt what would be one line.
    let mut interrupts = None;
    for (index, op) in ops.iter().enumerate() {
        let broken = groups.last().copied().unwrap_or(true);
        match *op {
            Op::Text(text) => {
                interrupts = None;
                page.write(text);
            }
            Op::Space => page.space(),
            Op::Line(flat) if !broken && !page.at_line_start() => {
                page.write(flat.trim_end());
                if flat.ends_with(' ') {
                    page.space();
                }
            }
            Op::Line(_) | Op::HardLine => page.new_line(1, indent),
            Op::BlankLine => page.new_line(2, indent),
            Op::TrailingComma if broken => page.write(","),
            Op::Pad(width) if broken && !page.at_line_start() => page.pad(width),
            Op::TrailingComma | Op::Pad(_) => {}
            Op::Comment { text, own_line } => {
                let interrupts = *interrupts.get_or_insert_with(|| text_comes_first(&ops[index..]));
                let indent = indent + usize::from(interrupts) * INDENT_WIDTH;
                if own_line {
                    page.new_line(1, indent)
                } else {
                    page.space()
                }
                page.write(text);
                page.new_line(1, indent);
            }
            Op::Begin { broken: forced } => {
                groups.push(forced || (broken && !fits(&ops[index + 1..], page.next_column())));
            }
            Op::End => drop(groups.pop()),
            Op::Indent => indent += INDENT_WIDTH,
            Op::Dedent => indent -= INDENT_WIDTH,
        }
    }
    if !page.text.is_empty() {
        page.text.push_str(line_end);
    }
    page.text
}

fn break_outer_groups(ops: &mut [Op]) {
    let mut open = Vec::new();
    for index in 0..ops.len() {
        let breaks = match ops[index] {
            Op::Begin { .. } => {
                open.push(index);
                false
            }
            Op::End => open.pop().is_some_and(|at| matches!(ops[at], Op::Begin { broken: true })),
            Op::HardLine | Op::BlankLine | Op::Comment { .. } => true,
            _ => false,
        };
        if let Some(&begin) = open.last().filter(|_| breaks) {
            ops[begin] = Op::Begin { broken: true };
        }
    }
}

fn text_comes_first(ops: &[Op]) -> bool {
    let decides = |op: &&Op| matches!(op, Op::Text(_) | Op::Line(_) | Op::HardLine);
    matches!(ops.iter().find(decides), Some(Op::Text(_)))
}

/// Whether the group that `ops` continues fits, with what follows it up to the next possible break.
fn fits(ops: &[Op], mut column: usize) -> bool {
    let mut depth = 1usize;
    let mut inside = true;
    let mut space = 0;
    for op in ops {
        match *op {
            Op::Line(_) if !inside => return true,
            Op::HardLine | Op::BlankLine | Op::Comment { .. } => return true,
            Op::Text(text) | Op::Line(text) => column += std::mem::take(&mut space) + text.width(),
            Op::Space => space = 1,
            Op::TrailingComma if !inside => column += 1,
            Op::Pad(width) if !inside => column += width,
            Op::Begin { .. } if inside => depth += 1,
            Op::End if inside => {
                depth -= 1;
                inside = depth > 0;
            }
            _ => {}
        }
        if column > LINE_WIDTH {
            return false;
        }
    }
    true
}

/// White space is written only when a text follows it, so no line ends in any.
#[derive(Clone, Copy)]
enum Owed {
    Nothing,
    Space,
    Lines { count: usize, indent: usize },
}

struct Page<'a> {
    text: String,
    line_end: &'a str,
    column: usize,
    owed: Owed,
}

impl Page<'_> {
    fn at_line_start(&self) -> bool {
        matches!(self.owed, Owed::Lines { .. })
    }

    fn next_column(&self) -> usize {
        match self.owed {
            Owed::Nothing => self.column,
            Owed::Space => self.column + 1,
            Owed::Lines { indent, .. } => indent,
        }
    }

    fn space(&mut self) {
        if !self.at_line_start() {
            self.owed = Owed::Space;
        }
    }

    fn new_line(&mut self, count: usize, indent: usize) {
        let owed = if let Owed::Lines { count, .. } = self.owed { count } else { 0 };
        self.owed = Owed::Lines { count: count.max(owed), indent };
    }

    fn pad(&mut self, width: usize) {
        self.text.extend(std::iter::repeat_n(' ', width));
        self.column += width;
    }

    fn write(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        match std::mem::replace(&mut self.owed, Owed::Nothing) {
            Owed::Lines { count, indent } if !self.text.is_empty() => {
                self.text.extend(std::iter::repeat_n(self.line_end, count));
                self.column = 0;
                self.pad(indent);
            }
            Owed::Space => self.pad(1),
            _ => {}
        }
        self.text.push_str(text);
        self.column += text.width();
    }
}
