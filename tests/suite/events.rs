//! Events and named timers, as the commands show them and by what they cost in steps.

use houserules::internals::engine::{Engine, Limits, Options};
use serde_json::json;

use crate::command::{ENGINES, Folder, houserules};
use crate::engines::{compile, in_repository};
use crate::reference;

const FOES: &str = "[[5, 2]]";

fn script(text: &str) -> Folder {
    Folder::with(&[("a.rules", text)])
}

/// The result as JSON, and the steps that it took.
fn run(text: &str, engine: Engine, limits: Limits) -> (String, u64) {
    let program = compile(text).unwrap();
    let mut runner = program.runner(Options { engine, limits, checks: true, ..Options::default() });
    let result = runner.run(0).unwrap();
    (program.script().types.to_json(&result, program.result_type()), runner.steps_taken())
}

#[test]
fn a_step_says_what_set_it_off() {
    let report = houserules(&["explain", "rules/relics.rules", FOES, "--json"]).json(0);
    let steps = report["steps"].as_array().unwrap();
    let rules: Vec<_> = steps.iter().map(|step| step["rule"].as_str().unwrap()).collect();
    assert_eq!(rules, ["strike", "attacked", "thorns", "bounty", "frenzy", "cleared"]);
    let killed = json!({"type": "Killed", "foe": 0});
    assert_eq!(steps[1].get("cause"), None);
    assert_eq!(steps[2]["emitted"], json!([killed]));
    assert_eq!(steps[2]["changes"][0]["action"], "damage");
    assert_eq!(steps[3]["changes"][0].get("action"), None);
    assert_eq!(
        steps[4]["cause"],
        json!({"event": killed, "rule": "thorns", "step": 2, "depth": 2})
    );
    assert_eq!(steps[4]["timers"], json!([{"key": "Frenzy", "from": null, "to": 4}]));
}

#[test]
fn a_cause_is_the_emitter_and_not_the_step_before() {
    let rules = houserules::Rules::compile(
        "enum E { A, B(n: Int), Unheard }
         rule go { emit Unheard; emit A }
         rule fan on A each n in 1..2 { emit B(n) }
         rule leaf on B(_) {}
         result 0",
    );
    let steps = rules.unwrap().explain(()).unwrap().steps;
    let causes: Vec<_> = steps.iter().map(|step| step.cause.as_ref().map(|it| it.step)).collect();
    assert_eq!(causes, [None, Some(0), Some(0), Some(1), Some(2)]);
}

