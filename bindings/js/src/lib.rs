//! The WebAssembly half of the JavaScript binding. `lib/rules.ts` is its public face.
//!
//! Inputs arrive as JSON text. Results and errors leave as plain JavaScript values.

mod game;
mod native;
mod study;

use houserules::{
    Declaration, Error, Explanation, Json, Problem, Rules, Runner, Step, Value, Wording,
};
use js_sys::{Array, Function};
use wasm_bindgen::prelude::*;

use game::Live;
use native::{Input, Native, array, integer, object};

#[wasm_bindgen]
pub struct Compiled {
    rules: Rules,
    runner: Runner,
}

#[wasm_bindgen]
impl Compiled {
    /// `read` gives a path's text, or throws why it cannot.
    #[wasm_bindgen(constructor)]
    pub fn new(path: &str, read: &Function) -> Result<Compiled, JsValue> {
        let text_of = |value: JsValue| value.as_string().unwrap_or_default();
        let read =
            |path: &str| read.call1(&JsValue::NULL, &path.into()).map(text_of).map_err(text_of);
        Rules::load(path, read).map(Self::from).map_err(failure)
    }

    pub fn with_params(&self, json: String) -> Result<Compiled, JsValue> {
        self.rules.with_params(Json(json)).map(Self::from).map_err(failure)
    }

    pub fn prepare(&mut self, seed: u64, steps: Option<u64>, memory: Option<u64>) {
        self.runner.limits(steps, memory).seed(seed);
    }

    pub fn run(&mut self, json: Option<String>) -> Result<JsValue, JsValue> {
        self.runner.run(Input::from(json)).map(|Native(result)| result).map_err(failure)
    }

    pub fn explain(&mut self, json: Option<String>) -> Result<JsValue, JsValue> {
        self.runner.explain(Input::from(json)).map(|found| explanation(&found)).map_err(failure)
    }

    pub fn start(&mut self, json: Option<String>) -> Result<Live, JsValue> {
        self.runner.start(Input::from(json)).map(Live::from).map_err(failure)
    }

    pub fn resume(&mut self, save: &str) -> Result<Live, JsValue> {
        self.runner.resume(save).map(Live::from).map_err(failure)
    }

    /// Gives `[result]` or `[undefined, error]` for each input. An empty text stands for no input.
    pub fn run_many(&mut self, inputs: Vec<String>) -> JsValue {
        let inputs: Vec<_> = inputs.into_iter().map(Input::from).collect();
        array(self.runner.run_many(&inputs).into_iter().map(|outcome| match outcome {
            Ok(Native(result)) => Array::of1(&result).into(),
            Err(error) => Array::of2(&JsValue::UNDEFINED, &failure(error)).into(),
        }))
    }

    /// Those of the last input, if it had any.
    pub fn input_warnings(&self) -> Option<Vec<JsValue>> {
        let warnings = self.runner.warnings();
        (!warnings.is_empty()).then(|| warnings.iter().map(problem).collect())
    }

    pub fn describe(&self) -> JsValue {
        object([
            ("inputs", array(self.rules.inputs().into_iter().map(declaration))),
            ("params", array(self.rules.params().into_iter().map(declaration))),
            ("warnings", array(self.rules.warnings().iter().map(problem))),
        ])
    }
}

impl From<Rules> for Compiled {
    fn from(rules: Rules) -> Self {
        Self { runner: rules.runner(), rules }
    }
}

fn declaration(declared: Declaration) -> JsValue {
    object([
        ("name", declared.name.into()),
        ("type", declared.type_name.into()),
        ("required", declared.required.into()),
        ("doc", declared.doc.into()),
    ])
}

fn problem(problem: &Problem) -> JsValue {
    let place = problem.place.as_ref().map(|place| {
        object([
            ("file", place.file.as_str().into()),
            ("line", place.line.into()),
            ("column", place.column.into()),
            ("endLine", place.end_line.into()),
            ("endColumn", place.end_column.into()),
        ])
    });
    object([
        ("code", problem.code.into()),
        ("message", problem.message.as_str().into()),
        ("place", place.into()),
        ("notes", array(problem.notes.iter().map(JsValue::from))),
        ("help", problem.help.as_deref().into()),
    ])
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |all, word| all + &word[..1].to_uppercase() + &word[1..])
}

fn failure(error: Error) -> JsValue {
    let error = error.worded(Wording::Names(camel_case));
    object([
        ("kind", error.kind().name().into()),
        ("text", error.to_string().into()),
        ("path", error.path().into()),
        ("problems", array(error.problems().iter().map(problem))),
        ("steps", array(error.steps().iter().map(step))),
        ("truncated", error.truncated().into()),
    ])
}

fn value(value: Option<&Value>) -> JsValue {
    value.and_then(|value| value.read().ok()).map_or(JsValue::UNDEFINED, |Native(value)| value)
}

fn step(step: &Step) -> JsValue {
    let changes = step.changes.iter().map(|change| {
        let members = [
            ("place", change.place.as_str().into()),
            ("before", value(change.before.as_ref())),
            ("after", value(change.after.as_ref())),
            ("partial", change.partial.into()),
        ];
        let action = change.action.as_ref().map(|action| ("action", action.as_str().into()));
        object(members.into_iter().chain(action))
    });
    let cause = step.cause.as_ref().map(|cause| {
        let members = [("event", value(Some(&cause.event))), ("step", (cause.step as f64).into())];
        ("cause", object(members))
    });
    let members = [
        ("rules", array(step.rules.iter().map(JsValue::from))),
        ("tick", step.tick.map(integer).into()),
        ("until", step.until.map(integer).into()),
        ("changes", array(changes)),
    ];
    object(members.into_iter().chain(cause))
}

fn explanation(explanation: &Explanation) -> JsValue {
    object([
        ("result", value(Some(&explanation.result))),
        ("steps", array(explanation.steps.iter().map(step))),
        ("truncated", explanation.truncated.into()),
    ])
}
