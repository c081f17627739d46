//! Random scripts must come out the same on every engine, and as the reference walks them.
//!
//! `AGREEMENT_SECONDS` runs for that long instead of a fixed few, and `AGREEMENT_SEED` sets the
//! first seed. A disagreement is shrunk and printed with its seed.

mod compare;
mod shrink;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use crate::generator::{self, Case};
use compare::{Fault, compare, compare_called};

const QUICK_SCRIPTS: u64 = 120;

/// One fault tends to show in many scripts, and each takes a while to shrink.
const MOST_FAULTS: usize = 4;

/// One script in four is run as a function of another.
fn judge(case: &Case) -> Result<&'static str, Fault> {
    let compare = if (case.seed / 10).is_multiple_of(4) { compare_called } else { compare };
    catch_unwind(AssertUnwindSafe(|| compare(case))).unwrap_or_else(|panic| {
        let words = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(Fault { kind: "a panic".into(), detail: words.unwrap_or_default().into() })
    })
}

fn setting(name: &str) -> Option<u64> {
    std::env::var(name)
        .ok()
        .map(|value| value.parse().unwrap_or_else(|_| panic!("{name} is no number")))
}

#[test]
fn random_scripts_come_out_the_same_everywhere() {
    let first = setting("AGREEMENT_SEED").unwrap_or(0);
    let end =
        setting("AGREEMENT_SECONDS").map(|seconds| Instant::now() + Duration::from_secs(seconds));
    let goes_on = |&seed: &u64| {
        seed == first || end.map_or(seed - first < QUICK_SCRIPTS, |end| Instant::now() < end)
    };
    let (mut tally, mut faults) = (BTreeMap::<&str, u64>::new(), Vec::new());
    for seed in (first..).take_while(goes_on) {
        let case = generator::case(seed);
        match judge(&case) {
            Ok(verdict) => *tally.entry(verdict).or_default() += 1,
            Err(fault) => {
                let same_fault =
                    |smaller: &Case| judge(smaller).err().filter(|it| it.kind == fault.kind);
                // Without its goal a script needs moves, which is another difference.
                let has_goal = |it: &Case| it.script.contains("imize ");
                let had_goal = has_goal(&case);
                let small = shrink::smallest(case, |smaller| {
                    has_goal(smaller) == had_goal && same_fault(smaller).is_some()
                });
                let Fault { kind, detail } = same_fault(&small).unwrap_or(fault);
                faults.push(format!(
                    "seed {seed}: {kind}\n{}input {}\n{detail}\n",
                    small.script, small.input
                ));
            }
        }
        if faults.len() == MOST_FAULTS {
            break;
        }
    }
    let total: u64 = tally.values().sum();
    println!("{total} scripts and {} faults, from seed {first}: {tally:?}", faults.len());
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
    for (verdict, least_share) in [("result", 4), ("short cut taken", 20)] {
        let count = tally.get(verdict).copied().unwrap_or(0);
        assert!(total < QUICK_SCRIPTS || count * least_share > total, "too few with: {verdict}");
    }
}
