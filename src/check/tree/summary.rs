//! The summary of effects: what a part of the tree reads, writes and needs, looking through calls
//! and into the `on` rules that it sets off.
//! The checker, the planner and the lowering all ask here.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    ActionId, Builtin, Cascades, Clause, Comparison, Effect, EffectKind, Expr, ExprKind,
    FunctionId, HandlerId, Node, Over, PatternKind, RuleId, Script, Step, Timing, VarId, VarKind,
    conjuncts, root_of,
};
use crate::source::Span;
use crate::types::{RecordId, Type};

pub type Vars = FxHashSet<VarId>;

#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// The names that it reads and does not declare itself.
    pub reads: Vars,
    /// The names at which the places start that it writes.
    pub targets: Vars,
    pub uses: Uses,
    /// Its nodes, with every call written out.
    pub size: usize,
}

/// For each thing that a part may do, one place that does it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Uses {
    /// The top-level `let` or `state` with the latest line, after that line.
    pub latest: Option<(usize, VarId, Span)>,
    pub input: Option<Span>,
    /// A `state`, or a `state` field.
    pub state: Option<Span>,
    /// With the word that needs it: `now`, `at`, `every`, `after`, `cancel` or `ticks_left`.
    pub timeline: Option<(&'static str, Span)>,
    pub after: Option<Span>,
    pub chance: Option<Span>,
    pub choice: Option<RuleId>,
    pub skip: Option<Span>,
    pub stop: Option<Span>,
    pub finish: Option<Span>,
    /// A `reject` or `require`.
    pub reject: Option<Span>,
    /// A query with an equality, which may be planned.
    pub equality: Option<Span>,
    /// A `while`, which may never end.
    pub open_loop: Option<Span>,
}

impl Uses {
    fn and(self, later: Self) -> Self {
        let line = |uses: &Self| uses.latest.map(|(line, ..)| line);
        Self {
            latest: if line(&later) > line(&self) { later.latest } else { self.latest },
            input: self.input.or(later.input),
            state: self.state.or(later.state),
            timeline: self.timeline.or(later.timeline),
            after: self.after.or(later.after),
            chance: self.chance.or(later.chance),
            choice: self.choice.or(later.choice),
            skip: self.skip.or(later.skip),
            stop: self.stop.or(later.stop),
            finish: self.finish.or(later.finish),
            reject: self.reject.or(later.reject),
            equality: self.equality.or(later.equality),
            open_loop: self.open_loop.or(later.open_loop),
        }
    }
}

impl Summary {
    pub fn draws(&self) -> bool {
        self.uses.chance.is_some()
    }

    pub fn reads_now(&self) -> bool {
        self.uses.timeline.is_some()
    }
}

/// A callee's summary, which is made when it is first asked for.
#[derive(Clone, Default)]
struct Memo {
    is_begun: Cell<bool>,
    summary: OnceCell<Summary>,
}

pub struct Summaries<'s> {
    pub script: &'s Script,
    pub cascades: Rc<Cascades<'s>>,
    handlers: Vec<Memo>,
    functions: Vec<Memo>,
    records: Vec<Memo>,
    actions: Vec<Memo>,
    /// Stands for the call that closes a cycle, which is an error already.
    nothing: Summary,
    /// For each top-level `let` and `state`, its index among the script's steps.
    lines: FxHashMap<VarId, usize>,
    /// For a name bound from a path, the name at which the path starts.
    origins: FxHashMap<VarId, VarId>,
}

/// Runs one level of a recursion that is as deep as the script's nesting times its chains of calls.
pub fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(1 << 20, 8 << 20, level)
}

impl<'s> Summaries<'s> {
    pub fn new(script: &'s Script) -> Self {
        let mut origins = FxHashMap::default();
        let effects = script.actions.iter().flat_map(|action| &action.body).map(Node::Effect);
        let functions = script.functions.iter().map(|function| Node::Expr(&function.body));
        for top in script.all_steps().map(Node::Step).chain(effects).chain(functions) {
            top.walk(&mut |node| {
                let Node::Query(query) = node else { return };
                for clause in &query.clauses {
                    if let Clause::Source(source) = clause
                        && let Over::Collection(collection) = &source.over
                    {
                        origins.extend(root_of(collection).map(|root| (source.item, root)));
                    }
                }
            });
        }
        let lines = script.steps.iter().zip(0..).filter_map(|(it, line)| Some((it.name()?, line)));
        let cascades = Rc::new(Cascades::of(script));
        Self {
            script,
            handlers: vec![Memo::default(); cascades.handlers().len()],
            cascades,
            functions: vec![Memo::default(); script.functions.len()],
            records: vec![Memo::default(); script.types.records.len()],
            actions: vec![Memo::default(); script.actions.len()],
            nothing: Summary::default(),
            lines: lines.collect(),
            origins,
        }
    }

