//! A game that is saved and resumed at every pause, on another engine each time, equals the unbroken
//! game, a run with the same moves, and the reference's walk.
//!
//! `LIVE_SECONDS` goes on with generated games for that long, from `LIVE_SEED`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use houserules::internals::data::Data;
use houserules::internals::engine::live::{Outcome, Position, Stand, Table, Turn};
use houserules::internals::engine::{
    Engine, Error, ErrorKind, Event, Limits, Moves, Options, Program, Tracer,
};
use houserules::internals::number::Generator;
use houserules::internals::types::Value;

use crate::engines::{ENGINES, compile, compile_file, in_repository};
use crate::generator::pauses;
use crate::reference::{self, Halt};

const QUICK_GAMES: u64 = 48;
const LIMITS: Limits = Limits { steps: 3_000_000, memory: 16 << 20 };

/// The first firings of a turn. Ticks in which none fires may be skipped at any time.
#[derive(Default)]
struct Firings(Vec<Event>, bool);

impl Tracer for Firings {
    fn event(&mut self, event: Event) {
        self.1 |= matches!(event, Event::Fired { .. });
        let goes_on = self.1 && event != Event::Ended;
        if std::mem::replace(&mut self.1, goes_on) && self.wants_detail() {
            self.0.push(event);
        }
    }

    fn wants_detail(&self) -> bool {
        self.0.len() < 100
    }

    fn allows_skipping(&self) -> bool {
        !self.wants_detail()
    }
}

fn firings(table: &Table, turn: &Turn) -> Vec<Event> {
    let mut tracer = Firings::default();
    table.trace(turn, &mut tracer).unwrap();
    tracer.0
}

/// All that a host can see of a position.
fn face(table: &Table, position: &Position) -> String {
    let stand = match position.stand() {
        Stand::Paused { choice, answers, .. } => format!("{choice:?} {answers:?}"),
        Stand::Over(result) => format!("{result:?}"),
    };
    let view = table.view(position, None).map_err(|error| error.to_string());
    format!("{}\n{stand}\n{view:?}", table.save(position).unwrap())
}

fn is_limit(outcome: &Outcome) -> bool {
    outcome.as_ref().is_err_and(|error| error.kind == ErrorKind::Limit)
}

#[derive(Default)]
struct Played {
    /// The title of each stage round each pause.
    stages: Vec<String>,
    is_whole: bool,
}

fn play(program: &Program, input: &str, seed: u64, most_moves: usize) -> Played {
    let options = |engine| Options {
        engine,
        limits: LIMITS,
        checks_memory: true,
        keeps_calls: seed % 5 == 4,
        ..Options::default()
    };
    let tables = Vec::from_iter(ENGINES.iter().map(|&it| Table::new(program, &options(it))));
    let own = &tables[seed as usize % tables.len()];
    let (mut random, mut played) = (Generator::new(seed), Played::default());
    let (mut texts, mut values) = (Vec::new(), Vec::new());
    let Ok(mut outcome) = own.start(seed, |runner| runner.set_inputs(&Data::Json(input))) else {
        return played;
    };
    let ending: Result<Value, Error> = loop {
        let position = match outcome {
            Ok((position, _)) => position,
            Err(error) => break Err(error),
        };
        let (save, other) = (own.save(&position).unwrap(), &tables[texts.len() % tables.len()]);
        let resumed = other.resume(&save);
        if is_limit(&resumed) {
            return played;
        }
        let (resumed, turn) = resumed.unwrap_or_else(|error| panic!("{error}\n{save}"));
        assert_eq!(face(other, &resumed), face(own, &position));
        assert_eq!(firings(other, &turn), []);
        let choice = match position.stand() {
            Stand::Over(result) => break Ok(result.clone()),
            _ if texts.len() == most_moves => return played,
            Stand::Paused { choice, .. } => choice,
        };
        let titles = save.lines().filter_map(|line| line.trim().strip_prefix("\"stage\": "));
        played.stages.extend(titles.map(String::from));
        played.stages.extend(save.contains("\"after\": [").then(|| "after".into()));
        outcome = loop {
            let given = match position.answers() {
                [] => Value::Record(vec![Value::Int(random.up_to(9) as i64)]),
                all => choice.made(all[random.up_to(all.len() as u64 - 1) as usize]),
            };
            let text = choice.short_json(program, &given);
            let (moved, again) =
                (own.play_json(&position, &text), other.play_json(&resumed, &text));
            match (&moved, &again) {
                _ if is_limit(&moved) || is_limit(&again) => return played,
                (Ok(moved), Ok(again)) => {
                    assert_eq!(
                        face(other, &again.0),
                        face(own, &moved.0),
                        "after {text} from {save}"
                    );
                    assert_eq!(
                        firings(other, &again.1),
                        firings(own, &moved.1),
                        "after {text} from {save}"
                    );
                }
                _ => {
                    let [moved, again] =
                        [&moved, &again].map(|it| it.as_ref().err().map(|it| it.first().clone()));
                    assert_eq!(again, moved, "after {text} from {save}");
                }
            }
            let is_turned_down = moved.as_ref().is_err_and(|it| it.first().code == "illegal-move");
            if !(is_turned_down && choice.asked.is_some()) {
                assert!(!is_turned_down, "{text} is listed in {save}");
                texts.push(text);
                values.push(given);
                break moved;
            }
        };
    };
    if ending.as_ref().is_err_and(|error| error.kind == ErrorKind::Limit) {
        return played;
    }
    let limits = Limits::default();
    let mut runner =
        program.runner(Options { moves: Moves(texts.into()), limits, ..options(Engine::Vm) });
    runner.set_inputs(&Data::Json(input)).unwrap();
    let plainly =
        |outcome: Result<Value, Error>| outcome.map_err(|it| (it.kind, it.first().message.clone()));
    let ending = plainly(ending);
    assert_eq!(ending, plainly(runner.run(seed)), "a run with the same moves");
    let (script, inputs) = (program.script(), &reference::inputs(program, input).unwrap());
    match (reference::Run { script, inputs, seed, checks: false, fuel: 400_000 }).played(&values) {
        Err(Halt::Undecided) => {}
        walked => assert_eq!(walked.ok(), ending.ok(), "the reference"),
    }
    Played { is_whole: true, ..played }
}

