//! The shape of the compiled function: its entries, blocks, jumps and exits.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, Function, InstBuilder, JumpTableData, MemFlagsData, Value};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::Callees;
use super::native::{Exit, Link};
use crate::ir::{Class, Code, Op, Pc, Reg, Relation};
use crate::vm::Executable;

pub struct Translator<'a> {
    pub builder: FunctionBuilder<'a>,
    executable: &'a Executable,
    pub code: &'a Code,
    frame: Value,
    pub link: Value,
    pub callees: Callees,
    variables: Vec<Option<Variable>>,
    blocks: FxHashMap<Pc, Block>,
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
    executable: &Executable,
    entries: &[Pc],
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
    let code = executable.code();
    // The heap's address and the fuel are two more variables, after the registers.
    let variables = vec![None; code.cells.len() + 2];
    let mut translator = Translator {
        builder,
        executable,
        code,
        frame,
        link,
        callees,
        variables,
        blocks: FxHashMap::default(),
    };
    translator.enter(entry, entries);
    // A routine's own function is the quicker for leaving out what is seldom needed.
    let is_left_out = |&pc: &Pc| entries.len() == 1 && executable.liveness().starts_block(pc);
    let left_out: FxHashSet<Pc> = code.detours.iter().copied().filter(is_left_out).collect();
    let is_reached = reached_without_leaving(code, entries, &left_out);
    for pcs in executable.liveness().block_ranges().filter(|pcs| is_reached[pcs.start as usize]) {
        match left_out.contains(&pcs.start) {
            true => translator.detour(pcs.start),
            false => translator.block_of_instructions(pcs),
        }
    }
    translator.builder.seal_all_blocks();
    translator.builder.finalize(target);
}

/// By instruction. The function returns at a `Serve`, so what follows one needs its own entry.
fn reached_without_leaving(code: &Code, entries: &[Pc], left_out: &FxHashSet<Pc>) -> Vec<bool> {
    let (mut is_reached, mut waiting) = (vec![false; code.ops.len()], entries.to_vec());
    while let Some(pc) = waiting.pop() {
        let is_new = !std::mem::replace(&mut is_reached[pc as usize], true);
        if is_new && !left_out.contains(&pc) && !matches!(code.ops[pc as usize], Op::Serve { .. }) {
            waiting.extend(code.successors(pc));
        }
    }
    is_reached
}

