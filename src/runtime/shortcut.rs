//! The usual case of each common operation, as a plain function that both tiers call directly.
//!
//! A shortcut does a small, bounded amount of work, never fails and never moves the heap. Where it
//! cannot keep to that it declines, and the operation runs in full.

use super::grid::{is_grid, put_in_grid, take_from_grid};
use super::int_set::INT_SET;
use super::queue::{put_in_queue, take_first};
use super::table::Table;
use super::text::{hash_text, order_texts, same_text};
use super::{Cell, HEADER, Heap, Layouts, Operation, Word};

/// No operation with a shortcut gives this.
pub const DECLINED: Word = Word::MIN;

/// The most items that a shortcut walks, and the most bytes of a text.
const FEW: usize = 16;
const SHORT_TEXT: usize = 64;

/// A larger table or queue takes longer to search than an instruction is priced at.
const MAX_SEARCHED: usize = 4096;

#[derive(Clone, Copy, Debug)]
pub struct Shortcut {
    /// It takes the arguments' first three words, and then `width`.
    pub attempt: extern "C" fn(&mut Heap, Word, Word, Word, usize) -> Word,
    /// Of an item or entry.
    pub width: usize,
}

impl Operation {
    pub fn shortcut(&self, layouts: &Layouts) -> Option<Shortcut> {
        use Operation::*;
        let by_key = |cell: Cell| Some(cell.entry_layouts().0).filter(|_| cell != INT_SET);
        let attempt = match *self {
            Find(cell) if by_key(cell) == Some(Layouts::INT) => find::<false, true>,
            Find(cell) if by_key(cell) == Some(Layouts::TEXT) => find::<true, true>,
            Has(cell) if by_key(cell) == Some(Layouts::INT) => find::<false, false>,
            Has(cell) if by_key(cell) == Some(Layouts::TEXT) => find::<true, false>,
            Equal(Layouts::TEXT) => equal_texts,
            InsertAll(INT_SET) => insert_all,
            NewList(_) => new_list,
            Append(item) if layouts.width(item) == 1 && !layouts.has_handles(item) => append,
            IndexOf(Layouts::INT) => index_of,
            RemoveItems(_) => remove_last,
            QueuePush(item, 1) if layouts.width(item) == 1 => push::<1>,
            QueuePush(item, 2) if layouts.width(item) == 2 => push_pair,
            QueuePop(item, 1) if layouts.width(item) == 1 => pop::<1>,
            QueuePop(item, 2) if layouts.width(item) == 2 => pop_pair,
            _ => return None,
        };
        let width = match *self {
            Find(cell) | Has(cell) => layouts.entry_width(cell),
            NewList(item) => layouts.width(item),
            _ => 1,
        };
        Some(Shortcut { attempt, width })
    }
}

/// Tries the position at which this key was last found, and searches only if it is not there.
extern "C" fn find<const IS_TEXT: bool, const WANTS_VALUE: bool>(
    heap: &mut Heap,
    handle: Word,
    key: Word,
    _: Word,
    width: usize,
) -> Word {
    if heap.len(handle) > MAX_SEARCHED || (IS_TEXT && heap.len(key) > SHORT_TEXT) {
        return DECLINED;
    }
    let (words, table) = (&heap.words[..], Table::new(&heap.words, handle, width));
    let hint = heap.hints.slot(handle, if IS_TEXT { hash_text(words, key) } else { key as u64 });
    let is_key =
        |&at: &usize| if IS_TEXT { same_text(words, words[at], key) } else { words[at] == key };
    let address = table.address_at(usize::from(*hint)).filter(is_key);
    match address.or_else(|| search::<IS_TEXT>(words, handle, width, key, hint)) {
        Some(address) if WANTS_VALUE => address as Word + 1,
        found => found.is_some().into(),
    }
}

#[inline(never)]
fn search<const IS_TEXT: bool>(
    words: &[Word],
    handle: Word,
    width: usize,
    key: Word,
    hint: &mut u16,
) -> Option<usize> {
    let slot = Table::new(words, handle, width).locate(|at| {
        if IS_TEXT { order_texts(words, words[at], key) } else { words[at].cmp(&key) }
    });
    *hint = slot.offset() as u16;
    slot.found.then_some(slot.address)
}

