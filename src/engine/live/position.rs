//! Where a live game stands between two moves.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use super::Moment;
use crate::check::tree::RuleId;
use crate::engine::compiled::Compiled;
use crate::engine::{Choice, Error, Runner};
use crate::ir::Service;
use crate::runtime::{HEADER, Word};
use crate::types::Value;

pub struct Position {
    pub(super) moment: Moment,
    listing: Option<Listing>,
    /// It is left for later only where each match of the listing is a move of its own.
    stand: OnceLock<Box<Stand>>,
}

#[allow(clippy::large_enum_variant, reason = "it is boxed whole")]
pub enum Stand {
    Paused {
        choice: Choice,
        /// The first match of each move.
        answers: Cow<'static, [u64]>,
    },
    Over(Value),
}

/// The legal moves of a plain question, as words. A search that only plays them needs no more.
struct Listing {
    compiled: Arc<Compiled>,
    menu: usize,
    rule: RuleId,
    /// Where the first match's move is in the snapshot's heap, and how far it is to the next.
    start: usize,
    stride: usize,
    /// Of a move.
    width: usize,
    count: usize,
    player: Word,
}

impl Position {
    pub fn stand(&self) -> &Stand {
        self.stand.get_or_init(|| {
            let listing = self.listing.as_ref().expect("a position has a stand or a listing");
            let words = (0..listing.count).flat_map(|answer| self.key(listing, answer));
            let words = Vec::from_iter(words.copied());
            let choice = Choice::of_words(&listing.compiled, listing.menu, &words, listing.player);
            Box::new(Stand::Paused { answers: choice.distinct(), choice })
        })
    }

    /// Whether it was made with no more than a look at the machine.
    #[inline]
    pub(super) fn is_only_listed(&self) -> bool {
        self.stand.get().is_none()
    }

    pub fn choice(&self) -> Option<&Choice> {
        if let Stand::Paused { choice, .. } = self.stand() { Some(choice) } else { None }
    }

    /// The first match of each legal move. An `ask` lists none.
    pub fn answers(&self) -> &[u64] {
        if let Stand::Paused { answers, .. } = self.stand() { answers } else { &[] }
    }

    /// One of those.
    #[inline]
    pub fn answer(&self, index: usize) -> Option<u64> {
        match (&self.listing, self.stand.get()) {
            (Some(listing), None) => (index < listing.count).then_some(index as u64),
            _ => self.answers().get(index).copied(),
        }
    }

    /// The one that waits for a move, unless the game is over.
    #[inline]
    pub fn rule(&self) -> Option<RuleId> {
        match &self.listing {
            Some(listing) => Some(listing.rule),
            None => self.choice().map(|choice| choice.rule),
        }
    }

    /// The words of each legal move, if the question is plain.
    #[inline]
    pub fn keys(&self) -> Option<impl ExactSizeIterator<Item = &[Word]>> {
        let (listing, answers) = (self.listing.as_ref()?, self.stand.get().map(|_| self.answers()));
        let key = move |at: usize| self.key(listing, answers.map_or(at, |it| it[at] as usize));
        Some((0..answers.map_or(listing.count, <[u64]>::len)).map(key))
    }

    #[inline]
    fn key(&self, listing: &Listing, answer: usize) -> &[Word] {
        &self.moment.snapshot.heap()[listing.start + answer * listing.stride..][..listing.width]
    }
}

impl Runner {
    /// Of the pause at which the run has halted.
    #[inline]
    pub(super) fn position(&mut self, moment: Moment) -> Result<Arc<Position>, Error> {
        let position =
            Arc::new(Position { moment, listing: self.listing(), stand: OnceLock::new() });
        // Most sources ascend, and then no two matches are the same move.
        if !position.keys().is_some_and(|keys| keys.is_sorted_by(|a, b| a < b)) {
            _ = position.stand.set(Box::new(self.stand()?));
        }
        Ok(position)
    }

    #[inline]
    fn listing(&self) -> Option<Listing> {
        let (code, machine) = (self.compiled.executable.code(), &self.execution.machine);
        let Service::Choose { menu: Some(index), shown, .. } = code.service(machine.pc)? else {
            return None;
        };
        let (index, word) = (*index as usize, |at: u32| machine.frame[shown[at as usize] as usize]);
        let menu =
            self.compiled.move_readers[index].is_plain.then(|| &code.interface.menus[index])?;
        let list = word(0);
        Some(Listing {
            compiled: self.compiled.clone(),
            menu: index,
            rule: menu.rule,
            width: menu.words.width as usize,
            start: (list as usize + HEADER + menu.words.start as usize)
                .checked_sub(machine.heap.floor)?,
            stride: menu.stride as usize,
            count: machine.heap.len(list),
            player: menu.player.as_ref().map_or(0, |player| word(1 + player.words.start)),
        })
    }

    #[inline(never)]
    fn stand(&mut self) -> Result<Stand, Error> {
        if self.menu().is_some() {
            return self
                .choice()
                .map(|choice| Stand::Paused { answers: choice.distinct(), choice });
        }
        self.execution.answer(&self.compiled, 0);
        self.execution.drive(&self.compiled, None)?;
        self.result().map(Stand::Over)
    }
}
