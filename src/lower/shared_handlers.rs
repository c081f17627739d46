//! One copy of the handlers for many rules, so that code stays in step with the script.
//!
//! A *region* is the body of the file, of a timeline, or of a stage with handlers of its own: all
//! its rules are heard by the same handlers. Each of its firings may visit one loop that offers the
//! events, which makes that a subroutine inside the main function.

use std::rc::Rc;

use super::Lowerer;
use crate::check::tree::{Cascade, Step};
use crate::source::Span;
use crate::ssa::{Block, LocalSubroutine, link_local_subroutines};

#[derive(Default)]
pub struct Regions {
    /// Outermost first.
    open: Vec<Region>,
    closed: Vec<LocalSubroutine>,
}

struct Region {
    start: Block,
    /// The block in which each firing ends, and the span of the last one's rule.
    visits: Vec<Block>,
    span: Span,
    /// All that they can set off.
    cascade: Cascade,
}

impl<'s> Lowerer<'s> {
    /// Whether the steps of the file, or of the innermost stage, are a region.
    pub(super) fn is_region(&self, steps: &[Step]) -> bool {
        let is_timeline = self.scope.timeline.is_some_and(|at| at + 1 == self.scope.loops.len());
        !self.scope.summaries.cascades.handlers().is_empty()
            && (is_timeline || steps.iter().any(Step::is_handler))
    }

    pub(super) fn open_region(&mut self) {
        self.out.here();
        let (start, span, cascade) = (self.out.gap(), Span::default(), Cascade::default());
        self.events.regions.open.push(Region { start, visits: Vec::new(), span, cascade });
    }

    /// The handlers are lowered last, when every name that they may read is in scope.
    pub(super) fn close_region(&mut self) {
        let region = self.events.regions.open.pop().filter(|it| !it.visits.is_empty());
        let Some(Region { start, visits, span, cascade }) = region else { return };
        let entry = self.out.label();
        let current = self.out.enter(entry);
        self.offer_events(&Rc::new(cascade), span);
        let site = self.metered(span);
        let exit = self.out.enter(current);
        let calls = visits;
        self.events.regions.closed.push(LocalSubroutine { start, calls, entry, exit, site });
    }

    /// Starts a new region at a name that an invariant reads. The handlers that were set off before
    /// it must not check that invariant.
    pub(super) fn split_region_at(&mut self, step: &Step) {
        let var = match step {
            Step::Let(var, _) => var,
            Step::State(state) => &state.var,
            _ => return,
        };
        if self.invariants.iter().any(|(_, summary)| summary.reads.contains(var)) {
            self.close_region();
            self.open_region();
        }
    }

    pub(super) fn visit_shared_handlers(&mut self, cascade: &Cascade, span: Span) {
        let visit = self.out.gap();
        let region = self.events.regions.open.last_mut().expect("a handler's stage is a region");
        region.visits.push(visit);
        region.cascade.absorb(cascade);
        region.span = span;
    }

    /// Once the function is whole, leads each visit through its region's handlers.
    pub(super) fn link_shared_handlers(&mut self, function: &mut crate::ssa::Function) {
        let subroutines = std::mem::take(&mut self.events.regions.closed);
        if !subroutines.is_empty() {
            link_local_subroutines(function, &mut self.module, subroutines);
        }
    }
}
