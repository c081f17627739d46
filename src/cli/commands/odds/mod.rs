//! `houserules odds`: the distribution of a script's result.

mod print;

use std::path::PathBuf;

use houserules::internals::analysis::json::Object;
use houserules::internals::analysis::odds::chart::{self, Point};
use houserules::internals::analysis::odds::{Odds, odds};
use houserules::internals::analysis::search::Origin;
use houserules::internals::engine::{Play, Program};
use houserules::internals::source::Diagnostic;

use crate::cli::failure::{Exit, Failure, Outcome};
use crate::cli::flags::{MoveFlags, RunFlags, setting};
use crate::cli::inputs::{InputArgs, Inputs};
use crate::cli::search::{SearchFlags, Session};
use crate::cli::{files, json, output, report, script};

/// Show how likely each result is, over chance and over the inputs that are not given
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  houserules odds rules/gacha.rules --svg pulls.svg
  houserules odds rules/gacha.rules --sweep hard_pity=60,75,90
  houserules odds rules/bandage.rules health=100")]
pub struct Args {
    /// The script
    file: PathBuf,

    #[command(flatten)]
    inputs: InputArgs,

    /// Work the odds out for each of these values of a param
    #[arg(long, value_name = "PARAM=A,B,C", value_parser = sweep)]
    sweep: Option<Sweep>,

    /// Draw the histogram, or the sweep, in this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,

    /// How moves are made: the best, or each as likely as any other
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
    Random,
}

#[derive(Clone)]
struct Sweep {
    param: String,
    values: Vec<String>,
}

/// A comma inside brackets or quotes belongs to its value.
fn sweep(word: &str) -> Result<Sweep, String> {
    let wrong = || "write the param's name, `=` and its values, like `crit=1.5,2,3`".to_owned();
    let (param, list) = setting(word).map_err(|_| wrong())?;
    let (mut depth, mut is_quoted, mut is_escaped) = (0, false, false);
    let parts = list.split(|character| {
        match character {
            _ if std::mem::take(&mut is_escaped) => {}
            '\\' => is_escaped = is_quoted,
            '"' if depth > 0 => is_quoted = !is_quoted,
            '[' | '{' if !is_quoted => depth += 1,
            ']' | '}' if !is_quoted => depth -= 1,
            _ => {}
        }
        character == ',' && depth == 0
    });
    let values: Vec<String> = parts.map(|value| value.trim().to_owned()).collect();
    if values.iter().any(String::is_empty) { Err(wrong()) } else { Ok(Sweep { param, values }) }
}

pub fn run(args: &Args) -> Outcome {
    let program = args.flags.load(&args.file)?;
    let inputs = args.inputs.read(&program)?;
    let mut session = Session::start(&args.search, &args.flags, &[&program])?;
    session.settings.options.moves = args.moves.moves();
    session.settings.options.play =
        if args.play == PlayName::Random { Play::Random } else { Play::Best };
    let name = args.file.file_name().unwrap_or_default().to_string_lossy();
    let (picture, is_whole) = if let Some(sweep) = &args.sweep {
        let points = work_out_sweep(&program, sweep, &inputs, &session)?;
        warn_of_open_types(&program, &points[0].odds);
        warn_of_ties(&program, &points[0].odds);
        if output::json() {
            let points = points.iter().map(|it| {
                format!(
                    "{{\"value\":{},{}}}",
                    value_json(&it.value),
                    it.odds.to_json(&it.program).members()
                )
            });
            output::println(
                &Object::new()
                    .text("param", &sweep.param)
                    .raw("sweep", json::array(points))
                    .to_string(),
            );
        } else {
            print::sweep(&sweep.param, &points);
        }
        let picture = args.svg.as_ref().map(|_| {
            chart::sweep_svg(&format!("{name}, by {}", sweep.param), &sweep.param, &points)
        });
        (picture, points.iter().all(|it| is_whole(&it.odds)))
    } else {
        let odds = work_out(&program, &inputs, &session, 0)?;
        warn_of_open_types(&program, &odds);
        warn_of_ties(&program, &odds);
        if output::json() {
            output::println(&odds.to_json(&program).to_string());
        } else {
            print::odds(&program, &odds);
        }
        (args.svg.as_ref().map(|_| chart::svg(&name, &program, &odds)), is_whole(&odds))
    };
    if let Some((path, picture)) = args.svg.as_ref().zip(picture) {
        files::write(path, picture)?;
    }
    Ok(if is_whole { Exit::Done } else { Exit::Limit })
}

