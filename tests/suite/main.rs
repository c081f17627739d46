//! The integration tests, in one binary so that they cost one link.

mod format;
mod format_command;
mod syntax;
mod syntax_samples;
