//! What is typed into the page's fields. Each is read as a word of the command line is.

use std::collections::BTreeMap;

use houserules::internals::analysis::json::{Object, array, string};
use houserules::internals::data::Data;
use houserules::internals::engine::{Entry, Error, Pause, Program, Runner};
use houserules::internals::types::{Type, Value};

use crate::{options, problems};

/// Enough to read what fits in a field, and to come to a script's first draw.
const STEPS_TO_READ: u64 = 50_000_000;

/// By input name.
#[derive(Default)]
pub struct Fields(pub BTreeMap<String, String>);

impl Fields {
    /// A blank field is an input that is not given, unless only the empty text can be meant.
    fn text(&self, program: &Program, index: usize) -> Option<&str> {
        let input = &program.script().inputs[index];
        let var = &program.script()[input.var];
        let text = self.0.get(&var.name).map_or("", String::as_str);
        let is_text = var.ty == Type::Text && input.default.is_none();
        (is_text || !text.trim().is_empty()).then_some(text)
    }

    fn give(&self, runner: &mut Runner, index: usize) -> Result<(), Error> {
        let text = self.text(runner.program(), index);
        text.map_or(Ok(()), |text| runner.set_input(index, &Data::Argument(text)))
    }

    pub fn give_all(&self, runner: &mut Runner) -> Result<(), Error> {
        runner.clear();
        (0..runner.program().script().inputs.len()).try_for_each(|index| self.give(runner, index))
    }

    /// By input, with the defaults of those that are blank.
    pub fn values(&self, program: &Program) -> Result<Vec<Option<Value>>, Error> {
        let mut runner = program.runner(options(STEPS_TO_READ));
        self.give_all(&mut runner)?;
        let inputs = 0..program.script().inputs.len();
        inputs.map(|index| runner.input_value(index).map(Some)).collect()
    }

    /// What is wrong with each field, and all of them as the JSON object that the binding takes.
    pub fn report(&self, program: &Program) -> String {
        let (script, mut runner) = (program.script(), program.runner(options(STEPS_TO_READ)));
        let (mut object, mut found) = (Object::new(), Vec::new());
        for (index, input) in script.inputs.iter().enumerate() {
            let var = &script[input.var];
            runner.clear();
            if let Err(error) =
                self.give(&mut runner, index).and_then(|()| runner.input_value(index))
            {
                found.push(problems::of_input(&var.name, error.first(), &error.sources));
                continue;
            }
            let (warnings, sources) = runner.take_warnings();
            found.extend(warnings.iter().map(|it| problems::of_input(&var.name, it, &sources)));
            let Some(text) = self.text(program, index) else { continue };
            let is_json = *var.ty.present() != Type::Text
                && text.trim_start().starts_with(['[', '{'])
                && runner.set_input(index, &Data::Json(text)).is_ok();
            object = if is_json {
                object.raw(&var.name, text)
            } else if runner.set_input(index, &Data::Notation(text)).is_ok() {
                object.text(&var.name, text)
            } else {
                // It was read, and as neither of those, so it is the word for `none`.
                object.raw(&var.name, "null")
            };
        }
        let start = self.give_all(&mut runner).and_then(|()| runner.start(Entry::Run));
        Object::new()
            .raw("json", string(&object.to_string()))
            .raw("problems", array(found))
            .raw("hasChance", matches!(start, Ok(Pause::Draw(_))))
            .to_string()
    }
}

/// What to type into an input's field to give it this JSON.
pub fn field_text(program: &Program, index: usize, json: &str) -> String {
    let (script, json) = (program.script(), json.trim());
    if json == "null" {
        return String::new();
    }
    if !json.starts_with('"') {
        return json.lines().map(str::trim).collect::<Vec<_>>().join(" ");
    }
    let bare = &json[1..json.len() - 1];
    if !bare.contains('\\') {
        return bare.to_owned();
    }
    let mut runner = program.runner(options(STEPS_TO_READ));
    match runner.set_input(index, &Data::Json(json)).and_then(|()| runner.input_value(index)) {
        Ok(value) => script.types.show(&value, &script[script.inputs[index].var].ty),
        Err(_) => bare.to_owned(),
    }
}

/// Inputs that are given in order as JSON, as the texts of their fields. The rest are blank.
pub fn field_texts(program: &Program, given: &[impl AsRef<str>]) -> Object {
    let script = program.script();
    script.inputs.iter().enumerate().fold(Object::new(), |all, (index, input)| {
        let text = given.get(index).map(|json| field_text(program, index, json.as_ref()));
        all.text(&script[input.var].name, &text.unwrap_or_default())
    })
}
