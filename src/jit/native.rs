//! Machine code in memory, and the calls into it and out of it.

#![allow(unsafe_code)]

use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering};

use cranelift_jit::JITModule;

use super::function::{compile, new_module};
use super::regions::Regions;
use super::translate::Source;
use crate::ir::{Code, Op, Pc};
use crate::number::{Generator, NumberFault};
use crate::runtime::{Fault, Heap, Word};
use crate::vm::{Executable, Machine, Stop, draw, perform};

/// Compiling one instruction takes about as long as interpreting this many.
const COMPILING_COST: i64 = 8_000;

/// What compiled code and its helper share. The code uses the public fields.
#[repr(C)]
pub(super) struct Link<'a> {
    pub heap: *mut Heap,
    /// The heap's words for a call's later arguments and results.
    pub transfer: *mut Word,
    /// The code may raise the heap's top as far as this by itself.
    pub ceiling: usize,
    /// Null if draws pause.
    pub generator: *mut Generator,
    /// 0 if the code passes over its events.
    pub is_traced: i64,
    /// What the helper last answered.
    pub status: i64,
    frame: *mut [Word],
    calls: &'a mut Vec<Pc>,
    code: &'a Code,
    fault: &'a mut Fault,
}

/// Why compiled code returned. It gives this above the position of the instruction concerned.
#[derive(Clone, Copy)]
pub(super) enum Exit {
    /// At a `Serve`, a `Fail`, or a loop or call with no fuel.
    AsTheInstructionSays = 0,
    /// With the helper's last fault.
    Fault = 1,
    Overflow = 2,
    /// The run goes on there, in another region.
    Elsewhere = 3,
    Returned = 4,
    /// Code that checks memory was about to touch what it must not.
    Wild = 5,
}

/// What the helper answers.
pub(super) const DONE: i64 = 0;
pub(super) const FAULT: i64 = 1;
const LIMIT: i64 = 2;

