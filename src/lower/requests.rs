//! What a live game does at a pause besides taking a move: it saves itself, shows its view, or says
//! why a move is not legal. Each ends the routine, and the engine goes back to the pause.

use super::Lowerer;
use super::kept::fact;
use super::value::{Home, Val};
use crate::check::tree::{Expr, Node, Step, VarKind, View};
use crate::runtime::Cell;
use crate::source::Span;
use crate::ssa::{
    Block, Class, Exit, Interval, KeptId, Kind, Op, Request, Resumption, Section, Typed, Value,
};
use crate::types::{Shape, Type};

impl<'s> Lowerer<'s> {
    /// Pauses, and gives the index of the match that is taken.
    pub(super) fn pause(
        &mut self,
        menu: Option<u32>,
        args: &[Value],
        why: Option<Block>,
        span: Span,
    ) -> Value {
        let answer = self.perform_one(Op::Choose(menu), args, Kind::Int, span);
        self.out.function[answer].declared = Interval::LENGTH;
        if !self.flavour.live {
            return answer;
        }
        self.out.function[answer].declared.low = Request::Why as i64;
        let is_shown = menu.is_some() || self.resumption().shows_view_at_end;
        let view = self.script.view.as_ref().filter(|_| is_shown).map(|it| self.view_block(it));
        let (requested, teller) = (self.out.label(), self.resuming().chain.teller);
        self.out.jump_unless_within(answer, (0, i64::MAX), requested);
        let moved = self.out.enter(requested);
        for (request, block) in [(Request::View, view), (Request::Why, why)] {
            block.into_iter().for_each(|to| self.out.jump_if_is(answer, request as i64, to));
        }
        self.out.end(Exit::jump(teller, Vec::new()), moved);
        answer
    }

    fn reads_timers(&self, view: &View) -> bool {
        let reads = self.scope.summaries.expr(&view.value).reads;
        reads.iter().any(|&var| self.script[var].kind == VarKind::Timers)
    }

    /// The view reads only top-level names that every pause has, so one block serves them all. But
    /// each timeline has timers of its own.
    fn view_block(&mut self, view: &'s View) -> Block {
        if let Some(known) = self.resuming().view {
            return known;
        }
        let block = self.out.label();
        let current = self.out.enter(block);
        let loops = (std::mem::take(&mut self.scope.loops), std::mem::take(&mut self.preheaders));
        let (timeline, now) = (self.scope.timeline.take(), self.now);
        self.now = self.latest_tick().map(|tick| self.get(tick).first());
        let value = self.out_of_context(|this| {
            if let Some(viewer) = view.viewer {
                let cells = this.cells(&this.script[viewer].ty);
                let player = this.recall(KeptId::GIVEN, &cells).payload();
                this.bind(viewer, player);
            }
            this.expr(&view.value)
        });
        let home = match &self.module.interface.view {
            Some(known) => Home::in_frame(known.words),
            None => {
                let cells = self.cells(&view.value.ty);
                self.slots(&cells, Class::Variable)
            }
        };
        self.module.interface.view = Some(Typed { words: home.words, ty: view.value.ty.clone() });
        self.assign(home, &value);
        let end = self.ending_with(vec![home.words]);
        self.out.end(end, current);
        (self.scope.loops, self.preheaders) = loops;
        (self.scope.timeline, self.now) = (timeline, now);
        self.resuming().view = (!self.reads_timers(view)).then_some(block);
        block
    }

    /// The variable for it, if the view reads `now`.
    pub(super) fn latest_tick(&mut self) -> Option<Home> {
        let view = self.script.view.as_ref().filter(|_| self.flavour.live)?;
        if self.resuming().tick.is_none() && self.scope.summaries.expr(&view.value).reads_now() {
            self.resuming().tick = Some(self.local(&[Cell::Int], None));
        }
        self.resuming().tick
    }

    /// What follows the first top-level step that can `finish` may never run, so a game that is over
    /// keeps nothing of it.
    pub(super) fn note_first_finish(&mut self, step: &Step) {
        if self.resuming().ending.is_none()
            && self.scope.summaries.of([Node::Step(step)]).uses.finish.is_some()
        {
            self.resuming().ending = Some((self.resuming().chain, self.scope.mark()));
            let target = self.resuming().target;
            self.jump_if_holds(target, Resumption::END, self.finish);
        }
    }

    /// Works out the result, and pauses once more, so that a game that is over can be shown and saved.
    pub(super) fn live_result(&mut self, result: &'s Expr) -> Val {
        let here = (self.resuming().chain, self.scope.mark());
        let (chain, mark) = self.resuming().ending.unwrap_or(here);
        self.resuming().chain = chain;
        let name = fact("result", Shape::of(&result.ty));
        let value = self.keep_value(Section::Stage, name, false, |this| this.expr(result));
        if let Some(tick) = self.latest_tick() {
            let name = fact("now", Shape::of(&Type::Int));
            let now = self.keep_value(Section::Stage, name, true, |this| this.get(tick));
            self.assign(tick, &now);
        }
        self.resumption().shows_view_at_end = self.script.view.as_ref().is_some_and(|view| {
            let reads = self.scope.summaries.expr(&view.value).reads;
            reads
                .into_iter()
                .all(|it| Some(it) == view.viewer || self.scope.is_bound_before(it, mark))
        });
        self.resumption().ending = self.resuming().chain.last;
        let args = [self.out.int(1), self.out.int(0)];
        self.pause(None, &args, None, result.span);
        value
    }
}
