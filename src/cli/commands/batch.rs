//! `batch`: one run for each row of a file, on every core, in constant memory and in order.

use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::ValueEnum;
use houserules::sheets::{self, Answered, Batch, Counts};
use serde::Serialize;

use crate::cli::failure::{Exit, Failure, Outcome};
use crate::cli::flags::{MAX_JOBS, RunFlags};
use crate::cli::tables::{self, TableFlags};
use crate::cli::{csv, encoding, files, output, report};
use crate::text::{count, thousands};

const PROGRESS_EVERY: Duration = Duration::from_millis(200);

const ERASE_LINE: &str = "\r\x1b[K";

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

pub fn run(args: &Args) -> Outcome {
    let rules = args.flags.load(&args.file)?;
    if args.from.is_none() && files::is_stdin(&args.cases) {
        let failure =
            Failure::usage("wrong-usage", "standard input has no name to tell its format by");
        return Err(failure.help("add `--from jsonl`, `--from csv`, `--from tsv` or `--from text`"));
    }
    if args.to == Output::Jsonl && (args.spread || args.bom) {
        return Err(Failure::usage("wrong-usage", "`--spread` and `--bom` are for a table")
            .help("add `--to csv` or `--to tsv`"));
    }
    let mut batch = open(args)?;
    batch.hints = args.table.hints(args.from.map(|format| match format {
        Format::Jsonl => sheets::Format::JsonLines,
        Format::Csv => sheets::Format::Csv,
        Format::Tsv => sheets::Format::Tsv,
        Format::Text => sheets::Format::Text,
    }));
    batch.to =
        (args.to != Output::Jsonl).then(|| csv::for_stdout(args.to == Output::Tsv, args.bom));
    batch.spreads = args.spread;
    let (mut runner, mut printer) =
        (args.flags.runner(&rules, &Default::default()), Printer::new());
    let counts =
        runner.jobs(args.jobs.map(usize::from)).batch(batch, |answered| printer.print(answered));
    printer.erase_progress();
    let counts = counts?;
    output::eprintln(&summary(counts));
    Ok(exit(counts))
}

fn open(args: &Args) -> Result<Batch, Failure> {
    let (path, name) = (&args.cases, files::name(&args.cases));
    if tables::is_workbook(path) {
        return Ok(Batch::of_file(args.table.read_file(path)?));
    }
    let (source, size): (Box<dyn Read + Send>, _) = if files::is_stdin(path) {
        (Box::new(io::stdin()), None)
    } else {
        let file = std::fs::File::open(path).map_err(|why| files::cannot_read(path, &why))?;
        let size = file.metadata().ok().map(|about| about.len()).filter(|size| *size > 0);
        (Box::new(file), size)
    };
    Ok(Batch::of_stream(&name, encoding::decoded(&name, source, args.table.encoding)?, size))
}

fn exit(counts: Counts) -> Exit {
    if counts.bad == 0 { Exit::Done } else { Exit::Finding }
}

struct Printer {
    /// When progress was last shown, if it is to be.
    progress: Option<Instant>,
}

impl Printer {
    fn new() -> Self {
        // Answers that scroll by on the same screen are progress enough.
        let is_watched = io::stderr().is_terminal() && !io::stdout().is_terminal();
        Self { progress: (is_watched && !output::json()).then(Instant::now) }
    }

    fn print(&mut self, Answered { text, warnings, counts, percent, .. }: Answered) {
        if !warnings.is_empty() {
            self.erase_progress();
            // Those about the header come together.
            if counts.rows == 0 { report::warn(&warnings) } else { report::warn_of_each(&warnings) }
        }
        output::print_bytes(text);
        if output::reader_has_left() && counts.rows > 0 {
            // The other threads may be waiting for rows that never come.
            self.erase_progress();
            std::process::exit(exit(counts) as i32);
        }
        if let Some(shown) = self.progress.as_mut().filter(|it| it.elapsed() > PROGRESS_EVERY) {
            *shown = Instant::now();
            let share = percent.map(|percent| format!("{percent}%: ")).unwrap_or_default();
            let (rows, bad) = (count(counts.rows, "row"), thousands(counts.bad));
            output::eprint(&format!("{ERASE_LINE}{share}{rows}, {bad} bad"));
        }
    }

    fn erase_progress(&self) {
        if self.progress.is_some() {
            output::eprint(ERASE_LINE);
        }
    }
}

fn summary(Counts { rows, bad, first_bad_line, .. }: Counts) -> String {
    #[derive(Serialize)]
    #[serde(rename_all = "lowercase")]
    enum Line {
        Summary { rows: u64, bad: u64 },
    }
    let all = count(rows, "row");
    match first_bad_line {
        _ if output::json() => output::to_json(&Line::Summary { rows, bad }),
        None => format!("{all}, none bad"),
        Some(line) if bad == 1 => format!("{all}, 1 bad, on line {line}"),
        Some(line) => format!("{all}, {} bad, the first on line {line}", thousands(bad)),
    }
}
