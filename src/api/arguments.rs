//! Inputs as a person gives them: words that were typed, and files.

use std::fmt::Display;
use std::sync::Arc;

use super::{Error, ErrorKind, Problem, Rules, hints};
use crate::analysis::balance::Rows;
use crate::check::tree::Var;
use crate::data::sheet::{Hints, Wanted};
use crate::data::{Document, Format, Outline, loosely};
use crate::engine::{self, Program};
use crate::source::{Contents, DataFile, Diagnostic, Sources};
use crate::syntax::words::normalize;

/// The value of an input or a param, still to be read. Whatever has `Display` converts to a word.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Source {
    /// As on the command line: a notation, or a JSON array or object.
    Word(String),
    File(DataFile),
}

impl<T: Display> From<T> for Source {
    fn from(word: T) -> Self {
        Self::Word(word.to_string())
    }
}

/// What [`Rules::read`] makes [`Inputs`] of.
///
/// ```
/// use houserules::{Arguments, DataFile, Rules, Source};
///
/// let rules = Rules::compile("record Hit { hp: Int }\ninput hits: [Hit]\nresult len(hits)")?;
/// let sheet = Source::File(DataFile::of_text("hits.csv", "Who;HP\nAra;3\nBo;4\n"));
/// let inputs = rules.read(Arguments::default().with("hits", sheet))?;
/// assert_eq!(rules.run::<i64>(&inputs)?, 2);
/// # Ok::<(), houserules::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Arguments {
    /// By the name of their input.
    pub values: Vec<(String, Source)>,
    /// A JSON object of inputs by name. A value wins over it.
    pub object: Option<DataFile>,
    /// For [`Study::sweep`](crate::Study::sweep): rows, each of which gives some inputs.
    pub each: Option<DataFile>,
    /// For the files. Where a person can give none, advice says how to save the file.
    pub hints: Option<Hints>,
    /// Whether an input that is left out takes its default even where a study would draw it.
    pub is_complete: bool,
}

/// Inputs that have been opened for some rules. They can be given, by reference, to any number of
/// calls on those rules, also with other params.
pub struct Inputs {
    program: Program,
    object: Option<Document>,
    /// By input, as is the next.
    documents: Vec<Option<Document>>,
    in_object: Vec<bool>,
    pub(super) rows: Option<Arc<Rows>>,
    pub(super) is_complete: bool,
    has_hints: bool,
    warnings: Vec<Problem>,
}

impl Arguments {
    pub fn with(mut self, input: &str, value: impl Into<Source>) -> Self {
        self.values.push((input.into(), value.into()));
        self
    }
}

#[cfg(feature = "workbooks")]
impl DataFile {
    /// Reads an `.xlsx` or `.ods` file.
    pub fn of_workbook(name: impl Into<String>, bytes: &[u8]) -> Result<Self, Error> {
        let name = name.into();
        match crate::data::sheet::workbook::worksheets(bytes) {
            Ok(sheets) => Ok(Self { name, contents: Contents::Workbook(sheets) }),
            Err(why) => Err(Error::usage("cannot-read", format!("cannot read {name}: {why}"))),
        }
    }
}

/// A file that is still to be opened.
pub(super) struct Unopened {
    pub file: DataFile,
    pub format: Format,
    /// What a row must hold, if it is a table.
    pub wanted: Wanted,
}

impl Unopened {
    fn open(self, hints: &Hints, warnings: &mut Vec<Diagnostic>) -> Result<Document, Error> {
        let name = self.file.name.clone();
        let opened = Document::open(self.file, self.format, &self.wanted, hints, warnings);
        opened.map_err(|problem| Error::of_table(&name, problem))
    }
}

impl Rules {
    /// Opens the files, and finds each table's columns. The values are read by the call that takes them.
    pub fn read(&self, mut arguments: Arguments) -> Result<Inputs, Error> {
        let (has_hints, mut warnings) = (arguments.hints.is_some(), Vec::new());
        let hints = arguments.hints.take().unwrap_or_default();
        let inputs = Inputs::open(&self.program, arguments, &hints, &mut warnings);
        let warnings = Problem::all(&warnings, &Sources::default());
        match inputs {
            Ok(inputs) => Ok(Inputs { has_hints, warnings, ..inputs }),
            Err(error) => Err(error.after(warnings)),
        }
    }
}

