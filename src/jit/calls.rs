//! The calls out of compiled code: to the helper that performs any instruction.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{
    AbiParam, Block, Function, InstBuilder, MemFlagsData, SigRef, Signature, Type,
};
use cranelift_codegen::isa::{CallConv, TargetFrontendConfig};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};

use super::native::{DONE, Exit, FAULT, Link, helper};
use super::translate::Translator;
use crate::ir::{Application, Op, Pc};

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
    /// Has the helper perform an instruction.
    pub fn delegate(&mut self, pc: Pc, Callee { signature, address }: Callee) {
        let (code, op) = (self.code, self.code.ops[pc as usize]);
        code.reads(op, &mut |reg| self.save(reg));
        self.store_fuel();
        let (callee, position) = (self.int(address), self.builder.ins().iconst(I32, i64::from(pc)));
        self.builder.ins().call_indirect(signature, callee, &[self.link, position]);
        // A test never moves the heap, and its address then stays one value through a loop.
        self.load_link(!matches!(op, Op::HasInt { .. }));
        let offset = offset_of!(Link, status) as i32;
        let status = self.builder.ins().load(I64, MemFlagsData::trusted(), self.link, offset);
        let went_wrong = self.builder.ins().icmp_imm_s(IntCC::NotEqual, status, DONE);
        self.turn_aside_if(went_wrong, |this| {
            if let Some(fallback) = code.fallback(pc) {
                let block = this.block_at(fallback);
                this.slow_if(IntCC::Equal, status, FAULT, block);
            }
            this.fail(Exit::Fault, pc);
        });
        code.writes(op, &mut |reg| self.reload(reg));
    }

    pub fn apply(&mut self, pc: Pc, _: &Application) {
        self.delegate(pc, self.callees.helper);
    }

    /// Lowers `quick`, which may leave for the block that it is given to have the helper do it all.
    pub fn quickly(&mut self, pc: Pc, quick: impl FnOnce(&mut Self, Block)) {
        self.quickly_or(pc, self.callees.gentle_helper, quick);
    }

    pub fn quickly_or(&mut self, pc: Pc, helper: Callee, quick: impl FnOnce(&mut Self, Block)) {
        let (slow, done) = (self.cold_block(), self.builder.create_block());
        quick(self, slow);
        self.jump(done);
        self.builder.seal_block(slow);
        self.builder.switch_to_block(slow);
        self.delegate(pc, helper);
        self.jump(done);
        self.builder.seal_block(done);
        self.builder.switch_to_block(done);
    }
}
