//! A script's inputs as the command line gives them: in order, by name, or from files.

use std::path::{Path, PathBuf};

use houserules::internals::check::tree::Input;
use houserules::internals::data::sheet::{self, Dialect, Records, Wanted};
use houserules::internals::data::{Data, Decimal, Document, Format, Outline, loosely};
use houserules::internals::engine::{Error, ErrorKind, Program, Runner};
use houserules::internals::source::{Diagnostic, FileId, closest};
use houserules::internals::syntax::words::{is_name, normalize};

use super::failure::Failure;
use super::shell::SHELL;
use super::tables::{self, TableFlags};
use super::{files, report, terminal, usage, words};

/// The endings of files that hold data, and that no value is likely to have.
pub const DATA_EXTENSIONS: [&str; 8] =
    ["csv", "tsv", "xlsx", "ods", "json", "jsonl", "ndjson", "txt"];

#[derive(clap::Args, Clone, Debug, Default)]
pub struct InputArgs {
    /// The inputs in declared order, or as NAME=VALUE. @path reads a file (in PowerShell, '@path'), @- standard input
    #[arg(value_name = "VALUE", value_parser = words::value)]
    pub values: Vec<String>,

    /// A JSON object that holds the inputs by name; - is standard input
    #[arg(long, value_name = "FILE")]
    pub input: Option<PathBuf>,

    /// Read @- as a table, such as cells pasted from a spreadsheet (tsv)
    #[arg(long, value_enum, value_name = "FORMAT")]
    pub from: Option<Pasted>,

    #[command(flatten)]
    pub table: TableFlags,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Pasted {
    Csv,
    Tsv,
}

/// Everything that was given, read into memory, so that it can be run any number of times.
pub struct Inputs {
    program: Program,
    /// From `--input`.
    object: Option<Document>,
    /// By input.
    sources: Vec<Option<Document>>,
    in_object: Vec<bool>,
}

/// With what a row must hold, if it is a table.
pub type FileToRead<'a> = (&'a Path, Format, Wanted);

impl InputArgs {
    pub fn read(&self, program: &Program) -> Result<Inputs, Failure> {
        self.read_beside(program, None)
    }

