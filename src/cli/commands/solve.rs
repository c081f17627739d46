//! `houserules solve`: the value of a game under best play, and that of each first move.

use std::path::{Path, PathBuf};

use houserules::internals::analysis::solve::{Game, Policy, Report, WITHIN, lack, value_json};
use houserules::internals::data::sheet::write::write_row;
use houserules::internals::engine::solve::{MoveValue, Valuation};
use houserules::internals::engine::{Choice, Program};
use houserules::internals::report::of_solution;
use houserules::internals::types::{Type, Value};

use crate::cli::failure::{Exit, Failure, Outcome};
use crate::cli::flags::{MAX_JOBS, MoveFlags, RunFlags};
use crate::cli::inputs::InputArgs;
use crate::cli::json::Object;
use crate::cli::search::{SearchFlags, Session, runs};
use crate::cli::table::{self, Align};
use crate::cli::terminal::{Palette, count};
use crate::cli::{csv, files, output};

/// A longer fraction tells a person nothing; `--json` has it.
const LONGEST_FRACTION: usize = 32;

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
    #[arg(long, value_name = "N", value_parser = tolerance, allow_negative_numbers = true, conflicts_with = "estimate")]
    within: Option<f64>,

    /// How many threads to use; the answer is the same for any [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_JOBS))]
    jobs: Option<u16>,

    #[command(flatten)]
    flags: RunFlags,
}

fn tolerance(word: &str) -> Result<f64, String> {
    let number = word.parse::<f64>().ok().filter(|it| it.is_finite() && *it >= 0.0);
    number.ok_or_else(|| "write a number of at least 0, like 1e-6".into())
}

pub fn run(args: &Args) -> Outcome {
    let program = args.flags.load(&args.file)?;
    let mut runner = program.runner(args.flags.options());
    args.inputs.read(&program)?.apply_all(&mut runner)?;
    let inputs = (0..program.script().inputs.len()).map(|index| runner.input_value(index));
    let inputs = inputs.collect::<Result<_, _>>()?;
    let search = SearchFlags { runs: None, sampled: false, jobs: args.jobs };
    let mut session = Session::start(&search, &args.flags, &[&program]);
    session.settings.options.moves = args.moves.moves();
    let mut game = Game::new(&program, inputs, &session.settings.options)?;
    let report = session.run(|settings, host| match args.estimate {
        Some(playouts) => game.estimate(playouts, settings.seed, host),
        None => game.solve(args.within.unwrap_or(WITHIN), host),
    })?;
    if output::json() {
        output::println(&Object::of(&of_solution(&report, &program)).to_string());
    } else {
        print(&program, &report, args.estimate);
    }
    if let Some(path) = &args.policy {
        write_policy(path, &session.run(|_, host| game.policy(host))?)?;
    }
    Ok(if report.playouts == args.estimate { Exit::Done } else { Exit::Limit })
}

fn write_policy(path: &Path, Policy { header, rows }: &Policy) -> Result<(), Failure> {
    let mut out = Vec::new();
    write_row(&mut out, b',', header);
    rows.iter().for_each(|row| write_row(&mut out, b',', row.iter().map(|json| csv::bare(json))));
    files::write(path, out)
}

/// To as many places as its error allows, up to nine.
fn figure(value: &Valuation, program: &Program) -> String {
    match value {
        Valuation::Mean { value, exact, error }
            if !exact.as_ref().is_some_and(|it| it.is_integer()) =>
        {
            let places =
                if error.is_finite() { (-error.log10()).floor().clamp(0.0, 9.0) } else { 3.0 };
            let rounded = format!("{value:.*}", places as usize);
            let rounded = if rounded.contains('.') && error.is_finite() {
                rounded.trim_end_matches('0').trim_end_matches('.')
            } else {
                &rounded
            };
            // What is too small for those places is not nothing.
            if value.abs() < 1e-4 && value.abs() > 1e3 * error {
                format!("{value:.3e}")
            } else {
                rounded.into()
            }
        }
        _ => value_json(value, program).unwrap_or_default(),
    }
}

fn fraction(value: &Valuation) -> Option<String> {
    let Valuation::Mean { exact: Some(exact), .. } = value else { return None };
    Some(exact.to_string()).filter(|it| it.contains('/') && it.len() <= LONGEST_FRACTION)
}

fn print(program: &Program, Report { solution, playouts }: &Report, asked: Option<u64>) {
    let (palette, value, states) =
        (Palette::stdout(), &solution.value, count(solution.states, "state"));
    let figure = figure(value, program);
    let headline = match (playouts, value) {
        (Some(made), _) => {
            let early = if *playouts == asked { "" } else { ", at which it was stopped" };
            format!(
                "{} {figure} from {}{early}; this is no proof",
                palette.bold("estimate"),
                count(*made, "playout")
            )
        }
        (_, Valuation::Mean { exact: None, error, .. }) if *error > 0.0 => {
            // It is rounded up, so that it stays a bound.
            let bound = 10f64.powf(error.log10().ceil());
            format!("{} {figure}, proved to within {bound:.0e}; {states}", palette.bold("value"))
        }
        _ => {
            let fraction = fraction(value).map_or(String::new(), |it| format!(" ({it})"));
            format!("{} {figure}{fraction}, exact; {states}", palette.bold("value"))
        }
    };
    output::println(&headline);
    if let Some((choice, moves)) = &solution.moves {
        output::print(&format!("\n{}", move_table(program, choice, moves, palette)));
    }
}

pub fn move_table(
    program: &Program,
    choice: &Choice,
    moves: &[MoveValue],
    palette: Palette,
) -> String {
    let script = program.script();
    let names = script.types.fields_of(&choice.ty);
    let align =
        |ty: &Type| if matches!(ty, Type::Int | Type::Number) { Align::Right } else { Align::Left };
    let mut columns: Vec<_> = names.iter().map(|(name, ty)| (name.as_str(), align(ty))).collect();
    columns.push(("value", Align::Right));
    let detail =
        |it: &MoveValue| it.playouts.map(|count| count.to_string()).or_else(|| fraction(&it.value));
    let detailed = moves.iter().find(|it| detail(it).is_some());
    columns.extend(
        detailed
            .map(|it| (if it.playouts.is_some() { "playouts" } else { "exactly" }, Align::Right)),
    );
    let row = |it: &MoveValue| {
        let values = choice.values(it.answer);
        let cells = values.iter().zip(&names).map(|(value, (_, ty))| script.types.show(value, ty));
        let value = lack(it).map_or_else(|| figure(&it.value, program), Into::into);
        cells.chain([value]).chain(detailed.map(|_| detail(it).unwrap_or_default())).collect()
    };
    let player = choice
        .player
        .as_ref()
        .map_or(String::new(), |it| format!(", by {}", script.types.show(&it.value, &it.ty)));
    let heading =
        crate::cli::terminal::safe(&format!("rule `{}`{player}", script[choice.rule].name))
            .into_owned();
    format!(
        "{heading}\n{}",
        table::render(&columns, &moves.iter().map(row).collect::<Vec<_>>(), palette)
    )
}
