//! The public front door: compile a script, run it, explain it, play it.
//!
//! Every name here is kept for good. The Python and JavaScript bindings use nothing else.

mod deserialize;
mod error;
mod exactly;
mod explain;
mod files;
mod game;
mod inputs;
mod json;
pub mod report;
mod rules;
mod runner;
mod study;

pub use error::{Error, ErrorKind, Place, Problem, problem};
pub use exactly::Exactly;
pub use explain::{Cause, Change, Explanation, Step, Value};
pub use game::{Advice, Game, Steps};
pub use json::Json;
pub use rules::{Declaration, Rules};
pub use runner::{Runner, use_engine};
pub use study::{Progress, Study};

#[cfg(doctest)]
#[doc = include_str!("../../docs/embedding.md")]
struct EmbeddingGuide;

#[cfg(doctest)]
#[doc = include_str!("../../docs/questions.md")]
struct QuestionsGuide;
