//! Turns a chain of tests of one Int, such as a table's rows, into a binary search, a jump table, or
//! a load from a list of the answers.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::runtime::{Cell, HEADER, Word};
use crate::ssa::{
    Block, Cfg, Condition, Exit, Field, Flow, Function, Inst, Interval, Kind, Module, Op, Value,
};

/// Fewer tests are as quick one by one.
const FEWEST_CASES: usize = 3;
/// A jump is hard to predict, so a table of them needs more to repay it.
const FEWEST_JUMPS: usize = 5;
/// A table may have this many entries for each case.
const SPREAD: u64 = 8;

#[derive(Clone, Copy)]
struct Case {
    ends: Interval,
    test: Block,
    target: Block,
}

/// Ints that all go to one block.
type Stretch = (Interval, Block);

pub fn run(function: &mut Function, module: &mut Module) {
    let (cfg, mut is_chained) = (Cfg::new(function), vec![false; function.blocks.len()]);
    for &head in &cfg.order {
        let Some((subject, ..)) = test_at(function, head).filter(|_| !is_chained[head.index()])
        else {
            continue;
        };
        let (mut cases, mut next) = (Vec::new(), head);
        while let Some((_, case, otherwise)) = test_at(function, next).filter(|it| it.0 == subject)
            && (next == head
                || (function[next].insts.is_empty() && is_chained.get(next.index()) != Some(&true)))
        {
            cases.push(case);
            next = otherwise;
            if cases.len() + 1 >= FEWEST_CASES {
                branch_on_check(function, next, subject);
            }
        }
        if cases.len() >= FEWEST_CASES {
            cases.iter().for_each(|case| {
                is_chained.get_mut(case.test.index()).into_iter().for_each(|it| *it = true)
            });
            skip_hopeless_rows(function, &cfg, &cases, next);
            let start = Dispatch { function, module, subject }.over(&stretches(&cases, next));
            function[head].exit = Exit::jump(start, Vec::new());
        }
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

/// A last row's test has become a check, which this makes a branch again.
fn branch_on_check(function: &mut Function, block: Block, subject: Value) {
    let Some(Inst { op: Op::Check(within @ Condition::Within(_), true), args, site, .. }) =
        function[block].insts.first().cloned()
    else {
        return;
    };
    if args[0] == subject {
        let (failure, rest) = (
            function.block_with(Exit { flow: Flow::Fail, site, ..Exit::default() }),
            function.new_block(),
        );
        function[rest] = std::mem::take(&mut function[block]);
        function[rest].insts.remove(0);
        function[block].exit = Exit::new(Flow::Branch(within, false), &[subject], &[failure, rest]);
    }
}

/// A row that fits this column but not another goes straight to the next row that can fit this one.
/// The other column's tests are then a chain of their own.
fn skip_hopeless_rows(function: &mut Function, cfg: &Cfg, cases: &[Case], default: Block) {
    let (mut with_key, mut next_range, mut following) = (FxHashMap::default(), default, default);
    for case in cases.iter().rev() {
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
fn stretches(cases: &[Case], default: Block) -> Vec<Stretch> {
    let (mut left, mut all) = (BTreeMap::from([(Word::MIN, Interval::ANY)]), Vec::new());
    for case in cases {
        while let Some((_, &whole)) = left.range(..=case.ends.high).next_back()
            && let Some(taken) = whole.intersection(case.ends)
        {
            left.remove(&whole.low);
            let below = taken.low.checked_sub(1).and_then(|high| Interval::new(whole.low, high));
            let above = taken.high.checked_add(1).and_then(|low| Interval::new(low, whole.high));
            left.extend(below.into_iter().chain(above).map(|rest| (rest.low, rest)));
            all.push((taken, case.target));
        }
    }
    all.extend(left.into_values().map(|rest| (rest, default)));
    all.sort_unstable_by_key(|(ends, _)| ends.low);
    all
}

fn is_dense(stretches: &[Stretch]) -> bool {
    let [(first, _), .., (last, _)] = stretches else { return false };
    last.high.abs_diff(first.low) < SPREAD * stretches.len() as u64
        && first.low.unsigned_abs() < 1 << 30
}

struct Dispatch<'a> {
    function: &'a mut Function,
    module: &'a mut Module,
    subject: Value,
}

impl Dispatch<'_> {
    /// A block that goes where the subject leads, which is known to be in one of these.
    fn over(&mut self, stretches: &[Stretch]) -> Block {
        let last = stretches.len() - 1;
        if stretches.iter().all(|it| it.1 == stretches[0].1) {
            return stretches[0].1;
        }
        if is_dense(stretches)
            && let Some(table) = self.table(stretches)
        {
            return table;
        }
        let cut = match last {
            _ if is_dense(stretches) => stretches.len() / 2,
            _ if is_dense(&stretches[..last]) => last,
            _ if is_dense(&stretches[1..last]) || is_dense(&stretches[1..]) => 1,
            _ => stretches.len() / 2,
        };
        let targets = [self.over(&stretches[..cut]), self.over(&stretches[cut..])];
        let below = Condition::Within(Interval { low: Word::MIN, high: stretches[cut].0.low - 1 });
        self.function.block_with(Exit::new(Flow::Branch(below, true), &[self.subject], &targets))
    }

    fn table(&mut self, stretches: &[Stretch]) -> Option<Block> {
        let each = |&(ends, target): &Stretch| (ends.low..=ends.high).map(move |_| target);
        let targets: Vec<Block> = stretches.iter().flat_map(each).collect();
        let (index, block) = (self.function.new_value(Kind::Int), self.function.new_block());
        let offset = Inst::new(Op::Offset(-stretches[0].0.low as i32), &[self.subject], &[index]);
        self.function[block].insts.push(offset);
        let jumps = || {
            (stretches.len() >= FEWEST_JUMPS).then(|| Exit::new(Flow::Table, &[index], &targets))
        };
        self.function[block].exit = self.load_answers(block, index, &targets).or_else(jumps)?;
        Some(block)
    }

    /// Where every target only passes constants on to one block, loads those instead.
    fn load_answers(&mut self, block: Block, index: Value, targets: &[Block]) -> Option<Exit> {
        let function = &*self.function;
        let only_passes = |&target: &Block| {
            let (body, first) = (&function[target], &function[targets[0]].exit);
            let is_known = |(a, b): (&Value, &Value)| {
                a == b || (function.is_constant(*a) && function.is_constant(*b))
            };
            body.insts.is_empty()
                && body.exit.flow == Flow::Jump
                && body.exit.targets == first.targets
                && body.exit.passed.iter().zip(&first.passed).all(is_known)
        };
        let mut exit =
            targets.iter().all(only_passes).then(|| function[targets[0]].exit.clone())?;
        for (at, passed) in exit.passed.iter_mut().enumerate() {
            let answers = targets.iter().map(|&target| self.function[target].exit.passed[at]);
            if answers.clone().all(|answer| answer == *passed) {
                continue;
            }
            let kind = self.function.kind(*passed);
            let words = answers.flat_map(|it| {
                self.function[it].words.into_iter().flatten().take(kind.width() as usize)
            });
            let words: Vec<Word> = words.collect();
            let item = self.module.layouts_mut().intern(kind.cells().to_vec());
            let list = self.module.constants.list_of(item, &words).ok()?;
            self.module.keep(&[list], &[Cell::List(item)]);
            let list = self.function.constant(Kind::Handle(Cell::List(item)), [list, 0]);
            *passed = self.function.new_value(kind);
            if kind == Kind::Int {
                self.function[*passed].declared =
                    words.into_iter().map(Interval::point).reduce(Interval::union)?;
            }
            let load = Op::Load(Field { stride: kind.width(), offset: HEADER as u32 });
            self.function[block].insts.push(Inst::new(load, &[list, index], &[*passed]));
        }
        Some(exit)
    }
}
