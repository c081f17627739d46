//! `--to` and `--bom`: a command's answer as a table for a spreadsheet.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::{self, IsTerminal};

use houserules::internals::data::sheet::write::write_row;

use super::failure::Failure;
use super::{output, terminal};

pub const BOM: &str = "\u{feff}";

#[derive(clap::Args, Clone, Debug, Default)]
pub struct SheetFlags {
    /// Print a table for a spreadsheet
    #[arg(long, value_enum, value_name = "FORMAT")]
    to: Option<Delimited>,

    /// Start the table with the mark by which Excel knows UTF-8
    #[arg(long, requires = "to")]
    bom: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Delimited {
    Csv,
    Tsv,
}

impl SheetFlags {
    /// If a table was asked for.
    pub fn writer(&self) -> Result<Option<SheetWriter>, Failure> {
        if self.to.is_some() && output::json() {
            return Err(Failure::usage(
                "wrong-usage",
                "`--to` and `--json` ask for different forms",
            )
            .help("leave one out"));
        }
        let delimiter = |to| if to == Delimited::Tsv { b'\t' } else { b',' };
        Ok(self.to.map(|to| SheetWriter { has_bom: self.bom, ..SheetWriter::new(delimiter(to)) }))
    }
}

#[derive(Clone, Copy)]
pub struct SheetWriter {
    delimiter: u8,
    has_bom: bool,
    is_terminal: bool,
}

impl SheetWriter {
    pub fn new(delimiter: u8) -> Self {
        Self { delimiter, has_bom: false, is_terminal: io::stdout().is_terminal() }
    }

    pub fn write<'a>(&self, out: &mut Vec<u8>, cells: impl IntoIterator<Item = &'a str>) {
        let shown = |cell| if self.is_terminal { terminal::safe_lines(cell) } else { cell.into() };
        write_row(out, self.delimiter, cells.into_iter().map(shown));
    }

    /// Prints the rows that `fill` hands over, of which the first is the header.
    pub fn print(&self, fill: impl FnOnce(&mut dyn FnMut(Vec<String>))) {
        let mut out = if self.has_bom { BOM.into() } else { Vec::new() };
        fill(&mut |row| self.write(&mut out, row.iter().map(String::as_str)));
        output::print_bytes(&out);
    }
}

/// JSON as a cell holds it: a string without its quotes, and nothing for `null`.
pub fn bare(json: &str) -> Cow<'_, str> {
    match json.as_bytes() {
        b"null" => "".into(),
        [b'"', ..] => serde_json::from_str::<String>(json).map_or(json.into(), Cow::Owned),
        _ => json.into(),
    }
}

/// Renames a column that has the name of an answer's, since programs find the answers by name.
pub fn apart_from_answers(header: &[String], answers: &[String]) -> Vec<String> {
    let mut taken: HashSet<String> =
        header.iter().chain(answers).map(|name| name.to_lowercase()).collect();
    let mut number = 1;
    let rename = |name: &String| {
        if answers.iter().all(|answer| answer.to_lowercase() != name.to_lowercase()) {
            return name.clone();
        }
        let mut new = format!("input_{name}");
        while !taken.insert(new.to_lowercase()) {
            number += 1;
            new = format!("input_{name}_{number}");
        }
        new
    };
    header.iter().map(rename).collect()
}
