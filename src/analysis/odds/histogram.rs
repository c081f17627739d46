//! Odds as a few dozen bars, for a terminal or a picture.

use super::{Ending, Estimate, Method, Odds, sampled};
use crate::analysis::chart::round_step;
use crate::analysis::distinct::Distinguisher;
use crate::engine::Program;
use crate::number::Number;
use crate::types::{Type, Value};

/// As many bars as fit a terminal's screen.
const MOST_BARS: usize = 32;

/// Results rarer than this, at either end, share one bar, so that they do not squeeze the rest.
const TAIL: f64 = 0.002;

#[derive(Clone, Debug)]
pub struct Bar {
    /// A result, or a range of them.
    pub label: String,
    /// Where a range starts, for an axis.
    pub start: Option<String>,
    pub probability: Estimate,
    /// For an error or a refusal.
    pub message: Option<String>,
}

/// A probability to three figures or so: `1.62%`.
pub fn percent(share: f64) -> String {
    match share * 100.0 {
        0.0 => "0%".into(),
        percent if percent < 0.001 => format!("{percent:.1e}%"),
        percent if percent < 0.1 => format!("{percent:.4}%"),
        percent if percent > 99.99 && share < 1.0 - 1e-13 => ">99.99%".into(),
        percent => format!("{percent:.2}%"),
    }
}

/// A measured value to six figures, without zeros at its end. One that is written without an
/// exponent keeps all its whole digits and a place, since rounding would pass for zeros.
pub fn figure(value: f64) -> String {
    let rounded = match value.abs() {
        1e5..1e15 => format!("{value:.1}"),
        1e15..1e21 => value.to_string(),
        _ => format!("{value:.5e}"),
    };
    Number::parse(&rounded).map_or_else(|| value.to_string(), |number| number.to_string())
}

/// A result: in full unless it has a long decimal.
pub fn short(number: Number) -> String {
    if number.decimal_places().is_some_and(|places| places <= 6) {
        number.to_string()
    } else {
        figure(number.to_f64())
    }
}

/// A label for each of these results, no two alike.
pub fn labels(program: &Program, results: &[&Value]) -> Vec<String> {
    let (types, ty) = (&program.script().types, program.result_type());
    Distinguisher::new(types, ty).write(results, |value| match value {
        Value::Number(number) => short(*number),
        _ => types.show(value, ty),
    })
}

impl Odds {
    pub fn bars(&self, program: &Program) -> Vec<Bar> {
        let (mut results, mut mishaps) = (Vec::new(), Vec::new());
        for outcome in &self.outcomes {
            match &outcome.ending {
                Ending::Result(value) => results.push((value, outcome)),
                Ending::Mishap(it) => mishaps.push(Bar {
                    message: Some(it.message.clone()),
                    ..Bar::new(it.word().into(), outcome.probability.clone())
                }),
            }
        }
        let is_whole = *program.result_type().present() == Type::Int;
        let mut bars = self.ranges(is_whole).unwrap_or_else(|| {
            let mut others = Vec::new();
            if results.len() > MOST_BARS {
                results.sort_by(|a, b| b.1.probability.value.total_cmp(&a.1.probability.value));
                others = results.split_off(MOST_BARS - 1);
            }
            let values: Vec<_> = results.iter().map(|(value, _)| *value).collect();
            let bars = (labels(program, &values).into_iter().zip(results))
                .map(|(label, (_, it))| Bar::new(label, it.probability.clone()));
            let rest = others.iter().map(|(_, it)| it.probability.value).sum();
            bars.chain(
                (!others.is_empty())
                    .then(|| Bar::new(format!("{} others", others.len()), self.share(rest))),
            )
            .collect()
        });
        bars.append(&mut mishaps);
        bars
    }

    fn share(&self, value: f64) -> Estimate {
        match self.method {
            Method::Sampled { runs } => sampled::share(value, runs),
            Method::Exact { .. } => Estimate { value, ..Estimate::default() },
        }
    }

    /// Bars of equal width, if the results are numbers and too many for a bar each.
    fn ranges(&self, is_whole: bool) -> Option<Vec<Bar>> {
        let numbers: Vec<_> = self
            .outcomes
            .iter()
            .filter_map(|it| Some((it.ending.number()?, &it.probability)))
            .collect();
        let [low, high] =
            self.quantiles([TAIL, 1.0 - TAIL]).filter(|_| numbers.len() > MOST_BARS)?;
        let step = round_step(high.to_f64() - low.to_f64(), MOST_BARS - 3);
        let step = if is_whole { step.max(Number::ONE) } else { step };
        let (first, last) = (low.floor_divide(step).ok()?, high.floor_divide(step).ok()?);
        let edges = (first..=last.checked_add(1)?)
            .take(2 * MOST_BARS)
            .map(|index| step.times(index.into()).ok())
            .collect::<Option<Vec<_>>>()?;
        let mut bins = vec![Vec::new(); edges.len() + 1];
        for (number, probability) in numbers {
            bins[edges.partition_point(|&edge| edge <= number)].push((number, probability));
        }
        let bar = |(index, bin): (usize, Vec<(Number, &Estimate)>)| {
            let (start, end) = (index.checked_sub(1).map(|at| edges[at]), edges.get(index));
            let label = match (start, end) {
                (Some(start), Some(_)) if is_whole && step == Number::ONE => start.to_string(),
                (Some(start), Some(end)) if is_whole => {
                    format!("{start}..{}", end.minus(Number::ONE).ok()?)
                }
                (Some(start), Some(end)) => format!("{start}..<{end}"),
                _ if bin.len() == 1 => short(bin[0].0),
                _ => format!("{}..{}", short(bin.first()?.0), short(bin.last()?.0)),
            };
            let probability = match bin[..] {
                [(_, only)] => only.clone(),
                _ => self.share(bin.iter().fold(0.0, |sum, (_, it)| sum + it.value)),
            };
            let start = start
                .map(|start| if end.is_some() { start.to_string() } else { format!("{start}+") });
            Some(Bar { start: Some(start.unwrap_or_default()), ..Bar::new(label, probability) })
        };
        Some(bins.into_iter().enumerate().filter_map(bar).collect())
    }
}

impl Bar {
    fn new(label: String, probability: Estimate) -> Self {
        Self { label, start: None, probability, message: None }
    }
}

impl Odds {
    /// How the odds were reached, in a few words.
    pub fn method_words(&self) -> String {
        match &self.method {
            Method::Exact { unexplored: None } => "exact".into(),
            Method::Exact { unexplored: Some(rest) } => {
                format!("exact, but for {} unexplored", percent(rest.value))
            }
            Method::Sampled { runs: 1 } => "1 sample".into(),
            Method::Sampled { runs } => format!("{runs} samples"),
        }
    }
}
