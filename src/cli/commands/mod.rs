//! The commands. Each has a file with its `Args`, whose doc comment is its help, and its `run`.

mod batch;
mod check;
mod completions;
mod diff;
mod explain;
mod fmt;
mod lsp;
mod new;
mod odds;
mod play;
mod run;
mod solve;
mod test;
mod tune;
mod verify;

use clap::Subcommand;

use super::failure::Outcome;

#[derive(Subcommand)]
pub enum Command {
    Run(run::Args),
    Check(check::Args),
    Explain(explain::Args),
    Test(test::Args),
    Batch(batch::Args),
    Verify(verify::Args),
    Diff(diff::Args),
    #[command(hide = true)]
    Call(diff::CallArgs),
    Odds(odds::Args),
    Tune(tune::Args),
    Solve(solve::Args),
    Play(play::Args),
    Fmt(fmt::Args),
    Lsp(lsp::Args),
    New(new::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Verify(args) => verify::run(&args),
            Self::Diff(args) => diff::run(&args),
            Self::Call(args) => diff::call(&args),
            Self::Odds(args) => odds::run(&args),
            Self::Tune(args) => tune::run(&args),
            Self::Solve(args) => solve::run(&args),
            Self::Play(args) => play::run(&args),
            Self::Fmt(args) => fmt::run(&args),
            Self::Run(args) => run::run(&args),
            Self::Check(args) => check::run(&args),
            Self::Explain(args) => explain::run(&args),
            Self::Test(args) => test::run(&args),
            Self::Batch(args) => batch::run(&args),
            Self::Lsp(args) => lsp::run(&args),
            Self::New(args) => new::run(&args),
            Self::Completions(args) => completions::run(&args),
        }
    }
}
