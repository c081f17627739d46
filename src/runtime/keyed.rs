//! The operations on whole sets and maps, whichever form they have.

use std::ops::Range;

use smallvec::SmallVec;

use super::hashed::{SMALL_CAPACITY, first_capacity, write_words};
use super::keys::{Key, sized, with_key};
use super::table::{BITS_BASE, INT_SET, Schema, TABLE_HEADER, Table};
use super::{Cell, Fault, HEADER, Heap, LayoutId, Layouts, Word, bits, prices};

impl Heap {
    /// The handle to write through: the same one, unless its object is shared.
    #[inline]
    pub fn unshare(&mut self, handle: Word, cell: Cell) -> Result<Word, Fault> {
        match cell {
            _ if !self.is_shared(handle) => Ok(handle),
            Cell::List(item) => self.move_list(handle, item, self.len(handle).max(1)),
            INT_SET if Table::new(&self.words, handle).is_row() => self.copy_row(handle),
            Cell::Set(_) | Cell::Map(..) => {
                self.own_table(handle, &Schema::new(cell, &self.layouts))
            }
            _ => self.with_space(handle, 0),
        }
    }

    /// Adds the key or replaces its value, and moves both in. For a set the value is empty.
    pub fn put(
        &mut self,
        table: Word,
        cell: Cell,
        key: &[Word],
        value: &[Word],
    ) -> Result<Word, Fault> {
        if cell == INT_SET {
            return self.insert_int(table, key[0]);
        }
        let schema = Schema::new(cell, &self.layouts);
        with_key!(self.layouts, schema.key, K => self.put_as::<K>(table, &schema, key, value))
    }

    pub(super) fn put_as<K: Key>(
        &mut self,
        table: Word,
        schema: &Schema,
        key: &[Word],
        value: &[Word],
    ) -> Result<Word, Fault> {
        let (table, position) = self.entry::<K>(table, schema, key, value)?;
        write_words(&mut self.words[table as usize + position + key.len()..], value);
        Ok(table)
    }

    /// Finds a key in a hashed table, or adds it with this value. It gives the table, unshared, and
    /// the position.
    #[inline(always)]
    pub(super) fn entry<K: Key>(
        &mut self,
        table: Word,
        schema: &Schema,
        key: &[Word],
        value: &[Word],
    ) -> Result<(Word, usize), Fault> {
        let key = sized::<K>(key, key.len());
        let probe = self.seek::<K>(table, schema, key)?;
        match probe.position {
            0 => self.add_entry(table, schema, probe, key, value),
            position => Ok((self.own_table(table, schema)?, position)),
        }
    }

    /// A hashed table of these entries, which are moved in. The last of equal keys wins.
    pub(super) fn table_of(
        &mut self,
        schema: &Schema,
        entries: &[Word],
        capacity: usize,
    ) -> Result<Word, Fault> {
        let table = self.empty_table(capacity, schema.width)?;
        let mut entries =
            entries.chunks_exact(schema.width).map(|it| it.split_at(schema.key_width));
        with_key!(self.layouts, schema.key, K => {
            entries.try_fold(table, |table, (key, value)| self.put_as::<K>(table, schema, key, value))
        })
    }

    /// Passes a table through a change for each item of a list, which may move the heap.
    #[inline(always)]
    pub(super) fn fold_items<K: Key>(
        &mut self,
        (list, width): (Word, usize),
        table: Word,
        mut change: impl FnMut(&mut Self, Word, &[Word]) -> Result<Word, Fault>,
    ) -> Result<Word, Fault> {
        let (mut narrow, mut wide) = ([0; 4], SmallVec::<[Word; 8]>::new());
        let item = if K::WIDTH == 0 || width > narrow.len() {
            wide.resize(width, 0);
            &mut wide[..]
        } else {
            &mut narrow[..width]
        };
        (0..self.len(list)).try_fold(table, |table, index| {
            write_words(item, &self.words[list as usize + HEADER + index * width..][..width]);
            self.charge(4)?;
            change(self, table, item)
        })
    }

    /// Inserts or deletes each item of a list.
    pub(super) fn change_all<K: Key>(
        &mut self,
        table: Word,
        schema: &Schema,
        list: Word,
        inserts: bool,
    ) -> Result<Word, Fault> {
        self.charge(3 * self.len(list))?;
        if inserts {
            self.share_items(list as usize + HEADER, self.len(list), schema.key);
        }
        let table = self.unshare(table, schema.cell)?;
        if schema.cell == INT_SET {
            let start = list as usize + HEADER;
            return (start..start + self.len(list)).try_fold(table, |set, at| match inserts {
                true => self.insert_int(set, self.words[at]),
                false => self.delete_int(set, self.words[at]),
            });
        }
        self.fold_items::<K>((list, schema.key_width), table, |heap, table, key| match inserts {
            true => heap.put_as::<K>(table, schema, key, &[]),
            false => heap.remove_entry::<K>(table, schema, sized::<K>(key, key.len())),
        })
    }