#[test]
fn the_page_and_the_snapshot_show_the_event() {
    let folder = script(include_str!("../../rules/relics.rules"));
    folder.run(&["explain", "a.rules", FOES, "--html", "a.html"]).out(0);
    let page = folder.read("a.html");
    assert!(page.contains("&nbsp;&nbsp;↳&nbsp;<a") && page.contains("on Killed(0) from thorns"));
    let snapshot = std::fs::read_to_string(in_repository("rules/snapshots/relics.snap")).unwrap();
    assert!(snapshot.contains(r#"rule bounty at 1 on {"type":"Killed","foe":0}"#));
}

#[test]
fn why_counts_a_turn_for_each_event() {
    let folder = script(
        "enum E { Hit(n: Int), Rest }
         rule big on Hit(5..) {} else rule small on Hit(1..) {}
         timeline 1..3 { rule go { emit Hit([9, 0, 2][now - 1]); emit Rest } }
         rule rest on Rest when now == 9 {}
         result 0",
    );
    let why = |more: &[&str]| folder.run(&[&["explain", "a.rules", "--why"], more].concat());
    why(&["small"]).says(
        0,
        &["fired in 1 of its 3 turns: tick 3", "`big` fired instead", "did not fit `Hit(1..)`"],
    );
    why(&["small", "--at", "2"]).says(0, &["did not fire at tick 2", "event = Hit(0)"]);
    why(&["rest", "--at", "3"]).says(0, &["`now == 9` was false"]);
    why(&["rest", "--at", "4"]).says(0, &["no event that it hears"]);
    why(&["go", "--at", "3"]).says(0, &["`go` fired at tick 3"]);
}

#[test]
fn an_endless_cascade_names_the_rules_that_go_round() {
    let rally = "enum E { A, B, C, Noise }
         state n = 0
         rule serve { emit A }
         rule idle on B when n < 0 { emit B }
         rule second on B { n += 1; emit C; emit Noise }
         rule third on C { emit A }
         rule first on A { emit B }
         rule bystander on Noise { n += 1 }
         result n";
    for engine in ENGINES {
        script(rally)
            .run(&["run", "a.rules", "--max-steps", "1000000", "--engine", engine])
            .says(6, &["step-limit", "`second` → `third` → `first` → `second`"]);
    }
    let doubling = "enum E { A }\nrule go { emit A }\nrule twin on A { emit A; emit A }\nresult 0";
    script(doubling).run(&["run", "a.rules", "--max-memory", "1M"]).says(6, &["`twin` → `twin`"]);
}

#[test]
fn a_search_that_meets_an_endless_cascade_names_its_rules() {
    for goal in ["maximize n", "maximize expected n"] {
        let text = format!(
            "enum E {{ A, B }}
             state n = 0
             rule go choose k in 1..2 {{ n = k; emit A }}
             rule a on A {{ emit B }}
             rule b on B when n == 2 {{ emit A }}
             {goal}
             result n"
        );
        script(&text)
            .run(&["run", "a.rules", "--max-steps", "20000"])
            .says(6, &["`a` → `b` → `a`"]);
    }
}

#[test]
fn a_long_run_of_short_cascades_is_not_called_one() {
    let finished = script(
        "enum E { A(n: Int) }
         state x = 1
         rule echo on A(n) when n > 0 { x = x * 7 % 1000003; emit A(n - 1) }
         timeline 1.. { rule go { emit A(3) } }
         result x",
    )
    .run(&["run", "a.rules", "--max-steps", "1000000"]);
    assert!(!finished.says(6, &["step-limit"]).err.contains("cascade"));
}

#[test]
fn what_can_have_no_effect_is_a_warning() {
    let program = compile(
        "enum E { Lost, Inner, Never }
         rule go { emit Lost; emit Inner }
         rule waits on Never {}
         timeline 1..2 {
           rule again { emit Inner; after 1 named Lost {}; cancel Never; cancel 3 }
           rule inner on Inner {}
         }
         result 0",
    );
    let program = program.unwrap();
    let messages: Vec<_> = program.warnings().iter().map(|it| it.message.as_str()).collect();
    assert_eq!(
        messages,
        [
            "no rule hears `Lost`",
            "no rule hears `Inner`",
            "rule `waits` can never fire: nothing emits `Never`",
            "no `after` block is named `Never`",
            "no `after` block is named `3`",
        ]
    );
}

#[test]
fn the_formatter_knows_the_new_forms() {
    let folder = script("rule  a  on  A( 1 )|B{emit  A( 2 );after 1  named(B,1){cancel  (B,2)}}\n");
    folder.run(&["fmt", "a.rules"]).out(0);
    let tidy = "rule a on A(1) | B { emit A(2); after 1 named (B, 1) { cancel (B, 2) } }\n";
    assert_eq!(folder.read("a.rules"), tidy);
}

#[test]
fn the_odds_follow_draws_in_a_cascade() {
    let report = script(
        "enum E { Roll(left: Int) }
         state total = 0
         rule go { emit Roll(1) }
         rule roll on Roll(left) {
           let die = random(1..2)
           total += die
           if die == 2 and left > 0 { emit Roll(left - 1) }
         }
         result total",
    )
    .run(&["odds", "a.rules", "--json"])
    .json(0);
    let outcomes = report["outcomes"].as_array().unwrap().iter();
    let pairs: Vec<_> = outcomes.map(|it| json!([it["result"], it["probability"]])).collect();
    assert_eq!(json!(pairs), json!([[1, "1/2"], [3, "1/4"], [4, "1/4"]]));
}

#[test]
fn time_is_skipped_through_events_and_timers() {
    let limits = Limits { steps: 20_000_000, ..Limits::default() };
    for (rules, result) in [
        ("rule go { emit Gain(2); emit Gain(1) }", "3000000000000"),
        ("rule go at 5 { after 900000000000 named 0 { emit Gain(now) } }", "900000000005"),
        ("rule go every 1000 { after 400 named 0 { emit Gain(1) } }", "999999999"),
        ("rule go { after 3 named 0 { emit Gain(1) } }", "0"),
        (
            "rule near when now < 1e11 { after 1e6 named 0 { emit Gain(now) } }
             rule far every 50 { after 1e9 named 1 { emit Gain(1) } }",
            "100000999999",
        ),
        (
            "rule go at 1 { after 5e11 named 0 {} }
             rule late when ticks_left(0) ?? 99 < 11 { emit Gain(1) }",
            "10",
        ),
    ] {
        let text = format!(
            "enum E {{ Gain(n: Int) }}\nstate gold = 0\nrule gain on Gain(n) {{ gold += n }}
             timeline 1..1e12 {{ {rules} }}\nresult gold"
        );
        assert_eq!(run(&text, Engine::Vm, limits).0, result, "{rules}");
    }
}

#[test]
fn a_timer_that_is_started_again_and_again_takes_no_more_memory() {
    let text =
        "state n = 0\ntimeline 1..100000 { rule go { n += 1; after 1e9 named 0 {} } }\nresult n";
    let limits = Limits { memory: 1 << 20, ..Limits::default() };
    assert_eq!(run(text, Engine::Plain, limits).0, "100000");
}

#[test]
fn an_event_pays_only_for_the_rules_that_name_its_variant() {
    let steps = |others: usize| {
        let rules =
            (0..others).map(|n| format!("rule r{n} on Rare {{ gold = gold * 3 % {} }}\n", n + 9));
        let text = format!(
            "enum E {{ Common, Rare }}\nstate gold = 1\nrule common on Common {{ gold += 1 }}\n{}
             each _ in 1..5000 {{ rule go {{ emit if gold < 0 then Rare else Common }} }}
             result gold",
            rules.collect::<String>()
        );
        run(&text, Engine::Vm, Limits::default()).1
    };
    let (few, many) = (steps(1), steps(300));
    assert!(many < few + few / 5, "{few} steps grew to {many}");
}

/// So many rules in loops and stages that each set off as many handlers.
fn crowd(count: usize) -> String {
    let mut text = "enum E { Hit(n: Int) }\nstate log = 0\nstate xs = [1, 2]\n".to_owned();
    for n in 0..count {
        text += &format!(
            "let k{n} = log % 7
             each y in xs {{ rule r{n} each x in xs where x >= y {{ emit Hit(x + k{n}) }} }}
             rule h{n} on Hit(x) {{ log = (log * 3 + x + {n}) % 1000003 }}\n"
        );
    }
    text + "state late = 1\ninvariant late == 1\nresult log"
}

#[test]
fn many_rules_share_one_copy_of_their_handlers() {
    let text = crowd(40);
    let program = compile(&text).unwrap();
    let script = program.script();
    let walked =
        reference::Run { script, inputs: &[], seed: 0, checks: true, fuel: 1 << 22 }.result();
    let expected = script.types.to_json(&walked.unwrap(), program.result_type());
    for &engine in crate::engines::ENGINES {
        assert_eq!(run(&text, engine, Limits::default()).0, expected);
    }
    let size = |count| {
        let program = compile(&crowd(count)).unwrap();
        let module = houserules::internals::lower::lower(program.script(), Default::default());
        module.functions.iter().map(|function| function.size()).sum::<usize>()
    };
    let (small, large) = (size(100), size(400));
    assert!(large < 4 * small, "{small} instructions grew to {large}");
}
