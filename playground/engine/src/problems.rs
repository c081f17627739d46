//! Problems and places, as the editor counts them: in UTF-16 units from a file's start.

use houserules::{Error, ErrorKind, Json, Place, Problem, Wording};
use serde::Serialize;

#[derive(Serialize)]
pub struct Range {
    /// It is empty for the script itself, and missing for an input's text.
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    from: usize,
    to: usize,
}

#[derive(Serialize)]
pub struct Shown {
    severity: &'static str,
    code: &'static str,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    range: Option<Range>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<Fix>,
}

#[derive(Serialize)]
struct Fix {
    #[serde(flatten)]
    range: Range,
    insert: String,
}

/// How a run ended.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Ending {
    /// As a text of JSON.
    Result {
        result: String,
    },
    Failure {
        kind: &'static str,
        problem: Box<Shown>,
    },
}

/// A problem with an input, and the part of its text that is meant.
#[derive(Serialize)]
pub struct InputProblem {
    input: String,
    problem: Shown,
    #[serde(skip_serializing_if = "Option::is_none")]
    range: Option<Range>,
}

/// The name of the script in the editor.
#[derive(Clone)]
pub struct Main(pub String);

fn offsets(place: &Place) -> Range {
    let from = place.text_before().encode_utf16().count();
    Range { file: None, from, to: from + place.text().encode_utf16().count() }
}

impl Main {
    /// Nothing for a place in an input's text, whose name has no dot.
    pub fn range(&self, place: &Place) -> Option<Range> {
        let file = Some(if place.file == self.0 { String::new() } else { place.file.clone() });
        place.file.contains('.').then(|| Range { file, ..offsets(place) })
    }

    pub fn problem(&self, problem: &Problem) -> Shown {
        let severity = if problem.is_error() { "error" } else { "warning" };
        let Problem { code, message, notes, help, labels, fix, .. } =
            problem.clone().worded(Wording::NoSettings);
        Shown {
            severity,
            code,
            message,
            notes,
            help,
            range: labels.iter().find_map(|(place, _)| self.range(place)),
            label: labels.into_iter().next().map(|(_, text)| text).filter(|text| !text.is_empty()),
            fix: fix.and_then(|fix| Some(Fix { range: self.range(&fix.0)?, insert: fix.1 })),
        }
    }

    pub fn input_problem(&self, input: &str, problem: &Problem) -> InputProblem {
        let mut places = problem.labels.iter().map(|(place, _)| place);
        let range = places.find(|place| place.file == input).map(offsets);
        InputProblem { input: input.into(), problem: self.problem(problem), range }
    }

    pub fn ending(&self, outcome: Result<Json, Error>) -> Ending {
        let error = match outcome {
            Ok(Json(result)) => return Ending::Result { result },
            Err(error) => error,
        };
        let kind = match error.kind() {
            ErrorKind::Refused => "refused",
            ErrorKind::Limit => "limit",
            _ => "failed",
        };
        Ending::Failure { kind, problem: self.problem(&error.problems()[0]).into() }
    }

    /// An answer leaves as JSON, and so does the first problem of an error.
    pub fn reply(&self, answer: Result<impl Serialize, Error>) -> Result<String, String> {
        answer.map(|it| to_json(&it)).map_err(|error| self.thrown(&error))
    }

    pub fn thrown(&self, error: &Error) -> String {
        to_json(&self.problem(&error.problems()[0]))
    }
}

pub fn to_json(value: &impl Serialize) -> String {
    Json::of(value).expect("the page's own types can all be written").0
}
