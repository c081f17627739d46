//! Gives each state its verdict, once all that it leads to have theirs.

use super::cycle::Cycle;
use super::worth::{Bounds, Side, Verdict, Worth, mean_down};
use super::{Solver, Stop};
use crate::engine::walk::{Edge, Full, Graph, Node, StateId, Visitor};
use crate::engine::{ErrorKind, Host};

pub(super) struct Search<'a> {
    pub solver: &'a mut Solver,
    pub host: &'a dyn Host,
}

impl Visitor for Search<'_> {
    type Stop = Stop;

    fn graph(&self) -> &Graph {
        &self.solver.graph
    }

    fn open(&mut self, state: StateId) -> Result<(), Stop> {
        let will_need_all = !self.solver.prunes();
        let Solver { graph, terms, .. } = &mut *self.solver;
        graph.prepare(state, will_need_all, self.host)?;
        match graph.read(state) {
            (Node::Mishap, _)
                if graph.mishap(state).is_some_and(|it| it.0.kind != ErrorKind::Refused) =>
            {
                Err(Stop::Fails(state))
            }
            (Node::Chance(_), edges) if edges.left > 1 && !terms.is_mean => Err(Stop::Draw(state)),
            _ => Ok(()),
        }
    }

    /// No move can be better than one that is sure of the best goal there is.
    #[inline]
    fn is_settled(&self, state: StateId, edge: Edge) -> bool {
        let Solver { graph, terms, .. } = &*self.solver;
        let (Some((least, greatest)), true) = (terms.ends, self.solver.prunes()) else {
            return false;
        };
        let (Node::Choice { opposes }, Some(Verdict::Within(bounds))) =
            (graph.node(state), self.solver.verdict(edge.to))
        else {
            return false;
        };
        let side = terms.side(opposes);
        bounds.is_tight()
            && *bounds.sure_for(side)
                == terms.worth(if side == Side::Max { greatest } else { least })
    }

    fn close(&mut self, members: &[StateId], is_cycle: bool) -> Result<(), Stop> {
        let solver = &mut *self.solver;
        solver.verdicts.resize(solver.graph.size(), None);
        if solver.terms.is_mean && !solver.terms.is_expected {
            solver.check_foresight(members)?;
        }
        if is_cycle {
            return Ok(Cycle::solve(solver, members)?);
        }
        let verdict = solver.weigh(members[0])?;
        solver.verdicts[members[0] as usize] = Some(verdict);
        Ok(())
    }
}

impl Solver {
    /// With `expected` a sure best goal is rare, and looking ahead on all threads gains more.
    #[inline]
    fn prunes(&self) -> bool {
        self.terms.ends.is_some() && !self.terms.is_expected
    }

    /// Without `expected`, draws may come only before the choices.
    fn check_foresight(&mut self, members: &[StateId]) -> Result<(), Stop> {
        let graph = &self.graph;
        let is_draw =
            |state| matches!(graph.read(state), (Node::Chance(_), edges) if edges.left > 1);
        let leads_to_draw = |&state: &StateId| {
            is_draw(state) || graph.edges(state).any(|it| self.before_draws.contains(&it.to))
        };
        if !members.iter().any(leads_to_draw) {
            return Ok(());
        }
        self.before_draws.extend(members);
        let choice =
            members.iter().find(|&&state| matches!(graph.node(state), Node::Choice { .. }));
        choice.map_or(Ok(()), |&choice| Err(Stop::Draw(choice)))
    }

    /// What a move is worth to the side that may make it, unless it is no candidate. One whose state
    /// has no verdict was not tried, since an earlier move could not be bettered.
    #[inline]
    pub(super) fn option(&self, edge: Edge, side: Side) -> Result<Option<Bounds>, Full> {
        match self.verdict(edge.to) {
            Some(Verdict::Within(bounds)) => bounds.plus(self.graph.reward(edge.reward)).map(Some),
            Some(Verdict::Endless) if side != self.terms.own => Ok(Some(self.terms.unknown())),
            _ => Ok(None),
        }
    }

    fn weigh(&self, state: StateId) -> Result<Verdict, Full> {
        let edges = self.graph.edges(state);
        let has =
            |wanted: Verdict| edges.clone().any(|edge| self.verdict(edge.to) == Some(&wanted));
        let (node, cursor) = self.graph.read(state);
        let bounds = match node {
            Node::End => Some(Bounds::of_end(&self.graph, state, self.terms.is_mean)?),
            Node::Chance(total) if cursor.left > 1 => self.mean(edges.clone(), total as f64)?,
            Node::Chance(_) => self.best_option(edges.clone(), self.terms.own)?,
            Node::Choice { opposes } => {
                let can_end =
                    |edge: Edge| matches!(self.verdict(edge.to), Some(Verdict::Within(_)));
                let best = self.best_option(edges.clone(), self.terms.side(opposes))?;
                best.filter(|_| edges.clone().any(can_end))
            }
            Node::Mishap | Node::Unexpanded => None,
        };
        let is_choice = matches!(node, Node::Choice { .. });
        Ok(match bounds {
            Some(bounds) => Verdict::Within(self.sharpened(bounds)),
            None if has(Verdict::Endless) && (is_choice || !has(Verdict::Refused)) => {
                Verdict::Endless
            }
            None => Verdict::Refused,
        })
    }

    #[inline]
    fn best_option(
        &self,
        edges: impl Iterator<Item = Edge>,
        side: Side,
    ) -> Result<Option<Bounds>, Full> {
        let mut best: Option<Bounds> = None;
        for edge in edges {
            match (self.option(edge, side)?, &mut best) {
                (Some(option), Some(best)) => best.offer(option, side),
                (Some(option), None) => best = Some(option),
                (None, _) => {}
            }
        }
        Ok(best)
    }

    /// There is none if any outcome is refused or endless, since leaving that out would bias it.
    fn mean(&self, edges: impl Iterator<Item = Edge>, total: f64) -> Result<Option<Bounds>, Full> {
        let mut outcomes = smallvec::SmallVec::<[[f64; 3]; 16]>::new();
        for edge in edges {
            let Some(Bounds { low, high }) = self.option(edge, self.terms.own)? else {
                return Ok(None);
            };
            outcomes.push([low.to_f64(), high.to_f64(), share(edge.weight, total)]);
        }
        let low = mean_down(outcomes.iter().map(|&[low, _, probability]| (low, probability)));
        let high = -mean_down(outcomes.iter().map(|&[_, high, probability]| (-high, probability)));
        Ok(Some(Bounds { low: Worth::of_f64(low), high: Worth::of_f64(high) }))
    }

    /// A side that can force the best goal there is gains nothing by playing for ever.
    #[inline]
    pub(super) fn sharpened(&self, bounds: Bounds) -> Bounds {
        match self.terms.ends {
            Some((_, greatest)) if bounds.low == self.terms.worth(greatest) => {
                Bounds::exactly(bounds.low)
            }
            Some((least, _)) if bounds.high == self.terms.worth(least) => {
                Bounds::exactly(bounds.high)
            }
            _ => bounds,
        }
    }
}

/// Most weights fit a `u64`, which is far quicker to convert.
#[inline]
pub fn share(weight: u128, total: f64) -> f64 {
    u64::try_from(weight).map_or_else(|_| weight as f64, |weight| weight as f64) / total
}
