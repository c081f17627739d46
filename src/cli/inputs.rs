//! A script's inputs as the command line gives them: in order, by name, or from files.

use std::path::{Path, PathBuf};

use houserules::scripts::as_name;
use houserules::sheets::Format;
use houserules::{Arguments, Declaration, Error, Inputs, Problem, Rules, Source};

use super::failure::Failure;
use super::shell::SHELL;
use super::tables::TableFlags;
use super::{files, report, script, usage, words};
use crate::text::{self, closest};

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

impl InputArgs {
    /// Reads the files, and prints the warnings about them. `each` is one more, of rows.
    pub fn read(&self, rules: &Rules, each: Option<&Path>) -> Result<Inputs, Failure> {
        let declared = rules.inputs();
        let words = self.assign(rules, &declared)?;
        let from_stdin = words.iter().filter(|word| **word == Some("@-")).count()
            + usize::from(self.input.as_deref().is_some_and(files::is_stdin))
            + usize::from(each.is_some_and(files::is_stdin));
        if from_stdin > 1 {
            return Err(Failure::usage("wrong-usage", "standard input can be read only once")
                .help("give all the inputs as one JSON object, with `--input -`"));
        }
        let mut arguments = Arguments::default();
        for (word, input) in words.into_iter().zip(declared) {
            let Some(word) = word else { continue };
            warn_if_file(word);
            let source = match as_path(word) {
                Some(path) => Source::File(self.table.read_file(path)?),
                None => word.strip_prefix('@').filter(|it| !it.is_empty()).unwrap_or(word).into(),
            };
            arguments.values.push((input.name, source));
        }
        arguments.object =
            self.input.as_deref().map(|path| self.table.read_text(path)).transpose()?;
        arguments.each = each.map(|path| self.table.read_file(path)).transpose()?;
        let format = self.from.map(|it| if it == Pasted::Csv { Format::Csv } else { Format::Tsv });
        arguments.hints = Some(self.table.hints(format));
        let inputs = rules.read(arguments)?;
        report::warn(inputs.warnings());
        Ok(inputs)
    }

    /// Each input's word: first those given by name, then the others in order.
    fn assign(
        &self,
        rules: &Rules,
        declared: &[Declaration],
    ) -> Result<Vec<Option<&str>>, Failure> {
        let mut assigned = vec![None; declared.len()];
        let mut unnamed = Vec::new();
        for word in &self.values {
            let named = as_named(word).and_then(|(name, value)| {
                Some((declared.iter().position(|it| it.name == name)?, name, value))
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
        let mut free = assigned.iter_mut().zip(declared).filter(|(word, _)| word.is_none());
        for word in unnamed {
            let next = free.next();
            if let Some((name, _)) = as_named(word) {
                check_unknown_name(rules, &name, word, next.as_ref().map(|(_, input)| *input))?;
            }
            let Some((slot, _)) = next else {
                let (file, takes) = (script::name(rules), declared.len());
                let takes = text::count(takes, "input");
                let message = format!("{file} takes {takes}, so `{word}` is one too many");
                return Err(Failure::usage("too-many-inputs", message)
                    .note("a value with spaces in it needs quotes")
                    .help(usage::how_to_call(rules)));
            };
            *slot = Some(word);
        }
        Ok(assigned)
    }
}

/// The file that a word like `@games.txt` names. `@@` starts a value instead.
pub fn as_path(word: &str) -> Option<&Path> {
    word.strip_prefix('@').filter(|path| !path.is_empty() && !path.starts_with('@')).map(Path::new)
}

/// A value as the word that gives it.
pub fn escaped(value: &str) -> String {
    if value.starts_with('@') { format!("@{value}") } else { value.into() }
}

fn warn(code: &'static str, message: String, help: String) {
    let mut warning = Problem::warning(code, message);
    warning.help = Some(help);
    report::warn(&[warning]);
}

fn warn_if_file(word: &str) {
    let path = Path::new(word);
    if DATA_EXTENSIONS.contains(&&*files::extension(path)) && path.is_file() {
        let message = format!("`{word}` is taken as a value, not as the file of that name");
        let help = format!("to read the file, write `{}`", SHELL.word(&format!("@{word}")));
        warn("unread-file", message, help);
    }
}

/// The two sides of a word that has the form `NAME=VALUE`.
fn as_named(word: &str) -> Option<(String, &str)> {
    let (name, value) = word.split_once('=')?;
    Some((as_name(name)?, value))
}

/// Decides on a word like `crit=2` that names no input: it is a mistake, unless it may be the value
/// of the `next` input.
fn check_unknown_name(
    rules: &Rules,
    name: &str,
    word: &str,
    next: Option<&Declaration>,
) -> Result<(), Failure> {
    let hint = if rules.params().iter().any(|param| param.name == name) {
        Some(format!("`{name}` is a param: write `--set {}`", SHELL.word(word)))
    } else if name == "seed" {
        Some(format!("write `--{word}`"))
    } else {
        let inputs = rules.inputs();
        let names = inputs.iter().map(|input| input.name.as_str());
        closest(name, names).map(|meant| format!("did you mean `{meant}`?"))
    };
    let reads_as = |input: &Declaration| {
        let inputs = rules.read(Arguments::default().with(&input.name, word));
        inputs.and_then(|inputs| rules.runner().value_of(&inputs, &input.name)).is_ok()
    };
    match (next, hint) {
        (Some(input), Some(hint)) if reads_as(input) => {
            let message = format!("`{word}` is taken as the value of `{}`", input.name);
            warn("unknown-input", message, hint);
            Ok(())
        }
        (Some(input), None) if reads_as(input) => Ok(()),
        (_, hint) => Err(Failure::usage("unknown-input", format!("there is no input `{name}`"))
            .help(hint.unwrap_or_else(|| usage::how_to_call(rules)))),
    }
}

/// For an error of a call that needs every input.
pub fn failure(rules: &Rules, error: Error) -> Failure {
    match error.code() {
        "missing-input" => Failure::from(error).help(usage::how_to_call(rules)),
        _ => error.into(),
    }
}
