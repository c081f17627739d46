//! The values of a cycle without chance, as best paths to its exits. It is Dijkstra's method where no
//! move gains, as Knuth extended it to an opponent, and corrects itself where one does.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::Solver;
use super::cycle::{Cycle, Trouble};
use super::worth::{Side, Worth};

/// What trying one link costs.
const LINK_STEPS: u64 = 30;

struct Candidate {
    side: Side,
    worth: Worth,
    node: usize,
}

impl Ord for Candidate {
    fn cmp(&self, other: &Self) -> Ordering {
        self.side.compare(&self.worth, &other.worth)
    }
}

impl PartialOrd for Candidate {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Candidate {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Candidate {}

/// By member, what `ender` can be sure of while making the game end, and if asked what it can hope for.
pub fn force(
    cycle: &Cycle,
    solver: &mut Solver,
    ender: Side,
    with_hopes: bool,
) -> Result<(Vec<Worth>, Vec<Worth>), Trouble> {
    let [sure, hoped] = [ender, ender.other()].map(|side| cycle.exits_for(side, solver));
    let values = best_paths(cycle, solver, ender, &sure)?;
    let hopes = match with_hopes {
        true if hoped == sure => values.clone(),
        true => best_paths(cycle, solver, ender, &hoped)?,
        false => Vec::new(),
    };
    Ok((values, hopes))
}

fn best_paths(
    cycle: &Cycle,
    solver: &mut Solver,
    side: Side,
    exits: &[Worth],
) -> Result<Vec<Worth>, Trouble> {
    let size = cycle.size();
    let mut values = [vec![side.worst(); size], exits.to_vec()].concat();
    // By node, the next on the path that last raised it, and how long that path is.
    let mut paths = vec![(0, 0); values.len()];
    let exits =
        (size..values.len()).map(|node| Candidate { side, worth: values[node].clone(), node });
    let mut waiting: BinaryHeap<Candidate> = exits.collect();
    while let Some(Candidate { worth, node, .. }) = waiting.pop() {
        if worth != values[node] {
            continue;
        }
        let mut tried = 0;
        for &link in cycle.arrivals_at(node) {
            let member = cycle.links[link as usize].from as usize;
            let is_opposed = cycle.sides[member] == Some(side.other());
            let links =
                if is_opposed { cycle.links_of(member) } else { link as usize..link as usize + 1 };
            tried += links.len() as u64;
            let mut worth = side.other().worst();
            for link in &cycle.links[links] {
                let reward = if (link.to as usize) < size { link.edge.reward } else { 0 };
                let by_link = values[link.to as usize].plus(solver.graph.reward(reward))?;
                worth = if side.prefers(&by_link, &worth) { worth } else { by_link };
            }
            if !side.prefers(&worth, &values[member]) {
                continue;
            }
            (values[member], paths[member]) = (worth.clone(), (node, paths[node].1 + 1));
            if paths[member].1 > size {
                return Err(Trouble::Gains(round_from(member, &paths, size)));
            }
            waiting.push(Candidate { side, worth, node: member });
        }
        solver.graph.spend(LINK_STEPS * tried, 0)?;
    }
    values.truncate(size);
    Ok(values)
}

/// The cycle that a path longer than there are members runs into.
fn round_from(member: usize, paths: &[(usize, usize)], size: usize) -> Vec<u32> {
    let path = |start| {
        std::iter::successors(Some(start), |&at: &usize| Some(paths[at].0).filter(|&it| it < size))
    };
    let Some(first) = path(member).nth(size) else { return Vec::new() };
    let others = path(first).skip(1).take_while(|&member| member != first);
    [first].into_iter().chain(others).map(|member| member as u32).collect()
}
