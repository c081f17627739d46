//! How one input is handed to both sides, and how their outcomes are judged.

use super::outline::{input_bounds, inputs_type, outline};
use super::parts::{Moved, Parts};
use super::{Answer, Form, Other, Trouble};
use crate::analysis::distinct::Distinguisher;
use crate::analysis::search::{Inputs, Pool, faithful_input_object, input_object, load};
use crate::analysis::testing::same_json;
use crate::data::Data;
use crate::engine::{Error, ErrorKind, Options, Program, Runner};
use crate::number::Number;
use crate::source::Diagnostic;
use crate::types::Value;

pub(super) struct Pairing<'a> {
    pub left: &'a Program,
    pub right: Other<'a>,
    /// `left` is the second script, whose inputs are gone through after those of the first.
    pub is_reversed: bool,
    within: Option<Number>,
    /// Where the types are declared alike, values cross as they are; otherwise as JSON.
    inputs_match: bool,
    /// There is one where the results' types are declared alike, so that their values can be compared.
    results: Option<Distinguisher<'a>>,
    parts: Parts,
    /// Of `left`, to see whether JSON reads back as the inputs that it was written for.
    readers: Pool<'a, Runner>,
}

#[allow(clippy::large_enum_variant, reason = "it is taken apart as soon as it is made")]
pub(super) enum Judgement {
    Agree,
    /// Which is to agree, though on no result.
    BothFail,
    Differ(Answer, Answer, Vec<Moved>),
    LeftOut(LeftOut),
}

pub(super) enum LeftOut {
    Refused,
    Undecided,
    /// The script failed, so a solution has nothing to match.
    NoStandard,
    /// It is one of the first script's inputs, met again among those of the second.
    Known,
}

impl<'a> Pairing<'a> {
    pub fn new(left: &'a Program, right: Other<'a>, within: Option<Number>) -> Result<Self, Error> {
        if let Other::Script(right) = right {
            check_inputs(left, right, |_| true, "the second script has no input")?;
            check_inputs(right, left, |has_default| !has_default, "the first script has no input")?;
        }
        Ok(Self::of(left, right, within))
    }

    fn of(left: &'a Program, right: Other<'a>, within: Option<Number>) -> Self {
        let are_alike = |describe: fn(&Program) -> String| matches!(right, Other::Script(right) if describe(left) == describe(right));
        let inputs_match = are_alike(|it| outline(&inputs_type(it), &it.script().types, false));
        let results = are_alike(|it| outline(it.result_type(), &it.script().types, false))
            .then(|| Distinguisher::new(&left.script().types, left.result_type()));
        let readers = Pool::new(|| left.runner(Options::default()));
        let parts = if let Other::Script(right) = right {
            Parts::of(left, right)
        } else {
            Parts::default()
        };
        Self { left, right, is_reversed: false, within, inputs_match, results, parts, readers }
    }

    /// The name of an input that only the second script has.
    pub fn extra_input(&self) -> Option<String> {
        let Other::Script(right) = self.right else { return None };
        let mut names = right.script().inputs.iter().map(|it| &right.script()[it.var].name);
        names.find(|name| !has_input(self.left, name)).cloned()
    }

    /// The two the other way round, if the second's inputs may have values that the first's do not.
    pub fn reversed(&self) -> Option<Self> {
        let Other::Script(right) = self.right else { return None };
        let is_needed = self.extra_input().is_none()
            && !(self.inputs_match && input_bounds(self.left) == input_bounds(right));
        is_needed.then(|| Self {
            is_reversed: true,
            ..Self::of(right, Other::Script(self.left), self.within)
        })
    }

    /// Whether these inputs of the second script are also among those of the first.
    pub fn is_known(&self, second: &mut Runner, first: &mut Runner, inputs: &Inputs) -> bool {
        if !self.is_reversed || self.load_right(first, inputs).is_err() {
            return false;
        }
        if self.inputs_match {
            return true;
        }
        // The first may accept them and yet lose a part, which then does not come back.
        let Some(kept) = input_values(first) else { return false };
        let sent = load(second, inputs).ok().and_then(|()| input_values(second));
        second.clear();
        let is_read = second.set_inputs(&Data::Json(&input_object(first.program(), &kept))).is_ok();
        is_read && input_values(second) == sent
    }

    pub fn load_right(&self, runner: &mut Runner, inputs: &Inputs) -> Result<(), Error> {
        if self.inputs_match {
            return load(runner, inputs);
        }
        runner.clear();
        runner.set_inputs(&Data::Json(&self.to_send(inputs)))
    }

    /// The inputs as the other side gets them.
    pub fn to_send(&self, inputs: &Inputs) -> String {
        match self.right {
            Other::Script(_) => self.readers.with(|reader| faithful_input_object(reader, inputs)),
            Other::Solution(solution) => solution.form().question(self.left, inputs),
        }
    }

