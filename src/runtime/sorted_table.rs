//! Writing the flat and chunked forms of a table.
//!
//! Whatever may fail comes before the first change, so a fault leaves the table whole.

use super::int_set::{INT_SET, is_dense};
use super::reader::Reader;
use super::table::{CHUNK, DIRECTORY, Slot, TABLE_HEADER, Table};
use super::text::order_texts;
use super::{Cell, Fault, HEADER, Heap, Layouts, Word};

impl Reader<'_> {
    #[inline]
    pub(super) fn locate(&self, handle: Word, cell: Cell, key: &[Word]) -> Slot {
        let (table, (layout, _)) = (self.table(handle, cell), cell.entry_layouts());
        self.spend(super::prices::search(self.words[handle as usize] as usize));
        if layout == Layouts::INT {
            let key = key[0];
            table.locate(|at| self.words[at].cmp(&key))
        } else if layout == Layouts::TEXT {
            let steps = 4 + self.words[key[0] as usize] as usize / 16;
            table.locate(|at| {
                self.spend(steps);
                order_texts(self.words, self.words[at], key[0])
            })
        } else if self.layouts.only_ints(layout) {
            let key = &key[..self.layouts.width(layout)];
            table.locate(|at| self.words[at..at + key.len()].cmp(key))
        } else {
            table.locate(|at| self.compare(&self.words[at..], key, layout))
        }
    }
}

impl Heap {
    fn empty_table(&mut self, room: usize, width: usize) -> Result<usize, Fault> {
        let table = self.claim(TABLE_HEADER + room * width)?;
        self.words[table..table + TABLE_HEADER].copy_from_slice(&[
            0,
            room.max(1) as Word,
            0,
            0,
            0,
            0,
        ]);
        Ok(table)
    }

    /// An unshared table of these entries, whose keys ascend. Their handles are moved in.
    pub(super) fn sorted_table(&mut self, entries: &[Word], width: usize) -> Result<Word, Fault> {
        let len = entries.len() / width;
        let table = if len <= CHUNK {
            let table = self.empty_table(len.max(1), width)?;
            self.words[table + TABLE_HEADER..][..entries.len()].copy_from_slice(entries);
            table
        } else {
            let table = self.empty_table(0, width)?;
            let mut directory = self.new_list(Layouts::INT, 2 * len.div_ceil(CHUNK))?;
            for run in entries.chunks(CHUNK * width) {
                let chunk = self.blank_list(run.len() / width, CHUNK, width)?;
                self.words[chunk + HEADER..][..run.len()].copy_from_slice(run);
                directory = self.push(directory, Layouts::INT, &[chunk as Word])?;
            }
            self.words[table + DIRECTORY] = directory;
            table
        };
        self.words[table] = len as Word;
        Ok(table as Word)
    }

    /// A flat table's entries in a new one with this room.
    fn move_flat(&mut self, table: Word, cell: Cell, room: usize) -> Result<Word, Fault> {
        let (len, width) = (self.len(table), self.layouts.entry_width(cell));
        let copy = self.empty_table(room, width)?;
        let start = table as usize + TABLE_HEADER;
        self.words.copy_within(start..start + len * width, copy + TABLE_HEADER);
        self.words[copy] = len as Word;
        if self.is_shared(table) {
            self.share_entries(start, len, cell);
        }
        Ok(copy as Word)
    }

    /// An unshared copy in which every entry has the same chunk and index.
    pub(super) fn copy_sorted(&mut self, table: Word, cell: Cell) -> Result<Word, Fault> {
        let (len, width) = (self.len(table), self.layouts.entry_width(cell));
        let chunks = Table::new(&self.words, table, width).directory().len();
        if chunks == 0 {
            return self.move_flat(table, cell, (len + 2).min(CHUNK));
        }
        let copy = self.empty_table(0, width)?;
        let directory = self.blank_list(chunks, 2 * chunks, 1)?;
        for index in 0..chunks {
            let (start, count) = Table::new(&self.words, table, width).run(index);
            let chunk = self.blank_list(count, CHUNK, width)?;
            self.words.copy_within(start..start + count * width, chunk + HEADER);
            self.share_entries(start, count, cell);
            self.words[directory + HEADER + index] = chunk as Word;
        }
        self.words[copy] = len as Word;
        self.words[copy + DIRECTORY] = directory as Word;
        Ok(copy as Word)
    }

    /// Adds the key or replaces its value. The key's handles are shared, and the value's moved in.
    pub(super) fn insert_entry(
        &mut self,
        mut table: Word,
        cell: Cell,
        key: &[Word],
        value: &[Word],
    ) -> Result<Word, Fault> {
        let mut slot = self.read(|reader| reader.locate(table, cell, key))?;
        if slot.found && value.is_empty() {
            return Ok(table);
        }
        let width = key.len() + value.len();
        if self.is_shared(table) {
            table = self.copy_sorted(table, cell)?;
            slot.address =
                Table::new(&self.words, table, width).run(slot.chunk).0 + slot.index * width;
        }
        if !slot.found {
            let view = Table::new(&self.words, table, width);
            let owner = view.directory().get(slot.chunk).map_or(table, |&chunk| chunk) as usize;
            let count = self.words[owner] as usize;
            if count == self.words[owner + 1] as usize {
                if cell == INT_SET && self.would_be_dense(table, key[0]) {
                    return self.rebuild(table, Some(key[0]));
                }
                table = self.make_space(table, cell, slot)?;
                return self.insert_entry(table, cell, key, value);
            }
            let later = (count - slot.index) * width;
            self.charge(later / 8)?;
            self.words.copy_within(slot.address..slot.address + later, slot.address + width);
            self.words[slot.address..][..key.len()].copy_from_slice(key);
            self.share_words(key, cell.entry_layouts().0);
            self.words[owner] += 1;
            self.words[table as usize] += Word::from(owner != table as usize);
        }
        self.words[slot.address + key.len()..][..value.len()].copy_from_slice(value);
        Ok(table)
    }

