//! A quick way through the bulk of most inputs: plain `Int`s, and lists of them or of their records.
//!
//! It takes only what is plainly right, and leaves the rest to the general reader.

use super::scan::Scanner;
use crate::data::plan::IntPlan;
use crate::runtime::Word;

/// An `Int` holds any number of this many digits.
const SAFE_DIGITS: usize = 18;

/// The byte at an offset, or 0 past the end.
#[inline(always)]
fn byte(bytes: &[u8], at: usize) -> u8 {
    bytes.get(at).copied().unwrap_or(0)
}

/// Where a mark ends, if it is there. Programs write at most one space before it.
#[inline(always)]
fn after(bytes: &[u8], at: usize, mark: u8) -> Option<usize> {
    match byte(bytes, at) {
        found if found == mark => Some(at + 1),
        b' ' if byte(bytes, at + 1) == mark => Some(at + 2),
        _ => None,
    }
}

/// A number within bounds, and where its digits end. The caller must see that no fraction follows.
#[inline(always)]
pub fn small_int(bytes: &[u8], mut at: usize, plan: &IntPlan) -> Option<(i64, usize)> {
    let mut is_negative = false;
    if byte(bytes, at) < b'0' {
        at += usize::from(byte(bytes, at) == b' ');
        is_negative = byte(bytes, at) == b'-';
        at += usize::from(is_negative);
    }
    let (magnitude, length) = few_digits(bytes, at).unwrap_or_else(|| digits(bytes, at));
    let value = if is_negative { magnitude.wrapping_neg() } else { magnitude };
    let is_plain =
        (1..=SAFE_DIGITS).contains(&length) & ((byte(bytes, at) != b'0') | (length == 1));
    (is_plain && plan.contains(value)).then_some((value, at + length))
}

/// Reads one to three digits from one word. How many there are is as good as random, so a loop
/// over them would be mispredicted on every other number.
#[inline(always)]
fn few_digits(bytes: &[u8], at: usize) -> Option<(i64, usize)> {
    let values = u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) ^ 0x3030_3030;
    // A byte's top bit is set where its value is above 9.
    let others = (values.wrapping_add(0x7676_7676) | values) & 0x8080_8080;
    let length = others.trailing_zeros() / 8;
    if !(1..4).contains(&length) {
        return None;
    }
    let padded = values << (32 - 8 * length);
    let pairs = padded.wrapping_mul(10).wrapping_add(padded >> 8) & 0x00ff_00ff;
    Some((i64::from((pairs & 0xff) * 100 + (pairs >> 16)), length as usize))
}

#[inline(always)]
fn digits(bytes: &[u8], start: usize) -> (i64, usize) {
    let (mut at, mut value) = (start, 0_i64);
    while let digit @ b'0'..=b'9' = byte(bytes, at) {
        value = value.wrapping_mul(10).wrapping_add(i64::from(digit - b'0'));
        at += 1;
    }
    (value, at - start)
}

/// Adds a list's first items to `out`, each with the comma after it, and says how many it took.
pub fn read_items(
    json: &mut Scanner,
    ints: &[IntPlan],
    are_records: bool,
    out: &mut Vec<Word>,
    most_words: usize,
) -> usize {
    let (bytes, start, mut at) = (json.text.as_bytes(), out.len(), json.at);
    let mut count = 0;
    while out.len() <= most_words {
        let end =
            if are_records { record(bytes, at, ints, out) } else { int(bytes, at, &ints[0], out) };
        let Some(next) = end.and_then(|end| after(bytes, end, b',')) else { break };
        (at, count) = (next, count + 1);
    }
    out.truncate(start + count * ints.len());
    json.at = at;
    count
}

#[inline(always)]
fn int(bytes: &[u8], at: usize, plan: &IntPlan, out: &mut Vec<Word>) -> Option<usize> {
    let (value, end) = small_int(bytes, at, plan)?;
    out.push(value);
    Some(end)
}

#[inline(always)]
fn record(bytes: &[u8], mut at: usize, ints: &[IntPlan], out: &mut Vec<Word>) -> Option<usize> {
    let mut mark = b'[';
    for plan in ints {
        at = int(bytes, after(bytes, at, mark)?, plan, out)?;
        mark = b',';
    }
    after(bytes, at, b']')
}
