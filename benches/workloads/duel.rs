//! It draws from the engine's own generator, so that every fight can be checked.

use houserules::internals::number::Generator;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Fighter {
    hp: i64,
    armor: i64,
    bonus: i64,
    dice: u64,
    sides: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Duel {
    hero: Fighter,
    ogre: Fighter,
    crit_percent: u64,
    fights: u64,
}

#[derive(Deserialize)]
pub struct Tally {
    wins: i64,
    rounds: i64,
}

pub fn digest(tally: Tally) -> i64 {
    tally.wins + tally.rounds
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

pub fn solve(Duel { hero, ogre, crit_percent, fights }: &Duel, seed: u64) -> i64 {
    let mut generator = Generator::new(seed);
    let common = gcd(*crit_percent, 100);
    let (crits, among) = (crit_percent / common, 100 / common);
    let mut blow = |by: &Fighter, at: &Fighter| {
        let mut roll = |sides: u64| 1 + generator.up_to(sides - 1) as i64;
        if roll(20) + by.bonus < at.armor {
            return 0;
        }
        let rolled: i64 = (0..by.dice).map(|_| roll(by.sides)).sum();
        if roll(among) <= crits as i64 { 2 * rolled } else { rolled }
    };
    let (mut wins, mut rounds) = (0, 0);
    for _ in 0..*fights {
        let (mut hero_hp, mut ogre_hp) = (hero.hp, ogre.hp);
        while hero_hp > 0 {
            rounds += 1;
            ogre_hp -= blow(hero, ogre);
            if ogre_hp <= 0 {
                wins += 1;
                break;
            }
            hero_hp -= blow(ogre, hero);
        }
    }
    digest(Tally { wins, rounds })
}
