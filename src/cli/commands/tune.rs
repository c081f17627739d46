//! `houserules tune`: the value of a param or input whose mean is nearest a target.

use houserules::Problem;

use crate::cli::balance::{self, BalanceArgs, Varied, varied};
use crate::cli::failure::{Exit, Outcome};
use crate::cli::{files, output, report, terminal};

/// Find the value of a param or input whose mean is nearest a target
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  houserules tune rules/fight.rules --vary foe_health=30..50 --target 0.6
  houserules tune rules/armoury.rules Dagger --vary armor=0..8 --of 'result <= 10' --target 50%")]
pub struct Args {
    /// What to vary, and over which values: 30..80 or 0.1..0.5/0.05 or 1,2,5
    #[arg(long, value_name = "NAME=VALUES", value_parser = varied)]
    vary: Varied,

    /// The mean to aim for, like 12.5, 60% or 2/3. `true` counts as 1
    #[arg(long, value_name = "MEAN", allow_hyphen_values = true)]
    target: String,

    /// How far from the target still counts as near [default: a twentieth of it]
    #[arg(long, value_name = "N")]
    within: Option<String>,

    #[command(flatten)]
    common: BalanceArgs,
}

pub fn run(args: &Args) -> Outcome {
    let (common, csv) = (&args.common, args.common.sheet.form()?);
    let rules = common.load()?;
    let ((name, values), inputs) = (args.vary.read(&rules)?, common.inputs.read(&rules, None)?);
    let mut session = common.session(&rules);
    args.within.as_ref().map(|within| session.study.within(within));
    let found = session.run(|study| study.tune(&inputs, &name, values, &args.target));
    let mut tuning = found.map_err(balance::failure)?;
    report::warn(&std::mem::take(&mut tuning.warnings));
    match csv {
        _ if output::json() => output::print_json(&tuning),
        Some(csv) => output::print_bytes(&tuning.table().write(csv)),
        None => output::print(&tuning.render(terminal::style())),
    }
    if let Some(why) = tuning.shortfall.filter(|_| csv.is_some() || output::json()) {
        report::warn(&[Problem::warning("far-from-target", why)]);
    }
    if let Some(path) = &common.svg {
        files::write(path, tuning.svg)?;
    }
    Ok(match tuning.best.value {
        _ if !tuning.is_whole => Exit::Limit,
        Some(_) => Exit::Done,
        None => Exit::Finding,
    })
}
