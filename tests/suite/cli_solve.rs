//! `houserules solve`, and moves in the other commands.

use serde_json::{Value, json};

use crate::command::{Folder, houserules};

/// The player who takes the last stick wins. No goal says so.
const STICKS: &str = "state left = 4\nstate turn = 0\nrepeat {\n  \
    rule take by turn choose count in 1..2 where count <= left { left -= count; turn = 1 - turn }\n}\nresult turn";

fn values(report: &Value) -> Vec<&Value> {
    report["moves"].as_array().unwrap().iter().map(|it| &it["value"]).collect()
}

#[test]
fn every_first_move_of_tictactoe_is_a_draw() {
    let report = houserules(&["solve", "rules/tictactoe.rules", "--json"]).json(0);
    assert_eq!(
        [&report["value"], &report["exact"], &report["error"]],
        [&json!(0), &json!("0"), &json!(0)]
    );
    assert_eq!(
        (values(&report), &report["moves"][0]["move"]),
        (vec![&json!(0); 9], &json!({"cell": 0}))
    );
    // It is the opponent's move, so the lowest values come first.
    let report =
        houserules(&["solve", "rules/tictactoe.rules", "--moves", "[4]", "--json"]).json(0);
    assert_eq!(
        (json!(values(&report)), &report["player"]),
        (json!([0, 0, 0, 0, 1, 1, 1, 1]), &json!("O"))
    );
    houserules(&["solve", "rules/tictactoe.rules", "--moves", "[4, {\"cell\": 1}]"])
        .says(0, &["value 1, exact", "by X"]);
}

#[test]
fn a_fight_has_an_exact_value_and_pig_a_proved_one() {
    houserules(&["solve", "rules/fight.rules"]).says(0, &["value 0.580816327 (1423/2450), exact"]);
    let words = ["solve", "rules/pig.rules", "--set", "target=2", "--json"];
    let report = houserules(&words).json(0);
    let [value, error] = ["value", "error"].map(|key| report[key].as_f64().unwrap());
    assert!(
        (value - 6.0 / 7.0).abs() <= error + 1e-16 && error < 1e-12 && report["exact"].is_null(),
        "{report}"
    );
    houserules(&[&words[..4], &["--within", "0"]].concat()).says(6, &["too-loose", "--within"]);
    let odds = houserules(&["odds", "rules/pig.rules", "--set", "target=2", "--json"]).json(0);
    assert_eq!(odds["outcomes"][1], json!({"result": true, "probability": "6/7"}));
}

#[test]
fn a_move_that_is_illegal_or_left_over_is_refused() {
    for command in ["run", "explain", "solve"] {
        let play = |moves| houserules(&[command, "rules/tictactoe.rules", "--moves", moves]);
        play("[4, 4]").says(4, &["move 2, 4, is not legal in rule `mark`", "0, 1, 2, 3, 5"]);
        play("[\"middle\"]").says(4, &["move 1", "is not legal"]);
        play("[0, 3, 1, 4, 2, 5]").says(4, &["move 6, 5, is left over"]);
        play("4").says(2, &["JSON array"]);
    }
    let pour = ["run", "rules/jugs.rules", "[3,5]", "4", "--moves"];
    houserules(&[&pour[..], &["[{\"jug\": 0, \"move\": \"Fill\"}]"]].concat()).says(0, &["8"]);
    houserules(&[&pour[..], &["[\"Fill\"]"]].concat()).says(4, &["{\"move\":\"Fill\",\"jug\":0}"]);
}

#[test]
fn a_game_with_no_goal_is_played_and_verified_but_not_solved() {
    let folder = Folder::with(&[("a.rules", STICKS)]);
    folder.run(&["run", "a.rules", "--moves", "[1, 1, 2]"]).says(0, &["1"]);
    folder.run(&["run", "a.rules", "--moves", "[1]"]).says(2, &["needs move 2", "--moves", "1, 2"]);
    for command in
        [&["solve", "a.rules"][..], &["odds", "a.rules"], &["diff", "a.rules", "a.rules"]]
    {
        folder.run(command).says(2, &["missing-goal"]);
    }
    let odds = folder.run(&["odds", "a.rules", "--play", "random", "--json"]).json(0);
    assert_eq!(odds["exact_mean"], "5/8");
    let sampled = folder
        .run(&["odds", "a.rules", "--play", "random", "--json", "--sampled", "--runs", "2000"])
        .json(0);
    assert!((sampled["mean"].as_f64().unwrap() - 0.625).abs() < 0.04, "{sampled}");
    folder.run(&["verify", "a.rules"]).says(0, &["every input, draw and move was tried, 5 cases"]);
}

#[test]
fn a_counterexample_has_its_moves() {
    let script = format!("{STICKS}\ninvariant left != 2 or turn == 0");
    let folder = Folder::with(&[
        ("a.rules", &script),
        ("b.rules", &format!("{script}\nmaximize turn == 1 for 0")),
    ]);
    for flags in [&["a.rules"][..], &["a.rules", "--sampled"], &["b.rules", "--play", "any"]] {
        let report = folder.run(&[&["verify", "--json"], flags].concat()).json(1);
        assert_eq!(report["moves"], json!([2]), "{flags:?}");
    }
    let found = folder.run(&["verify", "a.rules"]);
    let line = found.says(1, &["--moves"]).out.lines().last().unwrap().to_owned();
    folder.write("c.rules", format!("{script}\n{line}"));
    folder.run(&["test", "c.rules"]).says(1, &["invariant"]);
}

