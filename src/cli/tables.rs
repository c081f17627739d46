//! Joins the table reader to the command line: its problems as failures, and its flags to a script.

use std::path::Path;

use clap::Args;
use encoding_rs::Encoding;
use houserules::internals::data::sheet::{Dialect, Hints, Problem, Wanted, workbook};
use houserules::internals::data::{DateOrder, Decimal, Document, Format};
use houserules::internals::source::{Contents, DataFile, Sources, closest};

use super::encoding::{decode, encoding_named};
use super::failure::{Exit, Failure};
use super::{files, report};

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
    pub decimal: Option<Decimal>,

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
    pub fn hints(&self) -> Hints {
        Hints {
            column: self.column.clone(),
            delimiter: self.delimiter,
            decimal: self.decimal,
            dates: self.dates,
            missing: self.missing.iter().map(|mark| mark.trim().into()).collect(),
            has_no_header: self.no_header,
            worksheet: self.sheet.clone(),
        }
    }

    /// The text of any file of data but a workbook.
    pub fn read_text(&self, path: &Path) -> Result<String, Failure> {
        decode(&files::name(path), files::read(path)?, self.encoding)
            .map_err(|problem| failure(path, problem))
    }

    pub fn read_file(&self, path: &Path) -> Result<DataFile, Failure> {
        let name = files::name(path);
        let contents =
            match is_workbook(path) {
                true => Contents::Workbook(workbook::worksheets(&files::read(path)?).map_err(
                    |why| Failure::usage("cannot-read", format!("cannot read {name}: {why}")),
                )?),
                false => Contents::Text(self.read_text(path)?),
            };
        Ok(DataFile { name, contents })
    }

    /// Reads a whole file, and prints the warnings about it.
    pub fn open(&self, path: &Path, format: Format, wanted: &Wanted) -> Result<Document, Failure> {
        let (file, mut warnings) = (self.read_file(path)?, Vec::new());
        let document = Document::open(file, format, wanted, &self.hints(), &mut warnings);
        report::emit(&warnings, &Sources::default());
        document.map_err(|problem| failure(path, problem))
    }

    /// Refuses a flag that describes none of these files, since it is surely a mistake.
    pub fn check_use(&self, formats: &[Format]) -> Result<(), Failure> {
        let has_table = formats.iter().any(|format| matches!(format, Format::Table(_)));
        let has_workbook = formats.contains(&Format::Table(Dialect::Worksheet));
        let idle = [
            ("--dates", self.dates.is_some() && !has_table, "table"),
            ("--missing", !self.missing.is_empty() && !has_table, "table"),
            ("--no-header", self.no_header && !has_table, "table"),
            ("--sheet", self.sheet.is_some() && !has_workbook, "workbook"),
        ];
        let Some((flag, _, needed)) = idle.into_iter().find(|(_, is_idle, _)| *is_idle) else {
            return Ok(());
        };
        Err(Failure::usage("wrong-usage", format!("`{flag}` needs a {needed} to read"))
            .help(WHAT_A_TABLE_IS))
    }
}

const WHAT_A_TABLE_IS: &str = "a table is a .csv or .tsv file, or a sheet of an .xlsx or .ods workbook; \
    no flag describes the file of a param";

pub fn is_workbook(path: &Path) -> bool {
    Format::of(&files::name(path)) == Format::Table(Dialect::Worksheet)
}

pub fn failure(path: &Path, problem: Problem) -> Failure {
    match problem {
        Problem::Usage(error) => Failure::new(Exit::Usage, vec![*error], Sources::default()),
        Problem::Refused(error) => Failure::new(Exit::Refused, vec![*error], Sources::default()),
        Problem::Io(error) => files::cannot_read(path, &error),
    }
}

/// Refuses a `--column` that none of these tables would use, since it is surely a mistake.
/// `has_heading` says whether one of their files has a column of some name.
pub fn check_columns(
    flags: &TableFlags,
    tables: &[&Wanted],
    mut has_heading: impl FnMut(&str) -> bool,
) -> Result<(), Failure> {
    let is_known = |field: &str| tables.iter().any(|table| table.slot_named(field).is_some());
    let Some((header, field)) = flags.column.iter().find(|(_, field)| !is_known(field)) else {
        return Ok(());
    };
    if tables.is_empty() {
        return Err(
            Failure::usage("wrong-usage", "`--column` needs a table to read").help(WHAT_A_TABLE_IS)
        );
    }
    let names = || tables.iter().flat_map(|table| &table.slots).map(|slot| slot.name.as_str());
    let message = format!("`--column {header}={field}`: the script has no field `{field}`");
    Err(Failure::usage("unknown-field", message).help(match closest(field, names()) {
        _ if is_known(header) && has_heading(field) => {
            format!("the header comes first: `--column {field}={header}`")
        }
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("a column can hold {}", names().collect::<Vec<_>>().join(", ")),
    }))
}

pub fn decimal_has_no_use() -> Failure {
    Failure::usage("wrong-usage", "`--decimal` needs a table, a text file or a value to read")
        .help("leave it out: a number in JSON always has a decimal point")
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

fn decimal(word: &str) -> Result<Decimal, String> {
    match word {
        "point" | "." => Ok(Decimal::Point),
        "comma" | "," => Ok(Decimal::Comma),
        _ => Err("write `point` or `comma`".into()),
    }
}
