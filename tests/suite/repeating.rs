//! A command that a report prints does what the search did.
#![cfg(unix)]

use crate::command::{Finished, Folder};

/// The printed commands, each without its indentation.
pub fn commands(report: &Finished) -> Vec<&str> {
    let (_, rest) = report.out.split_once("to run it again").expect(&report.out);
    let rest = rest.split("\nto keep it").next().unwrap();
    rest.trim_end().split("\n  ").skip(1).collect()
}

#[test]
fn a_program_is_sent_the_same_bytes_again() {
    let script = "\
record Pair \"{a}{b}\" { a: 1..20, b: 1..20 }
input pair: Pair
input note: Text
result 1
sample {
  pair = Pair(1, 11)
  note = \"체력 🎯 it's 100% \\\\n\"
}";
    let folder = Folder::with(&[("a.rules", script)]);
    let program =
        "cd . && while read -r line; do\n\tprintf '%s\\n' \"$line\" >> sent; echo 2\ndone # all";
    let report = folder.run(&["diff", "a.rules", "--runs", "1", "--against", program]);
    let sent = folder.read("sent").lines().last().unwrap().to_owned();
    assert_eq!(sent, r#"{"pair":"111","note":"\uccb4\ub825 \ud83c\udfaf it's 100% \\n"}"#);
    folder.write("sent", "");
    assert_eq!(folder.shell(commands(&report)[1]).out(0), "2\n");
    assert_eq!(folder.read("sent"), sent + "\n");
}

#[test]
fn a_second_script_gets_the_inputs_that_the_first_had() {
    let pair = "record Pair \"{a}{b}\" { a: 1..11, b: 1..11 }\ninput pair: Pair\nresult pair.a";
    let folder = Folder::with(&[
        ("a.rules", &format!("{pair}\nsample {{ pair = Pair(1, 11) }}")),
        ("b.rules", &pair.replace("Pair", "Two")),
        ("number.rules", "input n: 5..5\nresult 1"),
        ("text.rules", "input n: Text\nresult 1"),
    ]);
    folder.run(&["diff", "a.rules", "b.rules", "--runs", "9"]).says(0, &["none found"]);
    let report = folder.run(&["diff", "number.rules", "text.rules", "--runs", "9"]);
    report.says(1, &["refused"]);
    assert_eq!(
        commands(&report).iter().map(|it| folder.shell(it).code).collect::<Vec<_>>(),
        [0, 4]
    );
}

#[test]
fn files_and_params_are_repeated_as_they_were_given() {
    let script = "param word = \"\"\nparam n = 0\nresult len(word) + n\nensure len(word) == 0";
    for word in ["5", "\"a\"", "a\tb\nc"] {
        let folder = Folder::with(&[("-a b.rules", script)]);
        let set = format!("word={word}");
        let flags = ["--set", "n=7", "--set", "n=0", "--set", &set];
        let report = folder.run(&[&["verify"], &flags[..], &["--", "-a b.rules"]].concat());
        assert_eq!(folder.shell(commands(&report)[0]).out(0), format!("{}\n", word.len()));
        let kept = report.out.lines().last().unwrap().trim();
        folder.write("kept.rules", format!("{script}\n{kept}\n"));
        folder.run(&["test", "kept.rules"]).says(1, &["does not hold"]);
    }
}
