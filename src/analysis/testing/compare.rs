//! Compares a result with what was expected, both as JSON: numbers by exact value, and objects in
//! any order of keys.

use crate::data::Outline;
use crate::number::Number;
use crate::source::Diagnostic;

/// Enough of a value to recognise it in a one-line message.
const EXCERPT_CHARACTERS: usize = 100;

/// The first place at which two values differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// Like `[1].points`; empty for the whole.
    pub path: String,
    pub expected: String,
    pub found: String,
}

/// `within` is inclusive, and covers every number. What is not JSON is the same as nothing.
pub fn same_json(expected: &str, found: &str, within: Option<Number>) -> bool {
    mismatch(expected, found, within).is_none()
}

pub fn mismatch(expected: &str, found: &str, within: Option<Number>) -> Option<Mismatch> {
    let under = |step: String, inner: Mismatch| Mismatch { path: step + &inner.path, ..inner };
    let differ = |expected, found| Mismatch { path: String::new(), expected, found };
    match (Outline::of(expected), Outline::of(found)) {
        (Ok(Outline::Number(a)), Ok(Outline::Number(b))) if is_close(a, b, within) => None,
        (Ok(Outline::Array(a)), Ok(Outline::Array(b))) if a.len() == b.len() => (a.iter().zip(b))
            .enumerate()
            .find_map(|(index, (a, b))| Some(under(format!("[{index}]"), mismatch(a, b, within)?))),
        (Ok(Outline::Object(a)), Ok(Outline::Object(mut b))) => {
            b.sort();
            let mut unmatched = vec![true; b.len()];
            for (key, value) in a {
                let inner = match b.binary_search_by(|(other, _)| other.cmp(&key)) {
                    Ok(index) => {
                        unmatched[index] = false;
                        mismatch(value, b[index].1, within)
                    }
                    Err(_) => Some(differ(excerpt(value), "missing".into())),
                };
                if let Some(inner) = inner {
                    return Some(under(format!(".{key}"), inner));
                }
            }
            let (key, value) = &b[unmatched.iter().position(|left| *left)?];
            Some(under(format!(".{key}"), differ("no such key".into(), excerpt(value))))
        }
        (Ok(a), Ok(b)) if a == b => None,
        _ => Some(differ(excerpt(expected), excerpt(found))),
    }
}

fn is_close(a: &str, b: &str, within: Option<Number>) -> bool {
    let (Some(a), Some(b)) = (Number::parse(a), Number::parse(b)) else { return false };
    let gap = a.max(b).minus(a.min(b));
    a == b || within.is_some_and(|within| gap.is_ok_and(|gap| gap <= within))
}

/// JSON on one line, cut if it is long.
pub(super) fn excerpt(json: &str) -> String {
    let line = json.lines().map(str::trim).collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(EXCERPT_CHARACTERS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

impl Mismatch {
    pub(super) fn to_diagnostic(&self, result: &str, within: Option<Number>) -> Diagnostic {
        let Self { path, expected, found } = self;
        let within = within.map(|within| format!(" within {within}")).unwrap_or_default();
        let place = if path.is_empty() { "the result".into() } else { format!("`result{path}`") };
        let message = format!("expected {expected}{within}, but {place} is {found}");
        let diagnostic = Diagnostic::error("test-failed", message);
        if found == result {
            diagnostic
        } else {
            diagnostic.note(format!("the whole result is {result}"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_compared_and_not_their_spelling() {
        assert!(same_json(r#"{"b": [1.0, 1e2], "a": "\u0041"}"#, r#"{"a":"A","b":[1,100]}"#, None));
        for (a, b) in [
            ("9007199254740993", "9007199254740992"),
            ("1", "true"),
            ("1", "\"1\""),
            ("[1]", "[1,1]"),
            ("[]", "{}"),
            (r#"{"a":null}"#, "{}"),
            ("nonsense", "nonsense"),
        ] {
            assert!(!same_json(a, b, None) && !same_json(b, a, None), "{a} {b}");
        }
    }

    #[test]
    fn within_is_exact_and_inclusive() {
        let within = Number::parse("0.1");
        assert!(same_json("[0.3, 5]", "[0.4, 4.9]", within));
        assert!(!same_json("[0.3, 5]", "[0.4, 4.8999]", within));
    }

    #[test]
    fn a_mismatch_has_a_path() {
        let found = mismatch(r#"[{"a": 1}, {"a": 2}]"#, r#"[{"a":1},{"a":3}]"#, None).unwrap();
        assert_eq!((&*found.path, &*found.expected, &*found.found), ("[1].a", "2", "3"));
    }
}
