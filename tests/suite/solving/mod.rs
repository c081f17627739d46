//! Best play under chance, against an opponent and round cycles.

mod brute;

use houserules::internals::analysis::odds::{Method, odds};
use houserules::internals::analysis::search::{Host, OneThread, Settings};
use houserules::internals::analysis::solve::{Game, Report, WITHIN};
use houserules::internals::data::Data;
use houserules::internals::engine::solve::Valuation;
use houserules::internals::engine::{Engine, Error, ErrorKind, Options, Program};
use houserules::internals::types::Value;
use houserules::{Json, Rules};
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive};

use crate::engines::{ENGINES, compile, compile_file, in_repository};
use brute::Mover;

fn program(text: &str) -> Program {
    compile(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn library(name: &str, params: &[(&str, &str)]) -> Program {
    let params: Vec<_> =
        params.iter().map(|(name, json)| (name.to_string(), Data::Json(json))).collect();
    compile_file(&in_repository(&format!("rules/{name}.rules")))
        .unwrap()
        .with_params(&params)
        .unwrap()
}

fn on(engine: Engine) -> Options {
    Options { engine, checks_memory: true, ..Options::default() }
}

fn solve_on(program: &Program, engine: Engine, host: &dyn Host) -> Result<Report, Error> {
    Game::new(program, Vec::new(), &on(engine))?.solve(WITHIN, host)
}

fn solved(text: &str) -> Result<String, houserules::Error> {
    let solution = Rules::compile(text)?.study().engine(Engine::Vm).jobs(1).solve(())?;
    Ok(Json::of(&solution)?.0)
}

fn run(text: &str) -> Result<String, Error> {
    let mut json = String::new();
    program(text).runner(Options::default()).run_json(0, &mut json).map(|()| json)
}

/// Runs every piece on a thread of its own, the last first.
struct Crowd;

impl Host for Crowd {
    fn spread(&self, count: usize, piece: &(dyn Fn(usize) + Sync)) {
        std::thread::scope(|scope| {
            (0..count).rev().for_each(|at| _ = scope.spawn(move || piece(at)))
        });
    }
}

#[test]
fn generated_games_agree_with_trying_every_pair_of_strategies() {
    let games = std::env::var("SOLVING_GAMES").map_or(200, |count| count.parse().unwrap());
    let (mut with_values, mut undecided) = (0, 0);
    for seed in 0..games {
        let game = brute::Game::new(seed);
        let (text, sign) = (game.script(), if game.minimizes { -1.0 } else { 1.0 });
        let program = program(&text);
        let report = solve_on(&program, Engine::Vm, &OneThread);
        let moves = |engine, host: &dyn Host| {
            let moves =
                solve_on(&program, engine, host).map(|it| it.solution.moves.unwrap().1[0].answer);
            let results =
                (0..3).map(|seed| program.runner(on(engine)).run(seed).map_err(|it| it.kind));
            (moves.map_err(|error| error.kind), results.collect::<Vec<_>>())
        };
        // Compiling takes longer than all the rest.
        for &engine in if seed % 20 == 0 { ENGINES } else { &[Engine::Plain] } {
            assert_eq!(moves(engine, &Crowd), moves(Engine::Vm, &OneThread), "{engine:?}\n{text}");
        }
        if game.is_refused() {
            assert_eq!(
                report.err().map(|it| it.first().message.clone()).as_deref(),
                Some("no"),
                "{text}"
            );
            continue;
        }
        let brute::Forced { own, opponent } = game.forced();
        let (value, exact, error) = match report.map(|it| it.solution.value) {
            Ok(Valuation::Mean { value, exact, error }) => (sign * value, exact, error),
            other => {
                let is_settled = own.is_some() && (own == opponent || !game.has(Mover::Opponent));
                assert!(!is_settled, "{own:?}, not {other:?}\n{text}");
                assert!(
                    matches!(other.unwrap_err().first().code, "endless-choice" | "no-ending"),
                    "{text}"
                );
                undecided += 1;
                continue;
            }
        };
        // Only where the opponent wins outright may the goal's side be unable to end the game.
        let truth = own.or(opponent).unwrap_or_else(|| game.least_score());
        let distance = (BigRational::from_float(value).unwrap() - &truth).abs();
        assert!(
            distance <= BigRational::from_float(error).unwrap(),
            "{truth}, not {value} ± {error}\n{text}"
        );
        assert!(
            exact.as_ref().map_or(game.is_cyclic, |it| it.abs() == truth.abs()),
            "{exact:?}\n{text}"
        );
        let played = odds(
            &program,
            &[],
            &Settings { options: on(Engine::Vm), ..Settings::default() },
            &OneThread,
        )
        .unwrap();
        let mean =
            sign * played.mean.as_ref().unwrap_or_else(|| panic!("{played:?}\n{text}")).value;
        assert!(
            matches!(played.method, Method::Exact { .. }) && played.share_without_result() == 0.0,
            "{text}"
        );
        assert!(
            (mean - truth.to_f64().unwrap()).abs() < 1e-8,
            "best play gives {mean}, not {truth}\n{text}"
        );
        with_values += 1;
    }
    assert!(
        with_values > games / 2 && undecided > 0,
        "{with_values} have values, and {undecided} are undecided"
    );
}

#[test]
fn a_game_that_is_solved_in_batches_is_the_same_on_any_threads_and_engine() {
    let pig = library("pig", &[("target", "20")]);
    let json = |engine, host: &dyn Host| {
        let solution = solve_on(&pig, engine, host).unwrap().solution;
        format!("{:?}", (solution.value, solution.states, solution.moves))
    };
    let alone = json(Engine::Vm, &OneThread);
    assert!(alone.starts_with("(Mean { value: 0.61555854"), "{alone:?}");
    assert_eq!(json(ENGINES[ENGINES.len() - 1], &Crowd), alone);
}

#[test]
fn a_choice_knows_every_earlier_draw_and_no_later_one() {
    let guess = |before: &str, after: &str| {
        format!(
            "state dice: [Int] = []\nstate is_right = false\neach _ in 1..2 {{\n  rule roll {{ {before} }}\n  \
             rule call choose guess in 0..18 {{ {after}; is_right = guess == sum(dice) }}\n}}\n\
             maximize expected is_right\nresult is_right"
        )
    };
    for roll in
        ["[random(1..6) for _ in 1..3]", "[random([1, 2, 2, 6]) + random(0..0) for _ in 1..3]"]
    {
        let seen = program(&guess(
            &format!("let unused = random(1..9); dice = {roll}"),
            "let more = chance(0.5)",
        ));
        for &engine in ENGINES {
            let mut runner = seen.runner(on(engine));
            (0..20).for_each(|seed| {
                assert_eq!(runner.run(seed).unwrap(), Value::Bool(true), "{roll} {engine:?}")
            });
        }
    }
    let blind = solved(&guess("dice = []", "dice = [random(1..6) for _ in 1..3]")).unwrap();
    assert!(blind.contains("\"exact\":\"1/8\""), "{blind}");
}

#[test]
fn moves_that_a_double_cannot_tell_apart_are_told_apart() {
    let text = "state won = false\nrule bet choose sides in [4e18 + 1, 4e18] { won = random([true: 1, false: sides - 1]) }\n\
                maximize expected if won then 1001 else 1000\nresult won";
    assert!(solved(text).unwrap().contains("\"moves\":[{\"move\":{\"sides\":4000000000000000000}"));
}

#[test]
fn an_equal_move_is_taken_only_if_it_leads_to_the_end() {
    let text = "state at = 0\nstate log = \"\"\nrepeat { rule walk when at < 3 choose by_one in [0, 1, 2] \
                { at += by_one; log += \"{by_one}\" } }\nmaximize 0\nresult log";
    assert_eq!(run(text).unwrap(), "\"111\"");
}

#[test]
fn a_value_that_rests_on_endless_play_shows_its_cycle() {
    let game = |moves: &str, ending: &str| {
        let text = format!(
            "state at = 0\nstate score = 0\nrepeat {{ rule go when at < 9 {moves} }}\n{ending}\nresult score"
        );
        run(&text).unwrap_err()
    };
    let gains = game("choose to in [9, 1 - at] { at = to; score += to % 9 }", "maximize score");
    assert_eq!((gains.kind, gains.first().code), (ErrorKind::Limit, "endless-choice"));
    assert!(gains.first().message.contains("without bound"), "{gains:?}");
    assert_eq!(gains.first().notes, ["these moves go round: 1, 0"]);
    let by_chance =
        game("choose to in [9, 0] { at = to; score += random(0..1) }", "maximize expected score");
    assert_eq!(by_chance.first().code, "endless-choice");
    let stalls = game("by \"them\" choose to in [9, 0] { at = to }", "maximize at == 9 for \"us\"");
    assert_eq!(
        (stalls.first().code, &stalls.first().notes[0][..]),
        ("endless-choice", "these moves go round: 0")
    );
    let never = game("choose to in 0..8 { at = to }", "minimize score");
    assert_eq!((never.kind, never.first().code), (ErrorKind::Refused, "no-ending"));
}

#[test]
fn a_winner_who_could_dawdle_still_wins() {
    // A cat on a line corners a mouse, and either may wait.
    let chase = |goal: &str| {
        format!(
            "state cat = 0\nstate mouse = 3\nstate turns = 0\nrepeat {{\n  rule caught when cat == mouse {{ stop }}\n  \
             rule hunt by \"cat\" choose step in -1..1 where cat + step in 0..5 {{ cat += step; turns += 1; if cat == mouse {{ stop }} }}\n  \
             rule flee by \"mouse\" choose step in -1..1 where mouse + step in 0..5 {{ mouse += step }}\n}}\n{goal}\nresult turns"
        )
    };
    for goal in [
        "minimize turns for \"cat\"",
        "maximize turns for \"mouse\"",
        "minimize expected turns for \"cat\"",
    ] {
        assert_eq!(run(&chase(goal)).unwrap(), "5", "{goal}");
    }
    assert!(run(&chase("maximize cat == mouse for \"cat\"")).is_ok());
}

#[test]
fn a_search_stops_at_a_move_that_cannot_be_bettered() {
    let nim = "state heaps = [7, 9, 11, 13]\nstate turn = 0\nrepeat {\n  \
               rule take by turn choose heap in 0..3, left in 0..<heaps[heap] { heaps[heap] = left; turn = 1 - turn }\n}\n\
               maximize GOAL for 0\nresult turn";
    let states = |goal: &str| {
        let solution = solve_on(&program(&nim.replace("GOAL", goal)), Engine::Vm, &OneThread)
            .unwrap()
            .solution;
        assert!(matches!(solution.value, Valuation::Mean { value: 1.0, .. }), "{goal}");
        solution.states
    };
    // Nothing shows how great the second goal can be.
    assert!(states("turn == 1") < states("turn"));
}

#[test]
fn draws_before_the_choices_make_a_mean_even_without_expected() {
    let text = "let die = random(1..6)\nstate kept = 0\nrule keep choose it in [die, 3] { kept = it }\nmaximize kept\nresult kept";
    let report = solved(text).unwrap();
    assert!(
        report.starts_with("{\"value\":4,\"exact\":\"4\",\"error\":0,")
            && !report.contains("moves"),
        "{report}"
    );
    let late = text.replace("maximize kept", "let more = random(0..1)\nmaximize kept * more");
    assert_eq!(solved(&late).unwrap_err().code(), "draw-after-choice");
}

#[test]
fn a_state_is_unpacked_whole_whatever_it_holds() {
    let text = "
        record Unit { name: Text, state hp = 2 }
        let table = [\"k{i}\": i * i for i in 1..300]
        state units = [Unit(\"a\"), Unit(\"élan\")]
        state seen: Map<Text, Set<Int>> = [] default []
        state share = 0.5
        each round in 1..3 {
          rule hit choose unit in units where unit.hp > 0 {
            unit.hp -= random(0..1)
            seen[unit.name] += [table[\"k{round}\"] * 1e9]
            share = share / 3 + len(seen[unit.name])
          }
        }
        maximize expected floor(share * 100) - sum(unit.hp for unit in units) + len(seen)
        result share";
    let program = program(text);
    let values = ENGINES
        .iter()
        .map(|&engine| solve_on(&program, engine, &OneThread).unwrap().solution.value);
    let values: Vec<_> = values.collect();
    assert!(
        matches!(&values[0], Valuation::Mean { exact: Some(_), .. })
            && values.iter().all(|it| *it == values[0]),
        "{values:?}"
    );
}
