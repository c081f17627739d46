//! Hands a run its inputs, which `serialize` has written as JSON.

use super::{Error, ErrorKind, Problem, json};
use crate::data::Data;
use crate::engine;

pub(super) fn give(
    runner: &mut engine::Runner,
    json: &str,
    warnings: &mut Vec<Problem>,
) -> Result<(), Error> {
    runner.clear();
    let given = set(runner, json);
    let (doubts, sources) = runner.take_warnings();
    warnings.extend(doubts.iter().map(|doubt| Problem::of(doubt, &sources)));
    given
}

fn set(runner: &mut engine::Runner, json: &str) -> Result<(), Error> {
    let wanted = runner.program().script().inputs.len();
    let in_order = match json.as_bytes().first() {
        None => return Ok(()),
        Some(b'{') => return runner.set_case(&Data::Json(json)).map_err(Error::from_engine),
        Some(b'[') if wanted != 1 => json::parts(json).ok_or_else(|| {
            Error::new(ErrorKind::Refused, "unreadable-value", "the input is not JSON".into())
        })?,
        Some(_) if wanted > 0 => return set_one(runner, 0, json),
        Some(_) => vec![json],
    };
    if in_order.len() > wanted {
        let message = format!("the script takes {wanted} inputs, but was given {}", in_order.len());
        return Err(Error::new(ErrorKind::Usage, "extra-input", message));
    }
    in_order.into_iter().enumerate().try_for_each(|(index, json)| set_one(runner, index, json))
}

fn set_one(runner: &mut engine::Runner, index: usize, json: &str) -> Result<(), Error> {
    if json == "null" && runner.program().script().inputs[index].default.is_some() {
        return Ok(());
    }
    // A string is read without its quotes, so that an error's column counts in the caller's text.
    let text = json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let text = text.filter(|text| !text.bytes().any(|byte| matches!(byte, b'"' | b'\\')));
    runner
        .set_input(index, &text.map_or(Data::Json(json), Data::Notation))
        .map_err(Error::from_engine)
}
