use serde::Serialize;

use super::{Case, Repeat, embed, is_false};
use crate::analysis::diff::{self as found, Trouble, Untried};
use crate::analysis::odds::histogram::short;
use crate::api::kept::Kept;
use crate::api::{Error, Json};
use crate::data::Data;
use crate::engine::{Options, Program};
use crate::render::{self, Screen, Style};
use crate::source::Wording;

/// On which inputs two versions disagree, how often, and by how much.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    pub verdict: Agreement,
    pub cases: u64,
    pub different: u64,
    /// By name: the smallest on which they differ.
    #[serde(serialize_with = "embed")]
    pub input: Option<Json>,
    /// What each side makes of it: a result, or `{"error": {code, message}}`.
    #[serde(serialize_with = "embed")]
    pub left: Option<Json>,
    #[serde(serialize_with = "embed")]
    pub right: Option<Json>,
    /// Unless it is 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// The first that does something else on that input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// Whether every case was tried.
    pub exhaustive: bool,
    /// These three count cases that were left out.
    pub refused: u64,
    pub undecided: u64,
    pub failed: u64,
    /// How far the second result is above the first, where both are numbers and differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_shift: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "embed")]
    pub greatest_shift: Option<Json>,
    /// Where the result is a `Bool` or a record.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Part>,
    #[serde(skip_serializing_if = "is_false")]
    pub interrupted: bool,
    /// How likely a case is to differ.
    #[serde(skip)]
    pub share: f64,
    /// These three count the cases in which only one side has a result, by how the second ends.
    #[serde(skip)]
    pub now_refused: u64,
    #[serde(skip)]
    pub now_failed: u64,
    #[serde(skip)]
    pub now_accepted: u64,
    /// The tests whose inputs differ. They are tried when the samples show nothing.
    #[serde(skip)]
    pub tests: Vec<String>,
    #[serde(skip)]
    pub untried: Option<Untried>,
    #[serde(skip)]
    pub shift: Option<Shift>,
    /// A program got nothing right, which suggests that it expects or gives another shape.
    #[serde(skip)]
    pub all_differ: bool,
    #[serde(skip)]
    pub smallest: Option<Disagreement>,
    #[serde(skip)]
    found: Kept<(found::Comparison, Program, Wording)>,
}

/// How a number moves from the first side to the second.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Shift {
    /// Over all the cases in which both sides have a result.
    pub mean: f64,
    /// The one furthest from zero, to a few figures.
    pub greatest: String,
    pub rises: u64,
    pub falls: u64,
}

/// One case on which the two sides differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Disagreement {
    pub case: Case,
    /// The inputs as they were handed to the other side.
    pub sent: String,
    /// By side, as are the `repeats`. A case that has no seed has none of those.
    pub answers: [Answer; 2],
    pub repeats: Option<[Repeat; 2]>,
    /// Where the traces of two scripts part, in words.
    pub parting: Option<String>,
    /// A program that is given this case alone gets it right.
    pub depends_on_history: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Result(Json),
    /// Of a script.
    Error(Error),
    /// Of a program.
    Trouble(Trouble),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Agreement {
    /// Every input and every draw was tried.
    Same,
    #[serde(rename = "none found")]
    NoneFound,
    Different,
}

/// How a `Bool` result, or one field of a record, differed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Part {
    /// Like `position.x`, or `result` for the whole.
    pub part: String,
    pub different: u64,
    /// The cases in which the second is higher. `true` is higher than `false`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub higher: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lower: Option<u64>,
    /// Where they differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_shift: Option<f64>,
    /// Over all cases.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overall_shift: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "embed")]
    pub greatest_shift: Option<Json>,
    #[serde(skip)]
    pub is_bool: bool,
    #[serde(skip)]
    pub shift: Option<Shift>,
}

fn shift(found: Option<found::Shift>) -> Option<Shift> {
    let found::Shift { mean_of_results: mean, greatest, rises, falls, .. } = found?;
    mean.is_finite().then(|| Shift { mean, greatest: short(greatest), rises, falls })
}

fn figure(shift: Option<found::Shift>, of: fn(found::Shift) -> f64) -> Option<f64> {
    shift.map(of).filter(|it| it.is_finite())
}

fn greatest(shift: Option<found::Shift>) -> Option<Json> {
    shift.map(|it| Json(it.greatest.to_string()))
}

