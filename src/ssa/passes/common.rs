//! Value numbering: an instruction is dropped if one that dominates it has given the same answer.
//!
//! A store leaves a collection's *shape* alone: its length, and where each key is. So those are
//! known across stores, as is the value that was stored.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use crate::runtime::{Cell, Operation};
use crate::ssa::{
    Cfg, Field, Function, Inst, Interval, Kind, Module, Op, Substitution, UndoLog, Value, Values,
};

/// How many stores a load looks back through.
const MAX_STORES: usize = 8;

type Question = (Op, Values);
type Results = SmallVec<[Value; 2]>;

/// A store, as later loads see it.
struct Change {
    before: Value,
    index: Value,
    offsets: std::ops::Range<u32>,
}

struct Numbering<'a> {
    function: &'a Function,
    module: &'a Module,
    answers: FxHashMap<Question, Results>,
    log: UndoLog<Question>,
    /// Leads from a collection to the first that is known to have its shape.
    shapes: Substitution,
    /// By the collection that it gives.
    changes: FxHashMap<Value, Change>,
    /// The positions of keys that are known to be there.
    present: FxHashSet<Value>,
}

pub fn run(function: &mut Function, module: &mut Module) {
    let cfg = Cfg::new(function);
    let shapes = shapes(function, &cfg);
    measure_before_loops(function, &cfg, &shapes);
    let (mut blocks, mut substitution) =
        (std::mem::take(&mut function.blocks), Substitution::default());
    let mut numbering = Numbering {
        function,
        module,
        answers: FxHashMap::default(),
        log: UndoLog::new(),
        shapes,
        changes: FxHashMap::default(),
        present: FxHashSet::default(),
    };
    for &block in &cfg.preorder {
        numbering.log.enter(&cfg, block, |question| _ = numbering.answers.remove(&question));
        blocks[block.index()].insts.retain_mut(|inst| {
            substitution.apply(inst.uses_mut());
            let Some(earlier) = numbering.number(inst) else { return true };
            for (&old, new) in inst.results.iter().zip(earlier) {
                substitution.replace(old, new);
                numbering.have_one_shape(old, new);
            }
            false
        });
    }
    function.blocks = blocks;
    function.substitute(&substitution);
}

/// A parameter has the shape of what is passed to it, until two things that are passed differ.
fn shapes(function: &Function, cfg: &Cfg) -> Substitution {
    let mut origins: FxHashMap<Value, Option<Value>> = FxHashMap::default();
    for &block in &cfg.order[1..] {
        let handles = function[block].params.iter().filter(|&&it| function.kind(it).is_handle());
        origins.extend(handles.map(|&param| (param, None)));
    }
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &block in &cfg.order {
            for (at, &param) in function[block].params.iter().enumerate() {
                if origins.get(&param).is_some_and(|&known| known != Some(param)) {
                    let passed =
                        cfg.predecessors(block).iter().map(|&it| function[it].exit.passed[at]);
                    let mut known =
                        passed.filter_map(|it| origins.get(&it).copied().unwrap_or(Some(it)));
                    let first = known.next();
                    let origin =
                        if known.all(|other| Some(other) == first) { first } else { Some(param) };
                    has_changed |= origins.insert(param, origin) != Some(origin);
                }
            }
            for inst in function[block]
                .insts
                .iter()
                .filter(|it| matches!(it.op, Op::Store(_) | Op::Open(_)))
            {
                let origin = origins.get(&inst.args[0]).copied().unwrap_or(Some(inst.args[0]));
                has_changed |= origins.insert(inst.results[0], origin) != Some(origin);
            }
        }
    }
    let mut shapes = Substitution::default();
    origins.into_iter().for_each(|(value, origin)| shapes.replace(value, origin.unwrap_or(value)));
    shapes
}

/// Takes the length, before a loop, of each collection that the loop only stores into.
fn measure_before_loops(function: &mut Function, cfg: &Cfg, shapes: &Substitution) {
    for &header in cfg.order.iter().filter(|&&block| cfg.is_header(block)) {
        let preheader = cfg.predecessors(header)[0];
        for (at, param) in function[header].params.clone().into_iter().enumerate() {
            if shapes.of(param) != param {
                let (len, entering) =
                    (function.new_value(Kind::Int), function[preheader].exit.passed[at]);
                function[len].declared = Interval::LENGTH;
                function[preheader].insts.push(Inst::new(Op::Len, &[entering], &[len]));
            }
        }
    }
}

