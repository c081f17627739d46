//! One thread's share of a batch: takes rows, runs each, and writes its answer.

use std::time::{Duration, Instant};

use crate::data::sheet::{Cells, Record};
use crate::data::{Data, Row};
use crate::engine::{Error, ErrorKind, Runner};
use crate::number::Generator;
use crate::source::Diagnostic;

use super::answers::{Answers, BadRow};
use super::queue::{Chunk, Queue};
use super::tally::{MAX_WARNINGS, Part, Tally};
use super::{Job, ROW_A_LINE, Rows};

/// A chunk should take about this long: enough to make light of its locks and its write, and so
/// little that a few slow rows are still shared between the threads.
const CHUNK_TIME: Duration = Duration::from_millis(2);

/// Answers are printed once they come to this, even in the middle of a chunk.
const MAX_PART_BYTES: usize = 1 << 20;

pub struct Worker<'a> {
    job: &'a Job<'a>,
    runner: Runner,
    answers: Answers<'a>,
    /// The latest result, as JSON.
    result: String,
    /// Or else as the cells that it is spread over.
    cells: Vec<String>,
    part: Part,
}

impl<'a> Worker<'a> {
    pub fn new(job: &'a Job) -> Self {
        let runner = job.program.runner(job.options.clone());
        Self {
            job,
            runner,
            answers: Answers::new(job),
            result: String::new(),
            cells: Vec::new(),
            part: Part::default(),
        }
    }

    pub fn work(mut self, queue: &Queue, tally: &Tally) {
        let _guard = AbandonsOnPanic(tally);
        let delimiter =
            if let Rows::Table(layout) = &self.job.rows { layout.delimiter } else { b',' };
        let (mut chunk, mut cells, mut most) = (Chunk::default(), Cells::new(delimiter), 1);
        while queue.take(&mut chunk, most) {
            let start = Instant::now();
            for ((record, bytes), number) in chunk.rows().zip(chunk.rows_before + 1..) {
                self.answer(record, bytes, number, &mut cells);
                if self.part.text.len() > MAX_PART_BYTES {
                    tally.hand_in_early(chunk.turn, self.take_part(record.offset));
                }
            }
            let fitting =
                chunk.len() as u128 * CHUNK_TIME.as_nanos() / start.elapsed().as_nanos().max(1);
            most = fitting.clamp(1, 2 * chunk.len().max(most / 2) as u128) as usize;
            tally.hand_in(chunk.turn, self.take_part(chunk.offset));
        }
    }

    fn take_part(&mut self, offset: usize) -> Part {
        let text = Vec::with_capacity((2 * self.part.text.len()).min(MAX_PART_BYTES));
        Part { offset, ..std::mem::replace(&mut self.part, Part { text, ..Part::default() }) }
    }

    #[inline]
    fn answer(&mut self, record: &Record, bytes: &[u8], number: u64, cells: &mut Cells) {
        let row: Row;
        let data = match &self.job.rows {
            Rows::Json => record.text(bytes).map(Data::Json),
            Rows::Text(decimal) => record.text(bytes).map(|text| Data::argument(text, *decimal)),
            Rows::Table(layout) => match cells.row(record, bytes, &layout.sheet) {
                Ok(cells) => {
                    row = cells;
                    Ok(Data::Row(&row))
                }
                Err(flaw) => Err(flaw),
            },
        };
        let outcome = match data {
            Ok(data) => self.run(&data, number, record.line).map_err(BadRow::from),
            Err(flaw) => Err(BadRow::from(flaw)),
        };
        let counts = &mut self.part.counts;
        counts.rows += 1;
        if outcome.is_err() {
            counts.bad += 1;
            counts.first_bad_line.get_or_insert(record.line);
        }
        let outcome = outcome.as_ref().map(|()| (self.result.as_str(), &self.cells[..]));
        self.answers.write(&mut self.part.text, record.line, bytes, outcome);
    }

    #[inline]
    fn run(&mut self, data: &Data, number: u64, line: u64) -> Result<(), Error> {
        self.runner.clear();
        let read = self.runner.set_case(data);
        let warnings: Vec<Diagnostic> = self.runner.take_warnings().0;
        for warning in warnings {
            let kept = &mut self.part.warnings;
            if kept.len() < MAX_WARNINGS
                && kept.iter().all(|(_, old)| old.message != warning.message)
            {
                kept.push((line, warning));
            }
        }
        read.map_err(|mut error| {
            let is_array = matches!(data, Data::Json(text) if text.trim_start().starts_with('['));
            let first = &mut error.diagnostics[0];
            if number == 1
                && is_array
                && matches!(first.code, "wrong-type" | "missing-field" | "bad-json")
            {
                first.help.get_or_insert_with(|| ROW_A_LINE.into());
            }
            error
        })?;
        self.result.clear();
        let seed = Generator::row_seed(self.job.seed, number);
        let ran = match &self.job.spread {
            None => self.runner.run_json(seed, &mut self.result),
            Some(spread) => self.runner.run(seed).map(|result| {
                self.cells = spread.cells(&self.job.program.script().types, &result).collect();
            }),
        };
        ran.map_err(|mut error| {
            if self.runner.has_draws() && error.kind != ErrorKind::Usage {
                error.diagnostics[0].notes.push(format!("`--seed {seed}` repeats this run"));
            }
            error
        })
    }
}

/// The other threads would wait for ever for the answers of one that has panicked.
struct AbandonsOnPanic<'a, 'b>(&'a Tally<'b>);

impl Drop for AbandonsOnPanic<'_, '_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.abandon();
        }
    }
}