impl Comparison {
    /// The verdict, and how often and by how much they differ.
    pub fn render(&self, style: Style) -> String {
        let (found, left, wording) = &*self.found;
        Screen::written(style, |out| render::diff::verdict(out, left, found, *wording))
    }

    pub(crate) fn of(
        found: found::Comparison,
        sides: [&Program; 2],
        options: &Options,
        wording: Wording,
    ) -> Self {
        let smallest = found.smallest.as_ref();
        let part = |it: &found::Part| Part {
            part: it.name.clone(),
            different: it.changes,
            higher: it.shift.map(|it| it.rises),
            lower: it.shift.map(|it| it.falls),
            mean_shift: figure(it.shift, |it| it.mean),
            overall_shift: figure(it.shift, |it| it.mean_overall),
            greatest_shift: greatest(it.shift),
            is_bool: it.is_bool,
            shift: shift(it.shift),
        };
        Comparison {
            verdict: match found.verdict {
                found::Verdict::Same => Agreement::Same,
                found::Verdict::NoneFound => Agreement::NoneFound,
                found::Verdict::Different => Agreement::Different,
            },
            cases: found.cases,
            different: found.different,
            input: smallest.map(|it| Json(it.example.to_json(&it.program))),
            left: smallest.map(|it| Json(it.left.to_json())),
            right: smallest.map(|it| Json(it.right.to_json())),
            seed: smallest.and_then(|it| it.example.seed()).filter(|&seed| seed != 0),
            rule: smallest.and_then(|it| it.parting.as_ref()?.rule.clone()),
            exhaustive: found.is_exhaustive,
            refused: found.refused,
            undecided: found.undecided,
            failed: found.failed,
            mean_shift: figure(found.shift, |it| it.mean),
            greatest_shift: greatest(found.shift),
            parts: found.parts.iter().map(part).collect(),
            interrupted: found.is_cancelled,
            share: found.share,
            now_refused: found.endings.now_refused,
            now_failed: found.endings.now_failed,
            now_accepted: found.endings.now_accepted,
            tests: found.tests.clone(),
            untried: found.untried.clone(),
            shift: shift(found.shift),
            all_differ: found.is_always_wrong,
            smallest: smallest.map(|it| Disagreement::of(it, sides, options, wording)),
            found: Kept::new((found, sides[0].clone(), wording)),
        }
    }
}

impl Disagreement {
    fn of(
        found: &found::Disagreement,
        sides: [&Program; 2],
        options: &Options,
        wording: Wording,
    ) -> Self {
        let (example, own) = (&found.example, &found.program);
        let repeat = |side: &Program| {
            if found.is_from(side) {
                return Repeat::of(example, own, options);
            }
            match (example.for_program(own, side), example.words(own)) {
                (Some(crossed), _) => Repeat::of(&crossed, side, options),
                (None, Some(words)) if are_refused(&words, own, side) => {
                    Repeat::of(example, own, options)
                }
                _ => Repeat::of_json(found.sent.clone()),
            }
        };
        Self {
            case: Case::of(example, own),
            sent: found.sent.clone(),
            answers: [&found.left, &found.right].map(|answer| match answer.clone() {
                found::Answer::Result(json) => Answer::Result(Json(json)),
                found::Answer::Error(error) => {
                    Answer::Error(Error::from_engine(error).worded(wording))
                }
                found::Answer::Trouble(trouble) => Answer::Trouble(trouble),
            }),
            repeats: example.seed().map(|_| sides.map(repeat)),
            parting: found.parting.as_ref().map(|it| it.message.clone()),
            depends_on_history: found.depends_on_history,
        }
    }
}

/// Whether `other` refuses one of these words for the inputs of `own`. A word may pass where the
/// JSON that it stands for did not, as 5 does for a `Text`.
fn are_refused(words: &[String], own: &Program, other: &Program) -> bool {
    let mut runner = other.runner(Options::default());
    let (own, other) = (own.script(), other.script());
    own.inputs.iter().zip(words).any(|(input, word)| {
        let index = other.inputs.iter().position(|it| other[it.var].name == own[input.var].name);
        runner.clear();
        index.is_some_and(|index| runner.set_input(index, &Data::Argument(word)).is_err())
    })
}