fn is_whole(odds: &Odds) -> bool {
    !odds.is_cancelled && !odds.has_undecided()
}

fn value_json(value: &str) -> String {
    serde_json::from_str::<serde::de::IgnoredAny>(value).map_or_else(
        |_| json::string(value),
        |_| json::safe(value.replace(['\n', '\r', '\t'], " ")),
    )
}

/// `undecided` runs have reached a limit at the earlier points of a sweep.
fn work_out(
    program: &Program,
    inputs: &Inputs,
    session: &Session,
    undecided: u64,
) -> Result<Odds, Failure> {
    let mut runner = program.runner(session.settings.options.clone());
    inputs.apply(&mut runner)?;
    let (warnings, sources) = runner.take_warnings();
    report::emit(&warnings, &sources);
    let given = (0..program.script().inputs.len())
        .map(|index| inputs.is_given(index).then(|| runner.input_value(index)).transpose());
    let given = given.collect::<Result<Vec<_>, _>>()?;
    Ok(session.run(|settings, host| odds(program, &given, &settings.after(undecided), host))?)
}

/// There is at least one point.
fn work_out_sweep(
    program: &Program,
    sweep: &Sweep,
    inputs: &Inputs,
    session: &Session,
) -> Result<Vec<Point>, Failure> {
    // A wrong value is reported before any time is spent.
    let programs = sweep
        .values
        .iter()
        .map(|value| script::with_settings(program, &[(sweep.param.clone(), value.clone())]));
    let mut points = Vec::<Point>::new();
    for (value, program) in sweep.values.iter().zip(programs.collect::<Result<Vec<_>, _>>()?) {
        if points.last().is_some_and(|point| point.odds.is_cancelled) {
            break;
        }
        let undecided = points.iter().map(|point| point.odds.runs_undecided).sum();
        points.push(Point {
            value: value.clone(),
            odds: work_out(&program, inputs, session, undecided)?,
            program,
        });
    }
    Ok(points)
}

fn warn_of_ties(program: &Program, odds: &Odds) {
    let Some(sample) = &program.script().sample else { return };
    let warnings = odds.ties.iter().map(|tie| {
        let [given, drawn] = [&tie.given, &tie.drawn].map(|vars| print::names(program, vars));
        Diagnostic::warning(
            "tied-inputs",
            format!("`sample` draws {drawn} as if {given} had not been given"),
        )
        .label(sample.span, "it sets them together")
        .note("these odds may include inputs that `sample` would never draw together")
        .help(format!("give {drawn} too, or have `sample` set {given} first and read from that"))
    });
    report::emit(&warnings.collect::<Vec<_>>(), program.sources());
}

fn warn_of_open_types(program: &Program, odds: &Odds) {
    let script = program.script();
    let open =
        script.inputs.iter().zip(&odds.origins).filter(|(_, origin)| **origin == Origin::OpenType);
    let warnings = open.map(|(input, _)| {
        let input = &script[input.var];
        Diagnostic::warning(
            "arbitrary-odds",
            format!(
                "the values of `{}` cannot all be equally likely, so these odds are arbitrary",
                input.name
            ),
        )
        .label(input.span, "drawn from its type, small values most often")
        .help(format!("give `{}=VALUE`, or write a `sample` that draws it", input.name))
    });
    report::emit(&warnings.collect::<Vec<_>>(), program.sources());
}
