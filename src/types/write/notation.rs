//! A record or variant in its notation, laid out so that it reads back.

use super::{Spelling, Writer, pad};
use crate::types::{
    Count, Field, Notation, Padding, Piece, Room, Shape, Stacking, Type, Value, inner,
};

/// Where a value stands in a notation.
#[derive(Clone, Copy)]
struct Spot<'s> {
    shape: &'s Shape,
    counts: &'s [Option<Count>],
    separator: Option<&'s str>,
    room: Room,
    /// It has lines to itself, and is to be laid out as a judge would.
    has_lines: bool,
    is_row: bool,
}

impl<'a> Writer<'a> {
    pub(super) fn notation(
        &self,
        out: &mut String,
        notation: &Notation,
        fields: &[Field],
        values: &'a [Value],
        room: Room,
    ) {
        let is_none =
            |count: &Count| matches!(values[count.field], Value::Int(n) if count.length(n) == 0);
        let mut end = out.len();
        for (at, piece) in notation.pieces.iter().enumerate() {
            let start = out.len();
            match piece {
                Piece::Literal(text) | Piece::LineEnds { text, .. } => out.push_str(text),
                Piece::Spaces(count) => {
                    out.extend(std::iter::repeat_n(' ', *count));
                    continue;
                }
                Piece::Field { index, digits, separator } => {
                    let field = &fields[*index];
                    let counts = notation.known_counts(at, field);
                    let is_counted = counts.iter().any(Option::is_some);
                    let has_lines = (self.by_lines || is_counted) && notation.is_alone(at);
                    let least = if self.by_lines && has_lines { Room::Block } else { Room::Line };
                    let spot = Spot {
                        shape: &field.shape,
                        counts: &counts,
                        separator: separator.as_deref(),
                        room: self.types.room(notation, at, field, room).max(least),
                        has_lines,
                        is_row: false,
                    };
                    self.in_notation(out, &values[*index], spot);
                    if out.len() > start {
                        digits.inspect(|&width| pad_whole_digits(out, start, width));
                    } else if counts.iter().flatten().any(is_none)
                        && has_lines
                        && let [.., Piece::LineEnds { text, .. }] = &notation.pieces[..at]
                    {
                        // No items take no line.
                        let last = if text.ends_with("\r\n") { 2 } else { 1 };
                        end -= if at + 1 == notation.pieces.len() { text.len() } else { last };
                        out.truncate(end);
                    }
                }
            }
            if out.len() > start {
                end = out.len();
            }
        }
        // The space before an absent last field goes with it.
        out.truncate(end);
    }

    fn in_notation(&self, out: &mut String, value: &'a Value, spot: Spot) {
        match (value, spot.shape.listed()) {
            (Value::None, _) => {}
            (Value::List(items) | Value::Set(items), Some(item)) => {
                self.items(out, items, item, spot)
            }
            _ => {
                let ty = spot.shape.ty();
                match self.spelling(value, &ty) {
                    Some(Spelling::Notation(notation, fields, values)) => {
                        self.notation(out, notation, fields, values, spot.room);
                    }
                    _ => self.bare(out, value, &ty),
                }
            }
        }
    }

    fn items(&self, out: &mut String, items: &'a [Value], item: &Shape, list: Spot) {
        let (counts, ty) = (inner(list.counts), item.ty());
        let is_counted = matches!(list.counts, [Some(_), ..]);
        let is_word = *ty.present() != Type::Text && self.types.parts_of(ty.present()).is_empty();
        let (joint, room) = match (list.separator, self.types.stacking(item, counts), list.room) {
            (Some("\n\n"), ..) => (list.separator, Room::Block),
            (Some(_), ..) => (list.separator, Room::Line),
            _ if (is_counted || list.is_row) && self.is_character(item) => (Some(""), Room::Line),
            (_, _, Room::Line) => (None, Room::Line),
            (_, Stacking::Blocks { is_open }, Room::Page) => {
                (Some(if is_counted && !is_open { "\n" } else { "\n\n" }), Room::Block)
            }
            (_, Stacking::Inline, _) => ((list.has_lines && !is_word).then_some("\n"), Room::Line),
            _ => (Some("\n"), Room::Line),
        };
        let is_row = joint.is_some_and(|joint| joint.starts_with('\n'));
        let spot = Spot { shape: item, counts, separator: None, room, has_lines: false, is_row };
        let mut parts = vec![String::new(); items.len()];
        for (part, value) in parts.iter_mut().zip(items) {
            self.in_notation(part, value, spot);
        }
        if counts.iter().any(Option::is_some) && parts.iter().all(String::is_empty) {
            return;
        }
        // A text that ends an item runs on to the next comma.
        let needs_commas = || parts.iter().any(|it| it.contains(' ')) || self.has_text_field(&ty);
        out.push_str(&parts.join(joint.unwrap_or_else(|| if needs_commas() { ", " } else { " " })));
    }

    /// Whether it is an enum spelt with single characters, as the squares of a map are.
    fn is_character(&self, shape: &Shape) -> bool {
        let Shape::Enum(id) = shape.present() else { return false };
        let is_one = |word: &str| word.chars().count() == 1 && word.parse::<u8>().is_err();
        self.types[*id].variants.iter().all(|variant| {
            let is_short =
                |it: &Notation| matches!(&it.pieces[..], [Piece::Literal(word)] if is_one(word));
            match &variant.spellings[..] {
                [] => variant.fields.is_empty() && is_one(&variant.name),
                spellings => spellings.iter().all(is_short),
            }
        })
    }

    fn has_text_field(&self, ty: &Type) -> bool {
        let holds_text = |field: &Field| {
            let ty = field.shape.ty();
            *ty.present() == Type::Text || self.has_text_field(&ty)
        };
        match ty.present() {
            Type::Record(id) => self.types[*id].fields.iter().any(holds_text),
            Type::Enum(id) => {
                self.types[*id].variants.iter().flat_map(|variant| &variant.fields).any(holds_text)
            }
            _ => false,
        }
    }
}

/// Widens the number that `out` holds from `start` on. Its sign and fraction do not count.
fn pad_whole_digits(out: &mut String, start: usize, width: usize) {
    let whole = out[start..].trim_start_matches('-').bytes().take_while(u8::is_ascii_digit).count();
    let others = out.len() - start - whole;
    pad(out, start, Padding::Zeros, width + others, true);
}
