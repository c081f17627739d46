//! The value of a param or input whose mean is nearest a target. The mean need not be monotone.

use std::collections::BTreeMap;

use num_rational::BigRational;
use num_traits::Signed;

use super::sweep::work_out;
use super::values::misuse;
use super::{Axis, Given, Point, Question, Sweep, Values};
use crate::analysis::odds::{Method, Odds, Summary, has_mean};
use crate::analysis::search::{Host, Job, Settings};
use crate::engine::{Error, Program};
use crate::number::{BigFraction, Number};
use crate::source::{Diagnostic, Help, Setting};

/// Up to this many values are all tried.
const FEW_VALUES: usize = 1_001;

/// Of more, so many are tried at even distances. Then the most promising gaps are cut again and again.
const FIRST_LOOK: usize = 200;
const GAPS: usize = 6;
const CUTS: usize = 4;

/// A mean is near a target if it is within this share of it.
const NEAR: f64 = 0.05;

#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub mean: Number,
    /// How far off still counts as near.
    pub within: Option<Number>,
}

pub struct Tuning {
    pub target: Target,
    /// In the order of the values. `sweep.points` has the odds of each.
    pub tried: Vec<Trial>,
    pub sweep: Sweep,
    /// Among `tried`, all that are as near as any. Empty if none has a mean.
    pub nearest: Vec<usize>,
    pub is_near: bool,
    /// Whether every value was tried.
    pub is_exhaustive: bool,
}

pub struct Trial {
    /// Which of the axis's values.
    pub index: usize,
    pub summary: Summary,
    pub is_exact: bool,
    /// The share of runs that have no result.
    pub lost: f64,
}

pub fn tune(
    program: &Program,
    given: Given,
    axis: &Axis,
    target: Target,
    settings: &Settings,
    host: &dyn Host,
) -> Result<Tuning, Error> {
    if !has_mean(program.result_type()) {
        let ty = program.script().types.type_name(program.result_type());
        let error =
            Diagnostic::error("no-mean", format!("the result is a `{ty}`, which has no mean"))
                .help(
                    Help::from("say which number or condition to aim at, like ")
                        .setting_to(Setting::Of, "result.score"),
                );
        return Err(misuse(program, error));
    }
    let question = Question { program, given, rows: None, axes: std::slice::from_ref(axis) };
    let (job, count, goal) = (Job { settings, host }, axis.count(), target.mean.to_f64());
    let mut next: Vec<usize> = match count <= FEW_VALUES || matches!(axis.values, Values::Listed(_))
    {
        true => (0..count).collect(),
        false => cuts(0, count - 1, FIRST_LOOK).chain([0, count - 1]).collect(),
    };
    let (mut found, mut undecided) = (BTreeMap::<usize, (Trial, Point)>::new(), 0);
    while !next.is_empty() && !job.is_cancelled() {
        // Coarse before fine, so that what is done by any moment covers the range.
        let mut places: Vec<_> = next.into_iter().enumerate().collect();
        places.sort_by_key(|(position, _)| position.reverse_bits());
        let places: Vec<_> = places.into_iter().map(|(_, index)| vec![index]).collect();
        for point in
            work_out(question, &places, Job { settings: &settings.after(undecided), host })?
        {
            let odds = point.odds.as_ref().ok().filter(|odds| !odds.is_cancelled);
            if let Some((odds, summary)) = odds.zip(point.summary(program)) {
                undecided += odds.runs_undecided;
                found.insert(point.at[0], (Trial::new(point.at[0], odds, summary), point));
            }
        }
        next = promising(&Vec::from_iter(found.values().map(|(trial, _)| trial)), goal);
    }
    let (tried, points): (Vec<Trial>, Vec<Point>) = found.into_values().unzip();
    let distances: Vec<_> = tried.iter().map(|trial| trial.distance(target.mean)).collect();
    let least = distances.iter().flatten().min();
    let is_nearest = |at: &usize| least.is_some() && distances[*at].as_ref() == least;
    let nearest: Vec<usize> = (0..tried.len()).filter(is_nearest).collect();
    let means = || tried.iter().filter_map(Trial::mean);
    let range = means().fold(f64::MIN, f64::max) - means().fold(f64::MAX, f64::min);
    let usual = NEAR * if goal == 0.0 { range } else { goal.abs() };
    let allowed = target.within.map_or(BigRational::from_float(usual), fraction);
    Ok(Tuning {
        target,
        is_near: least.zip(allowed).is_some_and(|(least, allowed)| *least <= allowed),
        is_exhaustive: tried.len() == count,
        sweep: Sweep { planned: points.len() + usize::from(job.is_cancelled()), points },
        nearest,
        tried,
    })
}

/// The values between two that cut their gap into so many parts.
fn cuts(low: usize, high: usize, parts: usize) -> impl Iterator<Item = usize> {
    let parts = parts.min(high - low) as u128;
    (1..parts).map(move |part| low + ((high - low) as u128 * part / parts) as usize)
}

/// Values in the gaps where the mean crosses the goal, and beside those that come nearest.
fn promising(tried: &[&Trial], goal: f64) -> Vec<usize> {
    let off = |trial: &Trial| trial.mean().map_or(f64::INFINITY, |mean| mean - goal);
    let mut gaps: Vec<_> = tried.windows(2).map(|pair| (pair[0], pair[1])).collect();
    let merit = |&(low, high): &(&Trial, &Trial)| {
        let crosses = (f64::MIN..0.0).contains(&(off(low) * off(high)));
        (!crosses, off(low).abs().min(off(high).abs()).to_bits())
    };
    // Gaps that are closed keep their rank, so the search ends once the best are.
    gaps.sort_by_key(merit);
    let nearest = gaps.iter().min_by_key(|gap| merit(gap).1).map(|gap| merit(gap).1);
    let beside = gaps.iter().skip(GAPS).filter(|gap| Some(merit(gap).1) == nearest).take(2);
    gaps.iter()
        .take(GAPS)
        .chain(beside)
        .flat_map(|(low, high)| cuts(low.index, high.index, CUTS))
        .collect()
}

fn fraction(number: Number) -> Option<BigRational> {
    BigFraction::of(number)
        .map(|it| it.reduced())
        .or_else(|| BigRational::from_float(number.to_f64()))
}

impl Trial {
    fn new(index: usize, odds: &Odds, summary: Summary) -> Self {
        let is_exact = matches!(odds.method, Method::Exact { .. });
        Self { index, summary, is_exact, lost: odds.share_without_result() }
    }

    pub fn mean(&self) -> Option<f64> {
        self.summary.mean.as_ref().map(|mean| mean.value)
    }

    fn distance(&self, target: Number) -> Option<BigRational> {
        let mean = self.summary.mean.as_ref()?;
        let exact = mean.exact.as_ref().and_then(|exact| exact.parse().ok());
        Some((exact.or_else(|| BigRational::from_float(mean.value))? - fraction(target)?).abs())
    }
}

impl Tuning {
    /// The first of the nearest.
    pub fn best(&self) -> Option<&Trial> {
        self.nearest.first().map(|at| &self.tried[*at])
    }
}
