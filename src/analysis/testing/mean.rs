//! A test of the mean result over all draws.

use num_rational::BigRational;
use num_traits::Signed;

use super::{Settings, TestRun, Verdict};
use crate::analysis::odds::{Ending, Method, Odds, odds};
use crate::analysis::search;
use crate::engine::{ErrorKind, Options, Program};
use crate::number::{BigFraction, Number};
use crate::source::{Diagnostic, Span};
use crate::types::Value;

pub struct Mean {
    pub value: Number,
    pub within: Option<Number>,
    pub span: Span,
}

impl TestRun {
    /// For a run that has passed on these inputs.
    pub(super) fn judged_by_mean(
        self,
        expected: &Mean,
        given: &[Option<Value>],
        program: &Program,
        settings: &Settings,
    ) -> Self {
        let options = Options { checks: false, trace: false, ..settings.options.clone() };
        let search =
            search::Settings { options, seed: settings.seed, ..search::Settings::default() };
        let (verdict, why) = match odds(program, given, &search, settings.options.threads.host()) {
            Ok(odds) => match judge(expected, &odds, program) {
                Some(problem) => problem,
                None => return self,
            },
            Err(error) => return self.stopped_by(&error),
        };
        Self { verdict, ..self.failed(why.label(expected.span, ""), program) }
    }
}

fn judge(expected: &Mean, odds: &Odds, program: &Program) -> Option<(Verdict, Diagnostic)> {
    let failed =
        |message: String| Some((Verdict::Failed, Diagnostic::error("test-failed", message)));
    let undecided = |message: String, help: &str| {
        Some((Verdict::Undecided, Diagnostic::error("undecided-mean", message).help(help)))
    };
    let mut mishaps = odds
        .outcomes
        .iter()
        .filter_map(|it| if let Ending::Mishap(mishap) = &it.ending { Some(mishap) } else { None });
    if let Some(mishap) = mishaps.clone().find(|it| it.kind != ErrorKind::Limit) {
        return failed(format!(
            "some runs have no result, so there is no mean: {}",
            mishap.message
        ));
    }
    if let Some(mishap) = mishaps.next() {
        return undecided(
            format!("some runs are undecided: {}", mishap.message),
            "`odds` shows how many",
        );
    }
    let mean = odds.summary(program.result_type()).and_then(|summary| summary.mean);
    let Some(mean) = mean.filter(|_| !odds.is_cancelled) else {
        return undecided("the mean was not worked out".into(), "run the test to its end");
    };
    let (within, is_whole) = (
        expected.within.unwrap_or(Number::ZERO),
        matches!(odds.method, Method::Exact { unexplored: None }),
    );
    let exact =
        mean.exact.as_ref().filter(|_| is_whole).and_then(|it| it.parse::<BigRational>().ok());
    let [wanted, allowed] = [expected.value, within].map(|it| Some(BigFraction::of(it)?.reduced()));
    let margin = mean.interval.map_or(0.0, |(low, high)| (high - mean.value).max(mean.value - low));
    let (off, tolerance) = ((mean.value - expected.value.to_f64()).abs(), within.to_f64());
    let is_near = exact
        .zip(wanted.zip(allowed))
        .map(|(exact, (wanted, allowed))| (exact - wanted).abs() <= allowed);
    let shown = Number::from_f64(mean.value).map_or(String::new(), |it| it.to_string());
    let how = match (
        &odds.method,
        mean.exact.filter(|it| is_whole && it.contains('/') && it.len() <= 40),
    ) {
        (_, Some(exact)) => format!("{shown} ({exact})"),
        (Method::Sampled { runs }, _) => format!("{shown} ± {margin:.1e} in {runs} samples"),
        _ => shown,
    };
    match is_near {
        Some(true) => None,
        None if margin > tolerance || (tolerance == 0.0 && !is_whole) => undecided(
            format!("the mean is {how}, which is not sure enough to tell"),
            "allow more, as in `within 0.01`",
        ),
        None if off <= tolerance => None,
        _ if tolerance == 0.0 => {
            failed(format!("expected a mean of {}, but it is {how}", expected.value))
        }
        _ => failed(format!(
            "expected a mean of {} within {within}, but it is {how}",
            expected.value
        )),
    }
}
