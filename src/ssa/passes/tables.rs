//! Turns a chain of tests of one Int, such as a table's rows, into a binary search or a jump table.

use super::chains::{self, SPREAD, Stretch};
use crate::runtime::Word;
use crate::ssa::{Block, Condition, Exit, Flow, Function, Inst, Interval, Kind, Module, Op, Value};

/// A jump is hard to predict, so a table needs this many to repay it.
const FEWEST_JUMPS: usize = 5;

pub fn run(function: &mut Function, _: &mut Module) {
    chains::each(function, |function, head, chain, _| {
        let start = Dispatch { function, subject: chain.subject }.over(&chain.stretches());
        function[head].exit = Exit::jump(start, Vec::new());
    });
}

fn is_dense(stretches: &[Stretch]) -> bool {
    let [(first, _), .., (last, _)] = stretches else { return false };
    last.high.abs_diff(first.low) < SPREAD * stretches.len() as u64
        && first.low.unsigned_abs() < 1 << 30
}

struct Dispatch<'a> {
    function: &'a mut Function,
    subject: Value,
}

impl Dispatch<'_> {
    /// A block that goes where the subject leads, which is known to be in one of these.
    fn over(&mut self, stretches: &[Stretch]) -> Block {
        let last = stretches.len() - 1;
        if stretches.iter().all(|it| it.1 == stretches[0].1) {
            return stretches[0].1;
        }
        if is_dense(stretches) && stretches.len() >= FEWEST_JUMPS {
            return self.table(stretches);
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

    fn table(&mut self, stretches: &[Stretch]) -> Block {
        let each = |&(ends, target): &Stretch| (ends.low..=ends.high).map(move |_| target);
        let targets: Vec<Block> = stretches.iter().flat_map(each).collect();
        let index = self.function.new_value(Kind::Int);
        let block = self.function.block_with(Exit::new(Flow::Table, &[index], &targets));
        let offset = Inst::new(Op::Offset(-stretches[0].0.low as i32), &[self.subject], &[index]);
        self.function[block].insts.push(offset);
        block
    }
}
