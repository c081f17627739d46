//! Typed stages, rules, queries and effects.

use super::{ActionId, Arithmetic, Claim, Expr, ExprKind, Match, Pattern, Range, RuleId, VarId};
use crate::source::Span;
use crate::types::{EnumId, Value};

#[derive(Clone, Debug)]
pub enum Step {
    Let(VarId, Expr),
    State(Box<State>),
    Require(Claim),
    /// A rule and the `else rule`s after it.
    Rules(Vec<Rule>),
    Each(Query, Vec<Step>),
    /// The range has a low end.
    Timeline(Range, Vec<Step>),
    /// The span is the keyword's.
    Repeat(Span, Vec<Step>),
}

impl Step {
    /// The name that it declares, if it is a `let` or `state`.
    pub fn name(&self) -> Option<VarId> {
        match self {
            Step::Let(var, _) => Some(*var),
            Step::State(state) => Some(state.var),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct State {
    pub var: VarId,
    pub value: Expr,
    /// Its ends have the state's type.
    pub clamp: Option<Range>,
    /// What a map's missing key reads as. It is worked out once, with the state.
    pub default: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub id: RuleId,
    pub timing: Option<Timing>,
    pub when: Option<Expr>,
    /// Who makes this rule's choice. It is worked out after `when`, and sees no name of the query.
    pub player: Option<Expr>,
    pub query: Option<(Mode, Query)>,
    pub body: Vec<Effect>,
}

#[derive(Clone, Debug)]
pub enum Timing {
    At(Expr),
    Every(Expr),
    /// The rule is a *handler*: it is tried for each event that it hears, and not where it stands.
    On(Trigger),
}

#[derive(Clone, Debug)]
pub struct Trigger {
    /// Holds the event. Its type is an enum.
    pub event: VarId,
    pub pattern: Pattern,
}

impl Rule {
    /// Whether it waits for a move.
    pub fn pauses(&self) -> bool {
        matches!(self.query, Some((Mode::Choose | Mode::Ask, _)))
    }

    /// Whether it asks for a value that may be any of too many to try each.
    pub fn is_open_ask(&self) -> bool {
        let Some((Mode::Ask, query)) = &self.query else { return false };
        query.sources().any(|source| {
            matches!(&source.over, Over::Collection(Expr { kind: ExprKind::Constant(Value::List(all)), .. }) if all.is_empty())
        })
    }

    pub fn trigger(&self) -> Option<&Trigger> {
        match &self.timing {
            Some(Timing::On(trigger)) => Some(trigger),
            _ => None,
        }
    }
}

impl Step {
    /// Whether it is a chain of `on` rules. A chain never mixes them with others.
    pub fn is_handler(&self) -> bool {
        matches!(self, Step::Rules(chain) if chain.iter().any(|rule| rule.trigger().is_some()))
    }
}

/// The name of an `after` block.
#[derive(Clone, Debug)]
pub struct Timer {
    pub key: Expr,
    /// The `VarKind::Timers` for keys of its type.
    pub table: VarId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Each,
    Pick,
    Choose,
    /// Its query has one source, a constant list of every value of the asked type. That is empty
    /// where there are too many to list.
    Ask,
}

#[derive(Clone, Debug)]
pub struct Query {
    /// The first is a source.
    pub clauses: Vec<Clause>,
    pub order: Vec<SortKey>,
    pub span: Span,
}

impl Query {
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.clauses.iter().filter_map(|clause| match clause {
            Clause::Source(source) => Some(source),
            _ => None,
        })
    }
}

#[derive(Clone, Debug)]
pub enum Clause {
    Source(Source),
    Where(Expr),
    Let(VarId, Expr),
    At(Expr),
}

#[derive(Clone, Debug)]
pub struct Source {
    /// A list's index or a map's key. A map always has one.
    pub key: Option<VarId>,
    /// `_` is a `Var` too.
    pub item: VarId,
    /// What the script calls them. Where it has a pattern these are the pattern's names, which the
    /// `Let` clauses after the source work out.
    pub names: Vec<VarId>,
    pub over: Over,
    /// Whether `item` stands for the item itself: the list or map is a path, and nothing in the
    /// name's scope can resize or replace it. The flow pass settles this.
    pub stands_for_item: bool,
    pub span: Span,
}

impl Source {
    /// Its collection, or the ends of its range.
    pub fn parts(&self) -> impl Iterator<Item = &Expr> {
        let (items, range) = match &self.over {
            Over::Collection(items) => (Some(items), None),
            Over::Range(range) => (None, Some(range)),
            Over::Enum(_) => (None, None),
        };
        items.into_iter().chain(range.into_iter().flat_map(Range::ends))
    }
}

#[derive(Clone, Debug)]
pub enum Over {
    /// A list, set or map, as its type says.
    Collection(Expr),
    /// Of Ints, with a low end.
    Range(Range),
    /// A plain enum's variants.
    Enum(EnumId),
}

#[derive(Clone, Debug)]
pub struct SortKey {
    pub value: Expr,
    pub descending: bool,
}

#[derive(Clone, Debug)]
pub struct Effect {
    pub kind: EffectKind,
    pub span: Span,
}

/// A place is a `Var` or `Neighbour` under any `Field`, `Index` and `Present`, with no `Catch`.
/// If what stands left of a `?.` is missing, the effect does nothing.
#[derive(Clone, Debug)]
pub enum EffectKind {
    /// With an operator, `value` is typed as a `Link`'s operand, and the outcome has the place's
    /// type or is an `Int` for a `Number`. Without one it has the place's type.
    Write {
        place: Expr,
        operator: Option<Arithmetic>,
        value: Expr,
    },
    Let(VarId, Expr),
    /// Conditions with their effects, and then the `else`.
    If(Vec<(Expr, Vec<Effect>)>, Vec<Effect>),
    Each(Query, Vec<Effect>),
    While(Expr, Vec<Effect>),
    /// Only in a function's block.
    State(Box<State>),
    Match(Match<Vec<Effect>>),
    /// With the arguments in the parameters' order; a written parameter's is a place.
    Call(ActionId, Vec<Expr>),
    /// `remove xs[i]` or `remove m[k]`.
    Remove {
        place: Expr,
        index: Expr,
    },
    /// `remove first(xs)` or `remove last(xs, n)`, from a list or set.
    RemoveEnd {
        place: Expr,
        last: bool,
        count: Option<Expr>,
    },
    After(Expr, Option<Box<Timer>>, Vec<Effect>),
    Cancel(Timer),
    /// Of a value of an enum.
    Emit(Expr),
    Skip,
    Stop,
    Finish,
    Reject(Expr),
}
