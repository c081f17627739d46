//! How a case is put to a solution, and whether what comes back is the script's result.

use super::Answer;
use crate::analysis::json;
use crate::analysis::search::{Inputs, input_object};
use crate::analysis::testing::same_json;
use crate::engine::Program;
use crate::number::Number;
use crate::types::{Side, Type, Types, Value};

/// How a case is put to a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form {
    /// A JSON object keyed by input name. The answer is JSON.
    Object,
    /// A JSON array of the inputs in order. The answer is JSON.
    Arguments(Records),
    /// Lines of text, as a judge gives them. The answer is compared word by word.
    Text,
}

/// How a function gets a record. One that has a notation is a text in any case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Records {
    Arrays,
    Objects,
    /// As arrays, but an input that is a list of texts in a notation is run together into one.
    Joined,
}

impl Form {
    pub(super) fn question(self, program: &Program, inputs: &Inputs) -> String {
        let (script, types) = (program.script(), &program.script().types);
        let typed = (inputs.iter().zip(&script.inputs))
            .map(|(value, input)| (value.as_ref().unwrap_or(&Value::None), &script[input.var].ty));
        match self {
            Form::Object => json::ascii(input_object(program, inputs)),
            Form::Arguments(records) => {
                json::ascii(json::array(typed.map(|(it, ty)| argument(types, it, ty, records))))
            }
            Form::Text => {
                let parts = typed.map(|(value, ty)| types.to_lines(value, ty, Side::Input));
                parts.collect::<Vec<_>>().join("\n")
            }
        }
    }

    /// The script's answer and the solution's, if they differ.
    pub(super) fn difference(
        self,
        program: &Program,
        result: &Value,
        reply: String,
        within: Option<Number>,
    ) -> Option<(Answer, Answer)> {
        let (types, ty) = (&program.script().types, program.result_type());
        if self == Form::Text {
            let expected = types.to_lines(result, ty, Side::Result);
            // To a judge 007 is not 7, but it cannot mind how many zeros a decimal ends in.
            let by_value = within.is_some() || types.holds_number(ty);
            let (left, right) = (expected.split_whitespace(), reply.split_whitespace());
            let is_same = |(a, b): (&str, &str)| a == b || (by_value && are_close(a, b, within));
            let agree =
                left.clone().count() == right.clone().count() && left.zip(right).all(is_same);
            return (!agree).then(|| (text_answer(&expected), text_answer(&reply)));
        }
        let is_reply = |expected: &str| expected == reply || same_json(expected, &reply, within);
        let expected = types.to_json(result, ty);
        let agree = is_reply(&expected)
            || (self != Form::Object && is_reply(&types.to_arrays(result, ty, Side::Result)));
        (!agree).then_some((Answer::Result(expected), Answer::Result(reply)))
    }

    pub(super) fn expected(self, program: &Program, result: &Value) -> Answer {
        let (types, ty) = (&program.script().types, program.result_type());
        match self {
            Form::Text => text_answer(&types.to_lines(result, ty, Side::Result)),
            _ => Answer::Result(types.to_json(result, ty)),
        }
    }
}

fn argument(types: &Types, value: &Value, ty: &Type, records: Records) -> String {
    let has_notation = |item: &&Type| match item {
        Type::Record(id) => !types[*id].notations.is_empty(),
        Type::Enum(id) => types[*id].variants.iter().all(|it| !it.spellings.is_empty()),
        _ => false,
    };
    match (records, value, ty.present().item().filter(has_notation)) {
        (Records::Objects, ..) => types.input_json(value, ty),
        (Records::Joined, Value::List(items), Some(item)) => {
            let texts = items.iter().map(|it| types.to_lines(it, item, Side::Input));
            json::string(&texts.collect::<String>())
        }
        _ => types.to_arrays(value, ty, Side::Input),
    }
}

fn are_close(a: &str, b: &str, within: Option<Number>) -> bool {
    Number::parse(a).and(Number::parse(b)).is_some() && same_json(a, b, within)
}

/// Printed text as JSON: a number if it is just that, and otherwise a string.
fn text_answer(text: &str) -> Answer {
    let text = text.trim();
    let is_number = Number::parse(text).is_some() && same_json(text, text, None);
    Answer::Result(if is_number { text.into() } else { json::string(text) })
}
