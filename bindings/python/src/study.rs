//! The questions that take many runs. `houserules/_study.py` is their public face.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, PoisonError};

use houserules::{Error, Json, Progress, Rules, Study};
use pyo3::prelude::*;
use serde::Serialize;

use crate::native::Input;
use crate::{Compiled, raise, watched};

/// A report as JSON, and its chart if it has one.
pub type Answer = (String, String);

#[pyclass(frozen, module = "houserules._native")]
pub enum Question {
    Test(),
    Verify(),
    Diff { other: Py<Compiled> },
    Odds(),
    Solve(),
    Tune { name: String, values: Vec<String>, target: f64 },
}

fn json(report: &impl Serialize) -> String {
    serde_json::to_string(report).expect("a report is JSON")
}

impl Question {
    fn answer(&self, study: &Study, input: &Input) -> Result<Answer, Error> {
        let without_chart = |json| (json, String::new());
        Ok(match self {
            Self::Test() => without_chart(json(&study.test())),
            Self::Verify() => without_chart(json(&study.verify()?)),
            Self::Diff { other } => without_chart(json(&study.diff(&other.get().rules)?)),
            Self::Odds() => study.odds(input).map(|it| (json(&it), it.svg))?,
            Self::Solve() => without_chart(json(&study.solve(input)?)),
            Self::Tune { name, values, target } => {
                study.tune(input, name, values, *target).map(|it| (json(&it), it.svg))?
            }
        })
    }

    /// `progress` is called on this thread, with the latest that there is.
    pub fn ask(
        &self,
        py: Python<'_>,
        rules: &Rules,
        input: &Input,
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
        let answer = py.detach(|| watched(&cancel, tell, || self.answer(&study, input)))?;
        answer.map_err(|error| raise(py, &error))
    }
}
