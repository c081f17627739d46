//! `odds --of`, `--sweep` and `--each`, `tune`, and what `diff` says of a result's parts.

use serde_json::{Value, json};

use crate::command::{Folder, houserules};

const DUEL: &str = "param sides = 6
param bonus: Number = 0
input armor: 0..3
let roll = random(1..sides)
let damage = roll + bonus - armor
result (is_hit: damage > 2, damage: damage, crit: if roll > 4 then roll else none, at: (x: armor))
";

fn duel() -> Folder {
    Folder::with(&[("s.rules", DUEL), ("foes.csv", "Foe,Armor\nRat,0\nOrc,2\nGolem,9\n")])
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn each(items: &Value, key: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

#[test]
fn a_measure_reads_the_result_the_inputs_and_the_params() {
    let folder = duel();
    let of = |measure| folder.run(&["odds", "s.rules", "--json", "--of", measure]);
    assert_eq!(of("result.is_hit").json(0)["exact_mean"], "5/12");
    assert_eq!(of("result.damage + armor - sides").json(0)["exact_mean"], "-5/2");
    let crit = of("result.crit").json(0);
    assert_eq!([&crit["exact_mean"], &crit["none"]], ["11/2", "2/3"]);
    of("result.hit").says(2, &["has no field `hit`"]);
    of("1; result 2").says(2, &["only one expression"]);
    let sampled =
        folder.run(&words("odds s.rules --json --sampled --runs 2000 --of result.is_hit")).json(0);
    let [low, high] = [0, 1].map(|end| sampled["mean_interval"][end].as_f64().unwrap());
    assert!(low < 5.0 / 12.0 && 5.0 / 12.0 < high && high - low < 0.05, "{sampled}");
}

#[test]
fn a_measure_leaves_best_play_as_it_was() {
    let script = "state pot = 0
rule bet choose risk in 0..1 { pot = if risk == 0 then 2 else random(0..5) }
maximize expected result
result pot
";
    let folder = Folder::with(&[("s.rules", script)]);
    let odds = folder.run(&["odds", "s.rules", "--json", "--of", "result == 2"]).json(0);
    assert_eq!(odds["exact_mean"], "1/6");
}

#[test]
fn a_records_fields_are_each_summed_up() {
    let odds = duel().run(&words("odds s.rules 1 --json")).json(0);
    assert_eq!(odds["mean"], Value::Null);
    let means =
        ["is_hit", "damage", "crit", "at.x"].map(|name| &odds["fields"][name]["exact_mean"]);
    assert_eq!(means, ["1/2", "5/2", "11/2", "1"]);
}

#[test]
fn two_sweeps_make_a_grid_of_params_or_inputs() {
    let (folder, line) =
        (duel(), "odds s.rules --of result.damage --sweep bonus=0.1..0.3/0.1 --sweep armor=0..<2");
    let grid = folder.run(&words(&format!("{line} --json --svg g.svg"))).json(0);
    assert_eq!(grid["params"], json!(["bonus", "armor"]));
    assert_eq!(
        each(&grid["sweep"], "values"),
        json!([[0.1, 0], [0.1, 1], [0.2, 0], [0.2, 1], [0.3, 0], [0.3, 1]])
    );
    assert_eq!(each(&grid["sweep"], "mean"), json!([3.6, 2.6, 3.7, 2.7, 3.8, 2.8]));
    assert!(folder.read("g.svg").contains("<title>bonus = 0.3, armor = 1: 2.8</title>"));
    folder
        .run(&words(&format!("{line} --to csv")))
        .says(0, &["bonus,armor,mean,p5,median,p95,exact\n0.1,0,3.6,1.1,"]);
    for (sweep, why) in [
        ("sides=4..1", "lower end first"),
        ("bonus=0.1..0.5", "smaller step"),
        ("sides=1..4/0", "no number above 0"),
        ("sides=1..1e9", "more than"),
        ("side=1", "did you mean `sides`"),
    ] {
        folder.run(&["odds", "s.rules", "--sweep", sweep]).says(2, &[why]);
    }
}

#[test]
fn each_row_has_its_odds_and_a_bad_one_loses_no_other() {
    let folder = duel();
    let run = |flags: &str| {
        folder.run(&words(&format!("odds s.rules --each foes.csv --of result.is_hit{flags}")))
    };
    let lines = run(" --json");
    let lines: Value =
        lines.out(1).lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect();
    assert_eq!(each(&lines, "exact_mean"), json!(["2/3", "1/3", null]));
    assert_eq!(
        [&lines[2]["line"], &lines[2]["error"]["code"]],
        [&json!(4), &json!("out-of-bounds")]
    );
    run("").says(1, &["Orc", "0.333333 (1/3)", "line 4: column `Armor`"]);
    run(" --sweep sides=4,8 --to csv")
        .says(1, &["Foe,Armor,sides,mean,exact,error\nRat,0,4,0.5,true,\nRat,0,8,0.75,true,\n"]);
    folder.write("foes.jsonl", "{\"armor\": 3}\n");
    assert_eq!(
        folder.run(&words("odds s.rules --each foes.jsonl --of result.is_hit --json")).json(0)["exact_mean"],
        "1/6"
    );
}

#[test]
fn samples_share_their_seeds_on_any_number_of_threads() {
    let line =
        "odds s.rules 0 --of result.damage --sweep bonus=0..9 --sampled --runs 300 --json --jobs";
    let [one, four] =
        ["1", "4"].map(|jobs| duel().run(&[words(line), vec![jobs]].concat()).json(0));
    assert_eq!(one, four);
    let mean = |at: usize| one["sweep"][at]["mean"].as_f64().unwrap();
    assert!((mean(9) - mean(0) - 9.0).abs() < 1e-9);
}

#[test]
fn odds_are_a_table_of_decimals() {
    let folder = Folder::with(&[("s.rules", "result 4 // random(0..3)\n")]);
    folder
        .run(&words("odds s.rules --to csv"))
        .says(0, &["result,probability,error\n1,0.25,\n2,0.25,\n4,0.25,\n,0.25,"]);
}

#[test]
fn tune_works_under_best_play() {
    let tuned =
        houserules(&words("tune rules/fight.rules --vary foe_health=36..39 --target 0.6 --json"))
            .json(0);
    assert_eq!(
        [&tuned["value"], &tuned["ties"], &tuned["exact"]],
        [&json!(37), &json!([38]), &json!(true)]
    );
    assert_eq!(tuned["exact_mean"], "1483/2450");
    assert_eq!(each(&tuned["tried"], "value"), json!([36, 37, 38, 39]));
}

#[test]
fn tune_assumes_no_slope_and_says_when_nothing_is_near() {
    let script =
        "input n: Int\ninput x: Number = 0\nresult if n == 77 then 1000 else abs(n - 50) + x\n";
    let folder = Folder::with(&[("s.rules", script), ("t.rules", "param n = 1\nresult \"{n}\"\n")]);
    let tune = |flags: &str| folder.run(&words(&format!("tune s.rules {flags}")));
    assert_eq!(tune("--vary n=0..100 --target 990 --json").json(0)["value"], 77);
    assert_eq!(tune("50 --vary x=0..1 --target 37% --json").json(0)["value"], 0.37);
    let wide = tune("--vary n=100..1000000 --target 123456 --json").json(0);
    assert_eq!([&wide["value"], &wide["exhaustive"]], [&json!(123_506), &json!(false)]);
    tune("--vary n=45..55 --target -20")
        .says(0, &["comes near -20: the means run from 0 to 5", "n = 50"]);
    tune("--vary n=75..78 --target 500 --to csv")
        .says(0, &["the mean jumps past it", "78,28,28,28,28,true,true"]);
    folder.run(&words("tune t.rules --vary n=1..3 --target 1")).says(2, &["--of"]);
}

#[test]
fn diff_says_which_way_each_part_moved() {
    let folder = duel();
    let found = folder.run(&words("diff s.rules --with bonus=1 --json")).json(1);
    let part = |name: &str| found["parts"].as_array().unwrap().iter().find(|it| it["part"] == name);
    let ways = |name| part(name).map(|it| [it["higher"].as_u64(), it["lower"].as_u64()]);
    assert_eq!(
        [ways("damage"), ways("is_hit")],
        [Some([Some(24), Some(0)]), Some([Some(4), Some(0)])]
    );
    assert_eq!(part("crit"), None);
    folder.write("b.rules", "param limit = 3\ninput n: 1..10\nresult n > limit\n");
    folder
        .run(&words("diff b.rules --with limit=5"))
        .says(1, &["becomes true on 0 and false on 2; -20 percentage points"]);
}
