//! What each write may disturb: bound names, written arguments, clamps, counts and `after` blocks.
//!
//! The walk enters each action at each call, so it knows when two parameters are one place. The
//! limits in `inlining` bound its work.

use std::cmp::Ordering;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Report;
use super::calls::Calls;
use super::paths::{Part, Path};
use crate::check::tree::{
    ActionId, Arithmetic, Cascade, Cascades, Clause, Effect, EffectKind, Expr, ExprKind, Mode,
    Node, Over, Query, Rule, RuleId, Script, Step, VarId, VarKind,
};
use crate::source::Span;
use crate::types::{RecordId, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Change {
    Replace,
    /// `+=` on a collection.
    Grow,
    /// `-=` on a collection.
    Subtract,
    Remove,
}

/// One write, as an error shows it.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub change: Change,
    pub effect: Span,
    pub place: Span,
    /// The outermost call that leads to it.
    pub call: Option<Span>,
    /// The `emit` that sets off the rule in which it stands.
    pub emit: Option<Span>,
}

/// Something in scope that a write may disturb.
struct Watch {
    path: Path,
    span: Span,
    kind: Watched,
}

#[derive(Clone, Copy)]
enum Watched {
    /// The collection that `item` is bound from. `walked` is set for an `each` over a list.
    Source {
        item: VarId,
        walked: bool,
        alone: bool,
    },
    Argument(ActionId),
}

/// What happens in one bound name's scope. In an action, that is at any of its calls: the name
/// stands for its item at all of them or at none.
struct Scope {
    source: Span,
    resize: Option<Site>,
    item_write: Option<Site>,
}

#[derive(Default)]
struct Timeline {
    states: FxHashSet<VarId>,
    /// Writes to anything that has parts, by root.
    reshapes: FxHashMap<VarId, Vec<(Path, Site)>>,
    /// Writes in `after` blocks, each path cut after the last item that was fixed beforehand.
    delayed: Vec<(Path, Site)>,
    listed: FxHashSet<(Path, Option<Change>)>,
}

/// The fields of one record that a clamp reads, outermost first, and that clamp.
type ClampEnd = (Vec<usize>, Span);

struct Writes<'a, 'r> {
    script: &'a Script,
    calls: &'a Calls,
    cascades: &'a Cascades<'a>,
    /// What each `on` rule writes when it fires, and not in an `after` block.
    answers: FxHashMap<RuleId, FxHashMap<(Path, Change), Site>>,
    handler: Option<RuleId>,
    report: &'a mut Report<'r>,
    clamp_ends: FxHashMap<(RecordId, usize), Vec<ClampEnd>>,
    /// What bound names and written parameters stand for.
    aliases: FxHashMap<VarId, Path>,
    watches: FxHashMap<VarId, Vec<Watch>>,
    scopes: FxHashMap<VarId, Scope>,
    timeline: Option<Timeline>,
    delays: u32,
    action: Option<ActionId>,
    call: Option<Span>,
}

/// Gives the bound names that are copies because their collection can be resized or replaced.
pub(super) fn check(
    script: &Script,
    calls: &Calls,
    cascades: &Cascades,
    report: &mut Report,
) -> FxHashSet<VarId> {
    let mut writes = Writes {
        script,
        calls,
        cascades,
        answers: FxHashMap::default(),
        handler: None,
        report,
        clamp_ends: clamp_ends(script),
        aliases: FxHashMap::default(),
        watches: FxHashMap::default(),
        scopes: FxHashMap::default(),
        timeline: None,
        delays: 0,
        action: None,
        call: None,
    };
    writes.steps(&script.steps);
    if let Some(sample) = &script.sample {
        writes.effects(&sample.body);
    }
    for function in &script.functions {
        if let ExprKind::Block(effects, _) = &function.body.kind {
            writes.effects(effects);
        }
    }
    for id in super::inlining::uncalled(script) {
        writes.action = Some(id);
        writes.effects(&script[id].body);
    }

    let mut scopes: Vec<_> = writes.scopes.into_iter().collect();
    scopes.sort_by_key(|(item, _)| *item);
    for (item, scope) in &scopes {
        if let (Some(write), Some(resize)) = (scope.item_write, scope.resize) {
            report.item_of_resized(&script[*item].name, scope.source, write, resize);
        }
    }
    scopes.iter().filter(|(_, scope)| scope.resize.is_some()).map(|(item, _)| *item).collect()
}

