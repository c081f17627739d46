//! A row of bits in which the one of any rank is found quickly.
//!
//! A row of more than one block is followed by space for its *counts*: the rank and number of the
//! bit that was last found, and then a Fenwick tree of how many are set in each block. They mean
//! something only from `count` on, and while every change goes through `recount`.

use super::Word;

pub const BLOCK: usize = 4;
const TREE: usize = 2;
const NO_RANK: Word = -2;

/// The words that a row of this many takes with its counts.
#[inline]
pub fn footprint(words: usize) -> usize {
    if words > BLOCK { words + TREE + words.div_ceil(BLOCK) } else { words }
}

/// The number of each bit that is set, counting from `base`.
pub fn members(row: &[Word], base: Word) -> impl Iterator<Item = Word> {
    let (mut passed, mut rest) = (0, 0u64);
    std::iter::from_fn(move || {
        while rest == 0 {
            (rest, passed) = (*row.get(passed)? as u64, passed + 1);
        }
        let bit = 64 * (passed - 1) + rest.trailing_zeros() as usize;
        rest &= rest - 1;
        Some(base + bit as Word)
    })
}

pub fn ones(row: &[Word]) -> Word {
    row.iter().map(|word| Word::from(word.count_ones())).sum()
}

pub fn count(row: &[Word], counts: &mut [Word]) {
    counts[0] = NO_RANK;
    let tree = &mut counts[TREE..][..row.len().div_ceil(BLOCK)];
    tree.iter_mut().zip(row.chunks(BLOCK)).for_each(|(count, block)| *count = ones(block));
    for at in 0..tree.len() {
        if at | (at + 1) < tree.len() {
            tree[at | (at + 1)] += tree[at];
        }
    }
}

#[inline]
pub fn recount(words: usize, counts: &mut [Word], bit: usize, change: Word) {
    counts[0] = NO_RANK;
    let (tree, mut at) = (&mut counts[TREE..][..words.div_ceil(BLOCK)], bit / 64 / BLOCK);
    while let Some(count) = tree.get_mut(at) {
        *count += change;
        at |= at + 1;
    }
}

/// The number of the bit with this rank, in a row with counts.
#[inline]
pub fn select(row: &[Word], counts: &mut [Word], rank: usize) -> usize {
    let from = counts[1] as usize;
    let near = (counts[0] + 1 == rank as Word).then(|| following(row, from + 1)).flatten();
    let bit = near.unwrap_or_else(|| {
        let tree = &counts[TREE..][..row.len().div_ceil(BLOCK)];
        let (mut block, mut rest) = (0, rank as Word);
        for level in (0..=tree.len().ilog2()).rev() {
            let count = tree.get(block + (1 << level) - 1).copied().unwrap_or(Word::MAX);
            let passed = (block + (1 << level), rest - count);
            (block, rest) = std::hint::select_unpredictable(count <= rest, passed, (block, rest));
        }
        64 * BLOCK * block + scan(&row[BLOCK * block..], rest as usize)
    });
    counts[..TREE].copy_from_slice(&[rank as Word, bit as Word]);
    bit
}

/// The first bit that is set from this one on, if it is near.
#[inline]
fn following(row: &[Word], from: usize) -> Option<usize> {
    let (&first, later) = row.get(from / 64..)?.split_first()?;
    match first as u64 >> (from % 64) {
        0 => {
            let skipped = later.iter().take(2 * BLOCK).position(|&word| word != 0)?;
            Some(64 * (from / 64 + 1 + skipped) + later[skipped].trailing_zeros() as usize)
        }
        rest => Some(from + rest.trailing_zeros() as usize),
    }
}

/// The number of the bit with this rank, found word by word.
#[inline]
pub fn scan(row: &[Word], mut rank: usize) -> usize {
    const BYTES: u64 = u64::MAX / 0xff;
    for (index, &word) in row.iter().enumerate() {
        // Each byte of `sums` counts the bits that are set in it and in those below.
        let pairs = word as u64 - (word as u64 >> 1 & (0x55 * BYTES));
        let nibbles = (pairs & (0x33 * BYTES)) + (pairs >> 2 & (0x33 * BYTES));
        let sums = ((nibbles + (nibbles >> 4)) & (0x0f * BYTES)).wrapping_mul(BYTES);
        if let Some(later) = rank.checked_sub((sums >> 56) as usize) {
            rank = later;
            continue;
        }
        let reached = !(((rank as u64 | 0x80) * BYTES) - sums) & (0x80 * BYTES);
        let shift = reached.trailing_zeros() & !7;
        let below = (sums << 8 >> shift) as u8 as usize;
        let rest = (below..rank).fold(word as u64 >> shift, |rest, _| rest & (rest - 1));
        return 64 * index + (shift + rest.trailing_zeros()) as usize;
    }
    unreachable!("the rank is in range")
}
