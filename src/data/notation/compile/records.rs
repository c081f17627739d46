//! The pieces of a record's notation or a variant's spelling.

use std::sync::Arc;

use super::{Compiler, Context, Tail};
use crate::data::notation::pattern::{Address, Completion, Op, Place, Total};
use crate::data::plan::{Fields, Kind, ReaderId};
use crate::types::{Count, Notation, Piece, Room};

/// A notation that is being compiled.
struct Sentence<'s, 'c> {
    fields: &'s Fields,
    notation: &'s Notation,
    outer: Context<'c>,
}

impl Sentence<'_, '_> {
    fn node_at(&self, at: usize) -> Option<ReaderId> {
        Some(self.fields.all[self.notation.pieces.get(at)?.field()?].node)
    }

    fn has_spaces_at(&self, at: usize) -> bool {
        matches!(self.notation.pieces.get(at), Some(Piece::Spaces(_)))
    }

    fn address(&self, field: usize) -> Address {
        Address { depth: self.outer.depth, slot: self.outer.slot + self.fields.all[field].offset }
    }

    /// Those of the field at this piece, if it is one.
    fn totals(&self, at: usize) -> Vec<Option<(Total, String)>> {
        let Some(index) = self.notation.pieces.get(at).and_then(Piece::field) else {
            return Vec::new();
        };
        let total = |count: Count| {
            let name = count.written(&self.fields.all[count.field].name);
            (Total::Counted(count, self.address(count.field)), name)
        };
        let counts = self.notation.known_counts(at, &self.fields.declared[index]);
        counts.into_iter().map(|count| count.map(total)).collect()
    }
}

