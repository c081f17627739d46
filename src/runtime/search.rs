//! Finding, counting and taking away a list's items by their values.

use super::reader::Reader;
use super::{Cell, Fault, HEADER, Heap, LayoutId, Layouts, Word};

/// Taking away up to this many items one by one is quicker than sorting them.
const FEW_ITEMS: usize = 8;

impl Reader<'_> {
    pub(super) fn index_of(&self, list: Word, item: LayoutId, wanted: &[Word]) -> Option<usize> {
        let width = self.layouts.width(item);
        let items = self.items(list, width);
        let found = if item == Layouts::INT {
            items.iter().position(|&word| word == wanted[0])
        } else {
            items.chunks_exact(width).position(|words| self.equal(words, wanted, item))
        };
        self.spend(found.unwrap_or(items.len()) / 2);
        found
    }

    pub(super) fn count(&self, list: Word, item: LayoutId, wanted: &[Word]) -> usize {
        let width = self.layouts.width(item);
        let items = self.items(list, width);
        self.spend(items.len() / 2);
        if item == Layouts::INT {
            return items.iter().filter(|&&word| word == wanted[0]).count();
        }
        items.chunks_exact(width).filter(|words| self.equal(words, wanted, item)).count()
    }
}

impl Heap {
    pub(super) fn take_away(
        &mut self,
        mut list: Word,
        other: Word,
        item: LayoutId,
    ) -> Result<Word, Fault> {
        if list == other {
            return Ok(0);
        }
        if self.len(other) > FEW_ITEMS {
            return self.take_many_away(list, other, item);
        }
        let width = self.layouts.width(item);
        for index in 0..self.len(other) {
            let wanted = other as usize + HEADER + index * width;
            if let Some(found) =
                self.read(|reader| reader.index_of(list, item, &reader.words[wanted..]))?
            {
                list = self.remove_items(list, item, found, 1)?;
            }
        }
        Ok(list)
    }

    fn take_many_away(&mut self, list: Word, other: Word, item: LayoutId) -> Result<Word, Fault> {
        let width = self.layouts.width(item);
        let order = self.sorted_order(other, item, &[(item, false)])?;
        self.afford(self.len(list))?;
        // For each run of equal items in `order`, at its start: how many of them are used up.
        let mut used = self.scratch.take_words();
        used.resize(order.len(), 0);
        let mut kept = self.scratch.take_spare();
        self.read(|reader| {
            let others = reader.items(other, width);
            for (index, words) in reader.items(list, width).chunks_exact(width).enumerate() {
                reader.spend(4 * order.len().ilog2() as usize);
                let run = order.partition_point(|&at| {
                    reader.compare(&others[at * width..], words, item).is_lt()
                });
                let next = used.get(run).and_then(|&taken| order.get(run + taken as usize));
                match next {
                    Some(&at) if reader.equal(&others[at * width..], words, item) => used[run] += 1,
                    _ => kept.push(index),
                }
            }
        })?;
        let list = self.unshare(list, Cell::List(item))?;
        let items = &mut self.words[list as usize + HEADER..];
        for (to, &from) in kept.iter().enumerate() {
            items.copy_within(from * width..(from + 1) * width, to * width);
        }
        self.words[list as usize] = kept.len() as Word;
        (self.scratch.order, self.scratch.words, self.scratch.spare) = (order, used, kept);
        Ok(list)
    }

    pub(super) fn distinct(&mut self, list: Word, item: LayoutId) -> Result<Word, Fault> {
        let width = self.layouts.width(item);
        let mut order = self.sorted_order(list, item, &[(item, false)])?;
        self.read(|reader| {
            let items = reader.items(list, width);
            order.dedup_by(|a, b| reader.equal(&items[*a * width..], &items[*b * width..], item));
        })?;
        order.sort_unstable();
        let firsts = self.gather(list, item, &order)?;
        self.share_items(firsts as usize + HEADER, order.len(), item);
        self.scratch.order = order;
        Ok(firsts)
    }
}
