//! Gathers the engine's events into entries.

use super::entry::{Change, Detail, Entry, Firing, NetChange, Stretch};
use super::words::Words;
use crate::engine::{Error, Event, Program, Runner, Shown, Tracer};
use crate::types::Value;

/// So many firings are shown one by one, on every engine, before time may be skipped.
const FIRINGS_BEFORE_SKIPPING: u64 = 5000;

/// One rule may write a million places; an entry is held in memory until it ends.
const MAX_DETAILS: usize = 10_000;

/// So many entries, details and parts of values take some hundred megabytes.
const MAX_PARTS: usize = 1_000_000;

/// How much is recorded of the items that a rule fires for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Items {
    Whole,
    /// Enough for `Words::brief`, however large their state grows.
    Brief,
    /// For a list of changes that is kept in memory. It has no items, every change of a firing, and
    /// whole states for a stretch, and it ends at about `MAX_PARTS`.
    Unwanted,
}

pub struct Recorder<'a> {
    items: Items,
    words: Words<'a>,
    sink: &'a mut dyn FnMut(Entry),
    firing: Option<Firing>,
    /// Of the open firing, or of the time between two.
    details: Vec<Detail>,
    omitted: u64,
    firings: u64,
    parts: usize,
}

impl Recorder<'_> {
    /// Runs a tracing runner whose inputs are set, and hands over each entry as it ends.
    pub fn run(
        program: &Program,
        runner: &mut Runner,
        seed: u64,
        items: Items,
        sink: &mut dyn FnMut(Entry),
    ) -> Result<Value, Error> {
        Self::record(program, items, sink, |tracer| runner.run_traced(seed, tracer))
    }

    /// The same for whatever `run` traces.
    pub fn record<T>(
        program: &Program,
        items: Items,
        sink: &mut dyn FnMut(Entry),
        run: impl FnOnce(&mut dyn Tracer) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let words = Words::new(program);
        let mut recorder = Recorder {
            items,
            words,
            sink,
            firing: None,
            details: Vec::new(),
            omitted: 0,
            firings: 0,
            parts: 0,
        };
        let outcome = run(&mut recorder);
        if outcome.is_err() && recorder.firing.is_some() {
            recorder.details.push(Detail::Failed);
        }
        recorder.omitted += u64::from(!recorder.wants_detail());
        recorder.end_entry();
        outcome
    }

    fn end_entry(&mut self) {
        let mut details = std::mem::take(&mut self.details);
        if self.omitted > 0 {
            details.push(Detail::Omitted(std::mem::take(&mut self.omitted)));
        }
        match self.firing.take() {
            Some(firing) => (self.sink)(Entry::Fired(Firing { details, ..firing })),
            None if details.is_empty() => {}
            None => (self.sink)(Entry::Between(details)),
        }
    }

    fn add(&mut self, detail: Detail) {
        match self.items {
            Items::Unwanted => {
                let sides = match &detail {
                    Detail::Changed(change) => [change.from.as_ref(), change.to.as_ref()],
                    Detail::Added { items, .. } | Detail::Removed { items, .. } => {
                        [Some(items), None]
                    }
                    _ => return,
                };
                self.count(sides);
            }
            _ if self.details.len() == MAX_DETAILS => return self.omitted += 1,
            _ => {}
        }
        self.details.push(detail);
    }

    fn count<const N: usize>(&mut self, values: [Option<&Shown>; N]) {
        if self.items == Items::Unwanted {
            self.parts +=
                values.iter().map(|it| it.map_or(1, |it| parts_of(&it.value))).sum::<usize>();
        }
    }
}

impl Tracer for Recorder<'_> {
    fn event(&mut self, event: Event) {
        match event {
            _ if !self.wants_detail() => {}
            Event::Fired { rule, tick, bindings, delayed, origin } => {
                self.end_entry();
                self.count([origin.as_ref().map(|origin| &origin.event)]);
                self.firings += 1;
                self.firing =
                    Some(Firing { rule, tick, bindings, delayed, origin, details: Vec::new() });
            }
            Event::Ended => self.end_entry(),
            Event::Changed { place, from, to, unclamped, action, .. } => {
                self.add(Detail::Changed(Change { place, from, to, unclamped, action }));
            }
            Event::Added { place, items, action, .. } => {
                self.add(Detail::Added { place, items, action })
            }
            Event::Removed { place, items, action, .. } => {
                self.add(Detail::Removed { place, items, action })
            }
            Event::Emitted(event) => self.add(Detail::Emitted(event)),
            Event::Timer(change) => self.add(Detail::Timer(change)),
            Event::Declared { var, value } => self.add(Detail::Declared { var, value }),
            Event::Row { row, subjects } => self.add(Detail::Row { row, subjects }),
            Event::Drew { span, value } => self.add(Detail::Drew { span, value }),
            Event::Control(control) => self.add(Detail::Control(control)),
            Event::Skipped { first, last, mut firings, changes } => {
                firings.retain(|(_, count)| *count > 0);
                if firings.is_empty() {
                    return;
                }
                self.end_entry();
                let mut net = Vec::new();
                for (var, from, to) in changes {
                    let name = self.words.script[var].name.clone();
                    self.count([Some(&from), Some(&to)]);
                    let mut add = |place, from, to| {
                        net.push(NetChange {
                            place,
                            from: Some(from),
                            to: Some(to),
                            clamped: false,
                        })
                    };
                    match self.items {
                        Items::Unwanted => add(name, from, to),
                        _ => self.words.differences(name, from, to, &mut add),
                    }
                }
                let stretch =
                    Stretch { first, last, skipped: true, repeats: None, firings, changes: net };
                (self.sink)(Entry::Stretch(stretch));
            }
            Event::Tried { .. } | Event::Missed { .. } => {}
        }
    }

    fn wants_detail(&self) -> bool {
        self.parts < MAX_PARTS
    }

    fn wants_state_of_items(&self) -> bool {
        self.items == Items::Whole
    }

    fn allows_skipping(&self) -> bool {
        self.items == Items::Unwanted || self.firings >= FIRINGS_BEFORE_SKIPPING
    }
}

fn parts_of(value: &Value) -> usize {
    use Value::{List, Map, Record, Set, Text, Variant};
    1 + match value {
        Text(text) => text.len() / size_of::<Value>(),
        List(items) | Set(items) | Record(items) | Variant(_, items) => {
            items.iter().map(parts_of).sum()
        }
        Map(entries) => entries.iter().map(|(key, value)| parts_of(key) + parts_of(value)).sum(),
        _ => 0,
    }
}
