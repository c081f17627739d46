//! How one input is handed to both sides, and how their outcomes are judged.

use std::fmt::Write;

use super::{Answer, Other};
use crate::analysis::search::{Inputs, input_object, load};
use crate::analysis::testing::same_json;
use crate::data::Data;
use crate::engine::{Error, ErrorKind, Program, Runner};
use crate::number::Number;
use crate::source::Diagnostic;
use crate::types::{Field, Type, Types, Value};

pub(super) struct Pairing<'a> {
    pub left: &'a Program,
    pub right: Other<'a>,
    within: Option<Number>,
    /// Where the types are declared alike, values cross as they are; otherwise as JSON.
    inputs_match: bool,
    results_match: bool,
}

pub(super) enum Judgement {
    Agree,
    Differ(Answer, Answer),
    LeftOut(LeftOut),
}

pub(super) enum LeftOut {
    Refused,
    Undecided,
    /// The script failed, so a solution has nothing to match.
    NoStandard,
}

impl<'a> Pairing<'a> {
    pub fn new(left: &'a Program, right: Other<'a>, within: Option<Number>) -> Result<Self, Error> {
        let mut pairing = Self { left, right, within, inputs_match: false, results_match: false };
        if let Other::Script(right) = right {
            check_inputs(left, right, |_| true, "the second script has no input")?;
            check_inputs(right, left, |has_default| !has_default, "the first script has no input")?;
            let [first, second] = [left, right].map(|program| {
                let script = program.script();
                let inputs = script
                    .inputs
                    .iter()
                    .map(|it| (script[it.var].name.clone(), script[it.var].ty.clone()));
                [Type::Unnamed(inputs.collect()), program.result_type().clone()]
                    .map(|ty| outline(&ty, &script.types))
            });
            (pairing.inputs_match, pairing.results_match) =
                (first[0] == second[0], first[1] == second[1]);
        }
        Ok(pairing)
    }

    pub fn load_right(&self, runner: &mut Runner, inputs: &Inputs) -> Result<(), Error> {
        if self.inputs_match {
            return load(runner, inputs);
        }
        runner.clear();
        runner.set_inputs(&Data::Json(&input_object(self.left, inputs)))
    }

    /// Two runs that go wrong in the same kind of way agree. One refusal alone is a difference.
    pub fn judge_scripts(
        &self,
        right: &Program,
        first: Result<Value, Error>,
        second: Result<Value, Error>,
    ) -> Judgement {
        if self.results_match
            && matches!((&first, &second), (Ok(first), Ok(second)) if first == second)
        {
            return Judgement::Agree;
        }
        match (answer(self.left, first), answer(right, second)) {
            (first, second) if first.is(ErrorKind::Limit) || second.is(ErrorKind::Limit) => {
                Judgement::LeftOut(LeftOut::Undecided)
            }
            (first, second) if first.is(ErrorKind::Refused) && second.is(ErrorKind::Refused) => {
                Judgement::LeftOut(LeftOut::Refused)
            }
            (first, second) if first.is(ErrorKind::Failed) && second.is(ErrorKind::Failed) => {
                Judgement::Agree
            }
            (first, second) => self.judge_answers(first, second),
        }
    }

    pub fn judge_answers(&self, first: Answer, second: Answer) -> Judgement {
        match (&first, &second) {
            (Answer::Result(a), Answer::Result(b)) if a == b || same_json(a, b, self.within) => {
                Judgement::Agree
            }
            _ => Judgement::Differ(first, second),
        }
    }

    /// What a solution must answer, or why it is not asked.
    pub fn standard(&self, outcome: Result<Value, Error>) -> Result<Answer, LeftOut> {
        match answer(self.left, outcome) {
            answer if answer.is(ErrorKind::Refused) => Err(LeftOut::Refused),
            answer if answer.is(ErrorKind::Limit) => Err(LeftOut::Undecided),
            Answer::Error(_) => Err(LeftOut::NoStandard),
            answer => Ok(answer),
        }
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

fn answer(program: &Program, outcome: Result<Value, Error>) -> Answer {
    outcome.map_or_else(Answer::Error, |value| {
        Answer::Result(program.script().types.to_json(&value, program.result_type()))
    })
}

/// Fails on an input of `program` that `other` lacks, if it is `needed` given whether it has a default.
fn check_inputs(
    program: &Program,
    other: &Program,
    needed: fn(bool) -> bool,
    complaint: &str,
) -> Result<(), Error> {
    let (script, others) = (program.script(), other.script());
    let inputs = script
        .inputs
        .iter()
        .filter(|input| needed(input.default.is_some()))
        .map(|input| &script[input.var]);
    for input in inputs {
        if !others.inputs.iter().any(|it| others[it.var].name == input.name) {
            let diagnostic =
                Diagnostic::error("inputs-differ", format!("{complaint} `{}`", input.name))
                    .label(input.span, "only this script takes it")
                    .help("inputs are matched by name, so give both scripts the same ones");
            return Err(Error::new(ErrorKind::Usage, vec![diagnostic], program.sources().clone()));
        }
    }
    Ok(())
}

/// Everything about a type that decides what a `Value` of it means.
fn outline(ty: &Type, types: &Types) -> String {
    let (mut text, mut pending, mut seen) = (String::new(), vec![ty.clone()], Vec::new());
    while let Some(ty) = pending.pop() {
        _ = write!(text, "{};", types.type_name(&ty));
        if seen.contains(&ty) {
            continue;
        }
        let mut add_fields = |text: &mut String, fields: &[Field]| {
            for field in fields {
                _ = write!(text, "{} {},", field.name, field.is_state);
                pending.push(field.shape.ty());
            }
        };
        match &ty {
            Type::Record(id) => {
                _ = write!(text, "{:?}", types[*id].notation);
                add_fields(&mut text, &types[*id].fields);
            }
            Type::Enum(id) => {
                for variant in &types[*id].variants {
                    _ = write!(text, "{} {:?}", variant.name, variant.spellings);
                    add_fields(&mut text, &variant.fields);
                }
            }
            Type::List(inner) | Type::Set(inner) | Type::Optional(inner) => {
                pending.push(Type::clone(inner))
            }
            Type::Map(key, value) => pending.extend([Type::clone(key), Type::clone(value)]),
            Type::Unnamed(fields) => pending.extend(fields.iter().map(|(_, ty)| ty.clone())),
            _ => {}
        }
        seen.push(ty);
    }
    text
}
