//! An entry as a row of the table that people read.

use std::collections::BTreeMap;

use serde::Serialize;

use super::entry::{Change, Detail, Entry, Repeats, Stretch};
use super::words::Words;
use crate::check::tree::RuleId;
use crate::engine::{Control, Shown, TimerChange};
use crate::text::thousands;
use crate::types::{Type, Value};

/// A row lists this many things, and counts the rest. `--json` has them all.
const MAX_PHRASES: usize = 40;

/// A collection that takes more bytes than this, before and after, shows only what came and went.
const MAX_WHOLE_BYTES: usize = 40;

/// A longer cascade is nested no further. Each row still says what set it off.
const MAX_DEPTH: usize = 6;

#[derive(Clone, Debug, Default)]
pub struct Row {
    /// A tick, a range of ticks, or nothing outside a timeline.
    pub ticks: String,
    /// Like `throw = 2D*`.
    pub bindings: Vec<String>,
    /// Each rule, with its name as shown: `heal`, or `heal ×6` in a stretch.
    pub rules: Vec<(RuleId, String)>,
    pub phrases: Vec<Phrase>,
    /// It stands for many ticks.
    pub is_stretch: bool,
    /// How far it is nested under the rule that started its cascade.
    pub depth: usize,
}

/// One thing that happened, in words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Phrase {
    pub kind: PhraseKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PhraseKind {
    Rose,
    Fell,
    Changed,
    /// A first value, a table row, a draw, or a remark.
    Note,
}

fn note(text: String) -> Phrase {
    Phrase { kind: PhraseKind::Note, text }
}

impl Row {
    /// What the rule column says of a row that has no rule, so that it is not taken for the last one's.
    pub const BETWEEN_RULES: &str = "(between)";

    pub fn of(entry: &Entry, words: Words) -> Row {
        match entry {
            Entry::Between(details) => Row { phrases: phrases(details, words), ..Row::default() },
            Entry::Fired(firing) => {
                let mut phrases = phrases(&firing.details, words);
                if phrases.is_empty() {
                    phrases.push(note("changes nothing".into()));
                }
                if let Some(origin) = &firing.origin {
                    let (event, rule) =
                        (words.value(&origin.event), &words.script[origin.rule].name);
                    phrases.insert(0, note(format!("on {event} from {rule}")));
                }
                let name = &words.script[firing.rule].name;
                let name = if firing.delayed { format!("{name} (delayed)") } else { name.clone() };
                Row {
                    ticks: firing.tick.map(|tick| tick.to_string()).unwrap_or_default(),
                    bindings: words.bindings(&firing.bindings),
                    rules: vec![(firing.rule, name)],
                    phrases,
                    is_stretch: false,
                    depth: firing.origin.as_ref().map_or(0, |it| it.depth.min(MAX_DEPTH)),
                }
            }
            Entry::Stretch(stretch) => Self::of_stretch(stretch, words),
        }
    }

    /// What stands before the rule's name in plain text.
    pub fn indent(&self) -> String {
        self.depth.checked_sub(1).map_or(String::new(), |outer| "  ".repeat(outer) + "↳ ")
    }

    fn of_stretch(stretch: &Stretch, words: Words) -> Row {
        let mut phrases = Vec::new();
        if stretch.skipped {
            phrases.push(note("fast-forwarded".into()));
        } else if let Some(Repeats { first, last, times }) = stretch.repeats {
            let ticks = if first == last {
                format!("tick {first}")
            } else {
                format!("ticks {first}–{last}")
            };
            phrases.push(note(format!("like {ticks}, {} more times", thousands(times))));
        }
        for net in &stretch.changes {
            let mut phrase = change(&net.place, net.from.as_ref(), net.to.as_ref(), words);
            if net.clamped {
                phrase.text += " (clamped)";
            }
            phrases.push(phrase);
        }
        let counted = |(rule, count): &(RuleId, u64)| {
            (*rule, format!("{} ×{}", words.script[*rule].name, thousands(*count)))
        };
        Row {
            ticks: format!("{}–{}", stretch.first, stretch.last),
            bindings: Vec::new(),
            rules: stretch.firings.iter().map(counted).collect(),
            phrases: limited(phrases, 0),
            is_stretch: true,
            depth: 0,
        }
    }
}

