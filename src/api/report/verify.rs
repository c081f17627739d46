use serde::Serialize;

use super::{Repeat, embed, is_false};
use crate::analysis::search::{Example, Luck};
use crate::analysis::verify as found;
use crate::api::kept::Kept;
use crate::api::{Json, Problem, Rules};
use crate::check::tree::RuleId;
use crate::engine::{Options, Play, Program};
use crate::render::{self, Screen, Style};
use crate::source::Wording;

/// Whether any input or draw breaks an `invariant` or `ensure`, or makes a run fail.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verification {
    pub verdict: Verdict,
    /// The runs that were not refused.
    pub cases: u64,
    pub refused: u64,
    /// By name: the smallest that fails, or else the first that reached a limit.
    #[serde(serialize_with = "embed")]
    pub input: Option<Json>,
    /// Where that case depends on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// Each counted from 0, where they are too rare to find a seed for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draws: Option<Vec<u64>>,
    /// Where every move was tried.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "embed")]
    pub moves: Option<Json>,
    /// How many were tried, where play can go round or the cases are too many to count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub states: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Problem>,
    /// Whether it counted through the cases, and took no samples.
    pub exhaustive: bool,
    /// The runs that reached a limit.
    pub undecided: u64,
    pub never_fired: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    #[serde(skip_serializing_if = "is_false")]
    pub interrupted: bool,
    /// For its `input`, unless that has no seed.
    #[serde(skip)]
    pub repeat: Option<Repeat>,
    /// A `test` line that keeps a failure. It expects what the script gives now.
    #[serde(skip)]
    pub test_line: Option<String>,
    #[serde(skip)]
    found: Kept<(found::Verification, Program, Options, Wording)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// Every input and every draw was tried.
    Proved,
    /// Nothing failed in the samples.
    Held,
    Failed,
    /// Nothing failed, but a run reached a limit, no input was accepted, or it was cancelled.
    Undecided,
}

impl Verification {
    /// The verdict, and what it leaves out.
    pub fn render(&self, style: Style) -> String {
        let (found, program, _, wording) = &*self.found;
        Screen::written(style, |out| render::verify::verdict(out, program, found, *wording))
    }

    /// Its `input`, with the trace that leads to a failure. It starts with an empty line.
    pub fn render_case(&self, style: Style) -> String {
        let (found, program, options, _) = &*self.found;
        Screen::written(style, |out| render::verify::example(out, program, found, options))
    }

    /// `options` are those with which its example is run again.
    pub(crate) fn of(
        found: found::Verification,
        rules: &Rules,
        options: Options,
        wording: Wording,
    ) -> Self {
        let (program, is_failure) = (&rules.program, found.verdict == found::Verdict::Failed);
        let (example, error) =
            found.example.as_ref().map(|(example, error)| (example, error)).unzip();
        let replayed = example.and_then(|it| replay(it, program, &options, is_failure));
        let repeat = replayed.as_ref().map(|(whole, _)| Repeat {
            // A search allows fewer steps than a run does, so a case that reached the limit takes it along.
            max_steps: (!is_failure).then_some(options.limits.steps),
            ..Repeat::of(whole, program, &options)
        });
        let test_line = replayed.filter(|_| is_failure).zip(repeat.as_ref()).map(
            |((whole, result), repeat)| {
                render::case::test_line(program, &whole, rules.words.iter(), repeat.seed, &result)
            },
        );
        let name = |&rule: &RuleId| program.script()[rule].name.clone();
        Verification {
            verdict: match found.verdict {
                found::Verdict::Proved => Verdict::Proved,
                found::Verdict::Held => Verdict::Held,
                found::Verdict::Failed => Verdict::Failed,
                found::Verdict::Undecided => Verdict::Undecided,
            },
            cases: found.cases,
            refused: found.refused,
            input: example.map(|it| Json(it.to_json(program))),
            seed: example.and_then(|it| it.telling_seed(program, &options)),
            draws: example.and_then(|it| match &it.luck {
                Luck::Draws(answers) => Some(answers.clone()),
                _ => None,
            }),
            moves: example.filter(|_| found.tries_moves).map(|it| Json(it.moves.to_json())),
            states: found.states,
            error: error.map(|error| Problem::of(error.first(), &error.sources).worded(wording)),
            exhaustive: found.is_exhaustive,
            undecided: found.undecided,
            never_fired: found.never_fired.iter().map(name).collect(),
            help: found.advice(program).map(Into::into),
            interrupted: found.is_cancelled,
            repeat,
            test_line,
            found: Kept::new((found, program.clone(), options, wording)),
        }
    }
}

/// The example with all the moves of a run that checks nothing, and the JSON of that run's result.
fn replay(
    example: &Example,
    program: &Program,
    options: &Options,
    is_failure: bool,
) -> Option<(Example, String)> {
    let (seed, mut runner) = (example.seed()?, program.runner(options.clone()));
    let result = is_failure.then(|| example.load(&mut runner).and_then(|()| runner.run(seed)).ok());
    let json =
        result.flatten().map(|it| program.script().types.to_json(&it, program.result_type()));
    let moves = match options.play {
        Play::Best => options.moves.clone(),
        _ if is_failure => runner.moves_made(),
        _ => example.moves.clone(),
    };
    Some((Example { moves, ..example.clone() }, json.unwrap_or_else(|| "null".into())))
}
