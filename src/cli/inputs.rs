//! A script's inputs as the command line gives them: in order, by name, or from files.

use std::path::{Path, PathBuf};

use houserules::internals::check::tree::Input;
use houserules::internals::data::{Data, Decimal, Outline, Table};
use houserules::internals::engine::{Program, Runner};
use houserules::internals::source::{Diagnostic, FileId, closest};
use houserules::internals::syntax::words::{is_name, normalize};
use houserules::internals::types::Type;

use super::failure::{Exit, Failure};
use super::sheet::{self, Records, Wanted};
use super::shell::SHELL;
use super::tables::{self, TableFlags};
use super::{files, report, terminal, usage, words};

/// The endings of files that hold data, and that no value is likely to have.
const DATA_EXTENSIONS: [&str; 6] = ["csv", "tsv", "json", "jsonl", "ndjson", "txt"];

#[derive(clap::Args, Clone, Debug, Default)]
pub struct InputArgs {
    /// The inputs in declared order, or as NAME=VALUE. @path reads a file (in PowerShell, '@path'), @- standard input
    #[arg(value_name = "VALUE", value_parser = words::value)]
    pub values: Vec<String>,

    /// A JSON object that holds the inputs by name; - is standard input
    #[arg(long, value_name = "FILE")]
    pub input: Option<PathBuf>,

    #[command(flatten)]
    pub table: TableFlags,
}

/// One input's text, and how to read it.
enum Source {
    Word { text: String, decimal: Option<Decimal> },
    Json { file: String, text: String },
    JsonLines { file: String, text: String },
    Text { file: String, text: String, decimal: Option<Decimal> },
    Table { file: String, table: Table },
}

/// Everything that was given, read into memory, so that it can be run any number of times.
pub struct Inputs {
    program: Program,
    /// From `--input`.
    object: Option<Source>,
    /// By input.
    sources: Vec<Option<Source>>,
    in_object: Vec<bool>,
}

impl InputArgs {
    pub fn read(&self, program: &Program) -> Result<Inputs, Failure> {
        let script = program.script();
        let words = self.assign(program)?;
        let from_stdin = words.iter().filter(|word| **word == Some("@-")).count()
            + usize::from(self.input.as_deref().is_some_and(files::is_stdin));
        if from_stdin > 1 {
            return Err(Failure::usage("wrong-usage", "standard input can be read only once")
                .help("give all the inputs as one JSON object, with `--input -`"));
        }
        let mut sources = Vec::new();
        let table = |(word, input): (&Option<&str>, &Input)| {
            let var = &script[input.var];
            let extension = files::extension(as_path((*word)?)?);
            (matches!(&*extension, "csv" | "tsv") && *var.ty.present() != Type::Text)
                .then(|| Wanted::input(&var.name, &var.shape, &script.types))
        };
        let wanted: Vec<_> = words.iter().zip(&script.inputs).map(table).collect();
        let has_heading = |name: &str| {
            let tables = words.iter().zip(&wanted).filter(|(_, wanted)| wanted.is_some());
            let paths = tables.filter_map(|(word, _)| as_path((*word)?));
            let mut texts = paths.filter_map(|path| self.table.read_text(path).ok());
            texts.any(|text| sheet::has_heading(Records::of_text(&text), name))
        };
        words.iter().flatten().for_each(|word| warn_if_file(word, program));
        let all_wanted: Vec<_> = wanted.iter().flatten().collect();
        tables::check_columns(&self.table, &all_wanted, has_heading)?;
        for (word, wanted) in words.into_iter().zip(&wanted) {
            sources.push(word.map(|word| self.source(word, wanted.as_ref())).transpose()?);
        }
        if let Some(decimal) = self.table.decimal {
            give_decimal_to_words(&mut sources, decimal)?;
        }
        let text = self.input.as_deref().map(|path| self.table.read_text(path)).transpose()?;
        let keys = text.as_deref().map(keys_of).unwrap_or_default();
        let in_object =
            script.inputs.iter().map(|it| keys.contains(&script[it.var].name)).collect();
        let object = self.input.as_deref().zip(text);
        let object = object.map(|(path, text)| Source::Json { file: files::name(path), text });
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

    /// `wanted` is what a row must hold, if the word names a table.
    fn source(&self, word: &str, wanted: Option<&Wanted>) -> Result<Source, Failure> {
        let Some(path) = as_path(word) else {
            let escaped = word.strip_prefix('@').filter(|rest| !rest.is_empty());
            return Ok(Source::Word { text: escaped.unwrap_or(word).into(), decimal: None });
        };
        let file = files::name(path);
        if let Some(wanted) = wanted {
            return Ok(Source::Table { file, table: self.table.read_table(path, wanted)? });
        }
        let mut text = self.table.read_text(path)?;
        Ok(match files::extension(path).as_str() {
            "json" => Source::Json { file, text },
            "jsonl" | "ndjson" => Source::JsonLines { file, text },
            _ => {
                // The line end that closes a file is no part of its last line.
                let line = text.strip_suffix('\n').unwrap_or(&text);
                text.truncate(line.strip_suffix('\r').unwrap_or(line).len());
                Source::Text { file, text, decimal: self.table.decimal }
            }
        })
    }
}

/// The file that a word like `@games.txt` names. `@@` starts a value instead.
fn as_path(word: &str) -> Option<&Path> {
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
fn give_decimal_to_words(sources: &mut [Option<Source>], mark: Decimal) -> Result<(), Failure> {
    let is_described =
        |source: &Source| matches!(source, Source::Text { .. } | Source::Table { .. });
    let mut has_use = sources.iter().flatten().any(is_described);
    if !has_use {
        for source in sources.iter_mut().flatten() {
            if let Source::Word { decimal, .. } = source {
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

impl Source {
    fn with_data<T>(&self, read: impl FnOnce(&Data) -> T) -> T {
        match self {
            Self::Word { text, decimal } => read(&Data::argument(text, *decimal)),
            Self::Json { file, text } => read(&Data::File(file, &Data::Json(text))),
            Self::JsonLines { file, text } => read(&Data::File(file, &Data::JsonLines(text))),
            Self::Text { file, text, decimal } => {
                read(&Data::File(file, &Data::argument(text, *decimal)))
            }
            Self::Table { file, table } => read(&Data::File(file, &Data::Table(table))),
        }
    }

    /// Adds to a refusal of a text that it may have been meant as a table.
    fn explain(&self, failure: Failure) -> Failure {
        let Self::Text { file, text, .. } = self else { return failure };
        let looks_like_table = !text.trim_start().starts_with(['[', '{'])
            && text.split_once(['\n', '\r']).is_some_and(|(first, _)| {
                first.contains([',', ';', '\t', '|']) && first.contains(char::is_alphabetic)
            });
        if failure.exit != Exit::Refused || !looks_like_table {
            return failure;
        }
        failure.note(format!(
            "{file} is read as text; for a table, save it as a .csv file and write `@FILE.csv`"
        ))
    }
}

impl Inputs {
    pub fn is_given(&self, index: usize) -> bool {
        self.sources[index].is_some() || self.in_object[index]
    }

    /// Clears the runner, and sets the inputs that were given. A word wins over `--input`.
    pub fn apply(&self, runner: &mut Runner) -> Result<(), Failure> {
        runner.clear();
        if let Some(object) = &self.object {
            object.with_data(|data| runner.set_inputs(data))?;
        }
        for (index, source) in self.sources.iter().enumerate() {
            if let Some(source) = source {
                let read = source.with_data(|data| runner.set_input(index, data));
                read.map_err(|error| source.explain(error.into()))?;
            }
        }
        Ok(())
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
