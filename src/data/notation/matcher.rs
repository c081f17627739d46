//! Runs a pattern over a text, going back on its choices until one reading reaches the end.
//!
//! Whether the rest of a pattern fits depends only on the op and the position. So once choices
//! are being tried again and again, each pair is remembered and tried only once: the time is linear.

use super::explain::Failures;
use super::lexical::{self, Best, Fit, caseless_prefix, is_line_end, is_space};
use super::pattern::{Form, Op, Pattern, TextEnd, Token};
use crate::data::cell_number::rewrite;
use crate::data::plan::{Kind, ReaderId, Readers};
use crate::data::string::parse_int;
use crate::number::Number;
use crate::runtime::{Fault, Heap};

/// A match that takes fewer steps than this for each byte is not worth remembering anything for.
const STEPS_PER_BYTE_UNAIDED: usize = 16;

/// How often the limits are looked at.
const STEPS_BETWEEN_CHECKS: usize = 1024;

#[derive(Clone, Copy, Debug)]
struct Choice {
    op: usize,
    at: usize,
    tokens: usize,
}

/// The buffers of a match.
#[derive(Clone, Debug, Default)]
pub struct Work {
    pub(super) trail: Vec<Token>,
    choices: Vec<Choice>,
    /// A bit for each position and remembered op. It is empty until it is needed.
    tried: Vec<u64>,
    /// A number with a decimal comma, as a script would write it.
    plain: String,
}

pub struct Matcher<'a, F> {
    readers: &'a Readers,
    pattern: &'a Pattern,
    text: &'a str,
    has_decimal_comma: bool,
    work: &'a mut Work,
    pub failures: F,
    steps: usize,
    /// How many of `steps` the heap has been charged for.
    paid: usize,
    /// Whether the spelling being tried was met in another letter case.
    changed_case: bool,
}

impl<'a, F: Failures> Matcher<'a, F> {
    pub fn new(
        readers: &'a Readers,
        pattern: &'a Pattern,
        text: &'a str,
        has_decimal_comma: bool,
        work: &'a mut Work,
        failures: F,
    ) -> Self {
        work.trail.clear();
        work.choices.clear();
        work.tried.clear();
        Self {
            readers,
            pattern,
            text,
            has_decimal_comma,
            work,
            failures,
            steps: 0,
            paid: 0,
            changed_case: false,
        }
    }

    /// Whether the whole text fits. If so, the trail says how.
    pub fn find(&mut self, heap: &mut Heap) -> Result<bool, Fault> {
        let end = self.run(0, 0, heap)?;
        heap.charge(self.steps - self.paid)?;
        Ok(end.is_some())
    }

    /// Where a `Done` or `Return` is first reached from this op and position.
    fn run(
        &mut self,
        mut op: usize,
        mut at: usize,
        heap: &mut Heap,
    ) -> Result<Option<usize>, Fault> {
        let (earlier_choices, text) = (self.work.choices.len(), self.text);
        let (ops, readers) = (&self.pattern.ops[..], self.readers);
        loop {
            self.steps += 1;
            let taken = match &ops[op] {
                Op::Done | Op::Return if at == text.len() || matches!(ops[op], Op::Return) => {
                    self.work.choices.truncate(earlier_choices);
                    return Ok(Some(at));
                }
                Op::Fork(other) => (!self.was_tried(op, at)).then(|| {
                    self.keep_choice(*other, at);
                    0
                }),
                Op::Jump(to) => {
                    self.mind_limits(heap)?;
                    op = *to;
                    continue;
                }
                Op::JumpAtEnd(to) => {
                    op = if at == text.len() { *to } else { op + 1 };
                    continue;
                }
                Op::JumpIfParted(to, separators) => {
                    let after = text[at..].trim_start_matches(|next: char| next.is_ascii_digit());
                    self.steps += text.len() - at - after.len();
                    op = if separators.length(after) > 0 { *to } else { op + 1 };
                    continue;
                }
                Op::Push(token) => Some(self.push(*token, 0)),
                Op::Item(depth) => Some(self.push(Token::Item { start: at, depth: *depth }, 0)),
                Op::Separator(separators) => {
                    let length = separators.length(&text[at..]);
                    self.steps += length;
                    Some(length)
                }
                Op::Numeral { node, form } => {
                    let plain = lexical::plain_int(&text.as_bytes()[at..], *form);
                    match (&readers[*node].kind, plain) {
                        (Kind::Int(plan), Some((length, value))) if plan.contains(value) => {
                            self.failures.numeral(op, at..at + length, true, &self.work.trail);
                            Some(self.push(Token::Word(value), length))
                        }
                        _ => self.numeral(*node, *form, op, at),
                    }
                }
                Op::Word(node) => self.word(*node, op, at),
                Op::Longest(starts) => self.longest(starts, op, at, heap)?,
                other => self.take(other, op, at),
            };
            if let Some(length) = taken {
                (op, at) = (op + 1, at + length);
            } else if self.work.choices.len() > earlier_choices
                && let Some(choice) = self.work.choices.pop()
            {
                self.mind_limits(heap)?;
                (op, at) = (choice.op, choice.at);
                self.work.trail.truncate(choice.tokens);
            } else {
                return Ok(None);
            }
        }
    }