fn clamp_ends(script: &Script) -> FxHashMap<(RecordId, usize), Vec<ClampEnd>> {
    fn fields_read(expr: &Expr, own: &FxHashMap<VarId, usize>) -> Option<Vec<usize>> {
        match &expr.kind {
            ExprKind::Var(var) => own.get(var).map(|&index| vec![index]),
            ExprKind::Field(record, index) => {
                Some([fields_read(record, own)?, vec![*index]].concat())
            }
            _ => None,
        }
    }
    fn collect(node: Node, own: &FxHashMap<VarId, usize>, found: &mut dyn FnMut(Vec<usize>)) {
        match node {
            Node::Expr(expr) if let Some(fields) = fields_read(expr, own) => found(fields),
            _ => node.children(&mut |child| collect(child, own, found)),
        }
    }
    let mut ends: FxHashMap<_, Vec<ClampEnd>> = FxHashMap::default();
    for (record, values) in (0..).map(RecordId).zip(&script.field_values) {
        let own = values.iter().enumerate().map(|(index, value)| (value.var, index)).collect();
        let is_state = |index: usize| script.types[record].fields[index].is_state;
        for clamp in values.iter().filter_map(|value| value.clamp.as_ref()) {
            for end in clamp.ends() {
                collect(Node::Expr(end), &own, &mut |fields| {
                    // A clamp that reads a `state` field is the error, and not the write.
                    if !is_state(fields[0]) {
                        ends.entry((record, fields[0])).or_default().push((fields, clamp.span));
                    }
                });
            }
        }
    }
    ends
}

impl Writes<'_, '_> {
    fn steps(&mut self, steps: &[Step]) {
        if let Some(timeline) = &mut self.timeline {
            timeline.states.extend(steps.iter().filter_map(|step| match step {
                Step::State(state) => Some(state.var),
                _ => None,
            }));
        }
        // The `on` rules come first, so that what they write is known wherever they are set off.
        let (handlers, others): (Vec<_>, Vec<_>) = steps.iter().partition(|it| it.is_handler());
        for step in handlers.into_iter().chain(others) {
            super::with_stack(|| self.step(step));
        }
    }

    fn step(&mut self, step: &Step) {
        match step {
            Step::Let(..) | Step::State(_) | Step::Require(_) => {}
            Step::Rules(rules) => rules.iter().for_each(|rule| self.rule(rule)),
            Step::Each(query, body) => self.bind(query, Mode::Each, |it| it.steps(body)),
            Step::Repeat(_, body) => self.steps(body),
            Step::Timeline(_, body) => {
                let outer = self.timeline.replace(Timeline::default());
                let cascades = self.cascades;
                let outer_handlers = cascades.reached_in(step).into_iter().map(|id| &cascades[id]);
                outer_handlers.filter(|it| !it.is_in_timeline).for_each(|it| self.rule(it.rule));
                self.steps(body);
                if let Some(timeline) = std::mem::replace(&mut self.timeline, outer) {
                    self.check_delayed(&timeline);
                }
            }
        }
    }

    fn rule(&mut self, rule: &Rule) {
        self.handler = rule.trigger().map(|_| rule.id);
        let cascade = self.cascades.of_rule(rule.id).map(|it| &**it);
        match &rule.query {
            // Only an `each` has more use for its names once the events have been heard.
            Some((Mode::Each, query)) => self.bind(query, Mode::Each, |it| {
                it.effects(&rule.body);
                it.set_off(cascade);
            }),
            Some((mode, query)) => {
                self.bind(query, *mode, |it| it.effects(&rule.body));
                self.set_off(cascade);
            }
            None => {
                self.effects(&rule.body);
                self.set_off(cascade);
            }
        }
        self.handler = None;
    }

    /// Holds what the handlers write against the names that are in scope where they are set off.
    fn set_off(&mut self, cascade: Option<&Cascade>) {
        let Some(cascade) = cascade.filter(|_| self.watches.values().any(|it| !it.is_empty()))
        else {
            return;
        };
        let answers = std::mem::take(&mut self.answers);
        for (&handler, &emit) in &cascade.handlers {
            for ((path, _), site) in
                answers.get(&self.cascades[handler].rule.id).into_iter().flatten()
            {
                self.check_watches(path, Site { emit: Some(emit), ..*site });
            }
        }
        self.answers = answers;
    }

    fn effects(&mut self, effects: &[Effect]) {
        for effect in effects {
            super::with_stack(|| self.effect(effect));
        }
    }

