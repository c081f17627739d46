//! The one walker over chance, choice and end, which `choose`, `solve`, `odds` and `verify` share.
//!
//! It builds the graph of a script's states. A state is what matters at a pause, packed into a few
//! bytes from which any thread can go on. An edge is one answer to a draw or choice, with what it
//! adds to the running totals, which are no part of any state.

mod bits;
mod components;
mod graph;
mod inspect;
mod keys;
mod layout;
mod memo;
mod packer;
mod piece;
mod totals;
mod worker;

pub use components::{Components, Visitor};
pub use graph::{Allowance, Edge, Full, Graph, Load, Node, StateId};
pub use inspect::{Answers, Origin, Path, Translator};
pub use packer::Packed;
pub use totals::{Amounts, Totals};
pub use worker::{Place, Tape};

pub(super) use totals::exact_sum;

use super::{Moves, Options};

/// What a walk is to do, which all its workers know.
#[derive(Clone, Debug)]
pub struct Plan {
    /// Its `aim` says which slice is walked, and its `play` what is done at a choice.
    pub options: Options,
    pub totals: Totals,
    /// Whether all ends are one, and no two answers are one edge.
    pub counts_paths: bool,
    /// By input, whether it has a value once `sample` has ended.
    pub sampled: Vec<bool>,
}

impl Plan {
    pub fn new(options: Options, totals: Totals) -> Self {
        let options = Options { is_walked: true, trace: false, why: None, ..options };
        Self { options, totals, counts_paths: false, sampled: Vec::new() }
    }

    fn moves(&self) -> &Moves {
        &self.options.moves
    }
}
