//! The mean and deviation of the results, and the mean in words.
//!
//! Both are worked out from each result's distance to the median. A double would lose those
//! distances among results like 10^17 + 3.

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::Signed;

use super::histogram::figure;
use super::sampled::Z;
use super::{Method, Odds};
use crate::number::Number;

/// A mean is shown to within this share of the deviation.
const RESOLUTION: f64 = 0.01;

/// No result that is written in full has more places than this.
const MOST_PLACES: u32 = 62;

pub struct Spread {
    pub least: Number,
    pub greatest: Number,
    pub deviation: f64,
    median: Number,
    /// Of the mean, from the median.
    offset: f64,
}

impl Odds {
    /// Of the runs that have a result, if all their results are numbers.
    pub fn spread(&self) -> Option<Spread> {
        let (numbers, [median]) = (self.numbers()?, self.quantiles([0.5])?);
        // Halves, so that the distance between the two greatest doubles is one too.
        let half_distance = |number: Number| match number.minus(median) {
            Ok(distance) => distance.to_f64() / 2.0,
            Err(_) => number.to_f64() / 2.0 - median.to_f64() / 2.0,
        };
        let halves = || numbers.iter().map(|&(number, share)| (half_distance(number), share));
        let mean: f64 = halves().map(|(half, share)| half * share).sum();
        // `hypot` squares nothing that could overflow.
        let deviation = halves()
            .fold(0.0, |sum, (half, share)| libm::hypot(sum, (half - mean) * libm::sqrt(share)));
        let (least, greatest) = (numbers.first()?.0, numbers.last()?.0);
        Some(Spread { least, greatest, deviation: 2.0 * deviation, median, offset: 2.0 * mean })
    }

    /// Half the width of the mean's 95% interval, if it comes from samples.
    pub fn mean_margin(&self) -> Option<f64> {
        let Method::Sampled { runs } = self.method else { return None };
        let results = libm::round(runs as f64 * self.share_with_result());
        (results >= 2.0).then_some(Z * self.spread()?.deviation / libm::sqrt(results - 1.0))
    }
}

impl Spread {
    pub fn mean(&self) -> f64 {
        (self.median.to_f64() + self.offset).clamp(self.least.to_f64(), self.greatest.to_f64())
    }

    /// The mean to six figures, or to as many more as place it among the results.
    pub fn mean_words(&self) -> String {
        let usual = figure(self.mean());
        self.finer_mean(&usual).unwrap_or(usual)
    }

    fn finer_mean(&self, usual: &str) -> Option<String> {
        let mean = rational(self.median)? + BigRational::from_float(self.offset)?;
        let range = rational(self.least)?..=rational(self.greatest)?;
        let tolerance = BigRational::from_float(self.deviation * RESOLUTION)?;
        let fits =
            |shown: &BigRational| range.contains(shown) && (shown - &mean).abs() <= tolerance;
        if usual.contains('e') || fits(&rational(Number::parse(usual)?)?) {
            return None;
        }
        // A single result with no last place is as near as `usual` shows it.
        let most =
            if self.deviation > 0.0 { MOST_PLACES } else { self.least.decimal_places()? as u32 };
        (0..=most).find_map(|places| {
            let unit = BigInt::from(10).pow(places);
            let digits = (&mean * &unit).round().to_integer();
            fits(&BigRational::new(digits.clone(), unit)).then(|| decimal(&digits, places as usize))
        })
    }
}

pub(super) fn rational(number: Number) -> Option<BigRational> {
    match number.as_fraction() {
        Some((top, bottom)) => Some(BigRational::new(top.into(), bottom.into())),
        None => BigRational::from_float(number.to_f64()),
    }
}

fn decimal(digits: &BigInt, places: usize) -> String {
    let unsigned = format!("{:0width$}", digits.magnitude(), width = places + 1);
    let (whole, fraction) = unsigned.split_at(unsigned.len() - places);
    let (sign, point) =
        (if digits.is_negative() { "-" } else { "" }, if places > 0 { "." } else { "" });
    format!("{sign}{whole}{point}{fraction}")
}
