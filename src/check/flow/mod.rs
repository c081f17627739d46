//! The static rules that are not about names or types: what may stand where, what a write may
//! disturb, and whether a table covers every value.
//!
//! The tree may hold what an earlier error left behind, recursion included. Nothing here loops on
//! that or reports it again.

mod calls;
mod coverage;
mod gaps;
mod hazards;
mod hearing;
mod inlining;
mod late_draws;
mod literals;
mod paths;
mod placement;
mod rounding;
mod settle;
mod shuffles;
mod skipped_calls;
mod timers;
mod writes;

use rustc_hash::FxHashSet;

use super::tree::{Node, Script, Summaries, with_stack};
use crate::source::{Diagnostic, Sources, Span};

/// Checks a typed tree, and settles which bound names stand for their items.
pub fn analyse(script: &mut Script, sources: &Sources, diagnostics: &mut Vec<Diagnostic>) {
    let mut report = Report { sources, diagnostics, seen: FxHashSet::default() };
    let calls = calls::Calls::of(script);
    let summaries = Summaries::new(script);
    placement::check(script, &summaries, &mut report);
    hearing::check(script, &summaries, &mut report);
    gaps::check(script, &mut report);
    literals::check(script, &mut report);
    rounding::check(script, &mut report);
    // A draw where none may stand has been told of already.
    if !report.diagnostics.iter().any(Diagnostic::is_error) {
        late_draws::check(script, &summaries, &mut report);
        shuffles::check(script, &summaries.cascades, &mut report);
        timers::check(script, &mut report);
    }
    skipped_calls::check(script, &calls, &mut report);
    if let Some(parts) = inlining::parts(script, &calls, &mut report)
        && let Some(copied) = inlining::handler_parts(script, &summaries.cascades, &mut report)
    {
        let copies = writes::check(script, &calls, &summaries.cascades, &mut report);
        script.parts += parts + copied;
        settle::bound_names(script, &copies);
    }
}

/// Collects diagnostics. An action is judged at each of its calls, but a fault is told once.
struct Report<'a> {
    sources: &'a Sources,
    diagnostics: &'a mut Vec<Diagnostic>,
    seen: FxHashSet<(&'static str, Option<Span>)>,
}

impl Report<'_> {
    fn add(&mut self, diagnostic: Diagnostic) {
        if self.seen.insert((diagnostic.code, diagnostic.span())) {
            self.diagnostics.push(diagnostic);
        }
    }

    /// The script's words at `span`, cut to fit in a message.
    fn quote(&self, span: Span) -> String {
        /// Enough for any ordinary place, like `teams[match.home].points`.
        const LONGEST_QUOTE: usize = 40;
        let text = self.sources.text(span);
        let line = text.lines().next().unwrap_or_default();
        let kept: String = line.chars().take(LONGEST_QUOTE).collect();
        if kept.len() < text.len() { format!("{kept}…") } else { kept }
    }
}

/// Every part of a script that no other part holds.
fn roots(script: &Script) -> impl Iterator<Item = Node<'_>> {
    let exprs = (script.asides())
        .chain(script.inputs.iter().filter_map(|input| input.default.as_ref()))
        .chain(script.functions.iter().map(|function| &function.body))
        .chain(script.result.iter().map(|result| &result.value))
        .chain(script.goal.iter().flat_map(|goal| [&goal.value].into_iter().chain(&goal.player)));
    let bodies = script.actions.iter().map(|action| &action.body);
    let effects = bodies.chain(script.sample.iter().map(|sample| &sample.body)).flatten();
    exprs
        .map(Node::Expr)
        .chain(effects.map(Node::Effect))
        .chain(script.steps.iter().map(Node::Step))
}
