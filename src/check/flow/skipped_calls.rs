//! An action is not run at all if what it writes is reached through a `?.` that finds nothing. This
//! warns where that skips more than those writes.

use rustc_hash::FxHashMap;

use super::calls::Calls;
use super::{Report, roots, with_stack};
use crate::check::tree::{
    Action, Clause, Comparison, Effect, EffectKind, Expr, ExprKind, Node, Over, PatternKind, Query,
    Script, Step, VarId, VarKind, base, root_of,
};
use crate::source::{Diagnostic, Span};
use crate::types::Value;

/// An action's first effect on each of its parameters, and on anything else, which is `None`.
type Targets = Vec<(Option<VarId>, Span)>;

pub(super) fn check(script: &Script, calls: &Calls, report: &mut Report) {
    let mut targets = vec![Targets::new(); script.actions.len()];
    for &action in &calls.actions {
        targets[action] = targets_of(&script.actions[action], script, &targets);
    }
    let mut walk = Walk { script, targets, report, conditions: Vec::new() };
    roots(script).for_each(|root| walk.visit(root));
}

fn targets_of(action: &Action, script: &Script, known: &[Targets]) -> Targets {
    // The parameter that each name is, or stands for a part of.
    let mut owners: FxHashMap<_, _> = action.parameters.iter().map(|&var| (var, var)).collect();
    let mut targets = Targets::new();
    let mut note = |node| {
        let owner = |place| owners.get(&root_of(place)?).copied();
        let mut add = |target, span| {
            if targets.iter().all(|(earlier, _)| *earlier != target) {
                targets.push((target, span));
            }
        };
        match node {
            Node::Query(Query { clauses, .. }) => {
                for clause in clauses {
                    if let Clause::Source(source) = clause
                        && let Over::Collection(collection) = &source.over
                        && let Some(&owner) = root_of(collection).and_then(|it| owners.get(&it))
                    {
                        owners.insert(source.item, owner);
                    }
                }
            }
            Node::Effect(Effect { kind, span }) => match kind {
                EffectKind::Write { place, .. }
                | EffectKind::Remove { place, .. }
                | EffectKind::RemoveEnd { place, .. } => add(owner(place), *span),
                EffectKind::Call(id, arguments) => {
                    for (target, _) in &known[id.0 as usize] {
                        let mut passed = script[*id].parameters.iter().zip(arguments);
                        let argument = passed.find(|(parameter, _)| Some(**parameter) == *target);
                        add(argument.and_then(|(_, argument)| owner(argument)), *span);
                    }
                }
                EffectKind::Skip
                | EffectKind::Stop
                | EffectKind::Finish
                | EffectKind::Emit(_)
                | EffectKind::Cancel(_)
                | EffectKind::After(_, Some(_), _)
                | EffectKind::Reject(_) => add(None, *span),
                _ => {}
            },
            _ => {}
        }
    };
    action.body.iter().for_each(|effect| Node::Effect(effect).walk(&mut note));
    targets
}

struct Walk<'a, 'r> {
    script: &'a Script,
    /// By action.
    targets: Vec<Targets>,
    report: &'a mut Report<'r>,
    /// Those that hold round the node.
    conditions: Vec<&'a Expr>,
}

impl<'a> Walk<'a, '_> {
    fn visit(&mut self, node: Node<'a>) {
        let outer = self.conditions.len();
        match node {
            Node::Expr(_) | Node::Pattern(_) | Node::Query(_) => return,
            Node::Rule(rule) => {
                self.conditions.extend(&rule.when);
                rule.query.iter().for_each(|(_, query)| self.enter(query));
            }
            Node::Step(Step::Each(query, _)) => self.enter(query),
            Node::Step(_) => {}
            Node::Effect(effect) => match &effect.kind {
                EffectKind::Each(query, _) => self.enter(query),
                EffectKind::Call(id, arguments) => self.call(id.0 as usize, arguments),
                EffectKind::If(branches, otherwise) => {
                    for (condition, body) in branches {
                        self.conditions.push(condition);
                        self.effects(body);
                        self.conditions.pop();
                    }
                    return self.effects(otherwise);
                }
                _ => {}
            },
        }
        with_stack(|| node.children(&mut |child| self.visit(child)));
        self.conditions.truncate(outer);
    }

    fn effects(&mut self, effects: &'a [Effect]) {
        with_stack(|| effects.iter().for_each(|effect| self.visit(Node::Effect(effect))));
    }

    fn enter(&mut self, query: &'a Query) {
        self.conditions.extend(query.clauses.iter().filter_map(|clause| match clause {
            Clause::Where(condition) => Some(condition),
            _ => None,
        }));
    }

    fn call(&mut self, index: usize, arguments: &[Expr]) {
        let action = &self.script.actions[index];
        for (&parameter, argument) in action.parameters.iter().zip(arguments) {
            let mut links = std::iter::successors(Some(argument), |link| base(link));
            let optional =
                links.find(|link| matches!(link.kind, ExprKind::Present(_))).and_then(base);
            let other = self.targets[index].iter().find(|(target, _)| *target != Some(parameter));
            if let (Some(optional), Some((_, other))) = (optional, other)
                && self.script[parameter].kind == (VarKind::Parameter { written: true })
                && !self.conditions.iter().any(|it| self.shows_present(it, optional))
            {
                let missing = self.report.quote(optional.span);
                let message =
                    format!("all of `{}` is skipped if `{missing}` is missing", action.name);
                let help = format!(
                    "if that is meant, put the call inside `if {missing} is some(_) {{ … }}`; if not, move that effect out of the action"
                );
                let warning = Diagnostic::warning("skipped-action", message)
                    .label(argument.span, "the action writes this")
                    .label(*other, "and this would not happen either");
                self.report.add(warning.help(help));
            }
        }
    }

    /// Whether the condition says in so many words that `optional` is there.
    fn shows_present(&self, condition: &Expr, optional: &Expr) -> bool {
        let text = |expr: &Expr| self.report.sources.text(expr.span);
        let is_none = |expr: &Expr| matches!(expr.kind, ExprKind::Constant(Value::None));
        match &condition.kind {
            ExprKind::And(all) => all.iter().any(|it| self.shows_present(it, optional)),
            ExprKind::Is(value, pattern) => {
                matches!(pattern.kind, PatternKind::Some(_)) && text(value) == text(optional)
            }
            ExprKind::Compare(Comparison::NotEqual, value, other) => {
                is_none(other) && text(value) == text(optional)
            }
            _ => false,
        }
    }
}
