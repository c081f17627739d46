//! Compiles register code to machine code with Cranelift.
//!
//! The code can be entered wherever the interpreter can pause, and stops for the same reasons. So a
//! run can pass between the two tiers at any such point.

mod arithmetic;
mod calls;
mod function;
mod memory;
mod native;
mod numbers;
mod select;
mod translate;

pub use native::Native;

use crate::ir::{Op, Pc};
use crate::vm::Executable;

/// Counting each instruction, and each register saved where the code can be left. Compiling more
/// than this would take several seconds.
const MAX_SIZE: usize = 200_000;

/// Where the code can be entered, in order.
fn entries(executable: &Executable) -> Vec<Pc> {
    let code = executable.code();
    let mut entries: Vec<Pc> = code.routines().filter(|&entry| entry != code.setup).collect();
    let is_reached = code.reached_from(entries.clone());
    for (pc, &op) in (0..).zip(&code.ops).filter(|(pc, _)| is_reached[*pc as usize]) {
        entries.extend(op.is_loop().then_some(pc));
        entries
            .extend((matches!(op, Op::Serve { .. }) && code.falls_through(op)).then_some(pc + 1));
    }
    entries.sort_unstable();
    entries.dedup();
    entries
}

/// The entries of each machine function. A way into the middle of a loop hides from Cranelift what
/// stays the same in it, so the routines that every run starts have a function each with no other.
fn parts(executable: &Executable) -> Vec<Vec<Pc>> {
    let code = executable.code();
    let starts = [code.main];
    let mut others = entries(executable);
    others.retain(|entry| !starts.contains(entry));
    let parts = starts.into_iter().map(|entry| vec![entry]).chain([others]);
    parts.filter(|entries| !entries.is_empty()).collect()
}

/// Roughly how many instructions compiling would make, or why the program stays interpreted.
pub fn size(executable: &Executable) -> Result<usize, &'static str> {
    let code = executable.code();
    if !code.subroutines.is_empty() {
        return Err("it calls a function that is too large to write out");
    }
    let saved: usize =
        entries(executable).iter().map(|&pc| 2 * executable.liveness().at(pc).len()).sum();
    Some(code.ops.len() + saved)
        .filter(|&size| size <= MAX_SIZE)
        .ok_or("it is too large to compile in good time")
}
