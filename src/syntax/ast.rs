//! The syntax tree: a script as it was written, with no name resolved.
//!
//! Spans are exact: they start and end on a token. A run that may be any length (`a + b + …`,
//! `else if`, `else rule`, `??`, `p | q`) is a flat list, so the depth of a tree is bounded by a
//! small multiple of `MAX_NESTING` and a pass may recurse on it.

use crate::source::Span;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct File {
    pub decls: Vec<Decl>,
}

/// An identifier, in NFC. `_` is one too, where it stands for a query's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// The comment lines right above something, without their `#`, joined by `\n`.
pub type Doc = Option<String>;

// Declarations

#[derive(Clone, Debug, PartialEq)]
pub struct Decl {
    pub kind: DeclKind,
    /// `None` for a `Step`, whose own parts hold their docs.
    pub doc: Doc,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DeclKind {
    Use(PlainText),
    Type(TypeAlias),
    Enum(Enum),
    Record(Record),
    Param(Param),
    Input(Input),
    Table(Table),
    Fn(Function),
    Action(Action),
    /// What runs from top to bottom. It is never `StepKind::Broken` at the top level.
    Step(Step),
    /// The parser does not check that there is one, or that it is last.
    Result(Expr),
    Test(Test),
    Invariant(Assertion),
    Ensure(Assertion),
    Sample(Vec<SampleStep>),
    Goal(Goal),
    Broken(Broken),
}

/// Something that did not parse. Its error is reported, and what it might have declared should
/// cause no other.
#[derive(Clone, Debug, PartialEq)]
pub struct Broken {
    /// The word that starts it, like `"fn"` or `"result"`, or the one that was probably meant.
    pub keyword: Option<&'static str>,
    pub name: Option<Name>,
    /// Every identifier in it, once: the variants of a broken `enum` are among them.
    pub words: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TypeAlias {
    pub name: Name,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Enum {
    pub name: Name,
    pub variants: Vec<Variant>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    pub doc: Doc,
    pub name: Name,
    pub fields: Vec<Field>,
    pub spellings: Vec<Notation>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub name: Name,
    pub notation: Option<Notation>,
    pub members: Vec<Member>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Member {
    Field(Field),
    State(State),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub doc: Doc,
    pub name: Name,
    pub ty: Type,
    pub default: Option<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    pub name: Name,
    pub ty: Option<Type>,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    pub name: Name,
    pub ty: Type,
    pub default: Option<Expr>,
}

/// `name: Type`, in a signature or an unnamed record's type.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: Name,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub returns: Option<Type>,
    pub rows: Vec<Row<Expr>>,
}

/// `PATTERN, … [if GUARD] => BODY`. The parser does not count the patterns.
#[derive(Clone, Debug, PartialEq)]
pub struct Row<Body> {
    pub patterns: Vec<Pattern>,
    pub guard: Option<Expr>,
    pub body: Body,
    pub span: Span,
}

/// `fn f(…) = VALUE`, or `fn f(…) { LETS; VALUE }`.
#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub returns: Option<Type>,
    pub lets: Vec<Let>,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub body: Block,
}

/// The `COND [else MESSAGE]` of a `require`, `invariant` or `ensure`.
#[derive(Clone, Debug, PartialEq)]
pub struct Assertion {
    pub condition: Expr,
    pub message: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SampleStep {
    Let(Let),
    Set { input: Name, value: Expr },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Goal {
    /// `maximize`, not `minimize`.
    pub maximize: bool,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Test {
    pub name: PlainText,
    pub inputs: Vec<Json>,
    /// `with crit = 2, seed = 7`.
    pub settings: Vec<(Name, Json)>,
    pub expectation: Expectation,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expectation {
    /// `within` is a JSON number.
    Value { value: Json, within: Option<Json> },
    /// `error`, or `error "words"`.
    Error { words: Option<PlainText>, span: Span },
}

/// One valid JSON value. Comments and trailing commas are blanked with spaces, so byte `n` of
/// `text` is byte `span.start + n` of the file.
#[derive(Clone, Debug, PartialEq)]
pub struct Json {
    pub text: String,
    pub span: Span,
}

// Steps: what runs from top to bottom, in the file or in a stage

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub kind: StepKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StepKind {
    Let(Let),
    State(State),
    Require(Assertion),
    Stage(Stage),
    /// A rule and its `else rule`s. Never empty.
    Rules(Vec<Rule>),
    Broken(Broken),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Let {
    pub doc: Doc,
    pub name: Name,
    pub ty: Option<Type>,
    pub value: Expr,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub doc: Doc,
    pub name: Name,
    pub ty: Option<Type>,
    pub value: Expr,
    /// Any expression; the checker wants a range.
    pub clamp: Option<Expr>,
    pub default: Option<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stage {
    pub doc: Doc,
    pub kind: StageKind,
    /// From the keyword to the last token before `{`.
    pub header: Span,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StageKind {
    Each(Query),
    /// Any expression; the checker wants a range.
    Timeline(Expr),
    Repeat,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub doc: Doc,
    pub name: Name,
    pub timing: Option<Timing>,
    pub when: Option<Expr>,
    pub selection: Option<Selection>,
    pub body: Block,
    /// From `rule` to `}`.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Timing {
    At(Expr),
    Every(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    pub mode: SelectionMode,
    /// The word `each`, `pick` or `choose`.
    pub keyword: Span,
    pub query: Query,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SelectionMode {
    Each,
    Pick,
    Choose,
}

// Effects

/// `{ effects }`, or the single effect of a `match` row.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub effects: Vec<Effect>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    pub kind: EffectKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum EffectKind {
    /// `place = value`, or `place += value` with `op`. `place` may be any postfix expression.
    Assign {
        place: Expr,
        op: Option<ArithmeticOp>,
        op_span: Span,
        value: Expr,
    },
    Let(Let),
    /// `if … else if … else …`. `branches` is never empty.
    If {
        branches: Vec<(Expr, Block)>,
        otherwise: Option<Block>,
    },
    Each {
        query: Query,
        body: Block,
    },
    Call(Call),
    Match {
        subjects: Vec<Expr>,
        rows: Vec<Row<Block>>,
    },
    Remove(Expr),
    After {
        delay: Expr,
        body: Block,
    },
    Skip,
    Stop,
    Finish,
    Reject(Expr),
}

// Queries

#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    /// In written order. The first is a `Source`.
    pub clauses: Vec<Clause>,
    pub order: Vec<OrderKey>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Clause {
    Source(Source),
    Where(Expr),
    Let(Let),
    At(Expr),
}

/// `item in collection`, or `key, item in collection` for an index or a map's key.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub key: Option<Name>,
    pub item: Name,
    pub collection: Expr,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OrderKey {
    pub value: Expr,
    pub descending: bool,
}

// Expressions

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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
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

// Patterns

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
}
