//! Machine code in memory, and the calls into it and out of it.

#![allow(unsafe_code)]

use std::sync::OnceLock;

use cranelift_jit::JITModule;

use super::function::{compile, new_module};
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
    /// What the helper last answered.
    pub status: i64,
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
    /// The interpreter is to go on from there.
    Detour = 3,
}

/// What the helper answers.
pub(super) const DONE: i64 = 0;
pub(super) const FAULT: i64 = 1;
const LIMIT: i64 = 2;

type Function = unsafe extern "C" fn(frame: *mut Word, link: *mut Link<'_>, entry: u32) -> u64;

/// A program's machine functions, each compiled when it is first entered.
pub struct Native {
    parts: Vec<Part>,
    /// By instruction, the part that is entered there, and the number of that entry.
    doors: Vec<Option<(u32, u32)>>,
    /// The instructions that it is compiled from, by their address.
    source: usize,
}

struct Part {
    entries: Vec<Pc>,
    compiled: OnceLock<Result<Compiled, String>>,
}

struct Compiled {
    function: Function,
    _memory: Memory,
}

struct Memory(Option<Box<JITModule>>);

// SAFETY: once compiled, the module is touched only by `drop`, and the code keeps no state.
unsafe impl Send for Memory {}
// SAFETY: as for `Send`.
unsafe impl Sync for Memory {}

impl Drop for Memory {
    fn drop(&mut self) {
        if let Some(module) = self.0.take() {
            // SAFETY: the code runs only inside `Native::run`, which borrows its owner.
            unsafe { module.free_memory() };
        }
    }
}

impl Part {
    #[inline]
    fn compiled(&self, executable: &Executable) -> &Result<Compiled, String> {
        self.compiled.get_or_init(|| {
            let mut module = Box::new(new_module()?);
            let address = compile(&mut module, executable, &self.entries);
            let _memory = Memory(Some(module));
            // SAFETY: the function was compiled with this signature, in the machine's C convention.
            let function = unsafe { std::mem::transmute::<*const u8, Function>(address?) };
            Ok(Compiled { function, _memory })
        })
    }
}

/// Performs one instruction on the frame, as the interpreter would.
pub(super) extern "C" fn helper(link: &mut Link<'_>, pc: u32) {
    // SAFETY: `run` took the pointer from a frame that it borrows, and the code that shares it is
    // waiting for this call.
    let frame = unsafe { &mut *link.frame };
    link.heap.fuel = link.fuel;
    let outcome = perform(link.code, &link.code.ops[pc as usize], frame, link.heap);
    (link.words, link.fuel) = (link.heap.words.as_mut_ptr(), link.heap.fuel);
    link.status = match outcome {
        Ok(()) => DONE,
        Err(fault) => {
            link.fault = fault;
            if fault.is_limit() { LIMIT } else { FAULT }
        }
    };
}

impl Native {
    /// The error says why the program stays interpreted.
    pub fn new(executable: &Executable) -> Result<Native, String> {
        super::size(executable)?;
        let (ops, parts) = (&executable.code().ops, super::parts(executable));
        let mut doors = vec![None; ops.len()];
        for (entries, part) in parts.iter().zip(0..) {
            entries
                .iter()
                .zip(0..)
                .for_each(|(&pc, entry)| doors[pc as usize] = Some((part, entry)));
        }
        let parts = parts.into_iter().map(|entries| Part { entries, compiled: OnceLock::new() });
        Ok(Native { parts: parts.collect(), doors, source: ops.as_ptr().addr() })
    }

    pub fn compile_all(&self, executable: &Executable) -> Result<(), String> {
        assert!(executable.code().ops.as_ptr().addr() == self.source, "this is another program");
        let compile =
            |part: &Part| part.compiled(executable).as_ref().map(drop).map_err(String::clone);
        self.parts.iter().try_for_each(compile)
    }

    /// Runs from `machine.pc` as the interpreter would. With no stop, the interpreter must go on
    /// from where the machine then is.
    #[inline(always)]
    pub fn run(&self, executable: &Executable, machine: &mut Machine) -> Option<Stop> {
        let (code, (part, entry)) = (executable.code(), self.doors[machine.pc as usize]?);
        assert!(
            code.ops.as_ptr().addr() == self.source && machine.frame.len() == code.cells.len(),
            "this is another program"
        );
        let function = self.parts[part as usize].compiled(executable).as_ref().ok()?.function;
        let (frame, heap): (*mut [Word], _) = (machine.frame.as_mut_slice(), &mut machine.heap);
        let fault = Fault::OutOfSteps;
        let mut link = Link {
            words: heap.words.as_mut_ptr(),
            fuel: heap.fuel,
            status: DONE,
            frame,
            heap,
            code,
            fault,
        };
        // SAFETY: the code touches only this program's registers, which the frame has, and the heap
        // through handles that are live and indexes that the lowering has checked.
        let outcome = unsafe { function(frame.cast(), &mut link, entry) };
        link.heap.fuel = link.fuel;
        let fault = link.fault;
        machine.pc = outcome as Pc;
        Some(match code.ops[machine.pc as usize] {
            _ if outcome >> 32 == Exit::Detour as u64 => return None,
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
