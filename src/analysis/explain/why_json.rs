//! What kept a rule from firing, as `explain --why --json` has it.

use serde::Serialize;

use super::json::values;
use super::why::{Cause, Example, Obstacle, Why};
use super::words::Words;
use crate::analysis::json::{Members, Raw};
use crate::engine::Miss;

#[derive(Serialize)]
pub struct WhyJson<'a> {
    rule: &'a str,
    tried: u64,
    fired: u64,
    misses: Vec<Missed<'a>>,
}

#[derive(Serialize)]
struct Missed<'a> {
    reason: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    condition: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<&'a str>,
    line: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    count: u64,
    examples: Vec<Instance>,
}

#[derive(Serialize)]
struct Instance {
    #[serde(skip_serializing_if = "Option::is_none")]
    tick: Option<i64>,
    #[serde(skip_serializing_if = "Members::is_empty")]
    bindings: Members<Raw>,
    values: Members<Raw>,
}

impl<'a> WhyJson<'a> {
    pub fn of(why: &Why, words: Words<'a>) -> Self {
        let misses = why.obstacles.iter().map(|obstacle| missed(obstacle, words)).collect();
        Self {
            rule: &words.script[why.rule].name,
            tried: why.turns,
            fired: why.turns_fired,
            misses,
        }
    }
}

fn missed<'a>(obstacle: &Obstacle, words: Words<'a>) -> Missed<'a> {
    let (reason, other) = match obstacle.reason {
        Cause::Interrupted { rule, word, .. } => (word, Some(rule)),
        Cause::Missed(Miss::EarlierRule(rule)) => ("earlier-rule", Some(rule)),
        Cause::Missed(Miss::Timing) => ("timing", None),
        Cause::Missed(Miss::Pattern) => ("pattern", None),
        Cause::Missed(Miss::Condition) => ("condition", None),
        Cause::Missed(Miss::NoItems) => ("no-items", None),
    };
    Missed {
        reason,
        condition: other.is_none().then(|| words.code(obstacle.span)),
        rule: other.map(|rule| &*words.script[rule].name),
        line: words.line(obstacle.span),
        file: words.other_file(obstacle.span),
        count: obstacle.count,
        examples: obstacle.examples.iter().map(|example| instance(example, words)).collect(),
    }
}

fn instance(example: &Example, words: Words) -> Instance {
    let bindings = example.bindings.iter().map(|(var, it)| (&*words.script[*var].name, it));
    let parts = Vec::from_iter(example.values.iter().map(|(span, it)| (words.code(*span), it)));
    Instance {
        tick: example.tick,
        bindings: values(words, bindings),
        values: values(words, parts.iter().map(|(code, value)| (&**code, *value))),
    }
}
