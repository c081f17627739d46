//! One run for each row of a file, on every core, in constant memory and in order.
//!
//! Each thread takes a few rows from the `queue`, runs them as a `worker`, and hands what it wrote
//! to the `tally`, which passes it on in turn. No thread is kept for reading or writing alone.

mod answers;
mod queue;
mod tally;
mod worker;

use std::io::{Cursor, Read};

use super::{Csv, Error, Problem, Runner, hints};
use crate::data::sheet::write::Spread;
use crate::data::sheet::{self, Hints, Layout, Records, Wanted};
use crate::data::{Decimal, Format};
use crate::engine::{Cores, Host, Options, Program};
use crate::source::{Contents, DataFile, Diagnostic, Sources};
use answers::Answers;
use queue::Queue;
use tally::Tally;
use worker::Worker;

const ROW_A_LINE: &str =
    "a batch takes one row a line, as `jq -c '.[]'` writes the items of an array";

/// Rows to run, and the form of their answers, which are as `houserules batch` prints them.
#[non_exhaustive]
pub struct Batch {
    /// Its `format` wins over what the name says.
    pub hints: Hints,
    /// Without this, each answer is a line of JSON. With it, each repeats its row.
    pub to: Option<Csv>,
    /// In a table, each field of the result gets a column.
    pub spreads: bool,
    name: String,
    origin: Origin,
}

enum Origin {
    Stream(Box<dyn Read + Send>, Option<u64>),
    Whole(Contents),
}

/// The next answers, and how far the batch has come with them.
#[derive(Debug)]
#[non_exhaustive]
pub struct Answered<'a> {
    pub text: &'a [u8],
    /// Each is told once, and only the first few.
    pub warnings: Vec<Problem>,
    pub counts: Counts,
    /// Of the file, if its size is known.
    pub percent: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    pub rows: u64,
    /// Those that have an error for an answer.
    pub bad: u64,
    pub first_bad_line: Option<u64>,
}

impl Batch {
    /// Rows in UTF-8, each of which is answered as soon as it has come. `size` is in bytes.
    pub fn of_stream(
        name: impl Into<String>,
        rows: Box<dyn Read + Send>,
        size: Option<u64>,
    ) -> Self {
        Self::new(name.into(), Origin::Stream(rows, size))
    }

    pub fn of_file(file: DataFile) -> Self {
        Self::new(file.name, Origin::Whole(file.contents))
    }

    fn new(name: String, origin: Origin) -> Self {
        Self { hints: Hints::default(), to: None, spreads: false, name, origin }
    }
}

enum Rows {
    Json,
    Text(Option<Decimal>),
    Table(Layout),
}

/// What every thread needs, and none changes.
struct Job<'a> {
    program: &'a Program,
    options: Options,
    seed: u64,
    rows: Rows,
    to: Option<Csv>,
    /// The columns of the result, if it has one for each field.
    spread: Option<Spread>,
}

impl Runner {
    /// Runs the script on each row, and tells `hear` the answers in order, from any thread. The draws
    /// of a row depend only on the seed and its position. A bad row loses no other.
    pub fn batch(
        &mut self,
        batch: Batch,
        hear: impl FnMut(Answered) + Send,
    ) -> Result<Counts, Error> {
        let (Batch { hints, to, spreads, name, origin }, program) = (batch, &self.rules.program);
        let format = match (hints.format, Format::of(&name)) {
            (_, Format::Workbook) => Format::Workbook,
            (None, Format::Json) | (Some(Format::Json), _) => Format::JsonLines,
            (given, named) => given.unwrap_or(named),
        };
        hints::check_use(&hints, &[format])?;
        let wanted = Wanted::cases(program.script());
        let whole =
            |text: String| (Some(text.len() as u64), Records::new(Box::new(Cursor::new(text))));
        let (size, mut records) = match origin {
            Origin::Stream(rows, size) => (size, Records::new(rows)),
            Origin::Whole(Contents::Text(text)) => whole(text),
            Origin::Whole(Contents::Workbook(all)) => {
                let chosen = sheet::choose_worksheet(&name, all, &wanted, &hints);
                whole(chosen.map_err(|problem| Error::of_table(&name, problem))?.csv)
            }
        };
        let mut warnings = Vec::new();
        let rows = find_rows((&name, format), &mut records, &wanted, &hints, &mut warnings);
        let warnings = Problem::all(&warnings, &Sources::default());
        let rows = rows.map_err(|error| error.after(warnings.clone()))?;
        let spread =
            spreads.then(|| Spread::new(&program.script().types, program.result_type(), "result"));
        let options = Options { threads: Default::default(), ..self.settings.options()? };
        let job = Job { program, options, seed: self.seed, rows, to, spread };

        let (cores, mut hear) = (Cores::new(self.settings.threads), hear);
        hear(Answered {
            text: &Answers::heading(&job),
            warnings,
            counts: Counts::default(),
            percent: None,
        });
        let (queue, tally) =
            (Queue::new(records), Tally::new(&name, size, cores.count(), &mut hear));
        cores.spread(cores.count(), &|_| Worker::new(&job).work(&queue, &tally));
        match queue.into_error() {
            Some(error) => Err(Error::of_table(&name, error.into())),
            None => Ok(tally.counts()),
        }
    }
}

fn find_rows(
    (name, format): (&str, Format),
    records: &mut Records,
    wanted: &Wanted,
    hints: &Hints,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Rows, Error> {
    let is_unfinished =
        |line: &[u8]| matches!(line.trim_ascii(), [.., b'[' | b'{'] | [b'[' | b'{', .., b',']);
    if Format::of(name) == Format::Json && records.peek_line().is_ok_and(is_unfinished) {
        let whole =
            Diagnostic::error("wrong-usage", format!("{name} is one JSON value over many lines"));
        return Err(Error::of_usage(whole.help(ROW_A_LINE)));
    }
    if format == Format::JsonLines && hints.decimal.is_some() {
        return Err(hints::decimal_has_no_use());
    }
    hints::check_columns(hints, format.dialect().map(|_| wanted).as_slice(), |heading| {
        records.peek_line().is_ok() && sheet::has_heading(records.preview(), heading)
    })?;
    match format.dialect() {
        Some(dialect) => Layout::find(name, records, dialect, wanted, hints, warnings)
            .map(Rows::Table)
            .map_err(|problem| Error::of_table(name, problem)),
        None if format == Format::JsonLines => Ok(Rows::Json),
        None => Ok(Rows::Text(hints.decimal())),
    }
}
