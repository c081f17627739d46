//! The integration tests, in one binary so that they cost one link.

mod batch;
mod cli_explain;
mod cli_run;
mod cli_test;
mod command;
mod data;
mod format;
mod format_command;
mod syntax;
mod syntax_samples;
mod tables;
