//! Notices a `repeat` whose pass changes and draws nothing, and which so can never end.

use super::compiled::Compiled;
use super::execution::Execution;
use crate::ir::{Op, Pc, Reg};
use crate::number::Generator;
use crate::runtime::{Cell, Word};
use crate::vm::Machine;

/// A run is first looked at after this many steps, and then whenever they have doubled.
const FIRST_LOOK: i64 = 1 << 19;

/// So that looking costs little: the steps taken that pay for one stop, and for one word compared.
const STEPS_FOR_A_STOP: i64 = 1 << 16;
const STEPS_FOR_A_WORD: i64 = 1 << 9;

/// The stops that any look may take.
const FREE_STOPS: i64 = 64;

/// While it looks, the run stops at the end of every pass of every loop.
pub struct Lookout {
    /// In steps taken.
    next_look: i64,
    stops_left: i64,
    seen: Option<Box<Sighting>>,
}

/// The end of a pass, and the state there.
type Sighting = (Pc, Vec<Word>, Option<Generator>);

impl Lookout {
    #[inline]
    pub fn new() -> Self {
        Self { next_look: FIRST_LOOK, stops_left: 0, seen: None }
    }

    #[inline]
    pub fn is_looking(&self) -> bool {
        self.stops_left > 0
    }

    /// The run has been told something that it might not be told again.
    #[inline]
    pub fn forget(&mut self) {
        self.seen = None;
    }
}

impl Execution {
    /// Whether the machine, which has stopped to poll, is as it was at the end of the pass before.
    pub(super) fn is_stuck(&mut self, compiled: &Compiled, steps_taken: i64) -> bool {
        let (lookout, machine) = (&mut self.lookout, &mut self.machine);
        let words = (machine.heap.top - machine.heap.floor) as i64;
        if steps_taken >= lookout.next_look.max(STEPS_FOR_A_WORD * words) {
            *lookout = Lookout {
                next_look: steps_taken.saturating_mul(2),
                stops_left: FREE_STOPS + steps_taken / STEPS_FOR_A_STOP,
                seen: None,
            };
        }
        let (code, pc) = (compiled.executable.code(), machine.pc);
        let ends_pass = matches!(code.ops[pc as usize], Op::Loop { .. })
            && code.site(pc).is_some_and(|it| it.context.ends_pass);
        lookout.stops_left -= i64::from(lookout.is_looking());
        if !lookout.is_looking() || !ends_pass {
            return false;
        }
        let counts = code.interface.firings.regs();
        let live: Vec<Reg> =
            machine.live(&compiled.executable).filter(|reg| !counts.contains(reg)).collect();
        let mut key = Vec::new();
        let is_whole = write_values(compiled, machine, &live, &mut key);
        let state = Box::new((pc, key, machine.generator.clone()));
        if !is_whole || lookout.seen.is_some() {
            lookout.stops_left = 0;
        }
        let is_stuck = is_whole && lookout.seen.take().as_ref() == Some(&state);
        lookout.seen = Some(state).filter(|_| lookout.is_looking());
        is_stuck
    }
}

fn write_values(
    compiled: &Compiled,
    machine: &mut Machine,
    regs: &[Reg],
    key: &mut Vec<Word>,
) -> bool {
    let (code, Machine { frame, heap, .. }) = (compiled.executable.code(), machine);
    regs.iter().enumerate().all(|(index, &reg)| {
        let (at, is_here) = (reg as usize, |index: usize, reg| regs.get(index) == Some(&reg));
        match code.cells[at] {
            Cell::Numerator if is_here(index + 1, reg + 1) => {
                heap.write_key(&frame[at..at + 2], &code.cells[at..at + 2], key)
            }
            Cell::Denominator if is_here(index.wrapping_sub(1), reg - 1) => true,
            // Half of a Number may matter by itself.
            cell => heap.write_key(
                &frame[at..=at],
                &[if cell.is_handle() { cell } else { Cell::Int }],
                key,
            ),
        }
    })
}
