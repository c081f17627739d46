//! `test`, `verify`, `diff`, `odds`, `solve` and `tune` as calls, which must answer as the command does.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use houserules::report::{Status, Verdict};
use houserules::{ErrorKind, Rules, Wording};
use serde::Serialize;
use serde_json::{Value, json};

use crate::command::Folder;

const HIT: &str = "param armor = 1\ninput sides: 1..6\nstate hp = 5\n\
    rule hit { hp -= random(1..sides) - armor }\nrule never when hp > 9 { hp = 0 }\n\
    result hp\nensure result > 0\ntest \"one\": 1 => 5\ntest \"wrong\": 1 => 4";

const GAME: &str = "state total = 0\neach _ in 1..2 {\n  \
    rule roll choose sides in [2, 4] { total += random(1..sides) }\n}\n\
    maximize expected total == 4\nresult (total: total, won: total == 4)";

fn rules(text: &str) -> Rules {
    Rules::load("a.rules", |_| Ok::<_, String>(text.into())).unwrap()
}

/// The command writes 2 where serde writes 2.0, and keeps fewer digits.
fn rounded(json: Value) -> Value {
    match json {
        Value::Number(number) => json!(format!("{:.12}", number.as_f64().unwrap())),
        Value::Array(items) => items.into_iter().map(rounded).collect(),
        Value::Object(members) => members.into_iter().map(|(key, it)| (key, rounded(it))).collect(),
        other => other,
    }
}

fn assert_as_printed(report: impl Serialize, text: &str, command: &str, exit: i32) {
    let words: Vec<&str> = command.split(' ').chain(["--json"]).collect();
    let mut printed = Folder::with(&[("a.rules", text)]).run(&words).json(exit);
    let only_the_commands = ["command", "errors", "written", "unrecorded", "stale"];
    printed.as_object_mut().unwrap().retain(|key, _| !only_the_commands.contains(&key.as_str()));
    let ours = serde_json::from_str(&serde_json::to_string(&report).unwrap()).unwrap();
    assert_eq!(rounded(ours), rounded(printed), "{command}");
}

#[test]
fn each_call_gives_what_its_command_prints() {
    let (hit, game) = (rules(HIT), rules(GAME));
    let softer = hit.with_params(json!({"armor": 2})).unwrap();
    assert_as_printed(hit.test(), HIT, "test a.rules --coverage", 1);
    assert_as_printed(hit.verify().unwrap(), HIT, "verify a.rules", 1);
    assert_as_printed(hit.diff(&softer).unwrap(), HIT, "diff a.rules --with armor=2", 1);
    assert_as_printed(hit.odds(()).unwrap(), HIT, "odds a.rules", 0);
    assert_as_printed(hit.odds(4).unwrap(), HIT, "odds a.rules 4", 0);
    let sampled = hit.study().sampled(true).runs(300).seed(5).of("result>3").odds(6).unwrap();
    assert_as_printed(
        sampled,
        HIT,
        "odds a.rules 6 --sampled --runs 300 --seed 5 --of result>3",
        0,
    );
    let tuned = hit.tune(6, "armor", 0..=4, 3.5).unwrap();
    assert_as_printed(tuned, HIT, "tune a.rules 6 --vary armor=0..4 --target 3.5", 0);
    assert_as_printed(game.solve(()).unwrap(), GAME, "solve a.rules", 0);
    assert_as_printed(
        game.study().moves([4]).solve(()).unwrap(),
        GAME,
        "solve a.rules --moves [4]",
        0,
    );
    assert_as_printed(
        game.study().estimate(50).solve(()).unwrap(),
        GAME,
        "solve a.rules --estimate 50",
        0,
    );
    assert_as_printed(
        game.study().every_move(true).odds(()).unwrap(),
        GAME,
        "odds a.rules --play random",
        0,
    );
}

