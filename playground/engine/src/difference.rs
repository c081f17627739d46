//! What an edit changed: in the text, and in the results.

use houserules::report::{self, Agreement, Answer, Comparison, Shift, Untried};
use houserules::{Error, Rules};
use serde::Serialize;
use similar::{ChangeTag, TextDiff};

use crate::inputs::{Texts, field_text};
use crate::problems::{Ending, Main};
use crate::search::search;

/// Enough lines to remind somebody of what they did.
const MAX_LINES: usize = 40;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Difference {
    verdict: Agreement,
    is_exhaustive: bool,
    cases: u64,
    different: u64,
    share: f64,
    now_refused: u64,
    now_failed: u64,
    now_accepted: u64,
    tests: Vec<String>,
    refused: u64,
    undecided: u64,
    follows_sample: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    untried: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shift: Option<Shift>,
    parts: Vec<Part>,
    #[serde(skip_serializing_if = "Option::is_none")]
    smallest: Option<Case>,
    lines: Vec<Line>,
    more_lines: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Part {
    name: String,
    different: u64,
    is_bool: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    shift: Option<Shift>,
}

#[derive(Serialize)]
struct Case {
    inputs: Texts,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<String>,
    /// As a text of JSON.
    values: String,
    before: Ending,
    after: Ending,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<String>,
}

#[derive(Serialize)]
struct Line {
    kind: &'static str,
    text: String,
}

pub fn report(
    opened: &Rules,
    edited: &Rules,
    is_thorough: bool,
    main: &Main,
) -> Result<Difference, Error> {
    let found = search(opened, is_thorough).diff(edited)?;
    let mut lines = changed_lines(opened, edited);
    let part = |it: report::Part| Part {
        name: it.part,
        different: it.different,
        is_bool: it.is_bool,
        shift: it.shift,
    };
    Ok(Difference {
        smallest: smallest(&found, main),
        verdict: found.verdict,
        is_exhaustive: found.exhaustive,
        cases: found.cases,
        different: found.different,
        share: found.share,
        now_refused: found.now_refused,
        now_failed: found.now_failed,
        now_accepted: found.now_accepted,
        tests: found.tests,
        refused: found.refused,
        undecided: found.undecided,
        follows_sample: opened.traits().has_sample,
        untried: found.untried.map(untried),
        shift: found.shift,
        parts: found.parts.into_iter().map(part).collect(),
        more_lines: lines.split_off(lines.len().min(MAX_LINES)).len(),
        lines,
    })
}

fn untried(why: Untried) -> String {
    match why {
        Untried::Input(name) => {
            format!("Only the edited script has the input `{name}`, so only its default was tried.")
        }
        Untried::Default(name) => {
            format!("The default of `{name}` may differ, and no case leaves it out.")
        }
        _ => "The edited script allows other inputs, too many to try all.".into(),
    }
}

fn smallest(found: &Comparison, main: &Main) -> Option<Case> {
    let smallest = found.smallest.as_ref()?;
    let [before, after] = smallest.answers.clone().map(|answer| match answer {
        Answer::Result(json) => main.ending(Ok(json)),
        Answer::Error(error) => main.ending(Err(error)),
        Answer::Trouble(_) => unreachable!("both sides are scripts"),
    });
    Some(Case {
        inputs: smallest
            .case
            .inputs
            .iter()
            .map(|(name, it)| (name.clone(), field_text(it)))
            .collect(),
        seed: smallest.case.seed.map(|seed| seed.to_string()),
        values: found.input.as_ref()?.to_string(),
        before,
        after,
        rule: found.rule.clone(),
    })
}

/// Those of another file than the script's own come under its name.
fn changed_lines(opened: &Rules, edited: &Rules) -> Vec<Line> {
    let (line, mut all) = (|kind, text: &str| Line { kind, text: text.into() }, Vec::new());
    for (index, (name, text)) in edited.files().enumerate() {
        let old = match index {
            0 => opened.files().next(),
            _ => opened.files().skip(1).find(|it| it.0 == name),
        };
        let before = old.map_or("", |it| it.1);
        if index > 0 && before != text {
            all.push(line("file", name));
        }
        let lines = TextDiff::from_lines(before, text);
        all.extend(lines.iter_all_changes().filter_map(|change| match change.tag() {
            ChangeTag::Equal => None,
            ChangeTag::Delete => Some(line("old", change.value().trim_end())),
            ChangeTag::Insert => Some(line("new", change.value().trim_end())),
        }));
    }
    all
}
