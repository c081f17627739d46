//! Says why a text fits no reading: how far the best one got, and what it wanted there.

use std::ops::Range;

use super::lexical::{self, caseless_prefix, is_line_end};
use super::pattern::{Form, Needs, Op, Pattern, Separators};
use super::trail::{Cursor, Frame, Trail};
use crate::data::Refusal;
use crate::data::plan::{Kind, Readers};
use crate::data::refusal::{one_of, quoted, wanted};
use crate::data::string::{no_int, parse_int};
use crate::source::Help;

pub const TOO_MANY_WAYS: &str = "the text can be parted in too many ways to try them all; give each \
    list a count or a separator, or put a mark between the fields";

/// How a match stands.
pub struct Standing<'a> {
    /// How many values it has read.
    pub parts: usize,
    pub cursor: Cursor,
    pub trail: &'a Trail,
}

/// What a match reports as it goes. `()` hears none of it.
pub trait Failures {
    const LISTENS: bool = false;

    /// An op did not fit at a position.
    fn expected(&mut self, _op: usize, _at: usize, _standing: &Standing) {}

    /// A number was met after so many values, and may or may not have been of use.
    fn numeral(&mut self, _op: usize, _digits: Range<usize>, _fits: bool, _parts: usize) {}

    /// A number's points and commas do not fit a decimal comma.
    fn wrong_marks(&mut self, _digits: Range<usize>) {}

    fn met_text(&mut self) {}

    fn list_ended(&mut self, _list: &Frame, _at: usize) {}

    /// The list that this op opens would have fewer than no items.
    fn negative_count(&mut self, _op: usize, _at: usize, _count: i64) {}
}

impl Failures for () {}

/// How far a reading got. A text can swallow anything, so after one the parts read count for more
/// than the position.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Reach {
    parts: usize,
    at: usize,
}

#[derive(Default)]
pub struct Furthest {
    reach: Reach,
    ops: Vec<usize>,
    /// The furthest number that was of no use.
    misfit: Option<(Reach, usize, Range<usize>)>,
    /// The furthest number that was, in case it was cut short.
    fit: Option<(usize, Range<usize>)>,
    wrong_marks: Option<Range<usize>>,
    has_text: bool,
    /// The list with a total that was being read at `reach`, and how many items it had.
    unfinished: Option<(Frame, usize)>,
    /// The last such list to be read whole, and where it ended.
    finished: Option<(Frame, usize)>,
    finished_row: Option<(Frame, usize)>,
    /// The position, the op and the count.
    negative_count: Option<(usize, usize, i64)>,
}

impl Furthest {
    fn reach(&self, at: usize, parts: usize) -> Reach {
        Reach { parts: if self.has_text { parts } else { 0 }, at }
    }
}

impl Failures for Furthest {
    const LISTENS: bool = true;

    fn expected(&mut self, op: usize, at: usize, standing: &Standing) {
        let reach = self.reach(at, standing.parts);
        if reach > self.reach {
            (self.reach, self.unfinished) = (reach, None);
            self.ops.clear();
        }
        if reach == self.reach && !self.ops.contains(&op) {
            self.ops.push(op);
            // A row that has not started is one that the list round it lacks.
            let mut lists = standing.trail.outwards(standing.cursor);
            let list = lists.find(|(_, frame)| frame.start < at || frame.depth <= 1);
            let list = list.filter(|(_, frame)| frame.total.is_some()).map(|(cursor, frame)| {
                (*frame, cursor.items.saturating_sub(usize::from(cursor.start == at)))
            });
            self.unfinished = self.unfinished.or(list);
        }
    }

    fn met_text(&mut self) {
        self.has_text = true;
    }

    fn list_ended(&mut self, list: &Frame, at: usize) {
        // Of a row and its grid, the row is the one that a surplus on the same line belongs to.
        if list.total.is_some() && self.finished.is_none_or(|(_, end)| end <= at) {
            self.finished_row = self.finished.filter(|(_, end)| *end == at);
            self.finished = Some((*list, at));
        }
    }

