//! Access to registers and instructions without a bounds check each time, which is sound because an
//! `Executable` is checked once, when it is made.

#![allow(unsafe_code)]

use crate::ir::{Class, Code, Liveness, Op, Pc, Reg};
use crate::runtime::Word;

/// Code whose every register is in its frame, and whose every jump is to an instruction.
#[derive(Debug)]
pub struct Executable {
    code: Code,
    liveness: Liveness,
    pinned: Vec<Reg>,
    /// The end of each timeline.
    ticks: Vec<Pc>,
}

impl Executable {
    pub fn new((code, liveness): (Code, Liveness)) -> Self {
        for (pc, &op) in (0..).zip(&code.ops) {
            let mut check =
                |reg| assert!((reg as usize) < code.cells.len(), "a register is outside the frame");
            code.reads(op, &mut check);
            code.writes(op, &mut check);
            assert!(
                code.successors(pc).all(|next| (next as usize) < code.ops.len()),
                "a jump leaves the code"
            );
        }
        let pinned = (0..).zip(&code.classes).filter(|(_, class)| **class == Class::Pinned);
        let ticks = (0..)
            .zip(&code.ops)
            .filter(|(_, op)| matches!(op, Op::Tick { .. }))
            .map(|(pc, _)| pc)
            .collect();
        Self { pinned: pinned.map(|(reg, _)| reg).collect(), ticks, code, liveness }
    }

    #[inline]
    pub fn code(&self) -> &Code {
        &self.code
    }

    pub fn liveness(&self) -> &Liveness {
        &self.liveness
    }

    pub fn ticks(&self) -> &[Pc] {
        &self.ticks
    }

    pub fn pinned(&self) -> &[Reg] {
        &self.pinned
    }
}

/// A frame and the code that runs on it. It may be given only the registers that this code's
/// instructions name, and only the positions that they lead to or that `checked` has passed.
pub(super) struct Registers<'a> {
    pub frame: &'a mut [Word],
    ops: &'a [Op],
}

impl<'a> Registers<'a> {
    #[inline(always)]
    pub fn new(executable: &'a Executable, frame: &'a mut [Word]) -> Self {
        assert_eq!(frame.len(), executable.code.cells.len(), "the frame is another program's");
        Self { frame, ops: &executable.code.ops }
    }

    #[inline(always)]
    pub fn checked(&self, pc: Pc) -> Pc {
        assert!((pc as usize) < self.ops.len(), "a position is outside the code");
        pc
    }

    #[inline(always)]
    pub fn op(&self, pc: Pc) -> &'a Op {
        // SAFETY: `pc` passed `checked`, or follows an instruction, which `Executable::new` checked.
        unsafe { self.ops.get_unchecked(pc as usize) }
    }

    #[inline(always)]
    pub fn get(&self, reg: Reg) -> Word {
        // SAFETY: `Executable::new` checked each register against a length that `new` checked.
        unsafe { *self.frame.get_unchecked(reg as usize) }
    }

    #[inline(always)]
    pub fn set(&mut self, reg: Reg, value: Word) {
        // SAFETY: as for `get`.
        unsafe { *self.frame.get_unchecked_mut(reg as usize) = value }
    }
}