impl Inputs {
    /// What is doubtful in how the files are laid out.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    fn open(
        program: &Program,
        Arguments { values, object, each, is_complete, .. }: Arguments,
        hints: &Hints,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self, Error> {
        let script = program.script();
        let vars = Vec::from_iter(script.inputs.iter().map(|input| &script[input.var]));
        let format_of = |file: &DataFile| match Format::of(&file.name) {
            Format::Text => hints.format.unwrap_or(Format::Text),
            format => format,
        };
        let (mut documents, mut files) = (vec![None; vars.len()], Vec::new());
        for (name, source) in values {
            let index = index_of(program, &name)?;
            let Var { name, shape, .. } = vars[index];
            match source {
                Source::Word(word) => documents[index] = Some(Document::word(word)),
                Source::File(file) => {
                    let (format, wanted) =
                        (format_of(&file), Wanted::input(name, shape, &script.types));
                    files.push((index, Unopened { file, format: format.for_shape(shape), wanted }));
                }
            }
        }
        let each = each.map(|file| Unopened {
            format: format_of(&file),
            file,
            wanted: Wanted::some_inputs(script),
        });
        hints::check(hints, &Vec::from_iter(files.iter().map(|it| &it.1).chain(&each)))?;
        for (index, file) in files {
            documents[index] = Some(file.open(hints, warnings)?);
        }
        if each.is_none() {
            hints::give_decimal_to_words(hints, &mut documents)?;
        } else if vars.is_empty() {
            let useless =
                Diagnostic::error("wrong-usage", "a row gives inputs, and the script has none");
            return Err(Error::of_usage(
                useless.help("declare an `input`, or vary a param with `--sweep`"),
            ));
        }
        let rows = each.map(|file| file.open(hints, warnings).map(Rows::new)).transpose()?;
        let (object, keys) = object.map(read_object).transpose()?.unzip();
        let is_input = |key: &String| vars.iter().any(|var| var.name == *key);
        let has_key = |var: &&Var| {
            let names = |key: &String| {
                *key == var.name || (!is_input(key) && loosely(key) == loosely(&var.name))
            };
            keys.iter().flatten().any(names)
        };
        Ok(Self {
            program: program.clone(),
            object,
            documents,
            in_object: vars.iter().map(has_key).collect(),
            rows: rows.map(Arc::new),
            is_complete,
            has_hints: false,
            warnings: Vec::new(),
        })
    }

    pub(super) fn is_given(&self, index: usize) -> bool {
        self.documents[index].is_some() || self.in_object[index]
    }

    /// Sets those that were given.
    pub(super) fn set(&self, runner: &mut engine::Runner) -> Result<(), engine::Error> {
        if !runner.program().is_version_of(&self.program) {
            let foreign =
                Diagnostic::error("wrong-usage", "these inputs were read for other rules");
            return Err(engine::Error::new(
                engine::ErrorKind::Usage,
                vec![foreign],
                Sources::default(),
            ));
        }
        if let Some(object) = &self.object {
            object.with_data(|data| runner.set_inputs(data))?;
        }
        for (index, document) in self.documents.iter().enumerate() {
            if let Some(document) = document {
                let read = document.with_data(|data| runner.set_input(index, data));
                read.map_err(|error| self.explained(document, error))?;
            }
        }
        Ok(())
    }

    /// Names all that have no value, where a run would name the first.
    pub(super) fn check_complete(&self) -> Result<(), Error> {
        let script = self.program.script();
        let missing = script.inputs.iter().enumerate().filter(|(index, input)| {
            !self.is_given(*index) && input.default.is_none() && !script[input.var].ty.is_optional()
        });
        let missing = Vec::from_iter(missing.map(|(_, it)| format!("`{}`", script[it.var].name)));
        let message = match missing.split_last() {
            None => return Ok(()),
            Some((only, [])) => format!("the input {only} is missing"),
            Some((last, rest)) => format!("the inputs {} and {last} are missing", rest.join(", ")),
        };
        Err(Error::new(ErrorKind::Usage, "missing-input", message))
    }

    /// Adds to a refusal of a text that it may have been meant as a table.
    fn explained(&self, document: &Document, mut error: engine::Error) -> engine::Error {
        let Document::Text { file, text, .. } = document else { return error };
        let looks_like_table = !text.trim_start().starts_with(['[', '{'])
            && text.split_once(['\n', '\r']).is_some_and(|(first, _)| {
                first.contains([',', ';', '\t', '|']) && first.contains(char::is_alphabetic)
            });
        if error.kind == engine::ErrorKind::Refused && looks_like_table {
            let cure = if self.has_hints {
                "add `--from csv` or `--from tsv`"
            } else {
                "name it .csv or .tsv"
            };
            error.diagnostics[0].notes.push(format!("{file} is read as text; for a table, {cure}"));
        }
        error
    }
}

pub(super) fn index_of(program: &Program, input: &str) -> Result<usize, Error> {
    let (script, name) = (program.script(), normalize(input));
    let found = script.inputs.iter().position(|it| script[it.var].name == name);
    found.ok_or_else(|| Error::usage("unknown-input", format!("there is no input `{input}`")))
}

/// With its keys.
fn read_object(
    DataFile { name: file, contents }: DataFile,
) -> Result<(Document, Vec<String>), Error> {
    let Contents::Text(text) = contents else {
        return Err(Error::usage(
            "wrong-usage",
            format!("{file} is a workbook, and no JSON object"),
        ));
    };
    let keys = match Outline::of(&text) {
        Ok(Outline::Object(members)) => members.iter().map(|(key, _)| normalize(key)).collect(),
        _ => Vec::new(),
    };
    Ok((Document::Json { file, text }, keys))
}
