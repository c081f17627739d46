//! A run's firings as data.

use std::fmt;

use super::Value;
use crate::analysis::explain::{Detail, Entry, Items, Recorder};
use crate::engine::{self, Program, Shown, Tracer};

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

/// The steps of whatever `run` traces, and whether the last are missing.
pub(super) fn record<T>(
    program: &Program,
    run: impl FnOnce(&mut dyn Tracer) -> Result<T, engine::Error>,
) -> (Result<T, engine::Error>, Vec<Step>, bool) {
    let (mut steps, mut truncated) = (Vec::new(), false);
    let mut add = |entry: Entry| {
        truncated |= matches!(entry.details().last(), Some(Detail::Omitted(_)));
        steps.extend(step(entry, steps.len(), program));
    };
    (Recorder::record(program, Items::Unwanted, &mut add, run), steps, truncated)
}

fn step(entry: Entry, index: usize, program: &Program) -> Option<Step> {
    let script = program.script();
    let change = |place, sides: [Option<Shown>; 2], partial| {
        let [before, after] = sides.map(|side| side.map(|it| Value::new(it, program)));
        Change { place, before, after, partial, action: None }
    };
    let of_detail = |detail: Detail| {
        let action = detail.action().map(|id| script[id].name.clone());
        let made = match detail {
            Detail::Changed(it) => change(it.place, [it.from, it.to], false),
            Detail::Added { place, items, .. } => change(place, [None, Some(items)], true),
            Detail::Removed { place, items, .. } => change(place, [Some(items), None], true),
            _ => return None,
        };
        Some(Change { action, ..made })
    };
    Some(match entry {
        Entry::Between(_) => return None,
        Entry::Fired(firing) => Step {
            rules: vec![script[firing.rule].name.clone()],
            tick: firing.tick,
            until: None,
            changes: firing.details.into_iter().filter_map(of_detail).collect(),
            cause: firing.origin.map(|origin| Cause {
                event: Value::new(origin.event, program),
                step: index.saturating_sub(origin.firings_ago),
            }),
        },
        Entry::Stretch(it) => Step {
            rules: it.firings.iter().map(|(rule, _)| script[*rule].name.clone()).collect(),
            tick: Some(it.first),
            until: Some(it.last),
            changes: it
                .changes
                .into_iter()
                .map(|it| change(it.place, [it.from, it.to], false))
                .collect(),
            cause: None,
        },
    })
}
