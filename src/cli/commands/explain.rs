//! `houserules explain`: each rule that fired, and what it changed.

use std::path::{Path, PathBuf};

use houserules::traces::Layout;
use houserules::{Error, Inputs, Rules, Runner, Value};
use serde::Serialize;

use crate::cli::failure::{Exit, Failure, Outcome};
use crate::cli::flags::{MoveFlags, RunFlags};
use crate::cli::inputs::{self, InputArgs};
use crate::cli::output::{self, Stream};
use crate::cli::{files, report, terminal, watch};
use crate::text::json::{self, Raw};
use crate::text::{self, Palette};

/// About half a second: as long as `explain … | head` may keep the shell waiting.
const UNSEEN_STEPS: u64 = 500_000_000;

/// Show each rule that fired, and what it changed
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  houserules explain rules/dart.rules \"1S2D*3T\"
  houserules explain rules/bandage.rules '[5,1,5]' 30 '[[2,10],[9,15]]' --why bonus
  houserules explain rules/bandage.rules '[5,1,5]' 30 '[[2,10],[9,15]]' --html fight.html")]
pub struct Args {
    /// The .rules file
    file: PathBuf,

    #[command(flatten)]
    inputs: InputArgs,

    /// Say what kept this rule from firing
    #[arg(long, value_name = "RULE", conflicts_with = "html")]
    why: Option<String>,

    /// With --why: look at this tick alone
    #[arg(long, value_name = "TICK", requires = "why", allow_negative_numbers = true)]
    at: Option<i64>,

    /// Write one self-contained page, with the state plotted over time
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// Explain again whenever the script or an input file is saved
    #[arg(long)]
    watch: bool,

    #[command(flatten)]
    moves: MoveFlags,

    #[command(flatten)]
    flags: RunFlags,
}

pub fn run(args: &Args) -> Outcome {
    watch::repeat_if(args.watch, || {
        let rules = args.flags.load(&args.file)?;
        let (inputs, mut runner) =
            (args.inputs.read(&rules, None)?, args.flags.runner(&rules, &args.moves));
        runner.cancel_on(output::reader_left_flag());
        let outcome = match (&args.why, &args.html) {
            (Some(rule), _) => Ok(print_why(&mut runner, &inputs, rule, args.at)),
            (_, Some(path)) => write_page(&mut runner, &inputs, path),
            _ => Ok(print_trace(&mut runner, &inputs)),
        };
        report::warn(runner.warnings());
        match outcome?.map_err(|error| inputs::failure(&rules, error)) {
            Ok(()) => Ok(Exit::Done),
            Err(failure) if !output::reader_has_left() => Err(failure),
            Err(failure) if failure.exit == Exit::Limit => Ok(exit_unseen(args, &rules, &inputs)),
            Err(failure) => Ok(failure.exit),
        }
    })
}

fn print_trace(runner: &mut Runner, inputs: &Inputs) -> Result<(), Error> {
    let mut out = Stream::open();
    let layout = if output::json() { Layout::Json } else { Layout::Table(terminal::style()) };
    let result = runner.write_explanation(inputs, layout, |text| out.print(text))?;
    if !output::json() {
        let heading = Palette::stdout().bold("result");
        out.print(&format!("\n{heading} {}\n", json::safe(result.to_string())));
    }
    Ok(())
}

fn print_why(
    runner: &mut Runner,
    inputs: &Inputs,
    rule: &str,
    at: Option<i64>,
) -> Result<(), Error> {
    let why = runner.why(inputs, rule, at)?;
    match output::json() {
        true => output::print_json(&why),
        false => output::print(&why.render(terminal::style())),
    }
    why.error.map_or(Ok(()), Err)
}

/// How a run ends whose trace was cut off by its reader. Without a trace that is soon known, unless
/// the run is endless, and then nothing has gone wrong yet.
fn exit_unseen(args: &Args, rules: &Rules, inputs: &Inputs) -> Exit {
    let steps = args.flags.max_steps.unwrap_or(u64::MAX);
    match args.flags.runner(rules, &args.moves).max_steps(steps.min(UNSEEN_STEPS)).value(inputs) {
        Err(error) if steps <= UNSEEN_STEPS || error.code() != "step-limit" => {
            Failure::from(error).exit
        }
        _ => Exit::Done,
    }
}

#[derive(Serialize)]
struct Written<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<Raw>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Mishap<'a>>,
    file: &'a str,
}

#[derive(Serialize)]
struct Mishap<'a> {
    code: &'a str,
    message: &'a str,
}

/// The inner error is the run's.
fn write_page(
    runner: &mut Runner,
    inputs: &Inputs,
    path: &Path,
) -> Result<Result<(), Error>, Failure> {
    if files::extension(path) == "rules" {
        let message = format!("{} is a script, and the page would replace it", path.display());
        return Err(Failure::usage("wrong-usage", message).help("name a file that ends in .html"));
    }
    let mut page = String::new();
    let outcome = runner.write_explanation(inputs, Layout::Html, |text| page += text);
    if page.is_empty() {
        return Ok(outcome.map(drop));
    }
    files::write(path, page)?;
    let file = &path.display().to_string();
    if output::json() {
        let result = outcome.as_ref().ok().map(Value::to_string).map(Raw);
        let error =
            outcome.as_ref().err().map(|it| Mishap { code: it.code(), message: it.message() });
        output::print_json(&Written { result, error, file });
    } else {
        output::eprintln(&format!("wrote {}", text::safe(file)));
    }
    Ok(outcome.map(drop))
}
