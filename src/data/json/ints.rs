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
    if !are_records {
        at = blocks_of_ints(bytes, at, &ints[0], out, most_words);
    }
    let mut count = out.len() - start;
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

/// Finds a block's commas first, so that no number waits for the one before it to be read. It gives
/// where the next item starts.
fn blocks_of_ints(
    bytes: &[u8],
    mut at: usize,
    plan: &IntPlan,
    out: &mut Vec<Word>,
    most_words: usize,
) -> usize {
    // Four bytes can be loaded from anywhere in the first 64.
    while let Some(block) = bytes.get(at..).and_then(<[u8]>::first_chunk::<68>) {
        let (mut from, mut commas) = (0, block.first_chunk().map_or(0, commas_in));
        if commas == 0 || out.len() + block.len() > most_words {
            break;
        }
        while commas != 0 {
            let comma = commas.trailing_zeros() as usize;
            from += usize::from(block[from % 64] == b' ');
            let word = block[from % 64..].first_chunk().map_or(0, |&it| u32::from_le_bytes(it));
            match value_of_digits(word, comma.wrapping_sub(from)).filter(|&it| plan.contains(it)) {
                Some(value) => out.push(value),
                None => return at + from,
            }
            (from, commas) = (comma + 1, commas & (commas - 1));
        }
        at += from;
    }
    at
}

/// The number that a word's first bytes spell, if they are one to four digits with no leading zero.
#[inline(always)]
fn value_of_digits(word: u32, length: usize) -> Option<i64> {
    if !(1..=4).contains(&length) || (word as u8 == b'0' && length > 1) {
        return None;
    }
    let padded = (word ^ 0x3030_3030) << (32 - 8 * length);
    let pairs = padded.wrapping_mul(10).wrapping_add(padded >> 8) & 0x00ff_00ff;
    let are_digits = (padded.wrapping_add(0x7676_7676) | padded) & 0x8080_8080 == 0;
    are_digits.then_some(i64::from((pairs & 0xff) * 100 + (pairs >> 16)))
}

/// A bit for each byte.
#[inline(always)]
fn commas_in(block: &[u8; 64]) -> u64 {
    const LOW: u64 = 0x7f7f_7f7f_7f7f_7f7f;
    block.as_chunks().0.iter().rev().fold(0, |later, &bytes| {
        let others = u64::from_le_bytes(bytes) ^ u64::from_le_bytes([b','; 8]);
        let tops = !(((others & LOW) + LOW) | others | LOW);
        later << 8 | (tops >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56
    })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_are_found_among_any_bytes() {
        for other in 0..=u8::MAX {
            let block = std::array::from_fn(|at| if at % 3 == 0 { b',' } else { other });
            let expected = if other == b',' { u64::MAX } else { 0x9249_2492_4924_9249 };
            assert_eq!(commas_in(&block), expected, "{other}");
        }
    }

    #[test]
    fn only_plain_digits_have_a_value() {
        const BYTES: &[u8] = b"019/: ,-.e\x00\x89\xb0\xff";
        let words = (0..BYTES.len().pow(4)).map(|number| {
            [0, 1, 2, 3].map(|place| BYTES[number / BYTES.len().pow(place) % BYTES.len()])
        });
        for (word, length) in words.flat_map(|word| (0..=4).map(move |length| (word, length))) {
            let text = String::from_utf8_lossy(&word[..length]);
            let expected = text.parse().ok().filter(|it: &i64| *it >= 0 && it.to_string() == text);
            assert_eq!(value_of_digits(u32::from_le_bytes(word), length), expected, "{text:?}");
        }
    }
}
