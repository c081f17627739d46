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
mod rules;
mod runner;

pub use error::{Error, ErrorKind, Place, Problem};
pub use exactly::Exactly;
pub use explain::{Cause, Change, Explanation, Step, Value};
pub use game::{Advice, Game, Steps};
pub use json::Json;
pub use rules::{Declaration, Rules};
pub use runner::{Runner, use_engine};

#[cfg(doctest)]
#[doc = include_str!("../../docs/embedding.md")]
struct EmbeddingGuide;
