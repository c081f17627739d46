//! What `solve` tells of a game: its value, that of each move, and the move of each state.

use std::collections::VecDeque;
use std::sync::Arc;

use num_rational::BigRational;
use num_traits::ToPrimitive;
use rustc_hash::FxHashSet;

use super::line::Opening;
use super::worth::{Bounds, Side, Verdict, add_down};
use super::{Solver, Stop};
use crate::engine::execution::Halt;
use crate::engine::walk::{Amounts, Full, Node, StateId, Tape};
use crate::engine::{Choice, Entry, Error, Host, Pause};
use crate::number::{BigFraction, Number};
use crate::types::Value;

#[derive(Clone, Debug, PartialEq)]
pub enum Valuation {
    /// A goal that has a mean. The true value is within `error` of `value`.
    Mean {
        value: f64,
        exact: Option<BigRational>,
        error: f64,
    },
    Goal(Value),
    Refused,
    /// No play from there is sure to end.
    Endless,
    /// It rests on endless play.
    Undecided,
}

#[derive(Clone, Debug)]
pub struct MoveValue {
    /// Of its first match.
    pub answer: u64,
    pub value: Valuation,
    /// Of an estimate.
    pub playouts: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Solution {
    /// A `Mean` or a `Goal`.
    pub value: Valuation,
    pub states: usize,
    /// The first open choice, unless a draw comes before it, and its moves with the best first.
    pub moves: Option<(Choice, Vec<MoveValue>)>,
}

/// A choice that best play comes to.
pub struct Decision {
    pub choice: Choice,
    pub answer: u64,
}

impl Valuation {
    fn of_fraction(exact: BigRational) -> Self {
        let value = exact.to_f64().unwrap_or(0.0);
        let is_same = BigRational::from_float(value).is_some_and(|double| double == exact);
        let error = if is_same { 0.0 } else { (value.abs().next_up() - value.abs()) / 2.0 };
        Valuation::Mean { value, exact: Some(exact), error }
    }

    fn of_number(number: Number) -> Self {
        match BigFraction::of(number) {
            Some(exact) => Self::of_fraction(exact.reduced()),
            None => Valuation::Mean { value: number.to_f64(), exact: None, error: 0.0 },
        }
    }
}

impl Solver {
    pub(super) fn start(&mut self, opening: &Opening, host: &dyn Host) -> Result<StateId, Full> {
        Ok(self.graph.enter(&|runner, _| opening.load(runner), std::iter::once(0..1), host)?[0])
    }

    fn solve_from_start(&mut self, opening: &Opening, host: &dyn Host) -> Result<StateId, Error> {
        let mut is_mean = self.terms.is_mean;
        let root = loop {
            let solved = self.attempt(self.step_limit(), |solver| {
                solver.terms.is_mean = is_mean;
                let root = solver.start(opening, host)?;
                solver.settle(root, host).map(|()| root)
            });
            match solved {
                // Draws that come before the choices make the value a mean, even without `expected`.
                Err(Stop::Draw(_)) if !is_mean && self.has_mean() => {
                    is_mean = true;
                    self.forget();
                }
                solved => break solved.map_err(|stop| self.stopped(stop, Some(opening)))?,
            }
        };
        match self.bounds(root).is_some_and(Bounds::is_tight) {
            true => Ok(root),
            false => Err(self.valueless(root, Some(opening))),
        }
    }

    pub fn solve(&mut self, opening: Opening, host: &dyn Host) -> Result<Solution, Error> {
        let root = self.solve_from_start(&opening, host)?;
        let value = self
            .valuation(root, &Amounts::default())
            .map_err(|it| self.stopped(it.into(), None))?;
        let moves = match self.first_choice(root, &opening)? {
            Some((state, gained, choice)) => {
                let values = self.move_values(state, &gained, &choice, host);
                Some((choice, values.map_err(|stop| self.stopped(stop, None))?))
            }
            None => None,
        };
        Ok(Solution { value, states: self.graph.states_met(), moves })
    }

    /// The first open choice if no draw comes before it, with what has been gained on the way.
    pub(super) fn first_choice(
        &self,
        root: StateId,
        opening: &Opening,
    ) -> Result<Option<(StateId, Amounts, Choice)>, Error> {
        let mut runner = self.whole_runner();
        runner.set_moves(self.options().moves.clone());
        opening.load(&mut runner)?;
        let Pause::Choice(choice) = runner.start(Entry::Run)? else { return Ok(None) };
        let (mut state, mut gained) = (root, Some(Amounts::default()));
        while let (Node::Chance(_), Some(edge)) =
            (self.graph.node(state), self.graph.edges(state).next())
        {
            (state, gained) =
                (edge.to, gained.and_then(|it| it.plus(self.graph.reward(edge.reward))));
        }
        Ok(gained.map(|gained| (state, gained, *choice)))
    }

