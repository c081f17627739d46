//! A branch between two cheap values works out both and selects one, so there is none to mispredict.

use std::ops::Range;

use cranelift_codegen::ir::{InstBuilder, Value};

use super::translate::{Translator, condition};
use crate::ir::{Code, Op, Pc, Reg};

/// The instructions of one way.
const MAX_WAY: Pc = 3;

/// The end of the cheap instructions from `start` on, which is not past `limit`.
fn cheap_until(code: &Code, start: Pc, limit: Pc) -> Pc {
    let is_cheap = |pc: Pc| {
        let op = code.ops[pc as usize];
        let is_sum = matches!(op, Op::Add { .. } | Op::Subtract { .. }) && code.site(pc).is_none();
        (is_sum
            || matches!(
                op,
                Op::Move { .. }
                    | Op::Offset { .. }
                    | Op::Min { .. }
                    | Op::Max { .. }
                    | Op::Test { .. }
            ))
            && op.dst().is_some_and(|dst| code.is_variable(dst))
    };
    let limit = limit.min(start + MAX_WAY);
    (start..limit).find(|&pc| !is_cheap(pc)).unwrap_or(limit)
}

/// The instructions of a branch that is not taken, and of one that is, which ends where they meet.
fn ways(code: &Code, branch: Pc, to: Pc) -> Option<[Range<Pc>; 2]> {
    let near = branch + 1..cheap_until(code, branch + 1, to.max(branch + 1));
    let meeting = match code.ops[near.end as usize] {
        _ if near.end == to => to,
        Op::Jump { to: meeting } if meeting >= to => meeting,
        _ => return None,
    };
    (cheap_until(code, to, meeting) == meeting).then_some([near, to..meeting])
}

impl Translator<'_> {
    /// Lowers a branch with both its ways, if they are cheap, and gives where they meet.
    pub fn select(&mut self, pc: Pc) -> Option<Pc> {
        let (relation, a, b, to) = self.code.ops[pc as usize].as_jump_if()?;
        let ways = ways(self.code, pc, to)?;
        let meeting = ways[1].end;
        let (a, b) = (self.get(a), self.get(b));
        let is_taken = self.builder.ins().icmp(condition(relation), a, b);
        let pcs = ways.clone().into_iter().flatten();
        let written: Vec<Reg> = pcs.filter_map(|pc| self.code.ops[pc as usize].dst()).collect();
        let before = self.values(&written);
        let [near, far] = ways.map(|way| {
            written.iter().zip(&before).for_each(|(&reg, &value)| self.set(reg, value));
            way.for_each(|pc| _ = self.arithmetic(pc, self.code.ops[pc as usize]));
            self.values(&written)
        });
        for ((reg, near), far) in written.into_iter().zip(near).zip(far) {
            let value = self.builder.ins().select(is_taken, far, near);
            self.set(reg, value);
        }
        Some(meeting)
    }

    fn values(&mut self, regs: &[Reg]) -> Vec<Value> {
        regs.iter().map(|&reg| self.get(reg)).collect()
    }
}
