//! Tables as people save them: any delimiter, a title on top, headers in any case.
//!
//! `records` cuts a text into rows, `cells` cuts a row into cells, `header` finds the row that names
//! the columns, `columns` matches those names to a type, and `survey` works out how each column is
//! written. `write` goes the other way.

mod cells;
mod columns;
mod header;
mod lookalikes;
mod records;
mod survey;
mod table;
#[cfg(test)]
mod tests;
#[cfg(feature = "workbooks")]
pub mod workbook;
pub mod write;

pub use cells::Cells;
pub use columns::Wanted;
pub use header::{Layout, has_heading};
pub use records::{Record, Records, not_text};
pub use table::{Table, choose_worksheet};

use super::{DateOrder, Decimal};
use crate::source::Diagnostic;

/// What the user says where a file does not say it itself.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    /// Each a header, and the field that its column holds.
    pub column: Vec<(String, String)>,
    pub delimiter: Option<u8>,
    pub decimal: Option<Decimal>,
    pub dates: Option<DateOrder>,
    /// More marks for a cell with no value.
    pub missing: Vec<String>,
    /// The columns are the fields, in order.
    pub has_no_header: bool,
    /// Which of a workbook's sheets to read.
    pub worksheet: Option<String>,
}

/// How a table was saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Csv,
    Tsv,
    /// As `Worksheet::csv`.
    Worksheet,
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

impl Problem {
    pub fn into_diagnostic(self) -> Diagnostic {
        match self {
            Problem::Usage(error) | Problem::Refused(error) => *error,
            Problem::Io(error) => Diagnostic::error("cannot-read", error.to_string()),
        }
    }
}

/// For a file that no flag describes, such as a param's: says how to save it in place of a flag.
pub fn advise_saving(diagnostic: &mut Diagnostic) {
    if !diagnostic.help.as_ref().is_some_and(|help| help.contains("`--")) {
        return;
    }
    diagnostic.help = Some(match diagnostic.code {
        "ambiguous-number" => {
            "save every number with a decimal point and no thousands marks, as 1234 or 1.2340; or save the sheet as .xlsx"
        }
        "ambiguous-date" => "save the dates with the year first, like 2024-03-31",
        "missing-column" | "unknown-column" => {
            "start the table with a row that names each column as its field is named"
        }
        "duplicate-column" => "rename one of the columns",
        "unknown-sheet" => "name the sheet like the param, or save it in a file of its own",
        "unknown-encoding" => "save it as UTF-8",
        "wrong-type" | "unknown-variant" | "bad-notation" => {
            "leave the cell empty if it has no value"
        }
        _ => return,
    }
    .into());
}
