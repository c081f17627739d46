//! Turns what traced code says, in registers, into events with values.

use super::compiled::Compiled;
use super::{Bindings, Event, Shown, Tracer};
use crate::ir::{Context, Control, PlaceName, PlacePart, Trace, Typed, Whereabouts};
use crate::runtime::Fault;
use crate::source::Span;
use crate::types::{Type, Types, Value};
use crate::vm::Machine;

/// Inputs are read before a tracer is at hand. So many of their events are kept for it.
const MAX_WAITING: usize = 1_000;

#[derive(Default)]
pub struct Recorder {
    before: Option<Shown>,
    unclamped: Option<Shown>,
    evidence: Vec<(Span, Shown)>,
    waiting: Vec<Event>,
}

/// An index or key as it stands between the brackets of a place's name.
pub fn key_text(types: &Types, key: &Value, ty: &Type) -> String {
    match (key, ty.present()) {
        (Value::Variant(ordinal, fields), Type::Enum(id)) if fields.is_empty() => {
            types[*id].variants[*ordinal].name.clone()
        }
        _ => types.to_json(key, ty),
    }
}

/// Reads values out of a machine that has stopped.
pub struct Inspector<'a> {
    pub compiled: &'a Compiled,
    pub machine: &'a mut Machine,
}

impl Inspector<'_> {
    pub fn shown(&mut self, typed: &Typed) -> Result<Shown, Fault> {
        let Machine { frame, heap, .. } = self.machine;
        let value =
            heap.export(&frame[typed.words.range()], &typed.ty, &self.compiled.script.types)?;
        Ok(Shown { value, ty: typed.ty.clone() })
    }

    pub fn tick(&self, context: &Context) -> Option<i64> {
        context.tick.map(|now| self.machine.frame[now as usize])
    }

    pub fn witnessed(&mut self, at: Whereabouts, ty: &Type) -> Result<Shown, Fault> {
        let Machine { frame, heap, .. } = self.machine;
        let words = match at {
            Whereabouts::Registers(words) => frame[words.range()].to_vec(),
            Whereabouts::Item { list, index } => {
                let width = heap.layouts.width(heap.layouts.of(ty));
                heap.items(frame[list as usize], width)[frame[index as usize] as usize * width..]
                    [..width]
                    .to_vec()
            }
        };
        Ok(Shown { value: heap.export(&words, ty, &self.compiled.script.types)?, ty: ty.clone() })
    }

    fn bindings(&mut self, context: &Context) -> Result<Bindings, Fault> {
        let script = &*self.compiled.script;
        context
            .items
            .iter()
            .map(|witness| Ok((witness.var, self.witnessed(witness.at, &script[witness.var].ty)?)))
            .collect()
    }

    fn place(&mut self, place: &PlaceName) -> Result<String, Fault> {
        let mut name = self.compiled.script[place.root].name.clone();
        for part in &place.parts {
            name += &match part {
                PlacePart::Field(field) => format!(".{field}"),
                PlacePart::Key(key) => {
                    let key = self.shown(key)?;
                    format!("[{}]", key_text(&self.compiled.script.types, &key.value, &key.ty))
                }
            };
        }
        Ok(name)
    }
}

impl Recorder {
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    pub fn record(
        &mut self,
        compiled: &Compiled,
        machine: &mut Machine,
        trace: &Trace,
        tracer: Option<&mut (dyn Tracer + '_)>,
    ) -> Result<(), Fault> {
        let is_wanted = match &tracer {
            Some(tracer) => tracer.wants_detail(),
            None => matches!(trace, Trace::Row(..)) && self.waiting.len() < MAX_WAITING,
        };
        if is_wanted && let Some(event) = self.event(&mut Inspector { compiled, machine }, trace)? {
            self.waiting.push(event);
        }
        if let Some(tracer) = tracer {
            self.waiting.drain(..).for_each(|event| tracer.event(event));
        }
        Ok(())
    }

    fn event(&mut self, run: &mut Inspector<'_>, trace: &Trace) -> Result<Option<Event>, Fault> {
        Ok(Some(match trace {
            Trace::Before(value) => {
                self.before = Some(run.shown(value)?);
                return Ok(None);
            }
            Trace::Unclamped(value) => {
                self.unclamped = Some(run.shown(value)?);
                return Ok(None);
            }
            Trace::Evidence(operand) => {
                self.evidence.push((operand.span, run.shown(&operand.value)?));
                return Ok(None);
            }
            Trace::Fired { context, delayed } => {
                let Some(rule) = context.rule else { return Ok(None) };
                Event::Fired {
                    rule,
                    tick: run.tick(context),
                    bindings: run.bindings(context)?,
                    delayed: *delayed,
                }
            }
            Trace::Ended => Event::Ended,
            Trace::Declared(var, value) => Event::Declared { var: *var, value: run.shown(value)? },
            Trace::Changed { place, to } => {
                let to = to.as_ref().map(|to| run.shown(to)).transpose()?;
                let unclamped =
                    self.unclamped.take().filter(|unclamped| Some(unclamped) != to.as_ref());
                Event::Changed {
                    root: place.root,
                    place: run.place(place)?,
                    from: self.before.take(),
                    to,
                    unclamped,
                }
            }
            Trace::Added { place, items } => Event::Added {
                root: place.root,
                place: run.place(place)?,
                items: run.shown(items)?,
            },
            Trace::Removed { place, items } => Event::Removed {
                root: place.root,
                place: run.place(place)?,
                items: run.shown(items)?,
            },
            Trace::Row(row, subjects) => Event::Row {
                row: *row,
                subjects: subjects
                    .iter()
                    .map(|subject| run.shown(subject))
                    .collect::<Result<_, _>>()?,
            },
            Trace::Drew(span, value) => Event::Drew { span: *span, value: run.shown(value)? },
            Trace::Control(control) => Event::Control(match *control {
                Control::Skip => Control::Skip,
                Control::Stop => Control::Stop,
                Control::Finish => Control::Finish,
                Control::Scheduled { due } => {
                    Control::Scheduled { due: run.machine.frame[due as usize] }
                }
            }),
            Trace::Tried(context) => {
                Event::Tried { tick: run.tick(context), bindings: run.bindings(context)? }
            }
            Trace::Missed { reason, span, context } => {
                let values = std::mem::take(&mut self.evidence);
                Event::Missed {
                    reason: *reason,
                    span: *span,
                    values,
                    bindings: run.bindings(context)?,
                }
            }
        }))
    }
}
