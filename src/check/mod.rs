//! From the syntax tree to the typed tree: names, types, places, effects, order and table gaps.

pub mod builtins;
pub mod flow;
mod load;
pub mod tree;

pub use load::{Loader, NoFiles};

use crate::source::{Diagnostic, Sources};
use crate::types::Value;
use tree::Script;

pub struct Checked {
    pub sources: Sources,
    /// Errors and warnings, in the order of their places.
    pub diagnostics: Vec<Diagnostic>,
    /// Missing if there is any error.
    pub script: Option<Script>,
}

/// Checks a script and the files that it uses. Each override is a value of its param's type.
pub fn check(name: &str, text: &str, loader: &dyn Loader, _overrides: &[(String, Value)]) -> Checked {
    let mut loaded = load::Loaded::new(name, text, loader);
    loaded.diagnostics.push(Diagnostic::error("unchecked", "the checker is not built yet"));
    Checked { sources: loaded.sources, diagnostics: loaded.diagnostics, script: None }
}
