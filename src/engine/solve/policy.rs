//! Which move is taken: the first best one in match order, unless that would go round for ever.

use super::Solver;
use super::cycle::{Cycle, Joins};
use super::worth::{Bounds, Side, Verdict};
use crate::engine::walk::{Edge, Node, StateId};

impl Solver {
    pub(super) fn bounds(&self, state: StateId) -> Option<&Bounds> {
        if let Verdict::Within(bounds) = self.verdict(state)? { Some(bounds) } else { None }
    }

    /// Whether a move is a best one, as far as the bounds can tell.
    pub(super) fn may_be_best(&self, state: StateId, edge: Edge, side: Side) -> bool {
        let (Some(best), Ok(Some(option))) = (self.bounds(state), self.option(edge, side)) else {
            return false;
        };
        let bound =
            if option.is_tight() { option.sure_for(side.other()) } else { option.sure_for(side) };
        !side.prefers(best.sure_for(side), bound)
    }

    /// The edge of the move to take at a choice, if its value is settled.
    pub(super) fn best_edge(&mut self, state: StateId) -> Option<Edge> {
        let Node::Choice { opposes } = self.graph.node(state) else { return None };
        self.bounds(state).filter(|bounds| bounds.is_tight())?;
        if let Some(&answer) = self.detours.get(&state) {
            return self.graph.edges(state).find(|edge| edge.weight == answer.into());
        }
        let side = self.terms.side(opposes);
        let mut candidates =
            self.graph.edges(state).filter(|&edge| self.may_be_best(state, edge, side));
        let first = candidates.next()?;
        let is_close = self.terms.is_mean && candidates.next().is_some();
        drop(candidates);
        is_close.then(|| self.exactly_best(state)).flatten().or(Some(first))
    }

    pub(super) fn best(&mut self, state: StateId) -> Option<u64> {
        self.best_edge(state).map(|edge| edge.weight as u64)
    }

    /// Finds, among the best moves of a cycle that has been solved, ones that lead out of it.
    pub(super) fn find_detours(&mut self, cycle: &Cycle) {
        let is_best = |link: &super::cycle::Link| {
            let member = link.from as usize;
            cycle.sides[member]
                .is_none_or(|side| self.may_be_best(cycle.members[member], link.edge, side))
        };
        let is_best: Vec<bool> = cycle.links.iter().map(is_best).collect();
        let first =
            |member: usize| cycle.links_of(member).find(|&link| is_best[link]).unwrap_or(0) as u32;
        let firsts: Vec<u32> = (0..cycle.size()).map(first).collect();
        let (own, mut is_out) =
            (self.terms.own, cycle.exits_where(|exit| matches!(exit, Verdict::Within(_))));
        let worst = self
            .terms
            .ends
            .map(|(least, greatest)| if own == Side::Max { least } else { greatest });
        let is_lost = |&state: &StateId| {
            self.bounds(state)
                .zip(worst)
                .is_some_and(|(it, worst)| *it.sure_for(own.other()) == self.terms.worth(worst))
        };
        let is_lost: Vec<bool> = cycle.members.iter().map(is_lost).collect();
        // The winner leads out whatever the other does. Where neither can, they do so together.
        for leader in [Some(own), Some(own.other()), None] {
            if is_out.iter().take(cycle.size()).all(|&is_out| is_out) {
                break;
            }
            let is_usable = |link: usize| {
                is_best[link] && !(leader == Some(own) && is_lost[cycle.links[link].from as usize])
            };
            let joins = |member: usize| match cycle.sides[member] {
                None => Joins::ByAny,
                Some(side) if leader.is_none_or(|leader| leader == side) => {
                    Joins::Preferably(firsts[member])
                }
                Some(_) => Joins::ByAll,
            };
            for (member, way) in
                cycle.attract(&mut is_out, is_usable, joins).into_iter().enumerate()
            {
                if let Some(way) = way.filter(
                    |&way| matches!(joins(member), Joins::Preferably(first) if first != way),
                ) {
                    self.detours.insert(
                        cycle.members[member],
                        cycle.links[way as usize].edge.weight as u64,
                    );
                }
            }
        }
    }
}
