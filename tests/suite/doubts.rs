//! What is legal, but may not mean what its author thinks, gets a warning. What is plain gets none.

use houserules::internals::check::{NoFiles, check};

use crate::command::Folder;

#[track_caller]
fn assert_warns(script: &str, code: &str, is_expected: bool) {
    let diagnostics = check("a.rules", script, &NoFiles, &[]).diagnostics;
    let codes: Vec<_> = diagnostics.iter().map(|it| it.code).collect();
    assert_eq!(codes, Vec::from_iter(is_expected.then_some(code)), "{script}");
}

#[test]
fn an_action_that_is_skipped_with_its_other_effects() {
    let call = "rule r { hurt(o?.hp) }";
    for (body, rule, warns) in [
        ("calls += 1; h -= 1", call, true),
        ("h -= 1; if h < 0 { finish }", call, true),
        ("lower(h); lower(calls)", call, true),
        ("h -= 1; calls += 1", "rule r each u in us { hurt(previous(u)?.hp) }", true),
        ("h -= 1; calls += 1", "rule r { if o != none { calls = 0 } else { hurt(o?.hp) } }", true),
        ("let loss = calls + 1; if h > 0 { h -= loss }", call, false),
        ("lower(h)", call, false),
        ("calls += 1; h -= 1", "rule r { hurt(us[0].hp) }", false),
        ("calls += 1; h -= 1", "rule r { if o is some(_) { hurt(o?.hp) } }", false),
        ("calls += 1; h -= 1", "rule r when calls > 0 and o != none { hurt(o?.hp) }", false),
        (
            "calls += 1; h -= 1",
            "rule r each u in us where next(u) is some(_) { hurt(next(u)?.hp) }",
            false,
        ),
    ] {
        let script = format!(
            "record U {{ id: Int, state hp = 5 }}\ninput us: [U]\nstate o: U? = none\nstate calls = 0\n\
             action lower(n: Int) {{ n -= 1 }}\naction hurt(h: Int) {{ {body} }}\n{rule}\nresult calls"
        );
        assert_warns(&script, "skipped-action", warns);
    }
}

#[test]
fn a_choice_that_sees_a_later_draw() {
    for (rest, warns) in [
        ("let die = random(1..6)\nmaximize guess == die\nresult guess", true),
        ("maximize result\nresult guess == roll()", true),
        (
            "let die = roll()\nrule pay when die == guess { won = 1 }\nmaximize won\nresult won",
            true,
        ),
        ("require guess != roll()\nmaximize guess\nresult guess", true),
        (
            "let die = roll()\nrule pay when die == guess { won = 1 }\nmaximize guess\nresult won",
            false,
        ),
        ("maximize guess == early\nresult guess + roll()", false),
    ] {
        let script = format!(
            "fn roll() = random(1..6)\nlet early = roll()\nstate guess = 0\nstate won = 0\n\
             rule call choose n in 1..6 {{ guess = n }}\n{rest}"
        );
        assert_warns(&script, "draw-after-choice", warns);
    }
}

#[test]
fn a_literal_that_is_not_exact() {
    for exact_or_meant in
        ["0.1", "-0.123456789012345678", "2.5e30", "1e-30", "0.5000000000000000000000"]
    {
        assert_warns(&format!("result {exact_or_meant}"), "inexact-number", false);
    }
    for rounded in [
        "0.790300011634826660156",
        "-3.14159265358979323846",
        "0.00000000000000000001",
        "100000000000000000000.0",
        "1.00000000000000000001",
        "1.23456789012345678901e40",
        "1e-400",
    ] {
        let script = format!("result {rounded}");
        assert_warns(&script, "inexact-number", true);
        let help = check("a.rules", &script, &NoFiles, &[]).diagnostics.remove(0).help.unwrap();
        let advised = help.split('`').nth(1).unwrap();
        assert_warns(&format!("result {advised}"), "inexact-number", false);
    }
}

#[test]
fn data_that_names_a_state_field() {
    let folder = Folder::with(&[
        (
            "a.rules",
            "record Unit { max_hp: 1.., state hp = max_hp }\ninput us: [Unit]\nresult us[0].hp",
        ),
        ("a.json", r#"[{"max_hp": 50, "hp": 7}, {"hp": 8, "max_hp": 9}]"#),
        ("a.csv", "Max HP,HP\n50,7\n"),
    ]);
    for file in ["@a.json", "@a.csv"] {
        let finished = folder.run(&["run", "a.rules", file]);
        assert_eq!((finished.out(0), finished.err.matches("[state-key]").count()), ("50\n", 1));
    }
}

/// Standard error, for `run` and for `batch`.
fn reading(field: &str, cells: &str, flags: &[&str]) -> [String; 2] {
    let folder = Folder::with(&[
        ("all.rules", &format!("record R {{ x: {field} }}\ninput rows: [R]\nresult rows")),
        ("each.rules", &format!("input x: {field}\nresult x")),
        ("a.csv", &format!("x\n{}\n", cells.replace(' ', "\n"))),
    ]);
    [["run", "all.rules", "@a.csv"], ["batch", "each.rules", "a.csv"]]
        .map(|words| folder.run(&[&words, flags].concat()).says(0, &[]).err.clone())
}

#[test]
fn cells_that_may_not_be_the_numbers_that_were_meant() {
    let cases: [(_, _, &[&str], _); 9] = [
        ("Number", "12 1.234 2.500", &[], Some("[ambiguous-number]")),
        ("Number", "12 1.234 2.500", &["--decimal", "point"], None),
        ("Number", "1.234 2.5", &[], None),
        ("Number", "1.234 0.500", &[], None),
        ("Int", "1 6.91752907917072E+018 6.91752907917073E+018", &[], Some("[lost-digits]")),
        ("Int?", "1 4.00638E+12", &[], Some("[lost-digits]")),
        ("Int", "1E+15 1.5E+12 1.2345E+4", &[], None),
        ("Int", "1.23456789012E+11 6917529079170720001", &[], None),
        ("Number", "6.91753E+18", &[], None),
    ];
    for (field, cells, flags, code) in cases {
        for said in reading(field, cells, flags) {
            assert_eq!(said.matches("warning[").count(), code.iter().count(), "{cells}: {said}");
            assert!(
                code.is_none_or(|code| said.contains(code) && said.contains("line 3")),
                "{said}"
            );
        }
    }
}

#[test]
fn a_number_in_a_notation_can_keep_its_leading_zero() {
    let script = "record Lap \"{minutes}:{seconds:02}\" { minutes: 0.., seconds: Number }\n\
                  input laps: [Lap]\nresult laps";
    let folder = Folder::with(&[("a.rules", script)]);
    let run = |words: &[&str]| folder.run(&[&["run", "a.rules"], words].concat());
    let written = run(&["1:07.450 1:7 2:59.5 0:-3.25 0:00.5"]).json(0);
    assert_eq!(written, serde_json::json!(["1:07.45", "1:07", "2:59.5", "0:-03.25", "0:00.5"]));
    assert_eq!(run(&[&written.to_string()]).json(0), written);
    assert_eq!(run(&["1:07,45", "--decimal", "comma"]).json(0)[0], "1:07.45");
    run(&["1:123.5"]).says(4, &[]);
}
