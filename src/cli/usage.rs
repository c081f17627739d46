//! Says how one particular script is called.

use houserules::scripts::{Example, Form, Kind, Written};
use houserules::{Declaration, Rules};

use super::script;
use super::shell::SHELL;
use crate::text;

/// A longer example would not be read, and could not be copied whole.
const MAX_EXAMPLE_COLUMNS: usize = 200;

/// The command's form, a line about each input, and an example from the script's own tests.
pub fn how_to_call(rules: &Rules) -> String {
    let (command, inputs) =
        (format!("houserules run {}", SHELL.word(script::name(rules))), rules.inputs());
    let name = |input: &Declaration| input.name.to_uppercase();
    let mut text = format!("it is called like this\n  {command}");
    for input in &inputs {
        let is_needed = input.required && !input.optional;
        text +=
            &if is_needed { format!(" {}", name(input)) } else { format!(" [{}]", name(input)) };
    }
    let width = inputs.iter().map(|input| text::width(&name(input))).max().unwrap_or(0);
    for input in &inputs {
        text += &format!("\n    {}  {}", text::pad(&name(input), width), input.type_name);
        text.extend(in_words(&input.form).map(|form| format!(", {form}")));
        text.extend(input.default.iter().map(|default| format!(" = {}", default.text())));
        let doc = input.doc.as_deref().and_then(|doc| doc.lines().next());
        text.extend(doc.map(|doc| format!("  # {doc}")));
    }
    let mut examples = rules.examples().into_iter().filter_map(words);
    if let Some(words) = examples.find(|words| text::width(words) <= MAX_EXAMPLE_COLUMNS) {
        text += &format!("\nfor example\n  {command} {words}");
    }
    text
}

/// How the record or enum at the heart of a type is written.
fn in_words(form: &Form) -> Option<String> {
    let heart = match &form.outline {
        Some(outline) => format!("written {}", outline.replace('\n', "\\n")),
        None if form.choices.is_empty() || form.kind == Kind::Bool => return None,
        None => format!("one of {}", form.choices.join(" | ")),
    };
    Some("each ".repeat(form.depth) + &heart)
}

/// For a shell.
fn words(example: Example) -> Option<String> {
    let words = example.inputs.into_iter().map(|input| match input {
        Written::Word(word) if !word.contains(text::is_unsafe) => {
            Some(SHELL.word(&super::inputs::escaped(&word)).into_owned())
        }
        _ => None,
    });
    Some(words.collect::<Option<Vec<_>>>()?.join(" "))
}
