//! Takes out of the code what does not matter, and puts in the gauges.

use super::graph::fallback;
use super::relevance::Fate;
use super::{Gauges, MAX_DENOMINATOR};
use crate::ir::{Application, Code, Op, Pc, Reg, Service};
use crate::runtime::{Call, Cell, Operation, Word};
use crate::ssa::{Aim, Class, Failure, Words};

struct Rewriter<'c> {
    code: &'c mut Code,
    gauges: Gauges,
    zero: Reg,
    one: Reg,
    max_denominator: Reg,
    ops: Vec<(Op, Option<u32>)>,
}

fn register(code: &mut Code, class: Class, value: Word) -> Reg {
    let reg = code.registers(&[Cell::Int], class);
    code.first_values[reg as usize] = value;
    reg
}

pub fn rewrite(code: &mut Code, fates: &[Fate], outputs: Vec<Words>, aim: Aim) -> Gauges {
    let [least, greatest, denominator] = [(); 3].map(|()| register(code, Class::Pinned, 0));
    let [zero, one, max_denominator] =
        [0, 1, MAX_DENOMINATOR].map(|value| register(code, Class::Constant, value));
    let (gauges, main) = (Gauges { least, greatest, denominator }, code.routines.main);
    let mut rewriter = Rewriter { code, gauges, zero, one, max_denominator, ops: Vec::new() };
    let (mut positions, mut start) = (Vec::new(), 0);
    for (pc, &fate) in (0..).zip(fates) {
        if pc == main {
            start = rewriter.ops.len() as Pc;
            rewriter.emit(Op::Move { dst: denominator, src: one });
        }
        positions.push(rewriter.ops.len() as Pc);
        if fate != Fate::Untouched {
            rewriter.strip(pc, &outputs, aim);
        }
        rewriter.carry_out(pc, fate);
    }
    (code.ops, code.site_of) = rewriter.ops.into_iter().unzip();
    code.retarget(&positions);
    code.routines.main = start;
    gauges
}

impl Rewriter<'_> {
    fn emit(&mut self, op: Op) {
        self.ops.push((op, None));
    }

    fn compute(&mut self, op: impl FnOnce(Reg) -> Op) -> Reg {
        let dst = register(self.code, Class::Variable, 0);
        self.emit(op(dst));
        dst
    }

    /// Keeps an instruction from showing, or ending with, what is no longer worked out.
    fn strip(&mut self, pc: Pc, outputs: &[Words], aim: Aim) {
        let (op, fallback) = (self.code.ops[pc as usize], fallback(self.code, pc));
        if let Op::Serve { service } = op
            && let Service::End(ends_with) = &mut self.code.services[service as usize]
        {
            *ends_with = outputs.to_vec();
        }
        let Some(site) = self.code.site_of[pc as usize] else { return };
        // The script's own message comes first, and costs nothing if it is a constant.
        let shown = &self.code.sites[site as usize].0.shown;
        let has_words =
            op == Op::Fail && shown.first().is_some_and(|&it| self.code.constant(it).is_some());
        let (site, goes_on) = &mut self.code.sites[site as usize];
        *goes_on = fallback;
        if op != Op::Fail || aim == Aim::Goal {
            let kept = usize::from(has_words && matches!(site.failure, Failure::Refused));
            site.operands.truncate(kept);
            site.shown.truncate(kept);
            if !matches!(site.failure, Failure::Refused | Failure::Endless) {
                site.failure = Failure::Fault;
            }
        }
    }

    fn carry_out(&mut self, pc: Pc, fate: Fate) {
        let (op, site) = (self.code.ops[pc as usize], self.code.site_of[pc as usize]);
        match (fate, op) {
            (Fate::Dropped, _) => {}
            (Fate::Bypassed(to), _) => self.emit(Op::Jump { to }),
            (Fate::Blanked, Op::StoreItem { base, index, stride, offset, .. }) => {
                self.emit(Op::StoreItem { src: self.zero, base, index, stride, offset })
            }
            _ => self.ops.push((op, site)),
        }
        if let Fate::Gauged(number) = fate {
            let Gauges { least, greatest, .. } = self.gauges;
            if number.width == 2 {
                self.emit(Op::Reduce { number: number.start });
                self.gauge_denominator(number.start + 1);
            }
            self.emit(Op::Min { dst: least, a: least, b: number.start });
            self.emit(Op::Max { dst: greatest, a: greatest, b: number.start });
        }
    }

    /// None of this can fail.
    fn gauge_denominator(&mut self, own: Reg) {
        let (common, one, most) = (self.gauges.denominator, self.one, self.max_denominator);
        let shared = register(self.code, Class::Variable, 0);
        let call = Call::new(Operation::Gcd, &self.code.layouts);
        let gcd = self.code.apply(Application {
            call,
            arguments: vec![common, own],
            results: vec![shared],
        });
        self.emit(gcd);
        let shared = self.compute(|dst| Op::Max { dst, a: shared, b: one });
        let factor = self.compute(|dst| Op::FloorDivide { dst, a: own, b: shared });
        let factor = self.compute(|dst| Op::Min { dst, a: factor, b: most });
        let product = self.compute(|dst| Op::Multiply { dst, a: common, b: factor });
        self.emit(Op::Min { dst: common, a: product, b: most });
    }
}
