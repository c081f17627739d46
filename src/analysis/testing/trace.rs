//! A run as a snapshot stores it: which rule fired and what it changed, as text.
//!
//! It is the same on every engine, and holds nothing of how the script is laid out: no line, no
//! piece of source and no error message.

use std::fmt::Write;

use crate::analysis::explain::Words;
use crate::check::tree::{Script, VarKind};
use crate::engine::{Error, ErrorKind, Event, Program, Runner, Shown, Tracer};
use crate::types::Value;

/// Enough to see a rule at work; the counts and the final state stand for the rest.
const MAX_FIRINGS: usize = 200;

/// The later changes of one firing are stored as a fingerprint.
const MAX_CHANGES: usize = 100;

/// The rest of a longer value is stored as a fingerprint.
const MAX_VALUE_CHARACTERS: usize = 200;

/// What a rule fired for only has to be recognised.
const MAX_ITEM_CHARACTERS: usize = 60;

const INDENT: &str = "  ";

/// Lines of text. One that is indented belongs to the line above.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    pub text: String,
}

/// FNV-1a, which is simple enough to stay the same for good.
#[derive(Clone, Copy)]
struct Fingerprint(u64);

impl Fingerprint {
    const EMPTY: Self = Self(0xcbf2_9ce4_8422_2325);

    fn add(self, text: &str) -> Self {
        Self(
            text.bytes()
                .fold(self.0, |sum, byte| (sum ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)),
        )
    }
}

fn stored(json: String, limit: usize) -> String {
    match json.char_indices().nth(limit) {
        Some((end, _)) => format!("{}... #{:016x}", &json[..end], Fingerprint::EMPTY.add(&json).0),
        None => json,
    }
}

struct Recording<'a> {
    words: Words<'a>,
    text: String,
    /// It goes one past `MAX_FIRINGS` if there were more.
    firings: usize,
    /// Of the present firing.
    changes: usize,
    unlisted: Fingerprint,
}

impl Recording<'_> {
    fn value(&self, shown: Option<&Shown>) -> String {
        shown.map_or("absent".into(), |it| stored(self.words.json(it), MAX_VALUE_CHARACTERS))
    }

    fn change(&mut self, place: &str, what: &str) {
        let place = stored(crate::analysis::json::safe(place.to_owned()), MAX_VALUE_CHARACTERS);
        let line = format!("{INDENT}{place}: {what}\n");
        self.changes += 1;
        if self.changes <= MAX_CHANGES {
            self.text += &line;
        } else {
            self.unlisted = self.unlisted.add(&line);
        }
    }

    fn end_firing(&mut self) {
        if self.changes > MAX_CHANGES {
            let (more, fingerprint) = (self.changes - MAX_CHANGES, self.unlisted.0);
            let _ = writeln!(self.text, "{INDENT}... {more} more #{fingerprint:016x}");
        }
        (self.changes, self.unlisted) = (0, Fingerprint::EMPTY);
    }

    /// Stands for the firings that are not listed.
    fn summarise(&mut self, script: &Script, runner: &mut Runner) {
        for (rule, count) in script.rules.iter().zip(runner.firings()).filter(|it| !it.0.is_called)
        {
            let _ = writeln!(self.text, "count {} {count}", rule.name);
        }
        for (var, value) in runner.final_state() {
            let value = self.value(Some(&Shown { value, ty: script[var].ty.clone() }));
            let _ = writeln!(self.text, "final {} {value}", script[var].name);
        }
    }
}

impl Tracer for Recording<'_> {
    fn event(&mut self, event: Event) {
        match event {
            _ if !self.wants_detail() => {}
            Event::Fired { rule, tick, bindings, delayed, origin } => {
                self.end_firing();
                self.firings += 1;
                if self.firings > MAX_FIRINGS {
                    return;
                }
                let script = self.words.script;
                let items: Vec<String> = (bindings.iter())
                    .filter(|(var, _)| script[*var].kind == VarKind::Bound)
                    .map(|(_, item)| script.types.input_json(&item.value, &item.ty))
                    .map(|json| stored(crate::analysis::json::safe(json), MAX_ITEM_CHARACTERS))
                    .collect();
                let event = origin.map(|it| self.value(Some(&it.event)));
                let _ = writeln!(
                    self.text,
                    "rule {}{}{}{}{}",
                    script[rule].name,
                    if delayed { " delayed" } else { "" },
                    tick.map(|tick| format!(" at {tick}")).unwrap_or_default(),
                    event.map(|event| format!(" on {event}")).unwrap_or_default(),
                    if items.is_empty() {
                        String::new()
                    } else {
                        format!(" for {}", items.join(", "))
                    },
                );
            }
            Event::Changed { place, from, to, unclamped, .. } => {
                let mut what =
                    format!("{} -> {}", self.value(from.as_ref()), self.value(to.as_ref()));
                if unclamped.is_some() {
                    let _ = write!(what, " clamped from {}", self.value(unclamped.as_ref()));
                }
                self.change(&place, &what);
            }
            Event::Added { place, items, .. } => {
                self.change(&place, &format!("gains {}", self.value(Some(&items))));
            }
            Event::Removed { place, items, .. } => {
                self.change(&place, &format!("loses {}", self.value(Some(&items))));
            }
            _ => {}
        }
    }

    fn wants_detail(&self) -> bool {
        self.firings <= MAX_FIRINGS
    }

    fn allows_skipping(&self) -> bool {
        !self.wants_detail()
    }
}

