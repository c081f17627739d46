//! `batch`: one run for each row of a file, on every core, in constant memory and in order.
//!
//! Each thread takes a few rows from the `queue`, runs them as a `worker`, and hands what it wrote
//! to the `tally`, which prints it in turn. No thread is kept for reading or writing alone.

mod answers;
mod queue;
mod tally;
mod worker;

use std::io::Read;
use std::path::PathBuf;

use clap::ValueEnum;
use houserules::internals::data::sheet::write::Spread;
use houserules::internals::data::sheet::{self, Dialect, Layout, Records, Wanted};
use houserules::internals::data::{self, Decimal};
use houserules::internals::engine::{Cores, Host, Program};
use houserules::internals::source::{Contents, Sources};

use crate::cli::failure::{Failure, Outcome};
use crate::cli::flags::{MAX_JOBS, RunFlags};
use crate::cli::tables::TableFlags;
use crate::cli::{csv, encoding, files, output, report, tables};
use answers::Answers;
use queue::Queue;
use tally::Tally;
use worker::Worker;

const ROW_A_LINE: &str =
    "a batch takes one row a line, as `jq -c '.[]'` writes the items of an array";

/// Run a script once for each row of a file
///
/// A row is an object keyed by input name or, for a script with one input, that value. Each row is
/// answered in order with {"line": 1, "result": 9} or {"line": 2, "error": {...}}. A bad row loses no
/// other, and makes the exit code 1. Rows that come through a pipe are answered at once.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  houserules batch rules/dart.rules games.txt
  houserules batch rules/dart.rules games.csv --column Game=throws --to csv
  echo '{\"throws\": \"1D2S#10S\"}' | houserules batch rules/dart.rules - --from jsonl")]
pub struct Args {
    /// The script
    file: PathBuf,

    /// The rows: a .jsonl, .csv, .tsv, .xlsx or .ods file, a text with one value a line, or - for standard input
    cases: PathBuf,

    /// What the rows are [default: by the file's extension]
    #[arg(long, value_enum, value_name = "FORMAT")]
    from: Option<Format>,

    /// What to print; csv and tsv repeat each row with `result` and `error` columns
    #[arg(long, value_enum, value_name = "FORMAT", default_value_t)]
    to: Output,

    /// In a table, give each field of the result a column
    #[arg(long)]
    spread: bool,

    /// Start the table with the mark by which Excel knows UTF-8
    #[arg(long)]
    bom: bool,

    /// How many threads to use; the results do not depend on it [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_JOBS))]
    jobs: Option<u16>,

    #[command(flatten)]
    table: TableFlags,

    #[command(flatten)]
    flags: RunFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Jsonl,
    Csv,
    Tsv,
    Text,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Output {
    #[default]
    Jsonl,
    Csv,
    Tsv,
}

enum Rows {
    Json,
    Text(Option<Decimal>),
    Table(Layout),
}

/// What every thread needs, and none changes.
struct Job<'a> {
    program: &'a Program,
    flags: &'a RunFlags,
    rows: Rows,
    output: Output,
    /// The columns of the result, with `--spread`.
    spread: Option<Spread>,
}

