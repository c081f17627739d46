//! Writes a case that a search found as a command that repeats it, and as a `test` line.

use std::path::Path;

use houserules::internals::analysis::search::{Example, Luck};
use houserules::internals::engine::{Options, Program};

use super::flags::{EngineName, RunFlags};
use super::terminal::{self, shell_word};
use super::{files, json};

/// The seed, if the run depends on it.
pub fn seed(example: &Example, program: &Program, options: &Options) -> Option<u64> {
    example
        .seed()
        .filter(|_| example.has_chance(program, &Options { cancel: None, ..options.clone() }))
}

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
    let mut words = vec!["houserules".to_owned(), "run".into(), files::name(file)];
    let mut piped = String::new();
    match example
        .words(program)
        .filter(|values| values.iter().all(|value| !value.contains(terminal::is_unsafe)))
    {
        Some(values) => words.extend(script.inputs.iter().zip(values).map(|(input, value)| {
            format!(
                "{}={}{value}",
                script[input.var].name,
                if value.starts_with('@') { "@" } else { "" }
            )
        })),
        None => {
            piped = format!("printf %s {} | ", shell_word(&json::safe(example.to_json(program))));
            words.extend(["--input".into(), "-".into()]);
        }
    }
    for (name, value) in flags.set.iter().chain(settings) {
        words.extend(["--set".into(), format!("{name}={value}")]);
    }
    let engine = clap::ValueEnum::to_possible_value(&flags.engine)
        .filter(|_| flags.engine != EngineName::Auto);
    let numbers = [
        ("--seed", seed(example, program, &flags.options())),
        ("--max-steps", flags.max_steps),
        ("--max-memory", flags.max_memory),
    ];
    words.extend(
        numbers
            .into_iter()
            .filter_map(|(flag, number)| Some([flag.into(), number?.to_string()]))
            .flatten(),
    );
    words.extend(
        engine.into_iter().flat_map(|engine| ["--engine".into(), engine.get_name().into()]),
    );
    piped
        + &terminal::safe(&words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" "))
}

/// `expected` is JSON.
pub fn test_line(
    name: &str,
    program: &Program,
    example: &Example,
    flags: &RunFlags,
    expected: &str,
) -> String {
    let as_json = |value: &str| {
        serde_json::from_str::<serde::de::IgnoredAny>(value)
            .map_or_else(|_| json::string(value), |_| value.into())
    };
    let mut settings: Vec<String> =
        flags.set.iter().map(|(name, value)| format!("{name} = {}", as_json(value))).collect();
    settings.extend(seed(example, program, &flags.options()).map(|seed| format!("seed = {seed}")));
    let with =
        if settings.is_empty() { String::new() } else { format!("with {}", settings.join(", ")) };
    let parts = [
        format!("test \"{name}\":"),
        example.values(program).join(", "),
        with,
        format!("=> {expected}"),
    ];
    json::safe(parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" "))
}