#[test]
fn reports_hold_exact_values_and_charts() {
    let hit = rules(HIT);
    let odds = hit.odds(6).unwrap();
    assert_eq!((odds.mean.value, odds.mean.exact.as_deref()), (Some(2.5), Some("5/2")));
    assert_eq!(odds.outcomes[0].result.as_ref().unwrap().read::<i64>().unwrap(), 0);
    assert!(odds.svg.starts_with("<svg") && odds.svg.contains("a.rules"));
    assert_eq!(rules(GAME).solve(()).unwrap().exact.as_deref(), Some("3/8"));
    let tests = hit.test();
    assert_eq!(
        Vec::from_iter(tests.tests.iter().map(|it| it.status)),
        [Status::Passed, Status::Failed]
    );
    assert_eq!(tests.coverage.unreached[0].rule.as_deref(), Some("never"));
    let tuned = hit.tune(6, "armor", 0..=4, 3.5).unwrap();
    assert_eq!((tuned.best.value.unwrap().0, tuned.near), ("2".into(), true));
}

#[test]
fn what_is_doubtful_comes_with_the_report() {
    let odds = rules("input n: Int\nresult sign(n)").study().runs(50).odds(()).unwrap();
    assert_eq!(odds.warnings[0].code, "arbitrary-odds");
}

#[test]
fn a_listener_hears_progress_and_can_cancel() {
    let (cancel, wide) = (Arc::new(AtomicBool::new(false)), rules("input n: 0..1e15\nresult n"));
    let (mut study, flag) = (wide.study(), cancel.clone());
    study.runs(1 << 40).cancel_on(cancel).on_progress(move |progress| {
        assert_eq!((progress.stage, progress.total), ("sampling", Some(1 << 40)));
        flag.store(progress.done > 100 || flag.load(Relaxed), Relaxed);
    });
    let found = study.jobs(1).verify().unwrap();
    assert_eq!((found.verdict, found.interrupted), (Verdict::Undecided, true));
    assert!(found.cases > 100);
}

#[test]
fn advice_names_a_setting_as_its_front_end_does() {
    let long = rules(
        "state n = 0\nrepeat { rule more choose x in 1..2 { n = n % 999983 * 3 + x } }\nmaximize n\nresult n",
    );
    let help = |error: houserules::Error| error.problems()[0].help.clone().unwrap();
    let mut study = long.study();
    let error = study.max_steps(200_000).solve(()).unwrap_err();
    assert_eq!(help(error.clone()), "if it is not endless, raise `max_steps`");
    assert!(help(error.worded(Wording::Names(str::to_uppercase))).ends_with("`MAX_STEPS`"));
    assert!(
        help(study.worded_for(Wording::Names(str::to_uppercase)).solve(()).unwrap_err())
            .ends_with("`MAX_STEPS`")
    );
    let error = rules("param n = 1\nresult \"{n}\"").tune((), "n", [1], 1.0).unwrap_err();
    assert!(help(error).ends_with("like `of` set to `result.score`"));
}

#[test]
fn a_wrong_call_is_named() {
    let (hit, game) = (rules(HIT), rules(GAME));
    for (error, code) in [
        (hit.solve(1).unwrap_err(), "missing-goal"),
        (hit.study().runs(0).odds(()).unwrap_err(), "bad-option"),
        (hit.study().of("reslt").odds(()).unwrap_err(), "unknown-name"),
        (hit.study().within(f64::NAN).diff(&hit).unwrap_err(), "bad-option"),
        (hit.tune((), "armour", [1], 1.0).unwrap_err(), "unknown-param"),
        (hit.tune((), "armor", 0.., 1.0).unwrap_err(), "bad-option"),
        (hit.tune((), "armor", [1], f64::INFINITY).unwrap_err(), "bad-option"),
        (game.study().moves(4).solve(()).unwrap_err(), "bad-moves"),
    ] {
        assert_eq!((error.kind(), error.code()), (ErrorKind::Usage, code));
    }
    assert_eq!(hit.odds(7).unwrap_err().kind(), ErrorKind::Refused);
}
