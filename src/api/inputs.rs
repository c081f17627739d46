//! Hands a run its inputs.

use serde::Serialize;

use super::{Error, ErrorKind, Inputs, Problem, json};
use crate::data::{Data, Refusal};
use crate::engine;

/// Anything that serde can serialize, or a reference to [`Inputs`].
pub trait Input: Give {}

impl<T: Serialize> Input for T {}

impl Input for &Inputs {}

/// No other crate can name it, so it may change.
pub trait Give {
    fn set(&self, runner: &mut engine::Runner) -> Result<(), Error>;

    fn as_opened(&self) -> Option<&Inputs> {
        None
    }
}

impl<T: Serialize> Give for T {
    #[inline]
    fn set(&self, runner: &mut engine::Runner) -> Result<(), Error> {
        let unread = runner.set_host_inputs(self).map_err(Error::from_engine)?;
        unread.json.map_or(Ok(()), |json| give_json(runner, &json, unread.is_exact))
    }
}

impl Give for &Inputs {
    fn set(&self, runner: &mut engine::Runner) -> Result<(), Error> {
        Inputs::set(self, runner).map_err(Error::from_engine)
    }

    fn as_opened(&self) -> Option<&Inputs> {
        Some(self)
    }
}

/// For a run, which needs them all.
#[inline]
pub(super) fn give(
    runner: &mut engine::Runner,
    input: &impl Input,
    warnings: &mut Vec<Problem>,
) -> Result<(), Error> {
    give_some(runner, input, warnings)?;
    input.as_opened().map_or(Ok(()), Inputs::check_complete)
}

#[inline]
pub(super) fn give_some(
    runner: &mut engine::Runner,
    input: &impl Input,
    warnings: &mut Vec<Problem>,
) -> Result<(), Error> {
    runner.clear();
    let given = input.set(runner);
    if runner.has_warnings() {
        let (doubts, sources) = runner.take_warnings();
        warnings.extend(Problem::all(&doubts, &sources));
    }
    given
}

/// For an input that is a `Json`.
fn give_json(runner: &mut engine::Runner, json: &str, is_exact: bool) -> Result<(), Error> {
    let wanted = runner.program().script().inputs.len();
    let in_order = match json.as_bytes().first() {
        Some(b'{') if !is_exact => {
            return runner.set_case(&Data::JsonWithGaps(json)).map_err(Error::from_engine);
        }
        Some(b'[') if !is_exact && wanted != 1 => json::parts(json).ok_or_else(|| {
            Error::new(ErrorKind::Refused, "unreadable-value", "the input is not JSON".into())
        })?,
        _ => vec![json],
    };
    if in_order.len() > wanted {
        let extra = Refusal::extra_inputs(wanted, in_order.len());
        return Err(Error::new(ErrorKind::Usage, extra.code, extra.message));
    }
    let mut in_order = in_order.into_iter().enumerate();
    in_order.try_for_each(|(index, json)| set_one(runner, index, json)).map_err(Error::from_engine)
}

fn set_one(runner: &mut engine::Runner, index: usize, json: &str) -> Result<(), engine::Error> {
    if json == "null" && runner.program().script().inputs[index].default.is_some() {
        return Ok(());
    }
    // A string is read without its quotes, so that an error's column counts in the caller's text.
    let text = json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let text = text.filter(|text| !text.bytes().any(|byte| matches!(byte, b'"' | b'\\')));
    runner.set_input(index, &text.map_or(Data::JsonWithGaps(json), Data::Notation))
}
