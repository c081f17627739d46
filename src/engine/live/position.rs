//! Where a live game stands between two moves.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::Moment;
use crate::check::tree::RuleId;
use crate::engine::compiled::Compiled;
use crate::engine::{Choice, Error, Runner};
use crate::ir::Service;
use crate::runtime::Word;
use crate::types::Value;

pub struct Position {
    pub(super) moment: Moment,
    listing: Option<Listing>,
    /// It is left for later only where the listing has every match.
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
    /// Of a move.
    width: usize,
    count: usize,
    words: SmallVec<[Word; 12]>,
    player: Word,
}

impl Position {
    pub fn stand(&self) -> &Stand {
        self.stand.get_or_init(|| {
            let Listing { compiled, menu, words, player, .. } =
                self.listing.as_ref().expect("a position has a stand or a listing");
            let choice = Choice::of_words(compiled, *menu, words, *player);
            Box::new(Stand::Paused { answers: choice.distinct(), choice })
        })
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
            Some(listing) => Some(listing.compiled.move_readers[listing.menu].question.rule),
            None => self.choice().map(|choice| choice.rule),
        }
    }

    /// The words of each legal move, if the question is plain.
    #[inline]
    pub fn keys(&self) -> Option<impl ExactSizeIterator<Item = &[Word]>> {
        let Listing { words, width, count, .. } = self.listing.as_ref()?;
        let words = &words[..];
        Some((0..*count).map(move |index| &words[index * width..][..*width]))
    }
}

impl Runner {
    /// Of the pause at which the run has halted.
    #[inline]
    pub(super) fn position(&mut self, moment: Moment) -> Result<Arc<Position>, Error> {
        let mut position = Position { moment, listing: self.listing(), stand: OnceLock::new() };
        // Most sources ascend, and then no two matches are the same move.
        if !position.keys().is_some_and(|keys| keys.is_sorted_by(|a, b| a < b)) {
            let stand = self.stand()?;
            if let (Some(it), Stand::Paused { answers, .. }) = (&mut position.listing, &stand) {
                let own = |&answer: &u64| &it.words[answer as usize * it.width..][..it.width];
                (it.words, it.count) =
                    (answers.iter().flat_map(own).copied().collect(), answers.len());
            }
            position.stand = Box::new(stand).into();
        }
        Ok(Arc::new(position))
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
        let (list, stride, mut words) = (word(0), menu.stride as usize, SmallVec::new());
        match machine.heap.items(list, stride) {
            matches if menu.words.width == menu.stride => words.extend_from_slice(matches),
            matches => {
                words.extend(matches.chunks(stride).flat_map(|it| &it[menu.words.range()]).copied())
            }
        }
        Some(Listing {
            compiled: self.compiled.clone(),
            menu: index,
            width: menu.words.width as usize,
            count: machine.heap.len(list),
            words,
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
