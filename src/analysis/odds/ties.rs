//! Finds the given inputs that `sample` would have drawn together with others. Giving one only
//! replaces it, so the others no longer go with it.

use crate::analysis::search::Origin;
use crate::check::tree::{EffectKind, Node, Script, Summaries, VarId, Vars};

/// Inputs that depend on the same draws.
#[derive(Clone, Debug)]
pub struct Tie {
    pub given: Vec<VarId>,
    pub drawn: Vec<VarId>,
}

/// Each statement of `sample` is taken as a whole, so a tie may be found where there is none.
pub(super) fn ties(script: &Script, origins: &[Origin]) -> Vec<Tie> {
    let Some(sample) = &script.sample else { return Vec::new() };
    let inputs = |wanted: fn(&Origin) -> bool| -> Vec<VarId> {
        let inputs = script.inputs.iter().zip(origins);
        inputs.filter(|(_, origin)| wanted(origin)).map(|(input, _)| input.var).collect()
    };
    let (given, drawn) =
        (inputs(|it| matches!(it, Origin::Given(_))), inputs(|it| !matches!(it, Origin::Given(_))));
    let summaries = Summaries::new(script);
    // Each group holds names whose values hang together by chance.
    let by_type = inputs(|it| matches!(it, Origin::FiniteType | Origin::OpenType));
    let mut groups: Vec<Vars> = by_type.into_iter().map(|var| Vars::from_iter([var])).collect();
    for (at, effect) in sample.body.iter().enumerate() {
        let mut summary = summaries.of([Node::Effect(effect)]);
        // What is worked out from a given input's last value does go with it.
        let unfinished =
            summaries.written(&summaries.of(sample.body[at..].iter().map(Node::Effect)));
        summary.reads.retain(|var| !given.contains(var) || unfinished.contains(var));
        let mut group = summaries.written(&summary);
        if let EffectKind::Let(var, _) = effect.kind {
            group.insert(var);
        }
        let touched: Vec<Vars>;
        (touched, groups) = groups.into_iter().partition(|it| !it.is_disjoint(&summary.reads));
        if summary.draws() || !touched.is_empty() {
            group.extend(touched.into_iter().flatten());
            groups.push(group);
        }
    }
    let among = |inputs: &[VarId], group: &Vars| {
        inputs.iter().copied().filter(|var| group.contains(var)).collect()
    };
    let ties = groups.iter().map(|it| Tie { given: among(&given, it), drawn: among(&drawn, it) });
    ties.filter(|tie| !tie.given.is_empty() && !tie.drawn.is_empty()).collect()
}
