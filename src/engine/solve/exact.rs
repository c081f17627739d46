//! The means of a game without cycles, as fractions. The bounds have ruled out most moves, so only
//! those that may be best are worked out.

use rustc_hash::FxHashMap;

use super::Solver;
use super::worth::number_of;
use crate::engine::walk::{Edge, Node, StateId};
use crate::number::{BigFraction, Factored};

/// Fractions may take this share of a run's steps, and of its memory.
const SHARE_OF_LIMITS: u64 = 4;

#[derive(Default)]
pub struct Memo {
    means: FxHashMap<StateId, BigFraction>,
    totals: FxHashMap<u128, Factored>,
    steps: u64,
    bytes: u64,
    is_spent: bool,
}

impl Solver {
    /// There is none where the game has cycles, the goal is a double, or it would pass the limits.
    pub(super) fn exact_mean(&mut self, root: StateId) -> Option<BigFraction> {
        let mut waiting = vec![root];
        while let Some(&state) = waiting.last() {
            if self.exact.is_spent || self.components.has_cycles {
                return None;
            }
            let (before, means) = (waiting.len(), &self.exact.means);
            if !means.contains_key(&state) {
                waiting.extend(
                    self.candidates(state).map(|edge| edge.to).filter(|it| !means.contains_key(it)),
                );
                if waiting.len() > before {
                    continue;
                }
                match self.work_out(state).filter(|_| self.can_afford_fractions()) {
                    Some(mean) => _ = self.exact.means.insert(state, mean),
                    None => self.exact = Memo { is_spent: true, ..Memo::default() },
                }
            }
            waiting.pop();
        }
        self.exact.means.get(&root).cloned()
    }

    /// The first move that is truly best, where that can be had.
    pub(super) fn exactly_best(&mut self, state: StateId) -> Option<Edge> {
        let best = self.exact_mean(state)?;
        self.candidates(state)
            .find(|&edge| self.by_edge(edge).is_some_and(|it| it.compare(&best).is_eq()))
    }

    fn can_afford_fractions(&self) -> bool {
        let (limits, cancel) = (self.options().limits, self.options().cancel.as_ref());
        self.exact.steps <= limits.steps / SHARE_OF_LIMITS
            && self.exact.bytes <= limits.memory / SHARE_OF_LIMITS
            && !cancel.is_some_and(|cancel| cancel.load(std::sync::atomic::Ordering::Relaxed))
    }

    fn candidates(&self, state: StateId) -> impl Iterator<Item = Edge> {
        let side = if let Node::Choice { opposes } = self.graph.node(state) {
            Some(self.terms.side(opposes))
        } else {
            None
        };
        self.graph
            .edges(state)
            .filter(move |&edge| side.is_none_or(|side| self.may_be_best(state, edge, side)))
    }

    fn by_edge(&self, edge: Edge) -> Option<BigFraction> {
        let mut mean = self.exact.means.get(&edge.to)?.clone();
        if edge.reward != 0 {
            mean.add(&BigFraction::of(self.graph.reward(edge.reward).first())?);
        }
        Some(mean)
    }

    fn work_out(&mut self, state: StateId) -> Option<BigFraction> {
        let (node, edges) = self.graph.read(state);
        let mean = match node {
            Node::Chance(total) => {
                let mut sum = BigFraction::default();
                for edge in self.graph.edges(state) {
                    match edge.reward {
                        0 => sum.add_times(self.exact.means.get(&edge.to)?, edge.weight),
                        _ => sum.add_times(&self.by_edge(edge)?, edge.weight),
                    }
                }
                sum.over(self.exact.totals.entry(total).or_insert_with(|| Factored::new(total)))
            }
            Node::Choice { opposes } => {
                let (sign, means) = (
                    self.terms.side(opposes).sign(),
                    self.candidates(state).map(|it| self.by_edge(it)),
                );
                let better = |best: BigFraction, it: BigFraction| {
                    if it.compare(&best) as i64 == sign { it } else { best }
                };
                means.collect::<Option<Vec<_>>>()?.into_iter().reduce(better)?
            }
            _ => BigFraction::of(number_of(
                &self.graph.outcome_words(state).ok().filter(|_| node == Node::End)?,
            ))?,
        };
        self.exact.steps += mean.cost() * (2 + u64::from(edges.left));
        self.exact.bytes += 2 * size_of::<BigFraction>() as u64 + mean.bits() / 8;
        Some(mean)
    }
}
