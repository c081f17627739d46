//! Cuts one row into its cells, in buffers that serve for the next.

use crate::data::{Row, Sheet};
use crate::source::Diagnostic;
use csv_core::{Reader, ReaderBuilder};

use super::records::{Record, not_text, walk};

/// Sixteen times what a spreadsheet can hold. Each cell takes memory even if it is empty.
const MAX_CELLS: usize = 1 << 18;

pub struct Cells {
    delimiter: u8,
    reader: Reader,
    unpadded: Vec<u8>,
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl Cells {
    pub fn new(delimiter: u8) -> Self {
        let reader = ReaderBuilder::new().delimiter(delimiter).build();
        Self { delimiter, reader, unpadded: Vec::new(), text: Vec::new(), ends: Vec::new() }
    }

    /// The cells back to back, and where each ends.
    pub fn split(&mut self, row: &str) -> (&[u8], &[usize]) {
        let row = row.as_bytes();
        // To a CSV reader a quote after a space is no quote, but people who type `a, "b"` mean one.
        self.unpadded.clear();
        let mut copied = 0;
        if row.contains(&b'"') {
            walk(row, self.delimiter, |padding| {
                self.unpadded.extend_from_slice(&row[copied..padding.start]);
                copied = padding.end;
            });
        }
        self.unpadded.extend_from_slice(&row[copied..]);
        self.unpadded.push(b'\n');
        let most_cells = row.iter().filter(|byte| **byte == self.delimiter).count() + 2;
        self.text.resize(self.text.len().max(row.len() + 1), 0);
        self.ends.resize(self.ends.len().max(most_cells.min(MAX_CELLS + 1)), 0);
        self.reader.reset();
        let (_, _, length, count) =
            self.reader.read_record(&self.unpadded, &mut self.text, &mut self.ends);
        (&self.text[..length], &self.ends[..count])
    }

    /// The cells as they are, however many.
    pub fn unchecked<'a>(&'a mut self, row: &str, sheet: &'a Sheet) -> Row<'a> {
        let (text, ends) = self.split(row);
        Row { sheet, text: std::str::from_utf8(text).unwrap_or_default(), ends }
    }

    pub fn owned(&mut self, row: &str) -> Vec<String> {
        let (text, ends) = self.split(row);
        let starts = std::iter::once(&0).chain(ends);
        let cell =
            |(start, end): (&usize, &usize)| String::from_utf8_lossy(&text[*start..*end]).into();
        starts.zip(ends).map(cell).collect()
    }

    pub fn row<'a>(
        &'a mut self,
        record: &Record,
        bytes: &[u8],
        sheet: &'a Sheet,
    ) -> Result<Row<'a>, Box<Diagnostic>> {
        let delimiter = char::from(self.delimiter).escape_default();
        let (text, ends) = self.split(record.text(bytes)?);
        if ends.len() > MAX_CELLS {
            let message = format!("the row has more than {MAX_CELLS} cells");
            return Err(Box::new(Diagnostic::error("row-too-long", message)));
        }
        let text = std::str::from_utf8(text).map_err(|_| not_text())?;
        let row = Row { sheet, text, ends };
        // One cell too many means that the others may not be under their headers.
        if (sheet.header.len()..ends.len()).any(|extra| !row.cell(extra).is_empty()) {
            let (found, wanted) = (ends.len(), sheet.header.len());
            let message = match sheet.has_header {
                true => format!("the row has {found} cells, but the header has {wanted}"),
                false => format!("the row has {found} cells, but there are only {wanted} fields"),
            };
            let help = format!("put a cell that holds `{delimiter}` in double quotes");
            return Err(Box::new(Diagnostic::error("too-many-cells", message).help(help)));
        }
        Ok(row)
    }
}
