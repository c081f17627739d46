//! Makes a generated script as small as it can be while it still shows a fault.

use std::ops::Range;

use crate::generator::Case;

/// Each try may run a long timeline several times over.
const MOST_TRIES: usize = 1_500;

/// A part of the script, and what might stand there instead.
type Edit = (Range<usize>, String);

pub fn smallest(mut case: Case, still_fails: impl Fn(&Case) -> bool) -> Case {
    let mut tries = 0;
    loop {
        let size = case.script.len();
        for edits_of in [line_edits, bracket_edits] {
            // From the end, so that what uses a name goes before the name does.
            let mut done = 0;
            while let Some((range, text)) = edits_of(&case.script).into_iter().nth_back(done) {
                tries += 1;
                if tries > MOST_TRIES {
                    return case;
                }
                let mut smaller = case.clone();
                smaller.script.replace_range(range, &text);
                if smaller.script.len() < case.script.len() && still_fails(&smaller) {
                    case = smaller;
                } else {
                    done += 1;
                }
            }
        }
        if case.script.len() == size {
            return case;
        }
    }
}

/// Takes out a line or a block, or leaves a block's inside in its place.
fn line_edits(script: &str) -> Vec<Edit> {
    let (mut edits, mut open, mut start) = (Vec::new(), Vec::new(), 0);
    for line in script.split_inclusive('\n') {
        let end = start + line.len();
        if line.ends_with("{\n") {
            open.push(start..end);
        } else if let Some(header) = open.pop_if(|_| line.trim() == "}") {
            edits.push((header.start..end, script[header.end..start].into()));
            edits.push((header.start..end, String::new()));
        } else {
            edits.push((start..end, String::new()));
        }
        start = end;
    }
    edits
}

/// Puts something plain, or a part of itself, in the place of a call or a bracketed expression.
fn bracket_edits(script: &str) -> Vec<Edit> {
    let (mut edits, mut open) = (Vec::new(), Vec::<(usize, Vec<Range<usize>>)>::new());
    for (at, sign) in script.match_indices(['(', ')']) {
        if sign == "(" {
            let start =
                script[..at].trim_end_matches(|it: char| it.is_alphanumeric() || it == '_').len();
            open.push((start, Vec::new()));
        } else if let Some((start, parts)) = open.pop() {
            let plain = ["1", "true", "0.5", "\"a\"", "[1]"];
            let smaller = parts.into_iter().map(|part| &script[part]).chain(plain);
            edits.extend(smaller.map(|text| (start..at + 1, text.into())));
            open.last_mut().into_iter().for_each(|(_, parts)| parts.push(start..at + 1));
        }
    }
    edits
}
