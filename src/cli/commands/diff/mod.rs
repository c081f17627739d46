//! `houserules diff`: on which inputs two versions of the rules, or a script and a program, disagree.

mod family;
mod function;
mod pipes;
mod print;
mod process;
mod solution;
mod subject;

use std::path::PathBuf;
use std::time::Duration;

use houserules::internals::analysis::diff::{Answer, Other, Records, Tolerance, Verdict, diff};
use houserules::internals::number::Number;
use houserules::internals::report::of_comparison;

use crate::cli::failure::{Exit, Failure, Outcome};
use crate::cli::flags::{RunFlags, setting};
use crate::cli::json::{self, Object};
use crate::cli::search::{SearchFlags, Session};
use crate::cli::{output, script, terminal};
use function::Function;
pub use function::{CallArgs, call};
use solution::Examiner;
use subject::{CANNOT_START, Subject};

/// Another program is slow beside the engine, so fewer cases count as few enough to try all.
const FEW_FOR_A_PROGRAM: u64 = 100_000;

/// The usual number of samples where a program is started for each.
const RUNS_FOR_STDIN: u64 = 2_000;

/// Unless `--runs` is given, this many differences say how often a program is wrong well enough.
const ENOUGH_FOR_A_PROGRAM: u64 = 100;

/// Find the inputs on which two versions disagree, how often, and by how much
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  houserules diff rules/dart.rules --with star_factor=3
  houserules diff rules/cards.rules rules/cards_best.rules --runs 100
  houserules diff rules/bandage.rules --against-function examples/bandage_streak.py
  houserules diff rules/cards.rules --against-stdin ./a.out")]
#[command(group = clap::ArgGroup::new("program").conflicts_with_all(["other", "with"]))]
pub struct Args {
    /// The script; inputs are drawn as it says
    file: PathBuf,

    /// A second script, with the same inputs
    other: Option<PathBuf>,

    /// Override a param on the second side only; may be given again
    #[arg(long, value_name = "PARAM=VALUE", value_parser = setting)]
    with: Vec<(String, String)>,

    /// A shell command that answers each line of JSON inputs with a line of JSON
    #[arg(long, value_name = "COMMAND", group = "program")]
    against: Option<String>,

    /// A .py or .js file whose function `solution` takes the inputs in order
    #[arg(long, value_name = "FILE", group = "program")]
    against_function: Option<PathBuf>,

    /// The function to call instead of `solution`
    #[arg(long, value_name = "NAME")]
    function: Option<String>,

    /// How the function gets records [default: arrays]
    #[arg(long, value_enum, value_name = "FORM")]
    records: Option<RecordForm>,

    /// A shell command that reads one case from standard input, and prints the result
    #[arg(long, value_name = "COMMAND", group = "program")]
    against_stdin: Option<String>,

    /// How long the program may take over one case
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

#[derive(Clone, Copy, clap::ValueEnum)]
enum RecordForm {
    /// The fields in order, or a text if the record has a notation
    Arrays,
    /// The fields by name, or a text if the record has a notation
    Objects,
    /// Like arrays, but a list of records in a notation is one text, like 1D2S#10S
    Joined,
}

impl Args {
    fn subject(&self) -> Result<Option<Subject>, Failure> {
        let Some(file) = &self.against_function else {
            if self.function.is_some() || self.records.is_some() {
                let message = "`--function` and `--records` describe `--against-function FILE`";
                return Err(Failure::usage("wrong-usage", message));
            }
            let stdin = self.against_stdin.clone().map(Subject::Stdin);
            return Ok(self.against.clone().map(Subject::Lines).or(stdin));
        };
        let records = match self.records {
            None | Some(RecordForm::Arrays) => Records::Arrays,
            Some(RecordForm::Objects) => Records::Objects,
            Some(RecordForm::Joined) => Records::Joined,
        };
        Ok(Some(Subject::Function(Function::find(file, self.function.as_deref())?, records)))
    }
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
    let subject = args.subject()?;
    if args.other.is_none() && args.with.is_empty() && subject.is_none() {
        return Err(Failure::usage("wrong-usage", "there is nothing to compare the script with")
            .help("add a second script, `--with PARAM=VALUE`, `--against-function FILE` or `--against-stdin COMMAND`"));
    }
    let left = args.flags.load(&args.file)?;
    let right = match &args.other {
        Some(other) => script::load(other, &[&args.flags.set[..], &args.with].concat())?,
        None => script::with_settings(&left, &args.with)?,
    };
    let mut session = Session::start(&args.search, &args.flags, &[&left, &right]);
    let mut tolerance = Tolerance { within: args.within, enough: None };
    let examiner =
        subject.as_ref().map(|it| Examiner::new(it, args.timeout, session.cancel.clone()));
    if let Some(subject) = &subject {
        let settings = &mut session.settings;
        let few = if let Subject::Stdin(_) = subject { RUNS_FOR_STDIN } else { FEW_FOR_A_PROGRAM };
        settings.runs = args.search.runs.unwrap_or(settings.runs.min(few));
        settings.few = settings.few.min(few.max(settings.runs));
        tolerance.enough = args.search.runs.is_none().then_some(ENOUGH_FOR_A_PROGRAM);
    }
    let other = examiner.as_ref().map_or(Other::Script(&right), |it| Other::Solution(it));
    let found = session.run(|settings, host| diff(&left, other, tolerance, settings, host))?;
    drop(examiner);
    if let Some(Answer::Trouble(trouble)) = found.smallest.as_ref().map(|it| &it.right)
        && trouble.code == CANNOT_START
    {
        let failure = Failure::usage(trouble.code, &trouble.message);
        let failure = trouble.help.iter().fold(failure, Failure::help);
        return Err(trouble.output.lines().map(terminal::safe).fold(failure, Failure::note));
    }
    if output::json() {
        let sent = found.smallest.as_ref().filter(|_| found.is_always_wrong).map(|it| &it.sent);
        let report = (Object::of(&of_comparison(&found)))
            .maybe("sent", sent.map(|sent| json::string(sent)))
            .maybe("all_differ", found.is_always_wrong.then_some(true));
        output::println(&report.to_string());
    } else {
        print::print(args, subject.as_ref(), &left, &right, &found);
    }
    Ok(match found.verdict {
        Verdict::Different => Exit::Finding,
        _ if found.is_cancelled || found.undecided > 0 || found.cases == 0 => Exit::Limit,
        _ => Exit::Done,
    })
}
