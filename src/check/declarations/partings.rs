//! Warns of two lists in a row of a notation that could part one text in several ways.
//!
//! It compares what the items are made of, not the order of those parts, so it errs towards a warning.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::checker::{Checker, with_stack};
use crate::source::Diagnostic;
use crate::types::{Field, Notation, Piece, Shape, Stacking, Types, inner};

/// A list of which only the text can tell where it ends.
struct OpenList<'t> {
    field: &'t Field,
    separator: Option<&'t str>,
}

/// What may stand in the text of a type.
#[derive(Default)]
struct Alphabet {
    has_text: bool,
    /// The least and the greatest.
    numbers: Option<(i64, i64)>,
    /// In small letters.
    words: FxHashSet<String>,
    seen: FxHashSet<Shape>,
    reads: FxHashMap<Shape, bool>,
}

impl Checker<'_> {
    pub fn check_partings(&mut self) {
        let types = &self.script.types;
        let records = types.records.iter().map(|it| (&it.notations, &it.fields));
        let variants = types.enums.iter().flat_map(|it| &it.variants);
        for (notations, fields) in records.chain(variants.map(|it| (&it.spellings, &it.fields))) {
            let mut pairs = notations.iter().flat_map(|notation| {
                (0..notation.pieces.len()).filter_map(move |at| rivals(types, notation, fields, at))
            });
            self.diagnostics.extend(pairs.next());
        }
    }
}

/// The warning for the list at this piece, if it could take items of a later one.
fn rivals(types: &Types, notation: &Notation, fields: &[Field], at: usize) -> Option<Diagnostic> {
    let first = open_list(types, notation, fields, at, true)?;
    let mut alphabet = Alphabet::of(types, &first.field.shape);
    let item = first.field.shape.listed()?;
    let has_blocks = first.separator == Some("\n\n")
        || matches!(types.stacking(item, inner(&first.field.counts)), Stacking::Blocks { .. });
    let ends_at_empty_line = notation.after(at)?.line_ends() > 1 && !has_blocks;
    for (later, piece) in notation.pieces.iter().enumerate().skip(at + 1) {
        if let Some(second) = open_list(types, notation, fields, later, false)
            && alphabet.reads(types, second.field.shape.listed()?)
            && Alphabet::of(types, &second.field.shape).reads(types, item)
        {
            return Some(warning(
                types,
                has_blocks,
                [&first, &second],
                [&fields[notation.pieces[at].field()?], &fields[piece.field()?]],
            ));
        }
        let runs_on = match (piece, first.separator) {
            (Piece::LineEnds { .. }, _) if ends_at_empty_line => false,
            (Piece::LineEnds { count, .. }, Some(separator)) => {
                separator.starts_with('\n') && *count >= separator.len()
            }
            (Piece::Spaces(_), Some(separator)) => {
                separator == " "
                    || later > at + 1
                    || notation.pieces.get(later + 1).is_some_and(|next| next.field().is_none())
            }
            (Piece::LineEnds { .. } | Piece::Spaces(_), None) => true,
            (Piece::Literal(text), Some(separator)) => text == separator.trim(),
            (Piece::Literal(text), None) => alphabet.has_word(text),
            (Piece::Field { index, .. }, _) => alphabet.reads(types, &fields[*index].shape),
        };
        if !runs_on {
            break;
        }
    }
    None
}

/// The open list with which the field at this piece ends or starts, however deep in records.
fn open_list<'t>(
    types: &'t Types,
    notation: &'t Notation,
    fields: &'t [Field],
    at: usize,
    is_last: bool,
) -> Option<OpenList<'t>> {
    let Piece::Field { index, separator, .. } = &notation.pieces[at] else { return None };
    let field = &fields[*index];
    let Shape::Record(id) = field.shape.present() else {
        let counts = notation.known_counts(at, field);
        let stacking = field.shape.listed().map(|item| types.stacking(item, inner(&counts)));
        // However many blocks there are, the last may take more rows.
        let has_open_blocks = stacking == Some(Stacking::Blocks { is_open: true });
        let is_open = field.shape.is_open(&counts)
            || (has_open_blocks
                && !(is_last && notation.after(at).is_some_and(|it| it.line_ends() > 1)));
        return is_open.then_some(OpenList { field, separator: separator.as_deref() });
    };
    types[*id].notations.iter().find_map(|notation| {
        let last = notation.pieces.len().checked_sub(1)?;
        let at = if is_last { last } else { 0 };
        with_stack(|| open_list(types, notation, &types[*id].fields, at, is_last))
    })
}

