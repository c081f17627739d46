//! `diff` against a solution as it is handed in: a function in a file, or a program on standard input.
#![cfg(unix)]

use serde_json::json;

use crate::command::{Finished, Folder};
use crate::repeating::commands;

const SUM: &str = "\
record Pair { a: Int, b: Int }
input pair: Pair
input name: Text
result pair.a + pair.b + len(name)
sample {
  pair = Pair(random(0..999), random(0..9))
  name = \"체력\"
}";

/// `cargo test` needs only Rust, so the tests of functions give way where they cannot be called.
pub fn lacks_interpreters() -> bool {
    let lacks = Folder::with(&[]).shell("command -v python3 && command -v node").code != 0;
    if lacks {
        eprintln!("skipped: it needs python3 and node");
    }
    lacks
}

fn diff(folder: &Folder, flags: &[&str]) -> Finished {
    folder.run(&[&["diff", "a.rules", "--runs", "40"], flags].concat())
}

fn function(file: &str, source: &str, flags: &[&str]) -> Finished {
    let folder = Folder::with(&[("a.rules", SUM), (file, source)]);
    diff(&folder, &[&["--against-function", file], flags].concat())
}

/// A shell program for `SUM`, which does `body` once it has read its input.
fn stdin(body: &str, flags: &[&str]) -> Finished {
    let program = format!("read a b; read name; {body}");
    diff(&Folder::with(&[("a.rules", SUM)]), &[&["--against-stdin", &program], flags].concat())
}

