//! Warns where a choice under `expected` can see the order that a `shuffle` left behind.
//!
//! No state is hidden from the solver, so it would play knowing the next card. The order is followed
//! from name to name without regard to time; it is seen if such a name is read after a choice.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Report, roots};
use crate::check::tree::{
    Builtin, Cascades, Clause, EffectKind, Expr, ExprKind, FunctionId, Mode, Node, Over, Query,
    Rule, RuleId, Script, Step, VarId, VarKind, root_of, with_stack,
};
use crate::source::{Diagnostic, Span};
use crate::types::Type;

/// What an order can come from, or pass to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Shuffle(Span),
    Name(VarId),
    Function(FunctionId),
    /// The passes still to come of the query that binds this name.
    Passes(VarId),
}

pub(super) fn check(script: &Script, cascades: &Cascades, report: &mut Report) {
    if !script.goal.as_ref().is_some_and(|goal| goal.expected) {
        return;
    }
    let flows = Flows::of(script);
    if flows.shuffles.is_empty() {
        return;
    }
    let run = Run::of(script, cascades);
    for &shuffle in &flows.shuffles {
        let shuffle_holder = Holder::Shuffle(shuffle);
        let mut holders = flows.reached_from(shuffle_holder).into_iter();
        let seen = holders.find_map(|it| Some((it, run.chooser_that_sees(it, shuffle_holder)?)));
        let Some((holder, chooser)) = seen else { continue };
        let rule = &script[chooser];
        let sees = match holder {
            Holder::Name(var) => format!("this choice sees all of `{}`", script[var].name),
            _ => "this choice sees the passes to come".into(),
        };
        let message = format!("rule `{}` chooses as if it knew the order of a shuffle", rule.name);
        report.add(
            Diagnostic::warning("visible-shuffle", message)
                .label(shuffle, "no state is hidden from the solver")
                .label(rule.span, sees)
                .help("draw each card when it is needed: `let card = random(pile)`, then `pile -= [card]`; keep a hand that the player may see `sorted`"),
        );
    }
}

/// Where an order passes from one holder to another.
#[derive(Default)]
struct Flows {
    shuffles: Vec<Span>,
    onward: FxHashMap<Holder, Vec<Holder>>,
}

impl Flows {
    fn of(script: &Script) -> Self {
        let mut flows = Self::default();
        for (id, function) in (0..).map(FunctionId).zip(&script.functions) {
            flows.pass(&function.body, Holder::Function(id));
        }
        roots(script).for_each(|root| root.walk(&mut |node| flows.note(script, node)));
        flows
    }

    fn note(&mut self, script: &Script, node: Node) {
        match node {
            Node::Step(Step::Let(var, value)) => self.pass(value, Holder::Name(*var)),
            Node::Step(Step::State(state)) => self.pass(&state.value, Holder::Name(state.var)),
            Node::Query(query) => self.query(query),
            Node::Expr(Expr { kind: ExprKind::Builtin(Builtin::Shuffle, _), span, .. }) => {
                self.shuffles.push(*span)
            }
            Node::Effect(effect) => match &effect.kind {
                EffectKind::Let(var, value) => self.pass(value, Holder::Name(*var)),
                EffectKind::Write { place, value, .. } => {
                    root_of(place).into_iter().for_each(|it| self.pass(value, Holder::Name(it)))
                }
                EffectKind::Call(id, arguments) => {
                    for (&parameter, argument) in script[*id].parameters.iter().zip(arguments) {
                        self.pass(argument, Holder::Name(parameter));
                        if script[parameter].kind == (VarKind::Parameter { written: true }) {
                            self.stands_for(parameter, argument);
                        }
                    }
                }
                _ => {}
            },
            _ => {}
        }
    }

    fn query(&mut self, query: &Query) {
        for clause in &query.clauses {
            match clause {
                Clause::Let(var, value) => self.pass(value, Holder::Name(*var)),
                Clause::Source(source) => {
                    let Over::Collection(collection) = &source.over else { continue };
                    self.pass(collection, Holder::Passes(source.item));
                    if collection.ty.item().is_some_and(keeps_order) {
                        self.pass(collection, Holder::Name(source.item));
                    }
                    self.stands_for(source.item, collection);
                }
                _ => {}
            }
        }
    }

