//! A compiled program, and the runner that gives it inputs, runs it, traces it and searches it.

mod budget;
mod cascade;
mod compiled;
mod draw;
mod endless;
mod error;
mod event;
mod execution;
mod files;
mod game;
mod given;
mod host;
mod input;
pub mod live;
mod moves;
mod options;
mod program;
mod recall;
mod report;
mod runner;
mod save;
mod skipping;
pub mod solve;
mod tier;
mod tracing;
pub mod walk;

pub use draw::Draw;
pub use error::{Error, ErrorDetails, ErrorKind};
pub use event::{Bindings, Event, Origin, Shown, TimerChange, Tracer};
pub use files::read_files;
pub use host::{Cores, Host, OneThread, Pool, Stage, Threads, lock};
pub use moves::{Asker, Choice, Moves, Play};
pub use options::{Engine, Limits, Options};
pub use program::Program;
pub use runner::{Entry, Pause, Runner};
pub use tracing::key_text;

pub use crate::plan::PlanNote;
pub use crate::ssa::{Aim, Control, Miss};
