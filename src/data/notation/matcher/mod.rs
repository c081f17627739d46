//! Runs a pattern over a text, going back on its choices until one reading reaches the end.
//!
//! Numbers and words go straight to their places in `out`, above which each item gets its words.
//! On any one path a word is written once, so going back only drops what was added.
//!
//! Whether the rest of a pattern fits depends only on the op, the position and any counts. So once
//! choices are being tried again and again, each is remembered and tried only once. Without counts
//! that makes the time linear. With them, a match that would take longer is given up.

mod tokens;

use smallvec::SmallVec;

use super::explain::{Failures, Standing};
use super::lexical::{self, Best, Fit};
use super::memo::{Key, Tried};
use super::pattern::{Address, Op, Pattern, Total, Until};
use super::trail::{Cursor, Event, Frame, Trail};
use crate::data::plan::Readers;
use crate::runtime::{Fault, Heap, Word};

/// A match that takes fewer steps than this for each byte is not worth remembering anything for.
const STEPS_PER_BYTE_UNAIDED: usize = 16;

/// A match with counts may take this many steps however short its text.
const STEPS_FOR_ANY_TEXT: usize = 1 << 16;

/// How often the limits are looked at.
const STEPS_BETWEEN_CHECKS: usize = 1024;

/// For so few words, a call of `memset` would cost more than reading them.
const FEW_WORDS: usize = 8;

#[derive(Clone, Copy, Debug)]
struct Choice {
    op: usize,
    at: usize,
    cursor: Cursor,
    words: usize,
    events: usize,
    frames: usize,
    parts: usize,
}

/// The buffers of a match.
#[derive(Clone, Debug, Default)]
pub struct Work {
    pub(super) trail: Trail,
    choices: Vec<Choice>,
    tried: Tried,
    /// A number with a decimal comma, as a script would write it.
    plain: String,
}

/// A text to match.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub readers: &'a Readers,
    pub pattern: &'a Pattern,
    pub text: &'a str,
    pub has_decimal_comma: bool,
    /// The line ends that were trimmed from before and after it, if they are to count.
    pub margins: [usize; 2],
    /// Whether a dash like `–` stands for a literal's `-`.
    pub takes_dashes: bool,
}

pub struct Matcher<'a, F> {
    subject: Subject<'a>,
    work: &'a mut Work,
    out: &'a mut Vec<Word>,
    cursor: Cursor,
    pub failures: F,
    /// How many values have been read, if `failures` wants to know.
    parts: usize,
    steps: usize,
    /// How many of `steps` the heap has been charged for.
    paid: usize,
    /// Whether the spelling being tried was met in another letter case.
    changed_case: bool,
    has_empty_line: Option<bool>,
    pub gave_up: bool,
}

impl<'a, F: Failures> Matcher<'a, F> {
    /// The value's words are those from `base` in `out`, and hold zeros.
    #[inline(always)]
    pub fn new(
        subject: Subject<'a>,
        work: &'a mut Work,
        out: &'a mut Vec<Word>,
        base: usize,
        failures: F,
    ) -> Self {
        work.trail.events.clear();
        work.trail.frames.clear();
        work.trail.frames.push(Frame::default());
        work.choices.clear();
        work.tried.forget();
        Self {
            subject,
            work,
            out,
            cursor: Cursor { base, ..Cursor::default() },
            failures,
            parts: 0,
            steps: 0,
            paid: 0,
            changed_case: false,
            has_empty_line: None,
            gave_up: false,
        }
    }

    /// Whether the whole text fits. If so, the trail says what is left to do.
    pub fn find(&mut self, heap: &mut Heap) -> Result<bool, Fault> {
        let end = self.run(0, 0, heap)?;
        heap.charge(self.steps - self.paid)?;
        Ok(end.is_some() && !self.gave_up)
    }

