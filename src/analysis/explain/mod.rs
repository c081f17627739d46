//! Says why a result came out as it did.
//!
//! A `Recorder` gathers the engine's events into entries. Each view takes entries one at a time, so
//! a long trace can stream: `Folder` and `Row` for a table, `Plot` for charts, `JsonSteps` for
//! programs.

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
mod why_json;
mod words;

pub use entry::{Change, Detail, Entry, Firing, NetChange, Repeats, Stretch};
pub use fold::Folder;
pub use html::Page;
pub use json::{Ending, JsonSteps};
pub use plot::Plot;
pub use recorder::{Items, Recorder};
pub use rows::{Phrase, PhraseKind, Row};
pub use series::{Point, Series};
pub use why::{Cause, Example, Obstacle, Ticks, Why};
pub use why_json::WhyJson;
pub use words::Words;
