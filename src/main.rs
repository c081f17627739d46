//! The `houserules` command. All IO is here; the library has none.

#![deny(unsafe_code)]

mod cli;
mod lsp;
#[allow(dead_code, unused_imports, reason = "the library has its own use for the rest")]
mod text;

fn main() -> std::process::ExitCode {
    cli::main()
}
