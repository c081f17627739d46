//! Tells values that start with a dash, like `-5` or `-3,4`, from flags.

use std::convert::Infallible;
use std::ffi::OsString;

/// Put before such a value so that it is not parsed as a flag. No real argument can hold it.
pub const VALUE_MARK: char = '\0';

/// The name of the argument that takes a script's inputs.
const VALUES: &str = "values";

/// Marks each dashed word that is an input's value, if the command takes any.
pub fn protect_values(mut words: Vec<OsString>, cli: fn() -> clap::Command) -> Vec<OsString> {
    let is_dashed = |word: &OsString| word.to_str().is_some_and(is_dashed_value);
    if !words.iter().any(is_dashed) {
        return words;
    }
    let cli = cli();
    let command = words.iter().skip(1).find_map(|word| cli.find_subcommand(word));
    let Some(command) = command.filter(|it| it.get_arguments().any(|arg| arg.get_id() == VALUES))
    else {
        return words;
    };
    let takes_value = |word: &OsString| {
        let long = word.to_str().and_then(|word| word.strip_prefix("--"));
        long.is_some()
            && command
                .get_arguments()
                .any(|arg| arg.get_long() == long && arg.get_action().takes_values())
    };
    for at in 1..words.len() {
        if is_dashed(&words[at]) && !takes_value(&words[at - 1]) {
            words[at] = format!("{VALUE_MARK}{}", words[at].to_string_lossy()).into();
        }
    }
    words
}

/// The value parser that undoes `protect_values`.
pub fn value(word: &str) -> Result<String, Infallible> {
    Ok(word.strip_prefix(VALUE_MARK).unwrap_or(word).to_owned())
}

fn is_dashed_value(word: &str) -> bool {
    let Some(rest) = word.strip_prefix('-') else { return false };
    match rest.strip_prefix('-') {
        Some(long) => !long.is_empty() && !long.starts_with(|c: char| c.is_ascii_lowercase()),
        None => !rest.chars().all(|c| c.is_ascii_alphabetic()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_cannot_be_a_flag_is_a_value() {
        for word in ["-5", "-1.5e3", "-3,4", "-- -- 9-", "-/ X", "----"] {
            assert!(is_dashed_value(word), "{word}");
        }
        for word in ["-", "--", "-h", "--json", "--seed=4", "--sede", "5"] {
            assert!(!is_dashed_value(word), "{word}");
        }
    }
}
