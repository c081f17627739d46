//! `odds` and `verify` on scripts that do not end: soon over, and with the truth.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use houserules::internals::analysis::odds::odds;
use houserules::internals::analysis::search::{Host, OneThread, Settings, Stage};
use houserules::internals::analysis::verify::{Verdict, verify};
use houserules::internals::check::NoFiles;
use houserules::internals::engine::{Options, Program};
use serde_json::{Value, json};

use crate::command::Folder;

/// Each outcome's result or error code, with its probability.
fn outcomes(script: &str, flags: &[&str], exit: i32) -> Value {
    let words = [&["odds", "a.rules", "--json"], flags].concat();
    let report = Folder::with(&[("a.rules", script)]).run(&words).json(exit);
    assert_eq!(report["unexplored"], Value::Null);
    let pair =
        |it: &Value| json!([it["error"].get("code").unwrap_or(&it["result"]), it["probability"]]);
    report["outcomes"].as_array().unwrap().iter().map(pair).collect()
}

fn trapped(effect: &str) -> String {
    format!(
        "state a = 0\nlet go = chance(0.25)\nrepeat {{ rule r when go {{ {effect} }} }}\nresult a"
    )
}

#[test]
fn runs_that_go_round_are_undecided() {
    for effect in ["a = random(1..2)", "a += random(1..2)"] {
        assert_eq!(outcomes(&trapped(effect), &[], 6), json!([[0, "3/4"], ["step-limit", "1/4"]]));
    }
}

#[test]
fn runs_that_go_round_until_they_overflow_fail() {
    for effect in
        ["a += random(1..2) * 1e17", "a -= random(1..2) * 1e17", "a = 3 * a + 1 + 0 * random(1..2)"]
    {
        for engine in ["auto", "plain"] {
            let found = outcomes(&trapped(effect), &["--engine", engine], 0);
            assert_eq!(found, json!([[0, "3/4"], ["overflow", "1/4"]]), "{effect} on {engine}");
        }
    }
}

/// Runs the pieces last first, as threads might, or in order; and counts those that do any work.
struct Counting {
    is_backwards: bool,
    pieces: AtomicU64,
}

impl Host for Counting {
    fn spread(&self, count: usize, piece: &(dyn Fn(usize) + Sync)) {
        OneThread.spread(count, &|at| piece(if self.is_backwards { count - 1 - at } else { at }));
    }

    fn progress(&self, stage: Stage, _: u64, _: Option<u64>) {
        self.pieces.fetch_add(u64::from(stage != Stage::States), Relaxed);
    }
}

#[test]
fn a_search_makes_few_runs_that_reach_the_limit_and_the_same_ones_in_any_order() {
    let mut settings = Settings { patience: 80_000, few: 1_000, ..Settings::default() };
    settings.options.limits.steps = 10_000;
    for (input, effect) in
        [("0..99", "a = 1 - a"), ("Int", "a = 1 - a"), ("Bool", "a = random(1..99)")]
    {
        let script = format!(
            "input n: {input}\nstate a = 0\ntimeline 1.. {{ rule r {{ {effect} }}\nrule s {{ a = a * now % 7 }} }}\nresult a"
        );
        let program = Program::compile("a.rules", &script, std::sync::Arc::new(NoFiles)).unwrap();
        let reports = [false, true].map(|is_backwards| {
            let host = Counting { is_backwards, pieces: 0.into() };
            let verified = verify(&program, &settings, &host).unwrap();
            assert_eq!((verified.verdict, verified.undecided), (Verdict::Undecided, 8));
            let found = odds(&program, &[None], &settings, &host).unwrap();
            assert!(found.has_undecided());
            // Eight for `verify`, and eight each for the exact odds and the samples.
            assert!(is_backwards || host.pieces.load(Relaxed) <= 24, "{script}");
            format!("{found:?}")
        });
        assert_eq!(reports[0], reports[1]);
    }
}

#[test]
fn counting_firings_leaves_no_case_of_verify_undecided() {
    let script = "state n = 1\neach i in 1..2000 { rule r { n = n * 7 % 1009 } }\nresult n";
    let program = Program::compile("a.rules", script, std::sync::Arc::new(NoFiles)).unwrap();
    let [quick, counting] = [false, true].map(|trace| {
        let mut runner = program.runner(Options { trace, checks: true, ..Options::default() });
        runner.run(0).unwrap();
        runner.steps_taken()
    });
    let mut settings = Settings::default();
    settings.options.limits.steps = quick.midpoint(counting) + 1;
    assert_eq!(verify(&program, &settings, &OneThread).unwrap().verdict, Verdict::Proved);
}

#[test]
fn a_test_that_is_undecided_says_why_and_names_the_flag() {
    let script = "state n = 0\ntimeline 1..1e12 { rule r { n += 1 } }\nresult n\n\
                  invariant n * n % 7 != 9\ntest \"long\": => 1000000000000";
    let folder = Folder::with(&[("a.rules", script)]);
    let with = |words: &[&str]| folder.run(&[words, &["a.rules", "--max-steps", "1e6"]].concat());
    with(&["run"]).says(0, &["1000000000000"]);
    with(&["test"]).says(6, &["each `invariant`", "than `run`", "--max-steps"]);
    let report = with(&["test", "--json"]).json(6);
    assert!(report["tests"][0]["help"].as_str().unwrap().contains("--max-steps"));
}
