//! `houserules completions`: the script that lets a shell complete commands and flags.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::failure::{Exit, Outcome};
use crate::cli::{Cli, output};

/// Print the script that lets a shell complete commands and flags
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  source <(houserules completions bash)
  houserules completions fish > ~/.config/fish/completions/houserules.fish")]
pub struct Args {
    /// The shell that you use
    shell: Shell,
}

pub fn run(args: &Args) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "houserules", &mut script);
    let script = String::from_utf8_lossy(&script);
    if output::json() {
        output::print_json(&serde_json::json!({ "script": script }));
    } else {
        output::print(&script);
    }
    Ok(Exit::Done)
}
