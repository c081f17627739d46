//! Entries as the steps of `explain --json`.

use serde::Serialize;

use super::entry::{Detail, Entry, Firing, Stretch};
use super::words::Words;
use crate::analysis::json::{Members, Raw, is_false};
use crate::engine::{Control, Error, Program, Shown, TimerChange};
use crate::types::Value;

/// Makes one step for each firing or stretch. What lies between two goes under `before`.
pub struct JsonSteps<'a> {
    program: &'a Program,
    words: Words<'a>,
    between: Option<Circumstances<'a>>,
    /// How many steps it has made.
    count: usize,
}

#[derive(Default, Serialize)]
pub struct Step<'a> {
    rule: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tick: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    last_tick: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    firings: Option<Members<u64>>,
    #[serde(skip_serializing_if = "Members::is_empty")]
    bindings: Members<Raw>,
    #[serde(skip_serializing_if = "is_false")]
    delayed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<Cause<'a>>,
    changes: Vec<Change<'a>>,
    #[serde(flatten)]
    circumstances: Circumstances<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<Circumstances<'a>>,
}

#[derive(Serialize)]
struct Cause<'a> {
    event: Raw,
    rule: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<usize>,
    depth: usize,
}

#[derive(Default, Serialize)]
struct Change<'a> {
    place: String,
    from: Option<Raw>,
    to: Option<Raw>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unclamped: Option<Raw>,
    #[serde(skip_serializing_if = "Option::is_none")]
    added: Option<Raw>,
    #[serde(skip_serializing_if = "Option::is_none")]
    removed: Option<Raw>,
    #[serde(skip_serializing_if = "Option::is_none")]
    action: Option<&'a str>,
}

/// Everything but the changes.
#[derive(Default, Serialize)]
struct Circumstances<'a> {
    #[serde(skip_serializing_if = "Members::is_empty")]
    values: Members<Raw>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rows: Vec<TableRow<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    draws: Vec<Draw>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    emitted: Vec<Raw>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    scheduled: Vec<i64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    timers: Vec<Timer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    control: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    omitted: Option<u64>,
}

#[derive(Serialize)]
struct TableRow<'a> {
    table: &'a str,
    row: usize,
    pattern: String,
    arguments: Vec<Raw>,
}

#[derive(Serialize)]
struct Draw {
    draw: String,
    value: Raw,
}

#[derive(Serialize)]
struct Timer {
    key: Raw,
    from: Option<i64>,
    to: Option<i64>,
}

/// The `result` or `error`, and what came `after` the last step.
#[derive(Default, Serialize)]
pub struct Ending<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<Raw>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Mishap>,
    #[serde(skip_serializing_if = "Option::is_none")]
    after: Option<Circumstances<'a>>,
}

#[derive(Serialize)]
struct Mishap {
    code: &'static str,
    message: String,
}

impl Ending<'_> {
    pub fn of_error(code: &'static str, message: &str) -> Self {
        Self { error: Some(Mishap { code, message: message.into() }), ..Self::default() }
    }
}