impl Compiler<'_> {
    pub(super) fn record(
        &mut self,
        id: ReaderId,
        fields: &Fields,
        ways: &[Notation],
        context: Context,
    ) {
        self.first_of(ways.len(), |this, way| {
            if ways.len() > 1 {
                this.emit(Op::Reset {
                    slot: context.slot,
                    width: this.readers[id].width,
                    first: 0,
                });
            }
            this.notation((id, 0), fields, &ways[way], context, false);
        });
    }

    /// `owner` is a record, or an enum and an ordinal.
    pub(super) fn notation(
        &mut self,
        owner: (ReaderId, usize),
        fields: &Fields,
        written: &Notation,
        outer: Context,
        any_case: bool,
    ) {
        let mut notation = written.clone();
        // Spaces at the end of a line never matter.
        let mut later = written.pieces.iter().skip(1);
        notation.pieces.retain(|piece| {
            let ends_line = later.next().is_some_and(|next| next.line_ends() > 0);
            !(ends_line && matches!(piece, Piece::Spaces(_)))
        });
        let sentence = Sentence { fields, notation: &notation, outer };
        let (pieces, counts) = (&notation.pieces, self.counts.len());
        // With nothing but absent fields after it, a text is last in its item after all.
        let loose_text = (0..pieces.len().saturating_sub(1)).find(|&at| {
            matches!(outer.tail, Tail::LastInItem | Tail::WholeItem)
                && self.is_text(sentence.node_at(at))
                && (at + 1..pieces.len()).all(|later| {
                    self.is_optional(&sentence, later) || sentence.has_spaces_at(later)
                })
        });
        for (at, piece) in pieces.iter().enumerate() {
            match piece {
                Piece::Literal(text) => {
                    self.pattern.has_comma |= text.contains(',');
                    self.emit(Op::Literal { text: text[..].into(), any_case });
                }
                Piece::LineEnds { count, .. } => self.line_ends(&sentence, at, *count),
                // The space beside an optional field comes and goes with it.
                Piece::Spaces(_) if self.is_optional(&sentence, at + 1) => {}
                Piece::Spaces(_) if at == 1 && self.is_optional(&sentence, 0) => {}
                Piece::Spaces(_) => self.spaces_before(&sentence, at + 1),
                Piece::Field { .. } => self.field(&sentence, at),
            }
            self.unremembered += usize::from(loose_text == Some(at));
        }
        self.counts.truncate(counts);
        if loose_text.is_some() {
            self.unremembered -= 1;
            self.emit(Op::ItemEndsAfterText(self.marks()));
        }
        self.complete(owner, &sentence);
    }

    fn is_optional(&self, sentence: &Sentence, at: usize) -> bool {
        sentence.node_at(at).is_some_and(|node| self.readers.is_optional(node))
    }

    fn is_text(&self, node: Option<ReaderId>) -> bool {
        node.is_some_and(|node| matches!(self.readers.present(node).kind, Kind::Text))
    }

    fn spaces(&mut self, required: bool, crosses_lines: bool) {
        self.emit(Op::Spaces { required, crosses_lines, may_be_taken: !self.is_in_heading });
    }

    fn spaces_before(&mut self, sentence: &Sentence, at: usize) {
        let crosses_lines = sentence.outer.depth == 0;
        // Before a list with no items they must leave the line end that comes after it.
        let is_list = |node: ReaderId| matches!(self.readers[node].kind, Kind::List(_));
        let may_stay = crosses_lines && sentence.node_at(at).is_some_and(is_list);
        let stays_first = sentence.notation.pieces.get(at + 1).is_some_and(|it| it.line_ends() > 1);
        self.first_of(1 + usize::from(may_stay), |this, way| {
            this.spaces(true, if may_stay { (way == 0) != stays_first } else { crosses_lines });
        });
    }

    fn line_ends(&mut self, sentence: &Sentence, at: usize, count: usize) {
        let (pieces, totals) = (&sentence.notation.pieces, sentence.totals(at + 1));
        let totals: Vec<Total> = totals.into_iter().flatten().map(|(total, _)| total).collect();
        let has_lines = !totals.is_empty() && sentence.notation.is_alone(at + 1);
        let nones = totals.iter().filter(|_| has_lines);
        let nones: Vec<usize> = nones.map(|total| self.emit(Op::JumpIfNone(0, *total))).collect();
        self.emit(Op::LineEnds(count));
        // One empty line is as good as several, and a count cannot be misled by any.
        if (count > 1 || has_lines) && sentence.outer.room != Room::Block {
            let fork = self.fork();
            let done = self.emit(Op::Jump(0));
            self.land([fork]);
            self.emit(Op::LineEnds(1));
            self.emit(Op::Jump(fork));
            self.land([done]);
        }
        // Columns of numbers are often lined up.
        if sentence.node_at(at + 1).is_some_and(|node| self.starts_with_number(node)) {
            self.spaces(false, false);
        }
        if !has_lines {
            return;
        }
        // No items take no line, though they may be given one.
        let done = self.emit(Op::Jump(0));
        self.land(nones);
        let is_last = at + 2 == pieces.len();
        if count > 1 && !is_last {
            self.emit(Op::LineEnds(count - 1));
        }
        let text_would_take_it = self.is_text(sentence.node_at(at + 3));
        self.first_of(2, |this, way| {
            if (way == 0) == text_would_take_it {
                this.emit(Op::LineEnds(if is_last { count } else { 1 }));
            }
        });
        self.land([done]);
    }

    fn starts_with_number(&self, node: ReaderId) -> bool {
        match &self.readers.present(node).kind {
            Kind::Int(_) | Kind::Number(_) => true,
            Kind::List(plan) => self.starts_with_number(plan.item),
            Kind::Record(fields, notations) => {
                let first = notations.first().and_then(|notation| notation.pieces.first()?.field());
                first.is_some_and(|index| self.starts_with_number(fields.all[index].node))
            }
            _ => false,
        }
    }

    fn field(&mut self, sentence: &Sentence, at: usize) {
        let Sentence { fields, notation, outer } = *sentence;
        let Piece::Field { index, digits, separator } = &notation.pieces[at] else { return };
        let (field, totals) = (&fields.all[*index], sentence.totals(at));
        let (tail, follower) = match (notation.pieces.get(at + 1), outer.tail) {
            (None, Tail::WholeItem) => (Tail::LastInItem, outer.follower),
            (None, tail) => (tail, outer.follower),
            (Some(Piece::Literal(text)), _) => (Tail::More, Some(&text[..])),
            (Some(Piece::Spaces(_)), _) if separator.is_some() => match notation.pieces.get(at + 2)
            {
                Some(Piece::Literal(text)) => (Tail::More, Some(&text[..])),
                _ => (Tail::More, Some(" ")),
            },
            _ => (Tail::More, None),
        };
        let context = Context {
            slot: outer.slot + field.offset,
            tail,
            room: self.readers.types().room(notation, at, &fields.declared[*index], outer.room),
            digits: *digits,
            separator: separator.as_deref(),
            totals: &totals,
            parted: false,
            follower,
            ..outer
        };
        let path = self.place.path.iter().chain([&field.name]).cloned().collect();
        let place = Arc::new(Place { field: Some(field.name.clone()), path });
        let outer_place = std::mem::replace(&mut self.place, place);
        if self.is_optional(sentence, at) {
            let before = at > 0 && sentence.has_spaces_at(at - 1);
            let after = at == 0 && sentence.has_spaces_at(1) && !self.is_optional(sentence, 2);
            let crosses_lines = outer.depth == 0;
            self.first_of(2, |this, way| {
                if way == 0 {
                    before.then(|| this.spaces(true, crosses_lines));
                    this.value(field.node, context);
                    after.then(|| this.spaces(true, crosses_lines));
                } else {
                    let width = this.readers[field.node].width;
                    this.emit(Op::Reset { slot: context.slot, width, first: 0 });
                    (before || after).then(|| this.spaces(false, crosses_lines));
                }
            });
        } else {
            self.value(field.node, context);
        }
        self.place = outer_place;
        let mut counts = fields.declared.iter().flat_map(|field| field.counts.iter().flatten());
        if counts.any(|count| count.field == *index) {
            self.counts.push(sentence.address(*index));
        }
    }

    /// Asks for defaults, `state` fields, and the counts that reading has not seen to.
    fn complete(&mut self, (node, ordinal): (ReaderId, usize), sentence: &Sentence) {
        let Sentence { fields, notation, outer } = *sentence;
        let piece_of = |index| notation.pieces.iter().position(|it| it.field() == Some(index));
        let all = || fields.all.iter().enumerate();
        let given: Box<[bool]> = all()
            .map(|(index, field)| {
                piece_of(index).is_some() || !(field.is_state || field.has_default)
            })
            .collect();
        let defaulted: Box<[usize]> = all()
            .filter(|(index, it)| {
                given[*index] && it.has_default && self.readers.is_optional(it.node)
            })
            .map(|(index, _)| index)
            .collect();
        let is_counted = |(index, field): (usize, &crate::types::Field)| {
            piece_of(index).is_none_or(|at| notation.known_counts(at, field) == field.counts)
        };
        let is_whole = !given.contains(&false) && defaulted.is_empty();
        if !(is_whole && fields.declared.iter().enumerate().all(is_counted)) {
            let completion = Completion { node, ordinal, slot: outer.slot, given, defaulted };
            self.emit(Op::Complete(completion.into()));
        }
    }
}
