//! Draws, made inline when the machine has a generator. They give what `Generator::up_to` would.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, Value};

use super::native::Link;
use super::translate::Translator;
use crate::ir::{Pc, Service};

impl Translator<'_> {
    pub fn draw(&mut self, pc: Pc, service: &Service) {
        let generator = self.field(self.link, offset_of!(Link, generator));
        let has_none = self.builder.ins().icmp_imm_s(IntCC::Equal, generator, 0);
        self.turn_aside_if(has_none, |this| this.pause(pc));
        match *service {
            Service::Draw { dst, low, high } => self.quickly(pc, |this, slow| {
                this.compute(dst, [low, high], |this, [low, high]| {
                    let last = this.builder.ins().isub(high, low);
                    let drawn = this.up_to(generator, last, slow);
                    this.builder.ins().iadd(low, drawn)
                });
            }),
            Service::DrawEither { dst, weights } => self.quickly(pc, |this, slow| {
                this.compute(dst, weights, |this, [first, second]| {
                    let whole = this.builder.ins().iadd(first, second);
                    let last = this.builder.ins().iadd_imm_s(whole, -1);
                    let share = this.up_to(generator, last, slow);
                    this.test(IntCC::UnsignedGreaterThanOrEqual, share, first)
                });
            }),
            _ => self.delegate(pc, self.callees.helper),
        }
    }

    /// It leaves the state alone, and goes to `slow`, for a draw that is certain or may be rejected.
    fn up_to(&mut self, generator: Value, last: Value, slow: Block) -> Value {
        self.slow_if(IntCC::Equal, last, 0, slow);
        let [a, b, c, d] = [0, 1, 2, 3].map(|word| self.load(generator, word));
        let scaled = self.builder.ins().imul_imm_s(b, 5);
        let rotated = self.builder.ins().rotl_imm_s(scaled, 7);
        let output = self.builder.ins().imul_imm_s(rotated, 9);
        let count = self.builder.ins().iadd_imm_s(last, 1);
        let low = self.builder.ins().imul(output, count);
        let is_doubtful = self.builder.ins().icmp(IntCC::UnsignedLessThanOrEqual, low, last);
        self.leave_if(is_doubtful, slow);
        let (c, d) = (self.builder.ins().bxor(c, a), self.builder.ins().bxor(d, b));
        let shifted = self.builder.ins().ishl_imm_s(b, 17);
        let mixed =
            [(a, d), (b, c), (c, shifted)].map(|(one, other)| self.builder.ins().bxor(one, other));
        let state = mixed.into_iter().chain([self.builder.ins().rotl_imm_s(d, 45)]);
        state.enumerate().for_each(|(word, value)| self.store(generator, word, value));
        self.builder.ins().umulhi(output, count)
    }
}
