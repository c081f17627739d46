//! Values that cannot cross from the host, which matter only where the script reads them.
//!
//! Such a gap is a bare `NaN` in the JSON. The input is then read once with each of two stand-ins.
//! No type takes both, so it is accepted only if every gap is under a key that is ignored.

use super::{Error, ErrorKind};
use crate::engine;

pub(super) const GAP: &str = "NaN";

/// A number and an array, spelt so that an error which points at one can be told.
pub(super) const STAND_INS: [&str; 2] = ["0E-00", "[\t]"];

/// The text between the gaps, if there are any.
pub(super) fn split(json: &str) -> Option<Vec<&str>> {
    let (mut pieces, mut start, mut before) = (Vec::new(), 0, b' ');
    let mut bytes = json.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        if byte == b'"' {
            super::json::skip_string(&mut bytes)?;
        } else if byte == b'N' && before == b':' && json[at..].starts_with(GAP) {
            pieces.push(&json[start..at]);
            start = at + GAP.len();
        }
        if !byte.is_ascii_whitespace() {
            before = byte;
        }
    }
    pieces.push(&json[start..]);
    (pieces.len() > 1).then_some(pieces)
}

/// The error of a read with stand-ins, in the caller's terms if it is about one.
pub(super) fn reword(error: engine::Error, reason: Option<&str>) -> Error {
    let pointed_at = error.first().span().and_then(|span| {
        let (_, file) = error.sources.files().find(|(id, _)| *id == span.file)?;
        file.text.get(span.range())
    });
    match pointed_at.is_some_and(|text| STAND_INS.contains(&text)) {
        true => refusal(error.path.clone(), reason),
        false => Error::from_engine(error),
    }
}

pub(super) fn refusal(path: Option<String>, reason: Option<&str>) -> Error {
    let reason = reason.unwrap_or("this is NaN, infinite or of a type that a script cannot use");
    let message = path.as_ref().map_or(reason.into(), |path| format!("`{path}`: {reason}"));
    Error::new(ErrorKind::Refused, "unreadable-value", message).with_path(path)
}