    /// A name, and then each name at which the path that it was bound from starts.
    pub fn lineage(&self, var: VarId) -> impl Iterator<Item = VarId> {
        std::iter::successors(Some(var), |var| self.origins.get(var).copied())
    }

    /// The names that a part writes through, each with its lineage.
    pub fn written(&self, summary: &Summary) -> Vars {
        summary.targets.iter().flat_map(|&target| self.lineage(target)).collect()
    }

    pub fn expr(&self, expr: &Expr) -> Summary {
        self.of([Node::Expr(expr)])
    }

    pub fn of<'n>(&self, nodes: impl IntoIterator<Item = Node<'n>>) -> Summary {
        self.beside(nodes, &[])
    }

    /// Leaves the `own` names out of what is read.
    pub fn beside<'n>(&self, nodes: impl IntoIterator<Item = Node<'n>>, own: &[VarId]) -> Summary {
        let (mut summary, mut declared) = (Summary::default(), own.to_vec());
        for top in nodes {
            top.walk(&mut |node| {
                summary.uses = summary.uses.and(self.uses(node));
                summary.size = summary.size.saturating_add(1);
                self.note_names(node, &mut summary, &mut declared);
                if let Some(callee) = self.callee(node) {
                    summary.reads.extend(&callee.reads);
                    summary.targets.extend(&callee.targets);
                    summary.size = summary.size.saturating_add(callee.size);
                }
                for handler in self.cascades.set_off_by(node).map(|id| self.handler(id)) {
                    summary.reads.extend(&handler.reads);
                    summary.targets.extend(&handler.targets);
                    summary.uses = summary.uses.and(handler.uses);
                }
            });
        }
        for var in &declared {
            summary.reads.remove(var);
        }
        summary
    }

    pub fn function(&self, id: FunctionId) -> &Summary {
        let function = &self.script[id];
        self.remembered(&self.functions[id.0 as usize], || {
            let summary = self.beside([Node::Expr(&function.body)], &function.parameters);
            // It writes only its own states.
            Summary { targets: Vars::default(), ..summary }
        })
    }

    pub fn handler(&self, id: HandlerId) -> &Summary {
        self.remembered(&self.handlers[id.0], || self.of([Node::Rule(self.cascades[id].rule)]))
    }

    /// Of a record's defaults, first values and clamps.
    pub fn record(&self, id: RecordId) -> &Summary {
        self.remembered(&self.records[id.0 as usize], || {
            let fields = self.script.field_values.get(id.0 as usize).map_or(&[][..], Vec::as_slice);
            let own: Vec<VarId> = fields.iter().map(|field| field.var).collect();
            let parts = fields.iter().flat_map(|field| {
                field.value.iter().chain(field.clamp.iter().flat_map(|clamp| clamp.ends()))
            });
            let summary = self.beside(parts.map(Node::Expr), &own);
            // They are held to params where they are declared, so building one needs nothing.
            Summary { uses: Uses { equality: summary.uses.equality, ..Uses::default() }, ..summary }
        })
    }

    /// Its targets are the states and inputs that it writes by their own names.
    fn action(&self, id: ActionId) -> &Summary {
        let action = &self.script[id];
        self.remembered(&self.actions[id.0 as usize], || {
            let summary = self.beside(action.body.iter().map(Node::Effect), &action.parameters);
            let mut targets = self.written(&summary);
            targets.retain(|var| {
                matches!(self.script[*var].kind, VarKind::State | VarKind::Input | VarKind::Timers)
            });
            Summary { targets, ..summary }
        })
    }

    fn remembered<'a>(&'a self, memo: &'a Memo, make: impl FnOnce() -> Summary) -> &'a Summary {
        if memo.is_begun.replace(true) {
            return memo.summary.get().unwrap_or(&self.nothing);
        }
        memo.summary.get_or_init(|| with_stack(make))
    }

    fn callee(&self, node: Node) -> Option<&Summary> {
        match node {
            Node::Expr(Expr { kind: ExprKind::Call(id, _), .. }) => Some(self.function(*id)),
            Node::Expr(Expr {
                kind: ExprKind::Record(_) | ExprKind::With(..),
                ty: Type::Record(id),
                ..
            }) => Some(self.record(*id)),
            Node::Effect(Effect { kind: EffectKind::Call(id, _), .. }) => Some(self.action(*id)),
            _ => None,
        }
    }

    /// The names that one node reads, writes or declares.
    fn note_names(&self, node: Node, summary: &mut Summary, declared: &mut Vec<VarId>) {
        match node {
            Node::Query(query) => {
                for clause in &query.clauses {
                    match clause {
                        Clause::Source(source) => {
                            declared.extend(source.key.iter().chain([&source.item]))
                        }
                        Clause::Let(var, _) => declared.push(*var),
                        Clause::At(_) | Clause::Where(_) => {}
                    }
                }
            }
            Node::Pattern(pattern) => {
                if let PatternKind::Bind(var) = pattern.kind {
                    declared.push(var);
                }
            }
            // It is never written out where it is called.
            Node::Expr(Expr { kind: ExprKind::Run(_), .. }) => summary.size = usize::MAX,
            Node::Expr(expr) => {
                if let ExprKind::Var(var) | ExprKind::Neighbour(var, _) = expr.kind {
                    summary.reads.insert(var);
                }
            }
            Node::Effect(effect) => match &effect.kind {
                EffectKind::Let(var, _) => declared.push(*var),
                EffectKind::State(state) => declared.push(state.var),
                EffectKind::Write { place, .. }
                | EffectKind::Remove { place, .. }
                | EffectKind::RemoveEnd { place, .. } => summary.targets.extend(root_of(place)),
                EffectKind::After(_, Some(timer), _) => _ = summary.targets.insert(timer.table),
                EffectKind::Cancel(timer) => _ = summary.targets.insert(timer.table),
                EffectKind::Call(action, arguments) => {
                    for (&var, argument) in self.script[*action].parameters.iter().zip(arguments) {
                        if self.script[var].kind == (VarKind::Parameter { written: true }) {
                            summary.targets.extend(root_of(argument));
                        }
                    }
                }
                _ => {}
            },
            Node::Step(_) | Node::Rule(_) => {}
        }
    }

    /// Those of one node and of what it calls, but not of the nodes inside it.
    pub fn uses(&self, node: Node) -> Uses {
        let mut uses = self.callee(node).map(|callee| callee.uses).unwrap_or_default();
        match node {
            Node::Expr(expr) => self.note_expr(expr, &mut uses),
            Node::Effect(effect) => note_effect(effect, &mut uses),
            Node::Rule(rule) => {
                uses.choice = rule.pauses().then_some(rule.id);
                uses.timeline = rule.timing.as_ref().and_then(|timing| match timing {
                    Timing::At(tick) => Some(("at", tick.span)),
                    Timing::Every(period) => Some(("every", period.span)),
                    Timing::On(_) => None,
                });
            }
            Node::Query(query) => {
                let is_equality =
                    |it: &Expr| matches!(it.kind, ExprKind::Compare(Comparison::Equal, ..));
                for clause in &query.clauses {
                    match clause {
                        Clause::At(tick) => _ = uses.timeline.get_or_insert(("at", tick.span)),
                        Clause::Where(it) if conjuncts(it).into_iter().any(is_equality) => {}
                        _ => continue,
                    }
                    uses.equality = Some(query.span);
                }
            }
            Node::Step(Step::Require(claim)) => uses.reject = Some(claim.condition.span),
            Node::Step(_) | Node::Pattern(_) => {}
        }
        uses
    }

    fn note_expr(&self, expr: &Expr, uses: &mut Uses) {
        let here = Some(expr.span);
        match &expr.kind {
            // A name with no type is part of an error that has been told, such as a cycle.
            ExprKind::Var(var) if self.script[*var].ty != Type::Unknown => {
                let kind = self.script[*var].kind;
                uses.latest = self.lines.get(var).map(|&line| (line, *var, expr.span));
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
            ExprKind::Builtin(Builtin::TicksLeft, _) => {
                uses.timeline = Some(("ticks_left", expr.span))
            }
            ExprKind::Builtin(builtin, _) if builtin.draws() => uses.chance = here,
            ExprKind::Reject(_) => uses.reject = here,
            ExprKind::Run(called) => *uses = self.script[*called].uses,
            _ => {}
        }
    }
}

fn note_effect(effect: &Effect, uses: &mut Uses) {
    let here = Some(effect.span);
    match &effect.kind {
        EffectKind::Cancel(_) => uses.timeline = Some(("cancel", effect.span)),
        EffectKind::After(delay, ..) => {
            let header = Span { end: delay.span.end, ..effect.span };
            (uses.after, uses.timeline) = (Some(header), Some(("after", header)));
        }
        EffectKind::While(..) => uses.open_loop = here,
        EffectKind::Skip => uses.skip = here,
        EffectKind::Stop => uses.stop = here,
        EffectKind::Finish => uses.finish = here,
        EffectKind::Reject(_) => uses.reject = here,
        _ => {}
    }
}
