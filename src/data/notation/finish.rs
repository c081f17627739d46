//! Follows the trail of a match: moves texts and lists to the heap, and completes records.

use smallvec::SmallVec;

use super::doubts::doubt;
use super::pattern::{Completion, Op, Pattern};
use super::trail::{Event, Trail};
use crate::data::plan::Kind;
use crate::data::reading::Reading;
use crate::data::{Read, Refusal};

impl Reading<'_> {
    pub(super) fn finish(&mut self, pattern: &Pattern, trail: &Trail, text: &str) -> Read {
        // The list of the first item too many, and where in the text that starts.
        let mut surplus = None;
        self.scratch.items.clear();
        for event in &trail.events {
            let Event { op, cursor, end } = *event;
            let done = match &pattern.ops[op] {
                Op::Complete(record) => self.finish_record(record, cursor.base + record.slot),
                Op::Text { slot, .. } | Op::TextStarts { slot } => {
                    self.text(&text[cursor.start..end], cursor.base + slot)
                }
                Op::Item { most, noted, .. } => {
                    self.scratch.items.extend(noted.then_some(cursor.base));
                    surplus = surplus.or((cursor.items - 1 == *most).then_some((cursor.list, end)));
                    Ok(())
                }
                Op::Close { gathers } => {
                    let start =
                        surplus.filter(|(list, _)| *list == cursor.list).map_or(end, |it| it.1);
                    let list = self.finish_list(pattern, trail, event, *gathers, text);
                    list.map_err(|why| why.at(start..end))
                }
                _ => Ok(()),
            };
            done.map_err(|why| placed(why, pattern, trail, event))?;
        }
        Ok(())
    }

    #[inline]
    fn finish_record(&mut self, record: &Completion, at: usize) -> Read {
        let fields = match &self.readers[record.node].kind {
            Kind::Record(fields, _) => fields,
            Kind::Enum(plan) => &plan.variants[record.ordinal].fields,
            _ => return Ok(()),
        };
        if record.defaulted.is_empty() {
            return self.work_out(fields, at, &record.given);
        }
        let mut given = SmallVec::<[bool; 32]>::from_slice(&record.given);
        for &index in &record.defaulted {
            given[index] = self.out[at + fields.all[index].offset] != 0;
        }
        self.work_out(fields, at, &given)
    }

    /// A list `gathers` its items if those of inner lists lie between them.
    fn finish_list(
        &mut self,
        pattern: &Pattern,
        trail: &Trail,
        event: &Event,
        gathers: bool,
        text: &str,
    ) -> Read {
        let (frame, count) = (&trail.frames[event.cursor.list], event.cursor.items);
        let Op::Open(list) = &pattern.ops[frame.op] else { return Ok(()) };
        let node = &self.readers[list.node];
        let Kind::List(plan) = &node.kind else { return Ok(()) };
        let (width, height) = (self.readers[plan.item].width, self.out.len());
        if gathers {
            let earlier = self.scratch.items.len() - count;
            for item in self.scratch.items.drain(earlier..) {
                self.out.extend_from_within(item..item + width);
            }
        }
        let first = if gathers { height } else { frame.first };
        let handle = self.collection(node, plan, count, first..first + count * width)?;
        self.out[frame.outer.base + list.slot] = handle;
        self.out.truncate(height);
        if list.is_doubted {
            let are_whole = matches!(self.readers.present(plan.item).kind, Kind::Int(_));
            if let Some(warning) = doubt(&text[frame.start..event.end], are_whole, self.decimal) {
                self.warn(warning);
            }
        }
        Ok(())
    }
}

/// Gives a refusal the path to the part that an event is about.
#[cold]
fn placed(mut why: Box<Refusal>, pattern: &Pattern, trail: &Trail, event: &Event) -> Box<Refusal> {
    let mut op = event.op;
    // The end of a list is about the list, and not its last item.
    let inside = usize::from(matches!(pattern.ops[op], Op::Close { .. }));
    for (cursor, frame) in trail.outwards(event.cursor).skip(inside) {
        why = pattern.places[op].path.iter().rev().fold(why, |why, field| why.in_field(field));
        if cursor.list > 0 {
            why = why.in_item(cursor.items - 1);
        }
        op = frame.op;
    }
    why
}
