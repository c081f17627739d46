//! What makes a script a game: its goal, its players, what it asks, and its view.

use rustc_hash::FxHashSet;

use crate::check::checker::Checker;
use crate::check::tree::{Clause, Expr, ExprKind, Goal, Over, Query, Source, Step, VarKind, View};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast;
use crate::types::{RecordId, Type, Value};

/// An `ask` of a type with up to this many values is a choice among them to the tools that try each.
const MAX_LISTED: usize = 1024;

impl<'a> Checker<'a> {
    pub fn goal(&mut self, goal: &'a ast::Goal) -> Goal {
        let has_own_name =
            self.global("expected").is_some() || !self.variants_named("expected").is_empty();
        let (expected, value) = match &goal.with_own_name {
            Some(value) if has_own_name => (false, self.value(value)),
            _ => (goal.expected, self.value(&goal.value)),
        };
        if expected && !has_mean(&value.ty) {
            let message = format!("`expected` needs a number or a Bool, not {}", self.a(&value.ty));
            self.report(
                Diagnostic::error("type-mismatch", message)
                    .label(value.span, "this has no mean")
                    .help("score the outcome with one number, as in `100 * wins - cost`"),
            );
        }
        self.body.sees_result = false;
        let player = goal.player.as_ref().map(|player| self.infer(player));
        Goal { maximize: goal.maximize, expected, value, player }
    }

    pub fn ask(&mut self, ask: &'a ast::Ask) -> Query {
        let (shape, span) = (self.shape(&ask.asked.ty), ask.span);
        let all = self.script.types.values_of(&shape, MAX_LISTED).unwrap_or_default();
        let (kind, ty) = (ExprKind::Constant(Value::List(all)), Type::list(shape.ty()));
        let over = Over::Collection(Expr { kind, ty, span: ask.asked.ty.span });
        let item = self.declare_local(&ask.asked.name, VarKind::Bound, shape);
        let source =
            Source { key: None, item, names: vec![item], over, stands_for_item: false, span };
        let condition = ask.condition.as_ref().map(|it| Clause::Where(self.condition(it)));
        let clauses = [Clause::Source(source)].into_iter().chain(condition).collect();
        Query { clauses, order: Vec::new(), span }
    }

    pub fn view(&mut self, view: &'a ast::View, span: Span) -> View {
        let viewer = view.viewer.as_ref().map(|viewer| {
            let shape = self.shape(&viewer.ty);
            self.declare_local(&viewer.name, VarKind::Parameter { written: false }, shape)
        });
        View { span, viewer, value: self.value(&view.value) }
    }

    /// Gives one type to every `by`, the goal's `for` and the view's parameter.
    pub fn check_players(&mut self) {
        let mut steps = std::mem::take(&mut self.script.steps);
        let mut goal = self.script.goal.take();
        let mut players = Vec::new();
        choosers(&mut steps, &mut players);
        match (&mut goal, players.first()) {
            (Some(Goal { player: Some(side), .. }), _) => players.push(side),
            (Some(goal), Some(chooser)) => self.report_no_side(goal, chooser.span),
            _ => {}
        }
        let viewer = self.script.view.as_ref().and_then(|view| view.viewer);
        let mut viewer = viewer.map(|var| self.read_var(var, self.script[var].span));
        let declared = viewer.as_ref().map(|viewer| (viewer.ty.clone(), viewer.span));
        players.extend(&mut viewer);

        if let Some(first) = players.first().map(|player| player.span) {
            let ty = self.unify(&mut players, "the players of a game");
            self.settle(&players.iter().map(|player| &**player).collect::<Vec<_>>(), None);
            self.check_player_type(&ty, first, declared);
            self.script.player = Some(ty);
        }
        (self.script.steps, self.script.goal) = (steps, goal);
    }

    fn check_player_type(&mut self, ty: &Type, first: Span, viewer: Option<(Type, Span)>) {
        if let Some((declared, span)) = viewer
            && declared != *ty
            && ![&declared, ty].contains(&&Type::Unknown)
        {
            let message = format!("a player is {}, not {}", self.a(ty), self.a(&declared));
            let name = self.script.types.type_name(ty);
            self.report(
                Diagnostic::error("type-mismatch", message)
                    .label(span, "the view is shown to a player")
                    .help(format!("write `{}: {name}`", self.quote(span))),
            );
        }
        if let Some(record) = self.stateful_record(ty) {
            let message = format!("a `{}` cannot name a player", self.script.types[record].name);
            self.report(
                Diagnostic::error("state-in-player", message)
                    .label(first, "a change to a `state` field would make this another player")
                    .help("name the player by an index, a text or an enum's variant"),
            );
        }
    }

    fn stateful_record(&self, ty: &Type) -> Option<RecordId> {
        let (mut waiting, mut seen) = (vec![ty.clone()], FxHashSet::default());
        while let Some(ty) = waiting.pop() {
            match ty {
                Type::Record(id) if self.script.types[id].has_state() => return Some(id),
                _ if seen.insert(ty.clone()) => waiting.extend(self.parts_of(&ty)),
                _ => {}
            }
        }
        None
    }

    fn report_no_side(&mut self, goal: &Goal, chooser: Span) {
        self.report(
            Diagnostic::error("missing-player", "the goal does not say whose it is")
                .label(goal.value.span, "")
                .label(chooser, "a player chooses here, for the goal or against it")
                .help("end the goal with `for PLAYER`; every other player works against it"),
        );
    }

    /// A test's `=> mean` needs a result that has one.
    pub fn check_has_mean(&mut self, span: Span) {
        let Some(result) = self.script.result.as_ref().map(|result| &result.value) else { return };
        if !has_mean(&result.ty) {
            let message = format!("`mean` needs a number or a Bool, not {}", self.a(&result.ty));
            let error = Diagnostic::error("type-mismatch", message)
                .label(span, "")
                .label(result.span, "the result has no mean")
                .help("expect one run's result, as in `with seed = 7 => RESULT`");
            self.report(error);
        }
    }
}

fn has_mean(ty: &Type) -> bool {
    matches!(ty, Type::Int | Type::Number | Type::Bool | Type::Unknown)
}

/// The `by` of each rule that has one, in written order.
fn choosers<'s>(steps: &'s mut [Step], found: &mut Vec<&'s mut Expr>) {
    for step in steps {
        match step {
            Step::Rules(rules) => found.extend(rules.iter_mut().flat_map(|rule| &mut rule.player)),
            Step::Each(_, body) | Step::Timeline(_, body) | Step::Repeat(_, body) => {
                choosers(body, found)
            }
            _ => {}
        }
    }
}
