//! Gives expressions, queries and patterns their types.
//!
//! An expression is typed from its leaves up. `[]`, `none`, `reject` and a variant that several
//! enums have leave its type open, with `Unknown` in it, until `fit` tells them where they go.

mod builtin_calls;
mod calls;
mod chain;
mod events;
mod fallback;
pub mod fit;
pub mod infer;
pub mod join;
mod literals;
pub mod mismatch;
pub mod operators;
pub mod patterns;
pub mod place;
mod queries;
mod ranges;
mod tables;
mod tuples;
mod unpack;
pub mod variants;
mod with;
