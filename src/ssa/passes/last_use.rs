//! Decides where a collection may be changed in place, and makes that safe.
//!
//! A value *owns* its object, or *borrows* it: from a collection, a slot, a caller or another value.
//! Whatever changes an object or gives it a new home consumes it. At an owner's last use that is
//! free. Otherwise the object is first marked as shared, and a shared object is copied when it is
//! changed. So is one that a live borrower may be looking at.

use rustc_hash::FxHashSet;

use crate::runtime::Operation;
use crate::ssa::{Block, Cfg, Classes, Flow, Function, Inst, Liveness, Module, Op, Value};

/// What must be marked before one instruction or exit.
#[derive(Clone, Default)]
struct Marks {
    /// Those that it consumes, but not at their owner's last use.
    shared: Vec<Value>,
    /// The live borrowers that may be of the object that it changes.
    aliases: Vec<Value>,
}

struct Ownership<'a> {
    function: &'a Function,
    module: &'a Module,
    cfg: &'a Cfg,
    /// Two values can be one object only if they are of one class and kind.
    classes: Classes,
    /// By value, as is the next.
    is_borrowed: Vec<bool>,
    /// Whether its object may come to be marked while it is live.
    is_exposed: Vec<bool>,
}

pub fn run(function: &mut Function, module: &mut Module) {
    let cfg = Cfg::new(function);
    let liveness = Liveness::new(function, &cfg, |value| function.kind(value).is_handle());
    let mut ownership = Ownership {
        function,
        module,
        cfg: &cfg,
        classes: classes(function),
        is_borrowed: borrowed(function, &cfg),
        is_exposed: vec![false; function.values.len()],
    };
    let marks: Vec<Vec<Marks>> =
        cfg.order.iter().map(|&it| ownership.marks(it, &liveness)).collect();
    let is_unique = ownership.unique();
    for (&block, marks) in cfg.order.iter().zip(marks) {
        let insts = std::mem::take(&mut function[block].insts).into_iter().map(Some).chain([None]);
        for (inst, Marks { mut shared, aliases }) in insts.zip(marks) {
            let may_be_shared = inst
                .as_ref()
                .is_some_and(|it| it.changes_its_first() && !is_unique[it.args[0].index()]);
            shared.extend(aliases.into_iter().filter(|_| may_be_shared));
            shared.sort_unstable();
            shared.dedup();
            function[block]
                .insts
                .extend(shared.into_iter().map(|it| Inst::new(Op::Share, &[it], &[])));
            let Some(mut inst) = inst else { continue };
            // The others see to a shared object by themselves.
            if let Op::Store(_) | Op::Open(_) | Op::Truncate = inst.op {
                let site = inst.site.take();
                if may_be_shared {
                    let own = function.add_value(function[inst.results[0]].clone());
                    let shared = std::mem::replace(&mut inst.args[0], own);
                    function[block]
                        .insts
                        .push(Inst { site, ..Inst::new(Op::Unshare, &[shared], &[own]) });
                }
            }
            function[block].insts.push(inst);
        }
    }
}

/// Joins each collection with what is made of it, put in it or taken from it.
pub(super) fn classes(function: &Function) -> Classes {
    let (mut classes, mut slots) = (Classes::new(function), rustc_hash::FxHashMap::default());
    let is_object =
        |value: &Value| function.kind(*value).is_handle() && !function.is_constant(*value);
    for body in &function.blocks {
        for inst in &body.insts {
            let moved =
                inst.args.iter().enumerate().filter(|(at, _)| inst.consumes(*at) || inst.borrows());
            let mut related =
                moved.map(|(_, arg)| arg).chain(&inst.results).filter(|it| is_object(it)).copied();
            let Some(first) = related.next() else { continue };
            related.for_each(|other| classes.join(first, other));
            if let Op::Get(slot) | Op::Take(slot) | Op::Set(slot) = inst.op {
                classes.join(*slots.entry(slot).or_insert(first), first);
            }
        }
        let pairs = function.bindings(&body.exit).filter(|(_, passed)| is_object(passed));
        pairs.for_each(|(param, passed)| classes.join(param, passed));
    }
    classes
}

/// Calls `visit` with all that is passed to these parameters, and goes on where it says so.
fn follow_back(
    function: &Function,
    cfg: &Cfg,
    mut waiting: Vec<Value>,
    mut visit: impl FnMut(Value) -> bool,
) {
    let mut places = vec![None; function.values.len()];
    for &block in &cfg.order[1..] {
        function[block]
            .params
            .iter()
            .enumerate()
            .for_each(|(at, it)| places[it.index()] = Some((block, at)));
    }
    while let Some(value) = waiting.pop() {
        if let Some((block, at)) = places[value.index()].take().filter(|_| visit(value)) {
            waiting.extend(cfg.predecessors(block).iter().map(|&it| function[it].exit.passed[at]));
        }
    }
}

/// A block's parameter borrows, unless it comes to be consumed.
fn borrowed(function: &Function, cfg: &Cfg) -> Vec<bool> {
    let (mut is_borrowed, mut consumed) = (vec![false; function.values.len()], Vec::new());
    for body in cfg.order.iter().map(|&block| &function[block]) {
        let found = body.insts.iter().filter(|inst| inst.borrows()).flat_map(|inst| &inst.results);
        body.params.iter().chain(found).for_each(|it| is_borrowed[it.index()] = true);
        for inst in &body.insts {
            consumed.extend(
                inst.args.iter().enumerate().filter(|(at, _)| inst.consumes(*at)).map(|it| it.1),
            );
        }
        consumed.extend(body.exit.args.iter().filter(|_| body.exit.flow == Flow::Return));
    }
    follow_back(function, cfg, consumed, |param| std::mem::take(&mut is_borrowed[param.index()]));
    is_borrowed
}

