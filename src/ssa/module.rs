//! A script in SSA form: its functions, its constants, and the slots that it shares with the engine.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use super::{Function, Resumption, Trace, Typed, Words};
use crate::check::tree::{RuleId, Script, VarId};
use crate::plan::PlanNote;
use crate::runtime::{Cell, Heap, Layouts, Word};
use crate::types::{Shape, Type};

/// What a script is compiled for. Code that nobody asked for is not in the program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flavour {
    /// No query plans, and no optimisations but inlining.
    pub plain: bool,
    /// Every function stays a function and handlers are shared, so that tests can reach that code.
    pub keeps_calls: bool,
    /// Machine code checks each access to the heap, so that tests can find one that is wild.
    pub checks_memory: bool,
    /// With each `invariant` and `ensure`.
    pub checks: bool,
    pub trace: bool,
    /// The rule whose misses the trace reports.
    pub why: Option<RuleId>,
    /// Its state may be packed at any pause, and unpacked into another heap. With `checks` it
    /// counts firings.
    pub is_walked: bool,
    /// Each choice has a `Menu`, as it always does in a script with no goal.
    pub lists_moves: bool,
    /// Each menu has its player and its scene.
    pub shows_scene: bool,
    /// The run can be entered at any choice, from the named values of a save.
    pub resumes: bool,
    /// It resumes, and at each choice and at its end it can be given a `Request`.
    pub live: bool,
    /// With one, the run is cut down to what that depends on.
    pub aim: Option<Aim>,
}

impl Flavour {
    pub fn counts_firings(self) -> bool {
        self.trace || (self.is_walked && self.checks)
    }
}

/// The value that a slice keeps. A script's slices have the same registers and services.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Aim {
    Goal,
    Result,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FuncId(pub u32);

/// How a word of the frame is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Variable,
    /// Holds its first value for good.
    Constant,
    /// Written once, before any run: a param.
    Fixed,
    /// A variable that is always live, and always in the frame. The engine may read it at any time.
    Pinned,
}

/// A word of the frame. A slot's number is also that of its register.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub cell: Cell,
    pub class: Class,
    /// Of a param, once it is known to be constant.
    pub value: Option<[Word; 2]>,
}

/// The functions that the engine starts, or in register code their first instructions.
#[derive(Clone, Debug, Default)]
pub struct Routines<At> {
    /// Works out the params.
    pub setup: At,
    pub main: At,
    pub sample: Option<At>,
    /// By record.
    pub completions: Vec<Option<Completion<At>>>,
    /// By input.
    pub input_defaults: Vec<Option<At>>,
}

/// The routine that fills in a record's defaults and `state` fields for the data reader.
#[derive(Clone, Debug)]
pub struct Completion<At> {
    pub entry: At,
    pub record: Words,
    /// For each field, whether the data had it.
    pub given: Words,
}

impl<At> Completion<At> {
    /// What `given` has for a `state` field that comes from a save.
    pub const SAVED: Word = 2;
}

impl<At: Copy> Routines<At> {
    pub fn iter(&self) -> impl Iterator<Item = At> {
        let completions = self.completions.iter().flatten().map(|routine| routine.entry);
        let others = self.sample.iter().chain(self.input_defaults.iter().flatten()).copied();
        [self.setup, self.main].into_iter().chain(others).chain(completions)
    }

    pub fn map<To>(&self, to: impl Fn(At) -> To) -> Routines<To> {
        let completion = |it: &Completion<At>| Completion {
            entry: to(it.entry),
            record: it.record,
            given: it.given,
        };
        Routines {
            setup: to(self.setup),
            main: to(self.main),
            sample: self.sample.map(&to),
            completions: self.completions.iter().map(|it| it.as_ref().map(completion)).collect(),
            input_defaults: self.input_defaults.iter().map(|it| it.map(&to)).collect(),
        }
    }
}

/// What a plan keeps between passes. While its status may be read, the rest of the state says all
/// that it does.
#[derive(Clone, Debug)]
pub struct Cache {
    pub status: u32,
    pub contents: Vec<u32>,
}

/// What a choice tells of itself.
#[derive(Clone, Debug)]
pub struct Menu {
    pub rule: RuleId,
    /// Of a move, whose fields are at `words` in each match. A match is `stride` words wide.
    pub ty: Type,
    pub words: Words,
    pub stride: u32,
    /// Among the values that the choice shows, as are the next.
    pub player: Option<Typed>,
    /// Each name in scope. `now` has none.
    pub scene: Vec<(Option<VarId>, Typed)>,
    /// What an `ask` takes, unless its values are listed as matches. In place of their list it then
    /// shows how many values it has turned down.
    pub asked: Option<Shape>,
    /// Its index among the `Resumption`'s pauses, if there are any.
    pub pause: usize,
}

