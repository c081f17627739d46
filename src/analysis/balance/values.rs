//! The values that a param or an input is given in turn.

use std::borrow::Cow;

use crate::analysis::json;
use crate::check::tree::Var;
use crate::data::{Document, check_json};
use crate::engine::{Error, ErrorKind, Program};
use crate::number::Number;
use crate::source::{Diagnostic, closest};
use crate::types::Type;

#[derive(Clone, Debug)]
pub struct Axis {
    pub name: String,
    pub values: Values,
}

#[derive(Clone, Debug)]
pub enum Values {
    /// Each with what it is called.
    Listed(Vec<(String, Document)>),
    Stepped(Steps),
}

/// Numbers at even distances, like `0.1..0.5/0.1`.
#[derive(Clone, Copy, Debug)]
pub struct Steps {
    first: Number,
    step: Number,
    pub count: usize,
}

impl Steps {
    /// Gives nothing for a word that is no range. Without a step, `usual` gives one for the span.
    pub fn parse(word: &str, usual: impl Fn(Number) -> Number) -> Option<Result<Self, String>> {
        let (first, rest) = word.split_once("..")?;
        let (last, step) =
            rest.split_once('/').map_or((rest, None), |(last, step)| (last, Some(step)));
        let (last, excludes_last) =
            last.strip_prefix('<').map_or((last, false), |last| (last, true));
        let (first, last) = (Number::parse(first.trim())?, Number::parse(last.trim())?);
        let steps = || {
            let too_many = |_| format!("`{word}` has too many values");
            let span = last.minus(first).map_err(too_many)?;
            let step = step.map_or(Some(usual(span)), |step| Number::parse(step.trim()));
            let Some(step) = step.filter(|step| *step > Number::ZERO) else {
                return Err(format!("the step of `{word}` is no number above 0"));
            };
            let whole = span.floor_divide(step).map_err(too_many)?;
            let is_left_out = excludes_last && step.times(whole.into()) == Ok(span);
            match usize::try_from(whole.saturating_add(i64::from(!is_left_out))) {
                Ok(1) if span > Number::ZERO && !is_left_out => {
                    Err(format!("`{word}` needs a smaller step, like `0.1..0.5/0.1`"))
                }
                Ok(count @ 1..) => Ok(Self { first, step, count }),
                _ => Err(format!("`{word}` has no values: write the lower end first")),
            }
        };
        Some(steps())
    }

    pub fn word(&self, index: usize) -> String {
        let value = self.step.times((index as i64).into()).and_then(|it| self.first.plus(it));
        value.unwrap_or(self.first).to_string()
    }
}

impl Axis {
    pub fn count(&self) -> usize {
        match &self.values {
            Values::Listed(all) => all.len(),
            Values::Stepped(steps) => steps.count,
        }
    }

    pub fn label(&self, index: usize) -> String {
        match &self.values {
            Values::Listed(all) => all[index].0.clone(),
            Values::Stepped(steps) => steps.word(index),
        }
    }

    /// A value that is no JSON is a string.
    pub fn json(&self, index: usize) -> String {
        let label = self.label(index);
        match check_json(&label) {
            Ok(()) => json::safe(label.replace(['\n', '\r', '\t'], " ")),
            Err(_) => json::string(&label),
        }
    }

    pub(super) fn document(&self, index: usize) -> Cow<'_, Document> {
        match &self.values {
            Values::Listed(all) => Cow::Borrowed(&all[index].1),
            Values::Stepped(steps) => Cow::Owned(Document::word(steps.word(index))),
        }
    }

    /// Which input it gives, if it is no param.
    pub(super) fn input(&self, program: &Program) -> Option<usize> {
        let script = program.script();
        script.inputs.iter().position(|input| script[input.var].name == self.name)
    }

    /// The type of the param or input of this name.
    pub fn type_of<'p>(program: &'p Program, name: &str) -> Result<&'p Type, Error> {
        let script = program.script();
        let vars =
            script.params.iter().map(|it| it.var).chain(script.inputs.iter().map(|it| it.var));
        let vars: Vec<&Var> = vars.map(|var| &script[var]).collect();
        if let Some(var) = vars.iter().find(|var| var.name == name) {
            return Ok(&var.ty);
        }
        let names: Vec<&str> = vars.iter().map(|var| var.name.as_str()).collect();
        let help = match closest(name, names.iter().copied()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if names.is_empty() => "it has none at all".into(),
            None => format!("it has `{}`", names.join("`, `")),
        };
        let message = format!("the script has no param or input `{name}`");
        Err(misuse(program, Diagnostic::error("unknown-param", message).help(help)))
    }
}

pub(super) fn misuse(program: &Program, error: Diagnostic) -> Error {
    Error::new(ErrorKind::Usage, vec![error], program.sources().clone())
}

/// The greatest power of ten that cuts the span into at least a hundred steps.
pub fn fine_step(span: Number) -> Number {
    let power = span.floor_log(10.into()).unwrap_or(0) - 2;
    Number::parse(&format!("1e{power}")).unwrap_or(Number::ONE)
}