    fn effect(&mut self, effect: &Effect) {
        match &effect.kind {
            EffectKind::Write { place, operator, .. } => {
                let change = match (place.ty.item(), operator) {
                    (Some(_), Some(Arithmetic::Add)) => Change::Grow,
                    (Some(_), Some(Arithmetic::Subtract)) => Change::Subtract,
                    _ => Change::Replace,
                };
                self.write(place, change, effect.span);
            }
            EffectKind::Remove { place, .. } | EffectKind::RemoveEnd { place, .. } => {
                self.write(place, Change::Remove, effect.span);
            }
            EffectKind::Each(query, body) => self.bind(query, Mode::Each, |it| it.effects(body)),
            EffectKind::Call(id, arguments) => self.enter(*id, arguments, effect.span),
            EffectKind::After(_, _, body) => {
                self.delays += 1;
                self.effects(body);
                self.delays -= 1;
            }
            _ => Node::Effect(effect).children(&mut |child| {
                if let Node::Effect(inner) = child {
                    self.effects(std::slice::from_ref(inner));
                }
            }),
        }
    }

    fn path(&self, expr: &Expr) -> Option<Path> {
        let then = |inner: &Expr, part| Some(self.path(inner)?.then(part, self.delays));
        match &expr.kind {
            ExprKind::Var(var) | ExprKind::Neighbour(var, _) => {
                self.aliases.get(var).cloned().or_else(|| {
                    super::settle::starts_a_path(self.script[*var].kind)
                        .then(|| Path { root: *var, steps: Vec::new() })
                })
            }
            ExprKind::Field(record, index) => match record.ty {
                Type::Record(id) => then(record, Part::Field(Some(id), *index)),
                _ => then(record, Part::Field(None, *index)),
            },
            ExprKind::Index(grid, key) if matches!(grid.ty, Type::List(_)) && key.ty.is_tuple() => {
                Some(then(grid, Part::Item(None))?.then(Part::Item(None), self.delays))
            }
            ExprKind::Index(collection, key) => match &key.kind {
                ExprKind::Constant(key) => then(collection, Part::Item(Some(key.clone()))),
                _ => then(collection, Part::Item(None)),
            },
            ExprKind::Present(inner) if inner.ty.is_optional() => then(inner, Part::Present),
            ExprKind::Present(inner) => self.path(inner),
            _ => None,
        }
    }

    /// Runs `body` with these watches on, and with each name standing for its path.
    fn watching(&mut self, names: Vec<(VarId, Watch)>, body: impl FnOnce(&mut Self)) {
        let opened: Vec<_> = names.iter().map(|(name, watch)| (*name, watch.path.root)).collect();
        for (_, watch) in names {
            self.watches.entry(watch.path.root).or_default().push(watch);
        }
        body(self);
        for (name, root) in opened {
            self.aliases.remove(&name);
            self.watches.get_mut(&root).and_then(Vec::pop);
        }
    }

    fn bind(&mut self, query: &Query, mode: Mode, body: impl FnOnce(&mut Self)) {
        let sources = query.clauses.iter().filter_map(|clause| match clause {
            Clause::Source(source) => Some(source),
            _ => None,
        });
        let alone = sources.clone().count() == 1;
        let mut names = Vec::new();
        for source in sources {
            if let Over::Collection(collection) = &source.over
                && matches!(collection.ty, Type::List(_) | Type::Map(..))
                && let Some(path) = self.path(collection)
            {
                let (item, span) = (source.item, collection.span);
                let walked = mode == Mode::Each && matches!(collection.ty, Type::List(_));
                self.aliases.insert(item, path.clone().then(Part::Bound, self.delays));
                names.push((
                    item,
                    Watch { path, span, kind: Watched::Source { item, walked, alone } },
                ));
            }
        }
        self.watching(names, body);
    }

    fn enter(&mut self, id: ActionId, arguments: &[Expr], call: Span) {
        if !self.calls.descends(self.action, id) {
            return;
        }
        let script = self.script;
        let mut names = Vec::new();
        for (&parameter, argument) in script[id].parameters.iter().zip(arguments) {
            if script[parameter].kind == (VarKind::Parameter { written: true })
                && let Some(path) = self.path(argument)
            {
                self.aliases.insert(parameter, path.clone());
                names.push((
                    parameter,
                    Watch { path, span: argument.span, kind: Watched::Argument(id) },
                ));
            }
        }
        let outside = (self.action, self.call);
        (self.action, self.call) = (Some(id), self.call.or(Some(call)));
        self.watching(names, |it| it.effects(&script[id].body));
        (self.action, self.call) = outside;
    }

