//! `houserules lsp`: the language server.

use crate::cli::failure::{Exit, Outcome};

/// Serve an editor, over standard input and output
#[derive(clap::Args)]
#[command(after_help = "\
Example, in Helix's languages.toml:
  [language-server.houserules]
  command = \"houserules\"
  args = [\"lsp\"]")]
pub struct Args {
    /// Some editors pass this; there is no other way to talk to the server
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(_: &Args) -> Outcome {
    // The protocol asks for 1 if the editor leaves without a `shutdown`.
    Ok(if crate::lsp::serve() { Exit::Done } else { Exit::Finding })
}
