//! What stands for each point's odds where several are shown together.

use std::collections::{BTreeMap, BTreeSet};

use super::{Point, Sweep};
use crate::analysis::odds::histogram::{labels, percent};
use crate::analysis::odds::{Ending, Method, Odds, Summary};
use crate::engine::Program;

impl Point {
    /// If its results have a mean.
    pub fn summary(&self, program: &Program) -> Option<Summary> {
        self.odds.as_ref().ok()?.summary(program.result_type())
    }
}

impl Sweep {
    /// How the odds were reached, and what a mean leaves out, for where only means are shown.
    pub fn caveats(&self, program: &Program) -> Vec<String> {
        let is_sampled = |odds: &&Odds| matches!(odds.method, Method::Sampled { .. });
        let unexplored = |odds: &Odds| match &odds.method {
            Method::Exact { unexplored: Some(rest) } => rest.value,
            _ => 0.0,
        };
        let mut words = vec![match (self.odds().filter(is_sampled).count(), self.odds().count()) {
            (0, _) => "exact".into(),
            (some, all) if some == all => "sampled".into(),
            (some, all) => format!("{some} of {all} sampled"),
        }];
        let summaries = self.points.iter().filter_map(|point| point.summary(program));
        let most = |shares: &mut dyn Iterator<Item = f64>| shares.fold(0.0, f64::max);
        for (share, what) in [
            (most(&mut self.odds().map(unexplored)), "of runs are unexplored"),
            (most(&mut self.odds().map(Odds::share_without_result)), "of runs have none"),
            (most(&mut summaries.filter_map(|it| Some(it.none?.value))), "are `none`"),
        ] {
            words.extend((share > 0.0).then(|| format!("up to {} {what}", percent(share))));
        }
        words.extend(self.is_cancelled().then(|| "interrupted".into()));
        words
    }
}

/// For results that are not numbers: each outcome with its probability at every point. Where there
/// are more than `most`, the rarest results share a line.
pub fn likeliest(program: &Program, points: &[Point], most: usize) -> Vec<(String, Vec<f64>)> {
    let results = points
        .iter()
        .flat_map(|point| &point.odds)
        .flat_map(|odds| odds.results().map(|(value, _)| value));
    let results = Vec::from_iter(results.collect::<BTreeSet<_>>());
    let labels: BTreeMap<_, _> = results.iter().copied().zip(labels(program, &results)).collect();
    let mut series = BTreeMap::<(bool, String), Vec<f64>>::new();
    for (index, Point { odds, .. }) in points.iter().enumerate() {
        for outcome in odds.iter().flat_map(|odds| &odds.outcomes) {
            let label = match &outcome.ending {
                Ending::Result(value) => (false, labels[value].clone()),
                Ending::Mishap(mishap) => (true, format!("({})", mishap.word())),
            };
            series.entry(label).or_insert_with(|| vec![0.0; points.len()])[index] +=
                outcome.probability.value;
        }
    }
    let mishaps = series.split_off(&(true, String::new()));
    let mut series: Vec<_> = series.into_iter().map(|((_, label), it)| (label, it)).collect();
    series.sort_by(|a, b| b.1.iter().sum::<f64>().total_cmp(&a.1.iter().sum()));
    if series.len() + mishaps.len() > most {
        let others = series.split_off(most.saturating_sub(mishaps.len() + 1));
        let share = |point: usize| others.iter().map(|(_, shares)| shares[point]).sum();
        series.push((format!("{} others", others.len()), (0..points.len()).map(share).collect()));
    }
    series.extend(mishaps.into_iter().map(|((_, label), it)| (label, it)));
    series
}
