//! `--to` and `--bom`: a command's answer as a table for a spreadsheet.

use std::io::{self, IsTerminal};

use houserules::sheets::Csv;

use super::failure::Failure;
use super::output;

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
    pub fn form(&self) -> Result<Option<Csv>, Failure> {
        if self.to.is_some() && output::json() {
            return Err(Failure::usage(
                "wrong-usage",
                "`--to` and `--json` ask for different forms",
            )
            .help("leave one out"));
        }
        Ok(self.to.map(|to| for_stdout(to == Delimited::Tsv, self.bom)))
    }
}

pub fn for_stdout(has_tabs: bool, has_bom: bool) -> Csv {
    let mut csv = Csv::default();
    (csv.has_tabs, csv.has_bom, csv.is_for_terminal) =
        (has_tabs, has_bom, io::stdout().is_terminal());
    csv
}
