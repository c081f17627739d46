//! A queue of pairs of Ints as a grid of bits, for as long as the pairs lie close together.
//!
//! It is still a list of pairs whose first item is the least. Its second item starts with a word
//! below the first's, as no binary heap's does. A pair that is pushed twice is held once.

use super::{Fault, HEADER, Heap, Word, bits};

/// After the least pair come the mark, the pair of bit 0, and the grid's shape.
const MARK: usize = 2;
const ORIGIN: usize = 3;
const COLUMN_BITS: usize = 5;
const ROWS: usize = 6;
const WORDS: usize = 7;
const BITS: usize = 8;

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
    let (Some(bit), Some(least)) = (bit_of(shape, pair), bit_of(shape, [shape[0], shape[1]]))
    else {
        return false;
    };
    if !bits::test(grid, bit) {
        bits::flip(grid, shape[WORDS] as usize, bit);
    }
    [shape[0], shape[1]] = pair_at(shape, least.min(bit));
    true
}

/// Takes out the least pair, and says whether any is left.
#[inline(always)]
pub(super) fn take_from_grid(items: &mut [Word]) -> bool {
    let Some((shape, grid)) = items.split_first_chunk_mut::<BITS>() else { return false };
    let Some(least) = bit_of(shape, [shape[0], shape[1]]) else { return false };
    bits::flip(grid, shape[WORDS] as usize, least);
    let Some(next) = bits::next(grid, shape[WORDS] as usize, least) else { return false };
    [shape[0], shape[1]] = pair_at(shape, next);
    true
}

/// In ascending order.
pub(super) fn pairs_of_grid(items: &[Word]) -> impl Iterator<Item = [Word; 2]> {
    let next = |from| bits::next(&items[BITS..], items[WORDS] as usize, from);
    std::iter::successors(next(0), move |&bit| next(bit + 1)).map(|bit| pair_at(items, bit))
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
    if words / 2 > pairs.len() + SPARE_ITEMS - BITS {
        return None;
    }
    let origin = [top - spare_rows, left - (columns as Word - width) / 4];
    let column_bits = columns.ilog2().into();
    Some([origin[0], origin[1], Word::MIN, origin[0], origin[1], column_bits, rows, words as Word])
}

impl Heap {
    /// A new queue of these pairs, if they are many and close enough for a grid.
    pub(super) fn grid_of(&mut self, pairs: &[[Word; 2]]) -> Result<Option<Word>, Fault> {
        self.charge(8 * pairs.len())?;
        let Some(shape) = shape_for(pairs).filter(|_| pairs.len() >= FEWEST_PAIRS) else {
            return Ok(None);
        };
        let len = (BITS + bits::footprint(shape[WORDS] as usize)).div_ceil(2);
        let list = self.blank_list(len, len, 2)?;
        let items = &mut self.words[list + HEADER..][..2 * len];
        items.fill(0);
        items[..BITS].copy_from_slice(&shape);
        items[..2].copy_from_slice(&pairs[0]);
        pairs.iter().for_each(|&pair| _ = put_in_grid(items, pair));
        Ok(Some(list as Word))
    }
}
