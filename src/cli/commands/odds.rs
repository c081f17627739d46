//! `houserules odds`: the distribution of a script's result, once or for each of several values or rows.

use std::path::PathBuf;

use houserules::report::{Odds, Sweep};
use houserules::sheets::Csv;

use crate::cli::balance::{self, BalanceArgs, Varied, varied};
use crate::cli::failure::{Exit, Outcome};
use crate::cli::{files, output, report, terminal};

/// Show how likely each result is, over chance and over the inputs that are not given
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  houserules odds rules/gacha.rules --svg pulls.svg
  houserules odds rules/gacha.rules --sweep hard_pity=60,75,90
  houserules odds rules/bandage.rules health=100 --of 'result > 0'
  houserules odds rules/armoury.rules --each rules/weapons.csv --sweep armor=0..4 --to csv")]
pub struct Args {
    /// Work the odds out for each value of a param or input: 1,2,5 or 0..4 or 0.1..0.5/0.1. Two make a grid
    #[arg(long, value_name = "NAME=VALUES", value_parser = varied)]
    sweep: Vec<Varied>,

    /// Work the odds out for each row of this file, which gives inputs as in `batch`
    #[arg(long, value_name = "FILE")]
    each: Option<PathBuf>,

    #[command(flatten)]
    common: BalanceArgs,
}

pub fn run(args: &Args) -> Outcome {
    let (common, csv) = (&args.common, args.common.sheet.form()?);
    let rules = common.load()?;
    let axes = args.sweep.iter().map(|it| it.read(&rules)).collect::<Result<Vec<_>, _>>()?;
    let (inputs, session) =
        (common.inputs.read(&rules, args.each.as_deref())?, common.session(&rules));
    let found = match (&axes[..], &args.each) {
        ([], None) => session.run(|study| study.odds(&inputs)).map(|it| print_odds(it, csv)),
        _ => session.run(|study| study.sweep(&inputs, axes)).map(|it| print_sweep(it, csv)),
    };
    let (exit, svg) = found.map_err(balance::failure)?;
    common.svg.iter().try_for_each(|path| files::write(path, &svg))?;
    Ok(exit)
}

fn print_odds(mut odds: Odds, csv: Option<Csv>) -> (Exit, String) {
    report::warn(&std::mem::take(&mut odds.warnings));
    match csv {
        _ if output::json() => output::print_json(&odds),
        Some(csv) => output::print_bytes(&odds.table().write(csv)),
        None => output::print(&odds.render(terminal::style())),
    }
    (if odds.is_whole { Exit::Done } else { Exit::Limit }, odds.svg)
}

fn print_sweep(sweep: Sweep, csv: Option<Csv>) -> (Exit, String) {
    report::warn(&sweep.warnings);
    match csv {
        _ if output::json() => sweep.json_lines().for_each(|line| output::println(&line.0)),
        Some(csv) => output::print_bytes(&sweep.table().write(csv)),
        None => output::print(&sweep.render(terminal::style())),
    }
    if sweep.done < sweep.planned && !output::json() {
        output::eprintln(&format!("interrupted after {} of {}", sweep.done, sweep.planned));
    }
    let exit = match sweep {
        Sweep { has_bad_rows: true, .. } => Exit::Finding,
        Sweep { is_whole: false, .. } => Exit::Limit,
        _ => Exit::Done,
    };
    (exit, sweep.svg)
}
