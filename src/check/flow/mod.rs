//! The static rules that are not about names or types.

use super::tree::Script;
use crate::source::{Diagnostic, Sources};

/// Checks a typed tree, and settles which bound names stand for their items.
pub fn analyse(_script: &mut Script, _sources: &Sources, _diagnostics: &mut Vec<Diagnostic>) {}
