//! Values as flat words, the heap that a run owns, and the operations on both.
//!
//! A value is as many words as its `Layout` says. A text or collection is one word, a handle.
//! Nothing counts references: a handle that is copied to a second home is marked *shared*, and a
//! shared object is copied before it is written. The collector takes back what is unreachable.

mod fault;
mod heap;
mod layout;
mod operation;

pub use fault::Fault;
pub use heap::{HEADER, Heap};
pub use layout::{Cell, LayoutId, Layouts};
pub use operation::Operation;

pub use crate::number::Rounding;

pub type Word = i64;
