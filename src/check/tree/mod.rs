//! The typed tree: a script with every name resolved and every conversion written out.

mod builtin;
mod cascades;
mod expr;
mod place;
mod step;
mod summary;
mod walk;

use std::ops::Index;

pub use builtin::Builtin;
pub use cascades::{Cascade, Cascades, Handler, HandlerId, Variant};
pub use expr::{
    Arithmetic, Comparison, Expr, ExprKind, Link, Match, Pattern, PatternKind, Range, Row, TextPart,
};
pub use step::{
    Clause, Effect, EffectKind, Mode, Over, Query, Rule, SortKey, Source, State, Step, Timer,
    Timing, Trigger,
};

pub use place::{base, is_same_path, root_of};
pub use summary::{Summaries, Summary, Uses, Vars, with_stack};
pub use walk::{Node, conjuncts};

use crate::source::Span;
use crate::types::{Shape, Type, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VarId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ActionId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CalledId(pub u32);

/// Rules are numbered in written order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RuleId(pub u32);

/// The rows of every `table` and `match` are numbered together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RowId(pub u32);

#[derive(Clone, Debug)]
pub struct Script {
    pub types: Types,
    /// By record, then by field.
    pub field_values: Vec<Vec<FieldValue>>,
    pub vars: Vec<Var>,
    /// Each after those that it reads.
    pub params: Vec<Param>,
    pub inputs: Vec<Input>,
    pub functions: Vec<Function>,
    pub actions: Vec<Action>,
    pub rules: Vec<RuleInfo>,
    pub rows: Vec<RowInfo>,
    pub steps: Vec<Step>,
    /// Missing from a file that is only there to be used.
    pub result: Option<Outcome>,
    pub goal: Option<Goal>,
    /// The one type of every `by`, the goal's `for` and the view's parameter, if there is any.
    pub player: Option<Type>,
    pub view: Option<View>,
    pub invariants: Vec<Claim>,
    pub ensures: Vec<Claim>,
    pub sample: Option<Sample>,
    pub tests: Vec<Test>,
    /// Whether it extends another, so that its lines may not run in their written order.
    pub is_variant: bool,
    /// Their types, params, functions, actions and rules are among this script's.
    pub called: Vec<Called>,
    /// Its nodes but for literals, with each action and `on` rule written out where it runs.
    pub parts: u64,
}

/// A script that is used as a function.
#[derive(Clone, Debug)]
pub struct Called {
    pub inputs: Vec<Input>,
    pub steps: Vec<Step>,
    /// Missing only after an error.
    pub result: Option<Outcome>,
    pub invariants: Vec<Claim>,
    pub ensures: Vec<Claim>,
    /// What a caller can tell of it: that it draws, or may refuse.
    pub uses: Uses,
}

/// Anything that has a name and a value. Each declaration is its own `Var`.
#[derive(Clone, Debug)]
pub struct Var {
    pub name: String,
    pub span: Span,
    pub doc: Option<String>,
    pub kind: VarKind,
    pub ty: Type,
    /// As declared. Where no type is written it has no bounds.
    pub shape: Shape,
}

impl Var {
    /// Whether it is the whole that a pattern takes apart, whose `name` quotes that pattern.
    pub fn is_unnamed(&self) -> bool {
        self.name.ends_with([')', ']', '}', '.'])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VarKind {
    Param,
    Input,
    State,
    /// A `state` in a function's block, which nothing outside it can see.
    OwnState,
    Let,
    /// Named by a query's source.
    Bound,
    /// Named by a pattern.
    Matched,
    /// Of a function or action. A written one stands for its argument.
    Parameter {
        written: bool,
    },
    /// A record's own field, as its later defaults and clamps read it.
    Field,
    /// `result`, as an `ensure` or the goal reads it.
    Result,
    /// The event that an `on` rule hears. The script cannot name it, nor the next.
    Event,
    /// A map from the keys of one type to their pending `after` blocks. Each timeline starts it anew.
    Timers,
}

#[derive(Clone, Debug)]
pub struct FieldValue {
    pub var: VarId,
    /// The default, or a `state` field's first value.
    pub value: Option<Expr>,
    pub clamp: Option<Range>,
}

#[derive(Clone, Debug)]
pub struct Param {
    pub var: VarId,
    /// A `Constant` where the caller overrides it.
    pub value: Expr,
    /// For one that is declared `from` a file.
    pub file: Option<ParamFile>,
}

#[derive(Clone, Debug)]
pub struct ParamFile {
    pub path: String,
    /// Of the path.
    pub span: Span,
    /// The param has only a stand-in for a value, until the engine reads the file and checks again.
    pub is_unread: bool,
}

#[derive(Clone, Debug)]
pub struct Input {
    pub var: VarId,
    pub default: Option<Expr>,
}

/// A `fn`, or a `table`, whose body is a `Match` on its parameters.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub span: Span,
    pub doc: Option<String>,
    pub is_table: bool,
    pub parameters: Vec<VarId>,
    pub returns: Shape,
    pub body: Expr,
}

#[derive(Clone, Debug)]
pub struct Action {
    pub name: String,
    pub span: Span,
    pub doc: Option<String>,
    pub parameters: Vec<VarId>,
    pub body: Vec<Effect>,
}

#[derive(Clone, Debug)]
pub struct RuleInfo {
    /// Like `duel.attack`, if it is of a script that is called.
    pub name: String,
    /// Such a rule is neither traced nor counted.
    pub is_called: bool,
    /// Of the name.
    pub span: Span,
    /// From `rule` to the closing brace.
    pub extent: Span,
    pub doc: Option<String>,
}

#[derive(Clone, Debug)]
pub struct RowInfo {
    /// The table that it is a row of; none for a row of a `match`.
    pub table: Option<FunctionId>,
    /// Of its patterns and guard.
    pub span: Span,
    /// Counting from 0 in its table or `match`.
    pub position: usize,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub var: VarId,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct Goal {
    pub maximize: bool,
    /// Whether each choice makes the mean best. The value is then an Int, a Number or a Bool.
    pub expected: bool,
    pub value: Expr,
    /// Whose goal it is. It reads only params and inputs, and is there if any rule has a `by`.
    pub player: Option<Expr>,
}

/// What a pause shows. All that it reads has a value at every `choose`.
#[derive(Clone, Debug)]
pub struct View {
    /// Of the keyword.
    pub span: Span,
    /// The player to whom it is shown.
    pub viewer: Option<VarId>,
    pub value: Expr,
}

/// An `invariant`, `ensure` or `require`.
#[derive(Clone, Debug)]
pub struct Claim {
    pub condition: Expr,
    pub message: Option<Expr>,
}

impl Claim {
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        [&self.condition].into_iter().chain(&self.message)
    }
}

#[derive(Clone, Debug)]
pub struct Sample {
    pub span: Span,
    /// Its writes are all to inputs.
    pub body: Vec<Effect>,
    /// The inputs that it sets whichever way it goes. The rest are drawn from their types first.
    pub sets: Vec<VarId>,
}

/// A `test` line. Its values stay JSON text, at these spans, until it runs.
#[derive(Clone, Debug)]
pub struct Test {
    pub name: String,
    pub span: Span,
    pub inputs: Vec<Span>,
    /// Params by name, and `seed`.
    pub settings: Vec<(String, Span)>,
    /// A JSON array: the moves that are made before best play takes over.
    pub moves: Option<Span>,
    pub expect: Expectation,
    /// The JSON at each of the spans above, with comments and trailing commas blanked.
    pub texts: Vec<(Span, String)>,
    /// The path at each of those spans that has `@"path"` in place of JSON.
    pub files: Vec<(Span, String)>,
}

impl Test {
    pub fn file(&self, span: Span) -> Option<&str> {
        self.files.iter().find(|(at, _)| *at == span).map(|(_, path)| path.as_str())
    }

    /// The valid JSON at one of this test's spans. It is as long as the span.
    pub fn json(&self, span: Span) -> &str {
        self.texts.iter().find(|(at, _)| *at == span).map_or("", |(_, text)| text)
    }
}

#[derive(Clone, Debug)]
pub enum Expectation {
    Result {
        json: Span,
        within: Option<crate::number::Number>,
    },
    /// The result is an Int, a Number or a Bool.
    Mean {
        json: Span,
        value: crate::number::Number,
        within: Option<crate::number::Number>,
    },
    Error {
        containing: Option<String>,
    },
}

impl Script {
    /// The rules, but for those of the scripts that it calls.
    pub fn own_rules(&self) -> impl Iterator<Item = (RuleId, &RuleInfo)> {
        (0..).map(RuleId).zip(&self.rules).filter(|(_, rule)| !rule.is_called)
    }

    /// The top-level steps, with those of the scripts that it calls.
    pub fn all_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().chain(self.called.iter().flat_map(|called| &called.steps))
    }

    /// Whether it must be given: it has no default, and may not be `none`.
    pub fn is_needed(&self, input: &Input) -> bool {
        input.default.is_none()
            && !matches!(self[input.var].shape, Shape::Optional(_) | Shape::Unknown)
    }

    /// What is no part of a run's own course: what can read only params and fields, the view, and
    /// its own checks.
    pub fn asides(&self) -> impl Iterator<Item = &Expr> {
        let fields = self.field_values.iter().flatten();
        fields
            .flat_map(|field| field.value.iter().chain(field.clamp.iter().flat_map(|it| it.ends())))
            .chain(self.params.iter().map(|param| &param.value))
            .chain(self.view.iter().map(|view| &view.value))
            .chain(self.invariants.iter().chain(&self.ensures).flat_map(Claim::exprs))
    }

    /// Every part of a run that is inside no other.
    pub fn roots(&self) -> impl Iterator<Item = Node<'_>> {
        let bodies =
            self.actions.iter().map(|it| &it.body).chain(self.sample.iter().map(|it| &it.body));
        let inputs = self.inputs.iter().chain(self.called.iter().flat_map(|it| &it.inputs));
        let results = self.result.iter().chain(self.called.iter().flat_map(|it| &it.result));
        let exprs = (self.functions.iter().map(|function| &function.body))
            .chain(inputs.flat_map(|input| &input.default))
            .chain(results.map(|result| &result.value))
            .chain(self.goal.iter().flat_map(|goal| goal.player.iter().chain([&goal.value])));
        let effects = bodies.flatten().map(Node::Effect);
        self.all_steps().map(Node::Step).chain(effects).chain(exprs.map(Node::Expr))
    }

    /// Whether a rule has `choose` or `ask`.
    pub fn has_choices(&self) -> bool {
        self.has_rule(Rule::pauses)
    }

    /// The first rule with this kind of query.
    pub fn first_rule(&self, mode: Mode) -> Option<RuleId> {
        self.find_rule(|rule| rule.query.as_ref().is_some_and(|query| query.0 == mode))
    }

    pub fn has_asks(&self) -> bool {
        self.first_rule(Mode::Ask).is_some()
    }

    pub fn open_ask(&self) -> Option<RuleId> {
        self.find_rule(Rule::is_open_ask)
    }

    /// Whether someone may choose against the goal.
    pub fn has_opponent(&self) -> bool {
        self.has_rule(|rule| rule.player.is_some())
    }

    fn has_rule(&self, is_wanted: impl Fn(&Rule) -> bool) -> bool {
        self.find_rule(is_wanted).is_some()
    }

    fn find_rule(&self, is_wanted: impl Fn(&Rule) -> bool) -> Option<RuleId> {
        let mut found = None;
        for step in self.all_steps() {
            Node::Step(step).walk(&mut |node| match node {
                Node::Rule(rule) if found.is_none() && is_wanted(rule) => found = Some(rule.id),
                _ => {}
            });
        }
        found
    }

    /// The names that make up a move: those that the sources of a `choose` bind, but for `_`.
    pub fn move_names(&self, query: &Query) -> Vec<VarId> {
        let names = query.sources().flat_map(|source| source.names.iter().copied());
        names.filter(|&var| self[var].name != "_").collect()
    }

    /// A move as an unnamed record of those names.
    pub fn move_type(&self, query: &Query) -> Type {
        let field = |var: VarId| (self[var].name.clone(), self[var].ty.clone());
        Type::Unnamed(self.move_names(query).into_iter().map(field).collect())
    }
}

macro_rules! index_by {
    ($($id:ty => $list:ident: $item:ty),*) => {$(
        impl Index<$id> for Script {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0 as usize]
            }
        }
    )*};
}

index_by! {
    VarId => vars: Var,
    FunctionId => functions: Function,
    ActionId => actions: Action,
    CalledId => called: Called,
    RuleId => rules: RuleInfo,
    RowId => rows: RowInfo
}
