//! Instructions on Numbers. Fractions that fit unreduced and doubles are inline, and the helper does the rest.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};

use super::translate::Translator;
use crate::ir::{Pc, Reg};
use crate::number::{Number, Rounding};
use crate::ssa::Fraction;

/// A double holds every whole number up to this one.
const EXACT_IN_A_DOUBLE: i64 = 1 << 53;

impl Translator<'_> {
    pub fn calculate(&mut self, pc: Pc, operator: Fraction, dst: Reg, operands: [Reg; 2]) {
        if operands.into_iter().any(|reg| self.known_bottom(reg) == Some(0)) {
            self.quickly(pc, |this, slow| this.calculate_doubles(operator, dst, operands, slow));
            return self.note_double(dst + 1);
        }
        self.quickly(pc, |this, slow| {
            let (doubles, done) = (this.cold_block(), this.builder.create_block());
            let [a, b] = this.fractions(operands, doubles);
            let outcome = match operator {
                Fraction::Add | Fraction::Subtract => {
                    let [a, b, denominator] = this.aligned(a, b, slow);
                    [this.exactly(operator, a, b, slow), denominator]
                }
                Fraction::Multiply => [0, 1].map(|at| this.exactly(operator, a[at], b[at], slow)),
                Fraction::Divide => {
                    this.slow_if(IntCC::SignedLessThanOrEqual, b[0], 0, slow);
                    [0, 1].map(|at| this.exactly(Fraction::Multiply, a[at], b[1 - at], slow))
                }
            };
            (dst..).zip(outcome).for_each(|(reg, word)| this.set(reg, word));
            this.go_on_in(done, doubles);
            this.calculate_doubles(operator, dst, operands, slow);
            this.go_on_in(done, done);
        });
    }

    fn known_bottom(&mut self, number: Reg) -> Option<i64> {
        let bottom = self.get(number + 1);
        self.known(bottom)
    }

    /// Says again that this denominator is 0, so that what follows can know.
    pub fn note_double(&mut self, bottom: Reg) {
        self.compute(bottom, [], |this, []| this.int(0));
    }

    /// The words of these Numbers, or else a jump to `doubles`.
    fn fractions<const N: usize>(&mut self, numbers: [Reg; N], doubles: Block) -> [[Value; 2]; N] {
        numbers.map(|reg| {
            let (top, bottom) = (self.get(reg), self.get(reg + 1));
            if self.known(bottom).is_none_or(|bottom| bottom == 0) {
                self.slow_if(IntCC::Equal, bottom, 0, doubles);
            }
            [top, bottom]
        })
    }

    fn exactly(&mut self, operator: Fraction, a: Value, b: Value, slow: Block) -> Value {
        match (operator, self.known(a), self.known(b)) {
            (Fraction::Multiply, Some(1), _) => return b,
            (Fraction::Multiply, _, Some(1)) => return a,
            (Fraction::Multiply, Some(0), _) => return a,
            (Fraction::Multiply, _, Some(0)) => return b,
            _ => {}
        }
        let (value, overflowed) = self.overflowing(operator, a, b);
        self.leave_if(overflowed, slow);
        value
    }

    /// Both numerators, and last a denominator that serves for both: the greater, if it will do.
    fn aligned(&mut self, [a, b]: [Value; 2], [c, d]: [Value; 2], slow: Block) -> [Value; 3] {
        if self.known(b) == Some(1) || self.known(d) == Some(1) {
            return [(a, d), (c, b), (b, d)]
                .map(|(x, y)| self.exactly(Fraction::Multiply, x, y, slow));
        }
        let [unlike, proper, scaled, done] = [(); 4].map(|()| self.builder.create_block());
        let factors = [(); 2].map(|()| self.builder.append_block_param(scaled, I64));
        let outcome = [(); 3].map(|()| self.builder.append_block_param(done, I64));
        let are_like = self.builder.ins().icmp(IntCC::Equal, b, d);
        self.builder.ins().brif(are_like, done, &[a.into(), c.into(), b.into()], unlike, &[]);
        self.resume(unlike);
        let (least, greatest) = (self.builder.ins().umin(b, d), self.builder.ins().umax(b, d));
        let is_whole = self.builder.ins().icmp_imm_s(IntCC::Equal, least, 1);
        self.builder.ins().brif(is_whole, scaled, &[d.into(), b.into()], proper, &[]);
        self.resume(proper);
        let (times, one) = (self.builder.ins().udiv(greatest, least), self.int(1));
        let back = self.builder.ins().imul(times, least);
        let divides = self.builder.ins().icmp(IntCC::Equal, back, greatest);
        let [first, second] = [(b, d), (d, b)].map(|(own, other)| {
            let is_least = self.builder.ins().icmp(IntCC::Equal, own, least);
            let factor = self.builder.ins().select(is_least, times, one);
            self.builder.ins().select(divides, factor, other)
        });
        self.builder.ins().jump(scaled, &[first.into(), second.into()]);
        self.resume(scaled);
        let products = [(a, factors[0]), (c, factors[1]), (b, factors[0])];
        let products = products
            .map(|(word, factor)| self.exactly(Fraction::Multiply, word, factor, slow).into());
        self.builder.ins().jump(done, &products);
        self.resume(done);
        outcome
    }

    pub fn round(&mut self, pc: Pc, rounding: Rounding, dst: Reg, number: Reg) {
        self.quickly(pc, |this, slow| {
            let (doubles, done) = (this.cold_block(), this.builder.create_block());
            let [[top, bottom]] = this.fractions([number], doubles);
            let whole = this.round_fraction(rounding, top, bottom);
            this.set(dst, whole);
            this.go_on_in(done, doubles);
            this.compute(dst, [number], |this, [bits]| this.round_double(rounding, bits, slow));
            this.go_on_in(done, done);
        });
    }

    fn round_fraction(&mut self, rounding: Rounding, top: Value, bottom: Value) -> Value {
        let ((floor, rest), zero) = (self.floored(top, bottom), self.int(0));
        let up = match rounding {
            Rounding::Floor => return floor,
            Rounding::Ceil => self.test(IntCC::NotEqual, rest, zero),
            Rounding::Nearest => {
                let short = self.builder.ins().isub(bottom, rest);
                let half_up = self.test(IntCC::SignedGreaterThan, top, zero);
                let rest = self.builder.ins().iadd(rest, half_up);
                self.test(IntCC::SignedGreaterThan, rest, short)
            }
        };
        self.builder.ins().iadd(floor, up)
    }

    fn round_double(&mut self, rounding: Rounding, bits: Value, slow: Block) -> Value {
        let double = self.builder.ins().bitcast(F64, MemFlagsData::new(), bits);
        self.slow_if_beyond(double, EXACT_IN_A_DOUBLE as f64, slow);
        let truncated = self.builder.ins().fcvt_to_sint_sat(I64, double);
        let back = self.builder.ins().fcvt_from_sint(F64, truncated);
        let rest = self.builder.ins().fsub(double, back);
        // The rest is exact. These are where it takes the truncated value up, and down.
        let ends = match rounding {
            Rounding::Floor => [1.0, (0.0f64).next_down()],
            Rounding::Ceil => [(0.0f64).next_up(), -1.0],
            Rounding::Nearest => [0.5, -0.5],
        };
        let [above, below] = ends.map(|end| self.builder.ins().f64const(end));
        let [up, down] = [(above, rest), (rest, below)].map(|(low, high)| {
            let holds = self.builder.ins().fcmp(FloatCC::LessThanOrEqual, low, high);
            self.builder.ins().uextend(I64, holds)
        });
        let raised = self.builder.ins().iadd(truncated, up);
        self.builder.ins().isub(raised, down)
    }

    fn slow_if_beyond(&mut self, double: Value, most: f64, slow: Block) {
        let (size, most) = (self.builder.ins().fabs(double), self.builder.ins().f64const(most));
        let is_beyond = self.builder.ins().fcmp(FloatCC::UnorderedOrGreaterThan, size, most);
        self.leave_if(is_beyond, slow);
    }

    /// One operand at least is a double. Those that may be are first taken to be, which needs no jump.
    fn calculate_doubles(&mut self, operator: Fraction, dst: Reg, operands: [Reg; 2], slow: Block) {
        let unknown = operands.map(|reg| self.known_bottom(reg).is_none());
        let is_known_double = operands.map(|reg| self.known_bottom(reg) == Some(0));
        let [mixed, done] = [self.cold_block(), self.next_block()];
        let may_be_mixed = match unknown {
            [true, true] => operands[0] != operands[1],
            _ => unknown.contains(&true) && is_known_double.contains(&true),
        };
        if may_be_mixed {
            let [a, b] = operands.map(|reg| self.get(reg + 1));
            let either = self.builder.ins().bor(a, b);
            self.leave_if(either, mixed);
        }
        let doubles = [0, 1].map(|at| match unknown[at] {
            true => self.as_double(operands[at]),
            false => self.double(operands[at], slow),
        });
        self.on_doubles(operator, dst, doubles, slow);
        if may_be_mixed {
            self.go_on_in(done, mixed);
            let doubles = operands.map(|operand| self.double(operand, slow));
            self.on_doubles(operator, dst, doubles, slow);
        }
        self.go_on_in(done, done);
    }

    fn on_doubles(&mut self, operator: Fraction, dst: Reg, [a, b]: [Value; 2], slow: Block) {
        let mut value = match operator {
            Fraction::Add => self.builder.ins().fadd(a, b),
            Fraction::Subtract => self.builder.ins().fsub(a, b),
            Fraction::Multiply => self.builder.ins().fmul(a, b),
            Fraction::Divide => self.builder.ins().fdiv(a, b),
        };
        // This is zero if the value is finite, and else NaN.
        let nothing = self.builder.ins().fsub(value, value);
        let is_infinite = self.builder.ins().fcmp(FloatCC::Unordered, nothing, nothing);
        self.leave_if(is_infinite, slow);
        if matches!(operator, Fraction::Multiply | Fraction::Divide) {
            // Adding zero turns negative zero into zero. A sum is never that.
            let zero = self.builder.ins().f64const(0.0);
            value = self.builder.ins().fadd(value, zero);
        }
        let bits = self.builder.ins().bitcast(I64, MemFlagsData::new(), value);
        self.set(dst, bits);
        self.note_double(dst + 1);
    }

    /// The words of a Number's square root, unless it leaves for `call`.
    pub fn square_root(&mut self, number: Reg, call: Block) -> Vec<Value> {
        let top = self.get(number);
        self.slow_if(IntCC::SignedLessThan, top, 0, call);
        let double = self.double(number, call);
        let root = self.builder.ins().sqrt(double);
        vec![self.builder.ins().bitcast(I64, MemFlagsData::new(), root), self.int(0)]
    }

    /// A Number that is a double.
    fn as_double(&mut self, reg: Reg) -> Value {
        let bits = self.get(reg);
        self.builder.ins().bitcast(F64, MemFlagsData::new(), bits)
    }

    /// The nearest double to a Number, unless it is a fraction of large terms.
    fn double(&mut self, reg: Reg, slow: Block) -> Value {
        if let (Some(top), Some(bottom)) = (self.code.constant(reg), self.code.constant(reg + 1)) {
            return self.builder.ins().f64const(Number::from_words([top, bottom]).to_f64());
        }
        let (top, bottom) = (self.get(reg), self.get(reg + 1));
        match self.known(bottom) {
            Some(0) => return self.as_double(reg),
            Some(1) => return self.builder.ins().fcvt_from_sint(F64, top),
            _ => {}
        }
        let (fraction, done) = (self.next_block(), self.next_block());
        let nearest = self.builder.append_block_param(done, F64);
        let double = self.as_double(reg);
        self.builder.ins().brif(bottom, fraction, &[], done, &[double.into()]);
        self.resume(fraction);
        let raised = self.builder.ins().iadd_imm_s(top, EXACT_IN_A_DOUBLE / 2);
        let both = self.builder.ins().bor(raised, bottom);
        self.slow_if(IntCC::UnsignedGreaterThan, both, EXACT_IN_A_DOUBLE, slow);
        let [top, bottom] = [top, bottom].map(|term| self.builder.ins().fcvt_from_sint(F64, term));
        let quotient = self.builder.ins().fdiv(top, bottom);
        self.builder.ins().jump(done, &[quotient.into()]);
        self.resume(done);
        nearest
    }

    pub fn compare_numbers(&mut self, pc: Pc, dst: Reg, operands: [Reg; 2]) {
        self.quickly(pc, |this, slow| {
            let (doubles, done) = (this.cold_block(), this.builder.create_block());
            let [a, b] = this.fractions(operands, doubles);
            let [left, right] = [(a[0], b[1]), (b[0], a[1])]
                .map(|(top, bottom)| this.exactly(Fraction::Multiply, top, bottom, slow));
            let sides = [IntCC::SignedGreaterThan, IntCC::SignedLessThan]
                .map(|order| this.builder.ins().icmp(order, left, right));
            this.set_order(dst, sides);
            this.go_on_in(done, doubles);
            // Rounding keeps order, so only a tie needs a closer look.
            let [left, right] = operands.map(|operand| this.double(operand, slow));
            let [is_tie, above, below] = [FloatCC::Equal, FloatCC::GreaterThan, FloatCC::LessThan]
                .map(|order| this.builder.ins().fcmp(order, left, right));
            this.leave_if(is_tie, slow);
            this.set_order(dst, [above, below]);
            this.go_on_in(done, done);
        });
    }

    fn set_order(&mut self, dst: Reg, above_and_below: [Value; 2]) {
        let [above, below] = above_and_below.map(|holds| self.builder.ins().uextend(I64, holds));
        let order = self.builder.ins().isub(above, below);
        self.set(dst, order);
    }
}
