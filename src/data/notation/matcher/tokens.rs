//! The ops that take text. Each function says how many bytes, if it fits.

use super::Matcher;
use crate::data::cell_number::rewrite;
use crate::data::dates;
use crate::data::notation::explain::Failures;
use crate::data::notation::lexical::{self, WordIndex, caseless_prefix, is_line_end, is_space};
use crate::data::notation::pattern::{Form, Marks, Op, Separators, TextEnd};
use crate::data::notation::trail::{Cursor, Event};
use crate::data::plan::{Kind, ReaderId};
use crate::data::string::parse_int;
use crate::number::Number;
use crate::types::Room;

fn starts_with_mark(rest: &str, marks: &Marks) -> bool {
    marks.iter().any(|mark| lexical::starts_with(rest.as_bytes(), mark))
}

impl<F: Failures> Matcher<'_, F> {
    #[inline(never)]
    pub(super) fn take(&mut self, simple: &Op, op: usize, at: usize) -> Option<usize> {
        let (text, rest) = (self.subject.text, &self.subject.text[at..]);
        let taken = match simple {
            Op::Literal { text, any_case } => {
                let length = caseless_prefix(rest, text).filter(|_| *any_case);
                self.changed_case |= length.is_some();
                length.or_else(|| {
                    lexical::with_dashes(rest, text).filter(|_| self.subject.takes_dashes)
                })
            }
            Op::LineEnds(count) => return self.line_ends(*count, op, at),
            Op::Spaces { required, crosses_lines, may_be_taken } => {
                let is_blank = |next| is_space(next) || (*crosses_lines && is_line_end(next));
                let length = self.run_of(op, at, |next, _| is_blank(next))?;
                let fits = length > 0
                    || !required
                    || rest.chars().next().is_none_or(is_line_end)
                    || (*may_be_taken
                        && text[..at].chars().next_back().is_none_or(char::is_whitespace));
                fits.then_some(length)
            }
            Op::Bool { slot } => {
                ["false", "true"].into_iter().zip(0..).find_map(|(word, value)| {
                    let length = caseless_prefix(rest, word)?;
                    Some(self.store(*slot, value, length))
                })
            }
            Op::Date { slot } => {
                dates::leading(rest).map(|(date, length)| self.store(*slot, date.word(), length))
            }
            Op::Text { end, marks, until, .. } => {
                let is_over =
                    |rest: &str| until.as_ref().is_some_and(|until| rest.starts_with(&**until));
                let length = match end {
                    TextEnd::End => rest.len(),
                    _ => self.run_of(op, at, |next, rest| {
                        !(end.stops_at(next) || starts_with_mark(rest, marks) || is_over(rest))
                    })?,
                };
                if until.is_some() && !is_over(&rest[length..]) {
                    return None;
                }
                let kept = rest[..length].trim_end().len();
                (kept > 0).then(|| self.note_text(op, at, at + kept, length))
            }
            Op::TextStarts { .. } => Some(self.note_text(op, at, at, 0)),
            Op::TextGrows { .. } if self.was_tried(op, at) => return None,
            Op::TextGrows { crosses_lines, marks } => {
                let next = rest.chars().next().filter(|next| {
                    (*crosses_lines || !is_line_end(*next)) && !starts_with_mark(rest, marks)
                });
                let text = self.work.trail.events.last_mut()?;
                let Some(next) = next else {
                    return if text.cursor.start == at { self.missing(op, at) } else { None };
                };
                text.end = at + next.len_utf8();
                self.keep_choice(op, at + next.len_utf8());
                Some(next.len_utf8())
            }
            Op::ItemEnds(marks) => return self.item_ends(rest, marks).then_some(0),
            Op::ItemEndsAfterText(marks) => {
                return (!self.follows_text(at) || self.item_ends(rest, marks)).then_some(0);
            }
            Op::HasEmptyLine => {
                let find =
                    || text.lines().any(|line| line.trim().is_empty()) || text.contains("\r\r");
                return self.has_empty_line.get_or_insert_with(find).then_some(0);
            }
            _ => None,
        };
        taken.or_else(|| self.missing(op, at))
    }

    #[inline(never)]
    pub(super) fn word(
        &mut self,
        slot: usize,
        words: &WordIndex,
        op: usize,
        at: usize,
    ) -> Option<usize> {
        let Some((fit, ordinal)) = words.longest(&self.subject.text[at..]) else {
            return self.missing(op, at);
        };
        self.changed_case |= !fit.same_case;
        Some(self.store(slot, ordinal as i64, fit.length))
    }

    #[inline(always)]
    pub(super) fn separator(&mut self, by: &Separators, op: usize, at: usize) -> Option<usize> {
        // Rows of no items have nothing between them.
        if self.cursor.start == at {
            return Some(0);
        }
        if let Some(length) = by.plain_length(&self.subject.text.as_bytes()[at..]) {
            return Some(length);
        }
        let length = by.length(&self.subject.text[at..]);
        let (Ok(seen) | Err(seen)) = length;
        self.steps += seen;
        match length {
            Ok(length) => Some(length),
            Err(flaw) => self.missing(op, at + flaw),
        }
    }

    /// Whether the digits that come next are one number, and not one item each.
    pub(super) fn is_parted(&mut self, by: &Separators, at: usize) -> bool {
        let rest = &self.subject.text[at..];
        let after = rest.trim_start_matches(|next: char| next.is_ascii_digit());
        let digits = rest.len() - after.len();
        self.steps += digits;
        let ends_line = after.trim_start_matches(is_space).chars().next().is_none_or(is_line_end);
        let total = self.work.trail.frames[self.cursor.list].total;
        let is_whole =
            total == Some(digits) || (ends_line && (by.room == Room::Line || total.is_some()));
        !is_whole && by.length(after).is_ok_and(|length| length > 0)
    }

    fn line_ends(&mut self, count: usize, op: usize, at: usize) -> Option<usize> {
        let (text, [before, after]) = (self.subject.text, self.subject.margins);
        if (at == 0 && before >= count) || (at == text.len() && after >= count) {
            return Some(0);
        }
        let mut end = at;
        for line in 0..count {
            end += match line {
                0 => self.run_of(op, at, |next, _| is_space(next))?,
                _ => text.len() - end - text[end..].trim_start_matches(is_space).len(),
            };
            end += match text.as_bytes()[end..] {
                [b'\r', b'\n', ..] => 2,
                [b'\r' | b'\n', ..] => 1,
                _ => return self.missing(op, end),
            };
        }
        Some(end - at)
    }

    fn note_text(&mut self, op: usize, start: usize, end: usize, length: usize) -> usize {
        self.work.trail.events.push(Event { op, cursor: Cursor { start, ..self.cursor }, end });
        self.failures.met_text();
        self.count_part();
        length
    }

    fn follows_text(&self, at: usize) -> bool {
        let op_of = |event: &Event| &self.subject.pattern.ops[event.op];
        let last = self.work.trail.events.iter().rfind(|it| !matches!(op_of(it), Op::Complete(_)));
        last.is_some_and(|event| {
            matches!(op_of(event), Op::Text { .. } | Op::TextStarts { .. })
                && self.subject.text[event.end..at].trim_start().is_empty()
        })
    }

    /// The length of a run of characters, each judged with the text that it starts. It ends in the
    /// same place wherever it is entered, so one that was entered before has nothing new to offer.
    fn run_of(
        &mut self,
        op: usize,
        at: usize,
        belongs: impl Fn(char, &str) -> bool,
    ) -> Option<usize> {
        let rest = &self.subject.text[at..];
        for (length, character) in rest.char_indices() {
            self.steps += 1;
            if !belongs(character, &rest[length..]) {
                return Some(length);
            }
            if self.was_tried(op, at + length) {
                return None;
            }
        }
        Some(rest.len())
    }

    fn item_ends(&mut self, rest: &str, marks: &Marks) -> bool {
        let after = rest.trim_start_matches(is_space);
        self.steps += rest.len() - after.len();
        after.chars().next().is_none_or(|next| next == ',' || is_line_end(next))
            || starts_with_mark(after, marks)
    }

    #[inline(never)]
    pub(super) fn numeral(
        &mut self,
        slot: usize,
        id: ReaderId,
        form: Form,
        op: usize,
        at: usize,
    ) -> Option<usize> {
        let kind = &self.subject.readers[id].kind;
        let (rest, has_fraction) = (&self.subject.text[at..], matches!(kind, Kind::Number(_)));
        // A notation with a comma of its own, like `{x},{y}`, keeps the point for its fields.
        let has_comma = self.subject.has_decimal_comma
            && (form == Form::Full || (has_fraction && !self.subject.pattern.has_comma));
        let length = match has_comma {
            true => lexical::numeral_with_comma(rest, form, has_fraction),
            false => lexical::numeral(rest, form, has_fraction),
        };
        if length == 0 {
            return self.missing(op, at);
        }
        let digits = match &rest[..length] {
            digits if !has_comma => digits,
            digits if rewrite(digits, ',', &mut self.work.plain) => &self.work.plain,
            _ => {
                self.failures.wrong_marks(at..at + length);
                return None;
            }
        };
        let (is_signed, words) =
            (digits.starts_with('-'), &mut self.out[self.cursor.base + slot..]);
        let stored = match kind {
            Kind::Int(plan) => parse_int(digits)
                .filter(|value| plan.contains(*value) && (!is_signed || plan.low < 0))
                .map(|value| words[0] = value),
            Kind::Number(bounds) => Number::parse(digits)
                .filter(|value| bounds.contains(*value))
                .filter(|_| !is_signed || bounds.low.is_none_or(|low| low < Number::ZERO))
                .map(|value| words[..2].copy_from_slice(&value.to_words())),
            _ => None,
        };
        self.failures.numeral(op, at..at + length, stored.is_some(), self.parts);
        self.count_part();
        stored.map(|()| length)
    }
}
