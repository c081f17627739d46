//! Answers as JSON text. A script's values are text already, so that they keep every digit.

use std::ffi::c_char;

use houserules::{Declaration, Json, Problem, Step, Value};
use serde::{Serialize, Serializer};

use crate::boundary::{Failure, optional_text};

/// A key, and its value unless it is to be left out.
pub type Member = (&'static str, Option<String>);

/// What a caller gave, or NULL for nothing.
pub struct Given(Option<Json>);

impl Given {
    pub unsafe fn read(json: *const c_char, name: &'static str) -> Result<Self, Failure> {
        Ok(Self(unsafe { optional_text(json, name) }?.map(|json| Json(json.into()))))
    }
}

impl Serialize for Given {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Some(json) => json.serialize(serializer),
            None => serializer.serialize_unit(),
        }
    }
}

pub fn string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

pub fn array(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(","))
}

pub fn object(members: impl IntoIterator<Item = Member>) -> String {
    let members =
        members.into_iter().filter_map(|(key, json)| Some(format!("\"{key}\":{}", json?)));
    format!("{{{}}}", Vec::from_iter(members).join(","))
}

pub fn or_null(json: Option<String>) -> String {
    json.unwrap_or_else(|| "null".into())
}

pub fn value(value: &Value) -> Option<String> {
    value.read().ok().map(|Json(json)| json)
}

pub fn declarations(declared: Vec<Declaration>) -> String {
    array(declared.iter().map(|it| {
        object([
            ("name", Some(string(&it.name))),
            ("type", Some(string(&it.type_name))),
            ("required", Some(it.required.to_string())),
            ("doc", it.doc.as_deref().map(string)),
        ])
    }))
}

pub fn problems(problems: &[Problem]) -> String {
    array(problems.iter().map(|problem| {
        let place = problem.place.as_ref().map(|place| {
            object([
                ("file", Some(string(&place.file))),
                ("line", Some(place.line.to_string())),
                ("column", Some(place.column.to_string())),
                ("end_line", Some(place.end_line.to_string())),
                ("end_column", Some(place.end_column.to_string())),
            ])
        });
        object([
            ("code", Some(string(problem.code))),
            ("message", Some(string(&problem.message))),
            ("place", place),
            ("notes", Some(array(problem.notes.iter().map(|note| string(note))))),
            ("help", problem.help.as_deref().map(string)),
        ])
    }))
}

pub fn warnings(warnings: &[Problem]) -> Member {
    ("warnings", (!warnings.is_empty()).then(|| problems(warnings)))
}

fn step(step: &Step) -> String {
    let changes = step.changes.iter().map(|change| {
        object([
            ("place", Some(string(&change.place))),
            ("before", change.before.as_ref().and_then(value)),
            ("after", change.after.as_ref().and_then(value)),
            ("partial", change.partial.then(|| "true".into())),
            ("action", change.action.as_deref().map(string)),
        ])
    });
    let cause = (step.cause.as_ref())
        .map(|it| object([("event", value(&it.event)), ("step", Some(it.step.to_string()))]));
    object([
        ("rules", Some(array(step.rules.iter().map(|rule| string(rule))))),
        ("tick", step.tick.map(|tick| tick.to_string())),
        ("until", step.until.map(|tick| tick.to_string())),
        ("changes", Some(array(changes))),
        ("cause", cause),
    ])
}

pub fn steps(steps: &[Step], truncated: bool) -> [Member; 2] {
    [("steps", Some(array(steps.iter().map(step)))), ("truncated", Some(truncated.to_string()))]
}

pub fn failure(failure: &Failure) -> String {
    let head = |kind, code, message, text| {
        [("kind", kind), ("code", code), ("message", message), ("text", text)]
            .map(|(key, text)| (key, Some(string(text))))
    };
    let simple = |kind, code, message| {
        object(
            head(kind, code, message, message).into_iter().chain([("problems", Some("[]".into()))]),
        )
    };
    let error = match failure {
        Failure::Engine(error) => error,
        Failure::Usage(code, message) => return simple("usage", code, message),
        Failure::Panic(message) => return simple("failed", "internal-error", message),
    };
    let text = error.to_string();
    let more = [("path", error.path().map(string)), ("problems", Some(problems(error.problems())))];
    let traced = (!error.steps().is_empty()).then(|| steps(error.steps(), error.truncated()));
    let members =
        head(error.kind().name(), error.code(), error.message(), &text).into_iter().chain(more);
    object(members.chain(traced.into_iter().flatten()))
}
