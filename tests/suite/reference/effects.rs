//! Effects, `after` blocks and invariants.

use houserules::internals::check::tree::{
    Clause, Effect, EffectKind, Expr, ExprKind, Node, Over, Script, Step, Timer, VarId, VarKind,
};
use houserules::internals::types::{Type, Value};

use super::{Halt, Outcome, Slot, Walker, builtins};

pub struct Scheduled<'a> {
    pub key: Option<(Type, Value)>,
    pub due: i64,
    body: &'a [Effect],
    names: Vec<(VarId, Slot)>,
    defaults: Vec<(VarId, Value)>,
}

impl<'a> Walker<'a> {
    /// Runs a rule's body or an `after` block, then the invariants, and then the events.
    pub(super) fn fire(&mut self, body: &'a [Effect]) -> Outcome<()> {
        let outcome = self.effects(body);
        if self.checks && matches!(outcome, Ok(()) | Err(Halt::Skip | Halt::Stop | Halt::Finish)) {
            for claim in self.invariants {
                if self.can_read(&claim.condition) {
                    self.claim(claim, Halt::Broken)?;
                }
            }
        }
        if self.event.is_none()
            && matches!(outcome, Ok(()) | Err(Halt::Skip | Halt::Stop | Halt::Finish))
        {
            self.offer_events()?;
        }
        outcome
    }

    fn can_read(&self, expr: &Expr) -> bool {
        let mut can = true;
        Node::Expr(expr).walk(&mut |node| {
            let Node::Expr(expr) = node else { return };
            can &= match &expr.kind {
                ExprKind::Var(var) if self.lasting.contains(var) => {
                    !matches!(self.slots[var.0 as usize], Slot::Unset)
                }
                ExprKind::Call(function, _) => self.can_read(&self.script[*function].body),
                ExprKind::Now => self.now.is_some(),
                _ => true,
            };
        });
        can
    }

    pub(super) fn effects(&mut self, effects: &'a [Effect]) -> Outcome<()> {
        self.burn(1)?;
        effects.iter().try_for_each(|effect| self.effect(effect))
    }

    fn effect(&mut self, effect: &'a Effect) -> Outcome<()> {
        match &effect.kind {
            EffectKind::Write { place: target, operator, value } => {
                let Some(place) = self.place(target)? else { return Ok(()) };
                let mut value = self.value(value)?;
                if let Some(operator) = operator {
                    let old = self.read(&place).ok_or(Halt::Failed)?;
                    value = builtins::widen(builtins::operate(old, *operator, value)?, &target.ty);
                }
                self.write(&place, value)
            }
            EffectKind::Remove { place, index } => {
                let Some(place) = self.place(place)? else { return Ok(()) };
                let index = self.value(index)?;
                let mut collection = self.read(&place).ok_or(Halt::Failed)?;
                let at = builtins::position(&collection, &index).ok_or(Halt::Failed)?;
                match &mut collection {
                    Value::Map(entries) => drop(entries.remove(at)),
                    Value::List(items) => drop(items.remove(at)),
                    other => panic!("cannot remove from {other:?}"),
                }
                self.write(&place, collection)
            }
            EffectKind::RemoveEnd { place, last, count } => {
                let Some(place) = self.place(place)? else { return Ok(()) };
                let count = count.as_ref().map_or(Ok(1), |count| self.int(count))?;
                let count = usize::try_from(count).map_err(|_| Halt::Failed)?;
                let mut collection = self.read(&place).ok_or(Halt::Failed)?;
                if let Value::List(items) | Value::Set(items) = &mut collection {
                    let kept = items.len().checked_sub(count).ok_or(Halt::Failed)?;
                    items.drain(if *last { kept..items.len() } else { 0..count });
                }
                self.write(&place, collection)
            }
            EffectKind::Let(var, value) => self.define(*var, value),
            EffectKind::If(branches, otherwise) => {
                for (condition, body) in branches {
                    if self.holds(condition)? {
                        return self.effects(body);
                    }
                }
                self.effects(otherwise)
            }
            EffectKind::Each(query, body) => {
                self.each(query, &mut |it| it.effects(body).map(|()| true))
            }
            EffectKind::While(condition, body) => {
                while self.holds(condition)? {
                    self.effects(body)?;
                }
                Ok(())
            }
            EffectKind::State(state) => self.declare_state(state),
            EffectKind::Match(table) => self.winner(table).and_then(|body| self.effects(body)),
            EffectKind::Call(action, arguments) => {
                let action = &self.script[*action];
                for (&parameter, argument) in action.parameters.iter().zip(arguments) {
                    if is_written(self.script, parameter) {
                        let Some(place) = self.place(argument)? else { return Ok(()) };
                        self.bind(parameter, self.read(&place).ok_or(Halt::Failed)?)?;
                        self.slots[parameter.0 as usize] = Slot::Alias(place);
                    } else {
                        self.define(parameter, argument)?;
                    }
                }
                self.effects(&action.body)
            }
            EffectKind::After(delay, timer, body) => self.schedule(delay, timer.as_deref(), body),
            EffectKind::Cancel(timer) => self.cancel(timer).map(drop),
            EffectKind::Emit(event) => {
                let value = self.value(event)?;
                self.events.push_back((event.ty.clone(), value));
                Ok(())
            }
            EffectKind::Skip => Err(Halt::Skip),
            EffectKind::Stop => Err(Halt::Stop),
            EffectKind::Finish => Err(Halt::Finish),
            EffectKind::Reject(reason) => self.value(reason).and(Err(Halt::Refused)),
        }
    }

