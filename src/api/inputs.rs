//! Hands a run its inputs.

use serde::Serialize;

use super::{Error, ErrorKind, Problem, json};
use crate::data::{Data, Refusal};
use crate::engine;

#[inline]
pub(super) fn give(
    runner: &mut engine::Runner,
    input: &impl Serialize,
    warnings: &mut Vec<Problem>,
) -> Result<(), Error> {
    runner.clear();
    let given = runner.set_host_inputs(input).map_err(Error::from_engine).and_then(|unread| {
        unread.json.map_or(Ok(()), |json| give_json(runner, &json, unread.is_exact))
    });
    if runner.has_warnings() {
        let (doubts, sources) = runner.take_warnings();
        warnings.extend(doubts.iter().map(|doubt| Problem::of(doubt, &sources)));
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
