//! Files, places in them, and diagnostics as data.

mod diagnostic;
mod files;
mod suggest;

pub use diagnostic::{Diagnostic, Fix, Label, Severity};
pub use files::{FileId, Position, SourceFile, Sources, Span};
pub use suggest::closest;
