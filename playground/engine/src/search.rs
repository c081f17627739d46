//! How hard `odds` and `diff` look, and how they tell the page of their progress.

use houserules::internals::analysis::search::{Host, OneThread, Settings, Stage};
use wasm_bindgen::prelude::*;

use crate::options;

/// For one run among thousands.
const MAX_STEPS: u64 = 500_000_000;

/// The first look keeps up with a slider. The thorough one follows it, and may take seconds.
pub fn settings(is_thorough: bool) -> Settings {
    let (runs, few) = if is_thorough { (20_000, 1_000_000) } else { (1_000, 10_000) };
    Settings { options: options(MAX_STEPS), runs, few, ..Settings::default() }
}

#[wasm_bindgen]
extern "C" {
    /// The worker defines it.
    #[wasm_bindgen(js_name = reportProgress)]
    fn report_progress(share: Option<f64>);
}

pub struct Worker;

impl Host for Worker {
    fn spread(&self, count: usize, piece: &(dyn Fn(usize) + Sync)) {
        OneThread.spread(count, piece);
    }

    fn progress(&self, _stage: Stage, done: u64, total: Option<u64>) {
        report_progress(total.map(|total| done as f64 / total.max(1) as f64));
    }
}
