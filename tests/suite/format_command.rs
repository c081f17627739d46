//! `houserules fmt`, as a user runs it.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

const UNTIDY: &str = "result   1+2";
const TIDY: &str = "result 1 + 2\n";

fn fmt(folder: &Path, words: &[&str], input: Stdio) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_houserules"));
    let done = command.current_dir(folder).arg("fmt").args(words).stdin(input).output().unwrap();
    (done.status.code().unwrap(), String::from_utf8(done.stdout).unwrap())
}

#[test]
fn check_reports_and_fmt_rewrites() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, script) = (folder.path(), folder.path().join("a.rules"));
    fs::write(&script, UNTIDY).unwrap();
    let piped = fmt(folder, &["-"], fs::File::open(&script).unwrap().into());
    assert_eq!(piped, (0, TIDY.to_owned()));
    assert_eq!(
        fmt(folder, &["--check", "."], Stdio::null()),
        (1, "a.rules is not formatted\n".into())
    );
    assert_eq!(fs::read_to_string(&script).unwrap(), UNTIDY);
    assert_eq!(fmt(folder, &["."], Stdio::null()), (0, "formatted a.rules\n".into()));
    assert_eq!(fs::read_to_string(&script).unwrap(), TIDY);
    assert_eq!(fmt(folder, &["--check", "."], Stdio::null()), (0, String::new()));
}

#[test]
fn a_broken_script_is_left_alone_and_stops_no_other() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("a.rules", "result (1"), ("b.rules", UNTIDY), ("c.rules", TIDY)] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let (exit, rows) = fmt(folder.path(), &["--json", "."], Stdio::null());
    let expected = json!([
        {"file": "a.rules", "status": "error"},
        {"file": "b.rules", "status": "formatted"},
        {"file": "c.rules", "status": "unchanged"},
    ]);
    assert_eq!((exit, serde_json::from_str::<Value>(&rows).unwrap()), (3, expected));
    assert_eq!(fs::read_to_string(folder.path().join("a.rules")).unwrap(), "result (1");
}
