//! What is typed into the page's fields. Each is read as a word of the command line is.

use std::collections::BTreeMap;

use houserules::internals::analysis::json::{Object, array};
use houserules::internals::check::Loader;
use houserules::internals::data::{Data, Format, Outline};
use houserules::internals::engine::{Error, ErrorKind, Program, Runner};
use houserules::internals::source::Diagnostic;
use houserules::internals::types::{Type, Value};

use crate::files::Files;
use crate::{options, problems};

/// Enough to read what fits in a field.
const STEPS_TO_READ: u64 = 50_000_000;

#[derive(Default)]
pub struct Fields {
    /// By input name.
    pub texts: BTreeMap<String, String>,
    /// For a field that names one, as `@season.csv` does.
    pub files: Files,
}

impl Fields {
    /// A blank field is an input that is not given, unless only the empty text can be meant.
    fn text(&self, program: &Program, index: usize) -> Option<&str> {
        let input = &program.script().inputs[index];
        let var = &program.script()[input.var];
        let text = self.texts.get(&var.name).map_or("", String::as_str);
        let is_text = var.ty == Type::Text && input.default.is_none();
        (is_text || !text.trim().is_empty()).then_some(text)
    }

    /// It tells what was doubtful in a file.
    fn give(&self, runner: &mut Runner, index: usize) -> Result<Vec<Diagnostic>, Error> {
        let (program, mut doubts) = (runner.program().clone(), Vec::new());
        let Some(text) = self.text(&program, index) else { return Ok(doubts) };
        let var = &program.script()[program.script().inputs[index].var];
        // A notation may start with `@` too, so only what looks like a file's name is one.
        let is_named = |path: &&str| Format::of(path) != Format::Text || path.ends_with(".txt");
        let Some(path) = text.trim().strip_prefix('@').filter(is_named) else {
            return runner.set_input(index, &Data::Argument(text)).map(|()| doubts);
        };
        let file = self.files.load_data("", path).map_err(|why| {
            let missing =
                Diagnostic::error("unreadable-file", format!("cannot read `{path}`: {why}"));
            let missing = missing.help("drop the file on this page");
            Error::new(ErrorKind::Refused, vec![missing], program.sources().clone())
        })?;
        program.open(file, var, &mut doubts)?.with_data(|data| runner.set_input(index, data))?;
        Ok(doubts)
    }

    pub fn give_all(&self, runner: &mut Runner) -> Result<(), Error> {
        runner.clear();
        (0..runner.program().script().inputs.len())
            .try_for_each(|index| self.give(runner, index).map(drop))
    }

    /// By input, with the defaults of those that are blank.
    pub fn values(&self, program: &Program) -> Result<Vec<Option<Value>>, Error> {
        let mut runner = program.runner(options(STEPS_TO_READ));
        self.give_all(&mut runner)?;
        let inputs = 0..program.script().inputs.len();
        inputs.map(|index| runner.input_value(index).map(Some)).collect()
    }

    /// What is wrong with each field.
    pub fn report(&self, program: &Program) -> String {
        let (script, mut runner) = (program.script(), program.runner(options(STEPS_TO_READ)));
        let mut found = Vec::new();
        for (index, input) in script.inputs.iter().enumerate() {
            let name = &script[input.var].name;
            runner.clear();
            let given = self.give(&mut runner, index);
            match given.and_then(|doubts| runner.input_value(index).map(|_| doubts)) {
                Err(error) => found.push(problems::of_input(name, error.first(), &error.sources)),
                Ok(doubts) => {
                    let (warnings, sources) = runner.take_warnings();
                    let all = doubts.iter().chain(&warnings);
                    found.extend(all.map(|it| problems::of_input(name, it, &sources)));
                }
            }
        }
        array(found)
    }
}

/// What to type into an input's field to give it this JSON.
fn field_text(json: &str) -> String {
    match Outline::of(json.trim()) {
        Ok(Outline::Word("null")) => String::new(),
        Ok(Outline::Text(text)) => text,
        _ => json.trim().lines().map(str::trim).collect::<Vec<_>>().join(" "),
    }
}

/// Inputs that are given in order as JSON, as the texts of their fields. The rest are blank.
pub fn field_texts(program: &Program, given: &[impl AsRef<str>]) -> Object {
    let script = program.script();
    script.inputs.iter().enumerate().fold(Object::new(), |all, (index, input)| {
        let text = given.get(index).map(|json| field_text(json.as_ref()));
        all.text(&script[input.var].name, &text.unwrap_or_default())
    })
}
