//! Holds each `on` rule's needs against the places that can set it off, and warns of an event that
//! nothing hears and of a rule that hears nothing.

use rustc_hash::FxHashMap;

use super::{Report, with_stack};
use crate::check::checker::listed;
use crate::check::tree::{
    Cascade, Cascades, Expr, ExprKind, Handler, Node, Script, Step, Summaries, VarId, Variant,
};
use crate::source::{Diagnostic, Span};

struct Needs {
    /// Of the `let`s and `state`s that it uses, the last to be declared, with that use.
    latest: Option<(VarId, Span)>,
    timeline: Option<(&'static str, Span)>,
}

struct Hearing<'a, 'r> {
    script: &'a Script,
    cascades: &'a Cascades<'a>,
    report: &'a mut Report<'r>,
    /// For each `let` and `state` of the file or a stage, how many are written before it.
    order: FxHashMap<VarId, usize>,
    /// By handler.
    needs: Vec<Needs>,
    /// How many of those the walk has passed.
    declared: usize,
}

pub(super) fn check(script: &Script, summaries: &Summaries, report: &mut Report) {
    let cascades = &*summaries.cascades;
    if cascades.handlers().is_empty() && cascades.emits.is_empty() {
        return;
    }
    let mut order = FxHashMap::default();
    for step in &script.steps {
        Node::Step(step).walk(&mut |node| {
            if let Node::Step(step) = node {
                order.extend(step.name().map(|var| (var, order.len())));
            }
        });
    }
    let needs = cascades.handlers().iter().map(|it| needs_of(it, summaries, &order)).collect();
    let mut hearing = Hearing { script, cascades, report, order, needs, declared: 0 };
    hearing.steps(&script.steps, false);
    hearing.left_behind();
    // What has an error may have been the missing `emit` or rule.
    if !hearing.report.diagnostics.iter().any(Diagnostic::is_error) {
        hearing.unheard_events();
        hearing.idle_handlers();
    }
}

fn needs_of(handler: &Handler, summaries: &Summaries, order: &FxHashMap<VarId, usize>) -> Needs {
    let uses = summaries.of([Node::Rule(handler.rule)]).uses;
    let mut named = Vec::from_iter(uses.latest.map(|(_, var, span)| (var, span)));
    Node::Rule(handler.rule).walk(&mut |node| {
        if let Node::Expr(Expr { kind: ExprKind::Var(var), span, .. }) = node {
            named.extend(order.contains_key(var).then_some((*var, *span)));
        }
    });
    let latest = named.into_iter().rev().max_by_key(|(var, _)| order.get(var));
    Needs { latest, timeline: uses.timeline }
}

impl Hearing<'_, '_> {
    fn steps(&mut self, steps: &[Step], is_in_timeline: bool) {
        for step in steps {
            match step {
                Step::Rules(rules) => {
                    for cascade in rules.iter().filter_map(|it| self.cascades.of_rule(it.id)) {
                        self.check_names(cascade, false);
                        self.check_clock(cascade, is_in_timeline);
                    }
                }
                Step::Timeline(_, body) => {
                    if let Some(cascade) = self.cascades.of_timeline(step) {
                        self.check_names(cascade, true);
                    }
                    with_stack(|| self.steps(body, true));
                }
                Step::Each(_, body) | Step::Repeat(_, body) => {
                    with_stack(|| self.steps(body, is_in_timeline));
                }
                _ => self.declared += usize::from(step.name().is_some()),
            }
        }
    }

    fn check_names(&mut self, cascade: &Cascade, is_delayed: bool) {
        for (&id, &emit) in &cascade.handlers {
            let latest = self.needs[id.0].latest;
            let Some((var, used)) = latest.filter(|(var, _)| self.order[var] >= self.declared)
            else {
                continue;
            };
            let (rule, var) = (&self.script[self.cascades[id].rule.id].name, &self.script[var]);
            let name = &var.name;
            let (when, help) = match is_delayed {
                true => (
                    "an `after` block leads to this, between the ticks",
                    format!("declare `{name}` above the timeline"),
                ),
                false => (
                    "this can set it off before that",
                    format!("declare `{name}` above the first rule that can set `{rule}` off"),
                ),
            };
            let message = format!("rule `{rule}` can be set off when `{name}` does not exist");
            self.report.add(
                Diagnostic::error("used-before-its-line", message)
                    .label(used, "used here")
                    .label(var.span, "it gets its value here")
                    .label(emit, when)
                    .help(help),
            );
        }
    }

    fn check_clock(&mut self, cascade: &Cascade, is_in_timeline: bool) {
        for (&id, &emit) in cascade.handlers.iter().filter(|_| !is_in_timeline) {
            let Some((word, origin)) = self.needs[id.0].timeline else { continue };
            let rule = &self.script[self.cascades[id].rule.id].name;
            self.report.add(
                Diagnostic::error("needs-timeline", format!("`{word}` needs a timeline"))
                    .label(origin, "there may be no tick here")
                    .label(emit, format!("this can set `{rule}` off outside a timeline"))
                    .help(format!(
                        "move `{rule}` into a timeline, to hear only what happens there"
                    )),
            );
        }
    }

    fn left_behind(&mut self) {
        for &(emit, id) in &self.cascades.left_behind {
            let rule = &self.script[self.cascades[id].rule.id];
            let message = format!("rule `{}` cannot hear this `after` block", rule.name);
            self.report.add(
                Diagnostic::error("heard-too-late", message)
                    .label(emit, "this runs between the ticks, outside the timeline's inner stages")
                    .label(rule.span, "this listens only while its stage runs")
                    .help(format!("move `{}` out of its stage, into the timeline", rule.name)),
            );
        }
    }

    fn names(&self, variants: &[Variant]) -> String {
        let name = |&(id, ordinal): &Variant| &*self.script.types[id].variants[ordinal].name;
        listed(variants.iter().map(name)).replace("` and ", "` or ")
    }

    fn unheard_events(&mut self) {
        let cascades = self.cascades;
        for (&span, &(event, _)) in cascades.emits.iter().filter(|(_, (_, is_heard))| !is_heard) {
            let variants = cascades.variants(event);
            let Some(&(id, ordinal)) = variants.first() else { continue };
            let message = format!("no rule hears {}", self.names(&variants));
            let warning =
                Diagnostic::warning("unheard-event", message).label(span, "this does nothing");
            let listens = |it: &&Handler| it.hears.iter().any(|heard| variants.contains(heard));
            self.report.add(match cascades.handlers().iter().find(listens) {
                Some(handler) => {
                    let rule = &self.script[handler.rule.id];
                    warning
                        .label(rule.span, "this hears only what is emitted while its stage runs")
                        .help(format!("move `{}` out of its stage", rule.name))
                }
                None => {
                    let name = &self.script.types[id].variants[ordinal].name;
                    warning.help(format!("add `rule NAME on {name} {{ … }}`, or leave this out"))
                }
            });
        }
    }

    fn idle_handlers(&mut self) {
        for handler in self.cascades.handlers().iter().filter(|it| it.hosts == 0) {
            let (rule, events) = (&self.script[handler.rule.id].name, self.names(&handler.hears));
            let place = if handler.depth == 0 { "" } else { " in its stage" };
            let message = format!("rule `{rule}` can never fire: nothing{place} emits {events}");
            self.report.add(
                Diagnostic::warning("never-emitted", message)
                    .label(handler.trigger.pattern.span, "")
                    .help(format!(
                        "`emit` it in a rule{place} that can fire, or leave `{rule}` out"
                    )),
            );
        }
    }
}