    /// What is written through `name` is written to `place`.
    fn stands_for(&mut self, name: VarId, place: &Expr) {
        let onward = self.onward.entry(Holder::Name(name)).or_default();
        onward.extend(root_of(place).map(Holder::Name));
    }

    fn pass(&mut self, value: &Expr, target: Holder) {
        sources(Node::Expr(value), &mut |source| {
            self.onward.entry(source).or_default().push(target)
        });
    }

    fn reached_from(&self, start: Holder) -> Vec<Holder> {
        let (mut reached, mut seen, mut at) = (vec![start], FxHashSet::default(), 0);
        while let Some(holder) = reached.get(at) {
            let onward = self.onward.get(holder).into_iter().flatten();
            reached.extend(onward.filter(|next| seen.insert(**next)));
            at += 1;
        }
        reached
    }
}

/// Whether a value of this type may hold things in an order.
fn keeps_order(ty: &Type) -> bool {
    !matches!(
        ty.present(),
        Type::Int
            | Type::Number
            | Type::Bool
            | Type::Text
            | Type::Date
            | Type::Enum(_)
            | Type::Set(_)
    )
}

/// Whether a built-in gives the same, or the same odds, for its collection in any order.
fn ignores_order(builtin: Builtin) -> bool {
    use Builtin::*;
    matches!(builtin, Len | Sum | Product | Min | Max | Count | Counts)
        || matches!(builtin, Sorted | Set | Random | Shuffle)
}

/// Visits what the order within a value may come from.
fn sources(node: Node, visit: &mut dyn FnMut(Holder)) {
    if let Node::Expr(expr) = node {
        match &expr.kind {
            _ if !keeps_order(&expr.ty) => return,
            ExprKind::Builtin(Builtin::Shuffle, _) => return visit(Holder::Shuffle(expr.span)),
            ExprKind::Builtin(builtin, _) if ignores_order(*builtin) => return,
            // One card is no order, unless it is a list itself.
            ExprKind::Index(..) | ExprKind::Builtin(Builtin::First | Builtin::Last, _)
                if expr.ty.present().item().is_none() =>
            {
                return;
            }
            ExprKind::Var(var) => visit(Holder::Name(*var)),
            ExprKind::Call(id, _) => visit(Holder::Function(*id)),
            _ => {}
        }
    }
    with_stack(|| node.children(&mut |child| sources(child, visit)));
}

/// The script's run as numbered lines: each `let`, `state`, header and rule's body is one.
#[derive(Default)]
struct Run {
    lines: usize,
    /// The lines that read a name or make a shuffle, through calls too, in order.
    uses: FxHashMap<Holder, Vec<usize>>,
    /// The first line at which each name that outlasts its line has a value.
    declared: FxHashMap<Holder, usize>,
    /// Each choice, and the line that follows it.
    choices: Vec<(RuleId, usize)>,
    /// The lines of each stage's pass, outer stages last.
    stages: Vec<Range<usize>>,
}

impl Run {
    fn of(script: &Script, cascades: &Cascades) -> Self {
        let mut run = Self::default();
        run.declared.extend(script.inputs.iter().map(|input| (Holder::Name(input.var), 0)));
        run.steps(script, cascades, &script.steps);
        let ends = script.result.iter().map(|it| &it.value);
        run.line(script, ends.chain(script.goal.iter().map(|it| &it.value)).map(Node::Expr));
        run
    }

    fn rule(&mut self, script: &Script, rule: &Rule) {
        if let Some((Mode::Choose, query)) = &rule.query {
            let header = rule.when.iter().map(Node::Expr);
            self.line(script, header.chain([Node::Query(query)]));
            self.choices.push((rule.id, self.lines));
            self.line(script, rule.body.iter().map(Node::Effect));
        } else {
            self.line(script, [Node::Rule(rule)]);
        }
    }

    /// The `on` rules that a node sets off may run in any order, as the passes of a stage do.
    fn cascade(&mut self, script: &Script, cascades: &Cascades, node: Node) {
        let start = self.lines;
        cascades.set_off_by(node).for_each(|id| self.rule(script, cascades[id].rule));
        self.stages.push(start..self.lines);
    }