impl<'a> JsonSteps<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self { program, words: Words::new(program), between: None, count: 0 }
    }

    pub fn step(&mut self, entry: &Entry) -> Option<Step<'a>> {
        let step = match entry {
            Entry::Between(details) => {
                self.between = Some(self.circumstances(details));
                return None;
            }
            Entry::Fired(firing) => self.firing(firing),
            Entry::Stretch(stretch) => self.stretch(stretch),
        };
        self.count += 1;
        Some(Step { before: self.between.take(), ..step })
    }

    pub fn ending(self, outcome: &Result<Value, Error>) -> Ending<'a> {
        let ending = match outcome {
            Ok(value) => {
                let json = self.words.script.types.to_json(value, self.program.result_type());
                Ending { result: Some(Raw(json)), ..Ending::default() }
            }
            Err(error) => Ending::of_error(error.first().code, &error.first().message),
        };
        Ending { after: self.between, ..ending }
    }

    fn raw(&self, value: &Shown) -> Raw {
        Raw(self.words.json(value))
    }

    fn firing(&self, firing: &Firing) -> Step<'a> {
        let (words, script) = (self.words, self.words.script);
        let named = firing.bindings.iter().map(|(var, value)| (&*script[*var].name, value));
        let change = |detail: &Detail| {
            let bare = |place| self.change(place, &None, &None);
            let change = match detail {
                Detail::Changed(it) => Change {
                    unclamped: it.unclamped.as_ref().map(|it| self.raw(it)),
                    ..self.change(&it.place, &it.from, &it.to)
                },
                Detail::Added { place, items, .. } => {
                    Change { added: Some(self.raw(items)), ..bare(place) }
                }
                Detail::Removed { place, items, .. } => {
                    Change { removed: Some(self.raw(items)), ..bare(place) }
                }
                _ => return None,
            };
            Some(Change { action: detail.action().map(|id| &*script[id].name), ..change })
        };
        let rule = &script[firing.rule];
        Step {
            rule: Some(&rule.name),
            line: Some(words.line(rule.span)),
            file: words.other_file(rule.span),
            tick: firing.tick,
            bindings: values(words, named),
            delayed: firing.delayed,
            cause: firing.origin.as_ref().map(|origin| Cause {
                event: self.raw(&origin.event),
                rule: &script[origin.rule].name,
                step: self.count.checked_sub(origin.firings_ago),
                depth: origin.depth,
            }),
            changes: firing.details.iter().filter_map(change).collect(),
            circumstances: self.circumstances(&firing.details),
            ..Step::default()
        }
    }

    fn change(&self, place: &str, from: &Option<Shown>, to: &Option<Shown>) -> Change<'a> {
        let [from, to] = [from, to].map(|end| end.as_ref().map(|it| self.raw(it)));
        Change { place: place.into(), from, to, ..Change::default() }
    }

    fn stretch(&self, stretch: &Stretch) -> Step<'a> {
        let script = self.words.script;
        let firings =
            stretch.firings.iter().map(|&(rule, count)| (script[rule].name.clone(), count));
        let changes = stretch.changes.iter().map(|net| self.change(&net.place, &net.from, &net.to));
        let rule = stretch.firings.first().map(|(rule, _)| &script[*rule]);
        Step {
            rule: rule.map(|rule| &*rule.name),
            line: rule.map(|rule| self.words.line(rule.span)),
            file: rule.and_then(|rule| self.words.other_file(rule.span)),
            tick: Some(stretch.first),
            last_tick: Some(stretch.last),
            firings: Some(Members(firings.collect())),
            changes: changes.collect(),
            ..Step::default()
        }
    }

    fn circumstances(&self, details: &[Detail]) -> Circumstances<'a> {
        let (words, mut all, mut declared) = (self.words, Circumstances::default(), Vec::new());
        for detail in details {
            match detail {
                Detail::Declared { var, value } => {
                    declared.push((&*words.script[*var].name, value))
                }
                Detail::Row { row, subjects } => all.rows.push(TableRow {
                    table: words.table(*row),
                    row: words.script[*row].position + 1,
                    pattern: words.code(words.script[*row].span),
                    arguments: subjects.iter().map(|it| self.raw(it)).collect(),
                }),
                Detail::Drew { span, value } => {
                    all.draws.push(Draw { draw: words.code(*span), value: self.raw(value) })
                }
                Detail::Control(Control::Scheduled { due }) => all.scheduled.push(*due),
                Detail::Emitted(event) => all.emitted.push(self.raw(event)),
                &Detail::Timer(TimerChange { ref key, from, to }) => {
                    all.scheduled.extend(to);
                    all.timers.push(Timer { key: self.raw(key), from, to });
                }
                Detail::Control(Control::Skip) => all.control = Some("skip"),
                Detail::Control(Control::Stop) => all.control = Some("stop"),
                Detail::Control(Control::Finish) => all.control = Some("finish"),
                Detail::Failed => all.control = Some("error"),
                Detail::Omitted(more) => all.omitted = Some(*more),
                Detail::Changed(_) | Detail::Added { .. } | Detail::Removed { .. } => {}
            }
        }
        Circumstances { values: values(words, declared.into_iter()), ..all }
    }
}

/// By name. The last of equal names wins.
pub(super) fn values<'v>(
    words: Words,
    named: impl Iterator<Item = (&'v str, &'v Shown)>,
) -> Members<Raw> {
    let mut latest: Vec<(String, Raw)> = Vec::new();
    for (name, value) in named.filter(|(name, _)| *name != "_") {
        latest.retain(|(earlier, _)| earlier != name);
        latest.push((name.into(), Raw(words.json(value))));
    }
    Members(latest)
}
