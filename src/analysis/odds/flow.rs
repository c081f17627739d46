//! Passes exact probabilities from the starts of a graph to its ends, each with its running totals.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::convert::Infallible;
use std::ops::Range;

use num_rational::BigRational;
use num_traits::ToPrimitive;
use rustc_hash::{FxHashMap, FxHashSet};

use super::exact::Stop;
use super::loops::{self, Loop, Schedule, Turn};
use super::{Ending, Estimate, Method, Obstacle, Odds, Outcome};
use crate::analysis::search::Job;
use crate::engine::ErrorKind;
use crate::engine::walk::{Amounts, Components, Full, Graph, Node, StateId, Visitor};
use crate::number::{BigFraction, Factored};

/// A script that may run for ever is followed until this share of its runs is left.
pub const NEGLIGIBLE: f64 = 1e-12;

/// Where the work runs out first, this little left over still beats taking samples.
pub const TOLERABLE: f64 = 1e-6;

/// Fractions longer than this take too long to reduce, and nobody reads them.
pub const MOST_BITS: u64 = 40_000;

/// What the arithmetic may take for each case that is few enough to try, and after Ctrl-C in all.
const STEPS_PER_CASE: u64 = 1_500;
const LAST_STEPS: u64 = 200_000_000;

/// A loop that can end is taken to go round no more often than this, as far as overflow goes.
const LIKELY_ROUNDS: f64 = 1e5;

/// Results with more different denominators than this have a mean too long to be worth writing.
const MOST_DENOMINATORS: usize = 256;

/// By what a run has gained so far, how likely it is.
type Mass = FxHashMap<Amounts, BigFraction>;

/// Each component after all that it leads to.
struct Sorter<'a> {
    graph: &'a Graph,
    states: Vec<StateId>,
    cycles: Vec<Range<usize>>,
}

impl Visitor for Sorter<'_> {
    type Stop = Infallible;

    fn graph(&self) -> &Graph {
        self.graph
    }

    fn open(&mut self, _: StateId) -> Result<(), Infallible> {
        Ok(())
    }

    fn close(&mut self, members: &[StateId], is_cycle: bool) -> Result<(), Infallible> {
        self.cycles
            .extend(is_cycle.then_some(self.states.len()..self.states.len() + members.len()));
        self.states.extend(members);
        Ok(())
    }
}

pub(super) struct Flow<'a> {
    job: Job<'a>,
    graph: &'a Graph,
    /// The runs that come to a draw from this state on are not followed.
    end: StateId,
    waiting: FxHashMap<StateId, Mass>,
    /// The fractions in `waiting`.
    held: u64,
    endings: FxHashMap<Ending, BigFraction>,
    totals: FxHashMap<u128, Factored>,
    steps_left: u64,
    was_cancelled: bool,
}

impl<'a> Flow<'a> {
    pub fn new(job: Job<'a>, graph: &'a Graph, end: StateId) -> Self {
        let was_cancelled = job.is_cancelled();
        let steps_left = if was_cancelled {
            LAST_STEPS
        } else {
            job.settings.few.saturating_mul(STEPS_PER_CASE)
        };
        let (waiting, endings, totals) = Default::default();
        Self { job, graph, end, waiting, held: 0, endings, totals, steps_left, was_cancelled }
    }

    /// Each start comes with how many of the inputs it stands for.
    pub fn odds(mut self, starts: &[(StateId, u64)], inputs: u64) -> Result<Odds, Stop> {
        match self.run(starts, inputs) {
            Err(stop) if !self.job.is_cancelled() => Err(stop),
            _ => Ok(self.into_odds()),
        }
    }