    pub fn set_of(&mut self, list: Word, member: LayoutId) -> Result<Word, Fault> {
        if member == Layouts::INT
            && let Some(set) = self.dense_set_of(list)?
        {
            return Ok(set);
        }
        self.hashed_from(list, &Schema::new(Cell::Set(member), &self.layouts))
    }

    /// A hashed table of a list's items, each a whole entry. They lie as their keys first occur.
    pub(super) fn hashed_from(&mut self, list: Word, schema: &Schema) -> Result<Word, Fault> {
        self.share_entries(list as usize + HEADER, self.len(list), schema.cell);
        let table = self.table_for(list, schema)?;
        with_key!(self.layouts, schema.key, K => {
            self.fold_items::<K>((list, schema.width), table, |heap, table, entry| {
                let (key, value) = entry.split_at(schema.key_width);
                let (table, position) = heap.entry::<K>(table, schema, key, value)?;
                write_words(&mut heap.words[table as usize + position + key.len()..], value);
                Ok(table)
            })
        })
    }

    /// A table to start with. A long list may have few different items.
    #[inline]
    fn table_for(&mut self, list: Word, schema: &Schema) -> Result<Word, Fault> {
        match self.len(list) {
            0 => Ok(0),
            len => {
                self.empty_table(len.clamp(first_capacity(schema), SMALL_CAPACITY), schema.width)
            }
        }
    }

    /// The map of each item of a list to how often it occurs.
    pub(super) fn counts<K: Key>(&mut self, list: Word, schema: &Schema) -> Result<Word, Fault> {
        self.share_items(list as usize + HEADER, self.len(list), schema.key);
        let table = self.table_for(list, schema)?;
        let width = if K::WIDTH == 0 { schema.key_width } else { K::WIDTH };
        self.fold_items::<K>((list, width), table, |heap, table, key| {
            let (table, position) = heap.entry::<K>(table, schema, key, &[0])?;
            heap.words[table as usize + position + width] += 1;
            Ok(table)
        })
    }

    pub(super) fn distinct(&mut self, list: Word, item: LayoutId) -> Result<Word, Fault> {
        let schema = Schema::new(Cell::Set(item), &self.layouts);
        let set = self.hashed_from(list, &schema)?;
        let (start, len) = (set as usize + TABLE_HEADER, self.len(set));
        let firsts = self.blank_list(len, len, schema.width)?;
        self.words.copy_within(start..start + len * schema.width, firsts + HEADER);
        Ok(firsts as Word)
    }

    /// The keys of a set or map, or with `values` a map's values, as a list.
    pub(super) fn column(
        &mut self,
        table: Word,
        schema: &Schema,
        values: bool,
    ) -> Result<Word, Fault> {
        let (layout, part) = match schema.cell {
            Cell::Map(_, value) if values => (value, schema.key_width..schema.width),
            _ => (schema.key, 0..schema.key_width),
        };
        let len = self.len(table);
        let list = self.blank_list(len, len, part.len())?;
        self.copy_column(table, schema, part, list + HEADER)?;
        self.share_items(list + HEADER, len, layout);
        Ok(list as Word)
    }

    /// Copies these words of every entry, in ascending order, to `to`, which is newer than the table.
    pub(super) fn copy_column(
        &mut self,
        table: Word,
        schema: &Schema,
        part: Range<usize>,
        to: usize,
    ) -> Result<(), Fault> {
        self.order_table(table, schema)?;
        let view = Table::new(&self.words, table);
        let each = if view.is_row() { 2 } else { prices::table_access(view.len()) / 3 };
        self.charge(10 + each * view.len() + view.row().len())?;
        let (older, target) = self.words.split_at_mut(to);
        let view = Table::new(older, table);
        if view.is_row() {
            let members = bits::members(view.row(), view.object[BITS_BASE]);
            members.zip(target).for_each(|(member, word)| *word = member);
        } else if view.len() > 0 {
            let (stored, mut to) = (view.stored(schema.width), 0);
            for &number in view.order().leaves().flatten() {
                write_words(
                    &mut target[to..],
                    &stored[number as usize * schema.width..][part.clone()],
                );
                to += part.len();
            }
        }
        Ok(())
    }
}
