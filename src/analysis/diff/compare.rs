//! Goes through the first side's inputs, then those that only the second takes, and gives the verdict.

use super::counts::Counts;
use super::defaults::doubtful_default;
use super::pairing::Pairing;
use super::search::Search;
use super::{Comparison, Other, Untried, Verdict};
use crate::analysis::search::{Job, Tally};
use crate::engine::Error;

pub(super) fn compare(
    job: Job,
    pairing: &Pairing,
    enough: Option<u64>,
) -> Result<Comparison, Error> {
    let search = Search::new(job, pairing);
    let counted = search.count_through();
    let is_counted = counted.is_some();
    let mut counts = counted.unwrap_or_else(|| search.sample_fairly(enough));
    let (mut probes, mut tests) = (0, Vec::new());
    if !is_counted && counts.different == 0 && !search.is_settled(&counts) {
        counts.add(search.try_tests(&mut tests));
    }
    if !is_counted && counts.different == 0 && !search.is_settled(&counts) {
        counts.add(findings(search.probe(), &mut probes));
    }
    let mut is_cut_short = search.is_settled(&counts);
    if let Some(error) = counts.error {
        return Err(error);
    }
    let is_always_wrong = search.is_always_wrong(&counts);
    let mut smallest = counts.simplest.take().map(|found| search.simplify(found));

    let (mut untried, mut only_second) = (pairing.extra_input().map(Untried::Input), 0);
    // A `sample` says which inputs matter.
    let looks_further = !is_cut_short && pairing.left.script().sample.is_none();
    if looks_further && let Some(reversed) = pairing.reversed() {
        let search = Search::new(job, &reversed);
        let counted = if is_counted { search.count_through() } else { None };
        untried = counted.is_none().then_some(Untried::TooMany);
        let mut further = match counted {
            Some(counted) => counted,
            None if counts.different == 0 => findings(search.probe(), &mut probes),
            None => Counts::default(),
        };
        (is_cut_short, only_second) = (search.is_settled(&further), further.different);
        smallest = smallest.or_else(|| further.simplest.take().map(|found| search.simplify(found)));
        counts.add(further);
    }

    if let (None, 0, Other::Script(right)) = (&untried, counts.different, pairing.right) {
        untried = doubtful_default(pairing.left, right).map(Untried::Default);
    }
    let is_cancelled = job.is_cancelled();
    let is_exhaustive = is_counted && untried.is_none() && !is_cut_short && !is_cancelled;
    let is_whole = is_exhaustive && counts.undecided + counts.failed == 0 && counts.cases > 0;
    Ok(Comparison {
        verdict: match counts.different {
            0 if is_whole => Verdict::Same,
            0 => Verdict::NoneFound,
            _ => Verdict::Different,
        },
        is_exhaustive,
        untried: untried.filter(|_| is_counted),
        is_cancelled,
        cases: counts.cases,
        different: counts.different,
        only_second,
        share: if counts.different == 0 { 0.0 } else { counts.different_weight / counts.weight },
        probes,
        tests,
        endings: counts.endings,
        refused: counts.refused,
        undecided: counts.undecided,
        failed: counts.failed,
        is_always_wrong,
        shift: counts.shift(),
        parts: counts.parts(),
        smallest,
    })
}

/// Probes are no fair sample, so they join the other cases only if they found something.
fn findings(probed: Counts, probes: &mut u64) -> Counts {
    *probes += probed.cases;
    if probed.different > 0 || probed.error.is_some() { probed } else { Counts::default() }
}
