//! The steps of a script: `let`, `state`, `require`, and the three stages.

use std::rc::Rc;

use super::kept::{Recalled, fact};
use super::names::{Binding, is_crowded};
use super::place::{Clamp, Place};
use super::query::Search;
use super::value::{Home, Val};
use super::{Lowerer, with_stack};
use crate::check::tree::{Comparison, Node, Range, State, Step, Var, VarId, VarKind, Vars};
use crate::runtime::Cell;
use crate::source::Span;
use crate::ssa::{
    Block, Class, Condition, Exit, Failure, Flow, Interval, Kept, Section, Trace, Value,
};
use crate::types::{Shape, Type};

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
        let last_pause =
            self.is_on_the_way().then(|| steps.iter().rposition(|it| self.can_pause(it)));
        let leads_to_end = self.is_on_the_way() && self.flavour.live && self.stages.is_empty();
        for (at, step) in steps.iter().enumerate().filter(|(_, step)| !step.is_handler()) {
            if is_region {
                self.split_region_at(step);
            }
            if leads_to_end {
                self.note_first_finish(step);
            }
            let is_on_the_way = last_pause.flatten().is_some_and(|last| at <= last)
                || (leads_to_end && self.resuming().ending.is_none());
            with_stack(|| match is_on_the_way {
                true => self.step_on_the_way(step, is_crowded),
                false => self.on_the_way(false, |this| this.step(step, is_crowded)),
            });
        }
        if is_region {
            self.close_region();
        }
    }

    fn writes_by(&self, steps: &[Step]) -> Vars {
        self.scope.writes(steps.iter().map(Node::Step))
    }

    /// A step that a resumed run may come to before its pause.
    fn step_on_the_way(&mut self, step: &'s Step, is_crowded: bool) {
        match step {
            Step::Let(var, expr) if !self.is_steady(expr) => {
                let value = self.keep_value(Section::Values, self.kept_name(*var), false, |this| {
                    this.declared_value(*var, expr)
                });
                self.declare_as(*var, value, is_crowded);
            }
            Step::Let(..) | Step::State(_) => self.step(step, is_crowded),
            Step::Require(claim)
                if self.is_steady(&claim.condition)
                    && claim.message.iter().all(|it| self.is_steady(it)) =>
            {
                self.step(step, is_crowded)
            }
            _ => {
                let (past, can_pause) = (self.out.label(), self.can_pause(step));
                self.passing_over(past, |this| {
                    this.keeping(|this| this.on_the_way(can_pause, |it| it.step(step, is_crowded)))
                });
                self.out.place(past);
            }
        }
    }

    fn step(&mut self, step: &'s Step, is_crowded: bool) {
        match step {
            Step::Let(var, expr) => self.declare(*var, expr, is_crowded),
            Step::State(state) => self.state(state, is_crowded),
            Step::Require(claim) => self.claim(claim, Failure::Refused),
            Step::Rules(rules) => self.chain_of_rules(&Vec::from_iter(rules)),
            Step::Each(query, body) => {
                let exit = self.out.label();
                let (is_kept, writes) = (self.is_on_the_way(), self.writes_by(body));
                let search = Search { is_witnessed: true, is_kept, ..Search::writing(writes) };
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
        self.keeping(|this| this.scoped(|this| this.steps(body)));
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
        let is_kept = self.is_on_the_way() && declared.kind == VarKind::State;
        let (mut value, is_new) = match is_kept {
            true => self.kept_state(state, home),
            false => (self.expr(&state.value), None),
        };
        let mut known = self.declared(&state.value);
        if let Some(range) = &state.clamp {
            let ends = match is_kept && !range.ends().all(|end| self.is_steady(end)) {
                true => self.kept_clamp(declared, range),
                false => self.clamp_ends(range, &declared.ty),
            };
            let clamped = self.clamp(value.clone(), &ends, span);
            if let Some(is_new) = is_new {
                let message = format!("the save's `{}` is outside its clamp", declared.name);
                let (unfit, fits) = (self.unfit(range.span, message), self.out.label());
                self.jump_if_holds(is_new, 1, fits);
                self.jump_on(Comparison::NotEqual, &value, &clamped, unfit, span);
                self.out.place(fits);
            }
            (value, known) = (clamped, Shape::of(&declared.ty));
            place.clamp = Some(Clamp::Ends(ends));
        }
        self.check_declared(state.var, &value, &known, span);
        if let (Some(expr), Shape::Map(_, shape)) = (&state.default, &declared.shape) {
            let default = |this: &mut Self| {
                this.bounded(expr, shape, || format!("the default of `{}`", declared.name))
            };
            let is_saved = is_kept && !self.is_steady(expr);
            place.default = Some(match is_saved.then(|| self.kept_default(state.var)).flatten() {
                Some(name) => self.keep_value(Section::Values, name, false, default),
                None => default(self),
            });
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

    /// A state's first value or that of the save, and a flag that is 1 for the former.
    fn kept_state(&mut self, state: &'s State, home: Home) -> (Val, Option<Home>) {
        let (name, may_lack) = (self.kept_name(state.var), self.is_steady(&state.value));
        let is_new = self.flag(0);
        let Recalled { id, value } = self.recall_name(Section::Values, name, may_lack, |this| {
            this.set(is_new, 1);
            this.expr(&state.value)
        });
        self.tell_kept(id, |this| this.get(home));
        (value, Some(is_new))
    }

    /// The ends of a clamp that cannot be worked out again.
    fn kept_clamp(&mut self, declared: &Var, range: &'s Range) -> [Option<Val>; 2] {
        let (ends, width) =
            ([("least", &range.low), ("greatest", &range.high)], self.width(&declared.ty));
        let name = |end: &str| fact(&format!("{} ({end})", declared.name), Shape::of(&declared.ty));
        let names = ends.iter().filter(|end| end.1.is_some()).map(|end| name(end.0)).collect();
        let Recalled { id, value } = self.recall_or(|this| {
            let ends = this.clamp_ends(range, &declared.ty);
            let kept = Kept::Names { section: Section::Values, names, may_lack: false };
            (kept, Val::joined(ends.iter().flatten()))
        });
        self.tell_kept(id, |_| value.clone());
        let last = value.width() - width;
        [(&range.low, 0), (&range.high, last)]
            .map(|(end, at)| end.as_ref().map(|_| value.part(at, width)))
    }

    fn repeat(&mut self, span: Span, body: &'s [Step]) {
        let (next, exit) = (self.out.label(), self.out.label());
        let written = Rc::new(self.writes_by(body));
        self.enter_loop(written.clone());
        let (header, last_fired) = (self.out.here(), self.flag(0));
        if self.is_on_the_way() {
            self.keep_stage("repeat".into());
            let Recalled { id, value } =
                self.recall_name(Section::Stage, fact("fired", Shape::Bool), false, |it| it.int(0));
            self.assign(last_fired, &value);
            self.tell_kept(id, |this| {
                let rule = this.get(last_fired).first();
                this.out.test(Condition::Within(Interval::point(0)), false, &[rule]).into()
            });
        }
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
        let kept = self.is_on_the_way().then(|| {
            self.keep_stage("timeline".into());
            let head = self.kept_range(range, true, exit);
            self.kept_start(fact("now", Shape::of(&Type::Int)), &head, range.span)
        });
        let (first, last) = kept.map_or_else(|| self.range_ends(range, exit), |it| (it.1, it.2));
        self.clear_timers();
        self.scope.timeline = Some(self.scope.loops.len());
        self.enter_loop(Rc::new(self.scope.writes([Node::Step(whole)])));
        let ticks = self.out.count(first, last);
        (self.now, self.circumstances.tick) = (Some(ticks.counter), Some(ticks.counter));
        if let Some((id, ..)) = kept {
            self.tell_kept(id, |_| ticks.counter.into());
            self.latest_tick().into_iter().for_each(|it| self.assign(it, &ticks.counter.into()));
        }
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
