//! Writes the answer to one row: a line of JSON, or the row again with its result, as CSV.

use serde::Serialize;

use crate::data::Outline;
use crate::data::sheet::Cells;
use crate::engine::Error;
use crate::source::Diagnostic;

use super::{Job, Rows};
use crate::analysis::json;
use crate::api::Csv;
use crate::render::columns::apart_from_answers;
use crate::text::json::bare;

pub struct BadRow(Box<Reason>);

struct Reason {
    diagnostic: Diagnostic,
    path: Option<String>,
}

impl From<Box<Diagnostic>> for BadRow {
    #[cold]
    fn from(flaw: Box<Diagnostic>) -> Self {
        Self(Box::new(Reason { diagnostic: *flaw, path: None }))
    }
}

impl From<Error> for BadRow {
    #[cold]
    fn from(error: Error) -> Self {
        Self(Box::new(Reason { diagnostic: error.first().clone(), path: error.path.clone() }))
    }
}

pub struct Answers<'a> {
    job: &'a Job<'a>,
    /// The columns that repeat a row.
    header: Vec<String>,
    cells: Cells,
    writer: Csv,
}

impl<'a> Answers<'a> {
    pub fn new(job: &'a Job) -> Self {
        let script = job.program.script();
        let (header, delimiter) = match &job.rows {
            Rows::Table(layout) => (layout.sheet.header.clone(), layout.delimiter),
            _ => (script.inputs.iter().map(|input| script[input.var].name.clone()).collect(), b','),
        };
        let writer = job.to.unwrap_or_default();
        Self { job, header, cells: Cells::new(delimiter), writer }
    }

    /// What comes before the first answer.
    pub fn heading(job: &Job) -> Vec<u8> {
        let mut out = job.to.map(Csv::start).unwrap_or_default();
        if job.to.is_some() {
            let answers = Answers::new(job);
            let mut own =
                job.spread.as_ref().map_or(vec!["result".into()], |it| it.names().collect());
            own.iter_mut()
                .filter(|name| *name == "error")
                .for_each(|it| it.insert_str(0, "result."));
            own.push("error".into());
            let repeated = apart_from_answers(&answers.header, &own);
            answers.writer.write(&mut out, repeated.iter().chain(&own).map(String::as_str));
        }
        out
    }

    /// A result comes as JSON, or as the cells that it is spread over.
    #[inline]
    pub fn write(
        &mut self,
        out: &mut Vec<u8>,
        line: u64,
        row: &[u8],
        outcome: Result<(&str, &[String]), &BadRow>,
    ) {
        if self.job.to.is_some() {
            return self.write_csv(out, &String::from_utf8_lossy(row), outcome);
        }
        out.extend_from_slice(b"{\"line\":");
        out.extend_from_slice(itoa::Buffer::new().format(line).as_bytes());
        match outcome {
            Ok((result, _)) => {
                out.extend_from_slice(b",\"result\":");
                match result.bytes().all(|byte| byte < 0x7f) {
                    true => out.extend_from_slice(result.as_bytes()),
                    false => out.extend_from_slice(json::safe(result.into()).as_bytes()),
                }
            }
            Err(bad) => out.extend_from_slice(format!(",\"error\":{}", bad.to_json()).as_bytes()),
        }
        out.extend_from_slice(b"}\n");
    }

    fn write_csv(
        &mut self,
        out: &mut Vec<u8>,
        row: &str,
        outcome: Result<(&str, &[String]), &BadRow>,
    ) {
        let mut repeated = match self.job.rows {
            Rows::Table(_) if outcome.is_err_and(|bad| bad.0.diagnostic.code == "bad-quotes") => {
                vec![row.into()]
            }
            Rows::Table(_) => self.cells.owned(row),
            _ => self.inputs_of(row),
        };
        // Cells past the header stay in the last column, so that the answers keep theirs.
        let mut extra = repeated.split_off(self.header.len().min(repeated.len()));
        extra.retain(|cell| !cell.trim().is_empty());
        if let Some(last) = repeated.last_mut() {
            last.extend(extra.iter().flat_map(|cell| [",", cell]));
        }
        repeated.resize(self.header.len(), String::new());
        let error = outcome.err().map(BadRow::to_cell).unwrap_or_default();
        let (json, cells) = outcome.unwrap_or_default();
        let (whole, width) = (bare(json), self.job.spread.as_ref().map(|it| it.columns.len()));
        let parts = (0..width.unwrap_or(0)).map(|at| cells.get(at).map_or("", String::as_str));
        let answer = parts.chain(width.is_none().then_some(&*whole)).chain([&*error]);
        self.writer.write(out, repeated.iter().map(String::as_str).chain(answer));
    }

    /// A line's value for each input, or else the whole line.
    fn inputs_of(&self, line: &str) -> Vec<String> {
        let object =
            if let Ok(Outline::Object(all)) = Outline::of(line) { all } else { Vec::new() };
        let member = |name| object.iter().find(|(key, _)| key == name).map(|(_, json)| *json);
        let members: Vec<_> = self.header.iter().map(member).collect();
        match self.job.rows {
            _ if members.iter().any(Option::is_some) => {
                members.into_iter().map(|json| json.map(bare).unwrap_or_default().into()).collect()
            }
            Rows::Json => vec![bare(line.trim()).into()],
            _ => vec![line.into()],
        }
    }
}

impl BadRow {
    fn to_json(&self) -> String {
        #[derive(Serialize)]
        struct Brief<'a> {
            code: &'a str,
            message: &'a str,
            #[serde(skip_serializing_if = "Option::is_none")]
            path: Option<&'a str>,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            notes: &'a [String],
            #[serde(skip_serializing_if = "Option::is_none")]
            help: Option<&'a str>,
        }
        let Reason { diagnostic: Diagnostic { code, message, notes, help, .. }, path } = &*self.0;
        json::of(&Brief { code, message, path: path.as_deref(), notes, help: help.as_deref() })
    }

    fn to_cell(&self) -> String {
        let Diagnostic { message, help, .. } = &self.0.diagnostic;
        help.as_ref().map_or_else(|| message.clone(), |help| format!("{message}; {help}"))
    }
}
