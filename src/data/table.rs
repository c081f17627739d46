//! Reads values from the cells of a table. The host splits the file, and says which column is which.

use std::ops::Range;

use super::cell_number::has_lost_digits;
use super::plan::{Fields, Kind, ReaderId};
use super::reading::Reading;
use super::record::OpenRecord;
use super::refusal::{excerpt, quoted};
use super::string::{bool_of, trimmed, variant_named};
use super::{Decimal, Read, Refusal};

/// Where in a row a value is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Columns {
    Missing,
    /// One cell holds all of it, as JSON or in its notation.
    One(usize),
    /// By field, `state` fields included; or by input; or a map's key and value.
    Fields(Vec<Columns>),
    /// The column that names a variant, and the columns of each variant's fields.
    Variants(usize, Vec<Vec<Columns>>),
}

/// What all the rows of a table have in common.
#[derive(Clone, Debug)]
pub struct Sheet {
    pub header: Vec<String>,
    pub columns: Columns,
    pub decimal: Decimal,
}

#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    pub sheet: &'a Sheet,
    /// The cells back to back, without their quotes.
    pub text: &'a str,
    /// Where each cell ends.
    pub ends: &'a [usize],
}

#[derive(Clone, Debug)]
pub struct Table {
    sheet: Sheet,
    source: String,
    delimiter: char,
    text: String,
    ends: Vec<usize>,
    rows: Vec<RowStart>,
}

#[derive(Clone, Copy, Debug)]
struct RowStart {
    line: u64,
    in_source: usize,
    in_text: usize,
    in_ends: usize,
}

impl<'a> Row<'a> {
    /// Without the spaces round it. A short row ends in empty cells.
    #[inline]
    pub fn cell(&self, column: usize) -> &'a str {
        let start = column.checked_sub(1).and_then(|before| self.ends.get(before));
        let range = start.copied().unwrap_or(0)..self.ends.get(column).copied().unwrap_or(0);
        self.text.get(range).unwrap_or_default().trim()
    }

    fn is_blank(&self, columns: &Columns) -> bool {
        match columns {
            Columns::Missing => true,
            Columns::One(column) | Columns::Variants(column, _) => self.cell(*column).is_empty(),
            Columns::Fields(fields) => fields.iter().all(|columns| self.is_blank(columns)),
        }
    }
}

impl Table {
    /// `source` is the whole file, which errors point into.
    pub fn new(sheet: Sheet, source: String, delimiter: char) -> Self {
        Self { sheet, source, delimiter, text: String::new(), ends: Vec::new(), rows: Vec::new() }
    }

    /// Adds the row that starts at this line and offset of the source.
    pub fn push(&mut self, line: u64, offset: usize, text: &str, ends: &[usize]) {
        let (in_text, in_ends) = (self.text.len(), self.ends.len());
        self.rows.push(RowStart { line, in_source: offset, in_text, in_ends });
        self.text.push_str(text);
        self.ends.extend_from_slice(ends);
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    fn row(&self, index: usize) -> Row<'_> {
        let (start, next) = (self.rows[index], self.rows.get(index + 1));
        let text = &self.text[start.in_text..next.map_or(self.text.len(), |next| next.in_text)];
        let ends = &self.ends[start.in_ends..next.map_or(self.ends.len(), |next| next.in_ends)];
        Row { sheet: &self.sheet, text, ends }
    }

    /// Where a cell stands in the source, or else its row.
    fn locate(&self, index: usize, column: Option<usize>) -> Range<usize> {
        let offset = self.source.floor_char_boundary(self.rows[index].in_source);
        let (mut start, mut passed, mut in_quotes) = (offset, 0, false);
        for (at, character) in self.source[offset..].char_indices() {
            let ends_cell = character == self.delimiter && column.is_some();
            in_quotes ^= character == '"';
            if in_quotes {
                continue;
            }
            if matches!(character, '\n' | '\r') || (ends_cell && Some(passed) == column) {
                return start..offset + at;
            }
            if ends_cell {
                (start, passed) = (offset + at + character.len_utf8(), passed + 1);
            }
        }
        start..self.source.len()
    }

    /// Gives a refusal of one row its place in the file.
    fn place(&self, index: usize, why: &mut Refusal) {
        let line = self.rows[index].line;
        why.range = Some(self.locate(index, why.column));
        why.cell = Some(match why.cell.take() {
            Some(column) => format!("line {line}, {column}"),
            None => format!("line {line}"),
        });
    }
}

impl<'a> Reading<'a> {
    pub fn table(&mut self, id: ReaderId, table: &Table, at: usize) -> Read {
        let node = self.readers.present(id);
        let Kind::List(plan) = &node.kind else {
            if table.rows.len() != 1 {
                let found = format!("a table of {} rows", table.rows.len());
                return Err(Refusal::wrong_type(node, &found).help("give it a table of one row"));
            }
            let (earlier, read) = (self.scratch.warnings.len(), self.row(id, &table.row(0), at));
            return self.place_in(table, 0, earlier, read);
        };
        let at = if self.readers.is_optional(id) { self.present(at) } else { at };
        let mut list = self.open_list(node, plan);
        for index in 0..table.rows.len() {
            let earlier = self.scratch.warnings.len();
            let read =
                self.item(&mut list, |reading, id, at| reading.row(id, &table.row(index), at));
            self.place_in(table, index, earlier, read)?;
        }
        self.close_list(list, at)
    }

    /// Points a row's refusal, and the warnings after the `earlier` ones, into the file.
    fn place_in(&mut self, table: &Table, index: usize, earlier: usize, read: Read) -> Read {
        self.scratch.warnings[earlier..].iter_mut().for_each(|warning| table.place(index, warning));
        read.map_err(|mut why| {
            table.place(index, &mut why);
            why
        })
    }

