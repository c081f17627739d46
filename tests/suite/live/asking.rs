//! `ask` in each command.

use crate::command::Folder;

const SMALL: &str = "\
state total = 0
each _ in 1..2 {
  rule roll ask die: 1..6 where die != total {
    total += die
  }
}
result total
";

const OPEN: &str = "\
enum Order { Wait, Buy(count: 1.., price: 0.0..) }
state spent = 0.0
rule order ask given: Order where given is Buy(count, price) and count % 2 == 0 {
  spent = count * price
}
result spent
";

#[test]
fn run_and_test_take_the_answers_as_moves() {
    let folder = Folder::with(&[("small.rules", SMALL), ("open.rules", OPEN)]);
    assert_eq!(folder.run(&["run", "small.rules", "--moves", r#"[2, {"die": 5}]"#]).out(0), "7\n");
    folder.run(&["run", "small.rules", "--moves", "[2, 2]"]).says(4, &["move 2, 2, is not legal"]);
    folder
        .run(&["run", "small.rules", "--moves", "[2]"])
        .says(2, &["needs move 2", "houserules play"]);
    let run = |moves| folder.run(&["run", "open.rules", "--moves", moves]);
    assert_eq!(run(r#"[{"type": "Buy", "count": 4, "price": 0.5}]"#).out(0), "2\n");
    run(r#"[{"type": "Buy", "count": 3, "price": 1}]"#).says(4, &["`count % 2 == 0` is false"]);
    run(r#"[{"type": "Buy", "count": 0, "price": 1}]"#).says(4, &["outside 1.."]);
    run("[]").says(2, &["it asks for Order"]);
    folder.run(&["fmt", "--check", "small.rules"]).out(0);
}

#[test]
fn solve_refuses_it() {
    let folder = Folder::with(&[("goal.rules", &format!("{SMALL}maximize total\n"))]);
    folder.run(&["solve", "goal.rules"]).says(2, &["unsolvable-ask", "rule `roll` has `ask`"]);
    folder.run(&["run", "goal.rules"]).says(2, &["needs move 1"]);
}

#[test]
fn odds_are_exact_where_the_values_can_be_listed() {
    let folder = Folder::with(&[("small.rules", SMALL), ("open.rules", OPEN)]);
    let odds = folder.run(&["odds", "small.rules", "--json"]).json(0);
    assert_eq!((&odds["exact"], &odds["outcomes"][0]["result"]), (&true.into(), &3.into()));
    assert_eq!(odds["outcomes"][0]["probability"], "1/15");
    let odds = folder.run(&["odds", "open.rules", "--json", "--runs", "200"]).json(0);
    assert!(odds["why_sampled"].as_str().unwrap().contains("rule `order` asks"));
    assert!(odds["outcomes"].as_array().unwrap().iter().all(|it| it.get("error").is_none()));
}

#[test]
fn verify_proves_only_what_it_has_tried_and_gives_the_answers() {
    let check = |script: &str, claim: &str| {
        let folder = Folder::with(&[("it.rules", &format!("{script}ensure {claim}\n"))]);
        (folder.run(&["verify", "it.rules", "--json", "--runs", "300"]), folder)
    };
    assert!(check(SMALL, "result <= 11").0.out(0).contains("proved"));
    assert!(!check(OPEN, "result >= 0").0.out(0).contains("proved"));
    for (script, claim) in [(SMALL, "result < 11"), (OPEN, "result < 11")] {
        let (report, folder) = check(script, claim);
        let moves = report.json(1)["moves"].to_string();
        let result: f64 =
            folder.run(&["run", "it.rules", "--moves", &moves]).out(0).trim().parse().unwrap();
        assert!(result >= 11.0, "{moves}");
    }
}

#[test]
fn diff_asks_both_scripts_the_same() {
    let other = SMALL.replace("total += die", "total += min(die, 5)");
    let folder = Folder::with(&[("a.rules", SMALL), ("same.rules", SMALL), ("b.rules", &other)]);
    let same = folder.run(&["diff", "a.rules", "same.rules", "--runs", "200"]);
    assert!(!same.out(0).contains("every"), "{}", same.out);
    folder.run(&["diff", "a.rules", "b.rules", "--runs", "200"]).says(1, &["--moves"]);
}

#[test]
fn it_takes_no_name_from_a_script() {
    let script = "state ask = 1\nrule ask when ask > 0 { ask += 1 }\nresult ask\n";
    assert_eq!(Folder::with(&[("it.rules", script)]).run(&["run", "it.rules"]).out(0), "2\n");
}
