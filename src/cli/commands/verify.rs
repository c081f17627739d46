//! `houserules verify`: looks for a case that breaks a check or makes the run fail.

use std::path::PathBuf;

use houserules::report::{Verdict, Verification};
use serde::Serialize;

use crate::cli::failure::{Exit, Outcome};
use crate::cli::flags::{MoveFlags, RunFlags};
use crate::cli::search::{SearchFlags, Session};
use crate::cli::{output, repeat, terminal};
use crate::text::Palette;

/// Look for an input or draw that breaks an invariant or ensure, or makes the run fail
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  houserules verify rules/dart.rules                 tries all 970,299 games
  houserules verify rules/bandage.rules --runs 1e6   takes a million samples")]
pub struct Args {
    /// The script
    file: PathBuf,

    /// Which moves are tried; a script with no goal has any tried
    #[arg(long, value_enum, default_value_t)]
    play: PlayName,

    #[command(flatten)]
    search: SearchFlags,

    #[command(flatten)]
    moves: MoveFlags,

    #[command(flatten)]
    flags: RunFlags,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum PlayName {
    #[default]
    Best,
    Any,
}

#[derive(Serialize)]
struct Answer<'a> {
    #[serde(flatten)]
    found: &'a Verification,
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<String>,
}

pub fn run(args: &Args) -> Outcome {
    let mut study = args.flags.study(&args.flags.load(&args.file)?, &args.moves);
    study.every_move(args.play == PlayName::Any);
    let found = Session::start(&args.search, study).run(|study| study.verify())?;
    let command = found.repeat.as_ref().map(|it| repeat::command(&args.file, it, &args.flags, &[]));
    let answer = Answer { found: &found, command };
    if output::json() {
        output::print_json(&answer)
    } else {
        print(&answer)
    }
    Ok(match found.verdict {
        Verdict::Proved | Verdict::Held => Exit::Done,
        Verdict::Failed => Exit::Finding,
        _ => Exit::Limit,
    })
}

fn print(Answer { found, command }: &Answer) {
    let (style, palette) = (terminal::style(), Palette::stdout());
    output::print(&found.render(style));
    if let Some(error) = &found.error {
        output::print(&format!("\n{}", error.render(style)));
        output::print(&found.render_case(style));
    }
    if let Some(command) = command {
        output::println(&format!("\n{}\n  {command}", palette.bold("to run it again")));
    }
    if let Some(line) = &found.test_line {
        let heading = palette.bold("to keep it, with the right result after =>");
        output::println(&format!("{heading}\n  {line}"));
    }
}
