//! Variants, in what a case file cannot hold: generated scripts, the commands and the editor.

use houserules::Rules;
use serde_json::{Value as Json, json};

use crate::command::Folder;
use crate::editor::Editor;
use crate::generator;

const BASE: &str = "param bonus = 2\ninput rolls: [Int]\nstate score = 0\neach roll in rolls {\n  \
    rule add when roll > 0 { score += roll * bonus }\n  rule bust when roll == 1 { score = 0 }\n}\n\
    result score\n";

const VARIANT: &str = "extends \"base.rules\"\noverride param bonus = 3\n\
    rule six after add when roll == 6 { score += bonus }\nwithout bust\n";

const FILES: [(&str, &str); 2] = [("base.rules", BASE), ("variant.rules", VARIANT)];

/// The result as it is written, or the error's code.
fn outcome(script: &str, base: &str, input: &str) -> Result<String, &'static str> {
    let read =
        |path: &str| Ok::<_, String>(if path == "base.rules" { base } else { script }.into());
    let rules = Rules::load("script.rules", read).map_err(|_| "not compiled")?;
    let input: Json = serde_json::from_str(input).unwrap();
    let result = rules.runner().max_steps(5_000_000).run::<Json>(input);
    result.map(|it| it.to_string()).map_err(|error| error.code())
}

#[test]
fn a_script_split_into_a_base_and_a_variant_means_the_same() {
    let mut results = 0;
    for seed in 0..60 {
        let case = generator::case(seed);
        let (base, variant) = generator::variants::split(&case.script, seed);
        let whole = outcome(&case.script, "", &case.input);
        assert_eq!(outcome(&variant, &base, &case.input), whole, "seed {seed}\n{base}\n{variant}");
        results += usize::from(whole.is_ok());
    }
    assert!(results > 20);
}

#[test]
fn diff_names_the_first_house_rule_that_differs() {
    let base = BASE.replace("[Int]", "[2..6; 1]");
    let house = "extends \"base.rules\"\nrule six after add when roll == 6 { score += 1 }";
    let folder = Folder::with(&[("base.rules", &base), ("house.rules", house)]);
    let found = folder.run(&["diff", "base.rules", "house.rules", "--json"]).json(1);
    assert_eq!(json!([found["rule"], found["different"]]), json!(["six", 1]));
}

#[test]
fn a_trace_points_into_the_file_that_has_the_rule() {
    let folder = Folder::with(&FILES);
    let steps = &folder.run(&["explain", "variant.rules", "[6]", "--json"]).json(0)["steps"];
    let place = |step: &Json| json!([step["rule"], step["file"], step["line"]]);
    assert_eq!(place(&steps[0]), json!(["add", "base.rules", 5]));
    assert_eq!(place(&steps[1]), json!(["six", null, 3]));
    let why = folder.run(&["explain", "variant.rules", "[0]", "--why", "add"]);
    assert!(why.out(0).contains("line 5 of base.rules:"));
    folder.run(&["explain", "variant.rules", "[6]", "--html", "page.html"]).out(0);
    let page = folder.read("page.html");
    assert!(
        page.contains("href=\"#file-1-line-5\"")
            && page.contains("id=\"file-1-line-5\">  rule add")
    );
}

#[test]
fn watching_a_variant_follows_its_base() {
    let folder = Folder::with(&FILES);
    let watcher = folder.watch(&["run", "variant.rules", "[6]", "--watch"]);
    watcher.wait_for("21");
    folder.edit("base.rules", "score = 0\neach", "score = 1000\neach");
    watcher.wait_for("1021");
}

#[test]
fn the_editor_goes_from_a_change_to_what_it_changes() {
    let mut editor = Editor::with(&FILES, json!({}));
    editor.open("variant.rules", VARIANT);
    for (piece, file, line) in [
        ("param ‸bonus", "base.rules", 0),
        ("+= ‸bonus", "variant.rules", 1),
        ("after ‸add", "base.rules", 4),
        ("‸roll ==", "base.rules", 3),
        ("without ‸bust", "base.rules", 5),
        ("‸base.rules", "base.rules", 0),
    ] {
        let found = editor.request("textDocument/definition", editor.at("variant.rules", piece));
        let place = json!([found["uri"], found["range"]["start"]["line"]]);
        assert_eq!(place, json!([editor.uri(file), line]), "{piece}");
    }
}

