//! A host's value is read as its JSON would be, though none is written.

use std::cell::Cell;
use std::collections::BTreeMap;

use houserules::internals::number::Generator;
use houserules::{ErrorKind, Exactly, Json, Rules, Runner};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

const TYPES: &str = r#"
    record P { hp: 0..9, name: Text = "a", luck: Number? }
    record Q "{x}/{hp}" { x: Int, state left = x, hp: Int = 1 }
    enum E { Rest = "7", Hit(hp: Int), Say(x: Text, q: Q?) }"#;
const INPUTS: [&str; 13] = [
    "x: (Number?, Int?)?",
    "x: P",
    "x: Q",
    "x: E?",
    "x: [E]",
    "x: [P?; 0..2]",
    "x: Number = 2",
    "x: Set<P>",
    "x: Map<Text, Int>",
    "x: Map<Text, P> = []",
    "x: Map<Int, Bool>",
    "x: Int; input hp: [Int] = [1]",
    "x: Text?; input q: Q?",
];
const KEYS: [&str; 10] = ["x", "x", "hp", "hp", "type", "name", "luck", "left", "nmae", "q"];

fn any_value(chance: &mut Generator, depth: u64) -> Value {
    let plain = json!([
        null,
        true,
        0,
        1,
        3,
        7,
        -1,
        0.25,
        3.0,
        0.1234567,
        1e-30,
        u64::MAX,
        "1/2",
        "4",
        "Hit",
        "Say",
        "rest",
        ""
    ]);
    let (count, plain) = (chance.up_to(3), plain.as_array().unwrap());
    match chance.up_to(depth.min(1) * 3) {
        0 => plain[chance.up_to(plain.len() as u64 - 1) as usize].clone(),
        1 => (0..count).map(|_| any_value(chance, depth - 1)).collect(),
        _ => (0..count)
            .map(|_| {
                let depth = chance.up_to(depth - 1);
                (KEYS[chance.up_to(KEYS.len() as u64 - 1) as usize], any_value(chance, depth))
            })
            .collect(),
    }
}

/// All that a host is told but the places, which only text has.
fn outcome(runner: &mut Runner, input: impl Serialize) -> Result<String, String> {
    match runner.run::<Json>(input) {
        Ok(result) => {
            let warnings: Vec<_> = runner.warnings().iter().map(|it| &it.message).collect();
            Ok(format!("{result} {warnings:?}"))
        }
        Err(it) => Err(format!("{:?}", (it.kind(), it.code(), it.message(), it.path()))),
    }
}

#[test]
fn a_value_and_its_json_are_read_alike() {
    let chance = &mut Generator::new(1);
    for inputs in INPUTS {
        let mut runner =
            Rules::compile(&format!("{TYPES}\ninput {inputs}\nresult [x]")).unwrap().runner();
        let mut accepted = 0;
        for _ in 0..1500 {
            let value = any_value(chance, 3);
            // At the top, `Value::Null` is `()`, which gives no input.
            let value = Some(value).filter(|value| !value.is_null());
            let text = Json(json!(value).to_string());
            let expected = outcome(&mut runner, &text);
            accepted += usize::from(expected.is_ok());
            assert_eq!(outcome(&mut runner, &value), expected, "{text} for {inputs}");
            let expected = outcome(&mut runner, Exactly(&text));
            assert_eq!(outcome(&mut runner, Exactly(&value)), expected, "{text} for {inputs}");
        }
        assert!(accepted > 20, "only {accepted} values were accepted for {inputs}");
    }
}

#[test]
fn a_float_is_its_shortest_decimal() {
    let mut runner = Rules::compile("input x: Number\nresult x").unwrap().runner();
    let chance = &mut Generator::new(2);
    for _ in 0..5000 {
        let most = 10_u64.pow(chance.up_to(15) as u32);
        let float: f64 = format!("-{}e-{}", chance.up_to(most), chance.up_to(9)).parse().unwrap();
        assert_eq!(outcome(&mut runner, float), outcome(&mut runner, Json(format!("{float:?}"))));
    }
}

/// Panics if it is walked a second time.
struct Once<T>(Cell<Option<T>>);

impl<T: Serialize> Serialize for Once<T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.0.take().expect("it is walked once").serialize(out)
    }
}

#[test]
fn a_value_with_one_reading_is_walked_once() {
    for (input, value, is_accepted) in [
        ("P", json!({"name": "b", "hp": 1, "id": 4}), true),
        ("P", json!({"hp": 10, "name": "b"}), false),
        ("Map<Text, Int>", json!({"a": 1, "b": 2}), true),
        ("[E]", json!([{"type": "Say", "x": "hi"}, "Rest"]), true),
        ("Int", json!({"x": 1}), true),
    ] {
        let rules = Rules::compile(&format!("{TYPES}\ninput x: {input}\nresult x")).unwrap();
        assert_eq!(rules.run::<Json>(Once(Cell::new(Some(value)))).is_ok(), is_accepted);
    }
}

#[test]
fn an_error_points_into_the_string_that_was_refused() {
    let rules = Rules::compile(&format!("{TYPES}\ninput all: [Q]\nresult 1")).unwrap();
    let error = rules.run::<i64>(["1/2", "30/x"]).unwrap_err();
    assert_eq!(error.place().unwrap().to_string(), "all[1]:1:4");
    let error = rules.run::<i64>([true]).unwrap_err();
    assert_eq!((error.path(), error.place()), (Some("all[0]"), None));
}

#[test]
fn a_map_without_string_keys_is_an_array_of_pairs() {
    let given = BTreeMap::from([(1, 2), (3, 40)]);
    let run = |ty| {
        let rules = Rules::compile(&format!("{TYPES}\ninput x: {ty}\nresult x")).unwrap();
        rules.run::<Value>(&given).map_err(|error| error.path().map(String::from))
    };
    assert_eq!(run("[[Int]]"), Ok(json!([[1, 2], [3, 40]])));
    assert_eq!(run("Map<Int, 0..9>"), Err(Some("x[1].value".into())));
    assert_eq!(run("Map<2.., Int>"), Err(Some("x[0].key".into())));
}

#[test]
fn params_are_read_as_strictly_as_inputs() {
    let script = format!("{TYPES}\nparam p = Q(1)\nparam cap: Int? = 3\nresult [p.left, cap ?? 0]");
    let rules = Rules::compile(&script).unwrap();
    let run = |params| rules.with_params(params).and_then(|rules| rules.run::<[i64; 2]>(()));
    assert_eq!(run(json!({"p": "5/6", "cap": null})), Ok([5, 0]));
    let error = run(json!({"p": {"x": true}})).unwrap_err();
    assert_eq!((error.kind(), error.path()), (ErrorKind::Usage, Some("p.x")));
    assert_eq!(run(json!({"cpa": 1})).unwrap_err().code(), "unknown-param");
    let text = rules.with_params(Json(r#"{"cap": 1, "cap": 8}"#.into())).unwrap();
    assert_eq!(text.run(()), Ok([1, 8]));
    let error = rules.with_params(BTreeMap::from([("cap", f64::NAN)])).unwrap_err();
    assert_eq!((error.kind(), error.code()), (ErrorKind::Refused, "unreadable-value"));
}

#[test]
fn an_endless_input_meets_the_memory_limit() {
    struct Endless;
    impl Serialize for Endless {
        fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
            out.collect_seq(0_i64..)
        }
    }
    let mut runner = Rules::compile("input x: [Int]\nresult 1").unwrap().runner();
    let error = runner.max_memory(100_000).run::<i64>(Endless).unwrap_err();
    assert_eq!(error.code(), "memory-limit");
}
