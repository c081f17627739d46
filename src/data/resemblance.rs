//! Whether a key or a header that names no field was meant to name one.

use unicode_normalization::UnicodeNormalization;

use crate::source::closest;

/// Fewer letters than this occur in too many names by chance.
const FEWEST_LETTERS: usize = 3;

/// Comparing costs the product of two lengths, and no name is this long.
const MAX_NAME_BYTES: usize = 200;

/// The candidate that is `name` misspelt, or else with more words (`Armor Points`), or shortened (`lvl`).
pub fn resembling<'a>(
    name: &str,
    mut candidates: impl Iterator<Item = &'a str> + Clone,
) -> Option<&'a str> {
    if name.len() > MAX_NAME_BYTES {
        return None;
    }
    closest(name, candidates.clone()).or_else(|| {
        let own = words(name);
        candidates.find(|candidate| {
            candidate.len() <= MAX_NAME_BYTES && {
                let other = words(candidate);
                is_part(&own, &other) || is_part(&other, &own)
            }
        })
    })
}

/// Whether `short` is some words of `long`, its start, or its letters without the later vowels.
fn is_part(short: &[String], long: &[String]) -> bool {
    if short.is_empty() {
        return false;
    }
    if long.windows(short.len()).any(|words| words == short) {
        return true;
    }
    let (short, long) = (short.concat(), long.concat());
    let mut rest = long.chars();
    let is_clipped = short.chars().next() == long.chars().next()
        && !short.chars().skip(1).any(|letter| "aeiou".contains(letter))
        && short.chars().all(|letter| rest.any(|next| next == letter));
    short.chars().count() >= FEWEST_LETTERS && (is_clipped || long.starts_with(&short))
}

/// In lower case. A capital after a small letter starts a word, as in `maxHp`.
fn words(name: &str) -> Vec<String> {
    let (mut words, mut before) = (Vec::<String>::new(), ' ');
    for letter in name.chars() {
        if letter.is_alphanumeric() {
            match words.last_mut() {
                Some(word)
                    if before.is_alphanumeric()
                        && !(before.is_lowercase() && letter.is_uppercase()) =>
                {
                    word.extend(letter.to_lowercase())
                }
                _ => words.push(letter.to_lowercase().collect()),
            }
        }
        before = letter;
    }
    words
}

/// What is left of a name when its letter case and the marks between its words are set aside.
pub fn loosely(name: &str) -> String {
    let is_gap = |mark: &char| mark.is_whitespace() || "_-.\u{feff}\u{200b}".contains(*mark);
    name.nfkc().filter(|character| !is_gap(character)).flat_map(char::to_lowercase).collect()
}
