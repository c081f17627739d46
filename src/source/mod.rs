//! Files, places in them, and diagnostics as data.

mod data_file;
mod diagnostic;
mod files;
mod help;

pub use data_file::{Contents, DataFile, Worksheet};
pub use diagnostic::{Diagnostic, Fix, Label, Severity};
pub use files::{FileId, Position, SourceFile, Sources, Span};
pub use help::{Help, RAISED_ELSEWHERE, Setting, Wording};

pub use crate::text::closest;
