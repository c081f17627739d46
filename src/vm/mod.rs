//! The interpreter of register code, and the machine that it shares with compiled code.

mod interpret;
mod machine;
mod registers;
mod slow;

pub use interpret::interpret;
pub use machine::{Machine, Snapshot, Stop};
pub use registers::Executable;
pub use slow::perform;
