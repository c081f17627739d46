//! `houserules run`: one run, and its result.

use std::path::PathBuf;

use crate::cli::csv::SheetFlags;
use crate::cli::failure::{Exit, Outcome};
use crate::cli::flags::{MoveFlags, RunFlags};
use crate::cli::inputs::{self, InputArgs};
use crate::cli::{output, report, terminal, watch};
use crate::text::json;

/// Run a script and print its result
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  houserules run rules/dart.rules \"1D2S#10S\"
  houserules run rules/dart.rules \"1S2D*3T\" --set star_factor=3
  houserules run rules/bandage.rules '[5,1,5]' health=30 attacks=@attacks.json
  houserules run rules/league.rules @season.xlsx --to csv")]
pub struct Args {
    /// The .rules file
    file: PathBuf,

    #[command(flatten)]
    sheet: SheetFlags,

    #[command(flatten)]
    inputs: InputArgs,

    /// Run again whenever the script or an input file is saved
    #[arg(long)]
    watch: bool,

    #[command(flatten)]
    moves: MoveFlags,

    #[command(flatten)]
    flags: RunFlags,
}

pub fn run(args: &Args) -> Outcome {
    let csv = args.sheet.form()?;
    watch::repeat_if(args.watch, || {
        let rules = args.flags.load(&args.file)?;
        let mut runner = args.flags.runner(&rules, &args.moves);
        let result = runner.value(&args.inputs.read(&rules, None)?);
        report::warn(runner.warnings());
        let result = result.map_err(|error| inputs::failure(&rules, error))?;
        match csv {
            Some(csv) => output::print_bytes(&result.table().write(csv)),
            None if output::json() => output::println(&json::safe(result.to_string())),
            None => output::print(&result.render(terminal::style())),
        }
        Ok(Exit::Done)
    })
}
