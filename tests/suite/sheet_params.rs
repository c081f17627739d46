//! `param … from`, and files in `test` lines and in `--set`.

use houserules::Rules;

use crate::command::Folder;

const SCRIPT: &str = r#"param bonus = 1
record Weapon { name: Text, damage: 0.., total: Int = damage + bonus }
param weapons: [Weapon; 1..] from "data/weapons.csv"
param best = weapons[0].total
input pick: 0..<len(weapons) = 0
result best + weapons[pick].total
"#;

const WEAPONS: &str = "\u{feff}Name;Damage\r\nAxe;10\r\nBow;4\r\n";

fn armoury() -> Folder {
    Folder::with(&[
        ("s.rules", SCRIPT),
        ("data/weapons.csv", WEAPONS),
        ("patch.csv", "name,damage\nAxe,20\n"),
    ])
}

#[test]
fn a_sheet_is_a_param_whose_rows_take_defaults_and_give_bounds() {
    let folder = armoury();
    assert_eq!(folder.run(&["run", "s.rules", "1"]).out(0), "16\n");
    assert_eq!(folder.run(&["run", "s.rules", "1", "--set", "bonus=2"]).out(0), "18\n");
    folder.run(&["run", "s.rules", "2"]).says(4, &["outside 0..<2"]);
    let patched = ["run", "s.rules", "--set", "weapons=@patch.csv", "--set", "bonus=0"];
    assert_eq!(folder.run(&patched).out(0), "40\n");
    folder.run(&["diff", "s.rules", "--with", "weapons=@patch.csv"]).says(1, &["different"]);
}

#[test]
fn a_bad_cell_is_a_compile_error_in_its_file() {
    let folder = armoury();
    folder.write("data/weapons.csv", "name,damage\nAxe,10\nBow,-4\n");
    for command in ["check", "run"] {
        folder.run(&[command, "s.rules"]).says(3, &["data/weapons.csv:3:5", "-4 is outside 0.."]);
    }
    folder.write("data/weapons.csv", "name;damage\nAxe;1.000\n");
    let doubt = folder.run(&["check", "s.rules"]);
    assert!(!doubt.says(3, &["could be 1000", "save every number"]).err.contains("--decimal"));
    folder.write("data/weapons.csv", "name,power\nAxe,1\n");
    folder.run(&["check", "s.rules"]).says(3, &["no column for `damage`", "s.rules:3:"]);
    folder.edit("s.rules", "data/weapons", "data/gone");
    folder
        .run(&["check", "s.rules"])
        .says(3, &["cannot read `data/gone.csv`: there is no such file"]);
}

#[test]
fn a_sheet_is_found_beside_the_file_that_names_it_and_may_read_another() {
    let shared = r#"record Kind { factor: Int }
param kinds: Map<Text, Kind> from "kinds.csv"
record Unit { kind: Text, state power = 10 * kinds[kind].factor }
param units: [Unit] from "units.json"
"#;
    let folder = Folder::with(&[
        ("lib/units.rules", shared),
        ("lib/kinds.csv", "key,factor\norc,3\n"),
        ("lib/units.json", r#"[{"kind": "orc"}]"#),
        ("s.rules", "use \"lib/units.rules\"\nresult units[0].power\n"),
    ]);
    assert_eq!(folder.run(&["run", "s.rules"]).out(0), "30\n");
    folder.run(&["check", "lib/units.rules"]).out(0);
    folder.write("lib/kinds.csv", "key,factor\nelf,3\n");
    folder.run(&["check", "lib/units.rules"]).says(3, &["orc"]);
}

#[test]
fn a_type_that_holds_itself_is_an_error_before_any_file_is_read() {
    let script = "record A { a: A, b: A }\nparam p: A from \"p.csv\"\nresult 1\n";
    Folder::with(&[("s.rules", script)]).run(&["check", "s.rules"]).says(3, &["`A`", "1 error"]);
}

#[test]
fn a_word_with_an_at_sign_stays_a_text_params_value() {
    let folder = Folder::with(&[("s.rules", "param tag = \"\"\nresult tag\n")]);
    assert_eq!(folder.run(&["run", "s.rules", "--set", "tag=@a.csv"]).out(0), "@a.csv\n");
}

#[test]
fn a_test_reads_a_file_only_when_it_runs() {
    let script = r#"param extra: [Int] = []
input score: [Int]
result sum(score + extra)
test "files": @"season.csv" with extra = @"extra.json" => 13
"#;
    let folder = Folder::with(&[("s.rules", script), ("extra.json", "[10]")]);
    assert_eq!(folder.run(&["run", "s.rules", "1"]).out(0), "1\n");
    folder.run(&["test", "s.rules"]).says(1, &["cannot read `season.csv`"]);
    folder.write("season.csv", "score\n1\n2\n");
    folder.run(&["test", "s.rules"]).out(0);
    folder.write(
        "s.rules",
        script.replace(": @", ":   @") + "param  more:[Int]   from\"extra.json\"\n",
    );
    folder.run(&["fmt", "s.rules"]).out(0);
    assert!(folder.read("s.rules").starts_with(script));
    assert!(folder.read("s.rules").ends_with("param more: [Int] from \"extra.json\"\n"));
}

#[test]
fn a_host_gives_the_sheet_as_it_gives_a_used_file() {
    let read = |path: &str| match path {
        "game/s.rules" => Ok(SCRIPT.to_owned()),
        "game/data/weapons.csv" => Ok(WEAPONS.to_owned()),
        _ => Err("no such file"),
    };
    let rules = Rules::load("game/s.rules", read).unwrap();
    assert_eq!(rules.run::<i64>(1).unwrap(), 16);
    let doubled = rules.with_params(serde_json::json!({"bonus": 2})).unwrap();
    assert_eq!(doubled.run::<i64>(1).unwrap(), 18);
    let paths: Vec<_> = rules.files().map(|(path, _)| path).collect();
    assert_eq!(paths, ["game/s.rules", "game/data/weapons.csv"]);
}
