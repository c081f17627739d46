//! `houserules tune`: the value of a param or input whose mean is nearest a target.

use houserules::internals::analysis::balance::chart::tuning_svg;
use houserules::internals::analysis::balance::{Axis, Target, Trial, Tuning, tune};
use houserules::internals::analysis::odds::histogram::{figure, short};
use houserules::internals::engine::Program;
use houserules::internals::number::Number;
use houserules::internals::report::of_tuning;
use houserules::internals::source::{Diagnostic, Sources};

use super::odds::{print, sheet, swept};
use crate::cli::balance::{self, BalanceArgs, Varied, varied};
use crate::cli::csv::apart_from_answers;
use crate::cli::failure::{Exit, Outcome};
use crate::cli::json::Object;
use crate::cli::terminal::{self, Palette, count, thousands};
use crate::cli::{files, output, report};

/// So many values are shown on each side of the nearest.
const NEIGHBOURS: usize = 2;

/// No more of the values that are as near are named.
const TIES_NAMED: usize = 6;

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
    #[arg(long, value_name = "MEAN", value_parser = number, allow_hyphen_values = true)]
    target: Number,

    /// How far from the target still counts as near [default: a twentieth of it]
    #[arg(long, value_name = "N", value_parser = number)]
    within: Option<Number>,

    #[command(flatten)]
    common: BalanceArgs,
}

fn number(word: &str) -> Result<Number, String> {
    let (top, bottom) = match word.strip_suffix('%') {
        Some(percent) => (percent, "100"),
        None => word.split_once('/').unwrap_or((word, "1")),
    };
    let parts = Number::parse(top.trim()).zip(Number::parse(bottom.trim()));
    parts
        .and_then(|(top, bottom)| top.divide(bottom).ok())
        .ok_or_else(|| "write a number like 12.5, 60% or 2/3".into())
}

/// The greatest power of ten that cuts the span into at least a hundred steps.
fn fine_step(span: Number) -> Number {
    let power = span.floor_log(10.into()).unwrap_or(0) - 2;
    Number::parse(&format!("1e{power}")).unwrap_or(Number::ONE)
}

pub fn run(args: &Args) -> Outcome {
    let (common, writer) = (&args.common, args.common.sheet.writer()?);
    let program = common.load()?;
    let (axis, inputs) = (args.vary.axis(&program, fine_step)?, common.inputs.read(&program)?);
    let (given, target) =
        (balance::given(&inputs), Target { mean: args.target, within: args.within });
    let session = common.session(&program);
    let found = session.run(|settings, host| tune(&program, &given, &axis, target, settings, host));
    let tuning = found.map_err(balance::failure)?;
    tuning.sweep.odds().take(1).for_each(|odds| balance::warn_of_draws(&program, odds));
    match writer {
        _ if output::json() => output::println(&Object::of(&of_tuning(&tuning, &axis)).to_string()),
        Some(writer) => writer.print(|row| write_table(&program, &axis, &tuning, row)),
        None => print_words(&program, &axis, &tuning),
    }
    if !tuning.is_near && (writer.is_some() || output::json()) {
        report::emit(
            &[Diagnostic::warning("far-from-target", shortfall(&axis, &tuning))],
            &Sources::default(),
        );
    }
    if let Some(path) = &common.svg {
        let title = format!("{}, tuning {}", common.name(), axis.name);
        files::write(path, tuning_svg(&title, &program, &axis, &tuning))?;
    }
    let is_whole =
        !tuning.sweep.is_cancelled() && !tuning.sweep.odds().any(|it| it.has_undecided());
    Ok(match tuning.best() {
        _ if !is_whole => Exit::Limit,
        Some(_) => Exit::Done,
        None => Exit::Finding,
    })
}