type Function = unsafe extern "C" fn(frame: *mut Word, link: *mut Link<'_>, entry: u32) -> u64;

/// A program's machine functions, each compiled when a run has earned that.
pub struct Native {
    regions: Regions,
    /// By region, as is the next. Each is null until it is compiled.
    functions: Box<[AtomicPtr<u8>]>,
    memories: Box<[OnceLock<Memory>]>,
    /// By instruction, the region that is entered there, and the number of that entry.
    doors: Vec<Option<(u32, u32)>>,
    /// The `Executable::identity` of what it is compiled from.
    source: u64,
    checks_memory: bool,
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

/// Does for one instruction what its machine code does not: all of it, on the frame, as the
/// interpreter would. For an `Apply` it only takes the fault, and for a `Call` notes that it is active.
pub(super) extern "C" fn helper(link: &mut Link<'_>, pc: u32) {
    // SAFETY: `enter` took these from a machine that it borrows, and the code that shares them is
    // waiting for this call.
    let (frame, heap, generator) =
        unsafe { (&mut *link.frame, &mut *link.heap, link.generator.as_mut()) };
    let outcome = match (&link.code.ops[pc as usize], link.code.service(pc).zip(generator)) {
        (_, Some((service, generator))) => {
            draw(service, frame, heap, generator);
            Ok(())
        }
        (Op::Apply { .. }, _) => heap.fault.take().map_or(Ok(()), Err),
        (Op::Call { .. }, _) => {
            link.calls.push(pc);
            Ok(())
        }
        (op, _) => perform(link.code, op, frame, heap),
    };
    heap.refresh_base();
    link.ceiling = heap.words.len().min(heap.collect_at);
    link.status = match outcome {
        Ok(()) => DONE,
        Err(fault) => {
            *link.fault = fault;
            if fault.is_limit() { LIMIT } else { FAULT }
        }
    };
}

impl Native {
    /// Why no machine code can be made here, if none can.
    pub fn obstacle() -> Option<String> {
        new_module().err()
    }

    pub fn new(executable: &Executable, checks_memory: bool) -> Self {
        let (regions, mut doors) =
            (Regions::new(executable), vec![None; executable.code().ops.len()]);
        for (region, number) in regions.0.iter().zip(0..) {
            region
                .entries
                .iter()
                .zip(0..)
                .for_each(|(&pc, entry)| doors[pc as usize] = Some((number, entry)));
        }
        Self {
            functions: regions.0.iter().map(|_| AtomicPtr::default()).collect(),
            memories: regions.0.iter().map(|_| OnceLock::new()).collect(),
            regions,
            doors,
            source: executable.identity(),
            checks_memory,
        }
    }

    /// Null if the credit, in steps, does not pay for it, or if it cannot be done.
    #[cold]
    fn compile(&self, executable: &Executable, region: usize, credit: &mut i64) -> *mut u8 {
        let cost = self.regions.0[region].size as i64 * COMPILING_COST;
        if *credit < cost {
            return null_mut();
        }
        self.memories[region].get_or_init(|| {
            *credit -= cost;
            let mut memory = Memory(new_module().ok().map(Box::new));
            let Self { regions, functions, checks_memory, .. } = self;
            let source = Source {
                executable,
                regions,
                region: &regions.0[region],
                functions,
                checks_memory: *checks_memory,
            };
            if let Some(compiled) = memory.0.as_mut().map(|module| compile(module, source)) {
                debug_assert!(compiled.is_ok(), "{compiled:?}");
                functions[region]
                    .store(compiled.map_or(null_mut(), <*const u8>::cast_mut), Ordering::Release);
            }
            memory
        });
        self.functions[region].load(Ordering::Acquire)
    }

    /// Runs from `machine.pc` as the interpreter would, and spends `credit` on compiling what it
    /// comes to. With no stop, the interpreter must go on from where the machine then is.
    #[inline(always)]
    pub fn run(
        &self,
        executable: &Executable,
        machine: &mut Machine,
        credit: &mut i64,
    ) -> Option<Stop> {
        assert!(
            executable.identity() == self.source && machine.runs(executable),
            "this is another program"
        );
        loop {
            let (region, entry) = self.doors[machine.pc as usize]?;
            let mut address = self.functions[region as usize].load(Ordering::Acquire);
            if address.is_null() {
                address = Some(self.compile(executable, region as usize, credit))
                    .filter(|it| !it.is_null())?;
            }
            // SAFETY: the function was compiled with this signature, in the machine's C convention.
            let function = unsafe { std::mem::transmute::<*mut u8, Function>(address) };
            if let Some(stop) = enter(function, entry, executable.code(), machine) {
                return Some(stop);
            }
        }
    }
}

/// The function and the machine must be of this code.
#[inline(always)]
fn enter(function: Function, entry: u32, code: &Code, machine: &mut Machine) -> Option<Stop> {
    let Machine { frame, heap, calls, generator, is_traced, pc, fault, .. } = machine;
    let (frame, depth): (*mut [Word], _) = (frame.as_mut_slice(), calls.len());
    heap.refresh_base();
    let mut link = Link {
        transfer: heap.transfer.as_mut_ptr(),
        ceiling: heap.words.len().min(heap.collect_at),
        heap,
        generator: generator.as_mut().map_or(null_mut(), std::ptr::from_mut),
        is_traced: (*is_traced).into(),
        status: DONE,
        frame,
        calls,
        code,
        fault,
    };
    // SAFETY: the code touches only this program's registers, which the frame has, and the heap
    // through live handles and indexes in range. See "Memory safety" in ARCHITECTURE.md.
    let outcome = unsafe { function(frame.cast(), &mut link, entry) };
    let exit = outcome >> 32;
    *pc = outcome as Pc;
    // The calls that were under way noted themselves as they were left, innermost first.
    if calls.len() > depth {
        calls[depth..].reverse();
    }
    Some(match code.ops[*pc as usize] {
        Op::Serve { service } if exit == Exit::AsTheInstructionSays as u64 => Stop::Serve(service),
        _ if exit == Exit::Elsewhere as u64 => return None,
        _ if exit == Exit::Returned as u64 => {
            *pc = 1 + calls.pop().expect("a function was called");
            return None;
        }
        _ if exit == Exit::Fault as u64 => Stop::Fault,
        _ if exit == Exit::Overflow as u64 => {
            *fault = NumberFault::Overflow.into();
            Stop::Fault
        }
        op if exit == Exit::Wild as u64 => panic!("instruction {pc}, {op:?}, leaves its object"),
        Op::Fail => Stop::Fail,
        _ => Stop::Poll,
    })
}