pub fn run(args: &Args) -> Outcome {
    let program = args.flags.load(&args.file)?;
    let format = format_of(args)?;
    if args.to == Output::Jsonl && (args.spread || args.bom) {
        return Err(Failure::usage("wrong-usage", "`--spread` and `--bom` are for a table")
            .help("add `--to csv` or `--to tsv`"));
    }
    args.table.check_use(&[format])?;
    let dialect = if let data::Format::Table(dialect) = format { Some(dialect) } else { None };
    let wanted = dialect.map(|_| Wanted::cases(program.script()));
    let (name, problem) = (files::name(&args.cases), |it| tables::failure(&args.cases, it));
    let (source, size) = open(args, wanted.as_ref())?;
    let mut records = Records::new(source);
    let is_unfinished =
        |line: &[u8]| matches!(line.trim_ascii(), [.., b'[' | b'{'] | [b'[' | b'{', .., b',']);
    if files::extension(&args.cases) == "json" && records.peek_line().is_ok_and(is_unfinished) {
        return Err(Failure::usage(
            "wrong-usage",
            format!("{name} is one JSON value over many lines"),
        )
        .help(ROW_A_LINE));
    }
    if format == data::Format::JsonLines && args.table.decimal.is_some() {
        return Err(tables::decimal_has_no_use());
    }
    tables::check_columns(&args.table, wanted.as_ref().as_slice(), |name| {
        records.peek_line().is_ok() && sheet::has_heading(records.preview(), name)
    })?;
    let rows = match wanted.zip(dialect) {
        Some((wanted, dialect)) => {
            let (hints, mut warnings) = (args.table.hints(), Vec::new());
            let layout = Layout::find(&name, &mut records, dialect, &wanted, &hints, &mut warnings);
            report::emit(&warnings, &Sources::default());
            Rows::Table(layout.map_err(problem)?)
        }
        None if format == data::Format::JsonLines => Rows::Json,
        None => Rows::Text(args.table.decimal),
    };
    let spread =
        args.spread.then(|| Spread::new(&program.script().types, program.result_type(), "result"));
    let job = Job { program: &program, flags: &args.flags, rows, output: args.to, spread };
    let cores = Cores::new(args.jobs.map(usize::from));
    let jobs = cores.count();
    let (queue, tally) = (Queue::new(records), Tally::new(name, size, jobs));
    output::print(if args.bom { csv::BOM } else { "" });
    output::print_bytes(&Answers::heading(&job));
    cores.spread(jobs, &|_| Worker::new(&job).work(&queue, &tally));
    let exit = tally.finish();
    match queue.into_error() {
        Some(error) => Err(files::cannot_read(&args.cases, &error)),
        None => Ok(exit),
    }
}

fn format_of(args: &Args) -> Result<data::Format, Failure> {
    if args.from.is_none() && files::is_stdin(&args.cases) {
        let failure =
            Failure::usage("wrong-usage", "standard input has no name to tell its format by");
        return Err(failure.help("add `--from jsonl`, `--from csv`, `--from tsv` or `--from text`"));
    }
    Ok(match (args.from, data::Format::of(&files::name(&args.cases))) {
        (_, workbook @ data::Format::Table(Dialect::Worksheet)) => workbook,
        (Some(Format::Jsonl), _) | (None, data::Format::Json) => data::Format::JsonLines,
        (Some(Format::Csv), _) => data::Format::Table(Dialect::Csv),
        (Some(Format::Tsv), _) => data::Format::Table(Dialect::Tsv),
        (Some(Format::Text), _) => data::Format::Text,
        (None, format) => format,
    })
}

/// The rows as UTF-8, and how many bytes they are if that is known.
fn open(
    args: &Args,
    wanted: Option<&Wanted>,
) -> Result<(Box<dyn Read + Send>, Option<u64>), Failure> {
    let (path, name) = (&args.cases, files::name(&args.cases));
    let problem = |problem| tables::failure(path, problem);
    if let (true, Some(wanted)) = (tables::is_workbook(path), wanted)
        && let Contents::Workbook(all) = args.table.read_file(path)?.contents
    {
        let rows =
            sheet::choose_worksheet(&name, all, wanted, &args.table.hints()).map_err(problem)?;
        let size = rows.csv.len() as u64;
        return Ok((Box::new(std::io::Cursor::new(rows.csv)), Some(size)));
    }
    let (source, size): (Box<dyn Read + Send>, _) = if files::is_stdin(path) {
        (Box::new(std::io::stdin()), None)
    } else {
        let file = std::fs::File::open(path).map_err(|why| files::cannot_read(path, &why))?;
        let size = file.metadata().ok().map(|about| about.len()).filter(|size| *size > 0);
        (Box::new(file), size)
    };
    Ok((encoding::decoded(&name, source, args.table.encoding).map_err(problem)?, size))
}
