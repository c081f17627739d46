//! Putting hashed tables in order when that is first asked for, and keeping them so while it is.
//!
//! None of this allocates or moves an entry, so it may be done to a table that is shared or frozen.

use super::order::Order;
use super::sort::ascending_keys;
use super::table::{CAPACITY, INDEX, PATIENCE, SLOTS, Schema, TABLE_HEADER, Table};
use super::{Cell, Fault, HEADER, Heap, LayoutId, Layouts, Word, prices};

/// Keeping an order up through this many changes costs about as much as sorting again.
fn patience(len: usize) -> Word {
    (len / 2 + 8) as Word
}

/// The number of the entry with this rank, if the table has an order and need not search it.
#[inline(always)]
fn rank_at_hand(heap: &[Word], table: Word, rank: usize) -> Option<usize> {
    let header = heap.get(table as usize..)?.first_chunk::<TABLE_HEADER>()?;
    let space = heap
        .get((table + header[INDEX] + header[SLOTS]) as usize..)
        .filter(|_| header[PATIENCE] > 0)?;
    Order(bytemuck::cast_slice(space)).at_hand(rank)
}

impl Heap {
    #[inline]
    fn order_mut(&mut self, table: Word) -> Order<&mut [u32]> {
        let start = table as usize + Table::new(&self.words, table).order_offset();
        Order(bytemuck::cast_slice_mut(&mut self.words[start..]))
    }

    /// The position of the entry with this rank, in a hashed table.
    #[inline(always)]
    pub(super) fn entry_at(
        &mut self,
        table: Word,
        schema: &Schema,
        rank: usize,
    ) -> Result<usize, Fault> {
        self.charge(prices::table_access(self.len(table)))?;
        let number = match rank_at_hand(&self.words, table, rank) {
            Some(number) => number,
            None => self.search_for_rank(table, schema, rank)?,
        };
        Ok(TABLE_HEADER + number * schema.width)
    }

    #[inline(never)]
    fn search_for_rank(
        &mut self,
        table: Word,
        schema: &Schema,
        rank: usize,
    ) -> Result<usize, Fault> {
        self.order_table(table, schema)?;
        self.charge(prices::order_change(self.len(table)))?;
        // The first rank after any change is searched for, and so comes here.
        self.words[table as usize + PATIENCE] = patience(self.len(table));
        let mut order = self.order_mut(table);
        Ok(order.at_hand(rank).unwrap_or_else(|| order.select(rank)))
    }

    /// Lets a `Reader` walk this table, of either form, in ascending order.
    pub(super) fn order_table(&mut self, table: Word, schema: &Schema) -> Result<(), Fault> {
        let view = Table::new(&self.words, table);
        let (len, capacity) = (view.len(), view.get(CAPACITY));
        if view.is_row() || view.get(PATIENCE) > 0 || len == 0 {
            return Ok(());
        }
        self.charge(2 * len + capacity / 8)?;
        let keys = ascending_keys(self.layouts.cells(schema.key));
        let ascending =
            self.sorted_order(table as usize + TABLE_HEADER, len, schema.width, &keys)?;
        self.order_mut(table).build(capacity, &ascending);
        self.words[table as usize + PATIENCE] = patience(len);
        self.scratch.order = ascending;
        Ok(())
    }

    /// Lets a `Reader` compare or write out a value: it orders every table that this word reaches.
    #[inline]
    pub(super) fn order_within(&mut self, word: Word, cell: Cell) -> Result<(), Fault> {
        if self.layouts.reaches_table(cell) { self.order_object(word, cell) } else { Ok(()) }
    }

    fn order_object(&mut self, handle: Word, cell: Cell) -> Result<(), Fault> {
        self.charge(8)?;
        let (schema, len) = (Schema::new(cell, &self.layouts), self.len(handle));
        if let Cell::List(item) = cell {
            return self.order_items(handle as usize + HEADER, len, schema.width, item);
        }
        // That orders the keys too, and they never change.
        self.order_table(handle, &schema)?;
        let Cell::Map(_, value) = cell else { return Ok(()) };
        self.order_items(
            handle as usize + TABLE_HEADER + schema.key_width,
            len,
            schema.width,
            value,
        )
    }

    fn order_items(
        &mut self,
        start: usize,
        count: usize,
        stride: usize,
        layout: LayoutId,
    ) -> Result<(), Fault> {
        (0..self.layouts.width(layout)).try_for_each(|offset| {
            self.order_column(start + offset, count, stride, self.layouts.cells(layout)[offset])
        })
    }

    /// As `order_within`, for evenly spaced words of the heap.
    #[inline]
    pub(super) fn order_column(
        &mut self,
        start: usize,
        count: usize,
        stride: usize,
        cell: Cell,
    ) -> Result<(), Fault> {
        let count = if self.layouts.reaches_table(cell) { count } else { 0 };
        (0..count).try_for_each(|index| self.order_object(self.words[start + index * stride], cell))
    }

    /// As `order_within`, for a whole value.
    #[inline]
    pub(super) fn order_value(&mut self, words: &[Word], layout: LayoutId) -> Result<(), Fault> {
        let width = if self.layouts.has_tables(layout) { self.layouts.width(layout) } else { 0 };
        (0..width).try_for_each(|at| self.order_within(words[at], self.layouts.cells(layout)[at]))
    }

    /// Adds to a table's order the key that is about to become its last entry.
    pub(super) fn add_to_order(
        &mut self,
        table: Word,
        schema: &Schema,
        key: &[Word],
    ) -> Result<(), Fault> {
        let (len, width) = (self.len(table), schema.width);
        self.charge(prices::order_search(len))?;
        self.order_value(key, schema.key)?;
        let place = self.read(|reader| {
            let view = Table::new(reader.words, table);
            let (order, stored) = (view.order(), view.stored(width));
            match *key {
                [key] if schema.key == Layouts::INT => order.place(|n| stored[n * width] < key),
                [a, b] if reader.layouts.only_ints(schema.key) => order.place(|n| {
                    let (first, second) = (stored[n * width], stored[n * width + 1]);
                    (first < a) | (first == a) & (second < b)
                }),
                _ => order.place(|n| reader.compare(&stored[n * width..], key, schema.key).is_lt()),
            }
        })?;
        let is_kept = self.order_mut(table).insert(place, len).is_some();
        self.spend_patience(table, is_kept);
        Ok(())
    }

    /// Takes out of a table's order an entry whose place the last one is about to take.
    pub(super) fn take_from_order(&mut self, table: Word, number: usize) -> Result<(), Fault> {
        let last = self.len(table) - 1;
        self.charge(prices::order_change(last))?;
        if last > 0 {
            self.order_mut(table).remove(number, last);
        }
        self.spend_patience(table, last > 0);
        Ok(())
    }

    fn spend_patience(&mut self, table: Word, keeps_order: bool) {
        let patience = &mut self.words[table as usize + PATIENCE];
        *patience = if keeps_order { *patience - 1 } else { 0 };
    }
}
