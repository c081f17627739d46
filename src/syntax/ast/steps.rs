//! What runs from top to bottom: stages, rules, their effects and their queries.

use super::{
    ArithmeticOp, Assertion, Broken, Call, Doc, Expr, Name, Parameter, Pattern, Row, Type,
};
use crate::source::Span;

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

impl Step {
    /// Its keyword and the name that it declares, which for a chain of rules is the first's.
    pub fn name(&self) -> Option<(&'static str, &Name)> {
        match &self.kind {
            StepKind::Let(line) => Some(("let", &line.name)),
            StepKind::State(line) => Some(("state", &line.name)),
            StepKind::Rules(rules) => rules.first().map(|rule| ("rule", &rule.name)),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Let {
    pub doc: Doc,
    /// Where there is a pattern, this is its text, which names the whole value.
    pub name: Name,
    pub pattern: Option<Box<Pattern>>,
    pub ty: Option<Type>,
    pub value: Expr,
    pub span: Span,
}

impl Let {
    /// The names that it declares.
    pub fn names(&self) -> Vec<&Name> {
        self.pattern.as_deref().map_or_else(|| vec![&self.name], Pattern::names)
    }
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
    pub anchor: Option<Anchor>,
    pub timing: Option<Timing>,
    pub when: Option<Expr>,
    /// `by PLAYER`, which only a `choose` or `ask` has.
    pub player: Option<Expr>,
    pub selection: Option<Selection>,
    /// Never beside a selection.
    pub ask: Option<Box<Ask>>,
    pub body: Block,
    /// From `rule` to `}`.
    pub span: Span,
}

/// `before RULE` or `after RULE`: where a variant's new rule stands in its base.
#[derive(Clone, Debug, PartialEq)]
pub struct Anchor {
    pub is_before: bool,
    pub rule: Name,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Timing {
    At(Expr),
    Every(Expr),
    On(Pattern),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    pub mode: SelectionMode,
    /// The word `each`, `pick` or `choose`.
    pub keyword: Span,
    pub query: Query,
}

/// `ask NAME: TYPE where COND`
#[derive(Clone, Debug, PartialEq)]
pub struct Ask {
    pub asked: Parameter,
    pub condition: Option<Expr>,
    /// What follows the keyword.
    pub span: Span,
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
    While {
        condition: Expr,
        body: Block,
    },
    /// Only in a `fn`.
    State(Box<State>),
    Call(Call),
    Match {
        subjects: Vec<Expr>,
        rows: Vec<Row<Block>>,
    },
    Remove(Expr),
    After {
        delay: Expr,
        key: Option<Expr>,
        body: Block,
    },
    Cancel(Expr),
    Emit(Expr),
    /// `emit(…)` or `cancel(…)`: a call if the script has such an action, and else that effect.
    CallOr(Call, Box<EffectKind>),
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
    /// What takes the key apart, and the item. As in a `Let`, the name is then the pattern's text.
    pub key_pattern: Option<Pattern>,
    pub item_pattern: Option<Pattern>,
    pub collection: Expr,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OrderKey {
    pub value: Expr,
    pub descending: bool,
}
