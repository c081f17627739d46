//! `houserules diff`.

use serde_json::json;

use crate::command::{Finished, Folder};

const HIT: &str = "\
enum Kind { Plain, Crit }
param crit = 2
input kind: Kind
input damage: 1..10
state dealt = damage
rule critical when kind == Crit { dealt *= crit }
result dealt
";

#[test]
fn measures_a_balance_change() {
    let folder = Folder::with(&[("a.rules", HIT)]);
    let report = folder.run(&["diff", "a.rules", "--with", "crit=3", "--json"]).json(1);
    let expected = json!({
        "verdict": "different", "cases": 20, "different": 10, "input": {"kind": "Crit", "damage": 1},
        "left": 2, "right": 3, "rule": "critical", "mean_shift": 5.5, "greatest_shift": 10,
    });
    expected
        .as_object()
        .unwrap()
        .iter()
        .for_each(|(key, value)| assert_eq!(&report[key], value, "{key}"));
    folder
        .run(&["diff", "a.rules", "--with", "crit=3"])
        .says(1, &["10 of all 20 cases (50.00%)", "--set crit=3"]);
    folder.run(&["diff", "a.rules", "--with", "crit=3", "--within", "10"]).says(0, &["same"]);
    folder.run(&["diff", "a.rules"]).says(2, &["nothing to compare"]);
}

#[test]
fn two_scripts_meet_by_names_and_json() {
    let reordered = "enum Kind { Crit, Plain }\ninput damage: 1..10\ninput kind: Kind\nresult damage * (if kind == Crit then 2.0 else 1.0)";
    let picky = HIT.replace("state", "require damage != 7\nstate");
    let folder = Folder::with(&[
        ("a.rules", HIT),
        ("b.rules", reordered),
        ("c.rules", &picky),
        ("d.rules", "input kind: Int\nresult 1"),
    ]);
    assert_eq!(folder.run(&["diff", "a.rules", "b.rules", "--json"]).json(0)["verdict"], "same");
    let report = folder.run(&["diff", "a.rules", "c.rules", "--json"]).json(1);
    assert!(report["input"]["damage"] == 7 && report["right"]["error"]["code"].is_string());
    folder.run(&["diff", "a.rules", "d.rules"]).says(2, &["no input `damage`"]);
}

#[test]
fn same_needs_every_input_and_every_draw() {
    let folder = Folder::with(&[
        ("a.rules", "param rare = 0\nlet roll = random(1..5000)\nresult roll == rare"),
        ("b.rules", "param p = 0.5\nresult chance(p) or true"),
        ("c.rules", "param p = 1\ninput n: 0..9\nresult n\nsample { n = random(0..3) }"),
    ]);
    let verdict = |file, with, code| {
        folder.run(&["diff", file, "--with", with, "--runs", "99", "--json"]).json(code)
    };
    assert_eq!(verdict("a.rules", "rare=-1", 0)["verdict"], "same");
    let seed = verdict("a.rules", "rare=4321", 1)["seed"].to_string();
    assert_eq!(
        folder.run(&["run", "a.rules", "--set", "rare=4321", "--seed", &seed]).out(0),
        "true\n"
    );
    assert_eq!(verdict("b.rules", "p=0.25", 0)["verdict"], "none found");
    assert_eq!(verdict("c.rules", "p=2", 0)["cases"], 99);
}

fn diff(first: &str, second: &str, flags: &[&str]) -> Finished {
    Folder::with(&[("a.rules", first), ("b.rules", second)])
        .run(&[&["diff", "a.rules", "b.rules", "--runs", "200"], flags].concat())
}

#[test]
fn inputs_that_only_the_second_takes_are_tried() {
    let die = "param sides = 6\ninput d: 1..sides\nresult d";
    let report = diff(die, die, &["--with", "sides=8", "--json"]).json(1);
    assert_eq!(
        ["cases", "different", "input", "right", "exhaustive"].map(|key| &report[key]),
        [&json!(8), &json!(2), &json!({"d": 7}), &json!(7), &json!(true)]
    );
    assert_eq!(report["left"]["error"]["code"], "out-of-bounds");
    diff(die, die, &["--with", "sides=9000000"]).says(1, &["d = 7", "too many to try all"]);
    diff(die, die, &["--with", "sides=8", "--sampled"]).says(1, &["d = 7"]);

    let pair = "input a: 1..3\ninput b: 1..3\nresult a - b";
    diff(pair, "input b: 1..3\ninput a: 1..9\nresult a - b", &[])
        .says(1, &["18 of all 27 cases", "run b.rules b=1 a=4"]);
    let field = "record R { n: 1..2 }\ninput r: R\nresult r.n";
    diff(field, &field.replace("1..2", "1..3"), &[]).says(1, &["1 of all 3 cases"]);
    let kinds = "enum K { A, B }\ninput k: K\nresult 1";
    diff(kinds, &kinds.replace("A,", "C, A,"), &[]).says(1, &["k = \"C\"", "run a.rules k=C"]);
}

