//! The public Rust interface, used as a host would.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use houserules::{Error, ErrorKind, Exactly, Json, Rules, Runner};
use serde::{Deserialize, Serialize};
use serde_json::json;

fn library(name: &str) -> Rules {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("rules/{name}.rules"));
    Rules::load(path, |path| std::fs::read_to_string(path)).unwrap()
}

fn echo(declarations: &str, ty: &str) -> Rules {
    Rules::compile(&format!("{declarations}\ninput x: {ty}\nresult x")).unwrap()
}

fn failure(rules: &Rules, input: impl Serialize) -> Error {
    rules.run::<Json>(input).unwrap_err()
}

#[test]
fn rules_cross_threads() {
    fn shared<T: Send + Sync + Clone + 'static>() {}
    fn sent<T: Send + 'static>() {}
    shared::<Rules>();
    shared::<Error>();
    sent::<Runner>();
    let dart = library("dart");
    assert_eq!(std::thread::spawn(move || dart.run::<i64>("1D2S#10S")).join().unwrap(), Ok(9));
}

#[test]
fn inputs_come_in_order_or_by_name() {
    let rules = Rules::compile("input a: Int\ninput b: Int = 10\nresult a - b").unwrap();
    assert_eq!(rules.run((1, 2)), Ok(-1));
    assert_eq!(rules.run(json!({"b": 1, "a": 2})), Ok(1));
    assert_eq!(rules.run(1), Ok(-9));
    assert_eq!(rules.run((1, None::<i64>)), Ok(-9));
    assert_eq!(rules.run(Json("[5, 2]".into())), Ok(3));
    assert_eq!(failure(&rules, ()).code(), "missing-input");
    assert_eq!(failure(&rules, (1, 2, 3)).code(), "extra-input");
    assert_eq!(failure(&rules, (Json("1, 2".into()),)).kind(), ErrorKind::Refused);
    assert_eq!(failure(&rules, Json("[1, 2}".into())).kind(), ErrorKind::Refused);
    assert_eq!(library("dart").run(json!({"throws": "1D2S#10S"})), Ok(9));
}

#[test]
fn structs_enums_and_maps_come_back_as_they_went() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    enum Event {
        Rest,
        Hit(i64),
        Move(i64, i64),
        Say { words: String },
    }
    #[derive(Serialize, Deserialize, Debug, PartialEq, PartialOrd, Ord, Eq)]
    struct Cell {
        row: u8,
        column: u8,
    }
    let events = echo(
        r#"enum Event { Rest = "R", Hit(damage: Int) = "H{damage}", Move(dx: Int, dy: Int), Say(words: Text) }"#,
        "[Event?]",
    );
    let say = Event::Say { words: "\"체력\"\n".into() };
    let sent =
        vec![Some(Event::Rest), Some(Event::Hit(3)), Some(Event::Move(1, -1)), Some(say), None];
    assert_eq!(events.run(&sent).as_ref(), Ok(&sent));
    assert_eq!(events.run(&sent[..3]), Ok(json!(["R", "H3", {"type": "Move", "dx": 1, "dy": -1}])));

    let board =
        echo(r#"record Cell "{row}/{column}" { row: Int, column: Int }"#, "Map<Cell, Bool>");
    let sent =
        BTreeMap::from([(Cell { row: 1, column: 2 }, true), (Cell { row: 3, column: 0 }, false)]);
    assert_eq!(board.run(&sent).as_ref(), Ok(&sent));
    assert_eq!(board.run(&sent), Ok(json!([["1/2", true], ["3/0", false]])));

    let sent = BTreeMap::from([(-1, 0.5), (7, 2.0)]);
    assert_eq!(echo("", "Map<Int, Number>").run(&sent), Ok(sent.clone()));
    assert_eq!(echo("", "Map<Int, Number>").run(&sent), Ok(json!({"-1": 0.5, "7": 2})));
}

#[test]
fn no_number_changes_on_the_way() {
    let whole = echo("", "Int");
    for edge in [i64::MIN, (1 << 53) + 1, i64::MAX] {
        assert_eq!(whole.run(edge), Ok(edge));
    }
    assert_eq!(whole.run(2_f64.powi(60)), Ok(1_i64 << 60));
    assert_eq!(failure(&whole, u64::MAX).kind(), ErrorKind::Refused);
    assert_eq!(whole.run::<u8>(256).unwrap_err().code(), "result-type");
    assert_eq!(echo("", "Number").run::<i64>(2.5).unwrap_err().code(), "result-type");
    assert_eq!(failure(&echo("", "Number?"), f64::NAN).kind(), ErrorKind::Refused);
    let exact = Rules::compile("input x: Number\nresult x * 3 == 0.3").unwrap();
    assert_eq!((exact.run(0.1_f64), exact.run(0.1_f32)), (Ok(true), Ok(true)));
}

