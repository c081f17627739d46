//! The means of a cycle, by value iteration whose every step is rounded so that it stays a bound.
//!
//! It works as if the side that must end the game maximised. The lower bound rises from one that is
//! sound, so it is sound whenever it stops. The upper bound is any vector that a further step cannot
//! raise, since no play that ends can beat such a one. Neither rests on steps having become small.

use super::Solver;
use super::cycle::{Cycle, Joins, Trouble};
use super::worth::{Side, Worth, add_down, enclose, mean_down};
use crate::engine::walk::Full;

/// What one link costs in one sweep.
const LINK_STEPS: u64 = 4;

/// An upper bound is raised by this share of the values more than it must be, so that it comes to rest.
const OVERSHOOT: f64 = 1.0 / (1u64 << 48) as f64;

/// The sweeps that it gets to do so, beside a few times those that the lower bound took.
const SPARE_SWEEPS: u64 = 1_000;

/// What a step reads of a link. Bounding from above is bounding the negated game from below.
#[derive(Clone, Copy)]
struct Term {
    to: u32,
    probability: f64,
    /// At most the true reward.
    reward: f64,
}

struct Game<'a> {
    cycle: &'a Cycle,
    terms: Vec<Term>,
    maximizer: Side,
}

impl<'a> Game<'a> {
    fn new(cycle: &'a Cycle, solver: &Solver, maximizer: Side) -> Self {
        let term = |link: &super::cycle::Link| {
            let reward = if (link.to as usize) < cycle.size() { link.edge.reward } else { 0 };
            let [low, high] = enclose(solver.graph.reward(reward).first());
            let reward = if maximizer == Side::Max { low } else { -high };
            Term { to: link.to, probability: link.probability, reward }
        };
        Self { cycle, terms: cycle.links.iter().map(term).collect(), maximizer }
    }

    /// Each member at `start`, and each exit at what the maximizer is sure of.
    fn values(&self, start: f64, solver: &Solver) -> Vec<f64> {
        let exits = self.cycle.exits_for(self.maximizer, solver).into_iter();
        std::iter::repeat_n(start, self.cycle.size())
            .chain(exits.map(|it| self.signed(it.to_f64())))
            .collect()
    }

    fn signed(&self, value: f64) -> f64 {
        value * self.maximizer.sign() as f64
    }

    #[inline(always)]
    fn by_term(term: &Term, values: &[f64]) -> f64 {
        let value = values[term.to as usize];
        if term.reward == 0.0 { value } else { add_down(value, term.reward) }
    }

    /// At most what one step gives a member, and for a choice the link that gives it.
    #[inline(always)]
    fn step(&self, member: usize, values: &[f64]) -> (f64, usize) {
        let links = self.cycle.links_of(member);
        let options = self.terms[links.clone()]
            .iter()
            .map(|term| (Self::by_term(term, values), term.probability));
        let Some(side) = self.cycle.sides[member] else { return (mean_down(options), 0) };
        let is_better = |a: f64, b: f64| if side == self.maximizer { a > b } else { a < b };
        let options = options.map(|(value, _)| value).zip(links);
        options
            .reduce(|best, it| if is_better(it.0, best.0) { it } else { best })
            .unwrap_or((f64::NEG_INFINITY, 0))
    }

    fn pay(&self, solver: &mut Solver) -> Result<(), Full> {
        solver.graph.spend(LINK_STEPS * self.terms.len() as u64, 0)
    }

