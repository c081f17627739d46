//! One way to visit any part of the typed tree.

use super::{Clause, Effect, EffectKind, Expr, ExprKind, Match, Over, Pattern, PatternKind};
use super::{Query, Range, Rule, State, Step, TextPart, Timing};

/// A part of the tree that may hold others.
#[derive(Clone, Copy, Debug)]
pub enum Node<'a> {
    Step(&'a Step),
    Rule(&'a Rule),
    Effect(&'a Effect),
    Expr(&'a Expr),
    Pattern(&'a Pattern),
    Query(&'a Query),
}

type Visit<'v, 'a> = &'v mut dyn FnMut(Node<'a>);

impl<'a> Node<'a> {
    /// Visits the parts directly inside this one, in the order in which they are worked out.
    pub fn children(self, visit: &mut dyn FnMut(Node<'a>)) {
        match self {
            Node::Step(step) => step_children(step, visit),
            Node::Rule(rule) => rule_children(rule, visit),
            Node::Effect(effect) => effect_children(effect, visit),
            Node::Expr(expr) => expr_children(expr, visit),
            Node::Pattern(pattern) => pattern_children(pattern, visit),
            Node::Query(query) => query_children(query, visit),
        }
    }

    /// Visits this part and then everything inside it, but not what it calls.
    pub fn walk(self, visit: &mut dyn FnMut(Node<'a>)) {
        visit(self);
        self.children(&mut |child| child.walk(visit));
    }
}

/// The operands of an `and`, however it is bracketed.
pub fn conjuncts(condition: &Expr) -> Vec<&Expr> {
    match &condition.kind {
        ExprKind::And(operands) => operands.iter().flat_map(conjuncts).collect(),
        _ => vec![condition],
    }
}

impl Range {
    /// The ends that it has, low first.
    pub fn ends(&self) -> impl Iterator<Item = &Expr> {
        self.low.as_deref().into_iter().chain(self.high.as_deref())
    }
}

fn exprs<'a>(all: impl IntoIterator<Item = &'a Expr>, visit: Visit<'_, 'a>) {
    all.into_iter().map(Node::Expr).for_each(visit);
}

fn effects<'a>(all: &'a [Effect], visit: Visit<'_, 'a>) {
    all.iter().map(Node::Effect).for_each(visit);
}

fn steps<'a>(all: &'a [Step], visit: Visit<'_, 'a>) {
    all.iter().map(Node::Step).for_each(visit);
}

fn step_children<'a>(step: &'a Step, visit: Visit<'_, 'a>) {
    match step {
        Step::Let(_, value) => visit(Node::Expr(value)),
        Step::State(state) => state_children(state, visit),
        Step::Require(claim) => exprs([&claim.condition].into_iter().chain(&claim.message), visit),
        Step::Rules(rules) => rules.iter().map(Node::Rule).for_each(visit),
        Step::Each(query, body) => {
            visit(Node::Query(query));
            steps(body, visit);
        }
        Step::Timeline(range, body) => {
            exprs(range.ends(), visit);
            steps(body, visit);
        }
        Step::Repeat(_, body) => steps(body, visit),
    }
}

fn state_children<'a>(state: &'a State, visit: Visit<'_, 'a>) {
    visit(Node::Expr(&state.value));
    exprs(state.clamp.iter().flat_map(Range::ends).chain(&state.default), visit);
}

fn rule_children<'a>(rule: &'a Rule, visit: Visit<'_, 'a>) {
    if let Some(Timing::At(tick) | Timing::Every(tick)) = &rule.timing {
        visit(Node::Expr(tick));
    }
    if let Some(trigger) = rule.trigger() {
        visit(Node::Pattern(&trigger.pattern));
    }
    exprs(rule.when.iter().chain(&rule.player), visit);
    if let Some((_, query)) = &rule.query {
        visit(Node::Query(query));
    }
    effects(&rule.body, visit);
}

fn effect_children<'a>(effect: &'a Effect, visit: Visit<'_, 'a>) {
    match &effect.kind {
        EffectKind::Write { place, value, .. } => exprs([place, value], visit),
        EffectKind::Let(_, value) | EffectKind::Reject(value) | EffectKind::Emit(value) => {
            visit(Node::Expr(value))
        }
        EffectKind::If(branches, otherwise) => {
            for (condition, body) in branches {
                visit(Node::Expr(condition));
                effects(body, visit);
            }
            effects(otherwise, visit);
        }
        EffectKind::Each(query, body) => {
            visit(Node::Query(query));
            effects(body, visit);
        }
        EffectKind::While(condition, body) => {
            visit(Node::Expr(condition));
            effects(body, visit);
        }
        EffectKind::State(state) => state_children(state, visit),
        EffectKind::Match(table) => {
            match_children(table, visit, |body, visit| effects(body, visit))
        }
        EffectKind::Call(_, arguments) => exprs(arguments, visit),
        EffectKind::Remove { place, index } => exprs([place, index], visit),
        EffectKind::RemoveEnd { place, count, .. } => {
            exprs([place].into_iter().chain(count), visit)
        }
        EffectKind::Cancel(timer) => visit(Node::Expr(&timer.key)),
        EffectKind::After(delay, timer, body) => {
            visit(Node::Expr(delay));
            exprs(timer.iter().map(|timer| &timer.key), visit);
            effects(body, visit);
        }
        EffectKind::Skip | EffectKind::Stop | EffectKind::Finish => {}
    }
}

