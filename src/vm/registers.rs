//! Access to registers and instructions without a bounds check each time.

#![allow(unsafe_code)]

use super::Executable;
use crate::ir::{Op, Pc, Reg};
use crate::runtime::Word;

/// A frame and the code that runs on it.
pub(super) struct Registers<'a> {
    pub frame: &'a mut [Word],
    ops: &'a [Op],
}

impl<'a> Registers<'a> {
    #[inline(always)]
    pub fn new(executable: &'a Executable, frame: &'a mut [Word]) -> Self {
        assert_eq!(frame.len(), executable.code().cells.len(), "the frame is another program's");
        Self { frame, ops: &executable.code().ops }
    }

    #[inline(always)]
    pub fn checked(&self, pc: Pc) -> Pc {
        assert!((pc as usize) < self.ops.len(), "a position is outside the code");
        pc
    }

    /// # Safety
    /// `pc` must have passed `checked`, or be a successor of one of this code's instructions.
    #[inline(always)]
    pub unsafe fn op(&self, pc: Pc) -> &'a Op {
        // SAFETY: `Executable::new` checked each successor.
        unsafe { self.ops.get_unchecked(pc as usize) }
    }

    /// # Safety
    /// One of this code's instructions must read or write the register.
    #[inline(always)]
    pub unsafe fn get(&self, reg: Reg) -> Word {
        // SAFETY: `Executable::new` checked each such register against a length that `new` checked.
        unsafe { *self.frame.get_unchecked(reg as usize) }
    }

    /// # Safety
    /// As for `get`.
    #[inline(always)]
    pub unsafe fn set(&mut self, reg: Reg, value: Word) {
        // SAFETY: as in `get`.
        unsafe { *self.frame.get_unchecked_mut(reg as usize) = value }
    }
}
