//! Instructions on Numbers. Whole numbers and doubles are inline, and the helper does the rest.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};

use super::translate::Translator;
use crate::ir::{Fraction, Pc, Reg};
use crate::number::Number;

impl Translator<'_> {
    pub fn calculate(&mut self, pc: Pc, operator: Fraction, dst: Reg, operands: [Reg; 2]) {
        self.quickly_or(pc, self.callees.helper, |this, slow| {
            let (doubles, done) = (this.builder.create_block(), this.builder.create_block());
            if operator == Fraction::Divide {
                this.jump(doubles);
            } else {
                for operand in operands {
                    let denominator = this.get(operand + 1);
                    this.slow_if(IntCC::NotEqual, denominator, 1, doubles);
                }
                this.compute(dst, operands, |this, [a, b]| {
                    let (value, overflowed) = this.overflowing(operator, a, b);
                    this.leave_if(overflowed, slow);
                    value
                });
                this.compute(dst + 1, [], |this, []| this.int(1));
                this.jump(done);
            }
            this.builder.seal_block(doubles);
            this.builder.switch_to_block(doubles);
            this.calculate_doubles(operator, dst, operands, slow);
            this.jump(done);
            this.builder.seal_block(done);
            this.builder.switch_to_block(done);
        });
    }

    fn calculate_doubles(&mut self, operator: Fraction, dst: Reg, operands: [Reg; 2], slow: Block) {
        let [a, b] = operands.map(|operand| self.get(operand + 1));
        let least_denominator = self.builder.ins().umin(a, b);
        self.slow_if(IntCC::NotEqual, least_denominator, 0, slow);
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
        self.quickly_or(pc, self.callees.helper, |this, slow| {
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
                let (product, overflowed) =
                    self.overflowing(Fraction::Multiply, numerator, denominator);
                self.leave_if(overflowed, slow);
                product
            });
        let (above, below) = (
            self.test(IntCC::SignedGreaterThan, left, right),
            self.test(IntCC::SignedLessThan, left, right),
        );
        self.builder.ins().isub(above, below)
    }
}
