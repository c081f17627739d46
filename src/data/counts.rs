//! Holds the lists of a record or variant to the lengths that its other fields give them.

use super::plan::Fields;
use super::reading::Reading;
use super::{Read, Refusal};
use crate::runtime::{Heap, Word};
use crate::types::{Count, miscount};

impl Reading<'_> {
    /// Only for the fields that are `known` so far.
    pub(super) fn check_counts(
        &mut self,
        fields: &Fields,
        at: usize,
        known: impl Fn(usize) -> bool,
    ) -> Read {
        let (heap, words) = (self.builder.heap(), &self.out[at..]);
        for (index, field) in fields.declared.iter().enumerate().filter(|(index, _)| known(*index))
        {
            let check = |count: Count, len: usize| {
                let counter = &fields.all[count.field];
                let wanted = count.length(words[counter.offset]);
                if wanted == len as i64 || !known(count.field) {
                    return Ok(());
                }
                Err(Refusal::new(
                    "wrong-length",
                    miscount(len, &count.written(&counter.name), wanted),
                ))
            };
            if !field.counts.is_empty() {
                let list = words[fields.all[index].offset];
                check_list(heap, list, &field.counts, &check)
                    .map_err(|why| why.in_field(&field.name))?;
            }
        }
        Ok(())
    }
}

fn check_list(
    heap: &Heap,
    list: Word,
    counts: &[Option<Count>],
    check: &impl Fn(Count, usize) -> Read,
) -> Read {
    let [own, inner @ ..] = counts else { return Ok(()) };
    own.map_or(Ok(()), |count| check(count, heap.len(list)))?;
    let rows = if inner.is_empty() { &[] } else { heap.items(list, 1) };
    rows.iter().zip(0..).try_for_each(|(row, index): (_, usize)| {
        check_list(heap, *row, inner, check).map_err(|why| why.in_item(index))
    })
}
