//! Data that is held until it is read: a word that was typed, or a whole file.

use super::sheet::{Dialect, Hints, Problem, Table, Wanted, choose_worksheet};
use super::{Data, Decimal};
use crate::source::{Contents, DataFile, Diagnostic};
use crate::types::{Shape, Types};

#[derive(Clone, Debug)]
pub enum Document {
    Word { text: String, decimal: Option<Decimal> },
    Json { file: String, text: String },
    JsonLines { file: String, text: String },
    Text { file: String, text: String, decimal: Option<Decimal> },
    Table { file: String, table: Box<Table> },
}

/// What a file of data holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    Json,
    JsonLines,
    /// Values in their notations.
    Text,
    Csv,
    Tsv,
    Workbook,
}

impl Format {
    /// What a file's extension says.
    pub fn of(name: &str) -> Self {
        match &*name.rsplit_once('.').unwrap_or_default().1.to_lowercase() {
            "json" => Self::Json,
            "jsonl" | "ndjson" => Self::JsonLines,
            "csv" => Self::Csv,
            "tsv" => Self::Tsv,
            "xlsx" | "xlsm" | "xlsb" | "xls" | "ods" => Self::Workbook,
            _ => Self::Text,
        }
    }

    /// That of a table.
    pub(crate) fn dialect(self) -> Option<Dialect> {
        match self {
            Self::Csv => Some(Dialect::Csv),
            Self::Tsv => Some(Dialect::Tsv),
            Self::Workbook => Some(Dialect::Worksheet),
            _ => None,
        }
    }

    /// A `Text` takes a file of CSV as it is.
    pub(crate) fn for_shape(self, shape: &Shape) -> Self {
        let is_csv = matches!(self, Self::Csv | Self::Tsv);
        if is_csv && *shape.present() == Shape::Text { Self::Text } else { self }
    }
}

impl Document {
    pub fn word(text: impl Into<String>) -> Self {
        Self::Word { text: text.into(), decimal: None }
    }

    /// A file that is to be the value of `name`, and of which only its extension tells more.
    pub fn of_value(
        file: DataFile,
        (name, shape): (&str, &Shape),
        types: &Types,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self, Problem> {
        let (format, wanted) = (Format::of(&file.name), Wanted::input(name, shape, types));
        Self::open(file, format.for_shape(shape), &wanted, &Hints::default(), warnings)
    }

    /// `wanted` is what a row must hold, if it is a table.
    pub fn open(
        DataFile { name: file, contents }: DataFile,
        format: Format,
        wanted: &Wanted,
        hints: &Hints,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self, Problem> {
        let (file, mut text, format) = match contents {
            Contents::Text(text) => (file, text, format),
            Contents::Workbook(sheets) => {
                let sheet = choose_worksheet(&file, sheets, wanted, hints)?;
                (format!("{file}[{}]", sheet.name), sheet.csv, Format::Workbook)
            }
        };
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        Ok(match (format, format.dialect()) {
            (Format::Json, _) => Self::Json { file, text },
            (Format::JsonLines, _) => Self::JsonLines { file, text },
            (_, None) => {
                // The line end that closes a file is no part of its last line.
                let line = text.strip_suffix('\n').unwrap_or(&text);
                text.truncate(line.strip_suffix('\r').unwrap_or(line).len());
                Self::Text { file, text, decimal: hints.decimal() }
            }
            (_, Some(dialect)) => {
                let table = Table::new(&file, text, dialect, wanted, hints, warnings)?.into();
                Self::Table { file, table }
            }
        })
    }

    pub fn with_data<T>(&self, read: impl FnOnce(&Data) -> T) -> T {
        match self {
            Self::Word { text, decimal } => read(&Data::argument(text, *decimal)),
            Self::Json { file, text } => read(&Data::File(file, &Data::Json(text))),
            Self::JsonLines { file, text } => read(&Data::File(file, &Data::JsonLines(text))),
            Self::Text { file, text, decimal } => {
                read(&Data::File(file, &Data::argument(text, *decimal)))
            }
            Self::Table { file, table } => read(&Data::File(file, &Data::Table(table))),
        }
    }
}
