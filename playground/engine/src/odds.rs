//! The odds of each result, as bars and a few figures.

use houserules::internals::analysis::json::{Object, array, string};
use houserules::internals::analysis::odds::histogram::{Bar, percent, short};
use houserules::internals::analysis::odds::{Method, Odds, odds};
use houserules::internals::analysis::search::{Origin, Settings};
use houserules::internals::engine::{Error, Program};

use crate::inputs::Fields;
use crate::search::Worker;

/// In bytes of JSON. Larger results are not taken apart.
const MAX_RESULTS: usize = 16 << 20;

/// Without `fields`, the inputs are drawn.
pub fn report(
    program: &Program,
    fields: Option<&Fields>,
    settings: &Settings,
) -> Result<String, Error> {
    let script = program.script();
    let given = fields.map_or(Ok(vec![None; script.inputs.len()]), |it| it.values(program))?;
    let found = odds(program, &given, settings, &Worker)?;
    let bars = bars(program, &found).into_iter().map(|bar| {
        Object::new()
            .text("label", &bar.label)
            .maybe("start", bar.start.as_deref().map(string))
            .raw("share", bar.probability.value)
            .text("percent", &percent(bar.probability.value))
            .maybe("fraction", bar.probability.exact.as_deref().map(string))
            .maybe("message", bar.message.as_deref().map(string))
    });
    let (runs, unexplored) = match &found.method {
        Method::Sampled { runs } => (Some(*runs), None),
        Method::Exact { unexplored } => (None, unexplored.as_ref().map(|it| percent(it.value))),
    };
    let mean = found.mean.as_ref().filter(|mean| mean.value.is_finite());
    let margin = mean.and_then(|mean| mean.interval).map(|(low, high)| (high - low) / 2.0);
    let quantiles = found.quantiles([0.05, 0.5, 0.95]);
    let arbitrary = (script.inputs.iter().zip(&found.origins))
        .filter(|(_, origin)| **origin == Origin::OpenType)
        .map(|(input, _)| string(&script[input.var].name));
    let report = Object::new()
        .raw("bars", array(bars))
        .maybe("runs", runs)
        .maybe("unexplored", unexplored.as_deref().map(string))
        .maybe("mean", mean.map(|mean| mean.value))
        .maybe("margin", margin.filter(|margin| margin.is_finite()))
        .maybe("quantiles", quantiles.map(|all| array(all.map(|it| string(&short(it))))))
        .maybe("results", results(program, &found))
        .raw("arbitrary", array(arbitrary));
    Ok(report.to_string())
}

/// The first range starts at the least result, and not at the round number below it.
fn bars(program: &Program, found: &Odds) -> Vec<Bar> {
    let mut bars = found.bars(program);
    if let (Some(first), Some([least])) = (bars.first_mut(), found.quantiles([0.0]))
        && let Some(start) = first.start.as_mut().filter(|start| !start.is_empty())
        && let Some((_, end)) = first.label.split_once("..")
    {
        *start = short(least);
        first.label = if end == start { end.to_owned() } else { format!("{start}..{end}") };
    }
    bars
}

/// Each result that is no number, with its share of the runs that have a result.
fn results(program: &Program, found: &Odds) -> Option<String> {
    if found.mean.is_some() {
        return None;
    }
    let (total, mut bytes) = (found.share_with_result(), 0);
    let all = found.results().map(|(value, outcome)| {
        let json = program.script().types.to_json(value, program.result_type());
        bytes += json.len();
        let share = outcome.probability.value / total;
        let is_usable = bytes <= MAX_RESULTS && share.is_finite();
        is_usable.then(|| Object::new().raw("value", json).raw("share", share))
    });
    all.collect::<Option<Vec<_>>>().map(array)
}