impl Numbering<'_> {
    fn have_one_shape(&mut self, later: Value, earlier: Value) {
        if self.function.kind(later).is_handle() {
            self.shapes.replace(self.shapes.of(later), earlier);
        }
    }

    fn learn(&mut self, question: Question, results: Results) {
        self.answers.insert(question.clone(), results);
        self.log.push(question);
    }

    /// The results of an earlier instruction, if they will do for this one.
    fn number(&mut self, inst: &Inst) -> Option<Results> {
        let mut args = inst.args.clone();
        match inst.op {
            _ if inst.is_fleeting(self.module) => return None,
            Op::Load(field) => return self.load(field, inst),
            Op::Open(field) => {
                if let Some((earlier, _)) = self.loaded(field, args[0], args[1]) {
                    self.have_one_shape(inst.results[1], earlier);
                }
                self.note_change(inst, field.offset..field.offset + 1);
                return None;
            }
            Op::Store(field) => {
                let mut offset = field.offset;
                for &part in &args[2..] {
                    let question =
                        (Op::Load(Field { offset, ..field }), smallvec![inst.results[0], args[1]]);
                    self.learn(question, smallvec![part]);
                    offset += self.function.kind(part).width();
                }
                self.note_change(inst, field.offset..offset);
                return None;
            }
            Op::Apply(Operation::Entry(cell)) => return self.entry(cell, inst),
            Op::Len | Op::Apply(Operation::Find(_) | Operation::EntryAt(_)) => {
                args[0] = self.shapes.of(args[0])
            }
            _ if inst.changes_its_first() || !inst.effects(self.module).is_pure() => return None,
            // It is quicker to make a short list than to copy one that is shared.
            Op::List(_) => return None,
            _ => {}
        }
        let question = (inst.op.clone(), args);
        let earlier = self.answers.get(&question).cloned();
        if earlier.is_none() && !inst.is_caught {
            self.learn(question, inst.results.clone());
        }
        earlier
    }

    fn note_change(&mut self, inst: &Inst, offsets: std::ops::Range<u32>) {
        self.changes
            .insert(inst.results[0], Change { before: inst.args[0], index: inst.args[1], offsets });
    }

    /// What is known to be there, and whether a load from this very collection gave it.
    fn loaded(&self, field: Field, mut collection: Value, index: Value) -> Option<(Value, bool)> {
        for stores in 0..MAX_STORES {
            let change = self.changes.get(&collection);
            let is_overwritten = |change: &Change| {
                let indexes = self.function.word(index).zip(self.function.word(change.index));
                change.offsets.contains(&field.offset) && indexes.is_none_or(|(a, b)| a == b)
            };
            if let Some(known) = self.answers.get(&(Op::Load(field), smallvec![collection, index]))
            {
                return Some((known[0], stores == 0 && !change.is_some_and(is_overwritten)));
            }
            collection = change.filter(|change| !is_overwritten(change))?.before;
        }
        None
    }

    fn load(&mut self, field: Field, inst: &Inst) -> Option<Results> {
        match self.loaded(field, inst.args[0], inst.args[1]) {
            // Keeping a collection across a store could force a copy, so only its shape is kept.
            Some((earlier, false)) if self.function.kind(earlier).is_handle() => {
                self.have_one_shape(inst.results[0], earlier)
            }
            Some((earlier, _)) => return Some(smallvec![earlier]),
            None => self.learn((Op::Load(field), inst.args.clone()), inst.results.clone()),
        }
        None
    }

    fn entry(&mut self, cell: Cell, inst: &Inst) -> Option<Results> {
        let Cell::Map(key, _) = cell else { return None };
        let parts = self.module.layouts().cells(key).iter().filter_map(|&it| Kind::of(it)).count();
        let finding = |this: &Self, map: Value| {
            let args =
                [this.shapes.of(map)].into_iter().chain(inst.args[1..=parts].iter().copied());
            (Op::Apply(Operation::Find(cell)), args.collect())
        };
        match self.answers.get(&finding(self, inst.args[0])) {
            Some(found) if self.present.contains(&found[0]) => {
                Some(smallvec![inst.args[0], found[0]])
            }
            _ => {
                self.present.insert(inst.results[1]);
                self.learn(finding(self, inst.results[0]), smallvec![inst.results[1]]);
                None
            }
        }
    }
}
