//! JSON text that passes through serde untouched.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::Error;
use super::error::Mismatch;
use crate::data::JSON_MARK;

/// JSON text, as an input or a result. It keeps every digit of a number, which an `f64` cannot.
/// In an input, a key that the script ignores may have the value `NaN`.
///
/// ```
/// use houserules::{Json, Rules};
///
/// let rules = Rules::compile("input x: Number\nresult [x * 2]")?;
/// let Json(result) = rules.run(Json("0.123456789012345678".into()))?;
/// assert_eq!(result, "[0.246913578024691356]");
/// # Ok::<(), houserules::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Json(pub String);

impl Json {
    /// Writes a report, or anything else, as the command does: on one line, with no control character.
    pub fn of(value: &impl Serialize) -> Result<Self, Error> {
        let written = crate::analysis::json::write(value);
        written.map(Self).map_err(|why| Error::usage("not-json", why.to_string()))
    }

    /// Reads it with `serde_json`.
    pub fn read<T: de::DeserializeOwned>(&self) -> Result<T, Error> {
        serde_json::from_str(&self.0).map_err(|why| Mismatch(why.to_string()).in_result())
    }
}

impl fmt::Display for Json {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(JSON_MARK, &self.0)
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(JSON_MARK, JsonVisitor)
    }
}

struct JsonVisitor;

impl<'de> de::Visitor<'de> for JsonVisitor {
    type Value = Json;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("JSON text")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, text: D) -> Result<Json, D::Error> {
        String::deserialize(text).map(Json)
    }
}

/// The text of each item of an array, or of each member of an object, with the members unchecked.
/// There are none if the brackets and quotes do not make exactly one array or object.
pub(super) fn parts(json: &str) -> Option<Vec<&str>> {
    let inside = (json.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')))
        .or_else(|| json.strip_prefix('{')?.strip_suffix('}'))?;
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    let mut bytes = inside.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'"' => skip_string(&mut bytes)?,
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.checked_sub(1)?,
            b',' if depth == 0 => {
                parts.push(inside[start..at].trim_ascii());
                start = at + 1;
            }
            _ => {}
        }
    }
    if !inside.trim_ascii().is_empty() {
        parts.push(inside[start..].trim_ascii());
    }
    (depth == 0).then_some(parts)
}

/// Moves from after a string's opening quote to after its closing one, if it has one.
fn skip_string(bytes: &mut impl Iterator<Item = (usize, u8)>) -> Option<()> {
    loop {
        match bytes.next()?.1 {
            b'\\' => _ = bytes.next(),
            b'"' => return Some(()),
            _ => {}
        }
    }
}

/// The keys and the values of an object. A key with an escape has no match.
pub(super) fn members(json: &str) -> Option<Vec<(&str, &str)>> {
    parts(json).filter(|_| json.starts_with('{'))?.into_iter().map(member).collect()
}

fn member(part: &str) -> Option<(&str, &str)> {
    let (key, rest) = part.strip_prefix('"')?.split_once('"')?;
    let value = rest.trim_ascii_start().strip_prefix(':')?;
    (!key.contains('\\')).then_some((key, value.trim_ascii_start()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_end_only_at_outer_commas() {
        assert_eq!(parts(r#"[1, [2, 3], "a,\"]" ]"#).unwrap(), ["1", "[2, 3]", r#""a,\"]""#]);
        assert_eq!(parts("[ ]").unwrap(), [""; 0]);
        assert_eq!(member(parts(r#"{"a" : {"b": 1}}"#).unwrap()[0]), Some(("a", r#"{"b": 1}"#)));
        for broken in ["[1], [2]", "[[1]", r#"["a]"#, "[1}", "7"] {
            assert_eq!(parts(broken), None, "{broken}");
        }
    }
}