    fn write(&mut self, place: &Expr, change: Change, effect: Span) {
        let Some(path) = self.path(place).filter(|_| place.ty != Type::Unknown) else { return };
        let site = Site { change, effect, place: place.span, call: self.call, emit: None };
        if let Some(handler) = self.handler.filter(|_| self.delays == 0) {
            self.answers.entry(handler).or_default().entry((path.clone(), change)).or_insert(site);
        }
        self.check_clamps(&path, site);
        self.check_counts(&path, site);
        self.check_watches(&path, site);
        let Some(timeline) = &mut self.timeline else { return };
        if self.delays > 0 {
            let is_held = |step: &super::paths::PathStep| {
                step.delays < self.delays && !matches!(step.into, Part::Field(..))
            };
            if timeline.states.contains(&path.root) {
                let state = &self.script[path.root];
                self.report.after_writes_local(&state.name, state.span, site);
            } else if let Some(last) = path.steps.iter().rposition(is_held) {
                let held = Path { root: path.root, steps: path.steps[..=last].to_vec() };
                if timeline.listed.insert((held.clone(), None)) {
                    timeline.delayed.push((held, site));
                }
            }
        }
        let has_parts =
            !matches!(place.ty, Type::Int | Type::Number | Type::Bool | Type::Text | Type::Date);
        if has_parts && timeline.listed.insert((path.clone(), Some(change))) {
            timeline.reshapes.entry(path.root).or_default().push((path, site));
        }
    }

    fn check_watches(&mut self, path: &Path, site: Site) {
        for watch in self.watches.get(&path.root).into_iter().flatten() {
            let Some(meeting) = path.meets(&watch.path) else { continue };
            match watch.kind {
                Watched::Argument(action) => {
                    if meeting == Ordering::Less && site.change != Change::Grow {
                        self.report.argument_disturbed(&self.script[action].name, watch.span, site);
                    }
                }
                Watched::Source { item, walked, alone } => {
                    let fresh = Scope { source: watch.span, resize: None, item_write: None };
                    let scope = self.scopes.entry(item).or_insert(fresh);
                    match meeting {
                        Ordering::Greater => scope.item_write.get_or_insert(site),
                        _ => scope.resize.get_or_insert(site),
                    };
                    let shifts = site.change == Change::Remove
                        || (site.change == Change::Subtract && !alone);
                    if walked && meeting == Ordering::Equal && shifts {
                        self.report.removed_in_each(watch.span, site);
                    }
                }
            }
        }
    }

    fn check_clamps(&mut self, path: &Path, site: Site) {
        for (at, step) in path.steps.iter().enumerate() {
            let Part::Field(Some(record), field) = step.into else { continue };
            let touches = |(fields, _): &&ClampEnd| {
                let mut pairs = path.steps[at..].iter().zip(fields);
                pairs.all(|(step, field)| matches!(step.into, Part::Field(_, it) if it == *field))
            };
            let mut ends = self.clamp_ends.get(&(record, field)).into_iter().flatten();
            if let Some((_, clamp)) = ends.find(touches) {
                let name = &self.script.types[record].fields[field].name;
                self.report.clamp_end_written(name, *clamp, site);
            }
        }
    }

    /// The items of a counted list may be written, but not its count or its length.
    fn check_counts(&mut self, path: &Path, site: Site) {
        for (at, step) in path.steps.iter().enumerate() {
            let Part::Field(Some(record), written) = step.into else { continue };
            let (fields, depth) = (&self.script.types[record].fields, path.steps.len() - at - 1);
            let levels = fields[written].counts.get(depth..).unwrap_or_default();
            // Taking rows out changes the length of none that is left.
            let is_shortened = matches!(site.change, Change::Remove | Change::Subtract);
            let mut resized =
                levels.iter().take(if is_shortened { 1 } else { usize::MAX }).flatten();
            let counted = fields.iter().find_map(|list| {
                Some((list.counts.iter().flatten().find(|count| count.field == written)?, list))
            });
            if let Some((count, list)) = resized.next().zip(Some(&fields[written])).or(counted) {
                self.report.count_written(&fields[count.field].name, list, site);
            }
        }
    }

    fn check_delayed(&mut self, timeline: &Timeline) {
        for (held, write) in &timeline.delayed {
            // Growth moves no item, but the language holds bound names to the stricter rule.
            let moves = |(path, site): &&(Path, Site)| {
                path.meets(held) == Some(Ordering::Less)
                    && (site.change != Change::Grow
                        || held.steps[path.steps.len()..]
                            .iter()
                            .any(|step| step.into == Part::Bound))
            };
            if let Some((_, resize)) =
                timeline.reshapes.get(&held.root).into_iter().flatten().find(moves)
            {
                self.report.after_item_moves(*write, *resize);
            }
        }
    }
}