fn match_children<'a, Body>(
    table: &'a Match<Body>,
    visit: Visit<'_, 'a>,
    body: fn(&'a Body, Visit<'_, 'a>),
) {
    exprs(&table.subjects, visit);
    for row in &table.rows {
        row.patterns.iter().map(Node::Pattern).for_each(&mut *visit);
        exprs(&row.guard, visit);
        body(&row.body, visit);
    }
}

fn expr_children<'a>(expr: &'a Expr, visit: Visit<'_, 'a>) {
    match &expr.kind {
        ExprKind::Constant(_)
        | ExprKind::Var(_)
        | ExprKind::Now
        | ExprKind::Run(_)
        | ExprKind::Neighbour(..)
        | ExprKind::End { .. }
        | ExprKind::Invalid => {}
        ExprKind::Text(parts) => {
            for part in parts {
                if let TextPart::Hole(value, _) = part {
                    visit(Node::Expr(value));
                }
            }
        }
        ExprKind::Items(parts)
        | ExprKind::And(parts)
        | ExprKind::Or(parts)
        | ExprKind::Fallback(parts)
        | ExprKind::Call(_, parts)
        | ExprKind::Builtin(_, parts) => exprs(parts, visit),
        ExprKind::Entries(entries) => exprs(entries.iter().flat_map(|(k, v)| [k, v]), visit),
        ExprKind::Record(fields) | ExprKind::Variant(_, fields) => {
            exprs(fields.iter().map(|(_, value)| value), visit);
        }
        ExprKind::Comprehension(query, item) => {
            visit(Node::Query(query));
            visit(Node::Expr(item));
        }
        ExprKind::MapComprehension(query, key, value) => {
            visit(Node::Query(query));
            exprs([&**key, &**value], visit);
        }
        ExprKind::Range(range) => exprs(range.ends(), visit),
        ExprKind::ToNumber(inner)
        | ExprKind::ToOptional(inner)
        | ExprKind::Negate(inner)
        | ExprKind::Not(inner)
        | ExprKind::Reject(inner)
        | ExprKind::Field(inner, _)
        | ExprKind::Read(inner, _)
        | ExprKind::Present(inner)
        | ExprKind::Catch(inner) => visit(Node::Expr(inner)),
        ExprKind::Chain(first, links) => {
            visit(Node::Expr(first));
            exprs(links.iter().map(|link| &link.operand), visit);
        }
        ExprKind::Compare(_, left, right)
        | ExprKind::In(left, right)
        | ExprKind::Index(left, right) => exprs([&**left, &**right], visit),
        ExprKind::InRange(value, range) | ExprKind::Slice(value, range) => {
            visit(Node::Expr(value));
            exprs(range.ends(), visit);
        }
        ExprKind::Is(value, pattern) | ExprKind::Unpack { value, pattern, .. } => {
            visit(Node::Expr(value));
            visit(Node::Pattern(pattern));
        }
        ExprKind::If(branches, otherwise) => {
            exprs(branches.iter().flat_map(|(condition, value)| [condition, value]), visit);
            visit(Node::Expr(otherwise));
        }
        ExprKind::Match(table) => {
            match_children(table, visit, |body, visit| visit(Node::Expr(body)))
        }
        ExprKind::With(record, fields) => {
            visit(Node::Expr(record));
            exprs(fields.iter().map(|(_, value)| value), visit);
        }
        ExprKind::Block(body, value) => {
            effects(body, visit);
            visit(Node::Expr(value));
        }
    }
}

fn pattern_children<'a>(pattern: &'a Pattern, visit: Visit<'_, 'a>) {
    match &pattern.kind {
        PatternKind::Anything
        | PatternKind::Bind(_)
        | PatternKind::Range { .. }
        | PatternKind::None => {}
        PatternKind::Equal(value, _) => visit(Node::Expr(value)),
        PatternKind::Some(inner) => visit(Node::Pattern(inner)),
        PatternKind::Variant(_, parts)
        | PatternKind::List { items: parts, .. }
        | PatternKind::Tuple(parts)
        | PatternKind::Either(parts) => parts.iter().map(Node::Pattern).for_each(visit),
    }
}

fn query_children<'a>(query: &'a Query, visit: Visit<'_, 'a>) {
    for clause in &query.clauses {
        match clause {
            Clause::Source(source) => match &source.over {
                Over::Collection(collection) => visit(Node::Expr(collection)),
                Over::Range(range) => exprs(range.ends(), visit),
                Over::Enum(_) => {}
            },
            Clause::Where(value) | Clause::Let(_, value) | Clause::At(value) => {
                visit(Node::Expr(value));
            }
        }
    }
    exprs(query.order.iter().map(|key| &key.value), visit);
}
