//! The smallest parts of a notation. Each function says how many bytes it takes from `rest`.

use super::pattern::{Form, Separators, TextEnd};
use crate::data::plan::EnumPlan;

/// No double is written longer. Reading on would let a run of digits cost its length squared.
const MAX_DIGITS: usize = 400;

pub fn is_line_end(character: char) -> bool {
    character == '\n' || character == '\r'
}

pub fn is_space(character: char) -> bool {
    character.is_whitespace() && !is_line_end(character)
}

/// `word`, in any letter case.
pub fn caseless_prefix(rest: &str, word: &str) -> Option<usize> {
    let mut found = rest.chars();
    for wanted in word.chars() {
        let next = found.next()?;
        let is_same = match next.is_ascii() && wanted.is_ascii() {
            true => next.eq_ignore_ascii_case(&wanted),
            false => next.to_lowercase().eq(wanted.to_lowercase()),
        };
        if !is_same {
            return None;
        }
    }
    Some(rest.len() - found.as_str().len())
}

/// How well a spelling fits. The greater is the better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fit {
    pub length: usize,
    pub same_case: bool,
}

/// The best of an enum's spellings so far.
#[derive(Default)]
pub struct Best {
    best: Option<(Fit, usize)>,
    is_ambiguous: bool,
}

impl Best {
    /// Says whether this spelling is the best so far.
    #[inline]
    pub fn offer(&mut self, fit: Fit, ordinal: usize) -> bool {
        if let Some((best, leader)) = self.best
            && fit <= best
        {
            self.is_ambiguous |= fit == best && !fit.same_case && ordinal != leader;
            return false;
        }
        *self = Self { best: Some((fit, ordinal)), is_ambiguous: false };
        true
    }

    pub fn winner(&self) -> Option<(Fit, usize)> {
        self.best.filter(|_| !self.is_ambiguous)
    }
}

/// The longest of an enum's words, and its variant.
#[inline]
pub fn word(rest: &str, plan: &EnumPlan) -> Option<(Fit, usize)> {
    let first = *rest.as_bytes().first()?;
    let mut best = Best::default();
    for (word, ordinal) in &plan.words {
        let differs = |own: &u8| (own | first).is_ascii() && !own.eq_ignore_ascii_case(&first);
        if word.as_bytes().first().is_none_or(differs) {
            continue;
        }
        if word.as_bytes() == [first] || rest.starts_with(word.as_str()) {
            best.offer(Fit { length: word.len(), same_case: true }, *ordinal);
        } else if let Some(length) = caseless_prefix(rest, word) {
            best.offer(Fit { length, same_case: false }, *ordinal);
        }
    }
    best.winner()
}

#[inline]
fn digits(bytes: &[u8], from: usize, most: usize) -> usize {
    bytes.iter().skip(from).take(most).take_while(|byte| byte.is_ascii_digit()).count()
}

/// A number with its `-`. It takes nothing where there is no digit, or where there are too many.
#[inline]
pub fn numeral(rest: &str, form: Form, has_fraction: bool) -> usize {
    let bytes = rest.as_bytes();
    let sign = usize::from(bytes.first() == Some(&b'-'));
    let most = if let Form::AtMost(most) = form { most } else { MAX_DIGITS };
    let mut end = sign + digits(bytes, sign, most);
    if end == sign {
        return 0;
    }
    let mut take = |marks: &[&[u8]]| {
        let mark = marks.iter().find(|mark| bytes[end..].starts_with(mark));
        let from = end + mark.map_or(0, |mark| mark.len());
        if let count @ 1.. = mark.map_or(0, |_| digits(bytes, from, MAX_DIGITS)) {
            end = from + count;
        }
    };
    if has_fraction || form == Form::Full {
        take(&[b"."]);
    }
    if form == Form::Full {
        take(&[b"e+", b"e-", b"E+", b"E-", b"e", b"E"]);
    }
    if end >= MAX_DIGITS { 0 } else { end }
}

/// A number where the decimal mark is a comma. A whole number has no fraction, so a comma after
/// one still parts two items.
pub fn numeral_with_comma(rest: &str, form: Form, has_fraction: bool) -> usize {
    let bytes = rest.as_bytes();
    let mut end = numeral(rest, if form == Form::Full { Form::Digits } else { form }, false);
    while (1..MAX_DIGITS).contains(&end)
        && bytes.get(end).is_some_and(|mark| *mark == b'.' || (*mark == b',' && has_fraction))
        && let count @ 1.. = digits(bytes, end + 1, MAX_DIGITS)
    {
        end += 1 + count;
    }
    if end > 0 && form == Form::Full && matches!(bytes.get(end), Some(b'e' | b'E')) {
        let from = end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-')));
        if let count @ 1.. = digits(bytes, from, MAX_DIGITS) {
            end = from + count;
        }
    }
    if end >= MAX_DIGITS { 0 } else { end }
}

impl Separators {
    #[inline]
    fn is_blank(self, character: char) -> bool {
        if is_line_end(character) { self.lines } else { self.spaces && character.is_whitespace() }
    }

    /// White space with at most one comma in it: a second would hide a missing item.
    #[inline]
    pub fn length(self, rest: &str) -> usize {
        let mut after = rest.trim_start_matches(|character| self.is_blank(character));
        if self.commas && after.starts_with(',') {
            after = after[1..].trim_start_matches(|character| self.is_blank(character));
        }
        rest.len() - after.len()
    }
}

impl TextEnd {
    pub fn stops_at(self, character: char) -> bool {
        match self {
            TextEnd::End => false,
            TextEnd::CommaOrLine => character == ',' || is_line_end(character),
            TextEnd::AnySeparator => character == ',' || character.is_whitespace(),
        }
    }
}
