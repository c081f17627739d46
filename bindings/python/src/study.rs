//! The questions that take many runs. `houserules/_study.py` is their public face.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, PoisonError};

use houserules::{Error, Json, Progress, Rules, Study};
use pyo3::prelude::*;
use serde::Serialize;

use crate::native::Input;
use crate::{raise, watched};

/// A report as JSON, and its chart if it has one.
pub type Answer = (String, String);

/// The name of what is varied, its values, and the target.
pub type Tuning = (String, Vec<String>, f64);

pub struct Question<'a> {
    /// The name of the report that is wanted.
    pub kind: &'a str,
    pub input: Input,
    pub other: Option<&'a Rules>,
    pub tuning: Option<Tuning>,
}

fn json(report: &impl Serialize) -> String {
    serde_json::to_string(report).expect("a report is JSON")
}

impl Question<'_> {
    fn answer(&self, study: &Study) -> Result<Answer, Error> {
        let without_chart = |json| (json, String::new());
        Ok(match (self.kind, self.other, &self.tuning) {
            (_, Some(other), _) => without_chart(json(&study.diff(other)?)),
            (_, _, Some((name, values, target))) => {
                study.tune(&self.input, name, values, *target).map(|it| (json(&it), it.svg))?
            }
            ("Odds", ..) => study.odds(&self.input).map(|it| (json(&it), it.svg))?,
            ("Solution", ..) => without_chart(json(&study.solve(&self.input)?)),
            ("Verification", ..) => without_chart(json(&study.verify()?)),
            _ => without_chart(json(&study.test())),
        })
    }

    /// `progress` is called on this thread, with the latest that there is.
    pub fn ask(
        &self,
        py: Python<'_>,
        rules: &Rules,
        settings: String,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Answer> {
        let (cancel, latest) = (Arc::new(AtomicBool::new(false)), Arc::new(Mutex::new(None)));
        let (mut study, heard) = (rules.study(), latest.clone());
        study.set(&Json(settings)).map_err(|error| raise(py, &error))?.cancel_on(cancel.clone());
        study.on_progress(move |it| {
            *heard.lock().unwrap_or_else(PoisonError::into_inner) = Some(it)
        });
        let tell = |py: Python<'_>| {
            let latest: Option<Progress> = latest.lock().ok().and_then(|mut it| it.take());
            let Some((tell, it)) = progress.as_ref().zip(latest) else { return Ok(()) };
            tell.call1(py, (it.stage, it.done, it.total)).map(drop)
        };
        let answer = py.detach(|| watched(&cancel, tell, || self.answer(&study)))?;
        answer.map_err(|error| raise(py, &error))
    }
}
