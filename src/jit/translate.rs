//! The shape of the compiled function: its entries, blocks, jumps and exits.

use std::mem::offset_of;
use std::sync::atomic::AtomicPtr;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{
    Block, Function, InstBuilder, InstructionData, JumpTableData, MemFlagsData, Opcode, Value,
};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use rustc_hash::FxHashMap;

use super::calls::Callees;
use super::native::{Exit, Link};
use super::regions::{Region, Regions};
use crate::ir::{Code, Op, Pc, Reg, Service};
use crate::runtime::Heap;
use crate::ssa::{Class, Relation};
use crate::vm::Executable;

/// What one machine function is made from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub executable: &'a Executable,
    pub regions: &'a Regions,
    pub region: &'a Region,
    /// By region, where the address of its machine code will be.
    pub functions: &'a [AtomicPtr<u8>],
    pub checks_memory: bool,
}

pub struct Translator<'a> {
    pub builder: FunctionBuilder<'a>,
    pub source: Source<'a>,
    pub code: &'a Code,
    pub frame: Value,
    pub link: Value,
    pub heap: Value,
    pub callees: Callees,
    /// These two mirror the heap's fields.
    words: Variable,
    fuel: Variable,
    variables: FxHashMap<Reg, Variable>,
    blocks: FxHashMap<Pc, Block>,
    /// The blocks that something leads to, and that are still to be translated.
    waiting: std::collections::BTreeSet<Pc>,
}

pub fn condition(relation: Relation) -> IntCC {
    match relation {
        Relation::Equal => IntCC::Equal,
        Relation::Unequal => IntCC::NotEqual,
        Relation::Less => IntCC::SignedLessThan,
        Relation::AtMost => IntCC::SignedLessThanOrEqual,
    }
}

pub fn translate(
    source: Source<'_>,
    gentle_helper: *const u8,
    function: &mut Function,
    target: TargetFrontendConfig,
) {
    let callees = Callees::new(function, target.default_call_conv, gentle_helper);
    let mut scratch = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(function, &mut scratch);
    let start = builder.create_block();
    builder.append_block_params_for_function_params(start);
    builder.switch_to_block(start);
    let &[frame, link, entry] = builder.block_params(start) else {
        unreachable!("the function has three parameters")
    };
    let heap =
        builder.ins().load(I64, MemFlagsData::trusted(), link, offset_of!(Link, heap) as i32);
    let mut translator = Translator {
        words: builder.declare_var(I64),
        fuel: builder.declare_var(I64),
        builder,
        source,
        code: source.executable.code(),
        frame,
        link,
        heap,
        callees,
        variables: FxHashMap::default(),
        blocks: FxHashMap::default(),
        waiting: Default::default(),
    };
    translator.enter(entry);
    while let Some(pc) = translator.waiting.pop_first() {
        translator.block_of_instructions(pc);
    }
    translator.builder.seal_all_blocks();
    translator.builder.finalize(target);
}

