//! The steps of a script: `let`, `state`, `require`, and the three stages.

use std::rc::Rc;

use super::names::{Binding, is_crowded};
use super::place::{Clamp, Place};
use super::query::Search;
use super::value::Home;
use super::{Lowerer, with_stack};
use crate::check::tree::{Node, Range, State, Step, VarId, Vars};
use crate::runtime::Cell;
use crate::source::Span;
use crate::ssa::{Block, Class, Exit, Failure, Flow, Trace, Value};
use crate::types::Shape;

pub struct Stage {
    pub next: Block,
    pub exit: Block,
    /// For a `repeat`, the last rule fired in this pass, plus 1, or else 0.
    pub last_fired: Option<Home>,
    /// How many there are inside it, outside its rules.
    pub witnesses: usize,
}

impl<'s> Lowerer<'s> {
    /// Leaves the steps' names bound.
    pub(super) fn steps(&mut self, steps: &'s [Step]) {
        let is_crowded = is_crowded(
            steps.iter().filter(|it| matches!(it, Step::Let(..) | Step::State(_))).count(),
        );
        let is_region = self.is_region(steps);
        if is_region {
            self.open_region();
        }
        for step in steps.iter().filter(|step| !step.is_handler()) {
            if is_region {
                self.split_region_at(step);
            }
            with_stack(|| self.step(step, is_crowded));
        }
        if is_region {
            self.close_region();
        }
    }

    fn writes_by(&self, steps: &[Step]) -> Vars {
        self.scope.writes(steps.iter().map(Node::Step))
    }

    fn step(&mut self, step: &'s Step, is_crowded: bool) {
        match step {
            Step::Let(var, expr) => self.declare(*var, expr, is_crowded),
            Step::State(state) => self.state(state, is_crowded),
            Step::Require(claim) => self.claim(claim, Failure::Refused),
            Step::Rules(rules) => self.chain_of_rules(&Vec::from_iter(rules)),
            Step::Each(query, body) => {
                let exit = self.out.label();
                let search = Search { is_witnessed: true, ..Search::writing(self.writes_by(body)) };
                self.each_turn(query, &search, &mut |this, next| {
                    this.pass(body, this.stage(next, exit, None))
                });
                self.out.place(exit);
            }
            Step::Timeline(range, body) => self.scoped(|this| this.timeline(step, range, body)),
            Step::Repeat(span, body) => self.repeat(*span, body),
        }
    }

    fn stage(&self, next: Block, exit: Block, last_fired: Option<Home>) -> Stage {
        Stage { next, exit, last_fired, witnesses: self.circumstances.witnesses.len() }
    }

    fn pass(&mut self, body: &'s [Step], stage: Stage) {
        self.stages.push(stage);
        self.scoped(|this| this.steps(body));
        self.stages.pop();
    }

    /// Slots in which the engine can see a state or input, and one that is to be 1 once it exists.
    pub(super) fn reported(&mut self, var: VarId) -> (Home, Home) {
        let cells = self.cells(&self.script[var].ty);
        let (home, exists) =
            (self.slots(&cells, Class::Pinned), self.slots(&[Cell::Int], Class::Pinned));
        self.module.interface.states.push((var, home.words, exists.words.start));
        (home, exists)
    }

