//! Marks the sources whose names stand for their items: the one change that this pass makes.

use rustc_hash::FxHashSet;

use crate::check::tree::{
    Clause, Effect, EffectKind, Expr, ExprKind, Match, Over, Query, Range, Script, State, Step,
    TextPart, Timing, VarId, VarKind,
};
use crate::types::Type;

pub(super) fn starts_a_path(kind: VarKind) -> bool {
    matches!(
        kind,
        VarKind::State | VarKind::OwnState | VarKind::Input | VarKind::Parameter { written: true }
    )
}

/// `copies` are the names whose collection can be resized or replaced in their scope.
pub(super) fn bound_names(script: &mut Script, copies: &FxHashSet<VarId>) {
    let is_path = script.vars.iter().map(|var| starts_a_path(var.kind)).collect();
    let mut settle = Settle { copies, is_path };
    settle.steps(&mut script.steps);
    settle.exprs(script.functions.iter_mut().map(|function| &mut function.body));
    script.actions.iter_mut().for_each(|action| settle.effects(&mut action.body));
    script.sample.iter_mut().for_each(|sample| settle.effects(&mut sample.body));
    settle.exprs(script.result.iter_mut().map(|result| &mut result.value));
    settle.exprs(
        script
            .goal
            .iter_mut()
            .flat_map(|goal| [&mut goal.value].into_iter().chain(&mut goal.player)),
    );
    settle.exprs(script.view.iter_mut().map(|view| &mut view.value));
    for claim in script.invariants.iter_mut().chain(&mut script.ensures) {
        settle.exprs([&mut claim.condition].into_iter().chain(&mut claim.message));
    }
}

struct Settle<'a> {
    copies: &'a FxHashSet<VarId>,
    /// By name. A bound name's entry is set before anything in its scope is visited.
    is_path: Vec<bool>,
}

