//! Solves states that can lead back to one another.
//!
//! Play that never ends is no candidate. Where only the goal's side chooses, that settles the value.
//! With an opponent, each side's bound is what it can force while making the game end, and the value
//! is settled only if the two meet.

use rustc_hash::FxHashMap;

use super::search::share;
use super::worth::{Bounds, Side, Verdict, Worth};
use super::{Solver, iteration, paths};
use crate::engine::walk::{Edge, Full, Node, StateId};

/// What a link takes, with its way back and the arrays that go with it.
const LINK_BYTES: u64 = 96;
const LINK_STEPS: u64 = 40;

#[derive(Clone, Copy)]
pub struct Link {
    pub from: u32,
    /// A member, or beyond those an exit.
    pub to: u32,
    pub probability: f64,
    pub edge: Edge,
}

pub struct Cycle {
    pub members: Vec<StateId>,
    /// By member, who chooses there.
    pub sides: Vec<Option<Side>>,
    /// By member, and then one more: where its links start.
    starts: Vec<u32>,
    pub links: Vec<Link>,
    /// Each with its reward added.
    pub exits: Vec<Verdict>,
    /// By member or exit, and then one more: where in `arrivals` its own start.
    arrival_starts: Vec<u32>,
    arrivals: Vec<u32>,
}

/// Why a side's bounds cannot be had.
pub enum Trouble {
    Full(Full),
    /// With some members that go round, if they are known.
    Gains(Vec<u32>),
}

impl From<Full> for Trouble {
    fn from(full: Full) -> Self {
        Trouble::Full(full)
    }
}

/// How a member comes to belong to an attractor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Joins {
    ByAny,
    ByAll,
    /// By this link if it can, and by another only when no member can join in any other way.
    Preferably(u32),
}

impl Cycle {
    /// It leaves out the members that have a verdict, and with `is_trimmed` the moves that are no
    /// candidates.
    fn new(solver: &Solver, members: &[StateId], is_trimmed: bool) -> Result<Self, Full> {
        let members: Vec<_> =
            members.iter().copied().filter(|&it| solver.verdict(it).is_none()).collect();
        let numbers: FxHashMap<StateId, u32> = members.iter().copied().zip(0..).collect();
        let (mut sides, mut starts, mut links, mut exits) =
            (Vec::new(), vec![0], Vec::new(), Vec::new());
        for (from, &state) in (0..).zip(&members) {
            let (side, total) = match solver.graph.node(state) {
                Node::Choice { opposes } => (Some(solver.terms.side(opposes)), 1.0),
                Node::Chance(total) => (None, total as f64),
                _ => unreachable!("a state in a cycle has edges"),
            };
            for edge in solver.graph.edges(state) {
                let to = match (numbers.get(&edge.to), solver.verdict(edge.to)) {
                    (Some(&member), _) => member,
                    (None, Some(verdict)) => {
                        match solver.option(edge, side.unwrap_or(solver.terms.own))? {
                            Some(bounds) if *verdict != Verdict::Endless => {
                                exits.push(Verdict::Within(bounds))
                            }
                            None if is_trimmed => continue,
                            _ => exits.push(verdict.clone()),
                        }
                        (members.len() + exits.len() - 1) as u32
                    }
                    (None, None) => continue,
                };
                links.push(Link { from, to, probability: share(edge.weight, total), edge });
            }
            sides.push(side);
            starts.push(links.len() as u32);
        }
        let mut arrival_starts = vec![0; members.len() + exits.len() + 1];
        links.iter().for_each(|link| arrival_starts[link.to as usize] += 1);
        (1..arrival_starts.len()).for_each(|at| arrival_starts[at] += arrival_starts[at - 1]);
        let mut arrivals = vec![0; links.len()];
        for (number, link) in links.iter().enumerate().rev() {
            arrival_starts[link.to as usize] -= 1;
            arrivals[arrival_starts[link.to as usize] as usize] = number as u32;
        }
        Ok(Self { members, sides, starts, links, exits, arrival_starts, arrivals })
    }

