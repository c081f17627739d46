//! The smallest parts of a notation. Each function says how many bytes it takes from `rest`.

use super::pattern::{Form, Separators, TextEnd};
use crate::data::plan::EnumPlan;
use crate::data::string::{SAFE_DIGITS, leading_digits};

/// No double is written longer. Reading on would let a run of digits cost its length squared.
const MAX_DIGITS: usize = 400;

pub fn is_line_end(character: char) -> bool {
    character == '\n' || character == '\r'
}

pub fn is_space(character: char) -> bool {
    character.is_whitespace() && !is_line_end(character)
}

/// Literals and spellings are too short to repay a call of `memcmp`.
#[inline(always)]
pub fn starts_with(rest: &str, word: &str) -> bool {
    rest.len() >= word.len() && rest.bytes().zip(word.bytes()).all(|(own, wanted)| own == wanted)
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

/// For each ASCII byte, and last for any other, the words of an enum that a text may start with.
#[derive(Debug)]
pub struct WordIndex(Vec<Vec<u32>>);

impl WordIndex {
    const OTHER: u8 = 128;

    fn of(plan: &EnumPlan) -> Self {
        let starting_with = |first: u8| {
            // Letter case leads in and out of ASCII.
            let may_be = |own: u8| !(own | first).is_ascii() || own.eq_ignore_ascii_case(&first);
            let words = plan.words.iter().zip(0..);
            let words = words.filter(|((word, _), _)| word.bytes().next().is_some_and(may_be));
            words.map(|(_, index)| index).collect()
        };
        Self((0..=Self::OTHER).map(starting_with).collect())
    }
}

/// The longest of an enum's words, and its variant.
#[inline(always)]
pub fn word(rest: &str, plan: &EnumPlan) -> Option<(Fit, usize)> {
    let first = *rest.as_bytes().first()?;
    let index = plan.index.get_or_init(|| WordIndex::of(plan));
    let mut best = Best::default();
    for &candidate in &index.0[usize::from(first.min(WordIndex::OTHER))] {
        let (word, ordinal) = &plan.words[candidate as usize];
        if starts_with(rest, word) {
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

/// The length and value of an `Int` that is only a few digits, with no mark or letter of a number
/// after them.
#[inline(always)]
pub fn plain_int(bytes: &[u8], form: Form) -> Option<(usize, i64)> {
    let most = if let Form::AtMost(most) = form { most } else { usize::MAX };
    let (length, value) = leading_digits(&bytes[..most.min(SAFE_DIGITS + 1).min(bytes.len())]);
    let may_go_on = form == Form::Full && matches!(bytes.get(length), Some(b'.' | b'e' | b'E'));
    ((1..=SAFE_DIGITS).contains(&length) && !may_go_on).then_some((length, value))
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
    #[inline(always)]
    pub fn length(self, rest: &str) -> usize {
        if rest.bytes().next().is_none_or(|next| next.is_ascii_graphic() && next != b',') {
            return 0;
        }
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
