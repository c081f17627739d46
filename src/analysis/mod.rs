//! Questions asked of a compiled program. Each answers with data or text, and does no IO.

#[cfg(feature = "internals")]
pub mod balance;
mod chart;
#[cfg(feature = "internals")]
pub mod diff;
#[cfg(feature = "internals")]
pub mod distinct;
pub mod explain;
pub mod json;
#[cfg(feature = "internals")]
pub mod odds;
#[cfg(feature = "internals")]
pub mod search;
#[cfg(feature = "internals")]
pub mod solve;
#[cfg(feature = "internals")]
pub mod testing;
#[cfg(feature = "internals")]
pub mod verify;
