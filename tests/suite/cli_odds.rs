//! `houserules odds`.

use serde_json::{Value, json};

use crate::command::{Finished, Folder, houserules};

const DICE: &str =
    "param n = 4\nlet dice = [random(1..6) for _ in 1..n]\nresult sum(dice) - min(dice)";

fn odds(script: &str, flags: &[&str]) -> Finished {
    Folder::with(&[("a.rules", script)]).run(&[&["odds", "a.rules"], flags].concat())
}

fn probability(report: &Value, result: impl Into<Value>) -> Value {
    let (outcomes, result) = (report["outcomes"].as_array().unwrap(), result.into());
    outcomes.iter().find(|it| it["result"] == result).unwrap()["probability"].clone()
}

#[test]
fn four_dice_without_the_lowest() {
    let report = odds(DICE, &["--json"]).json(0);
    assert_eq!([&report["exact"], &report["exact_mean"]], [&json!(true), &json!("15869/1296")]);
    assert_eq!(probability(&report, 18), "7/432");
    odds(DICE, &[]).says(0, &["mean 12.2446 (15869/1296)", "50%: 12", "7/432", "█"]);
}

#[test]
fn equal_states_are_merged() {
    let flips = "state heads = 0\neach i in 1..100 { rule flip when chance(0.5) { heads += 1 } }\nresult heads";
    let report = odds(flips, &["--json"]).json(0);
    assert_eq!(report["exact_mean"], "50");
    assert_eq!(probability(&report, 99), format!("25/{}", 1_u128 << 98));
}

#[test]
fn the_gachas_exact_mean_is_within_its_sampled_interval() {
    let words = ["odds", "rules/gacha.rules", "--json", "--set", "hard_pity=30"];
    let exact = houserules(&words).json(0);
    let sampled = houserules(&[&words[..], &["--sampled", "--runs", "2000"]].concat()).json(0);
    assert!(exact["exact_mean"].is_string() && sampled["exact"] == false);
    let [low, mean, high] =
        [&sampled["mean_interval"][0], &exact["mean"], &sampled["mean_interval"][1]]
            .map(|it| it.as_f64().unwrap());
    assert!(low < mean && mean < high && high - low < 2.0, "{low} {mean} {high}");
}

#[test]
fn what_may_run_for_ever_has_an_unexplored_share() {
    let waiting = "state n = 1\nrepeat { rule again when chance(0.5) { n += 1 } }\nresult n";
    let report = odds(waiting, &["--json"]).json(0);
    assert_eq!(probability(&report, 3), "1/8");
    assert_eq!(
        [&report["unexplored"], &report["exact_mean"]],
        [&json!("1/1099511627776"), &Value::Null]
    );
}

#[test]
fn errors_and_refusals_are_outcomes() {
    let script = "input n: 0..3\nrequire n < 3 else \"too high\"\nresult 6 // n";
    let report = odds(script, &["--json"]).json(0);
    let outcomes = report["outcomes"].as_array().unwrap();
    let kinds: Vec<_> = outcomes.iter().map(|it| it["error"]["kind"].as_str()).collect();
    assert_eq!(kinds, [None, None, Some("failed"), Some("refused")]);
    assert!(outcomes.iter().all(|it| it["probability"] == "1/4"));
    odds(script, &[]).says(0, &["4.5 (9/2) among runs with a result", "too high"]);
    odds(script, &["9"]).says(4, &["0..3"]);
}

#[test]
fn given_inputs_are_kept_and_the_rest_are_drawn() {
    let script = "input a: Int\ninput b: Int\ninput c: Int = 100\nresult b + c\nsample { a = random(1..2); b = random(1..a) }";
    assert_eq!(probability(&odds(script, &["--json"]).json(0), 101), "3/4");
    assert_eq!(probability(&odds(script, &["a=5", "--json"]).json(0), 105), "1/5");
    odds("input n: Int\nresult n > 0", &["--runs", "50"])
        .says(0, &["arbitrary-odds", "50 samples"]);
}

#[test]
fn results_also_have_odds_among_themselves() {
    odds("input n: 1..100\nrequire n <= 2\nresult n", &[])
        .says(0, &["among results", "1/100         50.00%", "refused  98.00%"]);
    assert!(!odds(DICE, &[]).out(0).contains("among results"));
}

#[test]
fn a_given_input_that_shares_a_draw_is_warned_of() {
    let run = |sample: &str, words: &[&str]| {
        odds(&format!("input n: 1..6\ninput k: 0..9\nresult k - n\nsample {{ {sample} }}"), words)
    };
    let shared = "let size = random(1..6); n = size; k = size";
    run(shared, &["n=1"]).says(0, &["`k` not matched to the given `n`", "tied-inputs"]);
    run(shared, &["n=1", "--json"]).says(0, &["\"code\":\"tied-inputs\""]);
    for (sample, given, is_tied) in [
        (shared, &[][..], false),
        (shared, &["n=1", "k=1"], false),
        ("n = random(1..6); k = random(0..6)", &["n=1"], false),
        ("let all = [1, 2]; n = random(all); k = random(all)", &["n=1"], false),
        ("n = random(1..6); k = random(0..n)", &["n=1"], false),
        ("n = random(1..6); k = random(0..n)", &["k=1"], true),
        ("n = random(1..5); k = n; n = n + 1", &["n=2"], true),
        ("k = n + 1", &["k=2"], true),
        ("k = n + 1", &["n=2"], false),
        (
            "let a = chance(0.5); let b = if a then 1 else 2; n = b; k = if a then 3 else 4",
            &["n=1"],
            true,
        ),
    ] {
        let finished = run(sample, given);
        assert_eq!(
            finished.says(0, &[]).err.contains("tied-inputs"),
            is_tied,
            "{sample} {given:?}"
        );
    }
}

