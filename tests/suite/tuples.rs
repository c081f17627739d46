//! Tuples, patterns and a function's own state, as the commands, the editor and a host see them.

use std::collections::BTreeMap;

use houserules::Rules;
use houserules::internals::check::tree::{Mode, Node, Rule};
use houserules::internals::check::{NoFiles, check};
use serde_json::json;

use crate::command::{Finished, Folder};
use crate::editor::Editor;

const WALK: &str = "\
input steps: [(0..3, 0..3); 0..3]
let (top, left) = (0, 0)
state at = (top, left)
state visits: Map<(Int, Int), Int> = [] default 0

fn halves(start: Int) {
  state rest = start
  state found = 0
  while rest > 1 { rest //= 2; found += 1 }
  found
}

rule walk each (down, across) in steps where down != across {
  at += (down, across)
  visits[at] += halves(4)
}

result at

invariant at < (5, 0)
";

fn on_walk(command: &str, words: &[&str]) -> Finished {
    let other = WALK.replace("+= (down, across)", "+= (across, down)");
    Folder::with(&[("a.rules", WALK), ("b.rules", &other)])
        .run(&[&[command, "a.rules"], words].concat())
}

#[test]
fn explain_shows_a_patterns_names_and_none_of_a_functions_writes() {
    let step = &on_walk("explain", &["[[1, 2]]", "--json"]).json(0)["steps"][0];
    assert_eq!(step["bindings"], json!({"down": 1, "across": 2}));
    let changes = json!([
        {"place": "at", "from": [0, 0], "to": [1, 2]},
        {"place": "visits[(1, 2)]", "from": 0, "to": 2},
    ]);
    assert_eq!(step["changes"], changes);
    on_walk("explain", &["[[1, 2]]"]).says(0, &["at (0, 0) → (1, 2)"]);
    on_walk("explain", &["[[2, 2]]", "--why", "walk"]).says(0, &["`down != across` was false"]);
}

#[test]
fn tuples_are_drawn_within_their_bounds_and_shrunk() {
    on_walk("verify", &[]).says(1, &["'steps=[[2,0],[3,0]]'"]);
    on_walk("diff", &["b.rules"]).says(1, &["steps = [[0,1]]"]);
    let folder = Folder::with(&[("a.rules", "input p: (1..2, Bool)\nresult p")]);
    folder.run(&["odds", "a.rules"]).says(0, &["[2,true]", "1/4"]);
}

#[test]
fn a_cell_of_a_table_holds_a_tuple() {
    let script = "record Stop { name: Text, at: (Int, Int) }\ninput stops: [Stop]\nresult [s.at for s in stops]";
    let folder = Folder::with(&[("a.rules", script), ("t.csv", "name,at\nhome,\"[1, 2]\"\n")]);
    assert_eq!(folder.run(&["run", "a.rules", "@t.csv"]).out(0), "[[1,2]]\n");
}

#[test]
fn a_pattern_keeps_the_plan_that_a_field_would_have() {
    let script = "input hits: [(Int, Int)]\nstate hp = 0\n\
        timeline 1..1e15 { rule hit each (tick, damage) in hits at tick { hp -= damage } }\nresult hp";
    let folder = Folder::with(&[("a.rules", script)]);
    folder.run(&["check", "a.rules", "--plans"]).says(0, &["cursor"]);
    assert_eq!(folder.run(&["run", "a.rules", "[[1e14, 2], [3, 4]]"]).out(0), "-6\n");
}

#[test]
fn time_is_skipped_over_tuples_and_loops() {
    let script = "fn count_to(n: Int) { state k = 0; while k < n { k += 1 }; k }\nstate p = (0, 0)\n\
        timeline 1..1e12 { rule drift { p += (1, count_to(now % 2 + 2)) } }\nresult p";
    let printed = Folder::with(&[("a.rules", script)]).run(&["run", "a.rules"]);
    assert_eq!(printed.out(0), "[1000000000000,2500000000000]\n");
}

#[test]
fn a_move_is_made_of_a_patterns_names() {
    let text = "state n = 0\nrule r choose i, (r, _) in [(1, 2)], [a, b] in [[3, 4]] let c = a { n += i + r + b + c }\nmaximize n\nresult n";
    let (script, mut moves) = (check("a.rules", text, &NoFiles, &[]).script.unwrap(), Vec::new());
    Node::Step(&script.steps[1]).walk(&mut |node| {
        if let Node::Rule(Rule { query: Some((Mode::Choose, query)), .. }) = node {
            moves.push(script.types.type_name(&script.move_type(query)));
        }
    });
    assert_eq!(moves, ["(i: Int, r: Int, a: Int, b: Int)"]);
}

#[test]
fn a_rust_host_gives_and_takes_tuples() {
    #[derive(serde::Serialize)]
    struct Named {
        row: i64,
        column: i64,
    }

    let rules = Rules::compile("input m: Map<(Int, Int), (Text, Bool)>\nresult m").unwrap();
    let map = BTreeMap::from([((1, 2), ("a".to_owned(), true))]);
    assert_eq!(rules.run(&map), Ok(map.clone()));
    assert_eq!(rules.run(&map), Ok(json!([[[1, 2], ["a", true]]])));

    let rules = Rules::compile("input ps: [(Int, Int)]\nresult ps").unwrap();
    let error = rules.run::<serde_json::Value>([Named { row: 1, column: 2 }]).unwrap_err();
    assert!(error.to_string().contains("as an array, found an object"), "{error}");
}

#[test]
fn the_editor_knows_a_patterns_names_and_a_functions_state() {
    let mut editor = Editor::with(&[], json!({}));
    editor.open("a.rules", WALK);
    for (piece, signature) in [
        ("{ ‸rest //=", "state rest: Int"),
        ("at = (‸top", "let top: Int"),
        ("where ‸down", "let down: Int"),
    ] {
        let hover = editor.request("textDocument/hover", editor.at("a.rules", piece));
        assert_eq!(hover["contents"]["value"], format!("```rules\n{signature}\n```"));
    }
    for (piece, name) in [("where ‸down", "down"), ("at = (‸top", "top")] {
        let mut params = editor.at("a.rules", piece);
        params["newName"] = json!("other");
        let edit = editor.request("textDocument/rename", params);
        assert_eq!(
            editor.edited("a.rules", &edit["changes"][editor.uri("a.rules")]),
            WALK.replace(name, "other")
        );
    }
}
