//! The odds of each result, as bars and a few figures.

use houserules::internals::analysis::json::{Object, array, string};
use houserules::internals::analysis::odds::histogram::{percent, short};
use houserules::internals::analysis::odds::{Method, odds};
use houserules::internals::analysis::search::{Origin, Settings};
use houserules::internals::engine::{Error, Program};

use crate::inputs::Fields;
use crate::search::Worker;

/// Without `fields`, the inputs are drawn.
pub fn report(
    program: &Program,
    fields: Option<&Fields>,
    settings: &Settings,
) -> Result<String, Error> {
    let script = program.script();
    let given = fields.map_or(Ok(vec![None; script.inputs.len()]), |it| it.values(program))?;
    let found = odds(program, &given, settings, &Worker)?;
    let bars = found.bars(program).into_iter().map(|bar| {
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
        .raw("arbitrary", array(arbitrary));
    Ok(report.to_string())
}
