//! A queue of pairs of Ints as a grid of bits, for as long as the pairs lie close together.
//!
//! It is still a list of pairs whose first item is the least. Its second item starts with a word
//! below the first's, as no binary heap's does. A pair that is pushed twice is held once.

use super::{Fault, HEADER, Heap, Word, bits};

/// After the least pair come the mark, the pair of bit 0, the grid's shape and the least pair's bit.
/// Its words follow, and then a summary with a bit for each of them that is not zero.
const MARK: usize = 2;
const ORIGIN: usize = 3;
const COLUMN_BITS: usize = 5;
const ROWS: usize = 6;
const WORDS: usize = 7;
const LEAST_BIT: usize = 8;
const BITS: usize = 9;

/// The summary is scanned, so it must stay short.
const MOST_WORDS: usize = 64 * 32;

/// A shorter queue is quick enough as a binary heap.
pub(super) const FEWEST_PAIRS: usize = 16;

/// A grid may take this many items more than its pairs would. A kept join starts afresh if its
/// queue is longer by much more.
const SPARE_ITEMS: usize = 60;

/// Takes the list's items.
#[inline(always)]
pub(super) fn is_grid(items: &[Word]) -> bool {
    items.get(MARK).is_some_and(|&mark| mark < items[0])
}

#[inline(always)]
fn pair_at(shape: &[Word], bit: usize) -> [Word; 2] {
    let (row, column) = (bit >> shape[COLUMN_BITS], bit & ((1 << shape[COLUMN_BITS]) - 1));
    [shape[ORIGIN] + row as Word, shape[ORIGIN + 1] + column as Word]
}

#[inline(always)]
fn bit_of(shape: &[Word], [first, second]: [Word; 2]) -> Option<usize> {
    let row = first.wrapping_sub(shape[ORIGIN]) as u64;
    let column = second.wrapping_sub(shape[ORIGIN + 1]) as u64;
    let is_inside = (row < shape[ROWS] as u64) & (column >> shape[COLUMN_BITS] == 0);
    is_inside.then_some((row << shape[COLUMN_BITS] | column) as usize)
}

/// Says false, and changes nothing, if the pair is outside the grid.
#[inline(always)]
pub(super) fn put_in_grid(items: &mut [Word], pair: [Word; 2]) -> bool {
    let Some((shape, grid)) = items.split_first_chunk_mut::<BITS>() else { return false };
    let Some(bit) = bit_of(shape, pair) else { return false };
    grid[bit / 64] |= 1 << (bit % 64);
    grid[shape[WORDS] as usize + bit / 4096] |= 1 << (bit / 64 % 64);
    let is_least = (bit as Word) < shape[LEAST_BIT];
    for (at, new) in [(0, pair[0]), (1, pair[1]), (LEAST_BIT, bit as Word)] {
        shape[at] = std::hint::select_unpredictable(is_least, new, shape[at]);
    }
    true
}

/// Takes out the least pair, and says whether any is left.
#[inline(always)]
pub(super) fn take_from_grid(items: &mut [Word]) -> bool {
    let Some((shape, grid)) = items.split_first_chunk_mut::<BITS>() else { return false };
    let (grid, summary) = grid.split_at_mut(shape[WORDS] as usize);
    let index = shape[LEAST_BIT] as usize / 64;
    grid[index] &= grid[index].wrapping_sub(1);
    summary[index / 64] ^= Word::from(grid[index] == 0) << (index % 64);
    let Some(part) = summary.iter().position(|&word| word != 0) else { return false };
    let index = 64 * part + summary[part].trailing_zeros() as usize;
    let least = 64 * index + grid[index].trailing_zeros() as usize;
    shape[LEAST_BIT] = least as Word;
    [shape[0], shape[1]] = pair_at(shape, least);
    true
}

/// In ascending order.
pub(super) fn pairs_of_grid(items: &[Word]) -> Vec<[Word; 2]> {
    let grid = &items[BITS..][..items[WORDS] as usize];
    let mut numbers = vec![0; grid.iter().map(|word| word.count_ones() as usize).sum()];
    bits::list(grid, 0, &mut numbers);
    numbers.into_iter().map(|bit| pair_at(items, bit as usize)).collect()
}

/// A grid round these pairs with space to grow, if that is small enough.
fn shape_for(pairs: &[[Word; 2]]) -> Option<[Word; BITS]> {
    let ends = |side: usize| {
        let values = pairs.iter().map(|pair| pair[side]);
        // Far from the ends of an Int, none of this can overflow.
        let (least, greatest) = (values.clone().min()?, values.max()?);
        (Word::MIN / 16 < least && greatest < Word::MAX / 16).then(|| (least, greatest - least + 1))
    };
    let ((top, height), (left, width)) = (ends(0)?, ends(1)?);
    let (spare_rows, columns) = (height / 2 + 1, (2 * width as u64).max(64).next_power_of_two());
    let rows = height + 2 * spare_rows;
    let words = usize::try_from((rows as u64).checked_mul(columns / 64)?).ok()?;
    if words > MOST_WORDS || words / 2 > pairs.len() + SPARE_ITEMS - BITS {
        return None;
    }
    let origin = [top - spare_rows, left - (columns as Word - width) / 4];
    let column_bits = columns.ilog2().into();
    Some([0, 0, Word::MIN, origin[0], origin[1], column_bits, rows, words as Word, Word::MAX])
}

impl Heap {
    /// A new queue of these pairs, if they are many and close enough for a grid.
    pub(super) fn grid_of(&mut self, pairs: &[[Word; 2]]) -> Result<Option<Word>, Fault> {
        self.charge(8 * pairs.len())?;
        let Some(shape) = shape_for(pairs).filter(|_| pairs.len() >= FEWEST_PAIRS) else {
            return Ok(None);
        };
        let words = shape[WORDS] as usize;
        let len = (BITS + words + words.div_ceil(64)).div_ceil(2);
        let list = self.blank_list(len, len, 2)?;
        let items = &mut self.words[list + HEADER..][..2 * len];
        items.fill(0);
        items[..BITS].copy_from_slice(&shape);
        pairs.iter().for_each(|&pair| _ = put_in_grid(items, pair));
        Ok(Some(list as Word))
    }
}