impl Trace {
    /// Runs a tracing runner whose inputs are set.
    pub fn record(
        program: &Program,
        runner: &mut Runner,
        seed: u64,
    ) -> (Trace, Result<Value, Error>) {
        let (words, unlisted) = (Words::new(program), Fingerprint::EMPTY);
        let mut recording =
            Recording { words, text: String::new(), firings: 0, changes: 0, unlisted };
        let outcome = runner.run_traced(seed, &mut recording);
        recording.end_firing();
        if recording.firings > MAX_FIRINGS {
            recording.summarise(program.script(), runner);
        }
        let ending = match &outcome {
            Ok(value) => {
                let result = Shown { value: value.clone(), ty: program.result_type().clone() };
                format!("result {}\n", recording.value(Some(&result)))
            }
            Err(error) => Self::of_error(error).text,
        };
        (Trace { text: recording.text + &ending }, outcome)
    }

    /// Of a run that never started.
    pub(super) fn of_error(error: &Error) -> Trace {
        let code = error.diagnostics.iter().find(|it| it.is_error()).map_or("", |it| it.code);
        let word = if error.kind == ErrorKind::Limit { "undecided" } else { "error" };
        Trace { text: format!("{word} {code}\n") }
    }

    /// Each line that is not indented, with those below it that are.
    fn blocks(&self) -> Vec<Vec<&str>> {
        let lines: Vec<&str> = self.text.lines().collect();
        lines.chunk_by(|_, next| next.starts_with(INDENT)).map(<[_]>::to_vec).collect()
    }
}

/// Where two traces part.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// None if every rule did the same, and only the final state or the outcome differs.
    pub rule: Option<String>,
    /// A sentence about the new trace.
    pub message: String,
}

/// `is_dropped` tells, of an old rule and the one that fires in its place, whether the first is known
/// to have gone and left the second.
pub fn first_difference(
    old: &Trace,
    new: &Trace,
    is_dropped: impl Fn(&str, &str) -> bool,
) -> Option<Difference> {
    let (old, new) = (old.blocks(), new.blocks());
    let at = (0..old.len().max(new.len())).find(|at| old.get(*at) != new.get(*at))?;
    let [was, is] = [&old, &new].map(|blocks| blocks.get(at).map_or("", |block| block[0]));
    let [(old_kind, old_name), (new_kind, new_name)] = [was, is].map(|head| {
        let mut words = head.split(' ');
        (words.next().unwrap_or_default(), words.next().unwrap_or_default())
    });
    let step = at + 1;
    let (rule, what) = match (old_kind, new_kind) {
        ("rule", "rule") if was == is => {
            (new_name, format!("at step {step} it makes other changes"))
        }
        ("rule", "rule") if old_name == new_name => {
            (new_name, format!("at step {step} it fires for another item or tick"))
        }
        // Of two rules, the one at fault is likelier to be the one that came or went.
        ("rule", "rule")
            if is_dropped(old_name, new_name)
                || old.get(at + 1).is_some_and(|next| next[0] == is) =>
        {
            (old_name, format!("it no longer fires at step {step}, before `{new_name}`"))
        }
        ("rule", "rule") => (new_name, format!("it fires at step {step}, where `{old_name}` did")),
        ("rule", _) => (old_name, format!("it no longer fires at step {step}")),
        (_, "rule") => (new_name, format!("it fires at step {step}, where the run used to end")),
        (_, "count") => (new_name, "it fires another number of times".into()),
        ("count", _) => (old_name, "it fires another number of times".into()),
        ("final", _) | (_, "final") => {
            let name = if new_kind == "final" { new_name } else { old_name };
            return Some(Difference {
                rule: None,
                message: format!("`{name}` ends with another value"),
            });
        }
        _ => {
            let rules = if at == 0 { "no rule fires" } else { "every rule does the same" };
            let message = format!("{rules}, but the outcome differs");
            return Some(Difference { rule: None, message });
        }
    };
    let message = format!("the first rule that differs is `{rule}`: {what}");
    Some(Difference { rule: Some(rule.to_owned()), message })
}
