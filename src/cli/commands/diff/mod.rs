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

use houserules::judge::Records;
use houserules::report::{Agreement, Answer, Comparison};
use serde::Serialize;

use crate::cli::failure::{Exit, Failure, Outcome};
use crate::cli::flags::{RunFlags, distance, setting};
use crate::cli::search::{SearchFlags, Session};
use crate::cli::{output, script};
use crate::text;
use function::Function;
pub use function::{CallArgs, call};
use solution::Examiner;
use subject::{CANNOT_START, Subject};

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
    within: Option<String>,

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

fn seconds(word: &str) -> Result<Duration, String> {
    let seconds = word.replace('_', "").parse().ok().filter(|&seconds: &f64| seconds > 0.0);
    seconds
        .and_then(|it| Duration::try_from_secs_f64(it).ok())
        .ok_or_else(|| "write a number of seconds, like 2 or 0.5".into())
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    found: &'a Comparison,
    #[serde(skip_serializing_if = "Option::is_none")]
    sent: Option<&'a str>,
    #[serde(skip_serializing_if = "text::json::is_false")]
    all_differ: bool,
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
    let mut session = Session::start(&args.search, args.flags.study(&left, &Default::default()));
    args.within.as_ref().map(|within| session.study.within(within));
    let found = session.run(|study| match &subject {
        Some(subject) => study.judge(&Examiner::new(subject, args.timeout, session.cancel.clone())),
        None => study.diff(&right),
    })?;
    if let Some(Answer::Trouble(trouble)) = found.smallest.as_ref().map(|it| &it.answers[1])
        && trouble.code == CANNOT_START
    {
        let failure = Failure::usage(trouble.code, &trouble.message);
        let failure = trouble.help.iter().fold(failure, Failure::help);
        return Err(trouble.output.lines().map(text::safe).fold(failure, Failure::note));
    }
    if output::json() {
        let sent = found.smallest.as_ref().filter(|_| found.all_differ).map(|it| &*it.sent);
        output::print_json(&Report { found: &found, sent, all_differ: found.all_differ });
    } else {
        print::print(args, subject.as_ref(), &found);
    }
    Ok(match found.verdict {
        Agreement::Different => Exit::Finding,
        _ if found.interrupted || found.undecided > 0 || found.cases == 0 => Exit::Limit,
        _ => Exit::Done,
    })
}
