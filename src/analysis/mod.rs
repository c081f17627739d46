//! Questions asked of a compiled program. Each answers with data or text, and does no IO.

pub mod balance;
mod chart;
pub mod diff;
pub mod distinct;
pub mod explain;
pub mod json;
pub mod odds;
pub mod search;
pub mod solve;
pub mod testing;
pub mod verify;
