//! What the search remembers of each state that it has met.

use rustc_hash::FxHashMap;

use super::goal::Goal;
use crate::engine::standing::Margin;
use crate::runtime::Word;

/// What the allocator takes for each key beside its bytes.
const KEY_OVERHEAD: usize = 24;

pub type StateId = u32;

pub struct State {
    /// Whether its branches are still being tried.
    pub is_open: bool,
    /// The best goal, less what the state's own totals add. There is none if all is refused.
    pub rest: Option<Goal>,
    /// The best answer, and the state to which it leads unless that is the end.
    pub answer: u64,
    pub next: Option<StateId>,
    /// That of the lines from here, if the state is come to with all its totals at zero.
    pub margin: Margin,
}

#[derive(Default)]
pub struct Table {
    pub states: Vec<State>,
    by_key: FxHashMap<Box<[u8]>, StateId>,
    packed: Vec<u8>,
    loose_bytes: usize,
}

impl Table {
    /// The state with this key, or else, as an error, the one that it has opened for it.
    pub fn find_or_open(&mut self, key: &[Word]) -> Result<StateId, StateId> {
        self.packed.clear();
        key.iter().for_each(|&word| pack(word, &mut self.packed));
        if let Some(&known) = self.by_key.get(&self.packed[..]) {
            return Ok(known);
        }
        let (id, margin) = (self.states.len() as StateId, Margin::default());
        self.states.push(State { is_open: true, rest: None, answer: 0, next: None, margin });
        self.by_key.insert(self.packed[..].into(), id);
        self.loose_bytes += self.packed.len() + KEY_OVERHEAD;
        Err(id)
    }

    pub fn close(&mut self, id: StateId, rest: Option<Goal>, margin: Margin) {
        self.loose_bytes += rest.as_ref().map_or(0, Goal::bytes);
        let state = &mut self.states[id as usize];
        (state.is_open, state.rest, state.margin) = (false, rest, margin);
    }

    /// The best answers from the first state on.
    pub fn best_line(&self) -> Vec<u64> {
        let after = |state: &&State| Some(&self.states[state.next? as usize]);
        std::iter::successors(self.states.first(), after).map(|state| state.answer).collect()
    }

    pub fn bytes(&self) -> usize {
        if self.states.len() >= StateId::MAX as usize {
            return usize::MAX;
        }
        let index = self.by_key.capacity() * (size_of::<(Box<[u8]>, StateId)>() + 4);
        self.loose_bytes + index + size_of_val(&self.states[..])
    }
}

/// Most words are near zero, so each is written seven bits at a time, with its sign lowest.
fn pack(word: Word, out: &mut Vec<u8>) {
    let mut rest = ((word << 1) ^ (word >> 63)) as u64;
    while rest >= 0x80 {
        out.push(rest as u8 | 0x80);
        rest >>= 7;
    }
    out.push(rest as u8);
}
