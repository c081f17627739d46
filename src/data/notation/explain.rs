//! Says why a text fits no reading: how far the best one got, and what it wanted there.

use std::ops::Range;

use super::lexical::{self, caseless_prefix, is_line_end};
use super::pattern::{Form, Op, Pattern, Token};
use crate::data::Refusal;
use crate::data::plan::{Kind, Readers};
use crate::data::refusal::{one_of, quoted, wanted};
use crate::data::string::{no_int, parse_int};

/// What a match reports as it goes. `()` hears none of it.
pub trait Failures {
    /// An op did not fit at a position.
    fn expected(&mut self, _op: usize, _at: usize, _trail: &[Token]) {}

    /// A number was met, which may or may not have been of use.
    fn numeral(&mut self, _op: usize, _digits: Range<usize>, _fits: bool, _trail: &[Token]) {}

    /// A number's points and commas do not fit a decimal comma.
    fn wrong_marks(&mut self, _digits: Range<usize>) {}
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
}

impl Furthest {
    fn reach(&mut self, at: usize, trail: &[Token]) -> Reach {
        self.has_text |= matches!(trail.last(), Some(Token::Text(..)));
        Reach { parts: if self.has_text { trail.len() } else { 0 }, at }
    }
}

impl Failures for Furthest {
    fn expected(&mut self, op: usize, at: usize, trail: &[Token]) {
        let reach = self.reach(at, trail);
        if reach > self.reach {
            self.reach = reach;
            self.ops.clear();
        }
        if reach == self.reach && !self.ops.contains(&op) {
            self.ops.push(op);
        }
    }

    fn numeral(&mut self, op: usize, digits: Range<usize>, fits: bool, trail: &[Token]) {
        let mut reach = self.reach(digits.end, trail);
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
            let help = "write numbers like `1,5 2,25`, or pass `--decimal point`";
            return Refusal::new("ambiguous-number", message).at(digits).help(help);
        }
        let misfit = self.misfit.as_ref().map(|(reach, op, digits)| {
            (*reach, bad_number(readers, pattern, *op, text, digits.clone()))
        });
        let misfit = match misfit {
            Some((reach, misfit)) if reach >= self.reach => return misfit,
            other => other.map(|(_, misfit)| misfit),
        };
        let at = self.reach.at;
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
        if let Some(misfit) = misfit.or_else(|| self.cut_number(readers, pattern, text)) {
            message += &format!("; {}", misfit.message);
        }
        let mut refusal = Refusal::new("bad-notation", message).at(range);
        if let Some(field) = self.ops.last().and_then(|op| pattern.fields[*op].as_ref()) {
            refusal.label = format!("while reading `{field}`");
        }
        if ops().any(|op| is_ambiguous(readers, op, rest)) {
            refusal = refusal.help("letter case tells these spellings apart: write one exactly");
        }
        refusal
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
    if let Some(field) = &pattern.fields[op] {
        refusal.label = format!("this is `{field}`");
    }
    refusal.at(range)
}

fn expectations(readers: &Readers, op: &Op) -> Vec<String> {
    match op {
        Op::Literal { text, .. } => vec![quoted(text)],
        Op::LineEnd => vec!["the end of the line".into()],
        Op::Spaces { .. } => vec!["a space".into()],
        Op::Numeral { node, .. } => vec![wanted(&readers[*node])],
        Op::Bool => vec![quoted("true"), quoted("false")],
        Op::Word(node) => match &readers[*node].kind {
            Kind::Enum(plan) => plan.words.iter().map(|(word, _)| quoted(word)).collect(),
            _ => Vec::new(),
        },
        Op::Text(_) | Op::TextGrows { .. } => vec!["some text".into()],
        Op::Done => vec!["the end".into()],
        _ => Vec::new(),
    }
}

/// An enum that did not fit, though one of its words does in another letter case.
fn is_ambiguous(readers: &Readers, op: &Op, rest: &str) -> bool {
    let Op::Word(node) = op else { return false };
    let Kind::Enum(plan) = &readers[*node].kind else { return false };
    plan.words.iter().any(|(word, _)| caseless_prefix(rest, word).is_some())
}
