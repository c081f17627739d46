//! `houserules new`: writes a small working script to start from.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use crate::cli::failure::{Exit, Failure, Outcome};
use crate::cli::shell::SHELL;
use crate::cli::{files, output};
use crate::text;

const STARTER: &str = include_str!("starter.rules");

/// Write a small working script, with a test, to start from
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  houserules new quiz        writes quiz.rules")]
pub struct Args {
    /// The script's name or path; .rules is added
    name: PathBuf,
}

pub fn run(args: &Args) -> Outcome {
    let mut path = args.name.clone();
    if path.file_name().is_none() || path.to_string_lossy().ends_with(std::path::is_separator) {
        let message = format!("{} names a folder, not a script", path.display());
        let example = path.join("quiz");
        return Err(Failure::usage("wrong-usage", message)
            .help(format!("add a name, like {}", example.display())));
    }
    if files::extension(&path) != "rules" {
        path.add_extension("rules");
    }
    let name = files::name(&path);
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).map_err(|why| files::cannot_write(folder, &why))?;
    }
    files::create(&path, STARTER).map_err(|why| match why.kind() {
        ErrorKind::AlreadyExists => {
            Failure::usage("file-exists", format!("{name} is already there"))
                .help("choose another name; nothing was changed")
        }
        _ => files::cannot_write(&path, &why),
    })?;
    if output::json() {
        output::print_json(&serde_json::json!({ "file": name }));
    } else {
        let name = text::safe(&name);
        let argument = files::argument(&path);
        let word = SHELL.word(&argument);
        output::println(&format!(
            "wrote {name}; now try\n  houserules run {word} 2,6,3\n  \
             houserules explain {word} 2,6,3\n  houserules test {word}"
        ));
    }
    Ok(Exit::Done)
}
