//! Notations and spellings: each must say how to read one whole value.

use rustc_hash::FxHashMap;

use crate::check::checker::{Checker, listed};
use crate::check::index::Symbol;
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{self, NotationPart};
use crate::types::{EnumId, Field, Notation, Piece, Shape, Type};

/// What a spelling looks like to a reader, whatever its fields are called.
#[derive(PartialEq, Eq, Hash)]
enum Look<'t> {
    Literal(&'t str),
    Spaces,
    LineEnds(usize),
    Field(&'t Shape, Option<usize>, Option<&'t str>),
}

impl<'a> Checker<'a> {
    /// The fields of a record or a variant.
    pub fn declared_fields(&self, owner: Symbol) -> &[Field] {
        match owner {
            Symbol::Record(id) => &self.script.types[id].fields,
            Symbol::Variant(id, ordinal) => &self.script.types[id].variants[ordinal].fields,
            _ => &[],
        }
    }

    pub fn notation(
        &mut self,
        written: &'a ast::Notation,
        field: impl Fn(usize) -> Symbol,
        owner: Symbol,
    ) -> Notation {
        let count = self.declared_fields(owner).len();
        let mut holes: Vec<Option<Span>> = vec![None; count];
        let (mut notation, mut understood) = (Notation { pieces: Vec::new() }, true);
        for part in &written.parts {
            let (name, format, span) = match part {
                NotationPart::Literal(text) => {
                    notation.push_text(text);
                    continue;
                }
                NotationPart::Hole { field, format, span } => (field, format, *span),
            };
            let Some(index) =
                self.declared_fields(owner).iter().position(|field| field.name == name.text)
            else {
                let owner = format!("`{}`", self.name_of(owner));
                self.unknown_part(
                    "unknown-field",
                    &owner,
                    "field",
                    name,
                    (0..count).map(&field).collect(),
                );
                understood = false;
                continue;
            };
            self.mention(name.span, field(index));
            if let Some(earlier) = holes[index].replace(span) {
                self.report(
                    Diagnostic::error(
                        "repeated-field",
                        format!("`{}` is in the notation twice", name.text),
                    )
                    .label(span, "read again here")
                    .label(earlier, "first read here")
                    .help("give the second a field of its own"),
                );
            }
            let declared = self.declared_fields(owner)[index].clone();
            let digits = self.check_hole(&declared, format.as_ref(), span);
            let separator = format.as_ref().and_then(|format| format.separator.clone());
            notation.pieces.push(Piece::Field { index, digits, separator });
        }
        if understood {
            self.check_all_read(owner, &holes, written.span);
        }
        notation
    }

    /// Checks that a field can be read where it stands, and gives the digits that it takes.
    fn check_hole(
        &mut self,
        field: &Field,
        format: Option<&ast::Format>,
        span: Span,
    ) -> Option<usize> {
        if field.is_state {
            self.report(
                Diagnostic::error(
                    "state-in-notation",
                    format!("`{}` is a `state` field, which is never read", field.name),
                )
                .label(span, "")
                .help("read a plain field, and start the state from it"),
            );
            return None;
        }
        let ty = field.shape.ty();
        self.check_readable(&ty, span);
        let format = format?;
        match (format.padding, format.places, ty.present()) {
            (_, _, Type::List(_) | Type::Set(_) | Type::Unknown) if format.separator.is_some() => {}
            _ if format.separator.is_some() => self.report_no_list(&ty, format.span),
            (
                Some((ast::Padding::Zeros, digits)),
                None,
                Type::Int | Type::Number | Type::Unknown,
            ) => {
                return Some(digits as usize);
            }
            _ => self.report(
                Diagnostic::error(
                    "bad-format",
                    "a notation can only say how many whole digits a number has",
                )
                .label(format.span, "")
                .help(format!("write `{{{}}}`, or for a number `{{{0}:02}}`", field.name)),
            ),
        }
        None
    }

