//! On which inputs two versions disagree, how often, and by how much.

mod compare;
mod counts;
mod defaults;
mod form;
mod outline;
mod pairing;
mod parts;
mod search;

use super::explain::Ending;
use super::search::{Example, Host, Job, Luck, Settings, load};
use super::testing::{Difference, Trace, first_difference};
use crate::check::tree::Mode;
use crate::engine::{Error, ErrorKind, Options, Play, Program};
use crate::number::Number;

pub use form::{Form, Records};
use pairing::Pairing;

/// What the first script is compared with.
#[derive(Clone, Copy)]
pub enum Other<'a> {
    Script(&'a Program),
    Solution(&'a dyn Solution),
}

/// A program outside the engine, which answers a text that holds the inputs with one for the result.
pub trait Solution: Sync {
    fn form(&self) -> Form;

    /// One answer for each case, in order. They may end early, after a trouble or on cancellation.
    fn answer(&self, cases: &[String]) -> Vec<Result<String, Trouble>>;

    /// The answer of a copy that has seen no other case.
    fn answer_afresh(&self, case: &str) -> Option<Result<String, Trouble>>;

    /// Whether each call to `answer` has to start the program.
    fn is_restarted(&self) -> bool;
}

/// Why a solution gave no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trouble {
    pub code: &'static str,
    pub message: String,
    /// The end of what it wrote to its standard error.
    pub output: String,
    pub help: Option<String>,
    /// Meeting it again would take seconds or tell nothing, so its input is not shrunk.
    pub is_final: bool,
}

impl Trouble {
    pub fn new(code: &'static str, message: String) -> Self {
        Self { code, message, output: String::new(), help: None, is_final: false }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Tolerance {
    /// Numbers this close are the same.
    pub within: Option<Number>,
    /// Sampling may end once this many inputs differ.
    pub enough: Option<u64>,
}

#[derive(Clone, Debug)]
pub enum Answer {
    /// As JSON.
    Result(String),
    Error(Error),
    Trouble(Trouble),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Every input and every draw was tried.
    Same,
    NoneFound,
    Different,
}

/// How far the second result is above the first, where both are numbers and differ.
#[derive(Clone, Copy, Debug)]
pub struct Shift {
    pub mean: f64,
    /// Over all cases, with those that agree.
    pub mean_overall: f64,
    /// Over the cases in which both sides have a result: how far the mean result moves.
    pub mean_of_results: f64,
    /// The one furthest from zero.
    pub greatest: Number,
    pub rises: u64,
    pub falls: u64,
}

/// How a `Bool` result, or one field of a record, differed.
#[derive(Clone, Debug)]
pub struct Part {
    /// Like `position.x`, or `result` for the whole.
    pub name: String,
    /// In how many cases.
    pub changes: u64,
    /// It then rises where it becomes true.
    pub is_bool: bool,
    pub shift: Option<Shift>,
}

/// The differing cases in which a side has no result, by how the second ends.
#[derive(Clone, Copy, Debug, Default)]
pub struct Endings {
    pub now_refused: u64,
    pub now_failed: u64,
    pub now_accepted: u64,
}

/// What was left, although every value of the first script's inputs was tried.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Untried {
    /// Only the second has an input of this name, which kept its default.
    Input(String),
    /// Its types allow others, too many to try all.
    TooMany,
    /// The default of this input or field may differ.
    Default(String),
}

#[derive(Clone)]
pub struct Disagreement {
    pub example: Example,
    /// The script from whose inputs the example was drawn, and in whose types it is.
    pub program: Program,
    /// Its inputs as they were handed to the other side.
    pub sent: String,
    pub left: Answer,
    pub right: Answer,
    /// Where the traces of two scripts part.
    pub parting: Option<Difference>,
    /// A solution that is given this case alone gets it right.
    pub depends_on_history: bool,
}

pub struct Comparison {
    pub verdict: Verdict,
    pub is_exhaustive: bool,
    pub untried: Option<Untried>,
    pub is_cancelled: bool,
    /// The cases on which the two were compared.
    pub cases: u64,
    pub different: u64,
    /// How many of those have an input that only the second script takes.
    pub only_second: u64,
    /// How likely a case is to differ.
    pub share: f64,
    /// Small cases and bounds, tried beside the samples when those showed nothing.
    pub probes: u64,
    /// The tests whose inputs differ. They are tried when the samples show nothing.
    pub tests: Vec<String>,
    pub endings: Endings,
    pub refused: u64,
    pub undecided: u64,
    /// The inputs on which the script failed, so that a solution had nothing to match.
    pub failed: u64,
    /// A solution got nothing right, which suggests that it expects or gives another shape.
    pub is_always_wrong: bool,
    pub shift: Option<Shift>,
    pub parts: Vec<Part>,
    pub smallest: Option<Disagreement>,
}

pub fn diff(
    left: &Program,
    right: Other,
    tolerance: Tolerance,
    settings: &Settings,
    host: &dyn Host,
) -> Result<Comparison, Error> {
    // A solution is sent the inputs alone, so it cannot be told what was asked.
    let by_chance = if let Other::Script(_) = right { Play::Any } else { Play::Best };
    let settings = &settings.drawing_asks(left.script(), by_chance);
    if let Other::Script(right) = right
        && right.script().first_rule(Mode::Choose).is_some()
    {
        left.check_has_no_ask()?;
    }
    left.check_playable(&settings.options)?;
    if let Other::Script(right) = right {
        right.check_playable(&settings.options)?;
    }
    let pairing = Pairing::new(left, right, tolerance.within)?;
    let mut comparison = compare::compare(Job { settings, host }, &pairing, tolerance.enough)?;
    if let (Some(smallest), Other::Script(right)) = (&mut comparison.smallest, right)
        && smallest.is_from(left)
        && [left, right].iter().any(|it| !it.script().rules.is_empty())
    {
        smallest.parting = parting(&pairing, right, &smallest.example, settings);
    }
    Ok(comparison)
}

fn parting(
    pairing: &Pairing,
    right: &Program,
    example: &Example,
    settings: &Settings,
) -> Option<Difference> {
    let Luck::Seed(seed) = example.luck else { return None };
    let options = Options { trace: true, checks: false, cancel: None, ..settings.options.clone() };
    let (mut first, mut second) = (pairing.left.runner(options.clone()), right.runner(options));
    load(&mut first, &example.inputs).and(pairing.load_right(&mut second, &example.inputs)).ok()?;
    let has_rule =
        |it: &Program, name: &str| it.script().rules.iter().any(|rule| rule.name == name);
    first_difference(
        &Trace::record(pairing.left, &mut first, seed).0,
        &Trace::record(right, &mut second, seed).0,
        |old, new| !has_rule(right, old) && has_rule(pairing.left, new),
    )
}

impl Disagreement {
    pub fn is_from(&self, program: &Program) -> bool {
        std::ptr::eq(self.program.script(), program.script())
    }
}

impl Answer {
    /// A result as it is; anything else as `{"error": {code, message}}`.
    pub fn to_json(&self) -> String {
        let (code, message) = match self {
            Answer::Result(json) => return super::json::safe(json.clone()),
            Answer::Error(error) => (error.first().code, &*error.first().message),
            Answer::Trouble(trouble) => (trouble.code, &*trouble.message),
        };
        super::json::of(&Ending::of_error(code, message))
    }

    fn is(&self, kind: ErrorKind) -> bool {
        matches!(self, Answer::Error(error) if error.kind == kind)
    }
}
