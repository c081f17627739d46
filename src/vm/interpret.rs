//! The interpreter's loop.

#![allow(unsafe_code)]

use super::registers::Registers;
use super::slow::{apply, draw, new_list};
use super::{Executable, Machine, Stop, perform};
use crate::ir::{Op, Pc};
use crate::number::{NumberFault, int, unreduced};
use crate::runtime::{Fault, Word};

/// Runs from `machine.pc` until the engine is needed.
pub fn interpret(executable: &Executable, machine: &mut Machine) -> Stop {
    run(executable, machine, &mut ())
}

/// As `interpret`, but it also stops at the end of a tick, and mixes the way it goes into `path`.
pub fn record(executable: &Executable, machine: &mut Machine, path: &mut u64) -> Stop {
    run(executable, machine, &mut Path { hash: path, floor: machine.heap.floor })
}

/// Is told what a run does.
pub(super) trait Observer {
    const STOPS_AT_TICKS: bool = false;

    fn jumped(&mut self, _to: Pc) {}

    fn loaded(&mut self, _pc: Pc, _address: usize) {}
}

impl Observer for () {}

/// A hash of the jumps taken, and of the constants loaded, which stand for the jumps of a table.
struct Path<'a> {
    hash: &'a mut u64,
    floor: usize,
}

impl Path<'_> {
    fn add(&mut self, word: u64) {
        *self.hash = (self.hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
}

impl Observer for Path<'_> {
    const STOPS_AT_TICKS: bool = true;

    fn jumped(&mut self, to: Pc) {
        self.add(to.into());
    }

    fn loaded(&mut self, _: Pc, address: usize) {
        if address < self.floor {
            self.add(address as u64);
        }
    }
}

