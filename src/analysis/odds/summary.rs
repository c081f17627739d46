//! One figure for a result that is not always a number: a `Bool`, a `T?`, or each field of a record.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, ToPrimitive, Zero};

use super::histogram::{figure, percent};
use super::spread::rational;
use super::{Ending, Estimate, Method, Odds, Outcome, sampled};
use crate::data::sheet::write::{Column, Spread};
use crate::types::{Type, Types, Value};

#[derive(Clone, Debug)]
pub struct Summary {
    /// Of the runs that have a value. `true` counts as 1.
    pub mean: Option<Estimate>,
    /// How likely the result is to be `none`, if it ever is.
    pub none: Option<Estimate>,
    /// The runs that have a value, as numbers.
    pub numbers: Odds,
    /// Whether the mean is how often a `Bool` is true.
    pub is_share: bool,
}

/// The odds of one field of a record.
pub struct Field {
    /// Like `position.x`.
    pub name: String,
    pub ty: Type,
    pub odds: Odds,
}

pub fn has_mean(ty: &Type) -> bool {
    matches!(ty.present(), Type::Int | Type::Number | Type::Bool)
}

/// The fields that are summed up one by one. Only a record has any.
pub fn fields_of(types: &Types, ty: &Type) -> Vec<Column> {
    match types.fields_of(ty.present()).is_empty() {
        true => Vec::new(),
        false => Spread::new(types, ty, "result").columns,
    }
}

impl Odds {
    /// For results of a type that has a mean.
    pub fn summary(&self, ty: &Type) -> Option<Summary> {
        let is_share = *ty.present() == Type::Bool;
        let none = self.results().find(|(value, _)| **value == Value::None);
        let none = none.map(|(_, outcome)| outcome.probability.clone());
        let numbers = match has_mean(ty) {
            false => return None,
            true if !is_share && none.is_none() => self.clone(),
            true => self.regrouped(|value| match value {
                Value::None => None,
                Value::Bool(truth) => Some(Value::Int((*truth).into())),
                number => Some(number.clone()),
            }),
        };
        let mut mean = numbers.mean.clone();
        if let (Some(mean), true, Method::Sampled { runs }) = (&mut mean, is_share, &self.method) {
            let counted = libm::round(*runs as f64 * numbers.share_with_result());
            *mean = sampled::share(mean.value, counted as u64);
        }
        Some(Summary { mean, none, numbers, is_share })
    }

    pub fn fields(&self, types: &Types, ty: &Type) -> Vec<Field> {
        let field = |column: Column| {
            let odds = self.regrouped(|whole| Some(column.of(whole).clone()));
            Field { name: column.name, ty: column.ty, odds }
        };
        fields_of(types, ty).into_iter().map(field).collect()
    }

    /// The odds of what each result gives. Those that give nothing are left out, as mishaps are.
    fn regrouped(&self, part: impl Fn(&Value) -> Option<Value>) -> Odds {
        let mut groups = BTreeMap::<Value, Vec<&Estimate>>::new();
        for (value, outcome) in self.results() {
            if let Some(part) = part(value) {
                groups.entry(part).or_default().push(&outcome.probability);
            }
        }
        let groups = groups.into_iter().map(|(value, all)| (Ending::Result(value), all));
        let unexplored = match &self.method {
            Method::Exact { unexplored } => unexplored,
            &Method::Sampled { runs } => {
                let times = |it: &&Estimate| libm::round(it.value * runs as f64) as u64;
                let counts = groups.map(|(ending, all)| (ending, all.iter().map(times).sum()));
                return sampled::of_counts(counts.collect(), runs);
            }
        };
        let (mut outcomes, mut sums) =
            (Vec::new(), Some((BigRational::zero(), BigRational::zero())));
        for (ending, all) in groups {
            let exact = exact_sum(&all);
            let value = ending.number().filter(|it| it.as_fraction().is_some()).and_then(rational);
            sums = (sums.zip(value).zip(exact.as_ref()))
                .map(|(((total, weight), value), share)| (total + value * share, weight + share));
            let rough =
                || Estimate { value: all.iter().map(|it| it.value).sum(), ..Estimate::default() };
            outcomes.push(Outcome { ending, probability: exact.map_or_else(rough, estimate) });
        }
        let mut odds = Odds::new(self.method.clone(), outcomes);
        if let (Some((total, weight)), None) = (sums.filter(|it| !it.1.is_zero()), unexplored) {
            odds.mean = Some(estimate(total / weight));
        }
        odds
    }
}

fn estimate(exact: BigRational) -> Estimate {
    Estimate {
        value: exact.to_f64().unwrap_or(f64::NAN),
        exact: Some(exact.to_string()),
        interval: None,
    }
}

/// Few denominators differ, so adding by denominator saves most of the reducing.
fn exact_sum(shares: &[&Estimate]) -> Option<BigRational> {
    let mut tops = BTreeMap::<&str, BigInt>::new();
    for share in shares {
        let exact = share.exact.as_deref()?;
        let (top, bottom) = exact.split_once('/').unwrap_or((exact, ""));
        *tops.entry(bottom).or_default() += top.parse::<BigInt>().ok()?;
    }
    let fraction =
        |(bottom, top): (&str, _)| BigRational::new(top, bottom.parse().unwrap_or(BigInt::one()));
    Some(tops.into_iter().map(fraction).sum())
}

impl Summary {
    /// The mean in a few figures, for a grid.
    pub fn short_words(&self) -> String {
        let Some(mean) = &self.mean else { return String::new() };
        match self.numbers.spread() {
            _ if self.is_share => percent(mean.value),
            Some(spread) if spread.deviation < 1e-3 * mean.value.abs() => spread.mean_words(),
            _ if mean.value.abs() >= 1000.0 => figure(libm::round(mean.value)),
            _ => figure(format!("{:.3e}", mean.value).parse().unwrap_or(mean.value)),
        }
    }

    /// Half the width of the mean's 95% interval, if it comes from samples.
    pub fn margin(&self) -> Option<f64> {
        let Estimate { value, interval, .. } = self.mean.as_ref()?;
        let wilson =
            interval.filter(|_| self.is_share).map(|(low, high)| (high - value).max(value - low));
        wilson.or_else(|| self.numbers.mean_margin())
    }
}
