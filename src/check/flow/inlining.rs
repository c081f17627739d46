//! The limits on a script once each action's body stands in place of its calls.

use super::Report;
use super::calls::Calls;
use crate::check::tree::{ActionId, Cascades, Effect, EffectKind, Expr, ExprKind, Node, Script};
use crate::source::{Diagnostic, Span};

/// Thirty actions that each call the next twice make a billion effects. This many parts of the
/// tree still compile in about a second.
const MOST_INLINED_PARTS: u64 = 500_000;

/// The language's limit on nesting, which the later stages' stacks rely on.
const DEEPEST_INLINING: u32 = 256;

#[derive(Clone, Copy, Default)]
struct Bulk {
    parts: u64,
    /// Of effects inside effects, a call counting as one level.
    depth: u32,
}

/// `Script::parts`, if the script is within the limits, so that a pass may enter every call.
pub(super) fn parts(script: &Script, calls: &Calls, report: &mut Report) -> Option<u64> {
    let mut bulks = vec![Bulk::default(); script.actions.len()];
    for &index in &calls.actions {
        let action = &script.actions[index];
        let mut bulk = Bulk::default();
        for effect in &action.body {
            measure(Node::Effect(effect), 0, &bulks, &mut bulk);
        }
        if bulk.depth > DEEPEST_INLINING {
            report.add(too_deep(&action.name, action.span));
            return None;
        }
        bulks[index] = bulk;
    }

    let mut sites = Vec::new();
    let sample = script.sample.iter().flat_map(|sample| &sample.body).map(Node::Effect);
    for root in script.steps.iter().map(Node::Step).chain(sample) {
        root.walk(&mut |node| {
            if let Node::Effect(Effect { kind: EffectKind::Call(id, _), span }) = node {
                sites.push((*id, *span));
            }
        });
    }
    sites.extend(uncalled(script).into_iter().map(|id| (id, script[id].span)));
    let parts = |&(id, _): &(ActionId, Span)| bulks[id.0 as usize].parts;
    let total = sites.iter().map(parts).fold(0, u64::saturating_add);
    match sites.iter().max_by_key(|site| parts(site)) {
        Some(&(id, span)) if total > MOST_INLINED_PARTS => {
            report.add(too_large(&script[id].name, span));
            None
        }
        _ => {
            let mut own = 0;
            for root in super::roots(script) {
                root.walk(&mut |node| {
                    let is_literal =
                        matches!(node, Node::Expr(Expr { kind: ExprKind::Constant(_), .. }));
                    own += u64::from(!is_literal);
                });
            }
            Some(own + total)
        }
    }
}

/// Likewise for `on` rules, which each timeline, and each stage with some of its own, has a copy of.
pub(super) fn handler_parts(
    script: &Script,
    cascades: &Cascades,
    report: &mut Report,
) -> Option<u64> {
    let copied = |handler: &&crate::check::tree::Handler| {
        (handler.size as u64).saturating_mul(handler.hosts.saturating_sub(1) as u64)
    };
    let total = cascades.handlers().iter().map(|it| copied(&it)).fold(0, u64::saturating_add);
    let largest = cascades.handlers().iter().max_by_key(copied);
    let Some(handler) = largest.filter(|_| total > MOST_INLINED_PARTS) else { return Some(total) };
    let rule = &script[handler.rule.id];
    report.add(
        Diagnostic::error("handlers-too-large", "the script is too large with its `on` rules written out")
            .label(rule.span, format!("`{}` adds the most", rule.name))
            .note("each timeline, and each stage with `on` rules of its own, has a copy of those that it can set off")
            .help("move the stages' own `on` rules out to the stage or file that holds the others"),
    );
    None
}

/// The actions that nothing calls. They are checked too, each as if called once.
pub(super) fn uncalled(script: &Script) -> Vec<ActionId> {
    let mut called = vec![false; script.actions.len()];
    for root in super::roots(script) {
        root.walk(&mut |node| {
            if let Node::Effect(Effect { kind: EffectKind::Call(id, _), .. }) = node {
                called[id.0 as usize] = true;
            }
        });
    }
    (0..).map(ActionId).zip(called).filter(|(_, called)| !called).map(|(id, _)| id).collect()
}

fn measure(node: Node, mut depth: u32, bulks: &[Bulk], total: &mut Bulk) {
    let mut called = Bulk::default();
    if let Node::Effect(effect) = node {
        depth += 1;
        if let EffectKind::Call(id, _) = effect.kind {
            called = bulks[id.0 as usize];
        }
    }
    total.parts = total.parts.saturating_add(called.parts).saturating_add(1);
    total.depth = total.depth.max(depth + called.depth);
    node.children(&mut |child| measure(child, depth, bulks, total));
}

fn too_deep(name: &str, span: Span) -> Diagnostic {
    let message = format!("`{name}` and the actions it calls nest over {DEEPEST_INLINING} deep");
    Diagnostic::error("actions-too-deep", message)
        .label(span, "each call and each block inside it is one level")
        .help("call the actions one after another, rather than each from the one before")
}

fn too_large(name: &str, span: Span) -> Diagnostic {
    Diagnostic::error("actions-too-large", "the script is too large with its actions written out")
        .label(span, format!("`{name}` adds the most"))
        .note(format!(
            "each call is a copy of the action's body, and the copies may hold \
             {MOST_INLINED_PARTS} names, values and operators in all"
        ))
        .help("turn repeated calls into one call in a loop: `each _ in 1..n { … }`")
}