impl Settle<'_> {
    fn is_path(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Var(var) | ExprKind::Neighbour(var, _) => self.is_path[var.0 as usize],
            ExprKind::Field(inner, _) | ExprKind::Index(inner, _) => self.is_path(inner),
            _ => false,
        }
    }

    fn query(&mut self, query: &mut Query) {
        for clause in &mut query.clauses {
            match clause {
                Clause::Source(source) => {
                    source.stands_for_item = match &mut source.over {
                        Over::Collection(collection) => {
                            self.expr(collection);
                            matches!(collection.ty, Type::List(_) | Type::Map(..))
                                && self.is_path(collection)
                                && !self.copies.contains(&source.item)
                        }
                        Over::Range(range) => {
                            self.range(range);
                            false
                        }
                        Over::Enum(_) => false,
                    };
                    self.is_path[source.item.0 as usize] = source.stands_for_item;
                }
                Clause::Where(value) | Clause::Let(_, value) | Clause::At(value) => {
                    self.expr(value)
                }
            }
        }
        self.exprs(query.order.iter_mut().map(|key| &mut key.value));
    }

    fn steps(&mut self, steps: &mut [Step]) {
        for step in steps {
            match step {
                Step::Let(_, value) => self.expr(value),
                Step::State(state) => self.state(state),
                Step::Require(claim) => {
                    self.exprs([&mut claim.condition].into_iter().chain(&mut claim.message));
                }
                Step::Rules(rules) => {
                    for rule in rules {
                        if let Some(Timing::At(tick) | Timing::Every(tick)) = &mut rule.timing {
                            self.expr(tick);
                        }
                        self.exprs(rule.when.iter_mut().chain(&mut rule.player));
                        rule.query.iter_mut().for_each(|(_, query)| self.query(query));
                        self.effects(&mut rule.body);
                    }
                }
                Step::Each(query, body) => {
                    self.query(query);
                    self.steps(body);
                }
                Step::Timeline(range, body) => {
                    self.range(range);
                    self.steps(body);
                }
                Step::Repeat(_, body) => self.steps(body),
            }
        }
    }

    fn state(&mut self, state: &mut State) {
        self.exprs([&mut state.value].into_iter().chain(&mut state.default));
        state.clamp.iter_mut().for_each(|clamp| self.range(clamp));
    }

    fn effects(&mut self, effects: &mut [Effect]) {
        for effect in effects {
            match &mut effect.kind {
                EffectKind::Write { place, value, .. }
                | EffectKind::Remove { place, index: value } => {
                    self.exprs([place, value]);
                }
                EffectKind::Let(_, value) | EffectKind::Reject(value) | EffectKind::Emit(value) => {
                    self.expr(value)
                }
                EffectKind::If(branches, otherwise) => {
                    for (condition, body) in branches {
                        self.expr(condition);
                        self.effects(body);
                    }
                    self.effects(otherwise);
                }
                EffectKind::Each(query, body) => {
                    self.query(query);
                    self.effects(body);
                }
                EffectKind::While(condition, body) => {
                    self.expr(condition);
                    self.effects(body);
                }
                EffectKind::State(state) => self.state(state),
                EffectKind::Match(table) => self.table(table, |it, body| it.effects(body)),
                EffectKind::Call(_, arguments) => self.exprs(arguments),
                EffectKind::RemoveEnd { place, count, .. } => {
                    self.exprs([place].into_iter().chain(count))
                }
                EffectKind::Cancel(timer) => self.expr(&mut timer.key),
                EffectKind::After(delay, timer, body) => {
                    self.expr(delay);
                    self.exprs(timer.iter_mut().map(|timer| &mut timer.key));
                    self.effects(body);
                }
                EffectKind::Skip | EffectKind::Stop | EffectKind::Finish => {}
            }
        }
    }

    fn table<Body>(&mut self, table: &mut Match<Body>, body: fn(&mut Self, &mut Body)) {
        self.exprs(&mut table.subjects);
        for row in &mut table.rows {
            self.exprs(&mut row.guard);
            body(self, &mut row.body);
        }
    }

    fn range(&mut self, range: &mut Range) {
        self.exprs(range.low.as_deref_mut().into_iter().chain(range.high.as_deref_mut()));
    }

    fn exprs<'e>(&mut self, exprs: impl IntoIterator<Item = &'e mut Expr>) {
        exprs.into_iter().for_each(|expr| super::with_stack(|| self.expr(expr)));
    }

    fn expr(&mut self, expr: &mut Expr) {
        match &mut expr.kind {
            ExprKind::Constant(_)
            | ExprKind::Var(_)
            | ExprKind::Now
            | ExprKind::Run(_)
            | ExprKind::Neighbour(..)
            | ExprKind::End { .. }
            | ExprKind::Invalid => {}
            ExprKind::Text(parts) => self.exprs(parts.iter_mut().filter_map(|part| match part {
                TextPart::Hole(value, _) => Some(value),
                TextPart::Literal(_) => None,
            })),
            ExprKind::Items(parts)
            | ExprKind::And(parts)
            | ExprKind::Or(parts)
            | ExprKind::Fallback(parts)
            | ExprKind::Call(_, parts)
            | ExprKind::Builtin(_, parts) => self.exprs(parts),
            ExprKind::Entries(pairs) => self.exprs(pairs.iter_mut().flat_map(|(k, v)| [k, v])),
            ExprKind::Record(fields) | ExprKind::Variant(_, fields) => {
                self.exprs(fields.iter_mut().map(|(_, value)| value));
            }
            ExprKind::Comprehension(query, item) => {
                self.query(query);
                self.expr(item);
            }
            ExprKind::MapComprehension(query, key, value) => {
                self.query(query);
                self.exprs([&mut **key, &mut **value]);
            }
            ExprKind::Range(range) => self.range(range),
            ExprKind::ToNumber(inner)
            | ExprKind::ToOptional(inner)
            | ExprKind::Negate(inner)
            | ExprKind::Not(inner)
            | ExprKind::Reject(inner)
            | ExprKind::Is(inner, _)
            | ExprKind::Unpack { value: inner, .. }
            | ExprKind::Field(inner, _)
            | ExprKind::Read(inner, _)
            | ExprKind::Present(inner)
            | ExprKind::Catch(inner) => self.expr(inner),
            ExprKind::Chain(first, links) => {
                self.expr(first);
                self.exprs(links.iter_mut().map(|link| &mut link.operand));
            }
            ExprKind::Compare(_, left, right)
            | ExprKind::In(left, right)
            | ExprKind::Index(left, right) => self.exprs([&mut **left, &mut **right]),
            ExprKind::InRange(value, range) | ExprKind::Slice(value, range) => {
                self.expr(value);
                self.range(range);
            }
            ExprKind::If(branches, otherwise) => {
                self.exprs(branches.iter_mut().flat_map(|(condition, value)| [condition, value]));
                self.expr(otherwise);
            }
            ExprKind::Match(table) => self.table(table, Self::expr),
            ExprKind::With(record, fields) => {
                self.expr(record);
                self.exprs(fields.iter_mut().map(|(_, value)| value));
            }
            ExprKind::Block(effects, value) => {
                self.effects(effects);
                self.expr(value);
            }
        }
    }
}
