//! Nothing is left behind when the command is ended from outside, or cannot write.
#![cfg(unix)]

use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command};

use crate::command::{Folder, start};

fn signal(child: &Child, name: &str) {
    let line = format!("kill -s {name} {}", child.id());
    assert!(Command::new("sh").args(["-c", &line]).status().unwrap().success());
}

fn names(folder: &Folder) -> Vec<String> {
    let entries = std::fs::read_dir(folder.path("")).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn programs_end_with_diff_however_it_is_ended() {
    for (name, number) in [("TERM", 15), ("HUP", 1), ("KILL", 9)] {
        let folder = Folder::with(&[("a.rules", "input n: Int\nresult n")]);
        folder.shell("mkfifo alive").out(0);
        let program = "exec 3> alive; (sleep 60; echo survived >&3) & wait";
        let mut diff = start(&folder.path(""), &["diff", "a.rules", "--against", program]);
        // It opens once the program runs, and ends once nothing holds its other end.
        let alive = std::fs::File::open(folder.path("alive")).unwrap();
        signal(&diff, name);
        assert_eq!(diff.wait().unwrap().signal(), Some(number));
        assert_eq!(std::io::read_to_string(alive).unwrap(), "", "{name}");
    }
}

#[test]
fn a_search_under_nohup_outlives_a_hangup() {
    let folder = Folder::with(&[
        ("a.rules", "input n: 1..1\nresult n"),
        ("a.sh", "kill -s HUP $(cat pid); while read line; do echo 1; done"),
    ]);
    let line = "echo $$ > pid; trap '' HUP; exec houserules diff a.rules --against 'sh a.sh'";
    folder.shell(line).says(0, &["same"]);
}

#[test]
fn a_write_that_fails_leaves_no_file() {
    let folder = Folder::with(&[]);
    folder.shell("ulimit -f 0; houserules new quiz").says(2, &["cannot write quiz.rules"]);
    assert_eq!(names(&folder), [""; 0]);
}

#[test]
fn an_interrupted_write_leaves_no_draft() {
    for name in ["INT", "TERM"].repeat(4) {
        let folder = Folder::with(&[]);
        (0..200).for_each(|at| folder.write(&format!("{at}.rules"), "result  1"));
        let mut fmt = start(&folder.path(""), &["fmt", "."]);
        let has_draft = || names(&folder).iter().any(|name| name.starts_with('.'));
        while !has_draft() && fmt.try_wait().unwrap().is_none() {}
        if fmt.try_wait().unwrap().is_none() {
            signal(&fmt, name);
        }
        fmt.wait().unwrap();
        assert!(!has_draft());
    }
}
