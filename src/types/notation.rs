//! Notations, and how a list lies in one. The reader, the writer and the checker all go by this.

use super::{Count, Field, Shape, Types};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notation {
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    /// Text with no space or line end in it.
    Literal(String),
    /// This many spaces when written; any run of them when read.
    Spaces(usize),
    /// `text` when written; so many line ends of any platform when read.
    LineEnds { count: usize, text: String },
    /// The field with this index. `{minute:02}` has 2 `digits`, which in a Number come before the
    /// point. `{grabs:;}` has a `separator`.
    Field { index: usize, digits: Option<usize>, separator: Option<String> },
}

/// How far a list may reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Room {
    Line,
    /// Up to an empty line.
    Block,
    Page,
}

/// How a list's items lie, where it has the room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stacking {
    /// Side by side.
    Inline,
    /// Each starts on a new line.
    Rows,
    /// Each is a block of rows. Only an empty line can end one that `is_open`.
    Blocks { is_open: bool },
    /// As `Rows`, or else as open blocks: a record of several lines, with a flat list in it.
    RowsOrBlocks { has_heading: bool },
}

impl Notation {
    /// Adds text that stands for itself.
    pub fn push_text(&mut self, text: &str) {
        for character in text.chars() {
            let pieces = &mut self.pieces;
            match (&mut pieces[..], character) {
                ([.., Piece::LineEnds { count, text }], '\n' | '\r') => {
                    *count += usize::from(!(character == '\n' && text.ends_with('\r')));
                    text.push(character);
                }
                ([.., Piece::LineEnds { count, text }, Piece::Spaces(spaces)], '\n' | '\r') => {
                    *count += 1;
                    text.extend(std::iter::repeat_n(' ', *spaces).chain([character]));
                    pieces.pop();
                }
                (_, '\n' | '\r') => {
                    pieces.push(Piece::LineEnds { count: 1, text: character.into() })
                }
                ([.., Piece::Spaces(count)], ' ') => *count += 1,
                (_, ' ') => pieces.push(Piece::Spaces(1)),
                ([.., Piece::Literal(literal)], _) => literal.push(character),
                _ => pieces.push(Piece::Literal(character.into())),
            }
        }
    }

    /// The indexes of the fields that it reads, in order.
    pub fn holes(&self) -> impl Iterator<Item = usize> {
        self.pieces.iter().filter_map(Piece::field)
    }

    pub fn has_line_ends(&self) -> bool {
        self.pieces.iter().any(|piece| piece.line_ends() > 0)
    }

    /// The piece after this one. Spaces before a line end are none.
    pub fn after(&self, at: usize) -> Option<&Piece> {
        match &self.pieces[at + 1..] {
            [Piece::Spaces(_), next @ Piece::LineEnds { .. }, ..] => Some(next),
            later => later.first(),
        }
    }

    /// Whether this piece is all of its line.
    pub fn is_alone(&self, at: usize) -> bool {
        let sides = [self.pieces[..at].last(), self.after(at)];
        sides.into_iter().flatten().all(|piece| piece.line_ends() > 0)
    }

    /// The counts of the field at this piece, but for those that have not been read by then.
    pub fn known_counts(&self, at: usize, field: &Field) -> Vec<Option<Count>> {
        let is_read =
            |count: &Count| self.pieces[..at].iter().any(|it| it.field() == Some(count.field));
        field.counts.iter().map(|count| count.filter(is_read)).collect()
    }

    /// What the text looks like, with `{name}` for each field.
    pub fn outline(&self, fields: &[Field]) -> String {
        self.text(|text| text.into(), |index, _| format!("{{{}}}", fields[index].name))
    }

    /// As a script writes it, in quotes.
    pub fn quoted(&self, fields: &[Field]) -> String {
        let hole = |index: usize, format: String| format!("{{{}{format}}}", fields[index].name);
        format!("\"{}\"", self.text(escaped, hole))
    }

    fn text(&self, plain: fn(&str) -> String, hole: impl Fn(usize, String) -> String) -> String {
        let piece = |piece: &Piece| match piece {
            Piece::Literal(text) | Piece::LineEnds { text, .. } => plain(text),
            Piece::Spaces(count) => " ".repeat(*count),
            Piece::Field { index, digits: Some(digits), .. } => hole(*index, format!(":0{digits}")),
            Piece::Field { index, separator: Some(text), .. } => {
                hole(*index, format!(":{}", escaped(text)))
            }
            Piece::Field { index, .. } => hole(*index, String::new()),
        };
        self.pieces.iter().map(piece).collect()
    }
}

