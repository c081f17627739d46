//! What an edit changed: in the text, and in the results.

use houserules::internals::analysis::diff::{
    Answer, Disagreement, Other, Shift, Tolerance, Untried, Verdict, diff,
};
use houserules::internals::analysis::json::{Object, array, string};
use houserules::internals::analysis::odds::histogram::{percent, short};
use houserules::internals::analysis::search::Settings;
use houserules::internals::engine::{Error, Program};
use houserules::internals::source::FileId;
use similar::{ChangeTag, TextDiff};

use crate::inputs::field_texts;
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
        .text("percent", &percent(found.share))
        .raw("refused", found.refused)
        .raw("undecided", found.undecided)
        .raw("followsSample", opened.script().sample.is_some())
        .maybe("untried", found.untried.as_ref().map(|it| string(&untried(it))))
        .maybe("shift", found.shift.and_then(shift))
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
    shift.mean.is_finite().then(|| {
        Object::new()
            .raw("mean", shift.mean)
            .text("greatest", &short(shift.greatest))
            .raw("rises", shift.rises)
            .raw("falls", shift.falls)
    })
}

fn example(found: &Disagreement) -> Object {
    let words = |answer: &Answer| match answer {
        Answer::Result(json) => json.clone(),
        Answer::Error(error) => format!("no result: {error}"),
        Answer::Trouble(trouble) => trouble.message.clone(),
    };
    let rule = found.parting.as_ref().and_then(|parting| parting.rule.as_deref());
    Object::new()
        .raw("inputs", field_texts(&found.program, &found.example.values(&found.program)))
        .maybe("seed", found.example.seed().map(|seed| string(&seed.to_string())))
        .text("before", &words(&found.left))
        .text("after", &words(&found.right))
        .maybe("rule", rule.map(string))
}

fn changed_lines(opened: &Program, edited: &Program) -> Vec<Object> {
    let [before, after] = [opened, edited].map(|it| it.sources().file(FileId(0)).text.as_str());
    let lines = TextDiff::from_lines(before, after);
    let changed = lines.iter_all_changes().filter(|change| change.tag() != ChangeTag::Equal);
    let described = changed.map(|change| {
        Object::new()
            .raw("isNew", change.tag() == ChangeTag::Insert)
            .text("text", change.value().trim_end())
    });
    described.collect()
}
