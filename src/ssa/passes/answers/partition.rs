//! Follows a chain, and the chains that it leads to, to find where each combination of Ints ends up.

use rustc_hash::FxHashMap;

use crate::ssa::passes::chains::{Chain, Stretch, branch_on_check, checked};
use crate::ssa::{Block, Function, Interval, Value};

const MOST_SUBJECTS: usize = 3;

/// Every combination of the subjects is in exactly one piece.
pub struct Partition {
    pub subjects: Vec<Value>,
    pub pieces: Vec<Piece>,
    /// Those that were followed, but for the first.
    pub chains: Vec<Chain>,
}

#[derive(Clone, Copy)]
pub struct Piece {
    /// By subject.
    pub ends: [Interval; MOST_SUBJECTS],
    pub leaf: Block,
}

/// Which subject a chain tests, and where each Int leads.
type Fork = (usize, Vec<Stretch>);

impl Partition {
    /// There is none if that takes more than the steps that are left.
    pub fn of(function: &mut Function, first: &Chain, steps: &mut usize) -> Option<Self> {
        let mut all =
            Self { subjects: vec![first.subject], pieces: Vec::new(), chains: Vec::new() };
        let mut waiting = split([Interval::ANY; MOST_SUBJECTS], &(0, first.stretches()));
        let mut forks = FxHashMap::default();
        while let Some(piece) = waiting.pop() {
            let fork = forks.entry(piece.leaf).or_insert_with(|| {
                let fork = all.fork_at(function, piece.leaf)?;
                *steps = steps.saturating_sub(fork.1.len());
                Some(fork)
            });
            *steps = steps.checked_sub(1)?;
            match fork {
                Some(fork) => waiting.extend(split(piece.ends, fork)),
                None => all.pieces.push(piece),
            }
        }
        Some(all)
    }

    /// Such a block defines no value, so all that it uses is at hand where the first chain starts.
    fn fork_at(&mut self, function: &mut Function, block: Block) -> Option<Fork> {
        if checked(function, block).is_some() {
            branch_on_check(function, block);
        }
        let only_tests = function[block].insts.is_empty();
        let chain = only_tests.then(|| Chain::at(function, block, 1, &[]))??;
        let known = self.subjects.iter().position(|&it| it == chain.subject);
        let at = Some(known.unwrap_or(self.subjects.len())).filter(|&at| at < MOST_SUBJECTS)?;
        self.subjects.extend(known.is_none().then_some(chain.subject));
        let stretches = chain.stretches();
        self.chains.push(chain);
        Some((at, stretches))
    }
}

fn split(ends: [Interval; MOST_SUBJECTS], (at, stretches): &Fork) -> Vec<Piece> {
    let first = stretches.partition_point(|it| it.0.high < ends[*at].low);
    let narrowed = |&(stretch, leaf): &Stretch| {
        let mut ends = ends;
        ends[*at] = ends[*at].intersection(stretch)?;
        Some(Piece { ends, leaf })
    };
    stretches[first..].iter().map_while(narrowed).collect()
}
