//! Warns where a `choose` would pick its match knowing a draw that comes after it.
//!
//! Only top-level lines may draw in a script whose goal is not `expected`, so each line is taken as a whole.

use rustc_hash::FxHashSet;

use super::Report;
use super::paths::first_name;
use crate::check::tree::{
    Builtin, EffectKind, ExprKind, Mode, Node, Rule, RuleId, Script, Step, VarId, VarKind,
};
use crate::source::{Diagnostic, Span};

/// What a line does, with all that it calls.
#[derive(Default)]
struct Line {
    reads: FxHashSet<VarId>,
    writes: Vec<VarId>,
    draw: Option<Span>,
    chooser: Option<RuleId>,
    /// It may refuse the input or pass over later lines, and so decide which choice is best.
    diverts: bool,
}

pub(super) fn check(script: &Script, report: &mut Report) {
    let Some(goal) = script.goal.as_ref().filter(|goal| !goal.expected) else { return };
    let steps = script.steps.iter().map(|step| Line::of(script, Node::Step(step)));
    let result = script.result.iter().map(|result| Line {
        writes: vec![result.var],
        ..Line::of(script, Node::Expr(&result.value))
    });
    let goal = Line { diverts: true, ..Line::of(script, Node::Expr(&goal.value)) };
    let mut lines = steps.chain(result).chain([goal]);
    let Some(chooser) = lines.find_map(|line| line.chooser) else { return };
    // Each name whose value depends on a late draw, with that draw.
    let mut drawn = Vec::<(VarId, Span)>::new();
    for line in lines {
        let read = drawn.iter().find(|(var, _)| line.reads.contains(var));
        let Some(draw) = read.map(|(_, draw)| *draw).or(line.draw) else { continue };
        if line.diverts {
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
        drawn.extend(line.writes.iter().map(|&var| (var, draw)));
    }
}

impl Line {
    fn of(script: &Script, root: Node) -> Self {
        let (mut line, mut waiting) = (Self::default(), vec![root]);
        let (mut functions, mut actions) = (FxHashSet::default(), FxHashSet::default());
        while let Some(part) = waiting.pop() {
            part.walk(&mut |node| match node {
                Node::Step(Step::Let(var, _)) => line.writes.push(*var),
                Node::Step(Step::State(state)) => line.writes.push(state.var),
                Node::Step(Step::Require(_)) => line.diverts = true,
                Node::Rule(Rule { id, query: Some((Mode::Choose, _)), .. }) => {
                    line.chooser.get_or_insert(*id);
                }
                Node::Expr(expr) => match expr.kind {
                    ExprKind::Var(var) => _ = line.reads.insert(var),
                    ExprKind::Builtin(Builtin::Random | Builtin::Chance | Builtin::Shuffle, _) => {
                        line.draw.get_or_insert(expr.span);
                    }
                    ExprKind::Call(id, _) if functions.insert(id) => {
                        waiting.push(Node::Expr(&script[id].body))
                    }
                    ExprKind::Reject(_) => line.diverts = true,
                    _ => {}
                },
                Node::Effect(effect) => match &effect.kind {
                    EffectKind::Write { place, .. }
                    | EffectKind::Remove { place, .. }
                    | EffectKind::RemoveEnd { place, .. } => line.writes.extend(first_name(place)),
                    EffectKind::Call(id, _) if actions.insert(*id) => {
                        waiting.extend(script[*id].body.iter().map(Node::Effect))
                    }
                    EffectKind::Reject(_) | EffectKind::Finish => line.diverts = true,
                    _ => {}
                },
                _ => {}
            });
        }
        // A bound name or a parameter may stand for a part of anything that the line names.
        let kind = |var: &VarId| script[*var].kind;
        if line
            .writes
            .iter()
            .any(|var| matches!(kind(var), VarKind::Bound | VarKind::Parameter { .. }))
        {
            let is_path = |var: &&VarId| matches!(kind(var), VarKind::State | VarKind::Input);
            line.writes.extend(line.reads.iter().filter(is_path));
        }
        line
    }
}
