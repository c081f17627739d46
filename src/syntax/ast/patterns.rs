//! Patterns and types.

use super::{Expr, Name, Parameter, Range};
use crate::source::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    pub kind: PatternKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PatternKind {
    /// `_`.
    Wildcard,
    /// A `Number`, a `Negate` of one, a `Bool`, or a `Text` with no holes.
    Literal(Expr),
    None,
    /// `some(p)`.
    Some(Box<Pattern>),
    /// A param, a bare variant, or a new name.
    Name(Name),
    /// Each end is a literal, a `Name` or a `Negate` of one.
    Range(Box<Range>),
    /// `Prize.Star`, `Hit(d)`, `Event.Hit(damage: d)`: it has a qualifier, fields or both.
    Variant {
        qualifier: Option<Name>,
        name: Name,
        fields: Option<Vec<FieldPattern>>,
    },
    /// `[p, q]`, or `[p, ..]` if `open`.
    List {
        items: Vec<Pattern>,
        open: bool,
    },
    /// `p | q`: two or more.
    Or(Vec<Pattern>),
    /// `(p, q)`: two or more.
    Tuple(Vec<Pattern>),
}

impl Pattern {
    /// Its bare names, in written order. Each alternative has the same, so only the first is read.
    pub fn names(&self) -> Vec<&Name> {
        match &self.kind {
            PatternKind::Name(name) => vec![name],
            PatternKind::Some(inner) => inner.names(),
            PatternKind::Or(choices) => choices[0].names(),
            PatternKind::List { items, .. } | PatternKind::Tuple(items) => {
                items.iter().flat_map(Pattern::names).collect()
            }
            PatternKind::Variant { fields, .. } => {
                fields.iter().flatten().flat_map(|field| field.pattern.names()).collect()
            }
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct FieldPattern {
    pub name: Option<Name>,
    pub pattern: Pattern,
}

// Types

/// Brackets round a type, as in `(0..10)?`, leave no node.
#[derive(Clone, Debug, PartialEq)]
pub struct Type {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TypeKind {
    /// `Int`, `Unit`, `Set<T>`, `Map<K, V>`. The parser knows no type's name.
    Named { name: Name, arguments: Vec<Type> },
    /// `0..10`. The ends are any expressions.
    Bounded(Box<Range>),
    /// `[T]`, or `[T; LENGTH]` where the length is an expression or a `Range` one.
    List { item: Box<Type>, length: Option<Box<Expr>> },
    /// `T?`. `T??` gives one node.
    Optional(Box<Type>),
    /// `(team: Text, points: Int)`.
    Record(Vec<Parameter>),
    /// `(Int, Text)`: two or more.
    Tuple(Vec<Type>),
}
