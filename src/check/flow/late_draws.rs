//! Warns where a `choose` would pick its match knowing a draw that comes after it.
//!
//! Only top-level lines may draw in a script whose goal is not `expected`, so each line is taken as a whole.

use super::Report;
use crate::check::tree::{Node, Script, Summaries, VarId};
use crate::source::{Diagnostic, Span};

pub(super) fn check(script: &Script, summaries: &Summaries, report: &mut Report) {
    let Some(goal) = script.goal.as_ref().filter(|goal| !goal.expected) else { return };
    let steps = script.steps.iter().filter(|step| !step.is_handler());
    let steps = steps.map(|step| (summaries.of([Node::Step(step)]), step.name()));
    let result = script.result.iter().map(|it| (summaries.expr(&it.value), Some(it.var)));
    let mut goal_line = summaries.expr(&goal.value);
    goal_line.uses.finish = Some(goal.value.span);
    let mut lines = steps.chain(result).chain([(goal_line, None)]);
    let Some(chooser) = lines.find_map(|(line, _)| line.uses.choice) else { return };
    // Each name whose value depends on a late draw, with that draw.
    let mut drawn = Vec::<(VarId, Span)>::new();
    for (line, declared) in lines {
        let read = drawn.iter().find(|(var, _)| line.reads.contains(var));
        let Some(draw) = read.map(|(_, draw)| *draw).or(line.uses.chance) else { continue };
        // A line that ends the run, one way or another, decides which choice is best.
        if line.uses.reject.or(line.uses.finish).is_some() {
            let name = &script[chooser].name;
            let message = format!("rule `{name}` chooses as if it knew a draw that comes after it");
            return report.add(
                Diagnostic::warning("draw-after-choice", message)
                    .label(draw, "this can change which choice is best")
                    .label(script[chooser].span, "but the choice is made here")
                    .note("`verify`, `diff` and `odds` leave such a run undecided")
                    .help("draw above the rule if the player knows the draw; if not, put `expected` after `maximize` or `minimize`"),
            );
        }
        drawn.extend(summaries.written(&line).into_iter().chain(declared).map(|var| (var, draw)));
    }
}
