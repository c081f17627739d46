//! Declarations and checks.

use super::{Block, Doc, Effect, Expr, Let, Name, Notation, Pattern, PlainText, State, Step, Type};
use crate::source::Span;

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
    /// `use "duel.rules" as duel`: a whole script as a function.
    UseAs(PlainText, Name),
    Extends(PlainText),
    /// What it holds has a `name` or a `role`.
    Override(Box<Decl>),
    /// The name of a rule.
    Without(Name),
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
    View(View),
    Broken(Broken),
}

impl Decl {
    /// Its keyword and the name that it declares, which for a chain of rules is the first's.
    pub fn name(&self) -> Option<(&'static str, &Name)> {
        Some(match &self.kind {
            DeclKind::Type(alias) => ("type", &alias.name),
            DeclKind::Enum(definition) => ("enum", &definition.name),
            DeclKind::Record(definition) => ("record", &definition.name),
            DeclKind::Param(param) => ("param", &param.name),
            DeclKind::Input(input) => ("input", &input.name),
            DeclKind::Table(table) => ("table", &table.name),
            DeclKind::Fn(function) => ("fn", &function.name),
            DeclKind::Action(action) => ("action", &action.name),
            DeclKind::UseAs(_, name) => ("use", name),
            DeclKind::Step(step) => return step.name(),
            _ => return None,
        })
    }

    /// What it is, if it is something that a script has one of.
    pub fn role(&self) -> Option<&'static str> {
        Some(match self.kind {
            DeclKind::Result(_) => "result",
            DeclKind::Goal(_) => "goal",
            DeclKind::View(_) => "view",
            DeclKind::Sample(_) => "sample",
            _ => return None,
        })
    }

    /// Whether it is of a kind that `use` passes on.
    pub fn is_shared(&self) -> bool {
        matches!(
            self.name(),
            Some(("type" | "enum" | "record" | "param" | "table" | "fn" | "use", _))
        )
    }

    /// The path of the file of data that it reads.
    pub fn data_path(&self) -> Option<&PlainText> {
        match &self.kind {
            DeclKind::Param(Param { value: ParamValue::File(path), .. }) => Some(path),
            DeclKind::Override(new) => new.data_path(),
            _ => None,
        }
    }

    /// The path of the script that it reads.
    pub fn path(&self) -> Option<&PlainText> {
        match &self.kind {
            DeclKind::Use(path) | DeclKind::UseAs(path, _) | DeclKind::Extends(path) => Some(path),
            DeclKind::Override(new) => new.path(),
            _ => None,
        }
    }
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
    pub notations: Vec<Notation>,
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
    pub value: ParamValue,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ParamValue {
    Expr(Expr),
    /// `from "weapons.csv"`. The param has a type.
    File(PlainText),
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

/// `fn f(…) = VALUE`, or `fn f(…) { EFFECTS; VALUE }`.
#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub returns: Option<Type>,
    pub effects: Vec<Effect>,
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
    pub expected: bool,
    pub value: Expr,
    /// What `expected -cost` or `expected (x)` means in a script that has its own `expected`.
    pub with_own_name: Option<Box<Expr>>,
    /// `for PLAYER`.
    pub player: Option<Expr>,
}

/// `view = VALUE`, or `view(me: Player) = VALUE`.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    pub viewer: Option<Parameter>,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Test {
    pub name: PlainText,
    pub inputs: Vec<Json>,
    /// `with crit = 2, seed = 7`.
    pub settings: Vec<(Name, Json)>,
    /// `playing [4, 1]`: a JSON array.
    pub moves: Option<Json>,
    pub expectation: Expectation,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expectation {
    /// `within` is a JSON number.
    Value { value: Json, within: Option<Json> },
    /// `mean 0.6 within 0.01`: JSON numbers.
    Mean { value: Json, within: Option<Json> },
    /// `error`, or `error "words"`.
    Error { words: Option<PlainText>, span: Span },
}

/// One valid JSON value. Comments and trailing commas are blanked with spaces, so byte `n` of
/// `text` is byte `span.start + n` of the file.
#[derive(Clone, Debug, PartialEq)]
pub struct Json {
    pub text: String,
    pub span: Span,
    /// For `@"season.csv"`, which stands in place of a value: the path. The text is then empty.
    pub file: Option<String>,
}
