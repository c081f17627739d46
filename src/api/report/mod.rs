//! What a [`Study`](crate::Study) finds, as plain data.
//!
//! Through `serde_json` a report gives the keys that the command prints with `--json`. A fraction is
//! a string in lowest terms, like `7/432`, since it may be far too long for any machine type.
//! `render` gives the words that the command prints, which may change from release to release.

mod case;
mod diff;
pub(crate) mod odds;
mod solve;
mod sweep;
mod test;
mod tune;
mod verify;

pub use crate::analysis::diff::Untried;
pub use case::{Case, Repeat};
pub use diff::{Agreement, Answer, Comparison, Disagreement, Part, Shift};
pub use odds::{Chance, Field, Mean, Mishap, Odds, Outcome};
pub use solve::{MoveValue, Solution};
pub use sweep::{Point, Sweep};
pub use test::{Coverage, Reached, Status, TestOutcome, Tests, TraceChange, Unreached};
pub use tune::{Trial, Tuning};
pub use verify::{Verdict, Verification};

use serde::{Serialize, Serializer};

use super::Json;
use crate::text::json::{Raw, is_false};

/// What holds JSON text, and is to be written as the value that the text is.
trait Embeds {
    fn embedded(&self) -> impl Serialize;
}

impl Embeds for Json {
    fn embedded(&self) -> impl Serialize {
        Raw(&self.0)
    }
}

impl Embeds for Option<Json> {
    fn embedded(&self) -> impl Serialize {
        self.as_ref().map(Json::embedded)
    }
}

impl Embeds for Vec<Json> {
    fn embedded(&self) -> impl Serialize {
        Vec::from_iter(self.iter().map(Json::embedded))
    }
}

fn embed<S: Serializer>(value: &impl Embeds, out: S) -> Result<S::Ok, S::Error> {
    value.embedded().serialize(out)
}
