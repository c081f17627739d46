//! `test`: test lines, claims, cases, snapshots and coverage; and the rule library under all of them.

use houserules::internals::check::tree::ExprKind;
use houserules::internals::check::{NoFiles, check};
use serde_json::json;

use crate::command::{ENGINES, Folder, houserules, root};

const COUNTER: &str = "\
param step = 2
input n: 0..
state total = 0
state spare = 0
timeline 1..n {
  rule add { total += step }
  rule note every 3 { spare += 1 }
}
result total
test \"short\": 4 => 8
test \"long\": 100000 => 200000
";

fn recorded() -> Folder {
    let folder = Folder::with(&[("rules/a.rules", COUNTER)]);
    folder.run(&["test", "--update"]).says(0, &["wrote rules/snapshots/a.snap"]);
    folder
}

#[test]
fn the_library_passes_with_its_snapshots_and_full_coverage_on_every_engine() {
    for engine in ENGINES {
        let report = houserules(&["test", "--coverage", "--json", "--engine", engine]).json(0);
        assert_eq!(report["coverage"]["unreached"], json!([]), "{engine}");
        assert_eq!((&report["unrecorded"], &report["stale"]), (&json!(0), &json!(0)), "{engine}");
        for test in report["tests"].as_array().unwrap() {
            let script = root().join(test["file"].as_str().unwrap());
            let snapshot = script.with_file_name("snapshots").join(script.file_name().unwrap());
            assert!(snapshot.with_extension("snap").exists(), "{} has no snapshot", test["file"]);
        }
    }
}

/// The script with one constant of a rule, table or param changed, in every way.
fn mutants(text: &str) -> Vec<String> {
    let script = check("a.rules", text, &NoFiles, &[]).script.unwrap();
    let mut spans: Vec<_> = script.rules.iter().map(|rule| rule.extent).collect();
    spans.extend(script.params.iter().map(|param| param.value.span));
    for table in &script.functions {
        if let ExprKind::Match(table) = &table.body.kind {
            spans.extend(table.rows.iter().map(|row| row.body.span));
        }
    }
    let in_scope = |at: usize| spans.iter().any(|span| span.range().contains(&at));
    let variants: Vec<Vec<&str>> = (script.types.enums.iter())
        .map(|it| it.variants.iter().map(|variant| variant.name.as_str()).collect())
        .collect();
    let mut mutants = Vec::new();
    for word in text.split(|c: char| !c.is_alphanumeric() && c != '_') {
        let at = word.as_ptr() as usize - text.as_ptr() as usize;
        let in_comment = text[..at].rsplit('\n').next().unwrap().contains('#');
        let others: Vec<String> = match word.parse::<i64>() {
            _ if in_comment || !in_scope(at) => continue,
            Ok(number) => vec![(number + 1).to_string(), format!("({})", number - 1)],
            Err(_) => (variants.iter().filter(|names| names.contains(&word)).flatten())
                .filter(|name| **name != word)
                .map(ToString::to_string)
                .collect(),
        };
        mutants.extend(
            others.iter().map(|other| [&text[..at], other, &text[at + word.len()..]].concat()),
        );
    }
    mutants
}

#[test]
fn changing_any_one_constant_of_dart_or_bandage_fails_its_tests() {
    for (name, least) in [("dart", 12), ("bandage", 8)] {
        let script = format!("rules/{name}.rules");
        let folder = Folder::copying(&[&script, &format!("rules/snapshots/{name}.snap")]);
        folder.run(&["test"]).says(0, &["passed"]);
        let mutants = mutants(&folder.read(&script));
        assert!(mutants.len() >= least, "only {} mutants of {name}", mutants.len());
        for mutant in mutants {
            folder.write(&script, &mutant);
            let run = folder.run(&["test"]);
            assert_eq!(
                run.code, 1,
                "{run:?}
{mutant}"
            );
        }
    }
}

