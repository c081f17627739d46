//! Writes a case that a search found as a command that repeats it.

use std::path::Path;

use houserules::report::Repeat;

use super::flags::{EngineName, RunFlags};
use super::shell::SHELL;
use super::{files, inputs};
use crate::text::{is_unsafe, json};

/// `settings` are those beside `flags.set`.
pub fn command(
    file: &Path,
    repeat: &Repeat,
    flags: &RunFlags,
    settings: &[(String, String)],
) -> String {
    let mut words = vec!["houserules".to_owned(), "run".into(), files::argument(file)];
    let typed = repeat.words.as_ref().filter(|all| !all.iter().any(|it| it.1.contains(is_unsafe)));
    match typed {
        Some(all) => {
            words.extend(all.iter().map(|(name, it)| format!("{name}={}", inputs::escaped(it))))
        }
        None => words.extend(["--input".into(), "-".into()]),
    }
    for (name, value) in flags.set.iter().chain(settings) {
        words.extend(["--set".into(), format!("{name}={value}")]);
    }
    let steps = flags.max_steps.or(repeat.max_steps);
    let numbers =
        [("--seed", repeat.seed), ("--max-steps", steps), ("--max-memory", flags.max_memory)];
    for (flag, number) in numbers {
        words.extend(number.into_iter().flat_map(|number| [flag.into(), number.to_string()]));
    }
    let engine = clap::ValueEnum::to_possible_value(&flags.engine)
        .filter(|_| flags.engine != EngineName::Auto);
    words.extend(
        engine.into_iter().flat_map(|engine| ["--engine".into(), engine.get_name().into()]),
    );
    words.extend(
        repeat.moves.iter().flat_map(|moves| ["--moves".into(), json::ascii(moves.to_string())]),
    );
    let command = Vec::from_iter(words.iter().map(|word| SHELL.word(word))).join(" ");
    match typed {
        Some(_) => command,
        None => SHELL.pipe(&json::ascii(repeat.input.to_string()), &command),
    }
}
