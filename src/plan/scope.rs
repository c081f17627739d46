//! The names and loops around a point of the script, and so what stays the same while a loop runs.

use std::rc::Rc;

use crate::check::tree::{Cascade, Node, Script, Summaries, Summary, VarId, Vars};

/// In nodes. What a plan works out ahead has its calls written out, so it must be small.
const MAX_AHEAD: usize = 300;

/// What a name stands for.
pub trait Meaning {
    /// The state or input that it is a part of, unless it is a copy.
    fn place_root(&self) -> Option<VarId>;
}

pub struct Loop {
    /// How many bindings were made before it.
    pub mark: usize,
    writes: Rc<Vars>,
}

pub struct Scope<'s, M> {
    pub summaries: Summaries<'s>,
    /// Outermost first.
    pub loops: Vec<Loop>,
    /// Which of the loops is the timeline.
    pub timeline: Option<usize>,
    /// By name, what it stands for and how many bindings there were before it.
    bindings: Vec<Option<(M, usize)>>,
    /// Each binding made, with the one that it hid.
    history: Vec<(VarId, Option<(M, usize)>)>,
}

impl<'s, M: Meaning> Scope<'s, M> {
    pub fn new(script: &'s Script) -> Self {
        let bindings = script.vars.iter().map(|_| None).collect();
        Self {
            summaries: Summaries::new(script),
            loops: Vec::new(),
            timeline: None,
            bindings,
            history: Vec::new(),
        }
    }

    pub fn mark(&self) -> usize {
        self.history.len()
    }

    pub fn bind(&mut self, var: VarId, meaning: M) {
        let hidden = self.bindings[var.0 as usize].replace((meaning, self.history.len()));
        self.history.push((var, hidden));
    }

    pub fn unbind_to(&mut self, mark: usize) {
        for (var, hidden) in self.history.drain(mark..).rev() {
            self.bindings[var.0 as usize] = hidden;
        }
    }

    pub fn get(&self, var: VarId) -> Option<&M> {
        self.bindings[var.0 as usize].as_ref().map(|(meaning, _)| meaning)
    }

    pub fn get_mut(&mut self, var: VarId) -> Option<&mut M> {
        self.bindings[var.0 as usize].as_mut().map(|(meaning, _)| meaning)
    }

    /// The checker has seen to it that a name is bound before it is read.
    pub fn of(&self, var: VarId) -> &M {
        self.get(var).expect("a name is bound before it is read")
    }

    pub fn is_bound_before(&self, var: VarId, mark: usize) -> bool {
        self.bindings[var.0 as usize].as_ref().is_some_and(|(_, at)| *at < mark)
    }

    /// Each name once.
    pub fn bound_since(&self, mark: usize) -> Vec<VarId> {
        let is_first = |(_, hidden): &&(VarId, Option<(M, usize)>)| {
            hidden.as_ref().is_none_or(|it| it.1 < mark)
        };
        self.history[mark..].iter().filter(is_first).map(|(var, _)| *var).collect()
    }

    pub fn enter_loop(&mut self, writes: Rc<Vars>) {
        self.loops.push(Loop { mark: self.mark(), writes });
    }

    pub(super) fn place_root(&self, var: VarId) -> Option<VarId> {
        self.get(var)?.place_root()
    }

    /// Every name that these parts write through, and the roots of the places that they stand for.
    pub fn writes<'n>(&self, nodes: impl IntoIterator<Item = Node<'n>>) -> Vars {
        self.with_roots(self.summaries.written(&self.summaries.of(nodes)))
    }

    /// The same for the handlers of a cascade.
    pub fn writes_of_handlers(&self, cascade: &Cascade) -> Vars {
        let handlers = cascade.handlers.keys().map(|&id| self.summaries.handler(id));
        self.with_roots(handlers.flat_map(|it| self.summaries.written(it)).collect())
    }

    fn with_roots(&self, mut written: Vars) -> Vars {
        let roots: Vec<VarId> = written.iter().filter_map(|&var| self.place_root(var)).collect();
        written.extend(roots);
        written
    }

    pub(super) fn is_written(&self, var: VarId, writes: &Vars) -> bool {
        let reaches = |var| {
            writes.contains(&var) || self.place_root(var).is_some_and(|root| writes.contains(&root))
        };
        self.summaries.lineage(var).any(reaches)
    }

    pub fn is_disturbed(&self, summary: &Summary, writes: &Vars) -> bool {
        !writes.is_empty() && summary.reads.iter().any(|&var| self.is_written(var, writes))
    }

    /// Whether what is read stays the same all through the loop at this depth.
    pub fn lasts_through(&self, summary: &Summary, depth: usize) -> bool {
        let (around, sees_ticks) =
            (&self.loops[depth], self.timeline.is_some_and(|it| depth <= it));
        !(summary.draws()
            || (summary.reads_now() && sees_ticks)
            || self.is_disturbed(summary, &around.writes))
            && summary.reads.iter().all(|&var| self.is_bound_before(var, around.mark))
    }

    /// The depth of the outermost loop through which what is read stays the same.
    pub(super) fn outermost_lasting(&self, summary: &Summary) -> Option<usize> {
        (0..self.loops.len()).rev().take_while(|&depth| self.lasts_through(summary, depth)).last()
    }

    /// Whether a plan may work this out at a time of its own choosing.
    pub fn can_work_ahead(&self, summary: &Summary) -> bool {
        summary.size <= MAX_AHEAD
            && !summary.draws()
            && summary.uses.open_loop.is_none()
            && summary.reads.iter().all(|&var| self.get(var).is_some())
    }
}
