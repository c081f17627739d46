//! The flags that describe files of data, and the reading of such files.

use std::path::Path;

use clap::Args;
use encoding_rs::Encoding;
use houserules::DataFile;
use houserules::sheets::{DateOrder, DecimalMark, Format, Hints};

use super::encoding::{decode, encoding_named};
use super::failure::Failure;
use super::files;

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Files and tables")]
pub struct TableFlags {
    /// Read a field or input from a column of another name; may be given again
    #[arg(long, value_name = "HEADER=FIELD", value_parser = mapping)]
    pub column: Vec<(String, String)>,

    /// The encoding of a file that is not UTF-8, like cp949 or windows-1252
    #[arg(long, value_name = "NAME", value_parser = encoding_named)]
    pub encoding: Option<&'static Encoding>,

    /// What parts the cells, like ";" or tab [default: as in the header]
    #[arg(long, value_name = "CHARACTER", value_parser = delimiter)]
    pub delimiter: Option<u8>,

    /// What starts a fraction: 1,234 is 1234 with point, and 1.234 with comma
    #[arg(long, value_name = "point|comma", value_parser = decimal)]
    pub decimal: Option<DecimalMark>,

    /// The order of day, month and year in dates like 01/02/24 [default: as the column shows]
    #[arg(long, value_name = "dmy|mdy|ymd", value_parser = date_order)]
    pub dates: Option<DateOrder>,

    /// Another mark for a cell with no value, besides NA, N/A and NULL; may be given again
    #[arg(long, value_name = "WORD", allow_hyphen_values = true)]
    pub missing: Vec<String>,

    /// The table has no header, and its columns are the fields in order
    #[arg(long, conflicts_with = "column")]
    pub no_header: bool,

    /// Which sheet of a workbook to read [default: the one whose header fits]
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
}

impl TableFlags {
    pub fn hints(&self, format: Option<Format>) -> Hints {
        let mut hints = Hints::default();
        (hints.format, hints.column, hints.delimiter) =
            (format, self.column.clone(), self.delimiter);
        (hints.decimal, hints.dates) = (self.decimal, self.dates);
        hints.missing = self.missing.iter().map(|mark| mark.trim().into()).collect();
        (hints.has_no_header, hints.worksheet) = (self.no_header, self.sheet.clone());
        hints
    }

    /// Any file of data but a workbook.
    pub fn read_text(&self, path: &Path) -> Result<DataFile, Failure> {
        let name = files::name(path);
        Ok(DataFile::of_text(&name, decode(&name, files::read(path)?, self.encoding)?))
    }

    pub fn read_file(&self, path: &Path) -> Result<DataFile, Failure> {
        match is_workbook(path) {
            true => Ok(DataFile::of_workbook(files::name(path), &files::read(path)?)?),
            false => self.read_text(path),
        }
    }
}

pub fn is_workbook(path: &Path) -> bool {
    Format::of(&files::name(path)) == Format::Workbook
}

fn mapping(word: &str) -> Result<(String, String), String> {
    match word.rsplit_once('=').map(|(header, field)| (header.trim(), field.trim())) {
        Some((header, field)) if !field.is_empty() => Ok((header.into(), field.into())),
        _ => Err("write the column's header, `=` and the field, like `HomeTeam=home`".into()),
    }
}

fn delimiter(word: &str) -> Result<u8, String> {
    match word.as_bytes() {
        b"tab" | b"\\t" | b"\t" => Ok(b'\t'),
        [mark] if mark.is_ascii_punctuation() && *mark != b'"' => Ok(*mark),
        _ => Err("write one punctuation mark, like `;`, or `tab`".into()),
    }
}

fn date_order(word: &str) -> Result<DateOrder, String> {
    let order = DateOrder::ALL.into_iter().find(|order| word.eq_ignore_ascii_case(order.name()));
    order.ok_or_else(|| "write `dmy`, `mdy` or `ymd`".into())
}

fn decimal(word: &str) -> Result<DecimalMark, String> {
    match word {
        "point" | "." => Ok(DecimalMark::Point),
        "comma" | "," => Ok(DecimalMark::Comma),
        _ => Err("write `point` or `comma`".into()),
    }
}