    /// `other` is one more file that the flags may be meant for.
    pub fn read_beside<'a>(
        &'a self,
        program: &Program,
        other: Option<&FileToRead<'a>>,
    ) -> Result<Inputs, Failure> {
        let script = program.script();
        let words = self.assign(program)?;
        let from_stdin = words.iter().filter(|word| **word == Some("@-")).count()
            + usize::from(self.input.as_deref().is_some_and(files::is_stdin))
            + usize::from(other.is_some_and(|(path, ..)| files::is_stdin(path)));
        if from_stdin > 1 {
            return Err(Failure::usage("wrong-usage", "standard input can be read only once")
                .help("give all the inputs as one JSON object, with `--input -`"));
        }
        let file = |(word, input): (&Option<&'a str>, &Input)| {
            let (path, var) = (as_path((*word)?)?, &script[input.var]);
            let wanted = Wanted::input(&var.name, &var.shape, &script.types);
            Some((path, self.format_of(path).for_shape(&var.shape), wanted))
        };
        let opened: Vec<_> = words.iter().zip(&script.inputs).map(file).collect();
        words.iter().flatten().for_each(|word| warn_if_file(word, program));
        self.check_flags(opened.iter().flatten().chain(other).collect())?;
        let mut sources = Vec::new();
        for (word, file) in words.into_iter().zip(&opened) {
            sources.push(match (word, file) {
                (_, Some((path, format, wanted))) => Some(self.table.open(path, *format, wanted)?),
                (word, None) => word.map(|word| {
                    Document::word(
                        word.strip_prefix('@').filter(|it| !it.is_empty()).unwrap_or(word),
                    )
                }),
            });
        }
        if let Some(decimal) = self.table.decimal.filter(|_| other.is_none()) {
            give_decimal_to_words(&mut sources, decimal)?;
        }
        let text = self.input.as_deref().map(|path| self.table.read_text(path)).transpose()?;
        let keys = text.as_deref().map(keys_of).unwrap_or_default();
        let is_input = |key: &String| script.inputs.iter().any(|it| script[it.var].name == *key);
        let names = |key: &String, name: &str| {
            key == name || (!is_input(key) && loosely(key) == loosely(name))
        };
        let has_key = |it: &Input| keys.iter().any(|key| names(key, &script[it.var].name));
        let in_object = script.inputs.iter().map(has_key).collect();
        let object = self.input.as_deref().zip(text);
        let object = object.map(|(path, text)| Document::Json { file: files::name(path), text });
        Ok(Inputs { program: program.clone(), object, sources, in_object })
    }

    /// Each input's word: first those given by name, then the others in order.
    fn assign(&self, program: &Program) -> Result<Vec<Option<&str>>, Failure> {
        let script = program.script();
        let mut assigned = vec![None; script.inputs.len()];
        let mut unnamed = Vec::new();
        for word in &self.values {
            let named = as_named(word).and_then(|(name, value)| {
                Some((
                    script.inputs.iter().position(|it| script[it.var].name == name)?,
                    name,
                    value,
                ))
            });
            match named {
                Some((index, name, _)) if assigned[index].is_some() => {
                    return Err(Failure::usage(
                        "repeated-input",
                        format!("`{name}` is given twice"),
                    ));
                }
                Some((index, _, value)) => assigned[index] = Some(value),
                None => unnamed.push(word.as_str()),
            }
        }
        let mut free = assigned.iter_mut().zip(&script.inputs).filter(|(word, _)| word.is_none());
        for word in unnamed {
            let next = free.next();
            if let Some((name, _)) = as_named(word) {
                check_unknown_name(program, &name, word, next.as_ref().map(|(_, input)| *input))?;
            }
            let Some((slot, _)) = next else {
                let (file, takes) = (&program.sources().file(FileId(0)).name, script.inputs.len());
                let takes = terminal::count(takes, "input");
                let message = format!("{file} takes {takes}, so `{word}` is one too many");
                return Err(Failure::usage("too-many-inputs", message)
                    .note("a value with spaces in it needs quotes")
                    .help(usage::how_to_call(program)));
            };
            *slot = Some(word);
        }
        Ok(assigned)
    }

    /// `--from` tells what a file is where its name does not.
    pub fn format_of(&self, path: &Path) -> Format {
        match (Format::of(&files::name(path)), self.from) {
            (Format::Text, Some(Pasted::Csv)) => Format::Table(Dialect::Csv),
            (Format::Text, Some(Pasted::Tsv)) => Format::Table(Dialect::Tsv),
            (format, _) => format,
        }
    }

    fn check_flags(&self, mut files: Vec<&FileToRead>) -> Result<(), Failure> {
        files.retain(|(_, format, _)| matches!(format, Format::Table(_)));
        if self.from.is_some() && files.is_empty() {
            return Err(Failure::usage("wrong-usage", "`--from` needs a table to read")
                .help("write `@-` for the input that comes from standard input"));
        }
        self.table.check_use(&Vec::from_iter(files.iter().map(|(_, format, _)| *format)))?;
        let has_heading = |name: &str| {
            let mut texts = files.iter().filter_map(|(path, ..)| self.table.read_text(path).ok());
            texts.any(|text| sheet::has_heading(Records::of_text(&text), name))
        };
        let wanted: Vec<_> = files.iter().map(|(_, _, wanted)| wanted).collect();
        tables::check_columns(&self.table, &wanted, has_heading)
    }
}

/// The file that a word like `@games.txt` names. `@@` starts a value instead.
pub fn as_path(word: &str) -> Option<&Path> {
    word.strip_prefix('@').filter(|path| !path.is_empty() && !path.starts_with('@')).map(Path::new)
}

fn warn_if_file(word: &str, program: &Program) {
    let path = Path::new(word);
    if DATA_EXTENSIONS.contains(&&*files::extension(path)) && path.is_file() {
        let message = format!("`{word}` is taken as a value, not as the file of that name");
        let help = format!("to read the file, write `{}`", SHELL.word(&format!("@{word}")));
        report::emit(&[Diagnostic::warning("unread-file", message).help(help)], program.sources());
    }
}

/// `--decimal` describes the files. Only where there is none for it, it describes the words.
fn give_decimal_to_words(sources: &mut [Option<Document>], mark: Decimal) -> Result<(), Failure> {
    let is_described =
        |source: &Document| matches!(source, Document::Text { .. } | Document::Table { .. });
    let mut has_use = sources.iter().flatten().any(is_described);
    if !has_use {
        for source in sources.iter_mut().flatten() {
            if let Document::Word { decimal, .. } = source {
                (*decimal, has_use) = (Some(mark), true);
            }
        }
    }
    if has_use { Ok(()) } else { Err(tables::decimal_has_no_use()) }
}

