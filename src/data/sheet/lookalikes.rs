//! Finds two text cells that a person takes for one name, and a script for two.

use std::collections::HashMap;

use crate::data::excerpt;
use crate::source::Diagnostic;
use unicode_normalization::UnicodeNormalization;

/// With the next, this bounds the memory. Later texts are still compared with those kept.
const MAX_TEXTS_KEPT: usize = 50_000;

/// A longer cell is no name.
const MAX_TEXT_BYTES: usize = 200;

#[derive(Default)]
pub struct Lookalikes {
    /// By its look: the first text that had it, and its line.
    seen: HashMap<String, (String, u64)>,
    look: String,
}

impl Lookalikes {
    /// Notes a cell, and warns if an earlier one looks the same but is not.
    pub fn compare(&mut self, file: &str, line: u64, cell: &str) -> Option<Diagnostic> {
        if cell.is_empty() || cell.len() > MAX_TEXT_BYTES {
            return None;
        }
        write_look(cell, &mut self.look);
        let Some((earlier, its_line)) = self.seen.get(&self.look) else {
            if self.seen.len() < MAX_TEXTS_KEPT {
                self.seen.insert(self.look.clone(), (cell.into(), line));
            }
            return None;
        };
        (earlier != cell).then(|| {
            let message = format!(
                "{file}, line {line}: `{}` is not the `{}` of line {its_line}: they differ in {}",
                excerpt(cell),
                excerpt(earlier),
                difference(cell, earlier),
            );
            Diagnostic::warning("similar-texts", message)
                .help("if they are the same, copy one cell over the other; a text is read as it is")
        })
    }
}

fn write_look(text: &str, look: &mut String) {
    look.clear();
    if text.is_ascii() {
        push_spaced(text.chars(), look);
        look.make_ascii_lowercase();
    } else {
        push_spaced(text.nfkc().flat_map(char::to_lowercase), look);
    }
}

/// Each run of spaces becomes a plain one, and those of no width are left out.
fn push_spaced(text: impl Iterator<Item = char>, out: &mut String) {
    for character in text {
        match character {
            '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}' => {}
            _ if !character.is_whitespace() => out.push(character),
            _ if out.ends_with(' ') => {}
            _ => out.push(' '),
        }
    }
}

fn difference(one: &str, other: &str) -> &'static str {
    let spaced = |text: &str| {
        let mut out = String::new();
        push_spaced(text.nfc(), &mut out);
        out
    };
    if one.nfc().eq(other.nfc()) {
        "Unicode normal form"
    } else if spaced(one) == spaced(other) {
        "their spaces"
    } else if spaced(one).to_lowercase() == spaced(other).to_lowercase() {
        "letter case"
    } else {
        "the width or form of their letters"
    }
}