#[test]
fn the_inputs_of_either_scripts_tests_are_tried() {
    let script = |prize: u32| format!("input n: Int\nresult if n == 918_273 then {prize} else 0\n");
    let test = "test \"jackpot\": 918273 => 1\n";
    diff(&script(1), &script(2), &[]).says(0, &["none found"]);
    diff(&(script(1) + test), &script(1), &[]).says(0, &["none found"]);
    diff(&(script(1) + test), &script(2), &[]).says(1, &["the test \"jackpot\"", "n = 918273"]);
    diff(&script(1), &(script(2) + test), &[]).says(1, &["the test \"jackpot\"", "n = 918273"]);
}

#[test]
fn same_needs_the_same_defaults() {
    let unit = "record Unit { hp: 1..3, armor: 0..2 = 1 }\ninput all: [Unit; 2]\nresult all";
    diff(unit, unit, &[]).says(0, &["same"]);
    diff(unit, &unit.replace("= 1", "= 2"), &[]).says(0, &["none found", "`Unit.armor`"]);
    let level = "param base = 1\ninput level: 1..3 = base\nresult level";
    diff(level, &level.replace("= 1", "= 2"), &[]).says(0, &["none found", "default of `level`"]);
}

#[test]
fn same_needs_every_input_of_the_second() {
    let die = "input d: 1..6\nresult d";
    diff(die, "input d: 1..9\nrequire d <= 6\nresult d", &[]).says(0, &["same", "3 refused"]);
    diff(die, "input d: 1..\nrequire d <= 6\nresult d", &[])
        .says(0, &["none found", "too many to try all"]);
    diff(die, "input d: 1..6\ninput bonus: 0..3 = 0\nresult d + bonus", &[])
        .says(0, &["none found", "only the second has the input `bonus`"]);
}

#[test]
fn results_of_one_type_are_compared_as_values() {
    let clock =
        |day| format!("record C \"{{h}}h\" {{ h: 0..3, day: Int = 0 }}\nresult C(2, {day})");
    let report = diff(&clock(1), &clock(2), &["--json"]).json(1);
    assert_eq!(
        [&report["left"], &report["right"]],
        [&json!({"h": 2, "day": 1}), &json!({"h": 2, "day": 2})]
    );
    diff(&clock(1), &clock(2), &["--within", "1"]).says(0, &["same"]);
    diff("result 1 / 3", "result 0.3333333333333333", &[]).says(1, &["\"1/3\""]);
}

#[test]
fn rules_are_mentioned_only_where_there_are_some() {
    assert!(!diff("result 1", "result 2", &[]).out(1).contains("rule "));
    let idle = |result| format!("state n = 0\nrule idle when n > 0 {{ n = 1 }}\nresult {result}");
    diff(&idle("n"), &idle("n + 1"), &[]).says(1, &["no rule fires"]);
}

#[cfg(unix)]
mod against {
    use serde_json::json;

    use crate::command::{Finished, Folder};

    /// Runs a shell solution to "double n", which does `body` with each `n`.
    fn against(body: &str, after: &str) -> Finished {
        let program =
            format!("while read line; do n=${{line#*:}}; n=${{n%?}}; {body}; done {after}");
        let folder = Folder::with(&[(
            "a.rules",
            "input n: Int\nresult 2 * n\nsample { n = random(0..999) }",
        )]);
        folder.run(&[
            "diff",
            "a.rules",
            "--runs",
            "40",
            "--timeout",
            "2",
            "--json",
            "--against",
            &program,
        ])
    }

    #[test]
    fn a_wrong_answer_is_caught_and_shrunk() {
        assert_eq!(against("echo $((2 * n)).0", "").json(0)["verdict"], "none found");
        let wrong = "echo $((2 * n + (n > 500)))";
        // The second holds its answers back until its input ends.
        for report in [against(wrong, ""), against(wrong, "| tail -n 9999")].map(|it| it.json(1)) {
            assert_eq!(
                [&report["input"], &report["left"], &report["right"]],
                [&json!({"n": 501}), &json!(1002), &json!(1003)]
            );
        }
    }

    #[test]
    fn a_program_that_misbehaves_is_reported() {
        for (body, code) in [
            ("[ $n -gt 500 ] && exit 3; echo $((2 * n))", "crashed"),
            ("[ $n -gt 500 ] && sleep 600; echo $((2 * n))", "stalled"),
            ("echo thinking", "not-json"),
            ("echo $((2 * n)); echo 7", "extra-output"),
            ("true", "no-answer"),
        ] {
            assert_eq!(against(body, "").json(1)["right"]["error"]["code"], code, "{body}");
        }
        let folder = Folder::with(&[
            ("a.rules", "input n: 0..9\nresult n"),
            ("b.rules", "result random(1..6)"),
        ]);
        folder.run(&["diff", "a.rules", "--against", "./missing"]).says(2, &["cannot be started"]);
        folder.run(&["diff", "b.rules", "--against", "cat"]).says(2, &["draws by chance"]);
    }
}
