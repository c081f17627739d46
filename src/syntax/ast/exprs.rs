//! Expressions and texts.

use super::{Name, Pattern, Query, Row, Type};
use crate::source::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// The digits as written, without `_` and without a sign: `12`, `1.5`, `1e12`, `2.5E-3`.
    Number(String),
    Bool(bool),
    None,
    Text(Vec<TextPart>),
    /// Also `now`, a bare variant, or an enum's name.
    Name(Name),
    /// `(inner)`.
    Brackets(Box<Expr>),
    List(Vec<Expr>),
    /// Never empty: `[]` is a `List`.
    Map(Vec<(Expr, Expr)>),
    /// `(team: t, points: 3)`.
    Record(Vec<(Name, Expr)>),
    /// `(a, b)`: two or more.
    Tuple(Vec<Expr>),
    /// `base with (hp: 3, armor: 1)`. `fields` is never empty.
    With {
        base: Box<Expr>,
        fields: Vec<(Name, Expr)>,
    },
    /// `[item for QUERY]` or `[key: item for QUERY]`, also as a call's only argument.
    Comprehension(Box<Comprehension>),
    Call(Box<Call>),
    /// `base.name`, or `base?.name` if `optional`. `Prize.Star` is one too.
    Field {
        base: Box<Expr>,
        name: Name,
        optional: bool,
    },
    /// A slice if `index` is a `Range`.
    Index {
        base: Box<Expr>,
        index: Box<Expr>,
    },
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Power {
        base: Box<Expr>,
        exponent: Box<Expr>,
    },
    As {
        value: Box<Expr>,
        ty: Box<Type>,
    },
    /// A run of `+ -`, or a run of `* / // %`, grouped to the left. `rest` is never empty.
    Arithmetic {
        first: Box<Expr>,
        rest: Vec<Operation>,
    },
    Range(Box<Range>),
    /// `a ?? b ?? c`: two or more.
    Coalesce(Vec<Expr>),
    Compare {
        left: Box<Expr>,
        op: CompareOp,
        op_span: Span,
        right: Box<Expr>,
    },
    /// `item in collection`, or `not in` if `negated`.
    In {
        item: Box<Expr>,
        negated: bool,
        collection: Box<Expr>,
    },
    Is {
        value: Box<Expr>,
        pattern: Box<Pattern>,
    },
    /// Two or more.
    And(Vec<Expr>),
    /// Two or more.
    Or(Vec<Expr>),
    /// `if a then b else if c then d else e`. `branches` is never empty.
    If {
        branches: Vec<(Expr, Expr)>,
        otherwise: Box<Expr>,
    },
    Match {
        subjects: Vec<Expr>,
        rows: Vec<Row<Expr>>,
    },
    Reject(Box<Expr>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Operation {
    pub op: ArithmeticOp,
    pub op_span: Span,
    pub operand: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArithmeticOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
}

impl ArithmeticOp {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::FloorDivide => "//",
            Self::Remainder => "%",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CompareOp {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl CompareOp {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
        }
    }
}

/// `start..end`, or `start..<end` if `exclusive`. It has at least one end, and `..<` has its end.
#[derive(Clone, Debug, PartialEq)]
pub struct Range {
    pub start: Option<Expr>,
    pub end: Option<Expr>,
    pub exclusive: bool,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Comprehension {
    pub key: Option<Expr>,
    pub item: Expr,
    pub query: Query,
}

/// A function, table, action, record or variant, applied. Only a name can be called.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// The `Event` of `Event.Hit(3)`. The parser cannot tell that from a method call, `xs.len()`.
    pub qualifier: Option<Name>,
    pub name: Name,
    pub arguments: Vec<Argument>,
    pub span: Span,
}

/// The parser lets named and unnamed arguments come in any order.
#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub name: Option<Name>,
    pub value: Expr,
}

// Texts

#[derive(Clone, Debug, PartialEq)]
pub enum TextPart {
    /// With its escapes resolved. Never empty, and never beside another `Literal`.
    Literal(String),
    /// `span` includes the braces.
    Hole { value: Expr, format: Option<Format>, span: Span },
}

/// What follows the `:` of a hole: `02`, `<9`, `>9`, `.2`, or padding and places, as in `>9.2`.
/// For a list it is what parts the items.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Format {
    pub separator: Option<String>,
    pub padding: Option<(Padding, u32)>,
    pub places: Option<u32>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Padding {
    /// `02`.
    Zeros,
    /// `<9`: the value, then spaces.
    AlignLeft,
    /// `>9`: spaces, then the value.
    AlignRight,
}

/// A record's notation or a variant's spelling. `span` includes the quotes.
#[derive(Clone, Debug, PartialEq)]
pub struct Notation {
    pub parts: Vec<NotationPart>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum NotationPart {
    /// With its escapes resolved. Never empty, and never beside another `Literal`.
    Literal(String),
    /// `span` includes the braces.
    Hole { field: Name, format: Option<Format>, span: Span },
}

/// A text with no holes and its escapes resolved. `span` includes the quotes.
#[derive(Clone, Debug, PartialEq)]
pub struct PlainText {
    pub text: String,
    pub span: Span,
}
