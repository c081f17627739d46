//! A compiled program, and the runner that gives it inputs, runs it, traces it and searches it.

mod budget;
mod cascade;
mod compiled;
mod draw;
mod endless;
mod error;
mod event;
mod execution;
mod given;
mod input;
mod merging;
mod options;
mod program;
mod report;
mod runner;
mod search;
mod skipping;
mod standing;
mod tier;
mod tracing;

pub use draw::Draw;
pub use error::{Error, ErrorDetails, ErrorKind};
pub use event::{Bindings, Event, Origin, Shown, TimerChange, Tracer};
pub use options::{Engine, Limits, Options};
pub use program::Program;
pub use runner::{Entry, Pause, Runner, Saved};
pub use standing::{Amounts, Margin, Standing, Totals};
pub use tracing::key_text;

pub use crate::plan::PlanNote;
pub use crate::ssa::{Aim, Control, Miss};
