//! The calls out of compiled code: to other regions, to the runtime's functions, and to the helper.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{
    AbiParam, Block, Function, InstBuilder, MemFlagsData, SigRef, Signature, Type, Value,
};
use cranelift_codegen::isa::{CallConv, TargetFrontendConfig};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};

use super::native::{DONE, Exit, FAULT, Link, helper};
use super::translate::Translator;
use crate::ir::{Application, Op, Pc};
use crate::runtime::inline::{CALL, LOOKUP, NUMBER};
use crate::runtime::{FAILED, Layouts, Operation};

/// The link, and the position of the instruction.
const HELPER_PARAMETERS: [Type; 2] = [I64, I32];

#[derive(Clone, Copy)]
pub struct Callee {
    signature: SigRef,
    address: i64,
}

pub struct Callees {
    pub helper: Callee,
    /// The helper by way of a function that keeps every machine register. It is slower, but a call
    /// that is seldom made then takes no registers from the loop around it.
    pub gentle_helper: Callee,
    region: SigRef,
    operation: SigRef,
}

fn signature(convention: CallConv, parameters: &[Type], results: &[Type]) -> Signature {
    let [params, returns] =
        [parameters, results].map(|types| types.iter().copied().map(AbiParam::new).collect());
    Signature { params, returns, call_conv: convention }
}

impl Callees {
    pub fn new(function: &mut Function, usual: CallConv, gentle_helper: *const u8) -> Self {
        let mut helper_at = |convention, address: *const u8| Callee {
            signature: function.import_signature(signature(convention, &HELPER_PARAMETERS, &[])),
            address: address as i64,
        };
        Self {
            helper: helper_at(usual, helper as *const u8),
            gentle_helper: helper_at(CallConv::PreserveAll, gentle_helper),
            region: function.import_signature(signature(usual, &[I64, I64, I32], &[I64])),
            operation: function.import_signature(signature(usual, &[I64; 6], &[I64])),
        }
    }
}

pub fn translate_gentle_helper(function: &mut Function, target: TargetFrontendConfig) {
    function.signature = signature(CallConv::PreserveAll, &HELPER_PARAMETERS, &[]);
    let usual =
        function.import_signature(signature(target.default_call_conv, &HELPER_PARAMETERS, &[]));
    let mut scratch = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(function, &mut scratch);
    let start = builder.create_block();
    builder.append_block_params_for_function_params(start);
    builder.switch_to_block(start);
    let arguments = builder.block_params(start).to_vec();
    let callee = builder.ins().iconst(I64, helper as *const u8 as i64);
    builder.ins().call_indirect(usual, callee, &arguments);
    builder.ins().return_(&[]);
    builder.seal_all_blocks();
    builder.finalize(target);
}

