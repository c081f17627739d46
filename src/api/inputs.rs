//! Hands a run its inputs, which `serialize` has written as JSON.

use super::serialize::Written;
use super::{Error, ErrorKind, Problem, gaps, json};
use crate::data::Data;
use crate::engine;

pub(super) fn give(
    runner: &mut engine::Runner,
    json: &str,
    written: &Written,
    warnings: &mut Vec<Problem>,
) -> Result<(), Error> {
    let mut given = set(runner, json, written.is_exact, &Error::from_engine);
    if given.is_err()
        && let Some(pieces) = gaps::split(json)
    {
        given = set_with_gaps(runner, &pieces, written);
    }
    let (doubts, sources) = runner.take_warnings();
    warnings.extend(doubts.iter().map(|doubt| Problem::of(doubt, &sources)));
    given
}

fn set_with_gaps(
    runner: &mut engine::Runner,
    pieces: &[&str],
    written: &Written,
) -> Result<(), Error> {
    let reason = written.only_reason();
    // A lone input has two readings, and each might take one of the stand-ins.
    let may_differ = !written.is_exact && runner.program().script().inputs.len() == 1;
    let mut read = |stand_in: &str| {
        let json = pieces.join(stand_in);
        set(runner, &json, written.is_exact, &|error| gaps::reword(error, reason))?;
        Ok::<_, Error>(may_differ.then(|| runner.input_value(0).ok()))
    };
    let [first, second] = gaps::STAND_INS;
    if read(first)? == read(second)? { Ok(()) } else { Err(gaps::refusal(None, reason)) }
}

fn set(
    runner: &mut engine::Runner,
    json: &str,
    is_exact: bool,
    worded: &dyn Fn(engine::Error) -> Error,
) -> Result<(), Error> {
    runner.clear();
    let wanted = runner.program().script().inputs.len();
    let in_order = match json.as_bytes().first() {
        None => return Ok(()),
        Some(b'{') if !is_exact => return runner.set_case(&Data::Json(json)).map_err(worded),
        Some(b'[') if !is_exact && wanted != 1 => json::parts(json).ok_or_else(|| {
            Error::new(ErrorKind::Refused, "unreadable-value", "the input is not JSON".into())
        })?,
        Some(_) if wanted > 0 => return set_one(runner, 0, json).map_err(worded),
        Some(_) => vec![json],
    };
    if in_order.len() > wanted {
        let message = format!("the script takes {wanted} inputs, but was given {}", in_order.len());
        return Err(Error::new(ErrorKind::Usage, "extra-input", message));
    }
    let mut in_order = in_order.into_iter().enumerate();
    in_order.try_for_each(|(index, json)| set_one(runner, index, json)).map_err(worded)
}

fn set_one(runner: &mut engine::Runner, index: usize, json: &str) -> Result<(), engine::Error> {
    if json == "null" && runner.program().script().inputs[index].default.is_some() {
        return Ok(());
    }
    // A string is read without its quotes, so that an error's column counts in the caller's text.
    let text = json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let text = text.filter(|text| !text.bytes().any(|byte| matches!(byte, b'"' | b'\\')));
    runner.set_input(index, &text.map_or(Data::Json(json), Data::Notation))
}