    fn schedule(
        &mut self,
        delay: &'a Expr,
        timer: Option<&'a Timer>,
        body: &'a [Effect],
    ) -> Outcome<()> {
        let delay = self.int(delay)?;
        let due = self.now.and_then(|now| now.checked_add(delay)).ok_or(Halt::Undecided)?;
        if delay < 0 {
            return Err(Halt::Failed);
        }
        let key = timer.map(|timer| self.cancel(timer)).transpose()?;
        let mut named = Vec::new();
        for effect in body {
            Node::Effect(effect).walk(&mut |node| {
                if let Node::Expr(Expr {
                    kind: ExprKind::Var(var) | ExprKind::Neighbour(var, _),
                    ..
                }) = node
                {
                    named.push(*var);
                }
            });
        }
        named.retain(|var| !self.lasting.contains(var));
        let default = |var: &VarId| Some((*var, self.defaults.get(var)?.clone()));
        let defaults = named.iter().filter_map(default).collect();
        let names = named.into_iter().map(|var| match &self.slots[var.0 as usize] {
            Slot::Alias(place) if !writes_through(self.script, var, body) => {
                (var, self.copy_of(place))
            }
            slot => (var, slot.clone()),
        });
        let scheduled = Scheduled { key, due, body, names: names.collect(), defaults };
        self.scheduled.entry((due, delay == 0)).or_default().push(scheduled);
        Ok(())
    }

    /// Runs what is due at the start of a tick, or at its end.
    pub(super) fn run_scheduled(
        &mut self,
        moment: (i64, bool),
        timeline: &'a [Step],
    ) -> Outcome<()> {
        while let Some(blocks) = self.scheduled.get_mut(&moment).filter(|it| !it.is_empty()) {
            let Scheduled { body, names, defaults, .. } = blocks.remove(0);
            self.defaults.extend(defaults);
            for (var, slot) in names {
                self.slots[var.0 as usize] = slot;
            }
            self.stages.push(timeline);
            let outcome = self.fire(body);
            self.stages.pop();
            outcome?;
        }
        self.scheduled.remove(&moment);
        Ok(())
    }
}

fn is_written(script: &Script, parameter: VarId) -> bool {
    script[parameter].kind == VarKind::Parameter { written: true }
}

fn starts_at(place: &Expr, name: VarId) -> bool {
    match &place.kind {
        ExprKind::Var(var) | ExprKind::Neighbour(var, _) => *var == name,
        ExprKind::Field(inner, _) | ExprKind::Index(inner, _) | ExprKind::Present(inner) => {
            starts_at(inner, name)
        }
        _ => false,
    }
}

fn writes_through(script: &Script, name: VarId, body: &[Effect]) -> bool {
    let mut writes = false;
    let mut look = |node| {
        let Node::Effect(effect) = node else { return };
        writes |= match &effect.kind {
            EffectKind::Write { place, .. }
            | EffectKind::Remove { place, .. }
            | EffectKind::RemoveEnd { place, .. } => starts_at(place, name),
            EffectKind::Call(action, arguments) => {
                (script[*action].parameters.iter().zip(arguments)).any(|(parameter, argument)| {
                    is_written(script, *parameter) && starts_at(argument, name)
                })
            }
            EffectKind::Each(query, _) => query.clauses.iter().any(|clause| {
                matches!(clause, Clause::Source(source)
                    if matches!(&source.over, Over::Collection(over) if starts_at(over, name))
                        && writes_through(script, source.item, std::slice::from_ref(effect)))
            }),
            _ => false,
        };
    };
    body.iter().for_each(|effect| Node::Effect(effect).walk(&mut look));
    writes
}
