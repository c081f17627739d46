//! Gathers the engine's events into entries.

use super::entry::{Change, Detail, Entry, Firing, NetChange, Stretch};
use super::words::Words;
use crate::engine::{Error, Event, Program, Runner, Tracer};
use crate::types::Value;

/// So many firings are shown one by one, on every engine, before time may be skipped.
const FIRINGS_BEFORE_SKIPPING: u64 = 5000;

/// One rule may write a million places; an entry is held in memory until it ends.
const MAX_DETAILS: usize = 10_000;

/// How much is recorded of the items that a rule fires for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Items {
    Whole,
    /// Enough for `Words::brief`, however large their state grows.
    Brief,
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
        };
        let outcome = run(&mut recorder);
        if outcome.is_err() && recorder.firing.is_some() {
            recorder.details.push(Detail::Failed);
        }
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
        if self.details.len() < MAX_DETAILS {
            self.details.push(detail);
        } else {
            self.omitted += 1;
        }
    }
}

impl Tracer for Recorder<'_> {
    fn event(&mut self, event: Event) {
        match event {
            Event::Fired { rule, tick, bindings, delayed, origin } => {
                self.end_entry();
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
                    self.words.differences(name, from, to, &mut |place, from, to| {
                        net.push(NetChange {
                            place,
                            from: Some(from),
                            to: Some(to),
                            clamped: false,
                        });
                    });
                }
                let stretch =
                    Stretch { first, last, skipped: true, repeats: None, firings, changes: net };
                (self.sink)(Entry::Stretch(stretch));
            }
            Event::Tried { .. } | Event::Missed { .. } => {}
        }
    }

    fn wants_state_of_items(&self) -> bool {
        self.items == Items::Whole
    }

    fn allows_skipping(&self) -> bool {
        self.firings >= FIRINGS_BEFORE_SKIPPING
    }
}
