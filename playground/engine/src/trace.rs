//! One run as steps to walk through, and its state as series to plot.

use std::collections::BTreeMap;

use houserules::traces::{self, Moment, Phrase, Series};
use houserules::{Error, Inputs, Rules};
use serde::Serialize;

use crate::problems::{Main, Range};
use crate::runner;

/// Of one answer. The page asks again for others.
const MAX_ROWS: usize = 1_000;

/// For a run that is long though few rules fire.
const MAX_STEPS: u64 = 1_000_000_000;

/// A game is solved before its first move, which the run has shown to be possible.
const MAX_STEPS_OF_A_GAME: u64 = 5_000_000_000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Trace {
    rows: Vec<TraceRow>,
    first: usize,
    moments: Vec<Moment>,
    is_partial: bool,
    is_cut: bool,
    series: Vec<Series>,
}

#[derive(Serialize)]
struct TraceRow {
    #[serde(flatten)]
    row: Row,
    values: BTreeMap<String, Option<f64>>,
}

#[derive(Serialize)]
pub struct Row {
    ticks: String,
    rules: Vec<Rule>,
    depth: usize,
    bindings: Vec<String>,
    phrases: Vec<Phrase>,
}

#[derive(Serialize)]
struct Rule {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    range: Option<Range>,
}

pub fn trace(
    rules: &Rules,
    inputs: &Inputs,
    seed: u64,
    first: usize,
    main: &Main,
) -> Result<Trace, Error> {
    let steps = if rules.traits().is_solvable { MAX_STEPS_OF_A_GAME } else { MAX_STEPS };
    let traces::Trace { moments, rows, series, is_partial, is_cut, .. } =
        runner(rules, steps).seed(seed).trace(inputs, first..first.saturating_add(MAX_ROWS))?;
    let rows = rows
        .into_iter()
        .map(|(it, values)| TraceRow { row: row(it, main), values: values.into_iter().collect() });
    Ok(Trace { rows: rows.collect(), first, moments, is_partial, is_cut, series })
}

pub fn row(
    traces::Row { ticks, rules, depth, bindings, phrases, .. }: traces::Row,
    main: &Main,
) -> Row {
    let rules = rules.into_iter().map(|(name, place)| Rule { name, range: main.range(&place) });
    Row { ticks, rules: rules.collect(), depth, bindings, phrases }
}
