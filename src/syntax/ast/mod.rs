//! The syntax tree: a script as it was written, with no name resolved.
//!
//! Spans are exact: they start and end on a token. A run that may be any length (`a + b + …`,
//! `else if`, `else rule`, `??`, `p | q`) is a flat list, so the depth of a tree is bounded by a
//! small multiple of `MAX_NESTING` and a pass may recurse on it.

mod decls;
mod exprs;
mod patterns;
mod steps;

pub use decls::*;
pub use exprs::*;
pub use patterns::*;
pub use steps::*;

use crate::source::Span;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct File {
    pub decls: Vec<Decl>,
}

/// An identifier, in NFC. `_` is one too, where it stands for a query's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// The comment lines right above something, without their `#`, joined by `\n`.
pub type Doc = Option<String>;
