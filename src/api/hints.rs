//! Refuses a hint that describes none of the files, since it is surely a mistake.

use super::Error;
use super::arguments::Unopened;
use crate::data::sheet::{self, Hints, Records, Wanted};
use crate::data::{Document, Format};
use crate::source::{Contents, Diagnostic, closest};

const WHAT_A_TABLE_IS: &str = "a table is a .csv or .tsv file, or a sheet of an .xlsx or .ods workbook; \
    no flag describes the file of a param";

fn misuse(message: impl Into<String>, help: &str) -> Error {
    Error::of_usage(Diagnostic::error("wrong-usage", message).help(help))
}

pub(super) fn check(hints: &Hints, files: &[&Unopened]) -> Result<(), Error> {
    let tables = Vec::from_iter(files.iter().filter(|it| it.format.dialect().is_some()));
    if hints.format.is_some_and(|it| it.dialect().is_some()) && tables.is_empty() {
        let help = "write `@-` for the input that comes from standard input";
        return Err(misuse("`--from` needs a table to read", help));
    }
    check_use(hints, &Vec::from_iter(tables.iter().map(|it| it.format)))?;
    check_columns(hints, &Vec::from_iter(tables.iter().map(|it| &it.wanted)), |name| {
        tables.iter().any(|it| match &it.file.contents {
            Contents::Text(text) => sheet::has_heading(Records::of_text(text), name),
            Contents::Workbook(_) => false,
        })
    })
}

pub(super) fn check_use(hints: &Hints, formats: &[Format]) -> Result<(), Error> {
    let has_table = formats.iter().any(|format| format.dialect().is_some());
    let idle = [
        ("--dates", hints.dates.is_some() && !has_table, "table"),
        ("--missing", !hints.missing.is_empty() && !has_table, "table"),
        ("--no-header", hints.has_no_header && !has_table, "table"),
        ("--sheet", hints.worksheet.is_some() && !formats.contains(&Format::Workbook), "workbook"),
    ];
    match idle.into_iter().find(|(_, is_idle, _)| *is_idle) {
        Some((flag, _, needed)) => {
            Err(misuse(format!("`{flag}` needs a {needed} to read"), WHAT_A_TABLE_IS))
        }
        None => Ok(()),
    }
}

/// `has_heading` says whether one of the tables' files has a column of some name.
pub(super) fn check_columns(
    hints: &Hints,
    tables: &[&Wanted],
    mut has_heading: impl FnMut(&str) -> bool,
) -> Result<(), Error> {
    let is_known = |field: &str| tables.iter().any(|table| table.slot_named(field).is_some());
    let Some((header, field)) = hints.column.iter().find(|(_, field)| !is_known(field)) else {
        return Ok(());
    };
    if tables.is_empty() {
        return Err(misuse("`--column` needs a table to read", WHAT_A_TABLE_IS));
    }
    let names = || tables.iter().flat_map(|table| &table.slots).map(|slot| slot.name.as_str());
    let message = format!("`--column {header}={field}`: the script has no field `{field}`");
    let help = match closest(field, names()) {
        _ if is_known(header) && has_heading(field) => {
            format!("the header comes first: `--column {field}={header}`")
        }
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("a column can hold {}", names().collect::<Vec<_>>().join(", ")),
    };
    Err(Error::of_usage(Diagnostic::error("unknown-field", message).help(help)))
}

/// The decimal mark describes the files. Only where there is none for it, it describes the words.
pub(super) fn give_decimal_to_words(
    hints: &Hints,
    all: &mut [Option<Document>],
) -> Result<(), Error> {
    let is_described = |it: &Document| matches!(it, Document::Text { .. } | Document::Table { .. });
    let mut has_use = hints.decimal.is_none() || all.iter().flatten().any(is_described);
    if !has_use {
        for document in all.iter_mut().flatten() {
            if let Document::Word { decimal, .. } = document {
                (*decimal, has_use) = (hints.decimal(), true);
            }
        }
    }
    if has_use { Ok(()) } else { Err(decimal_has_no_use()) }
}

pub(super) fn decimal_has_no_use() -> Error {
    let help = "leave it out: a number in JSON always has a decimal point";
    misuse("`--decimal` needs a table, a text file or a value to read", help)
}