    pub fn size(&self) -> usize {
        self.members.len()
    }

    /// The numbers of a member's links.
    #[inline]
    pub fn links_of(&self, member: usize) -> std::ops::Range<usize> {
        self.starts[member] as usize..self.starts[member + 1] as usize
    }

    /// The numbers of the links that lead to a member or exit.
    pub fn arrivals_at(&self, node: usize) -> &[u32] {
        &self.arrivals[self.arrival_starts[node] as usize..self.arrival_starts[node + 1] as usize]
    }

    /// By member and then by exit: false for each member, and for each exit as `is_in` says.
    pub fn exits_where(&self, is_in: impl Fn(&Verdict) -> bool) -> Vec<bool> {
        std::iter::repeat_n(false, self.size()).chain(self.exits.iter().map(is_in)).collect()
    }

    /// Adds to a set each member that usable links take into it. It gives, by member, the link by
    /// which it joined. That does not depend on how the members are numbered.
    pub fn attract(
        &self,
        is_in: &mut [bool],
        is_usable: impl Fn(usize) -> bool,
        joins: impl Fn(usize) -> Joins,
    ) -> Vec<Option<u32>> {
        let count = |member| self.links_of(member).filter(|&link| is_usable(link)).count();
        let mut outside: Vec<usize> = (0..self.size()).map(count).collect();
        let mut waiting: Vec<usize> = (0..is_in.len()).filter(|&node| is_in[node]).collect();
        let (mut ways, mut deferred) = (vec![None; self.size()], Vec::new());
        while !waiting.is_empty() {
            while let Some(node) = waiting.pop() {
                for &link in self.arrivals_at(node) {
                    let member = self.links[link as usize].from as usize;
                    if is_in[member] || !is_usable(link as usize) {
                        continue;
                    }
                    outside[member] -= 1;
                    match joins(member) {
                        Joins::ByAll if outside[member] > 0 => {}
                        Joins::Preferably(first) if first != link => deferred.push(member),
                        _ => {
                            (is_in[member], ways[member]) = (true, Some(link));
                            waiting.push(member);
                        }
                    }
                }
            }
            deferred.sort_unstable();
            deferred.dedup();
            waiting.extend(deferred.drain(..).filter(|&member| !is_in[member]));
            for &member in &waiting {
                let leads_in =
                    |&link: &usize| is_usable(link) && is_in[self.links[link].to as usize];
                ways[member] = self.links_of(member).find(leads_in).map(|link| link as u32);
            }
            waiting.iter().for_each(|&member| is_in[member] = true);
        }
        ways
    }

    /// The members from which `ender`, or all choosers together, can be sure to come to one of
    /// `exits`; and by member a link that does so.
    pub fn sure_to_end(
        &self,
        ender: Option<Side>,
        exits: &[bool],
    ) -> (Vec<bool>, Vec<Option<u32>>) {
        let is_enders = |member: usize| {
            self.sides[member].is_some_and(|side| ender.is_none_or(|it| it == side))
        };
        let mut is_lost: Vec<bool> =
            (0..exits.len()).map(|node| node >= self.size() && !exits[node]).collect();
        loop {
            self.attract(
                &mut is_lost,
                |_| true,
                |it| if is_enders(it) { Joins::ByAll } else { Joins::ByAny },
            );
            let is_open = |link: usize| {
                !is_lost[self.links[link].from as usize] && !is_lost[self.links[link].to as usize]
            };
            let opposes = |member: usize| self.sides[member].is_some() && !is_enders(member);
            let mut can_end = exits.to_vec();
            let ways = self.attract(&mut can_end, is_open, |it| {
                if opposes(it) { Joins::ByAll } else { Joins::ByAny }
            });
            if can_end.iter().zip(&is_lost).all(|(can_end, is_lost)| can_end != is_lost) {
                return (can_end, ways);
            }
            is_lost = can_end.into_iter().map(|can_end| !can_end).collect();
        }
    }