    /// Where a `Done` or `Return` is first reached from this op and position.
    fn run(
        &mut self,
        mut op: usize,
        mut at: usize,
        heap: &mut Heap,
    ) -> Result<Option<usize>, Fault> {
        let (earlier_choices, text) = (self.work.choices.len(), self.subject.text);
        let (ops, bytes) = (&self.subject.pattern.ops[..], text.as_bytes());
        loop {
            self.steps += 1;
            let mut next = op + 1;
            let taken = match &ops[op] {
                Op::Done | Op::Return if at == text.len() || matches!(ops[op], Op::Return) => {
                    self.work.choices.truncate(earlier_choices);
                    return Ok(Some(at));
                }
                Op::Numeral { slot, node, form, plain } => {
                    match lexical::plain_int(&bytes[at..], *form) {
                        Some((length, value)) if plain.0 <= value && value <= plain.1 => {
                            self.failures.numeral(op, at..at + length, true, self.parts);
                            Some(self.store(*slot, value, length))
                        }
                        _ => self.numeral(*slot, *node, *form, op, at),
                    }
                }
                Op::Word { slot, words } => match words.single(bytes.get(at)) {
                    Some(ordinal) => Some(self.store(*slot, ordinal, 1)),
                    None => self.word(*slot, words, op, at),
                },
                Op::Literal { text, .. } if lexical::starts_with(&bytes[at..], text) => {
                    Some(text.len())
                }
                Op::Present { slot } => Some(self.store(*slot, 1, 0)),
                Op::Reset { slot, width, first } => Some(self.reset(*slot, *width, *first)),
                Op::Complete(_) => Some(self.note(op, at, 0)),
                Op::Fork { .. } if self.was_tried(op, at) => None,
                Op::Fork { other, starts } => {
                    // An error needs to hear of the ways that fail at once, too.
                    match starts.map(|starts| F::LISTENS || starts.allows(bytes.get(at))) {
                        [true, true] => self.keep_choice(*other, at),
                        [true, false] => {}
                        [false, _] => next = *other,
                    }
                    Some(0)
                }
                Op::Jump(to) => {
                    self.mind_limits(heap)?;
                    next = *to;
                    Some(0)
                }
                Op::JumpAtEnd(to) => {
                    next = if at == text.len() { *to } else { next };
                    Some(0)
                }
                Op::JumpIfNone(to, total) => {
                    next = if self.total(*total) <= 0 { *to } else { next };
                    Some(0)
                }
                Op::JumpIfParted(to, separators) => {
                    next = if self.is_parted(separators, at) { *to } else { next };
                    Some(0)
                }
                Op::Open(list) => self.open(op, at, list.depth, list.total),
                Op::Item { width, most, noted } => {
                    self.start_item(*width, at);
                    Some(if *noted || self.cursor.items - 1 == *most {
                        self.note(op, at, 0)
                    } else {
                        0
                    })
                }
                Op::ItemTookText => (self.cursor.start < at).then_some(0),
                Op::Separator(by) => self.separator(by, op, at),
                Op::Again { until: Until::Total, .. } if self.is_full() => Some(0),
                Op::Again { top, by, until } => {
                    self.mind_limits(heap)?;
                    let length = self.separator(by, op, at);
                    let is_over = *until == Until::End && length == Some(text.len() - at);
                    next = if is_over { next } else { *top };
                    length
                }
                Op::Close { .. } => Some(self.close(op, at)),
                Op::Longest { slot, width, starts } => {
                    let first = self.cursor.base + slot;
                    self.longest(first..first + width, starts, op, at, heap)?
                }
                other => self.take(other, op, at),
            };
            if let Some(length) = taken {
                (op, at) = (next, at + length);
            } else if self.work.choices.len() > earlier_choices
                && let Some(choice) = self.work.choices.pop()
            {
                self.mind_limits(heap)?;
                if self.is_hopeless() {
                    return Ok(None);
                }
                self.go_back(&choice);
                (op, at) = (choice.op, choice.at);
            } else {
                return Ok(None);
            }
        }
    }

    #[inline(always)]
    fn count_part(&mut self) {
        self.parts += usize::from(F::LISTENS);
    }