    /// For a hole with a separator.
    pub fn report_no_list(&mut self, ty: &Type, format: Span) {
        let message = format!("this format parts the items of a list, and not {}", self.a(ty));
        let help = "write the mark outside the braces; a number's formats are like `02`";
        self.report(Diagnostic::error("bad-format", message).label(format, "").help(help));
    }

    /// Checks that a value of this type can be read from text.
    pub fn check_readable(&mut self, ty: &Type, span: Span) {
        let help = match ty {
            Type::List(inner) | Type::Set(inner) | Type::Optional(inner) => {
                return self.check_readable(inner, span);
            }
            Type::Record(id) if !self.has_notation(Symbol::Record(*id)) => {
                let record = &self.script.types[*id];
                let plain = record.fields.iter().filter(|field| !field.is_state).take(4);
                let holes: Vec<String> = plain.map(|field| format!("{{{}}}", field.name)).collect();
                format!(
                    "give it a notation, as in `record {} \"{}\" {{ ... }}`",
                    record.name,
                    holes.join(":")
                )
            }
            Type::Map(..) => {
                "read a list of records that have a notation, and make the map from them".into()
            }
            _ if ty.is_tuple() => "read a list with a length, like `[Int; 2]`, whose items a pattern like `[a, b]` can name".into(),
Type::Unnamed(_) => "declare a `record` with a notation".into(),
            _ => return,
        };
        let message = format!("{} cannot be read from text", self.a(ty));
        self.report(
            Diagnostic::error("no-notation", message).label(span, "it has no notation").help(help),
        );
    }

    fn check_all_read(&mut self, owner: Symbol, holes: &[Option<Span>], span: Span) {
        let is_needed = |field: &Field| {
            !field.is_state
                && !field.has_default
                && !matches!(field.shape, Shape::Optional(_) | Shape::Unknown)
        };
        let fields = self.declared_fields(owner).iter().zip(holes);
        let missing: Vec<&str> = fields
            .filter(|(field, hole)| hole.is_none() && is_needed(field))
            .map(|(field, _)| &*field.name)
            .collect();
        if let Some(first) = missing.first() {
            let otherwise = if matches!(owner, Symbol::Record(_)) {
                ", or give the field a default"
            } else {
                ""
            };
            let error = Diagnostic::error(
                "missing-field",
                format!("the notation leaves out {}", listed(missing.clone())),
            )
            .label(span, "")
            .help(format!("add `{{{first}}}`{otherwise}"));
            self.report(error);
        }
    }

    pub fn check_spellings_differ(&mut self, id: EnumId, definition: &ast::Enum) {
        let mut seen: FxHashMap<Vec<Look<'_>>, Span> = FxHashMap::default();
        for (variant, written) in self.script.types[id].variants.iter().zip(&definition.variants) {
            let mut looks: Vec<(Vec<Look<'_>>, Span)> = Vec::new();
            for (spelling, written) in variant.spellings.iter().zip(&written.spellings) {
                let look = spelling.pieces.iter().map(|piece| match piece {
                    Piece::Literal(text) => Look::Literal(text),
                    Piece::Spaces(_) => Look::Spaces,
                    Piece::LineEnds { count, .. } => Look::LineEnds(*count),
                    Piece::Field { index, digits, separator } => {
                        Look::Field(&variant.fields[*index].shape, *digits, separator.as_deref())
                    }
                });
                looks.push((look.collect(), written.span));
            }
            // A second variant of the same name has been reported as such.
            let is_first = self.variants[variant.name.as_str()].iter().any(|&(owner, at)| {
                owner == id && definition.variants[at].name.span == variant.span
            });
            if looks.is_empty() && variant.fields.is_empty() && is_first {
                looks.push((vec![Look::Literal(&variant.name)], variant.span));
            }
            for (look, span) in looks {
                if let Some(earlier) = seen.insert(look, span) {
                    self.diagnostics.push(
                        Diagnostic::error("duplicate-spelling", "this spelling is already taken")
                            .label(span, "a reader could never reach this")
                            .label(earlier, "it reads as this one")
                            .help("give each variant spellings of its own"),
                    );
                }
            }
        }
    }
}
