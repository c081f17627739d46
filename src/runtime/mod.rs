//! Values as flat words, the heap that a run owns, and the operations on both.
//!
//! A value is as many words as its `Layout` says. A text or collection is one word, a handle.
//! Nothing counts references: a handle that is copied to a second home is marked *shared*, and a
//! shared object is copied before it is written. The collector takes back what is unreachable.

mod bits;
mod call;
mod collect;
mod convert;
mod fault;
mod functions;
mod grouping;
mod hashed;
mod heap;
mod int_set;
mod intern;
mod keyed;
mod keys;
mod layout;
mod list;
mod operation;
mod order;
mod phrases;
mod prices;
mod queue;
mod ranks;
mod reader;
mod scratch;
mod search;
mod show;
mod sort;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod unkey;
mod weights;

pub use call::{Call, FAILED};
pub use fault::Fault;
pub use heap::{HEADER, Heap};
pub use intern::Interner;
pub use layout::{Cell, LayoutId, Layouts};
pub use operation::Operation;
pub use table::{BITS_BASE, BITS_COUNT, BITS_START};

pub use crate::number::Rounding;

pub type Word = i64;

/// What machine code needs in order to do the usual case of an operation itself.
pub mod inline {
    pub use super::hashed::GLANCED_SLOTS;
    pub use super::keys::{Mixer, PlainKey};
    pub use super::list::FIRST_ROOM;
    pub use super::prices::{CALL, LOOKUP, MAX_CACHED, NUMBER};
    pub use super::table::{INDEX, SLOTS};
    pub use super::text::{CAPACITY_AND_HASH, CHARACTERS, CODE_POINTS, TEXT_HEADER, WORD_TEXT};
}