    fn steps(&mut self, script: &Script, cascades: &Cascades, steps: &[Step]) {
        for step in steps.iter().filter(|step| !step.is_handler()) {
            match step {
                Step::Rules(rules) => {
                    for rule in rules {
                        self.rule(script, rule);
                        self.cascade(script, cascades, Node::Rule(rule));
                    }
                }
                Step::Each(query, body) => {
                    self.line(script, [Node::Query(query)]);
                    let items = || query.sources().map(|source| source.item);
                    let passes = || items().map(Holder::Passes);
                    self.declared.extend(passes().map(|it| (it, self.lines)));
                    self.declared.extend(items().map(|it| (Holder::Name(it), self.lines + 1)));
                    self.stage(script, cascades, step, body);
                    passes().for_each(|it| self.uses.entry(it).or_default().push(self.lines - 1));
                }
                Step::Timeline(_, body) | Step::Repeat(_, body) => {
                    self.stage(script, cascades, step, body)
                }
                _ => {
                    self.line(script, [Node::Step(step)]);
                    let var = match step {
                        Step::Let(var, _) => *var,
                        Step::State(state) => state.var,
                        _ => continue,
                    };
                    self.declared.insert(Holder::Name(var), self.lines);
                }
            }
        }
    }

    fn stage(&mut self, script: &Script, cascades: &Cascades, stage: &Step, body: &[Step]) {
        let start = self.lines;
        // The start of a pass is a line, at which its names get their values.
        self.lines += 1;
        with_stack(|| self.steps(script, cascades, body));
        self.cascade(script, cascades, Node::Step(stage));
        self.stages.push(start..self.lines);
    }

    fn line<'s>(&mut self, script: &'s Script, parts: impl IntoIterator<Item = Node<'s>>) {
        let mut waiting: Vec<Node> = parts.into_iter().collect();
        let (mut functions, mut actions) = (FxHashSet::default(), FxHashSet::default());
        let mut note = |holder| self.uses.entry(holder).or_default().push(self.lines);
        while let Some(node) = waiting.pop() {
            let mut unread: Option<&Expr> = None;
            match node {
                Node::Expr(expr) => match &expr.kind {
                    ExprKind::Var(var) => note(Holder::Name(*var)),
                    ExprKind::Builtin(builtin, arguments) if ignores_order(*builtin) => {
                        unread = arguments.first();
                        if *builtin == Builtin::Shuffle {
                            note(Holder::Shuffle(expr.span));
                        }
                    }
                    ExprKind::In(_, collection) => unread = Some(collection),
                    ExprKind::Call(id, _) if functions.insert(*id) => {
                        waiting.push(Node::Expr(&script[*id].body))
                    }
                    _ => {}
                },
                Node::Effect(effect) => match &effect.kind {
                    EffectKind::Write { place, .. } => unread = Some(place),
                    EffectKind::Call(id, _) if actions.insert(*id) => {
                        waiting.extend(script[*id].body.iter().map(Node::Effect))
                    }
                    _ => {}
                },
                _ => {}
            }
            let unread = unread.filter(|expr| matches!(expr.kind, ExprKind::Var(_)));
            node.children(&mut |child| match (child, unread) {
                (Node::Expr(child), Some(unread)) if std::ptr::eq(child, unread) => {}
                _ => waiting.push(child),
            });
        }
        self.lines += 1;
    }

    /// A rule that may choose after the shuffle, and before a read of what holds its order.
    fn chooser_that_sees(&self, holder: Holder, shuffle: Holder) -> Option<RuleId> {
        let declared = *self.declared.get(&holder)?;
        let (shuffled, read) =
            (*self.uses.get(&shuffle)?.first()?, *self.uses.get(&holder)?.last()?);
        let sees = |&&(_, line): &&(RuleId, usize)| {
            // Within a stage that the name outlasts, every line may come before any other.
            let outlasted =
                |stage: &&Range<usize>| stage.start >= declared && stage.contains(&line);
            let round = self.stages.iter().rfind(outlasted).cloned().unwrap_or(line..line);
            declared <= line && shuffled < round.end && read >= round.start
        };
        self.choices.iter().find(sees).map(|&(rule, _)| rule)
    }
}