fn phrases(details: &[Detail], words: Words) -> Vec<Phrase> {
    let mut counted: Vec<(Phrase, u64)> = Vec::new();
    let mut omitted = 0;
    // The rows that were used in reading an input mean little until it has been shown.
    let is_input =
        |it: &&Detail| matches!(it, Detail::Declared { var, .. } if words.is_input(*var));
    for detail in details.iter().filter(is_input).chain(details.iter().filter(|it| !is_input(it))) {
        if let Detail::Omitted(more) = detail {
            omitted += more;
            continue;
        }
        let mut phrase = phrase(detail, words);
        if let Some(action) = detail.action() {
            phrase.text += &format!(" (by {})", words.script[action].name);
        }
        // The same row says nothing new however often it is used; draws keep their order.
        let earlier = match detail {
            Detail::Row { .. } => counted.iter_mut().take(MAX_PHRASES).find(|it| it.0 == phrase),
            _ => counted.last_mut().filter(|it| it.0 == phrase),
        };
        match earlier {
            Some((_, times)) => *times += 1,
            None => counted.push((phrase, 1)),
        }
    }
    let with_count = |(mut phrase, times): (Phrase, u64)| {
        if times > 1 {
            phrase.text += &format!(" ({} times)", thousands(times));
        }
        phrase
    };
    limited(counted.into_iter().map(with_count).collect(), omitted)
}

fn limited(mut phrases: Vec<Phrase>, omitted: u64) -> Vec<Phrase> {
    let more = omitted + phrases.len().saturating_sub(MAX_PHRASES) as u64;
    if more > 0 {
        phrases.truncate(MAX_PHRASES);
        phrases.push(note(format!("… and {} more", thousands(more))));
    }
    phrases
}

fn phrase(detail: &Detail, words: Words) -> Phrase {
    match detail {
        Detail::Declared { var, value } => {
            let verb = if words.is_input(*var) { "=" } else { "starts at" };
            note(format!("{} {verb} {}", words.script[*var].name, words.value(value)))
        }
        Detail::Changed(Change { place, from, to, unclamped, .. }) => {
            let mut phrase = change(place, from.as_ref(), to.as_ref(), words);
            if unclamped.is_none() && from == to {
                phrase.kind = PhraseKind::Note;
            }
            if let Some(unclamped) = unclamped {
                phrase.text += &format!(" (clamped from {})", words.value(unclamped));
            }
            phrase
        }
        Detail::Added { place, items, .. } => {
            Phrase { kind: PhraseKind::Rose, text: format!("{place} gains {}", words.value(items)) }
        }
        Detail::Removed { place, items, .. } => {
            Phrase { kind: PhraseKind::Fell, text: format!("{place} loses {}", words.value(items)) }
        }
        Detail::Row { row, subjects } => {
            let subjects: Vec<String> = subjects.iter().map(|it| words.brief(it)).collect();
            note(format!(
                "{}({}) uses the row `{}`",
                words.table(*row),
                subjects.join(", "),
                words.row(*row)
            ))
        }
        Detail::Emitted(event) => note(format!("emits {}", words.value(event))),
        Detail::Timer(TimerChange { key, from, to }) => {
            let key = words.value(key);
            note(match (from, to) {
                (None, Some(to)) => format!("schedules {key} for tick {to}"),
                (Some(from), Some(to)) => {
                    format!("schedules {key} for tick {to}, in place of {from}")
                }
                (Some(from), None) => format!("cancels {key}, which was due at tick {from}"),
                (None, None) => format!("finds no {key} to cancel"),
            })
        }
        Detail::Drew { span, value } => {
            note(format!("{} drew {}", words.code(*span), words.value(value)))
        }
        Detail::Control(control) => note(match control {
            Control::Skip => "skips the rest of this pass".into(),
            Control::Stop => "stops the stage".into(),
            Control::Finish => "finishes the run".into(),
            Control::Scheduled { due } => format!("schedules an effect for tick {due}"),
        }),
        Detail::Failed => {
            Phrase { kind: PhraseKind::Fell, text: "the run ends here, with an error".into() }
        }
        Detail::Omitted(more) => note(format!("… and {} more", thousands(*more))),
    }
}

