//! Machine code in memory, and the calls into it and out of it.

#![allow(unsafe_code)]

use cranelift_codegen::ir::{AbiParam, types};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};

use super::translate::translate;
use crate::ir::{Code, Op, Pc};
use crate::number::NumberFault;
use crate::runtime::{Fault, Heap, Word};
use crate::vm::{Executable, Machine, Stop, perform};

/// What compiled code and its helper share. The code uses the public fields.
#[repr(C)]
pub(super) struct Link<'a> {
    pub words: *mut Word,
    pub fuel: i64,
    pub heap: &'a mut Heap,
    frame: *mut [Word],
    code: &'a Code,
    fault: Fault,
}

/// Why compiled code returned. It gives this above the position of the instruction concerned.
#[derive(Clone, Copy)]
pub(super) enum Exit {
    /// At a `Serve`, a `Fail`, or a loop with no fuel.
    AsTheInstructionSays = 0,
    /// With the helper's last fault.
    Fault = 1,
    Overflow = 2,
}

/// What the helper answers.
pub(super) const DONE: i64 = 0;
pub(super) const FAULT: i64 = 1;
const LIMIT: i64 = 2;

type Function = unsafe extern "C" fn(frame: *mut Word, link: *mut Link<'_>, entry: u32) -> u64;

pub struct Native {
    /// Owns the code's memory.
    module: Option<JITModule>,
    function: Function,
    /// By instruction, the number by which the function is entered there.
    entries: Vec<Option<u32>>,
    /// The instructions that it was compiled from, by their address.
    source: usize,
}

// SAFETY: once compiled, the module is touched only by `drop`, and the code keeps no state.
unsafe impl Send for Native {}
// SAFETY: as for `Send`.
unsafe impl Sync for Native {}

impl Drop for Native {
    fn drop(&mut self) {
        if let Some(module) = self.module.take() {
            // SAFETY: the code runs only inside `run`, which borrows `self`.
            unsafe { module.free_memory() };
        }
    }
}

/// Performs one instruction on the frame, as the interpreter would.
pub(super) extern "C" fn helper(link: &mut Link<'_>, pc: u32) -> i64 {
    // SAFETY: `run` took the pointer from a frame that it borrows, and the code that shares it is
    // waiting for this call.
    let frame = unsafe { &mut *link.frame };
    link.heap.fuel = link.fuel;
    let outcome = perform(link.code, &link.code.ops[pc as usize], frame, link.heap);
    (link.words, link.fuel) = (link.heap.words.as_mut_ptr(), link.heap.fuel);
    match outcome {
        Ok(()) => DONE,
        Err(fault) => {
            link.fault = fault;
            if fault.is_limit() { LIMIT } else { FAULT }
        }
    }
}

impl Native {
    /// The error says why the program stays interpreted.
    pub fn compile(executable: &Executable) -> Result<Native, String> {
        super::size(executable)?;
        let mut flags = settings::builder();
        let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
        for (name, value) in [
            ("opt_level", "speed"),
            ("enable_verifier", verifies),
            ("is_pic", "false"),
            ("unwind_info", "false"),
        ] {
            flags.set(name, value).map_err(|error| error.to_string())?;
        }
        let isa = cranelift_native::builder()?
            .finish(settings::Flags::new(flags))
            .map_err(|error| error.to_string())?;
        if isa.pointer_type() != types::I64 {
            return Err("this machine's words are not 64 bits".into());
        }
        let mut module = JITModule::new(JITBuilder::with_isa(isa, default_libcall_names()));
        let mut context = module.make_context();
        let signature = &mut context.func.signature;
        signature.params.extend([types::I64, types::I64, types::I32].map(AbiParam::new));
        signature.returns.push(AbiParam::new(types::I64));
        let places = super::entries(executable);
        translate(executable, &places, &mut context.func, module.target_config());
        let id = module
            .declare_anonymous_function(&context.func.signature)
            .map_err(|error| error.to_string())?;
        module.define_function(id, &mut context).map_err(|error| format!("{error:?}"))?;
        module.finalize_definitions().map_err(|error| error.to_string())?;
        // SAFETY: the function was compiled with this signature, in the machine's C convention.
        let function = unsafe {
            std::mem::transmute::<*const u8, Function>(module.get_finalized_function(id))
        };
        let mut entries = vec![None; executable.code().ops.len()];
        places.iter().zip(0..).for_each(|(&pc, number)| entries[pc as usize] = Some(number));
        Ok(Native {
            module: Some(module),
            function,
            entries,
            source: executable.code().ops.as_ptr().addr(),
        })
    }

    /// Runs from `machine.pc` as the interpreter would, if the code can be entered there.
    #[inline(always)]
    pub fn run(&self, executable: &Executable, machine: &mut Machine) -> Option<Stop> {
        let (code, entry) = (executable.code(), self.entries[machine.pc as usize]?);
        assert!(
            code.ops.as_ptr().addr() == self.source && machine.frame.len() == code.cells.len(),
            "this is another program"
        );
        let (frame, heap): (*mut [Word], _) = (machine.frame.as_mut_slice(), &mut machine.heap);
        let fault = Fault::OutOfSteps;
        let mut link =
            Link { words: heap.words.as_mut_ptr(), fuel: heap.fuel, frame, heap, code, fault };
        // SAFETY: the code touches only this program's registers, which the frame has, and the heap
        // through handles that are live and indexes that the lowering has checked.
        let outcome = unsafe { (self.function)(frame.cast(), &mut link, entry) };
        link.heap.fuel = link.fuel;
        let fault = link.fault;
        machine.pc = outcome as Pc;
        Some(match code.ops[machine.pc as usize] {
            _ if outcome >> 32 == Exit::Fault as u64 => Stop::Fault(fault),
            _ if outcome >> 32 == Exit::Overflow as u64 => {
                Stop::Fault(NumberFault::Overflow.into())
            }
            Op::Serve { service } => Stop::Serve(service),
            Op::Fail => Stop::Fail,
            _ => Stop::Poll,
        })
    }
}
