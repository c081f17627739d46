//! The exact probabilities of the runs that have ended, and their lowest terms.

use std::collections::{BTreeMap, BTreeSet};

use num_bigint::{BigInt, BigUint};
use num_rational::BigRational;
use num_traits::{One, ToPrimitive, Zero};
use rustc_hash::FxHashMap;

use super::{Ending, Estimate, Method, Odds, Outcome};
use crate::number::int::gcd_u64;

/// Results with more different denominators than this have a mean too long to be worth writing.
const MOST_DENOMINATORS: usize = 256;

#[derive(Clone)]
pub(super) struct Ledger {
    /// What each draw multiplied the denominator by. The first is the number of inputs.
    factors: Vec<BigUint>,
    denominator: BigUint,
    /// Every prime of the denominator divides one of these.
    totals: BTreeSet<u64>,
    /// Each numerator, and how many factors its denominator has.
    endings: FxHashMap<Ending, (BigUint, usize)>,
}

fn common_factor(big: &BigUint, small: u64) -> u64 {
    gcd_u64((big % small).to_u64().unwrap_or(1), small)
}

impl Ledger {
    pub fn new(inputs: u64) -> Self {
        Self {
            factors: vec![inputs.into()],
            denominator: inputs.into(),
            totals: [inputs].into(),
            endings: FxHashMap::default(),
        }
    }

    pub fn draws(&self) -> usize {
        self.factors.len() - 1
    }

    pub fn denominator(&self) -> &BigUint {
        &self.denominator
    }

    pub fn last_factor(&self) -> &BigUint {
        &self.factors[self.draws()]
    }

    /// Makes the denominator fit draws with these total weights, unless that takes too many bits.
    pub fn next_draw(&mut self, totals: impl Iterator<Item = u64>, most_bits: u64) -> bool {
        let (totals, mut factor): (BTreeSet<u64>, _) = (totals.collect(), BigUint::one());
        for &total in &totals {
            factor *= total / common_factor(&factor, total);
            if factor.bits() > most_bits {
                return false;
            }
        }
        self.totals.extend(totals);
        self.denominator *= &factor;
        self.factors.push(factor);
        true
    }

    /// Adds numerators over the present denominator.
    pub fn enter(&mut self, endings: FxHashMap<Ending, BigUint>) {
        let depth = self.factors.len();
        for (ending, weight) in endings {
            let (numerator, since) = self.endings.entry(ending).or_insert((BigUint::zero(), depth));
            self.factors[*since..].iter().for_each(|factor| *numerator *= factor);
            *numerator += weight;
            *since = depth;
        }
    }

    /// Whether every run has ended.
    pub fn is_whole(&self) -> bool {
        let mut by_depth = vec![BigUint::zero(); self.factors.len()];
        self.endings.values().for_each(|(numerator, depth)| by_depth[depth - 1] += numerator);
        let sums = self.factors.iter().zip(by_depth);
        sums.fold(BigUint::zero(), |sum, (factor, ended)| sum * factor + ended) == self.denominator
    }

    /// Dividing by the small totals is far quicker than a greatest common divisor of long numbers.
    fn reduced(&self, mut top: BigUint, mut bottom: BigUint) -> Estimate {
        if let (Some(small_top), Some(small_bottom)) = (top.to_u64(), bottom.to_u64()) {
            let common = gcd_u64(small_top, small_bottom);
            return estimate(BigRational::new_raw(
                (small_top / common).into(),
                (small_bottom / common).into(),
            ));
        }
        for &total in self.totals.iter().filter(|&&total| total > 1) {
            let power = total.pow(u64::MAX.ilog(total));
            while let common @ 2.. = common_factor(&bottom, common_factor(&top, power)) {
                (top, bottom) = (top / common, bottom / common);
            }
        }
        estimate(BigRational::new_raw(top.into(), bottom.into()))
    }

    pub fn into_odds(mut self) -> Odds {
        let mut endings: Vec<_> = std::mem::take(&mut self.endings).into_iter().collect();
        endings.sort_unstable_by_key(|(_, (_, depth))| *depth);
        // Sums over the denominator that has been reached: of all endings, of results, and of
        // results times their numerators, by their own denominators.
        let (mut explored, mut results) = (BigUint::zero(), BigUint::zero());
        let mut moments = Some(BTreeMap::<i64, BigInt>::new());
        let (mut outcomes, mut denominator, mut endings) =
            (Vec::new(), BigUint::one(), endings.into_iter().peekable());
        for (factor, depth) in self.factors.iter().zip(1..) {
            (explored, results, denominator) =
                (explored * factor, results * factor, denominator * factor);
            moments
                .iter_mut()
                .flat_map(BTreeMap::values_mut)
                .for_each(|sum| *sum *= BigInt::from(factor.clone()));
            while let Some((ending, (numerator, _))) = endings.next_if(|(_, (_, at))| *at == depth)
            {
                explored += &numerator;
                if let Ending::Result(_) = ending {
                    results += &numerator;
                    moments = moments
                        .zip(ending.number().and_then(|number| number.as_fraction()))
                        .and_then(|(mut sums, (top, bottom))| {
                            *sums.entry(bottom).or_default() +=
                                BigInt::from(numerator.clone()) * top;
                            (sums.len() <= MOST_DENOMINATORS).then_some(sums)
                        });
                }
                outcomes.push(Outcome {
                    ending,
                    probability: self.reduced(numerator, denominator.clone()),
                });
            }
        }
        outcomes.sort_unstable_by(|a, b| a.ending.cmp(&b.ending));
        let unexplored =
            (explored != denominator).then(|| self.reduced(&denominator - explored, denominator));
        let moments = moments.filter(|_| unexplored.is_none() && !results.is_zero());
        let mut odds = Odds::new(Method::Exact { unexplored }, outcomes);
        if let Some(moments) = moments.filter(|_| !odds.has_undecided()) {
            let sum: BigRational = moments
                .into_iter()
                .map(|(bottom, top)| BigRational::new_raw(top, bottom.into()))
                .sum();
            odds.mean = Some(estimate(sum / BigInt::from(results)));
        }
        odds
    }
}

fn estimate(fraction: BigRational) -> Estimate {
    Estimate {
        value: fraction.to_f64().unwrap_or(0.0),
        exact: Some(fraction.to_string()),
        interval: None,
    }
}