#[test]
fn different_results_never_look_alike() {
    let pairs = "param p = 0.5\nrecord P \"{a}{b}\" { a: 0..30, b: 0..30 }\n\
                 result if chance(p) then P(1, 23) else P(12, 3)";
    let both = [r#"{"a":1,"b":23}"#, r#"{"a":12,"b":3}"#];
    for flags in [&[][..], &["--json"], &["--sweep", "p=0.25,0.5"]] {
        odds(pairs, flags).says(0, &both);
    }
    odds("result random([0.12345671, 0.12345672])", &[]).says(0, &["0.12345671 ", "0.12345672 "]);
    let long = "x".repeat(40);
    odds(&format!("result random([\"{long}a\", \"{long}b\"])"), &[]).says(0, &["xa ", "xb "]);
}

#[test]
fn sweeps_and_pictures() {
    let folder =
        Folder::with(&[("a.rules", DICE), ("b.rules", "result random([\"<a>\", \"b&\\n\"])")]);
    let report =
        folder.run(&["odds", "a.rules", "--sweep", "n=1,2", "--json", "--svg", "a.svg"]).json(0);
    assert_eq!(
        [&report["sweep"][1]["value"], &report["sweep"][1]["exact_mean"]],
        [&json!(2), &json!("161/36")]
    );
    assert_eq!(folder.read("a.svg").matches("<circle").count(), 2);
    folder.run(&["odds", "a.rules", "--sweep", "n=1,x"]).says(2, &["x"]);
    folder.run(&["odds", "b.rules", "--svg", "b.svg"]).says(0, &["b&\\n"]);
    let picture = folder.read("b.svg");
    assert!(picture.contains("&lt;a&gt;") && picture.contains("b&amp; "), "{picture}");
}

#[test]
fn the_mean_and_deviation_keep_their_digits_far_from_zero() {
    for (result, summary) in [
        ("1e17 + random(0..10)", "mean 100000000000000005, standard deviation 3.16228,"),
        ("-1e17 + random([0, 0, 1])", "mean -99999999999999999.67 (-299999999999999999/3),"),
        ("1999668 + random(0..1)", "mean 1999668.5 (3999337/2), standard deviation 0.5,"),
        ("random([1000.123451, 1000.123453])", "mean 1000.123452 ("),
        ("random([1234567, 7654321])", "standard deviation 3209877,"),
        ("random([-1.0e308, 1.0e308])", "mean 0, standard deviation 1e308,"),
    ] {
        odds(&format!("result {result}"), &[]).says(0, &[summary]);
    }
    let sampled = |result: &str| {
        let report = odds(&format!("result {result}"), &["--sampled", "--runs", "400"]);
        let (_, rest) = report.out(0).split_once(" ± ").unwrap();
        rest.split_once(", seen from").unwrap().0.to_owned()
    };
    assert_eq!(sampled("1e17 + random(0..10)"), sampled("random(0..10)"));
}

#[test]
fn a_sweep_drops_no_outcome() {
    let script = "param n = 1\nlet k = random(1..6 * n)\nrequire k != 2\nresult \"k{k}\"";
    let folder = Folder::with(&[("a.rules", script)]);
    let swept = folder.run(&["odds", "a.rules", "--sweep", "n=1,2", "--svg", "a.svg"]);
    for row in swept.says(0, &["3 others", "(refused)"]).out.lines().skip(1) {
        let shares = row.split_whitespace().filter_map(|it| it.strip_suffix('%'));
        let sum: f64 = shares.map(|share| share.parse::<f64>().unwrap()).sum();
        assert!((sum - 100.0).abs() < 0.1, "{row}");
    }
    assert!(["7 others", "(refused)"].iter().all(|label| folder.read("a.svg").contains(label)));
    folder.edit("a.rules", "\"k{k}\"", "k");
    folder.run(&["odds", "a.rules", "--sweep", "n=1,2", "--svg", "a.svg"]).says(0, &["no result"]);
    assert!(folder.read("a.svg").contains("up to 16.67% of runs have none"));
}

#[test]
fn no_choice_sees_a_later_draw_in_a_sample() {
    let script = "state guess = 0\nrule call choose n in 1..6 { guess = n }\nlet die = random(1..6)\n\
                  maximize guess == die\nresult guess == die";
    for flags in [&["--json"][..], &["--json", "--sampled"]] {
        let outcomes = &odds(script, flags).json(6)["outcomes"];
        assert_eq!(outcomes[0]["error"]["code"], "draw-after-choice", "{outcomes}");
    }
    let folder = Folder::with(&[("a.rules", script)]);
    folder.run(&["verify", "a.rules", "--sampled"]).says(6, &["undecided"]);
    let blind = script.replace("maximize guess == die", "maximize guess");
    let report = odds(&blind, &["--json", "--sampled", "--runs", "600"]).json(0);
    assert!((probability(&report, true).as_f64().unwrap() - 1.0 / 6.0).abs() < 0.06);
}
