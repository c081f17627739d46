//! Tables as people save them: any encoding, any delimiter, a title on top, headers in any case.
//!
//! `encoding` turns bytes into UTF-8, `records` cuts that into rows, `cells` cuts a row into cells,
//! `header` finds the row that names the columns, and `columns` matches those names to a type.
//! Nothing here knows the rest of the command line, so the fuzzer can take it as it is.

mod cells;
mod columns;
mod encoding;
mod header;
mod lookalikes;
mod numbers;
mod records;
#[cfg(test)]
mod tests;

pub use cells::Cells;
pub use columns::Wanted;
pub use encoding::{decode, decoded, encoding_named};
pub use header::{Layout, has_heading};
pub use records::{Record, Records};

use houserules::internals::data::{Decimal, Table};
use houserules::internals::source::Diagnostic;
use lookalikes::Lookalikes;

/// What a spreadsheet's last row is called when it only adds up the others.
const TOTALS: [&str; 7] = ["total", "totals", "sum", "grand total", "summe", "합계", "合計"];

/// A table is held whole, and each of its cells takes memory even if it is empty.
const MAX_TABLE_CELLS: usize = 100_000_000;

/// What the user says where a file does not say it itself.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    /// Each a header, and the field that its column holds.
    pub column: Vec<(String, String)>,
    pub delimiter: Option<u8>,
    pub decimal: Option<Decimal>,
}

/// Why a table cannot be read.
#[derive(Debug)]
pub enum Problem {
    /// The file or a flag is at fault, whatever the script wants.
    Usage(Box<Diagnostic>),
    /// The table does not hold what the script wants.
    Refused(Box<Diagnostic>),
    Io(std::io::Error),
}

impl From<std::io::Error> for Problem {
    fn from(error: std::io::Error) -> Self {
        Problem::Io(error)
    }
}

/// Reads a whole table from the text of the file `name`.
pub fn read_table(
    name: &str,
    text: String,
    wanted: &Wanted,
    hints: &Hints,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Table, Problem> {
    let mut records = Records::of_text(&text);
    let layout = Layout::find(name, &mut records, wanted, hints, warnings)?;
    let mut table = Table::new(layout.sheet.clone(), text, layout.delimiter.into());
    let mut cells = Cells::new(layout.delimiter);
    let (mut total, mut size) = (None, 0);
    let (mut texts, mut lookalike) = (Lookalikes::default(), None);
    while let Some((record, bytes)) = records.next_record()? {
        let row = cells.row(&record, bytes, &layout.sheet).map_err(|mut flaw| {
            flaw.message = format!("{name}, line {}: {}", record.line, flaw.message);
            Problem::Refused(flaw)
        })?;
        size += row.ends.len();
        if size > MAX_TABLE_CELLS {
            let message = format!("{name} has more than {MAX_TABLE_CELLS} cells");
            let help = "`batch` reads any number of rows, with one run for each";
            return Err(Problem::Usage(Box::new(
                Diagnostic::error("file-too-large", message).help(help),
            )));
        }
        let first = (0..row.ends.len()).map(|column| row.cell(column)).find(|it| !it.is_empty());
        let first = first.unwrap_or_default().trim_end_matches(':');
        total = TOTALS.iter().any(|word| first.eq_ignore_ascii_case(word)).then_some(record.line);
        lookalike = lookalike.or_else(|| {
            let mut columns = layout.text_columns.iter();
            columns.find_map(|column| texts.compare(name, record.line, row.cell(*column)))
        });
        table.push(record.line, record.offset, row.text, row.ends);
    }
    warnings.extend(lookalike);
    warnings.extend(total.map(|line| {
        let message = format!("{name}, line {line}: this looks like a total, but is read as a row");
        Diagnostic::warning("total-row", message).help("delete it if it only adds up the others")
    }));
    Ok(table)
}