    fn negative_count(&mut self, op: usize, at: usize, count: i64) {
        self.negative_count = self.negative_count.max(Some((at, op, count)));
    }

    fn numeral(&mut self, op: usize, digits: Range<usize>, fits: bool, parts: usize) {
        let mut reach = self.reach(digits.end, parts);
        reach.parts += usize::from(self.has_text);
        if fits && self.fit.as_ref().is_none_or(|(_, known)| known.end < digits.end) {
            self.fit = Some((op, digits));
        } else if !fits && self.misfit.as_ref().is_none_or(|(known, ..)| *known < reach) {
            self.misfit = Some((reach, op, digits));
        }
    }

    fn wrong_marks(&mut self, digits: Range<usize>) {
        self.wrong_marks.get_or_insert(digits);
    }
}

impl Furthest {
    pub fn refusal(&self, readers: &Readers, pattern: &Pattern, text: &str) -> Box<Refusal> {
        if let Some(digits) = self.wrong_marks.clone() {
            let number = quoted(&text[digits.clone()]);
            let message = format!("{number} is not a number with a decimal comma");
            let help =
                Help::from("write numbers like `1,5 2,25`, or pass ").flag("decimal", "point");
            return Refusal::new("ambiguous-number", message).at(digits).help(help);
        }
        if let Some((at, op, value)) = self.negative_count.filter(|(at, ..)| *at >= self.reach.at) {
            let count = count_of(pattern, op).unwrap_or_default();
            let message = format!("`{count}` is {value}, which is no length for a list");
            return Refusal::new("wrong-length", message).at(at..at);
        }
        let misfit = self.misfit.as_ref().map(|(reach, op, digits)| {
            (*reach, bad_number(readers, pattern, *op, text, digits.clone()))
        });
        let misfit = match misfit {
            Some((reach, misfit)) if reach >= self.reach => return misfit,
            other => other.map(|(_, misfit)| misfit),
        };
        let (at, tally) = self.tally(pattern, text);
        let rest = &text[at..];
        let next = rest.chars().next();
        let range = at..at + next.map_or(0, char::len_utf8);
        let found = match next {
            None => "the end".into(),
            Some(' ') => "a space".into(),
            Some(next) if is_line_end(next) => "the end of the line".into(),
            Some(_) => quoted(&text[range.clone()]),
        };
        let ops = || self.ops.iter().map(|op| &pattern.ops[*op]);
        if let Some(Op::Unreadable(id)) = ops().find(|op| matches!(op, Op::Unreadable(_))) {
            let message = format!("`{}` has no notation to read it by", readers[*id].name);
            return Refusal::new("bad-notation", message).at(range).help("give it as JSON");
        }
        let mut message = match one_of(ops().flat_map(|op| expectations(readers, op))) {
            nothing if nothing == "nothing" => format!("cannot read on from {found}"),
            expected => format!("expected {expected}, found {found}"),
        };
        if let Some(Op::Length(id)) = ops().find(|op| matches!(op, Op::Length(_))) {
            message += &format!("; the items must fit `{}`", readers[*id].name);
        }
        if let Some(tally) = tally {
            message += &format!("; {tally}");
        }
        if let Some(misfit) = misfit.or_else(|| self.cut_number(readers, pattern, text)) {
            message += &format!("; {}", misfit.message);
        }
        let mut refusal = Refusal::new("bad-notation", message).at(range);
        if let Some(field) = self.ops.last().and_then(|op| pattern.places[*op].field.as_ref()) {
            refusal.label = format!("while reading `{field}`");
        }
        if ops().any(|op| is_ambiguous(op, rest)) {
            refusal = refusal.help("letter case tells these spellings apart: write one exactly");
        }
        refusal
    }

