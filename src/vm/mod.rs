//! The interpreter of register code, and the machine that it shares with compiled code.

mod interpret;
mod machine;
mod registers;
mod skip;
mod slow;

pub use interpret::{interpret, record};
pub use machine::{Machine, Snapshot, Stop};
pub use registers::Executable;
pub use skip::{Jump, Skipper, timeline_around};
pub use slow::perform;
