//! `houserules diff`.

use serde_json::json;

use crate::command::Folder;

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
    let reordered = "enum Kind { Crit, Plain }\ninput damage: Int\ninput kind: Kind\nresult damage * (if kind == Crit then 2.0 else 1.0)";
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
