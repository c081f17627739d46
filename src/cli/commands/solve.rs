//! `houserules solve`: the value of a game under best play, and that of each first move.

use std::path::PathBuf;

use houserules::sheets::Csv;

use crate::cli::failure::{Exit, Outcome};
use crate::cli::flags::{MAX_JOBS, MoveFlags, RunFlags, distance};
use crate::cli::inputs::{self, InputArgs};
use crate::cli::search::{SearchFlags, Session, runs};
use crate::cli::{files, output, report, terminal};

/// Work out the goal's value under best play, and the value of each move
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  houserules solve rules/fight.rules
  houserules solve rules/tictactoe.rules --moves '[4, 1]'
  houserules solve rules/pig.rules --set target=20 --policy pig.csv
  houserules solve rules/connect_four.rules --estimate 100000")]
pub struct Args {
    /// The script
    file: PathBuf,

    #[command(flatten)]
    inputs: InputArgs,

    #[command(flatten)]
    moves: MoveFlags,

    /// Write the best move of each state that best play reaches, as CSV
    #[arg(long, value_name = "FILE", conflicts_with = "estimate")]
    policy: Option<PathBuf>,

    /// Estimate a game that is too large to solve, from this many playouts
    #[arg(long, value_name = "N", value_parser = runs, allow_negative_numbers = true)]
    estimate: Option<u64>,

    /// How far from the true value the answer may be [default: 1e-9]
    #[arg(long, value_name = "N", value_parser = distance, allow_negative_numbers = true, conflicts_with = "estimate")]
    within: Option<String>,

    /// How many threads to use; the answer is the same for any [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_JOBS))]
    jobs: Option<u16>,

    #[command(flatten)]
    flags: RunFlags,
}

pub fn run(args: &Args) -> Outcome {
    let rules = args.flags.load(&args.file)?;
    let (inputs, mut study) =
        (args.inputs.read(&rules, None)?, args.flags.study(&rules, &args.moves));
    study.policy(args.policy.is_some());
    args.estimate.map(|playouts| study.estimate(playouts));
    args.within.as_ref().map(|within| study.within(within));
    let session =
        Session::start(&SearchFlags { runs: None, sampled: false, jobs: args.jobs }, study);
    let found = session.run(|study| study.solve(&inputs));
    let mut solution = found.map_err(|error| inputs::failure(&rules, error))?;
    report::warn(&std::mem::take(&mut solution.warnings));
    match output::json() {
        true => output::print_json(&solution),
        false => output::print(&solution.render(terminal::style())),
    }
    if let Some((path, policy)) = args.policy.as_ref().zip(solution.policy) {
        files::write(path, policy?.write(Csv::default()))?;
    }
    Ok(if solution.playouts == args.estimate { Exit::Done } else { Exit::Limit })
}