#[test]
fn a_rename_in_either_file_reaches_the_other() {
    let mut editor = Editor::with(&FILES, json!({}));
    FILES.iter().for_each(|(name, text)| editor.open(name, text));
    for (from, _) in FILES {
        for old in ["bonus", "add", "bust", "score"] {
            let mut place = editor.at(from, &format!("‸{old}"));
            place["newName"] = json!("other");
            let changes = editor.request("textDocument/rename", place)["changes"].clone();
            for (name, text) in FILES {
                let edited = editor.edited(name, &changes[editor.uri(name)]);
                assert_eq!(edited, text.replace(old, "other"), "{old} from {from}");
            }
        }
    }
}

#[test]
fn an_edit_of_the_base_is_felt_in_the_variant() {
    let mut editor = Editor::with(&FILES, json!({}));
    FILES.iter().for_each(|(name, text)| editor.open(name, text));
    editor.type_over("base.rules", "rule bust", "rule lost");
    let found = editor.diagnostics("variant.rules");
    assert_eq!(found[0]["code"], "not-in-base");
    assert_eq!(editor.text_of("variant.rules", &found[0]["range"]), "bust");
}

#[test]
fn a_new_let_below_a_rule_is_warned_that_it_runs_first() {
    let warnings = |lines: &str| {
        let variant = format!("extends \"base.rules\"\n{lines}");
        let read =
            |path: &str| Ok::<_, String>(if path == "base.rules" { BASE } else { &variant }.into());
        let warnings = Rules::load("variant.rules", read).unwrap().warnings();
        warnings.iter().map(|it| it.code).collect::<Vec<_>>()
    };
    assert_eq!(warnings("rule more { score += 1 }\nlet total = score"), ["runs-first"]);
    assert!(
        warnings("let start = score\nrule more { score += 1 }\nlet size = len(rolls)").is_empty()
    );
}

const DIE: &str = "param sides = 6\nstate total = 0\nrule roll { total += random(1..sides) }\n\
    result total\nensure result <= 6\n";

#[test]
fn a_call_draws_from_its_callers_generator() {
    let caller = "use \"die.rules\" as die\nresult 100 * die() + 10 * random(1..6) + die()";
    let inline = "result 100 * random(1..6) + 10 * random(1..6) + random(1..6)";
    let folder = Folder::with(&[("die.rules", DIE), ("a.rules", caller), ("b.rules", inline)]);
    for command in [&["run", "--seed", "7"][..], &["odds", "--json"]] {
        let [a, b] = ["a.rules", "b.rules"].map(|it| folder.run(&[command, &[it]].concat()));
        assert_eq!(a.out(0), b.out(0));
    }
    let proof = folder.run(&["verify", "a.rules", "--json"]).json(0);
    assert_eq!(json!([proof["cases"], proof["never_fired"]]), json!([216, []]));
    folder
        .run(&["verify", "a.rules", "--set", "sides=7"])
        .says(1, &["broken-ensure", "die.rules:5"]);
}

#[test]
fn params_of_one_name_are_set_apart() {
    let caller = "use \"die.rules\" as die\nparam sides = 100\nresult sides + die()";
    let folder = Folder::with(&[("die.rules", DIE), ("a.rules", caller)]);
    let words = ["run", "a.rules", "--set", "die.sides=1", "--set", "sides=40"];
    assert_eq!(folder.run(&words).out(0), "41\n");
}

#[test]
fn a_long_timeline_in_a_call_is_skipped_and_leaves_no_trace() {
    let folder = Folder::copying(&["tests/language/called/well.rules"]);
    let caller = "use \"tests/language/called/well.rules\" as well\nstate dry = 0\n\
        timeline 1..2 { rule wait { dry = well(500_000_000_000 * now) } }\nresult dry";
    folder.write("a.rules", caller);
    let trace = folder.run(&["explain", "a.rules", "--json", "--max-steps", "20000000"]).json(0);
    assert_eq!(trace["result"], 47_619_047_608_i64);
    let steps = trace["steps"].as_array().unwrap().iter().map(|it| json!([it["rule"], it["tick"]]));
    assert_eq!(Json::from_iter(steps), json!([["wait", 1], ["wait", 2]]));
}
