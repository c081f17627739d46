//! Reads the files of `param … from`, and those that a test or a caller puts in a value's place.
//!
//! A row may need the script to work out its defaults, and the checker may need the rows for a bound.
//! So the script is checked with a stand-in, reads one file, and is checked again.

use super::{Error, ErrorKind, Options, Program};
use crate::check::tree::{ParamFile, Script, Var};
use crate::check::{Checked, Loader, Overrides, check_with};
use crate::data::{Data, Document, Format};
use crate::source::{Contents, DataFile, Diagnostic, FileId, Sources, Span};
use crate::types::Value;

/// What was found in one file.
struct Report {
    path: Span,
    /// A workbook's text is left out.
    file: Option<(String, String)>,
    diagnostics: Vec<Diagnostic>,
    sources: Sources,
}

/// Gives each `param … from` of a script that was checked with these overrides its value. What is
/// wrong in a file joins the diagnostics.
pub fn read_files(mut checked: Checked, loader: &dyn Loader, overrides: Overrides) -> Checked {
    let (mut files, mut reports) = (Vec::new(), Vec::new());
    while let Some(script) = &checked.script
        && let Some((at, file)) = first_unread(script)
    {
        let (value, report) = read(script, &checked.sources, at, file, loader);
        reports.push(report);
        let Some(value) = value else { break };
        files.push((at, value));
        let main = checked.sources.file(FileId(0)).clone();
        checked =
            check_with(&main.name, &main.text, loader, Overrides { files: &files, ..overrides });
    }
    reports.into_iter().for_each(|report| report.join(&mut checked));
    checked
}

fn first_unread(script: &Script) -> Option<(usize, &ParamFile)> {
    let mut files = script.params.iter().map(|param| param.file.as_ref()).enumerate();
    files.find_map(|(at, file)| Some((at, file.filter(|file| file.is_unread)?)))
}

fn read(
    script: &Script,
    sources: &Sources,
    at: usize,
    ParamFile { path, span, .. }: &ParamFile,
    loader: &dyn Loader,
) -> (Option<Value>, Report) {
    let mut report =
        Report { path: *span, file: None, diagnostics: Vec::new(), sources: sources.clone() };
    let param = &script[script.params[at].var];
    let value = load(loader, sources, path, *span).and_then(|file| {
        let text = if let Contents::Text(text) = &file.contents { text.as_str() } else { "" };
        report.file = Some((file.name.clone(), text.into()));
        let document = open(file, param, script, sources, &mut report.diagnostics)?;
        let mut runner = Program::reader(script, sources.clone()).runner(Options::default());
        let value =
            document.with_data(|data| runner.read_value(&param.name, &param.shape, data))?;
        if runner.has_warnings() {
            let warnings;
            (warnings, report.sources) = runner.take_warnings();
            report.diagnostics.extend(warnings);
        }
        Ok(value)
    });
    if let Err(error) = &value {
        report.diagnostics.extend(error.diagnostics.clone());
        report.sources = error.sources.clone();
    }
    (value.ok(), report)
}

/// Finds the file whose path is written at `span`.
fn load(loader: &dyn Loader, sources: &Sources, path: &str, span: Span) -> Result<DataFile, Error> {
    let is_workbook = Format::of(path) == Format::Workbook;
    let loaded = loader.load_data(&sources.file(span.file).name, path);
    let (reason, help) = match loaded {
        Ok(DataFile { contents: Contents::Text(_), .. }) if is_workbook => {
            ("only the `houserules` command opens a workbook".into(), "save the sheet as CSV")
        }
        Ok(file) => return Ok(file),
        Err(reason) if is_workbook => (
            reason,
            "a path is relative to the file that holds it; only the `houserules` command opens a workbook, so for another host save the sheet as CSV",
        ),
        Err(reason) => (
            reason,
            "a path is relative to the file that holds it, and a table is saved as CSV in UTF-8",
        ),
    };
    let error = Diagnostic::error("unreadable-file", format!("cannot read `{path}`: {reason}"));
    Err(Error::new(
        ErrorKind::Usage,
        vec![error.label(span, "this file").help(help)],
        sources.clone(),
    ))
}

/// Opens a file that no flag describes, as the value of a param or input.
fn open(
    file: DataFile,
    var: &Var,
    script: &Script,
    sources: &Sources,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Document, Error> {
    let opened = Document::of_value(file, (&var.name, &var.shape), &script.types, warnings);
    warnings.iter_mut().for_each(Diagnostic::drop_flags);
    opened.map_err(|problem| {
        let mut error = problem.into_diagnostic();
        error.drop_flags();
        Error::new(ErrorKind::Refused, vec![error], sources.clone())
    })
}

impl Report {
    /// Moves the file among the script's sources, and what points into it with it.
    fn join(self, checked: &mut Checked) {
        let mut place = |name: &str, text: &str| {
            let is_same = |known: &str| {
                known.trim_start_matches('\u{feff}') == text.trim_start_matches('\u{feff}')
            };
            let known =
                checked.sources.files().find(|(_, it)| it.name == name && is_same(&it.text));
            let known = known.map(|(id, _)| id);
            let id = known
                .unwrap_or_else(|| checked.sources.add(name, text.trim_start_matches('\u{feff}')));
            if known.is_none() {
                checked.index.links.push((self.path, id));
            }
            id
        };
        if let Some((name, text)) = &self.file {
            place(name, text);
        }
        let mut diagnostics = self.diagnostics;
        for diagnostic in &mut diagnostics {
            diagnostic.drop_flags();
            for label in &mut diagnostic.labels {
                let file = self.sources.file(label.span.file);
                label.span.file = place(&file.name, &file.text);
            }
            if diagnostic.labels.is_empty() {
                *diagnostic = diagnostic.clone().label(self.path, "in this file");
            }
        }
        checked.report(diagnostics);
    }
}

impl Program {
    /// The file whose path the script has at `span`, as the value of a param or input.
    pub fn open_at(&self, path: &str, span: Span, var: &Var) -> Result<Document, Error> {
        self.open(load(self.loader(), self.sources(), path, span)?, var, &mut Vec::new())
    }

    /// A file that is to be the value of a param or input, and that no flag describes.
    pub fn open(
        &self,
        file: DataFile,
        var: &Var,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Document, Error> {
        open(file, var, self.script(), self.sources(), warnings)
    }

    /// Like `with_params`. Files are read last, since their defaults may read the other params.
    pub fn with_documents(&self, params: &[(&str, &Document)]) -> Result<Program, Error> {
        let words = params.iter().filter_map(|(name, document)| match document {
            Document::Word { text, .. } => Some((name.to_string(), Data::Argument(text))),
            _ => None,
        });
        let mut files = params.iter().filter(|(_, it)| !matches!(it, Document::Word { .. }));
        files.try_fold(self.with_params(&Vec::from_iter(words))?, |program, (name, document)| {
            let read = document.with_data(|data| program.with_params(&[(name.to_string(), *data)]));
            read.map_err(|mut error| {
                error.diagnostics.iter_mut().for_each(Diagnostic::drop_flags);
                error
            })
        })
    }
}
