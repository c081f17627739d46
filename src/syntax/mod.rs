//! Text to syntax tree, and the formatter. The only user of pest.
//!
//! `parser` applies the grammar to one declaration at a time, and `build` turns each parse tree
//! into `ast`. Only when one fails does `tokens` scan the text, for `recover` to find where to go
//! on and for `errors` to say what was meant.

pub mod ast;
mod build;
mod errors;
mod format;
mod parser;
mod recover;
mod reparse;
pub mod tokens;
mod tree;
pub mod words;

pub use format::format;
pub use parser::{parse, parse_as_result};
pub use reparse::Reparser;

/// Deeper nesting is refused, so that every later pass may recurse on the tree. The grammar's
/// `room` holds the same number.
pub const MAX_NESTING: usize = 256;

/// The tree takes some fifty times the bytes of its script; data this large belongs in an input.
pub const MAX_SCRIPT_BYTES: usize = 8 << 20;

/// What pest needs for the deepest legal script, with room to spare. Unoptimised frames are
/// far larger.
const STACK_BYTES: usize = if cfg!(debug_assertions) { 24 << 20 } else { 3 << 20 };

/// Runs a pass that recurses on nesting, on a new stack if the caller's is too small.
fn with_stack<T>(pass: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_BYTES, STACK_BYTES, pass)
}

/// Runs one level of a pass over the parse tree, where a level may hold every operator.
fn with_room<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_BYTES / 16, STACK_BYTES, level)
}