    /// Lowers values until no step would lower one, and says whether the sweeps sufficed. A member
    /// with a `way` takes that link. Later members mostly lead to the exits, so they go first.
    fn lower(
        &self,
        values: &mut [f64],
        ways: &dyn Fn(usize) -> Option<u32>,
        (overshoot, sweeps): (f64, u64),
        solver: &mut Solver,
    ) -> Result<bool, Full> {
        for _ in 0..sweeps {
            let mut is_at_rest = true;
            for member in (0..self.cycle.size()).rev() {
                let value = match ways(member) {
                    Some(link) => Self::by_term(&self.terms[link as usize], values),
                    None => self.step(member, values).0,
                };
                if value >= values[member] {
                    continue;
                }
                // Going below every outcome would let a cycle without rewards sink for ever.
                let outcomes = self.terms[self.cycle.links_of(member)]
                    .iter()
                    .map(|it| Self::by_term(it, values));
                let least = if self.cycle.sides[member].is_none() {
                    outcomes.fold(value, f64::min)
                } else {
                    value
                };
                (values[member], is_at_rest) = ((value - overshoot).max(least), false);
            }
            self.pay(solver)?;
            if is_at_rest {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The lower bounds, and the sweeps that they took.
    fn lower_bounds(&self, solver: &mut Solver) -> Result<(Vec<f64>, u64), Trouble> {
        let (cycle, size) = (self.cycle, self.cycle.size());
        let floor = self.signed(solver.terms.unknown().sure_for(self.maximizer).to_f64());
        let mut values = self.values(f64::NEG_INFINITY, solver);
        let exits: Vec<bool> = values.iter().map(|&value| value > f64::NEG_INFINITY).collect();
        let (is_sure, mut ways) = cycle.sure_to_end(Some(self.maximizer), &exits);
        let is_own = |member: usize| cycle.sides[member] == Some(self.maximizer);
        let reward = self.terms.iter().map(|term| term.reward.abs()).fold(0.0, f64::max);
        let least_exit =
            values.iter().copied().filter(|&it| it > f64::NEG_INFINITY).fold(f64::MAX, f64::min);
        (0..size)
            .for_each(|member| values[member] = if is_sure[member] { least_exit } else { floor });
        if reward > 0.0 {
            // Any one way of ending gives a bound to start from.
            let way = |member: usize| ways[member].filter(|_| is_own(member));
            self.lower(&mut values, &way, (reward, u64::MAX), solver)?;
        }
        for sweep in 1u64.. {
            let mut has_risen = false;
            for member in (0..size).rev() {
                let (value, link) = self.step(member, &values);
                if value > values[member] {
                    (values[member], ways[member], has_risen) = (value, Some(link as u32), true);
                }
            }
            self.pay(solver)?;
            if !has_risen {
                return Ok((values, sweep));
            }
            // Moves that were each a strict gain can shut out the exits only by gaining for ever.
            if reward > 0.0 && sweep.is_power_of_two() {
                let is_taken = |link: usize| {
                    let member = cycle.links[link].from as usize;
                    !is_own(member) || ways[member] == Some(link as u32)
                };
                let mut can_end = exits.clone();
                cycle.attract(&mut can_end, is_taken, |_| Joins::ByAny);
                if (0..size).any(|member| is_sure[member] && !can_end[member]) {
                    return Err(Trouble::Gains(Vec::new()));
                }
            }
        }
        unreachable!("the steps run out first")
    }
}

/// By member, what `ender` can be sure of while making the game end, and if asked what it can hope for.
pub fn force(
    cycle: &Cycle,
    solver: &mut Solver,
    ender: Side,
    with_hopes: bool,
) -> Result<(Vec<Worth>, Vec<Worth>), Trouble> {
    let (game, size) = (Game::new(cycle, solver, ender), cycle.size());
    let (sure, sweeps) = game.lower_bounds(solver)?;
    let worths = |game: &Game, values: &[f64]| {
        values[..size].iter().map(|&it| Worth::of_f64(game.signed(it))).collect()
    };
    if !with_hopes {
        return Ok((worths(&game, &sure), Vec::new()));
    }
    let negated = Game::new(cycle, solver, ender.other());
    let mut hoped = negated.values(0.0, solver);
    let exits = sure[size..].iter().zip(&hoped[size..]).map(|(&sure, &hoped)| (sure, -hoped));
    let gap = exits
        .clone()
        .map(|(sure, hoped)| hoped - sure)
        .filter(|it| it.is_finite())
        .fold(0.0, f64::max);
    // A member that cannot be sure to end is lost, unless an exit that is in doubt may yet end it.
    let doubtful = exits.filter(|&(sure, hoped)| sure == f64::NEG_INFINITY && hoped > sure);
    let lost = doubtful.map(|(_, hoped)| hoped).reduce(f64::min).unwrap_or(f64::NEG_INFINITY);
    let scale = sure
        .iter()
        .map(|value| value.abs())
        .filter(|it| it.is_finite())
        .fold(f64::MIN_POSITIVE, f64::max);
    for (hoped, &sure) in hoped.iter_mut().zip(&sure[..size]) {
        *hoped = -if sure == f64::NEG_INFINITY { lost } else { sure + gap };
    }
    let limits = (OVERSHOOT * scale, SPARE_SWEEPS + 4 * sweeps);
    if !negated.lower(&mut hoped, &|_| None, limits, solver)? {
        hoped.fill(f64::NEG_INFINITY);
    }
    Ok((worths(&game, &sure), worths(&negated, &hoped)))
}
