//! `houserules verify`.

use serde_json::json;

use crate::command::{Finished, Folder};

fn verify(script: &str, flags: &[&str]) -> Finished {
    Folder::with(&[("a.rules", script)]).run(&[&["verify", "a.rules"], flags].concat())
}

#[test]
fn proves_only_what_it_tried_in_full() {
    let dice =
        "input bonus: -1..1\nresult bonus + random(1..6) + random(1..6)\nensure result <= 13";
    let proved = verify(dice, &["--json"]).json(0);
    assert_eq!((&proved["verdict"], &proved["cases"]), (&json!("proved"), &json!(108)));
    assert_eq!(verify(dice, &["--json", "--sampled", "--runs", "500"]).json(0)["verdict"], "held");
    let sampled = "input n: Int\nresult n\nensure result < 7\nsample { n = random(1..6) }";
    verify(sampled, &["--runs", "200"]).says(0, &["held", "200 samples", "no proof"]);
    let endless = "state n = 0\nrepeat { rule more when chance(0.5) { n += 1 } }\nresult n";
    assert_eq!(verify(endless, &["--json", "--runs", "200"]).json(0)["verdict"], "held");
}

#[test]
fn a_field_with_a_default_is_none_only_if_that_default_can_be() {
    let script =
        "record R { a: 0..1, b: Bool? = true }\ninput r: R\nresult r.b\nensure result != none";
    assert_eq!(verify(script, &["--json"]).json(0)["cases"], 4);
    assert_eq!(verify(&script.replace("true", "none"), &["--json"]).json(1)["verdict"], "failed");
}

#[test]
fn a_default_that_is_worked_out_leaves_no_impossible_none() {
    let script = "param usual = 1\nrecord R { x: (0..1)? = if usual > 0 then 1 else none }\n\
                  input r: R\nresult r.x\nensure result != none";
    let proved = verify(script, &["--json"]).json(0);
    assert_eq!((&proved["verdict"], &proved["cases"]), (&json!("proved"), &json!(2)));
    verify(script, &["--set", "usual=0"]).says(1, &["failed"]);
    let by_field = "record R { a: Bool, x: (0..1)? = if a then 1 else none }\ninput rs: [R; 1]\n\
                    result rs[0]\nensure result.x != none or not result.a";
    verify(by_field, &[]).says(0, &["proved"]);
    verify(by_field, &["--sampled", "--runs", "200"]).says(0, &["held"]);
    let found = verify(&by_field.replace("not result.a", "result.a"), &["--json"]).json(1);
    assert_eq!(found["input"], json!({"rs": [{"a": false, "x": null}]}));
}

#[test]
fn every_command_takes_as_many_jobs() {
    let folder = Folder::with(&[("a.rules", "input n: Bool\nresult n"), ("a.txt", "true")]);
    for command in [&["verify", "a.rules"][..], &["batch", "a.rules", "a.txt"]] {
        folder.run(&[command, &["--jobs", "1025"]].concat()).says(2, &["1..=1024"]);
    }
}

#[test]
fn a_late_draw_that_could_overflow_on_a_losing_line_leaves_the_run_undecided() {
    let script = "state a = 0
        rule pick_one choose x in 0..1 { a = x }
        let big = START + a + random(0..1)
        minimize a
        result a";
    let verdict = |start, code| {
        verify(&script.replace("START", start), &["--json"]).json(code)["verdict"].clone()
    };
    assert_eq!(verdict("9223372036854775806", 6), "undecided");
    assert_eq!(verdict("100", 0), "proved");
}

#[test]
fn a_narrow_sample_does_not_hide_a_case_of_a_small_type() {
    let script = "input n: 0..99\nresult n\nensure result != 77\nsample { n = random(1..6) }";
    assert_eq!(verify(script, &["--json"]).json(1)["input"], json!({"n": 77}));
}

