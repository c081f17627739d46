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
pub use records::{Record, Records};
pub use table::{Table, choose_worksheet};

use super::{DateOrder, Decimal, Format};
use crate::source::Diagnostic;

/// What a person says of a table where the file does not say it itself. Messages call each by its
/// flag in the command.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Hints {
    /// What a file is whose name does not say.
    pub format: Option<Format>,
    /// Each a header, and the field that its column holds.
    pub column: Vec<(String, String)>,
    pub delimiter: Option<u8>,
    pub decimal: Option<DecimalMark>,
    pub dates: Option<DateOrder>,
    /// More marks for a cell with no value.
    pub missing: Vec<String>,
    /// The columns are the fields, in order.
    pub has_no_header: bool,
    /// Which of a workbook's sheets to read.
    pub worksheet: Option<String>,
}

/// What starts a fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

impl Hints {
    pub(crate) fn decimal(&self) -> Option<Decimal> {
        self.decimal
            .map(|it| if it == DecimalMark::Comma { Decimal::Comma } else { Decimal::Point })
    }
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
