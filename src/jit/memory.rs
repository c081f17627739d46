//! Instructions on the heap. The usual cases are inline, and the helper does the rest.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};

use super::native::{Exit, Link};
use super::translate::Translator;
use crate::ir::{Op, Pc, Reg};
use crate::runtime::inline::{FIRST_ROOM, LOOKUP, PlainKey, SLOTS};
use crate::runtime::{BITS_BASE, BITS_COUNT, BITS_START, Cell, HEADER, Heap};

const LEN: usize = 0;
const ROOM: usize = 1;

impl Translator<'_> {
    /// It says whether the instruction was one of its own.
    pub fn memory(&mut self, pc: Pc, op: Op) -> bool {
        if self.source.checks_memory {
            self.check_access(pc, op);
        }
        match op {
            Op::NewList { dst, len, room, width } => {
                self.quickly(pc, |this, slow| this.new_list(dst, [len, room], width, slow))
            }
            Op::Len { dst, base } => self.load_into(dst, base, None, LEN as u32),
            Op::LoadItem { dst, base, index, stride, offset } => {
                self.load_into(dst, base, Some((index, stride)), offset)
            }
            Op::SetLen { base, len } => self.store_from(len, base, None, LEN as u32),
            Op::StoreItem { src, base, index, stride, offset } => {
                self.store_from(src, base, Some((index, stride)), offset)
            }
            Op::Share { handle } => {
                let (object, zero) = (self.address(handle, None), self.int(0));
                self.store(object, ROOM, zero);
            }
            Op::Unshare { handle } => {
                self.quickly(pc, |this, slow| _ = this.unshared(handle, slow))
            }
            Op::Extend { list, index } => {
                self.quickly(pc, |this, slow| this.extend(list, index, slow))
            }
            Op::HasInt { dst, set, member } => {
                self.quickly(pc, |this, slow| this.has_int(pc, dst, set, member, slow))
            }
            Op::InsertInt { set, member } => {
                self.quickly(pc, |this, slow| this.set_bit(set, member, true, slow))
            }
            Op::DeleteInt { set, member } => {
                self.quickly(pc, |this, slow| this.set_bit(set, member, false, slow))
            }
            _ => return false,
        }
        true
    }

    /// Leaves unless the instruction stays in the heap, within a list's length, and off what is shared.
    fn check_access(&mut self, pc: Pc, op: Op) {
        let (base, item) = match op {
            Op::LoadItem { base, index, stride, offset, .. }
            | Op::StoreItem { base, index, stride, offset, .. } => {
                (base, Some((index, stride, offset)))
            }
            Op::Len { base, .. } | Op::SetLen { base, .. } | Op::Extend { list: base, .. } => {
                (base, None)
            }
            Op::Share { handle } | Op::Unshare { handle } => (handle, None),
            Op::HasInt { set, .. } | Op::InsertInt { set, .. } | Op::DeleteInt { set, .. } => {
                (set, None)
            }
            _ => return,
        };
        self.check_handle(pc, base);
        let (handle, top) = (self.get(base), self.field(self.heap, offset_of!(Heap, top)));
        let object = self.address(base, None);
        if let Op::StoreItem { .. } | Op::SetLen { .. } = op {
            let (zero, room) = (self.int(0), self.load(object, ROOM));
            self.require_below(pc, zero, room);
        }
        let Some((index, stride, offset)) = item else { return };
        let index = self.get(index);
        if let Cell::List(_) = self.code.cells[base as usize] {
            let len = self.load(object, LEN);
            self.require_below(pc, index, len);
        }
        let skipped = self.builder.ins().imul_imm_s(index, i64::from(stride));
        let start = self.builder.ins().iadd(handle, skipped);
        let word = self.builder.ins().iadd_imm_s(start, i64::from(offset));
        self.require_below(pc, word, top);
    }

    pub fn check_handle(&mut self, pc: Pc, handle: Reg) {
        if self.source.checks_memory {
            let (handle, top) = (self.get(handle), self.field(self.heap, offset_of!(Heap, top)));
            self.require_below(pc, handle, top);
        }
    }

    fn require_below(&mut self, pc: Pc, value: Value, limit: Value) {
        let is_wild = self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, value, limit);
        self.turn_aside_if(is_wild, |this| this.fail(Exit::Wild, pc));
    }

    fn new_list(&mut self, dst: Reg, header: [u32; 2], width: u32, slow: Block) {
        let (top, ceiling) =
            (offset_of!(Heap, top), self.field(self.link, offset_of!(Link, ceiling)));
        let list = self.field(self.heap, top);
        let end = self
            .builder
            .ins()
            .iadd_imm_s(list, HEADER as i64 + i64::from(header[ROOM]) * i64::from(width));
        let is_full = self.builder.ins().icmp(IntCC::UnsignedGreaterThan, end, ceiling);
        self.leave_if(is_full, slow);
        self.builder.ins().store(MemFlagsData::trusted(), end, self.heap, top as i32);
        self.set(dst, list);
        let object = self.address(dst, None);
        for (word, value) in header.into_iter().enumerate() {
            let value = self.int(value.into());
            self.store(object, word, value);
        }
    }

    /// The machine address of an object, or of one of its items.
    pub fn address(&mut self, base: Reg, item: Option<(Reg, u32)>) -> Value {
        let (words, base) = (self.heap_words(), self.get(base));
        let object = self.word_after(words, base);
        let Some((index, stride)) = item else { return object };
        let index = self.get(index);
        let skipped = self.builder.ins().imul_imm_s(index, i64::from(stride));
        self.word_after(object, skipped)
    }

    pub fn word_after(&mut self, address: Value, words: Value) -> Value {
        let bytes = self.builder.ins().ishl_imm_s(words, 3);
        self.builder.ins().iadd(address, bytes)
    }

    pub fn load(&mut self, address: Value, word: usize) -> Value {
        self.builder.ins().load(I64, MemFlagsData::trusted(), address, 8 * word as i32)
    }

    pub fn store(&mut self, address: Value, word: usize, value: Value) {
        self.builder.ins().store(MemFlagsData::trusted(), value, address, 8 * word as i32);
    }

    fn load_into(&mut self, dst: Reg, base: Reg, item: Option<(Reg, u32)>, offset: u32) {
        let address = self.address(base, item);
        let value = self.load(address, offset as usize);
        self.set(dst, value);
    }

    fn store_from(&mut self, src: Reg, base: Reg, item: Option<(Reg, u32)>, offset: u32) {
        let (address, value) = (self.address(base, item), self.get(src));
        self.store(address, offset as usize, value);
    }

    /// The address of an object that may be written.
    pub fn unshared(&mut self, handle: Reg, slow: Block) -> Value {
        let object = self.address(handle, None);
        let room = self.load(object, ROOM);
        self.slow_if(IntCC::Equal, room, 0, slow);
        object
    }

    fn extend(&mut self, list: Reg, index: Reg, slow: Block) {
        let object = self.address(list, None);
        let (len, room) = (self.load(object, LEN), self.load(object, ROOM));
        let is_full = self.builder.ins().icmp(IntCC::SignedGreaterThanOrEqual, len, room);
        let Cell::List(item) = self.code.cells[list as usize] else {
            unreachable!("only a list is extended")
        };
        let done = self.builder.create_block();
        self.turn_aside_if(is_full, |this| {
            this.slow_if(IntCC::NotEqual, len, 0, slow);
            this.new_list(list, [1, FIRST_ROOM as u32], this.code.layouts.width(item) as u32, slow);
            this.jump(done);
        });
        let longer = self.builder.ins().iadd_imm_s(len, 1);
        self.store(object, LEN, longer);
        self.go_on_in(done, done);
        self.set(index, len);
    }

    /// A member's bit in a set, and whether the set has such a bit.
    fn bit_of(&mut self, set: Value, member: Reg) -> (Value, Value) {
        let (member, base, count) =
            (self.get(member), self.load(set, BITS_BASE), self.load(set, BITS_COUNT));
        let bit = self.builder.ins().isub(member, base);
        (bit, self.builder.ins().icmp(IntCC::UnsignedLessThan, bit, count))
    }

    /// The address of a bit's word less `BITS_START`, that word, and the bit's value.
    fn read_bit(&mut self, set: Value, bit: Value) -> (Value, Value, Value) {
        let index = self.builder.ins().ushr_imm_s(bit, 6);
        let address = self.word_after(set, index);
        let word = self.load(address, BITS_START);
        let shifted = self.builder.ins().ushr(word, bit);
        (address, word, self.builder.ins().band_imm_s(shifted, 1))
    }

    fn has_int(&mut self, pc: Pc, dst: Reg, set: Reg, member: Reg, slow: Block) {
        let (set, done) = (self.address(set, None), self.builder.create_block());
        let (bit, is_inside) = self.bit_of(set, member);
        let is_outside = self.builder.ins().icmp_imm_s(IntCC::Equal, is_inside, 0);
        self.turn_aside_if(is_outside, |this| {
            let count = this.load(set, BITS_COUNT);
            let hashed = this.cold_block();
            this.slow_if(IntCC::Equal, count, 0, hashed);
            this.compute(dst, [], |this, []| this.int(0));
            this.go_on_in(done, hashed);
            let slots = this.load(set, SLOTS);
            this.slow_if(IntCC::Equal, slots, 0, slow);
            let position = this.glance(pc, set, &[member], PlainKey::Ints(1), slow);
            this.compute(dst, [], |this, []| this.is_found(position));
            this.spend(LOOKUP);
            this.jump(done);
        });
        let (_, _, is_set) = self.read_bit(set, bit);
        self.set(dst, is_set);
        self.go_on_in(done, done);
    }

    fn set_bit(&mut self, set: Reg, member: Reg, value: bool, slow: Block) {
        let set = self.unshared(set, slow);
        let (bit, is_inside) = self.bit_of(set, member);
        self.slow_if(IntCC::Equal, is_inside, 0, slow);
        let (address, word, was_set) = self.read_bit(set, bit);
        let changes = self.builder.ins().bxor_imm_s(was_set, i64::from(value));
        let flipped = self.builder.ins().ishl(changes, bit);
        let word = self.builder.ins().bxor(word, flipped);
        self.store(address, BITS_START, word);
        let len = self.load(set, LEN);
        let len = if value {
            self.builder.ins().iadd(len, changes)
        } else {
            self.builder.ins().isub(len, changes)
        };
        self.store(set, LEN, len);
    }
}
