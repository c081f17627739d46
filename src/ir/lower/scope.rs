//! What each name stands for, and what stays the same while a loop runs.

use std::rc::Rc;

use super::Lowerer;
use super::place::Place;
use super::value::Val;
use crate::check::tree::{Expr, Node, VarId};
use crate::ir::Reg;
use crate::ir::builder::Gap;
use crate::plan::{Reads, Vars};

#[derive(Clone)]
pub enum Binding {
    Value(Val),
    /// A copy of a list's item, with the list and index at which to find its neighbours.
    Item {
        value: Val,
        list: Reg,
        index: Reg,
    },
    Place(Rc<Place>),
}

pub struct Names {
    /// By name, what it stands for and how many bindings there were before it.
    bindings: Vec<Option<(Binding, usize)>>,
    /// Each binding made, with the one that it hid.
    history: Vec<(VarId, Option<(Binding, usize)>)>,
}

pub struct Loop {
    /// How many bindings were made before it.
    pub mark: usize,
    pub writes: Rc<Vars>,
    pub before: Gap,
}

impl Names {
    pub fn new(count: usize) -> Self {
        Self { bindings: vec![None; count], history: Vec::new() }
    }

    pub fn mark(&self) -> usize {
        self.history.len()
    }

    pub fn bind(&mut self, var: VarId, binding: Binding) {
        let hidden = self.bindings[var.0 as usize].replace((binding, self.history.len()));
        self.history.push((var, hidden));
    }

    pub fn unbind_to(&mut self, mark: usize) {
        for (var, hidden) in self.history.drain(mark..).rev() {
            self.bindings[var.0 as usize] = hidden;
        }
    }

    /// Notes that a copy's registers will be written again.
    pub fn unsettle(&mut self, var: VarId) {
        if let Some((Binding::Value(value), _)) = &mut self.bindings[var.0 as usize] {
            value.stable = false;
        }
    }

    pub fn get(&self, var: VarId) -> Option<&Binding> {
        self.bindings[var.0 as usize].as_ref().map(|(binding, _)| binding)
    }

    /// The checker has seen to it that a name is bound before it is read.
    pub fn of(&self, var: VarId) -> Binding {
        self.get(var).cloned().expect("a name is bound before it is read")
    }

    pub fn is_bound_before(&self, var: VarId, mark: usize) -> bool {
        self.bindings[var.0 as usize].as_ref().is_some_and(|(_, at)| *at < mark)
    }

    pub fn bound_since(&self, mark: usize) -> Vec<(VarId, Binding)> {
        self.history[mark..].iter().map(|(var, _)| (*var, self.of(*var))).collect()
    }
}

impl Lowerer<'_> {
    pub(super) fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.names.mark();
        let done = work(self);
        self.names.unbind_to(mark);
        done
    }

    pub(super) fn bind_copy(&mut self, var: VarId, value: Val) {
        let value = self.hold(value);
        self.names.bind(var, Binding::Value(value));
    }

    /// The value of `expr` for a name whose scope is `scope`. A collection that nothing there writes
    /// is only lent, since sharing it would make its next write copy it.
    pub(super) fn value_for(
        &mut self,
        expr: &Expr,
        value: Val,
        scope: impl FnOnce(&Self) -> Vars,
    ) -> Val {
        if !value.fresh
            && self.has_handles(value)
            && !self.is_disturbed(&self.facts.reads(expr), &scope(self))
        {
            return value;
        }
        self.hold(value)
    }

    /// Every name that these parts write through, and the roots of the places that they stand for.
    pub(super) fn writes<'n>(&self, nodes: impl IntoIterator<Item = Node<'n>>) -> Vars {
        self.with_roots(self.facts.writes(nodes))
    }

    pub(super) fn with_roots(&self, mut written: Vars) -> Vars {
        let roots: Vec<VarId> = written.iter().filter_map(|&var| self.place_root(var)).collect();
        written.extend(roots);
        written
    }

    fn place_root(&self, var: VarId) -> Option<VarId> {
        match self.names.get(var)? {
            Binding::Place(place) => Some(place.root),
            _ => None,
        }
    }

    pub(super) fn is_written(&self, var: VarId, writes: &Vars) -> bool {
        let reaches = |var| {
            writes.contains(&var) || self.place_root(var).is_some_and(|root| writes.contains(&root))
        };
        self.facts.lineage(var).any(reaches)
    }

    pub(super) fn is_disturbed(&self, reads: &Reads, writes: &Vars) -> bool {
        !writes.is_empty() && reads.vars.iter().any(|&var| self.is_written(var, writes))
    }

    pub(super) fn enter_loop(&mut self, writes: Rc<Vars>) {
        let before = self.out.gap();
        self.loops.push(Loop { mark: self.names.mark(), writes, before });
    }

    /// Whether what is read stays the same all through the loop at this depth.
    pub(super) fn lasts_through(&self, reads: &Reads, depth: usize) -> bool {
        let scope = &self.loops[depth];
        let sees_ticks = self.timeline.as_ref().is_some_and(|timeline| depth <= timeline.depth);
        !(reads.chance || (reads.now && sees_ticks) || self.is_disturbed(reads, &scope.writes))
            && reads.vars.iter().all(|&var| self.names.is_bound_before(var, scope.mark))
    }

    /// The depth of the outermost loop through which what is read stays the same.
    pub(super) fn outermost_lasting(&self, reads: &Reads) -> Option<usize> {
        (0..self.loops.len()).rev().take_while(|&depth| self.lasts_through(reads, depth)).last()
    }
}
