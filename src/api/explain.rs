//! A run's firings as data.

use std::fmt;

use serde::de::DeserializeOwned;

use super::Error;
use super::deserialize::Typed;
use super::error::Mismatch;
use crate::engine::{Event, Program, Shown, Tracer};
use crate::types;

/// An explanation is held in memory, outside the run's own limit, so it stops growing at about
/// this many steps, changes and parts of values: some hundred megabytes.
const MAX_PARTS: usize = 1_000_000;

/// A result, and how it came about. `Display` gives a line for each change.
///
/// ```
/// let rules = houserules::Rules::compile("state hp = 10\nrule bite { hp -= 3 }\nresult hp")?;
/// let explanation = rules.explain(())?;
/// assert_eq!(explanation.steps[0].rule, "bite");
/// assert_eq!(explanation.to_string(), "bite: hp 10 → 7\nresult: 7");
/// # Ok::<(), houserules::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    pub result: Value,
    pub steps: Vec<Step>,
    /// Whether there were too many steps to keep, so that the last are missing.
    pub truncated: bool,
}

/// One firing of a rule, or a stretch of ticks that the engine jumped over.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step {
    /// For a stretch, the rules that fired in it, separated by commas.
    pub rule: String,
    /// In a timeline, the tick; for a stretch, its first.
    pub tick: Option<i64>,
    /// The last tick of a stretch. A single firing has none.
    pub until: Option<i64>,
    pub changes: Vec<Change>,
}

/// One write. Of a large collection, `from` is only the items that went and `to` those that came.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Change {
    /// Like `throws[1].score`.
    pub place: String,
    /// Absent for a new key.
    pub from: Option<Value>,
    /// Absent for something removed.
    pub to: Option<Value>,
}

/// A value of a script. `Display` gives its JSON.
#[derive(Clone)]
pub struct Value {
    shown: Shown,
    program: Program,
}

impl Value {
    /// Converts it as a result is converted.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Error> {
        let types = &self.program.script().types;
        T::deserialize(Typed::new(&self.shown.value, &self.shown.ty, types))
            .map_err(Mismatch::in_result)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.program.script().types.to_json(&self.shown.value, &self.shown.ty))
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show =
            |value: &Option<Value>| value.as_ref().map_or("nothing".into(), Value::to_string);
        for step in &self.steps {
            let rule = match (step.tick, step.until) {
                (Some(first), Some(last)) => format!("{} at {first}..{last}", step.rule),
                (Some(tick), None) => format!("{} at {tick}", step.rule),
                _ => step.rule.clone(),
            };
            if step.changes.is_empty() {
                writeln!(out, "{rule}")?;
            }
            for Change { place, from, to } in &step.changes {
                writeln!(out, "{rule}: {place} {} → {}", show(from), show(to))?;
            }
        }
        if self.truncated {
            writeln!(out, "…")?;
        }
        write!(out, "result: {}", self.result)
    }
}

pub(super) struct Recorder<'a> {
    program: &'a Program,
    steps: Vec<Step>,
    parts: usize,
}

impl<'a> Recorder<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self { program, steps: Vec::new(), parts: 0 }
    }

    pub fn finish(self, result: types::Value) -> Explanation {
        let shown = Shown { value: result, ty: self.program.result_type().clone() };
        let result = Value { shown, program: self.program.clone() };
        Explanation { result, truncated: !self.wants_detail(), steps: self.steps }
    }

    fn step(&mut self, rule: String, tick: Option<i64>, until: Option<i64>) {
        self.parts += 1;
        self.steps.push(Step { rule, tick, until, changes: Vec::new() });
    }

    fn change(&mut self, place: String, from: Option<Shown>, to: Option<Shown>) {
        let [from, to] = [from, to].map(|shown| {
            self.parts += shown.as_ref().map_or(1, |shown| parts_of(&shown.value));
            shown.map(|shown| Value { shown, program: self.program.clone() })
        });
        if let Some(step) = self.steps.last_mut() {
            step.changes.push(Change { place, from, to });
        }
    }
}

impl Tracer for Recorder<'_> {
    fn event(&mut self, event: Event) {
        let script = self.program.script();
        match event {
            _ if !self.wants_detail() => {}
            Event::Fired { rule, tick, .. } => self.step(script[rule].name.clone(), tick, None),
            Event::Changed { place, from, to, .. } => self.change(place, from, to),
            Event::Added { place, items, .. } => self.change(place, None, Some(items)),
            Event::Removed { place, items, .. } => self.change(place, Some(items), None),
            Event::Skipped { first, last, firings, changes } if !firings.is_empty() => {
                let rules: Vec<_> = firings.iter().map(|(rule, _)| &*script[*rule].name).collect();
                self.step(rules.join(", "), Some(first), Some(last));
                for (var, from, to) in changes {
                    self.change(script[var].name.clone(), Some(from), Some(to));
                }
            }
            _ => {}
        }
    }

    fn wants_detail(&self) -> bool {
        self.parts < MAX_PARTS
    }
}

fn parts_of(value: &types::Value) -> usize {
    use types::Value::{List, Map, Record, Set, Text, Variant};
    1 + match value {
        Text(text) => text.len() / size_of::<types::Value>(),
        List(items) | Set(items) | Record(items) | Variant(_, items) => {
            items.iter().map(parts_of).sum()
        }
        Map(entries) => entries.iter().map(|(key, value)| parts_of(key) + parts_of(value)).sum(),
        _ => 0,
    }
}
