//! What an edit changed: in the text, and in the results.

use houserules::internals::analysis::diff::{
    Answer, Disagreement, Other, Part, Shift, Tolerance, Untried, Verdict, diff,
};
use houserules::internals::analysis::json::{Object, array, string};
use houserules::internals::analysis::odds::histogram::short;
use houserules::internals::analysis::search::Settings;
use houserules::internals::engine::{Error, Program};
use houserules::internals::source::FileId;
use similar::{ChangeTag, TextDiff};

use crate::inputs::field_texts;
use crate::problems;
use crate::search::Worker;

/// Enough lines to remind somebody of what they did.
const MAX_LINES: usize = 40;

pub fn report(opened: &Program, edited: &Program, settings: &Settings) -> Result<String, Error> {
    let found = diff(opened, Other::Script(edited), Tolerance::default(), settings, &Worker)?;
    let verdict = match found.verdict {
        Verdict::Same => "same",
        Verdict::NoneFound => "none found",
        Verdict::Different => "different",
    };
    let lines = changed_lines(opened, edited);
    let report = Object::new()
        .text("verdict", verdict)
        .raw("isExhaustive", found.is_exhaustive)
        .raw("cases", found.cases)
        .raw("different", found.different)
        .raw("share", found.share)
        .raw("nowRefused", found.endings.now_refused)
        .raw("nowFailed", found.endings.now_failed)
        .raw("nowAccepted", found.endings.now_accepted)
        .raw("tests", array(found.tests.iter().map(|name| string(name))))
        .raw("refused", found.refused)
        .raw("undecided", found.undecided)
        .raw("followsSample", opened.script().sample.is_some())
        .maybe("untried", found.untried.as_ref().map(|it| string(&untried(it))))
        .maybe("shift", found.shift.and_then(shift))
        .raw("parts", array(found.parts.iter().map(part)))
        .maybe("smallest", found.smallest.as_ref().map(example))
        .raw("lines", array(lines.iter().take(MAX_LINES)))
        .raw("moreLines", lines.len().saturating_sub(MAX_LINES));
    Ok(report.to_string())
}

fn untried(why: &Untried) -> String {
    match why {
        Untried::Input(name) => {
            format!("Only the edited script has the input `{name}`, so only its default was tried.")
        }
        Untried::Default(name) => {
            format!("The default of `{name}` may differ, and no case leaves it out.")
        }
        Untried::TooMany => "The edited script allows other inputs, too many to try all.".into(),
    }
}

fn shift(shift: Shift) -> Option<Object> {
    shift.mean_of_results.is_finite().then(|| {
        Object::new()
            .raw("mean", shift.mean_of_results)
            .text("greatest", &short(shift.greatest))
            .raw("rises", shift.rises)
            .raw("falls", shift.falls)
    })
}

fn part(part: &Part) -> Object {
    (Object::new().text("name", &part.name).raw("different", part.changes))
        .raw("isBool", part.is_bool)
        .maybe("shift", part.shift.and_then(shift))
}

fn example(found: &Disagreement) -> Object {
    let ending = |answer: &Answer| match answer {
        Answer::Result(json) => problems::ending(Ok(json)),
        Answer::Error(error) => problems::ending(Err(error)),
        Answer::Trouble(_) => unreachable!("both sides are scripts"),
    };
    let rule = found.parting.as_ref().and_then(|parting| parting.rule.as_deref());
    Object::new()
        .raw("inputs", field_texts(&found.program, &found.example.values(&found.program)))
        .maybe("seed", found.example.seed().map(|seed| string(&seed.to_string())))
        .text("values", &found.example.to_json(&found.program))
        .raw("before", ending(&found.left))
        .raw("after", ending(&found.right))
        .maybe("rule", rule.map(string))
}

/// Those of another file than the script's own come under its name.
fn changed_lines(opened: &Program, edited: &Program) -> Vec<Object> {
    let line = |kind: &str, text: &str| Object::new().text("kind", kind).text("text", text);
    let mut all = Vec::new();
    for (id, file) in edited.sources().files() {
        let is_own = id == FileId(0);
        let old = opened.sources().files().find(|it| it.1.name == file.name && it.0 != FileId(0));
        let old = if is_own { Some(opened.sources().file(id)) } else { old.map(|it| it.1) };
        let before = old.map_or("", |it| it.text.as_str());
        if !is_own && before != file.text {
            all.push(line("file", &file.name));
        }
        let lines = TextDiff::from_lines(before, file.text.as_str());
        all.extend(lines.iter_all_changes().filter_map(|change| match change.tag() {
            ChangeTag::Equal => None,
            ChangeTag::Delete => Some(line("old", change.value().trim_end())),
            ChangeTag::Insert => Some(line("new", change.value().trim_end())),
        }));
    }
    all
}
