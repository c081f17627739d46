//! `houserules diff`: on which inputs two versions of the rules, or a script and a program, disagree.

mod family;
mod print;
mod process;
mod solution;

use std::path::PathBuf;
use std::time::Duration;

use houserules::internals::analysis::diff::{Answer, Other, Tolerance, Verdict, diff};
use houserules::internals::number::Number;

use crate::cli::failure::{Exit, Failure, Outcome};
use crate::cli::flags::{RunFlags, setting};
use crate::cli::search::{SearchFlags, Session};
use crate::cli::{output, script, terminal};
use solution::Command;

/// Another program is slow beside the engine, so fewer cases count as few enough to try all.
const FEW_FOR_A_PROGRAM: u64 = 100_000;

/// Unless `--runs` is given, this many differences say how often a program is wrong well enough.
const ENOUGH_FOR_A_PROGRAM: u64 = 100;

/// Find the inputs on which two versions disagree, how often, and by how much
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  houserules diff rules/dart.rules --with star_factor=3
  houserules diff rules/cards.rules rules/cards_best.rules --runs 100
  houserules diff rules/bandage.rules --against 'python3 examples/bandage_overheal.py'")]
pub struct Args {
    /// The script; inputs are drawn as it says
    file: PathBuf,

    /// A second script, with the same inputs
    other: Option<PathBuf>,

    /// Override a param on the second side only; may be given again
    #[arg(long, value_name = "PARAM=VALUE", value_parser = setting)]
    with: Vec<(String, String)>,

    /// A shell command that answers each line of JSON inputs with a line of JSON
    #[arg(long, value_name = "COMMAND", conflicts_with_all = ["other", "with"])]
    against: Option<String>,

    /// How long COMMAND may take over one line
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = seconds)]
    timeout: Duration,

    /// Count numbers that are this close as the same
    #[arg(long, value_name = "N", value_parser = distance)]
    within: Option<Number>,

    #[command(flatten)]
    search: SearchFlags,

    #[command(flatten)]
    flags: RunFlags,
}

fn distance(word: &str) -> Result<Number, String> {
    Number::parse(word)
        .filter(|number| number.sign() >= 0)
        .ok_or_else(|| "write a number of at least 0, like 0.001".into())
}

fn seconds(word: &str) -> Result<Duration, String> {
    let seconds = Number::parse(word).filter(|number| number.sign() > 0);
    seconds
        .and_then(|it| Duration::try_from_secs_f64(it.to_f64()).ok())
        .ok_or_else(|| "write a number of seconds, like 2 or 0.5".into())
}

pub fn run(args: &Args) -> Outcome {
    if args.other.is_none() && args.with.is_empty() && args.against.is_none() {
        return Err(Failure::usage("wrong-usage", "there is nothing to compare the script with")
            .help("add a second script, `--with PARAM=VALUE` or `--against COMMAND`"));
    }
    let left = args.flags.load(&args.file)?;
    let right = match &args.other {
        Some(other) => script::load(other, &[&args.flags.set[..], &args.with].concat())?,
        None => script::with_settings(&left, &args.with)?,
    };
    let mut session = Session::start(&args.search, &args.flags, &[&left, &right])?;
    let mut tolerance = Tolerance { within: args.within, enough: None };
    let command = args
        .against
        .as_deref()
        .map(|line| Command::new(line, args.timeout, session.cancel.clone()));
    if command.is_some() {
        session.settings.few =
            session.settings.few.min(FEW_FOR_A_PROGRAM.max(session.settings.runs));
        tolerance.enough = args.search.runs.is_none().then_some(ENOUGH_FOR_A_PROGRAM);
    }
    let other = command.as_ref().map_or(Other::Script(&right), |command| Other::Solution(command));
    let found = session.run(|settings, host| diff(&left, other, tolerance, settings, host))?;
    drop(command);
    if let Some(Answer::Trouble(trouble)) = found.smallest.as_ref().map(|it| &it.right)
        && trouble.code == solution::CANNOT_START
    {
        let failure = Failure::usage(trouble.code, &trouble.message)
            .help("`--against` takes a shell command, like 'python3 solution.py'");
        return Err(trouble
            .output
            .lines()
            .fold(failure, |failure, line| failure.note(terminal::safe(line))));
    }
    if output::json() {
        output::println(&found.to_json());
    } else {
        print::print(args, &left, &right, &found);
    }
    Ok(match found.verdict {
        Verdict::Different => Exit::Finding,
        _ if found.is_cancelled || found.undecided > 0 || found.cases == 0 => Exit::Limit,
        _ => Exit::Done,
    })
}
