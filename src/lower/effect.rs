//! Effects, by kind, and actions, which are written out where they are called: their parameters
//! stand for places, and they may leave the caller's stage.

use std::rc::Rc;

use super::names::{Binding, is_crowded};
use super::place::Purpose;
use super::query::Search;
use super::value::Val;
use super::{Lowerer, with_stack};
use crate::check::tree::{ActionId, Effect, EffectKind, Expr, Node, VarKind, Vars};
use crate::ssa::{Control, Failure};

impl<'s> Lowerer<'s> {
    pub(super) fn effects(&mut self, effects: &'s [Effect]) {
        let is_crowded = !self.in_block
            && is_crowded(
                effects.iter().filter(|it| matches!(it.kind, EffectKind::Let(..))).count(),
            );
        self.scoped(|this| {
            effects.iter().for_each(|effect| with_stack(|| this.effect(effect, is_crowded)))
        });
    }

    /// A function's block.
    pub(super) fn block(&mut self, effects: &'s [Effect], value: &'s Expr) -> Val {
        self.scoped(|this| {
            let outer = std::mem::replace(&mut this.in_block, true);
            effects.iter().for_each(|effect| with_stack(|| this.effect(effect, false)));
            this.in_block = outer;
            this.expr(value)
        })
    }

    pub(super) fn writes_in(&self, effects: &[Effect]) -> Vars {
        self.scope.writes(effects.iter().map(Node::Effect))
    }

    fn effect(&mut self, effect: &'s Effect, is_crowded: bool) {
        let span = effect.span;
        match &effect.kind {
            EffectKind::Write { place, operator, value } => {
                self.write(place, *operator, value, span);
                self.note_written(effect);
            }
            EffectKind::Let(var, expr) => self.declare(*var, expr, is_crowded),
            EffectKind::If(branches, otherwise) => {
                let done = self.out.label();
                for (condition, body) in branches {
                    let next = self.out.label();
                    self.scoped(|this| {
                        this.jump_unless(condition, next);
                        this.effects(body);
                    });
                    self.out.jump(done);
                    self.out.place(next);
                }
                self.effects(otherwise);
                self.out.place(done);
            }
            EffectKind::Each(query, body) => {
                let search = Search::writing(self.writes_in(body));
                self.each_turn(query, &search, &mut |this, _| this.effects(body));
            }
            EffectKind::While(condition, body) => self.while_loop(condition, body),
            EffectKind::State(state) => self.state(state, false),
            EffectKind::Match(table) => self.rows(table, &mut |this, body| this.effects(body)),
            EffectKind::Call(action, arguments) => self.action(*action, arguments),
            EffectKind::Remove { place, index } => self.remove(place, index, span),
            EffectKind::RemoveEnd { place, last, count } => {
                self.discard(place, count.as_ref(), span);
                self.remove_end(place, *last, count.as_ref(), span)
            }
            EffectKind::After(delay, timer, body) => {
                self.after(delay, timer.as_deref(), body, span)
            }
            EffectKind::Cancel(timer) => self.cancel(timer, span),
            EffectKind::Emit(event) => self.emit(event, span),
            EffectKind::Skip => self.leave(Control::Skip, span),
            EffectKind::Stop => self.leave(Control::Stop, span),
            EffectKind::Finish => self.leave(Control::Finish, span),
            EffectKind::Reject(message) => {
                self.fail_saying(Failure::Refused, Some(message), Vec::new(), span)
            }
        }
    }

    fn while_loop(&mut self, condition: &'s Expr, body: &'s [Effect]) {
        self.enter_loop(Rc::new(self.writes_in(body)));
        let (header, done) = (self.out.here(), self.out.label());
        self.scoped(|this| {
            this.jump_unless(condition, done);
            this.effects(body);
        });
        self.loop_back(header, condition.span);
        self.leave_loop();
        self.out.place(done);
    }

    fn action(&mut self, id: ActionId, arguments: &'s [Expr]) {
        let (script, done, mut bindings) = (self.script, self.out.label(), Vec::new());
        for (&parameter, argument) in script[id].parameters.iter().zip(arguments) {
            bindings.push(if script[parameter].kind == (VarKind::Parameter { written: true }) {
                let mut place = self.resolve(argument, Some(done));
                let at = self.locate(&place, Purpose::Read, None).at;
                let value = self.load(&at, &place.ty);
                self.check_declared(parameter, &value, &self.declared(argument), argument.span);
                place.shapes.push(script[parameter].shape.clone());
                Binding::Place(Rc::new(place))
            } else {
                Binding::Value(self.declared_value(parameter, argument))
            });
        }
        self.scoped(|this| {
            script[id]
                .parameters
                .iter()
                .zip(bindings)
                .for_each(|(&var, it)| this.scope.bind(var, it));
            let outer = this.circumstances.action.replace(id);
            this.effects(&script[id].body);
            this.circumstances.action = outer;
        });
        self.out.place(done);
    }
}