    fn run(&mut self, starts: &[(StateId, u64)], inputs: u64) -> Result<(), Stop> {
        let mut sorter = Sorter { graph: self.graph, states: Vec::new(), cycles: Vec::new() };
        let (mut components, share) =
            (Components::default(), BigFraction::from(1).over(&Factored::new(inputs)));
        let mut height = 0;
        for &(start, count) in starts {
            let Ok(()) = components.search(start, &mut sorter);
            height = height.max(components.height(start));
            self.deliver(start, Amounts::default(), &share, count.into())?;
        }
        let Sorter { mut states, mut cycles, .. } = sorter;
        self.graph
            .check_totals(height.into(), if cycles.is_empty() { 1.0 } else { LIKELY_ROUNDS })?;
        let loops = cycles.len() as f64;
        while let Some(&state) = states.last() {
            match cycles.pop_if(|cycle| cycle.end == states.len()) {
                Some(cycle) => {
                    let members = states.drain(cycle).filter(|&member| member < self.end).collect();
                    self.go_round(&Loop::new(members), loops, height)?
                }
                None => {
                    states.pop();
                    self.leave(state)?
                }
            }
        }
        Ok(())
    }

    fn take(&mut self, state: StateId) -> Mass {
        self.waiting
            .remove(&state)
            .inspect(|mass| self.held -= mass.len() as u64)
            .unwrap_or_default()
    }

    fn pay(&mut self, steps: u64) -> Result<(), Stop> {
        let is_late = !self.was_cancelled && self.job.is_cancelled();
        let left = self
            .steps_left
            .checked_sub(steps)
            .filter(|_| !is_late && self.held <= 2 * self.job.settings.few);
        left.map(|left| self.steps_left = left).ok_or(Stop::Obstacle(Obstacle::Fractions))
    }

    fn deliver(
        &mut self,
        to: StateId,
        gained: Amounts,
        share: &BigFraction,
        times: u128,
    ) -> Result<(), Stop> {
        let entry = self.waiting.entry(to).or_default().entry(gained);
        self.held += u64::from(matches!(entry, Entry::Vacant(_)));
        entry.or_default().add_times(share, times);
        self.pay(share.cost())
    }

    /// What one of a draw's equal chances gets.
    fn share(&mut self, state: StateId, mass: BigFraction) -> BigFraction {
        let total = loops::total(self.graph, state);
        mass.over(self.totals.entry(total).or_insert_with(|| Factored::new(total)))
    }

    fn gained(&self, before: &Amounts, reward: u32) -> Result<Amounts, Full> {
        before.plus(self.graph.reward(reward)).ok_or(Full::Unsure)
    }

    /// Passes on all that has come to a state, or enters it as an ending.
    fn leave(&mut self, state: StateId) -> Result<(), Stop> {
        let graph = self.graph;
        for (gained, mass) in self.take(state) {
            let ending = match (graph.node(state), graph.mishap(state)) {
                (Node::End, _) => Ending::Result(graph.outcome(state, &gained)?),
                (_, Some((error, true))) if error.kind != ErrorKind::Refused => {
                    return Err(Stop::Obstacle(Obstacle::Sample));
                }
                (_, Some((error, _))) => Ending::of(Err(error.clone())),
                // A start is expanded from the first, wherever its number lies.
                (Node::Unexpanded, _) => break,
                _ if state >= self.end && graph.site(state).is_some() => break,
                _ if mass.bits() > MOST_BITS => return Err(Stop::Obstacle(Obstacle::Fractions)),
                _ => {
                    let share = self.share(state, mass);
                    for edge in graph.edges(state) {
                        self.deliver(
                            edge.to,
                            self.gained(&gained, edge.reward)?,
                            &share,
                            edge.weight,
                        )?;
                    }
                    continue;
                }
            };
            self.endings.entry(ending).or_default().add(&mass);
        }
        Ok(())
    }

