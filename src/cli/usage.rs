//! Says how one particular script is called.

use houserules::internals::check::tree::{Expectation, Input, Script, Test};
use houserules::internals::data::Outline;
use houserules::internals::engine::Program;
use houserules::internals::source::FileId;
use houserules::internals::types::{Shape, Type, Value};

use super::shell::SHELL;
use super::terminal;

/// A longer example would not be read, and could not be copied whole.
const MAX_EXAMPLE_COLUMNS: usize = 200;

/// The command's form, a line about each input, and an example from the script's own tests.
pub fn how_to_call(program: &Program) -> String {
    let script = program.script();
    let command = format!("houserules run {}", SHELL.word(&program.sources().file(FileId(0)).name));
    let name = |input: &Input| script[input.var].name.to_uppercase();
    let mut text = format!("it is called like this\n  {command}");
    for input in &script.inputs {
        let is_needed = input.default.is_none() && !script[input.var].ty.is_optional();
        text +=
            &if is_needed { format!(" {}", name(input)) } else { format!(" [{}]", name(input)) };
    }
    let width = script.inputs.iter().map(|input| terminal::width(&name(input))).max().unwrap_or(0);
    for input in &script.inputs {
        let var = &script[input.var];
        text += &format!(
            "\n    {}  {}",
            terminal::pad(&name(input), width),
            script.types.shape_name(&var.shape)
        );
        text.extend(form_of(script, &var.shape).map(|form| format!(", {form}")));
        if let Some(default) = &input.default {
            text += &format!(" = {}", program.sources().text(default.span));
        }
        text.extend(
            var.doc.as_deref().and_then(|doc| doc.lines().next()).map(|doc| format!("  # {doc}")),
        );
    }
    let mut examples = script.tests.iter().filter_map(example);
    if let Some(words) = examples.find(|words| terminal::width(words) <= MAX_EXAMPLE_COLUMNS) {
        text += &format!("\nfor example\n  {command} {words}");
    }
    text
}

/// How the record or enum at the heart of a type is written.
fn form_of(script: &Script, shape: &Shape) -> Option<String> {
    match shape {
        Shape::List(item, _) | Shape::Set(item) => Some(format!("each {}", form_of(script, item)?)),
        Shape::Optional(inner) => form_of(script, inner),
        Shape::Record(id) => {
            let record = &script.types[*id];
            let Some(notation) = record.notations.first() else {
                let fields = record.fields.iter().filter(|field| !field.is_state);
                let names: Vec<&str> = fields.map(|field| field.name.as_str()).collect();
                return Some(format!("written [{}]", names.join(", ")));
            };
            Some(format!("written {}", notation.outline(&record.fields).replace('\n', "\\n")))
        }
        Shape::Enum(id) if script.types[*id].is_plain() => {
            let variants = 0..script.types[*id].variants.len();
            let value = |ordinal| Value::Variant(ordinal, Vec::new());
            let names: Vec<String> =
                variants.map(|it| script.types.show(&value(it), &Type::Enum(*id))).collect();
            Some(format!("one of {}", names.join(" | ")))
        }
        _ => None,
    }
}

/// A passing test's inputs, as words for a shell.
fn example(test: &Test) -> Option<String> {
    if test.inputs.is_empty()
        || !test.files.is_empty()
        || matches!(test.expect, Expectation::Error { .. })
    {
        return None;
    }
    let words = test.inputs.iter().map(|span| {
        let word = match Outline::of(test.json(*span)).ok()? {
            Outline::Text(text) if text.starts_with('@') => format!("@{text}"),
            Outline::Text(text) if text.contains(terminal::is_unsafe) => return None,
            Outline::Text(text) => text,
            Outline::Word("null") => return None,
            _ => test.json(*span).lines().map(str::trim).collect::<Vec<_>>().join(" "),
        };
        Some(SHELL.word(&word).into_owned())
    });
    Some(words.collect::<Option<Vec<_>>>()?.join(" "))
}
