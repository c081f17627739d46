//! Rows for a spreadsheet.

use crate::data::sheet::write::write_row;
use crate::text::safe_lines;

/// An answer as cells of text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

/// How a table is written. The default is plain CSV.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Csv {
    /// In place of commas.
    pub has_tabs: bool,
    /// It starts with the mark by which Excel knows UTF-8.
    pub has_bom: bool,
    /// Control characters are then written as escapes.
    pub is_for_terminal: bool,
}

impl Table {
    /// Of the rows that `fill` hands over, the first is the header.
    pub(super) fn filled(fill: impl FnOnce(&mut dyn FnMut(Vec<String>))) -> Self {
        let mut rows = Vec::new();
        fill(&mut |row| rows.push(row));
        Self { header: rows.remove(0), rows }
    }

    /// No cell can be taken for a formula.
    pub fn write(&self, csv: Csv) -> Vec<u8> {
        let mut out = csv.start();
        for row in std::iter::once(&self.header).chain(&self.rows) {
            csv.write(&mut out, row.iter().map(String::as_str));
        }
        out
    }
}

impl Csv {
    pub(super) fn start(self) -> Vec<u8> {
        if self.has_bom { "\u{feff}".into() } else { Vec::new() }
    }

    pub(super) fn write<'a>(self, out: &mut Vec<u8>, cells: impl IntoIterator<Item = &'a str>) {
        let shown = |cell| if self.is_for_terminal { safe_lines(cell) } else { cell.into() };
        write_row(out, if self.has_tabs { b'\t' } else { b',' }, cells.into_iter().map(shown));
    }
}
