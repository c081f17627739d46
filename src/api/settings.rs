//! What a [`Runner`](crate::Runner) and a [`Study`](crate::Study) can both be told.

use serde::Serialize;

use super::Error;
use crate::engine::{Moves, Options};

#[derive(Clone, Default)]
pub(super) struct Settings {
    pub options: Options,
    pub threads: Option<usize>,
    /// As JSON, or why they cannot be written as that.
    moves: Option<Result<String, String>>,
}

impl Settings {
    pub fn set_moves(&mut self, moves: impl Serialize) {
        let json = serde_json::to_string(&moves).map_err(|why| why.to_string());
        self.moves = Some(json.map(|json| serde_json::from_str(&json).unwrap_or(json)));
    }

    /// With the moves.
    pub fn options(&self) -> Result<Options, Error> {
        let moves = self.moves.clone().map(|json| Moves::parse(&json?)).transpose();
        let moves = moves.map_err(|why| Error::usage("bad-moves", why))?;
        Ok(Options { moves: moves.unwrap_or_default(), ..self.options.clone() })
    }
}
