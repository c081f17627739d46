//! A save loads into an edited script where it still fits, and is refused by name where it does not.

use houserules::{Error, ErrorKind, Game, Json, Rules};

const SCRIPT: &str = r#"
enum Event { Hurt(amount: Int), Rest }
enum Mood { Calm, Wild }
record Unit { name: Text, max_hp: 1.., state hp = max_hp clamp 0..max_hp }
param rounds = 4
param power = 2
table bonus(mood: Mood) { Calm => 0; Wild => 1 }
input party: [Unit]
let doubled = power * 2
let luck = random(1..1000)
state gold: 0..99 = 10
state rage = 0 clamp 0..doubled
state mood = Wild
state share = sqrt(2)
state third = 1 / 3
timeline 1..rounds {
  each unit in party {
    rule act choose cost in 1..3 where cost <= gold {
      gold -= cost
      rage += 4
      unit.hp -= doubled + bonus(mood)
      let paid = cost
      after 2 named unit.name { gold += paid }
      emit Hurt(cost)
      emit Rest
    }
  }
}
rule react on Hurt(3) ask dodge: Bool { if dodge { gold += 1 } }
rule rest on Rest { third *= 3 }
result (gold: gold, hp: [unit.hp for unit in party], luck: luck > 0)
"#;

/// In the first tick, after these moves.
fn saved(moves: &[i64]) -> String {
    let mut game = Rules::compile(SCRIPT).unwrap().start([("Ara", 50), ("Bo", 40)]).unwrap();
    moves.iter().for_each(|cost| drop(game.play(cost).unwrap()));
    game.save().unwrap()
}

#[track_caller]
fn edited(text: &str, edits: &[(&str, &str)]) -> String {
    edits.iter().fold(text.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "no {old:?} in {text}");
        text.replace(old, new)
    })
}

fn resume(edits: &[(&str, &str)], save: &str) -> Result<Game, Error> {
    Rules::compile(&edited(SCRIPT, edits)).unwrap().resume(save)
}

/// The result, once every other move has been the first.
fn ending(edits: &[(&str, &str)]) -> String {
    let mut game = resume(edits, &saved(&[2])).unwrap();
    while !game.is_over() {
        game.play_nth(0).unwrap();
    }
    game.result::<Json>().unwrap().unwrap().0
}