    /// Asked only when a flat table or a directory is full, so that changes of form are amortised.
    fn would_be_dense(&self, set: Word, member: Word) -> bool {
        let table = Table::new(&self.words, set, 1);
        let directory = self.words[set as usize + DIRECTORY] as usize;
        let (least, greatest) = (table.entry(1)[0], table.entry(table.last_position())[0]);
        self.words[directory] == self.words[directory + 1]
            && is_dense(least.min(member), greatest.max(member), self.len(set))
    }

    /// The slot's chunk is full: grows a flat table, or splits the chunk.
    fn make_space(&mut self, table: Word, cell: Cell, slot: Slot) -> Result<Word, Fault> {
        let (len, width) = (self.len(table), self.layouts.entry_width(cell));
        let at = table as usize;
        if self.words[at + DIRECTORY] == 0 {
            if len < CHUNK {
                return self.move_flat(table, cell, (2 * len + 2).min(CHUNK));
            }
            let chunk = self.blank_list(len, CHUNK, width)?;
            self.words
                .copy_within(at + TABLE_HEADER..at + TABLE_HEADER + len * width, chunk + HEADER);
            self.words[at + DIRECTORY] = self.list_of(Layouts::INT, &[chunk as Word])?;
        }
        let chunks = self.len(self.words[at + DIRECTORY]);
        // Keys that come in ascending order leave full chunks behind them.
        let kept =
            if slot.chunk + 1 == chunks && slot.index == CHUNK { CHUNK - 1 } else { CHUNK / 2 };
        self.charge((chunks - slot.chunk) / 8)?;
        let upper = self.blank_list(CHUNK - kept, CHUNK, width)?;
        let directory = self.push(self.words[at + DIRECTORY], Layouts::INT, &[0])?;
        self.words[at + DIRECTORY] = directory;
        let handles = &mut self.words[directory as usize + HEADER..][slot.chunk..=chunks];
        handles.copy_within(1..handles.len() - 1, 2.min(handles.len()));
        handles[1] = upper as Word;
        let lower = handles[0] as usize;
        self.words.copy_within(
            lower + HEADER + kept * width..lower + HEADER + CHUNK * width,
            upper + HEADER,
        );
        self.words[lower] = kept as Word;
        Ok(table)
    }

    pub(super) fn delete_entry(
        &mut self,
        mut table: Word,
        cell: Cell,
        key: &[Word],
    ) -> Result<Word, Fault> {
        let slot = self.read(|reader| reader.locate(table, cell, key))?;
        if !slot.found {
            return Ok(table);
        }
        if self.is_shared(table) {
            table = self.copy_sorted(table, cell)?;
        }
        let width = self.layouts.entry_width(cell);
        let (start, count) = Table::new(&self.words, table, width).run(slot.chunk);
        self.charge((count - slot.index) * width / 8)?;
        self.words.copy_within(
            start + (slot.index + 1) * width..start + count * width,
            start + slot.index * width,
        );
        self.words[table as usize] -= 1;
        if self.words[table as usize + DIRECTORY] != 0 {
            self.words[start - HEADER] -= 1;
            self.drop_if_thin(table as usize, slot.chunk, width)?;
        }
        Ok(table)
    }

    /// Takes a chunk out of the directory if it is empty, or can join a neighbour and leave space.
    fn drop_if_thin(&mut self, table: usize, chunk: usize, width: usize) -> Result<(), Fault> {
        let directory = self.words[table + DIRECTORY];
        let view = Table::new(&self.words, table as Word, width);
        let mut dropped = chunk;
        if view.run(chunk).1 > 0 {
            let thin_pair = |&upper: &usize| {
                (1..view.directory().len()).contains(&upper)
                    && view.run(upper - 1).1 + view.run(upper).1 <= CHUNK / 2
            };
            let Some(upper) = [chunk, chunk + 1].into_iter().find(thin_pair) else { return Ok(()) };
            let ((lower_start, lower_count), (start, count)) =
                (view.run(upper - 1), view.run(upper));
            self.words.copy_within(start..start + count * width, lower_start + lower_count * width);
            self.words[lower_start - HEADER] += count as Word;
            dropped = upper;
        }
        if self.words[table] == 0 {
            // What follows the header has space for no entry, so the empty table counts as shared.
            self.words[table + 1] = 0;
            self.words[table + DIRECTORY] = 0;
        } else {
            self.words[table + DIRECTORY] =
                self.remove_items(directory, Layouts::INT, dropped, 1)?;
        }
        Ok(())
    }
}
