//! A whole table. It keeps only its text, which is cut into cells again each time that it is read.

use std::ops::Range;

use super::lookalikes::Lookalikes;
use super::records::Mark;
use super::{Cells, Dialect, Hints, Layout, Problem, Record, Records, Wanted};
use crate::data::refusal::{one_of, quoted};
use crate::data::{Row, Sheet, loosely};
use crate::source::Help;
use crate::source::{Diagnostic, Worksheet};

/// What a spreadsheet's last row is called when it only adds up the others.
const TOTALS: [&str; 7] = ["total", "totals", "sum", "grand total", "summe", "합계", "合計"];

#[derive(Clone, Debug)]
pub struct Table {
    layout: Layout,
    source: String,
    /// Where the rows start.
    body: Mark,
    rows: usize,
}

impl Table {
    /// Finds the header in the text of the file `name`, and checks that each row can be cut.
    pub fn new(
        name: &str,
        source: String,
        dialect: Dialect,
        wanted: &Wanted,
        hints: &Hints,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self, Problem> {
        let mut records = Records::of_text(&source);
        let layout = Layout::find(name, &mut records, dialect, wanted, hints, warnings)?;
        let (body, mut cells) = (records.mark(), Cells::new(layout.delimiter));
        let (mut total, mut rows) = (None, 0);
        let (mut texts, mut lookalike) = (Lookalikes::default(), None);
        while let Some((record, bytes)) = records.next_record()? {
            let row = cells.row(&record, bytes, &layout.sheet).map_err(|mut flaw| {
                flaw.message = format!("{name}, line {}: {}", record.line, flaw.message);
                Problem::Refused(flaw)
            })?;
            let first =
                (0..row.ends.len()).map(|column| row.cell(column)).find(|it| !it.is_empty());
            let first = first.unwrap_or_default().trim_end_matches(':');
            total =
                TOTALS.iter().any(|word| first.eq_ignore_ascii_case(word)).then_some(record.line);
            lookalike = lookalike.or_else(|| {
                let mut columns = layout.text_columns.iter();
                columns.find_map(|column| texts.compare(name, record.line, row.cell(*column)))
            });
            rows += 1;
        }
        warnings.extend(lookalike);
        warnings.extend(total.map(|line| {
            let message =
                format!("{name}, line {line}: this looks like a total, but is read as a row");
            Diagnostic::warning("total-row", message)
                .help("delete it if it only adds up the others")
        }));
        Ok(Self { layout, source, body, rows })
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn sheet(&self) -> &Sheet {
        &self.layout.sheet
    }

    pub fn row_count(&self) -> usize {
        self.rows
    }

    pub fn each_row<E>(
        &self,
        mut visit: impl FnMut(&Record, &Row) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut records = Records::resume(&self.source, self.body, self.layout.delimiter);
        let mut cells = Cells::new(self.layout.delimiter);
        while let Some((record, bytes)) = records.ready_record() {
            let text = &self.source[record.offset..][..bytes.len()];
            visit(&record, &cells.unchecked(text, self.sheet()))?;
        }
        Ok(())
    }

    /// Where a cell stands in the source, or else its row.
    pub fn locate(&self, record: &Record, column: Option<usize>) -> Range<usize> {
        let offset = record.offset;
        let (mut start, mut passed, mut in_quotes) = (offset, 0, false);
        for (at, byte) in self.source[offset..].bytes().enumerate() {
            let ends_cell = byte == self.layout.delimiter && column.is_some();
            in_quotes ^= byte == b'"';
            if in_quotes {
                continue;
            }
            if matches!(byte, b'\n' | b'\r') || (ends_cell && Some(passed) == column) {
                return start..offset + at;
            }
            if ends_cell {
                (start, passed) = (offset + at + 1, passed + 1);
            }
        }
        start..self.source.len()
    }
}

/// The sheet that the hints name; or else the one whose header fits; or else, of those, the one that
/// is named like what is wanted.
pub fn choose_worksheet(
    file: &str,
    mut all: Vec<Worksheet>,
    wanted: &Wanted,
    hints: &Hints,
) -> Result<Worksheet, Problem> {
    let names = |sheets: &[Worksheet]| one_of(sheets.iter().map(|sheet| quoted(&sheet.name)));
    let refuse = |message: String, help: Help| {
        Problem::Usage(Box::new(Diagnostic::error("unknown-sheet", message).help(help)))
    };
    let position = |sheets: &[Worksheet], name: &str| {
        let exact = sheets.iter().position(|sheet| sheet.name == name);
        exact.or_else(|| sheets.iter().position(|sheet| loosely(&sheet.name) == loosely(name)))
    };
    if let Some(name) = &hints.worksheet {
        let Some(at) = position(&all, name) else {
            let message = format!("{file} has no sheet {}", quoted(name));
            return Err(refuse(message, format!("write {}", names(&all)).into()));
        };
        return Ok(all.swap_remove(at));
    }
    all.retain(|sheet| !sheet.is_hidden && !sheet.csv.trim().is_empty());
    let fits = |sheet: &Worksheet| {
        let records = &mut Records::of_text(&sheet.csv);
        Layout::find(file, records, Dialect::Worksheet, wanted, hints, &mut Vec::new()).is_ok()
    };
    if all.len() > 1 && all.iter().any(fits) {
        all.retain(fits);
    }
    match (position(&all, &wanted.name), &all[..]) {
        (Some(at), _) => Ok(all.swap_remove(at)),
        (None, [_]) => Ok(all.swap_remove(0)),
        (None, []) => {
            Err(refuse(format!("{file} has no cells"), "fill in a sheet, and save it".into()))
        }
        (None, _) => Err(refuse(
            format!("the table in {file} could be the sheet {}", names(&all)),
            Help::from("say which, with ")
                .flag("sheet", "NAME")
                .otherwise("name the sheet like the param, or save it in a file of its own"),
        )),
    }
}