#[test]
fn a_function_that_prints_and_keeps_globals_is_right() {
    if lacks_interpreters() {
        return;
    }
    let python = "\
total = 0
def solution(pair, name):
    global total
    print('thinking')
    total += pair[0] + pair[1] + len(name)
    return total
print(solution([0, 0], ''))
if __name__ == '__main__':
    input()
";
    let javascript = "\
let total = 0;
export function solution([a, b], name) {
  console.log('thinking');
  process.stdout.write('still');
  return BigInt((total += a + b + name.length));
}";
    function("a.py", python, &[]).says(0, &["none found: they agree on 40 samples"]);
    let module = "\
import assert, * as all from 'node:assert';
import {
  add as plus,
} from './lib.mjs'; import 'node:os';
let total = 0;
function score([a, b], name) {
  assert(all.ok);
  return (total += a > 500 ? null.x : plus(a, b) + name.length);
}
export { score as solution };";
    let library = "export const add = (a, b) => a + b;";
    let folder = Folder::with(&[("a.rules", SUM), ("a.mjs", module), ("lib.mjs", library)]);
    diff(&folder, &["--against-function", "a.mjs"]).says(1, &[r#"{"a":501,"b":0}"#, "at a.mjs:8"]);
    function("a.js", javascript, &[]).says(0, &["none found: they agree on 40 samples"]);
}

#[test]
fn a_wrong_function_is_shrunk_and_can_be_called_again() {
    if lacks_interpreters() {
        return;
    }
    for (file, source) in [
        ("my a.py", "def add(p, name):\n    return p['a'] + p['b'] + 2 + (p['a'] > 500)"),
        ("a.js", "module.exports = { add: (p) => p.a + p.b + 2 + (p.a > 500) };"),
    ] {
        let folder = Folder::with(&[("a.rules", SUM), (file, source)]);
        let flags = ["--against-function", file, "--function", "add", "--records", "objects"];
        let report = diff(&folder, &flags);
        report.says(1, &[r#"pair = {"a":501,"b":0}"#]);
        assert!(!report.out.contains("every case differs"));
        let again: Vec<_> = commands(&report).iter().map(|it| folder.shell(it).out).collect();
        assert_eq!(again, ["503\n", "504\n"]);
    }
}

#[test]
fn an_exception_is_shown_with_its_line() {
    if lacks_interpreters() {
        return;
    }
    let python = "def solution(p, name):\n    print('at', p)\n    return [sum(p) + 2][p[0] > 500]";
    let report = function("a.py", python, &[]);
    report.says(1, &["`solution` raised IndexError: list index out of range, at a.py:3"]);
    assert!(report.out.contains("what it printed\n  at [501, 0]\n  Traceback"), "{}", report.out);
    assert!(!report.out.contains("every case differs") && !report.out.contains("<string>"));

    let javascript = "function solution([a, b]) {\n  return a > 500 ? null.x : a + b + 2;\n}";
    let report = function("a.js", javascript, &["--json"]).json(1);
    assert_eq!(report["input"]["pair"], json!({"a": 501, "b": 0}));
    assert_eq!(report["right"]["error"]["code"], "crashed");
    let message = report["right"]["error"]["message"].as_str().unwrap();
    assert!(message.contains("TypeError") && message.ends_with("at a.js:2"), "{message}");
}

#[test]
fn a_function_that_cannot_answer_says_why() {
    if lacks_interpreters() {
        return;
    }
    for (file, source, code, said) in [
        ("a.py", "def solve(): pass", 2, "--function NAME"),
        ("a.js", "function solve() {}", 2, "has no function `solution`"),
        ("a.py", "\ndef solution(:", 2, "line 2"),
        ("a.js", "\nfunction solution(] {}", 2, "a.js:2"),
        ("a.py", "n = input()", 2, "--against-stdin"),
        ("a.js", "import x from 'nowhere';", 2, "Cannot find module 'nowhere'"),
        ("a.c", "", 2, "--against-stdin"),
        ("a.py", "def solution(n): return float('nan')", 1, "cannot be written as JSON"),
        ("a.js", "const solution = () => 0 / 0", 1, "holds NaN"),
    ] {
        let folder = Folder::with(&[("a.rules", "input n: 0..0\nresult n"), (file, source)]);
        diff(&folder, &["--against-function", file]).says(code, &[said]);
    }
    function("a.py", "def solution(a, b):\n    while True: pass", &["--timeout", "0.5"])
        .says(1, &["no answer within"]);
    stdin("true", &["--records", "objects"]).says(2, &["--against-function"]);
    stdin("true", &["--against", "cat"]).says(2, &["cannot be used with"]);
}

#[test]
fn results_and_notations_take_the_shapes_that_judges_use() {
    if lacks_interpreters() {
        return;
    }
    let script = "\
record Throw \"{points}{mark}\" { points: 1..2, mark: Mark }
enum Mark { Single = \"S\", Double = \"D\" }
input throws: [Throw; 2]
result (first: throws[0].points, all: set(throw.points for throw in throws))";
    for (body, records) in [
        ("[int(t[0][0]), {int(it[0]) for it in t}]", "arrays"),
        ("{'first': int(t[0][0]), 'all': {int(it[0]) for it in t}}", "arrays"),
        ("int(t[0]), {int(t[0]), int(t[2])}", "joined"),
    ] {
        let source = format!("def solution(t): return {body}");
        let folder = Folder::with(&[("a.rules", script), ("a.py", &source)]);
        diff(&folder, &["--against-function", "a.py", "--records", records]).says(0, &["same"]);
    }
}

#[test]
fn where_every_case_differs_the_shape_is_suspected() {
    if lacks_interpreters() {
        return;
    }
    let hint = "every case differs, so the shape of the input or output is the likely cause";
    let sent = r#"sent       [[0,0],"\uccb4\ub825"]"#;
    function("a.py", "def solution(p, name): return p['a']", &[]).says(1, &[hint, sent]);
    function("a.py", "def solution(p, name): print(sum(p) + 2)", &[])
        .says(1, &[hint, sent, "came back  null", "expected   2"]);
    stdin("echo Sum: $((a + b + 2))", &[]).says(1, &[hint, "0 0\n", "came back  Sum: 2"]);
    let report = stdin("exit 1", &["--json"]).json(1);
    assert_eq!([&report["all_differ"], &report["sent"]], [&json!(true), &json!("0 0\n체력")]);

    // A crash on the first case of many says nothing about the others.
    let folder = Folder::with(&[("a.rules", "input n: 0..99\nresult 1")]);
    let report = diff(&folder, &["--json", "--against-stdin", "read n; echo $((n / n))"]).json(1);
    assert_eq!([&report["cases"], &report["all_differ"]], [&json!(1), &json!(null)]);
}

#[test]
fn a_program_on_standard_input_is_caught_and_shrunk() {
    stdin("printf ' %s\\r\\n\\n' $((a + b + 2))", &[]).says(0, &["none found"]);
    let report = stdin("echo $((a + b + 2 + (a > 500)))", &["--json"]).json(1);
    assert_eq!(
        [&report["input"]["pair"], &report["left"], &report["right"]],
        [&json!({"a": 501, "b": 0}), &json!(503), &json!(504)]
    );
    let report = stdin("echo $((a + b + 2)); [ $a -le 500 ]", &["--json"]).json(1);
    assert_eq!(report["input"]["pair"]["a"], 501);
    assert_eq!(report["right"]["error"]["code"], "crashed");
    for (body, timeout, code) in [
        ("sleep 600", "0.2", "stalled"),
        ("exec >&-; sleep 600", "0.2", "stalled"),
        ("yes", "60", "extra-output"),
    ] {
        let report = stdin(body, &["--json", "--timeout", timeout]).json(1);
        assert_eq!(report["right"]["error"]["code"], code, "{body}");
    }
    diff(&Folder::with(&[("a.rules", SUM)]), &["--against-stdin", "./missing"])
        .says(2, &["cannot be started", "--against-stdin"]);
}

#[test]
fn words_are_numbers_only_where_the_result_has_fractions() {
    for (result, printed, flags, code) in [
        ("[1, 2]", "1; echo 2", &[][..], 0),
        ("[1, 2]", "1 2 3", &[], 1),
        ("7", "7.0", &[], 1),
        ("\"007\"", "7", &[], 1),
        ("1 / 2", "0.500000", &[], 0),
        ("1 / 3", "0.333333", &[], 1),
        ("1 / 3", "0.333333", &["--within", "1e-6"], 0),
    ] {
        let folder = Folder::with(&[("a.rules", &format!("result {result}"))]);
        diff(&folder, &[&["--against-stdin", &format!("echo {printed}")], flags].concat())
            .out(code);
    }
}

#[test]
fn inputs_are_laid_out_as_a_judge_does() {
    let script = "\
record Move \"{from} to {to}\" { from: Int, to: Int }
record Room \"{n}\\n{grid}\\n{moves}\\nkeys: {keys}\" { n: Int, grid: [[Int]], moves: [Move], keys: [Int] }
record Team { size: Int, wins: Int, names: [Text], state left = 1 }
input room: Room
input team: Team
input words: [[Text]]
input prices: Map<Text, Int>
result 1
sample {
  room = Room(2, [[1, 2], [3, 4]], [Move(5, 6), Move(7, 8)], [9, 10])
  team = Team(2, 0, [\"Ara Kim\", \"Bo\"])
  words = [[\"a\", \"b\"], [\"c\"]]
  prices = [\"x\": 1, \"y\": 2]
}";
    let text = "2\n1 2\n3 4\n5 to 6\n7 to 8\nkeys: 9 10\n2 0\nAra Kim\nBo\na b\nc\nx 1\ny 2\n";
    let folder = Folder::with(&[("a.rules", script)]);
    let report = diff(&folder, &["--jobs", "1", "--against-stdin", "cat > sent"]);
    assert_eq!(folder.read("sent"), text);
    folder.write("sent", "");
    folder.shell(commands(&report)[1]).out(0);
    assert_eq!(folder.read("sent"), text);
}

#[test]
fn all_that_a_solution_starts_is_ended() {
    if lacks_interpreters() {
        return;
    }
    let leave = "(sleep 60; echo survived >&3) &";
    let python = format!(
        "import os\ndef solution():\n    os.system('exec 3> alive; {leave}')\n    return 1"
    );
    // The first holds the program's output open.
    let (holding, quiet) = (
        format!("exec 3> alive; {leave} echo 1"),
        format!("exec 3> alive; echo 1; exec >&-; {leave}"),
    );
    for flags in
        [["--against-stdin", &holding], ["--against-stdin", &quiet], ["--against-function", "a.py"]]
    {
        let folder = Folder::with(&[("a.rules", "result 1"), ("a.py", &python)]);
        folder.shell("mkfifo alive").out(0);
        let alive = folder.path("alive");
        let heard = std::thread::spawn(|| std::fs::read_to_string(alive).unwrap());
        diff(&folder, &flags).says(0, &["same"]);
        assert_eq!(heard.join().unwrap(), "");
    }
}
