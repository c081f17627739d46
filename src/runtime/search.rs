//! Finding, counting and taking away a list's items by their values.

use super::keys::{Key, sized};
use super::reader::Reader;
use super::table::Schema;
use super::{Cell, Fault, HEADER, Heap, LayoutId, Word};

/// Taking away up to this many items one by one is quicker than counting them.
const FEW_ITEMS: usize = 8;

impl Reader<'_> {
    #[inline(always)]
    pub(super) fn index_of<K: Key>(
        &self,
        list: Word,
        item: LayoutId,
        wanted: &[Word],
    ) -> Option<usize> {
        let (len, items) = (self.words[list as usize] as usize, self.items(list, wanted.len()));
        let found =
            (0..len).position(|at| K::same(self, &items[at * wanted.len()..], wanted, item));
        self.spend(4 + found.unwrap_or(len) * wanted.len() * 2 / 3);
        found
    }

    #[inline(always)]
    pub(super) fn count<K: Key>(&self, list: Word, item: LayoutId, wanted: &[Word]) -> usize {
        let items = self.items(list, wanted.len());
        self.spend(4 + items.len() * 2 / 3);
        items.chunks_exact(wanted.len()).filter(|words| K::same(self, words, wanted, item)).count()
    }
}

impl Heap {
    /// The schema is that of a map from the items to their counts.
    pub(super) fn take_away<K: Key>(
        &mut self,
        list: Word,
        other: Word,
        schema: &Schema,
    ) -> Result<Word, Fault> {
        if list == other {
            return Ok(0);
        }
        let (item, width) = (schema.key, schema.key_width);
        let mut list = self.unshare(list, Cell::List(item))?;
        if self.len(other) > FEW_ITEMS {
            return self.take_many_away::<K>(list, other, schema);
        }
        for index in 0..self.len(other) {
            let wanted = other as usize + HEADER + index * width;
            let found = self.read(|reader| {
                reader.index_of::<K>(list, item, sized::<K>(&reader.words[wanted..], width))
            })?;
            if let Some(found) = found {
                list = self.remove_items(list, item, found, 1)?;
            }
        }
        Ok(list)
    }

    fn take_many_away<K: Key>(
        &mut self,
        list: Word,
        other: Word,
        schema: &Schema,
    ) -> Result<Word, Fault> {
        let (counts, width, mut kept) = (self.counts::<K>(other, schema)?, schema.key_width, 0);
        self.fold_items::<K>((list, width), counts, |heap, counts, item| {
            let position = heap.seek::<K>(counts, schema, item)?.position;
            let count = counts as usize + position + width;
            if position != 0 && heap.words[count] > 0 {
                heap.words[count] -= 1;
            } else {
                heap.words[list as usize + HEADER + kept * width..][..width].copy_from_slice(item);
                kept += 1;
            }
            Ok(counts)
        })?;
        self.words[list as usize] = kept as Word;
        Ok(list)
    }
}