    /// For wherever a match can turn back: at a jump, and at a choice.
    #[inline(always)]
    fn mind_limits(&mut self, heap: &mut Heap) -> Result<(), Fault> {
        if self.steps - self.paid > STEPS_BETWEEN_CHECKS { self.look_up(heap) } else { Ok(()) }
    }

    #[inline(always)]
    fn word(&mut self, id: ReaderId, op: usize, at: usize) -> Option<usize> {
        let Kind::Enum(plan) = &self.readers[id].kind else { return None };
        let Some((fit, ordinal)) = lexical::word(&self.text[at..], plan) else {
            return self.missing(op, at);
        };
        self.changed_case |= !fit.same_case;
        Some(self.push(Token::Word(ordinal as i64), fit.length))
    }

    /// How many bytes one of the other ops takes, if it fits.
    #[inline(never)]
    fn take(&mut self, simple: &Op, op: usize, at: usize) -> Option<usize> {
        let rest = &self.text[at..];
        let taken = match simple {
            Op::Literal { text, .. } if lexical::starts_with(rest, text) => Some(text.len()),
            Op::Literal { text, any_case } => {
                let length = caseless_prefix(rest, text).filter(|_| *any_case);
                self.changed_case |= length.is_some();
                length
            }
            Op::LineEnd => {
                ["\r\n", "\n", "\r"].into_iter().find(|end| rest.starts_with(end)).map(str::len)
            }
            Op::Spaces { required, crosses_lines } => {
                let is_blank = |next| is_space(next) || (*crosses_lines && is_line_end(next));
                let length = self.run_of(op, at, is_blank)?;
                // Trimming, a separator or the space before may have taken this one.
                let fits = length > 0
                    || !required
                    || rest.chars().next().is_none_or(is_line_end)
                    || (self.text[..at].chars().next_back().is_none_or(char::is_whitespace)
                        && !matches!(self.work.trail.last(), Some(Token::Variant { .. })));
                fits.then_some(length)
            }
            Op::Bool => ["false", "true"].into_iter().zip(0..).find_map(|(word, value)| {
                let length = caseless_prefix(rest, word)?;
                Some(self.push(Token::Word(value), length))
            }),
            Op::Text(end) => {
                let length = match end {
                    TextEnd::End => rest.len(),
                    _ => self.run_of(op, at, |next| !end.stops_at(next))?,
                };
                let text = rest[..length].trim_end();
                (!text.is_empty()).then(|| self.push(Token::Text(at, at + text.len()), length))
            }
            Op::TextStarts => Some(self.push(Token::Text(at, at), 0)),
            Op::TextGrows { .. } if self.was_tried(op, at) => return None,
            Op::TextGrows { crosses_lines } => {
                let next = rest.chars().next().filter(|next| *crosses_lines || !is_line_end(*next));
                let Some(Token::Text(start, end)) = self.work.trail.last_mut() else { return None };
                let Some(next) = next else {
                    return if *start == at { self.missing(op, at) } else { None };
                };
                *end = at + next.len_utf8();
                self.keep_choice(op, at + next.len_utf8());
                Some(next.len_utf8())
            }
            Op::ItemTookText(depth) => return self.item_took_text(*depth, at).then_some(0),
            Op::EndList => Some(self.push(Token::End(at), 0)),
            Op::ItemEnds => return self.item_ends(rest).then_some(0),
            Op::ItemEndsAfterText => {
                let last = self.work.trail.iter().rfind(|token| !matches!(token, Token::Absent));
                let follows_text = matches!(last, Some(Token::Text(..)));
                return (!follows_text || self.item_ends(rest)).then_some(0);
            }
            _ => None,
        };
        taken.or_else(|| self.missing(op, at))
    }

    fn missing(&mut self, op: usize, at: usize) -> Option<usize> {
        self.failures.expected(op, at, &self.work.trail);
        None
    }

    #[inline]
    fn push(&mut self, token: Token, length: usize) -> usize {
        self.work.trail.push(token);
        length
    }

    #[inline]
    fn keep_choice(&mut self, op: usize, at: usize) {
        self.work.choices.push(Choice { op, at, tokens: self.work.trail.len() });
    }

