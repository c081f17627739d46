//! The commands. Each has a file with its `Args`, whose doc comment is its help, and its `run`.

mod completions;
mod fmt;
mod new;

use clap::Subcommand;

use super::failure::Outcome;

#[derive(Subcommand)]
pub enum Command {
    Fmt(fmt::Args),
    New(new::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Fmt(args) => fmt::run(&args),
            Self::New(args) => new::run(&args),
            Self::Completions(args) => completions::run(&args),
        }
    }
}
