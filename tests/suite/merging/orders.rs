//! Lists whose order cannot matter, and shuffles that are drawn as they are read. The plain engine
//! does neither, so its odds are the reference.

use houserules::{Engine, Json, Rules};

use super::{exactly, odds_with, program};

const LISTS: [&str; 7] = [
    "[random(1..3) for _ in 1..3]",
    "[random([5, 1, 1]) for _ in 0..<random(0..3)]",
    "[random(0..i) - 1 for i in 1..3]",
    "[random([9e18, -9e18]) for _ in 1..3]",
    "shuffle([2, 1, 2, 3])",
    "first(shuffle([2, 1, 2, 3]), 2)",
    "reversed([1] + [random(0..2) for _ in 1..2]) - [0]",
];

const READINGS: [&str; 14] = [
    "sum(xs)",
    "sorted(xs)",
    "xs",
    "first(xs) ?? 7",
    "[sum(first(xs, 2)), len(xs)]",
    "[sum(first(xs, 2)), xs[0]]",
    "[xs[1], xs[0], xs[random(0..1)]]",
    "xs[1..<3]",
    "last(xs)",
    "any(6 // x > 2 for x in xs)",
    "[count(xs, 1), len([x for x in xs where x % 2 == 1])]",
    "[x for x in first(xs, 3) where x != xs[0]]",
    "total(xs) + top()",
    "random(xs) + max(xs)",
];

fn assert_same_odds(text: &str) {
    let program = program(text);
    let [merged, plain] =
        [Engine::Vm, Engine::Plain].map(|engine| exactly(odds_with(&program, engine, 100_000)));
    assert_eq!(merged, plain, "{text}");
}

#[test]
fn no_reading_of_a_list_tells_that_it_was_sorted() {
    for (list, reading) in LISTS.iter().flat_map(|list| READINGS.map(|reading| (list, reading))) {
        let functions = if reading.contains("top") {
            "fn total(ys: [Int]) = count(ys, 2)\nfn top() = xs[0] % 5"
        } else {
            ""
        };
        assert_same_odds(&format!("let xs = {list}\n{functions}\nresult {reading}"));
    }
}

#[test]
fn a_hand_that_only_a_function_sums_is_kept_sorted() {
    let text = "fn pips(hand: [Int]) = sum(hand) % 7\nstate hand: [Int] = []\n\
                rule draw each _ in 1..14 { hand += [random(1..3)] }\nresult pips(hand)";
    assert_eq!(exactly(odds_with(&program(text), Engine::Vm, 10_000)).len(), 7);
}

#[test]
fn a_deck_that_is_dealt_from_has_the_odds_of_a_whole_shuffle() {
    for effects in [
        "hand += [first(deck)]; remove first(deck)",
        "hand += first(deck, 2); remove first(deck, i)",
        "hand += [deck[i]]; deck[0] = 9",
        "hand += [first(deck)]; first(deck) += 1",
        "hand += [first(deck)]; if first(deck) == 1 { deck = shuffle(deck + [4]) } else { remove first(deck) }",
        "hand += [first(deck)]; deck = [7, 6, 5]",
        "hand += [first(deck)]; deck += [0]; remove first(deck)",
        "hand += [last(deck)]; remove first(deck)",
        "let card = random(deck); hand += [card]; deck -= [card]",
        "remove first(deck); hand += [sum(deck)]",
    ] {
        for result in ["hand", "[sum(hand), count(hand, 1), len(deck)]"] {
            assert_same_odds(&format!(
                "state deck = shuffle([1, 2, 1, 3])\nstate hand: [Int] = []\neach i in 1..2 {{ rule deal {{ {effects} }} }}\nresult {result}"
            ));
        }
    }
}

#[test]
fn real_dice_and_cards_take_few_states() {
    let dealt = "state deck = shuffle([min(i % 13 + 1, 10) for i in 0..<52])\nstate total = 0\n\
                 repeat { rule hit when total < 4 { total += first(deck); remove first(deck) } }\nresult total == 4";
    for (text, result, odds) in [
        ("result sum(last(sorted([random(1..6) for _ in 1..8]), 3))", "18", "75497/559872"),
        (
            "let deck = shuffle([i <= 24 for i in 1..60])\nresult count(first(deck, 7), true)",
            "7",
            "23/25665",
        ),
        ("result first(shuffle(1..52)) <= 4", "true", "1/13"),
        (
            "let dice = [chance(0.5) for _ in 1..60]\nresult count(dice, true) == 60",
            "true",
            "1/1152921504606846976",
        ),
        (dealt, "true", "15367/162435"),
    ] {
        let found =
            Rules::compile(text).unwrap().study().engine(Engine::Vm).most_cases(3_000).odds(());
        let Json(report) = Json::of(&found.unwrap()).unwrap();
        assert!(
            report.contains(&format!("{{\"result\":{result},\"probability\":\"{odds}\"}}")),
            "{text}\n{report}"
        );
    }
}

#[test]
fn a_loop_is_solved_once() {
    let craps = "let point = random(1..6) + random(1..6)\nstate won = point in [7, 11]\nrepeat {\n  \
                 rule roll when not won and point not in [2, 3, 12] {\n    let roll = random(1..6) + random(1..6)\n    \
                 if roll == 7 { stop }\n    won = roll == point\n  }\n}\nresult won";
    assert_eq!(
        exactly(odds_with(&program(craps), Engine::Vm, 3_000)).into_values().last().unwrap(),
        "244/495"
    );
    let ruin = "state coins = 3\nrepeat { rule bet when coins in 1..9 { coins += random([-1, 1]) } }\nresult coins";
    assert_eq!(odds_with(&program(ruin), Engine::Vm, 3_000).mean.unwrap().exact.unwrap(), "3");
    let walk = "state at = 0\nrepeat { rule step when chance(2 / 3) { at += random([-1, 1, 1]) } }\nresult at";
    assert!(
        (odds_with(&program(walk), Engine::Vm, 100_000).mean.unwrap().value - 2.0 / 3.0).abs()
            < 1e-9
    );
}
