//! `houserules batch`: every row is answered, in order, whatever the others hold.

use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use crate::command::{Finished, Folder, root, start};

const DICE: &str = "input sides: 1..\nresult [random(1..sides) for _ in 1..3]";

fn dart(name: &str, rows: impl AsRef<[u8]>, flags: &[&str]) -> Finished {
    let folder = Folder::copying(&["rules/dart.rules"]);
    folder.write(name, rows);
    folder.run(&[&["batch", "rules/dart.rules", name], flags].concat())
}

/// Each answer as its line, and its result or its error's code.
fn answers(finished: &Finished, code: i32) -> Value {
    let answer = |line: &str| {
        let answer: Value = serde_json::from_str(line).unwrap();
        json!([answer["line"], answer.get("result").unwrap_or(&answer["error"]["code"])])
    };
    finished.out(code).lines().map(answer).collect()
}

#[test]
fn each_format_gives_the_same_results() {
    let printed = "{\"line\":2,\"result\":9}\n{\"line\":4,\"result\":37}\n";
    let files = [
        ("a.txt", "\n1D2S#10S\r\n \n1S2D*3T"),
        ("a.jsonl", "\u{feff}\n{\"throws\": \"1D2S#10S\"}\n\n[\"1S\", \"2D*\", [3, \"T\"]]\n"),
        ("a.CSV", "id;Throws\n1;1D2S#10S\n;\n2;1S 2D* 3T\n"),
        ("a.tsv", "throws\n1D2S#10S\n\n1S,2D*,3T\n"),
    ];
    for (name, rows) in files {
        let finished = dart(name, rows, &[]);
        assert_eq!(
            (finished.out(0), finished.err.as_str()),
            (printed, "2 rows, none bad\n"),
            "{name}"
        );
    }
}

#[test]
fn a_bad_row_loses_no_other() {
    let finished = dart("a.jsonl", b"\"11S2D3T\"\n{\"throws\":\n\"\xff\"\n{}\n\"1S2S3S\"\n", &[]);
    let expected = json!([
        [1, "out-of-bounds"],
        [2, "bad-json"],
        [3, "unknown-encoding"],
        [4, "missing-input"],
        [5, 6]
    ]);
    assert_eq!(answers(&finished, 1), expected);
    finished.says(1, &["11 is outside 0..10", "5 rows, 4 bad, the first on line 1"]);
    let finished =
        dart("a.csv", "throws,note\n\"1S2S3S,a\n1S2S3S,a,b\n1S2S3S,\"a\nb\"\n1S1S1S\n", &[]);
    assert_eq!(
        answers(&finished, 1),
        json!([[2, "bad-quotes"], [3, "too-many-cells"], [4, 6], [6, 3]])
    );
}

#[test]
fn a_row_that_fails_or_never_ends_leaves_nothing_behind() {
    let script = "input n: Int\nstate xs = [n]\nrepeat { rule grow when len(xs) != n { xs += [n] } }\nresult 6 // (sum(xs) - 1)";
    let folder = Folder::with(&[("s.rules", script)]);
    let finished = folder
        .feed(&["batch", "s.rules", "-", "--from", "text", "--max-steps", "1e5"], "2\n0\n1\n2\n");
    assert_eq!(
        answers(&finished, 1),
        json!([[1, 2], [2, "step-limit"], [3, "division-by-zero"], [4, 2]])
    );
}

#[test]
fn draws_depend_on_the_seed_and_the_row_alone() {
    let rows = "1000000\n".repeat(3000);
    let folder = Folder::with(&[
        ("s.rules", DICE),
        ("a.txt", &rows),
        ("a.csv", &format!("sides\n2\n\n{rows}")),
    ]);
    let results = |name, flags: &[&str]| -> Vec<Value> {
        let all = answers(&folder.run(&[&["batch", "s.rules", name], flags].concat()), 0);
        let all = all.as_array().unwrap();
        assert!(all.is_sorted_by_key(|answer| answer[0].as_u64()));
        all.iter().map(|answer| answer[1].clone()).collect()
    };
    let one = results("a.txt", &["--jobs", "1"]);
    assert_eq!(one.len(), 3000);
    assert_ne!(one[0], one[1]);
    assert_eq!(results("a.txt", &["--jobs", "7"]), one);
    assert_eq!(results("a.csv", &[])[1..3000], one[1..]);
    assert_ne!(results("a.txt", &["--seed", "1"])[0], one[1]);
}

#[test]
fn csv_output_repeats_the_row_and_keeps_text_as_text() {
    let rows = "note;throws\n=1+1;1S#1S#1S\n-2,5;1X\n@a \"b\";1S1S1S;-c\n";
    let printed = "note,throws,result,error
'=1+1,1S#1S#1S,-1,
\"-2,5\",1X,,\"column `throws`: expected `S`, `D` or `T`, found `X`\"
\"'@a \"\"b\"\"\",\"1S1S1S,-c\",,\"the row has 3 cells, but the header has 2; put a cell that holds `;` in double quotes\"
";
    assert_eq!(dart("a.csv", rows, &["--to", "csv"]).out(1), printed);
    let folder = Folder::with(&[("s.rules", "input a: Text\ninput b: [Int]\nresult a")]);
    let finished = folder.feed(
        &["batch", "s.rules", "-", "--from=jsonl", "--to=csv"],
        "{\"b\": [1,2], \"a\": \"+A1\"}",
    );
    assert_eq!(finished.out(0), "a,b,result,error\n'+A1,\"[1,2]\",'+A1,\n");
}

