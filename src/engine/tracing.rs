//! Turns what traced code says, in registers, into events with values.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::compiled::Compiled;
use super::{Bindings, Event, Origin, Shown, TimerChange, Tracer};
use crate::check::tree::{RuleId, VarId, VarKind};
use crate::ir::{Reg, Site};
use crate::runtime::{Call, Cell, Fault, HEADER, Operation, Word};
use crate::source::Span;
use crate::ssa::{Control, Key, PlaceName, PlacePart, Trace, Typed, Witness};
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
    /// What the tracer last said to `wants_state_of_items`.
    with_state: bool,
    /// The firing at hand, and those that emitted the event on offer and the ones that wait.
    firing: Option<Emitter>,
    offered: Option<Emitter>,
    /// One that was emitted before the trace began has none.
    queued: VecDeque<Option<Emitter>>,
}

#[derive(Clone, Copy)]
struct Emitter {
    rule: RuleId,
    /// How many firings came before it.
    number: usize,
    depth: usize,
}

/// An index or key as it stands between the brackets of a place's name.
pub fn key_text(types: &Types, key: &Value, ty: &Type) -> String {
    match (key, ty.present()) {
        (Value::Variant(ordinal, fields), Type::Enum(id)) if fields.is_empty() => {
            types[*id].variants[*ordinal].name.clone()
        }
        (Value::Record(values), tuple) if let Some(items) = tuple.tuple_items() => {
            let items = values.iter().zip(items).map(|(value, ty)| key_text(types, value, ty));
            format!("({})", items.collect::<Vec<_>>().join(", "))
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
    pub fn word(&self, regs: &[Reg], at: u32) -> Word {
        self.machine.frame[regs[at as usize] as usize]
    }

    pub fn words(&self, regs: &[Reg]) -> Vec<Word> {
        regs.iter().map(|&reg| self.machine.frame[reg as usize]).collect()
    }

    #[inline]
    pub fn export(&mut self, words: &[Word], ty: &Type) -> Result<Shown, Fault> {
        let value = self.machine.heap.export(words, ty, &self.compiled.script.types)?;
        Ok(Shown { value, ty: ty.clone() })
    }

    /// A value whose words are among these registers.
    #[inline]
    pub fn shown(&mut self, regs: &[Reg], typed: &Typed) -> Result<Shown, Fault> {
        let words = regs[typed.words.range()].iter().map(|&reg| self.machine.frame[reg as usize]);
        self.export(&SmallVec::<[Word; 8]>::from_iter(words), &typed.ty)
    }

    pub fn tick(&self, site: &Site) -> Option<i64> {
        site.context.tick.map(|now| self.word(&site.witnessed, now))
    }

    /// There is none for a name whose item has been removed.
    pub fn witnessed(
        &mut self,
        site: &Site,
        witness: &Witness,
        with_state: bool,
    ) -> Option<Result<Shown, Fault>> {
        let (words, ty) = (self.words(&site.witnessed), &self.compiled.script[witness.var].ty);
        let (mut value, heap) = (words[witness.root.range()].to_vec(), &mut self.machine.heap);
        for descent in &witness.path {
            let collection = value[0];
            let whole = match descent.key {
                Key::Index { word, stride } => {
                    let index = usize::try_from(words[word as usize])
                        .ok()
                        .filter(|&it| it < heap.len(collection))?;
                    &heap.words[collection as usize + HEADER + index * stride as usize..]
                        [..stride as usize]
                }
                Key::Mapped { key, map, default } => {
                    let (Cell::Map(_, item), mut position) = (map, [0]) else { return None };
                    let arguments = [&[collection], &words[key.range()]].concat();
                    if let Err(fault) = heap.call(
                        &Call::new(Operation::Find(map), &heap.layouts),
                        &arguments,
                        &mut position,
                    ) {
                        return Some(Err(fault));
                    }
                    match position {
                        [0] => &words[default?.range()],
                        [at] => {
                            &heap.words[(collection + at) as usize + key.width as usize..]
                                [..heap.layouts.width(item)]
                        }
                    }
                }
            };
            value = whole[descent.offset as usize..].to_vec();
        }
        value.truncate(heap.layouts.width(heap.layouts.of(ty)));
        if !with_state {
            self.empty_state(&mut value, ty, false);
        }
        Some(self.export(&value, ty))
    }

    fn empty_state(&self, mut words: &mut [Word], ty: &Type, is_state: bool) {
        let layouts = &self.machine.heap.layouts;
        if is_state {
            let cells = words.iter_mut().zip(layouts.cells(layouts.of(ty)));
            cells.filter(|(_, cell)| cell.is_handle()).for_each(|(word, _)| *word = 0);
        } else if let Type::Record(id) = ty {
            for field in &self.compiled.script.types[*id].fields {
                let ty = field.shape.ty();
                self.empty_state(words, &ty, field.is_state);
                words = &mut words[layouts.width(layouts.of(&ty))..];
            }
        }
    }

    fn bindings(&mut self, site: &Site, with_state: bool) -> Result<Bindings, Fault> {
        let bound = |witness: &Witness| {
            Some(self.witnessed(site, witness, with_state)?.map(|value| (witness.var, value)))
        };
        site.context.items.iter().filter_map(bound).collect()
    }

    fn place(&mut self, shown: &[Reg], place: &PlaceName) -> Result<String, Fault> {
        let mut name = self.compiled.script[place.root].name.clone();
        for part in &place.parts {
            name += &match part {
                PlacePart::Field(field) => format!(".{field}"),
                PlacePart::Key(key) => {
                    let key = self.shown(shown, key)?;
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
        shown: &[Reg],
        tracer: Option<&mut (dyn Tracer + '_)>,
    ) -> Result<(), Fault> {
        self.with_state = tracer.as_ref().is_some_and(|tracer| tracer.wants_state_of_items());
        let is_wanted = match &tracer {
            Some(tracer) => tracer.wants_detail(),
            None => matches!(trace, Trace::Row(..)) && self.waiting.len() < MAX_WAITING,
        };
        if is_wanted
            && let Some(event) = self.event(&mut Inspector { compiled, machine }, trace, shown)?
        {
            self.waiting.push(event);
        }
        if let Some(tracer) = tracer {
            self.waiting.drain(..).for_each(|event| tracer.event(event));
        }
        Ok(())
    }

    /// Gives what set the firing off, if it is for an event.
    fn start_firing(&mut self, rule: RuleId, event: Option<Shown>) -> Option<Origin> {
        let number = self.firing.map_or(0, |last| last.number + 1);
        let origin = event.zip(self.offered).map(|(event, by)| Origin {
            event,
            rule: by.rule,
            firings_ago: number - by.number,
            depth: by.depth + 1,
        });
        let depth = origin.as_ref().map_or(0, |origin| origin.depth);
        self.firing = Some(Emitter { rule, number, depth });
        origin
    }

    fn event(
        &mut self,
        run: &mut Inspector<'_>,
        trace: &Trace,
        shown: &[Reg],
    ) -> Result<Option<Event>, Fault> {
        let site =
            run.compiled.executable.code().site(run.machine.pc).expect("an event has a site");
        Ok(Some(match trace {
            Trace::Before(value) => {
                self.before = Some(run.shown(shown, value)?);
                return Ok(None);
            }
            Trace::Unclamped(value) => {
                self.unclamped = Some(run.shown(shown, value)?);
                return Ok(None);
            }
            Trace::Evidence(operand) => {
                self.evidence.push((operand.span, run.shown(shown, &operand.value)?));
                return Ok(None);
            }
            Trace::Fired { delayed } => {
                let Some(rule) = site.context.rule else { return Ok(None) };
                let mut bindings = run.bindings(site, self.with_state)?;
                let is_event =
                    |it: &mut (VarId, _)| run.compiled.script[it.0].kind == VarKind::Event;
                let event = bindings.extract_if(.., is_event).next().map(|(_, event)| event);
                let origin = self.start_firing(rule, event);
                Event::Fired { rule, tick: run.tick(site), bindings, delayed: *delayed, origin }
            }
            Trace::Emitted { event, is_queued } => {
                self.queued.extend(is_queued.then_some(self.firing));
                Event::Emitted(run.shown(shown, event)?)
            }
            Trace::Offered => {
                self.offered = self.queued.pop_front().flatten();
                return Ok(None);
            }
            Trace::Waiting(count) => {
                let unseen = self.queued.len()..run.word(shown, *count) as usize;
                unseen.for_each(|_| self.queued.push_front(None));
                return Ok(None);
            }
            Trace::Kept(_) => return Ok(None),
            Trace::Timer { key, ticks_left } => {
                let [from, to] = ticks_left.map(|word| {
                    let left = Some(run.word(shown, word)).filter(|&left| left >= 0)?;
                    Some(run.tick(site)?.saturating_add(left))
                });
                Event::Timer(TimerChange { key: run.shown(shown, key)?, from, to })
            }
            Trace::Ended => Event::Ended,
            Trace::Declared(var, value) => {
                Event::Declared { var: *var, value: run.shown(shown, value)? }
            }
            Trace::Changed { place, to } => {
                let to = to.as_ref().map(|to| run.shown(shown, to)).transpose()?;
                let unclamped =
                    self.unclamped.take().filter(|unclamped| Some(unclamped) != to.as_ref());
                Event::Changed {
                    root: place.root,
                    place: run.place(shown, place)?,
                    from: self.before.take(),
                    to,
                    unclamped,
                    action: site.context.action,
                }
            }
            Trace::Added { place, items } => Event::Added {
                root: place.root,
                place: run.place(shown, place)?,
                items: run.shown(shown, items)?,
                action: site.context.action,
            },
            Trace::Removed { place, items } => Event::Removed {
                root: place.root,
                place: run.place(shown, place)?,
                items: run.shown(shown, items)?,
                action: site.context.action,
            },
            Trace::Row(row, subjects) => Event::Row {
                row: *row,
                subjects: subjects
                    .iter()
                    .map(|subject| run.shown(shown, subject))
                    .collect::<Result<_, _>>()?,
            },
            Trace::Drew(span, value) => {
                Event::Drew { span: *span, value: run.shown(shown, value)? }
            }
            Trace::Control(control) => Event::Control(match *control {
                Control::Skip => Control::Skip,
                Control::Stop => Control::Stop,
                Control::Finish => Control::Finish,
                Control::Scheduled { due } => Control::Scheduled { due: run.word(shown, due) },
            }),
            Trace::Tried => Event::Tried {
                tick: run.tick(site),
                bindings: run.bindings(site, self.with_state)?,
            },
            Trace::Missed { reason, span } => {
                let values = std::mem::take(&mut self.evidence);
                Event::Missed {
                    reason: *reason,
                    span: *span,
                    values,
                    bindings: run.bindings(site, self.with_state)?,
                }
            }
        }))
    }
}
