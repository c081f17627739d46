//! Text to syntax tree, and the formatter. The only user of pest.

pub mod ast;

use crate::source::{Diagnostic, FileId};

/// Deeper nesting is refused, so that every later pass may recurse on the tree.
pub const MAX_NESTING: usize = 256;

/// Parses a script. What does not parse is reported, and is `Broken` in the tree.
pub fn parse(_file: FileId, _text: &str) -> (ast::File, Vec<Diagnostic>) {
    (ast::File::default(), vec![Diagnostic::error("syntax", "the parser is not built yet")])
}
