//! What is typed into the page's fields. Each is read as a word of the command line is.

use std::collections::BTreeMap;

use houserules::scripts::{Kind, Loader, Written};
use houserules::sheets::Format;
use houserules::{Arguments, Declaration, Error, Inputs, Problem, Rules, Source};

use crate::files::Files;
use crate::problems::{InputProblem, Main};
use crate::runner;

/// Enough to read what fits in a field.
const STEPS_TO_READ: u64 = 50_000_000;

/// By input name.
pub type Texts = BTreeMap<String, String>;

#[derive(Default)]
pub struct Fields {
    pub texts: Texts,
    /// For a field that names one, as `@season.csv` does.
    pub files: Files,
}

impl Fields {
    /// A blank field is an input that is not given, unless only the empty text can be meant.
    fn source(&self, input: &Declaration) -> Result<Option<Source>, Box<Problem>> {
        let text = self.texts.get(&input.name).map_or("", String::as_str);
        let is_text = (input.form.kind, input.form.depth) == (Kind::Text, 0);
        if text.trim().is_empty() && !(is_text && input.required && !input.optional) {
            return Ok(None);
        }
        // A notation may start with `@` too, so only what looks like a file's name is one.
        let is_named = |path: &&str| Format::of(path) != Format::Text || path.ends_with(".txt");
        let Some(path) = text.trim().strip_prefix('@').filter(is_named) else {
            return Ok(Some(text.into()));
        };
        self.files.load_data("", path).map(|file| Some(Source::File(file))).map_err(|why| {
            let mut missing =
                Problem::error("unreadable-file", format!("cannot read `{path}`: {why}"));
            missing.help = Some("drop the file on this page".into());
            missing.into()
        })
    }

    /// The page asks for this only where `problems` finds no error.
    pub fn read(&self, rules: &Rules) -> Result<Inputs, Error> {
        let mut arguments = Arguments::default();
        let given = |input: Declaration| Some((input.name.clone(), self.source(&input).ok()??));
        arguments.values = rules.inputs().into_iter().filter_map(given).collect();
        arguments.is_complete = true;
        rules.read(arguments)
    }

    /// What is wrong with each field.
    pub fn problems(&self, rules: &Rules, main: &Main) -> Vec<InputProblem> {
        let of_input = |input: Declaration| {
            let all = self.check(rules, &input).unwrap_or_else(|error| vec![*error]);
            all.into_iter().map(move |problem| main.input_problem(&input.name, &problem))
        };
        rules.inputs().into_iter().flat_map(of_input).collect()
    }

    /// It gives the warnings.
    fn check(&self, rules: &Rules, input: &Declaration) -> Result<Vec<Problem>, Box<Problem>> {
        let (mut arguments, mut runner) = (Arguments::default(), runner(rules, STEPS_TO_READ));
        arguments.values.extend(self.source(input)?.map(|it| (input.name.clone(), it)));
        let first = |error: Error| Box::new(error.problems()[0].clone());
        let inputs = rules.read(arguments).map_err(first)?;
        runner.value_of(&inputs, &input.name).map_err(first)?;
        Ok([inputs.warnings(), runner.warnings()].concat())
    }
}

/// What to type into an input's field to give it this.
pub fn field_text(value: &Written) -> String {
    match value {
        Written::Word(word) => word.clone(),
        Written::File(name) => format!("@{name}"),
        _ => String::new(),
    }
}
