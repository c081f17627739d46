//! `houserules explain`: each rule that fired, and what it changed.

mod table;
mod why;

use std::path::{Path, PathBuf};

use houserules::internals::analysis::explain::{
    Folder, Items, JsonSteps, Page, Plot, Recorder, Row, Why, Words,
};
use houserules::internals::engine::{Error, Options, Program, Runner};
use houserules::internals::types::Value;

use crate::cli::failure::{Exit, Failure, Outcome};
use crate::cli::flags::{MoveFlags, RunFlags};
use crate::cli::inputs::{InputArgs, Inputs};
use crate::cli::json::{self, Object};
use crate::cli::output::{self, Stream};
use crate::cli::terminal::{self, Palette};
use crate::cli::{files, watch};

/// A browser slows down on a longer table. The charts still show the whole run.
const MAX_PAGE_ROWS: usize = 5000;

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
        let program = args.flags.load(&args.file)?;
        let why = args.why.as_deref().map(|name| why::find_rule(&program, name)).transpose()?;
        let why = why.map(|rule| Why::new(&program, rule, args.at));
        let cancel = Some(output::reader_left_flag());
        let options =
            Options { trace: true, cancel, ..args.flags.options_with(args.moves.moves()) };
        let mut runner = program.runner(match &why {
            Some(why) => why.options(options),
            None => options,
        });
        let inputs = args.inputs.read(&program)?;
        inputs.apply_all(&mut runner)?;
        let exit = match explain(args, &program, &mut runner, why) {
            Ok(()) => Exit::Done,
            Err(failure) if !output::reader_has_left() => return Err(failure),
            Err(failure) if failure.exit == Exit::Limit => exit_unseen(args, &program, &inputs),
            Err(failure) => failure.exit,
        };
        Ok(exit)
    })
}

fn explain(
    args: &Args,
    program: &Program,
    runner: &mut Runner,
    why: Option<Why>,
) -> Result<(), Failure> {
    let seed = args.flags.seed();
    match (why, &args.html) {
        (Some(why), _) => why::print(program, runner, seed, why, args.at)?,
        (_, Some(path)) => write_page(program, runner, seed, path)?,
        _ if output::json() => print_json(program, runner, seed)?,
        _ => {
            let result = print_trace(program, runner, seed)?;
            let written = program.script().types.to_json(&result, program.result_type());
            let heading = Palette::stdout().bold("result");
            output::println(&format!("\n{heading} {}", json::safe(written)));
        }
    }
    Ok(())
}

/// How a run ends whose trace was cut off by its reader. Without a trace that is soon known, unless
/// the run is endless, and then nothing has gone wrong yet.
fn exit_unseen(args: &Args, program: &Program, inputs: &Inputs) -> Exit {
    let mut options = args.flags.options_with(args.moves.moves());
    let is_cut_short = options.limits.steps > UNSEEN_STEPS;
    options.limits.steps = options.limits.steps.min(UNSEEN_STEPS);
    let mut runner = program.runner(options);
    match inputs.apply(&mut runner).map(|()| runner.run(args.flags.seed())) {
        Ok(Ok(_)) => Exit::Done,
        Ok(Err(error)) if is_cut_short && error.first().code == "step-limit" => Exit::Done,
        Ok(Err(error)) => Failure::from(error).exit,
        Err(failure) => failure.exit,
    }
}

/// Runs a tracing runner whose inputs are set, and prints the table as it goes.
pub fn print_trace(program: &Program, runner: &mut Runner, seed: u64) -> Result<Value, Error> {
    let words = Words::new(program);
    let mut table = table::Table::new(program.script());
    let mut add_row = |entry| table.add(Row::of(&entry, words));
    let mut folder = Folder::new(words, &mut add_row);
    let outcome =
        Recorder::run(program, runner, seed, Items::Brief, &mut |entry| folder.add(entry));
    folder.finish();
    table.finish();
    outcome
}

/// The steps come first, so that they can be printed before the result is known.
fn print_json(program: &Program, runner: &mut Runner, seed: u64) -> Result<(), Failure> {
    let (mut out, mut steps) = (Stream::open(), JsonSteps::new(program));
    let mut separator = "";
    out.print("{\"steps\":[");
    let outcome = Recorder::run(program, runner, seed, Items::Whole, &mut |entry| {
        if let Some(step) = steps.step(&entry) {
            out.print(&format!("{}{step}", std::mem::replace(&mut separator, ",")));
        }
    });
    out.print(&format!("],{}}}\n", steps.ending(&outcome).members()));
    Ok(outcome.map(drop)?)
}

fn write_page(
    program: &Program,
    runner: &mut Runner,
    seed: u64,
    path: &Path,
) -> Result<(), Failure> {
    if files::extension(path) == "rules" {
        let message = format!("{} is a script, and the page would replace it", path.display());
        return Err(Failure::usage("wrong-usage", message).help("name a file that ends in .html"));
    }
    let (words, mut plot) = (Words::new(program), Plot::new(program));
    let (mut rows, mut omitted) = (Vec::new(), 0);
    let mut add_row = |entry| {
        if rows.len() < MAX_PAGE_ROWS {
            rows.push(Row::of(&entry, words));
        } else {
            omitted += 1;
        }
    };
    let mut folder = Folder::new(words, &mut add_row);
    let outcome = Recorder::run(program, runner, seed, Items::Brief, &mut |entry| {
        plot.add(&entry);
        folder.add(entry);
    });
    folder.finish();
    let page = Page { program, outcome: &outcome, rows: &rows, omitted, series: &plot.finish() };
    files::write(path, page.to_html())?;
    let name = path.display().to_string();
    if output::json() {
        let ending = JsonSteps::new(program).ending(&outcome);
        output::println(&Object::text(ending, "file", &name).to_string());
    } else {
        output::eprintln(&format!("wrote {}", terminal::safe(&name)));
    }
    Ok(outcome.map(drop)?)
}