pub(super) fn run<O: Observer>(
    executable: &Executable,
    machine: &mut Machine,
    observer: &mut O,
) -> Stop {
    const OVERFLOW: Fault = Fault::Number(NumberFault::Overflow);
    let code = executable.code();
    let Machine { frame, heap, calls, pc: position, generator, is_traced, fault: kept, .. } =
        machine;
    let mut regs = Registers::new(executable, frame);
    let mut pc = regs.checked(*position);
    // SAFETY: each register below is named by the instruction at hand, and each position is one of
    // its successors or has passed `checked`.
    let stop = unsafe {
        loop {
            macro_rules! jump {
                ($to:expr) => {{
                    pc = $to;
                    observer.jumped(pc);
                    continue;
                }};
            }
            macro_rules! jump_if {
                ($condition:expr, $to:expr) => {
                    if $condition {
                        // Keeps this a branch, which is predicted, and not a conditional move.
                        std::hint::cold_path();
                        jump!($to)
                    }
                };
            }
            macro_rules! attempt {
                ($outcome:expr) => {
                    match $outcome {
                        Ok(value) => value,
                        Err(fault) => match fallback(executable, pc, fault.into(), kept) {
                            Some(to) => jump!(to),
                            None => break Stop::Fault,
                        },
                    }
                };
            }
            macro_rules! arithmetic {
                ($dst:expr, $outcome:expr) => {{
                    let value = attempt!($outcome);
                    regs.set($dst, value);
                }};
            }
            macro_rules! pay {
                ($cost:expr) => {
                    if heap.fuel <= 0 {
                        std::hint::cold_path();
                        break Stop::Poll;
                    }
                    heap.fuel -= Word::from($cost);
                };
            }
            // A dispatch costs more than most instructions, so these take their usual follower along.
            macro_rules! then_jump_if {
            ($kind:ident, $holds:tt) => {
                if let Op::$kind { a, b, to } = *regs.op(pc + 1) {
                    pc += 1;
                    jump_if!(regs.get(a) $holds regs.get(b), to)
                }
            };
        }
            macro_rules! then_clamp {
                () => {
                    if let Op::Min { dst, a, b } = *regs.op(pc + 1) {
                        pc += 1;
                        regs.set(dst, regs.get(a).min(regs.get(b)))
                    }
                };
            }
            let op = regs.op(pc);
            match *op {
                Op::Move { dst, src } => regs.set(dst, regs.get(src)),
                Op::Offset { dst, src, by } => regs.set(dst, regs.get(src).wrapping_add(by.into())),
                Op::Add { dst, a, b } => {
                    arithmetic!(dst, regs.get(a).checked_add(regs.get(b)).ok_or(OVERFLOW));
                    then_clamp!()
                }
                Op::Subtract { dst, a, b } => {
                    arithmetic!(dst, regs.get(a).checked_sub(regs.get(b)).ok_or(OVERFLOW))
                }
                Op::Multiply { dst, a, b } => {
                    arithmetic!(dst, regs.get(a).checked_mul(regs.get(b)).ok_or(OVERFLOW))
                }
                Op::FloorDivide { dst, a, b } => {
                    arithmetic!(dst, int::floor_divide(regs.get(a), regs.get(b)))
                }
                Op::Remainder { dst, a, b } => {
                    arithmetic!(dst, int::remainder(regs.get(a), regs.get(b)))
                }
                Op::Power { dst, a, b } => arithmetic!(dst, int::power(regs.get(a), regs.get(b))),
                Op::Min { dst, a, b } => regs.set(dst, regs.get(a).min(regs.get(b))),
                Op::Max { dst, a, b } => regs.set(dst, regs.get(a).max(regs.get(b))),
                Op::Test { relation, dst, a, b } => {
                    regs.set(dst, relation.holds(regs.get(a), regs.get(b)).into())
                }

                Op::Jump { to } => jump!(to),
                Op::JumpIfEqual { a, b, to } => jump_if!(regs.get(a) == regs.get(b), to),
                Op::JumpIfUnequal { a, b, to } => jump_if!(regs.get(a) != regs.get(b), to),
                Op::JumpIfLess { a, b, to } => {
                    jump_if!(regs.get(a) < regs.get(b), to);
                    then_jump_if!(JumpIfLess, <)
                }
                Op::JumpIfAtMost { a, b, to } => jump_if!(regs.get(a) <= regs.get(b), to),
                Op::JumpIfOutside { index, len, to } => {
                    jump_if!(regs.get(index) as u64 >= regs.get(len) as u64, to)
                }
                Op::JumpTable { index, table } => {
                    jump!(code.tables[table as usize][regs.get(index) as usize])
                }
                Op::Loop { to, cost } => {
                    pay!(cost);
                    jump!(to)
                }
                Op::Tick { .. } if O::STOPS_AT_TICKS => break Stop::Tick,
                Op::Next { counter, last, to, cost } | Op::Tick { counter, last, to, cost } => {
                    let count = regs.get(counter);
                    if count < regs.get(last) {
                        pay!(cost);
                        regs.set(counter, count + 1);
                        jump!(to)
                    }
                }
                Op::Call { subroutine, to } => {
                    pay!(code.subroutines[subroutine as usize].cost);
                    calls.push(pc);
                    jump!(to)
                }
                Op::Return { .. } => {
                    jump!(regs.checked(calls.pop().map_or(Pc::MAX, |call| call + 1)))
                }
                Op::Fail => break Stop::Fail,
                Op::Serve { service } => {
                    let asked = &code.services[service as usize];
                    let is_done = (!*is_traced && asked.is_for_tracer())
                        || generator.as_mut().is_some_and(|it| draw(asked, regs.frame, heap, it));
                    if !is_done {
                        break Stop::Serve(service);
                    }
                }

                Op::NewList { dst, len, room, width } => {
                    arithmetic!(dst, new_list(heap, len, room, width))
                }
                Op::Len { dst, base } => {
                    regs.set(dst, heap.words[regs.get(base) as usize]);
                    then_jump_if!(JumpIfEqual, ==)
                }
                Op::SetLen { base, len } => heap.words[regs.get(base) as usize] = regs.get(len),
                Op::LoadItem { dst, base, index, stride, offset } => {
                    let at = address(regs.get(base), regs.get(index), stride, offset);
                    observer.loaded(pc, at);
                    regs.set(dst, heap.words[at]);
                }
                Op::StoreItem { src, base, index, stride, offset } => {
                    heap.words[address(regs.get(base), regs.get(index), stride, offset)] =
                        regs.get(src);
                    while let Op::StoreItem { src, base, index, stride, offset } = *regs.op(pc + 1)
                    {
                        pc += 1;
                        heap.words[address(regs.get(base), regs.get(index), stride, offset)] =
                            regs.get(src);
                    }
                }
                Op::Share { handle } => heap.share(regs.get(handle)),
                Op::Unshare { handle } => {
                    if heap.is_shared(regs.get(handle)) {
                        attempt!(perform(code, op, regs.frame, heap));
                    }
                }
                Op::Extend { list, index } => {
                    let at = regs.get(list) as usize;
                    let len = heap.words[at];
                    if len < heap.words[at + 1] {
                        heap.words[at] = len + 1;
                        regs.set(index, len);
                    } else {
                        attempt!(perform(code, op, regs.frame, heap));
                    }
                }
                Op::HasInt { dst, set, member } => {
                    regs.set(dst, heap.test_int(regs.get(set), regs.get(member)).into());
                    then_jump_if!(JumpIfEqual, ==)
                }
                Op::InsertInt { set, member } => {
                    arithmetic!(set, heap.insert_int(regs.get(set), regs.get(member)))
                }
                Op::DeleteInt { set, member } => {
                    arithmetic!(set, heap.delete_int(regs.get(set), regs.get(member)))
                }
                Op::Number { operator, dst, a, b } => {
                    let [a, b] = [a, b].map(|reg| [regs.get(reg), regs.get(reg + 1)]);
                    let [numerator, denominator] = attempt!(operator.apply(a, b));
                    regs.set(dst, numerator);
                    regs.set(dst + 1, denominator);
                }
                Op::CompareNumbers { dst, a, b } => {
                    let [a, b] = [a, b].map(|reg| [regs.get(reg), regs.get(reg + 1)]);
                    regs.set(dst, unreduced::compare(a, b) as Word)
                }
                Op::Apply { application } => {
                    attempt!(apply(&code.applications[application as usize], regs.frame, heap))
                }
                Op::Round { .. } | Op::Reduce { .. } => {
                    attempt!(perform(code, op, regs.frame, heap))
                }
            }
            pc += 1;
        }
    };
    *position = pc;
    stop
}

#[inline(always)]
pub(super) fn address(base: Word, index: Word, stride: u32, offset: u32) -> usize {
    base as usize + index as usize * stride as usize + offset as usize
}

/// Keeps a fault, and gives where the plain reading takes over, unless the run must stop.
#[cold]
#[inline(never)]
fn fallback(executable: &Executable, pc: Pc, fault: Fault, kept: &mut Fault) -> Option<Pc> {
    *kept = fault;
    let code = executable.code();
    // Arithmetic with no site overflows only where it was moved ahead of a test, and is then not used.
    let is_unused = code.site(pc).is_none() && code.ops[pc as usize].is_arithmetic();
    code.fallback(pc).or(is_unused.then_some(pc + 1)).filter(|_| !fault.is_limit())
}
