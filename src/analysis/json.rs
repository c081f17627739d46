//! Writes the JSON of reports.

use std::io;

use serde::{Serialize, Serializer};
use serde_json::ser::{CharEscape, CompactFormatter, Formatter};

use crate::number::Number;
pub use crate::text::json::{Raw, array, ascii, is_false, safe, string};

/// On one line, with no control character.
pub fn write(value: &impl Serialize) -> serde_json::Result<String> {
    let mut json = Vec::new();
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut json, AsInScripts))?;
    Ok(safe(String::from_utf8_lossy(&json).into()))
}

/// For our own types.
pub fn of(value: &impl Serialize) -> String {
    write(value).expect("what a report holds as JSON has been written or checked as that")
}

/// An object whose keys are data.
#[derive(Clone, Debug)]
pub struct Members<V>(pub Vec<(String, V)>);

impl<V> Members<V> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<V> Default for Members<V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<V: Serialize> Serialize for Members<V> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

/// Writes a double as a script's own numbers are written, and a text as `string` does.
struct AsInScripts;

impl Formatter for AsInScripts {
    fn write_f64<W: io::Write + ?Sized>(&mut self, out: &mut W, value: f64) -> io::Result<()> {
        out.write_all(double(value).as_bytes())
    }

    fn write_char_escape<W: io::Write + ?Sized>(
        &mut self,
        out: &mut W,
        escape: CharEscape,
    ) -> io::Result<()> {
        let by_number = match escape {
            CharEscape::Backspace => CharEscape::AsciiControl(8),
            CharEscape::Tab => CharEscape::AsciiControl(b'\t'),
            CharEscape::FormFeed => CharEscape::AsciiControl(12),
            CharEscape::CarriageReturn => CharEscape::AsciiControl(b'\r'),
            other => other,
        };
        CompactFormatter.write_char_escape(out, by_number)
    }
}

pub fn double(value: f64) -> String {
    Number::from_f64(value).map_or("null".into(), |number| number.to_string())
}