fn shortfall(axis: &Axis, tuning: &Tuning) -> String {
    let (name, target) = (&axis.name, tuning.target.mean);
    let means = || tuning.tried.iter().filter_map(Trial::mean);
    let Some((least, greatest)) = means().reduce(f64::min).zip(means().reduce(f64::max)) else {
        return match tuning.sweep.is_cancelled() {
            true => "interrupted before any value had a mean".into(),
            false => format!("no value of `{name}` has a mean, since no run has a result"),
        };
    };
    let why = match (least..=greatest).contains(&target.to_f64()) {
        true => "the mean jumps past it".into(),
        false if least == greatest => format!("every mean is {}", figure(least)),
        false => format!("the means run from {} to {}", figure(least), figure(greatest)),
    };
    let among = if tuning.is_exhaustive { "in the range" } else { "that was tried" };
    format!("no value of `{name}` {among} comes near {}: {why}", short(target))
}

fn print_words(program: &Program, axis: &Axis, tuning: &Tuning) {
    let palette = Palette::stdout();
    if !tuning.is_near {
        output::println(&palette.yellow(&shortfall(axis, tuning)));
    }
    let Some(&at) = tuning.nearest.first() else { return };
    let (best, label) = (&tuning.tried[at], |at: &usize| axis.label(tuning.tried[*at].index));
    let (name, value, target) = (&axis.name, label(&at), short(tuning.target.mean));
    let headline = format!(
        "{name} = {value} is nearest to {target}, with a mean of {}",
        print::mean(&best.summary)
    );
    output::println(&palette.bold(&terminal::safe(&headline)));
    let mut notes = Vec::new();
    let ties = &tuning.nearest[1..];
    if !ties.is_empty() {
        let mut named: Vec<String> = ties.iter().take(TIES_NAMED).map(label).collect();
        named.extend(
            (ties.len() > TIES_NAMED).then(|| format!("and {} more", ties.len() - TIES_NAMED)),
        );
        notes.push(format!("as near: {}", named.join(", ")));
    }
    let tried = tuning.tried.len();
    notes.push(match tuning.is_exhaustive {
        true => format!("{} tried", count(tried, "value")),
        false if tuning.sweep.is_cancelled() => {
            format!("interrupted after {} of {}", thousands(tried as u64), count(axis.count(), "value"))
        }
        false => format!(
            "{} of {} tried, most closely where the mean comes near; one between them may be nearer",
            thousands(tried as u64),
            count(axis.count(), "value")
        ),
    });
    notes.extend(tuning.sweep.odds().take(1).flat_map(|odds| print::origins(program, odds)));
    notes.iter().for_each(|note| output::println(&terminal::safe(&format!("  {note}"))));
    let shown = at.saturating_sub(NEIGHBOURS)..tried.min(at + NEIGHBOURS + 1);
    let summaries: Vec<_> =
        tuning.tried[shown.clone()].iter().map(|it| Some(it.summary.clone())).collect();
    let mut columns = vec![(name.clone(), shown.clone().map(|at| label(&at)).collect())];
    columns.extend(swept::mean_columns("mean", &summaries));
    columns.extend(swept::method_columns(&tuning.sweep.points[shown.clone()], true));
    let mark = |at| if tuning.nearest.contains(&at) { "←".into() } else { String::new() };
    columns.push((String::new(), shown.map(mark).collect()));
    output::print(&format!("\n{}", swept::render(&columns, 0)));
}

fn write_table(program: &Program, axis: &Axis, tuning: &Tuning, row: &mut dyn FnMut(Vec<String>)) {
    let points = &tuning.sweep.points;
    let mut columns =
        [sheet::mean_columns(program, points), sheet::method_columns(points)].concat();
    let is_nearest = |at| tuning.nearest.binary_search(&at).is_ok().to_string();
    columns.push(("nearest".into(), (0..points.len()).map(is_nearest).collect()));
    let own: Vec<String> = columns.iter().map(|(name, _)| name.clone()).collect();
    row([apart_from_answers(std::slice::from_ref(&axis.name), &own), own].concat());
    for (at, trial) in tuning.tried.iter().enumerate() {
        let figures = columns.iter().map(|(_, cells)| cells[at].clone());
        row([axis.label(trial.index)].into_iter().chain(figures).collect());
    }
}