#[test]
fn csv_output_keeps_a_row_that_cannot_be_split() {
    dart("a.csv", "id,throws\n1,\"1S\n", &["--to", "csv"]).says(1, &["\n\"1,\"\"1S\",,,"]);
}

#[test]
fn later_rows_show_the_decimal_mark_of_earlier_ones() {
    let folder =
        Folder::with(&[("s.rules", "input x: Number\nresult x"), ("a.tsv", "x\n1.234\n0,5\n")]);
    assert_eq!(
        answers(&folder.run(&["batch", "s.rules", "a.tsv"]), 0),
        json!([[2, 1234], [3, 0.5]])
    );
}

#[test]
fn a_run_that_chance_fails_says_how_to_repeat_it() {
    let script = "input n: Int\nlet drawn = random(1..n)\nrequire drawn == 0 else \"drew {drawn}\"\nresult 1";
    let folder = Folder::with(&[("s.rules", script), ("a.txt", "1e15")]);
    let error = &folder.run(&["batch", "s.rules", "a.txt"]).json(1)["error"];
    let note = error["notes"].as_array().unwrap().last().unwrap().as_str().unwrap();
    let seed = note.split([' ', '`']).nth(2).unwrap();
    folder
        .run(&["run", "s.rules", "1e15", "--seed", seed])
        .says(4, &[error["message"].as_str().unwrap()]);
}

#[test]
fn columns_fill_inputs_and_their_fields() {
    let folder = Folder::copying(&["rules/bandage.rules"]);
    folder.write("a.csv", "HP,bandage.cast,bandage.heal,bandage.bonus,attacks\n30,5,1,5,\"[[2,10],[9,15],[10,5],[11,5]]\"\n");
    let words = ["batch", "rules/bandage.rules", "a.csv", "--column", "HP=health"];
    assert_eq!(answers(&folder.run(&words), 0), json!([[2, 5]]));
    folder.run(&words[..3]).says(4, &["no column for `health`", "--column"]);
}

#[test]
fn a_warning_is_shown_once() {
    let folder = Folder::with(&[("s.rules", "input level: Int = 1\nresult level")]);
    let finished =
        folder.feed(&["batch", "s.rules", "-", "--from=jsonl"], "{\"levl\": 2}\n".repeat(50));
    assert_eq!(
        finished.says(0, &["line 1", "did you mean `level`?"]).err.matches("levl").count(),
        1
    );
}

#[test]
fn a_pipe_is_answered_line_by_line_and_may_close() {
    for (format, heading) in [("text", ""), ("csv", "throws\n")] {
        let mut child = start(root(), &["batch", "rules/dart.rules", "-", "--from", format]);
        let mut questions = child.stdin.take().unwrap();
        let mut replies = BufReader::new(child.stdout.take().unwrap()).lines();
        write!(questions, "{heading}").unwrap();
        for (game, score) in [("1S1S1S", 3), ("1D2S#10S", 9), ("1S2D*3T", 37)] {
            writeln!(questions, "{game}").unwrap();
            assert!(replies.next().unwrap().unwrap().ends_with(&format!("\"result\":{score}}}")));
        }
        drop(replies);
        while writeln!(questions, "1S1S1S").is_ok() {}
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
    }
}

#[test]
fn control_characters_are_never_printed_raw() {
    let finished = dart("a.txt", "1S\u{1b}[2J\n1\u{9b}\n", &[]);
    assert!(!finished.out(1).contains(['\u{1b}', '\u{9b}']));
}

#[test]
fn an_object_that_names_no_input_warns() {
    let script = "input level: Int = 1\ninput bonus: Int = 0\nresult level + bonus";
    let folder = Folder::with(&[("s.rules", script)]);
    let batch = |rows| folder.feed(&["batch", "s.rules", "-", "--from=jsonl"], rows);
    batch("{\"lvl\": 5}").says(0, &["did you mean `level`?"]);
    batch("{\"rank\": 5}").says(0, &["no key names an input", "`level` or `bonus`"]);
    assert_eq!(batch("{}\n{\"id\": 5, \"bonus\": null}").err, "2 rows, none bad\n");
}

#[test]
fn the_answers_keep_their_column_names_to_themselves() {
    let finished = dart("a.csv", "throws,result,Error,input_result\n1S1S1S,a,b,c\n", &["--to=csv"]);
    let header = "throws,input_result_2,input_Error,input_result,result,error";
    assert_eq!(finished.out(0), format!("{header}\n1S1S1S,a,b,c,3,\n"));
}

#[test]
fn a_json_array_of_rows_is_told_to_be_a_row_a_line() {
    let row = r#"{"throws": "1S1S1S"}"#;
    dart("a.json", format!("[\n{row}\n]"), &[]).says(2, &["one row a line"]);
    dart("a.json", format!("[{row},\n{row}]"), &[]).says(2, &["one row a line"]);
    dart("a.json", format!("[{row}, {row}]"), &[]).says(1, &["one row a line"]);
}