fn escaped(text: &str) -> String {
    let escape = |character: char| match character {
        '\\' | '"' | '{' | '}' => format!("\\{character}"),
        '\n' | '\r' | '\t' => character.escape_default().to_string(),
        _ => character.into(),
    };
    text.chars().map(escape).collect()
}

impl Piece {
    pub fn field(&self) -> Option<usize> {
        if let Piece::Field { index, .. } = self { Some(*index) } else { None }
    }

    pub fn line_ends(&self) -> usize {
        if let Piece::LineEnds { count, .. } = self { *count } else { 0 }
    }
}

impl Shape {
    /// `T` for a `T?`, and any other shape as it is.
    pub fn present(&self) -> &Shape {
        if let Shape::Optional(inner) = self { inner } else { self }
    }

    /// A list's item or a set's member, also where the whole may be `none`.
    pub fn listed(&self) -> Option<&Shape> {
        match self.present() {
            Shape::List(item, _) | Shape::Set(item) => Some(item),
            _ => None,
        }
    }

    /// Whether it is a list or set of which only the text can tell where it ends.
    pub fn is_open(&self, counts: &[Option<Count>]) -> bool {
        match self.present() {
            _ if matches!(counts, [Some(_), ..]) => false,
            Shape::List(_, length) => length.ends().0.max(0) != length.ends().1,
            other => matches!(other, Shape::Set(_)),
        }
    }
}

/// The counts of a list's items, from those of the list.
pub fn inner<T>(counts: &[T]) -> &[T] {
    counts.get(1..).unwrap_or_default()
}

impl Types {
    /// The room of the field at this piece, in a notation that has `outer`.
    pub fn room(&self, notation: &Notation, at: usize, field: &Field, outer: Room) -> Room {
        let counts = notation.known_counts(at, field);
        let knows_its_end = matches!(counts[..], [Some(_), ..]) && notation.has_line_ends();
        let room = if knows_its_end && outer == Room::Line { Room::Page } else { outer };
        let has_blocks = match &notation.pieces[at] {
            Piece::Field { separator: Some(separator), .. } => separator == "\n\n",
            _ => field.shape.listed().is_some_and(|item| {
                matches!(self.stacking(item, inner(&counts)), Stacking::Blocks { .. })
            }),
        };
        let meets_empty_line = notation.after(at).is_some_and(|next| next.line_ends() > 1);
        if meets_empty_line && !has_blocks { room.min(Room::Block) } else { room }
    }

    /// For a list of this item, which has these counts.
    pub fn stacking(&self, item: &Shape, counts: &[Option<Count>]) -> Stacking {
        let id = match (item.listed(), item.present()) {
            (Some(row), _) if row.listed().is_some() => {
                return Stacking::Blocks { is_open: item.is_open(counts) };
            }
            (Some(_), _) => return Stacking::Rows,
            (None, Shape::Record(id)) => *id,
            _ => return Stacking::Inline,
        };
        let (fields, Some(notation)) = (&self[id].fields, self[id].notations.first()) else {
            return Stacking::Inline;
        };
        let holes = || notation.holes().map(|index| &fields[index]);
        let is_open = |field: &Field| field.shape.is_open(&field.counts);
        let ends_open = notation
            .pieces
            .last()
            .and_then(Piece::field)
            .is_some_and(|last| is_open(&fields[last]));
        let is_uncounted_grid = |field: &Field| {
            !matches!(field.counts[..], [Some(_), ..])
                && field.shape.listed().is_some_and(|row| row.listed().is_some())
        };
        match notation.has_line_ends() {
            true if holes().any(is_uncounted_grid) => Stacking::Blocks { is_open: ends_open },
            true if holes().any(is_open) => Stacking::RowsOrBlocks {
                has_heading: matches!(notation.pieces[0], Piece::Literal(_)),
            },
            false if !ends_open => Stacking::Inline,
            _ => Stacking::Rows,
        }
    }
}