    /// Two runs that go wrong in the same kind of way agree. One refusal alone is a difference.
    pub fn judge_scripts(
        &self,
        right: &Program,
        first: Result<Value, Error>,
        second: Result<Value, Error>,
    ) -> Judgement {
        let judgement = match (&self.results, &first, &second) {
            (Some(results), Ok(first), Ok(second)) => self.judge_values(results, first, second),
            _ => self.judge_outcomes(answer(self.left, &first), answer(right, &second)),
        };
        let Judgement::Differ(ours, theirs, mut moved) = judgement else { return judgement };
        if let (Ok(first), Ok(second)) = (&first, &second) {
            moved = self.parts.moved([(self.left, first), (right, second)]);
        }
        if self.is_reversed {
            moved.iter_mut().for_each(|part| part.shift = part.shift.map(Number::negate));
            return Judgement::Differ(theirs, ours, moved);
        }
        Judgement::Differ(ours, theirs, moved)
    }

    fn judge_values(&self, results: &Distinguisher, first: &Value, second: &Value) -> Judgement {
        let is_close = || {
            self.within.is_some()
                && same_json(&results.in_full(first), &results.in_full(second), self.within)
        };
        if first == second || is_close() {
            return Judgement::Agree;
        }
        let usual =
            |value: &Value| self.left.script().types.to_json(value, self.left.result_type());
        match <[String; 2]>::try_from(results.write(&[first, second], usual)) {
            // A double that is written just as a decimal is stands for that decimal.
            Ok([first, second]) if first != second => {
                Judgement::Differ(Answer::Result(first), Answer::Result(second), Vec::new())
            }
            _ => Judgement::Agree,
        }
    }

    fn judge_outcomes(&self, first: Answer, second: Answer) -> Judgement {
        match (first, second) {
            (first, second) if first.is(ErrorKind::Limit) || second.is(ErrorKind::Limit) => {
                Judgement::LeftOut(LeftOut::Undecided)
            }
            (first, second) if first.is(ErrorKind::Refused) && second.is(ErrorKind::Refused) => {
                Judgement::LeftOut(LeftOut::Refused)
            }
            (first, second) if first.is(ErrorKind::Failed) && second.is(ErrorKind::Failed) => {
                Judgement::BothFail
            }
            (first, second) => self.judge_answers(first, second),
        }
    }

    fn judge_answers(&self, first: Answer, second: Answer) -> Judgement {
        match (&first, &second) {
            (Answer::Result(a), Answer::Result(b)) if a == b || same_json(a, b, self.within) => {
                Judgement::Agree
            }
            _ => Judgement::Differ(first, second, Vec::new()),
        }
    }

    /// What a solution must answer, or why it is not asked.
    pub fn standard(&self, outcome: Result<Value, Error>) -> Result<Value, LeftOut> {
        outcome.map_err(|error| match error.kind {
            ErrorKind::Refused => LeftOut::Refused,
            ErrorKind::Limit => LeftOut::Undecided,
            _ => LeftOut::NoStandard,
        })
    }

    pub fn judge_reply(
        &self,
        form: Form,
        standard: &Value,
        reply: Result<String, Trouble>,
    ) -> Judgement {
        let difference = match reply {
            Ok(reply) => form.difference(self.left, standard, reply, self.within),
            Err(trouble) => Some((form.expected(self.left, standard), Answer::Trouble(trouble))),
        };
        difference
            .map_or(Judgement::Agree, |(left, right)| Judgement::Differ(left, right, Vec::new()))
    }

    pub fn chance_is_unfair(&self) -> Error {
        let diagnostic = Diagnostic::error(
            "chance-in-specification",
            "the script draws by chance, so no other program can match its results",
        )
        .help("make the draws an input, and draw that input in a `sample`");
        Error::new(ErrorKind::Usage, vec![diagnostic], self.left.sources().clone())
    }
}

fn answer(program: &Program, outcome: &Result<Value, Error>) -> Answer {
    match outcome {
        Ok(value) => Answer::Result(program.script().types.to_json(value, program.result_type())),
        Err(error) => Answer::Error(error.clone()),
    }
}

pub(super) fn input_values(runner: &mut Runner) -> Option<Inputs> {
    let count = runner.program().script().inputs.len();
    (0..count).map(|index| runner.input_value(index).ok().map(Some)).collect()
}

fn has_input(program: &Program, name: &str) -> bool {
    program.script().inputs.iter().any(|it| program.script()[it.var].name == name)
}

/// Fails on an input of `program` that `other` lacks, if it is `needed` given whether it has a default.
fn check_inputs(
    program: &Program,
    other: &Program,
    needed: fn(bool) -> bool,
    complaint: &str,
) -> Result<(), Error> {
    let script = program.script();
    let inputs = script
        .inputs
        .iter()
        .filter(|input| needed(input.default.is_some()))
        .map(|input| &script[input.var]);
    for input in inputs {
        if !has_input(other, &input.name) {
            let diagnostic =
                Diagnostic::error("inputs-differ", format!("{complaint} `{}`", input.name))
                    .label(input.span, "only this script takes it")
                    .help("inputs are matched by name, so give both scripts the same ones");
            return Err(Error::new(ErrorKind::Usage, vec![diagnostic], program.sources().clone()));
        }
    }
    Ok(())
}