    /// The length of a run of characters. It ends in the same place wherever it is entered, so
    /// one that was entered before has nothing new to offer.
    fn run_of(&mut self, op: usize, at: usize, belongs: impl Fn(char) -> bool) -> Option<usize> {
        for (length, character) in self.text[at..].char_indices() {
            self.steps += 1;
            if !belongs(character) {
                return Some(length);
            }
            if self.was_tried(op, at + length) {
                return None;
            }
        }
        Some(self.text.len() - at)
    }

    fn item_ends(&mut self, rest: &str) -> bool {
        let after = rest.trim_start_matches(is_space);
        self.steps += rest.len() - after.len();
        after.chars().next().is_none_or(|next| next == ',' || is_line_end(next))
    }

    fn item_took_text(&self, wanted: u32, at: usize) -> bool {
        let took_text = self.work.trail.iter().rev().find_map(|token| match *token {
            Token::Item { start, depth } if start < at || depth == wanted => Some(start < at),
            _ => None,
        });
        took_text.unwrap_or(false)
    }

    #[inline(never)]
    fn numeral(&mut self, id: ReaderId, form: Form, op: usize, at: usize) -> Option<usize> {
        let kind = &self.readers[id].kind;
        let (rest, has_fraction) = (&self.text[at..], matches!(kind, Kind::Number(_)));
        // A notation with a comma of its own, like `{x},{y}`, keeps the point for its fields.
        let has_comma = self.has_decimal_comma
            && (form == Form::Full || (has_fraction && !self.pattern.has_comma));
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
        let is_signed = digits.starts_with('-');
        let token = match kind {
            Kind::Int(plan) => parse_int(digits)
                .filter(|value| plan.contains(*value) && (!is_signed || plan.low < 0))
                .map(Token::Word),
            Kind::Number(bounds) => Number::parse(digits)
                .filter(|value| bounds.contains(*value))
                .filter(|_| !is_signed || bounds.low.is_none_or(|low| low < Number::ZERO))
                .map(|value| Token::Number(value.to_words())),
            _ => None,
        };
        self.failures.numeral(op, at..at + length, token.is_some(), &self.work.trail);
        token.map(|token| self.push(token, length))
    }

    #[inline(never)]
    fn longest(
        &mut self,
        starts: &[usize],
        op: usize,
        at: usize,
        heap: &mut Heap,
    ) -> Result<Option<usize>, Fault> {
        let (base, changed_before) = (self.work.trail.len(), self.changed_case);
        let mut best = Best::default();
        for &start in starts {
            let own = self.work.trail.len();
            self.changed_case = false;
            let fit = self.run(start, at, heap)?;
            let fit = fit.map(|end| Fit { length: end - at, same_case: !self.changed_case });
            match (fit, self.work.trail.get(own)) {
                (Some(fit), Some(Token::Variant { ordinal, .. })) if best.offer(fit, *ordinal) => {
                    self.work.trail.drain(base..own);
                }
                _ => self.work.trail.truncate(own),
            }
        }
        let Some((fit, _)) = best.winner() else {
            self.work.trail.truncate(base);
            self.changed_case = changed_before;
            return Ok(self.missing(op, at));
        };
        self.changed_case = changed_before || !fit.same_case;
        Ok(Some(fit.length))
    }

    /// Notes that an op has been reached at a position, and says whether it had been before.
    #[inline]
    fn was_tried(&mut self, op: usize, at: usize) -> bool {
        if self.work.tried.is_empty() {
            return false;
        }
        let Some(row) = self.pattern.memo_rows[op] else { return false };
        let bit = at * self.pattern.memo_height + row;
        let (word, mask) = (&mut self.work.tried[bit / 64], 1 << (bit % 64));
        std::mem::replace(word, *word | mask) & mask != 0
    }

    /// Pays for the work so far, and starts remembering if there has been too much.
    #[cold]
    fn look_up(&mut self, heap: &mut Heap) -> Result<(), Fault> {
        heap.charge(self.steps - self.paid)?;
        self.paid = self.steps;
        let work = &mut *self.work;
        let tried = match self.steps / STEPS_PER_BYTE_UNAIDED > self.text.len() {
            true => (self.text.len() + 1).saturating_mul(self.pattern.memo_height).div_ceil(64),
            false => 0,
        };
        let held = (size_of_val(&work.trail[..]) + size_of_val(&work.choices[..])) / 8;
        if held.saturating_add(tried) > heap.max_words.saturating_sub(heap.top) {
            return Err(Fault::OutOfMemory);
        }
        work.tried.resize(tried, 0);
        Ok(())
    }
}
