//! Register code that has been checked once, so that running it need not check each time.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::ir::{Code, Liveness, Op, Pc, Reg};
use crate::ssa::Class;

/// Code whose every register is in its frame, and whose every jump is to an instruction.
#[derive(Debug)]
pub struct Executable {
    code: Code,
    liveness: Liveness,
    pinned: Vec<Reg>,
    /// The end of each timeline.
    ticks: Vec<Pc>,
    identity: u64,
}

impl Executable {
    pub fn new((code, liveness): (Code, Liveness)) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        for (pc, &op) in (0..).zip(&code.ops) {
            let mut check =
                |reg| assert!((reg as usize) < code.cells.len(), "a register is outside the frame");
            code.reads(op, &mut check);
            code.writes(op, &mut check);
            code.site(pc).into_iter().flat_map(|site| site.values()).copied().for_each(check);
            assert!(
                code.successors(pc).all(|next| (next as usize) < code.ops.len()),
                "a jump leaves the code"
            );
        }
        let pinned = (0..).zip(&code.classes).filter(|(_, class)| **class == Class::Pinned);
        let ticks = (0..).zip(&code.ops).filter(|(_, op)| matches!(op, Op::Tick { .. }));
        Self {
            pinned: pinned.map(|(reg, _)| reg).collect(),
            ticks: ticks.map(|(pc, _)| pc).collect(),
            code,
            liveness,
            identity: MADE.fetch_add(1, Ordering::Relaxed),
        }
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

    /// No other executable in this process has the same.
    #[inline]
    pub fn identity(&self) -> u64 {
        self.identity
    }

    /// The caller's variables that are live while this call is under way.
    pub fn live_across(&self, call: Pc) -> impl Iterator<Item = Reg> {
        let params = match self.code.ops[call as usize] {
            Op::Call { subroutine, .. } => &self.code.subroutines[subroutine as usize].params[..],
            _ => &[],
        };
        self.liveness.at(call).iter().copied().filter(|reg| !params.contains(reg))
    }
}