impl Translator<'_> {
    fn variable(&mut self, index: usize) -> Variable {
        *self.variables[index].get_or_insert_with(|| self.builder.declare_var(I64))
    }

    /// The variables that mirror the link's fields, with each field's offset.
    fn linked(&mut self) -> [(Variable, i32); 2] {
        let registers = self.code.cells.len();
        [
            (self.variable(registers), offset_of!(Link, words) as i32),
            (self.variable(registers + 1), offset_of!(Link, fuel) as i32),
        ]
    }

    pub fn heap_words(&mut self) -> Value {
        let [(words, _), _] = self.linked();
        self.builder.use_var(words)
    }

    pub fn load_link(&mut self, with_words: bool) {
        for (variable, offset) in self.linked().into_iter().skip(usize::from(!with_words)) {
            let value = self.builder.ins().load(I64, MemFlagsData::trusted(), self.link, offset);
            self.builder.def_var(variable, value);
        }
    }

    pub fn store_fuel(&mut self) {
        let [_, (fuel, offset)] = self.linked();
        let fuel = self.builder.use_var(fuel);
        self.builder.ins().store(MemFlagsData::trusted(), fuel, self.link, offset);
    }

    pub fn int(&mut self, value: i64) -> Value {
        self.builder.ins().iconst(I64, value)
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
                let variable = self.variable(reg as usize);
                self.builder.use_var(variable)
            }
        }
    }

    pub fn set(&mut self, reg: Reg, value: Value) {
        if self.code.is_variable(reg) {
            let variable = self.variable(reg as usize);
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
        *self.blocks.entry(pc).or_insert_with(|| self.builder.create_block())
    }

    pub fn cold_block(&mut self) -> Block {
        let block = self.builder.create_block();
        self.builder.set_cold_block(block);
        block
    }

    pub fn jump(&mut self, to: Block) {
        self.builder.ins().jump(to, &[]);
    }

    /// Goes to `to` if `condition` is not zero, and else on to a new block.
    pub fn leave_if(&mut self, condition: Value, to: Block) {
        let next = self.builder.create_block();
        self.builder.ins().brif(condition, to, &[], next, &[]);
        self.builder.seal_block(next);
        self.builder.switch_to_block(next);
    }

    /// If `condition` is not zero, runs `aside`, which must not come back.
    pub fn turn_aside_if(&mut self, condition: Value, aside: impl FnOnce(&mut Self)) {
        let (cold, next) = (self.cold_block(), self.builder.create_block());
        self.builder.ins().brif(condition, cold, &[], next, &[]);
        for block in [cold, next] {
            self.builder.seal_block(block);
        }
        self.builder.switch_to_block(cold);
        aside(self);
        self.builder.switch_to_block(next);
    }

    fn enter(&mut self, entry: Value, entries: &[Pc]) {
        self.load_link(true);
        let doors: Vec<Block> = entries.iter().map(|_| self.builder.create_block()).collect();
        if let [only] = doors[..] {
            self.jump(only);
        } else {
            let calls: Vec<_> =
                doors.iter().map(|&door| self.builder.func.dfg.block_call(door, &[])).collect();
            let table = self.builder.create_jump_table(JumpTableData::new(calls[0], &calls));
            self.builder.ins().br_table(entry, table);
        }
        for (&pc, door) in entries.iter().zip(doors) {
            if self.code.ops[pc as usize].is_loop() {
                self.builder.set_cold_block(door);
            }
            self.builder.switch_to_block(door);
            self.executable.liveness().at(pc).iter().for_each(|&reg| self.reload(reg));
            let block = self.block_at(pc);
            self.jump(block);
        }
    }

    fn exit(&mut self, exit: Exit, pc: Pc) {
        self.store_fuel();
        let outcome = self.int((exit as i64) << 32 | i64::from(pc));
        self.builder.ins().return_(&[outcome]);
    }

    /// Hands over with all that is live.
    fn pause(&mut self, pc: Pc) {
        self.executable.liveness().at(pc).iter().for_each(|&reg| self.save(reg));
        self.exit(Exit::AsTheInstructionSays, pc);
    }

    fn detour(&mut self, pc: Pc) {
        let block = self.block_at(pc);
        self.builder.set_cold_block(block);
        self.builder.switch_to_block(block);
        self.executable.liveness().at(pc).iter().for_each(|&reg| self.save(reg));
        self.exit(Exit::Detour, pc);
    }

    /// Ends the run with only what its report shows.
    pub fn fail(&mut self, exit: Exit, pc: Pc) {
        if let Some(site) = self.code.site(pc) {
            site.reads(&mut |reg| self.save(reg));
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

    fn block_of_instructions(&mut self, pcs: std::ops::Range<Pc>) {
        let block = self.block_at(pcs.start);
        if self.code.ops[pcs.start as usize] == Op::Fail {
            self.builder.set_cold_block(block);
        }
        self.builder.switch_to_block(block);
        (pcs.start..pcs.end - 1).for_each(|pc| self.instruction(pc));
        if let Some(meeting) = self.select(pcs.end - 1) {
            let next = self.block_at(meeting);
            return self.jump(next);
        }
        self.instruction(pcs.end - 1);
        let last = self.code.ops[pcs.end as usize - 1];
        if self.code.falls_through(last) && !last.is_loop() && !matches!(last, Op::Serve { .. }) {
            let next = self.block_at(pcs.end);
            self.jump(next);
        }
    }

    fn jump_if(&mut self, condition: IntCC, a: Reg, b: Reg, to: Pc) {
        let (a, b, block) = (self.get(a), self.get(b), self.block_at(to));
        let holds = self.builder.ins().icmp(condition, a, b);
        self.leave_if(holds, block);
    }

    fn loop_back(&mut self, pc: Pc, counter: Option<Reg>, to: Pc, cost: u32) {
        let [_, (fuel, _)] = self.linked();
        let left = self.builder.use_var(fuel);
        let is_spent = self.builder.ins().icmp_imm_s(IntCC::SignedLessThanOrEqual, left, 0);
        self.turn_aside_if(is_spent, |this| this.pause(pc));
        let left = self.builder.ins().iadd_imm_s(left, -i64::from(cost));
        self.builder.def_var(fuel, left);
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
            Op::Loop { to, cost } => self.loop_back(pc, None, to, cost),
            Op::Next { counter, last, to, cost } | Op::Tick { counter, last, to, cost } => {
                self.jump_if(IntCC::SignedGreaterThanOrEqual, counter, last, pc + 1);
                self.loop_back(pc, Some(counter), to, cost);
            }
            Op::Apply { application } => {
                self.apply(pc, &self.code.applications[application as usize])
            }
            Op::Serve { .. } => self.pause(pc),
            Op::Fail => self.fail(Exit::AsTheInstructionSays, pc),
            _ if self.arithmetic(pc, op) || self.memory(pc, op) => {}
            _ => self.delegate(pc, self.callees.helper),
        }
    }
}
