//! `explain`: the table, its folds, `--why`, `--json` and `--html`.

use std::io::Read;

use houserules::{Json, Rules};
use serde_json::json;

use crate::command::{ENGINES, Folder, finish, houserules, root, start};

const FIGHT: [&str; 5] =
    ["explain", "rules/bandage.rules", "[5,1,5]", "30", "[[2,10],[9,15],[10,5],[11,5]]"];

fn fight(flags: &[&str]) -> crate::command::Finished {
    houserules(&[&FIGHT, flags].concat())
}

#[test]
fn the_table_shows_items_rows_clamps_and_folds() {
    insta::assert_snapshot!("dart", houserules(&["explain", "rules/dart.rules", "1S2D*3T"]).out(0));
    insta::assert_snapshot!("bandage", fight(&[]).out(0));
    for engine in ENGINES {
        assert_eq!(fight(&["--engine", engine]).out(0), fight(&[]).out(0), "{engine}");
    }
}

#[test]
fn json_has_every_firing_with_its_changes() {
    let dart = houserules(&["explain", "rules/dart.rules", "1S2D*3T", "--json"]).json(0);
    assert_eq!((&dart["result"], &dart["steps"][0]["rule"]), (&json!(37), &json!("star")));
    assert_eq!(
        dart["steps"][0]["changes"],
        json!([
            {"place": "throws[1].score", "from": 4, "to": 8},
            {"place": "throws[0].score", "from": 1, "to": 2},
        ])
    );
    let fight = fight(&["--json"]).json(0);
    assert_eq!(fight["steps"].as_array().unwrap().len(), 12);
    assert_eq!(
        fight["steps"][0]["changes"][0],
        json!({"place": "hp", "from": 30, "to": 30, "unclamped": 31})
    );
}

#[test]
fn draws_and_rows_are_shown() {
    let folder = Folder::with(&[(
        "a.rules",
        "table prize(roll: Int) { 6 => 10; _ => 0 }\nstate gold = 0\n\
         rule roll when chance(1) { gold += prize(random(6..6)) }\nresult gold\n",
    )]);
    let said = [
        "chance(1) drew true",
        "random(6..6) drew 6",
        "prize(6) uses the row `6 => 10`",
        "gold 0 → 10",
    ];
    folder.run(&["explain", "a.rules"]).says(0, &said);
    let step = &folder.run(&["explain", "a.rules", "--json"]).json(0)["steps"][0];
    assert_eq!((&step["draws"][0]["value"], &step["rows"][0]["row"]), (&json!(6), &json!(1)));
}

/// Adds up the firings of one rule that a table shows, one by one or as `rule ×N`.
fn firings_shown(table: &str, rule: &str) -> u64 {
    let words: Vec<&str> = table.split_whitespace().collect();
    let times =
        |next: &str| next.strip_prefix('×').map_or(1, |n| n.replace(',', "").parse().unwrap());
    words.windows(2).filter(|pair| pair[0] == rule).map(|pair| times(pair[1])).sum()
}

#[test]
fn folding_loses_no_firing() {
    for (period, last) in [(1, 2), (1, 3), (2, 41), (3, 100), (7, 1000), (400, 1999)] {
        let script = format!(
            "state a = 0 clamp ..50\nstate b = 0\ntimeline 1..{last} {{\n\
             rule plain {{ a += 1 }}\nrule extra every {period} {{ b += random(2..2) }}\n}}\nresult b\n"
        );
        let run = Folder::with(&[("a.rules", &script)]).run(&["explain", "a.rules"]);
        let table = run.out(0);
        assert_eq!(firings_shown(table, "plain"), last, "{table}");
        assert_eq!(firings_shown(table, "extra"), last / period, "{table}");
        assert!(
            table.lines().count() < 50 && table.contains(&format!("→ {}", last / period * 2)),
            "{table}"
        );
    }
}

#[test]
fn skipped_time_is_one_entry() {
    let run = houserules(&[
        "explain",
        "rules/bandage.rules",
        "[5,1,5]",
        "1e15",
        "[[1,1e14],[1e12,1]]",
        "--max-steps",
        "1e8",
    ]);
    let table = run.says(0, &["fast-forwarded"]).out(0);
    assert_eq!(firings_shown(table, "heal"), 999_999_999_998, "{table}");
    assert_eq!(table.matches("fast-forwarded").count(), 1, "{table}");
}