    /// For one of so many loops.
    fn go_round(&mut self, cycle: &Loop, loops: f64, height: u32) -> Result<(), Stop> {
        if !cycle.members.iter().any(|member| self.waiting.contains_key(member)) {
            return Ok(());
        }
        if cycle.is_closed(self.graph) {
            // Such a run goes on until the step limit, unless a total overflows first.
            self.graph
                .check_totals(height.into(), self.job.settings.options.limits.steps as f64)?;
            for mass in
                cycle.members.iter().flat_map(|&member| self.waiting.remove(&member)).flatten()
            {
                self.endings.entry(Ending::endless()).or_default().add(&mass.1);
            }
            return Ok(());
        }
        let mut steps = self.steps_left / 4;
        let schedule = cycle.schedule(self.graph, &mut steps);
        self.pay(self.steps_left / 4 - steps)?;
        self.follow_rounds(cycle, &schedule, loops)
    }

    /// Follows runs round a loop until none, or next to none, is left in it.
    fn follow_rounds(&mut self, cycle: &Loop, schedule: &Schedule, loops: f64) -> Result<(), Stop> {
        let mut inside = BTreeMap::<(Turn, Amounts), BigFraction>::new();
        for (member, &state) in cycle.members.iter().enumerate() {
            inside.extend(
                self.take(state)
                    .into_iter()
                    .map(|(gained, mass)| ((schedule.first(member, &gained), gained), mass)),
            );
        }
        let (mut level, mut unsummed, mut left) = (None, 0, 1.0);
        while let Some(((turn, _), mass)) = inside.first_key_value() {
            let is_long = mass.bits() > MOST_BITS;
            if level.replace(turn.level) != Some(turn.level) && unsummed >= inside.len() {
                (left, unsummed) =
                    (loops * inside.values().map(BigFraction::roughly).sum::<f64>(), 0);
            }
            if left < NEGLIGIBLE || (is_long && left < TOLERABLE) {
                break;
            }
            let (Some(((turn, gained), mass)), false) = (inside.pop_first(), is_long) else {
                return Err(Stop::Obstacle(Obstacle::Fractions));
            };
            for way in &schedule.ways[turn.member] {
                let (gained, share) = (self.gained(&gained, way.reward)?, mass.times(&way.chance));
                self.pay(3 * share.cost())?;
                match cycle.number(way.to) {
                    Some(member) => inside
                        .entry((schedule.after(turn, member, way, &gained), gained))
                        .or_default()
                        .add(&share),
                    None => self.deliver(way.to, gained, &share, 1)?,
                }
            }
            unsummed += 1;
        }
        Ok(())
    }

    fn into_odds(self) -> Odds {
        let mut endings: Vec<_> = self.endings.into_iter().collect();
        endings.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let (mut explored, mut results) = (BigFraction::default(), BigFraction::default());
        let (mut moment, mut denominators) = (Some(BigFraction::default()), FxHashSet::default());
        for (ending, mass) in &endings {
            explored.add(mass);
            if let Ending::Result(_) = ending {
                results.add(mass);
                let number = ending.number().filter(|_| denominators.len() <= MOST_DENOMINATORS);
                denominators.extend(number.and_then(|it| Some(it.as_fraction()?.1)));
                moment = moment.zip(number.and_then(BigFraction::of)).map(|(mut sum, value)| {
                    sum.add(&mass.times(&value));
                    sum
                });
            }
        }
        let unexplored = Some(explored.complement()).filter(|rest| !rest.is_zero());
        let moment = moment.filter(|_| unexplored.is_none() && !results.is_zero());
        let outcome = |(ending, mass): (Ending, BigFraction)| Outcome {
            ending,
            probability: estimate(mass.reduced()),
        };
        let method = Method::Exact { unexplored: unexplored.map(|rest| estimate(rest.reduced())) };
        let mut odds = Odds::new(method, endings.into_iter().map(outcome).collect());
        if let Some(moment) = moment.filter(|_| !odds.has_undecided()) {
            let is_whole = results.complement().is_zero();
            odds.mean = Some(estimate(if is_whole {
                moment.reduced()
            } else {
                moment.reduced() / results.reduced()
            }));
        }
        odds
    }
}

fn estimate(fraction: BigRational) -> Estimate {
    Estimate {
        value: fraction.to_f64().unwrap_or(0.0),
        exact: Some(fraction.to_string()),
        interval: None,
    }
}