#[test]
fn test_lines_pass_and_fail_as_written() {
    let head = "param cap: 1..9 = 3\ninput n: 0..10\nstate x = 0\nrule put { x = n }\n\
                require n != 7 else \"unlucky\"\nresult [x / cap, 1 // (x - 9)]\n\
                invariant x != 5 else \"five\"\nensure x != 8\n";
    for (line, code, words) in [
        ("6 => [2.0, -1]", 0, "1 passed"),
        ("6 with cap = 4, seed = 7 => [1.5, -1]", 0, "1 passed"),
        ("1 => [0.33, -1] within 0.01", 0, "1 passed"),
        ("1 => [0.32, -1] within 0.01", 1, "expected 0.32 within 0.01, but `result[0]` is 0.333"),
        ("11 => error \"0..10\"", 0, "1 passed"),
        ("7 => error \"unlucky\"", 0, "1 passed"),
        ("9 => error", 0, "1 passed"),
        ("1 with cap = 0 => error \"1..9\"", 0, "1 passed"),
        ("7 => error \"jinxed\"", 1, "but it says: unlucky"),
        ("6 => error", 1, "expected an error, but the result is [2,-1]"),
        ("7 => [0, 0]", 1, "unlucky"),
        ("5 => error", 1, "five"),
        ("8 with cap = 4 => [2, -1]", 1, "x != 8"),
    ] {
        let folder = Folder::with(&[("a.rules", &format!("{head}test \"t\": {line}\n"))]);
        folder.run(&["test", "a.rules"]).says(code, &[words]);
    }
}

#[test]
fn no_test_can_observe_a_limit() {
    let script = "input n: Int\nstate x = n\nrepeat { rule spin { x = x * 7 % 1000003 } }\nresult x\n\
                  test \"t\": 1 => error\n";
    let folder = Folder::with(&[("a.rules", script)]);
    folder.run(&["test", "a.rules", "--max-steps", "1e4", "--update"]).says(6, &["1 undecided"]);
    assert!(!folder.path("snapshots").exists());
}

#[test]
fn a_snapshot_is_the_same_on_every_engine_and_short_for_a_long_run() {
    let folder = recorded();
    let snapshot = folder.read("rules/snapshots/a.snap");
    assert!(snapshot.starts_with(
        "houserules snapshot 1\n\ntest \"short\"\n  rule add at 1\n    total: 0 -> 2\n"
    ));
    let ending = "  count add 100000\n  count note 33333\n  final total 200000\n  final spare 33333\n  result 200000\n";
    assert!(snapshot.ends_with(ending), "{snapshot}");
    assert_eq!(snapshot.matches("  rule ").count(), 5 + 200);
    for engine in ENGINES {
        folder.run(&["test", "--update", "--engine", engine]).says(0, &[]);
        assert_eq!(folder.read("rules/snapshots/a.snap"), snapshot, "{engine}");
    }
}

#[test]
fn a_snapshot_ignores_layout_but_not_a_changed_trace() {
    let folder = recorded();
    folder.write("rules/a.rules", format!("# a comment\n\n{}", COUNTER.replace(" { ", " {\n\n")));
    folder.write(
        "rules/snapshots/a.snap",
        folder.read("rules/snapshots/a.snap").replace('\n', "\r\n"),
    );
    folder.run(&["test"]).says(0, &["2 passed"]);

    folder.edit("rules/a.rules", "spare += 1", "spare += 5");
    let said = [
        "the first rule that differs is `note`",
        "-   spare: 0 -> 1",
        "+   spare: 0 -> 5",
        "--update",
    ];
    folder.run(&["test"]).says(1, &said);
    assert_eq!(folder.run(&["test", "--json"]).json(1)["tests"][0]["rule"], "note");
    folder.run(&["test", "--update"]).says(0, &["wrote"]);
    folder.run(&["test"]).says(0, &["2 passed"]);
}

#[test]
fn a_change_after_the_first_200_firings_is_noticed() {
    let folder = recorded();
    folder.edit("rules/a.rules", "every 3", "every 3 when now != 9000");
    folder
        .run(&["test"])
        .says(1, &["`note`: it fires another number of times", "1 passed, 1 failed"]);
    folder.write(
        "rules/a.rules",
        COUNTER.replace("spare += 1", "spare += if now == 9000 then 2 else 1"),
    );
    folder.run(&["test"]).says(1, &["`spare` ends with another value"]);
}

