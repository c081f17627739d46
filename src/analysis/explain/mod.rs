//! Says why a result came out as it did.
//!
//! A `Recorder` gathers the engine's events into entries. Each view takes entries one at a time, so
//! a long trace can stream: `Folder` and `Row` for a table, `Plot` for charts, `JsonSteps` for
//! programs. `explain` runs them all for a host that wants the whole at once.

mod chart;
mod entry;
mod fold;
mod html;
mod json;
mod likeness;
mod plot;
mod position;
mod recorder;
mod rows;
mod series;
mod why;
mod words;

pub use entry::{Change, Detail, Entry, Firing, NetChange, Repeats, Stretch};
pub use fold::Folder;
pub use html::Page;
pub use json::{JsonSteps, error_json};
pub use plot::Plot;
pub use recorder::{Items, Recorder};
pub use rows::{Phrase, PhraseKind, Row};
pub use series::{Point, Series};
pub use why::{Cause, Example, Obstacle, Ticks, Why};
pub use words::{Words, thousands};

use super::json::{Object, array};
use crate::engine::{Error, Program, Runner};
use crate::types::Value;

/// A whole run, as far as it went.
pub struct Explanation {
    program: Program,
    pub outcome: Result<Value, Error>,
    pub entries: Vec<Entry>,
    /// How many later entries were not kept.
    pub omitted: u64,
    /// Each number in the state, over the whole run.
    pub series: Vec<Series>,
}

/// Runs a tracing runner whose inputs are set, and keeps up to `max_entries` of what happened.
pub fn explain(
    program: &Program,
    runner: &mut Runner,
    seed: u64,
    max_entries: usize,
) -> Explanation {
    let (mut entries, mut omitted) = (Vec::new(), 0);
    let mut plot = Plot::new(program);
    let outcome = Recorder::run(program, runner, seed, Items::Whole, &mut |entry| {
        plot.add(&entry);
        if entries.len() < max_entries {
            entries.push(entry);
        } else {
            omitted += 1;
        }
    });
    Explanation { program: program.clone(), outcome, entries, omitted, series: plot.finish() }
}

impl Explanation {
    /// The table, with repeated ticks folded.
    pub fn rows(&self) -> Vec<Row> {
        let words = Words::new(&self.program);
        let mut rows = Vec::new();
        let mut add = |entry| rows.push(Row::of(&entry, words));
        let mut folder = Folder::new(words, &mut add);
        self.entries.iter().cloned().for_each(|entry| folder.add(entry));
        folder.finish();
        rows
    }

    /// What `explain --json` prints, and the `series`.
    pub fn to_json(&self) -> String {
        let mut writer = JsonSteps::new(&self.program);
        let steps = array(self.entries.iter().filter_map(|entry| writer.step(entry)));
        let ending = writer
            .ending(&self.outcome)
            .maybe("omitted", (self.omitted > 0).then_some(self.omitted))
            .raw("series", array(self.series.iter().map(Series::to_json)));
        format!("{{{},{}}}", ending.members(), Object::new().raw("steps", steps).members())
    }

    /// One page that needs nothing else.
    pub fn to_html(&self) -> String {
        let (program, outcome) = (&self.program, &self.outcome);
        Page { program, outcome, rows: &self.rows(), omitted: self.omitted, series: &self.series }
            .to_html()
    }
}