impl Translator<'_> {
    fn variable(&mut self, reg: Reg) -> Variable {
        *self.variables.entry(reg).or_insert_with(|| self.builder.declare_var(I64))
    }

    /// The word so many bytes into the link or the heap.
    pub fn field(&mut self, of: Value, offset: usize) -> Value {
        self.builder.ins().load(I64, MemFlagsData::trusted(), of, offset as i32)
    }

    pub fn heap_words(&mut self) -> Value {
        self.builder.use_var(self.words)
    }

    pub fn load_mirrors(&mut self, with_words: bool) {
        let mirrors = [(self.fuel, offset_of!(Heap, fuel)), (self.words, offset_of!(Heap, base))];
        for (variable, offset) in mirrors.into_iter().take(1 + usize::from(with_words)) {
            let value = self.field(self.heap, offset);
            self.builder.def_var(variable, value);
        }
    }

    pub fn store_fuel(&mut self) {
        let fuel = self.builder.use_var(self.fuel);
        self.builder.ins().store(
            MemFlagsData::trusted(),
            fuel,
            self.heap,
            offset_of!(Heap, fuel) as i32,
        );
    }

    pub fn int(&mut self, value: i64) -> Value {
        self.builder.ins().iconst(I64, value)
    }

    /// What `int` was given, if it made this value.
    pub fn known(&self, value: Value) -> Option<i64> {
        let dfg = &self.builder.func.dfg;
        match dfg.insts[dfg.value_def(value).inst()?] {
            InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } => Some(imm.bits()),
            _ => None,
        }
    }

    fn frame_word(&mut self, reg: Reg) -> Value {
        self.builder.ins().load(I64, MemFlagsData::trusted(), self.frame, 8 * reg as i32)
    }

    fn set_frame_word(&mut self, reg: Reg, value: Value) {
        self.builder.ins().store(MemFlagsData::trusted(), value, self.frame, 8 * reg as i32);
    }

    pub fn get(&mut self, reg: Reg) -> Value {
        match self.code.classes[reg as usize] {
            Class::Constant => self.int(self.code.first_values[reg as usize]),
            Class::Fixed | Class::Pinned => self.frame_word(reg),
            Class::Variable => {
                let variable = self.variable(reg);
                self.builder.use_var(variable)
            }
        }
    }

    pub fn set(&mut self, reg: Reg, value: Value) {
        if self.code.is_variable(reg) {
            let variable = self.variable(reg);
            self.builder.def_var(variable, value);
        } else {
            self.set_frame_word(reg, value);
        }
    }

    pub fn save(&mut self, reg: Reg) {
        if self.code.is_variable(reg) {
            let value = self.get(reg);
            self.set_frame_word(reg, value);
        }
    }

    pub fn reload(&mut self, reg: Reg) {
        if self.code.is_variable(reg) {
            let value = self.frame_word(reg);
            self.set(reg, value);
        }
    }

    pub fn block_at(&mut self, pc: Pc) -> Block {
        *self.blocks.entry(pc).or_insert_with(|| {
            self.waiting.insert(pc);
            self.builder.create_block()
        })
    }

    pub fn cold_block(&mut self) -> Block {
        let block = self.builder.create_block();
        self.builder.set_cold_block(block);
        block
    }

    /// A block that is as cold as the one at hand.
    pub fn next_block(&mut self) -> Block {
        match self.builder.current_block().is_some_and(|it| self.builder.func.layout.is_cold(it)) {
            true => self.cold_block(),
            false => self.builder.create_block(),
        }
    }

    pub fn jump(&mut self, to: Block) {
        self.builder.ins().jump(to, &[]);
    }

    /// Goes on in a block that nothing more will lead to.
    pub fn resume(&mut self, block: Block) {
        self.builder.seal_block(block);
        self.builder.switch_to_block(block);
    }

    /// Jumps to `to`, and resumes `next`.
    pub fn go_on_in(&mut self, to: Block, next: Block) {
        self.jump(to);
        self.resume(next);
    }

    /// Goes to `to` if `condition` is not zero, and else on to a new block.
    pub fn leave_if(&mut self, condition: Value, to: Block) {
        let next = self.next_block();
        self.builder.ins().brif(condition, to, &[], next, &[]);
        self.resume(next);
    }

    /// If `condition` is not zero, runs `aside`, which must not come back.
    pub fn turn_aside_if(&mut self, condition: Value, aside: impl FnOnce(&mut Self)) {
        let (cold, next) = (self.cold_block(), self.next_block());
        self.builder.ins().brif(condition, cold, &[], next, &[]);
        self.resume(cold);
        aside(self);
        self.resume(next);
    }

    fn enter(&mut self, entry: Value) {
        self.load_mirrors(true);
        let entries = &self.source.region.entries;
        // The first is where a function starts, and the others are for going on after a stop.
        let doors: Vec<Block> = entries.iter().map(|_| self.cold_block()).collect();
        let (first, others) = (self.builder.create_block(), self.cold_block());
        self.builder.ins().brif(entry, others, &[], first, &[]);
        self.resume(others);
        self.jump_by(entry, &doors);
        for (&pc, door) in entries.iter().zip(doors).chain([(&entries[0], first)]) {
            self.resume(door);
            self.live_at(pc).for_each(|reg| self.reload(reg));
            let block = self.block_at(pc);
            self.jump(block);
        }
    }

    /// The index has 32 bits, and is in range.
    fn jump_by(&mut self, index: Value, blocks: &[Block]) {
        let calls: Vec<_> =
            blocks.iter().map(|&block| self.builder.func.dfg.block_call(block, &[])).collect();
        let otherwise = self.builder.func.dfg.block_call(blocks[0], &[]);
        let table = self.builder.create_jump_table(JumpTableData::new(otherwise, &calls));
        self.builder.ins().br_table(index, table);
    }

    fn live_at(&self, pc: Pc) -> impl Iterator<Item = Reg> + use<> {
        self.source.executable.liveness().at(pc).to_vec().into_iter()
    }

    pub fn outcome(&mut self, exit: Exit, pc: Pc) -> Value {
        self.int((exit as i64) << 32 | i64::from(pc))
    }

    fn exit(&mut self, exit: Exit, pc: Pc) {
        self.store_fuel();
        let outcome = self.outcome(exit, pc);
        self.builder.ins().return_(&[outcome]);
    }

    /// Hands over with all that is live.
    fn hand_over(&mut self, exit: Exit, pc: Pc) {
        self.live_at(pc).for_each(|reg| self.save(reg));
        self.exit(exit, pc);
    }

    pub fn pause(&mut self, pc: Pc) {
        self.hand_over(Exit::AsTheInstructionSays, pc);
    }

    /// Ends the run with only what its report shows.
    pub fn fail(&mut self, exit: Exit, pc: Pc) {
        if let Some(site) = self.code.site(pc) {
            site.values().for_each(|&reg| self.save(reg));
        }
        self.exit(exit, pc);
    }

    pub fn overflow(&mut self, pc: Pc) {
        match self.code.fallback(pc) {
            Some(fallback) => {
                let block = self.block_at(fallback);
                self.jump(block);
            }
            None => self.fail(Exit::Overflow, pc),
        }
    }

    fn block_of_instructions(&mut self, start: Pc) {
        let (block, fails) = (self.block_at(start), self.code.ops[start as usize] == Op::Fail);
        if fails {
            self.builder.set_cold_block(block);
        }
        self.builder.switch_to_block(block);
        if !fails && !self.source.region.pcs.contains(&start) {
            return self.hand_over(Exit::Elsewhere, start);
        }
        let last = self.source.executable.liveness().block_end(start) - 1;
        (start..last).for_each(|pc| self.instruction(pc));
        let meeting = self.select(last).or_else(|| {
            self.instruction(last);
            let op = self.code.ops[last as usize];
            let pauses = |it: &Service| !it.is_draw() && !it.is_for_tracer();
            let has_left = op.is_loop() || self.code.service(last).is_some_and(pauses);
            (self.code.falls_through(op) && !has_left).then_some(last + 1)
        });
        if let Some(next) = meeting.map(|pc| self.block_at(pc)) {
            self.jump(next);
        }
    }

    fn jump_if(&mut self, condition: IntCC, a: Reg, b: Reg, to: Pc) {
        let (a, b, block) = (self.get(a), self.get(b), self.block_at(to));
        let holds = self.builder.ins().icmp(condition, a, b);
        self.leave_if(holds, block);
    }

    pub fn pay(&mut self, pc: Pc, cost: u32) {
        let left = self.builder.use_var(self.fuel);
        let is_spent = self.builder.ins().icmp_imm_s(IntCC::SignedLessThanOrEqual, left, 0);
        self.turn_aside_if(is_spent, |this| this.pause(pc));
        self.spend(cost as usize);
    }

    pub fn spend(&mut self, steps: usize) {
        let left = self.builder.use_var(self.fuel);
        let left = self.builder.ins().iadd_imm_s(left, -(steps as i64));
        self.builder.def_var(self.fuel, left);
    }

    fn loop_back(&mut self, pc: Pc, counter: Option<Reg>, to: Pc, cost: u32) {
        self.pay(pc, cost);
        if let Some(counter) = counter {
            let count = self.get(counter);
            let count = self.builder.ins().iadd_imm_s(count, 1);
            self.set(counter, count);
        }
        let head = self.block_at(to);
        self.jump(head);
    }

    fn instruction(&mut self, pc: Pc) {
        let op = self.code.ops[pc as usize];
        if let Some((relation, a, b, to)) = op.as_jump_if() {
            return self.jump_if(condition(relation), a, b, to);
        }
        match op {
            Op::Jump { to } => {
                let block = self.block_at(to);
                self.jump(block);
            }
            Op::JumpIfOutside { index, len, to } => {
                self.jump_if(IntCC::UnsignedGreaterThanOrEqual, index, len, to)
            }
            Op::JumpTable { index, table } => {
                let blocks: Vec<Block> =
                    self.code.tables[table as usize].iter().map(|&to| self.block_at(to)).collect();
                let index = self.get(index);
                let index = self.builder.ins().ireduce(I32, index);
                self.jump_by(index, &blocks);
            }
            Op::Call { subroutine, to } => self.call_subroutine(pc, subroutine, to),
            Op::Return { .. } => {
                self.code.reads(op, &mut |reg| self.save(reg));
                self.exit(Exit::Returned, pc);
            }
            Op::Loop { to, cost } => self.loop_back(pc, None, to, cost),
            Op::Next { counter, last, to, cost } | Op::Tick { counter, last, to, cost } => {
                self.jump_if(IntCC::SignedGreaterThanOrEqual, counter, last, pc + 1);
                self.loop_back(pc, Some(counter), to, cost);
            }
            Op::Apply { application } => {
                self.apply(pc, &self.code.applications[application as usize])
            }
            Op::Serve { service } => match &self.code.services[service as usize] {
                draw if draw.is_draw() => self.draw(pc, draw),
                event if event.is_for_tracer() => {
                    let is_traced = self.field(self.link, offset_of!(Link, is_traced));
                    self.turn_aside_if(is_traced, |this| this.pause(pc));
                }
                _ => self.pause(pc),
            },
            Op::Fail => self.fail(Exit::AsTheInstructionSays, pc),
            _ if self.arithmetic(pc, op) || self.memory(pc, op) => {}
            _ => self.delegate(pc, self.callees.helper),
        }
    }
}
