//! The answers that made one drawn input. Lower and fewer answers make a simpler input, and any
//! answers at all make a legal one, so shrinking needs to know nothing of types.

use std::ops::Range;

use crate::engine::Draw;
use crate::number::Generator;

/// How fresh answers are chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// As the script says: every value of a finite type is equally likely.
    Fair,
    /// No answer is above this.
    Small(u64),
    /// Mostly at or beside a bound.
    Bounds,
    /// Sizes of every order of magnitude.
    Varied,
    /// Like `Varied`, and where a number has no bound, out to the largest Int.
    Huge,
}

/// The answers that made an item, of a list whose length is an earlier answer's.
pub struct CountedItem {
    /// Of that answer.
    pub place: usize,
    /// Items of one rank go together when that answer is lowered by one.
    pub rank: u64,
    pub answers: Range<usize>,
}

pub struct Tape<'a> {
    pub answers: Vec<u64>,
    /// Kept only while a tape is replayed.
    pub counted: Vec<CountedItem>,
    replayed: &'a [u64],
    /// For what comes after the replayed answers. Without it that is all zeros.
    fresh: Option<(Generator, Style)>,
}

impl<'a> Tape<'a> {
    /// The tape of one numbered case. Its stream is not the one that the case's run draws from.
    pub fn for_case(seed: u64, case: u64, style: Style) -> Self {
        Self::new(&[], Some((Generator::for_row(!seed, case), style)))
    }

    pub fn new(replayed: &'a [u64], fresh: Option<(Generator, Style)>) -> Self {
        Self { answers: Vec::new(), counted: Vec::new(), replayed, fresh }
    }

    pub fn note(&mut self, item: CountedItem) {
        if self.fresh.is_none() {
            self.counted.push(item);
        }
    }

    /// What to ask of `record` next, unless the answer is being replayed.
    pub fn wish<T>(&mut self, choose: impl FnOnce(&mut Generator, Style) -> T) -> Option<T> {
        let is_fresh = self.answers.len() >= self.replayed.len();
        self.fresh.as_mut().filter(|_| is_fresh).map(|(generator, style)| choose(generator, *style))
    }

    /// The next answer, which is at most `last`.
    pub fn record(&mut self, last: u64, wish: Option<u64>) -> u64 {
        if last == 0 {
            return 0;
        }
        let answer = self.replayed.get(self.answers.len()).copied().or(wish).unwrap_or(0).min(last);
        self.answers.push(answer);
        answer
    }

    /// The next answer, where `fair` is how the fair style chooses.
    pub fn choose(&mut self, last: u64, fair: impl FnOnce(&mut Generator) -> u64) -> u64 {
        let wish = self.wish(|generator, style| match style {
            Style::Fair => fair(generator),
            _ => style.up_to(generator, last),
        });
        self.record(last, wish)
    }

    /// Answers a draw of the script's `sample`.
    pub fn answer(&mut self, draw: &Draw) -> u64 {
        match draw {
            Draw::UpTo(last) => self.choose(*last, |generator| generator.up_to(*last)),
            // The tape counts only the answers that can happen.
            Draw::Weighted(_) => {
                let rank =
                    self.choose((draw.answers().count() as u64).saturating_sub(1), |generator| {
                        let drawn = draw.answer(generator);
                        draw.answers().take_while(|&(answer, _)| answer < drawn).count() as u64
                    });
                draw.answers().nth(rank as usize).map_or(0, |(answer, _)| answer)
            }
        }
    }
}

impl Style {
    /// One of `0..=last`.
    pub fn up_to(self, generator: &mut Generator, last: u64) -> u64 {
        match (self, generator.up_to(7)) {
            (Style::Small(most), _) => generator.up_to(last.min(most)),
            (Style::Bounds, 0 | 1) => 0,
            (Style::Bounds, 2..=4) => last,
            (Style::Bounds, 5) => last.min(1),
            (Style::Bounds, 6) => last.saturating_sub(1),
            (Style::Varied | Style::Huge, 0..=2) => any_magnitude(generator, last),
            (Style::Varied | Style::Huge, 3) => last - any_magnitude(generator, last),
            _ => generator.up_to(last),
        }
    }
}

/// One of `0..=last`, as likely to have one number of digits as another.
pub fn any_magnitude(generator: &mut Generator, last: u64) -> u64 {
    let shift = generator.up_to(last.max(1).ilog2().into());
    generator.up_to(last >> shift)
}