#[test]
fn update_keeps_the_trace_of_a_failing_test_and_a_file_of_another_format() {
    let folder = recorded();
    let snapshot = folder.read("rules/snapshots/a.snap");
    folder.edit("rules/a.rules", "step = 2", "step = 3");
    folder.run(&["test", "--update"]).says(1, &["expected 8, but the result is 12"]);
    assert_eq!(folder.read("rules/snapshots/a.snap"), snapshot);

    folder.write("rules/a.rules", COUNTER.replace("\"short\"", "\"brief\""));
    folder.run(&["test"]).says(0, &["1 not in the snapshot", "1 test no longer here"]);
    folder.edit("rules/snapshots/a.snap", "\ntest", "\n<<<<<<< HEAD\ntest");
    folder.run(&["test"]).says(2, &["line 3 of rules/snapshots/a.snap"]);
    folder.edit("rules/snapshots/a.snap", "snapshot 1", "snapshot 2");
    folder.run(&["test", "--update"]).says(2, &["format 2"]);
}

#[test]
fn cases_are_run_and_a_bad_row_loses_no_other() {
    let folder = Folder::copying(&["rules/dart.rules"]);
    let rows = r#"{"input": "1S2D*3T", "expect": 37, "source": "the rule book"}
{"input": {"throws": "1D2S#10S"}, "expect": 10, "name": "wrong"}

not json
{"input": "11S2D3T", "error": true}
{"input": "1S1S1S", "expcet": 3}
{"input": "1S1S1S", "expect": 3.1, "within": 0.1}
{"input": "1S1S1S", "error": true}
"#;
    let report = folder.feed(&["test", "rules/dart.rules", "--cases", "-", "--json"], rows).json(1);
    let cases =
        report["tests"].as_array().unwrap().iter().filter(|it| it["file"] == "standard input");
    let failed =
        cases.clone().filter(|it| it["status"] == "failed").map(|it| it["line"].as_i64().unwrap());
    assert_eq!((cases.count(), failed.collect::<Vec<_>>()), (7, vec![2, 4, 6, 8]));
    folder.write("cases.jsonl", rows);
    let said =
        ["cases.jsonl:2 \"wrong\"", "expected 10, but the result is 9", "did you mean `expect`?"];
    folder.run(&["test", "--cases", "cases.jsonl"]).says(1, &said);
}

#[test]
fn coverage_lists_what_no_script_reaches() {
    let user = |n| {
        format!(
            "use \"t.rules\"\ninput n: Int\nstate s = 0\nrule big when n > 1 {{ s = 1 }}\n\
                            result size(n) + 0 * s\ntest \"t\": {n} => {n}\n"
        )
    };
    let table = "table size(n: Int) {\n  1 => 1\n  2 => 2\n  _ => 0\n}\n";
    let folder = Folder::with(&[("a.rules", &user(1)), ("b.rules", &user(2)), ("t.rules", table)]);
    let said = [
        "a.rules:4  the rule `big` never fires",
        "t.rules:4  the row `_` of `size` is never used",
        "1 of 2 rules and 2 of 3 table rows",
    ];
    folder.run(&["test", ".", "--coverage"]).says(0, &said);
}

#[test]
fn a_broken_script_stops_no_other() {
    let folder = Folder::with(&[("rules/a.rules", "result oops\n"), ("rules/b.rules", COUNTER)]);
    folder.run(&["test"]).says(3, &["oops", "2 passed in 1 script; 1 script not tested"]);
}

#[test]
fn test_watches_scripts_and_folders() {
    let folder = recorded();
    let watcher = folder.watch(&["test", "--watch"]);
    watcher.wait_for("2 passed");
    folder.edit("rules/a.rules", "=> 8", "=> 99");
    watcher.wait_for("expected 99");
    folder.write("rules/b.rules", COUNTER);
    watcher.wait_for("3 passed, 1 failed in 2 scripts");
}
