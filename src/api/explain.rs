//! A run's firings as data.

use std::fmt;

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

use super::deserialize::Typed;
use super::error::Mismatch;
use super::{Error, Json};
use crate::check::tree::ActionId;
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
/// assert_eq!(explanation.steps[0].rules, ["bite"]);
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
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// The one rule of a firing, or all that fired in a stretch.
    pub rules: Vec<String>,
    /// In a timeline, the tick; for a stretch, its first.
    pub tick: Option<i64>,
    /// The last tick of a stretch. A single firing has none.
    pub until: Option<i64>,
    pub changes: Vec<Change>,
    /// For an `on` rule, what set it off.
    pub cause: Option<Cause>,
}

/// An event, and where it came from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cause {
    pub event: Value,
    /// The index of the step that emitted it.
    pub step: usize,
}

/// One write.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// Like `throws[1].score`.
    pub place: String,
    /// Absent for a new key.
    pub before: Option<Value>,
    /// Absent for something removed.
    pub after: Option<Value>,
    /// Whether the place is a collection too large to show whole. Then there is only `before`, a
    /// list of the items that went, or only `after`, a list of those that came.
    pub partial: bool,
    /// The action that made it, if the rule did not make it itself.
    pub action: Option<String>,
}

/// A value of a script. `Display` gives its JSON, by which two are also compared.
#[derive(Clone)]
pub struct Value {
    shown: Shown,
    program: Program,
}

impl Value {
    pub(super) fn new(shown: Shown, program: &Program) -> Self {
        Self { shown, program: program.clone() }
    }

    /// Converts it as a result is converted.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Error> {
        let types = &self.program.script().types;
        T::deserialize(Typed::new(&self.shown.value, &types::Shape::of(&self.shown.ty), types))
            .map_err(Mismatch::in_result)
    }
}

/// As its JSON, so that it can be given back as an input or a move.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Json(self.to_string()).serialize(serializer)
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}

impl Eq for Value {}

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
            let rules = step.rules.join(", ");
            let rule = match (step.tick, step.until) {
                (Some(first), Some(last)) => format!("{rules} at {first}..{last}"),
                (Some(tick), None) => format!("{rules} at {tick}"),
                _ => rules,
            };
            let rule = match &step.cause {
                Some(cause) => format!("{rule} on {}", cause.event),
                None => rule,
            };
            if step.changes.is_empty() {
                writeln!(out, "{rule}")?;
            }
            for Change { place, before, after, partial, .. } in &step.changes {
                match (partial, after) {
                    (false, _) => {
                        writeln!(out, "{rule}: {place} {} → {}", show(before), show(after))
                    }
                    (true, Some(items)) => writeln!(out, "{rule}: {place} gains {items}"),
                    (true, None) => writeln!(out, "{rule}: {place} loses {}", show(before)),
                }?;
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

    /// The steps, and whether the last are missing.
    pub fn into_steps(self) -> (Vec<Step>, bool) {
        let truncated = !self.wants_detail();
        (self.steps, truncated)
    }

    pub fn finish(self, outcome: Result<types::Value, Error>) -> Result<Explanation, Error> {
        let truncated = !self.wants_detail();
        let value = match outcome {
            Ok(value) => value,
            Err(error) => return Err(error.with_steps(self.steps, truncated)),
        };
        let shown = Shown { value, ty: self.program.result_type().clone() };
        let result = Value { shown, program: self.program.clone() };
        Ok(Explanation { result, truncated, steps: self.steps })
    }

    fn step(&mut self, rules: Vec<String>, tick: Option<i64>, until: Option<i64>) {
        self.parts += rules.len();
        self.steps.push(Step { rules, tick, until, changes: Vec::new(), cause: None });
    }

    fn change(
        &mut self,
        place: String,
        sides: [Option<Shown>; 2],
        partial: bool,
        action: Option<ActionId>,
    ) {
        let [before, after] = sides.map(|shown| {
            self.parts += shown.as_ref().map_or(1, |shown| parts_of(&shown.value));
            shown.map(|shown| Value { shown, program: self.program.clone() })
        });
        if let Some(step) = self.steps.last_mut() {
            let action = action.map(|id| self.program.script()[id].name.clone());
            step.changes.push(Change { place, before, after, partial, action });
        }
    }
}

impl Tracer for Recorder<'_> {
    fn event(&mut self, event: Event) {
        let script = self.program.script();
        match event {
            _ if !self.wants_detail() => {}
            Event::Fired { rule, tick, origin, .. } => {
                let own = self.steps.len();
                self.step(vec![script[rule].name.clone()], tick, None);
                self.steps[own].cause = origin.map(|origin| {
                    self.parts += parts_of(&origin.event.value);
                    let event = Value { shown: origin.event, program: self.program.clone() };
                    Cause { event, step: own.saturating_sub(origin.firings_ago) }
                });
            }
            Event::Changed { place, from, to, action, .. } => {
                self.change(place, [from, to], false, action)
            }
            Event::Added { place, items, action, .. } => {
                self.change(place, [None, Some(items)], true, action)
            }
            Event::Removed { place, items, action, .. } => {
                self.change(place, [Some(items), None], true, action)
            }
            Event::Skipped { first, last, firings, changes } if !firings.is_empty() => {
                let rules = firings.iter().map(|(rule, _)| script[*rule].name.clone());
                self.step(rules.collect(), Some(first), Some(last));
                for (var, from, to) in changes {
                    self.change(script[var].name.clone(), [Some(from), Some(to)], false, None);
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
