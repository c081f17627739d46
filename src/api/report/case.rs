use std::fmt;

use crate::analysis::search::Example;
use crate::api::Json;
use crate::api::outline::Written;
use crate::engine::{Options, Program};
use crate::render;

/// Inputs that a search found. `Display` gives a line for each.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Case {
    /// By name.
    pub inputs: Vec<(String, Written)>,
    /// There is none if its draws are too rare to find a seed for.
    pub seed: Option<u64>,
    text: String,
}

/// What a run must be given to meet a case again.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Repeat {
    /// An object of the inputs by name.
    pub input: Json,
    /// Each input's name and word, if all can be written so.
    pub words: Option<Vec<(String, String)>>,
    /// If the run depends on it. So are the next two.
    pub seed: Option<u64>,
    pub moves: Option<Json>,
    pub max_steps: Option<u64>,
}

fn names(program: &Program) -> impl Iterator<Item = String> {
    program.script().inputs.iter().map(|input| program.script()[input.var].name.clone())
}

impl Case {
    pub(super) fn of(example: &Example, program: &Program) -> Self {
        let values = example.values(program).into_iter().map(|json| Written::of_json(&json));
        let text = render::case::inputs(example, program);
        Self { inputs: names(program).zip(values).collect(), seed: example.seed(), text }
    }
}

impl fmt::Display for Case {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl Repeat {
    pub(super) fn of(example: &Example, program: &Program, options: &Options) -> Self {
        Self {
            words: example.words(program).map(|words| names(program).zip(words).collect()),
            seed: example.telling_seed(program, options),
            moves: (!example.moves.0.is_empty()).then(|| Json(example.moves.to_json())),
            ..Self::of_json(example.to_json(program))
        }
    }

    pub(super) fn of_json(input: String) -> Self {
        Self { input: Json(input), words: None, seed: None, moves: None, max_steps: None }
    }
}
