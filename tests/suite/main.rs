//! The integration tests, in one binary so that they cost one link.

mod batch;
mod checker;
mod cli_explain;
mod cli_run;
mod cli_test;
mod command;
mod data;
mod editor;
mod errors;
mod format;
mod format_command;
mod language_server;
mod syntax;
mod syntax_samples;
mod tables;
mod well_typed;