fn keys_of(object: &str) -> Vec<String> {
    match Outline::of(object) {
        Ok(Outline::Object(members)) => {
            members.iter().map(|(key, _)| normalize(key).to_string()).collect()
        }
        _ => Vec::new(),
    }
}

/// The two sides of a word that has the form `NAME=VALUE`.
fn as_named(word: &str) -> Option<(String, &str)> {
    let (name, value) = word.split_once('=')?;
    is_name(name).then(|| (normalize(name).to_string(), value))
}

/// Decides on a word like `crit=2` that names no input: it is a mistake, unless it may be the value
/// of the `next` input.
fn check_unknown_name(
    program: &Program,
    name: &str,
    word: &str,
    next: Option<&Input>,
) -> Result<(), Failure> {
    let script = program.script();
    let hint = if script.params.iter().any(|param| script[param.var].name == name) {
        Some(format!("`{name}` is a param: write `--set {}`", SHELL.word(word)))
    } else if name == "seed" {
        Some(format!("write `--{word}`"))
    } else {
        let names = script.inputs.iter().map(|input| script[input.var].name.as_str());
        closest(name, names).map(|meant| format!("did you mean `{meant}`?"))
    };
    let reads_as = |input: &Input| {
        let index = script.inputs.iter().position(|other| other.var == input.var).unwrap_or(0);
        let mut runner = program.runner(Default::default());
        runner.clear();
        runner.set_input(index, &Data::Argument(word)).is_ok()
    };
    match (next, hint) {
        (Some(input), Some(hint)) if reads_as(input) => {
            let message = format!("`{word}` is taken as the value of `{}`", script[input.var].name);
            report::emit(
                &[Diagnostic::warning("unknown-input", message).help(hint)],
                program.sources(),
            );
            Ok(())
        }
        (Some(input), None) if reads_as(input) => Ok(()),
        (_, hint) => Err(Failure::usage("unknown-input", format!("there is no input `{name}`"))
            .help(hint.unwrap_or_else(|| usage::how_to_call(program)))),
    }
}

/// Adds to a refusal of a text that it may have been meant as a table.
fn explain(source: &Document, mut error: Error) -> Error {
    let Document::Text { file, text, .. } = source else { return error };
    let looks_like_table = !text.trim_start().starts_with(['[', '{'])
        && text.split_once(['\n', '\r']).is_some_and(|(first, _)| {
            first.contains([',', ';', '\t', '|']) && first.contains(char::is_alphabetic)
        });
    if error.kind == ErrorKind::Refused && looks_like_table {
        error.diagnostics[0]
            .notes
            .push(format!("{file} is read as text; for a table, add `--from csv` or `--from tsv`"));
    }
    error
}

impl Inputs {
    pub fn is_given(&self, index: usize) -> bool {
        self.sources[index].is_some() || self.in_object[index]
    }

    /// Sets the inputs that were given. A word wins over `--input`.
    pub fn set(&self, runner: &mut Runner) -> Result<(), Error> {
        if let Some(object) = &self.object {
            object.with_data(|data| runner.set_inputs(data))?;
        }
        for (index, source) in self.sources.iter().enumerate() {
            if let Some(source) = source {
                let read = source.with_data(|data| runner.set_input(index, data));
                read.map_err(|error| explain(source, error))?;
            }
        }
        Ok(())
    }

    /// Clears the runner first.
    pub fn apply(&self, runner: &mut Runner) -> Result<(), Failure> {
        runner.clear();
        Ok(self.set(runner)?)
    }

    /// Like `apply`, for a run that needs every input. It prints the warnings about them.
    pub fn apply_all(&self, runner: &mut Runner) -> Result<(), Failure> {
        self.apply(runner)?;
        let (warnings, sources) = runner.take_warnings();
        report::emit(&warnings, &sources);
        let script = self.program.script();
        let is_missing = |(index, input): &(usize, &Input)| {
            !self.is_given(*index) && input.default.is_none() && !script[input.var].ty.is_optional()
        };
        let missing: Vec<String> = (script.inputs.iter().enumerate().filter(is_missing))
            .map(|(_, input)| format!("`{}`", script[input.var].name))
            .collect();
        let message = match missing.split_last() {
            None => return Ok(()),
            Some((only, [])) => format!("the input {only} is missing"),
            Some((last, rest)) => format!("the inputs {} and {last} are missing", rest.join(", ")),
        };
        Err(Failure::usage("missing-input", message).help(usage::how_to_call(&self.program)))
    }
}
