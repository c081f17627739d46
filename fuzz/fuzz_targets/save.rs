//! Any text, resumed as a save of one of the scripts in `tests/saves`, and then played.

#![no_main]

use std::sync::LazyLock;

use houserules::{Error, Game, Json, Rules};
use serde_json::Value;

/// In the order of their names, as `run` seeds them.
const SCRIPTS: [&str; 5] = [
    include_str!("../../tests/saves/events.rules"),
    include_str!("../../tests/saves/over.rules"),
    include_str!("../../tests/saves/stages.rules"),
    include_str!("../../tests/saves/timers.rules"),
    include_str!("../../tests/saves/values.rules"),
];
const MOVES: usize = 4;
const ODD_VALUES: &str = r#"[null, true, -1, 0, 1, 2, 3, 7, 31, 0.5, "1/0", "~1e308", "", [], {},
    9223372036854775807, -9223372036854775808, 4294967296, "skip", "stop", "finish"]"#;

static RULES: LazyLock<[Rules; 5]> =
    LazyLock::new(|| SCRIPTS.map(|text| Rules::compile(text).expect("it compiles")));

struct Random(u64);

impl Random {
    fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % end
    }
}

fn resume(rules: &Rules, save: &str) -> Result<Game, Error> {
    rules.runner().max_steps(200_000).max_memory(4 << 20).resume(save)
}

fn check_bounds(json: &Value) {
    match json {
        Value::Array(items) => items.iter().for_each(check_bounds),
        Value::Object(members) => {
            for (name, bounds) in [("hp", 0..=30), ("pips", 1..=6), ("blow", 1..=6)] {
                let found = members.get(name).filter(|it| it.is_number());
                assert!(found.is_none_or(|it| it.as_i64().is_some_and(|it| bounds.contains(&it))));
            }
            members.values().for_each(check_bounds);
        }
        _ => {}
    }
}

/// Whatever a game has come to is within its bounds, and is accepted again as it is.
fn check(rules: &Rules, game: &Game) {
    let save = game.save().expect("a small game can be saved");
    check_bounds(&serde_json::from_str(&save).expect("a save is JSON"));
    let again = resume(rules, &save).unwrap_or_else(|error| {
        panic!(
            "{error}
{save}"
        )
    });
    assert_eq!(again.save().expect("it can be saved again"), save);
    _ = (game.view::<Json>(()), game.steps().len());
}

fn some_part<'a>(json: &'a mut Value, random: &mut Random) -> &'a mut Value {
    let count = json.as_array().map(Vec::len).or(json.as_object().map(|it| it.len())).unwrap_or(0);
    if count == 0 || random.below(8) == 0 {
        return json;
    }
    let nth = random.below(count);
    let part = match json {
        Value::Object(members) => members.values_mut().nth(nth),
        items => items.get_mut(nth),
    };
    some_part(part.expect("it has so many"), random)
}

/// Edits a save as a person might, so that it is still JSON.
fn edited(text: &[u8], random: &mut Random) -> Option<Vec<u8>> {
    let mut json: Value = serde_json::from_slice(text).ok()?;
    let odd: Vec<Value> = serde_json::from_str(ODD_VALUES).ok()?;
    let other = some_part(&mut json, random).clone();
    let (way, nth) = (random.below(4), random.below(1000));
    match (way, some_part(&mut json, random)) {
        (0, Value::Array(items)) if !items.is_empty() => drop(items.remove(nth % items.len())),
        (1, Value::Array(items)) if !items.is_empty() => {
            items.push(items[nth % items.len()].clone())
        }
        (0, Value::Object(members)) => drop(members.remove(&members.keys().nth(nth % 8)?.clone())),
        (2, part) => *part = other,
        (_, part) => *part = odd[nth % odd.len()].clone(),
    }
    serde_json::to_vec(&json).ok()
}

libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    let text = bytes.get(1..size).filter(|_| !seed.is_multiple_of(4));
    match text.and_then(|it| edited(it, &mut Random(seed.into()))) {
        Some(text) if text.len() < most => {
            bytes[1..=text.len()].copy_from_slice(&text);
            text.len() + 1
        }
        _ => libfuzzer_sys::fuzzer_mutate(bytes, size, most),
    }
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((first, text)) = bytes.split_first() else { return };
    let rules = &RULES[usize::from(*first) % SCRIPTS.len()];
    let play = || {
        let mut game = resume(rules, &String::from_utf8_lossy(text))?;
        for turn in 0..MOVES {
            check(rules, &game);
            game.play_nth(turn % game.moves::<Json>()?.len().max(1))?;
        }
        check(rules, &game);
        Ok::<_, Error>(())
    };
    _ = play().map_err(|error| error.to_string());
});
