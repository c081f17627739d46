//! A row of bits in which the next one that is set is found quickly.
//!
//! A row of more than `SCANNED_WORDS` is followed by its summary: another such row, with one bit
//! for each of its words that is not zero. Every function takes the row's own length in words.

use super::Word;

/// Looking through this many words costs about as much as a step of a sorted set.
pub const SCANNED_WORDS: usize = 128;

/// The words that a row takes with its summaries.
pub fn footprint(count: usize) -> usize {
    if count > SCANNED_WORDS { count + footprint(count.div_ceil(64)) } else { count }
}

#[inline]
pub fn test(row: &[Word], bit: usize) -> bool {
    row[bit / 64] >> (bit % 64) & 1 != 0
}

#[inline]
pub fn flip(row: &mut [Word], count: usize, bit: usize) {
    let before = row[bit / 64];
    let after = before ^ 1 << (bit % 64);
    row[bit / 64] = after;
    if count > SCANNED_WORDS && (before == 0 || after == 0) {
        flip(&mut row[count..], count.div_ceil(64), bit / 64);
    }
}

/// Fills in summaries that are all zeros.
pub fn summarise(row: &mut [Word], count: usize) {
    if count > SCANNED_WORDS {
        let (own, summary) = row.split_at_mut(count);
        for (index, &word) in own.iter().enumerate() {
            summary[index / 64] |= Word::from(word != 0) << (index % 64);
        }
        summarise(summary, count.div_ceil(64));
    }
}

/// The first bit that is set at or after `from`.
#[inline]
pub fn next(row: &[Word], count: usize, from: usize) -> Option<usize> {
    let index = from / 64;
    let rest = *row[..count].get(index)? as u64 >> (from % 64);
    if rest != 0 {
        return Some(from + rest.trailing_zeros() as usize);
    }
    let found = if count > SCANNED_WORDS {
        next(&row[count..], count.div_ceil(64), index + 1)?
    } else {
        index + 1 + row[index + 1..count].iter().position(|&word| word != 0)?
    };
    Some(found * 64 + row[found].trailing_zeros() as usize)
}

/// Writes the number of each bit that is set, counting from `base`.
pub fn list(row: &[Word], base: Word, target: &mut [Word]) {
    let mut free = target.iter_mut();
    for (index, &word) in row.iter().enumerate() {
        let mut rest = word as u64;
        for number in free.by_ref().take(word.count_ones() as usize) {
            *number = base + 64 * index as Word + Word::from(rest.trailing_zeros());
            rest &= rest - 1;
        }
    }
}

pub fn last(row: &[Word], count: usize) -> Option<usize> {
    let found = if count > SCANNED_WORDS {
        last(&row[count..], count.div_ceil(64))?
    } else {
        row[..count].iter().rposition(|&word| word != 0)?
    };
    Some(found * 64 + (row[found] as u64).ilog2() as usize)
}