#[test]
fn the_librarys_games_go_on_alike_from_every_save() {
    let fight = r#"{"deck": ["Strike", "Bash", "Flurry", "Defend"], "foe": [30, [8, 11]], "relics": ["Thorns"]}"#;
    let games = [
        ("tictactoe", "{}"),
        ("pig", "{}"),
        ("fight", "{}"),
        ("connect_four", "{}"),
        ("yacht_solitaire", "{}"),
        ("bandage_live", r#"{"bandage": [5, 1, 5], "health": 60, "seconds": 11}"#),
        ("battler/relics", fight),
    ];
    for (name, input) in games {
        let program = compile_file(&in_repository(&format!("rules/{name}.rules"))).unwrap();
        for seed in 0..3 {
            let played = play(&program, input, seed, 700);
            assert!(played.is_whole && !played.stages.is_empty(), "{name} with seed {seed}");
        }
    }
}

#[test]
fn a_waiting_block_is_saved_with_the_default_of_its_map() {
    let script = "state total = 0
        timeline 1..4 {
          state worth: Map<Int, Int> = [1: 1] default 10 * now
          rule bet choose key in 0..2 { after 2 { total += worth[key] } }
        }
        result total";
    for seed in 0..3 {
        let played = play(&compile(script).unwrap(), "{}", seed, 9);
        assert!(played.is_whole && !played.stages.is_empty());
    }
}

#[test]
fn generated_games_go_on_alike_from_every_save() {
    let setting = |name| std::env::var(name).ok().map(|it| it.parse::<u64>().unwrap());
    let first = setting("LIVE_SEED").unwrap_or(0);
    let end = setting("LIVE_SECONDS").map(|it| Instant::now() + Duration::from_secs(it));
    let goes_on = |&seed: &u64| {
        seed == first || end.map_or(seed - first < QUICK_GAMES, |end| Instant::now() < end)
    };
    let (mut stages, mut tally, mut faults) = (Vec::new(), [0; 3], Vec::new());
    for seed in (first..).take_while(goes_on) {
        let case = pauses::game(seed);
        tally[0] += 1;
        let Ok(program) = compile(&case.script) else { continue };
        tally[1] += 1;
        match catch_unwind(AssertUnwindSafe(|| play(&program, &case.input, seed, 30))) {
            Ok(played) => {
                tally[2] += u64::from(played.is_whole && !played.stages.is_empty());
                stages.extend(played.stages);
            }
            Err(_) => faults.push(format!("seed {seed}\n{}input {}", case.script, case.input)),
        }
        if faults.len() == 3 {
            break;
        }
    }
    println!("made, compiled, and played to the end with pauses: {tally:?}");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    for wanted in
        ["\"each ", " in order", "timeline", "repeat", "events of r", "events of an after", "after"]
    {
        let count = stages.iter().filter(|it| it.contains(wanted)).count();
        println!("{count} pauses with {wanted}");
        assert!(count > 0 || tally[0] < QUICK_GAMES, "no pause with {wanted}");
    }
    assert!(tally[2] * 3 > tally[0] || tally[0] < QUICK_GAMES);
}
