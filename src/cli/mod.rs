//! The command line: reads the words, runs one command, and turns its outcome into an exit code.

mod balance;
mod commands;
mod csv;
mod encoding;
pub mod failure;
pub mod files;
pub mod flags;
pub mod inputs;
pub mod loader;
pub mod output;
mod repeat;
pub mod report;
pub mod script;
mod search;
mod shell;
mod signals;
pub mod tables;
pub mod terminal;
mod usage;
pub mod watch;
mod words;

use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};

use crate::text::{Palette, safe_lines};
use commands::Command;
use failure::{Exit, Failure};

/// Runs, explains and tests the rules of a game, kept in a .rules file.
#[derive(Parser)]
#[command(
    name = "houserules",
    version,
    arg_required_else_help = true,
    after_help = "\
Examples:
  houserules new quiz
  houserules run rules/dart.rules \"1D2S#10S\"
  houserules explain rules/dart.rules \"1S2D*3T\"

Exit codes:
  0 done, 1 a finding, 2 wrong usage, 3 the script has errors,
  4 the input is refused, 5 the run failed, 6 a limit was reached"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Print JSON, for programs. Errors are then lines of JSON too
    #[arg(long, global = true, display_order = 900)]
    json: bool,
}

pub fn main() -> ExitCode {
    // A console on Windows shows escapes as text until it is asked. It fails where there is none.
    _ = enable_ansi_support::enable_ansi_support();
    let words = words::protect_values(std::env::args_os().collect(), Cli::command);
    let outcome = match Cli::try_parse_from(&words) {
        Ok(cli) => {
            output::set_json(cli.json);
            cli.command.run()
        }
        Err(error) => {
            output::set_json(words.iter().any(|word| word == "--json"));
            misuse(&error)
        }
    };
    ExitCode::from(outcome.unwrap_or_else(Failure::report) as u8)
}

/// Answers words that name no run: a request for help, or a mistake.
fn misuse(error: &clap::Error) -> failure::Outcome {
    if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        // With the stream closed there is nobody to tell.
        let _ = error.print();
        return Ok(if error.use_stderr() { Exit::Usage } else { Exit::Done });
    }
    let text = error.to_string().replace(words::VALUE_MARK, "");
    let text = text.strip_prefix("error: ").unwrap_or(&text);
    if output::json() {
        let message = text.split("\n\n").next().unwrap_or_default();
        let words: Vec<&str> = message.split_whitespace().collect();
        return Err(Failure::usage("wrong-usage", words.join(" ")));
    }
    let heading = Palette::stderr().red("error");
    output::eprint(&format!("{heading}: {}", safe_lines(text)));
    Ok(Exit::Usage)
}
