//! How hard `odds` and `diff` look, and how they tell the page of their progress.

use houserules::{Rules, Study, Wording};
use wasm_bindgen::prelude::*;

use crate::MAX_MEMORY;

/// For one run among thousands: about a second.
const MAX_STEPS: u64 = 500_000_000;

pub fn study(rules: &Rules) -> Study {
    let mut study = rules.study();
    study.max_steps(MAX_STEPS).max_memory(MAX_MEMORY).jobs(1).worded_for(Wording::NoSettings);
    study
}

/// The first look keeps up with a slider. The thorough one follows it, and may take seconds.
pub fn search(rules: &Rules, is_thorough: bool) -> Study {
    let (runs, cases) = if is_thorough { (20_000, 1_000_000) } else { (1_000, 10_000) };
    let mut study = study(rules);
    study.runs(runs).most_cases(cases).on_progress(|progress| {
        report_progress(progress.total.map(|total| progress.done as f64 / total.max(1) as f64))
    });
    study
}

#[wasm_bindgen]
extern "C" {
    /// The worker defines it.
    #[wasm_bindgen(js_name = reportProgress)]
    fn report_progress(share: Option<f64>);
}
