//! Joins the table reader to the command line: its problems as failures, and its flags to a script.

use std::path::Path;

use clap::Args;
use encoding_rs::Encoding;
use houserules::internals::data::{Decimal, Table};
use houserules::internals::source::{Sources, closest};

use super::failure::{Exit, Failure};
use super::sheet::{self, Hints, Problem, Wanted, encoding_named};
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
}

impl TableFlags {
    pub fn hints(&self) -> Hints {
        Hints { column: self.column.clone(), delimiter: self.delimiter, decimal: self.decimal }
    }

    /// The text of any file of data.
    pub fn read_text(&self, path: &Path) -> Result<String, Failure> {
        sheet::decode(&files::name(path), files::read(path)?, self.encoding)
            .map_err(|problem| failure(path, problem))
    }

    /// Reads a whole table, and prints the warnings about it.
    pub fn read_table(&self, path: &Path, wanted: &Wanted) -> Result<Table, Failure> {
        let (text, mut warnings) = (self.read_text(path)?, Vec::new());
        let table =
            sheet::read_table(&files::name(path), text, wanted, &self.hints(), &mut warnings);
        report::emit(&warnings, &Sources::default());
        table.map_err(|problem| failure(path, problem))
    }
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
        return Err(Failure::usage("wrong-usage", "`--column` needs a table to read")
            .help("a table is a .csv or .tsv file"));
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

fn decimal(word: &str) -> Result<Decimal, String> {
    match word {
        "point" | "." => Ok(Decimal::Point),
        "comma" | "," => Ok(Decimal::Comma),
        _ => Err("write `point` or `comma`".into()),
    }
}