    fn move_values(
        &mut self,
        state: StateId,
        gained: &Amounts,
        choice: &Choice,
        host: &dyn Host,
    ) -> Result<Vec<MoveValue>, Stop> {
        let Node::Choice { opposes } = self.graph.node(state) else { return Ok(Vec::new()) };
        let (side, best, mut moves) = (self.terms.side(opposes), self.best(state), Vec::new());
        let mut listed = FxHashSet::default();
        for answer in choice.matches() {
            let branch = self.graph.branch(state, answer)?;
            self.settle(branch, host)?;
            let value = self.valuation(branch, gained)?;
            let is_best = self.graph.edges(branch).all(|edge| self.may_be_best(state, edge, side));
            let bounds = self.bounds(branch).filter(|it| it.is_tight()).cloned();
            // Equal moves may still differ, where they stand for different items.
            if listed.insert((choice.values(answer), format!("{value:?}"))) {
                moves.push((
                    Some(answer) == best,
                    is_best,
                    bounds,
                    MoveValue { answer, value, playouts: None },
                ));
            }
        }
        let rank = |(is_taken, is_best, bounds, _): &(bool, bool, Option<Bounds>, _)| {
            (!is_taken, !is_best, bounds.is_none())
        };
        moves.sort_by(|a, b| {
            rank(a).cmp(&rank(b)).then_with(|| match (&a.2, &b.2) {
                (Some(one), Some(other)) if !a.1 => {
                    compare(side, (other, &b.3.value), (one, &a.3.value))
                }
                _ => std::cmp::Ordering::Equal,
            })
        });
        Ok(moves.into_iter().map(|(.., value)| value).collect())
    }

    fn valuation(&mut self, state: StateId, gained: &Amounts) -> Result<Valuation, Full> {
        let bounds = match self.verdict(state) {
            Some(Verdict::Within(bounds)) if bounds.is_tight() => bounds.plus(gained)?,
            Some(Verdict::Refused) => return Ok(Valuation::Refused),
            Some(Verdict::Endless) => return Ok(Valuation::Endless),
            _ => return Ok(Valuation::Undecided),
        };
        if !self.terms.is_mean {
            return Ok(match bounds.low.to_value(&self.graph)? {
                goal if !self.has_mean() => Valuation::Goal(goal),
                Value::Int(goal) => Valuation::of_number(goal.into()),
                Value::Bool(goal) => Valuation::of_number(i64::from(goal).into()),
                Value::Number(goal) => Valuation::of_number(goal),
                goal => Valuation::Goal(goal),
            });
        }
        if let Some((mut exact, gained)) =
            self.exact_mean(state).zip(BigFraction::of(gained.first()))
        {
            exact.add(&gained);
            return Ok(Valuation::of_fraction(exact.reduced()));
        }
        let (low, high) = (bounds.low.to_f64(), bounds.high.to_f64());
        let value = low.midpoint(high);
        let error = (-add_down(low, -value)).max(-add_down(value, -high)).abs();
        Ok(Valuation::Mean { value, exact: None, error })
    }

    /// Visits each choice that best play can come to, the nearest first.
    pub fn decisions(
        &mut self,
        inputs: Arc<[Value]>,
        host: &dyn Host,
        visit: &mut dyn FnMut(Decision),
    ) -> Result<(), Error> {
        let mut opening = Opening::of_inputs(inputs);
        let root = self.solve_from_start(&opening, host)?;
        let (mut runner, mut seen) = (self.whole_runner(), FxHashSet::default());
        // Each state that was met, with the one before it and the answers between the two.
        let mut ways: Vec<(Option<usize>, Tape)> = vec![(None, Tape::default())];
        let mut waiting = VecDeque::from([(root, 0)]);
        while let Some((state, way)) = waiting.pop_front() {
            let best = self.best_edge(state);
            if let Some(edge) = best {
                let trail = Vec::from_iter(std::iter::successors(Some(way), |&way| ways[way].0));
                opening.tape = Tape::default();
                trail.into_iter().rev().for_each(|way| opening.tape.extend(&ways[way].1));
                if let Halt::Choice { .. } = opening.replay(&mut runner, &mut |_, _| true)? {
                    visit(Decision { choice: runner.choice()?, answer: edge.weight as u64 });
                }
            }
            let is_new = |edge| {
                best.is_none_or(|best| best == edge)
                    && self.graph.read(edge.to).1.left > 0
                    && seen.insert(edge.to)
            };
            let edges: Vec<_> = self
                .graph
                .edges(state)
                .map(|edge| edge.to)
                .zip(self.graph.edges(state).map(is_new))
                .collect();
            if edges.iter().any(|(_, is_new)| *is_new) {
                let tapes = self
                    .graph
                    .spend(0, 0)
                    .and_then(|()| self.graph.tapes(state, &|runner, _| opening.load(runner)));
                let tapes = tapes.map_err(|full| self.limit(full, &Vec::new()))?;
                for ((to, _), tape) in
                    edges.into_iter().zip(tapes).filter(|((_, is_new), _)| *is_new)
                {
                    waiting.push_back((to, ways.len()));
                    ways.push((Some(way), tape));
                }
            }
        }
        Ok(())
    }
}

/// `Greater` if the first is better for this side. Equal fractions are equal, whatever was rounded.
fn compare(
    side: Side,
    one: (&Bounds, &Valuation),
    other: (&Bounds, &Valuation),
) -> std::cmp::Ordering {
    match (one.1, other.1) {
        (Valuation::Mean { exact: Some(a), .. }, Valuation::Mean { exact: Some(b), .. })
            if a == b =>
        {
            std::cmp::Ordering::Equal
        }
        _ => side.compare(&one.0.low, &other.0.low),
    }
}
