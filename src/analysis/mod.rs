//! Questions asked of a compiled program. Each answers with data or text, and does no IO.

pub mod explain;
pub mod json;
#[cfg(feature = "internals")]
pub mod testing;
