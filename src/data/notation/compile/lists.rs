//! Lists and sets: what parts their items, and what ends them.

use std::sync::Arc;

use super::{Compiler, Context, Tail};
use crate::data::notation::pattern::{List, Needs, Op, Place, Separators, Total, Until};
use crate::data::plan::{Kind, ListPlan, ReaderId};
use crate::types::{Room, Stacking, inner};

/// A short list with something after it is written out item by item, so that its length can say
/// where it ends. Hands of cards and rows of boards are shorter than this.
const MAX_WRITTEN_OUT: i64 = 64;

/// One way for a list to lie in the text.
#[derive(Clone)]
struct Layout {
    needs: Needs,
    /// The list's own, and that of each item.
    rooms: (Room, Room),
    needs_empty_line: bool,
}

/// A list that is being compiled.
#[derive(Clone, Copy)]
struct Listing<'l> {
    id: ReaderId,
    plan: &'l ListPlan,
    total: Option<Total>,
    tail: Tail,
}

impl Compiler<'_> {
    pub(super) fn list(&mut self, id: ReaderId, plan: &ListPlan, outer: Context) {
        let (least, most) = plan.length.ends();
        // Where nothing else would tell where it starts or ends, a fixed length is a count too.
        let must_count = inner(outer.totals).iter().any(Option::is_some)
            || (outer.tail == Tail::More && most > MAX_WRITTEN_OUT)
            || (outer.tail == Tail::End && self.follows_open_list);
        let (total, count) = match outer.totals.first() {
            Some(Some((total, count))) => (Some(*total), Some(count.clone())),
            _ if least == most && must_count => (Some(Total::Fixed(most)), None),
            _ => (None, None),
        };
        let mark = outer.separator.map(|it| it.trim_matches(' ')).filter(|it| !it.is_empty());
        // A count bears out where the items part, and so does a separator.
        let is_doubted = self.readers.holds_numbers(plan) && count.is_none() && mark.is_none();
        let depth = outer.depth + 1;
        self.emit(Op::Open(
            List { node: id, slot: outer.slot, depth, total, count, is_doubted }.into(),
        ));
        self.lists += 1;
        let (lists, marks) = (self.lists, self.marks.len());
        let place = Arc::new(Place { field: self.place.field.clone(), path: Vec::new() });
        let outer_place = std::mem::replace(&mut self.place, place);
        self.marks.extend(mark.filter(|mark| !mark.starts_with('\n')).map(Box::from));
        self.pattern.has_comma |= mark.is_some_and(|mark| mark.contains(','));
        self.pattern.has_counts |= total.is_some();
        self.totalled += usize::from(total.is_some());

        let listing = Listing { id, plan, total, tail: outer.tail };
        let layouts = self.layouts(listing, outer);
        self.first_of(layouts.len(), |this, way| {
            let Layout { needs, rooms, needs_empty_line } = layouts[way].clone();
            needs_empty_line.then(|| this.emit(Op::HasEmptyLine));
            let by = Separators {
                spaces: !this.may_start_with(plan.item, ' '),
                commas: !this.may_start_with(plan.item, ',')
                    && !this.marks.iter().any(|mark| mark.starts_with(',')),
                room: rooms.0,
                needs,
            };
            let item = Context {
                slot: 0,
                tail: Tail::WholeItem,
                depth,
                room: rooms.1,
                separator: None,
                totals: inner(outer.totals),
                parted: true,
                parted_by: mark,
                ..outer
            };
            this.digits_or_items(listing, item, by.clone());
            // As after any list, a last separator does no harm.
            if total.is_some() && outer.tail == Tail::End {
                let none = this.emit(Op::JumpAtEnd(0));
                this.first_of(2, |this, way| {
                    _ = (way == 1).then(|| this.emit(Op::Separator(by.clone())))
                });
                this.land([none]);
            }
        });

        self.totalled -= usize::from(total.is_some());
        self.follows_open_list |= total.is_none() && least != most && outer.depth == 0;
        self.marks.truncate(marks);
        self.place = outer_place;
        self.emit(Op::Close { gathers: self.lists > lists });
    }

    /// In the order in which they are tried.
    fn layouts(&self, Listing { plan, total, .. }: Listing, outer: Context) -> Vec<Layout> {
        let layout =
            |needs, own, item| Layout { needs, rooms: (own, item), needs_empty_line: false };
        let count_of = |total: &Option<(Total, String)>| match total {
            Some((Total::Counted(count, _), _)) => Some(*count),
            _ => None,
        };
        let counts: Vec<_> = inner(outer.totals).iter().map(count_of).collect();
        let stacking = self.readers.types().stacking(&plan.item_shape, &counts);
        let has_fixed_rows = plan.item_shape.listed().is_some() && !plan.item_shape.is_open(&[]);
        let has_endless_rows = matches!(
            &self.readers.present(plan.item).kind,
            Kind::List(row) if row.length.high.is_none()
        );
        // A row that is too long must not pass for the start of the next.
        let has_whole_rows = stacking != Stacking::Inline
            && outer.room != Room::Line
            && match total {
                Some(Total::Counted(..)) if !has_fixed_rows => true,
                _ if has_endless_rows && plan.length.ends().0 > 1 => true,
                _ => {
                    matches!(counts[..], [Some(_), ..])
                        || (outer.depth > 0 && outer.room == Room::Block)
                }
            };
        let rows = layout(
            if has_whole_rows { Needs::LineEnd } else { Needs::Nothing },
            outer.room,
            Room::Line,
        );
        let blocks = |is_open| {
            layout(if is_open { Needs::EmptyLine } else { Needs::LineEnd }, Room::Page, Room::Block)
        };
        match (outer.separator.map(|it| it.trim_matches(' ')), stacking, outer.room) {
            (Some(""), ..) => vec![layout(Needs::Nothing, Room::Line, Room::Line)],
            (Some("\n"), ..) => {
                vec![layout(Needs::LineEnd, outer.room.max(Room::Block), Room::Line)]
            }
            (Some("\n\n"), ..) => vec![blocks(true)],
            (Some(mark), ..) => vec![layout(Needs::Mark(mark.into()), outer.room, Room::Line)],
            (None, Stacking::Blocks { is_open }, Room::Page) if !counts.is_empty() => {
                vec![blocks(is_open)]
            }
            (None, Stacking::Blocks { is_open }, Room::Page) => vec![blocks(is_open), rows],
            (None, Stacking::RowsOrBlocks { has_heading }, Room::Page) => {
                vec![rows, Layout { needs_empty_line: !has_heading, ..blocks(!has_heading) }]
            }
            _ => vec![rows],
        }
    }

    fn digits_or_items(&mut self, list: Listing, item: Context, by: Separators) {
        let is_digit =
            matches!(self.readers.present(list.plan.item).kind, Kind::Int(int) if int.is_digit());
        let mut exit = None;
        if is_digit && by.needs == Needs::Nothing {
            let parted = self.emit(Op::JumpIfParted(0, by.clone().into()));
            self.items(list, Context { parted: false, ..item }, &by);
            exit = Some(self.emit(Op::Jump(0)));
            self.land([parted]);
        }
        self.items(list, item, &by);
        self.land(exit);
    }

    fn items(&mut self, list: Listing, item: Context, by: &Separators) {
        let (least, most) = list.plan.length.ends();
        let until = match list.total {
            Some(_) => Until::Total,
            None if list.tail == Tail::End => Until::End,
            None if most <= MAX_WRITTEN_OUT => {
                return self.written_out(list, item, by, least..most);
            }
            None => Until::Choice,
        };
        let mut exits = vec![match list.total {
            Some(total) => self.emit(Op::JumpIfNone(0, total)),
            None if until == Until::End => self.emit(Op::JumpAtEnd(0)),
            None => self.fork(),
        }];
        let top = self.here();
        self.item(list, item);
        exits.extend((until == Until::Choice).then(|| self.fork()));
        self.emit(Op::Again { top, by: by.clone(), until });
        self.land(exits);
    }

    /// The list may end at any of `stops`, or at their end.
    fn written_out(
        &mut self,
        list: Listing,
        item: Context,
        by: &Separators,
        stops: std::ops::Range<i64>,
    ) {
        let mut exits = Vec::new();
        for count in 0..stops.end {
            let fork = self.fork();
            if count > 0 {
                self.emit(Op::Separator(by.clone()));
            }
            self.item(list, item);
            if stops.contains(&count) {
                exits.push(fork);
            } else {
                let next = self.emit(Op::Jump(0));
                self.land([fork]);
                self.emit(Op::Length(list.id));
                self.land([next]);
            }
        }
        exits.push(self.fork());
        self.emit(Op::Length(list.id));
        self.land(exits);
    }

    fn item(&mut self, Listing { plan, total, .. }: Listing, context: Context) {
        let (width, lists) = (self.readers[plan.item].width, self.lists);
        let most = usize::try_from(plan.length.ends().1).unwrap_or(usize::MAX);
        let start = self.emit(Op::Item { width, most, noted: false });
        self.value(plan.item, context);
        self.pattern.ops[start] = Op::Item { width, most, noted: self.lists > lists };
        let takes_text = matches!(
            self.pattern.ops.get(start + 1),
            Some(
                Op::Numeral { .. }
                    | Op::Literal { .. }
                    | Op::Word { .. }
                    | Op::Text { .. }
                    | Op::TextStarts { .. }
            )
        );
        let may_be_empty = total.is_some() && context.totals.iter().any(Option::is_some);
        if !takes_text && !may_be_empty {
            self.emit(Op::ItemTookText);
        }
    }

    /// A character that starts one of an item's spellings does not also part the items.
    fn may_start_with(&self, item: ReaderId, first: char) -> bool {
        let Kind::Enum(plan) = &self.readers.present(item).kind else { return false };
        plan.words.iter().any(|(word, _)| word.starts_with(first))
    }
}
