//! The game object of the Rust API.

use std::collections::BTreeMap;

use houserules::{ErrorKind, Game, Json, Rules};
use serde::{Deserialize, Serialize};

pub fn library(name: &str) -> Rules {
    let path = crate::engines::in_repository(&format!("rules/{name}.rules"));
    Rules::load(path, |path| std::fs::read_to_string(path)).unwrap()
}

pub fn view(game: &Game) -> String {
    game.view::<Json>(()).unwrap().0
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Mark {
    cell: u8,
}

#[test]
fn a_game_says_what_is_asked_and_takes_a_move_in_any_form() {
    let mut game = library("tictactoe").start(()).unwrap();
    assert_eq!((game.rule(), game.player().unwrap()), (Some("mark"), Some("X".to_owned())));
    assert_eq!(game.moves::<Mark>().unwrap(), Vec::from_iter((0..9).map(|cell| Mark { cell })));
    game.play(4).unwrap();
    game.play(Mark { cell: 1 }).unwrap();
    game.play(Json(r#"{"cell": 0}"#.into())).unwrap();
    game.play_nth(0).unwrap();
    assert_eq!(game.view::<String>(()).unwrap(), "X O O\n. X .\n. . .");
    assert_eq!((game.is_over(), game.result::<i64>().unwrap()), (false, None));
    let steps = game.play(Json("8".into())).unwrap();
    assert_eq!(Vec::from_iter(steps.iter().map(|step| &*step.rules[0])), ["mark", "over"]);
    assert_eq!((game.rule(), game.result().unwrap()), (None, Some(1)));
    assert_eq!(game.view::<String>(()).unwrap(), "X O O\n. X .\n. . X");
    assert_eq!(game.play(3).unwrap_err().code(), "game-over");
}

#[test]
fn a_refusal_names_the_clause_or_the_source() {
    let rules = Rules::compile(
        "state gold = 5
         rule buy choose item in [\"axe\", \"bow\"], count in 1..3 where count * 2 <= gold and item != \"bow\" { gold -= 1 }
         result gold",
    );
    let mut game = rules.unwrap().start(()).unwrap();
    for (given, why) in [
        (r#"{"item": "axe", "count": 3}"#, "`count * 2 <= gold` is false"),
        (r#"{"item": "bow", "count": 1}"#, "`item != \"bow\"` is false"),
        (r#"{"item": "cap", "count": 1}"#, "`item in [\"axe\", \"bow\"]` does not give it"),
        (r#"{"item": "axe", "count": 4}"#, "`count in 1..3` does not give it"),
        (r#"{"item": "axe"}"#, "count"),
        ("{", "no move of rule `buy`"),
    ] {
        let error = game.play(Json(given.into())).unwrap_err();
        assert_eq!((error.kind(), error.code()), (ErrorKind::Refused, "illegal-move"), "{given}");
        assert!(error.message().contains(why), "{given}: {error}");
    }
    assert!(game.play(("axe", 3)).unwrap_err().to_string().contains("`gold` is 5"));
    assert!(game.play("axe").is_err() && game.play(()).is_err() && game.play_nth(2).is_err());
    game.play(("axe", 2)).unwrap();
}

#[test]
fn a_failure_or_a_limit_leaves_the_game_as_it_was() {
    let rules = Rules::compile(
        "state log: [Int] = []
         repeat { rule go ask n: Int { log += [random(1..99)]; each i in 1..n { log[0] = (log[0] * i + 1) % 97 }; log += [9 // n] } }
         result log",
    );
    let mut game = rules.unwrap().runner().max_steps(20_000).start(()).unwrap();
    let save = game.save().unwrap();
    assert_eq!(game.play(0).unwrap_err().code(), "division-by-zero");
    assert_eq!(game.play(1_000_000).unwrap_err().code(), "step-limit");
    assert_eq!(game.save().unwrap(), save);
    // Together these take far more than the limit.
    (0..200).for_each(|_| drop(game.play(100).unwrap()));
}

#[test]
fn a_copy_goes_its_own_way_with_the_same_draws() {
    let mut game = library("pig").runner().seed(3).start(()).unwrap();
    let (mut copy, before) = (game.clone(), view(&game));
    let steps = game.play("Roll").unwrap();
    assert_eq!(view(&copy), before);
    game.play("Roll").unwrap();
    assert_eq!(*copy.play("Roll").unwrap(), *steps);
    fn is_shareable(_: impl Send + Sync) {}
    is_shareable(game);
}

#[test]
fn what_comes_between_two_moves_leaves_no_mark() {
    let between: [fn(&Game); 6] = [
        |_| {},
        |game| drop(game.clone().play_nth(0)),
        |game| drop(game.clone().play("nonsense")),
        |game| drop(game.save()),
        |game| drop(view(game)),
        |game| assert!(!game.steps().truncated()),
    ];
    for name in ["tictactoe", "pig", "yacht_solitaire"] {
        let rules = library(name);
        let ends = between.map(|disturb| {
            let mut game = rules.runner().seed(5).start(()).unwrap();
            for turn in 0..7 {
                disturb(&game);
                game.play_nth(turn % 3 / 2).unwrap();
            }
            game.save().unwrap()
        });
        assert!(ends.iter().all(|end| *end == ends[0]), "{name}: {ends:?}");
    }
}

#[test]
fn the_matches_of_an_earlier_choice_take_no_memory() {
    let rules = (0..12).map(|it| format!("rule r{it} choose x in 1..30000 {{ n += x }}\n"));
    let script =
        format!("state n = 0\neach _ in 1..2 {{\n{}}}\nresult n", String::from_iter(rules));
    let mut game = Rules::compile(&script).unwrap().runner().max_memory(3 << 20).start(()).unwrap();
    (0..24).for_each(|_| drop(game.play_nth(1).unwrap()));
    assert_eq!(game.result(), Ok(Some(48)));
}

#[test]
fn a_view_is_for_one_player_and_may_read_the_tick() {
    let rules = Rules::compile(
        "enum Seat { North, South }
         state hands = [North: 1, South: 2]
         timeline 5..6 { rule go by South choose _ in 1..2 { hands[South] += 10 } }
         view(me: Seat) = (now, hands[me])
         result 0",
    );
    let rules = rules.unwrap();
    let mut game = rules.start(()).unwrap();
    assert_eq!((view(&game), game.view("North").unwrap()), ("[5,2]".into(), (5, 1)));
    assert!(game.view::<Json>("East").is_err());
    (0..2).for_each(|_| drop(game.play_nth(0).unwrap()));
    let over = rules.resume(&game.save().unwrap()).unwrap();
    assert_eq!(over.view(Json("\"South\"".into())), Ok((6, 22)));
    assert_eq!(over.view::<Json>(()).unwrap_err().code(), "missing-player");
}

#[test]
fn without_a_view_every_state_in_scope_is_shown() {
    let game = library("fight").start(()).unwrap();
    let shown: BTreeMap<String, Json> = game.view(()).unwrap();
    assert_eq!(
        Vec::from_iter(shown.keys()),
        ["block", "energy", "foe", "hand", "hp", "pile", "vulnerable"]
    );
}

#[test]
fn a_move_with_state_fields_is_never_taken_for_another() {
    let rules = Rules::compile(
        "record Unit { name: Text, state hp = 9 }
         state units = [Unit(\"a\") with (hp: 3), Unit(\"a\"), Unit(\"b\") with (hp: 1)]
         rule hit choose unit in units { unit.hp = 0 }
         result [unit.hp for unit in units]",
    );
    let game = rules.unwrap().start(()).unwrap();
    let after = |given: &str| {
        let mut game = game.clone();
        game.play(Json(given.into())).ok().and_then(|_| game.result::<[i64; 3]>().unwrap())
    };
    assert_eq!(after(r#"{"name": "a", "hp": 3}"#), Some([0, 9, 1]));
    assert_eq!(after(r#"{"name": "b"}"#), Some([3, 9, 0]));
    assert_eq!(after(r#"{"name": "a"}"#), None);
}

#[test]
fn advice_is_what_solve_gives_from_there() {
    let rules = library("tictactoe");
    let mut game = rules.start(()).unwrap();
    game.play(4).unwrap();
    let advice = rules.resume(&game.save().unwrap()).unwrap().advice().unwrap();
    let valued = advice.iter().map(|it| {
        (it.choice.read::<Mark>().unwrap().cell, it.value.as_ref().unwrap().read().unwrap())
    });
    assert_eq!(
        Vec::from_iter(valued),
        [(0, 0), (2, 0), (6, 0), (8, 0), (1, 1), (3, 1), (5, 1), (7, 1)]
    );

    let pig = library("pig").with_params(BTreeMap::from([("target", 2)])).unwrap();
    let value: f64 =
        pig.start(()).unwrap().advice().unwrap()[0].value.as_ref().unwrap().read().unwrap();
    assert!((value - 6.0 / 7.0).abs() < 1e-9);
}

#[test]
fn following_advice_is_best_play() {
    for (name, input) in [
        (
            "battler/relics",
            r#"[["Strike", "Bash", "Flurry", "Defend"], [30, [8, 11]], ["Thorns"]]"#,
        ),
        ("fight", "[]"),
    ] {
        let rules = library(name);
        let rules = if name == "fight" {
            rules.with_params(BTreeMap::from([("foe_health", 24)])).unwrap()
        } else {
            rules
        };
        let mut runner = rules.runner();
        for seed in 0..3 {
            let mut game = runner.seed(seed).start(Json(input.into())).unwrap();
            while !game.is_over() {
                game.play(&game.advice().unwrap()[0].choice).unwrap();
            }
            assert_eq!(
                game.result::<Json>().unwrap(),
                runner.run(Json(input.into())).ok(),
                "{name} {seed}"
            );
        }
    }
}

#[test]
fn a_cause_is_a_step_of_the_same_move() {
    let rules = Rules::compile(
        "enum Event { First, Second, Third }
         state n = 0
         rule begin { emit First; emit Second }
         rule decide on First choose k in 1..2 { emit Third }
         rule second on Second { n += 1 }
         rule third on Third { n += 1 }
         result n",
    );
    let steps = rules.unwrap().start(()).unwrap().play(1).unwrap();
    let causes = steps.iter().map(|step| (&*step.rules[0], step.cause.as_ref().map(|it| it.step)));
    assert_eq!(Vec::from_iter(causes), [("decide", None), ("second", None), ("third", Some(0))]);
}

#[test]
fn a_long_game_takes_no_more_memory_and_no_larger_a_save() {
    let rules = Rules::compile(
        "enum Event { Hit }
         state recent: [Text] = []
         timeline 1000000.. {
           rule go ask n: 0..9 { emit Hit; after 1000000 named n % 3 { recent = [] } }
           rule note on Hit { recent = last(recent + [\"at {now}\"], 4) }
         }
         result recent",
    );
    let mut game = rules.unwrap().runner().max_memory(8 << 10).start(()).unwrap();
    let mut size_after = |moves: usize| {
        (0..moves).for_each(|nth| drop(game.play(nth % 10).unwrap()));
        game.save().unwrap().len()
    };
    assert_eq!(size_after(1_000), size_after(30_000));
}
