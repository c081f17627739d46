//! Lookups in a hashed table, inline. They give what `runtime/hashed.rs`'s `glance` would, and leave
//! every other case to a call.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};

use super::translate::Translator;
use crate::ir::{Application, Pc, Reg};
use crate::runtime::Operation;
use crate::runtime::inline::{
    CAPACITY_AND_HASH, GLANCED_SLOTS, INDEX, MAX_CACHED, Mixer, PlainKey, SLOTS,
};

impl Translator<'_> {
    pub fn look_up(
        &mut self,
        pc: Pc,
        application: &Application,
        kind: PlainKey,
        call: Block,
    ) -> Vec<Value> {
        let arguments = &application.arguments;
        let (key, value) = arguments[1..].split_at(kind.width());
        self.check_handle(pc, arguments[0]);
        let table = self.address(arguments[0], None);
        let position = self.glance(pc, table, key, kind, call);
        let operation = &application.call.operation;
        if operation.changes_its_first() {
            self.slow_if(IntCC::Equal, position, 0, call);
            self.unshared(arguments[0], call);
        }
        match operation {
            Operation::Find(_) => vec![position],
            Operation::Has(_) => vec![self.is_found(position)],
            Operation::Entry(_) => vec![self.get(arguments[0]), position],
            _ => {
                let entry = self.word_after(table, position);
                for (word, &reg) in (key.len()..).zip(value) {
                    let value = self.get(reg);
                    self.store(entry, word, value);
                }
                vec![self.get(arguments[0])]
            }
        }
    }

    pub fn is_found(&mut self, position: Value) -> Value {
        let zero = self.int(0);
        self.test(IntCC::NotEqual, position, zero)
    }

    /// A key's position, or 0, in the table at this address. The caller spends the steps.
    pub fn glance(
        &mut self,
        pc: Pc,
        table: Value,
        key: &[Reg],
        kind: PlainKey,
        call: Block,
    ) -> Value {
        let len = self.load(table, 0);
        let last = self.builder.ins().iadd_imm_s(len, -1);
        self.slow_if(IntCC::UnsignedGreaterThanOrEqual, last, MAX_CACHED as i64, call);
        let hash = match kind {
            PlainKey::Ints(_) => self.mixed(key),
            PlainKey::Text => {
                self.check_handle(pc, key[0]);
                let text = self.address(key[0], None);
                let word = self.load(text, CAPACITY_AND_HASH);
                let hash = self.low_half(word);
                self.slow_if(IntCC::Equal, hash, 0, call);
                hash
            }
        };
        let position = self.probe(table, hash, call);
        let (entry, mut difference) = (self.word_after(table, position), self.int(0));
        for (word, &reg) in key.iter().enumerate() {
            let (stored, wanted) = (self.load(entry, word), self.get(reg));
            let differs = self.builder.ins().bxor(stored, wanted);
            difference = self.builder.ins().bor(difference, differs);
        }
        let is_another = self.builder.ins().umin(position, difference);
        self.leave_if(is_another, call);
        position
    }

    /// The position in the first slot that is free or has this hash.
    fn probe(&mut self, table: Value, hash: Value, call: Block) -> Value {
        let (slots, index) = (self.load(table, SLOTS), self.load(table, INDEX));
        let (scaled, index) = (self.builder.ins().imul(hash, slots), self.word_after(table, index));
        let home = self.builder.ins().ushr_imm_s(scaled, 32);
        let [look, onward, found] = [(); 3].map(|()| self.next_block());
        let at = self.builder.append_block_param(look, I64);
        self.builder.ins().jump(look, &[home.into()]);
        self.builder.switch_to_block(look);
        let address = self.word_after(index, at);
        let slot = self.load(address, 0);
        let its_hash = self.builder.ins().ushr_imm_s(slot, 32);
        let difference = self.builder.ins().bxor(its_hash, hash);
        let is_another = self.builder.ins().umin(slot, difference);
        self.builder.ins().brif(is_another, onward, &[], found, &[]);
        self.resume(onward);
        let next = self.builder.ins().iadd_imm_s(at, 1);
        let furthest = self.builder.ins().iadd_imm_s(home, GLANCED_SLOTS as i64);
        let end = self.builder.ins().umin(slots, furthest);
        let is_left = self.builder.ins().icmp(IntCC::UnsignedLessThan, next, end);
        self.builder.ins().brif(is_left, look, &[next.into()], call, &[]);
        self.builder.seal_block(look);
        self.resume(found);
        self.low_half(slot)
    }

    fn low_half(&mut self, word: Value) -> Value {
        let half = self.builder.ins().ireduce(I32, word);
        self.builder.ins().uextend(I64, half)
    }

    /// As `Mixer` hashes Ints.
    fn mixed(&mut self, key: &[Reg]) -> Value {
        let (mut state, factor) = (self.int(Mixer::SEED as i64), self.int(Mixer::GOLDEN as i64));
        for &reg in key {
            let word = self.get(reg);
            let word = self.builder.ins().bxor(state, word);
            let (low, high) =
                (self.builder.ins().imul(word, factor), self.builder.ins().umulhi(word, factor));
            state = self.builder.ins().bxor(low, high);
        }
        let product = self.builder.ins().imul(state, factor);
        self.builder.ins().ushr_imm_s(product, 32)
    }
}
