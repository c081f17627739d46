//! Entries as the steps of `explain --json`.

use super::entry::{Detail, Entry, Firing, Stretch};
use super::words::Words;
use crate::analysis::json::{Object, array, safe, string};
use crate::engine::{Control, Error, Program, Shown, TimerChange};
use crate::types::Value;

/// Writes one step for each firing or stretch. What lies between two goes under `before`.
pub struct JsonSteps<'a> {
    program: &'a Program,
    words: Words<'a>,
    between: Option<Object>,
    /// How many steps it has written.
    count: usize,
}

impl<'a> JsonSteps<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self { program, words: Words::new(program), between: None, count: 0 }
    }

    pub fn step(&mut self, entry: &Entry) -> Option<Object> {
        let step = match entry {
            Entry::Between(details) => {
                self.between = Some(self.circumstances(Object::new(), details));
                return None;
            }
            Entry::Fired(firing) => self.firing(firing),
            Entry::Stretch(stretch) => self.stretch(stretch),
        };
        self.count += 1;
        Some(step.maybe("before", self.between.take()))
    }

    /// The `result` or `error`, and what came `after` the last step.
    pub fn ending(self, outcome: &Result<Value, Error>) -> Object {
        let ending = match outcome {
            Ok(value) => {
                let json = self.words.script.types.to_json(value, self.program.result_type());
                Object::new().raw("result", safe(json))
            }
            Err(error) => Object::new().raw("error", error_json(error)),
        };
        ending.maybe("after", self.between)
    }

    fn firing(&self, firing: &Firing) -> Object {
        let (words, rule) = (self.words, &self.words.script[firing.rule]);
        let named = firing.bindings.iter().map(|(var, value)| (&*words.script[*var].name, value));
        let change = |detail: &Detail| match detail {
            Detail::Changed(change) => Some(
                self.change(&change.place, &change.from, &change.to)
                    .maybe("unclamped", change.unclamped.as_ref().map(|it| words.json(it))),
            ),
            Detail::Added { place, items, .. } => {
                Some(self.change(place, &None, &None).raw("added", words.json(items)))
            }
            Detail::Removed { place, items, .. } => {
                Some(self.change(place, &None, &None).raw("removed", words.json(items)))
            }
            _ => None,
        };
        let changes = firing.details.iter().filter_map(|detail| {
            let action = detail.action().map(|id| string(&words.script[id].name));
            Some(change(detail)?.maybe("action", action))
        });
        let origin = firing.origin.as_ref().map(|origin| {
            Object::new()
                .raw("event", words.json(&origin.event))
                .text("rule", &words.script[origin.rule].name)
                .maybe("step", self.count.checked_sub(origin.firings_ago))
                .raw("depth", origin.depth)
        });
        let step = Object::new()
            .text("rule", &rule.name)
            .raw("line", words.line(rule.span))
            .maybe("file", words.other_file(rule.span).map(string))
            .maybe("tick", firing.tick)
            .maybe("bindings", values(words, named))
            .maybe("delayed", firing.delayed.then_some(true))
            .maybe("cause", origin)
            .raw("changes", array(changes));
        self.circumstances(step, &firing.details)
    }

    fn change(&self, place: &str, from: &Option<Shown>, to: &Option<Shown>) -> Object {
        let json = |end: &Option<Shown>| end.as_ref().map(|it| self.words.json(it));
        Object::new().text("place", place).nullable("from", json(from)).nullable("to", json(to))
    }

    fn stretch(&self, stretch: &Stretch) -> Object {
        let script = self.words.script;
        let firings = (stretch.firings.iter())
            .fold(Object::new(), |all, (rule, count)| all.raw(&script[*rule].name, count));
        let changes = stretch.changes.iter().map(|net| self.change(&net.place, &net.from, &net.to));
        let rule = stretch.firings.first().map(|(rule, _)| &script[*rule]);
        Object::new()
            .nullable("rule", rule.map(|rule| string(&rule.name)))
            .maybe("line", rule.map(|rule| self.words.line(rule.span)))
            .maybe("file", rule.and_then(|rule| self.words.other_file(rule.span)).map(string))
            .raw("tick", stretch.first)
            .raw("last_tick", stretch.last)
            .raw("firings", firings)
            .raw("changes", array(changes))
    }

    /// Adds everything but the changes.
    fn circumstances(&self, object: Object, details: &[Detail]) -> Object {
        let words = self.words;
        let (mut declared, mut rows, mut draws) = (Vec::new(), Vec::new(), Vec::new());
        let (mut scheduled, mut control, mut omitted) = (Vec::new(), None, None);
        let (mut emitted, mut timers) = (Vec::new(), Vec::new());
        for detail in details {
            match detail {
                Detail::Declared { var, value } => {
                    declared.push((&*words.script[*var].name, value))
                }
                Detail::Row { row, subjects } => rows.push(
                    Object::new()
                        .text("table", words.table(*row))
                        .raw("row", words.script[*row].position + 1)
                        .text("pattern", &words.code(words.script[*row].span))
                        .raw("arguments", array(subjects.iter().map(|it| words.json(it)))),
                ),
                Detail::Drew { span, value } => draws.push(
                    Object::new().text("draw", &words.code(*span)).raw("value", words.json(value)),
                ),
                Detail::Control(Control::Scheduled { due }) => scheduled.push(due),
                Detail::Emitted(event) => emitted.push(words.json(event)),
                Detail::Timer(TimerChange { key, from, to }) => {
                    scheduled.extend(to);
                    let timer = Object::new().raw("key", words.json(key));
                    timers.push(timer.nullable("from", *from).nullable("to", *to));
                }
                Detail::Control(Control::Skip) => control = Some("skip"),
                Detail::Control(Control::Stop) => control = Some("stop"),
                Detail::Control(Control::Finish) => control = Some("finish"),
                Detail::Failed => control = Some("error"),
                Detail::Omitted(more) => omitted = Some(more),
                Detail::Changed(_) | Detail::Added { .. } | Detail::Removed { .. } => {}
            }
        }
        object
            .maybe("values", values(words, declared.into_iter()))
            .any("rows", rows)
            .any("draws", draws)
            .any("emitted", emitted)
            .any("scheduled", scheduled)
            .any("timers", timers)
            .maybe("control", control.map(string))
            .maybe("omitted", omitted)
    }
}

/// An object keyed by name, in which the last of equal names wins; none if there is no name.
pub(super) fn values<'v>(
    words: Words,
    named: impl Iterator<Item = (&'v str, &'v Shown)>,
) -> Option<Object> {
    let mut latest: Vec<(&str, &Shown)> = Vec::new();
    for (name, value) in named.filter(|(name, _)| *name != "_") {
        latest.retain(|(earlier, _)| *earlier != name);
        latest.push((name, value));
    }
    let add = |all: Object, (name, value): &(&str, &Shown)| all.raw(name, words.json(value));
    (!latest.is_empty()).then(|| latest.iter().fold(Object::new(), add))
}

/// The `code` and `message` of a run that has no result.
pub fn error_json(error: &Error) -> Object {
    let first = error.diagnostics.iter().find(|diagnostic| diagnostic.is_error());
    Object::new()
        .nullable("code", first.map(|it| string(it.code)))
        .nullable("message", first.map(|it| string(&it.message)))
}
