//! The formatter's style and its promises.

use houserules::internals::source::FileId;
use houserules::internals::syntax::tokens::{TokenKind, scan};
use houserules::internals::syntax::{format, parse};

use crate::syntax::nested_scripts;
use crate::syntax_samples::{Dice, generated_script, scripts};

/// The syntax tree with no positions, docs, or white space in JSON. `None` if it does not parse.
fn meaning(text: &str) -> Option<String> {
    let (file, errors) = parse(FileId(0), text);
    if !errors.is_empty() {
        return None;
    }
    let tree = format!("{file:?}");
    let mut meaning = String::new();
    let mut tokens = scan(&tree).into_iter().map(|token| token.text);
    while let Some(token) = tokens.next() {
        match token {
            "Span" => drop(tokens.find(|token| *token == "}")),
            "doc" => drop(tokens.find(|token| *token == ",")),
            "Json" => {
                let json = tokens.nth(3).unwrap();
                meaning.push_str(&json.replace("\\n", "").replace("\\r", "").replace(' ', ""));
            }
            _ => meaning.push_str(token),
        }
    }
    Some(meaning)
}

/// Each comment and bracket, with how much of the script's other text is before it.
fn landmarks(text: &str) -> Vec<(usize, &str)> {
    let mut before = 0;
    let mut landmarks = Vec::new();
    for token in scan(text).into_iter().filter(|token| !matches!(token.text, "," | ";")) {
        if token.kind == TokenKind::Comment || token.is_closer() {
            landmarks.push((before, token.text.trim_end()));
        } else {
            before += token.text.len();
        }
    }
    landmarks
}

/// Whether the script parses. If so, it is formatted as promised.
fn holds_promises(text: &str) -> bool {
    let Some(before) = meaning(text) else { return false };
    let formatted = format(text).unwrap_or_else(|errors| panic!("{errors:?} for\n{text}"));
    assert!(meaning(&formatted) == Some(before), "another tree:\n{text}\n{formatted}");
    assert_eq!(landmarks(&formatted), landmarks(text), "{text}\n{formatted}");
    assert_eq!(format(&formatted).as_ref(), Ok(&formatted), "a second pass:\n{text}");
    assert!(formatted.lines().all(|line| line == line.trim_end()), "{formatted}");
    true
}

#[test]
fn promises_hold_on_the_library_and_the_test_scripts() {
    assert!(scripts().iter().filter(|script| holds_promises(script)).count() >= 7);
}

#[test]
fn promises_hold_on_generated_scripts() {
    assert!((0..300).all(|seed| holds_promises(&generated_script(seed))));
}

const COMMENTS: &[&str] = &[" # c\n", "\n# c\n", "# c\n\n  # d  \n\n"];

#[test]
fn promises_hold_with_a_comment_between_any_two_tokens() {
    let mut dice = Dice::new(1);
    let mut parsed = 0;
    let short = (0..).map(generated_script).filter(|script| script.len() < 140);
    for script in short.take(80) {
        for token in scan(&script) {
            let mut commented = script.clone();
            commented.insert_str(token.end(), dice.pick(COMMENTS));
            parsed += usize::from(holds_promises(&commented));
        }
    }
    assert!(parsed > 1_000, "only {parsed} of the commented scripts parse");
}

#[test]
fn promises_hold_with_comments_everywhere_at_once() {
    let mut dice = Dice::new(2);
    for mut script in (0..).map(generated_script).filter(|script| script.len() < 400).take(40) {
        let ends: Vec<usize> = scan(&script).iter().map(|token| token.end()).collect();
        for &end in ends.iter().rev() {
            let mut commented = script.clone();
            commented.insert_str(end, dice.pick(COMMENTS));
            if parse(FileId(0), &commented).1.is_empty() {
                script = commented;
            }
        }
        assert!(holds_promises(&script));
    }
}

#[test]
fn the_deepest_scripts_are_formatted() {
    for script in nested_scripts(250) {
        assert!(format(&script).is_ok(), "{}", &script[..40]);
    }
}

#[test]
fn the_style() {
    let untidy = include_str!("../syntax/untidy.txt").replace('\r', "");
    assert!(holds_promises(&untidy));
    insta::assert_snapshot!(format(&untidy).unwrap());
}

#[test]
fn line_ends_follow_the_first_line() {
    assert_eq!(format("\u{feff}let a=1\r\nresult a\n\n").unwrap(), "let a = 1\r\nresult a\r\n");
    assert_eq!(format("let a=1 # c\rresult a").unwrap(), "let a = 1 # c\nresult a\n");
    assert_eq!(format(" \n").unwrap(), "");
    assert_eq!(format("\n\n# only\n").unwrap(), "# only\n");
}

#[test]
fn braces_in_a_tests_texts_open_no_holes() {
    assert!(holds_promises(r##"test "{":"}","{#"=>["}"] # c"##));
}

#[test]
fn a_script_with_syntax_errors_is_refused() {
    assert_eq!(format("result (1").unwrap_err()[0].code, "unclosed-bracket");
}