#[test]
fn counterexamples_are_shrunk() {
    for (script, smallest) in [
        ("input n: Int\nresult n\nensure result > -1234", json!({"n": -1234})),
        ("input n: 0..1e12\nresult n\nensure result < 1e12", json!({"n": 1_000_000_000_000_i64})),
        ("input n: 0..\nresult n * n", json!({"n": 3_037_000_500_i64})),
        (
            "input xs: [0..]\nresult sum(xs)\nensure result < 100 or len(xs) < 3",
            json!({"xs": [0, 0, 100]}),
        ),
        ("input xs: [Int]\nresult xs\nensure result == reversed(xs)", json!({"xs": [0, 1]})),
        ("input x: 0.0..1.0\nresult x\nensure result < 0.25 or result > 0.9", json!({"x": 0.3})),
        ("input t: Text\nresult t\nensure len(result) < 3", json!({"t": "aaa"})),
        (
            "input a: 0..\ninput b: 0..\nresult a\nensure a != b or a < 10",
            json!({"a": 10, "b": 10}),
        ),
    ] {
        assert_eq!(
            verify(script, &["--json", "--runs", "5000"]).json(1)["input"],
            smallest,
            "{script}"
        );
    }
}

#[test]
fn the_printed_command_and_test_repeat_the_failure() {
    let script = "\
param top = 1
record Pair \"{a}{b}\" { a: 0..20, b: 0..20 }
input pair: Pair
input note: Bool?
state total = 0
rule roll { total = pair.a + pair.b + random(1..300) }
result total
ensure result < top or pair.b < 12 or pair.a < 1
";
    let folder = Folder::with(&[("a.rules", script)]);
    let found = folder.run(&["verify", "a.rules", "--set", "top=313"]);
    found.says(1, &["broken-ensure", "roll"]);
    let line =
        |start: &str| found.out.lines().map(str::trim).find(|it| it.starts_with(start)).unwrap();
    let words: Vec<_> =
        line("houserules run").split(' ').map(|word| word.trim_matches('\'')).collect();
    assert_eq!(folder.run(&words[1..]).out(0), "313\n");
    folder.write("a.rules", format!("{script}{}\n", line("test ")));
    folder.run(&["test", "a.rules"]).says(1, &["does not hold"]);
}

#[test]
fn reports_refusals_limits_and_idle_rules() {
    let picky =
        "input xs: [Int]\nrequire len(xs) == 5 and sum(x % 1000 for x in xs) == 2500\nresult 1";
    verify(picky, &["--runs", "300"]).says(6, &["no input was accepted", "write a `sample"]);
    let idle = "input n: 0..9\nrequire n != 3\nstate x = 0\nrule often { x = 1 }\nrule never when n > 9 { x = 2 }\nresult x";
    let proved = verify(idle, &["--json"]).json(0);
    assert_eq!(
        [&proved["cases"], &proved["refused"], &proved["never_fired"]],
        [&json!(9), &json!(1), &json!(["never"])]
    );
    let stuck =
        "input n: 0..3\nstate x = 0\nrepeat { rule spin when n == 2 { x = 1 - x } }\nresult x";
    let undecided = verify(stuck, &["--json", "--max-steps", "10000"]).json(6);
    assert_eq!(
        [&undecided["verdict"], &undecided["input"]],
        [&json!("undecided"), &json!({"n": 2})]
    );
    verify("input n: Int\nresult n\nsample { n = 1 // random(0..1) }", &[])
        .says(5, &["division by zero"]);
    verify("input xs: [Int; 1e9]\nresult 1", &["--jobs", "1"]).says(2, &["too-large-to-draw"]);
}

#[test]
fn answers_do_not_depend_on_the_threads() {
    let script = "param k = 97\ninput xs: [0..999]\nresult (sum(xs) + random(0..5)) // k\nensure result != 61";
    let folder = Folder::with(&[("a.rules", script)]);
    for words in
        [&["verify", "a.rules"][..], &["odds", "a.rules"], &["diff", "a.rules", "--with", "k=98"]]
    {
        let with = |flags: &[&str]| {
            folder.run(&[words, &["--json", "--runs", "3000"], flags].concat()).out
        };
        assert_eq!(with(&["--jobs", "1"]), with(&["--jobs", "5"]));
        assert_ne!(with(&["--jobs", "1"]), with(&["--seed", "1"]));
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_prints_what_there_is() {
    use crate::command::{finish, start};

    // The program signals the command that started it, so the search is sure to be under way.
    let folder = Folder::with(&[("a.rules", "input n: Int\nresult n")]);
    let words = ["diff", "a.rules", "--json", "--against", "kill -INT $PPID; sleep 60"];
    let report = finish(start(&folder.path("."), &words), b"").json(6);
    assert_eq!([&report["verdict"], &report["interrupted"]], [&json!("none found"), &json!(true)]);
}
