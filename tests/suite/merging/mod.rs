//! `choose` and exact odds treat many runs as one. That must save work, and change no answer.

mod orders;
mod scripts;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use houserules::internals::analysis::odds::{Ending, Method, Odds, odds};
use houserules::internals::analysis::search::{OneThread, Settings};
use houserules::internals::engine::{Engine, Error, ErrorKind, Limits, Options, Program};
use houserules::internals::types::Value;

use crate::engines::{ENGINES, compile};
use crate::reference::{self, Halt};
use scripts::Scripts;

/// `MERGING_SCRIPTS` asks for more.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("MERGING_SCRIPTS").map_or(150, |count| count.parse().unwrap())
}

fn program(text: &str) -> Program {
    compile(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn run_with(text: &str, options: Options) -> Result<String, Error> {
    let mut json = String::new();
    program(text).runner(options).run_json(0, &mut json).map(|()| json)
}

/// The steps are far too few for any of these scripts unless its states merge.
fn run(text: &str) -> Result<String, Error> {
    let limits = Limits { steps: 20_000_000, ..Limits::default() };
    run_with(text, Options { limits, ..Options::default() })
}

fn odds_with(program: &Program, engine: Engine, few: u64) -> Odds {
    let options = Options { engine, ..Options::default() };
    let settings = Settings { options, few, runs: 10, ..Settings::default() };
    odds(program, &[], &settings, &OneThread).unwrap()
}

fn exactly(odds: Odds) -> BTreeMap<Ending, String> {
    assert!(matches!(odds.method, Method::Exact { unexplored: None }), "{:?}", odds.method);
    odds.outcomes.into_iter().map(|it| (it.ending, it.probability.exact.unwrap())).collect()
}

#[test]
fn the_search_agrees_with_trying_every_line() {
    let mut results = 0;
    for seed in seeds() {
        let text = Scripts::new(seed).with_choices();
        let program = program(&text);
        let run = |engine| {
            let outcome = program.runner(Options { engine, ..Options::default() }).run(seed);
            outcome.map_err(|error| (error.kind, error.diagnostics.clone()))
        };
        let plain = run(Engine::Plain);
        // Compiling takes longer than all the rest.
        let engines = if seed % 25 == 0 { ENGINES } else { &[Engine::Vm] };
        engines.iter().for_each(|&engine| assert_eq!(run(engine), plain, "{engine:?}\n{text}"));
        let script = program.script();
        let walked = reference::Run { script, inputs: &[], seed, checks: false, fuel: usize::MAX };
        let kind =
            |halt| if halt == Halt::Refused { ErrorKind::Refused } else { ErrorKind::Failed };
        results += u64::from(plain.is_ok());
        assert_eq!(plain.map_err(|(kind, _)| kind), walked.result().map_err(kind), "{text}");
    }
    assert!(results > seeds().end / 2, "only {results} scripts have a result");
}

#[test]
fn exact_odds_agree_with_those_of_whole_states() {
    let apart = seeds().step_by(3).map(|seed| Scripts::new(seed).with_draws_apart());
    for text in seeds().map(|seed| Scripts::new(seed).with_draws()).chain(apart) {
        let program = program(&text);
        let [merged, plain] =
            [Engine::Vm, Engine::Plain].map(|engine| exactly(odds_with(&program, engine, 100_000)));
        assert_eq!(merged, plain, "{text}");
    }
}

/// Forty rounds, in which no two lines have the same total or log.
fn rounds(states: &str, effects: &str, ending: &str) -> String {
    format!(
        "state total = 0\n{states}\neach i in 0..<40 {{\n  rule take choose x in 0..1 {{\n    \
         total += x * 2 ^ i\n    {effects}\n  }}\n}}\n{ending}"
    )
}

#[test]
fn running_totals_keep_no_states_apart() {
    let all = (1i64 << 40) - 1;
    for (ending, expected) in [
        ("maximize total\nresult total", format!("{all}")),
        ("minimize 5 - 3 * total\nresult \"{total} points\"", format!("\"{all} points\"")),
        ("maximize result\nresult total / 3", format!("{}", all / 3)),
        (
            "maximize (a: total, b: -total)\nresult (t: total // 2)",
            format!("{{\"t\":{}}}", all / 2),
        ),
    ] {
        assert_eq!(run(&rounds("", "", ending)).unwrap(), expected, "{ending}");
    }
    let cost =
        rounds("state cost = 0.0", "cost -= x * 2 ^ i / 100", "minimize cost\nresult round(cost)");
    assert_eq!(run(&cost).unwrap(), "-10995116278");
}

#[test]
fn logs_and_counters_keep_no_states_apart() {
    let states =
        "state log: [Text] = []\nstate uses: Map<Int, Int> = [] default 0\nstate spent = 0";
    let effects = "if x == 1 { log += [\"{len(log) + 1}: {total}\"] }; uses[x * i] += 1; spent -= x * 3 ^ (i // 2)";
    let shown = "maximize total\nresult join([\"<{line}>\" for line in log[..1]], \" \")";
    assert_eq!(run(&rounds(states, effects, shown)).unwrap(), "\"<1: 1> <2: 3>\"");
    let measured = "maximize len(log)\nresult len(uses)";
    assert_eq!(run(&rounds(states, effects, measured)).unwrap(), "40");
}

#[test]
fn what_a_plan_keeps_holds_no_states_apart() {
    let text = "
        state hand = set([1, 2, 3])
        state total = 0
        each i in 0..<40 {
          rule pair pick a in hand, b in hand where a + b == 4 { total += a }
          rule shuffle choose x in 1..3 { hand -= [x]; hand += [x]; total += x * 2 ^ i }
        }
        maximize total
        result total";
    assert_eq!(run(text).unwrap(), (3 * ((1i64 << 40) - 1) + 40).to_string());
}

#[test]
fn an_overflow_on_a_merged_line_is_the_error() {
    let text = "
        state unread = 0
        rule first choose x in [0, 5e18] { unread += x }
        rule second choose x in [0, 5e18] { unread += x }
        minimize 0
        result 0";
    let error = run(text).unwrap_err();
    assert_eq!(error.first().code, "overflow");
    assert_eq!(error.first().notes, ["in rule `second`, with x = 5000000000000000000"]);
}

#[test]
fn a_long_chain_of_choices_takes_little_memory() {
    let text = "
        let items = list(1..100000)
        state total = 0
        state log: [Int] = []
        each item in items { rule take choose x in 0..1 { total += x * item; log += [x] } }
        maximize total
        result [total, len(log)]";
    // A copy of the items or the log at each choice would take tens of gigabytes.
    let limits = Limits { memory: 256 << 20, ..Limits::default() };
    let options = Options { limits, engine: Engine::Vm, ..Options::default() };
    assert_eq!(run_with(text, options).unwrap(), "[5000050000,100000]");
}

#[test]
fn a_search_that_reaches_a_limit_names_its_rule_and_the_flag() {
    let text = rounds("", "", "maximize total % 1000003\nresult total");
    let (steps, memory) = (
        Limits { steps: 1_000_000, ..Limits::default() },
        Limits { memory: 100_000, ..Limits::default() },
    );
    for (limits, flag) in [(steps, "--max-steps"), (memory, "--max-memory")] {
        let error = run_with(&text, Options { limits, ..Options::default() }).unwrap_err();
        assert_eq!(error.kind, ErrorKind::Limit);
        assert!(error.first().message.contains("rule `take`"), "{error}");
        assert!(format!("{:?}", error.first()).contains(flag), "{error:?}");
    }
    let cancel = Some(Arc::new(AtomicBool::new(true)));
    let error = run_with(&text, Options { cancel, ..Options::default() }).unwrap_err();
    assert_eq!(error.first().code, "cancelled");
}

#[test]
fn choices_that_go_round_are_solved_unless_they_overflow() {
    let text = "
        state at = 0
        state cost = 0
        repeat { rule walk when at < 3 choose to in [0, at + 1] { at = to; cost += STEP } }
        minimize cost
        result cost";
    assert_eq!(run(&text.replace("STEP", "1")).unwrap(), "3");
    assert_eq!(run(&text.replace("STEP", "1e17")).unwrap_err().first().code, "overflow");
}

#[test]
fn odds_search_afresh_after_each_draw() {
    let text = "
        let target = random(1..3)
        state miss = 0
        rule aim choose x in 1..3 { miss = abs(x - target) }
        minimize miss
        result miss";
    let outcomes = exactly(odds_with(&program(text), Engine::Vm, 1000));
    assert_eq!(outcomes.into_keys().collect::<Vec<_>>(), [Ending::Result(Value::Int(0))]);
}

#[test]
fn odds_carry_totals_and_drop_what_nobody_reads() {
    let text = "
        state total = 0
        state unread = 0
        state log: [Int] = []
        state seen: Map<Int, Int> = [] default 0
        each i in 1..30 {
          let die = random(1..6)
          rule roll { total += die; unread += die * 3 ^ i; log += [die]; seen[die] += 1 }
        }
        result total";
    // There are 13,000 steps from one total to the next.
    let odds = odds_with(&program(text), Engine::Vm, 3000);
    assert_eq!(odds.mean.clone().unwrap().exact.unwrap().trim_end_matches("/1"), "105");
    assert_eq!(exactly(odds).len(), 151);
}