    pub(super) fn state(&mut self, state: &'s State, is_crowded: bool) {
        let (declared, span) = (&self.script[state.var], state.value.span);
        let cells = self.cells(&declared.ty);
        let (home, exists) = match (self.is_traced() && self.stages.is_empty() && !self.in_block)
            .then(|| self.reported(state.var))
        {
            Some((home, exists)) => (home, Some(exists)),
            None if is_crowded => (self.spilled(state.var), None),
            None => (self.local(&cells, Some(state.var)), None),
        };
        let mut place = Place::new(state.var, home, declared);
        let (mut value, mut known) = (self.expr(&state.value), self.declared(&state.value));
        if let Some(range) = &state.clamp {
            let ends = self.clamp_ends(range, &declared.ty);
            (value, known) = (self.clamp(value, &ends, span), Shape::of(&declared.ty));
            place.clamp = Some(Clamp::Ends(ends));
        }
        self.check_declared(state.var, &value, &known, span);
        if let (Some(expr), Shape::Map(_, shape)) = (&state.default, &declared.shape) {
            place.default =
                Some(self.bounded(expr, shape, || format!("the default of `{}`", declared.name)));
        }
        self.assign(home, &value);
        exists.into_iter().for_each(|exists| self.set(exists, 1));
        self.note_replaced(&place);
        self.open_deck(state.var, &state.value);
        if self.traces_writes() {
            let value = self.get(home);
            self.trace(span, |shown| Trace::Declared(state.var, shown.typed(&value, &declared.ty)));
        }
        self.scope.bind(state.var, Binding::Place(Rc::new(place)));
    }

    fn repeat(&mut self, span: Span, body: &'s [Step]) {
        let (next, exit) = (self.out.label(), self.out.label());
        let written = Rc::new(self.writes_by(body));
        self.enter_loop(written.clone());
        let (header, last_fired) = (self.out.here(), self.flag(0));
        self.pass(body, self.stage(next, exit, Some(last_fired)));
        self.out.place(next);
        let last_rule = self.get(last_fired).first();
        self.out.jump_if_is(last_rule, 0, exit);
        self.circumstances.last_rule = Some(last_rule);
        let mut site = self.metered(span);
        // The engine asks here whether a pass has changed anything, even what is never read.
        site.witnessed.extend(self.states_among(&written));
        self.out.leave(Exit { site: Some(site), ..Exit::new(Flow::Loop, &[], &[header]) });
        self.circumstances.last_rule = None;
        self.leave_loop();
        self.out.place(exit);
    }

    /// The values of those that are states, and not in the frame. A slice leaves out what it can.
    fn states_among(&mut self, names: &Vars) -> Vec<Value> {
        let mut names =
            Vec::from_iter(names.iter().copied().filter(|_| self.flavour.aim.is_none()));
        names.sort_unstable();
        let values = |var| match self.scope.get(var)? {
            Binding::Place(place) if place.steps.is_empty() && !place.home.is_in_frame => {
                let home = place.home;
                Some(self.get(home).values())
            }
            _ => None,
        };
        names.into_iter().filter_map(values).flatten().collect()
    }

    fn timeline(&mut self, whole: &'s Step, range: &'s Range, body: &'s [Step]) {
        let (next, exit) = (self.out.label(), self.out.label());
        let (first, last) = self.range_ends(range, exit);
        self.clear_timers();
        self.scope.timeline = Some(self.scope.loops.len());
        self.enter_loop(Rc::new(self.scope.writes([Node::Step(whole)])));
        let ticks = self.out.count(first, last);
        (self.now, self.circumstances.tick) = (Some(ticks.counter), Some(ticks.counter));
        let schedule = self.open_schedule(whole);
        self.pass(body, self.stage(next, exit, None));
        self.out.place(next);
        if let Some(schedule) = schedule {
            self.close_schedule(schedule, self.stage(next, exit, None), range.span);
        }
        let site = self.metered(range.span);
        self.out.next(ticks, true, site);
        if range.high.is_none() {
            let endless = self.failure(range.span, Failure::Endless, &[]);
            self.out.jump(endless);
        }
        self.note_skipping(range, body);
        (self.now, self.circumstances.tick, self.scope.timeline) = (None, None, None);
        self.leave_loop();
        self.out.place(exit);
    }

    fn note_skipping(&mut self, range: &Range, body: &[Step]) {
        let reason = match self.scope.summaries.of(body.iter().map(Node::Step)).draws() {
            true => "ticks that repeat are jumped over, but a tick that draws is run for itself",
            false => {
                "ticks that repeat their branches, and change numbers by steady amounts, are jumped over"
            }
        };
        self.note_plan(range.span, "timeline".into(), "time skipping", reason);
    }
}