    /// Passes `length` on, as do the next few.
    #[inline(always)]
    fn store(&mut self, slot: usize, word: Word, length: usize) -> usize {
        self.out[self.cursor.base + slot] = word;
        self.count_part();
        length
    }

    #[inline(always)]
    fn note(&mut self, op: usize, end: usize, length: usize) -> usize {
        self.work.trail.events.push(Event { op, cursor: self.cursor, end });
        length
    }

    #[inline(always)]
    fn reset(&mut self, slot: usize, width: usize, first: Word) -> usize {
        match &mut self.out[self.cursor.base + slot..][..width] {
            [] => {}
            [tag, word] => (*tag, *word) = (first, 0),
            [tag, rest @ ..] => {
                *tag = first;
                rest.fill(0);
            }
        }
        self.count_part();
        0
    }

    #[inline(always)]
    fn start_item(&mut self, width: usize, at: usize) {
        let base = self.out.len();
        if width <= FEW_WORDS {
            self.out.extend_from_slice(&[0; FEW_WORDS]);
            self.out.truncate(base + width);
        } else {
            self.out.resize(base + width, 0);
        }
        self.cursor = Cursor { base, items: self.cursor.items + 1, start: at, ..self.cursor };
        self.count_part();
    }

    #[inline(always)]
    fn open(&mut self, op: usize, at: usize, depth: usize, total: Option<Total>) -> Option<usize> {
        let total = match total.map(|total| self.total(total)) {
            Some(negative @ ..0) => {
                self.failures.negative_count(op, at, negative);
                return None;
            }
            total => total.map(|total| usize::try_from(total).unwrap_or(usize::MAX)),
        };
        let frames = &mut self.work.trail.frames;
        frames.push(Frame {
            outer: self.cursor,
            op,
            depth,
            first: self.out.len(),
            start: at,
            total,
        });
        self.cursor = Cursor { list: frames.len() - 1, items: 0, start: at, ..self.cursor };
        Some(0)
    }

    #[inline(always)]
    fn close(&mut self, op: usize, at: usize) -> usize {
        self.note(op, at, 0);
        self.count_part();
        let frame = &self.work.trail.frames[self.cursor.list];
        self.failures.list_ended(frame, at);
        self.cursor = frame.outer;
        0
    }

    #[inline(always)]
    fn is_full(&self) -> bool {
        self.work.trail.frames[self.cursor.list].total == Some(self.cursor.items)
    }

    fn word_at(&self, Address { depth, slot }: Address) -> Word {
        let holder = self.work.trail.outwards(self.cursor).find(|(_, frame)| frame.depth == depth);
        holder.map_or(0, |(cursor, _)| self.out[cursor.base + slot])
    }

    fn total(&self, total: Total) -> i64 {
        match total {
            Total::Fixed(total) => total,
            Total::Counted(count, address) => count.length(self.word_at(address)),
        }
    }

    fn missing(&mut self, op: usize, at: usize) -> Option<usize> {
        let standing = Standing { parts: self.parts, cursor: self.cursor, trail: &self.work.trail };
        self.failures.expected(op, at, &standing);
        None
    }

    #[inline(always)]
    fn choice(&self, op: usize, at: usize) -> Choice {
        let Trail { events, frames } = &self.work.trail;
        let (words, events, frames) = (self.out.len(), events.len(), frames.len());
        Choice { op, at, cursor: self.cursor, words, events, frames, parts: self.parts }
    }

    #[inline]
    fn keep_choice(&mut self, op: usize, at: usize) {
        self.work.choices.push(self.choice(op, at));
    }

    #[inline(always)]
    fn go_back(&mut self, choice: &Choice) {
        (self.cursor, self.parts) = (choice.cursor, choice.parts);
        self.out.truncate(choice.words);
        self.work.trail.events.truncate(choice.events);
        self.work.trail.frames.truncate(choice.frames);
    }

