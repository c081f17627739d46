//! The instructions of compiled notations. Which byte comes next is seldom predictable, so they
//! do not branch on it where they can help it.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};

use super::translate::Translator;
use crate::ir::{Moves, Op, Reg};
use crate::runtime::HEADER;

/// Past this many digits, a branch saves more than it costs.
const UNBRANCHED_DIGITS: u32 = 3;

impl Translator<'_> {
    /// It says whether the instruction was one of its own.
    pub fn reading(&mut self, op: Op) -> bool {
        match op {
            Op::ReadSymbol { moves, dst, bytes, at, table } => {
                let (position, table) = (self.get(at), self.address(table, None));
                let byte = self.byte(bytes, position, 0);
                let entry = self.word_after(table, byte);
                let symbol = self.load(entry, HEADER);
                let is_taken = match moves {
                    Moves::Always => self.builder.ins().iconst(I8, 1),
                    Moves::Never => self.builder.ins().iconst(I8, 0),
                    Moves::IfPositive => {
                        self.builder.ins().icmp_imm_s(IntCC::SignedGreaterThan, symbol, 0)
                    }
                };
                self.advance_if(at, is_taken);
                self.set(dst, symbol);
            }
            Op::ReadDigits { dst, bytes, at, most } => self.read_digits(dst, bytes, at, most),
            _ => return false,
        }
        true
    }

    fn byte(&mut self, bytes: Reg, position: Value, ahead: u32) -> Value {
        let list = self.address(bytes, None);
        let address = self.builder.ins().iadd(list, position);
        self.builder.ins().uload8(
            I64,
            MemFlagsData::trusted(),
            address,
            8 * HEADER as i32 + ahead as i32,
        )
    }

    fn advance_if(&mut self, at: Reg, condition: Value) {
        self.compute(at, [at], |this, [position]| {
            let step = this.builder.ins().uextend(I64, condition);
            this.builder.ins().iadd(position, step)
        });
    }

    fn read_digits(&mut self, dst: Reg, bytes: Reg, at: Reg, most: u32) {
        let (start, done) = (self.get(at), self.builder.create_block());
        let (mut value, mut all_digits) = (self.int(-1), None);
        for count in 0..most {
            let byte = self.byte(bytes, start, count);
            let digit = self.builder.ins().iadd_imm_s(byte, -i64::from(b'0'));
            let mut is_taken = self.builder.ins().icmp_imm_s(IntCC::UnsignedLessThan, digit, 10);
            let mut longer = digit;
            if let Some(earlier) = all_digits {
                is_taken = self.builder.ins().band(is_taken, earlier);
                let tens = self.builder.ins().imul_imm_s(value, 10);
                longer = self.builder.ins().iadd(tens, digit);
            }
            (value, all_digits) =
                (self.builder.ins().select(is_taken, longer, value), Some(is_taken));
            self.advance_if(at, is_taken);
            self.set(dst, value);
            if (UNBRANCHED_DIGITS..most).contains(&(count + 1)) {
                let has_ended = self.builder.ins().icmp_imm_s(IntCC::Equal, is_taken, 0);
                self.leave_if(has_ended, done);
            }
        }
        self.jump(done);
        self.builder.seal_block(done);
        self.builder.switch_to_block(done);
    }
}
