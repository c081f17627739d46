//! The interpreter of register code, and the machine that it shares with compiled code.

mod executable;
mod interpret;
mod machine;
mod misses;
mod registers;
mod skip;
mod slow;

pub use executable::Executable;
pub use interpret::{interpret, record};
pub use machine::{Machine, Snapshot, Stop};
pub use misses::{CACHED_WORDS, survey};
pub use skip::{Jump, Skipper, timeline_around};
pub use slow::{draw, perform};
