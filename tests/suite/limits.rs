//! Scripts and inputs that would take for ever or fill the memory end with a message instead.

use std::fmt::Write;

use crate::command::{ENGINES, Finished, Folder};

fn run(script: &str, words: &[&str]) -> Finished {
    Folder::with(&[("s.rules", script)]).run(&[&["run", "s.rules"], words].concat())
}

/// `first`, then `level` for each n in 1..=40, with `N` for n and `M` for the one before.
fn levels(first: &str, level: &str) -> String {
    (1..=40).fold(format!("{first}\n"), |mut script, n| {
        let level = level.replace('N', &n.to_string()).replace('M', &(n - 1).to_string());
        writeln!(script, "{level}").unwrap();
        script
    })
}

#[test]
fn an_endless_rule_is_named_with_the_flag() {
    for engine in ENGINES {
        run(
            "state n = 0\nrepeat { rule spin { n = 1 - n } }\nresult n",
            &["--max-steps=1e7", "--engine", engine],
        )
        .says(6, &["`spin`", "--max-steps"]);
    }
}

#[test]
fn what_would_be_vast_is_charged_for_before_it_is_made() {
    for result in [
        "len(list(1..1e12))",
        "len(permutations(1..20))",
        "len(subsets(1..60))",
        "len(shuffle(1..1e12))",
    ] {
        run(&format!("result {result}"), &[]).says(6, &["--max-"]);
    }
}

#[test]
fn what_doubles_stops_at_the_memory_limit() {
    for first in ["\"ab\"", "[1]"] {
        let script =
            format!("state x = {first}\nrepeat {{ rule double {{ x += x }} }}\nresult len(x)");
        run(&script, &["--max-memory=8M"]).says(6, &["`double`", "8 MiB", "--max-memory"]);
    }
}

#[test]
fn shared_structure_costs_what_it_would_written_out() {
    let lets = levels("let a0 = [1]\nlet b0 = [1]", "let aN = [aM, aM]\nlet bN = [bM, bM]");
    assert_eq!(run(&format!("{lets}result len(a40)"), &[]).out(0), "2\n");
    for result in ["a40", "a40 == b40", "len(\"{a40}\")", "len(set([a40, b40]))"] {
        run(&format!("{lets}result {result}"), &["--max-steps=1e6", "--max-memory=8M"])
            .says(6, &["--max-"]);
    }
}

#[test]
fn a_script_that_expands_is_refused_by_the_checker() {
    let actions = levels("state n = 0\naction a0() { n += 1 }", "action aN() { aM(); aM() }");
    run(&format!("{actions}rule go {{ a40() }}\nresult n"), &[]).says(3, &["actions-too-large"]);
    let records = levels("record R0 { x: Int }", "record RN { a: [RM], b: [RM] }");
    run(&format!("{records}input r: R40\nresult 1"), &["{}"]).says(3, &["type-too-large"]);
    run(&format!("result {}1", "(".repeat(100_000)), &[]).says(3, &["too-deep"]);
}

#[test]
fn an_input_counts_towards_the_memory_limit() {
    let folder = Folder::with(&[("s.rules", "input xs: [Int]\nresult len(xs)")]);
    let ones = "1,".repeat(200_000);
    for (name, text) in [("a.json", format!("[{ones}1]")), ("a.txt", ones)] {
        folder.write(name, text);
        folder
            .run(&["run", "s.rules", &format!("@{name}"), "--max-memory=1M"])
            .says(6, &["--max-memory"]);
    }
}

#[test]
fn an_error_on_a_long_line_shows_a_short_and_safe_excerpt() {
    let folder = Folder::with(&[("s.rules", "input xs: [Int]\nresult len(xs)")]);
    let ones = "1, ".repeat(30_000);
    folder.write("a.json", format!("[{ones}\u{1b}[2J, {ones}1]"));
    folder.write("a.csv", format!("note,xs\n\"{ones}\",\u{1b}[2J{}", "x".repeat(70_000)));
    folder.write("long.rules", format!("result [{ones}\u{1b}[2J, {ones}1]"));
    let runs: [(&[&str], _); 3] = [
        (&["run", "s.rules", "@a.json"], 4),
        (&["run", "s.rules", "@a.csv"], 4),
        (&["run", "long.rules"], 3),
    ];
    for (words, code) in runs {
        let finished = folder.run(words);
        let shown = &finished.says(code, &[":900"]).err;
        assert!(shown.len() < 2000 && !shown.contains('\u{1b}'), "{shown}");
    }
}

#[test]
fn a_repeat_that_changes_nothing_ends_at_once_and_names_its_rule() {
    let script = "input total: Int\nstate discount = 0\nstate seen = [1, 2]
        repeat {
          rule look each x in seen where x > total { discount = 1 }
          rule sale when total >= 100 and discount < 50 { discount = 10; seen = [2, 1] }
        }
        result discount";
    for engine in ENGINES {
        run(script, &["100", "--max-steps=1e18", "--engine", engine])
            .says(6, &["endless-repeat", "`sale`"]);
    }
    let verified = Folder::with(&[("s.rules", script)]).run(&["verify", "s.rules"]);
    assert!(verified.code == 6 && !verified.out.contains("raise"), "{}", verified.out);
}

#[test]
fn a_repeat_that_only_draws_may_yet_end() {
    let script = "repeat { rule wait when random(1..300_000) > 1 { } }\nresult 1";
    assert_eq!(run(script, &[]).out(0), "1\n");
}

#[test]
fn a_walk_through_a_large_heap_pays_for_its_waiting() {
    let walk = |step: &str| {
        let script = format!(
            "let places = list(1..3_000_000)\nstate at = 0
            rule walk each _ in 1..4_000_000 {{ at = (places[at] {step}) % 2_999_999 }}\nresult at > 0"
        );
        run(&script, &["--max-steps=9e7", "--engine=jit"]).code
    };
    assert_eq!([walk("+ 7"), walk("* 48271")], [0, 6]);
}

#[test]
fn compiling_counts_against_the_limits() {
    let doubling = |n| format!("action a{n}() {{ a{0}(); a{0}() }}\n", n - 1);
    let actions: String = (1..=16).map(doubling).collect();
    let script = |call: &str| {
        format!(
            "input n: Int\nstate t = n\naction a0() {{ t += 1 }}\n{actions}rule go {{ {call}() }}\nresult t"
        )
    };
    for (flag, advice) in [("--max-steps=1e6", "--max-steps"), ("--max-memory=1M", "--max-memory")]
    {
        run(&script("a16"), &["5", flag]).says(6, &["compiling the script", advice]);
    }
    let small = "input n: Int\nresult n + 1";
    assert_eq!(run(small, &["5", "--max-steps=1000", "--max-memory=1M"]).out(0), "6\n");
}
