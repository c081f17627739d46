//! Finds, adds and removes the steps of a list of declarations, however deep in stages they are.

use crate::syntax::ast::{Decl, DeclKind, Rule, Step, StepKind};

/// Where a step stands: its index among the declarations, and then among each stage's steps.
pub type Position = Vec<usize>;

/// Visits every step, each stage before what is in it.
pub fn each_step<'d>(decls: &'d [Decl], visit: &mut dyn FnMut(&[usize], &'d Step)) {
    fn descend<'d>(step: &'d Step, at: &mut Position, visit: &mut dyn FnMut(&[usize], &'d Step)) {
        visit(at, step);
        let StepKind::Stage(stage) = &step.kind else { return };
        for (index, inner) in stage.steps.iter().enumerate() {
            at.push(index);
            descend(inner, at, visit);
            at.pop();
        }
    }
    for (index, decl) in decls.iter().enumerate() {
        if let DeclKind::Step(step) = &decl.kind {
            descend(step, &mut vec![index], visit);
        }
    }
}

/// The first step that `fits`.
pub fn find(decls: &[Decl], fits: impl Fn(&Step) -> bool) -> Option<Position> {
    let mut found = None;
    each_step(decls, &mut |at, step| {
        if found.is_none() && fits(step) {
            found = Some(at.to_vec());
        }
    });
    found
}

/// The chain that a step is, or else no rules.
pub fn rules_of(step: &Step) -> &[Rule] {
    if let StepKind::Rules(rules) = &step.kind { rules } else { &[] }
}

pub fn step_at<'d>(decls: &'d mut [Decl], at: &[usize]) -> Option<&'d mut Step> {
    let DeclKind::Step(top) = &mut decls.get_mut(*at.first()?)?.kind else { return None };
    at[1..].iter().try_fold(top, |step, &index| inside(step)?.get_mut(index))
}

fn inside(step: &mut Step) -> Option<&mut Vec<Step>> {
    if let StepKind::Stage(stage) = &mut step.kind { Some(&mut stage.steps) } else { None }
}

pub fn chain_at<'d>(decls: &'d mut [Decl], at: &[usize]) -> Option<&'d mut Vec<Rule>> {
    if let StepKind::Rules(rules) = &mut step_at(decls, at)?.kind { Some(rules) } else { None }
}

pub fn insert(decls: &mut Vec<Decl>, at: &[usize], step: Step) {
    let Some((&index, stage)) = at.split_last() else { return };
    match step_at(decls, stage).and_then(inside) {
        Some(steps) => steps.insert(index, step),
        None => {
            decls.insert(index, Decl { span: step.span, doc: None, kind: DeclKind::Step(step) })
        }
    }
}

pub fn remove(decls: &mut Vec<Decl>, at: &[usize]) {
    let Some((&index, stage)) = at.split_last() else { return };
    match step_at(decls, stage).and_then(inside) {
        Some(steps) => drop(steps.remove(index)),
        None => drop(decls.remove(index)),
    }
}
