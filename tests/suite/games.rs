//! Holds the three games in `rules/` against plain solutions, written from each game's own terms.

use houserules::internals::data::Data;
use houserules::internals::engine::{Options, Runner};
use houserules::internals::number::Generator;
use houserules::internals::types::Value;

use crate::engines::{ENGINES, compile_file, in_repository};

const DART_GAMES: u64 = 99 * 99 * 99;

/// One script, on every engine.
struct Game(Vec<Runner>);

impl Game {
    fn load(name: &str) -> Game {
        let program = compile_file(&in_repository(&format!("rules/{name}.rules"))).unwrap();
        let runner = |&engine| program.runner(Options { engine, ..Options::default() });
        Game(ENGINES.iter().map(runner).collect())
    }

    fn assert_gives(&mut self, arguments: &[String], expected: i64) {
        for (runner, engine) in self.0.iter_mut().zip(ENGINES) {
            runner.clear();
            for (index, argument) in arguments.iter().enumerate() {
                runner.set_input(index, &Data::Argument(argument)).unwrap();
            }
            assert_eq!(runner.run(0).unwrap(), Value::Int(expected), "{engine:?} on {arguments:?}");
        }
    }
}

fn between(random: &mut Generator, low: i64, high: i64) -> i64 {
    low + random.up_to((high - low) as u64) as i64
}

/// The game with this number: each throw is a digit in base 99.
fn dart_game(number: u64) -> String {
    let throws = [number % 99, number / 99 % 99, number / 99 / 99].map(|throw| {
        let (bonus, prize) = (throw as usize / 3 % 3, throw as usize % 3);
        format!("{}{}{}", throw / 9, ["S", "D", "T"][bonus], ["", "*", "#"][prize])
    });
    throws.concat()
}

fn dart_score(game: &str) -> i64 {
    let (mut scores, mut points) = (Vec::new(), 0_i64);
    for sign in game.chars() {
        match sign {
            'S' => scores.push(std::mem::take(&mut points)),
            'D' => scores.push(std::mem::take(&mut points).pow(2)),
            'T' => scores.push(std::mem::take(&mut points).pow(3)),
            '*' => scores.iter_mut().rev().take(2).for_each(|score| *score *= 2),
            '#' => *scores.last_mut().unwrap() *= -1,
            digit => points = points * 10 + i64::from(digit.to_digit(10).unwrap()),
        }
    }
    scores.iter().sum()
}

#[test]
fn dart_on_a_sample_of_games() {
    let (mut dart, mut random) = (Game::load("dart"), Generator::new(1));
    for _ in 0..5_000 {
        let game = dart_game(random.up_to(DART_GAMES - 1));
        let score = dart_score(&game);
        dart.assert_gives(&[game], score);
    }
}

#[test]
#[ignore = "slow: all 970,299 games on every engine"]
fn dart_on_every_game() {
    let mut dart = Game::load("dart");
    let (mut total, mut least, mut most) = (0, 0, 0);
    for game in (0..DART_GAMES).map(dart_game) {
        let score = dart_score(&game);
        dart.assert_gives(&[game], score);
        (total, least, most) = (total + score, least.min(score), most.max(score));
    }
    assert_eq!((total, least, most), (249_043_410, -3_000, 10_000));
}

/// Goes from attack to attack, where the script goes second by second.
fn health_left([cast, heal, bonus]: [i64; 3], full: i64, attacks: &[[i64; 2]]) -> i64 {
    let (mut health, mut last) = (full, 0);
    for &[time, damage] in attacks {
        let quiet = time - last - 1;
        health = (health + quiet * heal + quiet / cast * bonus).min(full) - damage;
        if health <= 0 {
            return -1;
        }
        last = time;
    }
    health
}

#[test]
fn bandage_on_random_fights() {
    let (mut game, random) = (Game::load("bandage"), &mut Generator::new(2));
    let (fights, mut deaths) = (400, 0);
    for _ in 0..fights {
        let bandage = [between(random, 1, 50), between(random, 0, 5), between(random, 0, 100)];
        let (health, longest_gap) = (between(random, 1, 1_000), between(random, 1, 60));
        let mut attacks = Vec::new();
        let mut time = 0;
        for _ in 0..between(random, 0, 30) {
            time += between(random, 1, longest_gap);
            attacks.push([time, between(random, 0, 150)]);
        }
        let left = health_left(bandage, health, &attacks);
        deaths += i32::from(left < 0);
        game.assert_gives(
            &[format!("{bandage:?}"), health.to_string(), format!("{attacks:?}")],
            left,
        );
    }
    assert!((fights / 5..fights * 4 / 5).contains(&deaths), "{deaths} deaths");
}

/// Tries everything: which of each round's two cards to buy there and then, and which pair to play.
fn furthest_round(hand: &[i64], deck: &[i64], coins: i64, pair_sum: i64) -> i64 {
    let [first, second, deck @ ..] = deck else { return 1 };
    let mut furthest = 1;
    for bought in [&[][..], &[*first], &[*second], &[*first, *second]] {
        let (hand, coins) = ([hand, bought].concat(), coins - bought.len() as i64);
        for &card in &hand {
            let mate = pair_sum - card;
            if coins >= 0 && card < mate && hand.contains(&mate) {
                let kept: Vec<i64> =
                    hand.iter().copied().filter(|&it| it != card && it != mate).collect();
                furthest = furthest.max(1 + furthest_round(&kept, deck, coins, pair_sum));
            }
        }
    }
    furthest
}

fn best_play(coin: i64, cards: &[i64]) -> i64 {
    let (hand, deck) = cards.split_at(cards.len() / 3);
    furthest_round(hand, deck, coin, cards.len() as i64 + 1)
}

#[test]
fn cards_against_exhaustive_search() {
    let (mut game, random) = (Game::load("cards"), &mut Generator::new(3));
    for size in [6, 12, 18].repeat(150) {
        let mut cards: Vec<i64> = (1..=size).collect();
        (1..cards.len()).for_each(|last| cards.swap(last, random.up_to(last as u64) as usize));
        let coin = between(random, 0, size);
        game.assert_gives(&[coin.to_string(), format!("{cards:?}")], best_play(coin, &cards));
    }
}

#[test]
fn a_pair_drawn_in_one_round_counts_once() {
    let cards = [1, 2, 3, 4, 5, 6, 7, 12, 8, 9, 10, 11, 13, 14, 15, 16, 17, 18];
    assert_eq!(best_play(4, &cards), 2);
    for name in ["cards", "cards_best"] {
        Game::load(name).assert_gives(&["4".into(), format!("{cards:?}")], 2);
    }
}
