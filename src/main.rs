//! The `houserules` command. All IO and all terminal code is here; the library has none.

#![deny(unsafe_code)]

mod cli;
mod lsp;

fn main() -> std::process::ExitCode {
    cli::main()
}