    pub fn row(&mut self, id: ReaderId, row: &Row, at: usize) -> Read {
        let warnings = self.scratch.warnings.len();
        self.decimal = row.sheet.decimal;
        let read = self.columns(id, &row.sheet.columns, row, at);
        // Their ranges are in a cell, which is no text that the caller has.
        self.scratch.warnings[warnings..].iter_mut().for_each(|warning| warning.range = None);
        read
    }

    fn columns(&mut self, id: ReaderId, columns: &Columns, row: &Row, at: usize) -> Read {
        let node = &self.readers[id];
        match (&node.kind, columns) {
            (Kind::Optional(_), _) if row.is_blank(columns) => Ok(()),
            (Kind::Optional(inner), _) => {
                let at = self.present(at);
                self.columns(*inner, columns, row, at)
            }
            (_, Columns::One(column)) if *column >= row.ends.len() => {
                let refusal = Refusal::new("missing-field", "the row ends before this column");
                Err(in_column(refusal, row, *column))
            }
            (kind, Columns::One(column)) => {
                let cell = row.cell(*column);
                self.cell(id, cell, row.sheet.decimal, at)
                    .map_err(|why| in_column(why, row, *column))?;
                if matches!(kind, Kind::Int(_)) && has_lost_digits(cell, self.out[at]) {
                    let message = "a whole number is written with an exponent, and may have lost its last digits";
                    let help = "format the column as text, or as a number with all its digits, and save the table again";
                    self.warn(in_column(
                        Refusal::new("lost-digits", message).help(help),
                        row,
                        *column,
                    ));
                }
                Ok(())
            }
            (Kind::Record(fields, _), Columns::Fields(columns)) => {
                self.cell_fields(fields, columns, row, at)
            }
            (Kind::Enum(plan), Columns::Variants(column, variants)) => {
                let ordinal = variant_named(node, plan, row.cell(*column))
                    .map_err(|why| in_column(why, row, *column))?;
                self.out[at] = ordinal as i64;
                let columns = variants.get(ordinal).map_or(&[][..], Vec::as_slice);
                self.cell_fields(&plan.variants[ordinal].fields, columns, row, at)
            }
            _ => Err(Refusal::wrong_type(node, "a row of a table")),
        }
    }

    fn cell_fields(&mut self, fields: &'a Fields, all: &[Columns], row: &Row, at: usize) -> Read {
        let mut record = OpenRecord::new(fields, at);
        for (index, (field, columns)) in fields.all.iter().zip(all).enumerate() {
            let is_missing =
                *columns == Columns::Missing || (field.may_be_missing && row.is_blank(columns));
            if !(field.is_state || is_missing) {
                self.field(&mut record, index, |reading, id, at| {
                    reading.columns(id, columns, row, at)
                })?;
            }
        }
        self.close_record(&mut record)
    }

    /// A number is read as in a cell, and anything else as an argument.
    pub fn argument_with_decimal(
        &mut self,
        id: ReaderId,
        text: &str,
        decimal: Decimal,
        at: usize,
    ) -> Read {
        self.decimal = decimal;
        let (start, word) = trimmed(text);
        let has_digit = word.bytes().any(|byte| byte.is_ascii_digit());
        let (id, at) = match (&self.readers[id].kind, &self.readers.present(id).kind) {
            (Kind::Optional(inner), Kind::Int(_) | Kind::Number(_)) if has_digit => {
                (*inner, self.present(at))
            }
            (Kind::Int(_) | Kind::Number(_), _) if has_digit => (id, at),
            _ => return self.argument(id, text, at),
        };
        self.cell(id, word, decimal, at).map_err(|why| why.at(start..start + word.len()))
    }

    fn cell(&mut self, id: ReaderId, cell: &str, decimal: Decimal, at: usize) -> Read {
        let node = &self.readers[id];
        match &node.kind {
            Kind::Int(_) | Kind::Number(_) | Kind::Bool if cell.is_empty() => {
                Err(Refusal::wrong_type(node, "an empty cell"))
            }
            Kind::Int(_) | Kind::Number(_) => {
                let has_no_marks = cell.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
                if has_no_marks {
                    return self.numeral(node, cell, at);
                }
                // Nobody writes a whole number with three places, so `1.000` is in doubt anywhere.
                let is_whole = matches!(node.kind, Kind::Int(_));
                let in_doubt = is_whole && decimal == Decimal::LikelyPoint;
                let decimal = if in_doubt { Decimal::Unknown } else { decimal };
                let mut plain = std::mem::take(&mut self.scratch.buffer);
                let read = decimal.normalize(cell, &mut plain);
                let read = read.and_then(|()| self.numeral(node, &plain, at));
                self.scratch.buffer = plain;
                read
            }
            Kind::Bool => match bool_of(cell).or_else(|| spreadsheet_bool(cell)) {
                Some(value) => self.bool(value, at),
                None => Err(Refusal::wrong_type(node, &quoted(cell))
                    .help("write `true`, `yes` or `1`, or `false`, `no` or `0`")),
            },
            _ => self.argument(id, cell, at),
        }
    }
}

fn spreadsheet_bool(cell: &str) -> Option<bool> {
    let is_among = |words: [&str; 4]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
    let (yes, no) = (is_among(["yes", "y", "t", "1"]), is_among(["no", "n", "f", "0"]));
    (yes || no).then_some(yes)
}

#[cold]
fn in_column(mut why: Box<Refusal>, row: &Row, column: usize) -> Box<Refusal> {
    let name = row.sheet.header.get(column).map_or("", String::as_str);
    why.cell = Some(format!("column `{}`", excerpt(name)));
    why.column = Some(column);
    why.range = None;
    why
}
