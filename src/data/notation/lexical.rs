//! The smallest parts of a notation. Each function says how many bytes it takes from `rest`.

use super::pattern::{Form, Needs, Separators, TextEnd};
use super::starts::Starts;
use crate::data::string::{SAFE_DIGITS, leading_digits};
use crate::types::Room;

/// No double is written longer. Reading on would let a run of digits cost its length squared.
const MAX_DIGITS: usize = 400;

pub fn is_line_end(character: char) -> bool {
    character == '\n' || character == '\r'
}

pub fn is_space(character: char) -> bool {
    character.is_whitespace() && !is_line_end(character)
}

/// How many there are in a text. `\r\n` is one.
pub fn line_ends(text: &str) -> usize {
    text.matches(is_line_end).count() - text.matches("\r\n").count()
}

/// Literals and spellings are too short to repay a call of `memcmp`.
#[inline(always)]
pub fn starts_with(rest: &[u8], word: &str) -> bool {
    rest.len() >= word.len() && rest.iter().zip(word.bytes()).all(|(own, wanted)| *own == wanted)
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

/// `word`, where a word processor may have made a dash of each `-`.
pub fn with_dashes(rest: &str, word: &str) -> Option<usize> {
    let mut found = rest.chars();
    let is_dash = |next: char| matches!(next, '\u{2010}'..='\u{2014}' | '−');
    let fits = word.chars().all(|wanted| {
        found.next().is_some_and(|next| next == wanted || (wanted == '-' && is_dash(next)))
    });
    fits.then(|| rest.len() - found.as_str().len())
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

/// The words of an enum, each with its variant, by their first byte.
#[derive(Debug)]
pub struct WordIndex {
    pub words: Vec<(String, usize)>,
    /// For each ASCII byte, and last for any other, the words that a text may start with.
    candidates: Vec<Vec<u32>>,
    /// For each byte, the variant that it spells whatever follows, or else -1.
    singles: [i32; 256],
}

impl WordIndex {
    const OTHER: u8 = 128;

    pub fn of(words: &[(String, usize)]) -> Self {
        let starting_with = |first: u8| {
            // Letter case leads in and out of ASCII.
            let may_be = |own: u8| !(own | first).is_ascii() || own.eq_ignore_ascii_case(&first);
            let words = words.iter().zip(0..);
            let words = words.filter(|((word, _), _)| word.bytes().next().is_some_and(may_be));
            words.map(|(_, index)| index).collect()
        };
        let candidates: Vec<Vec<u32>> = (0..=Self::OTHER).map(starting_with).collect();
        let singles = std::array::from_fn(|byte| {
            let rivals =
                || candidates.get(byte).into_iter().flatten().map(|at| &words[*at as usize]);
            let exact = rivals().find(|(word, _)| word.as_bytes() == [byte as u8]);
            let is_alone = rivals().all(|(word, _)| word.chars().nth(1).is_none());
            exact.filter(|_| is_alone).map_or(-1, |(_, ordinal)| *ordinal as i32)
        });
        Self { words: words.into(), candidates, singles }
    }

    pub fn starts(&self) -> Starts {
        Starts::of((0..=Self::OTHER).filter(|byte| !self.candidates[usize::from(*byte)].is_empty()))
    }

    /// The variant that one byte is enough to tell.
    #[inline(always)]
    pub fn single(&self, next: Option<&u8>) -> Option<i64> {
        Some(self.singles[usize::from(*next?)].into()).filter(|ordinal| *ordinal >= 0)
    }

    /// The longest word, and its variant.
    pub fn longest(&self, rest: &str) -> Option<(Fit, usize)> {
        let first = *rest.as_bytes().first()?;
        let mut best = Best::default();
        for &candidate in &self.candidates[usize::from(first.min(Self::OTHER))] {
            let (word, ordinal) = &self.words[candidate as usize];
            if starts_with(rest.as_bytes(), word) {
                best.offer(Fit { length: word.len(), same_case: true }, *ordinal);
            } else if let Some(length) = caseless_prefix(rest, word) {
                best.offer(Fit { length, same_case: false }, *ordinal);
            }
        }
        best.winner()
    }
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
    fn is_blank(&self, character: char) -> bool {
        if is_line_end(character) {
            self.room != Room::Line
        } else {
            self.spaces && character.is_whitespace()
        }
    }

    /// What `length` gives, where that is nothing or one space.
    #[inline(always)]
    pub fn plain_length(&self, rest: &[u8]) -> Option<usize> {
        let starts_item = |next: &u8| next.is_ascii_graphic() && *next != b',';
        match rest {
            [] => Some(0),
            _ if !matches!(self.needs, Needs::Nothing) => None,
            [next, ..] if starts_item(next) => Some(0),
            [b' ', next, ..] if self.spaces && starts_item(next) => Some(1),
            _ => None,
        }
    }

    /// White space with at most one comma or mark in it: a second would hide a missing item. The
    /// error is where in `rest` something else was needed.
    pub fn length(&self, rest: &str) -> Result<usize, usize> {
        let mark = match &self.needs {
            Needs::Mark(mark) => Some(&**mark),
            _ => self.commas.then_some(","),
        };
        let before = rest.trim_start_matches(|character| self.is_blank(character));
        let marked = mark.and_then(|mark| before.strip_prefix(mark));
        let after = marked.map_or(before, |it| it.trim_start_matches(|next| self.is_blank(next)));
        let length = rest.len() - after.len();
        let lines = line_ends(&rest[..length]);
        let is_enough = match self.needs {
            Needs::Nothing => true,
            Needs::LineEnd => lines > 0,
            Needs::EmptyLine => lines > 1,
            Needs::Mark(_) => marked.is_some(),
        };
        match is_enough || after.is_empty() {
            true if lines < 2 || self.room == Room::Page => Ok(length),
            false if self.needs == Needs::EmptyLine => Err(length),
            _ => Err(rest.len() - rest.trim_start_matches(is_space).len()),
        }
    }
}

impl TextEnd {
    pub fn stops_at(self, character: char) -> bool {
        match self {
            TextEnd::End => false,
            TextEnd::Line => is_line_end(character),
            TextEnd::CommaOrLine => character == ',' || is_line_end(character),
            TextEnd::AnySeparator => character == ',' || character.is_whitespace(),
        }
    }
}