#[test]
fn errors_have_a_kind_a_code_and_a_place() {
    let error = Rules::compile("let 체력 = nope\nresult missing").unwrap_err();
    let place = error.place().unwrap();
    assert_eq!((error.kind(), error.code()), (ErrorKind::Script, "unknown-name"));
    assert_eq!(
        (place.line, place.column, place.end_column, error.problems().len()),
        (1, 10, 14, 2)
    );

    let error = failure(&library("dart"), "1S11D3T");
    assert_eq!((error.kind(), error.place().unwrap().column), (ErrorKind::Refused, 3));
    let error = failure(&library("bandage"), ([1, 1, 1], 5, [[1, 2], [2, -1]]));
    assert_eq!(error.path(), Some("attacks[1].damage"));
    let halve = Rules::compile("input n: Int\nresult 1 // n").unwrap();
    assert_eq!(failure(&halve, 0).kind(), ErrorKind::Failed);
}

#[test]
fn a_runner_keeps_its_limits_and_outlives_an_error() {
    let rules = Rules::compile("input n: Int\nresult last(sorted([i for i in 1..n]))").unwrap();
    let kind = |runner: &mut Runner| runner.run::<i64>(1_000_000).unwrap_err().kind();
    let mut runner = rules.runner();
    assert_eq!(kind(runner.max_steps(1000)), ErrorKind::Limit);
    assert_eq!(runner.run(3), Ok(3));
    assert_eq!(kind(rules.runner().max_memory(100_000)), ErrorKind::Limit);
    let endless =
        Rules::compile("state n = 0\nrepeat { rule flip { n = 1 - n } }\nresult n").unwrap();
    let cancelled = Arc::new(AtomicBool::new(true));
    let error = endless.runner().cancel_on(cancelled).run::<i64>(()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
}

#[test]
fn params_add_up_and_leave_the_original_alone() {
    let rules = Rules::compile("param a: 0..9 = 1\nparam b = 2\nresult 10 * a + b").unwrap();
    let changed = rules.with_params(json!({"a": 3})).unwrap().with_params(json!({"b": 4})).unwrap();
    assert_eq!((rules.run(()), changed.run(())), (Ok(12), Ok(34)));
    assert_eq!(changed.with_params(json!({"a": 5})).unwrap().run(()), Ok(54));
    assert_eq!(rules.with_params(json!({"c": 1})).unwrap_err().kind(), ErrorKind::Usage);
    assert!(rules.with_params(json!({"a": 10})).unwrap_err().message().contains("0..9"));
    assert_eq!(rules.with_params(7).unwrap_err().code(), "params-by-name");
}

#[test]
fn only_the_host_gives_files_and_each_only_once() {
    assert_eq!(
        Rules::compile("use \"Cargo.toml\"\nresult 1").unwrap_err().code(),
        "unreadable-use"
    );
    let mut files = BTreeMap::from([
        ("game/main.rules", "use \"../lib/a.rules\"\nuse \"../lib/b.rules\"\nresult a()"),
        ("lib/a.rules", "use \"./b.rules\"\nfn a() = b + 1"),
        ("lib/b.rules", "param b = 1"),
    ]);
    let read = |path: &str| files.remove(path).map(String::from).ok_or("no such file");
    let rules = Rules::load("game/main.rules", read).unwrap();
    assert_eq!(rules.with_params(json!({"b": 5})).unwrap().run(()), Ok(6));
    assert_eq!(rules.files().count(), 3);
}

#[test]
fn many_runs_keep_their_order_and_their_own_draws() {
    let rules = Rules::compile("input n: 0..\nresult [n, random(1..1e9)]").unwrap();
    let inputs: Vec<i64> = (-1..500).collect();
    let outcomes = rules.runner().seed(7).run_many::<[i64; 2]>(&inputs);
    assert_eq!(outcomes[0].as_ref().unwrap_err().kind(), ErrorKind::Refused);
    let results: Vec<_> = outcomes.iter().flatten().collect();
    assert!(results.iter().map(|[n, _]| *n).eq(0..500));
    assert_ne!(results[0][1], results[1][1]);
    assert_eq!(rules.runner().seed(7).run_many(&inputs[..9]), outcomes[..9]);
    assert!(rules.runner().run_many::<Json>(&inputs[..0]).is_empty());
}

#[test]
fn an_explanation_names_each_change() {
    let explanation = library("dart").explain("1S2D*3T").unwrap();
    assert_eq!(explanation.result.read(), Ok(37));
    assert_eq!(
        explanation.to_string(),
        "star: throws[1].score 4 → 8\nstar: throws[0].score 1 → 2\nresult: 37"
    );
}

#[test]
fn inputs_describe_themselves_and_doubts_are_reported() {
    let source =
        "record R { armor: Int = 0 }\n# Who fights.\ninput who: [R; 1]\ninput n: 1.. = 1\nresult n";
    let rules = Rules::compile(source).unwrap();
    let [who, n] = rules.inputs().try_into().unwrap();
    assert_eq!(
        (&*who.type_name, who.required, who.doc.as_deref()),
        ("[R; 1]", true, Some("Who fights."))
    );
    assert_eq!((&*n.name, n.required), ("n", false));
    let mut runner = rules.runner();
    assert_eq!(runner.run(json!({"who": [{"armour": 1}]})), Ok(1));
    assert!(runner.warnings()[0].message.contains("armour"));
    assert_eq!((runner.run(json!({"who": [{}]})), runner.warnings().len()), (Ok(1), 0));
}

#[test]
fn a_lone_input_loses_no_key_in_silence() {
    let stock = echo("", "Map<Text, [Int]>");
    let both = json!({"x": [], "shop": [1, 2]});
    assert_eq!(stock.run(&both), Ok(both.clone()));
    assert_eq!(stock.run(json!({"x": &both})), Ok(both));
    assert_eq!(stock.run(Exactly(json!({"x": []}))), Ok(json!({"x": []})));
    assert_eq!(failure(&stock, json!({"x": {}, "id": [7]})).kind(), ErrorKind::Refused);
    assert_eq!(failure(&echo("", "Int = 4"), Exactly(json!({"y": 1}))).kind(), ErrorKind::Refused);

    let types = "record P { hp: Int = 1 }\nenum E { Rest, Say(x: Text) }\nenum F { On, Off }";
    let said = json!({"type": "Say", "x": "Rest"});
    for (ty, given, result, warnings) in [
        ("Int = 4", json!({"y": 1}), json!(4), 1),
        ("P", json!({"x": [9], "hp": 3}), json!({"hp": 9}), 1),
        ("P", json!({"x": [9], "id": 3}), json!({"hp": 9}), 0),
        ("F", json!({"type": "On", "x": "Off"}), json!("Off"), 1),
        ("E", said.clone(), said, 0),
    ] {
        let mut runner = echo(types, ty).runner();
        assert_eq!(
            (runner.run(&given), runner.warnings().len()),
            (Ok(result), warnings),
            "{given}"
        );
    }
}

#[test]
fn what_cannot_cross_is_refused_only_where_it_is_read() {
    let given = BTreeMap::from([("hp", 3.0), ("speed", f64::NAN)]);
    assert_eq!(echo("record P { hp: Int }", "P").run(&given), Ok(json!({"hp": 3})));
    for ty in ["Number?", "Int = 1", "Bool", "Text", "[Int]", "Q", "E", "Map<Text, Int>"] {
        let types = r#"record Q { n: Int = 0 }; enum E { Say(words: Text) = "{words}" }"#;
        let rules = echo(&format!("{types}\nrecord P {{ hp: Int, speed: {ty} }}"), "P");
        let error = failure(&rules, &given);
        assert_eq!(error.message(), "`x.speed`: NaN is not a number that a script can use", "{ty}");
    }
    let lone = BTreeMap::from([("x", f64::NAN)]);
    assert_eq!(failure(&echo("", "Map<Text, Int>"), lone).code(), "unreadable-value");
    let text = Json(r#"{"x": "a: NaN", "y": NaN}"#.into());
    assert_eq!(echo("", "Text").run(text), Ok(json!("a: NaN")));
}

#[test]
fn a_failed_explanation_keeps_its_steps() {
    let rules = Rules::compile("state a = 1\nrule clear { a = 0 }\nresult 1 // a").unwrap();
    let error = rules.explain(()).unwrap_err();
    assert_eq!((error.kind(), error.truncated()), (ErrorKind::Failed, false));
    assert_eq!(error.steps()[0].rules, ["clear"]);
}

#[test]
fn steps_say_what_they_leave_out() {
    let source = "state a = 0\nstate b = 0
        timeline 1..1_000_000 { rule one { a += 1 }; rule two { b += 2 } }\nresult a + b";
    let steps = Rules::compile(source).unwrap().explain(()).unwrap().steps;
    assert_eq!(steps.iter().find(|step| step.until.is_some()).unwrap().rules, ["one", "two"]);

    let grow = "input n: Int\nstate all = list(1..n)\nrule grow { all += [0] }\nresult len(all)";
    let grow = Rules::compile(grow).unwrap();
    for (n, partial, after) in [(1, false, "[1,0]"), (1000, true, "[0]")] {
        let change = &grow.explain(n).unwrap().steps[0].changes[0];
        assert_eq!(change.partial, partial);
        assert_eq!(change.after.as_ref().unwrap().to_string(), after);
    }
}

#[test]
fn a_limit_is_named_as_the_host_sets_it() {
    let rules = Rules::compile("input n: Int\nresult sorted(list(1..n))").unwrap();
    let text = |runner: &mut Runner| runner.run::<Json>(1_000_000).unwrap_err().to_string();
    assert!(text(rules.runner().max_steps(1000)).contains("`max_steps`"));
    assert!(text(rules.runner().max_memory(100_000)).contains("`max_memory`"));
}
