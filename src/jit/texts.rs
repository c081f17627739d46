//! The usual cases of the smallest operations on texts, at the prices that the runtime has for them.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};

use super::translate::Translator;
use crate::ir::{Pc, Reg};
use crate::runtime::inline::{CHARACTERS, CODE_POINTS, TEXT_HEADER, WORD_TEXT};

impl Translator<'_> {
    fn text(&mut self, pc: Pc, text: Reg) -> Value {
        self.check_handle(pc, text);
        self.address(text, None)
    }

    pub fn code_points(&mut self, pc: Pc, text: Reg) -> Value {
        let text = self.text(pc, text);
        self.load(text, CODE_POINTS)
    }

    /// As `runtime/text.rs`'s `same_at_a_glance`.
    pub fn same_text(&mut self, pc: Pc, texts: [Reg; 2], call: Block) -> Value {
        let [a, b] = texts.map(|text| self.text(pc, text));
        let [lens, openings] = [0, TEXT_HEADER].map(|word| [a, b].map(|it| self.load(it, word)));
        let [lens_agree, openings_agree, is_one] =
            [lens, openings, [a, b]].map(|[a, b]| self.builder.ins().icmp(IntCC::Equal, a, b));
        // An empty text need not have a first word.
        let is_empty = self.builder.ins().icmp_imm_s(IntCC::Equal, lens[0], 0);
        let openings_agree = self.builder.ins().bor(openings_agree, is_empty);
        let agree = self.builder.ins().band(lens_agree, openings_agree);
        let is_long = self.builder.ins().icmp_imm_s(IntCC::SignedGreaterThan, lens[0], 8);
        let is_open = self.builder.ins().band(agree, is_long);
        let is_open = self.builder.ins().band_not(is_open, is_one);
        self.leave_if(is_open, call);
        self.builder.ins().uextend(I64, agree)
    }

    /// As `runtime/text.rs`'s `character_at`.
    pub fn character_at(&mut self, pc: Pc, [text, index]: [Reg; 2], call: Block) -> Value {
        let (text, index) = (self.text(pc, text), self.get(index));
        let (len, code_points) = (self.load(text, 0), self.load(text, CODE_POINTS));
        for (misfit, value) in
            [(IntCC::NotEqual, code_points), (IntCC::UnsignedGreaterThanOrEqual, index)]
        {
            let misfits = self.builder.ins().icmp(misfit, value, len);
            self.leave_if(misfits, call);
        }
        let (address, offset) = (self.builder.ins().iadd(text, index), 8 * TEXT_HEADER as i32);
        let byte = self.builder.ins().uload8(I64, MemFlagsData::trusted(), address, offset);
        let skipped = self.builder.ins().imul_imm_s(byte, WORD_TEXT as i64);
        self.builder.ins().iadd_imm_s(skipped, CHARACTERS as i64)
    }
}
