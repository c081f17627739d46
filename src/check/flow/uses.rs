//! What a part of the tree needs from the place where it stands, looking through its calls.

use rustc_hash::FxHashMap;

use super::calls::Calls;
use crate::check::tree::{
    Builtin, Clause, Effect, EffectKind, Expr, ExprKind, Node, Script, Step, Timing, VarId, VarKind,
};
use crate::source::Span;
use crate::types::Type;

/// For each need, one place that has it.
#[derive(Clone, Copy, Default)]
pub(super) struct Uses {
    /// The top-level `let` or `state` with the latest line.
    pub latest: Option<(VarId, Span)>,
    pub input: Option<Span>,
    /// A `state`, or a `state` field.
    pub state: Option<Span>,
    /// With the word that needs it: `now`, `at`, `every` or `after`.
    pub timeline: Option<(&'static str, Span)>,
    pub chance: Option<Span>,
    pub skip: Option<Span>,
    pub stop: Option<Span>,
    pub finish: Option<Span>,
}

pub(super) struct Summaries<'a> {
    script: &'a Script,
    /// For each top-level `let` and `state`, its index among the script's steps.
    lines: FxHashMap<VarId, usize>,
    functions: Vec<Uses>,
    actions: Vec<Uses>,
}

impl<'a> Summaries<'a> {
    /// Building a record needs nothing: its defaults are held to params where they are declared.
    pub fn of(script: &'a Script, calls: &Calls) -> Self {
        let lines = script.steps.iter().enumerate().filter_map(|(line, step)| match step {
            Step::Let(var, _) => Some((*var, line)),
            Step::State(state) => Some((state.var, line)),
            _ => None,
        });
        let mut summaries = Self {
            script,
            lines: lines.collect(),
            functions: vec![Uses::default(); script.functions.len()],
            actions: vec![Uses::default(); script.actions.len()],
        };
        for &index in &calls.functions {
            summaries.functions[index] =
                summaries.within([Node::Expr(&script.functions[index].body)]);
        }
        for &index in &calls.actions {
            let body = script.actions[index].body.iter().map(Node::Effect);
            summaries.actions[index] = summaries.within(body);
        }
        summaries
    }

    pub fn line(&self, var: VarId) -> Option<usize> {
        self.lines.get(&var).copied()
    }

    /// The needs of these nodes and everything inside them.
    pub fn within<'n>(&self, nodes: impl IntoIterator<Item = Node<'n>>) -> Uses {
        let mut all = Uses::default();
        for root in nodes {
            root.walk(&mut |node| all = self.merged(all, self.own(node)));
        }
        all
    }

    /// The needs of one node and of what it calls, but not of the nodes inside it.
    pub fn own(&self, node: Node) -> Uses {
        let timeline = match node {
            Node::Expr(expr) => return self.of_expr(expr),
            Node::Effect(effect) => return self.of_effect(effect),
            Node::Rule(rule) => rule.timing.as_ref().map(|timing| match timing {
                Timing::At(tick) => ("at", tick.span),
                Timing::Every(period) => ("every", period.span),
            }),
            Node::Query(query) => query.clauses.iter().find_map(|clause| match clause {
                Clause::At(tick) => Some(("at", tick.span)),
                _ => None,
            }),
            Node::Step(_) | Node::Pattern(_) => None,
        };
        Uses { timeline, ..Uses::default() }
    }

    fn of_expr(&self, expr: &Expr) -> Uses {
        let mut uses = Uses::default();
        let here = Some(expr.span);
        match &expr.kind {
            // A name with no type is part of an error that has been told, such as a cycle.
            ExprKind::Var(var) if self.script[*var].ty != Type::Unknown => {
                let kind = self.script[*var].kind;
                uses.latest = self.line(*var).map(|_| (*var, expr.span));
                uses.input = here.filter(|_| kind == VarKind::Input);
                uses.state = here.filter(|_| kind == VarKind::State);
            }
            ExprKind::Field(record, index) => {
                if let Type::Record(id) = record.ty {
                    let field = self.script.types[id].fields.get(*index);
                    uses.state = here.filter(|_| field.is_some_and(|field| field.is_state));
                }
            }
            ExprKind::Now => uses.timeline = Some(("now", expr.span)),
            ExprKind::Builtin(Builtin::Random | Builtin::Chance | Builtin::Shuffle, _) => {
                uses.chance = here;
            }
            ExprKind::Call(id, _) => uses = self.functions[id.0 as usize],
            _ => {}
        }
        uses
    }

    fn of_effect(&self, effect: &Effect) -> Uses {
        let mut uses = Uses::default();
        match &effect.kind {
            EffectKind::Call(id, _) => uses = self.actions[id.0 as usize],
            EffectKind::After(delay, _) => {
                uses.timeline = Some(("after", Span { end: delay.span.end, ..effect.span }));
            }
            EffectKind::Skip => uses.skip = Some(effect.span),
            EffectKind::Stop => uses.stop = Some(effect.span),
            EffectKind::Finish => uses.finish = Some(effect.span),
            _ => {}
        }
        uses
    }

    fn merged(&self, first: Uses, second: Uses) -> Uses {
        let line = |uses: &Uses| uses.latest.and_then(|(var, _)| self.line(var));
        let second_is_later = second.latest.is_some() && line(&second) > line(&first);
        Uses {
            latest: if second_is_later { second.latest } else { first.latest },
            input: first.input.or(second.input),
            state: first.state.or(second.state),
            timeline: first.timeline.or(second.timeline),
            chance: first.chance.or(second.chance),
            skip: first.skip.or(second.skip),
            stop: first.stop.or(second.stop),
            finish: first.finish.or(second.finish),
        }
    }
}