#[test]
fn verify_tries_each_state_of_a_cycle_once() {
    houserules(&["verify", "rules/pig.rules", "--set", "target=6", "--play", "any"])
        .says(0, &["proved", "states in all"]);
    let trap = "state at = 0\nrepeat { rule go when at < 2 choose to in [2, 1] where at == 0 or to == 1 { at = to } }\nresult at";
    let report = Folder::with(&[("a.rules", trap)]).run(&["verify", "a.rules", "--json"]).json(6);
    assert_eq!(
        [&report["error"]["code"], &report["moves"][0]],
        [&json!("endless-cycle"), &json!(1)]
    );
}

#[test]
fn a_policy_has_the_best_move_of_each_state_that_best_play_reaches() {
    let script = "state total = 0\nstate name = \"=A\"\nrepeat {\n  rule play when total < 4 choose rolls in [true, false] {\n    \
                  if rolls { total += random(1..2); name = \"=B\" } else { stop }\n  }\n}\nmaximize expected total % 4\nresult name";
    let folder = Folder::with(&[("a.rules", script)]);
    folder.run(&["solve", "a.rules", "--policy", "best.csv"]).says(0, &["value 2.25 (9/4)"]);
    assert_eq!(
        folder.read("best.csv"),
        "rule,total,name,move\nplay,0,'=A,true\nplay,1,'=B,true\nplay,2,'=B,false\nplay,3,'=B,false\n"
    );
}

#[test]
fn a_pattern_gives_a_move_and_a_policy_its_own_names_alone() {
    let script = "state total = 0\neach (r, c) in [(1, 2), (3, 4)] {\n  \
                  rule go choose (x, y) in [(r, 1), (c, 2)] { total += x * y }\n}\nmaximize total\nresult total";
    let folder = Folder::with(&[("a.rules", script)]);
    folder.run(&["solve", "a.rules", "--policy", "best.csv"]).says(0, &["value 12"]);
    assert!(folder.read("best.csv").starts_with("rule,total,r,c,move\n"));
    assert_eq!(folder.run(&["run", "a.rules", "--moves", r#"[{"x": 1, "y": 1}]"#]).json(0), 9);
}

#[test]
#[ignore = "slow: five million states"]
fn the_whole_of_yacht_is_solved_within_the_default_limits() {
    houserules(&["solve", "rules/yacht_solitaire.rules"]).says(0, &["value 166.955067705,"]);
}

#[test]
fn a_game_that_is_too_large_says_why_and_can_be_estimated() {
    let game = ["solve", "rules/connect_four.rules"];
    houserules(&[&game[..], &["--max-memory", "200K"]].concat())
        .says(6, &["different states", "`columns`", "--estimate"]);
    let estimate = [&game[..], &["--moves", "[0, 6, 0, 6, 0]", "--estimate", "300"]].concat();
    houserules(&estimate).says(0, &["estimate", "300 playouts", "no proof"]);
    let report = houserules(&[&estimate[..], &["--json"]].concat()).json(0);
    assert_eq!(
        [&report["estimate"], &report["error"], &report["moves"][0]["move"]],
        [&json!(true), &Value::Null, &json!({"column": 0})]
    );
}

#[test]
fn a_goal_with_no_mean_gives_its_own_value() {
    let script = "state word = \"\"\nrule say choose it in [\"a\", \"c\", \"b\"] { if it == \"b\" { reject \"no\" }; word = it }\nmaximize word\nresult word";
    let report = Folder::with(&[("a.rules", script)]).run(&["solve", "a.rules", "--json"]).json(0);
    assert_eq!((&report["value"], json!(values(&report))), (&json!("c"), json!(["c", "a", null])));
    assert_eq!(report["moves"][2]["why"], "refused");
}

#[test]
fn a_mean_is_tested_exactly_or_else_within_its_interval() {
    let test = |script: &str, line: &str| {
        Folder::with(&[("a.rules", &format!("{script}\ntest \"mean\": {line}"))])
            .run(&["test", "a.rules"])
    };
    test("result random(1..6)", "=> mean 3.5").says(0, &[]);
    test("result random(1..6) > 4", "=> mean 0.333 within 0.0001").says(1, &["0.333", "(1/3)"]);
    test("result 6 // random(0..6)", "with seed = 1 => mean 2").says(1, &["division by zero"]);
    test("result random(1..1e12) % 2", "=> mean 0.5 within 0.01").says(0, &[]);
    test("result random(1..1e12) % 2", "=> mean 0.5 within 0.0001").says(6, &["samples"]);
    test(&format!("{STICKS}\nmaximize turn == 1 for 0"), "playing [2] => mean 0").says(0, &[]);
}
