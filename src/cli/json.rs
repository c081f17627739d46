//! Writes the JSON that `--json` prints. Values come already written, so no digit is lost.

use std::fmt::{self, Display, Write};

use super::terminal;

/// An object whose keys stay in the order given.
#[derive(Clone, Debug, Default)]
pub struct Object(String);

impl Object {
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a value that displays as JSON: a number, a `bool`, an `Object`, or written JSON.
    pub fn raw(mut self, key: &str, json: impl Display) -> Self {
        let comma = if self.0.is_empty() { "" } else { "," };
        let _ = write!(self.0, "{comma}{}:{json}", string(key));
        self
    }

    pub fn text(self, key: &str, text: &str) -> Self {
        self.raw(key, string(text))
    }

    /// Like `raw`, but leaves the key out if there is no value.
    pub fn maybe(self, key: &str, json: Option<impl Display>) -> Self {
        match json {
            Some(json) => self.raw(key, json),
            None => self,
        }
    }

    /// Like `raw`, but writes `null` if there is no value.
    pub fn nullable(self, key: &str, json: Option<impl Display>) -> Self {
        match json {
            Some(json) => self.raw(key, json),
            None => self.raw(key, "null"),
        }
    }
}

impl Display for Object {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{{{}}}", self.0)
    }
}

pub fn string(text: &str) -> String {
    safe(serde_json::Value::from(text).to_string())
}

pub fn array(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    format!("[{}]", items.join(","))
}

/// The same compact JSON, with escapes for the control characters that JSON allows raw.
pub fn safe(json: String) -> String {
    if !json.contains(terminal::is_unsafe) {
        return json;
    }
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if terminal::is_unsafe(character) {
            let _ = write!(escaped, "\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}
