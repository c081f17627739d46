//! JSON text that a terminal or a shell cannot take for anything else.

use std::borrow::Cow;
use std::fmt::{Display, Write};

use serde::ser::{Error as _, Serialize, Serializer};
use serde_json::value::RawValue;

use super::is_unsafe;

pub fn string(text: &str) -> String {
    let escaped = text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
    safe(format!("\"{escaped}\""))
}

pub fn array(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    format!("[{}]", items.join(","))
}

/// The same compact JSON, with an escape for every control character.
pub fn safe(json: String) -> String {
    escape(json, is_unsafe)
}

/// The same compact JSON in printable ASCII, which reads alike in any encoding.
pub fn ascii(json: String) -> String {
    escape(json, |character| !matches!(character, ' '..='~'))
}

fn escape(json: String, needs_escape: impl Fn(char) -> bool) -> String {
    if !json.contains(&needs_escape) {
        return json;
    }
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if needs_escape(character) {
            for unit in character.encode_utf16(&mut [0; 2]) {
                let _ = write!(escaped, "\\u{unit:04x}");
            }
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// JSON as a cell holds it: a string without its quotes, and nothing for `null`.
pub fn bare(json: &str) -> Cow<'_, str> {
    match json.as_bytes() {
        b"null" => "".into(),
        [b'"', ..] => serde_json::from_str::<String>(json).map_or(json.into(), Cow::Owned),
        _ => json.into(),
    }
}

/// JSON text, to be serialized as the value that it is, with every digit.
#[derive(Clone, Debug)]
pub struct Raw<T = String>(pub T);

impl<T: AsRef<str>> Serialize for Raw<T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        serde_json::from_str::<&RawValue>(self.0.as_ref()).map_err(S::Error::custom)?.serialize(out)
    }
}

/// To skip a flag that is not set.
pub fn is_false(flag: &bool) -> bool {
    !flag
}
