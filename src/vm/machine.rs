//! All that a run keeps: its frame, its heap and where it is.

use super::Executable;
use crate::ir::{Pc, Reg};
use crate::number::Generator;
use crate::runtime::{Fault, Heap, Word};

/// Why running stopped. The machine is at the instruction concerned, which has done nothing yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The engine must perform this service.
    Serve(u32),
    /// The fuel is spent.
    Poll,
    /// A tick has ended. Only a recording run stops for that.
    Tick,
    /// The script fails as the instruction's site says.
    Fail,
    /// With the machine's `fault`, which is not here so that a stop fits in a register.
    Fault,
}

pub struct Machine {
    pub frame: Vec<Word>,
    pub heap: Heap,
    pub pc: Pc,
    /// Where each active subroutine was called.
    pub calls: Vec<Pc>,
    /// Without one, each draw stops to be served.
    pub generator: Option<Generator>,
    /// Whether traced code stops for its events, or passes over them.
    pub is_traced: bool,
    /// Why it last stopped at a `Stop::Fault`.
    pub fault: Fault,
    /// The `Executable::identity` of its program, as in a snapshot.
    program: u64,
}

/// What is live at a pause, to go on from again.
#[derive(Clone, Debug)]
pub struct Snapshot {
    program: u64,
    pc: Pc,
    calls: Vec<Pc>,
    /// The heap above its floor, and then each register's number and word.
    words: Vec<Word>,
    heap_len: usize,
}

impl Snapshot {
    /// The heap above its floor.
    #[inline]
    pub fn heap(&self) -> &[Word] {
        &self.words[..self.heap_len]
    }
}

impl Machine {
    pub fn new(executable: &Executable) -> Self {
        let code = executable.code();
        let mut heap = Heap::new(code.layouts.clone());
        (heap.words, heap.top) = (code.constants.clone(), code.constants.len());
        heap.freeze();
        heap.fit_transfer(
            code.applications
                .iter()
                .map(|it| it.arguments.len().max(it.results.len()))
                .fold(4, usize::max),
        );
        let (frame, program) = (code.first_values.clone(), executable.identity());
        let (calls, fault) = (Vec::new(), Fault::OutOfSteps);
        Self { frame, heap, pc: 0, calls, generator: None, is_traced: true, fault, program }
    }

    #[inline]
    pub fn runs(&self, executable: &Executable) -> bool {
        self.program == executable.identity() && self.frame.len() == executable.code().cells.len()
    }

    pub fn steps_left(&self) -> i64 {
        self.heap.reserve.saturating_add(self.heap.fuel)
    }

    /// Leaves `steps` for the run, and `slice` of them before it next stops to poll.
    #[inline]
    pub fn meter(&mut self, steps: i64, slice: i64) {
        self.heap.fuel = steps.min(slice);
        self.heap.reserve = steps - self.heap.fuel;
    }

    /// The variables that may still be read. The machine must have stopped to poll or be served.
    #[inline]
    pub fn live<'e>(&self, executable: &'e Executable) -> impl Iterator<Item = Reg> + use<'_, 'e> {
        let callers = self.calls.iter().flat_map(|&call| executable.live_across(call));
        callers.chain(executable.liveness().at(self.pc).iter().chain(executable.pinned()).copied())
    }

    pub fn collect(&mut self, executable: &Executable) {
        let cells = &executable.code().cells;
        let roots: Vec<_> = self
            .live(executable)
            .map(|reg| (reg, cells[reg as usize]))
            .filter(|(_, cell)| cell.is_handle())
            .collect();
        self.heap.collect(&mut self.frame, &roots);
    }

    #[inline]
    pub fn snapshot_of(&self, registers: impl Iterator<Item = Reg>) -> Snapshot {
        let heap = &self.heap.words[self.heap.floor..self.heap.top];
        let mut words = Vec::with_capacity(heap.len() + 2 * registers.size_hint().0);
        words.extend_from_slice(heap);
        registers.for_each(|reg| words.extend([reg.into(), self.frame[reg as usize]]));
        let (program, calls) = (self.program, self.calls.clone());
        Snapshot { program, pc: self.pc, calls, words, heap_len: heap.len() }
    }

    /// # Panics
    /// If the snapshot is of another program, whose handles would mean nothing here.
    #[inline]
    pub fn restore(&mut self, snapshot: &Snapshot) {
        assert!(self.program == snapshot.program, "this was saved from another program");
        self.pc = snapshot.pc;
        self.calls.clone_from(&snapshot.calls);
        let (objects, registers) = snapshot.words.split_at(snapshot.heap_len);
        registers.as_chunks().0.iter().for_each(|&[reg, word]| self.frame[reg as usize] = word);
        let heap = &mut self.heap;
        heap.top = heap.floor + objects.len();
        if heap.words.len() < heap.top {
            heap.words.resize(heap.top, 0);
        }
        heap.words[heap.floor..heap.top].copy_from_slice(objects);
    }
}