    /// `words` are those of the enum. No spelling that is tried here holds a list.
    #[inline(never)]
    fn longest(
        &mut self,
        words: std::ops::Range<usize>,
        starts: &[usize],
        op: usize,
        at: usize,
        heap: &mut Heap,
    ) -> Result<Option<usize>, Fault> {
        let (before, changed_before) = (self.choice(op, at), self.changed_case);
        let (mut best, mut winner) = (Best::default(), SmallVec::<[Word; FEW_WORDS]>::new());
        let mut parts = self.parts;
        for &start in starts {
            let own = self.work.trail.events.len();
            (self.changed_case, self.parts) = (false, before.parts);
            let fit = self.run(start, at, heap)?;
            let fit = fit.map(|end| Fit { length: end - at, same_case: !self.changed_case });
            if fit.is_some_and(|fit| best.offer(fit, self.out[words.start] as usize)) {
                self.work.trail.events.drain(before.events..own);
                (winner, parts) = (self.out[words.clone()].into(), self.parts);
            } else {
                self.work.trail.events.truncate(own);
            }
        }
        let Some((fit, _)) = best.winner() else {
            self.go_back(&before);
            self.changed_case = changed_before;
            return Ok(self.missing(op, at));
        };
        self.out[words].copy_from_slice(&winner);
        (self.changed_case, self.parts) = (changed_before || !fit.same_case, parts);
        Ok(Some(fit.length))
    }

    /// Notes that an op has been reached at a position, and says whether it had been before.
    #[inline(always)]
    fn was_tried(&mut self, op: usize, at: usize) -> bool {
        self.work.tried.is_kept() && self.remember(op, at)
    }

    fn remember(&mut self, op: usize, at: usize) -> bool {
        let pattern = self.subject.pattern;
        let Some(memo) = &pattern.memos[op] else { return false };
        let bit = at * pattern.memo_height + memo.row;
        let Some(counts) = &memo.counts else { return self.work.tried.repeats(bit) };
        let mut key: Key = counts.iter().map(|count| self.word_at(*count)).collect();
        let lists =
            self.work.trail.outwards(self.cursor).filter(|(_, frame)| frame.total.is_some());
        key.extend(lists.map(|(cursor, _)| cursor.items as i64).chain([bit as i64]));
        self.work.tried.repeats_key(key)
    }

    /// Whether counts have led to more steps than trying each op at each position would take.
    #[inline(always)]
    fn is_hopeless(&mut self) -> bool {
        let Subject { pattern, text, .. } = self.subject;
        if pattern.has_counts && self.steps > STEPS_FOR_ANY_TEXT {
            let per_byte = 2 * (STEPS_PER_BYTE_UNAIDED + pattern.ops.len());
            self.gave_up = (self.steps - STEPS_FOR_ANY_TEXT) / per_byte > text.len();
        }
        self.gave_up
    }

    /// For wherever a match can turn back: at a jump, and at a choice.
    #[inline(always)]
    fn mind_limits(&mut self, heap: &mut Heap) -> Result<(), Fault> {
        if self.steps - self.paid > STEPS_BETWEEN_CHECKS { self.look_up(heap) } else { Ok(()) }
    }

    /// Pays for the work so far, and starts remembering if there has been too much.
    #[cold]
    fn look_up(&mut self, heap: &mut Heap) -> Result<(), Fault> {
        heap.charge(self.steps - self.paid)?;
        self.paid = self.steps;
        let (Work { trail, choices, tried, .. }, text) = (&mut *self.work, self.subject.text);
        let bits = match self.steps / STEPS_PER_BYTE_UNAIDED > text.len() {
            true => (text.len() + 1).saturating_mul(self.subject.pattern.memo_height),
            false => 0,
        };
        let bytes = size_of_val(&trail.events[..])
            + size_of_val(&trail.frames[..])
            + size_of_val(&choices[..]);
        let held = (self.out.len() + bytes / 8).saturating_add(tried.words(bits));
        if held > heap.max_words.saturating_sub(heap.top) {
            return Err(Fault::OutOfMemory);
        }
        tried.keep(bits);
        Ok(())
    }
}