#[test]
fn a_patch_keeps_the_game() {
    let hp = |hp: &str| format!(r#"{{"gold":1,"hp":{hp},"luck":true}}"#);
    assert_eq!(ending(&[]), hp("[30,20]"));
    assert_eq!(ending(&[("power = 2", "power = 3")]), hp("[24,12]"));
    assert_eq!(ending(&[("Wild => 1", "Wild => 5")]), hp("[18,4]"));
    assert_eq!(
        ending(&[("{ Calm, Wild }", "{ Wild, Odd, Calm }"), ("Calm => 0", "Calm | Odd => 0")]),
        hp("[30,20]")
    );
    assert_eq!(ending(&[("rounds = 4", "rounds = 2")]), r#"{"gold":5,"hp":[40,30],"luck":true}"#);
    let rule = "    rule mend { unit.hp += 1 }\n    rule act";
    assert_eq!(ending(&[("    rule act", rule)]), hp("[33,23]"));
    let state = [
        ("timeline", "state acts = power * 50 + party[0].max_hp\ntimeline"),
        ("rage += 4", "acts += 1"),
        ("gold: gold", "gold: acts"),
    ];
    assert_eq!(ending(&state), r#"{"gold":157,"hp":[30,20],"luck":true}"#);
    let fields = [
        ("1.., state", "1.., armor: Int = 2, state ward = armor + 1, state"),
        ("+ bonus(mood)", "- unit.ward"),
    ];
    assert_eq!(ending(&fields), hp("[42,36]"));
    assert_eq!(
        ending(&[("let doubled", "input level: Int = 3\nlet doubled"), ("power * 2", "level * 2")]),
        hp("[24,12]")
    );
}

#[test]
fn the_moves_are_those_of_the_script_as_it_now_is() {
    let game = resume(&[("in 1..3", "in 2..5")], &saved(&[2])).unwrap();
    assert_eq!(game.moves::<Json>().unwrap().len(), 4);
    assert!(resume(&[("cost <= gold", "cost > 9")], &saved(&[2])).unwrap().is_over());
}

#[track_caller]
fn assert_refused(outcome: Result<Game, Error>, words: &str) {
    let error = outcome.expect_err(words);
    assert!(
        error.kind() == ErrorKind::Refused && error.message().contains(words),
        "no {words:?} in {error:?}"
    );
}

#[test]
fn what_no_longer_fits_is_refused_by_name() {
    let save = saved(&[2]);
    for (edits, words) in [
        (&[("gold", "coins")][..], "`values.gold`: the script has no such name"),
        (&[("rage = 0 ", "rage = 0.0 ")], "`values.rage`: its type was Int, and is now Number"),
        (&[("0..99", "9..99")], "`values.gold`: 8 is outside 9..99"),
        (&[("power = 2", "power = 1")], "`rage` is outside its clamp"),
        (&[("Wild", "Mad")], "`Mood` has no variant `Wild`"),
        (&[("max_hp: 1..", "max_hp: 1.., cap: Int")], "`inputs.party[0].cap`: it is missing"),
        (&[("name: Text", "title: Text"), ("unit.name", "unit.title")], "`inputs.party[0].name`"),
        (&[("clamp 0..max_hp", "clamp 0..41")], "`inputs.party[0].hp`: 45 is outside its clamp"),
        (&[("state mood", "state spent = 10 - gold\nstate mood")], "`values.spent`: it is missing"),
        (&[("state mood", "state die = random(1..6)\nstate mood")], "`values.die`: it is missing"),
        (&[("let doubled", "input level: Int\nlet doubled")], "`inputs.level`"),
        (&[("rule act", "rule play")], "no rule `act`"),
        (
            &[("each unit in party {", "each unit in party, k in 1..2 {")],
            "rule `act` was reached by",
        ),
        (
            &[
                ("let luck", "input foes: [Unit] = []\nlet luck"),
                ("unit in party {", "unit in foes {"),
            ],
            "another place",
        ),
        (&[("1..rounds", "2..rounds")], "`now` is outside"),
        (
            &[("      emit Rest", "      after 1 { rage = 0 }\n      emit Rest")],
            "`after` blocks of rule `act` have changed",
        ),
        (&[(" named unit.name", "")], "stages[0].after[0]"),
        (&[("paid", "price")], "stages[0].after[0].values.paid"),
    ] {
        assert_refused(resume(edits, &save), words);
    }
    assert_refused(resume(&[("on Hurt(3)", "on Rest")], &saved(&[3])), "the paused rule hears");
}

#[test]
fn a_damaged_save_is_refused() {
    let save = saved(&[3]);
    for (old, new, words) in [
        ("\"gold\": 7", "\"gold\": 100", "100 is outside 0..99"),
        ("\"gold\": 7", "\"gold\": 7.5", "7.5 is no Int"),
        ("\"gold\": 7", "\"gold\": 7, \"gold\": 8", "there twice"),
        ("\"hp\": 45", "\"hp\": -1", "outside its clamp"),
        ("\"max_hp\": 50", "\"max_hp\": 0", "0 is outside 1.."),
        ("\"at\": 0", "\"at\": 2", "`at` is outside"),
        ("\"count\": 2", "\"count\": 3", "another number of items"),
        ("\"due\": 3", "\"due\": 0", "cannot follow"),
        ("\"1/3\"", "\"1/0\"", "is no Number"),
        ("\"Rest\"", "\"Nap\"", "no variant `Nap`"),
        ("\"generator\": \"", "\"generator\": \"0", "64 hexadecimal digits"),
        ("\"houserules_save\": 1", "\"houserules_save\": 2", "has format 2"),
    ] {
        assert_refused(resume(&[], &edited(&save, &[(old, new)])), words);
    }
    let rules = Rules::compile(SCRIPT).unwrap();
    for cut in (0..save.trim_end().len()).filter(|&at| save.is_char_boundary(at)) {
        assert_refused(rules.resume(&save[..cut]), "no saved game");
    }
}

#[test]
fn a_name_bound_by_on_must_agree_with_its_event() {
    let rules = Rules::compile(include_str!("../../saves/events.rules")).unwrap();
    let save = include_str!("../../saves/events.json");
    for (old, new, name) in [
        ("\"blow\": 2", "\"blow\": 1000", "values.blow"),
        (
            "\"event\": {\"type\": \"Hurt\", \"pips\": 2",
            "\"event\": {\"type\": \"Hurt\", \"pips\": 3",
            "values.event",
        ),
        (
            "{\"Event\": {\"type\": \"Hurt\", \"pips\": 2",
            "{\"Event\": {\"type\": \"Hurt\", \"pips\": 3",
            "values.event",
        ),
    ] {
        assert_refused(
            rules.resume(&edited(save, &[(old, new)])),
            &format!("{name}`: it does not agree"),
        );
    }
}

#[test]
fn a_save_keeps_its_meaning_through_other_tools() {
    let (rules, save) = (Rules::compile(SCRIPT).unwrap(), saved(&[3]));
    let sorted = serde_json::from_str::<serde_json::Value>(&save).unwrap().to_string();
    for text in [format!("\u{feff}{}", save.replace('\n', "\r\n")), sorted] {
        assert_eq!(rules.resume(&text).unwrap().save().unwrap(), save);
    }
}

#[test]
fn a_timer_that_is_never_due_keeps_its_name() {
    let rules = Rules::compile(
        "state left = 0
         timeline 5..6 {
           rule start at 5 { after 9223372036854775807 named \"doom\" { left = -1 } }
           rule wait ask go: Bool { left = ticks_left(\"doom\") }
         }
         result left",
    );
    let rules = rules.unwrap();
    let mut game = rules.start(()).unwrap();
    while !game.is_over() {
        game = rules.resume(&game.save().unwrap()).unwrap();
        game.play(true).unwrap();
    }
    assert_eq!(game.result().unwrap(), Some(i64::MAX - 1));
}
