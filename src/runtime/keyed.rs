//! The operations on sets and maps, whichever form they have.

use std::ops::Range;

use super::int_set::INT_SET;
use super::table::{BITS_BASE, BITS_START, Table};
use super::{Cell, Fault, HEADER, Heap, LayoutId, Layouts, Word, bits};

impl Heap {
    /// The handle to write through: the same one, unless its object is shared.
    pub fn unshare(&mut self, handle: Word, cell: Cell) -> Result<Word, Fault> {
        match cell {
            _ if !self.is_shared(handle) => Ok(handle),
            Cell::List(item) => self.move_list(handle, item, self.len(handle).max(1)),
            Cell::Set(_) if Table::new(&self.words, handle, 1).row_words() > 0 => {
                self.copy_row(handle)
            }
            Cell::Set(_) | Cell::Map(..) => self.copy_sorted(handle, cell),
            _ => Ok(handle),
        }
    }

    pub fn has(&self, handle: Word, cell: Cell, key: &[Word]) -> bool {
        if cell == INT_SET {
            self.has_int(handle, key[0])
        } else {
            self.unmetered().locate(handle, cell, key).found
        }
    }

    /// The index in the heap of the key's value, or 0. The key is what `key` starts with.
    #[inline]
    pub fn find(&mut self, map: Word, cell: Cell, key: &[Word]) -> Result<usize, Fault> {
        let slot = self.read(|reader| reader.locate(map, cell, key))?;
        Ok(if slot.found { slot.address + self.layouts.width(cell.entry_layouts().0) } else { 0 })
    }

    /// Adds the key or replaces its value. For a set the value is empty.
    #[inline]
    pub fn put(
        &mut self,
        map: Word,
        cell: Cell,
        key: &[Word],
        value: &[Word],
    ) -> Result<Word, Fault> {
        if cell == INT_SET {
            self.insert_int(map, key[0])
        } else {
            self.insert_entry(map, cell, key, value)
        }
    }

    #[inline]
    pub fn delete(&mut self, handle: Word, cell: Cell, key: &[Word]) -> Result<Word, Fault> {
        if cell == INT_SET {
            self.delete_int(handle, key[0])
        } else {
            self.delete_entry(handle, cell, key)
        }
    }

    /// Inserts or deletes each item of a list.
    pub(super) fn change_all(
        &mut self,
        mut handle: Word,
        cell: Cell,
        list: Word,
        inserts: bool,
    ) -> Result<Word, Fault> {
        let (len, width) = (self.len(list), self.layouts.width(cell.entry_layouts().0));
        self.charge(3 * len)?;
        let start = list as usize + HEADER;
        if cell == INT_SET {
            for at in start..start + len {
                let member = self.words[at];
                handle = if inserts {
                    self.insert_int(handle, member)
                } else {
                    self.delete_int(handle, member)
                }?;
            }
            return Ok(handle);
        }
        for index in 0..len {
            let key = smallvec::SmallVec::<[Word; 8]>::from_slice(
                &self.words[start + index * width..][..width],
            );
            handle = if inserts {
                self.put(handle, cell, &key, &[])
            } else {
                self.delete(handle, cell, &key)
            }?;
        }
        Ok(handle)
    }

    pub fn set_of(&mut self, list: Word, member: LayoutId) -> Result<Word, Fault> {
        if self.len(list) == 0 {
            return Ok(0);
        }
        if member == Layouts::INT
            && let Some(set) = self.dense_set_of(list)?
        {
            return Ok(set);
        }
        self.tally(list, member, false)
    }

    /// The set of a list's items or, `with_counts`, the map of each to how often it occurs.
    pub(super) fn tally(
        &mut self,
        list: Word,
        item: LayoutId,
        with_counts: bool,
    ) -> Result<Word, Fault> {
        let width = self.layouts.width(item);
        let order = self.sorted_order(list, item, &[(item, false)])?;
        self.share_items(list as usize + HEADER, self.len(list), item);
        let mut entries = self.scratch.take_words();
        self.read(|reader| {
            let items = reader.items(list, width);
            reader.spend(items.len());
            for run in order
                .chunk_by(|&a, &b| reader.equal(&items[a * width..], &items[b * width..], item))
            {
                entries.extend_from_slice(&items[run[0] * width..][..width]);
                entries.extend(with_counts.then_some(run.len() as Word));
            }
        })?;
        let table = self.sorted_table(&entries, width + usize::from(with_counts));
        (self.scratch.order, self.scratch.words) = (order, entries);
        table
    }

    /// The keys of a set or map, or with `values` a map's values, as a list.
    pub(super) fn column(&mut self, handle: Word, cell: Cell, values: bool) -> Result<Word, Fault> {
        let (key, value) = cell.entry_layouts();
        let (layout, offset) =
            value.filter(|_| values).map_or((key, 0), |value| (value, self.layouts.width(key)));
        let (len, width) = (self.len(handle), self.layouts.width(layout));
        let list = self.blank_list(len, len, width)?;
        self.copy_column(handle, cell, offset..offset + width, list + HEADER)?;
        self.share_items(list + HEADER, len, layout);
        Ok(list as Word)
    }

    /// Copies these words of every entry to `to`, which is newer than the table.
    pub(super) fn copy_column(
        &mut self,
        handle: Word,
        cell: Cell,
        part: Range<usize>,
        to: usize,
    ) -> Result<(), Fault> {
        self.charge(3 * self.len(handle))?;
        let (older, target) = self.words.split_at_mut(to);
        let table = Table::new(older, handle, self.layouts.entry_width(cell));
        let entries = table.entries();
        if table.row_words() > 0 {
            let set = &older[handle as usize..];
            bits::list(&set[BITS_START..][..table.row_words()], set[BITS_BASE], target);
        } else if part.len() == 1 {
            entries.zip(target).for_each(|(entry, word)| *word = entry[part.start]);
        } else {
            entries
                .zip(target.chunks_exact_mut(part.len()))
                .for_each(|(entry, item)| item.copy_from_slice(&entry[part.clone()]));
        }
        Ok(())
    }
}
