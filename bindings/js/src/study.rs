//! The questions that take many runs. `lib/study.ts` is their public face.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use houserules::{Error, Json, Progress, Rules, Study, Wording};
use js_sys::Function;
use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::native::{Input, Native, array};
use crate::{Compiled, camel_case, failure};

thread_local! {
    /// Those of the questions that are under way, the innermost last. A study's own listener must
    /// be `Send`, which a JavaScript function is not.
    static LISTENERS: RefCell<Vec<Function>> = const { RefCell::new(Vec::new()) };
}

/// Whether to go on.
fn tell(progress: Progress) -> bool {
    let Some(listener) = LISTENERS.with_borrow(|all| all.last().cloned()) else { return true };
    let (done, total) = (progress.done as f64, progress.total.map(|total| total as f64));
    let told = listener.call3(&JsValue::NULL, &progress.stage.into(), &done.into(), &total.into());
    told.is_ok_and(|goes_on| goes_on.is_truthy())
}

/// By way of its JSON, in which a whole number keeps every digit.
fn answer(report: &impl Serialize, svg: &str) -> JsValue {
    let json = serde_json::to_string(report).expect("a report is JSON");
    let mut reader = serde_json::Deserializer::from_str(&json);
    reader.disable_recursion_limit();
    let Native(report) = serde::Deserialize::deserialize(&mut reader).expect("it reads back");
    array([report, svg.into()])
}

/// A study, with the function that hears its progress.
#[wasm_bindgen]
pub struct Asking {
    study: Study,
    listener: Function,
    other: Rules,
}

#[wasm_bindgen]
impl Asking {
    #[wasm_bindgen(constructor)]
    pub fn new(
        compiled: &Compiled,
        settings: String,
        listener: Function,
    ) -> Result<Asking, JsValue> {
        let (mut study, cancel) = (compiled.rules.study(), Arc::new(AtomicBool::new(false)));
        study
            .set(&Json(settings))
            .map_err(failure)?
            .worded_for(Wording::Names(camel_case))
            .cancel_on(cancel.clone());
        study.on_progress(move |progress| _ = cancel.fetch_or(!tell(progress), Relaxed));
        Ok(Self { study, listener, other: compiled.rules.clone() })
    }

    pub fn test(self) -> Result<JsValue, JsValue> {
        self.ask(|study| Ok(answer(&study.test(), "")))
    }

    pub fn verify(self) -> Result<JsValue, JsValue> {
        self.ask(|study| Ok(answer(&study.verify()?, "")))
    }

    /// The other is lent only for this call, so a listener may use it.
    pub fn against(&mut self, other: &Compiled) {
        self.other = other.rules.clone();
    }

    pub fn diff(self) -> Result<JsValue, JsValue> {
        let other = self.other.clone();
        self.ask(|study| Ok(answer(&study.diff(&other)?, "")))
    }

    /// An empty text stands for no input, here and in the next two.
    pub fn odds(self, input: String) -> Result<JsValue, JsValue> {
        self.ask(|study| study.odds(Input::from(input)).map(|it| answer(&it, &it.svg)))
    }

    pub fn solve(self, input: String) -> Result<JsValue, JsValue> {
        self.ask(|study| Ok(answer(&study.solve(Input::from(input))?, "")))
    }

    pub fn tune(
        self,
        input: String,
        name: &str,
        values: Vec<String>,
        target: f64,
    ) -> Result<JsValue, JsValue> {
        let input = Input::from(input);
        self.ask(|study| study.tune(input, name, values, target).map(|it| answer(&it, &it.svg)))
    }
}

impl Asking {
    fn ask(self, work: impl FnOnce(&Study) -> Result<JsValue, Error>) -> Result<JsValue, JsValue> {
        LISTENERS.with_borrow_mut(|all| all.push(self.listener));
        let found = work(&self.study);
        LISTENERS.with_borrow_mut(Vec::pop);
        found.map_err(failure)
    }
}
