//! States that chance can bring a run back to. Going round without adding to a total is solved once,
//! as linear equations. What is left is followed round, in an order that meets each state seldom.

use std::collections::BTreeMap;

use num_rational::BigRational;
use num_traits::{One, Zero};
use rustc_hash::FxHashMap;

use crate::engine::walk::{Amounts, Graph, Node, StateId};
use crate::number::{BigFraction, Factored, Number};

pub struct Loop {
    pub members: Vec<StateId>,
    numbers: FxHashMap<StateId, usize>,
}

/// One way on from a member.
pub struct Way {
    pub to: StateId,
    pub reward: u32,
    pub chance: BigFraction,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Term {
    Member(usize),
    /// It leaves, or has a reward.
    Kept(StateId, u32),
}

/// When the runs at one member are passed on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Turn {
    pub level: Number,
    pub member: usize,
}

pub struct Schedule {
    /// By member.
    pub ways: Vec<Vec<Way>>,
    /// Whether each way without a reward leads to a later member.
    is_solved: bool,
    /// If every way round moves the first total in one direction, that direction. Runs then go by
    /// their total, and so each member and total has one turn. Otherwise they go by their rounds.
    direction: Option<i64>,
}

impl Loop {
    /// The members come in the order in which a depth-first search met them.
    pub fn new(mut members: Vec<StateId>) -> Self {
        members.reverse();
        Self { numbers: members.iter().copied().zip(0..).collect(), members }
    }

    pub fn number(&self, state: StateId) -> Option<usize> {
        self.numbers.get(&state).copied()
    }

    pub fn is_closed(&self, graph: &Graph) -> bool {
        self.members.iter().flat_map(|&it| graph.edges(it)).all(|it| self.number(it.to).is_some())
    }

    /// Solving it may take these steps, and takes what it uses from them.
    pub fn schedule(&self, graph: &Graph, steps: &mut u64) -> Schedule {
        let solved = self.solve(graph, steps);
        let as_drawn = |&state: &StateId| {
            let share = BigFraction::from(1).over(&Factored::new(total(graph, state)));
            let chance = |weight| share.times(&BigFraction::from(weight));
            graph
                .edges(state)
                .map(|it| Way { to: it.to, reward: it.reward, chance: chance(it.weight) })
                .collect()
        };
        let is_solved = solved.is_some();
        let ways: Vec<Vec<Way>> =
            solved.unwrap_or_else(|| self.members.iter().map(as_drawn).collect());
        let rounds =
            ways.iter().flatten().filter(|way| way.reward != 0 && self.number(way.to).is_some());
        let mut signs = rounds.map(|way| graph.reward(way.reward).first().sign());
        let direction =
            signs.next().filter(|&first| is_solved && first != 0 && signs.all(|it| it == first));
        Schedule { ways, is_solved, direction }
    }

    /// Gaussian elimination, unless the steps run out.
    fn solve(&self, graph: &Graph, steps: &mut u64) -> Option<Vec<Vec<Way>>> {
        let mut rows: Vec<BTreeMap<Term, BigRational>> = Vec::new();
        for (member, &state) in self.members.iter().enumerate() {
            let mut row = BTreeMap::new();
            for edge in graph.edges(state) {
                let inner = self.number(edge.to).filter(|_| edge.reward == 0);
                let chance = BigRational::new(edge.weight.into(), total(graph, state).into());
                add(
                    &mut row,
                    inner.map_or(Term::Kept(edge.to, edge.reward), Term::Member),
                    chance,
                    steps,
                )?;
            }
            while let Some(first) = row.first_entry().filter(|it| *it.key() < Term::Member(member))
            {
                let (Term::Member(earlier), chance) = first.remove_entry() else { break };
                rows[earlier]
                    .iter()
                    .try_for_each(|(&term, onward)| add(&mut row, term, &chance * onward, steps))?;
            }
            if let Some(again) = row.remove(&Term::Member(member)) {
                let onward = Some(BigRational::one() - again).filter(|it| !it.is_zero())?;
                for (term, chance) in std::mem::take(&mut row) {
                    add(&mut row, term, chance / &onward, steps)?;
                }
            }
            rows.push(row);
        }
        let way = |(term, chance): (Term, BigRational)| match term {
            Term::Member(member) => {
                Way { to: self.members[member], reward: 0, chance: (&chance).into() }
            }
            Term::Kept(to, reward) => Way { to, reward, chance: (&chance).into() },
        };
        Some(rows.into_iter().map(|row| row.into_iter().map(way).collect()).collect())
    }
}

/// The sum of the weights of a state's edges.
pub fn total(graph: &Graph, state: StateId) -> u128 {
    let Node::Chance(total) = graph.node(state) else { unreachable!("every choice has been made") };
    total
}

fn add(
    row: &mut BTreeMap<Term, BigRational>,
    term: Term,
    chance: BigRational,
    steps: &mut u64,
) -> Option<()> {
    let bits = chance.denom().bits();
    *steps = steps.checked_sub(1_500 + 50 * bits + bits * bits / 8)?;
    *row.entry(term).or_insert_with(BigRational::zero) += chance;
    Some(())
}

impl Schedule {
    /// For runs that come from outside.
    pub fn first(&self, member: usize, gained: &Amounts) -> Turn {
        let level = match self.direction {
            Some(1) => gained.first(),
            Some(_) => gained.first().negate(),
            None => Number::ZERO,
        };
        Turn { level, member }
    }

    pub fn after(&self, turn: Turn, member: usize, way: &Way, gained: &Amounts) -> Turn {
        if self.direction.is_some() {
            return self.first(member, gained);
        }
        let rounds =
            turn.level.as_int().unwrap_or(0) + i64::from(way.reward != 0 || !self.is_solved);
        Turn { level: rounds.into(), member }
    }
}
