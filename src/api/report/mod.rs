//! What a [`Study`](crate::Study) finds, as plain data.
//!
//! Through `serde_json` a report gives the keys that the command prints with `--json`. A fraction is
//! a string in lowest terms, like `7/432`, since it may be far too long for any machine type.

pub(crate) mod diff;
pub(crate) mod odds;
pub(crate) mod solve;
pub(crate) mod test;
pub(crate) mod tune;
pub(crate) mod verify;

pub use diff::{Agreement, Comparison, Part};
pub use odds::{Chance, Field, Mean, Mishap, Odds, Outcome};
pub use solve::{MoveValue, Solution};
pub use test::{Coverage, Reached, Status, TestOutcome, Tests, Unreached};
pub use tune::{Trial, Tuning};
pub use verify::{Verdict, Verification};

use serde::ser::{Error as _, Serialize, Serializer};
use serde_json::value::RawValue;

use super::Json;

/// What holds JSON text, and is to be written as the value that the text is.
trait Embeds {
    fn embedded(&self) -> impl Serialize;
}

struct Raw<'a>(&'a str);

impl Serialize for Raw<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        serde_json::from_str::<&RawValue>(self.0).map_err(S::Error::custom)?.serialize(out)
    }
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

fn is_false(flag: &bool) -> bool {
    !flag
}
