//! Instructions on Ints. The usual cases are inline, and the helper does the rest.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, Value};

use super::translate::{Translator, condition};
use crate::ir::{Op, Pc, Reg};
use crate::ssa::Fraction;

/// A base smaller than this can be cubed.
const CUBABLE: i64 = 1 << 20;

impl Translator<'_> {
    /// It says whether the instruction was one of its own.
    pub fn arithmetic(&mut self, pc: Pc, op: Op) -> bool {
        match op {
            Op::Move { dst, src } => self.compute(dst, [src], |_, [value]| value),
            Op::Offset { dst, src, by } => self.compute(dst, [src], |this, [value]| {
                this.builder.ins().iadd_imm_s(value, i64::from(by))
            }),
            Op::Min { dst, a, b } => {
                self.compute(dst, [a, b], |this, [a, b]| this.builder.ins().smin(a, b))
            }
            Op::Max { dst, a, b } => {
                self.compute(dst, [a, b], |this, [a, b]| this.builder.ins().smax(a, b))
            }
            Op::Test { relation, dst, a, b } => {
                self.compute(dst, [a, b], |this, [a, b]| this.test(condition(relation), a, b))
            }
            Op::Add { dst, a, b } => self.checked(pc, Fraction::Add, dst, a, b),
            Op::Subtract { dst, a, b } => self.checked(pc, Fraction::Subtract, dst, a, b),
            Op::Multiply { dst, a, b } => self.checked(pc, Fraction::Multiply, dst, a, b),
            Op::FloorDivide { dst, a, b } => self.divide(pc, dst, [a, b], |(quotient, _)| quotient),
            Op::Remainder { dst, a, b } => self.divide(pc, dst, [a, b], |(_, remainder)| remainder),
            Op::Power { dst, a, b } => {
                self.quickly(pc, |this, slow| {
                    this.compute(dst, [a, b], |this, [a, b]| this.small_power(a, b, slow))
                });
            }
            Op::Number { operator, dst, a, b } => self.calculate(pc, operator, dst, [a, b]),
            Op::CompareNumbers { dst, a, b } => self.compare_numbers(pc, dst, [a, b]),
            Op::Round { rounding, dst, number } => self.round(pc, rounding, dst, number),
            _ => return false,
        }
        true
    }

    pub fn compute<const N: usize>(
        &mut self,
        dst: Reg,
        operands: [Reg; N],
        value: impl FnOnce(&mut Self, [Value; N]) -> Value,
    ) {
        let operands = operands.map(|reg| self.get(reg));
        let value = value(self, operands);
        self.set(dst, value);
    }

    pub fn test(&mut self, condition: IntCC, a: Value, b: Value) -> Value {
        let holds = self.builder.ins().icmp(condition, a, b);
        self.builder.ins().uextend(I64, holds)
    }

    /// Goes to `slow` if `value` compares so with `constant`.
    pub fn slow_if(&mut self, condition: IntCC, value: Value, constant: i64, slow: Block) {
        let holds = self.builder.ins().icmp_imm_s(condition, value, constant);
        self.leave_if(holds, slow);
    }

    /// The outcome, and whether it overflowed.
    pub fn overflowing(&mut self, operator: Fraction, a: Value, b: Value) -> (Value, Value) {
        match operator {
            Fraction::Add => self.builder.ins().sadd_overflow(a, b),
            Fraction::Subtract => self.builder.ins().ssub_overflow(a, b),
            Fraction::Multiply | Fraction::Divide => self.builder.ins().smul_overflow(a, b),
        }
    }

    fn checked(&mut self, pc: Pc, operator: Fraction, dst: Reg, a: Reg, b: Reg) {
        let counts_up = operator == Fraction::Add && self.code.constant(b).is_some_and(|b| b >= 0);
        self.compute(dst, [a, b], |this, [a, b]| {
            if this.code.site(pc).is_none() {
                return match operator {
                    Fraction::Add => this.builder.ins().iadd(a, b),
                    Fraction::Subtract => this.builder.ins().isub(a, b),
                    Fraction::Multiply | Fraction::Divide => this.builder.ins().imul(a, b),
                };
            }
            // Cranelift joins a comparison to its branch, but not an overflow flag.
            let (value, overflowed) = if counts_up {
                let sum = this.builder.ins().iadd(a, b);
                (sum, this.builder.ins().icmp(IntCC::SignedLessThan, sum, a))
            } else {
                this.overflowing(operator, a, b)
            };
            this.turn_aside_if(overflowed, |this| this.overflow(pc));
            value
        });
    }

    /// The machine's division traps on 0 and on -1, so it is given only positive divisors.
    fn divide(&mut self, pc: Pc, dst: Reg, [a, b]: [Reg; 2], wanted: fn((Value, Value)) -> Value) {
        match self.code.constant(b) {
            Some(divisor @ 1..) if divisor.count_ones() == 1 => {
                self.compute(dst, [a], |this, [a]| {
                    let quotient =
                        this.builder.ins().sshr_imm_s(a, i64::from(divisor.trailing_zeros()));
                    wanted((quotient, this.builder.ins().band_imm_s(a, divisor - 1)))
                })
            }
            Some(1..) => self.compute(dst, [a, b], |this, [a, b]| wanted(this.floored(a, b))),
            _ => self.quickly(pc, |this, slow| {
                this.compute(dst, [a, b], |this, [a, b]| {
                    this.slow_if(IntCC::SignedLessThanOrEqual, b, 0, slow);
                    wanted(this.floored(a, b))
                });
            }),
        }
    }

    /// The quotient, rounded down, and the remainder. The divisor is positive.
    pub fn floored(&mut self, value: Value, divisor: Value) -> (Value, Value) {
        // The complement of a negative value is not negative, and has the complement's quotient.
        let sign = self.builder.ins().sshr_imm_s(value, 63);
        let size = self.builder.ins().bxor(value, sign);
        let quotient = self.builder.ins().udiv(size, divisor);
        let quotient = self.builder.ins().bxor(quotient, sign);
        let taken = self.builder.ins().imul(quotient, divisor);
        (quotient, self.builder.ins().isub(value, taken))
    }

    /// Powers up to the third, with no branch on which it is.
    fn small_power(&mut self, base: Value, exponent: Value, slow: Block) -> Value {
        self.slow_if(IntCC::UnsignedGreaterThan, exponent, 3, slow);
        let shifted = self.builder.ins().iadd_imm_s(base, CUBABLE);
        self.slow_if(IntCC::UnsignedGreaterThan, shifted, 2 * CUBABLE, slow);
        let (one, square) = (self.int(1), self.builder.ins().imul(base, base));
        let [odd, even] = [(1, base), (2, square)].map(|(bit, factor)| {
            let is_set = self.builder.ins().band_imm_s(exponent, bit);
            self.builder.ins().select(is_set, factor, one)
        });
        self.builder.ins().imul(odd, even)
    }
}
