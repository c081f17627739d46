//! Writes a case that a search found as a command that repeats it, and as a `test` line.

use std::collections::BTreeMap;
use std::path::Path;

use houserules::internals::analysis::search::{Example, Luck};
use houserules::internals::data::Data;
use houserules::internals::engine::Program;
use houserules::internals::syntax::words::normalize;
use houserules::internals::types::Type;

use super::flags::{EngineName, RunFlags};
use super::shell::SHELL;
use super::{files, json, terminal};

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

/// `settings` are those beside `flags.set`.
pub fn command(
    file: &Path,
    program: &Program,
    example: &Example,
    flags: &RunFlags,
    settings: &[(String, String)],
) -> String {
    let script = program.script();
    let seed = example.telling_seed(program, &flags.options());
    let moves = match example.moves.0.is_empty() {
        true => String::new(),
        false => format!(" --moves {}", SHELL.word(&json::ascii(example.moves.to_json()))),
    };
    let values = example.words(program);
    let Some(values) = values.filter(|all| !all.iter().any(|it| it.contains(terminal::is_unsafe)))
    else {
        return command_on_json(file, example.to_json(program), seed, flags, settings) + &moves;
    };
    let words = script.inputs.iter().zip(values).map(|(input, value)| {
        let escape = if value.starts_with('@') { "@" } else { "" };
        format!("{}={escape}{value}", script[input.var].name)
    });
    run(file, words.collect(), seed, flags, settings) + &moves
}

/// Like `command`, with the inputs as one JSON object on standard input.
pub fn command_on_json(
    file: &Path,
    inputs: String,
    seed: Option<u64>,
    flags: &RunFlags,
    settings: &[(String, String)],
) -> String {
    let command = run(file, vec!["--input".into(), "-".into()], seed, flags, settings);
    SHELL.pipe(&json::ascii(inputs), &command)
}

fn run(
    file: &Path,
    inputs: Vec<String>,
    seed: Option<u64>,
    flags: &RunFlags,
    settings: &[(String, String)],
) -> String {
    let mut words = vec!["houserules".to_owned(), "run".into(), files::argument(file)];
    words.extend(inputs);
    for (name, value) in flags.set.iter().chain(settings) {
        words.extend(["--set".into(), format!("{name}={value}")]);
    }
    let engine = clap::ValueEnum::to_possible_value(&flags.engine)
        .filter(|_| flags.engine != EngineName::Auto);
    let numbers =
        [("--seed", seed), ("--max-steps", flags.max_steps), ("--max-memory", flags.max_memory)];
    words.extend(
        numbers
            .into_iter()
            .filter_map(|(flag, number)| Some([flag.into(), number?.to_string()]))
            .flatten(),
    );
    words.extend(
        engine.into_iter().flat_map(|engine| ["--engine".into(), engine.get_name().into()]),
    );
    words.iter().map(|word| SHELL.word(word)).collect::<Vec<_>>().join(" ")
}

/// `expected` is JSON.
pub fn test_line(
    name: &str,
    program: &Program,
    example: &Example,
    flags: &RunFlags,
    expected: &str,
) -> String {
    // Of two values for one param, the later won.
    let set: BTreeMap<_, _> =
        flags.set.iter().map(|(name, word)| (normalize(name), word)).collect();
    let mut settings: Vec<String> = set
        .iter()
        .map(|(name, word)| format!("{name} = {}", as_json(program, name, word)))
        .collect();
    settings.extend(
        example.telling_seed(program, &flags.options()).map(|seed| format!("seed = {seed}")),
    );
    let with =
        if settings.is_empty() { String::new() } else { format!("with {}", settings.join(", ")) };
    let parts = [
        format!("test \"{name}\":"),
        example.values(program).join(", "),
        with,
        if example.moves.0.is_empty() {
            String::new()
        } else {
            format!("playing {}", example.moves.to_json())
        },
        format!("=> {expected}"),
    ];
    json::safe(parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" "))
}

/// The JSON for what `--set` read. A word that looks like JSON may have been a text or a notation.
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
