//! A script's problems, and what the page needs to draw a control for each param and input.

use houserules::scripts::{self, Checked, Form, Kind, Traits};
use houserules::{Declaration, Problem};
use serde::Serialize;

use crate::inputs::{Texts, field_text};
use crate::problems::{Main, Range, Shown};

/// More than anybody reads, and few enough to place quickly.
const MAX_PROBLEMS: usize = 100;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outline {
    compiles: bool,
    problems: Vec<Shown>,
    params: Vec<Param>,
    inputs: Vec<Input>,
    examples: Vec<Example>,
    has_chance: bool,
    has_choices: bool,
    is_solvable: bool,
    has_opponent: bool,
    players: Vec<String>,
    gives_table: bool,
}

#[derive(Serialize)]
struct Named {
    name: String,
    #[serde(rename = "type")]
    type_name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    doc: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Param {
    #[serde(flatten)]
    named: Named,
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    low: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    high: Option<f64>,
    excludes_high: bool,
    range: Range,
}

#[derive(Serialize)]
struct Input {
    #[serde(flatten)]
    named: Named,
    #[serde(skip_serializing_if = "Option::is_none")]
    default: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    form: Option<String>,
    choices: Vec<String>,
}

#[derive(Serialize)]
struct Example {
    name: String,
    inputs: Texts,
}

pub fn outline(Checked { problems, rules, inputs, params, .. }: Checked, main: &Main) -> Outline {
    let problems = rules.as_ref().map_or_else(|error| error.with_warnings(), |_| &problems);
    let (errors, warnings): (Vec<&Problem>, Vec<_>) = problems.iter().partition(|it| it.is_error());
    let Traits { has_chance, has_choices, is_solvable, has_opponent, players, gives_table, .. } =
        rules.as_ref().map(|rules| rules.traits()).unwrap_or_default();
    let examples = rules.iter().flat_map(|rules| rules.examples());
    Outline {
        compiles: rules.is_ok(),
        problems: errors
            .into_iter()
            .chain(warnings)
            .take(MAX_PROBLEMS)
            .map(|it| main.problem(it))
            .collect(),
        params: params.into_iter().filter_map(|it| param(it, main)).collect(),
        examples: examples.map(|it| example(it, &inputs)).collect(),
        inputs: inputs.into_iter().map(input).collect(),
        has_chance,
        has_choices,
        is_solvable,
        has_opponent,
        players,
        gives_table,
    }
}

fn param(declared: Declaration, main: &Main) -> Option<Param> {
    let Declaration { name, type_name, doc, optional, default, form, .. } = declared;
    let form = if form.depth == 0 && !optional { form } else { Form::default() };
    let kind = match form.kind {
        Kind::Int => "whole",
        Kind::Number => "number",
        Kind::Bool => "bool",
        _ => "other",
    };
    let [low, high] = [form.low, form.high].map(|end| end?.parse().ok());
    let (named, range) = (Named { name, type_name, doc }, main.range(&default?)?);
    Some(Param { named, kind, low, high, excludes_high: form.excludes_high, range })
}

fn input(Declaration { name, type_name, doc, optional, default, form, .. }: Declaration) -> Input {
    let in_list = |item: String, _| {
        if item.starts_with('[') { format!("[{item}, …]") } else { item + " …" }
    };
    Input {
        named: Named { name, type_name, doc },
        default: default
            .as_ref()
            .map(|it| it.text())
            .or(optional.then_some("none"))
            .map(Into::into),
        form: form.outline.map(|record| (0..form.depth).fold(record, in_list)),
        choices: if form.depth == 0 { form.choices } else { Vec::new() },
    }
}

/// The inputs that it leaves out are blank.
fn example(found: scripts::Example, inputs: &[Declaration]) -> Example {
    let texts = found.inputs.iter().map(field_text).chain(std::iter::repeat(String::new()));
    Example {
        inputs: inputs.iter().map(|it| it.name.clone()).zip(texts).collect(),
        name: found.name,
    }
}
