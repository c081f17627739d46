//! Instructions on Numbers. Fractions that fit unreduced and doubles are inline, and the helper does the rest.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};

use super::translate::Translator;
use crate::ir::{Pc, Reg};
use crate::number::{Number, Rounding};
use crate::ssa::Fraction;

impl Translator<'_> {
    pub fn calculate(&mut self, pc: Pc, operator: Fraction, dst: Reg, operands: [Reg; 2]) {
        self.quickly(pc, |this, slow| {
            let (doubles, done) = (this.builder.create_block(), this.builder.create_block());
            let [a, b] = operands.map(|reg| [this.get(reg), this.get(reg + 1)]);
            let least_denominator = this.builder.ins().umin(a[1], b[1]);
            this.slow_if(IntCC::Equal, least_denominator, 0, doubles);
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

    fn exactly(&mut self, operator: Fraction, a: Value, b: Value, slow: Block) -> Value {
        let (value, overflowed) = self.overflowing(operator, a, b);
        self.leave_if(overflowed, slow);
        value
    }

    /// Both numerators, and last a denominator that serves for both: the greater, if it will do.
    fn aligned(&mut self, [a, b]: [Value; 2], [c, d]: [Value; 2], slow: Block) -> [Value; 3] {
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
            this.compute(dst, [number, number + 1], |this, [top, bottom]| {
                this.slow_if(IntCC::Equal, bottom, 0, slow);
                let ((floor, rest), zero) = (this.floored(top, bottom), this.int(0));
                let up = match rounding {
                    Rounding::Floor => return floor,
                    Rounding::Ceil => this.test(IntCC::NotEqual, rest, zero),
                    Rounding::Nearest => {
                        let (short, half_up) = (
                            this.builder.ins().isub(bottom, rest),
                            this.test(IntCC::SignedGreaterThan, top, zero),
                        );
                        let rest = this.builder.ins().iadd(rest, half_up);
                        this.test(IntCC::SignedGreaterThan, rest, short)
                    }
                };
                this.builder.ins().iadd(floor, up)
            });
        });
    }

    fn calculate_doubles(&mut self, operator: Fraction, dst: Reg, operands: [Reg; 2], slow: Block) {
        let [a, b] = operands.map(|operand| self.double(operand, slow));
        let value = match operator {
            Fraction::Add => self.builder.ins().fadd(a, b),
            Fraction::Subtract => self.builder.ins().fsub(a, b),
            Fraction::Multiply => self.builder.ins().fmul(a, b),
            Fraction::Divide => self.builder.ins().fdiv(a, b),
        };
        let (size, most) = (self.builder.ins().fabs(value), self.builder.ins().f64const(f64::MAX));
        let is_no_number = self.builder.ins().fcmp(FloatCC::UnorderedOrGreaterThan, size, most);
        self.leave_if(is_no_number, slow);
        // Adding zero turns negative zero into zero.
        let zero = self.builder.ins().f64const(0.0);
        let value = self.builder.ins().fadd(value, zero);
        let (bits, zero) =
            (self.builder.ins().bitcast(I64, MemFlagsData::new(), value), self.int(0));
        self.set(dst, bits);
        self.set(dst + 1, zero);
    }

    /// The nearest double to a Number that is a constant, a double or whole.
    fn double(&mut self, reg: Reg, slow: Block) -> Value {
        if let (Some(top), Some(bottom)) = (self.code.constant(reg), self.code.constant(reg + 1)) {
            return self.builder.ins().f64const(Number::from_words([top, bottom]).to_f64());
        }
        let (top, bottom) = (self.get(reg), self.get(reg + 1));
        self.slow_if(IntCC::UnsignedGreaterThan, bottom, 1, slow);
        let whole = self.builder.ins().fcvt_from_sint(F64, top);
        let double = self.builder.ins().bitcast(F64, MemFlagsData::new(), top);
        self.builder.ins().select(bottom, whole, double)
    }

    pub fn compare_numbers(&mut self, pc: Pc, dst: Reg, [a, b]: [Reg; 2]) {
        self.quickly(pc, |this, slow| {
            this.compute(dst, [a, a + 1, b, b + 1], |this, words| {
                this.compare_fractions(words, slow)
            });
        });
    }

    fn compare_fractions(
        &mut self,
        [a, a_denominator, b, b_denominator]: [Value; 4],
        slow: Block,
    ) -> Value {
        let [left, right] =
            [(a, b_denominator), (b, a_denominator)].map(|(numerator, denominator)| {
                self.slow_if(IntCC::Equal, denominator, 0, slow);
                self.exactly(Fraction::Multiply, numerator, denominator, slow)
            });
        let (above, below) = (
            self.test(IntCC::SignedGreaterThan, left, right),
            self.test(IntCC::SignedLessThan, left, right),
        );
        self.builder.ins().isub(above, below)
    }
}