impl Translator<'_> {
    fn ask(&mut self, pc: Pc, Callee { signature, address }: Callee) {
        let (callee, position) = (self.int(address), self.builder.ins().iconst(I32, i64::from(pc)));
        self.builder.ins().call_indirect(signature, callee, &[self.link, position]);
    }

    /// Leaves if the helper has answered with a fault.
    fn heed_status(&mut self, pc: Pc) {
        let status = self.field(self.link, offset_of!(Link, status));
        let went_wrong = self.builder.ins().icmp_imm_s(IntCC::NotEqual, status, DONE);
        self.turn_aside_if(went_wrong, |this| {
            if let Some(fallback) = this.code.fallback(pc) {
                let block = this.block_at(fallback);
                this.slow_if(IntCC::Equal, status, FAULT, block);
            }
            this.fail(Exit::Fault, pc);
        });
    }

    /// Has the helper perform an instruction.
    pub fn delegate(&mut self, pc: Pc, helper: Callee) {
        let (code, op) = (self.code, self.code.ops[pc as usize]);
        code.reads(op, &mut |reg| self.save(reg));
        // What cannot touch the heap leaves its address, and the fuel, one value through a loop.
        let is_metered = matches!(
            op,
            Op::NewList { .. }
                | Op::Unshare { .. }
                | Op::Extend { .. }
                | Op::HasInt { .. }
                | Op::InsertInt { .. }
                | Op::DeleteInt { .. }
        );
        if is_metered {
            self.store_fuel();
        }
        self.ask(pc, helper);
        if is_metered {
            self.load_mirrors(!matches!(op, Op::HasInt { .. }));
        }
        self.heed_status(pc);
        code.writes(op, &mut |reg| self.reload(reg));
    }

    pub fn apply(&mut self, pc: Pc, application: &Application) {
        let argument = |at: usize| application.arguments[at];
        match (&application.call.operation, application.call.plain_key) {
            (_, Some(kind)) => self.try_inline(pc, application, LOOKUP, |this, call| {
                this.look_up(pc, application, kind, call)
            }),
            (Operation::TextLen, _) => {
                let len = self.code_points(pc, argument(0));
                self.set(application.results[0], len);
                self.spend(CALL);
            }
            (Operation::Equal(Layouts::TEXT), _) => {
                self.try_inline(pc, application, CALL, |this, call| {
                    vec![this.same_text(pc, [0, 1].map(argument), call)]
                })
            }
            (Operation::TextSlice, _) if argument(1) == argument(2) => {
                self.try_inline(pc, application, CALL, |this, call| {
                    vec![this.character_at(pc, [0, 1].map(argument), call)]
                })
            }
            (Operation::Sqrt, _) => {
                self.try_inline(pc, application, CALL + NUMBER, |this, call| {
                    this.square_root(argument(0), call)
                })
            }
            _ => self.call_operation(pc, application),
        }
        if matches!(application.call.operation, Operation::Sqrt | Operation::Ln | Operation::Exp) {
            self.note_double(application.results[1]);
        }
    }

    /// Lowers `usual`, which gives the results, or leaves for the block that calls the operation.
    fn try_inline(
        &mut self,
        pc: Pc,
        application: &Application,
        steps: usize,
        usual: impl FnOnce(&mut Self, Block) -> Vec<Value>,
    ) {
        let (call, done) = (self.cold_block(), self.builder.create_block());
        let results = usual(self, call);
        application.results.iter().zip(results).for_each(|(&reg, word)| self.set(reg, word));
        self.spend(steps);
        self.go_on_in(done, call);
        self.call_operation(pc, application);
        self.go_on_in(done, done);
    }

    fn call_operation(&mut self, pc: Pc, Application { call, arguments, results }: &Application) {
        let mut passed =
            vec![self.heap, self.int(std::ptr::from_ref(call).expose_provenance() as i64)];
        for (at, &reg) in arguments.iter().enumerate() {
            let word = self.get(reg);
            if at < 4 {
                passed.push(word);
            } else {
                let transfer = self.field(self.link, offset_of!(Link, transfer));
                self.store(transfer, at, word);
            }
        }
        passed.resize(6, self.int(0));
        self.store_fuel();
        let first = self.call(self.callees.operation, call.function as *const u8, &passed);
        self.load_mirrors(true);
        let (doubtful, done) = (self.cold_block(), self.next_block());
        self.slow_if(IntCC::Equal, first, FAILED, doubtful);
        self.go_on_in(done, doubtful);
        self.ask(pc, self.callees.gentle_helper);
        self.heed_status(pc);
        self.go_on_in(done, done);
        self.set(results[0], first);
        for (at, &reg) in results.iter().enumerate().skip(1) {
            let transfer = self.field(self.link, offset_of!(Link, transfer));
            let word = self.load(transfer, at);
            self.set(reg, word);
        }
    }

    fn call(&mut self, signature: SigRef, function: *const u8, arguments: &[Value]) -> Value {
        let function = self.int(function as i64);
        let call = self.builder.ins().call_indirect(signature, function, arguments);
        self.builder.inst_results(call)[0]
    }

    /// Calls a function's machine code. If it has none, or stops before it returns, this region is
    /// left too, and `Native::run` goes on.
    pub fn call_subroutine(&mut self, pc: Pc, subroutine: u32, to: Pc) {
        let (source, callee) = (self.source, &self.code.subroutines[subroutine as usize]);
        self.pay(pc, callee.cost);
        source.executable.liveness().at(to).iter().for_each(|&reg| self.save(reg));
        self.store_fuel();
        let leave = |this: &mut Self, outcome: Value| {
            source.executable.live_across(pc).for_each(|reg| this.save(reg));
            this.ask(pc, this.callees.gentle_helper);
            this.builder.ins().return_(&[outcome]);
        };
        let left = self.cold_block();
        let (outcome, not_begun) =
            (self.builder.append_block_param(left, I64), self.outcome(Exit::Elsewhere, to));
        let function = match source.regions.callable(to) {
            Some(region) => {
                let entry = self.int(source.functions[region].as_ptr().expose_provenance() as i64);
                self.builder.ins().atomic_load(I64, MemFlagsData::trusted(), entry)
            }
            None => self.int(0),
        };
        let (begun, returned) = (self.builder.create_block(), self.builder.create_block());
        self.builder.ins().brif(function, begun, &[], left, &[not_begun.into()]);
        self.resume(begun);
        let first_entry = self.builder.ins().iconst(I32, 0);
        let call = self.builder.ins().call_indirect(
            self.callees.region,
            function,
            &[self.frame, self.link, first_entry],
        );
        let ended = self.builder.inst_results(call)[0];
        let exit = self.builder.ins().ushr_imm_s(ended, 32);
        let has_returned = self.builder.ins().icmp_imm_s(IntCC::Equal, exit, Exit::Returned as i64);
        self.builder.ins().brif(has_returned, returned, &[], left, &[ended.into()]);
        self.resume(left);
        leave(self, outcome);
        self.resume(returned);
        self.load_mirrors(true);
        callee.results.regs().for_each(|reg| self.reload(reg));
    }

    /// Lowers `quick`, which may leave for the block that it is given to have the helper do it all.
    pub fn quickly(&mut self, pc: Pc, quick: impl FnOnce(&mut Self, Block)) {
        let (slow, done) = (self.cold_block(), self.builder.create_block());
        quick(self, slow);
        self.go_on_in(done, slow);
        self.delegate(pc, self.callees.gentle_helper);
        self.go_on_in(done, done);
    }
}