#[test]
fn a_place_is_named_by_its_keys_as_they_were_before_the_write() {
    let script = r#"state m = ["a": ""]
        rule first { m["a"] += "a" }
        rule second { m[m["a"]] += "x" }
        result m"#;
    let json = Folder::with(&[("a.rules", script)]).run(&["explain", "a.rules", "--json"]).json(0);
    assert_eq!(json["steps"][1]["changes"][0]["place"], r#"m["a"]"#);
}

#[test]
fn skipping_loses_no_firing() {
    for (period, last) in [(1, 20_001), (3, 1_000_000), (7, 123_456_789), (30_000, 1_000_000_007)] {
        let script = format!(
            "state a = 0 clamp ..50_000\nstate b = 0\ntimeline 1..{last} {{\n\
             rule plain {{ a += 1 }}\nrule extra every {period} {{ b += 2 }}\n}}\nresult b\n"
        );
        let folder = Folder::with(&[("a.rules", &script)]);
        let run = folder.run(&["explain", "a.rules", "--max-steps", "1e8"]);
        let table = run.says(0, &["fast-forwarded", &format!("→ {}", last / period * 2)]).out(0);
        assert_eq!(firings_shown(table, "plain"), last, "{table}");
        assert_eq!(firings_shown(table, "extra"), last / period, "{table}");
        let json = folder.run(&["explain", "a.rules", "--max-steps", "1e8", "--json"]).json(0);
        let extras =
            json["steps"].as_array().unwrap().iter().map(|step| match step.get("firings") {
                Some(firings) => firings["extra"].as_u64().unwrap_or(0),
                None => u64::from(step["rule"] == "extra"),
            });
        assert_eq!(extras.sum::<u64>(), last / period);
    }
}

#[test]
fn a_host_gets_some_rows_and_the_whole_plot() {
    let rules = Rules::compile(include_str!("../../rules/bandage.rules")).unwrap();
    let trace = rules.runner().trace(Json(format!("[{}]", FIGHT[2..].join(","))), 2..4).unwrap();
    let ticks: Vec<_> = trace.rows.iter().map(|(row, _)| &row.ticks).collect();
    assert_eq!(
        (ticks, trace.moments.len(), trace.is_cut),
        (vec![&"2".into(), &"3".into()], 13, false)
    );
    let health: Vec<f64> = trace.series[0].points.iter().map(|point| point.value).collect();
    assert_eq!(health, [30, 30, 20, 21, 22, 23, 24, 25, 30, 30, 15, 10, 5].map(f64::from));
}

#[test]
fn an_endless_trace_streams_and_ends_quietly_with_its_reader() {
    let script = "state n = 1\ntimeline 1.. { rule stir { n = n * 7 % 1000003; if n == 0 { stop } } }\nresult n\n";
    let folder = Folder::with(&[("a.rules", script)]);
    for flags in [&[][..], &["--json"]] {
        let path = folder.path("a.rules");
        let words = [&["explain", path.to_str().unwrap(), "--max-steps", "1e18"], flags].concat();
        let mut child = start(root(), &words);
        child.stdout.take().unwrap().read_exact(&mut [0; 1000]).unwrap();
        let run = finish(child, b"");
        assert_eq!((run.code, &*run.err), (0, ""));
    }
}

#[test]
fn a_failed_run_is_explained_as_far_as_it_went() {
    let script =
        "state n = 2\nrepeat { rule grow { n -= 1; let q = 1 // n; n += 0 * q } }\nresult n\n";
    let folder = Folder::with(&[("a.rules", script)]);
    folder.run(&["explain", "a.rules"]).says(5, &["n 2 → 1", "n 1 → 0", "ends here", "zero"]);
    let json = folder.run(&["explain", "a.rules", "--json"]).json(5);
    assert!(json["error"]["code"].is_string() && json["steps"].as_array().unwrap().len() == 2);
    folder.run(&["explain", "a.rules", "--html", "a.html"]).says(5, &[]);
    assert!(folder.read("a.html").contains("No result"));
}

#[test]
fn why_names_the_false_part_and_its_values() {
    insta::assert_snapshot!("why_bonus", fight(&["--why", "bonus"]).out(0));
    fight(&["--why", "heal"]).says(0, &["`hit` fired instead (4 times, at ticks 2, 9–11)"]);
    fight(&["--why", "death", "--at", "9"]).says(0, &["did not fire at tick 9", "hp is 15"]);
    fight(&["--why", "death", "--at", "99"]).says(0, &["had no turn at tick 99"]);
    fight(&["--why", "bonsu"]).says(2, &["did you mean `bonus`?"]);
    let why = &fight(&["--why", "bonus", "--json"]).json(0)["why"];
    assert_eq!((&why["tried"], &why["fired"]), (&json!(11), &json!(1)));
    assert_eq!(why["misses"][0]["condition"], "streak == bandage.cast");

    let script = "input n: Int\nstate s = 0\nrule big when n > 0 and n > 100 { s = 1 }\nresult s\n";
    let run =
        Folder::with(&[("a.rules", script)]).run(&["explain", "a.rules", "7", "--why", "big"]);
    assert!(!run.says(0, &["`n > 100` was false", "n is 7"]).out.contains("n > 0"));
}

fn why(stages: &str, flags: &[&str]) -> crate::command::Finished {
    Folder::with(&[("a.rules", &format!("state n = 0\n{stages}\nresult n"))])
        .run(&[&["explain", "a.rules", "--why", "asked"], flags].concat())
}

#[test]
fn why_says_that_the_run_ended_first() {
    let failing = "timeline 1..10 { rule boom at 2 { n = 1 // n }\nrule asked at 8 { n = 5 } }";
    why(failing, &["--at", "8"]).says(5, &["no turn at tick 8", "the run failed before"]);
    why(failing, &[]).says(5, &["as far as it went: the run failed"]);
    let long = "timeline 1.. { rule asked { n += 1 } }";
    why(long, &["--at", "900000000", "--max-steps", "10000"]).says(6, &["reached a limit before"]);
    why(long, &["--at", "0"]).says(0, &["its timeline has no such tick"]);
    why("rule asked { n = 1 }", &["--at", "1"]).says(0, &["it is in no timeline"]);
}

#[test]
fn why_names_what_took_a_turn_away() {
    let skipping = "each x in 1..5 { rule early when x < 5 { skip }\nrule asked { n += 1 } }";
    why(skipping, &[]).says(0, &["its only turn", "`early` ran a `skip` first (4 times)", "x = 4"]);
    let miss = &why(skipping, &["--json"]).json(0)["why"]["misses"][0];
    assert_eq!(
        [&miss["reason"], &miss["rule"], &miss["count"]],
        [&json!("skip"), &json!("early"), &json!(4)]
    );
    let stopping = "timeline 1..9 { rule asked { n += 1 }\nrule end at 3 { stop } }";
    why(stopping, &[]).says(0, &["`end` ran a `stop`, so no later pass came (at tick 3)"]);
    why(stopping, &["--at", "5"]).says(0, &["`end` ran a `stop` first (at tick 3)"]);
    let delayed = "timeline 1..9 { rule asked { n += 1 }\nrule end at 1 { after 2 { stop } } }";
    why(delayed, &["--at", "3"]).says(0, &["no turn", "`end` ran a `stop` first"]);
    let earlier =
        "timeline 1..9 { rule end at 7 { finish } }\ntimeline 1..9 { rule asked { n = 1 } }";
    why(earlier, &["--at", "2"]).says(0, &["`end` ran a `finish` first"]);

    for (stages, flags) in [
        (stopping, &["--at", "3"][..]),
        ("timeline 1..9 { rule other at 2 { skip }\nrule asked { n += 1 } }", &["--at", "3"]),
        ("each x in 1..3 { rule asked { n += 1 }\nrule other { skip } }", &[]),
        ("each x in 1..3 { rule other { stop } }\neach y in 1..<1 { rule asked { n = 1 } }", &[]),
        ("each x in 1..3 { each y in 1..3 { rule other { stop } }\nrule asked { n = 1 } }", &[]),
    ] {
        assert!(!why(stages, flags).out(0).contains(" ran a "), "{stages}");
    }
}

#[test]
fn why_at_a_tick_runs_no_further() {
    // Run to its end, this would reach the step limit.
    let endless = "timeline 1.. { rule asked when now == 0 { n = 1 } }";
    why(endless, &["--at", "5"]).says(0, &["did not fire at tick 5"]);
    assert!(why(endless, &["--at", "5", "--json"]).json(0).get("result").is_none());
    let again = "each x in 1..2 { timeline 1..9 { rule asked when x == 2 { n = 1 } } }";
    why(again, &["--at", "5"]).says(0, &["fired in 1 of its 2 turns"]);
}

#[test]
fn text_stays_text_on_the_page_and_on_the_terminal() {
    let script = "# </li><script>alert(1)</script>\ninput names: [Text]\n\
                  state seen: Map<Text, Int> = [] default 0\n\
                  rule greet each name in names { seen[name] += 1 }\nresult seen\n";
    let folder = Folder::with(&[("a.rules", script)]);
    let names = r#"["\"><img src=x>", "\u001b[2J\u009b"]"#;
    folder.run(&["explain", "a.rules", names, "--html", "a.html"]).says(0, &["wrote a.html"]);
    let page = folder.read("a.html");
    assert!(page.contains("&lt;img src=x&gt;") && page.contains("&lt;script&gt;"));
    for raw in ["<img", "<script", "http:", "https:", "\x1b"] {
        assert!(!page.contains(raw), "{raw}");
    }
    assert!(!folder.run(&["explain", "a.rules", names]).out(0).contains(['\x1b', '\u{9b}']));
    folder.run(&["explain", "a.rules", names, "--html", "a.rules"]).says(2, &["would replace it"]);
}

#[test]
fn the_page_plots_each_number_that_moves() {
    let folder = Folder::with(&[]);
    fight(&["--html", folder.path("a.html").to_str().unwrap()]).says(0, &[]);
    let page = folder.read("a.html");
    assert_eq!(page.matches("<svg").count(), 2);
    assert!(page.contains("hp, from 30 to 5") && page.contains("<title>tick 9: 15</title>"));
}

/// Each series by its label or name, with `-` where its line ends.
fn plotted(script: &str) -> Vec<String> {
    let trace = Rules::compile(script).unwrap().runner().trace((), 0..0).unwrap();
    let series = trace.series.into_iter().map(|it| {
        let values =
            it.points.iter().map(|it| if it.is_end { "-".into() } else { it.value.to_string() });
        format!("{}: {}", it.label.unwrap_or(it.name), values.collect::<Vec<_>>().join(" "))
    });
    series.collect()
}

#[test]
fn the_plot_follows_whole_values_and_none() {
    let cases: [(&str, &str, &[&str]); 7] = [
        ("[0, 0]", "a[0] = 4; a = [0, 7]", &["a[0]: 0 4 0", "a[1]: 0 7"]),
        ("(0, 0)", "a += (4, 0); a = (0, 0)", &["a.0: 0 4 0"]),
        ("[1, 2]", "a[1] = 5; a = [1]", &["a[1]: 2 5 -", "len(a): 2 1"]),
        ("[1: 1]", "a[1] = 2; a = [2: 5]; a[3] = 1", &["a[1]: 1 2 -", "a[2]: 5", "a[3]: 1"]),
        ("if 1 < 2 then 3 else none", "a = none; a = 8", &["a: 3 3 - 8"]),
        ("list(1..100)", "a[0] = 9; remove first(a)", &["a[0]: 1 9 -", "len(a): 100 99"]),
        ("[F(\"Ara\"), F(\"Bo\")]", "a[1].hp -= 2", &["Bo.hp: 5 3"]),
    ];
    for (first, effects, expected) in cases {
        let rules =
            effects.split("; ").enumerate().map(|(at, it)| format!("rule r{at} {{ {it} }}\n"));
        let rules: String = rules.collect();
        let script =
            format!("record F {{ name: Text, state hp = 5 }}\nstate a = {first}\n{rules}result 0");
        assert_eq!(plotted(&script), expected, "{effects}");
    }
}
