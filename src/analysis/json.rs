//! Writes the JSON of reports. Values come already written, so no digit is lost.

use std::fmt::{self, Display, Write};
use std::io;

use serde::Serialize;

use crate::number::Number;

/// An object whose keys stay in the order given.
#[derive(Clone, Debug, Default)]
pub struct Object(String);

impl Object {
    pub fn new() -> Self {
        Self::default()
    }

    /// Of a struct or map.
    pub fn of(value: &impl Serialize) -> Self {
        let mut json = Vec::new();
        let written =
            value.serialize(&mut serde_json::Serializer::with_formatter(&mut json, Digits));
        written.expect("what a report holds as JSON has been written or checked as that");
        Self(safe(String::from_utf8_lossy(&json[1..json.len() - 1]).into()))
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

    /// Adds an array, unless it would be empty.
    pub fn any(self, key: &str, items: impl IntoIterator<Item = impl Display>) -> Self {
        self.maybe(key, Some(array(items)).filter(|json| json != "[]"))
    }

    /// Adds all of another's keys.
    pub fn and(mut self, more: &Object) -> Self {
        let comma = if self.0.is_empty() || more.0.is_empty() { "" } else { "," };
        let _ = write!(self.0, "{comma}{}", more.0);
        self
    }

    /// The keys and values, without the braces.
    pub fn members(&self) -> &str {
        &self.0
    }
}

impl Display for Object {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{{{}}}", self.0)
    }
}

/// Writes a double as a script's own numbers are written.
struct Digits;

impl serde_json::ser::Formatter for Digits {
    fn write_f64<W: io::Write + ?Sized>(&mut self, out: &mut W, value: f64) -> io::Result<()> {
        out.write_all(double(value).as_bytes())
    }
}

pub fn double(value: f64) -> String {
    Number::from_f64(value).map_or("null".into(), |number| number.to_string())
}

pub fn string(text: &str) -> String {
    let escaped = text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
    safe(format!("\"{escaped}\""))
}

pub fn array(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    format!("[{}]", items.join(","))
}

/// Whether a terminal would act on the character: move the cursor, or reorder the line.
pub fn is_unsafe(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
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
