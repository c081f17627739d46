//! The public front door: compile a script, run it, explain it, play it, and ask about it.
//!
//! Every name here is kept for good. The command, the playground and the bindings use nothing else.

mod arguments;
mod batch;
mod console;
mod deserialize;
mod error;
mod exactly;
mod explain;
mod files;
mod game;
mod hints;
mod inputs;
mod json;
mod kept;
mod outline;
mod problem;
pub mod report;
mod rules;
mod runner;
mod script;
mod settings;
mod study;
mod table;
mod trace;
mod value;

pub use arguments::{Arguments, Inputs, Source};
pub use error::{Error, ErrorKind};
pub use exactly::Exactly;
pub use explain::{Cause, Change, Explanation, Step};
pub use game::{Advice, Game, Steps};
pub use inputs::Input;
pub use json::Json;
pub use outline::Declaration;
pub use problem::{Place, Problem};
pub use rules::Rules;
pub use runner::Runner;
pub use study::{Progress, Study};
pub use value::Value;

pub use crate::engine::Engine;
pub use crate::render::Style;
pub use crate::source::{DataFile, Wording};

use table::{Csv, Table};

/// Scripts as text: checking and formatting them, and what they declare.
pub mod scripts {
    pub use super::outline::{Example, Form, Kind, Plan, Traits, Written};
    pub use super::script::{Checked, as_name, check, format};
    pub use crate::check::Loader;
}

/// Tables that are read and written, and batches of rows.
pub mod sheets {
    pub use super::batch::{Answered, Batch, Counts};
    pub use super::table::{Csv, Table};
    pub use crate::data::sheet::{DecimalMark, Hints};
    pub use crate::data::{DateOrder, Format};
}

/// Explanations in words, and as series to plot.
pub mod traces {
    pub use super::trace::{Layout, Moment, Readings, Row, Trace, Why};
    pub use crate::analysis::explain::{Phrase, PhraseKind, Point, Series};
}

/// For [`Study::judge`]: a program outside the engine, which is to agree with a script.
pub mod judge {
    pub use crate::analysis::diff::{Form, Records, Solution, Trouble};
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/embedding.md")]
struct EmbeddingGuide;

#[cfg(doctest)]
#[doc = include_str!("../../docs/questions.md")]
struct QuestionsGuide;
