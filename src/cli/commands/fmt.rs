//! `houserules fmt`: writes scripts in the one style.

use std::path::{Path, PathBuf};

use houserules::scripts;
use serde::Serialize;

use crate::cli::failure::{Exit, Failure, Outcome};
use crate::cli::{files, output};
use crate::text::safe;

/// Format scripts in place
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  houserules fmt rules               formats every script in the folder
  houserules fmt --check rules       lists those that are not formatted, and exits with 1
  houserules fmt - < dart.rules      prints the formatted script")]
pub struct Args {
    /// Scripts, or folders of them; - formats standard input to standard output
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Change nothing; only report the files that would change
    #[arg(long)]
    check: bool,
}

pub fn run(args: &Args) -> Outcome {
    let mut exit = Exit::Done;
    let mut rows = Vec::new();
    for path in files::find_scripts(&args.paths)? {
        let name = files::name(&path);
        let mut printed = None;
        // A file that cannot be formatted keeps no other from it.
        let status = match format_file(&path, args.check) {
            Err(failure) => {
                exit = exit.max(failure.report());
                "error"
            }
            Ok(Formatted { text, changed }) => {
                let is_filter = files::is_stdin(&path) && !args.check;
                let name = safe(&name);
                match (output::json(), is_filter) {
                    (true, true) => printed = Some(text),
                    (false, true) => print_script(&text),
                    (false, _) if changed && args.check => {
                        output::println(&format!("{name} is not formatted"));
                    }
                    (false, _) if changed => output::println(&format!("formatted {name}")),
                    _ => {}
                }
                match (changed, args.check) {
                    (false, _) => "unchanged",
                    (true, false) => "formatted",
                    (true, true) => {
                        exit = exit.max(Exit::Finding);
                        "unformatted"
                    }
                }
            }
        };
        rows.push(Row { file: name, text: printed, status });
    }
    if output::json() {
        output::print_json(&rows);
    }
    Ok(exit)
}

#[derive(Serialize)]
struct Row {
    file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    status: &'static str,
}

struct Formatted {
    text: String,
    changed: bool,
}

fn format_file(path: &Path, check: bool) -> Result<Formatted, Failure> {
    let original = files::read_script(path)?;
    let text = scripts::format(&files::name(path), &original)?;
    let changed = text != original;
    if changed && !check && !files::is_stdin(path) {
        files::write(path, &text)?;
    }
    Ok(Formatted { text, changed })
}

fn print_script(text: &str) {
    if let Some(lines) = text.strip_suffix('\n') {
        output::print_text(lines);
    }
}
