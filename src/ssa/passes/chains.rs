//! Chains of tests of one Int, such as a table's rows. `answers` and `tables` both replace them.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::runtime::Word;
use crate::ssa::{Block, Cfg, Condition, Exit, Flow, Function, Inst, Interval, Op, Value};

/// Fewer tests are as quick one by one.
const FEWEST_CASES: usize = 3;
/// A table may have this many entries for each case.
pub const SPREAD: u64 = 8;

#[derive(Clone, Copy)]
struct Case {
    ends: Interval,
    test: Block,
    target: Block,
}

pub struct Chain {
    pub subject: Value,
    cases: Vec<Case>,
    default: Block,
}

/// Ints that all go to one block.
pub type Stretch = (Interval, Block);

/// Offers each long chain to `replace`, with the block that it starts in. That may mark more blocks
/// as dealt with.
pub fn each(
    function: &mut Function,
    mut replace: impl FnMut(&mut Function, Block, &Chain, &mut [bool]),
) {
    let (cfg, mut is_done) = (Cfg::new(function), vec![false; function.blocks.len()]);
    for &head in &cfg.order {
        let chain = Chain::at(function, head, FEWEST_CASES, &is_done);
        if let Some(chain) = chain.filter(|it| it.cases.len() >= FEWEST_CASES) {
            chain.skip_hopeless_rows(function, &cfg);
            replace(function, head, &chain, &mut is_done);
            chain.mark(&mut is_done);
        }
    }
}

impl Chain {
    /// The one that a block ends with. A check counts as a case if that makes the `fewest`.
    pub fn at(
        function: &mut Function,
        head: Block,
        fewest: usize,
        is_done: &[bool],
    ) -> Option<Self> {
        let (subject, ..) = test_at(function, head)?;
        let (mut cases, mut next) = (Vec::new(), head);
        while let Some((_, case, otherwise)) = test_at(function, next).filter(|it| it.0 == subject)
            && (next == head || function[next].insts.is_empty())
            && is_done.get(next.index()) != Some(&true)
        {
            cases.push(case);
            next = otherwise;
            if cases.len() + 1 >= fewest && checked(function, next) == Some(subject) {
                branch_on_check(function, next);
            }
        }
        Some(Self { subject, cases, default: next })
    }

    pub fn mark(&self, is_done: &mut [bool]) {
        for case in &self.cases {
            is_done.get_mut(case.test.index()).into_iter().for_each(|it| *it = true);
        }
    }

    /// A row that fits this column but not another goes straight to the next row that can fit this one.
    /// The other column's tests are then a chain of their own.
    fn skip_hopeless_rows(&self, function: &mut Function, cfg: &Cfg) {
        let (mut with_key, mut next_range, mut following) =
            (FxHashMap::default(), self.default, self.default);
        for case in self.cases.iter().rev() {
            let next_test = std::mem::replace(&mut following, case.test);
            let Some(key) = case.ends.as_point() else {
                (with_key, next_range) = (FxHashMap::default(), case.test);
                continue;
            };
            let (hopeful, mut block) =
                (with_key.insert(key, case.target).unwrap_or(next_range), case.target);
            while cfg.is_reached(block)
                && cfg.predecessors(block).len() == 1
                && let Exit { flow: Flow::Branch(..), targets, .. } = &mut function[block].exit
                && let Some(misfit) = targets.iter().position(|&target| target == next_test)
            {
                (targets[misfit], block) = (hopeful, targets[1 - misfit]);
            }
        }
    }

    /// Every Int, in order, with where the first case that has it leads.
    pub fn stretches(&self) -> Vec<Stretch> {
        let (mut left, mut all) = (BTreeMap::from([(Word::MIN, Interval::ANY)]), Vec::new());
        for case in &self.cases {
            while let Some((_, &whole)) = left.range(..=case.ends.high).next_back()
                && let Some(taken) = whole.intersection(case.ends)
            {
                left.remove(&whole.low);
                let below = taken.low.checked_sub(1).and_then(|it| Interval::new(whole.low, it));
                let above = taken.high.checked_add(1).and_then(|it| Interval::new(it, whole.high));
                left.extend(below.into_iter().chain(above).map(|rest| (rest.low, rest)));
                all.push((taken, case.target));
            }
        }
        all.extend(left.into_values().map(|rest| (rest, self.default)));
        all.sort_unstable_by_key(|(ends, _)| ends.low);
        all
    }
}

/// The Int that a block ends by testing, the case, and where it goes otherwise.
fn test_at(function: &Function, test: Block) -> Option<(Value, Case, Block)> {
    let Exit { flow: Flow::Branch(Condition::Within(ends), answer), args, targets, .. } =
        &function[test].exit
    else {
        return None;
    };
    let case = Case { ends: *ends, test, target: targets[usize::from(!answer)] };
    Some((args[0], case, targets[usize::from(*answer)]))
}

/// The Int that a block starts by checking, as a table's last row does.
pub fn checked(function: &Function, block: Block) -> Option<Value> {
    let first = function[block].insts.first()?;
    matches!(first.op, Op::Check(Condition::Within(_), true)).then(|| first.args[0])
}

/// Makes that check a branch again.
pub fn branch_on_check(function: &mut Function, block: Block) {
    let Some(Inst { op: Op::Check(within, true), args, site, .. }) =
        function[block].insts.first().cloned()
    else {
        return;
    };
    let (failure, rest) = (
        function.block_with(Exit { flow: Flow::Fail, site, ..Exit::default() }),
        function.new_block(),
    );
    function[rest] = std::mem::take(&mut function[block]);
    function[rest].insts.remove(0);
    function[block].exit = Exit::new(Flow::Branch(within, false), &args, &[failure, rest]);
}
