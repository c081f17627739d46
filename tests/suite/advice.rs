//! An error's advice works when it is followed.

use std::collections::BTreeSet;

use houserules::internals::check::{NoFiles, check};
use houserules::internals::source::{Diagnostic, FileId};
use houserules::internals::syntax::parse;

use crate::command::Folder;
use crate::syntax_samples::scripts;

fn diagnostics(script: &str) -> Vec<Diagnostic> {
    check("a.rules", script, &NoFiles, &[]).diagnostics
}

/// Every wrong script of the tests, among some right ones.
fn samples() -> Vec<String> {
    let mistakes = include_str!("../syntax/mistakes.txt").replace('\r', "");
    let cases = include_str!("../checker/types.txt").split("\n=== ").skip(1);
    let cases = cases.filter_map(|case| Some(case.split_once('\n')?.1));
    mistakes.split("\n\n").chain(cases).map(String::from).chain(scripts()).collect()
}

#[test]
fn each_fix_takes_its_error_away() {
    let (mut codes, mut faults) = (BTreeSet::new(), Vec::new());
    for script in samples() {
        let before = diagnostics(&script);
        for (error, fix) in before.iter().filter_map(|it| Some((it, it.fix.as_ref()?))) {
            let mut fixed = script.clone();
            fixed.replace_range(fix.span.range(), &fix.replacement);
            let edited = fix.span.start..=fix.span.start + fix.replacement.len() as u32;
            let count =
                |all: &[Diagnostic]| all.iter().filter(|it| it.message == error.message).count();
            // A script that now parses may well have names that nothing declares.
            let is_of_syntax = parse(FileId(0), &script).1.contains(error);
            let after = if is_of_syntax { parse(FileId(0), &fixed).1 } else { diagnostics(&fixed) };
            let is_new_here = |it: &&Diagnostic| {
                it.is_error()
                    && it.span().is_some_and(|span| edited.contains(&span.start))
                    && before.iter().all(|old| old.message != it.message)
            };
            if count(&after) >= count(&before) {
                faults.push(format!("{}: it stays in\n{fixed}", error.message));
            } else if let Some(new) = after.iter().find(is_new_here) {
                faults.push(format!(
                    "{}: it gives way to {} in\n{fixed}",
                    error.message, new.message
                ));
            }
            codes.insert(error.code);
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    assert!(codes.len() >= 15, "{codes:?}");
}

#[test]
fn a_script_with_one_slip_is_right_after_its_fix() {
    let (start, slips) = include_str!("../checker/slips.txt").split_once("\n---\n").unwrap();
    let mut faults = Vec::new();
    for slip in slips.lines() {
        let mut script = format!("{start}\n{slip}\nresult 1\n");
        let Some(fix) = diagnostics(&script).into_iter().find_map(|it| it.fix) else {
            faults.push(format!("{slip}: there is no fix"));
            continue;
        };
        script.replace_range(fix.span.range(), &fix.replacement);
        let fixed = script[start.len()..].lines().nth(1).unwrap();
        faults.extend(diagnostics(&script).iter().map(|it| format!("{fixed}: {}", it.message)));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn only_a_declared_int_can_be_made_a_number() {
    for (script, is_offered) in [
        ("state n = 0\ntimeline 1..3 { rule r { after 1.5 { n = 1 } } }\nresult n", false),
        ("state n = 0\ntimeline 1..3 { rule r every 1.5 { n = 1 } }\nresult n", false),
        ("result [1, 2][0.5]", false),
        ("state n = 0\nrule r { n = 1.5 }\nresult n", true),
        ("state n = 0\nrule r { n += 1.5 }\nresult n", true),
    ] {
        let help = diagnostics(script).remove(0).help.unwrap();
        assert!(help.contains("`floor("), "{help}");
        assert_eq!(help.contains("a Number"), is_offered, "{help}");
    }
}

#[test]
fn a_used_file_that_is_data_is_one_error() {
    let folder = Folder::with(&[
        ("a.rules", "use \"a.csv\"\nresult team"),
        ("a.csv", &"team,points\nLeeds,3\n".repeat(20)),
        ("b.rules", "use \"b.txt\"\nresult p"),
        ("b.txt", "param p = 7"),
    ]);
    let errors = folder.run(&["check", "a.rules", "--json"]).json(3);
    assert_eq!((errors.as_array().unwrap().len(), &errors[0]["code"]), (1, &"not-a-script".into()));
    assert_eq!(folder.run(&["run", "b.rules"]).out(0), "7\n");
}

#[test]
fn the_column_that_is_advised_for_a_notation_is_read() {
    let pass = "record Pass \"P{value}\" { value: Int }\n";
    let folder = Folder::with(&[
        (
            "rows.rules",
            &format!(
                "{pass}record R {{ n: Int, pass: Pass }}\ninput rows: [R]\nresult rows[0].pass.value"
            ),
        ),
        ("two.rules", &format!("{pass}input n: Int\ninput pass: Pass\nresult pass.value")),
        ("one.rules", &format!("{pass}input pass: Pass\nresult pass.value")),
        ("a.csv", "n,Ticket\n1,P47\n"),
    ]);
    for words in [
        ["run", "rows.rules", "@a.csv"],
        ["batch", "two.rules", "a.csv"],
        ["batch", "one.rules", "a.csv"],
    ] {
        let refused = folder.run(&[&words[..], &["--json"]].concat());
        let (_, advice) = refused.says(4, &[]).err.split_once("`--column HEADER").unwrap();
        let mapping = format!("Ticket{}", advice.split_once('`').unwrap().0);
        folder.run(&[&words[..], &["--column", &mapping]].concat()).says(0, &["47"]);
    }
}