impl Ownership<'_> {
    fn is_object(&self, value: Value) -> bool {
        self.function.kind(value).is_handle() && !self.function.is_constant(value)
    }

    /// Of these uses, each with whether it consumes, those that need a mark.
    fn shared(&mut self, uses: &[(Value, bool)], is_live: impl Fn(Value) -> bool) -> Vec<Value> {
        let mut objects: Vec<(Value, bool)> =
            uses.iter().copied().filter(|it| self.is_object(it.0)).collect();
        objects.sort_unstable();
        let needs_mark = |uses: &&[(Value, bool)]| {
            let (value, is_consumed) = uses[uses.len() - 1];
            is_consumed && (uses.len() > 1 || self.is_borrowed[value.index()] || is_live(value))
        };
        let shared: Vec<Value> =
            objects.chunk_by(|a, b| a.0 == b.0).filter(needs_mark).map(|it| it[0].0).collect();
        shared.iter().for_each(|it| self.is_exposed[it.index()] = true);
        shared
    }

    /// For each instruction, and then for the exit.
    fn marks(&mut self, block: Block, liveness: &Liveness) -> Vec<Marks> {
        let (function, body) = (self.function, &self.function[block]);
        let mut marks = vec![Marks::default(); body.insts.len() + 1];
        marks[body.insts.len()].shared = match body.exit.targets.first() {
            None => {
                self.shared(&Vec::from_iter(body.exit.args.iter().map(|&it| (it, true))), |_| false)
            }
            Some(&target) => {
                let pairs = body.exit.passed.iter().zip(&function[target].params);
                let moved = pairs.filter(|(_, param)| !self.is_borrowed[param.index()]);
                let moved: Vec<_> = moved.map(|(&passed, _)| (passed, true)).collect();
                self.shared(&moved, |value| liveness.at_start(target).binary_search(&value).is_ok())
            }
        };
        let mut live: FxHashSet<Value> = liveness.at_end(block).iter().copied().collect();
        live.extend(body.exit.uses().filter(|&it| self.is_object(it)));
        for (inst, marks) in body.insts.iter().zip(&mut marks).rev() {
            inst.results.iter().for_each(|result| _ = live.remove(result));
            let uses: Vec<_> =
                inst.args.iter().enumerate().map(|(at, &arg)| (arg, inst.consumes(at))).collect();
            marks.shared = self.shared(&uses, |value| live.contains(&value));
            if inst.changes_its_first() && self.is_object(inst.args[0]) {
                let (changed, class) = (inst.args[0], self.classes.of(inst.args[0]));
                for &other in live.iter().chain(&inst.args[1..]) {
                    if self.is_borrowed[other.index()]
                        && function.kind(other) == function.kind(changed)
                        && self.classes.of(other) == class
                    {
                        self.is_exposed[other.index()] = true;
                        marks.aliases.push(other);
                    }
                }
            }
            if let Op::Call(_) = inst.op {
                inst.args.iter().for_each(|it| self.is_exposed[it.index()] = true);
            }
            // All that a walk unpacks is shared.
            if self.module.flavour.is_walked && inst.effects(self.module).pauses {
                live.iter().for_each(|it| self.is_exposed[it.index()] = true);
            }
            live.extend(inst.uses().filter(|&it| self.is_object(it)));
        }
        marks
    }

    /// By value, whether its object is sure to be neither shared nor borrowed.
    fn unique(&mut self) -> Vec<bool> {
        let (function, cfg) = (self.function, self.cfg);
        // What is lent to an exposed parameter is exposed through it.
        let exposed =
            (0..).zip(&self.is_exposed).filter(|it| *it.1).map(|it| Value(it.0)).collect();
        let mut lent = FxHashSet::default();
        follow_back(function, cfg, exposed, |param| {
            self.is_borrowed[param.index()] && lent.insert(param)
        });
        let mut is_unique = vec![false; function.values.len()];
        for body in cfg.order.iter().map(|&block| &function[block]) {
            for (param, passed) in function.bindings(&body.exit) {
                self.is_exposed[passed.index()] |= lent.contains(&param);
                is_unique[param.index()] = !self.is_borrowed[param.index()];
            }
            for inst in &body.insts {
                if let Op::Store(_)
                | Op::Open(_)
                | Op::Truncate
                | Op::Push
                | Op::List(_)
                | Op::Apply(Operation::Entry(_) | Operation::Put(_)) = inst.op
                {
                    is_unique[inst.results[0].index()] = true;
                }
            }
        }
        is_unique
            .iter_mut()
            .zip(&self.is_exposed)
            .for_each(|(is_unique, is_exposed)| *is_unique &= !is_exposed);
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for exit in cfg.order.iter().map(|&block| &function[block].exit) {
                for (param, passed) in function.bindings(exit) {
                    has_changed |=
                        !is_unique[passed.index()] && std::mem::take(&mut is_unique[param.index()]);
                }
            }
        }
        is_unique
    }
}
