//! Events and the names of `after` blocks.

use houserules::internals::check::tree::{Expr, Rule, Step, Timer, Trigger};
use houserules::internals::types::{Type, Value};

use super::{Outcome, Walker};

impl<'a> Walker<'a> {
    /// Offers each event to every `on` rule of the file and of the stages that are under way.
    pub(super) fn offer_events(&mut self) -> Outcome<()> {
        if self.events.is_empty() {
            return Ok(());
        }
        let steps = self.stages.iter().flat_map(|&steps| steps);
        let mut chains: Vec<&'a [Rule]> = steps
            .filter_map(|step| match step {
                Step::Rules(chain) if step.is_handler() => Some(&chain[..]),
                _ => None,
            })
            .collect();
        chains.sort_by_key(|chain| chain[0].id);
        while let Some(event) = self.events.pop_front() {
            self.burn(1)?;
            self.event = Some(event);
            let outcome = chains.iter().try_for_each(|chain| self.chain(chain));
            self.event = None;
            outcome?;
        }
        Ok(())
    }

    pub(super) fn hears(&mut self, trigger: &'a Trigger) -> Outcome<bool> {
        match self.event.clone() {
            Some((ty, event)) if ty == self.script[trigger.event].ty => {
                self.fits(&event, &trigger.pattern)
            }
            _ => Ok(false),
        }
    }

    /// Drops the block with this name, and gives the name.
    pub(super) fn cancel(&mut self, timer: &'a Timer) -> Outcome<(Type, Value)> {
        let key = (timer.key.ty.clone(), self.value(&timer.key)?);
        self.burn(self.scheduled.values().map(Vec::len).sum())?;
        self.scheduled.retain(|_, blocks| {
            blocks.retain(|block| block.key.as_ref() != Some(&key));
            !blocks.is_empty()
        });
        Ok(key)
    }

    pub(super) fn ticks_left(&mut self, key: &'a Expr) -> Outcome<Option<Value>> {
        let key = Some((key.ty.clone(), self.value(key)?));
        self.burn(self.scheduled.len())?;
        let block = self.scheduled.values().flatten().find(|block| block.key == key);
        Ok(block.zip(self.now).map(|(block, now)| Value::Int(block.due - now)))
    }
}