fn change(place: &str, from: Option<&Shown>, to: Option<&Shown>, words: Words) -> Phrase {
    let (kind, rest) = match (from, to) {
        (Some(from), Some(to)) if from.value == to.value => {
            (PhraseKind::Changed, format!("stays {}", words.value(to)))
        }
        (Some(from), Some(to)) => {
            let kind = match (&from.value, &to.value) {
                (Value::Int(_) | Value::Number(_), Value::Int(_) | Value::Number(_)) => {
                    if from.value < to.value { PhraseKind::Rose } else { PhraseKind::Fell }
                }
                _ => PhraseKind::Changed,
            };
            let whole = format!("{} → {}", words.value(from), words.value(to));
            let is_long = whole.len() > MAX_WHOLE_BYTES;
            if is_long && matches!(to.value, Value::Record(_) | Value::Map(_)) {
                let mut parts = Vec::new();
                words.differences(
                    place.into(),
                    from.clone(),
                    to.clone(),
                    &mut |place, from, to| {
                        parts.push((place, from, to));
                    },
                );
                if let [(part, from, to)] = &parts[..]
                    && part != place
                {
                    return change(part, Some(from), Some(to), words);
                }
            }
            let shorter = is_long.then(|| what_differs(from, to, words));
            (kind, shorter.flatten().unwrap_or(whole))
        }
        (None, Some(to)) => (PhraseKind::Rose, format!("is added as {}", words.value(to))),
        (Some(from), None) => (PhraseKind::Fell, format!("({}) is removed", words.value(from))),
        (None, None) => (PhraseKind::Changed, "is removed".into()),
    };
    Phrase { kind, text: format!("{place} {rest}") }
}

/// Like `gains [5, 9]`, for a list or set of which that says enough.
fn what_differs(from: &Shown, to: &Shown, words: Words) -> Option<String> {
    let ((Value::List(before), Value::List(after)) | (Value::Set(before), Value::Set(after))) =
        (&from.value, &to.value)
    else {
        return None;
    };
    let (came, went, kept) = {
        let (came, kept) = split_by(after, before);
        let (went, stayed) = split_by(before, after);
        (came, went, (kept == stayed).then_some(kept)?)
    };
    if kept.is_empty() {
        return None;
    }
    let ty = Type::list(to.ty.present().item()?.clone());
    let said = |verb: &str, items: Vec<Value>| {
        let any = !items.is_empty();
        let items = Shown { value: Value::List(items), ty: ty.clone() };
        any.then(|| format!("{verb} {}", words.value(&items)))
    };
    let parts: Vec<String> =
        [said("gains", came), said("loses", went)].into_iter().flatten().collect();
    Some(parts.join(" and "))
}

/// The items that `other` lacks, and those that it has too, counting repeats.
fn split_by(items: &[Value], other: &[Value]) -> (Vec<Value>, Vec<Value>) {
    let mut left: BTreeMap<&Value, usize> = BTreeMap::new();
    for item in other {
        *left.entry(item).or_default() += 1;
    }
    items.iter().cloned().partition(|item| match left.get_mut(item) {
        Some(count) if *count > 0 => {
            *count -= 1;
            false
        }
        _ => true,
    })
}
