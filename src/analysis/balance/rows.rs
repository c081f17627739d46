//! The rows of a file, each of which gives some inputs.

use std::convert::Infallible;

use super::Sweep;
use super::chart::Side;
use crate::data::sheet::Records;
use crate::data::{Columns, Data, Document, Row};
use crate::source::Diagnostic;

pub struct Rows {
    document: Document,
    pub header: Vec<String>,
    pub all: Vec<Line>,
    /// The columns by which a person tells the rows apart.
    pub telling: Vec<usize>,
}

pub struct Line {
    pub line: u64,
    pub cells: Vec<String>,
    /// As a `Row` has them.
    text: String,
    ends: Vec<usize>,
}

impl Rows {
    pub fn new(document: Document) -> Self {
        let mut all = Vec::new();
        let (header, mut read) = match &document {
            Document::Table { table, .. } => {
                let header = &table.sheet().header;
                let Ok(()) = table.each_row(|record, row| {
                    let cells = (0..header.len()).map(|at| row.cell(at).into()).collect();
                    all.push(Line {
                        line: record.line,
                        cells,
                        text: row.text.into(),
                        ends: row.ends.into(),
                    });
                    Ok::<_, Infallible>(())
                });
                (header.clone(), columns_read(&table.sheet().columns))
            }
            Document::Word { text, .. }
            | Document::Json { text, .. }
            | Document::JsonLines { text, .. }
            | Document::Text { text, .. } => {
                let mut records = Records::of_text(text);
                while let Some((record, bytes)) = records.ready_record() {
                    let text = String::from_utf8_lossy(bytes).into_owned();
                    all.push(Line {
                        line: record.line,
                        cells: vec![text.clone()],
                        text,
                        ends: Vec::new(),
                    });
                }
                (vec!["input".into()], vec![0])
            }
        };
        read.push(0);
        read.sort_unstable();
        read.dedup();
        // The first column is usually a name. Others join it only until the rows differ.
        let are_apart = |count: &usize| {
            let key =
                |row: &Line| Vec::from_iter(read[..*count].iter().map(|at| row.cells[*at].clone()));
            all.iter().map(key).collect::<std::collections::HashSet<_>>().len() == all.len()
        };
        let is_named = all.iter().any(|row| row.cells[0].contains(char::is_alphabetic));
        let needed = (1..read.len()).find(are_apart).filter(|_| is_named);
        read.truncate(needed.unwrap_or(read.len()));
        Self { document, header, all, telling: read }
    }

    /// For `data` to borrow.
    pub fn cells(&self) -> Vec<Row<'_>> {
        let Document::Table { table, .. } = &self.document else { return Vec::new() };
        self.all
            .iter()
            .map(|it| Row { sheet: table.sheet(), text: &it.text, ends: &it.ends })
            .collect()
    }

    pub fn data<'a>(&'a self, cells: &'a [Row<'a>]) -> Vec<Data<'a>> {
        let lines = self.all.iter().map(|line| line.text.as_str());
        match &self.document {
            Document::Table { .. } => cells.iter().map(Data::Row).collect(),
            Document::Text { decimal, .. } => {
                lines.map(|it| Data::argument(it, *decimal)).collect()
            }
            _ => lines.map(Data::Json).collect(),
        }
    }

    pub fn side(&self) -> Side {
        let joined = |cells: &[String]| {
            Vec::from_iter(self.telling.iter().map(|at| &*cells[*at])).join(", ")
        };
        Side {
            name: joined(&self.header),
            labels: self.all.iter().map(|it| joined(&it.cells)).collect(),
        }
    }

    /// Each warning about the rows, once.
    pub fn warnings(&self, sweep: &Sweep) -> Vec<Diagnostic> {
        let (mut said, mut warnings) = (std::collections::HashSet::new(), Vec::new());
        for point in &sweep.points {
            let line = point.row.map_or(0, |row| self.all[row].line);
            for warning in point.warnings.iter().filter(|it| said.insert(it.message.clone())) {
                let message = format!("line {line}: {}", warning.message);
                warnings.push(Diagnostic { message, labels: Vec::new(), ..warning.clone() });
            }
        }
        warnings
    }
}

fn columns_read(columns: &Columns) -> Vec<usize> {
    match columns {
        Columns::Missing => Vec::new(),
        Columns::One(column) => vec![*column],
        Columns::Fields(fields) => fields.iter().flat_map(columns_read).collect(),
        Columns::Variants(tag, variants) => {
            variants.iter().flatten().flat_map(columns_read).chain([*tag]).collect()
        }
    }
}