/// `holders` are the fields of the notation that are, or hold, the two lists.
fn warning(
    types: &Types,
    has_blocks: bool,
    [first, second]: [&OpenList; 2],
    holders: [&Field; 2],
) -> Diagnostic {
    let (name, other) = (&first.field.name, &second.field.name);
    let item = first.field.shape.listed().map(|item| types.shape_name(item)).unwrap_or_default();
    let empty_line = if has_blocks { "" } else { "an empty line, `\\n\\n`, or with " };
    let message = format!("the lists `{name}` and `{other}` can part a text in more than one way");
    Diagnostic::warning("ambiguous-lists", message)
        .label(holders[0].span, "this takes as many items as it can")
        .label(holders[1].span, "and leaves this only the rest")
        .help(format!(
            "give `{name}` its length, as in `{name}: [{item}; n]` where `n` is an earlier field; \
             or part the two with {empty_line}a mark that no item holds"
        ))
}

impl Alphabet {
    fn of(types: &Types, shape: &Shape) -> Self {
        let mut alphabet = Self::default();
        alphabet.add(types, shape);
        alphabet
    }

    fn add(&mut self, types: &Types, shape: &Shape) {
        if !self.seen.insert(shape.clone()) {
            return;
        }
        if let Some((low, high)) = range_of(shape) {
            let (least, greatest) = self.numbers.unwrap_or((low, high));
            self.numbers = Some((least.min(low), greatest.max(high)));
        }
        self.has_text |= *shape == Shape::Text;
        if let Some(item) = shape.listed() {
            with_stack(|| self.add(types, item));
        }
        if let Shape::Optional(inner) = shape {
            self.add(types, inner);
        }
        for (pieces, fields) in forms(types, shape) {
            for piece in pieces {
                match piece {
                    Piece::Literal(text) => _ = self.words.insert(text.to_lowercase()),
                    Piece::Field { index, separator, .. } => {
                        self.words.extend(separator.map(|it| it.trim().into()));
                        with_stack(|| self.add(types, &fields[index].shape));
                    }
                    _ => {}
                }
            }
        }
    }

    fn has_word(&self, word: &str) -> bool {
        let is_number = || {
            self.numbers.is_some_and(|(low, high)| {
                word.parse().is_ok_and(|number| (low..=high).contains(&number))
                    || (word == "-" && low < 0)
            })
        };
        word == "," || self.words.contains(&word.to_lowercase()) || is_number()
    }

    /// Whether some value of this shape is written with nothing else.
    fn reads(&mut self, types: &Types, shape: &Shape) -> bool {
        if let Some(known) = self.reads.get(shape) {
            return *known;
        }
        let reads = with_stack(|| match (shape, range_of(shape)) {
            _ if self.has_text => true,
            (_, Some((low, high))) => {
                self.numbers.is_some_and(|(least, greatest)| low <= greatest && least <= high)
                    || self
                        .words
                        .iter()
                        .any(|word| word.parse().is_ok_and(|it| (low..=high).contains(&it)))
            }
            (Shape::Text | Shape::Optional(_) | Shape::Set(_), _) => true,
            (Shape::List(item, length), _) => length.contains(0) || self.reads(types, item),
            _ => forms(types, shape).into_iter().any(|(pieces, fields)| {
                pieces.iter().all(|piece| match piece {
                    Piece::Literal(text) => self.has_word(text),
                    Piece::Field { index, .. } => self.reads(types, &fields[*index].shape),
                    _ => true,
                })
            }),
        });
        self.reads.insert(shape.clone(), reads);
        reads
    }
}

fn range_of(shape: &Shape) -> Option<(i64, i64)> {
    match shape {
        Shape::Int(bounds) => Some(bounds.ends()),
        Shape::Number(_) => Some((i64::MIN, i64::MAX)),
        _ => None,
    }
}

/// The ways to write a record, an enum or a `Bool`.
fn forms<'t>(types: &'t Types, shape: &Shape) -> Vec<(Vec<Piece>, &'t [Field])> {
    let word = |word: &str| (vec![Piece::Literal(word.into())], &[][..]);
    let each = |notations: &[Notation], fields: &'t [Field]| -> Vec<_> {
        notations.iter().map(|notation| (notation.pieces.clone(), fields)).collect()
    };
    match shape {
        Shape::Bool => vec![word("true"), word("false")],
        Shape::Record(id) => each(&types[*id].notations, &types[*id].fields),
        Shape::Enum(id) => (types[*id].variants.iter())
            .flat_map(|variant| match &variant.spellings[..] {
                [] => vec![word(&variant.name)],
                spellings => each(spellings, &variant.fields),
            })
            .collect(),
        _ => Vec::new(),
    }
}
