//! The ways through a run, and which branches decide whether each instruction is run.
//!
//! Ways that can only fail are set aside: a branch into one always matters.

use smallvec::SmallVec;

use super::effect::can_fail;
use crate::ir::{Code, Pc, Service};

/// Each list is by instruction.
pub struct Graph {
    /// Empty for what the run does not reach, which includes every subroutine.
    pub successors: Vec<SmallVec<[Pc; 2]>>,
    pub predecessors: Vec<SmallVec<[Pc; 2]>>,
    pub is_reached: Vec<bool>,
    /// The first instruction that every way from here to the end passes, if there is such a way.
    pub meeting: Vec<Option<Pc>>,
    /// The branches that decide whether it is run.
    pub deciders: Vec<SmallVec<[Pc; 2]>>,
}

/// Where a plan's instruction goes on if it fails.
pub fn fallback(code: &Code, pc: Pc) -> Option<Pc> {
    code.fallback(pc).filter(|_| can_fail(code, pc))
}

impl Graph {
    pub fn new(code: &Code) -> Self {
        let (none, len) = (vec![SmallVec::new(); code.ops.len()], code.ops.len());
        let mut graph = Self {
            successors: none.clone(),
            predecessors: none.clone(),
            is_reached: vec![false; len],
            meeting: vec![None; len],
            deciders: none,
        };
        let (mut waiting, mut end) = (vec![code.routines.main], None);
        while let Some(pc) = waiting.pop() {
            if std::mem::replace(&mut graph.is_reached[pc as usize], true) {
                continue;
            }
            if let Some(Service::End(_)) = code.service(pc) {
                end = Some(pc);
            }
            for next in code.onward(pc).chain(fallback(code, pc)) {
                graph.successors[pc as usize].push(next);
                graph.predecessors[next as usize].push(pc);
                waiting.push(next);
            }
        }
        if let Some(end) = end {
            graph.find_meetings(end);
            graph.find_deciders();
        }
        graph
    }

    pub fn reached(&self) -> impl DoubleEndedIterator<Item = Pc> + Clone {
        (0..self.is_reached.len() as Pc).filter(|&pc| self.is_reached[pc as usize])
    }

    /// Whether one of the ways on from here can only fail.
    pub fn may_doom(&self, pc: Pc) -> bool {
        self.successors[pc as usize].iter().any(|&next| self.meeting[next as usize].is_none())
    }

    /// All that these lead to, themselves included, without going on from where `goes_on` says no.
    pub fn following(&self, mut waiting: Vec<Pc>, goes_on: impl Fn(Pc) -> bool) -> Vec<bool> {
        let mut follows = vec![false; self.is_reached.len()];
        while let Some(pc) = waiting.pop() {
            if !std::mem::replace(&mut follows[pc as usize], true) && goes_on(pc) {
                waiting.extend(&self.successors[pc as usize]);
            }
        }
        follows
    }

    /// What leads to `end`, in the postorder of a walk back from it.
    fn postorder_from(&self, end: Pc) -> Vec<Pc> {
        let (mut order, mut path) = (Vec::new(), vec![(end, 0)]);
        let mut is_seen = vec![false; self.is_reached.len()];
        while let Some((pc, tried)) = path.pop() {
            is_seen[pc as usize] = true;
            match self.predecessors[pc as usize].get(tried) {
                None => order.push(pc),
                Some(&before) if is_seen[before as usize] => path.push((pc, tried + 1)),
                Some(&before) => path.extend([(pc, tried + 1), (before, 0)]),
            }
        }
        order
    }

    /// The meetings are the immediate postdominators, found by Cooper, Harvey and Kennedy's method.
    fn find_meetings(&mut self, end: Pc) {
        let (order, mut rank) = (self.postorder_from(end), vec![0; self.is_reached.len()]);
        order.iter().enumerate().for_each(|(at, &pc)| rank[pc as usize] = at);
        self.meeting[end as usize] = Some(end);
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &pc in order.iter().rev().skip(1) {
                let after = |pc: Pc| self.meeting[pc as usize];
                let meet = |mut a: Pc, mut b: Pc| {
                    while a != b {
                        let behind =
                            if rank[a as usize] < rank[b as usize] { &mut a } else { &mut b };
                        *behind = after(*behind).unwrap_or(end);
                    }
                    a
                };
                let ways = self.successors[pc as usize].iter().copied();
                let meeting = ways.filter(|&next| after(next).is_some()).reduce(meet);
                has_changed |=
                    std::mem::replace(&mut self.meeting[pc as usize], meeting) != meeting;
            }
        }
    }

    fn find_deciders(&mut self) {
        for (branch, ways) in (0..).zip(&self.successors) {
            for &way in ways {
                let mut pc = way;
                while Some(pc) != self.meeting[branch as usize]
                    && let Some(next) = self.meeting[pc as usize]
                {
                    self.deciders[pc as usize].push(branch);
                    pc = next;
                }
            }
        }
    }
}
