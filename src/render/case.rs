//! A case that a search found: its inputs, and a `test` line that keeps it.

use crate::analysis::search::{Example, Luck};
use crate::data::Data;
use crate::engine::Program;
use crate::source::{Help, Setting, Wording};
use crate::text::json;
use crate::types::Type;

/// One `name = value` line for each input, and the draws if no seed gives them.
pub fn inputs(example: &Example, program: &Program) -> String {
    let script = program.script();
    let lines = script.inputs.iter().zip(example.values(program));
    let mut text: String = lines
        .map(|(input, json)| format!("  {} = {}\n", script[input.var].name, json::safe(json)))
        .collect();
    if let Luck::Draws(answers) = &example.luck {
        text += &format!(
            "  the draws, each counted from 0: {} (too rare to find a seed for)\n",
            json::array(answers)
        );
    }
    text
}

/// `params` are the words that were set, and `expected` is JSON.
pub fn test_line<'a>(
    program: &Program,
    example: &Example,
    params: impl Iterator<Item = (&'a String, &'a String)>,
    seed: Option<u64>,
    expected: &str,
) -> String {
    let params = params.map(|(name, word)| format!("{name} = {}", as_json(program, name, word)));
    let settings = Vec::from_iter(params.chain(seed.map(|seed| format!("seed = {seed}"))));
    let parts = [
        Some("test \"found by verify\":".into()),
        (!example.inputs.is_empty()).then(|| example.values(program).join(", ")),
        (!settings.is_empty()).then(|| format!("with {}", settings.join(", "))),
        (!example.moves.0.is_empty()).then(|| format!("playing {}", example.moves.to_json())),
        Some(format!("=> {expected}")),
    ];
    json::safe(Vec::from_iter(parts.into_iter().flatten()).join(" "))
}

/// The JSON for a param. A word that looks like JSON may have been a text or a notation.
fn as_json(program: &Program, param: &str, word: &str) -> String {
    let script = program.script();
    let mut params = script.params.iter().map(|it| &script[it.var]);
    let is_text = params.any(|it| it.name == param && it.ty == Type::Text);
    if !is_text && program.with_params(&[(param.into(), Data::Json(word))]).is_ok() {
        word.lines().collect::<Vec<_>>().join(" ")
    } else {
        json::string(word)
    }
}

/// To follow a note on the runs that reached one.
pub fn how_to_raise_limits(wording: Wording) -> String {
    let named =
        Help::from("; ").setting(Setting::MaxSteps).then(" and ").setting(Setting::MaxMemory);
    named.then(" raise them").otherwise("").worded(wording)
}
