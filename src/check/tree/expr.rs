//! Typed expressions and patterns.
//!
//! Every part has exactly the type that its place needs: widening is a node of its own.

use super::{Builtin, CalledId, Effect, FunctionId, Node, Query, RowId, VarId};
use crate::number::{NumberFault, int};
use crate::source::Span;
use crate::types::{Format, Shape, Type, Value};

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// A literal, `none`, `[]`, a plain variant, or an overridden param's value.
    Constant(Value),
    Var(VarId),
    Now,
    Text(Vec<TextPart>),
    /// A list, or a set if that is its type.
    Items(Vec<Expr>),
    Entries(Vec<(Expr, Expr)>),
    /// A record or tuple: the fields given, by index, in written order. The others take their
    /// defaults, or else are `none`.
    Record(Vec<(usize, Expr)>),
    /// A variant's ordinal, and all of its fields, by index, in written order.
    Variant(usize, Vec<(usize, Expr)>),
    /// `[E for QUERY]`: a list, or a set if that is its type.
    Comprehension(Box<Query>, Box<Expr>),
    MapComprehension(Box<Query>, Box<Expr>, Box<Expr>),
    /// A range as a built-in's argument. Its type is a list of its ends' type. Only `clamp` takes
    /// one that is open, or of Numbers.
    Range(Range),

    /// An `Int` as a `Number`.
    ToNumber(Box<Expr>),
    /// A `T` as a `T?`.
    ToOptional(Box<Expr>),

    Negate(Box<Expr>),
    Not(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    /// Left to right. `a ^ b` is a chain of one link.
    Chain(Box<Expr>, Vec<Link>),
    /// Both sides have one type.
    Compare(Comparison, Box<Expr>, Box<Expr>),
    /// A member of a list or set, a key of a map, or a text in a text.
    In(Box<Expr>, Box<Expr>),
    /// The ends have the value's type.
    InRange(Box<Expr>, Range),
    Is(Box<Expr>, Box<Pattern>),
    /// `a ?? b ?? c`. All but the last are of type `T?`, and the last has the type of the whole:
    /// `T` or `T?`. An `Int?` may also stand where `T` is `Number`.
    Fallback(Vec<Expr>),
    /// Conditions with their values, and then the `else`.
    If(Vec<(Expr, Expr)>, Box<Expr>),
    Match(Box<Match<Expr>>),
    /// The effects of a function's block, which write only its own states, and then its value.
    Block(Vec<Effect>, Box<Expr>),
    /// A copy of a record with these fields changed, by index, in written order.
    With(Box<Expr>, Vec<(usize, Expr)>),
    /// The values of a pattern's `names`, as a tuple. It is an error if the value does not fit;
    /// with `must_fit` the script does not compile if it might not.
    Unpack {
        value: Box<Expr>,
        pattern: Box<Pattern>,
        must_fit: bool,
    },
    /// Its type is whatever its place needs.
    Reject(Box<Expr>),

    Field(Box<Expr>, usize),
    /// A list's item, a map's value, a text's character, or by a pair a grid's cell. A lookup.
    Index(Box<Expr>, Box<Expr>),
    /// As the index of a list in a written place: that of its first item, or of its last.
    End {
        last: bool,
    },
    Slice(Box<Expr>, Range),
    /// `previous(x)` is -1 and `next(x)` is 1. A lookup.
    Neighbour(VarId, i64),
    /// `text as T`. A lookup.
    Read(Box<Expr>, Shape),
    /// The left side of `?.`, as a `T`. If it has type `T?` and is `none`, that counts as a lookup
    /// that found nothing. It stands only on the chain of a `Catch`, or of a written place.
    Present(Box<Expr>),
    /// The chain's value as a `T?`: `none` if a lookup on the chain finds nothing.
    ///
    /// The chain runs through the first operand of `Field`, `Index`, `Slice`, `Read`, `Present` and
    /// a date's part, and ends at any other node; if that one is a lookup, it is caught too.
    Catch(Box<Expr>),

    /// With the arguments in the parameters' order.
    Call(FunctionId, Vec<Expr>),
    Builtin(Builtin, Vec<Expr>),
    /// A run of another script: the whole body of a function whose parameters are its inputs.
    Run(CalledId),
    /// Stands in after an error. A checked script has none.
    Invalid,
}

#[derive(Clone, Debug)]
pub enum TextPart {
    Literal(String),
    Hole(Expr, Format),
}

/// One step of a chain: what stands so far, `operator`, `operand`.
///
/// On numbers either side may be an `Int` or a `Number`, with no `ToNumber` round it, and so
/// may each item of two tuples. On collections the operand is a list or set of exactly the left
/// side's items, members or keys.
#[derive(Clone, Debug)]
pub struct Link {
    pub operator: Arithmetic,
    pub operand: Expr,
    /// Of the chain up to and including this link.
    pub ty: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    Power,
}

impl Arithmetic {
    /// `/` never has Ints to work on.
    pub fn on_ints(self, a: i64, b: i64) -> Result<i64, NumberFault> {
        match self {
            Arithmetic::Add => a.checked_add(b).ok_or(NumberFault::Overflow),
            Arithmetic::Subtract => a.checked_sub(b).ok_or(NumberFault::Overflow),
            Arithmetic::Multiply => a.checked_mul(b).ok_or(NumberFault::Overflow),
            Arithmetic::FloorDivide | Arithmetic::Divide => int::floor_divide(a, b),
            Arithmetic::Remainder => int::remainder(a, b),
            Arithmetic::Power => int::power(a, b),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Debug)]
pub struct Range {
    pub low: Option<Box<Expr>>,
    pub high: Option<Box<Expr>>,
    pub excludes_high: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Match<Body> {
    pub subjects: Vec<Expr>,
    pub rows: Vec<Row<Body>>,
    /// Where a gap is reported: the table's name, or the `match` header.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Row<Body> {
    pub id: RowId,
    pub patterns: Vec<Pattern>,
    pub guard: Option<Expr>,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub struct Pattern {
    pub kind: PatternKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum PatternKind {
    Anything,
    Bind(VarId),
    /// A literal or a param, of the subject's type, with its value where the checker knows it.
    Equal(Expr, Option<Value>),
    /// The ends are Ints or Numbers, as the subject is.
    Range {
        low: Option<Value>,
        high: Option<Value>,
        excludes_high: bool,
    },
    /// An ordinal, and a pattern for each field.
    Variant(usize, Vec<Pattern>),
    /// Written `some(p)`, or implied by a pattern for `T` on a `T?`.
    Some(Box<Pattern>),
    None,
    /// With `open`, more items may follow.
    List {
        items: Vec<Pattern>,
        open: bool,
    },
    /// A pattern for each item.
    Tuple(Vec<Pattern>),
    /// Each alternative binds the same `Var`s.
    Either(Vec<Pattern>),
}

impl Expr {
    /// Whether this indexes a text, whose characters are no places.
    pub fn is_character(&self) -> bool {
        let ExprKind::Index(base, index) = &self.kind else { return false };
        match &base.ty {
            Type::List(row) => **row == Type::Text && index.ty.is_tuple(),
            other => *other == Type::Text,
        }
    }
}

impl Pattern {
    /// The names that it binds, each once, in the order in which they were declared.
    pub fn names(&self) -> Vec<VarId> {
        let mut names = std::collections::BTreeSet::new();
        Node::Pattern(self).walk(&mut |node| {
            if let Node::Pattern(Pattern { kind: PatternKind::Bind(var), .. }) = node {
                names.insert(*var);
            }
        });
        names.into_iter().collect()
    }
}