/// The slots that the engine reads and writes.
#[derive(Clone, Debug, Default)]
pub struct Interface {
    /// By input, as is the next.
    pub inputs: Vec<Words>,
    /// While one of these holds 1, `sample` leaves its input alone.
    pub input_pins: Vec<u32>,
    pub result: Words,
    pub goal: Option<Typed>,
    /// In a traced program, each top-level state, and a slot that is 1 once it exists.
    pub states: Vec<(VarId, Words, u32)>,
    /// In a traced program, how often each rule has fired.
    pub firings: Words,
    /// In a traced program, 1 for each row that has won.
    pub rows_used: Words,
    /// Where handlers can set one another off: how many events those have emitted in the cascade
    /// at hand, and by handler what that count was at its last.
    pub cycle: Words,
    /// The names that are kept in the frame, because their scope has too many for SSA values.
    pub spilled: Vec<Words>,
    /// In a sliced program.
    pub caches: Vec<Cache>,
    pub menus: Vec<Menu>,
    pub resumption: Resumption,
    /// In a live program.
    pub view: Option<Typed>,
}

/// What the passes may still spend, so that compiling keeps in step with the script's size.
#[derive(Clone, Copy, Debug, Default)]
pub struct Allowances {
    /// In instructions.
    pub inlining: usize,
    /// In steps.
    pub folding: usize,
}

pub struct Module {
    pub flavour: Flavour,
    pub functions: Vec<Function>,
    pub routines: Routines<FuncId>,
    pub slots: Vec<Slot>,
    pub interface: Interface,
    /// Every object in it is shared. Each run's heap starts as a copy.
    pub constants: Heap,
    pub traces: Vec<Trace>,
    /// By `VarId`.
    pub names: Vec<String>,
    pub notes: Vec<PlanNote>,
    pub allowances: Allowances,
    /// Whether any function has a timeline.
    pub has_ticks: bool,
}

impl Default for FuncId {
    fn default() -> Self {
        FuncId(u32::MAX)
    }
}

impl Module {
    pub fn new(script: &Script, flavour: Flavour) -> Self {
        Self {
            flavour,
            functions: Vec::new(),
            routines: Routines::default(),
            slots: Vec::new(),
            interface: Interface::default(),
            constants: Heap::new(Arc::default()),
            traces: Vec::new(),
            names: script.vars.iter().map(|var| var.name.clone()).collect(),
            notes: Vec::new(),
            allowances: Allowances::default(),
            has_ticks: false,
        }
    }

    pub fn layouts(&self) -> &Layouts {
        &self.constants.layouts
    }

    pub fn layouts_mut(&mut self) -> &mut Layouts {
        Arc::make_mut(&mut self.constants.layouts)
    }

    pub fn new_slots(&mut self, cells: &[Cell], class: Class) -> Words {
        let start = self.slots.len() as u32;
        self.slots.extend(cells.iter().map(|&cell| Slot { cell, class, value: None }));
        Words { start, width: cells.len() as u32 }
    }

    /// Makes constants of the objects that these words lead to.
    pub fn keep(&mut self, words: &[Word], cells: &[Cell]) {
        self.constants.share_deep(words.iter().copied().zip(cells.iter().copied()));
        self.constants.freeze();
    }

    /// The functions that these call, at any depth, and themselves: each after those that it calls.
    pub fn callees_first(&self, roots: impl Iterator<Item = FuncId>) -> Vec<FuncId> {
        let (mut order, mut is_seen) = (Vec::new(), vec![false; self.functions.len()]);
        let mut waiting: Vec<(FuncId, bool)> = roots.map(|root| (root, false)).collect();
        waiting.reverse();
        while let Some((id, is_done)) = waiting.pop() {
            if is_done {
                order.push(id);
            } else if !std::mem::replace(&mut is_seen[id.0 as usize], true) {
                waiting.push((id, true));
                waiting.extend(self[id].insts().filter_map(|inst| match inst.op {
                    super::Op::Call(callee) => Some((callee, false)),
                    _ => None,
                }));
            }
        }
        order
    }
}

impl Index<FuncId> for Module {
    type Output = Function;

    fn index(&self, id: FuncId) -> &Function {
        &self.functions[id.0 as usize]
    }
}

impl IndexMut<FuncId> for Module {
    fn index_mut(&mut self, id: FuncId) -> &mut Function {
        &mut self.functions[id.0 as usize]
    }
}
