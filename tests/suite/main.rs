//! The integration tests, in one binary so that they cost one link.

mod agreement;
mod api;
mod batch;
mod checker;
mod cli_explain;
mod cli_run;
mod cli_test;
mod command;
mod data;
mod docs;
mod editor;
mod engines;
mod errors;
mod flow;
mod format;
mod format_command;
mod games;
mod generator;
mod language;
mod language_server;
mod layers;
mod reference;
mod syntax;
mod syntax_samples;
mod tables;
mod well_typed;