    /// Gives each of these states its verdict.
    pub fn solve(solver: &mut Solver, members: &[StateId]) -> Result<(), Full> {
        let links: u64 =
            members.iter().map(|&state| u64::from(solver.graph.read(state).1.left)).sum();
        solver.graph.spend(LINK_STEPS * links, LINK_BYTES * links)?;
        let mut cycle = Self::new(solver, members, false)?;
        if cycle.exits.is_empty()
            || cycle.exits.iter().any(|exit| !matches!(exit, Verdict::Within(_)))
        {
            cycle.rule_out(solver);
            cycle = Self::new(solver, members, true)?;
        }
        let values = match cycle.values(solver) {
            Ok(values) => values,
            Err(Trouble::Full(full)) => return Err(full),
            Err(Trouble::Gains(round)) => {
                solver.gaining =
                    round.into_iter().map(|member| cycle.members[member as usize]).collect();
                vec![solver.terms.unknown(); cycle.size()]
            }
        };
        for (&state, bounds) in cycle.members.iter().zip(values) {
            solver.verdicts[state as usize] = Some(Verdict::Within(solver.sharpened(bounds)));
        }
        solver.find_detours(&cycle);
        Ok(())
    }

    /// Gives their verdicts to the members that are refused, and those that cannot be sure to end.
    fn rule_out(&self, solver: &mut Solver) {
        let mut is_refused = self.exits_where(|exit| *exit == Verdict::Refused);
        self.attract(
            &mut is_refused,
            |_| true,
            |it| if self.sides[it].is_some() { Joins::ByAll } else { Joins::ByAny },
        );
        let (can_end, _) =
            self.sure_to_end(None, &self.exits_where(|exit| matches!(exit, Verdict::Within(_))));
        for (member, &state) in
            self.members.iter().enumerate().filter(|(member, _)| !can_end[*member])
        {
            solver.verdicts[state as usize] =
                Some(if is_refused[member] { Verdict::Refused } else { Verdict::Endless });
        }
    }

    /// By member.
    fn values(&self, solver: &mut Solver) -> Result<Vec<Bounds>, Trouble> {
        let (own, other) = (solver.terms.own, solver.terms.own.other());
        let inner = self.links.iter().filter(|link| (link.to as usize) < self.size());
        let mut signs =
            inner.map(|link| solver.graph.reward(link.edge.reward).sign()).filter(|&it| it != 0);
        let sign = signs.next().filter(|&first| signs.all(|sign| sign == first));
        // Where going round can only cost one side, endless play is plainly that side's loss.
        let ender = match sign {
            _ if !self.sides.contains(&Some(other)) => Some(own),
            Some(sign) => Some(if sign == own.sign() { other } else { own }),
            None => None,
        };
        let mut force = |side, with_hopes| match solver.terms.is_mean {
            true => iteration::force(self, solver, side, with_hopes),
            false => paths::force(self, solver, side, with_hopes),
        };
        let (side, sure, hoped) = match ender {
            Some(ender) => force(ender, true).map(|(sure, hoped)| (ender, sure, hoped))?,
            None => (own, force(own, false)?.0, force(other, false)?.0),
        };
        Ok(sure
            .into_iter()
            .zip(hoped)
            .map(|(sure, hoped)| Bounds::from_sides(side, sure, hoped))
            .collect())
    }

    /// By exit, the bound that this side can be sure of.
    pub fn exits_for(&self, side: Side, solver: &Solver) -> Vec<Worth> {
        let unknown = solver.terms.unknown();
        let bounds = self
            .exits
            .iter()
            .map(|exit| if let Verdict::Within(bounds) = exit { bounds } else { &unknown });
        bounds.map(|bounds| bounds.sure_for(side).clone()).collect()
    }
}
