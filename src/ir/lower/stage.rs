//! The steps of a script: `let`, `state`, `require`, and the three stages.

use std::rc::Rc;
use std::sync::Arc;

use super::after::Timeline;
use super::place::{Clamp, Place};
use super::query::Search;
use super::scope::Binding;
use super::value::Val;
use super::{Lowerer, with_stack};
use crate::check::tree::{Node, Range, State, Step, VarId};
use crate::ir::builder::Label;
use crate::ir::{Class, Failure, Op, Reg, Trace};
use crate::plan::Vars;
use crate::runtime::Cell;
use crate::source::Span;
use crate::types::Shape;

pub struct Stage {
    pub next: Label,
    pub exit: Label,
    /// For a `repeat`, the last rule fired in this pass, plus 1, or else 0.
    pub last_fired: Option<Reg>,
}

impl<'s> Lowerer<'s> {
    /// Leaves the steps' names bound.
    pub(super) fn steps(&mut self, steps: &'s [Step]) {
        for (at, step) in steps.iter().enumerate() {
            with_stack(|| self.step(step, &steps[at + 1..]));
        }
    }

    fn writes_by(&self, steps: &[Step]) -> Vars {
        self.writes(steps.iter().map(Node::Step))
    }

    fn step(&mut self, step: &'s Step, later: &[Step]) {
        match step {
            Step::Let(var, expr) => {
                let value = self.declared_value(*var, expr);
                let value = match self.stages.is_empty() {
                    true => self.hold(value),
                    false => self.value_for(expr, value, |this| this.writes_by(later)),
                };
                self.names.bind(*var, Binding::Value(value));
            }
            Step::State(state) => self.state(state),
            Step::Require(claim) => self.claim(claim, Failure::Refused),
            Step::Rules(rules) => self.chain_of_rules(rules),
            Step::Each(query, body) => {
                let (exit, search) = (
                    self.out.label(),
                    Search { is_witnessed: true, ..Search::writing(self.writes_by(body)) },
                );
                self.each_turn(query, &search, &mut |this, next| {
                    this.pass(body, Stage { next, exit, last_fired: None })
                });
                self.out.place(exit);
            }
            Step::Timeline(range, body) => self.timeline(range, body),
            Step::Repeat(span, body) => self.repeat(*span, body),
        }
    }

    fn pass(&mut self, body: &'s [Step], stage: Stage) {
        self.stages.push(stage);
        self.scoped(|this| this.steps(body));
        self.stages.pop();
    }

    /// Registers for a state or input. A traced program keeps the top-level ones where it can be seen.
    pub(super) fn home(&mut self, var: VarId, is_reported: bool) -> (Val, Option<Reg>) {
        let (cells, is_reported) =
            (self.cells(&self.script[var].ty), is_reported && self.flavour.trace);
        let words =
            self.out.registers(&cells, if is_reported { Class::Pinned } else { Class::Variable });
        let exists = is_reported.then(|| self.out.registers(&[Cell::Int], Class::Pinned).start);
        self.out.code.states.extend(exists.map(|exists| (var, words, exists)));
        (Val { stable: false, ..Val::borrowed(words) }, exists)
    }

    fn state(&mut self, state: &'s State) {
        let (declared, span) = (&self.script[state.var], state.value.span);
        let (home, exists) = self.home(state.var, self.stages.is_empty());
        let mut place = Place::new(state.var, home, &declared.ty, &declared.shape);
        let mut value = self.expr(&state.value);
        if let Some(range) = &state.clamp {
            let ends =
                self.clamp_ends(range, &declared.ty).map(|end| end.map(|end| self.hold(end)));
            value = self.clamp(value, ends, span);
            place.clamp = Some(Clamp::Ends(ends));
        }
        self.check_declared(state.var, value, span);
        if let Some(expr) = &state.default {
            let default = self.expr(expr);
            if let Shape::Map(_, shape) = &declared.shape {
                self.check_bounds(
                    default,
                    shape,
                    &format!("the default of `{}`", declared.name),
                    expr.span,
                );
            }
            place.default = Some(self.hold(default));
        }
        let value = self.own(value);
        self.copy(home, value);
        exists.into_iter().for_each(|exists| self.out.set(exists, 1));
        self.note_replaced(&place);
        self.trace(span, |_| Trace::Declared(state.var, home.typed(&declared.ty)));
        self.names.bind(state.var, Binding::Place(Rc::new(place)));
    }

    fn repeat(&mut self, span: Span, body: &'s [Step]) {
        let (next, exit, last_fired) =
            (self.out.label(), self.out.label(), self.out.register(Cell::Int));
        self.enter_loop(Rc::new(self.writes_by(body)));
        let to = self.out.here();
        self.out.set(last_fired, 0);
        self.pass(body, Stage { next, exit, last_fired: Some(last_fired) });
        self.out.place(next);
        self.out.jump_if_is(last_fired, 0, exit);
        let outer = self.context.clone();
        Arc::make_mut(&mut self.context).last_rule = Some(last_fired);
        self.emit_metered(Op::Loop { to, cost: 0 }, span);
        self.context = outer;
        self.loops.pop();
        self.out.place(exit);
    }

    fn timeline(&mut self, range: &'s Range, body: &'s [Step]) {
        let (next, exit, outer) = (self.out.label(), self.out.label(), self.context.clone());
        let (first, last) = self.range_ends(range, exit);
        let last = self.hold(last).reg;
        self.out.copy(self.now, first.reg);
        Arc::make_mut(&mut self.context).tick = Some(self.now);
        self.enter_loop(Rc::new(self.writes_by(body)));
        self.timeline = Some(Timeline::new(&mut self.out, self.loops.len() - 1, self.stages.len()));
        let (to, start) = (self.out.here(), self.out.label());
        let schedule = self.open_schedule(body);
        self.out.place(start);
        self.pass(body, Stage { next, exit, last_fired: None });
        self.out.place(next);
        if let Some(schedule) = schedule {
            self.close_schedule(schedule, start, range.span);
        }
        self.emit_metered(Op::Tick { counter: self.now, last, to, cost: 0 }, range.span);
        if range.high.is_none() {
            let endless = self.failure(range.span, Failure::Endless, Vec::new());
            self.out.jump(endless);
        }
        self.note_skipping(range, body);
        (self.timeline, self.context) = (None, outer);
        self.loops.pop();
        self.out.place(exit);
    }

    fn note_skipping(&mut self, range: &Range, body: &[Step]) {
        let reason = match self.facts.reads_of(body.iter().map(Node::Step), &[]).chance {
            true => "ticks that repeat are jumped over, but a tick that draws is run for itself",
            false => {
                "ticks that repeat their branches, and change numbers by steady amounts, are jumped over"
            }
        };
        self.note_plan(range.span, "timeline".into(), "time skipping", reason);
    }
}
