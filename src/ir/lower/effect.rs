//! Effects, by kind, and actions, which are written out where they are called.

use std::rc::Rc;

use super::place::Purpose;
use super::query::Search;
use super::scope::Binding;
use super::{Lowerer, with_stack};
use crate::check::tree::{ActionId, Effect, EffectKind, Expr, Node, VarId, VarKind};
use crate::ir::{Control, Failure};
use crate::plan::{Vars, root_of};

impl<'s> Lowerer<'s> {
    pub(super) fn effects(&mut self, effects: &'s [Effect]) {
        self.scoped(|this| {
            for (at, effect) in effects.iter().enumerate() {
                with_stack(|| this.effect(effect, &effects[at + 1..]));
            }
        });
    }

    pub(super) fn writes_in(&self, effects: &[Effect]) -> Vars {
        self.writes(effects.iter().map(Node::Effect))
    }

    fn effect(&mut self, effect: &'s Effect, later: &[Effect]) {
        let span = effect.span;
        match &effect.kind {
            EffectKind::Write { place, operator, value } => {
                self.write(place, *operator, value, span)
            }
            EffectKind::Let(var, expr) => {
                let value = self.declared_value(*var, expr);
                let value = self.value_for(expr, value, |this| this.writes_in(later));
                self.names.bind(*var, Binding::Value(value));
            }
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
            EffectKind::Match(table) => self.rows(table, &mut |this, body| this.effects(body)),
            EffectKind::Call(action, arguments) => self.perform(*action, arguments),
            EffectKind::Remove { place, index } => self.remove(place, index, span),
            EffectKind::RemoveEnd { place, last, count } => {
                self.remove_end(place, *last, count.as_ref(), span)
            }
            EffectKind::After(delay, body) => self.after(delay, body, span),
            EffectKind::Skip => self.leave(Control::Skip, span),
            EffectKind::Stop => self.leave(Control::Stop, span),
            EffectKind::Finish => self.leave(Control::Finish, span),
            EffectKind::Reject(message) => {
                self.fail_saying(Failure::Refused, Some(message), Vec::new(), span)
            }
        }
    }

    fn perform(&mut self, id: ActionId, arguments: &'s [Expr]) {
        let (script, done) = (self.script, self.out.label());
        let pairs = || script[id].parameters.iter().copied().zip(arguments);
        let is_written =
            |parameter: VarId| script[parameter].kind == VarKind::Parameter { written: true };
        let writes = |this: &Self| {
            let places = pairs().filter(|(parameter, _)| is_written(*parameter));
            let mut writes = this.writes_in(&script[id].body);
            writes.extend(
                places
                    .filter_map(|(_, place)| root_of(place))
                    .flat_map(|root| this.facts.lineage(root)),
            );
            this.with_roots(writes)
        };
        let mut bindings = Vec::new();
        for (parameter, argument) in pairs() {
            bindings.push(if is_written(parameter) {
                let mut place = self.resolve_to_keep(argument, Some(done));
                let at = self.locate(&place, Purpose::Read, None);
                let value = self.load(at, &place.ty);
                self.check_declared(parameter, value, argument.span);
                place.shapes.push(script[parameter].shape.clone());
                Binding::Place(Rc::new(place))
            } else {
                let value = self.declared_value(parameter, argument);
                Binding::Value(self.value_for(argument, value, writes))
            });
        }
        self.scoped(|this| {
            pairs()
                .zip(bindings)
                .for_each(|((parameter, _), binding)| this.names.bind(parameter, binding));
            this.effects(&script[id].body);
        });
        self.out.place(done);
    }
}