    /// Where to point, and what a count has to say about a list that stops short or runs on.
    fn tally(&self, pattern: &Pattern, text: &str) -> (usize, Option<String>) {
        let at = self.reach.at;
        let asks = |list: Frame| {
            let items = if list.total == Some(1) { "item" } else { "items" };
            Some(format!("`{}` asks for {} {items}", count_of(pattern, list.op)?, list.total?))
        };
        let next = text.len() - text[at..].trim_start().len();
        let is_done = self.ops.iter().any(|op| matches!(pattern.ops[*op], Op::Done));
        if !is_done && text[at..].chars().next().is_none_or(is_line_end) {
            let short = self.unfinished.filter(|(list, items)| Some(*items) < list.total);
            let note = |(list, items)| Some(format!("{}, and the list has {items}", asks(list)?));
            return (at, short.and_then(note));
        }
        let is_near =
            |(_, end): &(Frame, usize)| text.get(*end..next).is_some_and(|it| it.trim().is_empty());
        let row = self
            .finished_row
            .filter(|(_, end)| text.get(*end..next).is_some_and(|it| !it.contains(is_line_end)));
        match row.or(self.finished).filter(is_near).and_then(|(list, _)| asks(list)) {
            Some(asks) => (next, Some(format!("{asks}, and the list is complete"))),
            None => (at, None),
        }
    }

    /// The bound that a number would have broken, had it taken the digit at which reading stopped.
    fn cut_number(&self, readers: &Readers, pattern: &Pattern, text: &str) -> Option<Box<Refusal>> {
        let (op, digits) = self.fit.clone().filter(|(_, digits)| digits.end == self.reach.at)?;
        let all = digits.start
            ..digits.start + lexical::numeral(&text[digits.start..], Form::Digits, false);
        let Op::Numeral { node, .. } = pattern.ops[op] else { return None };
        let Kind::Int(plan) = &readers[node].kind else { return None };
        let is_outside = parse_int(&text[all.clone()]).is_some_and(|value| !plan.contains(value));
        is_outside.then(|| bad_number(readers, pattern, op, text, all))
    }
}

/// The count of the list that this op opens, as the script writes it.
fn count_of(pattern: &Pattern, op: usize) -> Option<&str> {
    if let Op::Open(list) = &pattern.ops[op] { list.count.as_deref() } else { None }
}

fn bad_number(
    readers: &Readers,
    pattern: &Pattern,
    op: usize,
    text: &str,
    range: Range<usize>,
) -> Box<Refusal> {
    let digits = &text[range.clone()];
    let node = match pattern.ops[op] {
        Op::Numeral { node, .. } => &readers[node],
        _ => return Refusal::new("bad-notation", "expected a number").at(range),
    };
    let mut refusal = match &node.kind {
        Kind::Int(plan) if parse_int(digits).is_none() => no_int(node, plan, digits),
        _ => Refusal::outside(digits, &node.name),
    };
    if let Some(field) = &pattern.places[op].field {
        refusal.label = format!("this is `{field}`");
    }
    refusal.at(range)
}

fn expectations(readers: &Readers, op: &Op) -> Vec<String> {
    match op {
        Op::Literal { text, .. } => vec![quoted(text)],
        Op::LineEnds(1) => vec!["the end of the line".into()],
        Op::LineEnds(_) => vec!["an empty line".into()],
        Op::Separator(Separators { needs, .. })
        | Op::Again { by: Separators { needs, .. }, .. } => {
            vec![match needs {
                Needs::Nothing => "another item before the empty line".into(),
                Needs::LineEnd => "the end of the line".into(),
                Needs::EmptyLine => "an empty line".into(),
                Needs::Mark(mark) => quoted(mark),
            }]
        }
        Op::Spaces { .. } => vec!["a space".into()],
        Op::Numeral { node, .. } => vec![wanted(&readers[*node])],
        Op::Date { .. } => vec!["a date like `2024-03-31`".into()],
        Op::Bool { .. } => vec![quoted("true"), quoted("false")],
        Op::Word { words, .. } => words.words.iter().map(|(word, _)| quoted(word)).collect(),
        Op::Text { .. } | Op::TextGrows { .. } => vec!["some text".into()],
        Op::Done => vec!["the end".into()],
        _ => Vec::new(),
    }
}

/// An enum that did not fit, though one of its words does in another letter case.
fn is_ambiguous(op: &Op, rest: &str) -> bool {
    let Op::Word { words, .. } = op else { return false };
    words.words.iter().any(|(word, _)| caseless_prefix(rest, word).is_some())
}
