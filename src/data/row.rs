//! Reads values from the rows of a table, once `sheet` has said which column is which.

use std::sync::OnceLock;

use super::cell::is_missing_mark;
use super::dates::ColumnOrder;
use super::plan::{Collection, Fields, Kind, ReaderId};
use super::reading::Reading;
use super::record::OpenRecord;
use super::refusal::excerpt;
use super::sheet::{Record, Table};
use super::string::variant_named;
use super::{Cause, Decimal, Read, Refusal};
use crate::source::Help;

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
    /// Without one, `header` has the fields' names.
    pub has_header: bool,
    /// Then `decimal` is only about the numbers that it holds as text.
    pub is_worksheet: bool,
    pub columns: Columns,
    pub decimal: Decimal,
    /// By column.
    pub styles: Vec<Style>,
    /// The user's own marks for a cell with no value.
    pub missing: Vec<String>,
}

/// How one column is written.
#[derive(Clone, Debug, Default)]
pub struct Style {
    pub dates: ColumnOrder,
    /// The first that was met.
    pub currency: OnceLock<String>,
}

#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    pub sheet: &'a Sheet,
    /// The cells back to back, without their quotes.
    pub text: &'a str,
    /// Where each cell ends.
    pub ends: &'a [usize],
}

impl<'a> Row<'a> {
    /// Without the spaces round it. A short row ends in empty cells.
    #[inline]
    pub fn cell(&self, column: usize) -> &'a str {
        self.padded(column).trim()
    }

    /// Whether a workbook holds a number there, whose decimal mark is then a point whatever the locale.
    pub(super) fn is_stored_number(&self, column: usize) -> bool {
        self.sheet.is_worksheet && self.padded(column).parse::<f64>().is_ok()
    }

    #[inline]
    fn padded(&self, column: usize) -> &'a str {
        let start = column.checked_sub(1).and_then(|before| self.ends.get(before));
        let range = start.copied().unwrap_or(0)..self.ends.get(column).copied().unwrap_or(0);
        self.text.get(range).unwrap_or_default()
    }

    fn is_blank(&self, columns: &Columns) -> bool {
        self.all(columns, &str::is_empty)
    }

    fn all(&self, columns: &Columns, holds: &impl Fn(&str) -> bool) -> bool {
        match columns {
            Columns::Missing => true,
            Columns::One(column) | Columns::Variants(column, _) => holds(self.cell(*column)),
            Columns::Fields(fields) => fields.iter().all(|columns| self.all(columns, holds)),
        }
    }
}

impl Table {
    /// Gives a refusal of one row its place in the file.
    fn place(&self, record: &Record, why: &mut Refusal) {
        why.range = Some(self.locate(record, why.column));
        why.cell = Some(match why.cell.take() {
            Some(column) => format!("line {}, {column}", record.line),
            None => format!("line {}", record.line),
        });
    }
}

impl<'a> Reading<'a> {
    pub fn table(&mut self, id: ReaderId, table: &Table, at: usize) -> Read {
        let (node, rows) = (self.readers.present(id), table.row_count());
        let Kind::List(plan) = &node.kind else {
            if rows != 1 {
                let found = format!("a table of {rows} rows");
                return Err(Refusal::wrong_type(node, &found).help("give it a table of one row"));
            }
            return self.each_row(table, |reading, row| reading.row(id, row, at));
        };
        let at = if self.readers.is_optional(id) { self.present(at) } else { at };
        let mut list = self.open_list(node, plan);
        let (Collection::List(item), true) = (plan.makes, plan.length.contains(rows as i64)) else {
            self.each_row(table, |reading, row| {
                reading.item(&mut list, |reading, id, at| reading.row(id, row, at))
            })?;
            return self.close_list(list, at);
        };
        // The length is known, so each item goes straight to the heap, and none is held twice.
        let (start, mut handle) = (self.out.len(), self.builder.heap().new_list(item, rows)?);
        self.each_row(table, |reading, row| {
            reading.item(&mut list, |reading, id, at| reading.row(id, row, at))?;
            handle = reading.builder.heap().push(handle, item, &reading.out[start..])?;
            reading.out.truncate(start);
            Ok(())
        })?;
        self.out[at] = handle;
        Ok(())
    }

    /// Points each row's refusal and warnings into the file.
    fn each_row(&mut self, table: &Table, mut read: impl FnMut(&mut Self, &Row) -> Read) -> Read {
        table.each_row(|record, row| {
            let earlier = self.scratch.warnings.len();
            let read = read(self, row);
            self.scratch.warnings[earlier..].iter_mut().for_each(|it| table.place(record, it));
            read.map_err(|mut why| {
                table.place(record, &mut why);
                why
            })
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
            (Kind::Optional(inner), _) => self.optional_columns(id, *inner, columns, row, at),
            (_, Columns::One(column)) if *column >= row.ends.len() => {
                let refusal = Refusal::new("missing-field", "the row ends before this column");
                Err(in_column(refusal, row, *column))
            }
            (_, Columns::One(column)) => {
                let earlier = self.scratch.warnings.len();
                let read = self.cell(id, row.cell(*column), Some((row, *column)), at);
                let warnings = &mut self.scratch.warnings[earlier..];
                warnings.iter_mut().for_each(|warning| name_column(warning, row, *column));
                read.map_err(|why| in_column(why, row, *column))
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

    /// A usual mark like `NA` is `none` only where it spells no value. The user's own always are.
    fn optional_columns(
        &mut self,
        id: ReaderId,
        inner: ReaderId,
        columns: &Columns,
        row: &Row,
        at: usize,
    ) -> Read {
        let is_marked =
            |cell: &str| cell.is_empty() || row.sheet.missing.iter().any(|it| it == cell);
        if row.all(columns, &is_marked) {
            return Ok(());
        }
        let read = self.attempt(id, at, |reading| {
            let at = reading.present(at);
            reading.columns(inner, columns, row, at)
        });
        match (read, columns) {
            (Err(why), _) if why.cause != Cause::Data => Err(why),
            (Err(_), _) if row.all(columns, &|cell| is_marked(cell) || is_missing_mark(cell)) => {
                Ok(())
            }
            (Err(why), Columns::One(column))
                if why.help.is_none() && is_like_a_mark(row.cell(*column)) =>
            {
                let mark = row.cell(*column);
                let help = Help::from("if it stands for no value, pass ")
                    .flag("missing", format!("\"{mark}\""));
                Err(why.help(help.otherwise("leave the cell empty if it has no value")))
            }
            (read, _) => read,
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
}

fn is_like_a_mark(cell: &str) -> bool {
    cell.len() <= 12 && !cell.contains(|it: char| it.is_numeric() || it.is_control() || it == '"')
}

#[cold]
fn in_column(mut why: Box<Refusal>, row: &Row, column: usize) -> Box<Refusal> {
    if why.help.is_none() && why.code == "wrong-type" && is_missing_mark(row.cell(column)) {
        why = why.help("fill the cell in; or, if it may have no value, put a `?` after its type");
    }
    name_column(&mut why, row, column);
    why
}

fn name_column(why: &mut Refusal, row: &Row, column: usize) {
    let name = row.sheet.header.get(column).map_or("", String::as_str);
    why.cell = Some(format!("column `{}`", excerpt(name)));
    why.column = Some(column);
    why.range = None;
}
