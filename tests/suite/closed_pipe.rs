//! When the reader of standard output leaves, a command ends quietly, and its exit code still tells.

use crate::command::{Folder, finish, start};

#[test]
fn the_exit_code_is_the_one_that_was_earned() {
    let long = "state t = 0\neach i in 1..30000 { rule r { t += i * i % 7 } }\n";
    let folder = Folder::with(&[
        ("fails.rules", &format!("{long}result 1 // (t - t)")),
        ("ends.rules", &format!("{long}result t")),
        (
            "broken.rules",
            "state t = 0\neach i in 1..900 { rule r { t += i * i % 7 } }\nresult t\nensure t < 0",
        ),
        ("half.rules", "input n: Int\nresult n // 2"),
        ("bad.txt", &format!("x\n{}", "1\n".repeat(20_000))),
    ]);
    let cases: [(&[&str], i32); 7] = [
        (&["explain", "fails.rules"], 5),
        (&["explain", "fails.rules", "--json"], 5),
        (&["explain", "fails.rules", "--max-steps", "1e5"], 6),
        (&["explain", "ends.rules"], 0),
        (&["verify", "broken.rules"], 1),
        (&["batch", "half.rules", "bad.txt"], 1),
        (&["batch", "half.rules", "bad.txt", "--to", "csv"], 1),
    ];
    for (words, code) in cases {
        let mut child = start(&folder.path("."), words);
        drop(child.stdout.take());
        let finished = finish(child, b"");
        assert_eq!((finished.code, &*finished.err), (code, ""), "{words:?}");
    }
}