extern "C" fn equal_texts(heap: &mut Heap, left: Word, right: Word, _: Word, _: usize) -> Word {
    if heap.len(left) > SHORT_TEXT { DECLINED } else { same_text(&heap.words, left, right).into() }
}

/// It may decline half way, since inserting a member again changes nothing.
extern "C" fn insert_all(heap: &mut Heap, set: Word, list: Word, _: Word, _: usize) -> Word {
    let (len, start) = (heap.len(list), list as usize + HEADER);
    if len > FEW || heap.is_shared(set) {
        return DECLINED;
    }
    if (start..start + len).all(|at| heap.set_bit(set, heap.words[at])) { set } else { DECLINED }
}

extern "C" fn new_list(heap: &mut Heap, room: Word, _: Word, _: Word, width: usize) -> Word {
    if room as u64 > FEW as u64 {
        return DECLINED;
    }
    let (list, end) = (heap.top, heap.top + HEADER + room as usize * width);
    if end > heap.words.len().min(heap.collect_at) {
        return DECLINED;
    }
    heap.top = end;
    heap.words[list..list + HEADER].copy_from_slice(&[0, room]);
    list as Word
}

extern "C" fn append(heap: &mut Heap, list: Word, other: Word, _: Word, _: usize) -> Word {
    let (len, added) = (heap.len(list), heap.len(other));
    if added > FEW || len + added > heap.room(list) {
        return DECLINED;
    }
    let (from, to, words) =
        (other as usize + HEADER, list as usize + HEADER + len, &mut heap.words[..]);
    for index in 0..added {
        words[to + index] = words[from + index];
    }
    words[list as usize] += added as Word;
    list
}

extern "C" fn index_of(heap: &mut Heap, list: Word, wanted: Word, _: Word, _: usize) -> Word {
    if heap.len(list) > FEW {
        return DECLINED;
    }
    heap.items(list, 1).iter().position(|&item| item == wanted).map_or(-1, |at| at as Word)
}

extern "C" fn remove_last(heap: &mut Heap, list: Word, start: Word, count: Word, _: usize) -> Word {
    if heap.is_shared(list) || start + count != heap.len(list) as Word {
        return DECLINED;
    }
    heap.words[list as usize] = start;
    list
}

/// The items of a grid that may be written.
#[inline(always)]
fn own_grid(heap: &mut Heap, list: Word) -> Option<&mut [Word]> {
    let (&mut [len, room], items) = heap.words.get_mut(list as usize..)?.split_first_chunk_mut()?;
    items.get_mut(..2 * len as usize).filter(|items| room != 0 && is_grid(items))
}

extern "C" fn push_pair(heap: &mut Heap, list: Word, a: Word, b: Word, width: usize) -> Word {
    match own_grid(heap, list).map(|items| put_in_grid(items, [a, b])) {
        Some(true) => list,
        Some(false) => DECLINED,
        None => push::<2>(heap, list, a, b, width),
    }
}

extern "C" fn pop_pair(heap: &mut Heap, list: Word, a: Word, b: Word, width: usize) -> Word {
    match own_grid(heap, list).map(take_from_grid) {
        Some(true) => {}
        Some(false) => heap.words[list as usize] = 0,
        None => return pop::<2>(heap, list, a, b, width),
    }
    list
}

#[inline(never)]
extern "C" fn push<const WIDTH: usize>(
    heap: &mut Heap,
    list: Word,
    a: Word,
    b: Word,
    _: usize,
) -> Word {
    let len = heap.len(list);
    if len >= heap.room(list).min(MAX_SEARCHED) {
        return DECLINED;
    }
    let object = &mut heap.words[list as usize..][..HEADER + (len + 1) * WIDTH];
    object[0] += 1;
    put_in_queue(&mut object[HEADER..], len, &[a, b][..WIDTH], WIDTH);
    list
}

#[inline(never)]
extern "C" fn pop<const WIDTH: usize>(
    heap: &mut Heap,
    list: Word,
    _: Word,
    _: Word,
    _: usize,
) -> Word {
    let len = heap.len(list);
    if heap.is_shared(list) || len > MAX_SEARCHED {
        return DECLINED;
    }
    take_first(&mut heap.words[list as usize..][..HEADER + len * WIDTH], WIDTH, WIDTH);
    list
}
